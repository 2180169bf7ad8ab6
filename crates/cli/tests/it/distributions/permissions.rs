//! A call that the official provider does without may be denied.

use awsedge_rig::Cloud;

use super::tenants::{TEMPLATE_ID, group, template, tenant};
use super::{count_calls, vpc_origin};

#[test]
fn the_looks_before_creates_end_after_two_denials() {
    let cloud = Cloud::start();
    let looks = ["ListDistributions", "ListVpcOrigins", "ListAnycastIpLists"];
    for look in looks {
        cloud.inject(&format!("kind=deny&operation={look}"));
    }
    let addresses = r#"
resource "aws_cloudfront_anycast_ip_list" "it" {
  count    = 3
  name     = "list-${count.index}"
  ip_count = 3
}"#;
    let stack = cloud.stack();
    stack.apply(&(template() + &vpc_origin(80) + addresses));
    let denied = looks.map(|look| count_calls(&cloud, look));
    assert_eq!(denied.iter().sum::<usize>(), 2, "{denied:?}");
}

#[test]
fn a_tenant_and_its_group_live_and_go_without_the_reads_that_only_help() {
    let cloud = Cloud::start();
    let stack = cloud.stack();
    stack.apply(&(template() + &group("edge")));
    // A policy that goes by tags denies the read of what is not there yet.
    cloud.inject("kind=deny&operation=GetDistributionTenant&count=1");
    cloud.inject("kind=deny&operation=GetManagedCertificateDetails");
    cloud.inject("kind=deny&operation=ListDistributionTenants");
    let extra = r#"
  wait_for_deployment = false
  connection_group_id = aws_cloudfront_connection_group.edge.id
  managed_certificate_request { validation_token_host = "cloudfront" }"#;
    let run = stack.apply(&(template() + &group("edge") + &tenant(TEMPLATE_ID, extra)));
    run.says("cloudfront:GetManagedCertificateDetails");
    stack.assert_no_changes();
    stack.destroy();
    cloud.assert_empty();
}
