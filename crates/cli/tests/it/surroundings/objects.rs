//! S3 objects.

use awsedge_rig::{Cloud, Stack};
use serde_json::json;

use super::object;

const PAGE: &str = "aws_s3_object.page";

fn stack_with_bucket(headers: &[(&str, &str)]) -> Stack {
    let cloud = Cloud::start();
    cloud.request("PUT", "/site", headers, "").ok();
    cloud.stack()
}

fn content(stack: &Stack) -> String {
    stack.cloud().call("s3", "GET", "/site/page", "").ok().body
}

#[test]
fn a_file_is_uploaded_whole_even_when_the_first_attempt_fails() {
    let stack = stack_with_bucket(&[]);
    let config = object("source = \"my é.txt\"\n etag = md5(\"é\")");
    stack.apply_fails(&config).says("my é.txt").says("source");

    let text = "0123456789\r\n".repeat(100_000);
    stack.write("my é.txt", &text);
    stack
        .cloud()
        .inject("kind=error&operation=PutObject&count=1");
    stack.apply(&object(
        "source = \"my é.txt\"\n etag = filemd5(\"my é.txt\")",
    ));
    assert!(content(&stack) == text);
    stack.assert_settled();

    stack
        .cloud()
        .call("s3", "PUT", "/site/page", "defaced")
        .ok();
    stack.apply_again();
    assert!(content(&stack) == text);
}

#[test]
fn a_failed_upload_is_not_saved_as_applied() {
    let stack = stack_with_bucket(&[]);
    stack.apply(&object(r#"content = "one""#));
    stack
        .cloud()
        .inject("kind=deny&operation=PutObject&count=1");
    stack.apply_fails(&object(r#"content = "two""#));
    assert_eq!(stack.state(PAGE)["content"], "one");
    stack.apply_again();
    assert_eq!(content(&stack), "two");
}

#[test]
fn an_md5_etag_under_kms_is_warned_about() {
    let stack = stack_with_bucket(&[]);
    let config = "content = \"one\"\n etag = md5(\"one\")\n server_side_encryption = \"aws:kms\"";
    stack.plan(&object(config)).says("Use source_hash");
    stack
        .apply(&object(&config.replace("etag", "source_hash")))
        .never_says("Warning");
    stack.assert_no_changes();
}

#[test]
fn what_is_taken_out_of_the_configuration_is_undone() {
    let stack = stack_with_bucket(&[("x-amz-object-ownership", "ObjectWriter")]);
    let unblock = "/site?publicAccessBlock";
    stack.cloud().call("s3", "DELETE", unblock, "").ok();
    let rest = "content_type = \"text/html\"\n storage_class = \"STANDARD_IA\"\n kms_key_id = \"arn:aws:kms:us-east-1:123456789012:key/k\"";
    let acl = || {
        stack
            .cloud()
            .call("s3", "GET", "/site/page?acl", "")
            .ok()
            .body
    };
    stack.apply(&object(&format!("acl = \"public-read\"\n{rest}")));
    assert!(acl().contains("AllUsers"));

    stack.cloud().clear_calls();
    stack.apply(&object(rest));
    assert_eq!(stack.cloud().writes(), ["PutObjectAcl"]);
    assert!(!acl().contains("AllUsers"));

    stack.apply(&object(""));
    let state = stack.state(PAGE);
    let settings =
        ["content_type", "storage_class", "server_side_encryption"].map(|name| &state[name]);
    assert_eq!(settings, ["application/octet-stream", "STANDARD", "AES256"]);
    stack.assert_settled();
}

#[test]
fn an_object_can_go_without_the_default_tags() {
    let stack = stack_with_bucket(&[]);
    let provider = "provider \"aws\" {\n default_tags { tags = { stage = \"live\" } }\n}\n";
    let tags = r#"tags = { team = "edge" }"#;
    stack.apply(&(object(tags) + provider));
    assert_eq!(
        stack.state(PAGE)["tags_all"],
        json!({"stage": "live", "team": "edge"})
    );
    stack.apply(
        &(object(&format!(
            "{tags}\n override_provider {{\n default_tags {{}}\n}}"
        )) + provider),
    );
    assert_eq!(stack.state(PAGE)["tags_all"], json!({"team": "edge"}));
    stack.assert_settled();
}

#[test]
fn locks_hold_every_version_until_force_destroy() {
    let stack = stack_with_bucket(&[("x-amz-bucket-object-lock-enabled", "true")]);
    let retained = |year: u32| {
        format!(
            "object_lock_mode = \"GOVERNANCE\"\n object_lock_retain_until_date = \"{year}-01-01T01:00:00+01:00\"\n"
        )
    };
    let held = "object_lock_legal_hold_status = \"ON\"\n";
    stack.apply(&object(&format!(
        "{held}{}content = \"one\"",
        retained(2100)
    )));
    stack.apply(&object(&format!(
        "{held}{}content = \"two\"",
        retained(2100)
    )));
    stack
        .cloud()
        .call("s3", "PUT", "/site/page-2", "a neighbour")
        .ok();

    stack.cloud().clear_calls();
    stack.apply(&object(&format!("{}content = \"two\"", retained(2099))));
    assert_eq!(
        stack.cloud().writes(),
        ["PutObjectLegalHold", "PutObjectRetention"]
    );
    stack.assert_settled();

    stack.apply_fails("").says("force_destroy");
    stack.apply(&object("content = \"two\"\n force_destroy = true"));
    stack.destroy();
    let left = stack
        .cloud()
        .call("s3", "GET", "/site?versions", "")
        .ok()
        .body;
    assert!(
        left.contains("<Key>page-2</Key>") && !left.contains("<Key>page</Key>"),
        "{left}"
    );
}

#[test]
fn dots_in_a_key_name_no_other_object() {
    let stack = stack_with_bucket(&[]);
    stack.cloud().call("s3", "PUT", "/site/page", "theirs").ok();
    stack.apply(&object(r#"content = "ours""#).replace("key = \"page", "key = \"a/./../page"));
    let listing = stack
        .cloud()
        .call("s3", "GET", "/site?list-type=2", "")
        .ok();
    assert!(
        listing.body.contains("<Key>a/./../page<"),
        "{}",
        listing.body
    );
    stack.destroy();
    assert_eq!(content(&stack), "theirs");
}
