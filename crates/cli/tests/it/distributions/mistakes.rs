//! What CloudFront would refuse minutes into an apply is said at plan, or before the first write.

use awsedge_rig::Cloud;

use super::{CACHE_POLICY, count_calls, site_and};
use crate::configs::{NO_CACHING, edge_site, function, role, site, site_with};

const VERSION: &str = "arn:aws:lambda:us-east-1:123456789012:function:fn:1";

fn lambda_on(event: &str, arn: &str) -> String {
    format!(
        "lambda_function_association {{\n event_type = \"{event}\"\n lambda_arn = \"{arn}\"\n}}\n"
    )
}

fn function_on(event: &str, name: &str) -> String {
    let arn = format!("arn:aws:cloudfront::123456789012:function/{name}");
    format!("function_association {{\n event_type = \"{event}\"\n function_arn = \"{arn}\"\n}}\n")
}

#[test]
fn a_configuration_that_cannot_work_is_refused_with_no_call() {
    let cloud = Cloud::start();
    let stack = cloud.stack();
    let edge = |arn: &str| site(&lambda_on("origin-request", arn));
    let group = r#"origin_group {
      origin_id = "both"
      failover_criteria { status_codes = [500] }
      member { origin_id = "app" }
      member { origin_id = "typo" }
    }"#;
    let certificate = "acm_certificate_arn = \"arn:aws:acm:eu-west-1:123456789012:certificate/a\"";
    for (config, phrase) in [
        (
            edge(&VERSION.replace("fn:1", "fn:$LATEST")),
            "qualified_arn",
        ),
        (edge(&VERSION.replace("fn:1", "fn:live")), "qualified_arn"),
        (edge(&VERSION.replace("fn:1", "fn")), "qualified_arn"),
        (
            edge(&VERSION.replace("us-east", "eu-west")),
            "must name a function in us-east-1",
        ),
        (
            site(&(function_on("viewer-request", "a") + &function_on("viewer-request", "b"))),
            "two functions with the event_type viewer-request",
        ),
        (
            site(&(function_on("viewer-request", "a") + &lambda_on("viewer-response", VERSION))),
            "Both kinds of function on viewer events",
        ),
        (
            site(&function_on("origin-request", "a")),
            "runs only on viewer-request",
        ),
        (
            site("").replace(
                "target_origin_id       = \"app\"",
                "target_origin_id = \"typo\"",
            ),
            "default_cache_behavior[0].target_origin_id names no origin",
        ),
        (site_and(group), "member[1].origin_id names no origin"),
        (site(CACHE_POLICY), "Remove the forwarded_values block"),
        (
            site_with("", ""),
            "a cache_policy_id, or a forwarded_values block",
        ),
        (
            site("").replace("cloudfront_default_certificate = true", certificate),
            "must name a certificate in us-east-1",
        ),
    ] {
        stack.plan_fails(&config).says(phrase);
    }
    assert!(cloud.calls().iter().all(|call| call.service == "sts"));
}

#[test]
fn what_is_unknown_at_plan_is_not_refused() {
    let late = "terraform_data.late.output";
    let blocks = format!(
        "dynamic \"forwarded_values\" {{\n for_each = {late}.caching\n content {{\n query_string = false\n \
         cookies {{ forward = \"none\" }}\n }}\n}}\n cache_policy_id = {late}.policy"
    );
    let site = site_with(&blocks, "").replace(
        "origin_id   = \"app\"",
        &format!("origin_id = {late}.origin"),
    );
    let source = r#"resource "terraform_data" "late" { input = { caching = [1], policy = null, origin = "app" } }"#;
    let stack = Cloud::start().stack();
    stack.apply(&format!("{source}\n{site}"));
    stack.assert_settled();
}

#[test]
fn an_existing_version_that_the_edge_refuses_is_refused_at_plan() {
    let stack = Cloud::start().stack();
    let flaws = "environment {\n variables = { TOKEN = \"hunter2\" }\n}\n architectures = [\"arm64\"]\n timeout = 31";
    stack.apply(&(role() + &function("fn", "v1.zip", flaws)));
    stack
        .plan_fails(&edge_site("fn", "v1.zip", flaws))
        .says("Remove its environment block")
        .says("does not allow the architecture arm64")
        .says("does not allow a timeout over 30 seconds")
        .never_says("hunter2");
}

