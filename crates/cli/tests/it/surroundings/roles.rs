//! Roles, and what becomes of one that Lambda@Edge still runs as.

use awsedge_rig::{Cloud, Stack};

use super::{READ, policies};
use crate::aws::{call, iam};
use crate::configs::{DOMAIN, EDGE_ASSOCIATION, function, role, site};

fn role_with(settings: &str) -> String {
    role().replace(r#"name = "fn""#, &format!("name = \"fn\"\n {settings}"))
}

/// A stack with a role, its policies and a function, and another whose site runs that function.
fn serving(cloud: &Cloud) -> (Stack, Stack) {
    let owner = cloud.stack();
    owner.zip("fn.zip", &awsedge_rig::stamping_handler("one"));
    owner.apply(&(role() + &function("fn", "fn.zip", "") + &policies(&format!("{READ:?}"))));
    let arn = owner.attribute("aws_lambda_function.fn.qualified_arn");
    let user = cloud.stack();
    user.apply(&site(&EDGE_ASSOCIATION.replace(
        "aws_lambda_function.fn.qualified_arn",
        &format!("{arn:?}"),
    )));
    (owner, user)
}

#[test]
fn a_serving_role_outlives_its_destroy_but_its_policies_do_not() {
    let cloud = Cloud::start();
    let (owner, user) = serving(&cloud);
    let site_id = user.attribute("aws_cloudfront_distribution.site.id");
    owner
        .run(&["plan", "-destroy"])
        .ok()
        .says("is in use, and loses permissions")
        .says(&site_id)
        .says("create_before_destroy");

    owner
        .destroy()
        .says("The role \"fn\" will be deleted later");
    assert_eq!(
        call(iam(&cloud).list_role_policies().role_name("fn").send()).policy_names,
        [""; 0]
    );
    assert_eq!(
        call(
            iam(&cloud)
                .list_attached_role_policies()
                .role_name("fn")
                .send()
        )
        .attached_policies(),
        []
    );
    cloud.sweep();
    assert_eq!(cloud.view(&user.attribute(DOMAIN)).status, 200);

    user.destroy();
    cloud.drain_replicas();
    cloud.sweep();
    cloud.assert_empty();
}

#[test]
fn a_marked_role_is_revived_with_its_new_settings_unless_its_path_differs() {
    let cloud = Cloud::start();
    let (owner, _user) = serving(&cloud);
    let id = owner.attribute("aws_iam_role.fn.unique_id");
    owner.destroy();

    owner
        .apply_fails(&role_with(r#"path = "/edge/""#))
        .says("path cannot change");
    owner.apply(&role_with(
        "description = \"back\"\n tags = { life = \"second\" }",
    ));
    let role = call(iam(&cloud).get_role().role_name("fn").send())
        .role
        .unwrap();
    assert_eq!((role.role_id(), role.description()), (&*id, Some("back")));
    assert_eq!(
        Vec::from_iter(role.tags().iter().map(|tag| tag.key())),
        ["life"]
    );
    owner.assert_settled();
}

#[test]
fn a_delete_needs_no_permission_in_cloudfront() {
    let cloud = Cloud::start();
    let stack = cloud.stack();
    stack.apply(&(role() + &policies(&format!("{READ:?}"))));
    cloud.inject("kind=deny&service=cloudfront");
    stack.destroy().never_says("Warning");
    cloud.assert_empty();
}

#[test]
fn a_refresh_makes_three_calls() {
    let cloud = Cloud::start();
    let stack = cloud.stack();
    stack.apply(&role());
    cloud.clear_calls();
    stack.assert_no_changes();
    let calls = cloud
        .calls()
        .into_iter()
        .filter(|call| call.service != "sts");
    assert_eq!(
        Vec::from_iter(calls.map(|call| call.operation)),
        ["GetRole", "ListAttachedRolePolicies", "ListRolePolicies"]
    );
}

#[test]
fn an_update_is_consistent_while_the_roles_policies_go() {
    let stack = Cloud::start().stack();
    stack.apply(&(role() + &policies(&format!("{READ:?}"))));
    stack
        .apply(&role_with(r#"description = "bare""#))
        .says("1 changed, 3 destroyed");
    stack.assert_no_changes();
}

#[test]
fn empty_policy_arguments_remove_what_others_added() {
    let cloud = Cloud::start();
    let stack = cloud.stack();
    let config = role_with("managed_policy_arns = []\n inline_policy {}\n name_prefix = \"\"");
    stack.apply(&config);
    stack.assert_no_changes();
    call(
        iam(&cloud)
            .put_role_policy()
            .role_name("fn")
            .policy_name("stray")
            .policy_document(READ)
            .send(),
    );
    call(
        iam(&cloud)
            .attach_role_policy()
            .role_name("fn")
            .policy_arn("arn:aws:iam::aws:policy/ReadOnlyAccess")
            .send(),
    );
    cloud.clear_calls();
    stack.apply_again();
    assert_eq!(cloud.writes(), ["DeleteRolePolicy", "DetachRolePolicy"]);
    stack.assert_no_changes();
}

#[test]
fn a_blank_name_or_prefix_is_unset() {
    let stack = Cloud::start().stack();
    stack.apply(&role().replace(r#"name = "fn""#, "name = \"\"\n name_prefix = \"\""));
    assert!(
        stack
            .attribute("aws_iam_role.fn.name")
            .starts_with("terraform-")
    );
    stack.assert_no_changes();
    stack
        .plan_fails(&role_with(r#"name_prefix = "fn-""#))
        .says("name and name_prefix cannot both be set");
}
