//! Lambda.

pub mod edge;

use crate::settings::Setting;

pub const SETTINGS: &[&Setting] = &[];

#[derive(Clone, Default)]
pub struct State {}
