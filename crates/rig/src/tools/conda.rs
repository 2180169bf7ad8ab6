//! Installs a tool from conda-forge.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;

use super::{Tool, on_path, root, succeed};

pub fn client() -> Option<PathBuf> {
    ["micromamba", "mamba", "conda"]
        .into_iter()
        .find_map(on_path)
}

pub fn install(client: &Path, tool: Tool, version: &str, folder: &Path) -> Result<()> {
    let mut command = create(client, folder)?;
    if matches!(tool, Tool::OfficialProvider | Tool::Terragrunt) {
        // It would bring a Terraform of its own.
        command.arg("--no-deps");
    }
    succeed(command.arg(format!("{}={version}", tool.package())))
}

/// The command that fills `folder`, which still lacks its packages.
pub fn create(client: &Path, folder: &Path) -> Result<Command> {
    // Left alone, a conda client keeps its packages and a list of environments in the user's home.
    let home = root().join("conda");
    std::fs::create_dir_all(&home)?;
    let mut command = Command::new(client);
    command
        .env("HOME", &home)
        .env("MAMBA_ROOT_PREFIX", &home)
        .env("XDG_CACHE_HOME", home.join("cache"))
        .env("CONDA_PKGS_DIRS", home.join("pkgs"));
    let settings = std::env::home_dir().map(|home| home.join(".condarc"));
    if let Some(settings) =
        settings.filter(|file| file.exists() && std::env::var_os("CONDARC").is_none())
    {
        command.env("CONDARC", settings);
    }
    command.args([
        "create",
        "--yes",
        "--quiet",
        "--override-channels",
        "--channel",
        "conda-forge",
    ]);
    command.arg("--prefix").arg(folder);
    Ok(command)
}
