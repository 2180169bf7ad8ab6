//! The one integration test binary: linking is the dear part of a build.
//!
//! A test that needs the official provider is `#[ignore]`d and has `official` in its path.
//! `cargo xtask test` runs the others, and `cargo xtask test --official` runs those.

pub mod aws;
pub mod configs;

mod buckets;
mod certificates;
mod cloudfront_parts;
mod command;
mod content;
mod differential;
mod distributions;
mod dns;
mod documents;
mod edge_code;
mod function;
mod harness;
mod inspect;
mod install;
mod lambda;
mod layers;
mod log_delivery;
mod overlay;
mod ownership;
mod provider_block;
mod released;
mod stories;
mod surroundings;
mod truth;
