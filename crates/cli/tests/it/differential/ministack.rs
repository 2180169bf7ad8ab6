//! Our provider against an emulator that others wrote.

use awsedge_rig::Cloud;

use super::findings::Findings;
use super::group::broad_stack;
use super::lifecycle::pending_changes;

/// Findings that are ministack's fault, going by AWS's documentation. Each must still occur.
const KNOWN_GAPS: &[&str] = &[
    // It returns the default age limit as if it had been set.
    "aws_lambda_function_event_invoke_config.api.maximum_event_age_in_seconds",
];

#[test]
#[ignore = "needs ministack"]
fn what_it_implements_is_created_updated_and_destroyed() {
    let mut findings = Findings::excusing(KNOWN_GAPS.iter().copied());
    let cloud = Cloud::ministack();
    let stack = cloud.stack();
    for stage in ["first", "second"] {
        stack.apply(&broad_stack(stage));
        findings.add(&format!("plan after {stage}"), pending_changes(&stack));
    }
    assert_eq!(cloud.functions(), ["api", "edge"]);

    // With the old state put back, a refresh must find every object gone.
    let state = stack.read("terraform.tfstate");
    stack.destroy();
    stack.write("terraform.tfstate", state);
    stack.run(&["apply", "-refresh-only", "-auto-approve"]).ok();
    let left = stack.addresses().into_iter();
    findings.add(
        "left after destroy",
        left.filter(|address| !address.starts_with("data.")),
    );
    findings.assert_none();
}
