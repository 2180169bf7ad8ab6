//! `awsedge install`: copies the plugin into a folder that the CLIs search by themselves.

use std::env::consts::EXE_SUFFIX;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result};
use awsedge_overlay::cli_config::{Flavor, explicit_mirrors, home, path_variable};
use awsedge_overlay::launch::plugin_beside_us;
use awsedge_overlay::platform;

/// Put the plugin where Terraform and OpenTofu find it
///
/// It is safe to repeat, edits no configuration and leaves other providers alone.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  awsedge install                              For this user
  awsedge install --dir terraform.d/plugins    For the stack in this folder alone")]
pub struct Args {
    /// Install into this filesystem mirror, not the user's plugin folder
    #[arg(long, value_name = "FOLDER")]
    dir: Option<PathBuf>,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let plugin = plugin_beside_us()?;
    let mirror = match &args.dir {
        Some(folder) => std::path::absolute(folder)?,
        None => user_mirror()
            .context("cannot tell where the home folder is: name a folder with --dir")?,
    };
    let mut out = io::stdout().lock();
    for source in SOURCES {
        let outcome = install(&plugin, &mirror, source).with_context(|| {
            format!(
                "cannot install into {}: make it writable, or name another folder with --dir",
                mirror.display()
            )
        })?;
        match outcome {
            Outcome::Wrote(path) => writeln!(out, "Wrote {}", path.display())?,
            Outcome::Present(path) => writeln!(out, "Already installed: {}", path.display())?,
        }
    }
    let searched = args.dir.is_none() || mirror.ends_with("terraform.d/plugins");
    write!(out, "{}{}", mirror_advice(&mirror, searched), usage())?;
    Ok(ExitCode::SUCCESS)
}

/// Core derives a provider's name from its source. The first suits a stack that has no other
/// `aws`, and the second one that also has hashicorp/aws.
const SOURCES: [&str; 2] = [
    "terraform.local/awsedge/aws",
    "terraform.local/awsedge/awsedge",
];
const VERSION: &str = env!("CARGO_PKG_VERSION");

enum Outcome {
    Wrote(PathBuf),
    Present(PathBuf),
}

fn user_mirror() -> Option<PathBuf> {
    let usual = Flavor::Terraform.folder()?;
    let opentofu = Flavor::OpenTofu.folder()?;
    if opentofu == usual || !opentofu.exists() {
        return Some(usual.join("plugins"));
    }
    // Once the usual folder exists, OpenTofu stops reading its XDG one, login tokens included.
    if cfg!(target_os = "macos") {
        return Some(home()?.join("Library/Application Support/io.terraform/plugins"));
    }
    let data = path_variable("XDG_DATA_HOME").or_else(|| Some(home()?.join(".local/share")))?;
    Some(data.join("terraform/plugins"))
}

/// Lock files pin a version's checksum, and `init -upgrade` refuses a version whose bytes changed.
/// So another build of the same version gets a build number. The CLIs do not order those numbers,
/// so it also replaces the earlier build.
fn install(plugin: &Path, mirror: &Path, source: &str) -> io::Result<Outcome> {
    let versions = mirror.join(PathBuf::from_iter(source.split('/')));
    let name = source.rsplit('/').next().unwrap_or(source);
    let file = |build: u32| {
        let version = match build {
            0 => VERSION.to_owned(),
            _ => format!("{VERSION}+{build:04}"),
        };
        let folder = versions.join(version).join(platform::name());
        (
            folder.join(format!("terraform-provider-{name}_v{VERSION}{EXE_SUFFIX}")),
            folder,
        )
    };
    let entries = versions.read_dir().into_iter().flatten().flatten();
    let latest = entries
        .filter_map(|entry| build_number(entry.file_name().to_str()?))
        .filter(|&build| file(build).0.is_file())
        .max();
    if let Some((installed, _)) = latest.map(file)
        && fs::read(&installed)? == fs::read(plugin)?
    {
        return Ok(Outcome::Present(installed));
    }

    let (path, folder) = file(latest.map_or(0, |build| build + 1));
    fs::create_dir_all(mirror)?;
    // Staged outside the package, so that no `init` ever locks the checksum of half a file.
    let staged = tempfile::NamedTempFile::new_in(mirror)?.into_temp_path();
    fs::copy(plugin, &staged)?;
    fs::create_dir_all(folder)?;
    staged.persist(&path)?;
    if let Some((earlier, folder)) = latest.map(file) {
        fs::remove_file(earlier)?;
        for emptied in folder.ancestors().take(2) {
            // The version's folder stays if it holds another platform.
            let _ = fs::remove_dir(emptied);
        }
    }
    Ok(Outcome::Wrote(path))
}

fn build_number(version: &str) -> Option<u32> {
    match version.strip_prefix(VERSION)? {
        "" => Some(0),
        rest => rest.strip_prefix('+')?.parse().ok(),
    }
}

/// A `provider_installation` block turns the CLIs' own search off.
fn mirror_advice(mirror: &Path, searched: bool) -> String {
    let files = Flavor::ALL.map(Flavor::config_files).concat();
    let explicit = files
        .iter()
        .find_map(|file| Some((file, explicit_mirrors(file, &SOURCES)?)));
    let path = serde_json::Value::from(mirror.to_string_lossy());
    let ours = r#"["terraform.local/awsedge/*"]"#;
    let methods = format!(
        "  filesystem_mirror {{\n    path    = {path}\n    include = {ours}\n  }}\n  \
         direct {{\n    exclude = {ours}\n  }}\n"
    );
    match explicit {
        Some((_, mirrors)) if mirrors.iter().any(|listed| listed == mirror) => String::new(),
        Some((file, _)) => format!(
            "\n{} has a provider_installation block, so only the places in it are searched.\n\
             Add this mirror to it, and the exclusion to its direct method if it has one:\n\n{methods}",
            file.display()
        ),
        None if searched => String::new(),
        None => format!(
            "\nAdd this to your CLI configuration file:\n\nprovider_installation {{\n{methods}}}\n"
        ),
    }
}

fn usage() -> String {
    let [alone, beside] = SOURCES;
    format!(
        r#"
Paste this into your configuration:

terraform {{
  required_providers {{
    aws = {{ source = "{alone}" }}
  }}
}}

Then run `terraform init` or `tofu init` (with `-upgrade` if you used an earlier build).
To keep hashicorp/aws for other types, require `awsedge = {{ source = "{beside}" }}`
beside it, copy your provider block, and add `provider = awsedge` to the resources to hand over.
"#
    )
}
