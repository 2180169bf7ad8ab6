//! Starts a command so that each Terraform or OpenTofu in it takes our plugin for `hashicorp/aws`.

mod handover;
mod invocation;
mod merge;
mod shims;

use std::env::consts::EXE_SUFFIX;
use std::ffi::{OsStr, OsString};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use anyhow::{Context, Result, ensure};

use crate::cli_config::Flavor;
use crate::folder::{self, OVERLAY_PREFIX, Post};
use crate::lock::Locked;
use crate::selection::Selection;
use invocation::Invocation;

/// The name of our plugin's program.
pub const PLUGIN: &str = "terraform-provider-awsedge";

/// Runs `program`, which is a CLI or something that starts one. On Unix it takes over this process.
pub fn run(program: &OsStr, args: &[OsString], selection: &Selection) -> Result<ExitCode> {
    let mut command = Command::new(program);
    command.args(args).envs(selection.variables());
    match Flavor::of(Path::new(program)) {
        Some(flavor) => run_cli(flavor, command),
        None => {
            let shims = shims::put_on_path(&mut command, &plugin_beside_us()?)
                .context("cannot write to the temporary folder")?;
            handover::run(command, Some(shims))
        }
    }
}

/// Plays the part that [`run`] started this copy of `awsedge` for, if it did.
pub fn play_supporting_part() -> Option<Result<ExitCode>> {
    if let Some(code) = handover::clean_up_if_asked() {
        return Some(Ok(code));
    }
    let (flavor, command) = shims::intercepted()?;
    Some(run_cli(flavor, command))
}

pub fn plugin_beside_us() -> Result<PathBuf> {
    let us = std::env::current_exe().and_then(std::fs::canonicalize)?;
    let plugin = us.with_file_name(format!("{PLUGIN}{EXE_SUFFIX}"));
    ensure!(
        plugin.is_file(),
        "there is no plugin at {}: keep both programs of the release in one folder",
        plugin.display()
    );
    Ok(plugin)
}

fn run_cli(flavor: Flavor, mut command: Command) -> Result<ExitCode> {
    let locked = match Invocation::of(command.get_args()) {
        Invocation::WithProviders { stack } => Locked::all_in(&stack)?,
        Invocation::Untouched => Vec::new(),
    };
    // Without a lock entry the CLI cannot start the official provider either, and says why.
    if locked.is_empty() {
        return handover::run(command, None);
    }

    let plugin = plugin_beside_us()?;
    let settings = merge::read(&flavor.config_files())?;
    let prepare = || {
        let root = folder::private(OVERLAY_PREFIX)?;
        let posts = locked
            .iter()
            .map(|entry| Post::create(&root, &entry.host, &plugin));
        let merged = merge::with_overrides(settings, &posts.collect::<Result<Vec<_>, _>>()?);
        // It holds login tokens, and a temporary file is for its owner alone.
        let mut file = tempfile::NamedTempFile::new_in(&root)?;
        file.write_all(merged.to_string().as_bytes())?;
        let path = root.path().join("cli.tfrc");
        file.persist(&path)?;
        std::io::Result::Ok((root, path))
    };
    let (root, config) = prepare().context("cannot write to the temporary folder")?;
    command.env("TF_CLI_CONFIG_FILE", config);
    handover::run(command, Some(root))
}
