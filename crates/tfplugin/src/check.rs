//! Rules for single values, for `#[tf(check = …)]`.

use std::ops::RangeInclusive;

use crate::diagnostic::{Diagnostic, Path};
use crate::value::Value;

#[derive(Clone)]
pub struct Check(Rule);

/// A name from a list that may grow after our release, so another one only warns.
pub fn known(names: &'static [&'static str]) -> Check {
    Check(Rule::Known(names))
}

/// A name from a list that the provider itself interprets.
pub fn one_of(names: &'static [&'static str]) -> Check {
    Check(Rule::OneOf(names))
}

pub fn range(allowed: RangeInclusive<i64>) -> Check {
    Check(Rule::Range(allowed))
}

pub fn at_least(least: i64) -> Check {
    range(least..=i32::MAX.into())
}

/// In characters.
pub fn length(allowed: RangeInclusive<usize>) -> Check {
    Check(Rule::Length(allowed))
}

/// The whole text matches `regex`. `meaning` completes the sentence "It must be …".
pub fn matches(regex: &'static str, meaning: &'static str) -> Check {
    Check(Rule::Matches { regex, meaning })
}

/// The error completes a sentence that starts with the attribute's name.
pub fn parses(parse: fn(&str) -> Result<(), String>) -> Check {
    Check(Rule::Parses(parse))
}

#[derive(Clone)]
enum Rule {
    Known(&'static [&'static str]),
    OneOf(&'static [&'static str]),
    Range(RangeInclusive<i64>),
    Length(RangeInclusive<usize>),
    Matches {
        regex: &'static str,
        meaning: &'static str,
    },
    Parses(fn(&str) -> Result<(), String>),
}

impl Check {
    /// Findings never quote the value, since core does not say which values are sensitive.
    pub(crate) fn run(&self, path: &Path, value: &Value) -> Option<Diagnostic> {
        let text = value.as_str().unwrap_or_default();
        let passes = match &self.0 {
            Rule::Known(names) | Rule::OneOf(names) => names.contains(&text),
            Rule::Range(allowed) => value.as_f64().is_some_and(|number| {
                (*allowed.start() as f64..=*allowed.end() as f64).contains(&number)
            }),
            Rule::Length(allowed) => allowed.contains(&text.chars().count()),
            Rule::Matches { regex, .. } => regex_lite::Regex::new(&format!("^(?:{regex})$"))
                .expect("a declared pattern is valid")
                .is_match(text),
            Rule::Parses(parse) => return parse(text).err().map(|why| invalid(path, &why)),
        };
        if passes {
            return None;
        }
        let expected = self.expected()?;
        Some(match self.0 {
            Rule::Known(_) => {
                let detail = format!(
                    "This release expects {path} to be {expected}. The value is sent as written, \
                     in case it is a newer one. If it is a typing mistake, the apply will fail."
                );
                Diagnostic::warning(format!("Unfamiliar {}", path.name()), detail).at(path)
            }
            _ => invalid(path, &format!("must be {expected}")),
        })
    }

    pub(crate) fn description(&self) -> Option<String> {
        match self.0 {
            Rule::Known(names) if names.len() > 12 => None,
            _ => Some(format!("Must be {}.", self.expected()?)),
        }
    }

    fn expected(&self) -> Option<String> {
        Some(match &self.0 {
            Rule::Known([only]) | Rule::OneOf([only]) => format!("`{only}`"),
            Rule::Known(names) | Rule::OneOf(names) => format!("one of `{}`", names.join("`, `")),
            Rule::Range(allowed) if *allowed.end() == i64::from(i32::MAX) => {
                format!("at least {}", allowed.start())
            }
            Rule::Range(allowed) => format!("from {} to {}", allowed.start(), allowed.end()),
            Rule::Length(allowed) if *allowed.start() == 0 => {
                format!("at most {} characters long", allowed.end())
            }
            Rule::Length(allowed) => {
                format!("{} to {} characters long", allowed.start(), allowed.end())
            }
            Rule::Matches { meaning, .. } => (*meaning).to_owned(),
            Rule::Parses(_) => return None,
        })
    }
}

fn invalid(path: &Path, why: &str) -> Diagnostic {
    let detail = format!("{path} {}.", why.trim_end_matches('.'));
    Diagnostic::error(format!("Invalid {}", path.name()), detail).at(path)
}
