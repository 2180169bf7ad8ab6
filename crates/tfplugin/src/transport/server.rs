//! The plugin's side: listen, announce, answer calls, and end with the CLI.

use std::convert::Infallible;
use std::future::{Ready, ready};
use std::io::{self, Write};
use std::sync::Arc;

use bytes::Bytes;
use futures_util::{StreamExt, stream};
use hyper::body::Incoming;
use hyper_util::rt::{TokioExecutor, TokioIo};
use tokio::net::TcpListener;
use tokio_rustls::TlsAcceptor;
use tokio_util::sync::CancellationToken;
use tonic::server::{Grpc, ServerStreamingService};

use super::codec::Raw;
use super::handshake::{self, Announcement};
use super::socket::{Duplex, Listener};
use super::tls::Identity;
use super::{Error, Handler, PROVIDER_SERVICE, Replies, SHUTDOWN, STDIO, Status, WINDOW};

/// Serves `handler` to the CLI that started this process, until that CLI is done or gone.
///
/// Exit straight after it returns: calls may still be running, and nobody awaits them.
pub async fn serve(handler: Arc<dyn Handler>) -> Result<(), Error> {
    let client_certificate = handshake::read_offer()?;
    let parent_gone = parent_gone();
    leave_signals_to_the_cli().map_err(Error::io("handle signals"))?;

    let identity = Identity::generate()?;
    let (listener, address) = Listener::bind()
        .await
        .map_err(Error::io("listen for the CLI in the temporary folder"))?;
    let announcement = Announcement {
        address,
        certificate: identity.certificate.clone(),
    };
    let tls = identity.acceptor(client_certificate)?;
    writeln!(io::stdout(), "{announcement}").map_err(Error::io("answer the CLI"))?;

    let router = Router {
        handler: handler.clone(),
        done: CancellationToken::new(),
    };
    let outcome = tokio::select! {
        error = accept(&listener, &tls, &router) => Err(Error::io("accept a connection")(error)),
        () = router.done.cancelled() => Ok(()),
        () = parent_gone => Ok(()),
    };
    drop(listener);
    handler.shutdown().await;
    outcome
}

/// For a test that is itself the provider, and that `TF_REATTACH_PROVIDERS` names. The CLI has no TLS there.
pub async fn serve_attached(listener: TcpListener, handler: Arc<dyn Handler>) {
    let done = CancellationToken::new();
    let router = Router { handler, done };
    while let Ok((stream, _)) = listener.accept().await {
        _ = stream.set_nodelay(true);
        tokio::spawn(answer_calls(Box::new(stream), router.clone()));
    }
}

async fn accept(listener: &Listener, tls: &TlsAcceptor, router: &Router) -> io::Error {
    loop {
        match listener.accept().await {
            Ok(stream) => drop(tokio::spawn(converse(stream, tls.clone(), router.clone()))),
            Err(error) if error.kind() == io::ErrorKind::ConnectionAborted => {}
            Err(error) => return error,
        }
    }
}

async fn converse(stream: Box<dyn Duplex>, tls: TlsAcceptor, router: Router) {
    if let Ok(stream) = tls.accept(stream).await {
        answer_calls(Box::new(stream), router).await;
    }
}

async fn answer_calls(stream: Box<dyn Duplex>, router: Router) {
    let service = hyper::service::service_fn(|request| router.clone().answer(request));
    // A broken connection is the CLI's to report.
    let _ = hyper::server::conn::http2::Builder::new(TokioExecutor::new())
        .max_concurrent_streams(None)
        .initial_stream_window_size(WINDOW)
        .initial_connection_window_size(WINDOW)
        .serve_connection(TokioIo::new(stream), service)
        .await;
    // Windows does not tell a process that its parent died, but the CLI's one connection does.
    if cfg!(not(unix)) {
        router.done.cancel();
    }
}

#[derive(Clone)]
struct Router {
    handler: Arc<dyn Handler>,
    done: CancellationToken,
}

impl Router {
    async fn answer(
        self,
        request: http::Request<Incoming>,
    ) -> Result<http::Response<tonic::body::Body>, Infallible> {
        let call = Call {
            path: request.uri().path().to_owned(),
            router: self,
        };
        // On the wire a unary call is a stream of one reply.
        let mut grpc = Grpc::new(Raw).max_decoding_message_size(usize::MAX);
        Ok(grpc.server_streaming(call, request).await)
    }

    fn route(&self, path: &str, request: Bytes) -> Replies {
        const SERVING: &[u8] = &[0x08, 0x01];
        if let Some(method) = path.strip_prefix(PROVIDER_SERVICE) {
            return self.handler.clone().call(method, request);
        }
        let reply = match path {
            STDIO | "/plugin.GRPCBroker/StartStream" => return stream::pending().boxed(),
            "/grpc.health.v1.Health/Check" => Ok(Bytes::from_static(SERVING)),
            SHUTDOWN => {
                self.done.cancel();
                Ok(Bytes::new())
            }
            _ => Err(Status::unimplemented(format!("unknown method {path}"))),
        };
        stream::iter([reply]).boxed()
    }
}

struct Call {
    path: String,
    router: Router,
}

impl ServerStreamingService<Bytes> for Call {
    type Response = Bytes;
    type ResponseStream = Replies;
    type Future = Ready<Result<tonic::Response<Replies>, Status>>;

    fn call(&mut self, request: tonic::Request<Bytes>) -> Self::Future {
        let replies = self.router.route(&self.path, request.into_inner());
        ready(Ok(tonic::Response::new(replies)))
    }
}

/// Ctrl-C and a cancelled CI job signal the whole process group. The CLI answers with the stop
/// call and then saves state, which it can only do if the plugin is still there.
fn leave_signals_to_the_cli() -> io::Result<()> {
    #[cfg(unix)]
    {
        use tokio::signal::unix::{SignalKind, signal};
        // The handlers stay installed after their streams are dropped.
        drop(signal(SignalKind::interrupt())?);
        drop(signal(SignalKind::terminate())?);
    }
    // Here the handler lets the signal through once it has no listener.
    #[cfg(windows)]
    std::mem::forget(tokio::signal::windows::ctrl_c()?);
    Ok(())
}

#[cfg(unix)]
fn parent_gone() -> impl Future<Output = ()> {
    use std::os::unix::process::parent_id;
    let parent = parent_id();
    async move {
        while parent_id() == parent {
            tokio::time::sleep(std::time::Duration::from_millis(200)).await;
        }
    }
}

#[cfg(not(unix))]
fn parent_gone() -> impl Future<Output = ()> {
    std::future::pending()
}
