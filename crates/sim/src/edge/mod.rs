//! Viewer traffic.

use std::sync::Arc;

use crate::api::{Reply, Request};
use crate::world::{Shared, World};

#[derive(Default)]
pub struct State {}

/// Whether `host` is a distribution's domain name or alias.
pub fn serves(_world: &World, _host: &str) -> bool {
    false
}

pub async fn serve(_shared: &Arc<Shared>, _request: Request) -> Reply {
    Reply::new(403)
}

pub mod headers;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    ViewerRequest,
    OriginRequest,
    OriginResponse,
    ViewerResponse,
}

/// Drops what an invalidation names from the cache of the distribution or tenant `arn`.
pub fn invalidate(
    _world: &mut World,
    _arn: &str,
    _invalidation: &crate::cloudfront::invalidation::Invalidation,
) {
}
