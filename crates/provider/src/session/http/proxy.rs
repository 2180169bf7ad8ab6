//! Which proxy a request goes through.

use std::net::IpAddr;

use engine::prelude::*;
use http::Uri;
use hyper_util::client::proxy::matcher::{Intercept, Matcher};

use crate::session::block::ProviderBlock;
use crate::session::settings::variable;

pub struct Proxies(Matcher);

impl Proxies {
    pub fn of(block: &ProviderBlock) -> Result<Self> {
        let http = block
            .http_proxy
            .clone()
            .or_else(|| variable(&["HTTP_PROXY", "http_proxy"]));
        let https = block
            .https_proxy
            .clone()
            .or_else(|| variable(&["HTTPS_PROXY", "https_proxy"]));
        // Blocks from before https_proxy existed use http_proxy for both.
        let https = https.or_else(|| block.http_proxy.clone());
        let direct = block
            .no_proxy
            .clone()
            .or_else(|| variable(&["NO_PROXY", "no_proxy"]));
        let matcher = Matcher::builder()
            .http(checked(http, "http_proxy")?)
            .https(checked(https, "https_proxy")?)
            .no(without_wildcards(&direct.unwrap_or_default()));
        Ok(Self(matcher.build()))
    }

    /// This machine is always reached directly.
    pub fn for_target(&self, target: &Uri) -> Option<Intercept> {
        let host = target.host()?;
        let is_local = host == "localhost" || address(host).is_some_and(|ip| ip.is_loopback());
        self.0.intercept(target).filter(|_| !is_local)
    }
}

/// Whether a URL's host is an IP address.
pub fn is_address(host: &str) -> bool {
    address(host).is_some()
}

fn address(host: &str) -> Option<IpAddr> {
    host.trim_matches(['[', ']']).parse().ok()
}

/// The matcher drops a URL that it cannot read, which would send the calls around the proxy.
fn checked(url: Option<String>, name: &str) -> Result<String> {
    let url = url.unwrap_or_default();
    let any_target = Uri::from_static("http://host.invalid");
    if url.is_empty()
        || Matcher::builder()
            .http(&url)
            .build()
            .intercept(&any_target)
            .is_some()
    {
        return Ok(url);
    }
    let detail = format!(
        "Write {name}, or the variable {}, as a URL such as http://user:password@proxy:3128. \
         Percent-encode special characters in the password.",
        name.to_uppercase()
    );
    Err(Error::new(format!("Invalid {name}"), detail))
}

/// Go reads `*.example.com` as `.example.com`.
fn without_wildcards(hosts: &str) -> String {
    hosts.replace("*.", ".")
}
