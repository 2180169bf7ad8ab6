//! `awsedge logs`.

use std::io::{self, BufWriter, Write};
use std::process::ExitCode;
use std::time::Duration;

use anyhow::Result;
use awsedge_provider::inspect::Line;
use jiff::{Span, SpanRelativeTo, Timestamp};
use serde_json::json;

use crate::account::AccountArgs;
use crate::terminal;

/// Show the logs of a function, or of a distribution's functions, from every region in time order
///
/// A region that is denied or disabled is a note on standard error. It exits 1 if another could not be read.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A Lambda function, a CloudFront Function, or a distribution's id, domain name or alias
    name: String,
    /// How far back to start, such as 90s, 2h or 3d, or a time such as 2026-01-02T15:04:00Z
    #[arg(long, default_value = "10m", value_parser = since)]
    since: Timestamp,
    /// Keep printing new lines, until Ctrl-C
    #[arg(short, long)]
    follow: bool,
    /// Only lines that hold this text, exactly as it is written
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    filter: Option<String>,
    /// Print a JSON object for each line
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    account: AccountArgs,
}

const EXAMPLES: &str = "\
Examples:
  awsedge logs www.example.com --follow          Watch every function of a site
  awsedge logs rewrite --since 2h --filter ERROR  Find one function's errors, wherever it ran";

const PAUSE: Duration = Duration::from_secs(2);

pub async fn run(args: Args) -> Result<ExitCode> {
    tokio::select! {
        outcome = show(args) => terminal::conclude(outcome),
        // A script's background job starts with Ctrl-C ignored, and could not be stopped by it.
        Ok(()) = tokio::signal::ctrl_c() => Ok(ExitCode::from(130)),
    }
}

async fn show(args: Args) -> Result<ExitCode> {
    let account = args.account.connect().await?;
    let mut tail = account.logs(args.name.trim(), args.since).await?;
    let (mut out, mut has_printed) = (BufWriter::new(io::stdout()), false);
    let wanted = args.filter.as_deref().unwrap_or_default();
    let print = if args.json { as_json } else { as_text };
    loop {
        tail.begin_pass();
        while let Some(lines) = tail.next_lines().await {
            for line in lines.iter().filter(|line| line.message.contains(wanted)) {
                print(line, &mut out)?;
                has_printed = true;
            }
            out.flush()?;
        }
        for note in tail.take_notes() {
            terminal::note(&note);
        }
        tail.check()?;
        if !args.follow {
            break;
        }
        tokio::time::sleep(PAUSE).await;
    }
    if tail.is_incomplete() {
        return Ok(ExitCode::FAILURE);
    }
    if !tail.has_group() {
        terminal::note(
            "It has no log group yet. It has not run, has logged nothing, or has a role that may not write logs.",
        );
    } else if !has_printed {
        terminal::note(&format!("Found no lines since {:.0}.", args.since));
    }
    Ok(ExitCode::SUCCESS)
}

/// Each line of a message says where it is from. Node.js on Lambda writes a line break as `\r`.
fn as_text(line: &Line, out: &mut dyn Write) -> io::Result<()> {
    let start = format!("{:.3} {:<14} {}", line.time, line.region, line.source);
    let message = line.message.trim_end_matches(['\r', '\n']);
    for (at, part) in message
        .replace("\r\n", "\n")
        .split(['\r', '\n'])
        .enumerate()
    {
        let gap = if at == 0 { "" } else { "| " };
        writeln!(out, "{}", terminal::plain(&format!("{start} {gap}{part}")))?;
    }
    Ok(())
}

fn as_json(line: &Line, out: &mut dyn Write) -> io::Result<()> {
    let object = json!({
        "time": format!("{:.3}", line.time),
        "region": line.region,
        "source": line.source,
        "log_group": line.log_group,
        "log_stream": line.log_stream,
        "message": line.message.trim_end_matches(['\r', '\n']),
    });
    writeln!(out, "{}", terminal::json(&object))
}

fn since(text: &str) -> Result<Timestamp, &'static str> {
    let ago = || {
        let span = text.parse::<Span>().ok()?;
        let length = span.to_duration(SpanRelativeTo::days_are_24_hours()).ok()?;
        Timestamp::now().checked_sub(length.abs()).ok()
    };
    (text.parse().ok().or_else(ago))
        .ok_or("write a duration such as 10m, 2h or 3d, or a time such as 2026-01-02T15:04:00Z")
}
