//! `cargo xtask dist`: the release archives, in the layout of the provider registries.

#[cfg(test)]
mod tests;

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use awsedge_rig::repository;
use sha2::{Digest, Sha256};
use zip::write::{SimpleFileOptions, ZipWriter};

use crate::cargo::Profile;
use crate::cross::PLATFORMS;

#[derive(clap::Args)]
pub struct Options {
    /// Pack programs that were built elsewhere: FOLDER has one folder for each platform, such as darwin_arm64
    #[arg(long, value_name = "FOLDER")]
    from: Option<PathBuf>,
    /// Build only for these platforms, such as linux_arm64 [default: all that this machine can link]
    #[arg(conflicts_with = "from", value_parser = PLATFORMS.map(|platform| platform.name))]
    platforms: Vec<String>,
    /// How to build
    #[arg(long, value_enum, default_value = "release", conflicts_with = "from")]
    profile: Profile,
}

pub fn run(options: &Options) -> Result<()> {
    let builds = match &options.from {
        Some(folder) => builds_in(folder)?,
        None => build(options)?,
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
/// The plugin's name under each of its sources.
const PACKAGES: [&str; 2] = [PLUGIN, "terraform-provider-aws"];
const MANIFEST: &str = "{\"version\":1,\"metadata\":{\"protocol_versions\":[\"5.0\"]}}\n";

struct Build {
    platform: String,
    programs: PathBuf,
}

fn build(options: &Options) -> Result<Vec<Build>> {
    let mut builds = Vec::new();
    for platform in PLATFORMS {
        let name = platform.name.to_owned();
        let is_named = options.platforms.contains(&name);
        match platform.lack() {
            _ if !is_named && !options.platforms.is_empty() => {}
            Some(lack) if is_named => bail!("cannot build {name}: {lack}"),
            Some(lack) => eprintln!("Leaving out {name}: {lack}."),
            None => builds.push(Build {
                platform: name,
                programs: platform.build(options.profile)?,
            }),
        }
    }
    Ok(builds)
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
    let mut written = Vec::new();
    for product in PACKAGES.into_iter().chain([COMMAND]) {
        let mut names = Vec::new();
        if product != COMMAND {
            let manifest = format!("{product}_{VERSION}_manifest.json");
            fs::write(out.join(&manifest), MANIFEST)?;
            names.push(manifest);
        }
        for build in builds {
            let name = format!("{product}_{VERSION}_{}.zip", build.platform);
            write_zip(&out.join(&name), &build.files(product))?;
            names.push(name);
        }
        let mut lines = String::new();
        for name in &names {
            let digest = hex::encode(Sha256::digest(fs::read(out.join(name))?));
            lines += &format!("{digest}  {name}\n");
        }
        let sums = format!("{product}_{VERSION}_SHA256SUMS");
        fs::write(out.join(&sums), lines)?;
        written.extend(names.into_iter().chain([sums]));
    }
    Ok(written)
}

impl Build {
    /// Each entry of the product's archive: its name, source and mode.
    fn files(&self, product: &str) -> Vec<(String, PathBuf, u32)> {
        let is_windows = self.platform.starts_with("windows_");
        let suffix = if is_windows { ".exe" } else { "" };
        let program = |name: &str, built: &str| {
            let source = self.programs.join(format!("{built}{suffix}"));
            (format!("{name}{suffix}"), source, 0o755)
        };
        if product == COMMAND {
            let license = ("LICENSE".to_owned(), repository().join("LICENSE"), 0o644);
            return vec![program(COMMAND, COMMAND), program(PLUGIN, PLUGIN), license];
        }
        // Just what `awsedge install` writes, so that both have one checksum in a lock file.
        vec![program(&format!("{product}_v{VERSION}"), PLUGIN)]
    }
}

/// The entries have a fixed date, so the same programs give the same archive.
fn write_zip(path: &Path, files: &[(String, PathBuf, u32)]) -> Result<()> {
    let mut zip = ZipWriter::new(File::create(path)?);
    for (name, source, mode) in files {
        let mut file =
            File::open(source).with_context(|| format!("cannot read {}", source.display()))?;
        let options = SimpleFileOptions::default().last_modified_time(zip::DateTime::default());
        zip.start_file(name, options.unix_permissions(*mode))?;
        io::copy(&mut file, &mut zip)?;
    }
    zip.finish()?;
    Ok(())
}
