//! Runs real Terraform or OpenTofu against a local AWS, for the tests, the demo and the benchmarks.
//!
//! A [`Cloud`] is one simulator, and a [`Stack`] is one Terraform folder that points at it:
//!
//! ```text
//! let cloud = Cloud::with(&["function_publish=900"]);
//! let stack = cloud.stack();
//! stack.apply(&config("one"));
//! stack.apply(&config("two"));
//! assert_eq!(cloud.view(&stack.output("domain")).header("x-mark"), "two");
//! stack.assert_settled();
//! ```
//!
//! Each step is also an assertion: one that goes wrong panics with the command's output, at the
//! caller's line.

// It signals and measures process groups.
#![cfg(unix)]

mod cli;
mod cloud;
mod controls;
mod examples;
mod http;
mod mirror;
mod parallel;
mod plan;
mod process;
mod stack;
mod state;
pub mod tools;
mod watch;
mod zips;

use std::path::{Path, PathBuf};

pub use cli::{Cli, Flavor};
pub use cloud::{Cloud, Simulator};
pub use controls::Call;
pub use examples::{Example, Story};
pub use http::Reply;
pub use mirror::{Install, OFFICIAL_SOURCE, OFFICIAL_VERSION, OUR_SOURCE, Provider};
pub use parallel::check_each;
pub use plan::{Plan, differences};
pub use process::{Run, Running};
pub use stack::{Setup, Stack};
pub use watch::{eventually, watching};
pub use zips::{deflated_zip, sha256, stamping_handler, zip};

/// The root of the repository.
pub fn repository() -> &'static Path {
    let rig = Path::new(env!("CARGO_MANIFEST_DIR"));
    rig.ancestors().nth(2).expect("the rig is in crates/")
}

/// The folder that holds `awsedge` and the plugin, built with the running program's profile.
pub fn programs() -> PathBuf {
    // Tests run from <profile>/deps, and xtask from <profile>/examples.
    let running = std::env::current_exe().expect("the running program has a path");
    let profile = running.ancestors().nth(2);
    profile.expect("cargo built this program").to_owned()
}
