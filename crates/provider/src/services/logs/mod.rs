//! CloudWatch Logs.

pub mod api;
mod delivery;
mod group;
mod lookup;
mod tags;

use engine::registry::Registry;

pub fn register(registry: &mut Registry) {
    registry.listable::<group::LogGroup>();
    registry.data_source::<lookup::LogGroupLookup>();
    registry.resource::<delivery::Delivery>();
    registry.resource::<delivery::Source>();
    registry.resource::<delivery::Destination>();
    registry.resource::<delivery::DestinationPolicy>();
}
