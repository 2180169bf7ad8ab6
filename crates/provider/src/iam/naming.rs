//! IAM's rules for names and paths.

use tfplugin::check::{Check, matches};

use crate::arn::Arn;

pub fn name() -> Check {
    matches(r"[\w+=,.@-]*", "made of letters, digits and `+=,.@_-`")
}

pub fn path() -> Check {
    matches("|/|/[!-~]{1,510}/", "a path that begins and ends with `/`")
}

/// The name in an import id, which may also be an ARN.
pub fn name_in(id: &str) -> Option<&str> {
    let name = Arn::parse(id).map_or(id, |arn| arn.name());
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || "+=,.@_-".contains(c);
    (!name.is_empty() && name.chars().all(is_allowed)).then_some(name)
}
