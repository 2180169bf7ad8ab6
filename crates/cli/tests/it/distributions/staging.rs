//! Continuous deployment.

use awsedge_rig::Cloud;

use super::{held, site_and};
use crate::configs::SITE;

const STAGING: &str = "aws_cloudfront_distribution.staging";
const ATTACHED: &str =
    "continuous_deployment_policy_id = aws_cloudfront_continuous_deployment_policy.trial.id";

fn staging(comment: &str) -> String {
    site_and(&format!("staging = true\n comment = \"{comment}\""))
        .replace("\"site\"", "\"staging\"")
}

fn policy(weight: f64) -> String {
    format!(
        r#"
resource "aws_cloudfront_continuous_deployment_policy" "trial" {{
  enabled = true
  staging_distribution_dns_names {{
    items    = [{STAGING}.domain_name]
    quantity = 1
  }}
  traffic_config {{
    type = "SingleWeight"
    single_weight_config {{ weight = {weight} }}
  }}
}}
"#
    )
}

#[test]
fn a_trial_is_set_up_changed_and_destroyed_in_one_apply_each() {
    let cloud = Cloud::start();
    let stack = cloud.stack();
    cloud.inject("kind=drop_after&operation=CreateContinuousDeploymentPolicy&count=1");
    stack.apply(&(staging("one") + &policy(0.01) + &site_and(ATTACHED)));
    let id = stack.attribute("aws_cloudfront_continuous_deployment_policy.trial.id");
    assert_eq!(held(&stack, SITE).continuous_deployment_policy_id, Some(id));

    // State does not yet show the policy id that AWS has put on the staging distribution.
    let changed = staging("two") + &policy(0.07) + &site_and(ATTACHED);
    stack.try_apply(&changed, &["-refresh=false"]).ok();
    assert_eq!(held(&stack, STAGING).comment, "two");
    stack.assert_no_changes();
    stack.destroy();
    cloud.assert_empty();
}

#[test]
fn an_attached_policy_is_not_deleted_and_the_error_names_its_distribution() {
    let cloud = Cloud::start();
    let stack = cloud.stack();
    stack.apply(&(staging("") + &policy(0.1) + &site_and(ATTACHED)));
    let without = staging("") + &site_and("");
    let run = stack.apply_fails(&without);
    run.says(&format!(
        "The distribution {} still uses it",
        super::site_id(&stack)
    ));

    stack.apply(&(without.clone() + &policy(0.1)));
    let detached = held(&stack, SITE).continuous_deployment_policy_id;
    assert_eq!(detached.as_deref(), Some(""));
    stack.apply(&without);
    assert_eq!(cloud.objects().len(), 2);
}

#[test]
fn a_policy_changes_while_a_distribution_that_may_not_be_read_deploys() {
    let cloud = Cloud::start();
    let (ours, theirs) = (cloud.stack(), cloud.stack());
    ours.apply(&(staging("") + &policy(0.01)));
    cloud.set(&format!("distribution_deploy={}", super::FOREVER));
    theirs.apply(&site_and("wait_for_deployment = false"));
    cloud.inject(&format!("kind=deny&path={}", super::site_id(&theirs)));
    ours.apply(&(staging("") + &policy(0.02)));
    ours.assert_no_changes();
}
