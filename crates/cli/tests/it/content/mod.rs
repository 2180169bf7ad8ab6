//! Folders, invalidations, and the lookups by name.

mod invalidations;
mod ownership;
mod resuming;
mod syncing;

use awsedge_rig::{Cloud, Provider, Reply, Stack};
use regex_lite::Regex;

const FOLDER: &str = "aws_s3_folder.files";

fn folder(extra: &str) -> String {
    named_folder("files", "public", extra)
}

fn named_folder(label: &str, source: &str, extra: &str) -> String {
    format!(
        "resource \"aws_s3_folder\" \"{label}\" {{\n bucket = \"site\"\n source = \"{source}\"\n {extra}\n}}\n"
    )
}

/// A stack beside an empty bucket. Each file in `public` holds its own name.
fn site(files: &[&str]) -> Stack {
    let cloud = Cloud::start();
    cloud.call("s3", "PUT", "/site", "").ok();
    let stack = cloud.stack();
    for name in files {
        stack.write(&format!("public/{name}"), name);
    }
    stack
}

fn get(stack: &Stack, key: &str) -> Reply {
    let encoded = String::from_iter(key.bytes().map(|byte| format!("%{byte:02X}")));
    let path = format!("/site/{encoded}");
    stack.cloud().call("s3", "GET", &path, "").ok()
}

fn put(stack: &Stack, key: &str, content: &str) {
    let path = format!("/site/{key}");
    stack.cloud().call("s3", "PUT", &path, content).ok();
}

fn keys(stack: &Stack) -> Vec<String> {
    let listing = stack.cloud().call("s3", "GET", "/site?list-type=2", "");
    let (key, listing) = (Regex::new("<Key>(.*?)</Key>").unwrap(), listing.ok());
    let found = key.captures_iter(&listing.body);
    found.map(|key| key[1].to_owned()).collect()
}

/// Each write since the last time, in order, as `PutObject key`.
fn take_writes(stack: &Stack) -> Vec<String> {
    let calls = stack.cloud().calls();
    stack.cloud().clear_calls();
    let writes = calls.iter().filter(|call| call.write);
    let key = |path: &str| {
        path.split("?x-id")
            .next()
            .unwrap()
            .replacen("/site/", "", 1)
    };
    let line = |call: &awsedge_rig::Call| format!("{} {}", call.operation, key(&call.path));
    writes.map(line).collect()
}

#[test]
fn a_key_group_a_public_key_and_a_store_are_found_by_name() {
    let stack = Cloud::start().stack();
    stack.write("key.pem", include_str!("../cloudfront_parts/first.pem"));
    let kinds = ["public_key", "key_group", "key_value_store"];
    let made = r#"
resource "aws_cloudfront_public_key" "it" {
  name        = "mine"
  encoded_key = file("key.pem")
}
resource "aws_cloudfront_key_group" "it" {
  name  = "mine"
  items = [aws_cloudfront_public_key.it.id]
}
resource "aws_cloudfront_key_value_store" "it" {
  name    = "mine"
  comment = "redirects"
}
"#;
    let lookups = |name: &str| {
        let lookup =
            |kind| format!("data \"aws_cloudfront_{kind}\" \"it\" {{ name = \"{name}\" }}\n");
        made.to_owned() + &kinds.map(lookup).concat()
    };
    stack.apply(made);
    stack.apply(&lookups("mine"));
    for (kind, attribute) in kinds.into_iter().zip(["encoded_key", "items", "arn"]) {
        let made = stack.state(&format!("aws_cloudfront_{kind}.it"));
        let found = stack.state(&format!("data.aws_cloudfront_{kind}.it"));
        assert!(!made[attribute].is_null());
        assert_eq!(
            [&found["id"], &found[attribute]],
            [&made["id"], &made[attribute]]
        );
    }
    let missing = stack.plan_fails(&lookups("other"));
    for noun in ["public key", "key group", "key value store"] {
        missing.says(&format!("no {noun} named \"other\""));
    }
}

#[test]
#[ignore = "needs the official provider"]
fn under_the_overlay_a_folder_stands_beside_the_official_types() {
    let cloud = Cloud::start();
    cloud.call("s3", "PUT", "/site", "").ok();
    let mut stack = cloud.stack_with(Provider::Both);
    stack.enter_overlay();
    stack.write("public/index.html", "home");
    let object = r#"resource "aws_s3_object" "release" {
      bucket  = "site"
      key     = "release"
      content = aws_s3_folder.files.content_hash
    }"#;
    stack.apply(&(folder("provider = awsedge") + object));
    assert_eq!(keys(&stack), ["index.html", "release"]);
    assert_eq!(
        get(&stack, "release").body,
        stack.state(FOLDER)["content_hash"]
    );
}
