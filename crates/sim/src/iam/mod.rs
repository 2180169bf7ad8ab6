//! IAM.

use crate::settings::Setting;
use crate::world::World;

pub const SETTINGS: &[&Setting] = &[];

#[derive(Clone, Default)]
pub struct State {}

/// Whether `service`, such as `edgelambda.amazonaws.com`, can assume the role by now.
pub fn service_can_assume(_world: &World, _role_arn: &str, _service: &str) -> bool {
    false
}
