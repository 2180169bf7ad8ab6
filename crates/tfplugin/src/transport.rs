//! How calls travel between the CLI and a plugin: go-plugin's handshake, mutual TLS and gRPC.
//!
//! Messages stay raw protobuf here, so a plugin can pass them on to another without reading them.

mod client;
mod codec;
mod handshake;
mod server;
mod socket;
mod tls;

use std::io;
use std::sync::Arc;

use bytes::Bytes;
use futures_util::future::BoxFuture;
use futures_util::stream::BoxStream;
use futures_util::{FutureExt, StreamExt};

pub use client::Client;
pub use handshake::launched_by_cli;
pub use server::{serve, serve_attached};
pub use tonic::Status;

/// The answers to one call. A unary call has exactly one.
pub type Replies = BoxStream<'static, Result<Bytes, Status>>;

/// Whatever answers the calls of the provider service.
pub trait Handler: Send + Sync + 'static {
    /// `method` is the bare name, such as `PlanResourceChange`.
    /// The replies are dropped unread if the caller cancels.
    fn call(self: Arc<Self>, method: &str, request: Bytes) -> Replies;

    /// Runs once before the process exits. The CLI allows about two seconds.
    fn shutdown(self: Arc<Self>) -> BoxFuture<'static, ()> {
        async {}.boxed()
    }
}

/// Waits for the answer of a unary call.
pub async fn only_reply(mut replies: Replies) -> Result<Bytes, Status> {
    let reply = replies.next().await;
    reply.unwrap_or_else(|| Err(Status::internal("the call ended without a reply")))
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("this program is a plugin, which Terraform or OpenTofu starts by itself")]
    RunByHand,
    #[error(
        "the CLI speaks plugin protocol {0}, and this plugin needs 5: use Terraform 1.0 or later, or OpenTofu"
    )]
    Protocol(String),
    #[error(
        "the CLI gave no usable client certificate, and this plugin always uses TLS: unset TF_DISABLE_PLUGIN_TLS"
    )]
    ClientCertificate,
    #[error("the plugin did not announce protocol 5 over gRPC with TLS; it said {0:?}")]
    Handshake(String),
    #[error("the plugin ended before it was ready ({0})")]
    EndedEarly(std::process::ExitStatus),
    #[error("cannot {action}: {cause}")]
    Io {
        action: &'static str,
        cause: io::Error,
    },
    #[error("cannot make a certificate: {0}")]
    Certificate(#[from] rcgen::Error),
    #[error("cannot set up TLS: {0}")]
    Tls(#[from] rustls::Error),
}

impl Error {
    fn io(action: &'static str) -> impl FnOnce(io::Error) -> Self {
        move |cause| Self::Io { action, cause }
    }
}

const PROVIDER_SERVICE: &str = "/tfplugin5.Provider/";
const SHUTDOWN: &str = "/plugin.GRPCController/Shutdown";
const STDIO: &str = "/plugin.GRPCStdio/StreamStdio";

/// HTTP/2's default window of 64 KiB would stall a schema of several megabytes many times.
const WINDOW: u32 = 16 << 20;
