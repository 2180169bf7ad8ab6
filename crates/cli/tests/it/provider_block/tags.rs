//! `default_tags` and `ignore_tags`.

use awsedge_rig::Cloud;
use serde_json::json;

use crate::aws::{call, iam};
use crate::configs::role;

fn tagged(provider: &str, tags: &str) -> String {
    let role = role().replace(r#"name = "fn""#, &format!("name = \"fn\"\n tags = {tags}"));
    format!("provider \"aws\" {{\n{provider}\n}}\n{role}")
}

fn tags_in_aws(cloud: &Cloud) -> serde_json::Value {
    let tags = call(iam(cloud).list_role_tags().role_name("fn").send()).tags;
    tags.into_iter().map(|tag| (tag.key, tag.value)).collect()
}

#[test]
fn a_resources_tags_go_before_the_blocks_and_those_before_the_environments() {
    let cloud = Cloud::start();
    let mut stack = cloud.stack();
    stack.set_env("TF_AWS_DEFAULT_TAGS_Run", "7");
    stack.set_env("TF_AWS_DEFAULT_TAGS_stage", "lost");
    let defaults = r#"default_tags { tags = { stage = "live", team = "lost" } }"#;
    stack.apply(&tagged(defaults, r#"{ team = "edge" }"#));
    assert_eq!(
        tags_in_aws(&cloud),
        json!({"Run": "7", "stage": "live", "team": "edge"})
    );
    assert_eq!(
        stack.state("aws_iam_role.fn")["tags"],
        json!({"team": "edge"})
    );
    stack.assert_settled();

    stack.unset_env("TF_AWS_DEFAULT_TAGS_stage");
    stack.apply(&tagged("", "null"));
    assert_eq!(tags_in_aws(&cloud), json!({"Run": "7"}));
    stack.assert_no_changes();
}

#[test]
fn ignored_tags_are_neither_shown_nor_removed() {
    let cloud = Cloud::start();
    let mut stack = cloud.stack();
    stack.set_env("TF_AWS_IGNORE_TAGS_KEYS", "owner, ");
    stack.set_env("TF_AWS_IGNORE_TAGS_KEY_PREFIXES", "scan-,");
    let ignored = "ignore_tags {\n keys = [\"cost\"]\n key_prefixes = [\"k8s/\"]\n}";
    stack.apply(&tagged(ignored, r#"{ team = "edge" }"#));
    let add = |key: &str| {
        let tag = aws_sdk_iam::types::Tag::builder()
            .key(key)
            .value("x")
            .build()
            .unwrap();
        call(iam(&cloud).tag_role().role_name("fn").tags(tag).send());
    };
    ["owner", "scan-date", "cost", "k8s/cluster"]
        .into_iter()
        .for_each(add);
    stack.assert_settled();

    add("stray");
    stack.apply_again();
    let kept =
        json!({"team": "edge", "owner": "x", "scan-date": "x", "cost": "x", "k8s/cluster": "x"});
    assert_eq!(tags_in_aws(&cloud), kept);
}
