//! Deleting what a distribution still uses.

use awsedge_rig::{Cloud, Stack, watching};

use super::{
    FIRST_KEY, SECOND_KEY, USE_CACHE_POLICY, cache_policy, count_calls, held, served_mark,
};
use crate::aws::{call, cloudfront};
use crate::configs::{
    DOMAIN, HEADERS, HEADERS_ASSOCIATION, SITE, headers_function, site, site_with,
};

const IN_USE: &str = include_str!("in_use.hcl");
const POLICY: &str = "aws_cloudfront_cache_policy.short";
const MARK: &str = "awsedge:delete";

#[test]
fn every_type_in_use_is_replaced_renamed_and_removed_in_one_apply_each() {
    let cloud = Cloud::start();
    cloud.call("s3", "PUT", "/bundles", "").ok();
    cloud
        .call(
            "s3",
            "PUT",
            "/bundles/authorities.pem",
            "-----BEGIN CERTIFICATE-----",
        )
        .ok();
    let parts = || {
        let mut parts = held(&cloud);
        parts.retain(|part| !part.starts_with("distribution/") && !part.starts_with("bundles"));
        parts
    };
    let mut stack = cloud.stack();
    stack.write("key.pem", FIRST_KEY);
    stack.set_env("TF_VAR_name", "first");
    stack.apply(IN_USE);
    let first = parts();
    assert_eq!(first.len(), 15);

    let addresses = stack
        .addresses()
        .into_iter()
        .filter(|address| address != SITE);
    let flags: Vec<_> = addresses
        .map(|address| format!("-replace={address}"))
        .collect();
    stack
        .try_apply(IN_USE, &Vec::from_iter(flags.iter().map(String::as_str)))
        .ok();
    assert_eq!(parts().len(), 15);
    assert_eq!(marks(&cloud), 0);
    stack.assert_no_changes();

    stack.set_env("TF_VAR_name", "second");
    stack.apply_again().says("Finished deferred deletes");
    assert_eq!(parts().len(), 15);
    assert!(parts().iter().all(|part| !first.contains(part)));

    stack.set_env("TF_VAR_name", "");
    stack.apply_again();
    assert_eq!(parts(), [""; 0]);
}

