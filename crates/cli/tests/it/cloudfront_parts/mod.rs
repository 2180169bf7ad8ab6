//! What distributions are built from: functions, policies, keys and stores.

mod deletes;
mod functions;
mod keys;
mod policies;

use awsedge_rig::{Cloud, Stack};

use crate::configs::DOMAIN;

const FIRST_KEY: &str = include_str!("first.pem");
const SECOND_KEY: &str = include_str!("second.pem");

const USE_CACHE_POLICY: &str = "cache_policy_id = aws_cloudfront_cache_policy.short.id";

/// `aws_cloudfront_cache_policy.short`.
fn cache_policy(extra: &str) -> String {
    format!(
        r#"
resource "aws_cloudfront_cache_policy" "short" {{
  name = "short"
  {extra}
  parameters_in_cache_key_and_forwarded_to_origin {{
    cookies_config {{ cookie_behavior = "none" }}
    headers_config {{ header_behavior = "none" }}
    query_strings_config {{ query_string_behavior = "none" }}
  }}
}}
"#
    )
}

/// The header `x-mark`, as a viewer of the stack's site gets it.
fn served_mark(stack: &Stack) -> String {
    let reply = stack.cloud().view(&stack.attribute(DOMAIN));
    reply.header("x-mark").to_owned()
}

/// What follows the account in each object's ARN.
fn held(cloud: &Cloud) -> Vec<String> {
    let arns = cloud.objects().into_keys();
    arns.map(|arn| arn.rsplit(':').next().unwrap().to_owned())
        .collect()
}

fn count_calls(cloud: &Cloud, operation: &str) -> usize {
    cloud
        .calls()
        .iter()
        .filter(|call| call.operation == operation)
        .count()
}
