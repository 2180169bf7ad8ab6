//! IAM.

pub mod document;
mod grants;
mod naming;
pub mod role;
pub mod tags;

use crate::registry::Registry;

pub fn register(registry: &mut Registry) {
    registry.listable::<role::Role>();
}
