//! The CLI that started this process.

use std::path::PathBuf;
use std::process::Stdio;
use std::sync::LazyLock;
use std::time::Duration;

use sysinfo::{Pid, ProcessRefreshKind, ProcessesToUpdate, System, UpdateKind};

const PULL_PATIENCE: Duration = Duration::from_secs(15);

/// `None` outside Terraform, and where the system hides other processes.
pub static PARENT: LazyLock<Option<Parent>> = LazyLock::new(Parent::find);

pub struct Parent {
    /// No other run on this machine has it.
    pub token: String,
    /// Only if its name shows it to be Terraform or OpenTofu.
    program: Option<PathBuf>,
    /// Without the program's name, and with what `TF_CLI_ARGS` adds.
    words: Vec<String>,
}

/// Core plans a destroy's whole configuration first, in calls that look like any other plan's.
pub fn is_destroy() -> bool {
    PARENT.as_ref().is_some_and(Parent::is_destroy)
}

/// Why a command plans, where an apply will be held to that plan.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Planning {
    /// `apply`, which plans each change a second time just before it makes it.
    ToApply,
    /// `plan -out`.
    ToSave,
    /// `apply FILE`, which makes only the second plan.
    FromSaved,
}

pub fn planning() -> Option<Planning> {
    PARENT.as_ref()?.planning()
}

/// Whether the command leaves out part of the stack. A saved plan's apply does not show it.
pub fn is_targeted() -> bool {
    let narrows =
        |(name, _): (&str, &str)| name.starts_with("target") || name.starts_with("exclude");
    (PARENT.as_ref()).is_some_and(|parent| parent.flags().any(narrows))
}

/// Whether the command makes a plan of the folder's files and the backend's state, and reads nothing else.
pub fn plans_from_files() -> bool {
    PARENT.as_ref().is_some_and(Parent::plans_from_files)
}

/// The state, from whichever backend holds it, or null if there is none. `state pull` takes no lock and starts no provider.
pub async fn pull_state() -> Result<serde_json::Value, String> {
    let program = PARENT.as_ref().and_then(|parent| parent.program.as_ref());
    let mut command = tokio::process::Command::new(program.ok_or("the CLI is unknown")?);
    command
        .args(["state", "pull"])
        .env("CHECKPOINT_DISABLE", "1")
        .env_remove("TF_CLI_ARGS")
        .stdin(Stdio::null())
        .kill_on_drop(true);
    let output = tokio::time::timeout(PULL_PATIENCE, command.output()).await;
    let output = output.map_err(|_| "the CLI took too long")?;
    let output = output.map_err(|error| error.to_string())?;
    if output.status.success() && output.stdout.trim_ascii().is_empty() {
        return Ok(serde_json::Value::Null);
    }
    serde_json::from_slice(&output.stdout)
        .map_err(|_| format!("the CLI gave none ({})", output.status))
}

impl Parent {
    fn find() -> Option<Self> {
        if !tfplugin::transport::launched_by_cli() {
            return None;
        }
        let mut system = System::new().ok()?;
        let mut load = |pid: Pid| {
            let facts = ProcessRefreshKind::nothing().without_tasks();
            let facts = facts
                .with_cmd(UpdateKind::Always)
                .with_exe(UpdateKind::Always);
            system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), false, facts);
            system.process(pid)?.parent()
        };
        let pid = load(Pid::from_u32(std::process::id()))?;
        load(pid);
        let process = system.process(pid)?;
        let program = process.exe().filter(|path| {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            let name = name.to_lowercase();
            name.contains("terraform") || name.contains("tofu")
        });
        let words = process.cmd().iter().skip(1).filter(|_| program.is_some());
        let mut parent = Self {
            token: format!("{pid}-{}", process.start_time()),
            program: program.map(Into::into),
            words: words.map(|word| word.to_string_lossy().into()).collect(),
        };
        for name in [
            "TF_CLI_ARGS".to_owned(),
            format!("TF_CLI_ARGS_{}", parent.command()),
        ] {
            let added = std::env::var(name).unwrap_or_default();
            parent
                .words
                .extend(added.split_whitespace().map(str::to_owned));
        }
        Some(parent)
    }

    fn command(&self) -> &str {
        let command = self.words.iter().find(|word| !word.starts_with('-'));
        command.map_or("", String::as_str)
    }

    fn flags(&self) -> impl Iterator<Item = (&str, &str)> {
        let flags = self.words.iter().filter(|word| word.starts_with('-'));
        let flags = flags.map(|word| word.trim_start_matches('-'));
        flags.map(|flag| flag.split_once('=').unwrap_or((flag, "true")))
    }

    fn plans_from_files(&self) -> bool {
        // A second word may be a flag's value, or a saved plan.
        let words = self.words.iter().filter(|word| !word.starts_with('-'));
        let plans = match self.command() {
            "plan" | "destroy" => true,
            "apply" => words.count() == 1,
            _ => false,
        };
        plans && !self.flags().any(|(name, _)| name == "state")
    }

    fn planning(&self) -> Option<Planning> {
        // A flag's value may be a word of its own.
        let is_plan_file = |pair: &[String]| {
            let names_file = ["-var-file", "-state", "-state-out", "-backup"];
            !names_file.contains(&pair[0].as_str()) && std::path::Path::new(&pair[1]).is_file()
        };
        match self.command() {
            "plan" if self.flags().any(|(name, _)| name == "out") => Some(Planning::ToSave),
            "apply" if self.words.windows(2).any(is_plan_file) => Some(Planning::FromSaved),
            "apply" => Some(Planning::ToApply),
            _ => None,
        }
    }

    fn is_destroy(&self) -> bool {
        self.command() == "destroy" || self.flags().any(|flag| flag == ("destroy", "true"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_destroy_is_known_by_any_of_its_spellings() {
        for (line, expected) in [
            ("destroy -auto-approve", true),
            ("-chdir=prod destroy", true),
            ("plan -destroy -out=plan", true),
            ("apply --destroy=true", true),
            ("apply -destroy=false", false),
            ("apply destroy", false),
            ("-chdir=destroy plan -var=destroy", false),
        ] {
            assert_eq!(running(line).is_destroy(), expected, "{line}");
        }
    }

    #[test]
    fn a_saved_plan_or_another_state_is_not_the_folders_files() {
        for (line, expected) in [
            ("-chdir=prod plan -var name=x -out=saved", true),
            ("apply -auto-approve", true),
            ("apply -auto-approve saved", false),
            ("destroy -state old.tfstate", false),
            ("providers schema -json", false),
        ] {
            assert_eq!(running(line).plans_from_files(), expected, "{line}");
        }
    }

    fn running(line: &str) -> Parent {
        Parent {
            token: String::new(),
            program: None,
            words: line.split(' ').map(str::to_owned).collect(),
        }
    }
}
