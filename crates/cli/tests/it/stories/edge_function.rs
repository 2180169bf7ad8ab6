//! Removing, renaming and destroying a Lambda@Edge function.

use awsedge_rig::{Cli, Cloud, Stack, Story, watching};

use super::set_arguments;

const FUNCTION: &str = "aws_lambda_function.edge";

on_both_clis!(
    a_destroy_passes_and_a_sweep_finishes_it,
    skip_destroy_keeps_the_function_from_every_sweep,
    a_rename_takes_one_apply,
    a_rename_takes_one_apply_with_create_before_destroy,
    the_function_is_switched_off_and_on_again,
    the_same_configuration_applies_straight_after_a_destroy,
);

fn a_destroy_passes_and_a_sweep_finishes_it(cli: Cli) {
    let cloud = Cloud::start();
    let stack = cloud.stack_with(cli);
    let example = stack.load(Story::LambdaAtEdge);
    stack.apply_again();
    assert_eq!(example.serving(), "1");
    stack.assert_no_changes();

    stack.destroy().says("Warning").says("awsedge sweep");
    assert_eq!(stack.addresses(), [""; 0]);
    cloud.sweep();
    assert_eq!(cloud.functions(), ["edge"]);

    cloud.drain_replicas();
    cloud.sweep();
    cloud.assert_empty();
}

fn skip_destroy_keeps_the_function_from_every_sweep(cli: Cli) {
    let cloud = Cloud::start();
    let stack = cloud.stack_with(cli);
    stack.load(Story::LambdaAtEdge);
    set_arguments(&stack, FUNCTION, "skip_destroy = true");
    stack.apply_again();
    stack.destroy();
    assert_eq!(functions_in_the_end(&cloud), ["edge"]);
}

fn a_rename_takes_one_apply(cli: Cli) {
    rename(&Cloud::start().stack_with(cli));
}

fn a_rename_takes_one_apply_with_create_before_destroy(cli: Cli) {
    let stack = Cloud::start().stack_with(cli);
    set_arguments(
        &stack,
        FUNCTION,
        "lifecycle { create_before_destroy = true }",
    );
    rename(&stack);
}

/// The role is renamed with the function.
fn rename(stack: &Stack) {
    let cloud = stack.cloud();
    let example = stack.load(Story::LambdaAtEdge);
    stack.apply_again();
    let domain = example.address();

    example.release("2");
    stack.write("terraform.tfvars", r#"name = "renamed""#);
    let mut seen = watching(
        || {
            let reply = cloud.view(&domain);
            format!("{} {}", reply.status, reply.header("x-release"))
        },
        || stack.apply_again(),
    );
    seen.dedup();
    assert_eq!(seen, ["200 1", "200 2"]);
    stack.assert_no_changes();
    assert_eq!(functions_in_the_end(cloud), ["renamed"]);
    assert_eq!(example.serving(), "2");
}

fn the_function_is_switched_off_and_on_again(cli: Cli) {
    let cloud = Cloud::start();
    let stack = cloud.stack_with(cli);
    let example = stack.load(Story::LambdaAtEdge);
    stack.apply_again();

    stack.write("terraform.tfvars", "enabled = false");
    stack.apply_again().says("Warning");
    assert_eq!(example.serving(), "");

    stack.remove("terraform.tfvars");
    example.release("2");
    stack.apply_again();
    assert_eq!(functions_in_the_end(&cloud), ["edge"]);
    assert_eq!(example.serving(), "2");
    stack.assert_no_changes();
}

fn the_same_configuration_applies_straight_after_a_destroy(cli: Cli) {
    let cloud = Cloud::start();
    let stack = cloud.stack_with(cli);
    let example = stack.load(Story::LambdaAtEdge);
    stack.apply_again();
    stack.destroy();
    stack.apply_again();
    assert_eq!(functions_in_the_end(&cloud), ["edge"]);
    assert_eq!(example.serving(), "1");
    stack.assert_no_changes();
}

/// What is left once AWS has let go of the replicas, and a sweep has run.
fn functions_in_the_end(cloud: &Cloud) -> Vec<String> {
    cloud.drain_replicas();
    cloud.sweep();
    cloud.functions()
}
