//! One SDK client for each service and region, made when first needed.

use std::any::Any;
use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

use aws_types::SdkConfig;
use aws_types::region::Region;
use engine::context::Context;
use engine::service::Service;
use tfplugin::Element;

use super::block::ProviderMeta;
use super::endpoints::Endpoints;
use super::http::Http;

pub struct Clients {
    pub(super) config: SdkConfig,
    pub(super) http: Http,
    pub(super) sts_region: Option<String>,
    pub(super) made: Mutex<BTreeMap<Key, Box<dyn Any + Send>>>,
    pub endpoints: Endpoints,
    pub is_s3_path_style: bool,
    pub is_s3_global: bool,
}

/// A service, a region, and what the calling module adds to `User-Agent`.
type Key = (&'static str, String, Vec<String>);

/// Gives a context the method `$method`, for a client that needs no settings of its own.
macro_rules! client {
    ($name:ident::$method:ident, $sdk:ident, $service:ident) => {
        pub trait $name {
            fn $method(&self) -> $sdk::Client;
        }

        impl $name for engine::context::Context {
            fn $method(&self) -> $sdk::Client {
                $crate::session::Clients::get(&$service, self.region(), $sdk::Client::new, self)
            }
        }
    };
}

pub(crate) use client;

impl Clients {
    pub fn of(cx: &Context) -> &Self {
        (cx.session.clients.downcast_ref()).expect("the provider made the session")
    }

    pub fn get<C: Clone + Send + 'static>(
        service: &Service,
        region: &str,
        make: impl FnOnce(&SdkConfig) -> C,
        cx: &Context,
    ) -> C {
        let clients = Self::of(cx);
        let products = ProviderMeta::from_value(&cx.call.meta).user_agent;
        let mut made = clients.made.lock().unwrap_or_else(PoisonError::into_inner);
        let client = made
            .entry((service.sdk, region.to_owned(), products.clone()))
            .or_insert_with(|| {
                let config = clients.endpoints.aim(service.endpoint, &clients.config);
                let config = config
                    .region(Region::new(region.to_owned()))
                    .http_client(clients.http.announcing(&products));
                Box::new(make(&config.build()))
            });
        client
            .downcast_ref::<C>()
            .expect("a service has one type of client")
            .clone()
    }
}
