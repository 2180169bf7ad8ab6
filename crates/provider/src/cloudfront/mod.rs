//! CloudFront.

pub mod continuous_deployment;
pub mod distribution;
pub mod function;
pub mod tags;

use crate::registry::Registry;

pub fn register(registry: &mut Registry) {
    registry.listable::<distribution::Distribution>();
    registry.resource::<function::Function>();
    registry.data_source::<function::FunctionLookup>();
}
