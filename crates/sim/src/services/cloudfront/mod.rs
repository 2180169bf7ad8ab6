//! CloudFront's control plane.
//!
//! Every type of object is a [`kind::Kind`]: a row that gives its operations, its shape in the model, its
//! error codes and its own rules. `crud` and `writes` do the rest for all of them.

pub mod cache;
mod call;
pub mod certificates;
mod crud;
pub mod distribution;
mod field_encryption;
pub mod function;
pub mod invalidation;
mod key_value_store;
pub mod keys;
pub mod kind;
mod managed_policies;
mod monitoring;
mod needs;
mod network;
pub mod object;
pub mod origin_access;
mod paging;
pub mod policies;
mod realtime_log;
mod resource_policy;
mod settings;
mod shape;
pub mod signing_keys;
mod state;
mod tags;
pub mod tenancy;
mod writes;

pub use state::State;

use crate::api::Caller;
use crate::error::ApiResult;
use crate::protocol::{Dialect, Input, Reading};
use crate::rates::Rate;
use crate::services::{Dump, Need, Operation, Service, World, smaller_than};
use crate::settings::{Setting, Settings};

pub struct CloudFront;

impl Service for CloudFront {
    fn name(&self) -> &'static str {
        "cloudfront"
    }

    fn operations(&self) -> Vec<Operation> {
        call::operations()
    }

    fn needs(&self, world: &World, input: &Input, usual: Need) -> Vec<Need> {
        needs::of(world, input, usual)
    }

    fn settings(&self) -> &'static [&'static Setting] {
        settings::SETTINGS
    }

    fn dialect(&self, usual: Dialect) -> Dialect {
        Dialect {
            reading: Reading::Document,
            refusal: shape::refusal,
            ..usual
        }
    }

    fn dump(&self, world: &World, dump: &mut Dump) {
        // No client made the default connection group.
        let objects = world.cloudfront.objects.values();
        for object in objects.filter(|object| !object.assigned.flag("IsDefault")) {
            dump.add(object.kind.name, &object.arn, object.dump(world));
        }
    }

    fn settle(&self, world: &mut World) {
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

    fn rate(&self, given: &Settings, operation: &Operation, caller: &Caller) -> Option<Rate> {
        let limit = match operation.write {
            true if operation.name.starts_with("CreateInvalidation") => {
                &settings::INVALIDATION_RATE
            }
            true => &settings::WRITE_RATE,
            false => &settings::READ_RATE,
        };
        Some(Rate {
            key: format!("{} {}", limit.key, caller.account),
            per_second: given.number(limit),
            burst: given.number(&settings::BURST).max(1.0),
        })
    }

    fn check_size(&self, operation: &str, size: usize) -> ApiResult<()> {
        smaller_than(2 << 20, "RequestEntityTooLarge", operation, size)
    }

    fn reads_lag(&self) -> bool {
        true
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
