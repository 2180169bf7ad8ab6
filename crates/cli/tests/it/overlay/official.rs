//! The overlay in front of the real official provider.

use std::process::Command;

use awsedge_rig::tools::{self, Tool};
use awsedge_rig::{Cli, Cloud, OFFICIAL_VERSION, Provider, Setup, Stack, eventually};

use super::Overlaid;
use crate::configs::{
    EDGE_ASSOCIATION, HEADERS_ASSOCIATION, alias, function, headers_function, role, site,
};

const PARAMETER: &str = "aws_ssm_parameter.note";

fn overlaid(cloud: &Cloud, cli: Cli, version: &'static str) -> Overlaid {
    let program = tools::required(tools::fetch(Tool::OfficialProvider, version));
    let provider = Provider::OfficialRelease(version);
    Overlaid::around(
        cloud,
        Setup {
            provider,
            ..cli.into()
        },
        &program,
    )
}

/// A type that we don't serve.
fn parameter(value: &str) -> String {
    format!(
        "resource \"aws_ssm_parameter\" \"note\" {{\n  name  = \"note\"\n  type  = \"String\"\n  value = {value}\n}}\n"
    )
}

/// A module that asks for `hashicorp/aws`, as public ones do.
fn write_edge_module(stack: &Stack) {
    stack.write("edge/versions.tf", stack.read("versions.tf"));
    let resources = [
        "variable \"name\" {}\n".to_owned(),
        role(),
        function("${var.name}", "v1.zip", ""),
        alias(),
        headers_function("one", ""),
        site(&format!("{EDGE_ASSOCIATION}{HEADERS_ASSOCIATION}")),
        parameter("aws_lambda_function.fn.function_name"),
    ];
    stack.write("edge/main.tf", resources.concat());
}

fn edge(name: &str) -> String {
    format!("module \"edge\" {{\n  source = \"./edge\"\n  name   = \"{name}\"\n}}\n")
}

fn is_running(pid: &str) -> bool {
    let state = Command::new("ps")
        .args(["-o", "stat=", "-p", pid])
        .output()
        .unwrap()
        .stdout;
    state
        .trim_ascii()
        .first()
        .is_some_and(|state| *state != b'Z')
}

fn a_mixed_module_is_renamed_left_and_destroyed(cli: Cli, version: &'static str) {
    let cloud = Cloud::start();
    let mut overlaid = overlaid(&cloud, cli, version);
    let stack = &mut overlaid.stack;
    write_edge_module(stack);
    stack.apply(&edge("old")).never_says("awsedge leaves");
    stack.assert_no_changes();

    // The official provider cannot finish this rename.
    stack.write("main.tf", edge("new"));
    stack.run(&["plan", "-out=saved"]).ok();
    stack.run(&["apply", "saved"]).ok().says("awsedge sweep");
    assert_eq!(
        stack.attribute(&format!("module.edge.{PARAMETER}.value")),
        "new"
    );

    stack.leave_overlay();
    stack.run(&["plan", "-detailed-exitcode"]).ok();
    stack.enter_overlay();
    stack.destroy();
    cloud.drain_replicas();
    cloud.sweep();
    cloud.assert_empty();
    let starts = overlaid.take_starts();
    assert!(!starts.is_empty() && !starts.iter().any(|pid| is_running(pid)));
}

#[test]
#[ignore = "needs the official provider"]
fn release_6_under_terraform() {
    a_mixed_module_is_renamed_left_and_destroyed(Cli::terraform(), OFFICIAL_VERSION);
}

#[test]
#[ignore = "needs the official provider"]
fn release_5_under_opentofu() {
    a_mixed_module_is_renamed_left_and_destroyed(Cli::tofu(), "5.100.0");
}

#[test]
#[ignore = "needs the official provider"]
fn a_saved_plan_crosses_the_overlay_both_ways() {
    let cloud = Cloud::start();
    let mut stack = overlaid(&cloud, Cli::terraform(), OFFICIAL_VERSION).stack;
    stack.leave_overlay();
    stack.write("main.tf", role() + &function("fn", "v1.zip", ""));
    stack.run(&["plan", "-out=saved"]).ok();
    stack.enter_overlay();
    stack.run(&["apply", "saved"]).ok();

    stack.edit("main.tf", "  name = ", "  description = \"new\"\n  name = ");
    stack.run(&["plan", "-out=saved"]).ok();
    stack.leave_overlay();
    stack.run(&["apply", "saved"]).ok();
    assert_eq!(stack.attribute("aws_iam_role.fn.description"), "new");
}

#[test]
#[ignore = "needs the official provider"]
fn an_interrupt_reaches_it_a_crash_is_named_and_it_never_outlives_us() {
    let cloud = Cloud::start();
    let overlaid = overlaid(&cloud, Cli::terraform(), "5.100.0");
    let stack = &overlaid.stack;
    stack.apply(&parameter("\"one\""));
    cloud.inject("kind=slow&operation=PutParameter&seconds=3600");
    let start_a_stuck_update = |value: &str| {
        cloud.clear_calls();
        let apply = stack.start_apply(&parameter(&format!("\"{value}\"")));
        eventually("the update is sent", || {
            cloud.writes().contains(&"PutParameter".to_owned())
        });
        (apply, overlaid.take_starts().pop().unwrap())
    };
    let kill = |target: &str| {
        assert!(
            Command::new("kill")
                .args(["-9", target])
                .status()
                .unwrap()
                .success()
        )
    };

    let (mut apply, _) = start_a_stuck_update("two");
    apply
        .interrupt()
        .finish()
        .failed()
        .says("context canceled")
        .never_says("crashed");

    let (mut apply, official) = start_a_stuck_update("three");
    kill(&official);
    apply
        .finish()
        .failed()
        .says("The official provider crashed")
        .says("SIGKILL");
    assert_eq!(stack.addresses(), [PARAMETER]);

    let (mut apply, official) = start_a_stuck_update("four");
    let parent = Command::new("ps")
        .args(["-o", "ppid=", "-p", &official])
        .output()
        .unwrap()
        .stdout;
    kill(String::from_utf8(parent).unwrap().trim());
    apply.finish().failed();
    eventually("the official provider has ended", || !is_running(&official));
}

/// Release 4 has `role_last_used` in a role, and `shared_credentials_file` in the provider block.
#[test]
#[ignore = "needs the official provider"]
fn what_we_lack_goes_to_the_official_provider_with_one_warning() {
    let cloud = Cloud::start();
    let stack = overlaid(&cloud, Cli::terraform(), "4.67.0").stack;
    stack.remove("old_release_endpoints.tf");
    let endpoint = cloud.endpoint();
    let provider = |extra: &str| {
        format!(
            "provider \"aws\" {{\n{extra}\nendpoints {{\niam = \"{endpoint}\"\nsts = \"{endpoint}\"\n}}\n}}\n"
        )
    };
    let roles = role() + &role().replace(r#""fn""#, r#""other""#);

    let run = stack.apply(&(provider("") + &roles));
    run.says("awsedge leaves aws_iam_role to the official provider")
        .says("has `role_last_used`");
    assert_eq!(run.text().matches("awsedge leaves").count(), 1, "{run}");
    run.never_says("similar warning");
    assert!(stack.state("aws_iam_role.fn")["role_last_used"].is_array());

    let run = stack.plan(&(provider(r#"shared_credentials_file = "/dev/null""#) + &roles));
    run.says("takes `shared_credentials_file`")
        .says("No changes");
    assert_eq!(run.text().matches("awsedge leaves").count(), 1, "{run}");
}
