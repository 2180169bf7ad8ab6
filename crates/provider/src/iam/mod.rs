//! IAM.

pub mod tags;

use crate::registry::Registry;

pub fn register(registry: &mut Registry) {}
