//! AWS's services. Each one's `api` declares it, and its `register` lists its types.

pub mod acm;
pub mod cloudfront;
pub mod facts;
mod iam;
pub mod lambda;
mod logs;
mod route53;
mod s3;
mod scheduler;
mod tagging;

use engine::registry::Registry;
use engine::service::Service;

pub static ALL: &[&Service] = &[
    &acm::api::ACM,
    &cloudfront::api::CLOUDFRONT,
    &cloudfront::api::KEY_VALUE_STORE,
    &iam::api::IAM,
    &lambda::api::LAMBDA,
    &logs::api::LOGS,
    &route53::api::ROUTE53,
    &s3::api::S3,
    &s3::api::S3_CONTROL,
    &scheduler::SCHEDULER,
    &tagging::TAGGING,
];

/// What nearly every type's module needs.
pub mod prelude {
    pub use awsedge_derive::Wire;
    pub use engine::deferred::{Fit, Kind, Marking};
    pub use engine::prelude::*;

    pub use super::acm::api::Acm;
    pub use super::cloudfront::api::{CLOUDFRONT_POLLS, CloudFront, KeyValueStores};
    pub use super::cloudfront::usage::Distributions;
    pub use super::iam::api::Iam;
    pub use super::lambda::api::{FUNCTION_POLLS, LAMBDA_POLLS, Lambda};
    pub use super::logs::api::Logs;
    pub use super::route53::api::Route53;
    pub use super::s3::api::S3Client;
    pub use super::scheduler::Scheduler;
    pub use crate::wire::{Absorb, Fill, FromAws, Patch, ToAws};
}

pub fn register(registry: &mut Registry) {
    acm::register(registry);
    cloudfront::register(registry);
    facts::register(registry);
    iam::register(registry);
    lambda::register(registry);
    logs::register(registry);
    route53::register(registry);
    s3::register(registry);
}

#[cfg(test)]
mod tests {
    use engine::service::Meaning;

    /// An action, a code and a message, as people have reported them from AWS.
    const PASSING: &str = "\
lambda:PublishVersion|ResourceConflictException|The resource fn is currently in the following state: 'Pending'.
lambda:UpdateFunctionCode|ResourceConflictException|Conflict due to concurrent requests on this function.
lambda:UpdateFunctionConfiguration|ResourceConflictException|The operation cannot be performed at this time.
lambda:AddPermission|ResourceNotFoundException|Function not found: fn
lambda:AddLayerVersionPermission|InvalidParameterValueException|The provided principal was invalid.
lambda:UpdateEventSourceMapping|InvalidParameterValueException|Received Exception while reading from provided stream. The security token included in the request is invalid.
lambda:CreateCapacityProvider|InvalidParameterValueException|The operator role is invalid or doesn't have sufficient permissions.
logs:PutRetentionPolicy|AccessDeniedException|because no identity-based policy allows the logs:PutRetentionPolicy action
iam:DeleteRole|DeleteConflict|Cannot delete entity, must detach all policies first.";

    const LASTING: &str = "\
lambda:CreateFunction|ResourceConflictException|Function already exist: fn
lambda:GetFunction|ResourceNotFoundException|Function not found: fn
logs:CreateLogGroup|AccessDeniedException|because no identity-based policy allows the logs:CreateLogGroup action
logs:PutRetentionPolicy|AccessDeniedException|with an explicit deny in a service control policy";

    #[test]
    fn errors_that_pass_are_told_from_those_that_last() {
        for (replies, passes) in [(PASSING, true), (LASTING, false)] {
            for reply in replies.lines() {
                let parts = Vec::from_iter(reply.split('|'));
                let (prefix, operation) = parts[0].split_once(':').unwrap();
                let service = super::ALL.iter().find(|it| it.prefix == prefix).unwrap();
                let rule = service.rule(operation, parts[1], parts[2]);
                let meaning = rule.map(|rule| service.errors[rule].meaning);
                assert_eq!(
                    matches!(meaning, Some(Meaning::Passing(_))),
                    passes,
                    "{reply}"
                );
            }
        }
    }
}
