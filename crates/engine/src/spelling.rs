//! The ways in which people write and save the same thing.

use std::path::PathBuf;
use std::time::Duration;

const UNITS: [(&str, f64); 7] = [
    ("ns", 1e-9),
    ("us", 1e-6),
    ("µs", 1e-6),
    ("ms", 1e-3),
    ("s", 1.0),
    ("m", 60.0),
    ("h", 3600.0),
];

/// Far enough to mean "no limit", and near enough to add to any clock.
const LONGEST_SECONDS: f64 = 1e9;

/// A text file's content, whatever its line ends, byte-order mark and last newline.
pub fn text_file(text: &str) -> String {
    without_bom(text)
        .replace("\r\n", "\n")
        .trim_end()
        .to_owned()
}

pub fn without_bom(text: &str) -> &str {
    text.trim_start_matches('\u{feff}')
}

/// JSON, whatever its white space and the order of its keys.
pub fn json(text: &str) -> String {
    match serde_json::from_str::<serde_json::Value>(without_bom(text)) {
        Ok(mut json) => {
            json.sort_all_objects();
            json.to_string()
        }
        Err(_) => text.to_owned(),
    }
}

/// For `check = parses(spelling::check_json)`.
pub fn check_json(text: &str) -> Result<(), String> {
    let parsed = serde_json::from_str::<serde::de::IgnoredAny>(without_bom(text));
    parsed
        .map(drop)
        .map_err(|error| format!("must be JSON: {error}"))
}

/// A path, in which a leading `~` is the home folder.
pub fn path(text: &str) -> PathBuf {
    let within_home = text
        .strip_prefix('~')
        .filter(|rest| rest.is_empty() || rest.starts_with(['/', '\\']));
    match (within_home, std::env::home_dir()) {
        (Some(rest), Some(home)) => home.join(rest.trim_start_matches(['/', '\\'])),
        _ => text.into(),
    }
}

/// A duration as Go writes it, such as `1h30m`. The error completes a sentence about the attribute.
pub fn duration(text: &str) -> Result<Duration, String> {
    let invalid = || "must be a duration such as \"90s\", \"10m\" or \"1h30m\"".to_owned();
    let is_digit = |c: char| c.is_ascii_digit() || c == '.';
    let (mut rest, mut seconds) = (text.strip_prefix('+').unwrap_or(text), 0.0);
    if rest == "0" {
        return Ok(Duration::ZERO);
    }
    loop {
        let (number, after) = rest.split_at(rest.find(|c| !is_digit(c)).ok_or_else(invalid)?);
        let (unit, after) = after.split_at(after.find(is_digit).unwrap_or(after.len()));
        let (_, scale) = UNITS
            .iter()
            .find(|(name, _)| *name == unit)
            .ok_or_else(invalid)?;
        seconds += number.parse::<f64>().map_err(|_| invalid())? * scale;
        rest = after;
        if rest.is_empty() {
            return Ok(Duration::from_secs_f64(seconds.min(LONGEST_SECONDS)));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn durations_read_as_go_reads_them() {
        for (text, millis) in [
            ("0", 0),
            ("2s", 2000),
            ("1h30m", 5_400_000),
            (".5m", 30_000),
            ("250ms", 250),
        ] {
            assert_eq!(duration(text), Ok(Duration::from_millis(millis)), "{text}");
        }
        for text in ["", "10", "m", "-1s", "1 h", "1d", "1h30", "1..2s"] {
            assert!(duration(text).is_err(), "{text}");
        }
    }

    #[test]
    fn a_file_is_the_same_however_it_was_saved() {
        assert_eq!(text_file("\u{feff}a\r\nb\r\n"), text_file("a\nb"));
        assert_ne!(text_file("a\nb"), text_file("a b"));
        assert_eq!(
            json("\u{feff}{\"b\": 1,\r\n\"a\": 2}"),
            json(r#"{"a":2,"b":1}"#)
        );
    }
}
