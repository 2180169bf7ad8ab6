//! Lambda.

pub mod edge_role;
mod permission;
mod policy;
pub mod reference;
mod rollout;
pub mod tags;

use crate::registry::Registry;

pub fn register(registry: &mut Registry) {
    registry.resource::<rollout::alias::Alias>();
    registry.data_source::<rollout::alias::AliasLookup>();
    registry.resource::<rollout::concurrency::ProvisionedConcurrency>();
    registry.listable::<permission::Permission>();
}
