//! A [`Deferrable`] type as plain values, and how it takes a mark.

use std::sync::OnceLock;
use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use jiff::Timestamp;
use tfplugin::Value;
use tokio::time::Instant;

use super::{Deferrable, Holders, Key, Marking, Pending, Remote};
use crate::calls::{Pace, Status};
use crate::context::Context;
use crate::error::{Found, Result};
use crate::mark::{MARK_TAG, Mark};
use crate::tags::{TagChange, Tags, is_reserved};

/// Every service allows an object this many tags, besides AWS's own.
const MOST_TAGS: usize = 50;

static KINDS: OnceLock<Vec<Kind>> = OnceLock::new();

#[derive(Clone, Copy)]
pub struct Kind {
    pub(super) type_name: &'static str,
    pub(super) noun: &'static str,
    pub(super) marking: Marking,
    lingering: &'static str,
    polls_while_going: Option<Pace>,
    pub(super) lets_go_within: Option<Duration>,
    pub(crate) key: fn(&Value) -> String,
    pub(super) candidates: for<'a> fn(&'a Context) -> Pending<'a, Vec<Remote>>,
    pub(super) look: for<'a> fn(&'a str, &'a Context) -> Pending<'a, Remote>,
    pub(super) remove: for<'a> fn(&'a Remote, &'a Context) -> Pending<'a>,
    set_comment: for<'a> fn(&'a Remote, String, &'a Context) -> Pending<'a>,
    pub(super) users: for<'a> fn(&'a Remote, &'a Context) -> Pending<'a, Vec<String>>,
    pub(super) is_needed: for<'a> fn(&'a Remote, &'a Context) -> Pending<'a, bool>,
    pub(super) is_lingering: for<'a> fn(&'a Remote, &'a Context) -> Pending<'a, bool>,
    pub(super) is_letting_go: for<'a> fn(&'a Remote, &'a Context) -> Pending<'a, bool>,
    pub(super) is_deploying: for<'a> fn(&'a Context) -> Pending<'a, bool>,
    pub(super) are_in_state: for<'a> fn(&'a [String], &'a Context) -> BoxFuture<'a, bool>,
    pub(super) deferred: Deferred,
    pub(super) released: for<'a> fn(&'a Remote, &'a Context) -> BoxFuture<'a, ()>,
}

type Deferred = for<'a> fn(&'a Remote, Timestamp, &'a Context) -> BoxFuture<'a, Option<String>>;

/// The deferrable types among those that the provider registered.
pub struct Kinds;

impl Kinds {
    pub(crate) fn declare(kinds: Vec<Kind>) {
        KINDS.get_or_init(|| kinds);
    }

    pub(super) fn all() -> &'static [Kind] {
        KINDS.get().map_or(&[], Vec::as_slice)
    }

    /// `None` for a type that only a later release knows.
    pub(super) fn of(key: &Key) -> Option<&'static Kind> {
        let mut all = Self::all().iter();
        all.find(|kind| kind.type_name == key.type_name)
    }
}

impl Kind {
    pub const fn of<T: Deferrable>() -> Self {
        Self {
            type_name: T::TYPE_NAME,
            noun: T::NOUN,
            marking: T::MARKING,
            lingering: T::LINGERING,
            polls_while_going: T::POLLS_WHILE_GOING,
            lets_go_within: T::LETS_GO_WITHIN,
            key: |object| T::from_value(object).key().to_owned(),
            candidates: |cx| T::candidates(cx).boxed(),
            look: |id, cx| T::look(id, cx).boxed(),
            remove: |remote, cx| T::remove(remote, cx).boxed(),
            set_comment: |remote, comment, cx| T::set_comment(remote, comment, cx).boxed(),
            users: |remote, cx| T::users(remote, cx).boxed(),
            is_needed: |remote, cx| T::is_needed(remote, cx).boxed(),
            is_lingering: |remote, cx| T::is_lingering(remote, cx).boxed(),
            is_letting_go: |remote, cx| T::is_letting_go(remote, cx).boxed(),
            is_deploying: |cx| T::Holders::is_any_deploying(cx).boxed(),
            are_in_state: |ids, cx| T::Holders::are_in_state(ids, cx).boxed(),
            deferred: |remote, at, cx| T::deferred(remote, at, cx).boxed(),
            released: |remote, cx| T::released(remote, cx).boxed(),
        }
    }

    pub(super) fn key_of(&self, remote: &Remote) -> Key {
        Key {
            type_name: self.type_name.to_owned(),
            id: remote.id.clone(),
        }
    }

    /// Such as `cache policy "short"`.
    pub(super) fn describe(&self, remote: &Remote) -> String {
        format!("{} \"{}\"", self.noun, remote.label())
    }

