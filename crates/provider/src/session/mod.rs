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

use std::sync::Arc;

use engine::error::Error;
use engine::lifecycle::Shared;
use engine::service::Service;
use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use tfplugin::{Block, Call, ProviderType, Report, Schema, Value, View};

pub use account::caller;
pub use clients::Clients;
pub(crate) use clients::client;
pub use connect::connect;
pub use http::is_address;

use block::{ProviderBlock, ProviderMeta};

pub struct Provider {
    schema: Schema,
    meta: Schema,
    shared: Arc<Shared>,
    services: &'static [&'static Service],
}

impl Provider {
    pub fn new(shared: &Arc<Shared>, services: &'static [&'static Service]) -> Self {
        Self {
            schema: Schema::plain(ProviderBlock::body()),
            meta: Schema::plain(ProviderMeta::body()),
            shared: Arc::clone(shared),
            services,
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
            let connecting = connect::connect_as(
                &block,
                self.services,
                Some(&cli_version),
                stop.clone(),
                &call.report,
            );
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
