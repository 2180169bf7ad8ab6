//! The `awsedge` command.

mod account;
mod install;
mod logs;
mod run;
mod sim;
mod status;
mod sweep;
mod terminal;

use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;

use anyhow::Result;
use clap::{CommandFactory, Parser, Subcommand};

/// A Terraform and OpenTofu provider for sites at the edge: Lambda, CloudFront, S3, ACM and Route 53
#[derive(Parser)]
#[command(name = "awsedge", version, after_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

const EXAMPLES: &str = "\
Examples:
  awsedge install                   Put the plugin where Terraform and OpenTofu find it
  awsedge run -- terraform apply    Use it on a stack that names hashicorp/aws, unedited
  awsedge sim --speed 60            Start a local AWS in which a minute takes a second
  awsedge status                    See what each distribution serves
  awsedge logs www.example.com -f   Follow its functions' logs from every region
  awsedge sweep                     Finish the deletes that AWS refused earlier

Set TF_LOG=debug to see the provider's log among the CLI's own.";

#[derive(Subcommand)]
enum Command {
    Install(install::Args),
    Keep(sweep::KeepArgs),
    Logs(logs::Args),
    Run(run::Args),
    Sim(sim::Args),
    Status(status::Args),
    Sweep(sweep::Args),
    /// Print a script that completes this command in a shell
    #[command(after_help = "Example:\n  source <(awsedge completions bash)")]
    Completions {
        shell: clap_complete::Shell,
    },
}

#[tokio::main]
async fn main() -> ExitCode {
    let outcome = match awsedge_overlay::launch::play_supporting_part() {
        Some(outcome) => outcome,
        None => run(Cli::parse().command).await,
    };
    outcome.unwrap_or_else(|error| {
        let reader_left = |error: &io::Error| error.kind() == io::ErrorKind::BrokenPipe;
        if !error.downcast_ref().is_some_and(reader_left) {
            eprintln!("{} {error:#}", error_label());
        }
        ExitCode::FAILURE
    })
}

async fn run(command: Command) -> Result<ExitCode> {
    match command {
        Command::Install(args) => install::run(args),
        Command::Keep(args) => sweep::keep(args).await,
        Command::Logs(args) => logs::run(args).await,
        Command::Run(args) => run::run(&args),
        Command::Sim(args) => sim::run(args).await,
        Command::Status(args) => status::run(args).await,
        Command::Sweep(args) => sweep::run(args).await,
        Command::Completions { shell } => print_completions(shell),
    }
}

fn print_completions(shell: clap_complete::Shell) -> Result<ExitCode> {
    // The generator panics on a closed pipe, so it writes to memory.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "awsedge", &mut script);
    io::stdout().write_all(&script)?;
    Ok(ExitCode::SUCCESS)
}

fn error_label() -> &'static str {
    let refused = std::env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty());
    if io::stderr().is_terminal() && !refused {
        "\x1b[1;31merror:\x1b[0m"
    } else {
        "error:"
    }
}
