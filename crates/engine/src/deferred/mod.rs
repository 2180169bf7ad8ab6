//! Deletes that AWS refuses for now. The object is marked in AWS and leaves state.
//!
//! A mark says only that some stack wanted the object gone, so it never lets an apply delete by itself.
//! `finish` says what does.

mod delete;
mod finish;
mod held;
mod kind;
mod lag;
mod leftovers;
mod revive;
mod sweep;

use std::future::ready;
use std::time::Duration;

use futures_util::future::BoxFuture;
use serde::{Deserialize, Serialize};

pub use delete::delete;
pub use finish::{finish, marked_by_run};
pub use held::{notice_comment, notice_tags};
pub use kind::{Kind, Kinds};
pub use revive::{Fit, claim, may_claim};
pub use sweep::{Fate, Marked, Outcome, Purpose, Sweep};

pub(crate) use finish::sweep_once;
pub(crate) use held::{MARKED, plan_keeping, record_sighting, warn_of_sighting};
pub(crate) use leftovers::Leftovers;
pub(crate) use revive::outlast_sweeps;

use crate::calls::Pace;
use crate::context::Context;
use crate::error::{Error, Result};
use crate::tags::{TagChange, Tags};

/// A type that AWS may refuse to delete. Its resource names it in `DEFERRAL`.
pub trait Deferrable: tfplugin::Block + Send + Sync + 'static {
    type Holders: Holders;

    const TYPE_NAME: &str;
    /// What messages call it.
    const NOUN: &str;
    const MARKING: Marking;
    /// A sentence on what holds one that no distribution uses.
    const LINGERING: &str =
        "No distribution names it, but a deployment or another object still holds it.";

    /// For a type that AWS takes a while to delete: how to poll until it has.
    const POLLS_WHILE_GOING: Option<Pace> = None;

    /// For a type that AWS holds for a while after its last user has let go: how long an apply waits for that.
    const LETS_GO_WITHIN: Option<Duration> = None;

    /// What `look` takes.
    fn key(&self) -> &str;

    /// Every object of the type that may be marked, with its comment if marks go there.
    fn candidates(cx: &Context) -> impl Future<Output = Result<Vec<Remote>>> + Send;

    /// One object as it is now.
    fn look(id: &str, cx: &Context) -> impl Future<Output = Result<Remote>> + Send;

    /// The one call that deletes it, conditional on its ETag where it has one.
    fn remove(remote: &Remote, cx: &Context) -> impl Future<Output = Result> + Send;

    /// The ids of the distributions that use it, directly or through another object.
    fn users(remote: &Remote, cx: &Context) -> impl Future<Output = Result<Vec<String>>> + Send {
        Self::Holders::naming(vec![remote.id.clone(), remote.arn.clone()], cx)
    }

    /// What these settings would do to the marked object that has their name.
    fn fit(&self, _marked: &Remote, _cx: &Context) -> impl Future<Output = Result<Fit>> + Send {
        ready(Ok(Fit::Unknown))
    }

    /// Changes the comment and nothing else, conditional on the ETag. For types that are marked there.
    fn set_comment(
        _remote: &Remote,
        _comment: String,
        _cx: &Context,
    ) -> impl Future<Output = Result> + Send {
        ready(Err(Error::new(
            "Cannot mark it",
            "This type has no comment.",
        )))
    }

    /// Whether it must stay, although AWS would delete it.
    fn is_needed(_remote: &Remote, _cx: &Context) -> impl Future<Output = Result<bool>> + Send {
        ready(Ok(false))
    }

    /// For a dry run, of one that no distribution uses: whether AWS would still refuse to delete it.
    fn is_lingering(_remote: &Remote, cx: &Context) -> impl Future<Output = Result<bool>> + Send {
        Self::Holders::is_any_deploying(cx)
    }

    /// With `LETS_GO_WITHIN`: whether nothing holds it but that lag. Only its id and name are given.
    fn is_letting_go(_remote: &Remote, _cx: &Context) -> impl Future<Output = Result<bool>> + Send {
        ready(Ok(false))
    }

    /// Runs once it is marked. Gives a sentence on how it will go, if there is more to say than usual.
    fn deferred(
        _remote: &Remote,
        _at: jiff::Timestamp,
        _cx: &Context,
    ) -> impl Future<Output = Option<String>> + Send {
        ready(None)
    }

    /// Runs once a marked object is deleted, revived or kept.
    fn released(_remote: &Remote, _cx: &Context) -> impl Future<Output = ()> + Send {
        ready(())
    }
}

/// What keeps objects from being deleted, and serves them to viewers.
pub trait Holders {
    /// The ids of those that name any of these ids or ARNs.
    fn naming(names: Vec<String>, cx: &Context)
    -> impl Future<Output = Result<Vec<String>>> + Send;

    /// Whether this run's state manages each of them.
    fn are_in_state(ids: &[String], cx: &Context) -> impl Future<Output = bool> + Send;

    /// One that is deploying may hold what it no longer names.
    fn is_any_deploying(cx: &Context) -> impl Future<Output = Result<bool>> + Send;
}

#[derive(Clone, Copy)]
pub enum Marking {
    Tag(&'static Tagger),
    /// At the end of a comment that holds this many characters. A full one is an exception.
    Comment(usize),
    /// It has neither tags nor a comment, so a refused delete fails at once.
    Impossible,
}

pub type Pending<'a, T = ()> = BoxFuture<'a, Result<T>>;

/// How a service's objects are tagged.
pub struct Tagger {
    /// What marking needs in a policy.
    pub actions: &'static [&'static str],
    /// For an object whose `look` brought no tags.
    pub read: for<'a> fn(&'a Remote, &'a Context) -> Pending<'a, Tags>,
    pub change: for<'a> fn(&'a Remote, &'a TagChange, &'a Context) -> Pending<'a>,
    /// Those of many candidates that are worth asking for their tags, by an index that may lag.
    pub narrow: Option<Narrow>,
}

type Narrow = for<'a> fn(Vec<Remote>, &'a Context) -> BoxFuture<'a, Vec<Remote>>;

/// An object in AWS, as far as deleting it goes. What a type lacks is empty.
#[derive(Clone, Debug, Default)]
pub struct Remote {
    /// What `look` takes.
    pub id: String,
    /// What a create would collide with.
    pub name: String,
    pub arn: String,
    pub etag: String,
    pub comment: String,
    /// `None` until they are read.
    pub tags: Option<Tags>,
}

/// Names an object of a deferrable type. Private state holds it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Key {
    #[serde(rename = "type")]
    pub type_name: String,
    pub id: String,
}

impl Key {
    pub fn of<T: Deferrable>(id: &str) -> Self {
        Self {
            type_name: T::TYPE_NAME.to_owned(),
            id: id.to_owned(),
        }
    }
}

impl Remote {
    pub fn label(&self) -> &str {
        if self.name.is_empty() {
            &self.id
        } else {
            &self.name
        }
    }
}
