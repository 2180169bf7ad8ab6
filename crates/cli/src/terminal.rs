//! Printing text that others wrote, such as a log line, so that it cannot steer a terminal.

use std::fmt::Write as _;
use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::{Result, anyhow};
use serde_json::Value;

/// On one line, with a tab as a space and every other control character as an escape.
pub fn plain(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for letter in text.chars() {
        match letter {
            '\t' => shown.push(' '),
            _ if steers(letter) => shown.extend(letter.escape_default()),
            _ => shown.push(letter),
        }
    }
    shown
}

/// On one line. JSON itself escapes only the first 32 control characters.
pub fn json(value: &Value) -> String {
    let mut shown = String::new();
    for letter in value.to_string().chars() {
        match steers(letter) {
            true => _ = write!(shown, "\\u{:04x}", u32::from(letter)),
            false => shown.push(letter),
        }
    }
    shown
}

/// On standard error, which may be closed too.
pub fn note(text: &str) {
    _ = writeln!(io::stderr(), "note: {}", plain(text));
}

/// A reader that has seen enough, as `head` has, is no failure. An error may quote AWS.
pub fn conclude(outcome: Result<ExitCode>) -> Result<ExitCode> {
    outcome.or_else(|error| match error.downcast_ref::<io::Error>() {
        Some(cause) if cause.kind() == io::ErrorKind::BrokenPipe => Ok(ExitCode::SUCCESS),
        _ => Err(anyhow!(plain(&format!("{error:#}")))),
    })
}

/// Besides control characters, those that break a line or turn its direction.
fn steers(letter: char) -> bool {
    letter.is_control()
        || matches!(letter, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}
