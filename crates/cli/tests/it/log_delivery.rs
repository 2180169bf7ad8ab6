//! A distribution's access logs: sources, destinations and deliveries.

use awsedge_rig::{Cloud, Stack};
use serde_json::{Value, json};

use crate::configs::{SITE, site};

const FOLDER: &str = "AWSLogs/{account-id}/CloudFront/";

const SOURCE: &str = r#"
resource "aws_cloudwatch_log_delivery_source" "site" {
  name         = "site"
  log_type     = "ACCESS_LOGS"
  resource_arn = aws_cloudfront_distribution.site.arn
}
"#;

const POLICY: &str = r#"
resource "aws_cloudwatch_log_delivery_destination_policy" "to" {
  delivery_destination_name = aws_cloudwatch_log_delivery_destination.to["bare"].name
  delivery_destination_policy = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", Principal = { AWS = "222222222222" }, Action = "logs:CreateDelivery", Resource = "*" }]
  })
}
"#;

/// `bare` is a whole bucket, and `inner` has a prefix.
fn destinations(extra: &str) -> String {
    format!(
        r#"
resource "aws_cloudwatch_log_delivery_destination" "to" {{
  for_each = {{ bare = "logs", inner = "logs/site" }}
  name     = each.key
  delivery_destination_configuration {{
    destination_resource_arn = "arn:aws:s3:::${{each.value}}"
  }}
  {extra}
}}
"#
    )
}

/// One source, and a delivery to each destination.
fn logged(delivery: &str, destination: &str) -> String {
    let deliveries = format!(
        r#"
resource "aws_cloudwatch_log_delivery" "to" {{
  for_each                 = aws_cloudwatch_log_delivery_destination.to
  delivery_source_name     = aws_cloudwatch_log_delivery_source.site.name
  delivery_destination_arn = each.value.arn
  {delivery}
}}
"#
    );
    site("") + SOURCE + &destinations(destination) + &deliveries
}

fn with_path(path: &str) -> String {
    format!("s3_delivery_configuration {{\n suffix_path = \"{path}\"\n }}\n")
}

fn delivery(key: &str) -> String {
    format!("aws_cloudwatch_log_delivery.to[\"{key}\"]")
}

/// What AWS holds as the path of each delivery.
fn paths(stack: &Stack) -> Value {
    let objects = stack.cloud().objects();
    Value::from_iter(["bare", "inner"].map(|key| {
        let arn = &stack.state(&delivery(key))["arn"];
        objects[arn.as_str().unwrap()]["s3DeliveryConfiguration"]["suffixPath"].clone()
    }))
}

fn call(cloud: &Cloud, operation: &str, request: &Value) {
    let target = format!("Logs_20140328.{operation}");
    let headers = [
        ("X-Amz-Target", &*target),
        ("Content-Type", "application/x-amz-json-1.1"),
    ];
    cloud
        .call_with("logs", "POST", "/", &headers, &request.to_string())
        .ok();
}

