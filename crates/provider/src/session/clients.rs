//! One SDK client for each service and region, made when first needed.

use std::any::Any;
use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

use aws_types::SdkConfig;
use aws_types::region::Region;
use tfplugin::Element;

use super::block::ProviderMeta;
use super::endpoints::{self, Endpoints, Service, StoreEndpoints};
use super::http::Http;
use crate::context::Context;

pub struct Clients {
    pub config: SdkConfig,
    pub http: Http,
    pub endpoints: Endpoints,
    pub sts_region: Option<String>,
    pub is_s3_path_style: bool,
    pub is_s3_global: bool,
    pub made: Mutex<BTreeMap<Key, Box<dyn Any + Send>>>,
}

/// A service, a region, and what the calling module adds to `User-Agent`.
type Key = (Service, String, Vec<String>);

macro_rules! plain_clients {
    ($($name:ident: $sdk:ident, $service:ident;)*) => {$(
        pub fn $name(&self) -> $sdk::Client {
            self.client(endpoints::$service, self.region(), $sdk::Client::new)
        }
    )*};
}

impl Context {
    plain_clients! {
        cloudfront: aws_sdk_cloudfront, CLOUDFRONT;
        iam: aws_sdk_iam, IAM;
        lambda: aws_sdk_lambda, LAMBDA;
        logs: aws_sdk_cloudwatchlogs, LOGS;
        scheduler: aws_sdk_scheduler, SCHEDULER;
        tagging: aws_sdk_resourcegroupstagging, TAGGING;
    }

    pub fn key_value_store(&self) -> aws_sdk_cloudfrontkeyvaluestore::Client {
        use aws_sdk_cloudfrontkeyvaluestore::{Client, config::Builder};
        self.client(endpoints::KEY_VALUE_STORE, self.region(), |config| {
            Client::from_conf(
                Builder::from(config)
                    .endpoint_resolver(StoreEndpoints::default())
                    .build(),
            )
        })
    }

    pub fn s3(&self) -> aws_sdk_s3::Client {
        use aws_sdk_s3::{Client, config::Builder};
        let clients = &self.session.clients;
        let region = match self.region() {
            "us-east-1" if clients.is_s3_global && !clients.endpoints.is_custom(endpoints::S3) => {
                "aws-global"
            }
            region => region,
        };
        self.client(endpoints::S3, region, |config| {
            let builder = Builder::from(config).force_path_style(clients.is_s3_path_style);
            Client::from_conf(builder.use_arn_region(true).build())
        })
    }

    pub fn sts(&self) -> aws_sdk_sts::Client {
        let region = self.session.clients.sts_region.as_deref();
        self.client(
            endpoints::STS,
            region.unwrap_or(self.region()),
            aws_sdk_sts::Client::new,
        )
    }

    fn client<C: Clone + Send + 'static>(
        &self,
        service: Service,
        region: &str,
        make: impl FnOnce(&SdkConfig) -> C,
    ) -> C {
        let clients = &self.session.clients;
        let products = ProviderMeta::from_value(&self.call.meta).user_agent;
        let mut made = clients.made.lock().unwrap_or_else(PoisonError::into_inner);
        let client = made
            .entry((service, region.to_owned(), products.clone()))
            .or_insert_with(|| {
                let config = clients.endpoints.aim(service, &clients.config);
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
