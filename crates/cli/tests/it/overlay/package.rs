//! Finding, checking and starting the official provider that `init` installed.

use std::fs;
use std::path::PathBuf;

use awsedge_rig::{Cli, Cloud, Running, Stack, tools};

use super::{OVERRIDDEN, Overlaid};
use crate::configs::role;

fn installed(stack: &Stack) -> PathBuf {
    let versions = stack
        .folder()
        .join(".terraform/providers/registry.terraform.io/hashicorp/aws");
    versions
        .join(Overlaid::STAND_IN_VERSION)
        .join(tools::platform())
}

#[test]
fn it_starts_once_for_its_schema_and_then_never_for_our_types() {
    let cloud = Cloud::start();
    let overlaid = Overlaid::stand_in(&cloud, Cli::terraform());
    overlaid.stack.apply(&role());
    assert_eq!(overlaid.take_starts().len(), 1);
    overlaid.stack.assert_settled();
    overlaid.stack.destroy();
    assert_eq!(overlaid.take_starts().len(), 0);
    cloud.assert_empty();
}

#[test]
fn a_package_that_changed_or_went_is_not_started() {
    let cloud = Cloud::start();
    let overlaid = Overlaid::stand_in(&cloud, Cli::terraform());
    let stack = &overlaid.stack;
    stack.write("main.tf", role());
    stack.init();

    fs::write(installed(stack).join("docs/LICENSE.txt"), "changed").unwrap();
    stack
        .run(&["plan"])
        .failed()
        .says("matches none of the checksums in .terraform.lock.hcl");
    fs::remove_dir_all(installed(stack)).unwrap();
    stack
        .run(&["plan"])
        .failed()
        .says("hashicorp/aws 6.99.0 is not installed in");
    assert_eq!(overlaid.take_starts().len(), 0);
}

#[test]
fn it_is_found_through_chdir_a_data_folder_and_the_plugin_cache() {
    let cloud = Cloud::start();
    let mut overlaid = Overlaid::stand_in(&cloud, Cli::terraform());
    let stack = &mut overlaid.stack;
    stack.write("main.tf", role());
    stack.write("../plugin cache/.keep", "");
    stack.set_env(
        "TF_PLUGIN_CACHE_DIR",
        &stack
            .folder()
            .with_file_name("plugin cache")
            .to_string_lossy(),
    );
    stack.set_env("TF_DATA_DIR", "data folder");
    // A file stands where the schema cache would go.
    stack.set_env(
        "AWSEDGE_CACHE_DIR",
        &stack.folder().join("main.tf").to_string_lossy(),
    );
    stack.init();

    let mut apply = overlaid.command(&["terraform", "-chdir=stack", "apply", "-auto-approve"]);
    apply.current_dir(overlaid.stack.folder().parent().unwrap());
    Running::start(apply)
        .finish()
        .ok()
        .says(OVERRIDDEN)
        .says("1 added");
    assert_eq!(overlaid.take_starts().len(), 1);
}

#[test]
fn one_that_dies_at_once_is_named() {
    let cloud = Cloud::start();
    let overlaid = Overlaid::around(&cloud, Cli::terraform(), "false".as_ref());
    let failure = overlaid.stack.plan_fails(&role());
    failure.says(
        "cannot run hashicorp/aws 6.99.0: the plugin ended before it was ready (exit status: 1)",
    );
}
