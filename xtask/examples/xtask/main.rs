//! Project chores: `cargo xtask --help`.

mod cargo;
mod suites;

use anyhow::Result;
use clap::Parser;

#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Run the tests
    Test(suites::Options),
}

fn main() -> Result<()> {
    match Task::parse() {
        Task::Test(options) => suites::run(&options),
    }
}
