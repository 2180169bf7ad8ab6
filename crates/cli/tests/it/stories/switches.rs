//! Where nobody knows what AWS does, the simulator has a switch. The stories hold under each.
//!
//! `AWSEDGE_SWITCHES="a=1,b=2 c=3"` plays only those runs: here one with two settings, and one with one.

use awsedge_rig::{Cloud, Setup, check_each};
use awsedge_sim::{Kind, Setting, Settings};

/// These ask for a failure, and no provider can make the stories hold under them.
const FAILURES: [&str; 2] = ["lambda_failing", "lambda_idle"];

#[test]
fn the_stories_hold_under_each_switch() {
    let settings = Settings::table().filter(|setting| !FAILURES.contains(&setting.key));
    let runs: Vec<_> = match std::env::var("AWSEDGE_SWITCHES") {
        Ok(chosen) => chosen.split_whitespace().map(str::to_owned).collect(),
        Err(_) => settings.flat_map(other_values).collect(),
    };
    check_each(&runs, |run| {
        play(&Cloud::with(&Vec::from_iter(run.split(','))))
    });
}

/// Each `KEY=VALUE` that changes what happens, and not merely how long it takes.
fn other_values(setting: &Setting) -> Vec<String> {
    let values = match setting.kind {
        Kind::Flag => &["true", "false"],
        Kind::Choice(choices) => choices,
        // A lag that is off by default. On the tests' clock this is a third of a second.
        Kind::Seconds if setting.default == "0" => &["100"][..],
        Kind::Seconds | Kind::Count | Kind::Rate => &[],
    };
    let others = values.iter().filter(|value| **value != setting.default);
    others
        .map(|value| format!("{}={value}", setting.key))
        .collect()
}

fn play(cloud: &Cloud) {
    let stack = cloud.stack_of_stories(Setup::default());
    let examples = stack.stories();
    let serving = || examples.map(|example| example.serving());
    stack.apply_again();
    assert_eq!(serving(), ["1"; 3]);

    let [headers, edge, warm] = examples;
    headers.release("2");
    edge.release("2");
    warm.break_on_load();
    stack.write("terraform.tfvars", r#"edge_name = "renamed""#);
    let broken = stack.run(&["apply", "-auto-approve"]).failed();
    broken.says("FUNCTION_ERROR_INIT_FAILURE");
    assert_eq!(serving(), ["2", "2", "1"], "after {broken}");

    warm.release("2");
    stack.apply_again();
    assert_eq!(serving(), ["2"; 3]);
    stack.assert_no_changes();

    stack.destroy();
    cloud.drain_replicas();
    cloud.sweep();
    cloud.assert_empty();
}
