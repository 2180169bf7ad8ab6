//! Project chores: `cargo xtask --help`.

mod bench;
mod cargo;
mod cross;
mod demo;
mod dist;
mod docs;
mod suites;

use anyhow::Result;
use clap::Parser;

#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Build everything, and play a whole site and the three promises against the simulator
    Demo,
    /// Run the tests
    Test(suites::Options),
    /// Inject every fault into every AWS call of the examples and of each type
    Faults(suites::FaultOptions),
    /// Measure us beside hashicorp/aws, which it fetches
    Bench(bench::Options),
    /// Write the reference pages in docs/ from the provider's schema
    Docs,
    /// Type-check the workspace for macOS, Windows and Linux on arm64
    Platforms,
    /// Build the release archives, into target/dist
    Dist(dist::Options),
}

fn main() -> Result<()> {
    match Task::parse() {
        Task::Demo => demo::run(),
        Task::Test(options) => suites::run(&options),
        Task::Faults(options) => suites::run_faults(&options),
        Task::Bench(options) => bench::run(&options),
        Task::Docs => docs::run(),
        Task::Platforms => cross::check(),
        Task::Dist(options) => dist::run(&options),
    }
}
