//! Deletion marks, which users' accounts hold for good: every later release must read these formats.
//!
//! A tag is `awsedge:delete` = `<time in RFC 3339> <ARN>`. A comment ends in
//! `[awsedge:delete <seconds since 1970> <8 hex digits of the id's SHA-256>]`, after a space unless
//! it was empty. Each names its object, so a copy marks nothing.

use std::collections::BTreeMap;

use aws_lc_rs::digest;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

pub const MARK_TAG: &str = "awsedge:delete";

/// What a tag's value holds besides the time.
const SUBJECT_ROOM: usize = 235;

/// One marking of one object. An object that is revived and marked again has another.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Mark {
    seconds: i64,
    subject: String,
}

impl Mark {
    pub fn for_tag(arn: &str, since: Timestamp) -> Self {
        // An ARN may be too long for a tag, or hold characters that a tag cannot.
        let is_allowed = |c: char| c.is_ascii_alphanumeric() || "_.:/=+-@".contains(c);
        let fits = arn.len() <= SUBJECT_ROOM && arn.chars().all(is_allowed);
        Self {
            seconds: since.as_second(),
            subject: if fits { arn.into() } else { fingerprint(arn) },
        }
    }

    pub fn for_comment(id: &str, since: Timestamp) -> Self {
        Self {
            seconds: since.as_second(),
            subject: fingerprint(id),
        }
    }

    pub fn in_tags(arn: &str, tags: &BTreeMap<String, String>) -> Option<Self> {
        let (since, subject) = tags.get(MARK_TAG)?.split_once(' ')?;
        Some(Self::for_tag(arn, since.parse().ok()?)).filter(|mark| mark.subject == subject)
    }

    /// The comment as it was, and its mark.
    pub fn in_comment<'a>(id: &str, comment: &'a str) -> Option<(&'a str, Self)> {
        let (original, mark) = comment.strip_suffix(']')?.rsplit_once('[')?;
        let (seconds, subject) = mark.strip_prefix(MARK_TAG)?.trim_start().split_once(' ')?;
        let mark = Self::for_comment(id, Timestamp::from_second(seconds.parse().ok()?).ok()?);
        (mark.subject == subject).then(|| (original.strip_suffix(' ').unwrap_or(original), mark))
    }

    pub fn since(&self) -> Timestamp {
        Timestamp::from_second(self.seconds).unwrap_or_default()
    }

    pub fn tag_value(&self) -> String {
        let time = self.since().strftime("%Y-%m-%dT%H:%M:%SZ");
        format!("{time} {}", self.subject)
    }

    pub fn appended_to(&self, comment: &str) -> String {
        let gap = if comment.is_empty() { "" } else { " " };
        format!(
            "{comment}{gap}[{MARK_TAG} {} {}]",
            self.seconds, self.subject
        )
    }
}

pub fn fingerprint(text: &str) -> String {
    hex::encode(&digest::digest(&digest::SHA256, text.as_bytes()).as_ref()[..4])
}

#[cfg(test)]
mod tests {
    use super::*;

    const ARN: &str = "arn:aws:lambda:us-east-1:123456789012:function:edge";

    fn since() -> Timestamp {
        Timestamp::from_second(1_798_000_000).unwrap()
    }

    #[test]
    fn a_stored_tag_marks_only_the_object_that_it_names() {
        let stored = format!("2026-12-23T04:26:40Z {ARN}");
        let tags = [("awsedge:delete".to_owned(), stored.clone())].into();
        assert_eq!(Mark::for_tag(ARN, since()).tag_value(), stored);
        assert_eq!(Mark::in_tags(ARN, &tags).unwrap().since(), since());
        assert_eq!(Mark::in_tags(&format!("{ARN}2"), &tags), None);
    }

    #[test]
    fn a_stored_comment_marks_only_the_object_that_it_names() {
        for (original, stored) in [
            ("", "[awsedge:delete 1798000000 ba7816bf]"),
            ("a [b] ", "a [b]  [awsedge:delete 1798000000 ba7816bf]"),
        ] {
            let mark = Mark::for_comment("abc", since());
            assert_eq!(Mark::in_comment("abc", original), None);
            assert_eq!(mark.appended_to(original), stored);
            assert_eq!(Mark::in_comment("abc", stored), Some((original, mark)));
            assert_eq!(Mark::in_comment("abc2", stored), None);
        }
    }
}
