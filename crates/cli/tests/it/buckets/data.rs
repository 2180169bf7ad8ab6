//! A bucket holds data, so nothing clever happens to it.

use awsedge_rig::{Cli, Cloud};
use serde_json::json;

use super::{bucket, count, held, setting};

#[test]
fn a_create_takes_over_no_bucket_but_the_one_that_its_lost_call_made() {
    let cloud = Cloud::start();
    let (stack, rival) = (cloud.stack(), cloud.stack());
    cloud.inject("kind=drop_after&operation=CreateBucket&count=1");
    stack.apply(&bucket(""));
    assert_eq!(count(&cloud, "CreateBucket"), 1);

    // In us-east-1, CreateBucket would succeed.
    cloud.clear_calls();
    rival.apply_fails(&bucket("")).says("import it");
    cloud.inject("kind=deny&operation=HeadBucket&count=1");
    rival.apply_fails(&bucket("")).says("s3:ListBucket");
    assert_eq!((cloud.writes(), rival.addresses()), (vec![], vec![]));

    let twins = bucket("count = 2").replace("= \"site\"", "= \"twin\"");
    rival.apply_fails(&twins).says("import it");
    assert_eq!(rival.addresses().len(), 1);
    let misnamed = twins.replace("twin", "My_Site");
    rival.plan_fails(&misnamed).says("lower-case");
}

#[test]
fn only_force_destroy_deletes_what_a_bucket_holds() {
    let cloud = Cloud::start();
    let stack = cloud.stack();
    let locked = "object_lock_enabled = true";
    stack.apply(&bucket(locked));
    let hold = [
        ("x-amz-object-lock-legal-hold", "ON"),
        ("Content-MD5", "1B2M2Y8AsgTpgAmY7PhCfg=="),
    ];
    cloud.call_with("s3", "PUT", "/site/held", &hold, "").ok();
    let odd = [
        "bell%07",
        "a%2Bb%20c",
        "%3C%26%3E",
        "line%0D%0A",
        "100%25",
        "%C3%A9",
    ];
    for key in odd.into_iter().chain(["page"; 1100]) {
        cloud
            .call("s3", "PUT", &format!("/site/{key}"), "text")
            .ok();
    }
    cloud.call("s3", "DELETE", "/site/page", "").ok();

    let before = cloud.objects();
    stack
        .run(&["destroy", "-auto-approve"])
        .failed()
        .says("force_destroy");
    assert_eq!(cloud.objects(), before);
    stack.assert_no_changes();

    stack.apply(&bucket(&format!("{locked}\nforce_destroy = true")));
    cloud.clear_calls();
    stack.destroy();
    cloud.assert_empty();
    assert_eq!(count(&cloud, "DeleteObjects"), 2);
    // The two that XML cannot hold, and the one on hold twice.
    assert_eq!(count(&cloud, "DeleteObject"), 4);
}

#[test]
fn tags_keep_those_of_others_whichever_calls_are_allowed() {
    let cloud = Cloud::start();
    let mut stack = cloud.stack();
    stack.set_env("TF_AWS_IGNORE_TAGS_KEYS", "cost");
    stack.apply(&bucket(r#"tags = { a = "1", b = "2", cost = "9" }"#));
    stack.apply(&bucket(r#"tags = { a = "3", "c d" = "" }"#));
    assert_eq!(
        held(&cloud)["Tags"],
        json!({"a": "3", "c d": "", "cost": "9"})
    );
    assert_eq!(count(&cloud, "TagResource"), 0);

    for operation in ["GetBucketTagging", "PutBucketTagging"] {
        cloud.inject(&format!("kind=deny&operation={operation}"));
    }
    stack.apply(&bucket(r#"tags = { a = "4", "e/f" = "é" }"#));
    assert_eq!(
        held(&cloud)["Tags"],
        json!({"a": "4", "cost": "9", "e/f": "é"})
    );
    stack.assert_settled();
    cloud.inject("kind=deny&operation=TagResource");
    stack
        .apply_fails(&bucket(r#"tags = { a = "5" }"#))
        .says("s3:PutBucketTagging");
}

#[test]
fn a_query_finds_the_buckets_that_have_a_setting() {
    let stack = Cloud::start().stack_with(Cli::terraform());
    let rule = "rule {\n id = \"old\"\n status = \"Enabled\"\n expiration { days = 1 }\n}";
    stack.apply(&(bucket("") + &setting("lifecycle_configuration", rule)));
    stack.cloud().make_bucket("plain");
    let query = |kind: &str| {
        let list =
            format!("list \"{kind}\" \"all\" {{\nprovider = aws\ninclude_resource = true\n}}");
        stack.write("all.tfquery.hcl", list);
        stack.run(&["query"]).ok()
    };
    query("aws_s3_bucket")
        .says("bucket=site")
        .says("bucket=plain");
    query("aws_s3_bucket_lifecycle_configuration")
        .says("bucket=site")
        .never_says("plain");
}

#[test]
fn an_upload_needs_a_key_and_its_buckets_region() {
    for region in ["eu-west-1", "ap-east-1"] {
        let stack = Cloud::start().stack();
        let there = format!("region = \"{region}\"");
        let with = |kind: &str, body: &str| {
            let block = format!("bucket = aws_s3_bucket.site.id\n{body}");
            bucket(&there) + &format!("resource \"aws_s3_{kind}\" \"it\" {{\n{block}\n}}\n")
        };
        stack.write("public/page", "text");
        (stack.plan_fails(&with("object", "key = \"//\""))).says("must name an object");
        (stack.apply_fails(&with("object", "key = \"page\""))).says("Set region");
        (stack.apply_fails(&with("folder", "source = \"public\""))).says("Set region");
        stack.apply(&with("object", &format!("key = \"page\"\n{there}")));
    }
}

#[test]
fn a_bucket_may_be_named_after_its_site() {
    let stack = Cloud::start().stack();
    stack.apply(&bucket("").replace("= \"site\"", "= \"www.example.com\""));
    let objects = stack.cloud().objects();
    assert!(objects.contains_key("arn:aws:s3:::www.example.com"));
}
