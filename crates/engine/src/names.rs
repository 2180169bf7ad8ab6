//! Names that the provider makes up.

use tfplugin::{Report, View};

/// Eighteen digits of time and eight of hex, as modules expect when they budget a prefix's length.
pub const SUFFIX_LENGTH: usize = 26;

/// A name or a caller reference that no other has.
pub fn unique(prefix: &str) -> String {
    let now = jiff::Timestamp::now();
    let fraction = now.subsec_microsecond() / 100;
    format!(
        "{prefix}{}{fraction:04}{:08x}",
        now.strftime("%Y%m%d%H%M%S"),
        fastrand::u32(..)
    )
}

/// The name that the user gave, or a unique one.
pub fn given_or_unique(name: &str, prefix: Option<&str>) -> String {
    match name {
        "" => unique(
            prefix
                .filter(|prefix| !prefix.is_empty())
                .unwrap_or("terraform-"),
        ),
        _ => name.to_owned(),
    }
}

/// Refuses a name together with a prefix, unless the name was made from it, as in a generated configuration.
pub fn check_choice(name: &View<String>, prefix: &View<String>, report: &Report) {
    if name.is_set() && prefix.is_set() && prefix_of(&name.partial()) != Some(&prefix.partial()) {
        let detail = format!(
            "{} and {} cannot both be set. Remove one of them.",
            name.path(),
            prefix.path()
        );
        report.add(name.error("Conflicting arguments", detail));
    }
}

/// The prefix of a name that [`unique`] made.
pub fn prefix_of(name: &str) -> Option<&str> {
    let (prefix, suffix) = name.split_at_checked(name.len().checked_sub(SUFFIX_LENGTH)?)?;
    let mut bytes = suffix.bytes();
    let is_made =
        bytes.by_ref().take(18).all(|b| b.is_ascii_digit()) && bytes.all(|b| b.is_ascii_hexdigit());
    is_made.then_some(prefix)
}

/// When [`unique`] made a name, to the second. The official provider's have the same form.
pub fn made_at(name: &str) -> Option<jiff::Timestamp> {
    let digits = name.get(prefix_of(name)?.len()..)?.get(..14)?;
    jiff::Timestamp::strptime("%Y%m%d%H%M%S%z", format!("{digits}+0000")).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_made_name_gives_its_prefix_back() {
        assert_eq!(prefix_of(&unique("é-")), Some("é-"));
        assert_ne!(unique(""), unique(""));
        assert_eq!(prefix_of("a-name-that-a-person-chose-by-hand"), None);
    }

    #[test]
    fn a_made_name_tells_its_time() {
        let made = made_at("terraform-202601020304050678000000ab").unwrap();
        assert_eq!(made.to_string(), "2026-01-02T03:04:05Z");
        assert_eq!(made_at("by-hand"), None);
    }
}
