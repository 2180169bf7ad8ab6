//! Reaches the CLIs that another program starts, such as terragrunt or make.
//!
//! `init` must run without the override and `apply` with it, so the environment alone cannot carry
//! it. Instead `awsedge` leads `PATH` under the CLIs' names, and decides for each invocation.

use std::env::{self, consts::EXE_SUFFIX};
use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

use crate::cli_config::{Flavor, path_variable};
use crate::folder::{self, SHIMS_PREFIX};

pub fn put_on_path(command: &mut Command, plugin: &Path) -> io::Result<TempDir> {
    let shims = folder::private(SHIMS_PREFIX)?;
    let shim = |flavor: Flavor| shims.path().join(file_name(flavor));
    let chosen = TERRAGRUNT_CHOICES.into_iter().find_map(path_variable);
    let chosen = chosen.and_then(|program| Some((Flavor::of(&program)?, program)));
    if let Some((flavor, program)) = &chosen {
        command.env(CHOSEN, program);
        for variable in TERRAGRUNT_CHOICES
            .into_iter()
            .filter(|name| path_variable(name).is_some())
        {
            command.env(variable, shim(*flavor));
        }
    }
    // Programs choose between the CLIs by which one exists.
    for flavor in Flavor::ALL {
        let exists = path_without_shims().any(|folder| folder.join(file_name(flavor)).is_file());
        if exists || chosen.as_ref().is_some_and(|(chosen, _)| *chosen == flavor) {
            folder::link(&env::current_exe()?, &shim(flavor))?;
        }
    }
    // Where a shim is a copy of us, it looks for the plugin beside itself.
    folder::link(
        plugin,
        &shims.path().join(plugin.file_name().unwrap_or_default()),
    )?;
    let path = [shims.path().to_owned()]
        .into_iter()
        .chain(path_without_shims());
    command.env("PATH", env::join_paths(path).map_err(io::Error::other)?);
    command.env(FOLDER, shims.path());
    Ok(shims)
}

/// The CLI command that was meant, if this process was started as a shim.
pub fn intercepted() -> Option<(Flavor, Command)> {
    let mut args = env::args_os();
    let flavor = Flavor::of(Path::new(&args.next()?))?;
    let shims = path_variable(FOLDER)?;
    // Failing to note it costs only a needless warning.
    let _ = File::create(shims.join(USED));
    let chosen = path_variable(CHOSEN).filter(|program| Flavor::of(program) == Some(flavor));
    let mut command = Command::new(chosen.unwrap_or_else(|| flavor.command().into()));
    command
        .args(args)
        .env("PATH", env::join_paths(path_without_shims()).ok()?);
    Some((flavor, command))
}

/// Call it once the command has ended. Other folders than that of the shims give no warning.
pub fn warn_if_unused(folder: &Path) {
    if folder::is_named(folder, SHIMS_PREFIX) && !folder.join(USED).exists() {
        // The terminal may be gone, and `eprintln!` would panic.
        let _ = writeln!(
            io::stderr(),
            "warning: awsedge took no part, since the command started no `terraform` or `tofu` from PATH. \
             Give terragrunt another binary with TG_TF_PATH."
        );
    }
}

const FOLDER: &str = "AWSEDGE_SHIMS";
const CHOSEN: &str = "AWSEDGE_SHIMS_CHOSEN";
const USED: &str = "used";
const TERRAGRUNT_CHOICES: [&str; 2] = ["TG_TF_PATH", "TERRAGRUNT_TFPATH"];

fn file_name(flavor: Flavor) -> String {
    format!("{}{EXE_SUFFIX}", flavor.command())
}

fn path_without_shims() -> impl Iterator<Item = PathBuf> {
    let folders: Vec<_> = env::split_paths(&env::var_os("PATH").unwrap_or_default()).collect();
    folders
        .into_iter()
        .filter(|entry| !folder::is_named(entry, SHIMS_PREFIX))
}
