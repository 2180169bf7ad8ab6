//! `cargo xtask dist`: the release archives, in the layout of the provider registries.

#[cfg(test)]
mod tests;

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use awsedge_rig::{repository, tools};
use sha2::{Digest, Sha256};
use zip::write::{SimpleFileOptions, ZipWriter};

use crate::cargo::{self, Profile};

#[derive(clap::Args)]
pub struct Options {
    /// Pack programs that were built elsewhere: FOLDER has one folder for each platform, such as darwin_arm64
    #[arg(long, value_name = "FOLDER")]
    from: Option<PathBuf>,
    /// How to build for this machine
    #[arg(long, value_enum, default_value = "release", conflicts_with = "from")]
    profile: Profile,
}

pub fn run(options: &Options) -> Result<()> {
    let builds = match &options.from {
        Some(folder) => builds_in(folder)?,
        None => vec![Build {
            platform: tools::platform(),
            programs: cargo::build(options.profile)?,
        }],
    };
    let out = awsedge_rig::programs().with_file_name("dist");
    if out.exists() {
        fs::remove_dir_all(&out)?;
    }
    for name in pack(&builds, &out)? {
        println!("{}", out.join(name).display());
    }
    Ok(())
}

const VERSION: &str = env!("CARGO_PKG_VERSION");
const COMMAND: &str = "awsedge";
const PLUGIN: &str = "terraform-provider-awsedge";
const MANIFEST: &str = "{\"version\":1,\"metadata\":{\"protocol_versions\":[\"5.0\"]}}\n";

struct Build {
    platform: String,
    programs: PathBuf,
}

fn builds_in(folder: &Path) -> Result<Vec<Build>> {
    let entries =
        fs::read_dir(folder).with_context(|| format!("cannot read {}", folder.display()))?;
    let mut builds = Vec::new();
    for entry in entries {
        let entry = entry?;
        let platform = entry.file_name().to_string_lossy().into_owned();
        ensure!(
            platform.split('_').count() == 2 && entry.path().is_dir(),
            "{platform} in {} is not a platform's folder, such as linux_amd64",
            folder.display()
        );
        builds.push(Build {
            platform,
            programs: entry.path(),
        });
    }
    ensure!(!builds.is_empty(), "{} is empty", folder.display());
    builds.sort_by(|one, other| one.platform.cmp(&other.platform));
    Ok(builds)
}

/// Returns the names of the files that it wrote.
fn pack(builds: &[Build], out: &Path) -> Result<Vec<String>> {
    fs::create_dir_all(out)?;
    let manifest = format!("{PLUGIN}_{VERSION}_manifest.json");
    fs::write(out.join(&manifest), MANIFEST)?;
    let (mut for_registries, mut for_people) = (vec![manifest], Vec::new());
    for Build { platform, programs } in builds {
        let suffix = if platform.starts_with("windows_") {
            ".exe"
        } else {
            ""
        };
        let [command, plugin] = [COMMAND, PLUGIN].map(|name| format!("{name}{suffix}"));

        // Just what `awsedge install` writes, so that both have one checksum in a lock file.
        let name = format!("{PLUGIN}_{VERSION}_{platform}.zip");
        let versioned = format!("{PLUGIN}_v{VERSION}{suffix}");
        write_zip(
            &out.join(&name),
            &[(&versioned, programs.join(&plugin), 0o755)],
        )?;
        for_registries.push(name);

        let name = format!("{COMMAND}_{VERSION}_{platform}.zip");
        let files = [
            (command.as_str(), programs.join(&command), 0o755),
            (plugin.as_str(), programs.join(&plugin), 0o755),
            ("LICENSE", repository().join("LICENSE"), 0o644),
        ];
        write_zip(&out.join(&name), &files)?;
        for_people.push(name);
    }
    for (product, names) in [(PLUGIN, &mut for_registries), (COMMAND, &mut for_people)] {
        let mut lines = String::new();
        for name in names.iter() {
            lines += &format!(
                "{}  {name}\n",
                hex::encode(Sha256::digest(fs::read(out.join(name))?))
            );
        }
        let sums = format!("{product}_{VERSION}_SHA256SUMS");
        fs::write(out.join(&sums), lines)?;
        names.push(sums);
    }
    Ok([for_registries, for_people].concat())
}

/// The entries have a fixed date, so the same programs give the same archive.
fn write_zip(path: &Path, files: &[(&str, PathBuf, u32)]) -> Result<()> {
    let mut zip = ZipWriter::new(File::create(path)?);
    for (name, source, mode) in files {
        let mut file =
            File::open(source).with_context(|| format!("cannot read {}", source.display()))?;
        let options = SimpleFileOptions::default().last_modified_time(zip::DateTime::default());
        zip.start_file(*name, options.unix_permissions(*mode))?;
        io::copy(&mut file, &mut zip)?;
    }
    zip.finish()?;
    Ok(())
}
