//! Terraform resources for sites at the edge of AWS.
//!
//! Each type is one module in its service's folder, and one line in that folder's `register`.
//! It says what to send and what to wait for, and the engine does the rest.

mod document;
pub mod inspect;
#[cfg(test)]
mod properties;
mod services;
mod session;
mod wire;

use std::sync::Arc;
use std::time::Duration;

use engine::context::{Context, Session};
use engine::registry::Registry;
use jiff::Timestamp;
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
        sweep.run(&self.context()).await
    }

    /// What one distribution serves, or all of them.
    pub async fn status(&self, distribution: Option<&str>) -> Result<inspect::Overview, Error> {
        inspect::Overview::read(distribution, &self.context()).await
    }

    /// The logs of a function or a distribution, from `since` on.
    pub async fn logs(&self, name: &str, since: Timestamp) -> Result<inspect::Tail, Error> {
        inspect::Tail::open(name, since, self.context()).await
    }

    fn context(&self) -> Context {
        let patience = Duration::from_secs(120);
        Context::new(Arc::clone(&self.0), Default::default(), patience)
    }
}
