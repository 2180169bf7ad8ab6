//! Which marked objects an apply deletes, and which a create takes over.

use awsedge_rig::{Cloud, Stack};

use super::{UNRELATED, association_of, has_marks};
use crate::configs::{
    DOMAIN, FUNCTION, HEADERS_ASSOCIATION, SITE, edge_site, function, headers_function, role, site,
};

const ANNOUNCED: &str = r#"The apply also deletes the Lambda function "old""#;

/// The function `old` is marked and free to go, and the stack's site runs `new`.
fn renamed(cloud: &Cloud, extra: &str) -> Stack {
    let stack = cloud.stack();
    stack.apply(&edge_site("old", "v1.zip", extra));
    stack.apply(&edge_site("new", "v1.zip", extra));
    cloud.drain_replicas();
    stack
}

#[test]
fn only_the_stack_that_let_go_finishes_a_delete_and_its_plan_says_so() {
    for extra in ["", "lifecycle { create_before_destroy = true }"] {
        let cloud = Cloud::start();
        let mut stack = renamed(&cloud, extra);
        cloud.stack().apply(UNRELATED);
        stack.assert_no_changes();
        stack.set_env("AWSEDGE_SWEEP_ON_APPLY", "false");
        stack
            .apply(&edge_site("new", "v2.zip", extra))
            .never_says(ANNOUNCED);
        assert_eq!(cloud.functions(), ["new", "old"]);

        stack.unset_env("AWSEDGE_SWEEP_ON_APPLY");
        stack.write("main.tf", edge_site("new", "v1.zip", extra));
        stack.run(&["plan", "-out=saved"]).ok().says(ANNOUNCED);
        stack.run(&["apply", "saved"]).ok();
        assert_eq!(cloud.functions(), ["new"]);
    }
}

#[test]
fn a_saved_plan_spares_what_was_marked_again_since() {
    let cloud = Cloud::start();
    let stack = renamed(&cloud, "");
    stack.write("main.tf", edge_site("new", "v2.zip", ""));
    stack.run(&["plan", "-out=saved"]).ok().says(ANNOUNCED);

    let theirs = cloud.stack();
    theirs.apply(&edge_site("old", "v1.zip", "").replace(r#"name = "fn""#, r#"name = "theirs""#));
    theirs.destroy();
    cloud.drain_replicas();
    stack.run(&["apply", "saved"]).ok();
    assert_eq!(cloud.functions(), ["new", "old"]);
}

#[test]
fn a_run_finishes_what_it_marked_under_another_alias() {
    let cloud = Cloud::start();
    let stack = cloud.stack();
    let alias = "provider \"aws\" { alias = \"edge\" }\n";
    let function = headers_function("one", "provider = aws.edge");
    stack.apply(&(function + alias + &site(HEADERS_ASSOCIATION)));
    stack
        .apply(&(site("") + alias))
        .says("Finished deferred deletes");
    assert_eq!(cloud.objects().len(), 1);
}

#[test]
fn what_a_restored_state_holds_is_not_swept_under_target() {
    let cloud = Cloud::start();
    let mut stack = cloud.stack();
    let config = edge_site("edge", "v1.zip", "");
    stack.apply(&config);
    let backup = stack.read("terraform.tfstate");
    stack.destroy();
    cloud.drain_replicas();

    stack.write("terraform.tfstate", backup);
    stack.set_env("AWSEDGE_SWEEP_ON_APPLY", "true");
    let target = "-target=aws_cloudwatch_log_group.other";
    stack.try_apply(&(config + UNRELATED), &[target]).ok();
    assert_eq!(cloud.functions(), ["edge"]);
}

#[test]
fn an_import_takes_the_mark_off_whatever_it_ignores_or_sweeps() {
    for ignored in ["all", "[tags, tags_all]"] {
        let cloud = Cloud::start();
        let mut stack = cloud.stack();
        stack.apply(&edge_site("edge", "v1.zip", ""));
        stack.apply(&(role() + &site("")));
        cloud.drain_replicas();

        stack.set_env("AWSEDGE_SWEEP_ON_APPLY", "true");
        // The role's update comes first, and carries the sweep.
        let role = role().replace(r#"name = "fn""#, "name = \"fn\"\n description = \"new\"");
        let lifecycle = format!("lifecycle {{ ignore_changes = {ignored} }}");
        let import = format!("import {{\n to = {FUNCTION}\n id = \"edge\"\n }}");
        let config = role + &function("edge", "v1.zip", &lifecycle) + &site("") + &import;
        stack.apply(&config).never_says("awsedge:delete");
        assert_eq!(cloud.functions(), ["edge"]);
        assert!(!has_marks(&cloud), "{ignored}");
        stack.assert_no_changes();
    }
}

#[test]
fn a_stranger_cannot_take_a_role_that_serves_viewers() {
    let cloud = Cloud::start();
    let (owner, shop, stranger) = (cloud.stack(), cloud.stack(), cloud.stack());
    owner.apply(&(role() + &function("fn", "v1.zip", "")));
    let version = owner.attribute(&format!("{FUNCTION}.qualified_arn"));
    shop.apply(&site(&association_of(&version)));
    owner.destroy();

    let other_trust = role().replace("edgelambda.amazonaws.com", "ec2.amazonaws.com");
    stranger
        .apply_fails(&other_trust)
        .says(&shop.attribute(&format!("{SITE}.id")));
    cloud.advance(60);
    assert_eq!(cloud.view(&shop.attribute(DOMAIN)).status, 200);

    // Its mark shows nowhere, and still comes off.
    owner.write("main.tf", role());
    owner.import("aws_iam_role.fn", "fn");
    owner.apply_again();
    cloud.sweep().never_says("role");
}
