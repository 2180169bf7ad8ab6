//! Provisioned concurrency.

use awsedge_rig::{Cli, Cloud, Story, watching};
use serde_json::{Value, json};

use super::{FOREVER, count_calls, set_arguments};

pub const WARM: &str = "aws_lambda_provisioned_concurrency_config.live";
const ALIAS: &str = "aws_lambda_alias.live";

on_both_clis!(
    every_spelling_of_the_function_is_the_same,
    every_form_of_id_imports,
    state_that_an_old_release_wedged_opens,
    a_warm_up_that_timed_out_is_resumed,
    an_init_failure_is_explained_and_fixed_code_recovers,
    a_release_moves_the_warm_alias_and_a_broken_one_does_not,
);

fn every_spelling_of_the_function_is_the_same(cli: Cli) {
    let cloud = Cloud::start();
    let stack = cloud.stack_with(cli);
    stack.load(Story::ProvisionedConcurrency);
    stack.apply_again();
    assert_eq!(warm_up(&cloud)["Status"], "READY");

    for spelling in spellings(&stack.attribute("aws_lambda_function.api.arn")) {
        for address in [ALIAS, WARM] {
            set_arguments(&stack, address, &format!("function_name = {spelling:?}"));
        }
        stack.assert_no_changes();
    }
    stack.destroy();
    cloud.assert_empty();
}

fn every_form_of_id_imports(cli: Cli) {
    let stack = Cloud::start().stack_with(cli);
    stack.load(Story::ProvisionedConcurrency);
    stack.apply_again();
    for spelling in spellings(&stack.attribute("aws_lambda_function.api.arn")) {
        for separator in [',', ':'] {
            stack.run(&["state", "rm", WARM]).ok();
            stack.import(WARM, &format!("{spelling}{separator}live"));
            stack.assert_no_changes();
        }
    }
}

fn state_that_an_old_release_wedged_opens(cli: Cli) {
    let cloud = Cloud::start();
    let stack = cloud.stack_with(cli);
    stack.load(Story::ProvisionedConcurrency);
    stack.apply_again();
    let arn = stack.attribute("aws_lambda_function.api.arn");
    stack.edit_state(WARM, |instance| {
        *instance = json!({
            "schema_version": 0,
            "attributes": {
                "id": format!("{arn}:live"),
                "function_name": arn,
                "qualifier": "live",
                "provisioned_concurrent_executions": 2,
            },
        });
    });
    stack.assert_no_changes();
    stack.destroy();
    cloud.assert_empty();
}

fn a_warm_up_that_timed_out_is_resumed(cli: Cli) {
    let cloud = Cloud::with(&[&format!("concurrency_warmup={FOREVER}")]);
    let stack = cloud.stack_with(cli);
    stack.load(Story::ProvisionedConcurrency);
    set_arguments(&stack, WARM, r#"timeouts { create = "2s" }"#);
    stack
        .run(&["apply", "-auto-approve"])
        .failed()
        .says("next apply");
    assert_eq!(warm_up(&cloud)["Status"], "IN_PROGRESS");

    set_arguments(&stack, WARM, "");
    let mut second = stack.start(&["apply", "-auto-approve"]);
    second.wait_for(&format!("{WARM}: Creating"));
    cloud.advance(FOREVER);
    second.finish().ok();
    assert_eq!(warm_up(&cloud)["Status"], "READY");
    assert_eq!(count_calls(&cloud, "PutProvisionedConcurrencyConfig"), 1);
    assert_eq!(stack.state(WARM)["provisioned_concurrent_executions"], 2);
    stack.assert_no_changes();
}

fn an_init_failure_is_explained_and_fixed_code_recovers(cli: Cli) {
    let cloud = Cloud::start();
    let stack = cloud.stack_with(cli);
    let example = stack.load(Story::ProvisionedConcurrency);
    example.break_on_load();
    stack
        .run(&["apply", "-auto-approve"])
        .failed()
        .says("FUNCTION_ERROR_INIT_FAILURE")
        .says("/aws/lambda/api");

    example.release("2");
    stack.apply_again();
    assert_eq!(warm_up(&cloud)["Status"], "READY");
    assert_eq!(example.serving(), "2");
    stack.assert_no_changes();
}

fn a_release_moves_the_warm_alias_and_a_broken_one_does_not(cli: Cli) {
    let cloud = Cloud::start();
    let stack = cloud.stack_with(cli);
    let example = stack.load(Story::ProvisionedConcurrency);
    stack.apply_again();

    example.break_on_load();
    // State cannot be read while an apply rewrites it.
    let alias = example.address();
    let mut seen = watching(
        || cloud.invoke(&alias).ok().json()["release"].clone(),
        || {
            let broken = stack.run(&["apply", "-auto-approve"]).failed();
            broken.says("FUNCTION_ERROR_INIT_FAILURE");
            example.release("2");
            stack.apply_again();
        },
    );
    seen.dedup();
    assert_eq!(seen, ["1", "2"]);
    assert!(
        cloud
            .printed()
            .contains("warm-up of api:2 failed | SyntaxError")
    );
    assert_eq!(warm_up(&cloud)["Status"], "READY");
    stack.assert_settled();
}

/// What AWS says of the example's provisioned concurrency.
pub fn warm_up(cloud: &Cloud) -> Value {
    let path = "/2019-09-30/functions/api/provisioned-concurrency?Qualifier=live";
    cloud.call("lambda", "GET", path, "").ok().json()
}

/// The ARN, the partial ARN and the name.
fn spellings(arn: &str) -> [&str; 3] {
    let from_part = |part: usize| arn.splitn(part + 1, ':').last().unwrap();
    [arn, from_part(4), from_part(6)]
}
