//! The marks, which users' accounts hold for good: every later release must read these formats.
//!
//! A tag is `awsedge:delete` = `<time in RFC 3339> <ARN>`. A comment ends in
//! `[awsedge:delete <seconds since 1970> <8 hex digits of the id's SHA-256>]`, after a space unless
//! it was empty. Each names its object, so a copy marks nothing.

use aws_lc_rs::digest;
use jiff::Timestamp;

use super::Remote;
use super::kinds::{Kind, Marking};
use crate::prelude::*;
use crate::{cloudfront, iam, lambda};

pub const MARK_TAG: &str = "awsedge:delete";

/// What a tag's value holds besides the time.
const SUBJECT_ROOM: usize = 235;

impl Kind {
    /// One object as it is now, with whatever holds its mark.
    pub async fn inspect(&self, id: &str, cx: &Context) -> Result<Remote> {
        let mut remote = (self.look)(id, cx).await?;
        if self.marking == Marking::CloudFrontTag && remote.tags.is_none() {
            remote.tags = Some(cloudfront::tags::read(&remote.arn, cx).await?);
        }
        Ok(remote)
    }

    /// When it was marked, if it is.
    pub fn marked_since(&self, remote: &Remote) -> Option<Timestamp> {
        match self.marking {
            Marking::Comment(_) => split_comment(remote).map(|(_, since)| since),
            Marking::Impossible => None,
            _ => read_tag(remote),
        }
    }

    /// Why it cannot take a mark, if so.
    pub fn lacks_room(&self, remote: &Remote) -> Option<String> {
        match self.marking {
            Marking::Impossible => Some(format!(
                "A {} has neither tags nor a comment to hold a deletion mark.",
                self.noun
            )),
            Marking::Comment(room) if self.marked_since(remote).is_none() => {
                let excess = marked_comment(remote, Timestamp::now())
                    .chars()
                    .count()
                    .saturating_sub(room);
                (excess > 0).then(|| {
                    format!(
                        "Its comment is {excess} characters too long to also hold a deletion mark."
                    )
                })
            }
            _ => None,
        }
    }

    pub async fn mark(&self, remote: &Remote, since: Timestamp, cx: &Context) -> Result {
        if let Marking::Comment(_) = self.marking {
            return (self.set_comment)(remote, marked_comment(remote, since), cx).await;
        }
        let change = TagChange {
            set: [(MARK_TAG.to_owned(), tag_value(remote, since))].into(),
            remove: Vec::new(),
        };
        self.retag(remote, &change, cx).await
    }

    pub async fn unmark(&self, remote: &Remote, cx: &Context) -> Result {
        if let Marking::Comment(_) = self.marking {
            let original =
                split_comment(remote).map_or(remote.comment.as_str(), |(original, _)| original);
            return (self.set_comment)(remote, original.to_owned(), cx).await;
        }
        let change = TagChange {
            set: Tags::new(),
            remove: vec![MARK_TAG.to_owned()],
        };
        self.retag(remote, &change, cx).await?;
        super::note_unmarked(cx);
        Ok(())
    }

    async fn retag(&self, remote: &Remote, change: &TagChange, cx: &Context) -> Result {
        match self.marking {
            Marking::LambdaTag => lambda::tags::change(&remote.arn, change, cx).await,
            Marking::RoleTag => iam::tags::change_role(&remote.name, change, cx).await,
            _ => cloudfront::tags::change(&remote.arn, change, cx).await,
        }
    }
}

fn tag_value(remote: &Remote, since: Timestamp) -> String {
    format!(
        "{} {}",
        since.strftime("%Y-%m-%dT%H:%M:%SZ"),
        tag_subject(remote)
    )
}

/// A role's ARN may be too long for a tag, or hold characters that a tag cannot.
fn tag_subject(remote: &Remote) -> String {
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || "_.:/=+-@".contains(c);
    if remote.arn.len() <= SUBJECT_ROOM && remote.arn.chars().all(is_allowed) {
        remote.arn.clone()
    } else {
        fingerprint(&remote.arn)
    }
}

fn read_tag(remote: &Remote) -> Option<Timestamp> {
    let (since, subject) = remote.tags.as_ref()?.get(MARK_TAG)?.split_once(' ')?;
    since
        .parse()
        .ok()
        .filter(|_| subject == tag_subject(remote))
}

fn marked_comment(remote: &Remote, since: Timestamp) -> String {
    let gap = if remote.comment.is_empty() { "" } else { " " };
    format!(
        "{}{gap}[{MARK_TAG} {} {}]",
        remote.comment,
        since.as_second(),
        fingerprint(&remote.id)
    )
}

/// The comment as it was, and the time of the mark.
fn split_comment(remote: &Remote) -> Option<(&str, Timestamp)> {
    let (original, mark) = remote.comment.strip_suffix(']')?.rsplit_once('[')?;
    let (seconds, subject) = mark.strip_prefix(MARK_TAG)?.trim_start().split_once(' ')?;
    let since = Timestamp::from_second(seconds.parse().ok()?).ok()?;
    (subject == fingerprint(&remote.id))
        .then(|| (original.strip_suffix(' ').unwrap_or(original), since))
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
        let mut remote = Remote {
            arn: ARN.to_owned(),
            tags: Some([("awsedge:delete".to_owned(), stored.clone())].into()),
            ..Remote::default()
        };
        assert_eq!(tag_value(&remote, since()), stored);
        assert_eq!(read_tag(&remote), Some(since()));
        remote.arn.push('2');
        assert_eq!(read_tag(&remote), None);
    }

    #[test]
    fn a_stored_comment_marks_only_the_object_that_it_names() {
        for (original, stored) in [
            ("", "[awsedge:delete 1798000000 ba7816bf]"),
            ("a [b] ", "a [b]  [awsedge:delete 1798000000 ba7816bf]"),
        ] {
            let mut remote = Remote {
                id: "abc".to_owned(),
                comment: original.to_owned(),
                ..Remote::default()
            };
            assert_eq!(split_comment(&remote), None);
            remote.comment = marked_comment(&remote, since());
            assert_eq!(remote.comment, stored);
            assert_eq!(split_comment(&remote), Some((original, since())));
            remote.id.push('2');
            assert_eq!(split_comment(&remote), None);
        }
    }
}
