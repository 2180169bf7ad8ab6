//! Checks that the rig's own checks can fail.

use awsedge_rig::{Cloud, Provider};

use crate::configs::{function, role};

#[test]
#[should_panic(expected = "the plan is not empty:\nupdate terraform_data.note")]
fn a_pending_change_is_not_settled() {
    let stack = Cloud::start().stack();
    stack.apply(r#"resource "terraform_data" "note" { input = "one" }"#);
    stack.edit("main.tf", "one", "two");
    stack.assert_settled();
}

/// The official provider plans null for an unset `description`, and then returns "".
#[test]
#[ignore = "needs the official provider"]
#[should_panic(expected = "core tolerated an inconsistent result after apply")]
fn an_inconsistent_result_of_the_official_provider_is_caught() {
    let stack = Cloud::start().stack_with(Provider::Official);
    stack.write("main.tf", role() + &function("fn", "v1.zip", ""));
    stack.start_checked(&["apply", "-auto-approve"]).finish();
}
