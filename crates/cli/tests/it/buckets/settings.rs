//! A bucket's settings apply in one go, in any order, however S3's reads lag.

use awsedge_rig::{Cloud, eventually};

use super::{bucket, count, held, setting};

fn policy(principal: &str) -> String {
    let statement = format!(
        r#"{{ Effect = "Allow", Principal = {principal}, Action = ["s3:GetObject", "s3:GetObjectVersion"], Resource = "arn:aws:s3:::site/*" }}"#
    );
    setting(
        "policy",
        &format!(r#"policy = jsonencode({{ Version = "2012-10-17", Statement = [{statement}] }})"#),
    )
}

fn ownership(whose: &str) -> String {
    setting(
        "ownership_controls",
        &format!("rule {{ object_ownership = \"{whose}\" }}"),
    )
}

fn access_block(is_on: bool) -> String {
    setting(
        "public_access_block",
        &format!("block_public_acls = {is_on}\nblock_public_policy = {is_on}"),
    )
}

fn acl(canned: &str) -> String {
    setting("acl", &format!("acl = \"{canned}\""))
}

fn lifecycle(days: u32) -> String {
    let rule = format!(
        "rule {{\n id = \"old\"\n status = \"Enabled\"\n expiration {{ days = {days} }}\n}}"
    );
    setting("lifecycle_configuration", &rule)
}

fn refusals(cloud: &Cloud, code: &str) -> usize {
    cloud
        .calls()
        .iter()
        .filter(|call| call.error == code)
        .count()
}

/// Holds a setting back until there is a file of this name.
fn late(setting: String, name: &str) -> String {
    let delay = format!(
        "resource \"terraform_data\" \"{name}\" {{\n provisioner \"local-exec\" {{ command = \"until [ -e {name} ]; do sleep 0.05; done\" }}\n}}\n"
    );
    delay
        + &setting.replacen(
            "{\n",
            &format!("{{\n depends_on = [terraform_data.{name}]\n"),
            1,
        )
}

/// TF#31363, TF#30951, TF#28353, TF#33478
#[test]
fn each_waits_for_the_one_in_its_way() {
    let cloud = Cloud::with(&[
        "access_block_lag=60",
        "bucket_create_lag=60",
        "bucket_write_overlap_ms=50",
    ]);
    let stack = cloud.stack();
    let guards = late(access_block(false), "a") + &late(ownership("ObjectWriter"), "b");
    let mut apply =
        stack.start_apply(&(bucket("") + &policy("\"*\"") + &acl("public-read") + &guards));
    let once_refused = |code: &str, times: usize, file: &str| {
        eventually(code, || refusals(&cloud, code) >= times);
        stack.write(file, "");
    };
    once_refused("AccessControlListNotSupported", 1, "b");
    once_refused("AccessDenied", 2, "a");
    apply.finish().ok();
    assert!(held(&cloud)["Acl"].to_string().contains("AllUsers"));
    assert_eq!(held(&cloud)["Policy"]["Statement"][0]["Principal"], "*");
    assert_eq!(refusals(&cloud, "AccessControlListNotSupported"), 1);
    stack.assert_no_changes();

    let private = late(acl("private"), "c") + &ownership("BucketOwnerEnforced");
    let mut apply = stack.start_apply(&(bucket("") + &private + &access_block(true)));
    once_refused("InvalidBucketAclWithObjectOwnership", 1, "c");
    apply.finish().ok();
    assert_eq!(held(&cloud)["Ownership"], "BucketOwnerEnforced");
    assert_eq!(refusals(&cloud, "InvalidBucketAclWithObjectOwnership"), 1);
    assert_eq!(refusals(&cloud, "OperationAborted"), 0);
    stack.destroy();
    cloud.assert_empty();
}

#[test]
fn the_one_in_the_way_is_named_when_it_stays() {
    let stack = Cloud::start().stack();
    let guards = access_block(true) + &ownership("BucketOwnerEnforced");
    (stack.apply_fails(&(bucket("") + &policy("\"*\"") + &acl("public-read") + &guards)))
        .says("aws_s3_bucket_public_access_block")
        .says("aws_s3_bucket_ownership_controls")
        .never_says("Allow s3:")
        .never_says("still so after");
}

/// TF#355, TF#10158
#[test]
fn a_policy_keeps_its_spelling_until_its_meaning_changes() {
    let cloud = Cloud::with(&["policy_rewrites=all", "identity_propagation=100"]);
    let stack = cloud.stack();
    let identities = r#"
resource "aws_cloudfront_origin_access_identity" "it" { count = 3 }
data "aws_canonical_user_id" "me" {}
locals { it = aws_cloudfront_origin_access_identity.it }
"#;
    let config = |user: u8| {
        let users =
            format!("[local.it[{user}].s3_canonical_user_id, data.aws_canonical_user_id.me.id]");
        bucket("")
            + identities
            + &policy(&format!(
                "{{ CanonicalUser = {users}, AWS = [local.it[2].iam_arn, \"210987654321\"] }}"
            ))
    };
    stack.apply(&config(0)).never_says("Warning");
    let first = held(&cloud)["Policy"].to_string();
    stack.apply(&config(1)).never_says("Warning");
    cloud.set("identity_spelling=underscores");
    stack.assert_no_changes();
    cloud.call("s3", "PUT", "/site?policy", &first).ok();
    assert_eq!(
        stack.changes(&config(1)),
        ["update aws_s3_bucket_policy.site"]
    );
}

/// TF#25939, TF#41764
#[test]
fn reads_that_lag_are_neither_drift_nor_a_reason_to_return_early() {
    let cloud = Cloud::with(&["bucket_setting_lag=300"]);
    let stack = cloud.stack();
    let config = |days: u32, origin: &str, versioning: &str| {
        let cors = format!(
            "cors_rule {{\n allowed_methods = [\"GET\"]\n allowed_origins = [\"{origin}\"]\n}}"
        );
        bucket(&format!("tags = {{ days = {days} }}\n{cors}"))
            + &lifecycle(days)
            + &access_block(days > 1)
            + &setting(
                "versioning",
                &format!("versioning_configuration {{ status = \"{versioning}\" }}"),
            )
    };
    stack
        .apply(&config(1, "a", "Enabled"))
        .never_says("does not hold");
    assert!(
        cloud
            .call("s3", "GET", "/site?lifecycle", "")
            .ok()
            .body
            .contains("<Days>1<")
    );

    // From here on they lag for good, now and then.
    cloud.advance(1_000_000);
    cloud.set("bucket_setting_lag=900000");
    cloud.set("read_lag_percent=50");
    stack
        .apply(&config(2, "b", "Suspended"))
        .never_says("does not hold");
    (0..3).for_each(|_| stack.assert_no_changes());
}

/// TF#501, TF#23951, TF#41199
#[test]
fn another_writers_rules_are_shown() {
    let cloud = Cloud::start();
    let stack = cloud.stack();
    stack
        .apply(&(bucket("") + &lifecycle(30) + &access_block(false)))
        .never_says("Warning");
    let theirs = |days| lifecycle(days).replace("aws_s3_bucket.site.id", "\"site\"");
    cloud.stack().apply(&theirs(30)).never_says("Warning");
    cloud.clear_calls();
    let overwrite = cloud.stack().apply(&theirs(7));
    overwrite
        .says("overwrote the bucket's lifecycle")
        .says(r#""days":30"#);
    assert_eq!(count(&cloud, "GetBucketLifecycleConfiguration"), 2);
    assert_eq!(
        stack.planned(&[]).changes(),
        ["update aws_s3_bucket_lifecycle_configuration.site"]
    );
}

#[test]
fn a_setting_leaves_in_the_same_apply_that_retags_its_bucket() {
    let stack = Cloud::start().stack();
    let versioning = |status| {
        setting(
            "versioning",
            &format!("versioning_configuration {{ status = \"{status}\" }}"),
        )
    };
    stack.apply(&(bucket("") + &lifecycle(1) + &versioning("Enabled")));
    stack
        .plan_fails(&(bucket("") + &versioning("Disabled")))
        .says("Suspended");
    stack
        .apply(&bucket("tags = { a = 1 }"))
        .never_says("Warning");
    let held = held(stack.cloud());
    assert!(held["Lifecycle"].is_null() && held["Versioning"] == "Suspended");
}

#[test]
fn a_log_key_format_is_sent_even_if_it_is_the_default() {
    let stack = Cloud::start().stack();
    let logging = |format: &str| {
        let target = "target_bucket = aws_s3_bucket.site.id\ntarget_prefix = \"log/\"";
        bucket("") + &setting("logging", &format!("{target}\n{format}"))
    };
    for format in ["", "target_object_key_format {\nsimple_prefix {}\n}", ""] {
        stack.apply(&logging(format)).never_says("Warning");
        let sent = held(stack.cloud())["Logging"].to_string();
        assert_eq!(sent.contains("SimplePrefix"), !format.is_empty(), "{sent}");
    }
}
