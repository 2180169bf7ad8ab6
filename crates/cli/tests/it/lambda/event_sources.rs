//! Event source mappings.

use awsedge_rig::Cloud;

use super::base;

const MAPPING: &str = "aws_lambda_event_source_mapping.stream";

#[test]
fn only_what_was_configured_is_reset_when_it_is_left_out() {
    let cloud = Cloud::start();
    let stack = cloud.stack();
    stack.apply(&stream(
        "2020-01-02T04:04:05+01:00",
        "maximum_retry_attempts = 0\nbatch_size = 7",
    ));
    let path = format!(
        "/2015-03-31/event-source-mappings/{}",
        stack.attribute(&format!("{MAPPING}.uuid"))
    );
    let held = || cloud.call("lambda", "GET", &path, "").ok().json();
    assert_eq!(held()["MaximumRetryAttempts"], 0);
    assert_eq!(held()["State"], "Enabled");

    cloud
        .call("lambda", "PUT", &path, r#"{"ParallelizationFactor": 3}"#)
        .ok();
    stack.apply(&stream("2020-01-02T03:04:05Z", ""));
    assert_eq!(held()["MaximumRetryAttempts"], -1);
    assert_eq!(held()["BatchSize"], 100);
    assert_eq!(held()["ParallelizationFactor"], 3);
    stack.assert_settled();
}

#[test]
fn the_position_that_aws_fills_in_replaces_nothing() {
    let stack = Cloud::start().stack();
    let kafka = r#"
resource "aws_lambda_event_source_mapping" "jobs" {
  function_name = aws_lambda_function.fn.arn
  topics        = ["jobs"]
  self_managed_event_source {
    endpoints = { KAFKA_BOOTSTRAP_SERVERS = "kafka.example.com:9092" }
  }
  source_access_configuration {
    type = "BASIC_AUTH"
    uri  = "arn:aws:secretsmanager:us-east-1:123456789012:secret:kafka-AbCdEf"
  }
}"#;
    stack.apply(&(base("v1.zip") + kafka)).never_says("Warning");
    stack.assert_settled();
}

#[test]
fn the_batch_size_follows_a_source_that_is_known_only_at_apply() {
    let stack = Cloud::start().stack();
    let queue = r#"
resource "terraform_data" "queue" {
  input = "arn:aws:sqs:us-east-1:123456789012:jobs"
}

resource "aws_lambda_event_source_mapping" "queue" {
  event_source_arn = terraform_data.queue.output
  function_name    = aws_lambda_function.fn.function_name
}
"#;
    stack.apply(&(base("v1.zip") + queue));
    assert_eq!(
        stack.state("aws_lambda_event_source_mapping.queue")["batch_size"],
        10
    );
    stack.assert_settled();
}

fn stream(start: &str, extra: &str) -> String {
    let mapping = format!(
        r#"
resource "aws_lambda_event_source_mapping" "stream" {{
  event_source_arn            = "arn:aws:kinesis:us-east-1:123456789012:stream/clicks"
  function_name               = aws_lambda_function.fn.function_name
  starting_position           = "AT_TIMESTAMP"
  starting_position_timestamp = "{start}"
  {extra}
}}
"#
    );
    base("v1.zip") + &mapping
}
