//! `aws_cloudfront_invalidation`.

use awsedge_rig::{Cloud, eventually};

use crate::configs::site_with;

#[test]
fn each_change_of_triggers_invalidates_once_and_waits() {
    let cloud = Cloud::with(&["invalidation=900"]);
    let stack = cloud.stack();
    let config = |release: &str| {
        site_with(
            r#"cache_policy_id = "658327ea-f89d-4fab-a63d-7e88639e58f6""#,
            "",
        ) + &format!(
            r#"resource "aws_cloudfront_invalidation" "all" {{
                  distribution_id = aws_cloudfront_distribution.site.id
                  paths           = ["/é b*"]
                  triggers        = {{ release = "{release}" }}
                }}"#
        )
    };
    let invalidations = |status: &str| {
        let id = stack.attribute("aws_cloudfront_distribution.site.id");
        let path = format!("/2020-05-31/distribution/{id}/invalidation");
        let all = cloud.call("cloudfront", "GET", &path, "").ok().body;
        all.matches(&format!("<Status>{status}")).count()
    };
    for (count, release) in [(1, "a"), (2, "b"), (3, "a"), (3, "a")] {
        cloud.inject("kind=drop_after&operation=CreateInvalidation&count=1");
        stack.apply(&config(release));
        assert_eq!([invalidations(""), invalidations("Completed")], [count; 2]);
    }

    cloud.clear_faults();
    cloud.set("invalidation=5000000");
    cloud.clear_calls();
    let mut running = stack.start_apply(&config("c"));
    let is_polled = || (cloud.calls().iter()).any(|call| call.operation == "GetInvalidation");
    eventually("the wait begins", is_polled);
    running.interrupt().finish();
    cloud.advance(5_000_000);
    stack.apply_again().says("1 changed");
    assert_eq!(invalidations(""), 4);
    stack.assert_settled();

    stack
        .plan_fails(&config("c").replace("/é", "é"))
        .says("starts with /");
}
