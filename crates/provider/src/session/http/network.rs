//! The way to an endpoint: through which proxy, and trusting which certificates.

use std::net::IpAddr;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use engine::failure::Unreachable;
use engine::prelude::*;
use engine::spelling;
use http::Uri;
use hyper_util::client::proxy::matcher::Matcher;
use reqwest::dns::{Addrs, Name, Resolve, Resolving};
use reqwest::{Certificate, Client, ClientBuilder, Proxy, Url, redirect};
use rustls::RootCertStore;
use rustls::crypto::aws_lc_rs::{default_provider, kx_group};
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;

use crate::session::block::ProviderBlock;
use crate::session::profiles::Profiles;
use crate::session::settings::variable;

const CONNECT: Duration = Duration::from_secs(10);
/// Gateways drop a connection that is silent for some minutes, as one is during a long invocation.
const KEEP_ALIVE: Duration = Duration::from_secs(30);
/// AWS's front ends close idle connections, and a write on one that is closing is in doubt.
const IDLE: Duration = Duration::from_secs(15);

pub struct Network {
    proxies: Arc<Proxies>,
    trust: Trust,
    /// One without TLS and one with, each made when first needed: reading the system's roots is slow.
    clients: [OnceLock<Result<Client, String>>; 2],
}

struct Proxies {
    matcher: Matcher,
    /// As they were given, with any password.
    http: String,
    https: String,
}

enum Trust {
    System,
    Bundle(Vec<Certificate>),
    Anyone,
}

/// RFC 6761 makes every name under localhost this machine, but many resolvers know none of them.
struct Localhost;

impl Network {
    pub fn of(block: &ProviderBlock, profiles: &Profiles) -> Result<Self> {
        let bundle = (block.custom_ca_bundle.clone()).or_else(|| variable(&["AWS_CA_BUNDLE"]));
        let trust = match bundle.or_else(|| profiles.get("ca_bundle")) {
            _ if block.insecure => Trust::Anyone,
            Some(path) => Trust::Bundle(read_bundle(&path)?),
            None => Trust::System,
        };
        Ok(Self {
            proxies: Arc::new(Proxies::of(block)?),
            trust,
            clients: Default::default(),
        })
    }

    pub(super) fn client_for(&self, target: &Uri) -> Result<&Client, &str> {
        let proxy = self.proxies.for_target(target);
        let schemes = [Some(target), proxy.as_ref()].map(|uri| uri?.scheme_str());
        if !matches!(schemes[1], None | Some("http" | "https")) {
            return Err("awsedge speaks to http and https proxies only");
        }
        let has_tls = schemes.contains(&Some("https"));
        let client = self.clients[usize::from(has_tls)].get_or_init(|| {
            let builder = match has_tls {
                true => self.trust.applied(self.builder())?,
                false => self.builder().tls_certs_only([]),
            };
            builder.build().map_err(|error| error.to_string())
        });
        client.as_ref().map_err(String::as_str)
    }

    pub(super) fn blame(&self, target: &Uri, why: &str) -> Unreachable {
        let proxy = self.proxies.for_target(target);
        let through = proxy.map(|proxy| format!(" through the proxy {}", place(&proxy)));
        let advice = match why.contains("invalid peer certificate") {
            true => ". To trust a private authority, set custom_ca_bundle",
            false => "",
        };
        let (target, through) = (place(target), through.unwrap_or_default());
        Unreachable(format!("No connection to {target}{through}: {why}{advice}"))
    }

    fn builder(&self) -> ClientBuilder {
        // A post-quantum key share takes the TLS hello past one packet, and some firewalls then drop it.
        let mut crypto = default_provider();
        crypto.kx_groups = vec![kx_group::X25519, kx_group::SECP256R1, kx_group::SECP384R1];
        _ = crypto.install_default();
        let proxies = Arc::clone(&self.proxies);
        Client::builder()
            .proxy(Proxy::custom(move |target| proxies.url_for(target)))
            .dns_resolver(Localhost)
            .redirect(redirect::Policy::none())
            .connect_timeout(CONNECT)
            .tcp_keepalive(KEEP_ALIVE)
            .pool_idle_timeout(IDLE)
    }
}

