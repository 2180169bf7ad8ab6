//! Finds or fetches the programs that the tests run.
//!
//! They go to `target/tools`, or to the folder that `AWSEDGE_TOOLS` names, each in
//! `<package>-<version>`. Nothing is written to the user's home.

mod conda;
mod release;

use std::ffi::{OsStr, OsString};
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use sha2::{Digest, Sha256};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tool {
    Terraform,
    Tofu,
    Terragrunt,
    Node,
    OfficialProvider,
}

/// The path of the tool's program, fetched on first use: from conda-forge where a conda client is
/// installed, else from its maker's release archive.
pub fn fetch(tool: Tool, version: &str) -> Result<PathBuf> {
    let folder = install_once(tool.package(), version, |folder| {
        let Some(client) = conda::client() else {
            return release::install(tool, version, folder);
        };
        conda::install(&client, tool, version, folder).or_else(|error| {
            eprintln!("{error:#}\nTrying the release archive instead.");
            release::install(tool, version, folder).context(error)
        })
    })?;
    find_program(&folder, tool).with_context(|| {
        format!(
            "{} holds no {}; delete it and try again",
            folder.display(),
            tool.program()
        )
    })
}

/// The `node` on `PATH`, else a fetched one.
pub fn node() -> Result<PathBuf> {
    on_path("node").map_or_else(|| fetch(Tool::Node, "24.16.0"), Ok)
}

/// The emulator ministack, in a Python environment of its own.
pub fn ministack() -> Result<PathBuf> {
    let version = "1.5.33";
    let requirement = format!("ministack=={version}");
    let folder = install_once("ministack", version, |folder| {
        install_python(folder, &[requirement.as_ref()])
    })?;
    Ok(folder.join("bin/ministack"))
}

/// The folder of a `rustc` and a `cargo` that have the standard library's source.
pub fn rust_with_source(version: &str) -> Result<PathBuf> {
    let folder = install_once("rust", version, |folder| {
        let client = conda::client().context("it comes from conda-forge: install micromamba")?;
        let packages = ["rust", "rust-src"].map(|name| format!("{name}={version}"));
        succeed(conda::create(&client, folder)?.args(packages))
    })?;
    Ok(folder.join("bin"))
}

/// A `python` that has the packages of a requirements file.
pub fn python_with(requirements: &Path) -> Result<PathBuf> {
    let digest = hex::encode(Sha256::digest(fs::read(requirements)?));
    let folder = install_once("python-packages", &digest[..8], |folder| {
        install_python(folder, &["--requirement".as_ref(), requirements.as_ref()])
    })?;
    Ok(folder.join("bin/python"))
}

pub fn on_path(program: &str) -> Option<PathBuf> {
    std::env::split_paths(&std::env::var_os("PATH")?)
        .map(|folder| folder.join(program))
        .find(|path| path.is_file())
}

/// `PATH`, led by the folder of `program`.
pub fn path_with(program: &Path) -> OsString {
    let path = std::env::var_os("PATH").unwrap_or_default();
    let folders = program.parent().map(Path::to_owned).into_iter();
    std::env::join_paths(folders.chain(std::env::split_paths(&path))).unwrap_or(path)
}

/// The system and architecture as Terraform spells them, such as `linux_amd64`.
pub fn platform() -> String {
    let system = match std::env::consts::OS {
        "macos" => "darwin",
        other => other,
    };
    let architecture = match std::env::consts::ARCH {
        "x86_64" => "amd64",
        "aarch64" => "arm64",
        other => other,
    };
    format!("{system}_{architecture}")
}

/// A missing tool fails a test; it never skips one.
#[track_caller]
pub fn required<T>(tool: Result<T>) -> T {
    match tool {
        Ok(tool) => tool,
        Err(error) => panic!("{error:#}"),
    }
}

impl Tool {
    fn package(self) -> &'static str {
        match self {
            Self::Tofu => "opentofu",
            Self::Node => "nodejs",
            Self::Terraform | Self::Terragrunt | Self::OfficialProvider => self.program(),
        }
    }

    fn program(self) -> &'static str {
        match self {
            Self::Terraform => "terraform",
            Self::Tofu => "tofu",
            Self::Terragrunt => "terragrunt",
            Self::Node => "node",
            Self::OfficialProvider => "terraform-provider-aws",
        }
    }
}

fn root() -> PathBuf {
    match std::env::var_os("AWSEDGE_TOOLS") {
        Some(folder) => crate::repository().join(folder),
        None => crate::programs().with_file_name("tools"),
    }
}

/// Tests that start together take turns, and an install that was cut short starts over.
fn install_once(
    package: &str,
    version: &str,
    install: impl FnOnce(&Path) -> Result<()>,
) -> Result<PathBuf> {
    let root = root();
    let folder = root.join(format!("{package}-{version}"));
    let ready = folder.join("ready");
    if ready.exists() {
        return Ok(folder);
    }
    fs::create_dir_all(&root).with_context(|| format!("cannot create {}", root.display()))?;
    let turn = File::create(root.join("lock"))?;
    turn.lock()?;
    if !ready.exists() {
        eprintln!("Fetching {package} {version} into {}", folder.display());
        if folder.exists() {
            fs::remove_dir_all(&folder)?;
        }
        install(&folder).with_context(|| format!("cannot fetch {package} {version}"))?;
        File::create(ready)?;
    }
    Ok(folder)
}

fn install_python(folder: &Path, packages: &[&OsStr]) -> Result<()> {
    succeed(Command::new("python3").args(["-m", "venv"]).arg(folder))?;
    let mut pip = Command::new(folder.join("bin/pip"));
    succeed(
        pip.args(["install", "--quiet", "--no-cache-dir"])
            .args(packages),
    )
}

fn find_program(folder: &Path, tool: Tool) -> Option<PathBuf> {
    let usual = folder.join("bin").join(tool.program());
    if usual.is_file() {
        return Some(usual);
    }
    fs::read_dir(folder).ok()?.flatten().find_map(|entry| {
        let path = entry.path();
        if path.is_dir() {
            return find_program(&path, tool);
        }
        // A provider's file name goes on with its version.
        let rest = path.file_name()?.to_str()?.strip_prefix(tool.program())?;
        (rest.is_empty() || rest.starts_with("_v")).then_some(path)
    })
}

fn succeed(command: &mut Command) -> Result<()> {
    let output = command.output().with_context(|| {
        format!(
            "cannot run {}; install it and try again",
            command.get_program().display()
        )
    })?;
    ensure!(
        output.status.success(),
        "{} failed:\n{}{}",
        command.get_program().display(),
        String::from_utf8_lossy(&output.stdout),
        String::from_utf8_lossy(&output.stderr)
    );
    Ok(())
}