#[test]
fn a_path_is_the_same_after_a_create_and_an_update() {
    let cloud = Cloud::with(&["delivery_write_overlap_ms=150"]);
    let stack = cloud.stack();
    for path in ["{yyyy}", "{MM}/b", "", "{dd}"] {
        let given = if path.is_empty() {
            String::new()
        } else {
            with_path(path)
        };
        stack.apply(&logged(&given, "")).never_says("Warning");
        let inner = Some(path).filter(|path| !path.is_empty());
        assert_eq!(paths(&stack), json!([format!("{FOLDER}{path}"), inner]));
        stack.assert_settled();
    }
    // They took turns, though nothing orders them.
    assert!(
        cloud
            .calls()
            .iter()
            .all(|it| it.error != "ConflictException")
    );

    // Another tool's update lost the folder. The logs move only when the path is changed.
    let id = &stack.state(&delivery("bare"))["id"];
    let lost = json!({"id": id, "s3DeliveryConfiguration": {"suffixPath": "{dd}"}});
    call(&cloud, "UpdateDeliveryConfiguration", &lost);
    cloud.inject("kind=passing&error=delivery_busy&count=3");
    stack.apply(&logged(
        &(with_path("{dd}") + r#"record_fields = ["date"]"#),
        "",
    ));
    assert_eq!(paths(&stack), json!(["{dd}", "{dd}"]));
    stack.apply(&logged(&with_path("{HH}"), ""));
    assert_eq!(paths(&stack), json!([format!("{FOLDER}{{HH}}"), "{HH}"]));
}

#[test]
fn replacing_the_distribution_or_an_end_takes_one_apply() {
    let cloud = Cloud::start();
    cloud.make_bucket("logs");
    let (before, stack) = (cloud.objects().len(), cloud.stack());
    let config = logged(&with_path("{yyyy}"), "") + POLICY;
    stack.apply(&config);
    let replaced = format!("{} must be replaced", delivery("bare"));
    for settings in [
        "source_of_deleted_distribution=outlives",
        "source_of_deleted_distribution=goes&delivery_in_use_error=validation&output_format_change=allowed",
        "source_of_deleted_distribution=blocks&delivery_without_grant=refused&delivery_grant_removed=true",
    ] {
        cloud.set(settings);
        stack
            .try_apply(&config, &[&format!("-replace={SITE}")])
            .ok()
            .says(&replaced);
    }
    stack
        .run(&["taint", "aws_cloudwatch_log_delivery_source.site"])
        .ok();
    stack.apply_again().says(&replaced);
    stack.assert_settled();

    // The policy goes with its destination, and core plans nothing for it.
    cloud.set("output_format_change=refused");
    stack.apply(&(logged(&with_path("{yyyy}"), r#"output_format = "json""#) + POLICY));
    stack.assert_settled();
    assert_eq!(
        paths(&stack),
        json!([format!("{FOLDER}{{yyyy}}"), "{yyyy}"])
    );
    stack.destroy();
    assert_eq!(cloud.objects().len(), before);
}

#[test]
fn another_stacks_objects_are_left_alone() {
    let cloud = Cloud::start();
    let (ours, theirs) = (cloud.stack(), cloud.stack());
    let ends = site("") + SOURCE + &destinations("");
    ours.apply(&ends);
    let arn = format!("\"{}\"", ours.attribute(&format!("{SITE}.arn")));
    let source = SOURCE.replace("aws_cloudfront_distribution.site.arn", &arn);
    let before = cloud.objects();

    let namesakes = |extra| source.clone() + &destinations(extra).replace("s3:::", "s3:::other-");
    (theirs.apply_fails(&namesakes("")))
        .says(r#"the delivery source "site". To manage it here, import it"#)
        .says(r#"the delivery destination "bare". To manage it here"#);
    cloud.inject("kind=deny&operation=GetDeliveryDestination");
    (theirs.apply_fails(&namesakes(r#"tags = { a = "1" }"#)))
        .says(r#"import it with the id "bare""#);
    (theirs.apply_fails(&namesakes(""))).says("Allow logs:GetDeliveryDestination");
    cloud.clear_faults();
    let renamed = source.replace("= \"site\"", "= \"second\"");
    theirs
        .apply_fails(&renamed)
        .says("describe-delivery-sources");
    for error in ["validation", "denied", "not_found"] {
        cloud.set(&format!("delivery_region_error={error}"));
        let misplaced = renamed.replace("log_type", "region = \"eu-west-1\"\n log_type");
        theirs
            .apply_fails(&misplaced)
            .says(r#"Set region = "us-east-1""#);
    }
    assert_eq!(cloud.objects(), before);

    cloud.inject("kind=drop_after&operation=CreateDelivery&count=1");
    let borrowed = r#"
resource "aws_cloudwatch_log_delivery" "theirs" {
  delivery_source_name     = "site"
  delivery_destination_arn = "arn:aws:logs:us-east-1:123456789012:delivery-destination:bare"
}"#;
    theirs.apply(borrowed);
    let id = theirs.attribute("aws_cloudwatch_log_delivery.theirs.id");
    (ours.apply_fails(&(ends + borrowed))).says(&format!("import it with the id \"{id}\""));
    ours.apply_fails(&site(""))
        .says(&format!("Those that do: {id}"));
    theirs.assert_settled();
}
