//! The provider block, and what it sets up for the life of the process.

mod account;
mod assume;
mod block;
mod clients;
mod connect;
mod credentials;
mod endpoints;
mod http;
mod metadata;
mod profiles;
mod settings;
#[cfg(test)]
mod tests;

use std::sync::{Arc, OnceLock};

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use tfplugin::{Block, Call, ProviderType, Report, Schema, Value, View};
use tokio_util::sync::CancellationToken;

pub use connect::connect;
pub use http::Unreachable;
pub use settings::{BlockedDeletes, Settings};

use crate::calls::{Locks, Pacing, Recent};
use crate::deferred::Ledger;
use crate::error::Error;
use crate::tags::Tagging;
use block::{ProviderBlock, ProviderMeta};
use clients::Clients;

pub struct Session {
    pub region: String,
    /// At plan time, where the region depends on a resource.
    pub is_region_unknown: bool,
    /// `None` where the user asked us not to look it up.
    pub account: Option<String>,
    pub settings: Settings,
    pub tagging: Tagging,
    /// Credentials, which no message may quote.
    pub secrets: Vec<String>,
    /// Cancelled by Ctrl-C. It ends waits, and never a call in flight.
    pub stop: CancellationToken,
    pub pacing: Pacing,
    pub locks: Locks,
    pub recent: Recent,
    pub ledger: Ledger,
    clients: Clients,
}

/// What the types share from before the provider is configured.
#[derive(Default)]
pub struct Shared {
    pub session: OnceLock<Arc<Session>>,
    stop: CancellationToken,
}

pub struct Provider {
    schema: Schema,
    meta: Schema,
    shared: Arc<Shared>,
}

impl Provider {
    pub fn new(shared: &Arc<Shared>) -> Self {
        Self {
            schema: Schema::plain(ProviderBlock::body()),
            meta: Schema::plain(ProviderMeta::body()),
            shared: Arc::clone(shared),
        }
    }
}

impl ProviderType for Provider {
    fn schema(&self) -> &Schema {
        &self.schema
    }

    fn meta_schema(&self) -> &Schema {
        &self.meta
    }

    fn check(&self, _config: &Value, _report: &Report) {}

    fn configure<'a>(
        &'a self,
        config: Value,
        cli_version: String,
        call: &'a Call,
    ) -> BoxFuture<'a, ()> {
        let configure = async move {
            let config = self.schema.effective(&config);
            let block = View::new(self.schema.ty(), &config);
            let stop = &self.shared.stop;
            let connecting = connect::connect_as(&block, &cli_version, stop.clone(), &call.report);
            let stopped = || Err(Error::stopped("Stopped connecting to AWS.".to_owned()));
            match stop
                .run_until_cancelled(connecting)
                .await
                .unwrap_or_else(stopped)
            {
                Ok(session) => drop(self.shared.session.set(session)),
                Err(error) => call
                    .report
                    .add(error.diagnostic(&self.schema.body().secrets(&config))),
            }
        };
        configure.boxed()
    }

    fn stop(&self) {
        self.shared.stop.cancel();
    }
}
