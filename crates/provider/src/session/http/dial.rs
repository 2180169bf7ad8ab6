//! Opening a connection: directly or through a proxy, and with TLS for https.

use std::error::Error as StdError;
use std::io;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};
use std::time::Duration;

use engine::failure::{Unreachable, causes};
use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use http::Uri;
use hyper_util::client::legacy::connect::proxy::Tunnel;
use hyper_util::client::legacy::connect::{Connected, Connection, HttpConnector};
use hyper_util::client::proxy::matcher::Intercept;
use hyper_util::rt::TokioIo;
use rustls::pki_types::ServerName;
use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tower_service::Service;

use super::{Proxies, Trust};

const CONNECT: Duration = Duration::from_secs(10);
/// Gateways drop a connection that is silent for some minutes, as one is during a long invocation.
const KEEP_ALIVE: Duration = Duration::from_secs(30);

type Attempt<T> = Result<T, Box<dyn StdError + Send + Sync>>;

#[derive(Clone)]
pub struct Dialer {
    /// `None` on the way to a proxy.
    proxies: Option<Arc<Proxies>>,
    trust: Arc<Trust>,
}

pub struct Stream {
    io: Box<dyn Io>,
    /// Whether requests must name their host in the first line.
    is_to_proxy: bool,
}

trait Io: AsyncRead + AsyncWrite + Send + Unpin {}

impl<T: AsyncRead + AsyncWrite + Send + Unpin> Io for T {}

impl Dialer {
    pub fn new(proxies: Arc<Proxies>, trust: Trust) -> Self {
        Self {
            proxies: Some(proxies),
            trust: Arc::new(trust),
        }
    }

    async fn dial(self, target: Uri) -> Result<TokioIo<Stream>, Unreachable> {
        let proxy = self
            .proxies
            .as_ref()
            .and_then(|all| all.for_target(&target));
        let attempt = tokio::time::timeout(CONNECT, self.route(&target, proxy.as_ref())).await;
        let error = match attempt.unwrap_or_else(|_| Err("no answer".into())) {
            Ok(stream) => return Ok(TokioIo::new(stream)),
            Err(error) => error,
        };
        let why = causes(&*error)
            .last()
            .map(ToString::to_string)
            .unwrap_or_default();
        let through = proxy.map(|proxy| format!(" through the proxy {}", place(proxy.uri())));
        let advice = match why.contains("invalid peer certificate") {
            true => ". To trust a private authority, set custom_ca_bundle",
            false => "",
        };
        let (target, through) = (place(&target), through.unwrap_or_default());
        Err(Unreachable(format!(
            "No connection to {target}{through}: {why}{advice}"
        )))
    }

    async fn route(&self, target: &Uri, proxy: Option<&Intercept>) -> Attempt<Stream> {
        let Some(proxy) = proxy else {
            return self.secure(target, connect(target).await?).await;
        };
        if !matches!(proxy.uri().scheme_str(), Some("http" | "https")) {
            return Err("awsedge speaks to http and https proxies only".into());
        }
        if target.scheme_str() == Some("http") {
            let stream = self
                .secure(proxy.uri(), connect(proxy.uri()).await?)
                .await?;
            return Ok(Stream {
                is_to_proxy: true,
                ..stream
            });
        }
        let mut tunnel = Tunnel::new(
            proxy.uri().clone(),
            Self {
                proxies: None,
                ..self.clone()
            },
        );
        if let Some(password) = proxy.basic_auth() {
            tunnel = tunnel.with_auth(password.clone());
        }
        let tunnelled = tunnel.call(target.clone()).await?.into_inner();
        self.secure(target, tunnelled.io).await
    }

    async fn secure(&self, target: &Uri, mut io: Box<dyn Io>) -> Attempt<Stream> {
        if target.scheme_str() == Some("https") {
            let host = target.host().unwrap_or_default().trim_matches(['[', ']']);
            let name = ServerName::try_from(host.to_owned())?;
            io = Box::new(self.trust.connector()?.connect(name, io).await?);
        }
        Ok(Stream {
            io,
            is_to_proxy: false,
        })
    }
}

impl Service<Uri> for Dialer {
    type Response = TokioIo<Stream>;
    type Error = Unreachable;
    type Future = BoxFuture<'static, Result<Self::Response, Unreachable>>;

    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<Result<(), Unreachable>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, target: Uri) -> Self::Future {
        self.clone().dial(target).boxed()
    }
}

async fn connect(target: &Uri) -> Attempt<Box<dyn Io>> {
    let mut tcp = HttpConnector::new();
    tcp.enforce_http(false);
    tcp.set_nodelay(true);
    tcp.set_keepalive(Some(KEEP_ALIVE));
    // RFC 6761 makes every name under localhost this machine, but many resolvers know none of them.
    let target = match target
        .host()
        .is_some_and(|host| host.ends_with(".localhost"))
    {
        true => {
            let port = target
                .port()
                .map(|port| format!(":{port}"))
                .unwrap_or_default();
            format!(
                "{}://localhost{port}",
                target.scheme_str().unwrap_or("http")
            )
            .parse()?
        }
        false => target.clone(),
    };
    Ok(Box::new(tcp.call(target).await?.into_inner()))
}

/// The host and port, without any password.
fn place(uri: &Uri) -> &str {
    let authority = uri.authority().map_or("", |authority| authority.as_str());
    authority.rsplit('@').next().unwrap_or(authority)
}

impl Connection for Stream {
    fn connected(&self) -> Connected {
        Connected::new().proxy(self.is_to_proxy)
    }
}

impl AsyncRead for Stream {
    fn poll_read(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        Pin::new(&mut self.io).poll_read(cx, buffer)
    }
}

/// With vectored writes, hyper sends a large body from where it is, and makes no copy.
impl AsyncWrite for Stream {
    fn poll_write(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        Pin::new(&mut self.io).poll_write(cx, bytes)
    }

    fn poll_write_vectored(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        slices: &[io::IoSlice<'_>],
    ) -> Poll<io::Result<usize>> {
        Pin::new(&mut self.io).poll_write_vectored(cx, slices)
    }

    fn is_write_vectored(&self) -> bool {
        self.io.is_write_vectored()
    }

    fn poll_flush(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.io).poll_flush(cx)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.io).poll_shutdown(cx)
    }
}
