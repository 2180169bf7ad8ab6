//! After `kill -9`, the next apply finishes the work, and makes nothing twice.

use std::fs;

use awsedge_rig::{Cloud, Stack, check_each, eventually};

use super::tenants::{TEMPLATE_ID, group, template, tenant};
use super::{FOREVER, count_calls, site_and, site_id, vpc_origin};
use crate::configs::{DOMAIN, HEADERS_ASSOCIATION, SITE, headers_function, site};

const CREATE: &str = "CreateDistributionWithTags";
const IDENTITY: &str = r#"resource "aws_cloudfront_origin_access_identity" "it" { comment = "a" }"#;
const PUBLIC_KEY: &str =
    r#"resource "aws_cloudfront_public_key" "it" { encoded_key = file("key.pem") }"#;

/// AWS carries out `operation`, and the apply dies without hearing so.
fn kill_at(stack: &Stack, config: &str, operation: &str) {
    let cloud = stack.cloud();
    cloud.clear_calls();
    cloud.inject(&format!("kind=slow&operation={operation}&seconds=60"));
    let mut applying = stack.start_apply(config);
    eventually(operation, || count_calls(cloud, operation) > 0);
    applying.kill().finish();
    cloud.clear_faults();
}

/// Applies again, and lets the rollout end only once that apply is seen to poll with `read`.
fn assert_awaited(stack: &Stack, config: &str, started: &str, read: &str) {
    let cloud = stack.cloud();
    let mut applying = stack.start_apply(config);
    applying.wait_for(started);
    cloud.clear_calls();
    eventually(read, || {
        count_calls(cloud, read) >= 6 || applying.has_ended()
    });
    assert!(!applying.has_ended(), "{}", applying.finish());
    cloud.advance(FOREVER);
    applying.finish().ok();
    assert_eq!(cloud.writes(), [""; 0]);
    stack.assert_no_changes();
}

fn slow_down(cloud: &Cloud) {
    for setting in ["distribution_deploy", "network_deploy", "function_publish"] {
        cloud.set(&format!("{setting}={FOREVER}"));
    }
}

#[test]
fn a_rollout_that_a_killed_update_began_is_awaited() {
    let shop = |extra| template() + &tenant(TEMPLATE_ID, extra);
    let served = |mark| headers_function(mark, "") + &site(HEADERS_ASSOCIATION);
    let with_ipv6 = group("edge").replace("{ name", "{\nipv6_enabled = true\nname");
    let changes = [
        ("Distribution", site(""), site_and("comment = \"new\"")),
        ("DistributionTenant", shop(""), shop("enabled = false")),
        (
            "ConnectionGroup",
            group("edge"),
            with_ipv6.replace(" }", "\n}"),
        ),
        ("VpcOrigin", vpc_origin(80), vpc_origin(8080)),
        ("Function", served("one"), served("two")),
    ];
    check_each(&changes.each_ref().map(|each| each.0), |noun| {
        let (_, before, after) = changes.iter().find(|each| each.0 == *noun).unwrap();
        let stack = Cloud::start().stack();
        stack.apply(before);
        slow_down(stack.cloud());
        let (write, read) = match *noun {
            "Function" => ("Publish", "Describe"),
            _ => ("Update", "Get"),
        };
        kill_at(&stack, after, &format!("{write}{noun}"));
        assert_awaited(&stack, after, "Modifying...", &format!("{read}{noun}"));
    });
}

#[test]
fn a_rollout_that_has_ended_plans_nothing_though_a_refresh_saved_it() {
    let stack = Cloud::start().stack();
    stack.apply(&site(""));
    slow_down(stack.cloud());
    kill_at(&stack, &site_and("comment = \"new\""), "UpdateDistribution");
    stack.run(&["apply", "-refresh-only", "-auto-approve"]).ok();
    stack.cloud().advance(FOREVER);
    stack.assert_no_changes();
}

