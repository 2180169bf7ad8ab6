//! State that an older official release wrote opens, and plans nothing.

use awsedge_rig::{Cloud, Provider};

use super::group::broad_stack;
use super::lifecycle::pending_changes;

#[test]
#[ignore = "needs the official provider"]
fn from_official_3() {
    upgrade_from("3.74.1", "v3");
}

#[test]
#[ignore = "needs the official provider"]
fn from_official_4() {
    upgrade_from("4.67.0", "v4");
}

#[test]
#[ignore = "needs the official provider"]
fn from_official_5() {
    upgrade_from("5.100.0", "v5");
}

fn upgrade_from(release: &'static str, stage: &str) {
    // Release 3 knows no runtime that Lambda still takes.
    let cloud = Cloud::with(&["retired_runtimes=allowed"]);
    let mut stack = cloud.stack_with(Provider::OfficialRelease(release));
    stack.apply(&broad_stack(stage));

    stack.switch_to(Provider::Ours);
    let changes = pending_changes(&stack);
    assert!(changes.is_empty(), "{}", changes.join("\n"));
    stack.destroy();
    cloud.drain_replicas();
    cloud.sweep();
    cloud.assert_empty();
}
