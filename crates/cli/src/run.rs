//! `awsedge run`: the overlay.

use std::ffi::OsString;
use std::process::ExitCode;

use anyhow::{Context, Result};

/// Run a command with awsedge standing in for hashicorp/aws
///
/// The stack needs no edit. awsedge serves its own types, and passes the rest to the official
/// provider that `init` installed. The command may be terraform or tofu, or anything that starts
/// them from PATH.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  awsedge run -- terraform apply
  awsedge run -- tofu -chdir=site plan -out=site.plan
  awsedge run -- terragrunt run --all apply
  AWSEDGE_BLOCKED_DELETES=fail awsedge run -- make destroy

Terraform warns that development overrides are in effect: that is awsedge at work.")]
pub struct Args {
    /// The command and its arguments
    #[arg(required = true, trailing_var_arg = true, value_hint = clap::ValueHint::CommandWithArguments)]
    command: Vec<OsString>,
}

pub fn run(args: &Args) -> Result<ExitCode> {
    let (program, args) = args
        .command
        .split_first()
        .context("name a command to run")?;
    awsedge_overlay::launch::run(program, args)
}
