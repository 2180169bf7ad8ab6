//! `cargo xtask test` and `cargo xtask faults`.

use std::process::Command;

use anyhow::Result;
use awsedge_rig::{Cli, tools};

use crate::cargo::{Profile, build, cargo, succeed};

#[derive(clap::Args)]
pub struct Options {
    /// Run the second suite, which needs hashicorp/aws and ministack, and fetches them (5 GB)
    #[arg(long)]
    official: bool,
    /// Run the third suite, which drives the simulator with boto3 and the AWS CLI
    #[arg(long, conflicts_with = "official")]
    clients: bool,
    /// Run only the tests whose names hold this
    filter: Option<String>,
}

#[derive(clap::Args)]
pub struct FaultOptions {
    /// Run only the cases whose names hold this, such as `lambda-at-edge/update` or `/deny`
    #[arg(default_value = "/")]
    filter: String,
    /// Make each case a whole run of Terraform. All of those take days, so give a filter or a sample
    #[arg(long)]
    whole_runs: bool,
    /// Run only this many cases for each change, or with --whole-runs for each phase
    #[arg(long)]
    sample: Option<usize>,
    /// Which cases the sample draws
    #[arg(long, default_value_t = 0)]
    seed: u64,
}

pub fn run(options: &Options) -> Result<()> {
    if options.clients {
        return run_clients(options.filter.as_deref());
    }
    let mut test = cargo_test()?;
    if options.official {
        test.args(["--test", "it", "--", "--ignored"]);
    } else {
        test.arg("--");
    }
    succeed(test.args(&options.filter))
}

pub fn run_faults(options: &FaultOptions) -> Result<()> {
    let mut test = cargo_test()?;
    test.env("AWSEDGE_FAULTS", &options.filter)
        .env(
            "AWSEDGE_SAMPLE",
            options.sample.unwrap_or(usize::MAX).to_string(),
        )
        .env("AWSEDGE_SEED", options.seed.to_string());
    let driver = if options.whole_runs { "runs" } else { "steps" };
    test.args(["--test", "it", "--", "--nocapture"]);
    succeed(test.arg(format!("fault_matrix::{driver}")))
}

fn run_clients(filter: Option<&str>) -> Result<()> {
    let suite = awsedge_rig::repository().join("tests/clients");
    let program = build(Profile::Debug)?.join("awsedge");
    let mut pytest = Command::new(tools::python_with(&suite.join("requirements.txt"))?);
    pytest
        .env("AWSEDGE_PROGRAM", program)
        .env("PATH", tools::path_with(&tools::node()?))
        .args(["-m", "pytest", "-p", "no:cacheprovider", "-q"])
        .args(["-k", filter.unwrap_or_default()]);
    succeed(pytest.arg(suite))
}

fn cargo_test() -> Result<Command> {
    let cli = Cli::find()?;
    eprintln!("Testing with {}", cli.program.display());
    let mut test = cargo("test");
    test.env("PATH", tools::path_with(&tools::node()?))
        .args(["--workspace", "--no-fail-fast"]);
    // Scenarios spend most of their time waiting for the simulator's clock.
    if std::env::var_os("RUST_TEST_THREADS").is_none() {
        let cores = std::thread::available_parallelism()?.get();
        test.env("RUST_TEST_THREADS", (3 * cores).min(12).to_string());
    }
    Ok(test)
}
