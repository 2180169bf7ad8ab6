//! Publishing a CloudFront Function.

use awsedge_rig::{Cli, Cloud, Story};

use super::{FOREVER, count_calls, set_arguments};

const FUNCTION: &str = "aws_cloudfront_function.headers";

on_both_clis!(
    the_new_code_is_live_when_the_apply_returns,
    the_wait_can_be_turned_off,
    a_wait_that_timed_out_is_finished_by_the_next_apply,
);

fn the_new_code_is_live_when_the_apply_returns(cli: Cli) {
    let cloud = Cloud::with(&["function_publish=900"]);
    let stack = cloud.stack_with(cli);
    let example = stack.load(Story::CloudFrontFunction);
    stack.apply_again();
    assert_eq!(example.serving(), "1");
    stack.assert_no_changes();

    example.release("2");
    stack.apply_again();
    assert_eq!(example.serving(), "2");
    assert_eq!(stack.state(FUNCTION)["status"], "DEPLOYED");
    stack.assert_settled();

    stack.destroy().never_says("Warning");
    cloud.assert_empty();
}

fn the_wait_can_be_turned_off(cli: Cli) {
    let cloud = Cloud::start();
    let stack = cloud.stack_with(cli);
    let example = stack.load(Story::CloudFrontFunction);
    set_arguments(&stack, FUNCTION, "wait_for_deployment = false");
    stack.apply_again();

    cloud.set(&format!("function_publish={FOREVER}"));
    example.release("2");
    stack.apply_again();
    assert_eq!(example.serving(), "1");
    cloud.advance(FOREVER);
    assert_eq!(example.serving(), "2");
    stack.assert_no_changes();
}

fn a_wait_that_timed_out_is_finished_by_the_next_apply(cli: Cli) {
    let cloud = Cloud::start();
    let stack = cloud.stack_with(cli);
    let example = stack.load(Story::CloudFrontFunction);
    set_arguments(&stack, FUNCTION, r#"timeouts { update = "3s" }"#);
    stack.apply_again();

    cloud.set(&format!("function_publish={FOREVER}"));
    cloud.clear_calls();
    example.release("2");
    let timed_out = stack.run(&["apply", "-auto-approve"]).failed();
    timed_out.says("IN_PROGRESS").says("next apply");
    assert_eq!(stack.planned(&[]).changes(), [format!("update {FUNCTION}")]);

    cloud.advance(FOREVER);
    stack.apply_again();
    assert_eq!(example.serving(), "2");
    assert_eq!(count_calls(&cloud, "PublishFunction"), 1);
    stack.assert_settled();
}
