use aws_sdk_cloudfront::primitives::Blob;
use awsedge_rig::Cloud;
use serde_json::{Value, json};

use super::{HOSTILE, assert_harmless};
use crate::aws::{call, cloudfront, lambda};
use crate::configs::{
    DOMAIN, EDGE_ASSOCIATION, HEADERS_ASSOCIATION, NO_CACHING, SITE, function, headers_function,
    role, site, site_with,
};

#[test]
fn it_tells_what_runs_what_is_newer_and_what_waits() {
    let cloud = Cloud::start();
    let status = |args: &[&str]| cloud.awsedge(&[&["status"], args].concat());
    status(&[]).ok().says("no distribution");

    let stack = cloud.stack();
    // XML cannot carry the first 32 control characters.
    let comment = HOSTILE.replace(|letter| letter < ' ', "");
    let extra = format!(
        r#"
  comment = "{comment}\nforged"
  ordered_cache_behavior {{
    path_pattern           = "/api/*"
    target_origin_id       = "app"
    viewer_protocol_policy = "allow-all"
    allowed_methods        = ["GET", "HEAD"]
    cached_methods         = ["GET", "HEAD"]
    {NO_CACHING}{HEADERS_ASSOCIATION}
  }}"#
    );
    let config = |name: &str| {
        role()
            + &function(name, "v1.zip", "")
            + &headers_function("one", "")
            + &site_with(&format!("{NO_CACHING}{EDGE_ASSOCIATION}"), &extra)
            + &site("").replace("\"site\"", "\"other\"")
    };
    stack.apply(&config("old"));
    stack.apply(&config("edge"));
    let (id, domain) = (
        stack.attribute(&format!("{SITE}.id")),
        stack.attribute(DOMAIN),
    );
    let functions = |report: &Value| {
        let behaviors = &report["distributions"][0]["behaviors"];
        assert_eq!(
            [&behaviors[0]["path"], &behaviors[1]["path"]],
            ["/api/*", "*"]
        );
        let fields = "type name version newest_version has_newer_version has_unpublished_code";
        let row = |at: usize| {
            Value::from_iter(
                fields
                    .split(' ')
                    .map(|it| behaviors[at]["functions"][0][it].clone()),
            )
        };
        json!([row(0), row(1)])
    };
    assert_eq!(
        functions(&status(&[&id, "--json"]).ok().json()),
        json!([
            ["cloudfront_function", "headers", "LIVE", null, null, false],
            ["lambda", "edge", "1", "1", false, false]
        ])
    );

    // A colleague publishes one function, and drafts the other.
    let code = lambda(&cloud).update_function_code().function_name("edge");
    let zip = Blob::new(awsedge_rig::zip(&[("index.js", "// newer")]));
    call(code.zip_file(zip).publish(true).send());
    let draft = call(
        cloudfront(&cloud)
            .describe_function()
            .name("headers")
            .send(),
    );
    let update = cloudfront(&cloud).update_function().name("headers");
    let update = update.set_function_config(draft.function_summary.unwrap().function_config);
    call(
        (update
            .set_if_match(draft.e_tag)
            .function_code(Blob::new("function handler() {}")))
        .send(),
    );
    cloud.advance(60);
    cloud.clear_calls();

    let all = status(&["--json"]).ok();
    assert_harmless(&all);
    assert_eq!(all.json()["distributions"].as_array().unwrap().len(), 2);
    let report = status(&[&format!("https://{}/a", domain.to_uppercase()), "--json"])
        .ok()
        .json();
    assert_eq!(
        report["distributions"][0]["comment"],
        format!("{comment}\nforged")
    );
    assert_eq!(report["distributions"][1], Value::Null);
    assert_eq!(report["pending_deletes"][0]["name"], "old");
    assert_eq!(report["notes"], json!([]));
    let text = status(&[&id.to_lowercase()]).ok();
    text.says(&format!("{id} {domain}"))
        .says("deployment Deployed")
        .says("/api/* viewer-response headers CloudFront Function unpublished code")
        .says("* origin-response edge Lambda@Edge version 1 version 2")
        .says(r#"Lambda function "old" marked"#)
        .says("replica");
    assert_harmless(&text);
    assert!(!text.stdout.contains("\nforged"), "{text}");
    status(&["nope.example.com"])
        .failed()
        .says("No such distribution");
    assert_eq!(cloud.writes(), [""; 0]);

    cloud.inject("kind=deny&service=lambda");
    cloud.inject("kind=deny&operation=GetFunction");
    status(&[&id])
        .ok()
        .says("Lambda@Edge version 1 unknown")
        .says("lambda:ListVersionsByFunction is denied")
        .says("cloudfront:GetFunction is denied")
        .says("pending deletes of aws_lambda_function");
    assert_eq!(
        functions(&status(&[&id, "--json"]).ok().json())[1],
        json!(["lambda", "edge", "1", null, null, null])
    );
    cloud.inject("kind=deny&operation=ListDistributions");
    status(&[])
        .failed()
        .says("Allow cloudfront:ListDistributions");
}
