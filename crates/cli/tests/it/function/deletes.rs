//! Deferring the delete of a Lambda@Edge function, and reviving one.

use std::thread;

use awsedge_rig::{Cloud, Stack, eventually};

use super::is_marked;
use crate::aws;
use crate::configs::{DOMAIN, FUNCTION, edge_site, function, role, site};

/// Leaves the function `edge` marked, with replicas that have yet to drain. Its role stays in state.
pub fn with_marked_function(cloud: &Cloud) -> Stack {
    let stack = cloud.stack();
    stack.apply(&edge_site("edge", "v1.zip", ""));
    stack.apply(&role()).says("will be deleted later");
    assert!(is_marked(cloud, "edge"));
    stack
}

pub fn has_called(cloud: &Cloud, operation: &str, times: usize) -> bool {
    cloud
        .calls()
        .iter()
        .filter(|call| call.operation == operation)
        .count()
        >= times
}

#[test]
fn a_mark_that_cannot_be_written_fails_the_delete_and_keeps_the_state() {
    let stack = Cloud::start().stack();
    stack.apply(&edge_site("edge", "v1.zip", ""));
    stack
        .cloud()
        .inject("kind=deny&service=lambda&operation=TagResource");
    stack
        .apply_fails(&role())
        .says("lambda:TagResource")
        .says("could not be marked")
        .says(r#""Resource":"arn:aws:lambda:us-east-1:123456789012:function:edge""#);
    assert!(stack.addresses().contains(&FUNCTION.to_owned()));
}

#[test]
fn blocked_deletes_fail_names_the_distribution_at_once() {
    let mut stack = Cloud::start().stack();
    stack.set_env("AWSEDGE_BLOCKED_DELETES", "fail");
    stack.apply(&edge_site(
        "edge",
        "v1.zip",
        r#"timeouts { delete = "1h" }"#,
    ));
    let distribution = stack.attribute("aws_cloudfront_distribution.site.id");
    stack
        .apply_fails(&(role() + &site("")))
        .says(&distribution)
        .says("create_before_destroy");
    assert!(!is_marked(stack.cloud(), "edge"));
}

#[test]
fn a_delete_timeout_is_how_long_to_wait_for_replicas() {
    let cloud = Cloud::start();
    let stack = cloud.stack();
    stack.apply(&edge_site(
        "edge",
        "v1.zip",
        r#"timeouts { delete = "1h" }"#,
    ));
    let mut destroy = stack.start(&["destroy", "-auto-approve"]);
    eventually("the delete is tried again", || {
        has_called(&cloud, "DeleteFunction", 3)
    });
    cloud.drain_replicas();
    destroy.finish().ok().never_says("deleted later");
    cloud.assert_empty();

    stack.apply(&edge_site(
        "edge",
        "v1.zip",
        r#"timeouts { delete = "1s" }"#,
    ));
    stack.destroy().says("deleted later");
}

#[test]
fn a_revival_takes_the_new_settings_and_keeps_the_versions() {
    let cloud = Cloud::start();
    let stack = cloud.stack();
    stack.apply(&edge_site(
        "edge",
        "v1.zip",
        "timeout = 5\n tags = { old = \"1\" }\n tracing_config { mode = \"PassThrough\" }",
    ));
    let first = stack.attribute(&format!("{FUNCTION}.qualified_arn"));
    stack.destroy();
    stack.apply(&edge_site("edge", "v2.zip", "tags = { new = \"2\" }"));
    let revived = super::live(&cloud, "edge");
    assert_eq!(
        revived.tags.unwrap(),
        [("new".to_owned(), "2".to_owned())].into()
    );
    assert_eq!(revived.configuration.unwrap().timeout, Some(3));
    assert_eq!(
        super::live(&cloud, &first).configuration.unwrap().timeout,
        Some(5)
    );
    assert_eq!(cloud.view(&stack.attribute(DOMAIN)).header("x-mark"), "two");
    stack.assert_settled();
}

#[test]
fn a_revival_that_cannot_work_leaves_the_mark() {
    let cloud = Cloud::start();
    let stack = with_marked_function(&cloud);
    let image = r#"resource "aws_lambda_function" "fn" {
      function_name = "edge"
      role          = aws_iam_role.fn.arn
      package_type  = "Image"
      image_uri     = "123456789012.dkr.ecr.us-east-1.amazonaws.com/app:one"
    }"#;
    stack
        .apply_fails(&(role() + image))
        .says("package type cannot change");
    stack
        .apply_fails(&(role() + &function("edge", "missing.zip", "")))
        .says("missing.zip");
    assert!(is_marked(&cloud, "edge"));
}

