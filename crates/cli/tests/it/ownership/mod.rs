//! An apply changes only what its own plan names.

mod cost;
mod destroys;
mod stores;
mod sweeping;

use awsedge_rig::Cloud;

use crate::configs::EDGE_ASSOCIATION;

const UNRELATED: &str = r#"resource "aws_cloudwatch_log_group" "other" { name = "other" }"#;

/// The association of a function that the configuration does not manage.
fn association_of(version_arn: &str) -> String {
    let literal = format!("{version_arn:?}");
    EDGE_ASSOCIATION.replace("aws_lambda_function.fn.qualified_arn", &literal)
}

fn has_marks(cloud: &Cloud) -> bool {
    let mut objects = cloud.objects().into_values();
    objects.any(|object| object.to_string().contains("awsedge:delete"))
}
