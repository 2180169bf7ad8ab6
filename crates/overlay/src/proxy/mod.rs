//! The plugin's half: answers as `hashicorp/aws`, from our provider where it can.

mod calls;
mod declarations;
mod narrowing;
mod official;
mod package;
mod projection;
mod routes;
mod shape;
mod switchboard;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use bytes::Bytes;
use futures_util::future::BoxFuture;
use futures_util::{FutureExt, StreamExt, stream};
use tfplugin::proto::{
    ConfigureResponse, Diagnostic, GetSchemaResponse, PrepareProviderConfigResponse, Severity,
};
use tfplugin::transport::{Handler, Replies, Status};
use tokio::sync::OnceCell;

use crate::folder::Post;
use calls::{Call, report};
use switchboard::Switchboard;

/// What the plugin should serve: `ours`, or the overlay around it if `awsedge run` started the CLI.
pub fn around(ours: Arc<dyn Handler>) -> Arc<dyn Handler> {
    let Some(post) = Post::of_this_process() else {
        return ours;
    };
    tfplugin::plan_nulls();
    Arc::new(Overlay {
        ours,
        post,
        switchboard: OnceCell::new(),
    })
}

struct Overlay {
    ours: Arc<dyn Handler>,
    post: Post,
    switchboard: OnceCell<Result<Arc<Switchboard>, Diagnostic>>,
}

impl Handler for Overlay {
    fn call(self: Arc<Self>, method: &str, request: Bytes) -> Replies {
        let method = method.to_owned();
        let replies = async move {
            let answer = match self.switchboard().await {
                Ok(switchboard) => switchboard.answer(&method, request).await,
                Err(failure) => return refuse(&method, vec![failure]),
            };
            answer.unwrap_or_else(|cause| refuse(&method, vec![error(OUR_FAULT, &cause)]))
        };
        replies.flatten_stream().boxed()
    }

    fn shutdown(self: Arc<Self>) -> BoxFuture<'static, ()> {
        async move {
            let official = async {
                if let Some(Ok(switchboard)) = self.switchboard.get() {
                    switchboard.official.shutdown().await;
                }
            };
            tokio::join!(self.ours.clone().shutdown(), official);
        }
        .boxed()
    }
}

impl Overlay {
    async fn switchboard(&self) -> Result<Arc<Switchboard>, Diagnostic> {
        let switchboard = self.switchboard.get_or_init(|| async {
            let opened = Switchboard::open(self.ours.clone(), self.post.clone()).await;
            opened
                .map(Arc::new)
                .map_err(|cause| error("awsedge cannot stand in for hashicorp/aws", &cause))
        });
        switchboard.await.clone()
    }
}

const OUR_FAULT: &str = "awsedge could not pass on a call, which is a bug in awsedge";

fn error(summary: &str, cause: &anyhow::Error) -> Diagnostic {
    Diagnostic {
        severity: Severity::Error.into(),
        summary: summary.to_owned(),
        detail: format!("{cause:#}."),
        attribute: None,
    }
}

/// A reply to `method` that holds only diagnostics, or a failed call if it has no place for them.
fn diagnose(method: &str, diagnostics: Vec<Diagnostic>) -> Result<Bytes, Status> {
    let report = match method {
        "GetSchema" => report::<GetSchemaResponse>,
        "PrepareProviderConfig" => report::<PrepareProviderConfigResponse>,
        "Configure" => report::<ConfigureResponse>,
        _ => match Call::named(method) {
            Some(call) => call.report,
            None => {
                let details: Vec<_> = diagnostics.into_iter().map(|found| found.detail).collect();
                return Err(Status::internal(details.join(" ")));
            }
        },
    };
    Ok(report(diagnostics))
}

fn refuse(method: &str, diagnostics: Vec<Diagnostic>) -> Replies {
    stream::iter([diagnose(method, diagnostics)]).boxed()
}
