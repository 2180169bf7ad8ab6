//! CloudFront.

pub mod function;
pub mod tags;

use crate::registry::Registry;

pub fn register(registry: &mut Registry) {
    registry.resource::<function::Function>();
    registry.data_source::<function::FunctionLookup>();
}
