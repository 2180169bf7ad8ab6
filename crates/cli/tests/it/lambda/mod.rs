//! What is attached to a function: aliases, concurrency, permissions, URLs, layers and the rest.

mod event_sources;
mod grants;
mod in_use;
mod invocations;
mod layers;
mod listing;
mod lost_replies;
mod origins;
mod qualifiers;
mod rollouts;
mod safe_release;

use crate::configs::{function, role};

/// The role, and the function with this zip.
fn base(zip: &str) -> String {
    role() + &function("fn", zip, "")
}
