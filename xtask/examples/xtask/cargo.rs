//! Runs cargo on the workspace.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Profile {
    Debug,
    Release,
}

impl Profile {
    /// What cargo calls it, and its folder.
    pub fn names(self) -> (&'static str, &'static str) {
        match self {
            Self::Debug => ("dev", "debug"),
            Self::Release => ("release", "release"),
        }
    }
}

/// Builds `awsedge` and the plugin, and returns their folder.
pub fn build(profile: Profile) -> Result<PathBuf> {
    let (name, folder) = profile.names();
    succeed(cargo("build").args(["--workspace", "--profile", name]))?;
    Ok(awsedge_rig::programs().with_file_name(folder))
}

pub fn cargo(subcommand: &str) -> Command {
    let program = std::env::var_os("CARGO").unwrap_or_else(|| "cargo".into());
    let mut command = in_workspace(program.as_ref());
    command.args([subcommand, "--locked"]);
    command
}

pub fn in_workspace(program: &Path) -> Command {
    let mut command = Command::new(program);
    command.current_dir(awsedge_rig::repository());
    // Some build scripts watch what `cargo run` set for us, and would run again.
    for (name, _) in std::env::vars_os() {
        let text = name.to_string_lossy();
        if text.starts_with("CARGO_PKG_") || text.starts_with("CARGO_MANIFEST_") {
            command.env_remove(name);
        }
    }
    command
}

pub fn succeed(command: &mut Command) -> Result<()> {
    let program = command.get_program().display().to_string();
    let status = command
        .status()
        .with_context(|| format!("cannot run {program}"))?;
    ensure!(status.success(), "{program} ended with {status}");
    Ok(())
}
