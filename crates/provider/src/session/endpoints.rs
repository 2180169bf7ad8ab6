//! Custom endpoints: the `endpoints` block, then the environment, then the profile.

use aws_sdk_cloudfrontkeyvaluestore::config::endpoint as store;
use aws_types::SdkConfig;
use aws_types::origin::Origin;
use aws_types::service_config::ServiceConfigKey;
use http::Uri;
use tfplugin::{Attribute, Body, Element, Type, Value};

use super::http::is_address;
use super::settings::variable;
use crate::prelude::*;

/// The official provider's keys, so that its blocks need no edit.
const KEYS: &str = include_str!("endpoint_keys.txt");

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Service {
    /// As `AWS_ENDPOINT_URL_<ID>` and a profile's `services` name it.
    id: &'static str,
    /// In the `endpoints` block.
    keys: &'static [&'static str],
    /// Variables that only Terraform ever knew.
    older_variables: &'static [&'static str],
}

pub const CLOUDFRONT: Service = Service::new("CloudFront", &["cloudfront"], &[]);
pub const IAM: Service = Service::new(
    "IAM",
    &["iam"],
    &["TF_AWS_IAM_ENDPOINT", "AWS_IAM_ENDPOINT"],
);
pub const KEY_VALUE_STORE: Service = Service::new(
    "CloudFront KeyValueStore",
    &["cloudfrontkeyvaluestore"],
    &[],
);
pub const LAMBDA: Service = Service::new("Lambda", &["lambda"], &[]);
pub const LOGS: Service = Service::new(
    "CloudWatch Logs",
    &["logs", "cloudwatchlog", "cloudwatchlogs"],
    &[],
);
pub const S3: Service = Service::new(
    "S3",
    &["s3", "s3api"],
    &["TF_AWS_S3_ENDPOINT", "AWS_S3_ENDPOINT"],
);
pub const SCHEDULER: Service = Service::new("Scheduler", &["scheduler"], &[]);
pub const SSO: Service = Service::new("SSO", &["sso"], &[]);
pub const STS: Service = Service::new(
    "STS",
    &["sts"],
    &["TF_AWS_STS_ENDPOINT", "AWS_STS_ENDPOINT"],
);
pub const TAGGING: Service = Service::new(
    "Resource Groups Tagging API",
    &["resourcegroupstaggingapi", "resourcegroupstagging"],
    &[],
);

const SERVICES: [Service; 10] = [
    CLOUDFRONT,
    IAM,
    KEY_VALUE_STORE,
    LAMBDA,
    LOGS,
    S3,
    SCHEDULER,
    SSO,
    STS,
    TAGGING,
];

/// URLs by key.
#[derive(Default)]
pub struct EndpointsBlock(BTreeMap<String, String>);

/// The services that have a custom endpoint.
#[derive(Clone)]
pub struct Endpoints(BTreeMap<Service, String>);

/// The SDK puts the account id before a custom endpoint's host, where an address has no room for it.
#[derive(Debug, Default)]
pub struct StoreEndpoints(store::DefaultResolver);

impl Service {
    /// The URL that Terraform's own settings give, which the SDK knows nothing of.
    pub fn in_terraform(self, blocks: &[EndpointsBlock]) -> Option<String> {
        let mut given = blocks
            .iter()
            .flat_map(|block| self.keys.iter().filter_map(|key| block.0.get(*key)));
        let older =
            || variable(self.older_variables).filter(|_| variable(&[&self.variable()]).is_none());
        given.next().cloned().or_else(older)
    }

    fn in_sdk(self, config: &SdkConfig) -> Option<String> {
        let key = ServiceConfigKey::builder()
            .service_id(self.id)
            .env("AWS_ENDPOINT_URL")
            .profile("endpoint_url");
        let own = config
            .service_config()
            .and_then(|services| services.load_config(key.build().ok()?));
        own.or_else(|| config.endpoint_url().map(str::to_owned))
            .filter(|url| !url.is_empty())
    }

    fn variable(self) -> String {
        format!(
            "AWS_ENDPOINT_URL_{}",
            self.id.to_uppercase().replace(' ', "_")
        )
    }

    const fn new(
        id: &'static str,
        keys: &'static [&'static str],
        older_variables: &'static [&'static str],
    ) -> Self {
        Self {
            id,
            keys,
            older_variables,
        }
    }
}

impl Endpoints {
    pub fn of(blocks: &[EndpointsBlock], config: &SdkConfig, report: &Report) -> Result<Self> {
        let mut urls = BTreeMap::new();
        for service in SERVICES {
            let Some(url) = service
                .in_terraform(blocks)
                .or_else(|| service.in_sdk(config))
            else {
                continue;
            };
            if !url
                .parse::<Uri>()
                .is_ok_and(|uri| matches!(uri.scheme_str(), Some("http" | "https")))
            {
                let detail = format!(
                    "The endpoint for {} is {url:?}, which is not an http or https URL. Correct {} in the \
                     endpoints block, {}, AWS_ENDPOINT_URL, or the profile's endpoint_url.",
                    service.id,
                    service.keys[0],
                    service.variable()
                );
                return Err(Error::new("Invalid endpoint", detail));
            }
            urls.insert(service, url);
        }
        for (name, is_on) in [
            ("use_fips_endpoint", config.use_fips()),
            ("use_dualstack_endpoint", config.use_dual_stack()),
        ] {
            if is_on == Some(true) && !urls.is_empty() {
                let services = Vec::from_iter(urls.keys().map(|service| service.id)).join(", ");
                let detail =
                    format!("These have a custom endpoint, which is used as it is: {services}.");
                report.add(Diagnostic::warning(
                    format!("{name} does not apply to every service"),
                    detail,
                ));
            }
        }
        Ok(Self(urls))
    }

    pub fn is_custom(&self, service: Service) -> bool {
        self.0.contains_key(&service)
    }

    /// `config`, pointed at this service's endpoint.
    pub fn aim(&self, service: Service, config: &SdkConfig) -> aws_types::sdk_config::Builder {
        let mut builder = config.to_builder();
        // An endpoint that was set in code is not looked up again.
        builder.insert_origin("endpoint_url", Origin::shared_config());
        builder.set_endpoint_url(self.0.get(&service).cloned());
        match self.is_custom(service) {
            true => builder.use_fips(false).use_dual_stack(false),
            false => builder,
        }
    }
}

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

impl Block for EndpointsBlock {
    fn body() -> Body {
        let argument = |key: &'static str| {
            let is_used = SERVICES.iter().any(|service| service.keys.contains(&key));
            let doc = if is_used {
                "The service's URL."
            } else {
                "Not used."
            };
            Attribute::of::<String>(key, doc).optional()
        };
        let doc = "URLs to call in place of AWS's. They go before `AWS_ENDPOINT_URL_<SERVICE>` and `AWS_ENDPOINT_URL`.";
        Body::new(doc, KEYS.split_whitespace().map(argument))
    }
}

impl Element for EndpointsBlock {
    fn element_type() -> Type {
        Type::Object(Self::body())
    }

    fn to_value(&self) -> Value {
        tfplugin::Attr::encode(&self.0)
    }

    fn from_value(value: &Value) -> Self {
        Self(tfplugin::Attr::decode(value))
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
