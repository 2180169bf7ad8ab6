//! `awsedge sweep` and `awsedge keep`.

use std::io::{self, Write};
use std::process::ExitCode;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use awsedge_provider::{Fate, Marked, Outcome, Purpose, Sweep};
use serde_json::{Value, json};

use crate::account::AccountArgs;

/// Finish the deletes that AWS refused earlier
///
/// Lists the objects that the provider marked for deletion, and deletes those that AWS has let go of.
/// It never touches an unmarked object, and is safe to run beside applies and other sweeps.
/// It exits 0 unless something failed, even if some objects must still wait.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// List what is marked, and delete nothing
    #[arg(long, conflicts_with = "wait")]
    dry_run: bool,
    /// Keep trying until all that remains is in use by a distribution
    #[arg(long)]
    wait: bool,
    /// Print one JSON object instead of text
    #[arg(long)]
    json: bool,
    /// Only objects whose name matches, such as 'shop-*'
    #[arg(long, value_name = "GLOB")]
    name: Option<String>,
    #[command(flatten)]
    account: AccountArgs,
}

/// Take the deletion mark off an object, so that nothing deletes it
///
/// It also removes the object's cleanup schedule. No stack manages the object until you import it.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  awsedge keep shop-headers")]
pub struct KeepArgs {
    /// Its name, id or ARN, as `awsedge sweep --dry-run --json` lists them. A name keeps each marked object that has it
    name: String,
    #[command(flatten)]
    account: AccountArgs,
}

const EXAMPLES: &str = "\
Examples:
  awsedge sweep --dry-run                 See what is marked, since when, and what holds it
  awsedge sweep --name 'shop-*' --wait    Stay until one team's replicas have drained";

/// Replicas take from minutes to hours, so the pause between rounds grows to this.
const LONGEST_PAUSE: Duration = Duration::from_secs(60);

pub async fn run(args: Args) -> Result<ExitCode> {
    let names = args.name.as_deref().map(str::parse).transpose();
    let sweep = Sweep {
        purpose: if args.dry_run {
            Purpose::DryRun
        } else {
            Purpose::Delete
        },
        names: names.context("--name is not a valid pattern (write a literal [ as [[])")?,
    };
    let account = args.account.connect().await?;
    let mut outcome = account.sweep(&sweep).await;
    let started = Instant::now();
    while args.wait && !has_failed(&outcome) && outcome.marked.iter().any(is_draining) {
        let draining: Vec<_> = outcome
            .marked
            .iter()
            .filter(|each| is_draining(each))
            .map(Marked::title)
            .collect();
        eprintln!(
            "Waiting for AWS to let go of {} ({} s so far).",
            draining.join(", "),
            started.elapsed().as_secs()
        );
        tokio::time::sleep((started.elapsed() / 4).clamp(Duration::from_secs(1), LONGEST_PAUSE))
            .await;
        outcome
            .marked
            .retain(|each| matches!(each.fate, Fate::Deleted));
        let next = account.sweep(&sweep).await;
        outcome.marked.extend(next.marked);
        outcome.problems = next.problems;
    }
    let text = if args.json {
        as_json(&outcome).to_string()
    } else {
        as_text(&outcome, args.name.as_deref())
    };
    writeln!(io::stdout(), "{text}")?;
    outcome
        .problems
        .iter()
        .for_each(|problem| eprintln!("Could not search {problem}"));
    Ok(if has_failed(&outcome) {
        ExitCode::FAILURE
    } else {
        ExitCode::SUCCESS
    })
}

pub async fn keep(KeepArgs { name, account }: KeepArgs) -> Result<ExitCode> {
    let account = account.connect().await?;
    let outcome = account.sweep(&Sweep::keeping(&name)).await;
    if outcome.marked.is_empty() {
        let problems = outcome.problems.join("\n");
        ensure!(
            problems.is_empty(),
            "nothing named {name:?} is marked among the types that could be searched:\n{problems}"
        );
        bail!(
            "nothing named {name:?} is marked for deletion. `awsedge sweep --dry-run` lists what is"
        );
    }
    writeln!(io::stdout(), "{}", as_text(&outcome, None))?;
    let are_all_kept = outcome
        .marked
        .iter()
        .all(|each| matches!(each.fate, Fate::Kept));
    Ok(if are_all_kept {
        ExitCode::SUCCESS
    } else {
        ExitCode::FAILURE
    })
}

/// Waiting never frees what a distribution still uses.
fn is_draining(object: &Marked) -> bool {
    matches!(&object.fate, Fate::Held { distributions, .. } if distributions.is_empty())
}

fn has_failed(outcome: &Outcome) -> bool {
    !outcome.problems.is_empty()
        || outcome
            .marked
            .iter()
            .any(|each| matches!(each.fate, Fate::Failed(_)))
}

/// A word, and a sentence where there is more to say.
pub fn status(fate: &Fate) -> (&'static str, Option<&str>) {
    match fate {
        Fate::Deleted => ("deleted", None),
        Fate::Kept => ("kept", None),
        Fate::Unused => (
            "unused",
            Some("Nothing is known to hold it, so a sweep would try to delete it."),
        ),
        Fate::Held { why, .. } => ("waiting", Some(why)),
        Fate::Failed(why) => ("failed", Some(why)),
    }
}

fn as_text(outcome: &Outcome, pattern: Option<&str>) -> String {
    let line = |object: &Marked| {
        let (word, reason) = status(&object.fate);
        let reason = reason
            .map(|reason| format!("\n         {reason}"))
            .unwrap_or_default();
        format!(
            "{word:<8} {}, marked {}{reason}",
            object.title(),
            object.since
        )
    };
    let nothing = pattern.map_or("Nothing".to_owned(), |name| format!("Nothing named {name}"));
    match (&outcome.marked[..], &outcome.problems[..]) {
        ([], []) => format!("{nothing} is marked for deletion."),
        ([], _) => format!("{nothing} is marked among the types that could be searched."),
        (marked, _) => Vec::from_iter(marked.iter().map(line)).join("\n"),
    }
}

fn as_json(outcome: &Outcome) -> Value {
    json!({ "objects": Vec::from_iter(outcome.marked.iter().map(entry)), "errors": outcome.problems })
}

pub fn entry(object: &Marked) -> Value {
    let (status, reason) = status(&object.fate);
    let distributions = match &object.fate {
        Fate::Held { distributions, .. } => &distributions[..],
        _ => &[],
    };
    json!({
        "type": object.type_name,
        "name": object.name,
        "id": object.id,
        "marked_at": object.since.to_string(),
        "status": status,
        "reason": reason,
        "distributions": distributions,
    })
}
