//! Aliases and provisioned concurrency, when a version changes.

use awsedge_rig::{Cloud, Stack, check_each, eventually, watching};
use serde_json::{Value, json};

use super::base;
use crate::configs::{ALIAS, WARM, alias, function, role, warm};

const ALIAS_PATH: &str = "/2015-03-31/functions/fn/aliases/live";
const FOREVER: u64 = 1_000_000;

#[test]
fn a_moved_alias_serves_only_when_warm_and_its_weight_is_no_drift() {
    let cloud = Cloud::start();
    let stack = cloud.stack();
    stack.apply(&warm_alias("v1.zip"));

    cloud.set(&format!("concurrency_warmup={FOREVER}"));
    let mut moving = stack.start_apply(&warm_alias("v2.zip"));
    eventually("AWS holds the alias back", || {
        weights(&cloud) == json!({"1": 1.0})
    });
    moving.interrupt().finish();
    assert_eq!(stack.state(ALIAS)["routing_config"], json!([]));
    assert_eq!(stack.planned(&[]).drift(), [""; 0]);
    assert_eq!(stack.planned(&[]).changes(), [format!("update {ALIAS}")]);

    let mut resumed = stack.start_apply(&warm_alias("v2.zip"));
    resumed.wait_for(&format!("{ALIAS}: Modifying"));
    assert_eq!(served_by(&cloud), "1");
    assert!(!resumed.has_ended());
    cloud.advance(FOREVER);
    resumed.finish().ok();
    assert_eq!(served_by(&cloud), "2");
    stack.assert_settled();
}

#[test]
fn a_broken_release_goes_back_however_aws_lets_it() {
    check_each(&["rollback", "empty_routing", "delete"], |cure| {
        let cloud = Cloud::with(&[&format!("stuck_weight_cleared_by={cure}")]);
        let stack = cloud.stack();
        stack.apply(&warm_alias("v1.zip"));
        (stack.apply_fails(&warm_alias("broken.zip")))
            .says("FUNCTION_ERROR_INIT_FAILURE")
            .says("/aws/lambda/fn")
            .says("back on version 1");
        assert_eq!(stack.state(ALIAS)["function_version"], "1");
        assert_eq!(
            (served_by(&cloud), weights(&cloud)),
            ("1".into(), Value::Null)
        );
        assert_eq!(ready(&cloud), ["live"]);

        stack.apply(&warm_alias("v2.zip"));
        assert_eq!(served_by(&cloud), "3");
        stack.assert_no_changes();
    });
}

#[test]
fn a_failure_that_aws_is_slow_to_show_is_not_missed() {
    let cloud = Cloud::with(&[
        "repoint_weight_delay=100",
        "repoint_status_delay=100",
        "concurrency_warmup=300",
    ]);
    let stack = cloud.stack();
    stack.apply(&warm_alias("v1.zip"));
    stack
        .apply_fails(&warm_alias("broken.zip"))
        .says("FUNCTION_ERROR_INIT_FAILURE");
    assert_eq!(stack.state(ALIAS)["function_version"], "1");
}

