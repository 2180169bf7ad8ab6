//! Viewer traffic, answered from each distribution's deployed configuration.
//!
//! `site` finds what is deployed for a host, and `visit` takes a request through it.

mod bucket;
mod cache;
mod cloudfront_function;
mod failure;
mod forwarding;
mod function_logs;
mod headers;
mod lambda_function;
mod local;
mod origin;
mod response_policy;
mod signed;
mod site;
mod visit;

use std::sync::Arc;

use failure::Failure;
pub use local::Local;
use visit::Visit;

use crate::api::{Reply, Request};
use crate::services::{Shared, World};

/// The events on which a function can run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    ViewerRequest,
    OriginRequest,
    OriginResponse,
    ViewerResponse,
}

/// Whether `host` is a distribution's domain name or alias, or a tenant's domain.
pub fn serves(world: &World, host: &str) -> bool {
    site::holder(world, host).is_some()
}

pub async fn serve(shared: &Arc<Shared>, request: Request) -> Reply {
    let asked = format!("{} {}{}", request.method, request.host, request.path);
    let (id, is_head) = (request.id.clone(), request.method == http::Method::HEAD);
    let mut notes = Vec::new();
    let site = site::Site::find(&mut shared.world(), &request);
    let result = match site {
        Ok(site) => {
            Visit::new(shared, &site, &request, &mut notes)
                .answer(request)
                .await
        }
        Err(failure) => Err(failure),
    };
    let mut reply = result.unwrap_or_else(|failure: Failure| {
        notes.push(format!("error: {}", failure.cause));
        failure.page(&id)
    });
    // A function may have replaced the body.
    if !(is_head && reply.body.is_empty()) {
        reply.headers.remove("content-length");
    }
    let line = format!("{asked} {} | {}", reply.status.as_u16(), notes.join(" | "));
    shared.print(&line);
    reply
        .header("via", VIA)
        .header("x-amz-cf-pop", "SIM1-C1")
        .header("x-amz-cf-id", &id)
}

impl Stage {
    pub fn name(self) -> &'static str {
        match self {
            Self::ViewerRequest => "viewer-request",
            Self::OriginRequest => "origin-request",
            Self::OriginResponse => "origin-response",
            Self::ViewerResponse => "viewer-response",
        }
    }

    /// The most that a function may generate, or see of a body.
    fn size_limit(self) -> usize {
        match self {
            Self::ViewerRequest | Self::ViewerResponse => 40 << 10,
            Self::OriginRequest | Self::OriginResponse => 1 << 20,
        }
    }
}

const VIA: &str = "1.1 simulator.cloudfront.net (CloudFront)";
