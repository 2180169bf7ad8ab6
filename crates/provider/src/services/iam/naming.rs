//! IAM's rules for names and paths.

use engine::arn::Arn;
use tfplugin::check::{Check, matches};

pub fn name() -> Check {
    matches(r"[\w+=,.@-]*", "made of letters, digits and `+=,.@_-`")
}

pub fn path() -> Check {
    matches("|/|/[!-~]{1,510}/", "a path that begins and ends with `/`")
}

/// The name in an import id, which may also be an ARN.
pub fn name_in(id: &str) -> Option<&str> {
    let name = Arn::parse(id).map_or(id, |arn| arn.name());
    is_name(name).then_some(name)
}

pub fn is_name(text: &str) -> bool {
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || "+=,.@_-".contains(c);
    !text.is_empty() && text.chars().all(is_allowed)
}
