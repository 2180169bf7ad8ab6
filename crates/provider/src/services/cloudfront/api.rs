//! How CloudFront and its key value stores are called.

use aws_sdk_cloudfrontkeyvaluestore::Client;
use aws_sdk_cloudfrontkeyvaluestore::config::{Builder, endpoint as store};
use engine::calls::Pace;
use engine::context::Context;
use engine::service::Patience::UntilTimeout;
use engine::service::{Meaning, Service, error};
use http::Uri;

use crate::session::{Clients, client, is_address};

/// The rate limit is the whole account's, so a long wait asks seldom.
pub const CLOUDFRONT_POLLS: Pace = Pace::new("cloudfront polls", 5.0, 4000);

#[rustfmt::skip]
pub static CLOUDFRONT: Service = Service {
    rate: 8.0,
    errors: &[
        error("InvalidLambdaFunctionAssociation").saying("is Pending").passes(UntilTimeout),
        error("InvalidLambdaFunctionAssociation").saying("must be assumable").passes_within(20),
        error("InvalidViewerCertificate").saying("doesn't exist").passes_within(60),
        error("DistributionNotDisabled").passes_within(180),
        error("TooManyInvalidationsInProgress").passes(UntilTimeout),
        error("PreconditionFailed").means(Meaning::Stale),
        error("InvalidIfMatchVersion").means(Meaning::Stale),
        error("*InUse").means(Meaning::InUse),
        error("ResourceNotDisabled").means(Meaning::InUse),
        // It is about the user's code.
        error("TestFunctionFailed").means(Meaning::Final),
    ],
    ..Service::new("cloudfront", "CloudFront", &["cloudfront"])
};

#[rustfmt::skip]
pub static KEY_VALUE_STORE: Service = Service {
    prefix: "cloudfront-keyvaluestore",
    errors: &[
        error("ConflictException").means(Meaning::Stale),
        error("ValidationException").saying("Pre-Condition failed").means(Meaning::Stale),
    ],
    ..Service::new("cloudfrontkeyvaluestore", "CloudFront KeyValueStore", &["cloudfrontkeyvaluestore"])
};

client!(CloudFront::cloudfront, aws_sdk_cloudfront, CLOUDFRONT);

pub trait KeyValueStores {
    fn key_value_store(&self) -> Client;
}

impl KeyValueStores for Context {
    fn key_value_store(&self) -> Client {
        let make = |config: &_| {
            let builder = Builder::from(config).endpoint_resolver(StoreEndpoints::default());
            Client::from_conf(builder.build())
        };
        Clients::get(&KEY_VALUE_STORE, self.region(), make, self)
    }
}

/// The SDK puts the account id before a custom endpoint's host, where an address has no room for it.
#[derive(Debug, Default)]
struct StoreEndpoints(store::DefaultResolver);

impl store::ResolveEndpoint for StoreEndpoints {
    fn resolve_endpoint<'a>(&'a self, params: &'a store::Params) -> store::EndpointFuture<'a> {
        let has_no_subdomains = |url: &&str| {
            let is_bare = |host: &str| host == "localhost" || is_address(host);
            url.parse::<Uri>()
                .is_ok_and(|uri| uri.host().is_some_and(is_bare))
        };
        store::EndpointFuture::new(async move {
            let endpoint = self.0.resolve_endpoint(params).await?;
            Ok(match params.endpoint().filter(has_no_subdomains) {
                Some(url) => endpoint.into_builder().url(url.to_owned()).build(),
                None => endpoint,
            })
        })
    }
}

#[cfg(test)]
mod tests {
    use store::ResolveEndpoint;

    use super::*;

    #[tokio::test]
    async fn a_store_is_under_its_account_wherever_a_host_can_be() {
        for (custom, expected) in [
            (Some("http://127.0.0.1:4566"), "http://127.0.0.1:4566"),
            (Some("http://[::1]:4566"), "http://[::1]:4566"),
            (Some("http://localhost:4566"), "http://localhost:4566"),
            (
                Some("https://aws.example"),
                "https://123456789012.aws.example",
            ),
            (None, "https://123456789012.cloudfront-kvs.global.api.aws"),
        ] {
            let params = store::Params::builder()
                .kvs_arn("arn:aws:cloudfront::123456789012:key-value-store/x")
                .set_endpoint(custom.map(str::to_owned));
            let (resolver, params) = (StoreEndpoints::default(), params.build().unwrap());
            let endpoint = resolver.resolve_endpoint(&params).await.unwrap();
            assert_eq!(endpoint.url(), expected);
        }
    }
}
