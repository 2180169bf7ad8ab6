//! Deleting what a function still uses.

use awsedge_rig::Cloud;

use super::base;
use crate::configs::{function, role};

const SIGNING: &str = r#"
resource "aws_lambda_code_signing_config" "signed" {
  allowed_publishers {
    signing_profile_version_arns = ["arn:aws:signer:us-east-1:123456789012:/signing-profiles/one/abcdefghij"]
  }
}
"#;

const CAPACITY: &str = r#"
resource "aws_lambda_capacity_provider" "pool" {
  name = "pool"
  vpc_config {
    subnet_ids         = ["subnet-0a"]
    security_group_ids = ["sg-0a"]
  }
  permissions_config {
    capacity_provider_operator_role_arn = aws_iam_role.fn.arn
  }
}
"#;

#[test]
fn a_signing_config_in_use_is_removed_in_one_apply() {
    let cloud = Cloud::start();
    let stack = cloud.stack();
    let signed = "code_signing_config_arn = aws_lambda_code_signing_config.signed.arn";
    stack.apply(&(role() + &function("fn", "v1.zip", signed) + SIGNING));
    let arn = stack.attribute("aws_lambda_code_signing_config.signed.arn");
    assert!(cloud.objects().contains_key(&arn));
    stack.apply(&base("v1.zip"));
    assert!(!cloud.objects().contains_key(&arn));
}

#[test]
fn a_capacity_provider_in_use_is_marked_revived_and_swept() {
    let cloud = Cloud::start();
    let stack = cloud.stack();
    stack.apply(&(role() + CAPACITY));
    let arn = stack.attribute("aws_lambda_capacity_provider.pool.arn");
    let placed = format!(
        "capacity_provider_config {{\nlambda_managed_instances_capacity_provider_config {{ capacity_provider_arn = {arn:?} }}\n}}"
    );
    let user = role() + &function("fn", "v1.zip", &placed);
    stack.apply(&(user.clone() + CAPACITY));
    stack
        .apply(&user)
        .says("A function, or one of its versions, still uses it");

    let elsewhere = CAPACITY.replace("subnet-0a", "subnet-0b");
    stack
        .apply_fails(&(user.clone() + &elsewhere))
        .says("cannot be changed");
    stack.apply(&(user.clone() + CAPACITY));
    assert!(!cloud.objects()[&arn].to_string().contains("awsedge:delete"));

    stack.apply(&user);
    stack.destroy();
    cloud.sweep();
    cloud.advance(60);
    cloud.assert_empty();
}
