//! Ctrl-C ends any wait. State keeps what was made, and the next apply goes on from there.

use awsedge_rig::{Cli, Cloud, Stack, Story};

use super::concurrency::{WARM, warm_up};
use super::{FOREVER, count_calls, wait_for_call};

const SITE: &str = "aws_cloudfront_distribution.site";

on_both_clis!(
    a_new_distribution_is_kept,
    a_publish_is_waited_for_by_the_next_apply,
    a_warm_up_goes_on,
    a_destroy_goes_on,
);

fn a_new_distribution_is_kept(cli: Cli) {
    let cloud = Cloud::with(&[&format!("distribution_deploy={FOREVER}")]);
    let stack = cloud.stack_with(cli);
    let example = stack.load(Story::CloudFrontFunction);
    interrupt_after(&stack, "apply", "CreateDistribution");
    resume(&stack, SITE);
    assert_eq!(count_calls(&cloud, "CreateDistribution"), 1);
    assert_eq!(example.serving(), "1");
}

fn a_publish_is_waited_for_by_the_next_apply(cli: Cli) {
    let cloud = Cloud::start();
    let stack = cloud.stack_with(cli);
    let example = stack.load(Story::CloudFrontFunction);
    stack.apply_again();
    cloud.set(&format!("function_publish={FOREVER}"));
    example.release("2");
    interrupt_after(&stack, "apply", "PublishFunction");
    resume(&stack, "aws_cloudfront_function.headers");
    assert_eq!(count_calls(&cloud, "PublishFunction"), 1);
    assert_eq!(example.serving(), "2");
}

fn a_warm_up_goes_on(cli: Cli) {
    let cloud = Cloud::with(&[&format!("concurrency_warmup={FOREVER}")]);
    let stack = cloud.stack_with(cli);
    stack.load(Story::ProvisionedConcurrency);
    interrupt_after(&stack, "apply", "PutProvisionedConcurrencyConfig");
    resume(&stack, WARM);
    assert_eq!(count_calls(&cloud, "PutProvisionedConcurrencyConfig"), 1);
    assert_eq!(warm_up(&cloud)["Status"], "READY");
}

fn a_destroy_goes_on(cli: Cli) {
    let cloud = Cloud::start();
    let stack = cloud.stack_with(cli);
    stack.load(Story::CloudFrontFunction);
    stack.apply_again();
    cloud.set(&format!("distribution_deploy={FOREVER}"));
    interrupt_after(&stack, "destroy", "UpdateDistribution");
    assert!(stack.addresses().contains(&SITE.to_owned()));

    cloud.advance(FOREVER);
    stack.destroy();
    cloud.assert_empty();
}

/// Presses Ctrl-C during the wait that follows `operation`, which would otherwise never end.
fn interrupt_after(stack: &Stack, subcommand: &str, operation: &str) {
    stack.cloud().clear_calls();
    let mut running = stack.start(&[subcommand, "-auto-approve"]);
    wait_for_call(stack.cloud(), operation);
    running.interrupt().finish().failed();
}

/// The next apply has only the wait for `address` left to do.
fn resume(stack: &Stack, address: &str) {
    assert_eq!(stack.planned(&[]).changes(), [format!("update {address}")]);
    stack.cloud().advance(FOREVER);
    stack.apply_again();
    stack.assert_no_changes();
}
