//! Which types the overlay serves, and which it shows to core.

use awsedge_rig::{Cli, Cloud, Setup};

use super::Overlaid;
use crate::configs::role;

const GROUP: &str = r#"resource "aws_cloudwatch_log_group" "logs" { name = "logs" }"#;

#[test]
fn a_type_is_served_only_when_it_is_selected() {
    let mut overlaid = Overlaid::stand_in(&Cloud::start(), Setup::default());
    overlaid.stack.apply(&role());
    overlaid.take_starts();
    let cli = overlaid.stack.cli().program.display().to_string();
    let plan = |overlaid: &Overlaid, options: &[&str]| {
        let mut command = overlaid
            .stack
            .command(&awsedge_rig::programs().join("awsedge"));
        command.arg("run").args(options).args(["--", &cli, "plan"]);
        awsedge_rig::Running::start(command).finish()
    };
    let is_ours = |overlaid: &Overlaid, options: &[&str]| {
        plan(overlaid, options).ok();
        overlaid.take_starts().is_empty()
    };
    assert!(is_ours(&overlaid, &["--except", "aws_s3_*"]));
    assert!(!is_ours(
        &overlaid,
        &["--except", "aws_s3_*", "--except", "*_role"]
    ));
    plan(&overlaid, &["--except", "aws_s4_*"])
        .failed()
        .says("\"aws_s4_*\" matches no type");

    overlaid
        .stack
        .set_env("AWSEDGE_EXCEPT", "aws_s3_*, aws_iam_*");
    assert!(!is_ours(&overlaid, &["--all"]));
    overlaid.stack.set_env("AWSEDGE_ALL", "yes please");
    plan(&overlaid, &[])
        .failed()
        .says("set it to true or false");
}

#[test]
fn core_is_shown_the_types_of_every_module_and_of_the_state() {
    for cli in [Cli::terraform(), Cli::tofu()] {
        let cloud = Cloud::start();
        let mut stack = Overlaid::stand_in(&cloud, cli).stack;
        stack.write("../outside/main.tf", GROUP);
        let module = "module \"logs\" {\n  source = \"../outside\"\n}\n";
        stack.apply(&(role() + module));

        // Core suggests only a type that it was shown.
        let misspelt = r#"resource "aws_lambda_aliaz" "live" {}"#;
        stack.plan_fails(misspelt).never_says("aws_lambda_alias");
        stack.set_env("AWSEDGE_WHOLE_SCHEMA", "1");
        stack.plan_fails(misspelt).says("aws_lambda_alias");
        stack.unset_env("AWSEDGE_WHOLE_SCHEMA");

        // Now only the state names either type.
        stack.write("main.tf", "");
        stack.write("../outside/main.tf", "");
        stack.run(&["plan", "-out=saved"]).ok();
        stack.run(&["apply", "saved"]).ok().says("2 destroyed");
        cloud.assert_empty();
    }
}
