//! Distributions, and the types that exist only beside one.

mod deployments;
mod kills;
mod mistakes;
mod permissions;
mod settings;
mod staging;
mod tenants;

use aws_sdk_cloudfront::types::DistributionConfig;
use awsedge_rig::{Cloud, Stack};

use crate::aws::{call, cloudfront};
use crate::configs::{NO_CACHING, SITE, site_with};

/// The managed policy CachingOptimized.
const CACHE_POLICY: &str = r#"cache_policy_id = "658327ea-f89d-4fab-a63d-7e88639e58f6""#;

/// Simulated seconds that outlast any test, unless it moves the clock.
const FOREVER: u64 = 1_000_000;

/// `aws_cloudfront_vpc_origin.app`.
fn vpc_origin(port: u16) -> String {
    format!(
        r#"
resource "aws_cloudfront_vpc_origin" "app" {{
  vpc_origin_endpoint_config {{
    name                   = "app"
    arn                    = "arn:aws:elasticloadbalancing:us-east-1:123456789012:loadbalancer/app/inner/0123456789abcdef"
    http_port              = {port}
    https_port             = 443
    origin_protocol_policy = "http-only"
    origin_ssl_protocols {{
      items    = ["TLSv1.2"]
      quantity = 1
    }}
  }}
}}
"#
    )
}

/// The site, with `extra` among its arguments.
fn site_and(extra: &str) -> String {
    site_with(NO_CACHING, extra)
}

fn site_id(stack: &Stack) -> String {
    stack.attribute(&format!("{SITE}.id"))
}

/// What AWS holds for a distribution in state.
fn held(stack: &Stack, address: &str) -> DistributionConfig {
    let id = stack.attribute(&format!("{address}.id"));
    let request = cloudfront(stack.cloud()).get_distribution_config().id(id);
    call(request.send()).distribution_config.unwrap()
}

fn count_calls(cloud: &Cloud, operation: &str) -> usize {
    let calls = cloud.calls().into_iter();
    calls.filter(|call| call.operation == operation).count()
}
