//! AWS's services. Each one's `api` declares it, and its `register` lists its types.

mod cloudfront;
mod facts;
mod iam;
pub mod lambda;
mod logs;
mod s3;
mod scheduler;
mod tagging;

use engine::registry::Registry;
use engine::service::Service;

pub static ALL: &[&Service] = &[
    &cloudfront::api::CLOUDFRONT,
    &cloudfront::api::KEY_VALUE_STORE,
    &iam::api::IAM,
    &lambda::api::LAMBDA,
    &logs::api::LOGS,
    &s3::api::S3,
    &scheduler::SCHEDULER,
    &tagging::TAGGING,
];

/// What nearly every type's module needs.
mod prelude {
    pub use awsedge_derive::Wire;
    pub use engine::deferred::{Fit, Kind, Marking};
    pub use engine::prelude::*;

    pub use super::cloudfront::api::{CLOUDFRONT_POLLS, CloudFront, KeyValueStores};
    pub use super::cloudfront::usage::Distributions;
    pub use super::iam::api::Iam;
    pub use super::lambda::api::{FUNCTION_POLLS, LAMBDA_POLLS, Lambda};
    pub use super::logs::api::Logs;
    pub use super::s3::api::S3Client;
    pub use super::scheduler::Scheduler;
    pub use crate::wire::{FromAws, ToAws};
}

pub fn register(registry: &mut Registry) {
    cloudfront::register(registry);
    facts::register(registry);
    iam::register(registry);
    lambda::register(registry);
    logs::register(registry);
    s3::register(registry);
}
