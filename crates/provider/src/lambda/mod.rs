//! Lambda.

pub mod edge_role;
mod function;
mod package;
mod permission;
mod policy;
pub mod reference;
mod rollout;
pub mod tags;

pub use function::Function;

use crate::registry::Registry;

/// The only region whose functions Lambda@Edge runs.
pub const EDGE_REGION: &str = "us-east-1";

pub fn register(registry: &mut Registry) {
    registry.resource::<rollout::alias::Alias>();
    registry.data_source::<rollout::alias::AliasLookup>();
    registry.resource::<rollout::concurrency::ProvisionedConcurrency>();
    registry.listable::<permission::Permission>();
    registry.listable::<Function>();
    registry.data_source::<function::FunctionData>();
    registry.data_source::<function::FunctionsData>();
}