#[test]
fn an_alias_that_another_tool_left_stuck_recovers() {
    let cloud = Cloud::start();
    let stack = cloud.stack();
    let config = |zip, version| base(zip) + &routed(version, "") + &warm("");
    stack.apply(&config("v1.zip", "1"));
    stack.apply(&config("broken.zip", "1"));
    let stick = || {
        cloud
            .call("lambda", "PUT", ALIAS_PATH, r#"{"FunctionVersion": "2"}"#)
            .ok();
        eventually("the warm-up fails", || {
            capacities(&cloud)[0]["Status"] == "FAILED"
        });
    };

    for (zip, version) in [("broken.zip", "1"), ("v2.zip", "3")] {
        stick();
        stack.apply(&config(zip, version));
        assert_eq!(
            (served_by(&cloud), weights(&cloud)),
            (version.into(), Value::Null)
        );
        assert_eq!(ready(&cloud), ["live"]);
        stack.assert_no_changes();
    }
}

#[test]
fn canary_weights_and_concurrency_work_in_any_order() {
    let cloud = Cloud::start();
    let stack = cloud.stack();
    stack.apply(&base("v1.zip"));
    for (version, weight, count) in [
        ("1", Some(0.1), 2),
        ("1", Some(0.5), 3),
        ("1", None, 2),
        ("1", Some(1.0), 2),
        ("2", None, 1),
    ] {
        let routing = weight.map_or(String::new(), |weight| {
            format!(r#"routing_config {{ additional_version_weights = {{ "2" = {weight} }} }}"#)
        });
        let concurrency = warm("").replace("= 2", &format!("= {count}"));
        stack.apply(&(base("v2.zip") + &routed(version, &routing) + &concurrency));
        assert_eq!(weights(&cloud)["2"].as_f64(), weight);
        assert_eq!(ready(&cloud), ["live"]);
        assert_eq!(
            capacities(&cloud)[0]["RequestedProvisionedConcurrentExecutions"],
            count
        );
        stack.assert_settled();
    }
}

#[test]
fn concurrency_follows_a_version_with_no_gap_and_stays_if_it_is_broken() {
    let cloud = Cloud::start();
    let stack = cloud.stack();
    stack.apply(&warm_version("v1.zip", ""));
    let mut seen = watching(
        || ready(&cloud).is_empty(),
        || {
            stack
                .apply_fails(&warm_version("broken.zip", ""))
                .says("stays on fn:1");
            assert_holds(&stack, "1");
            stack.apply(&warm_version("v2.zip", ""));
        },
    );
    seen.dedup();
    assert_eq!(seen, [false]);
    assert_holds(&stack, "3");
    stack.assert_settled();
}

#[test]
fn a_timed_out_move_keeps_the_old_version_warm_until_a_later_apply() {
    let cloud = Cloud::start();
    let stack = cloud.stack();
    stack.apply(&warm_version("v1.zip", ""));
    cloud.set(&format!("concurrency_warmup={FOREVER}"));
    let hurried = warm_version("v2.zip", "").replace(
        "executions = 2",
        "executions = 2\ntimeouts { update = \"1s\" }",
    );
    stack.apply_fails(&hurried).says("IN_PROGRESS");
    assert_eq!(ready(&cloud), ["1"]);

    cloud.advance(FOREVER);
    cloud.clear_calls();
    stack.apply_again();
    assert_eq!(cloud.writes(), ["DeleteProvisionedConcurrencyConfig"]);
    assert_holds(&stack, "2");
}

#[test]
fn a_version_that_another_resource_takes_over_stays_warm() {
    let cloud = Cloud::start();
    let stack = cloud.stack();
    let both = |first: u32| {
        let each = warm("count = 2").replace(
            "aws_lambda_alias.live.name",
            &format!("{first} + count.index"),
        );
        role() + &function("fn", "v1.zip", "timeout = 9") + &each
    };
    for zip in ["v1.zip", "v2.zip"] {
        stack.apply(&base(zip));
    }
    stack.apply(&(role() + &function("fn", "v1.zip", "timeout = 9")));
    stack.apply(&both(1));
    stack.apply(&both(2));
    assert_eq!(ready(&cloud), ["2", "3"]);
    stack.assert_settled();
}

#[test]
fn with_no_room_for_both_it_says_so_and_releases_first() {
    let cloud = Cloud::start();
    let stack = cloud.stack();
    let config = |zip| warm_version(zip, "reserved_concurrent_executions = 3");
    stack.apply(&config("v1.zip"));
    stack
        .apply(&config("v2.zip"))
        .says("fn:1 is released first");
    assert_holds(&stack, "2");

    let too_many = config("v1.zip").replace(
        "provisioned_concurrent_executions = 2",
        "provisioned_concurrent_executions = 4",
    );
    stack
        .apply_fails(&too_many)
        .says("Raise the function's reserved");
    assert_holds(&stack, "2");
}

#[test]
fn what_aws_would_refuse_is_refused_at_plan() {
    let weighted = routed(
        "1",
        r#"routing_config { additional_version_weights = { "1" = 0.5 } }"#,
    );
    let unpublished = warm("").replace("aws_lambda_alias.live.name", "\"$LATEST\"");
    (Cloud::start()
        .stack()
        .plan_fails(&(base("v1.zip") + &weighted + &unpublished)))
    .says("cannot keep $LATEST warm")
    .says("the version that function_version names");
}

fn warm_alias(zip: &str) -> String {
    base(zip) + &alias() + &warm("")
}

fn warm_version(zip: &str, function_arguments: &str) -> String {
    let concurrency = warm("").replace(
        "aws_lambda_alias.live.name",
        "aws_lambda_function.fn.version",
    );
    role() + &function("fn", zip, function_arguments) + &concurrency
}

/// The alias at a fixed version, with `extra` among its arguments.
fn routed(version: &str, extra: &str) -> String {
    alias().replace(
        "aws_lambda_function.fn.version",
        &format!("{version:?}\n{extra}"),
    )
}

/// AWS and state both have provisioned concurrency on this qualifier, and no other.
#[track_caller]
fn assert_holds(stack: &Stack, qualifier: &str) {
    assert_eq!(stack.state(WARM)["id"], format!("fn,{qualifier}"));
    assert_eq!(ready(stack.cloud()), [qualifier]);
    assert_eq!(capacities(stack.cloud()).len(), 1);
}

fn served_by(cloud: &Cloud) -> String {
    cloud
        .invoke("fn:live")
        .ok()
        .header("x-amz-executed-version")
        .to_owned()
}

fn weights(cloud: &Cloud) -> Value {
    let alias = cloud.call("lambda", "GET", ALIAS_PATH, "").ok().json();
    alias["RoutingConfig"]["AdditionalVersionWeights"].clone()
}

fn capacities(cloud: &Cloud) -> Vec<Value> {
    let path = "/2019-09-30/functions/fn/provisioned-concurrency?List=ALL";
    let listed = cloud.call("lambda", "GET", path, "").ok().json();
    listed["ProvisionedConcurrencyConfigs"]
        .as_array()
        .unwrap()
        .clone()
}

/// The qualifiers that are warm.
fn ready(cloud: &Cloud) -> Vec<String> {
    let ready = capacities(cloud)
        .into_iter()
        .filter(|each| each["Status"] == "READY");
    let qualifier =
        |each: Value| Some(each["FunctionArn"].as_str()?.rsplit(':').next()?.to_owned());
    ready.filter_map(qualifier).collect()
}
