//! `awsedge run`, on stacks that name `hashicorp/aws`.

mod launch;
mod official;
mod package;
mod selection;

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use awsedge_rig::{Cloud, Provider, Run, Running, Setup, Stack, tools};

/// A stack under the overlay, whose `hashicorp/aws` notes each start and then becomes `program`.
pub struct Overlaid {
    pub stack: Stack,
}

impl Overlaid {
    const STAND_IN_VERSION: &str = "6.99.0";

    /// Our own plugin plays the official provider, so nothing is fetched.
    pub fn stand_in(cloud: &Cloud, setup: impl Into<Setup>) -> Self {
        Self::around(
            cloud,
            setup,
            &cloud.programs().join("terraform-provider-awsedge"),
        )
    }

    pub fn around(cloud: &Cloud, setup: impl Into<Setup>, program: &Path) -> Self {
        let setup = setup.into();
        let version = match setup.provider {
            Provider::OfficialRelease(version) => version,
            _ => Self::STAND_IN_VERSION,
        };
        let mut stack = cloud.stack_with(setup);
        stack.write(
            "versions.tf",
            "terraform {\n  required_providers {\n    aws = { source = \"hashicorp/aws\" }\n  }\n}\n",
        );
        let starts = stack.folder().with_file_name("starts");
        let script = format!(
            "echo $$ >> '{}'\nexec '{}'",
            starts.display(),
            program.display()
        );
        for host in ["registry.terraform.io", "registry.opentofu.org"] {
            let package = format!(
                "../mirror/{host}/hashicorp/aws/{version}/{}",
                tools::platform()
            );
            write_script(
                &stack,
                &format!("{package}/terraform-provider-aws_v{version}"),
                &script,
            );
            stack.write(
                &format!("{package}/docs/LICENSE.txt"),
                "A package is more than its program.",
            );
        }
        stack.write("../starts", "");
        stack.write("../tmp/.keep", "");
        stack.set_env(
            "TMPDIR",
            &stack.folder().with_file_name("tmp").to_string_lossy(),
        );
        stack.enter_overlay();
        Self { stack }
    }

    /// The process ids of the official provider's starts since the last call.
    pub fn take_starts(&self) -> Vec<String> {
        let starts = self.stack.read("../starts");
        self.stack.write("../starts", "");
        starts.lines().map(str::to_owned).collect()
    }

    /// What is in the temporary folder that the commands were given.
    pub fn leftovers(&self) -> Vec<PathBuf> {
        let entries = fs::read_dir(self.stack.folder().with_file_name("tmp")).unwrap();
        let paths = entries.map(|entry| entry.unwrap().path());
        paths
            .filter(|path| {
                path.file_name()
                    .unwrap()
                    .to_string_lossy()
                    .starts_with("awsedge")
            })
            .collect()
    }

    /// `awsedge run -- WORDS`, with the stack's CLI on `PATH`.
    pub fn command(&self, words: &[&str]) -> std::process::Command {
        let mut command = self.stack.command(&awsedge_rig::programs().join("awsedge"));
        command.env("PATH", tools::path_with(&self.stack.cli().program));
        command.args(["run", "--"]).args(words);
        command
    }

    pub fn run(&self, words: &[&str]) -> Run {
        Running::start(self.command(words)).finish()
    }
}

pub fn write_script(stack: &Stack, name: &str, body: &str) {
    stack.write(name, format!("#!/bin/sh\n{body}\n"));
    fs::set_permissions(stack.folder().join(name), fs::Permissions::from_mode(0o755)).unwrap();
}

/// The CLIs' warning, which shows that a command ran with the override.
const OVERRIDDEN: &str = "development overrides are in effect";
const LOCK_FILE: &str = ".terraform.lock.hcl";
