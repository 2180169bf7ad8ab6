//! The services. Each is a folder with a [`Service`] and a `State`, and a line of the registry.
//!
//! A service reaches another only through what that one's `mod.rs` makes public.

mod acm;
pub mod cloudfront;
pub mod iam;
mod key_value_store;
pub mod lambda;
pub mod logs;
mod need;
pub mod route53;
pub mod s3;
mod s3control;
mod scheduler;
mod service;
mod ssm;
pub mod sts;
mod tagging;
mod world;

pub use need::Need;
pub use service::{
    Exclusive, Handler, Operation, Passing, Registered, Service, read, smaller_than, write,
};
pub use world::{Checkpoint, Dump, Printer, Shared};

// In the order in which one service's changes bear on the next.
world::registry! {
    cloudfront: CloudFront,
    acm: Acm,
    key_value_store: KeyValueStore,
    scheduler: Scheduler,
    lambda: Lambda,
    iam: Iam,
    sts: Sts,
    s3: S3,
    s3control: S3Control,
    route53: Route53,
    logs: Logs,
    ssm: Ssm,
    tagging: Tagging,
}

#[cfg(test)]
mod tests {
    #[test]
    fn each_table_has_its_operations_and_usable_patterns() {
        for service in super::SERVICES.iter() {
            for operation in &service.operations {
                let route = service.model.operations.get(operation.name);
                let is_known = route.is_some_and(|route| route.input.is_some());
                assert!(is_known, "{}: run api_models.py", operation.name);
            }
            for (name, shape) in &service.model.shapes {
                assert_eq!(shape.pattern.is_some(), shape.regex().is_some(), "{name}");
            }
        }
    }
}
