//! CloudFront Functions: what is live, and what a plan can tell.

use aws_sdk_cloudfront::primitives::Blob;
use aws_sdk_cloudfront::types::FunctionStage;
use awsedge_rig::{Cloud, check_each};

use super::served_mark;
use crate::aws::{call, cloudfront};
use crate::configs::{HEADERS, HEADERS_ASSOCIATION, headers_code, headers_function, site};

const FROM_FILE: &str = r#"
resource "aws_cloudfront_function" "headers" {
  name    = "headers"
  runtime = "cloudfront-js-2.0"
  code    = file("code.js")
}
"#;

#[test]
fn the_new_code_is_served_whatever_a_publish_does_to_the_status() {
    let answers = [
        "function_status_lag=300 publish_redeploys=no",
        "function_publish=1 publish_redeploys=status",
        "update_unpublishes=true publish_redeploys=etag",
    ];
    check_each(&answers, |answer| {
        let (first, second) = answer.split_once(' ').unwrap();
        let cloud = Cloud::with(&["function_publish=900", first, second]);
        let stack = cloud.stack();
        stack.apply(&(headers_function("one", "") + &site(HEADERS_ASSOCIATION)));
        stack.assert_settled();
        stack.apply(&(headers_function("two", "") + &site(HEADERS_ASSOCIATION)));
        assert_eq!(served_mark(&stack), "two");
        assert_eq!(stack.state(HEADERS)["status"], "DEPLOYED");
        stack.assert_no_changes();
    });
}

#[test]
fn a_change_to_either_stage_is_put_right() {
    let cloud = Cloud::start();
    let stack = cloud.stack();
    stack.apply(&headers_function("one", ""));

    publish(&cloud, "rogue");
    draft(&cloud, "one");
    stack.apply_again();
    assert_eq!(stages(&cloud), ["one", "one"].map(headers_code));

    draft(&cloud, "rogue");
    stack.apply_again();
    assert_eq!(stages(&cloud), ["one", "one"].map(headers_code));
    stack.assert_settled();
}

#[test]
fn live_code_is_left_alone_where_terraform_does_not_own_it() {
    let cloud = Cloud::start();
    let stack = cloud.stack();
    stack.apply(&headers_function(
        "one",
        "lifecycle { ignore_changes = [code] }",
    ));
    publish(&cloud, "theirs");
    draft(&cloud, "next");
    stack.apply_again();
    assert_eq!(stages(&cloud), ["next", "theirs"].map(headers_code));

    stack.apply(&headers_function("two", "publish = false"));
    assert_eq!(stages(&cloud), ["two", "theirs"].map(headers_code));
    stack.assert_settled();
}

#[test]
fn a_publish_that_failed_is_made_by_the_next_apply() {
    let cloud = Cloud::start();
    let stack = cloud.stack();
    stack.apply(&headers_function("one", ""));
    cloud.inject("kind=deny&operation=PublishFunction");
    stack
        .apply_fails(&headers_function("two", ""))
        .says("cloudfront:PublishFunction");
    assert_eq!(stack.state(HEADERS)["code"], headers_code("one"));

    cloud.clear_faults();
    stack.apply_again();
    assert_eq!(stages(&cloud), ["two", "two"].map(headers_code));
}

#[test]
fn the_official_providers_permissions_are_enough() {
    let cloud = Cloud::start();
    let stack = cloud.stack();
    stack.apply(&(headers_function("one", "") + &site(HEADERS_ASSOCIATION)));
    cloud.inject("kind=deny&operation=ListDistributions");
    let applied = stack.apply(&(headers_function("two", "") + &site(HEADERS_ASSOCIATION)));
    applied.says("Allow cloudfront:ListDistributions");
    assert_eq!(served_mark(&stack), "two");
}

#[test]
fn a_plan_says_what_is_wrong_with_the_code() {
    let cloud = Cloud::start();
    let stack = cloud.stack();
    stack.write("code.js", "function handler() {\n  return 1 +;\n}");
    stack.plan(FROM_FILE).says("does not parse").says("Line 2");
    stack.write("code.js", "function main() {}");
    stack.plan(FROM_FILE).says("has no handler");
    stack.write("code.js", headers_code(&"x".repeat(10_240)));
    stack.plan_fails(FROM_FILE).says("10 KB");
}

#[test]
fn code_is_the_same_however_it_was_saved() {
    let cloud = Cloud::start();
    let stack = cloud.stack();
    let code = "function handler(e) {\n  return e.request;\n}\n";
    stack.write("code.js", format!("\u{feff}{code}"));
    stack.apply(FROM_FILE).never_says("Warning");
    assert_eq!(stages(&cloud), [code, code]);
    for saved in [code, code.trim_end(), &code.replace('\n', "\r\n")] {
        stack.write("code.js", saved);
        stack.assert_settled();
    }
}

/// Writes the DEVELOPMENT stage as another tool would, and gives its ETag.
fn draft(cloud: &Cloud, mark: &str) -> Option<String> {
    let client = cloudfront(cloud);
    let describe = || call(client.describe_function().name("headers").send());
    let current = describe();
    let update = client
        .update_function()
        .name("headers")
        .set_if_match(current.e_tag)
        .set_function_config(current.function_summary.unwrap().function_config)
        .function_code(Blob::new(headers_code(mark)));
    call(update.send());
    describe().e_tag
}

fn publish(cloud: &Cloud, mark: &str) {
    let etag = draft(cloud, mark);
    call(
        cloudfront(cloud)
            .publish_function()
            .name("headers")
            .set_if_match(etag)
            .send(),
    );
}

/// The code in DEVELOPMENT, and in LIVE.
fn stages(cloud: &Cloud) -> [String; 2] {
    [FunctionStage::Development, FunctionStage::Live].map(|stage| {
        let reply = call(
            cloudfront(cloud)
                .get_function()
                .name("headers")
                .stage(stage)
                .send(),
        );
        String::from_utf8(reply.function_code.unwrap().into_inner()).unwrap()
    })
}
