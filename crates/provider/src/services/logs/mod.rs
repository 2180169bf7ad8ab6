//! CloudWatch Logs.

pub mod api;
mod group;
mod lookup;

use engine::registry::Registry;

pub fn register(registry: &mut Registry) {
    registry.listable::<group::LogGroup>();
    registry.data_source::<lookup::LogGroupLookup>();
}
