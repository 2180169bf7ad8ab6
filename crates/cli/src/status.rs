//! `awsedge status`.

use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::Result;
use awsedge_provider::inspect::{Certificate, Distribution, EdgeFunction, FunctionKind, Overview};
use jiff::Timestamp;
use serde_json::json;

use crate::account::AccountArgs;
use crate::{sweep, terminal};

/// Show what each distribution serves, and what waits to be deleted
///
/// It only reads. A detail that is denied is a note on standard error, and no failure.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Only the distribution with this id, domain name or alias
    distribution: Option<String>,
    /// Print one JSON object instead of text
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    account: AccountArgs,
}

const EXAMPLES: &str = "\
Examples:
  awsedge status                          See every distribution of the account
  awsedge status www.example.com --json   Give one to a script";

pub async fn run(args: Args) -> Result<ExitCode> {
    terminal::conclude(show(args).await)
}

async fn show(args: Args) -> Result<ExitCode> {
    let account = args.account.connect().await?;
    let name = args.distribution.as_deref().map(str::trim);
    let overview = account.status(name).await?;
    let text = match args.json {
        true => terminal::json(&json!({
            "distributions": overview.distributions,
            "pending_deletes": Vec::from_iter(overview.pending_deletes.iter().map(sweep::entry)),
            "notes": overview.notes,
        })),
        false => Vec::from_iter(lines(&overview).iter().map(|it| terminal::plain(it))).join("\n"),
    };
    writeln!(io::stdout(), "{text}")?;
    if !args.json {
        overview.notes.iter().for_each(|note| terminal::note(note));
    }
    Ok(ExitCode::SUCCESS)
}

fn lines(overview: &Overview) -> Vec<String> {
    let mut lines = Vec::new();
    if overview.distributions.is_empty() {
        lines.push("The account has no distribution.".to_owned());
    }
    for distribution in &overview.distributions {
        lines.extend(describe(distribution));
        lines.push(String::new());
    }
    if overview.pending_deletes.is_empty() {
        lines.push("Found nothing that waits to be deleted.".to_owned());
        return lines;
    }
    lines.push("Waiting to be deleted, which `awsedge sweep` finishes:".to_owned());
    lines.extend(table(overview.pending_deletes.iter().map(|object| {
        let why = sweep::status(&object.fate).1.unwrap_or_default();
        let since = format!("marked {}", object.since);
        [object.title(), since, why.to_owned()]
    })));
    lines
}

fn describe(distribution: &Distribution) -> Vec<String> {
    let mut deployment = format!(
        "{}, last changed {}",
        distribution.status, distribution.last_modified
    );
    for (holds, remark) in [
        (
            distribution.status != "Deployed",
            "; viewers may still get the settings before these",
        ),
        (!distribution.enabled, "; disabled"),
        (distribution.staging, "; staging"),
    ] {
        deployment.extend(holds.then_some(remark));
    }
    let facts = [
        ("aliases", distribution.aliases.join(", ")),
        ("comment", distribution.comment.clone()),
        ("deployment", deployment),
        (
            "certificate",
            certificate(distribution.certificate.as_ref()),
        ),
    ];
    let facts = facts.into_iter().filter(|(_, value)| !value.is_empty());
    let mut rows = vec![["PATH", "EVENT", "FUNCTION", "RUNS", "NEWER"].map(str::to_owned)];
    for behavior in &distribution.behaviors {
        let path = &behavior.path;
        if behavior.functions.is_empty() {
            rows.push([path, "-", "-", "-", "-"].map(str::to_owned));
        }
        rows.extend(behavior.functions.iter().map(|it| row(path, it)));
    }
    let mut lines = vec![format!("{}  {}", distribution.id, distribution.domain_name)];
    lines.extend(table(facts.map(|(name, value)| [name.to_owned(), value])));
    lines.extend(table(rows.into_iter()));
    lines
}

fn certificate(certificate: Option<&Certificate>) -> String {
    let Some(certificate) = certificate else {
        return "CloudFront's own".to_owned();
    };
    let expiry = certificate
        .expires_at
        .map_or("expiry unknown".to_owned(), |end| {
            let (day, left) = (end.strftime("%F"), end.duration_since(Timestamp::now()));
            match left.is_negative() {
                true => format!("EXPIRED on {day}"),
                false => format!("expires {day}, in {} days", left.as_hours() / 24),
            }
        });
    let status = certificate.status.as_deref().filter(|it| *it != "ISSUED");
    let status = status.map(|it| format!("{it}, ")).unwrap_or_default();
    format!("{status}{expiry} ({})", certificate.id)
}

fn row(path: &str, function: &EdgeFunction) -> [String; 5] {
    let runs = match function.kind {
        FunctionKind::Lambda => format!("Lambda@Edge version {}", function.version),
        FunctionKind::CloudFront => match function.status.as_deref() {
            Some("IN_PROGRESS") => "CloudFront Function, deploying".to_owned(),
            _ => "CloudFront Function".to_owned(),
        },
    };
    let newest = function.newest_version.as_ref();
    let newer = newest.filter(|_| function.has_newer_version == Some(true));
    let newer = match (newer, function.has_unpublished_code) {
        (Some(version), Some(true)) => format!("version {version}, and unpublished code"),
        (Some(version), _) => format!("version {version}"),
        (None, Some(true)) => "unpublished code".to_owned(),
        (None, Some(false)) => "none".to_owned(),
        (None, None) => "unknown".to_owned(),
    };
    let (event, name) = (function.event.clone(), function.name.clone());
    [path.to_owned(), event, name, runs, newer]
}

/// Indented, with its columns lined up.
fn table<const N: usize>(rows: impl Iterator<Item = [String; N]>) -> Vec<String> {
    let rows = Vec::from_iter(rows);
    let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max();
    let widths: [usize; N] = std::array::from_fn(|column| width(column).unwrap_or_default());
    let line = |row: &[String; N]| {
        let cells = row.iter().zip(widths);
        let line = String::from_iter(cells.map(|(cell, width)| format!("  {cell:<width$}")));
        line.trim_end().to_owned()
    };
    rows.iter().map(line).collect()
}
