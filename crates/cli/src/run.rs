//! `awsedge run`: the overlay.

use std::ffi::OsString;
use std::process::ExitCode;

use anyhow::{Context, Result};
use awsedge_overlay::Selection;

/// Run a command with awsedge standing in for hashicorp/aws
///
/// The stack needs no edit. awsedge serves Lambda, CloudFront, roles, log groups and S3 objects,
/// and passes the rest to the official provider that `init` installed. The command may be terraform
/// or tofu, or anything that starts them from PATH.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  awsedge run -- terraform apply
  awsedge run --all --except 'aws_route53_*' -- terraform apply
  awsedge run -- tofu -chdir=site plan -out=site.plan
  awsedge run -- terragrunt run --all apply
  AWSEDGE_BLOCKED_DELETES=fail awsedge run -- make destroy

Terraform warns that development overrides are in effect: that is awsedge at work.")]
pub struct Args {
    /// Serve every type that awsedge has: buckets, certificates, DNS and log delivery too [env: AWSEDGE_ALL=true]
    #[arg(long)]
    all: bool,
    /// Leave the types that match to the official provider. Repeatable [env: AWSEDGE_EXCEPT=GLOB,GLOB]
    #[arg(long, value_name = "GLOB")]
    except: Vec<String>,
    /// The command and its arguments
    #[arg(required = true, trailing_var_arg = true, value_hint = clap::ValueHint::CommandWithArguments)]
    command: Vec<OsString>,
}

pub fn run(args: &Args) -> Result<ExitCode> {
    let mut selection = Selection::from_environment()?;
    selection.all |= args.all;
    for glob in &args.except {
        selection.leave_out(glob)?;
    }
    let (program, rest) = args
        .command
        .split_first()
        .context("name a command to run")?;
    awsedge_overlay::launch::run(program, rest, &selection)
}
