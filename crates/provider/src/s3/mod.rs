//! S3.

mod object;

use crate::registry::Registry;

pub fn register(registry: &mut Registry) {
    registry.listable::<object::Object>();
}
