//! S3.

pub mod api;
mod bucket;
mod folder;
mod object;
mod setting;

use engine::registry::Registry;

pub fn register(registry: &mut Registry) {
    bucket::register(registry);
    setting::register(registry);
    registry.listable::<object::Object>();
    registry.data_source::<object::lookup::Lookup>();
    registry.resource::<folder::Folder>();
}
