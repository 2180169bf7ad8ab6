//! The official provider's process, which starts when a call first needs it.

use std::process::Command;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use bytes::Bytes;
use prost::Message;
use tfplugin::proto::{ConfigureResponse, Diagnostic};
use tfplugin::transport::{Client, Handler, Status, only_reply};
use tokio::sync::OnceCell;
use tokio_util::sync::CancellationToken;

use super::calls::is_error;
use super::declarations::{Cache, Declarations, Index};
use super::error;
use super::package::{Package, Verified};
use crate::folder::Post;

pub struct Official {
    package: Package,
    cache: Cache,
    process: OnceCell<Result<Arc<Client>, Diagnostic>>,
    /// The CLI's `Configure` request, kept until the process needs it.
    configuration: OnceLock<Bytes>,
    configured: OnceCell<Vec<Diagnostic>>,
    stopped: CancellationToken,
}

/// A process that may be called, and what it warned of when it was configured for this call.
pub struct Ready {
    pub client: Arc<Client>,
    pub warnings: Vec<Diagnostic>,
}

impl Official {
    pub fn find(post: &Post) -> Result<Self> {
        Ok(Self {
            package: Package::find(post)?,
            cache: Cache::new(post.folder.clone()),
            process: OnceCell::new(),
            configuration: OnceLock::new(),
            configured: OnceCell::new(),
            stopped: CancellationToken::new(),
        })
    }

    /// Such as `hashicorp/aws 6.46.0`.
    pub fn name(&self) -> String {
        format!("hashicorp/aws {}", self.package.locked.version)
    }

    pub async fn declarations(&self) -> Result<Declarations> {
        if let Some(cached) = self.cached() {
            return Ok(cached);
        }
        let Verified { program, hash } = self.verify().await?;
        if let Some(cached) = self.cache.read(&hash) {
            return Ok(cached);
        }
        let client = self.launch(Command::new(program)).await?;
        let _ = self.process.set(Ok(client.clone()));
        let declarations = Declarations::ask(client).await;
        let declarations =
            declarations.with_context(|| format!("{} gave no schema", self.name()))?;
        self.cache.write(&hash, &declarations);
        Ok(declarations)
    }

    pub fn configure_when_needed(&self, request: Bytes) {
        // The CLI configures a process once.
        let _ = self.configuration.set(request);
    }

    pub async fn ready(&self, index: &Index) -> Result<Ready, Vec<Diagnostic>> {
        tokio::select! {
            biased;
            ready = self.start_and_configure(index) => ready,
            // A call that began after the stop call had passed would run to its end.
            () = self.stopped.cancelled() => {
                Err(vec![error("Interrupted", &anyhow!("{} was still starting", self.name()))])
            }
        }
    }

    /// A diagnostic if the process has ended, which is then why a call failed.
    pub async fn explain(&self, failure: &Status) -> Option<Diagnostic> {
        if failure.code() == tonic::Code::Unimplemented {
            return None;
        }
        let status = self.running()?.exit_status(Duration::from_secs(2)).await?;
        let cause = anyhow!(
            "{}, to which awsedge passes the types that it does not serve, ended during this call ({status}). \
             State may lack what it was doing, so read the next plan with care. TF_LOG=debug shows its log",
            self.name()
        );
        Some(error("The official provider crashed", &cause))
    }

    pub async fn stop(&self) {
        self.stopped.cancel();
        if let Some(client) = self.running() {
            // If it cannot hear this, its calls fail by themselves.
            let _ = only_reply(client.call("Stop", Bytes::new())).await;
        }
    }

    pub async fn shutdown(&self) {
        if let Some(client) = self.running() {
            client.shutdown().await;
        }
    }

    fn running(&self) -> Option<Arc<Client>> {
        self.process.get()?.clone().ok()
    }

    fn cached(&self) -> Option<Declarations> {
        self.package
            .locked
            .hashes
            .iter()
            .find_map(|hash| self.cache.read(hash))
    }

    async fn start_and_configure(&self, index: &Index) -> Result<Ready, Vec<Diagnostic>> {
        let process = self.process.get_or_init(async || {
            let started = self.start(index).await;
            started.map_err(|cause| error("The official provider did not start", &cause))
        });
        let client = process.await.clone().map_err(|failure| vec![failure])?;
        let mut warnings = Vec::new();
        if let Some(request) = self.configuration.get() {
            let diagnostics = self.configured.get_or_init(|| async {
                warnings = self.configure(client.clone(), request.clone()).await;
                warnings.clone()
            });
            let diagnostics = diagnostics.await;
            if diagnostics.iter().any(is_error) {
                return Err(diagnostics.clone());
            }
        }
        Ok(Ready { client, warnings })
    }

    async fn start(&self, index: &Index) -> Result<Arc<Client>> {
        let client = self
            .launch(Command::new(self.verify().await?.program))
            .await?;
        // Older releases set themselves up in this call.
        if !index
            .capabilities
            .as_ref()
            .is_some_and(|able| able.get_provider_schema_optional)
        {
            only_reply(client.clone().call("GetSchema", Bytes::new())).await?;
        }
        Ok(client)
    }

    async fn verify(&self) -> Result<Verified> {
        let package = self.package.clone();
        tokio::task::spawn_blocking(move || package.verify()).await?
    }

    async fn launch(&self, command: Command) -> Result<Arc<Client>> {
        let client = Client::launch(command).await;
        Ok(Arc::new(
            client.with_context(|| format!("cannot run {}", self.name()))?,
        ))
    }

    async fn configure(&self, client: Arc<Client>, request: Bytes) -> Vec<Diagnostic> {
        const FAILED: &str = "The official provider was not configured";
        let reply = match only_reply(client.call("Configure", request)).await {
            Ok(reply) => ConfigureResponse::decode(reply),
            Err(status) => {
                let crash = self.explain(&status).await;
                return vec![crash.unwrap_or_else(|| error(FAILED, &status.into()))];
            }
        };
        let diagnostics = reply.map_or_else(
            |cause| vec![error(FAILED, &cause.into())],
            |reply| reply.diagnostics,
        );
        // They travel with another call, in whose block the paths mean nothing.
        diagnostics
            .into_iter()
            .map(|diagnostic| Diagnostic {
                attribute: None,
                ..diagnostic
            })
            .collect()
    }
}