#[test]
fn viewers_see_no_error_while_a_function_is_replaced_renamed_and_removed() {
    let cloud = Cloud::start();
    let stack = cloud.stack();
    let config = |mark| headers_function(mark, "") + &site(HEADERS_ASSOCIATION);
    stack.apply(&config("one"));
    let domain = stack.attribute(DOMAIN);
    let statuses = watching(
        || cloud.view(&domain).status,
        || {
            stack
                .try_apply(&config("two"), &[&format!("-replace={HEADERS}")])
                .ok();
            assert_eq!(served_mark(&stack), "two");
            stack.apply(&config("three").replace(r#"= "headers""#, r#"= "renamed""#));
            assert_eq!(served_mark(&stack), "three");
            assert_eq!(held(&cloud)[1..], ["function/renamed"]);
            stack.apply(&site(""));
        },
    );
    assert!(statuses.iter().all(|status| *status == 200));
    assert_eq!(held(&cloud).len(), 1);
}

#[test]
fn a_store_and_a_key_go_once_the_update_of_what_held_them_lets_go() {
    let config = |name: &str| {
        let function = headers_function(
            "one",
            "key_value_store_associations = [aws_cloudfront_key_value_store.s.arn]",
        );
        function.replace("js-1.0", "js-2.0")
            + &format!(r#"resource "aws_cloudfront_key_value_store" "s" {{ name = "{name}" }}"#)
            + &signers("")
    };
    let cloud = Cloud::start();
    let stack = cloud.stack();
    stack.write("key.pem", FIRST_KEY);
    stack.apply(&config("first"));
    stack.write("key.pem", SECOND_KEY);
    stack.apply(&config("second"));
    assert_eq!((held(&cloud).len(), marks(&cloud)), (4, 0));
}

#[test]
fn going_back_after_a_failed_rename_works() {
    let cloud = Cloud::start();
    let stack = cloud.stack();
    let uses = format!("{USE_CACHE_POLICY}{HEADERS_ASSOCIATION}");
    let old = headers_function("one", "") + &cache_policy("") + &site_with(&uses, "");
    let new = old
        .replace(r#"= "headers""#, r#"= "new""#)
        .replace("short", "other");
    stack.apply(&old);
    cloud.inject("kind=deny&operation=UpdateDistribution");
    stack.apply_fails(&new);
    stack.apply(&old);
    assert_eq!((held(&cloud).len(), marks(&cloud)), (3, 0));
    assert_eq!(served_mark(&stack), "one");

    stack.apply_fails(&new);
    cloud.clear_faults();
    stack
        .plan(&new)
        .says(r#"also deletes the cache policy "short""#);
    stack.apply(&new);
    assert_eq!((held(&cloud).len(), marks(&cloud)), (3, 0));
}

#[test]
fn another_teams_distribution_keeps_what_it_uses() {
    let cloud = Cloud::start();
    let (ours, theirs) = (cloud.stack(), cloud.stack());
    lend(&ours, &theirs);
    let their_id = theirs.attribute(&format!("{SITE}.id"));
    ours.destroy().says(&their_id);
    cloud.sweep().says(&their_id);

    for takeover in [headers_function("two", ""), cache_policy("min_ttl = 9")] {
        ours.apply_fails(&takeover)
            .says("waiting to be deleted")
            .says(&their_id);
    }
    assert_eq!(served_mark(&theirs), "one");

    theirs.destroy();
    assert_eq!(marks(&cloud), 2);
    cloud.sweep();
    cloud.assert_empty();
}

#[test]
fn a_later_apply_finds_a_mark_without_asking_each_function() {
    let cloud = Cloud::start();
    let (mut ours, theirs) = (cloud.stack(), cloud.stack());
    let many =
        headers_function("one", "count = 8").replace(r#"= "headers""#, r#"= "f${count.index}""#);
    cloud.stack().apply(&many);
    lend(&ours, &theirs);
    ours.destroy();
    theirs.destroy();
    assert_eq!(marks(&cloud), 2);

    cloud.clear_calls();
    ours.set_env("AWSEDGE_SWEEP_ON_APPLY", "true");
    ours.apply(r#"resource "aws_cloudfront_origin_access_identity" "any" {}"#)
        .says(r#"CloudFront Function "headers""#);
    assert_eq!(marks(&cloud), 0);
    assert!(count_calls(&cloud, "ListTagsForResource") < 8);
}

#[test]
fn importing_a_marked_object_keeps_it() {
    let cloud = Cloud::start();
    let (ours, theirs) = (cloud.stack(), cloud.stack());
    let policy_id = lend(&ours, &theirs);
    ours.destroy();
    assert_eq!(marks(&cloud), 2);

    ours.import(HEADERS, "headers");
    ours.import(POLICY, &policy_id);
    assert!(!ours.state(POLICY).to_string().contains(MARK));
    for lookup in [
        r#"data "aws_cloudfront_cache_policy" "it" { name = "short" }"#,
        "data \"aws_cloudfront_function\" \"it\" {\n name = \"headers\"\n stage = \"LIVE\"\n }",
    ] {
        let reader = cloud.stack();
        reader.apply(lookup).says("reads an object that is marked");
        assert!(!reader.state_file().to_string().contains(MARK));
    }
    assert_eq!(
        ours.planned(&[]).changes(),
        [format!("update {POLICY}"), format!("update {HEADERS}")]
    );
    ours.apply_again();
    theirs.destroy();
    cloud.sweep();
    assert_eq!((held(&cloud).len(), marks(&cloud)), (2, 0));
    ours.assert_no_changes();
}

#[test]
fn a_copied_mark_marks_nothing() {
    let cloud = Cloud::start();
    let (ours, theirs, copies) = (cloud.stack(), cloud.stack(), cloud.stack());
    let policy_id = lend(&ours, &theirs);
    let original = ours.attribute(&format!("{HEADERS}.arn"));
    ours.destroy();

    let client = cloudfront(&cloud);
    let policy = call(client.get_cache_policy_config().id(policy_id).send());
    let comment = policy.cache_policy_config.unwrap().comment.unwrap();
    let tags = call(client.list_tags_for_resource().resource(&original).send()).tags;
    let config = cache_policy(&format!("comment = {comment:?}")) + &headers_function("one", "");
    copies.apply(
        &config
            .replace(r#"= "short""#, r#"= "copy""#)
            .replace(r#"= "headers""#, r#"= "copy""#),
    );
    call(
        client
            .tag_resource()
            .resource(original.replace("headers", "copy"))
            .set_tags(tags)
            .send(),
    );
    assert_eq!(marks(&cloud), 4);

    theirs.destroy();
    cloud.sweep();
    assert_eq!(held(&cloud).len(), 2);
    copies.assert_settled();
}

#[test]
fn what_cannot_hold_a_mark_fails_at_once_and_stays_in_state() {
    let log = r#"
resource "aws_cloudfront_realtime_log_config" "log" {
  name          = "log"
  sampling_rate = 1
  fields        = ["timestamp"]
  endpoint {
    stream_type = "Kinesis"
    kinesis_stream_config {
      role_arn   = "arn:aws:iam::123456789012:role/logs"
      stream_arn = "arn:aws:kinesis:us-east-1:123456789012:stream/logs"
    }
  }
}"#;
    let cloud = Cloud::start();
    let stack = cloud.stack();
    let uses = format!(
        "{USE_CACHE_POLICY}\nrealtime_log_config_arn = aws_cloudfront_realtime_log_config.log.arn"
    );
    let full = format!("comment = {:?}", "x".repeat(92));
    stack.apply(&(cache_policy(&full) + log + &site_with(&uses, "")));
    let failed = stack.apply_fails(&site(""));
    failed
        .says(&stack.attribute(&format!("{SITE}.id")))
        .says("create_before_destroy");
    failed
        .says("neither tags nor a comment")
        .says("too long to also hold a deletion mark");
    assert_eq!((stack.addresses().len(), marks(&cloud)), (3, 0));
}

#[test]
fn a_public_key_in_use_cannot_get_new_material_under_its_name() {
    let cloud = Cloud::start();
    let stack = cloud.stack();
    let config = |name: &str| {
        signers(&format!("name = {name:?}"))
            + &site("trusted_key_groups = [aws_cloudfront_key_group.g.id]")
    };
    stack.write("key.pem", FIRST_KEY);
    stack.apply(&config("signer"));
    stack.write("key.pem", SECOND_KEY);
    let failed = stack.apply_fails(&config("signer"));
    failed
        .says("material cannot change")
        .says(&stack.attribute(&format!("{SITE}.id")));

    stack.apply(&config("next-signer"));
    cloud.sweep();
    assert_eq!((held(&cloud).len(), marks(&cloud)), (3, 0));
}

/// A key group, and the key in `key.pem` with `extra` among its arguments.
fn signers(extra: &str) -> String {
    format!(
        r#"
resource "aws_cloudfront_public_key" "k" {{
  encoded_key = file("key.pem")
  {extra}
}}
resource "aws_cloudfront_key_group" "g" {{
  name  = "signers"
  items = [aws_cloudfront_public_key.k.id]
}}
"#
    )
}

/// Has a distribution of `theirs` use a function and a policy of `ours`. Gives the policy's id.
fn lend(ours: &Stack, theirs: &Stack) -> String {
    ours.apply(&(headers_function("one", "") + &cache_policy("")));
    let mut behavior = format!("{USE_CACHE_POLICY}{HEADERS_ASSOCIATION}");
    for reference in [format!("{HEADERS}.arn"), format!("{POLICY}.id")] {
        behavior = behavior.replace(&reference, &format!("{:?}", ours.attribute(&reference)));
    }
    theirs.apply(&site_with(&behavior, ""));
    ours.attribute(&format!("{POLICY}.id"))
}

/// How many objects hold the text of a mark.
fn marks(cloud: &Cloud) -> usize {
    cloud
        .objects()
        .values()
        .filter(|object| object.to_string().contains(MARK))
        .count()
}
