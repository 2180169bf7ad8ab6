//! Finishing deferred deletes: by command, by a later apply, and by a schedule.

use std::thread;

use awsedge_rig::{Cloud, Running, eventually};
use serde_json::json;

use super::deletes::{has_called, with_marked_function};
use super::{is_marked, live};
use crate::aws;
use crate::configs::{edge_site, function, role};

#[test]
fn the_command_says_what_is_marked_and_what_holds_it() {
    let cloud = Cloud::start();
    cloud.sweep().says("Nothing is marked");
    with_marked_function(&cloud);
    cloud
        .sweep()
        .says("waiting")
        .says("\"edge\"")
        .says("replicas remain");
    let dry_run = cloud.awsedge(&["sweep", "--dry-run"]).ok();
    assert_eq!(dry_run.text(), cloud.sweep().text());

    cloud.drain_replicas();
    cloud.clear_calls();
    cloud.awsedge(&["sweep", "--dry-run"]).ok().says("unused");
    cloud
        .awsedge(&["sweep", "--name", "other-*"])
        .ok()
        .says("Nothing named other-* is marked");
    assert_eq!(cloud.writes(), [""; 0]);

    let swept = cloud
        .awsedge(&["sweep", "--name", "ed*", "--json", "--region", "eu-west-1"])
        .ok()
        .json();
    let object = &swept["objects"][0];
    assert_eq!(
        (&object["name"], &object["status"], &swept["errors"]),
        (&json!("edge"), &json!("deleted"), &json!([]))
    );
    assert_eq!(cloud.functions(), [""; 0]);
    cloud
        .awsedge(&["sweep", "--name", "["])
        .failed()
        .says("--name");
}

#[test]
fn the_command_can_wait_for_replicas() {
    let cloud = Cloud::start();
    with_marked_function(&cloud);
    cloud.clear_calls();
    thread::scope(|scope| {
        scope.spawn(|| {
            eventually("a second round", || has_called(&cloud, "DeleteFunction", 2));
            cloud.drain_replicas();
        });
        cloud
            .awsedge(&["sweep", "--wait"])
            .ok()
            .says("Waiting for AWS")
            .says("deleted");
    });
    assert_eq!(cloud.functions(), [""; 0]);
}

#[test]
fn a_copied_mark_marks_nothing() {
    let cloud = Cloud::start();
    let stack = with_marked_function(&cloud);
    stack.apply(&(role() + &function("copy", "v1.zip", "")));
    let arn = stack.attribute("aws_lambda_function.fn.arn");
    aws::call(
        aws::lambda(&cloud)
            .tag_resource()
            .resource(arn)
            .set_tags(live(&cloud, "edge").tags)
            .send(),
    );
    cloud.drain_replicas();
    cloud.sweep();
    assert_eq!(cloud.functions(), ["copy"]);
}

#[test]
fn an_apply_sweeps_the_account_only_when_told_to() {
    let cloud = Cloud::start();
    let mut stack = with_marked_function(&cloud);
    cloud.drain_replicas();
    let other =
        |timeout: u32| role() + &function("other", "v1.zip", &format!("timeout = {timeout}"));

    stack.apply(&other(1));
    stack.set_env("AWSEDGE_SWEEP_ON_APPLY", "true");
    stack.plan(&other(2));
    assert_eq!(cloud.functions(), ["edge", "other"]);

    cloud.inject("kind=deny&operation=DeleteFunction");
    stack.apply(&other(2)).says("Cannot finish deleting");
    cloud
        .awsedge(&["sweep"])
        .failed()
        .says("lambda:DeleteFunction");
    cloud.clear_faults();

    // Without the tagging API it looks at each function.
    cloud.inject("kind=deny&operation=GetResources");
    stack
        .apply(&other(3))
        .says("Finished deferred deletes")
        .says("\"edge\"");
    assert_eq!(cloud.functions(), ["other"]);
}

#[test]
fn a_sweep_never_acts_on_a_mark_that_it_read_too_long_ago() {
    let cloud = Cloud::start();
    with_marked_function(&cloud);
    cloud.drain_replicas();
    cloud.clear_calls();
    // The third read is the one that a delete would follow.
    cloud.inject("kind=slow&operation=GetFunction&nth=3&seconds=4");
    let arn = "arn:aws:lambda:us-east-1:123456789012:function:edge";
    thread::scope(|scope| {
        scope.spawn(|| cloud.sweep());
        eventually("the sweep has read the mark", || {
            has_called(&cloud, "GetFunction", 3)
        });
        aws::call(
            aws::lambda(&cloud)
                .untag_resource()
                .resource(arn)
                .tag_keys("awsedge:delete")
                .send(),
        );
    });
    assert_eq!(cloud.functions(), ["edge"]);
}

#[test]
fn a_schedule_finishes_the_last_destroy_and_spares_a_revived_function() {
    let cloud = Cloud::with(&["replica_lifetime=86400"]);
    let (lasting, mut stack) = (cloud.stack(), cloud.stack());
    lasting.copy_example("cleanup-role", ".");
    lasting.apply_again();
    let cleanup = lasting.output("cleanup_role_arn");
    let config = edge_site("edge", "v1.zip", "");
    let schedules = || {
        cloud
            .objects()
            .keys()
            .filter(|arn| arn.contains(":schedule/"))
            .count()
    };

    stack.set_env("AWSEDGE_CLEANUP_ROLE_ARN", &cleanup);
    stack.apply(&config);
    stack.destroy().says("awsedge-delete-edge");
    // A revival by someone who knows of no schedule leaves it running.
    stack.unset_env("AWSEDGE_CLEANUP_ROLE_ARN");
    stack.apply(&(role() + &function("edge", "v1.zip", "")));
    cloud.advance(2 * 86_400);
    assert_eq!((schedules(), is_marked(&cloud, "edge")), (1, false));

    stack.set_env("AWSEDGE_CLEANUP_ROLE_ARN", &cleanup);
    stack.apply(&config);
    stack.destroy();
    assert!(is_marked(&cloud, "edge"));
    cloud.advance(2 * 86_400);
    assert_eq!(cloud.functions(), [""; 0]);
    cloud.advance(14 * 86_400);
    assert_eq!(schedules(), 0);

    stack.apply(&config);
    stack.destroy();
    cloud.awsedge(&["keep", "ed*"]).failed().says("--dry-run");
    assert_eq!(schedules(), 1);
    cloud.awsedge(&["keep", "edge"]).ok().says("kept");
    assert_eq!((schedules(), is_marked(&cloud, "edge")), (0, false));
}

#[test]
fn the_command_needs_no_region() {
    let cloud = Cloud::start();
    let mut sweep = cloud.command(&cloud.programs().join("awsedge"));
    sweep.arg("sweep").env_remove("AWS_REGION");
    Running::start(sweep)
        .finish()
        .ok()
        .says("Nothing is marked");
    let misspelt = cloud.awsedge(&["sweep", "--region", "Ireland"]);
    misspelt.failed().says("--region");
}
