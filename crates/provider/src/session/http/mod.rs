//! The HTTP client under every SDK client.
//!
//! The SDK's own reads the system's root certificates as soon as it is made, cannot honour
//! `insecure`, and has one read timeout for a lookup and a 15-minute invocation alike.

mod dial;
mod proxy;
mod trust;

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use aws_smithy_runtime_api::client::http::{
    HttpClient, HttpConnector, HttpConnectorFuture, HttpConnectorSettings, SharedHttpConnector,
};
use aws_smithy_runtime_api::client::orchestrator::{HttpRequest, HttpResponse};
use aws_smithy_runtime_api::client::result::ConnectorError;
use aws_smithy_runtime_api::client::runtime_components::RuntimeComponents;
use aws_smithy_types::body::SdkBody;
use http::header::{CONTENT_LENGTH, PROXY_AUTHORIZATION, USER_AGENT};
use http::{HeaderValue, Request};
use hyper_util::client::legacy::Client;
use hyper_util::rt::{TokioExecutor, TokioTimer};

pub use proxy::{Proxies, is_address};
pub use trust::Trust;

use dial::Dialer;
use engine::failure::{Unreachable, causes};

const REPLY: Duration = Duration::from_secs(120);
/// A function may run for 15 minutes.
const INVOCATION: Duration = Duration::from_mins(16);
/// In bytes a second. Ten uploads may share a slow line.
const SLOWEST_UPLOAD: u64 = 20_000;
/// AWS's front ends close idle connections, and a write on one that is closing is in doubt.
const IDLE: Duration = Duration::from_secs(15);

/// Clones share their connections.
#[derive(Clone)]
pub struct Http {
    client: Client<Dialer, SdkBody>,
    proxies: Arc<Proxies>,
    /// What to add to `User-Agent`.
    products: String,
    /// For the metadata service's client, which has to give up soon off EC2.
    reply_timeout: Option<Duration>,
}

/// For `check = parses(check_product)`.
pub fn check_product(text: &str) -> Result<(), String> {
    let problem = |_| "must hold no line break or other control character".to_owned();
    HeaderValue::from_str(text).map(drop).map_err(problem)
}

impl Http {
    pub fn new(proxies: Proxies, trust: Trust) -> Self {
        let proxies = Arc::new(proxies);
        let client = Client::builder(TokioExecutor::new())
            .pool_timer(TokioTimer::new())
            .pool_idle_timeout(IDLE)
            .build(Dialer::new(Arc::clone(&proxies), trust));
        Self {
            client,
            proxies,
            products: String::new(),
            reply_timeout: None,
        }
    }

    /// The same client, with more products in its `User-Agent`.
    pub fn announcing(&self, products: &[String]) -> Self {
        let mut http = self.clone();
        for product in products.iter().filter(|product| !product.is_empty()) {
            http.products.push(' ');
            http.products
                .extend(product.chars().filter(|c| !c.is_control()));
        }
        http
    }

    async fn send(self, request: HttpRequest) -> Result<HttpResponse, ConnectorError> {
        let mut request = request
            .try_into_http1x()
            .map_err(|error| ConnectorError::user(error.into()))?;
        self.add_unsigned_headers(&mut request);
        let host = request.uri().host().unwrap_or_default().to_owned();
        let patience = self.reply_timeout.unwrap_or_else(|| patience(&request));
        let late = |_| {
            ConnectorError::timeout(
                format!("{host} did not answer within {} s", patience.as_secs()).into(),
            )
        };
        let response = tokio::time::timeout(patience, self.client.request(request))
            .await
            .map_err(late)?;
        let response = response.map_err(|error| {
            let unreachable = causes(&error).find_map(|cause| cause.downcast_ref::<Unreachable>());
            ConnectorError::io(
                unreachable
                    .cloned()
                    .map_or_else(|| error.into(), Into::into),
            )
        })?;
        HttpResponse::try_from(response.map(SdkBody::from_body_1_x))
            .map_err(|error| ConnectorError::other(error.into(), None))
    }

    fn add_unsigned_headers(&self, request: &mut Request<SdkBody>) {
        let of_sdk = request
            .headers()
            .get(USER_AGENT)
            .map_or(&[][..], HeaderValue::as_bytes);
        if let Ok(agent) =
            HeaderValue::from_bytes([of_sdk, self.products.as_bytes()].concat().trim_ascii())
        {
            request.headers_mut().insert(USER_AGENT, agent);
        }
        // A tunnel has the password in its CONNECT request, out of the endpoint's sight.
        if request.uri().scheme_str() == Some("http")
            && let Some(proxy) = self.proxies.for_target(request.uri())
            && let Some(password) = proxy.basic_auth()
        {
            request
                .headers_mut()
                .insert(PROXY_AUTHORIZATION, password.clone());
        }
    }
}

impl HttpClient for Http {
    fn http_connector(
        &self,
        settings: &HttpConnectorSettings,
        _: &RuntimeComponents,
    ) -> SharedHttpConnector {
        let connecting = settings.connect_timeout().unwrap_or_default();
        SharedHttpConnector::new(Self {
            reply_timeout: settings.read_timeout().map(|reading| connecting + reading),
            ..self.clone()
        })
    }
}

impl HttpConnector for Http {
    fn call(&self, request: HttpRequest) -> HttpConnectorFuture {
        HttpConnectorFuture::new(self.clone().send(request))
    }
}

/// Shows no proxy's password.
impl fmt::Debug for Http {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Http").finish_non_exhaustive()
    }
}

/// How long a request may take until its reply begins.
fn patience(request: &Request<SdkBody>) -> Duration {
    let length = request.headers().get(CONTENT_LENGTH);
    let length = length.and_then(|length| length.to_str().ok()?.parse::<u64>().ok());
    let is_invocation = request.uri().path().ends_with("invocations");
    let working = if is_invocation { INVOCATION } else { REPLY };
    working + Duration::from_secs(length.unwrap_or_default() / SLOWEST_UPLOAD)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn invocations_and_uploads_get_more_time() {
        let minutes = |path: &str, length: u64| {
            let request = Request::post(path).header(CONTENT_LENGTH, length);
            patience(&request.body(SdkBody::empty()).unwrap()).as_secs() / 60
        };
        assert_eq!(minutes("/2015-03-31/functions", 100), 2);
        assert_eq!(
            minutes("/2015-03-31/functions/f/invocations?Qualifier=1", 100),
            16
        );
        assert_eq!(minutes("/2015-03-31/functions", 60_000_000), 52);
    }
}
