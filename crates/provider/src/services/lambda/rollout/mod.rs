//! Aliases and provisioned concurrency, which AWS ties together.
//!
//! When a warm alias is moved, AWS shows the new version at once, but gives the old one a weight of 1
//! until the new one is warm. If the new one cannot start, that weight stays and blocks later moves.

pub mod alias;
mod capacity;
pub mod concurrency;
pub mod route;
mod shift;
