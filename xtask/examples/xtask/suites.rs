//! `cargo xtask test`: the two suites.

use anyhow::Result;
use awsedge_rig::{Cli, tools};

use crate::cargo::{cargo, succeed};

#[derive(clap::Args)]
pub struct Options {
    /// Run the second suite, which compares us with hashicorp/aws and fetches it (several gigabytes)
    #[arg(long)]
    official: bool,
    /// Run only the tests whose names hold this
    filter: Option<String>,
}

pub fn run(options: &Options) -> Result<()> {
    let cli = Cli::find()?;
    let node = tools::node()?;
    eprintln!("Testing with {}", cli.program.display());
    let mut test = cargo("test");
    test.env("PATH", tools::path_with(&node))
        .args(["--workspace", "--no-fail-fast"]);
    if options.official {
        test.args([
            "--test",
            "it",
            "--",
            "--ignored",
            options.filter.as_deref().unwrap_or("official"),
        ]);
    } else {
        test.arg("--").args(&options.filter);
    }
    // Scenarios spend most of their time waiting for the simulator's clock.
    if std::env::var_os("RUST_TEST_THREADS").is_none() {
        let cores = std::thread::available_parallelism()?.get();
        test.env("RUST_TEST_THREADS", (3 * cores).min(12).to_string());
    }
    succeed(&mut test)
}
