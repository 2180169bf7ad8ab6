//! What all of AWS's resources share: the order of a change, retries, waits, tags and deferred deletes.
//!
//! It knows AWS's manners and no service. A service tells it what it needs through a [`service::Service`],
//! and a type through the traits of [`lifecycle`] and [`deferred`].

pub mod arn;
pub mod calls;
pub mod context;
pub mod deferred;
pub mod error;
pub mod failure;
pub mod lifecycle;
pub mod log;
pub mod mark;
pub mod names;
pub mod note;
pub mod pacing;
pub mod registry;
pub mod run;
pub mod service;
pub mod spelling;
pub mod table;
pub mod tags;
mod trials;

/// What nearly every type's module needs.
pub mod prelude {
    pub use std::collections::{BTreeMap, BTreeSet};

    pub use tfplugin::{Block, Diagnostic, Plan, Report, View};

    pub use crate::calls::{Namesake, Pace, Status};
    pub use crate::context::Context;
    pub use crate::error::{Error, Found, Result};
    pub use crate::lifecycle::{
        Action, DataSource, Listable, Phase, Resource, Setting, Spec, Written,
    };
    pub use crate::note::Note;
    pub use crate::tags::{TagChange, Tags};
}