#[test]
fn code_that_a_killed_apply_wrote_is_published() {
    let stack = Cloud::start().stack();
    let config = |mark| headers_function(mark, "") + &site(HEADERS_ASSOCIATION);
    stack.apply(&config("one"));
    kill_at(&stack, &config("two"), "UpdateFunction");
    stack.apply_again();
    let reply = stack.cloud().view(&stack.attribute(DOMAIN));
    assert_eq!(reply.header("x-mark"), "two");
    stack.assert_no_changes();
}

#[test]
fn what_a_killed_create_made_is_adopted_and_another_stacks_like_is_not() {
    let configs = [site(""), template(), IDENTITY.into(), PUBLIC_KEY.into()];
    check_each(&configs, |config| {
        let operation = match config.as_str() {
            IDENTITY => "CreateCloudFrontOriginAccessIdentity",
            PUBLIC_KEY => "CreatePublicKey",
            _ => CREATE,
        };
        let cloud = Cloud::start();
        let (ours, theirs) = (cloud.stack(), cloud.stack());
        for stack in [&ours, &theirs] {
            stack.write("key.pem", include_str!("../cloudfront_parts/first.pem"));
        }
        kill_at(&ours, config, operation);
        theirs.apply(config).says("terraform import");
        ours.apply(config).never_says("Warning");
        let id = |stack: &Stack| stack.attribute(&format!("{}.id", stack.addresses()[0]));
        assert_ne!(id(&ours), id(&theirs));
        assert_eq!(cloud.objects().len(), 2);
    });
}

#[test]
fn a_create_that_was_killed_while_it_waited_is_taken_up() {
    check_each(&["GetDistribution", "GetVpcOrigin"], |read| {
        let config = &match *read {
            "GetVpcOrigin" => vpc_origin(80),
            _ => site(""),
        };
        let stack = Cloud::start().stack();
        slow_down(stack.cloud());
        kill_at(&stack, config, read);
        assert_awaited(&stack, config, "Creating...", read);
        assert_eq!(stack.cloud().objects().len(), 1);
    });
}

#[test]
fn a_distribution_that_cannot_be_adopted_is_named_with_its_import_line() {
    check_each(&["a fresh runner", "another configuration"], |cause| {
        let stack = Cloud::start().stack();
        kill_at(&stack, &site(""), CREATE);
        let (arn, _) = stack.cloud().objects().pop_first().unwrap();
        let run = if *cause == "a fresh runner" {
            fs::remove_dir_all(stack.folder().join(".terraform")).unwrap();
            stack.init();
            stack.apply(&site(""))
        } else {
            stack.apply(&site_and("comment = \"other\""))
        };
        let id = arn.rsplit('/').next().unwrap();
        run.says(&format!("import aws_cloudfront_distribution.NAME {id}"));
    });
}

#[test]
fn distributions_that_are_meant_to_be_alike_are_made_without_a_word() {
    let stack = Cloud::start().stack();
    let likes = |count| {
        site_and(&format!(
            "count = {count}\nlifecycle {{ create_before_destroy = true }}"
        ))
    };
    stack.apply(&likes(2)).never_says("Warning");
    stack.apply(&likes(3)).never_says("Warning");
    let replaced = stack.try_apply(&likes(3), &[&format!("-replace={SITE}[0]")]);
    replaced.ok().never_says("Warning");
    assert_eq!(stack.cloud().objects().len(), 3);
}

#[test]
fn a_distribution_that_was_imported_since_is_not_adopted_again() {
    let stack = Cloud::start().stack();
    kill_at(&stack, &site(""), CREATE);
    let (arn, _) = stack.cloud().objects().pop_first().unwrap();
    stack.import(SITE, &arn);
    stack.apply(&(site("") + &site("").replace("\"site\"", "\"second\"")));
    let second = stack.attribute("aws_cloudfront_distribution.second.id");
    assert_ne!(site_id(&stack), second);
}
