//! S3.

pub mod api;
mod object;

use engine::registry::Registry;

pub fn register(registry: &mut Registry) {
    registry.listable::<object::Object>();
}
