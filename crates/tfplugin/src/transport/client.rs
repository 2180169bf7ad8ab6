//! The CLI's side: launch a plugin and call it.

use std::io::{self, Write};
use std::process::{Command, ExitStatus, Stdio};
use std::sync::Arc;
use std::task::{Context, Poll};
use std::time::Duration;

use bytes::Bytes;
use futures_util::future::BoxFuture;
use futures_util::{FutureExt, StreamExt, TryFutureExt};
use hyper::body::Incoming;
use hyper::client::conn::http2::{self, SendRequest};
use hyper_util::rt::{TokioExecutor, TokioIo};
use prost::Message;
use rustls::pki_types::ServerName;
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::Child;
use tokio::sync::watch;
use tokio::time::timeout;
use tokio_util::sync::{CancellationToken, DropGuard};
use tonic::body::Body;

use super::codec::Raw;
use super::handshake::{self, Announcement};
use super::tls::{HOST, Identity};
use super::{Error, Handler, PROVIDER_SERVICE, Replies, SHUTDOWN, STDIO, Status, WINDOW, socket};

/// A running plugin, which is killed when this is dropped. Its log joins our standard error.
pub struct Client {
    channel: Channel,
    ended: watch::Receiver<Option<ExitStatus>>,
    kill: CancellationToken,
    _kill_on_drop: DropGuard,
}

impl Client {
    pub async fn launch(mut command: Command) -> Result<Self, Error> {
        let identity = Identity::generate()?;
        let folder = socket::private_folder().map_err(Error::io("make a temporary folder"))?;
        handshake::write_offer(&mut command, &identity.certificate);
        let mut child = tokio::process::Command::from(command)
            .env("PLUGIN_UNIX_SOCKET_DIR", folder.path())
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .kill_on_drop(true)
            .spawn()
            .map_err(Error::io("start the plugin"))?;
        let mut watchdog = watchdog(&child);
        let announcement = read_announcement(&mut child).await?;
        let channel = Channel::open(announcement, identity).await?;
        // The open connection needs no name, and now no way of ending can leave the socket behind.
        drop(folder);
        tokio::spawn(relay_output(channel.call(STDIO, Bytes::new())));

        let (report, ended) = watch::channel(None);
        let kill = CancellationToken::new();
        let killed = kill.clone();
        tokio::spawn(async move {
            if killed.run_until_cancelled(child.wait()).await.is_none() {
                let _ = child.start_kill();
            }
            let status = child.wait().await;
            if let Some(watchdog) = &mut watchdog {
                let _ = watchdog.kill().await;
            }
            report.send_replace(status.ok());
        });
        Ok(Self {
            channel,
            ended,
            _kill_on_drop: kill.clone().drop_guard(),
            kill,
        })
    }

    /// How the plugin ended, if it has or does within `patience`.
    pub async fn exit_status(&self, patience: Duration) -> Option<ExitStatus> {
        let mut ended = self.ended.clone();
        *timeout(patience, ended.wait_for(Option::is_some))
            .await
            .ok()?
            .ok()?
    }
}

impl Handler for Client {
    fn call(self: Arc<Self>, method: &str, request: Bytes) -> Replies {
        self.channel
            .call(&format!("{PROVIDER_SERVICE}{method}"), request)
    }

    fn shutdown(self: Arc<Self>) -> BoxFuture<'static, ()> {
        const PATIENCE: Duration = Duration::from_millis(800);
        tokio::spawn(self.channel.call(SHUTDOWN, Bytes::new()).count());
        async move {
            if self.exit_status(PATIENCE).await.is_none() {
                self.kill.cancel();
                self.exit_status(PATIENCE).await;
            }
        }
        .boxed()
    }
}

async fn read_announcement(child: &mut Child) -> Result<Announcement, Error> {
    let mut line = String::new();
    if let Some(output) = child.stdout.take() {
        let mut output = BufReader::new(output);
        output
            .read_line(&mut line)
            .await
            .map_err(Error::io("read the plugin's handshake"))?;
        tokio::spawn(async move { tokio::io::copy(&mut output, &mut tokio::io::sink()).await });
    }
    if line.is_empty() {
        let status = child
            .wait()
            .await
            .map_err(Error::io("wait for the plugin"))?;
        return Err(Error::EndedEarly(status));
    }
    Announcement::parse(&line).ok_or(Error::Handshake(line))
}

/// Go plugins outlive a launcher that is killed outright. This shell waits on a pipe that only
/// our death closes, and then kills the plugin. Without a shell we still shut down in order.
fn watchdog(plugin: &Child) -> Option<Child> {
    if cfg!(not(unix)) {
        return None;
    }
    tokio::process::Command::new("/bin/sh")
        .args(["-c", r#"trap '' HUP INT TERM; read -r _; kill -9 "$0""#])
        .arg(plugin.id()?.to_string())
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .kill_on_drop(true)
        .spawn()
        .ok()
}

/// Once serving, a Go plugin prints through this stream, and blocks if nobody reads it.
async fn relay_output(mut chunks: Replies) {
    #[derive(Message)]
    struct Chunk {
        #[prost(bytes = "vec", tag = "2")]
        data: Vec<u8>,
    }
    while let Some(Ok(chunk)) = chunks.next().await {
        let _ = io::stderr().write_all(&Chunk::decode(chunk).unwrap_or_default().data);
    }
}

#[derive(Clone)]
struct Channel(SendRequest<Body>);

impl Channel {
    async fn open(plugin: Announcement, identity: Identity) -> Result<Self, Error> {
        let tls = identity.connector(plugin.certificate)?;
        let connect = async {
            let host = ServerName::try_from(HOST).map_err(io::Error::other)?;
            let stream = tls.connect(host, plugin.address.connect().await?).await?;
            http2::Builder::new(TokioExecutor::new())
                .initial_stream_window_size(WINDOW)
                .initial_connection_window_size(WINDOW)
                .handshake(TokioIo::new(stream))
                .await
                .map_err(io::Error::other)
        };
        let (sender, connection) = connect.await.map_err(Error::io("connect to the plugin"))?;
        tokio::spawn(connection);
        Ok(Self(sender))
    }

    fn call(&self, path: &str, request: Bytes) -> Replies {
        let origin = http::Uri::from_static("https://localhost");
        let mut grpc = tonic::client::Grpc::with_origin(self.clone(), origin)
            .max_decoding_message_size(usize::MAX);
        let path = http::uri::PathAndQuery::try_from(path);
        async move {
            let path = path.map_err(|_| Status::unimplemented("malformed method name"))?;
            let response = grpc
                .server_streaming(tonic::Request::new(request), path, Raw)
                .await?;
            Ok(response.into_inner())
        }
        .try_flatten_stream()
        .boxed()
    }
}

impl tower_service::Service<http::Request<Body>> for Channel {
    type Response = http::Response<Incoming>;
    type Error = hyper::Error;
    type Future = BoxFuture<'static, hyper::Result<Self::Response>>;

    fn poll_ready(&mut self, context: &mut Context<'_>) -> Poll<hyper::Result<()>> {
        self.0.poll_ready(context)
    }

    fn call(&mut self, request: http::Request<Body>) -> Self::Future {
        self.0.send_request(request).boxed()
    }
}
