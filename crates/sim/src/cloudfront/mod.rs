//! CloudFront's control plane, and the key value store's data plane.
//!
//! Every type of object is a [`kind::Kind`]: a row that gives its routes, the shape of its XML, its
//! error codes and its own rules. `crud` and `writes` do the rest for all of them.

mod crud;
pub mod distribution;
mod field_encryption;
pub mod function;
pub mod invalidation;
mod key_value_store;
mod keys;
pub mod kind;
mod managed_policies;
mod monitoring;
mod network;
pub mod object;
pub mod origin_access;
mod paging;
pub mod policies;
mod realtime_log;
mod resource_policy;
mod routing;
mod settings;
mod shape;
pub mod signing_keys;
mod state;
mod tags;
pub mod tenancy;
mod writes;
pub mod xml;

pub use keys::route as route_key_value_store;
pub use routing::operation as route;
pub use settings::SETTINGS;
pub use state::State;

use crate::api::{Caller, Operation};
use crate::world::{Dump, World};

/// Whether the rate limits let this call through.
pub fn admit(world: &mut World, operation: &Operation, caller: &Caller) -> bool {
    let limit = match operation.write {
        true if operation.name.starts_with("CreateInvalidation") => &settings::INVALIDATION_RATE,
        true => &settings::WRITE_RATE,
        false => &settings::READ_RATE,
    };
    let rate = world.settings.number(limit);
    let burst = world.settings.number(&settings::BURST).max(1.0);
    world.admit(format!("{} {}", limit.key, caller.account), rate, burst)
}

/// Completes whatever is due by `world.now`. Runs each time the world is locked.
pub fn settle(world: &mut World) {
    // In order of time, since two distributions may hand a Lambda@Edge version between them.
    while let Some(object) = next_due(world) {
        let (arn, kind) = (object.arn.clone(), object.kind);
        let (now, mut arrived) = (world.now, None);
        world
            .cloudfront
            .edit(&arn, |object| arrived = object.rollout.advance(now));
        let Some(time) = arrived else { break };
        world.became_live(&arn, "deployed", time);
        if *kind == distribution::DISTRIBUTION {
            distribution::hold_replicas(world, &arn, time);
        }
    }
    invalidation::settle(world);
}

pub fn dump(world: &World, dump: &mut Dump) {
    // No client made the default connection group.
    let objects = world.cloudfront.objects.values();
    for object in objects.filter(|object| !object.assigned.flag("IsDefault")) {
        dump.add(object.kind.name, &object.arn, object.dump(world));
    }
}

fn next_due(world: &World) -> Option<&object::Object> {
    let objects = world.cloudfront.objects.values();
    let due = objects.filter_map(|object| Some((object.rollout.pending.front()?.0, object)));
    let first = due
        .filter(|(time, _)| *time <= world.now)
        .min_by_key(|(time, _)| *time);
    first.map(|(_, object)| object)
}
