//! reqwest, as the HTTP client under every SDK client.
//!
//! The SDK's own reads the system's root certificates as soon as it is made, cannot honour
//! `insecure`, and has one read timeout for a lookup and a 15-minute invocation alike.

mod network;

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
use engine::failure::causes;
use http::header::{CONTENT_LENGTH, USER_AGENT};
use http::{HeaderValue, Request, Response};
use reqwest::Body;

pub use network::{Network, is_address};

const REPLY: Duration = Duration::from_secs(120);
/// A function may run for 15 minutes.
const INVOCATION: Duration = Duration::from_mins(16);
/// In bytes a second. Ten uploads may share a slow line.
const SLOWEST_UPLOAD: u64 = 20_000;

/// Clones share their connections.
#[derive(Clone)]
pub struct Http {
    network: Arc<Network>,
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
    pub fn new(network: Network) -> Self {
        Self {
            network: Arc::new(network),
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
        let mut request = (request.try_into_http1x()).map_err(unsendable)?;
        self.announce(&mut request);
        let target = request.uri().clone();
        let patience = self.reply_timeout.unwrap_or_else(|| patience(&request));
        let mut request =
            reqwest::Request::try_from(request.map(Body::wrap)).map_err(unsendable)?;
        request.url_mut().set_path(&with_dots_kept(target.path()));

        let unreachable = |why: &str| ConnectorError::io(self.network.blame(&target, why).into());
        let client = self.network.client_for(&target).map_err(unreachable)?;
        let Ok(outcome) = tokio::time::timeout(patience, client.execute(request)).await else {
            let (host, seconds) = (target.host().unwrap_or_default(), patience.as_secs());
            let late = format!("{host} did not answer within {seconds} s");
            return Err(ConnectorError::timeout(late.into()));
        };
        let response = outcome.map_err(|error| match causes(&error).last() {
            Some(cause) if error.is_connect() => unreachable(&cause.to_string()),
            _ => ConnectorError::io(error.without_url().into()),
        })?;
        HttpResponse::try_from(Response::from(response).map(SdkBody::from_body_1_x))
            .map_err(|error| ConnectorError::other(error.into(), None))
    }

    fn announce(&self, request: &mut Request<SdkBody>) {
        let of_sdk = request.headers().get(USER_AGENT);
        let of_sdk = of_sdk.map_or(&[][..], HeaderValue::as_bytes);
        let agent = [of_sdk, self.products.as_bytes()].concat();
        if let Ok(agent) = HeaderValue::from_bytes(agent.trim_ascii()) {
            request.headers_mut().insert(USER_AGENT, agent);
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

fn unsendable(error: impl std::error::Error + Send + Sync + 'static) -> ConnectorError {
    ConnectorError::user(error.into())
}

/// A URL drops `.` and `..` from its path, so the S3 key `a/../b` would name the object `b`.
/// S3 reads an encoded slash as a slash.
fn with_dots_kept(path: &str) -> String {
    let path = path.replace("/../", "/..%2F").replace("/./", "/.%2F");
    match path.rsplit_once('/') {
        Some((folder, dots @ ("." | ".."))) => format!("{folder}%2F{dots}"),
        _ => path,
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
