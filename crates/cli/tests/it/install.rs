//! `awsedge install`, and then the CLIs with no settings of ours.

use std::fs;
use std::path::PathBuf;

use awsedge_rig::{Cli, Cloud, Flavor, Run, Running, Stack};

use crate::configs::{alias, function, role};
use crate::overlay::write_script;

const PLUGIN: &str = "release/terraform-provider-awsedge";

/// A user with an empty home, and a release whose plugin is a script that starts ours.
struct User {
    stack: Stack,
    home: PathBuf,
}

impl User {
    fn new(cloud: &Cloud, cli: Cli) -> Self {
        let mut stack = cloud.stack_with(cli);
        let home = stack.folder().with_file_name("my home");
        fs::create_dir(&home).unwrap();
        stack.set_env("HOME", &home.to_string_lossy());
        stack.unset_env("TF_CLI_CONFIG_FILE");
        let user = Self { stack, home };
        user.get_build("first");
        let (built, copy) = (
            cloud.programs().join("awsedge"),
            user.stack.folder().join("release/awsedge"),
        );
        // A file that this process had open for writing can be too busy to run.
        let mut cp = std::process::Command::new("cp");
        assert!(cp.arg(built).arg(copy).status().unwrap().success());
        user
    }

    fn get_build(&self, name: &str) {
        let ours = awsedge_rig::programs().join("terraform-provider-awsedge");
        write_script(
            &self.stack,
            PLUGIN,
            &format!("echo {name} > ran\nexec '{}'", ours.display()),
        );
    }

    fn install(&self, args: &[&str]) -> Run {
        let mut command = self
            .stack
            .command(&self.stack.folder().join("release/awsedge"));
        command.arg("install").args(args);
        Running::start(command).finish()
    }

    fn build_in_use(&self) -> String {
        self.stack.init();
        self.stack.run(&["providers", "schema", "-json"]).ok();
        self.stack.read("ran").trim().to_owned()
    }
}

/// The lines of `text` from the one that is `first` to the next that closes a block.
fn printed_block(text: &str, first: &str) -> String {
    let from = &text[text.find(&format!("\n{first}\n")).unwrap()..];
    from[..from.find("\n}\n").unwrap() + 3].to_owned()
}

#[test]
fn it_is_repeatable_and_init_upgrade_takes_a_new_build() {
    for cli in [Cli::terraform(), Cli::tofu()] {
        let user = User::new(&Cloud::start(), cli);
        let first = user.install(&[]).ok();
        first.says(&format!(
            "Wrote {}/.terraform.d/plugins/",
            user.home.display()
        ));
        user.stack
            .write("versions.tf", printed_block(&first.stdout, "terraform {"));
        assert_eq!(user.build_in_use(), "first");
        user.install(&[])
            .ok()
            .says("Already installed")
            .never_says("Wrote");
        for build in ["second", "third"] {
            user.get_build(build);
            user.install(&[]).ok().says("Wrote");
            assert_eq!(user.build_in_use(), build);
        }
        assert!(!user.home.join(".terraformrc").exists());
    }
}

#[test]
fn generated_configuration_validates_under_the_readmes_recipe() {
    let cloud = Cloud::start();
    cloud.stack().apply(&role());
    let user = User::new(&cloud, Cli::terraform());
    let recipe = printed_block(&user.install(&[]).ok().stdout, "terraform {");
    let readme = fs::read_to_string(awsedge_rig::repository().join("README.md")).unwrap();
    assert!(readme.contains(&recipe), "{recipe}");
    let stack = user.stack;
    stack.write("versions.tf", recipe);
    stack.write(
        "main.tf",
        "import {\n to = aws_iam_role.fn\n id = \"fn\"\n}\n",
    );
    stack.run(&["plan", "-generate-config-out=made.tf"]).ok();
    assert!(!stack.read("made.tf").contains("awsedge"));
    stack.run(&["validate"]).ok();
    stack.apply_again().says("1 imported, 0 added, 0 changed");
}

#[test]
fn the_printed_settings_work_for_a_folder_of_ones_own() {
    let user = User::new(&Cloud::start(), Cli::terraform());
    let settings = printed_block(
        &user.install(&["--dir", "a \"mirror\""]).ok().stdout,
        "provider_installation {",
    );
    let for_one_source = settings.replace("awsedge/*", "awsedge/awsedge");
    fs::write(user.home.join(".terraformrc"), for_one_source).unwrap();
    user.install(&["--dir", "a \"mirror\""])
        .ok()
        .says("terraform.local/awsedge/*");
    fs::write(user.home.join(".terraformrc"), settings).unwrap();
    assert_eq!(user.build_in_use(), "first");
    user.install(&["--dir", "a \"mirror\""])
        .ok()
        .never_says("provider_installation");
    user.install(&[])
        .ok()
        .says(".terraformrc has a provider_installation block");

    fs::write(user.home.join(".terraformrc"), "# provider_installation {}").unwrap();
    user.install(&[]).ok().never_says("provider_installation");
}

#[test]
fn opentofu_keeps_reading_its_xdg_folder() {
    let mut user = User::new(&Cloud::start(), Cli::tofu());
    fs::create_dir_all(user.home.join("config/opentofu")).unwrap();
    user.stack.set_env(
        "XDG_CONFIG_HOME",
        &user.home.join("config").to_string_lossy(),
    );
    user.install(&[]).ok();
    assert!(!user.home.join(".terraform.d").exists());
    assert_eq!(user.build_in_use(), "first");
}

#[test]
fn a_failure_names_the_next_step() {
    let user = User::new(&Cloud::start(), Cli::terraform());
    user.install(&["--dir", "versions.tf"])
        .failed()
        .says("name another folder with --dir");
    user.stack.remove(PLUGIN);
    user.install(&[])
        .failed()
        .says("keep both programs of the release in one folder");
}

#[test]
fn the_oldest_tested_terraform_runs_the_plugin_and_the_overlay() {
    let oldest = Cli::release(Flavor::Terraform, "1.3.9");
    let config = role() + &function("fn", "v1.zip", "") + &alias();
    let cloud = Cloud::start();
    let user = User::new(&cloud, oldest.clone());
    user.install(&[]).ok();
    for stack in [
        user.stack,
        crate::overlay::Overlaid::stand_in(&cloud, oldest).stack,
    ] {
        stack.apply(&config);
        stack.assert_settled();
        stack.destroy();
        cloud.assert_empty();
    }
}

/// Stands in for 1.0, which conda-forge lacks.
#[test]
fn a_terraform_from_before_1_0_runs_the_plugin() {
    let cloud = Cloud::start();
    let user = User::new(&cloud, Cli::release(Flavor::Terraform, "0.13.7"));
    user.install(&[]).ok();
    // Before 0.14, core did not imply a provider whose local name differs from its own.
    let config = (role() + &function("fn", "v1.zip", "") + &alias())
        .replace("\" {\n", "\" {\n  provider = aws\n");
    user.stack.apply(&config);
    user.stack.run(&["plan", "-detailed-exitcode"]).ok();
    user.stack.destroy();
    cloud.assert_empty();
}
