//! The apply after one that was killed.

use awsedge_rig::Cloud;

use super::{live, without_its_state};
use crate::aws;
use crate::configs::{alias, function, role, warm};

#[test]
fn what_a_killed_apply_sent_is_published_by_the_next() {
    let cloud = Cloud::start();
    let stack = cloud.stack();
    let config = |extra: &str| {
        let pinned = format!("code_sha256 = filebase64sha256(\"fn.zip\")\n{extra}");
        role() + &function("fn", "fn.zip", &pinned) + &alias()
    };
    let release = |answer| {
        stack.zip(
            "fn.zip",
            &format!("exports.handler = async () => {answer};"),
        )
    };
    release(1);
    stack.apply(&config(""));

    release(2);
    without_its_state(&stack, &config(""), "PublishVersion");
    // A refresh that is saved leaves no difference between state and AWS.
    stack.run(&["apply", "-auto-approve", "-refresh-only"]).ok();
    stack.apply_again();
    assert_eq!(cloud.invoke("fn:live").body, "2");

    without_its_state(&stack, &config("timeout = 9"), "PublishVersion");
    stack.apply_again();
    assert_eq!(
        live(&cloud, "fn:live").configuration.unwrap().timeout,
        Some(9)
    );

    // AWS shows the code of an update that it failed.
    release(3);
    cloud.set("lambda_failing=updates");
    without_its_state(&stack, &config("timeout = 9"), "PublishVersion");
    cloud.set("lambda_failing=nothing");
    stack.apply_again();
    assert_eq!(cloud.invoke("fn:live").body, "3");
    stack.assert_settled();
}

#[test]
fn what_the_configuration_ignores_or_leaves_out_is_not_published() {
    let cloud = Cloud::start();
    let stack = cloud.stack();
    let ignoring = "timeout = 5\n lifecycle { ignore_changes = [timeout] }";
    stack.apply(&(role() + &function("fn", "v1.zip", ignoring) + &alias()));
    super::code::ship_elsewhere(&cloud);
    let edit = aws::lambda(&cloud).update_function_configuration();
    let tracing = aws_sdk_lambda::types::TracingConfig::builder().mode("Active".into());
    let edit = edit
        .function_name("fn")
        .timeout(9)
        .tracing_config(tracing.build());
    aws::call(edit.send());
    cloud.advance(60);
    stack.assert_no_changes();
}

#[test]
fn a_warm_up_a_url_and_a_mapping_that_were_left_midway_are_finished() {
    let cloud = Cloud::start();
    let stack = cloud.stack();
    let config = |count: &str, authorization: &str, enabled: bool| {
        let others = format!(
            r#"
resource "aws_lambda_function_url" "fn" {{
  function_name      = aws_lambda_function.fn.function_name
  authorization_type = "{authorization}"
}}

resource "aws_lambda_event_source_mapping" "jobs" {{
  function_name    = aws_lambda_function.fn.arn
  event_source_arn = "arn:aws:sqs:us-east-1:123456789012:jobs"
  enabled          = {enabled}
}}"#
        );
        role()
            + &function("fn", "v1.zip", "")
            + &alias()
            + &warm("").replace("= 2", count)
            + &others
    };
    stack.apply(&config("= 2", "AWS_IAM", true));
    without_its_state(&stack, &config("= 2", "NONE", true), "AddPermission");

    cloud.set("concurrency_warmup=1000000");
    let lambda = aws::lambda(&cloud);
    super::code::ship_elsewhere(&cloud);
    aws::call(lambda.publish_version().function_name("fn").send());
    let request = lambda
        .put_provisioned_concurrency_config()
        .function_name("fn");
    aws::call(
        request
            .qualifier("live")
            .provisioned_concurrent_executions(3)
            .send(),
    );
    let request = lambda.update_alias().function_name("fn").name("live");
    aws::call(request.function_version("2").send());
    cloud.set("lambda_update=1000000");
    let uuid = stack.attribute("aws_lambda_event_source_mapping.jobs.uuid");
    aws::call(
        lambda
            .update_event_source_mapping()
            .uuid(uuid)
            .enabled(false)
            .send(),
    );
    let last = config("= 3", "NONE", false);
    assert_eq!(stack.changes(&last).len(), 4);

    cloud.set("lambda_update=1");
    cloud.set("concurrency_warmup=1");
    cloud.advance(2_000_000);
    stack.apply(&last);
    let url = stack.attribute("aws_lambda_function_url.fn.function_url");
    assert_eq!(cloud.view(url.trim_start_matches("https://")).status, 200);
    stack.assert_settled();
}
