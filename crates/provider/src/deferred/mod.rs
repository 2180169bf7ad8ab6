//! Deletes that AWS refuses for now. The object is marked in AWS and leaves state, and whoever next
//! sweeps finishes the job. The marks are the only record, so any number of machines may take part.

mod delete;
mod kinds;
mod mark;
mod revive;
mod sweep;
mod tag_index;
pub mod usage;

use std::future::ready;
use std::sync::atomic::AtomicBool;
use std::sync::{Mutex, MutexGuard, PoisonError};

pub use delete::delete;
pub use mark::{MARK_TAG, fingerprint};
pub use revive::{claim, note_unmarked, notice_mark, outlast_sweeps, unmark, warn_if_marked};
pub use sweep::{Fate, Marked, Outcome, Sweep, finish, sweep_once};
pub use tag_index::tagged;

use crate::prelude::*;

/// A type that AWS may refuse to delete. It also needs a row in `kinds`.
pub trait Deferrable: Resource {
    /// Every object of the type that may be marked, with its comment if marks go there.
    fn candidates(cx: &Context) -> impl Future<Output = Result<Vec<Remote>>> + Send;

    /// One object as it is now.
    fn look(id: &str, cx: &Context) -> impl Future<Output = Result<Remote>> + Send;

    /// The one call that deletes it, conditional on its ETag where it has one.
    fn remove(remote: &Remote, cx: &Context) -> impl Future<Output = Result> + Send;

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

    /// The ids of the distributions that use it, directly or through another object.
    fn users(remote: &Remote, cx: &Context) -> impl Future<Output = Result<Vec<String>>> + Send {
        usage::users(vec![remote.id.clone(), remote.arn.clone()], cx)
    }

    /// Whether it must stay, although AWS would delete it.
    fn is_needed(_remote: &Remote, _cx: &Context) -> impl Future<Output = Result<bool>> + Send {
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

    /// Runs once a marked object is deleted or revived.
    fn released(_remote: &Remote, _cx: &Context) -> impl Future<Output = ()> + Send {
        ready(())
    }
}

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
    /// `None` has them looked up by ARN in CloudFront, for a type that is marked by tag.
    pub tags: Option<Tags>,
}

/// What this process has done. It spares calls and allows revivals, and nothing is lost without it.
#[derive(Default)]
pub struct Ledger {
    /// By type and id.
    marked: Mutex<BTreeSet<(&'static str, String)>>,
    has_swept: AtomicBool,
}

impl Ledger {
    /// The ids of the objects of one type that this process marked.
    pub fn marked_here(&self, type_name: &str) -> Vec<String> {
        let marked = self.marked();
        let of_type = marked.iter().filter(|(kind, _)| *kind == type_name);
        of_type.map(|(_, id)| id.clone()).collect()
    }

    fn marked(&self) -> MutexGuard<'_, BTreeSet<(&'static str, String)>> {
        self.marked.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
