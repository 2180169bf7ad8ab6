//! A group's life on our provider alone.

use awsedge_rig::{Cloud, Plan, Stack};

use super::findings::Findings;
use super::group::Group;
use super::imports;

/// Sets, changes and removes each optional argument.
pub const STAGES: [&str; 4] = ["min", "full", "changed", "min"];

pub fn check(group: &Group) {
    let cloud = Cloud::start();
    group.prepare(&cloud);
    let before: Vec<_> = cloud.objects().into_keys().collect();
    let stack = cloud.stack();
    let mut findings = Findings::default();

    let live = |stage: &str, findings: &mut Findings| {
        eprintln!("applying {stage}");
        stack.apply(&group.config(stage));
        findings.add(&format!("plan after {stage}"), pending_changes(&stack));
    };
    let destroy = |findings: &mut Findings| {
        eprintln!("destroying");
        stack.destroy();
        cloud.drain_replicas();
        if cloud.objects().len() > before.len() {
            cloud.sweep();
        }
        findings.add(
            "left after destroy",
            cloud
                .objects()
                .into_keys()
                .filter(|arn| !before.contains(arn)),
        );
    };

    for stage in STAGES {
        live(stage, &mut findings);
    }
    imports::check(group, "min", &cloud, &stack, &mut findings);
    destroy(&mut findings);
    // A create sends its arguments by other calls than an update.
    live("full", &mut findings);
    imports::check(group, "full", &cloud, &stack, &mut findings);
    destroy(&mut findings);
    findings.assert_none();
}

/// What a plan would change, a line for each attribute.
pub fn pending_changes(stack: &Stack) -> Vec<String> {
    let run = stack.run(&["plan", "-detailed-exitcode", "-out=plan.bin"]);
    match run.code {
        Some(0) => Vec::new(),
        Some(2) => {
            let plan = Plan(stack.run(&["show", "-json", "plan.bin"]).ok().json());
            let lines = plan.explain_changes();
            if lines.is_empty() {
                vec![run.stdout]
            } else {
                lines
            }
        }
        _ => vec![run.to_string()],
    }
}
