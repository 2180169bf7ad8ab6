//! CloudWatch Logs.

mod group;
mod lookup;

use crate::registry::Registry;

pub fn register(registry: &mut Registry) {
    registry.listable::<group::LogGroup>();
    registry.data_source::<lookup::LogGroupLookup>();
}
