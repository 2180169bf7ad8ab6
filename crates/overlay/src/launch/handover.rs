//! Gives way to the command, and removes its temporary folder when it has ended.

use std::process::Command;

pub use system::{clean_up_if_asked, run};

fn cannot_run(command: &Command, cause: std::io::Error) -> anyhow::Error {
    let program = command.get_program().display();
    match cause.kind() {
        std::io::ErrorKind::NotFound => {
            anyhow::anyhow!("cannot find {program}: install it, or give its path")
        }
        _ => anyhow::anyhow!("cannot run {program}: {cause}"),
    }
}

/// The command replaces this process. A parent in between could not tell whether a signal had also
/// reached the command, and a second interrupt makes Terraform quit without saving state.
#[cfg(unix)]
mod system {
    use std::os::unix::process::{CommandExt, parent_id};
    use std::path::PathBuf;
    use std::process::{Command, ExitCode, Stdio};
    use std::time::Duration;

    use anyhow::{Context, Result};
    use tempfile::TempDir;

    use crate::folder::{OVERLAY_PREFIX, SHIMS_PREFIX, is_named};
    use crate::launch::shims;

    const CLEANER: &str = "awsedge-cleaner";

    pub fn run(mut command: Command, folder: Option<TempDir>) -> Result<ExitCode> {
        let start_cleaner = |folder: &TempDir| {
            Command::new(std::env::current_exe()?)
                .arg0(CLEANER)
                .arg(std::process::id().to_string())
                .arg(folder.path())
                .stdin(Stdio::null())
                .stdout(Stdio::null())
                // Out of reach of Ctrl-C.
                .process_group(0)
                .spawn()
        };
        let cleaner = folder.as_ref().map(start_cleaner).transpose();
        let cleaner = cleaner.context("cannot start a second copy of awsedge")?;
        let cause = command.exec();
        if let Some(mut cleaner) = cleaner {
            let _ = cleaner.kill();
        }
        Err(super::cannot_run(&command, cause))
    }

    /// The cleaner is the command's child, so it gets another parent however the command ends.
    pub fn clean_up_if_asked() -> Option<ExitCode> {
        let mut args = std::env::args_os();
        args.next().filter(|name| name == CLEANER)?;
        let command: u32 = args.next()?.to_str()?.parse().ok()?;
        let folder = PathBuf::from(args.next()?);
        [OVERLAY_PREFIX, SHIMS_PREFIX]
            .iter()
            .find(|prefix| is_named(&folder, prefix))?;
        while parent_id() == command {
            std::thread::sleep(Duration::from_millis(20));
        }
        shims::warn_if_unused(&folder);
        Some(std::fs::remove_dir_all(folder).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS))
    }
}

#[cfg(windows)]
mod system {
    use std::process::{Command, ExitCode};

    use anyhow::Result;
    use tempfile::TempDir;

    use crate::launch::shims;

    pub fn run(mut command: Command, folder: Option<TempDir>) -> Result<ExitCode> {
        // The console gives Ctrl-C to the command too, and we must outlast it.
        let _ignored = tokio::signal::windows::ctrl_c()?;
        let status = command.status();
        let status = status.map_err(|cause| super::cannot_run(&command, cause))?;
        if let Some(folder) = folder {
            shims::warn_if_unused(folder.path());
        }
        std::process::exit(status.code().unwrap_or(1))
    }

    pub fn clean_up_if_asked() -> Option<ExitCode> {
        None
    }
}