#[test]
fn a_delete_that_was_already_on_its_way_does_not_cost_the_revived_function() {
    let cloud = Cloud::start();
    let stack = with_marked_function(&cloud);
    cloud.drain_replicas();
    thread::scope(|scope| {
        scope.spawn(|| {
            eventually("the mark comes off", || {
                has_called(&cloud, "UntagResource", 1)
            });
            aws::call(
                aws::lambda(&cloud)
                    .delete_function()
                    .function_name("edge")
                    .send(),
            );
        });
        stack.apply(&(role() + &function("edge", "v2.zip", "")));
    });
    assert_eq!(cloud.functions(), ["edge"]);
    stack.assert_settled();
}

#[test]
fn a_marked_function_in_state_plans_the_removal_of_its_mark() {
    let cloud = Cloud::start();
    let stack = with_marked_function(&cloud);
    stack.write(
        "provider_override.tf",
        "provider \"aws\" {\n ignore_tags { key_prefixes = [\"awsedge\"] }\n }",
    );
    stack.write("main.tf", role() + &function("edge", "v1.zip", ""));
    stack.import(FUNCTION, "edge");
    cloud.clear_calls();
    assert_eq!(stack.planned(&[]).changes(), [format!("update {FUNCTION}")]);
    assert_eq!(cloud.writes(), [""; 0]);
    stack.apply_again().says("takes the mark off");
    cloud.drain_replicas();
    cloud.sweep();
    assert!(!is_marked(&cloud, "edge"));
    stack.assert_settled();
}

#[test]
fn a_prefix_allows_create_before_destroy() {
    let stack = Cloud::start().stack();
    let config = edge_site(
        "edge-",
        "v1.zip",
        "lifecycle { create_before_destroy = true }",
    );
    let config = config.replace("function_name =", "function_name_prefix =");
    let name = || stack.attribute(&format!("{FUNCTION}.function_name"));
    stack.apply(&config);
    let first = name();
    stack
        .try_apply(&config, &[&format!("-replace={FUNCTION}")])
        .ok();
    assert!(
        name() != first && name().starts_with("edge-"),
        "{first} became {}",
        name()
    );
    stack.assert_settled();
    stack.apply(&config.replace("\"edge-\"", "\"other-\""));
    assert!(name().starts_with("other-"));
}

#[test]
fn a_role_that_is_not_ours_is_warned_about() {
    let cloud = Cloud::start();
    let (roles, stack) = (cloud.stack(), cloud.stack());
    roles.apply(&role());
    let arn = format!("{:?}", roles.attribute("aws_iam_role.fn.arn"));
    let config = |name| {
        edge_site(name, "v1.zip", "")
            .replace(&role(), "")
            .replace("aws_iam_role.fn.arn", &arn)
    };
    stack.apply(&config("old"));
    stack
        .plan(&config("new"))
        .says("does not manage its role")
        .says("create_before_destroy");
    stack.run(&["plan", "-destroy"]).ok().never_says("Warning");
}

#[test]
fn a_role_renamed_by_itself_outlives_the_version_that_runs_as_it() {
    let cloud = Cloud::start();
    let stack = cloud.stack();
    let config = edge_site("edge", "v1.zip", "");
    stack.apply(&config);
    let domain = stack.attribute(DOMAIN);
    let renamed = || stack.apply(&config.replace(r#"name = "fn""#, r#"name = "renamed""#));
    let mut statuses = awsedge_rig::watching(|| cloud.view(&domain).status, renamed);
    statuses.dedup();
    assert_eq!(statuses, [200]);
    let roles = aws::call(aws::iam(&cloud).list_roles().send()).roles;
    assert!(roles.iter().all(|role| role.role_name != "fn"));
}

#[test]
fn another_teams_unreadable_function_does_not_cost_a_role_its_protection() {
    let cloud = Cloud::start();
    let theirs = edge_site("another", "v1.zip", "").replace(r#"name = "fn""#, r#"name = "theirs""#);
    cloud.stack().apply(&theirs);
    let stack = cloud.stack();
    let config = edge_site("edge", "v1.zip", "");
    stack.apply(&config);
    cloud.inject("kind=deny&operation=GetFunction&path=another");
    stack
        .apply(&config.replace(r#"name = "fn""#, r#"name = "renamed""#))
        .says(r#"role "fn" will be deleted later"#);
}

#[test]
fn a_replacement_does_not_meet_a_lagging_read_of_what_it_deleted() {
    let cloud = Cloud::start();
    let stack = cloud.stack();
    let policy = r#"
resource "aws_iam_policy" "fn" {
  name   = "fn"
  policy = jsonencode({ Version = "2012-10-17", Statement = [{ Effect = "Allow", Action = "logs:*", Resource = "*" }] })
}"#;
    let config = role() + &function("fn", "v1.zip", "") + policy;
    stack.apply(&config);
    cloud.advance(3600);
    cloud.set("read_lag=200");
    let replaced =
        [FUNCTION, "aws_iam_role.fn", "aws_iam_policy.fn"].map(|each| format!("-replace={each}"));
    for replace in &replaced {
        stack.try_apply(&config, &[replace]).ok();
        cloud.advance(3600);
    }
    stack.assert_settled();
}
