//! One SDK client for each service and region, made when first needed.

use std::any::{Any, TypeId};
use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};

use aws_types::SdkConfig;
use aws_types::region::Region;

use crate::context::Context;

pub struct Clients {
    config: SdkConfig,
    made: Mutex<HashMap<(TypeId, String), Box<dyn Any + Send>>>,
}

impl Clients {
    pub fn new(config: SdkConfig) -> Self {
        Self {
            config,
            made: Mutex::default(),
        }
    }

    fn get<C: Clone + Send + 'static>(
        &self,
        region: &str,
        make: impl FnOnce(&SdkConfig) -> C,
    ) -> C {
        let mut made = self.made.lock().unwrap_or_else(PoisonError::into_inner);
        let client = made
            .entry((TypeId::of::<C>(), region.to_owned()))
            .or_insert_with(|| {
                let config = self
                    .config
                    .to_builder()
                    .region(Region::new(region.to_owned()));
                Box::new(make(&config.build()))
            });
        client
            .downcast_ref::<C>()
            .expect("clients are keyed by type")
            .clone()
    }
}

macro_rules! services {
    ($($name:ident: $sdk:ident,)*) => {
        impl Context {$(
            pub fn $name(&self) -> $sdk::Client {
                self.session.clients.get(self.region(), $sdk::Client::new)
            }
        )*}
    };
}

services! {
    cloudfront: aws_sdk_cloudfront,
    iam: aws_sdk_iam,
    key_value_store: aws_sdk_cloudfrontkeyvaluestore,
    lambda: aws_sdk_lambda,
    logs: aws_sdk_cloudwatchlogs,
    s3: aws_sdk_s3,
    scheduler: aws_sdk_scheduler,
    sts: aws_sdk_sts,
    tagging: aws_sdk_resourcegroupstagging,
}
