//! `keep_versions`.

use std::collections::BTreeSet;

use awsedge_rig::{Cloud, Stack, stamping_handler, watching};

use crate::aws::{call, lambda};
use crate::configs::{DOMAIN, EDGE_ASSOCIATION, alias, edge_site, function, role, site};

const ARN: &str = "arn:aws:lambda:us-east-1:123456789012:function:fn";

fn versions(cloud: &Cloud) -> Vec<u64> {
    let request = lambda(cloud).list_versions_by_function();
    let all = call(request.function_name("fn").send()).versions.unwrap();
    let numbers = all.into_iter().map(|each| each.version.unwrap().parse());
    numbers.flatten().collect()
}

/// Publishes the function with other descriptions, as another tool would.
fn publish(cloud: &Cloud, descriptions: &[&str]) {
    let lambda = lambda(cloud);
    for description in descriptions {
        let update = lambda.update_function_configuration().function_name("fn");
        call(update.description(*description).send());
        cloud.advance(60);
        call(lambda.publish_version().function_name("fn").send());
    }
}

/// The name of a new zip.
fn release(stack: &Stack, mark: &str) -> String {
    let name = format!("{mark}.zip");
    stack.zip(&name, &stamping_handler(mark));
    name
}

#[test]
fn only_announced_versions_that_nothing_uses_are_deleted() {
    let cloud = Cloud::start();
    let (stack, theirs, lambda) = (cloud.stack(), cloud.stack(), lambda(&cloud));
    let config = |extra: &str| role() + &function("fn", "v1.zip", extra);
    stack.apply(&config(""));
    publish(
        &cloud,
        &["2", "3", "4", "5", "6", "7", "8", "9", "10", "11", "12", ""],
    );
    let weights = aws_sdk_lambda::types::AliasRoutingConfiguration::builder()
        .additional_version_weights("2", 0.1);
    let canary = lambda.create_alias().function_name("fn").name("canary");
    call((canary.function_version("1").routing_config(weights.build())).send());
    let warm = lambda
        .put_provisioned_concurrency_config()
        .function_name("fn");
    call((warm.qualifier("3").provisioned_concurrent_executions(1)).send());
    let queue = lambda
        .create_event_source_mapping()
        .function_name(format!("{ARN}:4"));
    call((queue.event_source_arn("arn:aws:sqs:us-east-1:123456789012:jobs")).send());
    let topic = lambda.add_permission().function_name("fn").qualifier("5");
    let topic = topic.statement_id("topic").principal("sns.amazonaws.com");
    call(topic.action("lambda:InvokeFunction").send());
    let pinned = format!("\"{ARN}:6\"");
    theirs.apply(&site(
        &EDGE_ASSOCIATION.replace("aws_lambda_function.fn.qualified_arn", &pinned),
    ));

    stack.write("main.tf", config("keep_versions = 2"));
    (stack.run(&["plan", "-out=saved"]).ok())
        .says("The apply deletes 5 old versions of fn")
        .says("it deletes: 7 to 11.")
        .says("2 (the alias \"canary\")");
    // Before the apply, two versions come free, one is taken, and a newer one appears.
    call(
        lambda
            .delete_alias()
            .function_name("fn")
            .name("canary")
            .send(),
    );
    let late = lambda.create_alias().function_name("fn").name("late");
    call(late.function_version("8").send());
    publish(&cloud, &["14", ""]);
    stack.run(&["apply", "saved"]).ok();
    assert_eq!(versions(&cloud), [1, 2, 3, 4, 5, 6, 8, 12, 13, 14, 15]);
    stack.assert_no_changes();

    // A rollback in the same apply keeps its version, though the function's update comes first.
    let back = alias().replace("aws_lambda_function.fn.version", "\"12\"");
    stack.apply(&(config("keep_versions = 1") + &back));
    assert_eq!(versions(&cloud), [3, 4, 5, 6, 8, 12, 15]);
}

#[test]
fn a_version_outlives_its_viewers_and_its_replicas() {
    let cloud = Cloud::start();
    let stack = cloud.stack();
    let config = |mark| edge_site("fn", &release(&stack, mark), "keep_versions = 1");
    stack.apply(&config("one"));
    let domain = stack.attribute(DOMAIN);
    let statuses = watching(
        || cloud.view(&domain).status,
        || stack.apply(&config("two")),
    );
    assert_eq!(BTreeSet::from_iter(statuses), [200].into());
    stack
        .apply(&config("three"))
        .never_says("The apply deletes");
    assert_eq!(versions(&cloud), [1, 2, 3]);

    cloud.drain_replicas();
    stack.assert_no_changes();
    stack.apply(&config("four")).says("deletes 2 old versions");
    assert_eq!(versions(&cloud), [3, 4]);
}

#[test]
fn a_version_stays_unless_it_is_known_to_be_unused() {
    let cloud = Cloud::start();
    let stack = cloud.stack();
    let config = |mark, keep| {
        role()
            + &function(
                "fn",
                &release(&stack, mark),
                &format!("keep_versions = {keep}"),
            )
    };
    for (bad, why) in [("0", "at least 1"), ("1.5", "whole number")] {
        stack.plan_fails(&config("one", bad)).says(why);
    }
    stack.apply(&config("one", "1"));
    for (mark, denied) in [("two", "ListDistributions"), ("three", "DeleteFunction")] {
        cloud.inject(&format!("kind=deny&operation={denied}"));
        stack.apply(&config(mark, "1")).says(denied);
        cloud.clear_faults();
    }
    assert_eq!(versions(&cloud), [1, 2, 3]);
    stack.assert_no_changes();
    stack.apply(&config("four", "null"));
    assert_eq!(versions(&cloud), [1, 2, 3, 4]);
}
