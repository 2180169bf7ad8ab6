//! Terraform resources for AWS Lambda and CloudFront.
//!
//! Each type is one module in its service's folder, and one line in that folder's `register`.
//! It says what to send and what to wait for. `lifecycle` turns that into the protocol's calls, and
//! `calls` does the retrying, waiting and locking.

mod arn;
mod calls;
mod cloudfront;
mod context;
mod deferred;
mod error;
mod facts;
mod iam;
mod lambda;
mod lifecycle;
mod log;
mod logs;
mod names;
mod prelude;
#[cfg(test)]
mod properties;
mod registry;
mod s3;
mod session;
mod spelling;
mod tags;
mod wire;

use std::sync::Arc;
use std::time::Duration;

use tfplugin::transport::Handler;
use tfplugin::{Catalog, Server};

pub use deferred::{Fate, Marked, Outcome, Sweep};
pub use error::Error;

/// A provider that is not yet configured.
pub fn handler() -> Arc<dyn Handler> {
    Arc::new(Server::new(catalog()))
}

pub fn catalog() -> Catalog {
    let mut registry = registry::Registry::new();
    cloudfront::register(&mut registry);
    facts::register(&mut registry);
    iam::register(&mut registry);
    lambda::register(&mut registry);
    logs::register(&mut registry);
    s3::register(&mut registry);
    registry.catalog
}

/// An AWS account, reached with the standard credential chain and no Terraform.
pub struct Account(Arc<session::Session>);

impl Account {
    pub async fn connect(profile: Option<String>, region: Option<String>) -> Result<Self, Error> {
        session::connect(profile, region).await.map(Self)
    }

    pub async fn sweep(&self, sweep: &Sweep) -> Outcome {
        let patience = Duration::from_secs(120);
        sweep
            .run(&context::Context::new(
                Arc::clone(&self.0),
                Default::default(),
                patience,
            ))
            .await
    }
}