    /// A sentence. `users` is `None` where they could not be looked up.
    pub(super) fn why_held(&self, users: Option<&[String]>) -> String {
        match users {
            Some([]) => self.lingering.to_owned(),
            Some([one]) => format!("The distribution {one} still uses it."),
            Some(many) => format!("The distributions {} still use it.", many.join(", ")),
            None => "AWS says that it is in use, and the distributions could not be listed.".into(),
        }
    }

    /// After a delete, until the object no longer holds its name or anything else.
    pub(super) async fn until_gone(&self, remote: &Remote, cx: &Context) -> Result {
        let look = || (self.look)(&remote.id, cx);
        let Some(pace) = self.polls_while_going else {
            cx.until_unseen(look).await;
            return Ok(());
        };
        let poll = || async {
            let seen = look().await.found()?;
            Ok(seen.map_or(Status::Done(()), |_| Status::waiting("still there")))
        };
        let what = format!("the {}", self.describe(remote));
        cx.until_deleted(pace, &what, poll).await
    }

    /// One object as it is now, with whatever holds its mark.
    pub(super) async fn inspect(&self, id: &str, cx: &Context) -> Result<Remote> {
        let mut remote = (self.look)(id, cx).await?;
        if let (Marking::Tag(tagger), None) = (self.marking, &remote.tags) {
            remote.tags = Some((tagger.read)(&remote, cx).await?);
        }
        Ok(remote)
    }

    pub(super) fn mark_on(&self, remote: &Remote) -> Option<Mark> {
        match self.marking {
            Marking::Tag(_) => Mark::in_tags(&remote.arn, remote.tags.as_ref()?),
            Marking::Comment(_) => Some(Mark::in_comment(&remote.id, &remote.comment)?.1),
            Marking::Impossible => None,
        }
    }

    /// Why it cannot take a mark, if so.
    pub(super) fn lacks_room(&self, remote: &Remote) -> Option<String> {
        match self.marking {
            Marking::Impossible => Some(format!(
                "A {} has neither tags nor a comment to hold a deletion mark.",
                self.noun
            )),
            Marking::Comment(room) if self.mark_on(remote).is_none() => {
                let mark = Mark::for_comment(&remote.id, Timestamp::now());
                let length = mark.appended_to(&remote.comment).chars().count();
                (length > room).then(|| {
                    let excess = length - room;
                    format!(
                        "Its comment is {excess} characters too long to also hold a deletion mark."
                    )
                })
            }
            _ => None,
        }
    }

    pub(super) async fn mark(
        &self,
        remote: &Remote,
        since: Timestamp,
        cx: &Context,
    ) -> Result<Mark> {
        let Marking::Tag(tagger) = self.marking else {
            let mark = Mark::for_comment(&remote.id, since);
            (self.set_comment)(remote, mark.appended_to(&remote.comment), cx).await?;
            return Ok(mark);
        };
        let mark = Mark::for_tag(&remote.arn, since);
        let evicted = remote.tags.as_ref().and_then(|tags| evictee(tags, cx));
        let change = TagChange {
            set: [(MARK_TAG.to_owned(), mark.tag_value())].into(),
            remove: Vec::from_iter(evicted.cloned()),
        };
        (tagger.change)(remote, &change, cx).await?;
        if let Some(key) = evicted {
            let summary = format!("The {} lost a tag", self.describe(remote));
            cx.warn(
                summary,
                format!("It had {MOST_TAGS}, so {key:?} made room for its deletion mark."),
            );
        }
        Ok(mark)
    }

    pub(super) async fn unmark(&self, remote: &Remote, cx: &Context) -> Result {
        let Marking::Tag(tagger) = self.marking else {
            let marked = Mark::in_comment(&remote.id, &remote.comment);
            let original = marked.map_or(remote.comment.as_str(), |(original, _)| original);
            return (self.set_comment)(remote, original.to_owned(), cx).await;
        };
        let change = TagChange {
            set: Tags::new(),
            remove: vec![MARK_TAG.to_owned()],
        };
        (tagger.change)(remote, &change, cx).await?;
        cx.progress().unmarked = Some(Instant::now());
        Ok(())
    }
}

/// The tag that gives way to a mark on a full object. Access is often granted by the provider's default
/// tags or by those that it ignores, so they go last.
fn evictee<'a>(tags: &'a Tags, cx: &Context) -> Option<&'a String> {
    let tagging = &cx.session.tagging;
    let keys = || tags.keys().filter(|key| !is_reserved(key));
    let is_own = |key: &&String| !tagging.defaults.contains_key(*key) && !tagging.ignores(key);
    keys()
        .max_by_key(is_own)
        .filter(|_| keys().count() >= MOST_TAGS)
}
