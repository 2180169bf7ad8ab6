//! Route 53.

pub mod api;
mod batch;
mod listing;
mod name;
mod record;
mod set;
mod writer;
mod zone;

use engine::registry::Registry;
pub use zone::lookup::public_records;

pub fn register(registry: &mut Registry) {
    registry.listable::<record::Record>();
    registry.listable::<zone::Zone>();
    registry.data_source::<zone::lookup::ZoneLookup>();
}
