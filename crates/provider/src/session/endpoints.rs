//! Custom endpoints: the `endpoints` block, then the environment, then the profile.

use std::net::IpAddr;

use aws_types::SdkConfig;
use aws_types::origin::Origin;
use aws_types::service_config::ServiceConfigKey;
use engine::prelude::*;
use engine::service::{Endpoint, Service};
use http::Uri;
use tfplugin::{Attribute, Body, Element, Type, Value};

use super::settings::variable;

/// The official provider's keys, so that its blocks need no edit.
const KEYS: &str = include_str!("endpoint_keys.txt");

pub const SSO: Endpoint = Service::new("sso", "SSO", &["sso"]).endpoint;

/// URLs by key.
#[derive(Default)]
pub struct EndpointsBlock(BTreeMap<String, String>);

/// The services that have a custom endpoint.
#[derive(Clone)]
pub struct Endpoints(BTreeMap<Endpoint, String>);

/// The URL that Terraform's own settings give, which the SDK knows nothing of.
pub fn in_terraform(service: Endpoint, blocks: &[EndpointsBlock]) -> Option<String> {
    let mut given = blocks
        .iter()
        .flat_map(|block| service.keys.iter().filter_map(|key| block.0.get(*key)));
    let older = || {
        variable(service.older_variables).filter(|_| variable(&[&variable_of(service)]).is_none())
    };
    given.next().cloned().or_else(older)
}

fn in_sdk(service: Endpoint, config: &SdkConfig) -> Option<String> {
    let key = ServiceConfigKey::builder()
        .service_id(service.id)
        .env("AWS_ENDPOINT_URL")
        .profile("endpoint_url");
    let own = config
        .service_config()
        .and_then(|services| services.load_config(key.build().ok()?));
    own.or_else(|| config.endpoint_url().map(str::to_owned))
        .filter(|url| !url.is_empty())
}

fn variable_of(service: Endpoint) -> String {
    format!(
        "AWS_ENDPOINT_URL_{}",
        service.id.to_uppercase().replace(' ', "_")
    )
}

impl Endpoints {
    pub fn of(
        services: &[&Service],
        blocks: &[EndpointsBlock],
        config: &SdkConfig,
        report: &Report,
    ) -> Result<Self> {
        let mut urls = BTreeMap::new();
        for service in services.iter().map(|each| each.endpoint).chain([SSO]) {
            let Some(url) = in_terraform(service, blocks).or_else(|| in_sdk(service, config))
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
                    variable_of(service)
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

    pub fn is_custom(&self, service: Endpoint) -> bool {
        self.0.contains_key(&service)
    }

    pub fn is_address(&self, service: Endpoint) -> bool {
        let uri = self.0.get(&service).and_then(|url| url.parse::<Uri>().ok());
        let host = uri.as_ref().and_then(Uri::host).unwrap_or_default();
        host.trim_matches(['[', ']']).parse::<IpAddr>().is_ok()
    }

    /// `config`, pointed at this service's endpoint.
    pub fn aim(&self, service: Endpoint, config: &SdkConfig) -> aws_types::sdk_config::Builder {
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

impl Block for EndpointsBlock {
    fn body() -> Body {
        let argument = |key| Attribute::of::<String>(key, "The service's URL.").optional();
        let doc = "URLs to call in place of AWS's. They go before `AWS_ENDPOINT_URL_<SERVICE>` and `AWS_ENDPOINT_URL`. Those of services that awsedge lacks are not used.";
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
