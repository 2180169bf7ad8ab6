//! Multi-tenant distributions, their tenants, and connection groups.

use aws_sdk_cloudfront::types::{ConnectionGroup, DistributionTenant};
use awsedge_rig::Cloud;

use super::{CACHE_POLICY, count_calls};
use crate::aws::{call, cloudfront};

pub const TEMPLATE_ID: &str = "aws_cloudfront_multitenant_distribution.template.id";
const GROUP_ID: &str = "aws_cloudfront_connection_group.edge.id";

pub fn template() -> String {
    format!(
        r#"
resource "aws_cloudfront_multitenant_distribution" "template" {{
  enabled = true
  comment = ""
  origin {{
    id          = "assets"
    domain_name = "assets.s3.amazonaws.com"
  }}
  default_cache_behavior {{
    target_origin_id       = "assets"
    viewer_protocol_policy = "https-only"
    {CACHE_POLICY}
    allowed_methods {{
      items          = ["GET", "HEAD"]
      cached_methods = ["GET", "HEAD"]
    }}
  }}
  viewer_certificate {{ cloudfront_default_certificate = true }}
  tenant_config {{}}
}}
"#
    )
}

pub fn group(name: &str) -> String {
    format!("resource \"aws_cloudfront_connection_group\" \"edge\" {{ name = \"{name}\" }}\n")
}

pub fn tenant(distribution: &str, extra: &str) -> String {
    format!(
        r#"
resource "aws_cloudfront_distribution_tenant" "shop" {{
  name            = "shop"
  distribution_id = {distribution}
  domain {{ domain = "shop.example.com" }}
  {extra}
}}
"#
    )
}

fn held_tenant(cloud: &Cloud) -> DistributionTenant {
    let request = cloudfront(cloud).get_distribution_tenant();
    call(request.identifier("shop").send())
        .distribution_tenant
        .unwrap()
}

fn held_group(cloud: &Cloud, identifier: &str) -> ConnectionGroup {
    let request = cloudfront(cloud).get_connection_group();
    call(request.identifier(identifier).send())
        .connection_group
        .unwrap()
}

#[test]
fn a_connection_group_in_use_is_renamed_in_one_apply() {
    let cloud = Cloud::start();
    let stack = cloud.stack();
    let rest = template() + &tenant(TEMPLATE_ID, &format!("connection_group_id = {GROUP_ID}"));
    for create in ["CreateConnectionGroup", "CreateDistributionTenant"] {
        cloud.inject(&format!("kind=drop_after&operation={create}&count=1"));
    }
    stack.apply(&(group("old") + &rest));
    stack.apply(&(group("new") + &rest));
    assert_eq!(
        held_tenant(&cloud).connection_group_id,
        held_group(&cloud, "new").id
    );
    assert_eq!(cloud.objects().len(), 3);
    stack.assert_settled();
    stack.destroy();
    cloud.assert_empty();
}

#[test]
fn what_the_tenant_of_another_stack_needs_stays_enabled() {
    let cloud = Cloud::start();
    let (platform, team) = (cloud.stack(), cloud.stack());
    platform.apply(&(template() + &group("edge")));
    let [template_id, group_id] =
        [TEMPLATE_ID, GROUP_ID].map(|id| format!("{:?}", platform.attribute(id)));
    team.apply(&tenant(
        &template_id,
        &format!("connection_group_id = {group_id}"),
    ));

    let run = platform.run(&["destroy", "-auto-approve"]).failed();
    run.says("Delete or move those tenants first")
        .says("The connection group \"edge\" will be deleted later");
    cloud.sweep();
    assert_eq!(count_calls(&cloud, "UpdateDistribution"), 0);
    assert_eq!(held_group(&cloud, "edge").enabled, Some(true));

    team.destroy();
    cloud.sweep();
    platform.destroy();
    cloud.assert_empty();
}

#[test]
fn a_name_that_is_taken_is_not_adopted() {
    let cloud = Cloud::start();
    let first = cloud.stack();
    first.apply(&(template() + &group("edge") + &tenant(TEMPLATE_ID, "")));
    let template_id = format!("{:?}", first.attribute(TEMPLATE_ID));
    let second = cloud.stack();
    second
        .apply_fails(&(group("edge") + &tenant(&template_id, "")))
        .says("AWS already has the connection group \"edge\"")
        .says("AWS already has the tenant \"shop\"");
    assert!(second.addresses().is_empty());
}

#[test]
fn a_managed_certificate_is_attached_and_kept_and_a_tenant_returns_to_the_default_group() {
    let cloud = Cloud::start();
    let stack = cloud.stack();
    let request = "managed_certificate_request { validation_token_host = \"cloudfront\" }\n";
    let config = |extra: &str| {
        template() + &group("edge") + &tenant(TEMPLATE_ID, &format!("{request}{extra}"))
    };
    stack.apply(&config(""));
    let first = held_tenant(&cloud);
    assert!(first.customizations().unwrap().certificate.is_some());
    stack.assert_settled();

    stack.apply(&config(&format!("connection_group_id = {GROUP_ID}")));
    assert_ne!(
        held_tenant(&cloud).connection_group_id,
        first.connection_group_id
    );
    stack.apply(&config(""));
    let last = held_tenant(&cloud);
    assert_eq!(last.connection_group_id, first.connection_group_id);
    assert_eq!(last.customizations, first.customizations);
    stack.assert_settled();
}

#[test]
fn a_certificate_that_was_not_waited_for_is_attached_by_the_next_apply() {
    let cloud = Cloud::start();
    let stack = cloud.stack();
    stack.apply(&template());
    cloud.set("distribution_deploy=1000000");
    let hurried = "wait_for_deployment = false\nmanaged_certificate_request { validation_token_host = \"cloudfront\" }";
    stack.apply(&(template() + &tenant(TEMPLATE_ID, hurried)));
    let certificate = || held_tenant(&cloud).customizations?.certificate;
    assert!(certificate().is_none());

    cloud.advance(1_000_000);
    stack.apply_again();
    assert!(certificate().is_some());
    stack.assert_no_changes();
}

#[test]
fn a_tls_version_beside_the_default_certificate_is_sent_and_being_overruled_is_no_drift() {
    let stack = Cloud::start().stack();
    stack.apply(&template()).never_says("Warning");
    let own = "cloudfront_default_certificate = true";
    let strict = format!("\n{own}\nminimum_protocol_version = \"TLSv1.2_2021\"\n");
    let run = stack.apply(&template().replace(own, &strict));
    run.says("minimum_protocol_version has no effect");
    assert_eq!(count_calls(stack.cloud(), "UpdateDistribution"), 1);
    stack.assert_settled();
}