impl Proxies {
    fn of(block: &ProviderBlock) -> Result<Self> {
        let setting = |given: &Option<String>, name: &str| {
            (given.clone()).or_else(|| variable(&[&name.to_uppercase(), name]))
        };
        let http = checked(setting(&block.http_proxy, "http_proxy"), "http_proxy")?;
        // Blocks from before https_proxy existed use http_proxy for both.
        let https = setting(&block.https_proxy, "https_proxy").or_else(|| block.http_proxy.clone());
        let https = checked(https, "https_proxy")?;
        // Go reads `*.example.com` as `.example.com`.
        let direct = setting(&block.no_proxy, "no_proxy").unwrap_or_default();
        let matcher = Matcher::builder().http(&http).https(&https);
        Ok(Self {
            matcher: matcher.no(direct.replace("*.", ".")).build(),
            http,
            https,
        })
    }

    /// This machine is always reached directly.
    fn for_target(&self, target: &Uri) -> Option<Uri> {
        let host = target.host()?;
        let is_local = host == "localhost" || address(host).is_some_and(|ip| ip.is_loopback());
        let proxy = self.matcher.intercept(target).filter(|_| !is_local)?;
        Some(proxy.uri().clone())
    }

    fn url_for(&self, target: &Url) -> Option<String> {
        self.for_target(&target.as_str().parse().ok()?)?;
        Some(match target.scheme() {
            "https" => self.https.clone(),
            _ => self.http.clone(),
        })
    }
}

impl Trust {
    fn applied(&self, builder: ClientBuilder) -> Result<ClientBuilder, &'static str> {
        let none = "this machine has no root certificates. Install them, or set custom_ca_bundle";
        Ok(match self {
            Self::Anyone => builder.tls_danger_accept_invalid_certs(true),
            Self::Bundle(roots) => builder.tls_certs_only(roots.clone()),
            Self::System => builder.tls_certs_only(
                usable(rustls_native_certs::load_native_certs().certs).ok_or(none)?,
            ),
        })
    }
}

impl Resolve for Localhost {
    fn resolve(&self, name: Name) -> Resolving {
        Box::pin(async move {
            let host = match name.as_str() {
                host if host.ends_with(".localhost") => "localhost",
                host => host,
            };
            let found = tokio::net::lookup_host((host.to_owned(), 0)).await?;
            Ok(Box::new(found) as Addrs)
        })
    }
}

/// Whether a URL's host is an IP address.
pub fn is_address(host: &str) -> bool {
    address(host).is_some()
}

fn address(host: &str) -> Option<IpAddr> {
    host.trim_matches(['[', ']']).parse().ok()
}

/// The host and port, without any password.
fn place(uri: &Uri) -> &str {
    let authority = uri.authority().map_or("", |authority| authority.as_str());
    authority.rsplit('@').next().unwrap_or(authority)
}

/// The libraries drop a URL that they cannot read, which would send the calls around the proxy.
fn checked(url: Option<String>, name: &str) -> Result<String> {
    let url = match url.unwrap_or_default() {
        none if none.is_empty() => return Ok(none),
        url if url.contains("://") => url,
        host => format!("http://{host}"),
    };
    let any_target = Uri::from_static("http://host.invalid");
    let matcher = Matcher::builder().http(&url).build();
    if matcher.intercept(&any_target).is_some() && Url::parse(&url).is_ok() {
        return Ok(url);
    }
    let detail = format!(
        "Write {name}, or the variable {}, as a URL such as http://user:password@proxy:3128. \
         Percent-encode special characters in the password.",
        name.to_uppercase()
    );
    Err(Error::new(format!("Invalid {name}"), detail))
}

fn read_bundle(path: &str) -> Result<Vec<Certificate>> {
    let invalid = |why: &dyn std::fmt::Display| {
        let detail = format!(
            "Cannot use {path}: {why}. Point custom_ca_bundle, AWS_CA_BUNDLE or the profile's \
             ca_bundle at a file of PEM certificates."
        );
        Error::new("Invalid CA bundle", detail)
    };
    let pem = std::fs::read(spelling::path(path)).map_err(|error| invalid(&error))?;
    let pem = String::from_utf8_lossy(&pem);
    let certificates = CertificateDer::pem_slice_iter(spelling::without_bom(&pem).as_bytes());
    usable(certificates.flatten()).ok_or_else(|| invalid(&"it holds no certificate"))
}

/// reqwest refuses a whole store over one root that it cannot parse.
fn usable<'a>(roots: impl IntoIterator<Item = CertificateDer<'a>>) -> Option<Vec<Certificate>> {
    let parsable = |root: &CertificateDer| RootCertStore::empty().add(root.clone()).is_ok();
    let roots = roots.into_iter().filter(parsable);
    let roots = Vec::from_iter(roots.filter_map(|root| Certificate::from_der(&root).ok()));
    (!roots.is_empty()).then_some(roots)
}
