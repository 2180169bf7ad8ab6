//! CloudFront's control plane, and the key value store's data plane.

use crate::api::{Caller, Operation, Request};
use crate::error::{ApiError, ApiResult};
use crate::settings::Setting;
use crate::world::{Dump, World};

pub const DISTRIBUTION_DEPLOY: Setting = Setting::seconds(
    "distribution_deploy",
    "240",
    "How long a distribution is InProgress after a change.",
);
pub const FUNCTION_PUBLISH: Setting = Setting::seconds(
    "function_publish",
    "60",
    "How long a published CloudFront Function is IN_PROGRESS.",
);
pub const SETTINGS: &[&Setting] = &[&DISTRIBUTION_DEPLOY, &FUNCTION_PUBLISH];

/// Cloned before a write when reads lag, so large values belong behind an `Arc` or in `Bytes`.
#[derive(Clone, Default)]
pub struct State {}

pub fn route(request: &Request) -> ApiResult<Operation> {
    Err(ApiError::not_simulated(&request.path))
}

pub fn route_key_value_store(request: &Request) -> ApiResult<Operation> {
    Err(ApiError::not_simulated(&request.path))
}

/// Whether the rate limits let this call through.
pub fn admit(_world: &mut World, _operation: &Operation, _caller: &Caller) -> bool {
    true
}

/// Completes whatever is due by `world.now`. Runs each time the world is locked.
pub fn settle(_world: &mut World) {}

pub fn dump(_world: &World, _dump: &mut Dump) {}