#[test]
fn a_new_version_that_the_edge_refuses_is_refused_before_the_distribution_is_written() {
    let cloud = Cloud::start();
    let environment = "environment {\n variables = { TOKEN = \"x\" }\n}";
    let run = cloud
        .stack()
        .apply_fails(&edge_site("fn", "v1.zip", environment));
    run.says("Lambda@Edge does not allow environment variables");
    assert_eq!(count_calls(&cloud, "CreateDistributionWithTags"), 0);
}

#[test]
fn a_trust_policy_stops_only_an_apply_that_leaves_it_wrong() {
    let cloud = Cloud::start();
    let stack = cloud.stack();
    let distrusting = |config: String| config.replace("\"edgelambda.amazonaws.com\", ", "");
    stack.apply(&distrusting(role() + &function("fn", "v1.zip", "")));

    let corrected = edge_site("fn", "v1.zip", "");
    let run = stack.apply_fails(&distrusting(corrected.clone()));
    run.says("Error: Lambda@Edge cannot assume the function's role");
    assert_eq!(count_calls(&cloud, "CreateDistributionWithTags"), 0);
    stack.apply(&corrected);
}

#[test]
fn a_lookup_that_fails_is_skipped_and_a_plan_with_no_change_makes_none() {
    let cloud = Cloud::start();
    let publisher = cloud.stack();
    publisher.apply(&(role() + &function("fn", "v1.zip", "")));
    let stack = cloud.stack();
    cloud.inject("kind=deny&operation=GetFunction");
    stack.apply(&site(&lambda_on("origin-request", VERSION)));

    cloud.clear_calls();
    stack.assert_no_changes();
    let calls = cloud
        .calls()
        .into_iter()
        .filter(|call| call.service != "sts");
    let operations: Vec<_> = calls.map(|call| call.operation).collect();
    assert_eq!(operations, ["GetDistribution", "ListTagsForResource"]);
}

#[test]
fn a_header_value_that_aws_echoes_is_hidden() {
    // AWS quotes the name that it refuses, which here is also the value.
    let header = "custom_header {\n name = \"bad hunter2\"\n value = sensitive(\"hunter2\")\n}\ncustom_origin_config";
    let config = site_with(NO_CACHING, "").replace("custom_origin_config", header);
    let run = Cloud::start().stack().apply_fails(&config);
    run.says("HeaderName : bad (hidden)");
    assert!(!run.stderr.contains("hunter2"), "{run}");
}

#[test]
fn what_ignore_changes_hides_is_not_refused() {
    let stack = Cloud::start().stack();
    stack.apply(&site(""));
    let ignoring = "comment = \"new\"\nlifecycle { ignore_changes = [default_cache_behavior] }";
    stack.apply(&site_with("", ignoring));
    stack.destroy();
    stack.cloud().assert_empty();
}

#[test]
fn a_ttl_that_was_left_out_and_no_longer_fits_is_named() {
    let stack = Cloud::start().stack();
    let caching = |seconds: u32| {
        let values =
            "forwarded_values {\n query_string = false\n cookies { forward = \"none\" }\n}";
        site_with(&format!("{values}\ndefault_ttl = {seconds}"), "")
    };
    stack.apply(&caching(60));
    stack
        .plan_fails(&caching(120))
        .says("Set max_ttl to at least 120");
}

#[test]
fn a_tls_version_that_cloudfront_overrules_is_warned_of() {
    let stack = Cloud::start().stack();
    let own = "cloudfront_default_certificate = true";
    stack.plan(&site("")).never_says("Warning");
    let strict = site("").replace(
        own,
        &format!("{own}\nminimum_protocol_version = \"TLSv1.2_2021\""),
    );
    stack
        .plan(&strict)
        .says("minimum_protocol_version has no effect");
}

#[test]
fn a_change_to_a_vpc_origin_in_use_is_warned_of() {
    let stack = Cloud::start().stack();
    let origin = r#"
  origin {
    origin_id   = "inner"
    domain_name = "inner.example.com"
    vpc_origin_config { vpc_origin_id = aws_cloudfront_vpc_origin.app.id }
  }"#;
    let config = |port| super::vpc_origin(port) + &super::site_and(origin);
    stack.apply(&config(80));
    stack.plan(&config(80)).never_says("Warning");
    let user = format!("while the distribution {} uses", super::site_id(&stack));
    stack.plan(&config(8080)).says(&user).says("-replace");
}
