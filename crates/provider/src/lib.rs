//! Terraform resources for AWS Lambda and CloudFront.
//!
//! Each type is one module in its service's folder, and one line in that folder's `register`.
//! It says what to send and what to wait for, and the engine does the rest.

mod document;
#[cfg(test)]
mod properties;
mod services;
mod session;
mod wire;

use std::sync::Arc;
use std::time::Duration;

use engine::context::{Context, Session};
use engine::registry::Registry;
use tfplugin::transport::Handler;
use tfplugin::{Catalog, Server};

pub use engine::deferred::{Fate, Marked, Outcome, Purpose, Sweep};
pub use engine::error::Error;

/// A provider that is not yet configured.
pub fn handler() -> Arc<dyn Handler> {
    Arc::new(Server::new(catalog()))
}

pub fn catalog() -> Catalog {
    let shared = Arc::default();
    let provider = session::Provider::new(&shared, services::ALL);
    let mut registry = Registry::new(Box::new(provider), shared);
    services::register(&mut registry);
    registry.finish()
}

/// An AWS account, reached with the standard credential chain and no Terraform.
pub struct Account(Arc<Session>);

impl Account {
    pub async fn connect(profile: Option<String>, region: Option<String>) -> Result<Self, Error> {
        // Registering is what tells the engine which types can be marked.
        catalog();
        session::connect(profile, region, services::ALL)
            .await
            .map(Self)
    }

    pub async fn sweep(&self, sweep: &Sweep) -> Outcome {
        let patience = Duration::from_secs(120);
        let cx = Context::new(Arc::clone(&self.0), Default::default(), patience);
        sweep.run(&cx).await
    }
}
