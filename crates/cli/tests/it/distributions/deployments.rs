//! An apply ends when its own change is deployed, whatever happens on the way.

use aws_sdk_cloudfront::types::Distribution;
use awsedge_rig::{Cli, Cloud, Stack, eventually};

use super::{FOREVER, count_calls, held, site_and, site_id};
use crate::aws::{call, cloudfront};
use crate::configs::{HEADERS_ASSOCIATION, SITE, headers_function, site};

fn live(stack: &Stack) -> Distribution {
    let request = cloudfront(stack.cloud()).get_distribution();
    call(request.id(site_id(stack)).send())
        .distribution
        .unwrap()
}

fn wait_for_calls(cloud: &Cloud, operation: &str, count: usize) {
    eventually(operation, || count_calls(cloud, operation) >= count);
}

#[test]
fn a_read_that_still_shows_the_old_version_does_not_end_the_wait() {
    let cloud = Cloud::start();
    let stack = cloud.stack();
    stack.apply(&site(""));
    cloud.clear_calls();
    // The first two reads are the refresh and the one before the write.
    cloud.inject("kind=stale&operation=GetDistribution&nth=3&count=3");
    cloud.set("distribution_deploy=900");
    stack.apply(&site_and("comment = \"new\""));
    assert_eq!(live(&stack).status, "Deployed");
    stack.assert_settled();
}

#[test]
fn a_write_by_someone_else_during_the_wait_does_not_make_it_endless() {
    let cloud = Cloud::start();
    let stack = cloud.stack();
    stack.apply(&site(""));
    let id = site_id(&stack);
    cloud.set(&format!("distribution_deploy={FOREVER}"));
    let mut applying = stack.start_apply(&site_and("comment = \"ours\""));
    wait_for_calls(&cloud, "UpdateDistribution", 1);

    let client = cloudfront(&cloud);
    let current = call(client.get_distribution_config().id(&id).send());
    let same = (client.update_distribution().id(&id))
        .set_if_match(current.e_tag)
        .set_distribution_config(current.distribution_config);
    let theirs = call(same.send()).e_tag.unwrap();
    cloud.advance(FOREVER);
    applying.finish().ok();
    assert_eq!(stack.attribute(&format!("{SITE}.etag")), theirs);
}

#[test]
fn a_lost_create_finds_its_own_distribution_among_its_likes() {
    let cloud = Cloud::start();
    let other = cloud.stack();
    other.apply(&site(""));
    let stack = cloud.stack();
    cloud.inject("kind=drop_before&operation=CreateDistributionWithTags&count=1");
    cloud.inject("kind=drop_after&operation=CreateDistributionWithTags&count=2");
    stack.apply(&site(""));
    assert_ne!(site_id(&stack), site_id(&other));
    assert_eq!(cloud.objects().len(), 2);
}

#[test]
fn a_refused_update_is_not_saved_and_a_stale_etag_is_read_again() {
    let cloud = Cloud::start();
    let stack = cloud.stack();
    stack.apply(&site(""));
    let missing = "response_headers_policy_id = \"00000000-0000-0000-0000-000000000000\"";
    stack
        .apply_fails(&site(missing))
        .says("NoSuchResponseHeadersPolicy");
    assert_eq!(stack.changes(&site(missing)), [format!("update {SITE}")]);

    cloud.inject("kind=drop_after&operation=UpdateDistribution&count=1");
    stack.apply(&site_and("comment = \"new\""));
    assert_eq!(held(&stack, SITE).comment, "new");
    stack.assert_settled();
}

#[test]
fn an_interrupted_update_still_finishes_the_deletes_that_waited_for_it() {
    let cloud = Cloud::start();
    let stack = cloud.stack();
    stack.apply(&(headers_function("one", "") + &site(HEADERS_ASSOCIATION)));
    cloud.set(&format!("distribution_deploy={FOREVER}"));
    let mut applying = stack.start_apply(&site(""));
    wait_for_calls(&cloud, "UpdateDistribution", 1);
    applying.interrupt().finish().failed();

    let mut resuming = stack.start_apply(&site(""));
    resuming.wait_for("Modifying...");
    let reads = count_calls(&cloud, "GetDistribution");
    wait_for_calls(&cloud, "GetDistribution", reads + 6);
    cloud.advance(FOREVER);
    resuming.finish().ok().says("Finished deferred deletes");
    assert_eq!(count_calls(&cloud, "UpdateDistribution"), 1);
    assert_eq!(cloud.objects().len(), 1);
}

#[test]
fn without_waiting_an_apply_ends_at_once_and_a_destroy_still_finishes() {
    let cloud = Cloud::with(&[&format!("distribution_deploy={FOREVER}")]);
    let stack = cloud.stack();
    stack.apply(&site_and("wait_for_deployment = false"));
    assert_eq!(live(&stack).status, "InProgress");

    stack.write(
        "main.tf",
        site_and("wait_for_deployment = false\n tags = { a = \"b\" }"),
    );
    stack.planned(&[]);
    cloud.advance(FOREVER);
    stack.run(&["apply", "plan.bin"]).ok();
    assert_eq!(count_calls(&cloud, "UpdateDistribution"), 0);

    for setting in [
        "distribution_deploy=240",
        "disable_lag=120",
        "delete_lag=120",
    ] {
        cloud.set(setting);
    }
    stack.destroy();
    cloud.assert_empty();
}

#[test]
fn many_waiters_share_one_listing() {
    const COUNT: usize = 25;
    let cloud = Cloud::with(&[&format!("distribution_deploy={FOREVER}")]);
    let stack = cloud.stack();
    stack.write("main.tf", site_and(&format!("count = {COUNT}")));
    let mut applying = stack.start(&["apply", "-auto-approve", "-parallelism=50"]);
    wait_for_calls(&cloud, "CreateDistributionWithTags", COUNT);
    // By the third listing, the reads that were queued before the crowd formed have been made.
    cloud.clear_calls();
    wait_for_calls(&cloud, "ListDistributions", 3);
    cloud.clear_calls();
    wait_for_calls(&cloud, "ListDistributions", 2);
    assert_eq!(count_calls(&cloud, "GetDistribution"), 0);
    cloud.advance(FOREVER);
    applying.finish().ok();
}

#[test]
fn an_invalidation_is_made_once_and_waited_for_and_a_query_lists_the_site() {
    let cloud = Cloud::with(&["invalidation=300"]);
    let stack = cloud.stack_with(Cli::terraform());
    let action = r#"
action "aws_cloudfront_create_invalidation" "all" {
  config {
    distribution_id = aws_cloudfront_distribution.site.id
    paths           = ["/a&b/*", "/index.html"]
  }
}"#;
    stack.apply(&(site("") + action));
    cloud.inject("kind=drop_after&operation=CreateInvalidation&count=1");
    let invoke = "-invoke=action.aws_cloudfront_create_invalidation.all";
    stack.run(&["apply", "-auto-approve", invoke]).ok();
    let (client, id) = (cloudfront(&cloud), site_id(&stack));
    let listed = call(client.list_invalidations().distribution_id(&id).send());
    let made = listed.invalidation_list.unwrap().items.unwrap();
    assert_eq!(
        Vec::from_iter(made.iter().map(|x| x.status())),
        ["Completed"]
    );

    let query = "list \"aws_cloudfront_distribution\" \"all\" {\n provider = aws\n}\n";
    stack.write("all.tfquery.hcl", query);
    stack.run(&["query"]).ok().says(&format!("id={id}"));
}
