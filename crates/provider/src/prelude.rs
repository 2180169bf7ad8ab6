//! What nearly every type's module needs.

pub use std::collections::{BTreeMap, BTreeSet};

pub use awsedge_derive::Wire;
pub use tfplugin::{Block, Diagnostic, Plan, Report, View};

pub use crate::calls::{Pace, Status};
pub use crate::context::Context;
pub use crate::error::{Error, Found, Result};
pub use crate::lifecycle::{Action, DataSource, Listable, Phase, Resource, Spec};
pub use crate::tags::{TagChange, Tags};
pub use crate::wire::{FromAws, ToAws};
