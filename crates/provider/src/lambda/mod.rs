//! Lambda.

pub mod edge_role;
pub mod reference;
pub mod tags;

use crate::registry::Registry;

pub fn register(registry: &mut Registry) {}
