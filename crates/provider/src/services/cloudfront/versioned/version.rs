//! One version of an object, and the wait until CloudFront has rolled it out.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::time::Duration;

use aws_smithy_types::DateTime;
use engine::arn;
use engine::deferred::{self, Remote};
use tokio::time::Instant;

use super::{Rollout, Versioned, attributes};
use crate::services::prelude::*;

/// How long a read may miss a new object, or still show a deleted one.
pub const READ_LAG: Duration = Duration::from_secs(20);

/// The pauses before asking again for an object that should be there.
const SECOND_LOOKS: [Duration; 2] = [Duration::from_millis(300), Duration::from_millis(1200)];
/// With more waiters than this, one listing of the account is cheaper than a read for each.
const CROWD: usize = 10;

/// Each poll takes its turn at [`CLOUDFRONT_POLLS`] unless a listing answers it.
const SHARED_POLLS: Pace = Pace::new("shared polls", 1000.0, 4000);

static WAITERS: AtomicUsize = AtomicUsize::new(0);

/// What objects have in common, from a read or a listing. What a type lacks is empty.
#[derive(Clone, Debug, Default)]
pub struct Head {
    /// What [`Versioned::get`] takes.
    pub id: String,
    pub name: String,
    pub arn: String,
    pub comment: String,
    /// What no other object had or will have, where the id is not that or is not known beforehand.
    pub reference: String,
    /// See [`Versioned::likeness`].
    pub likeness: String,
    pub status: String,
    /// What AWS says about a failure.
    pub reason: String,
    pub modified: Option<DateTime>,
}

pub struct Version<T: Versioned> {
    pub object: T::Held,
    pub head: Head,
    pub etag: String,
    /// The ETag of the version before it, if a write of ours made it.
    pub replaced: Option<String>,
}

macro_rules! setters {
    ($($field:ident),*) => {$(
        pub fn $field<'a>(mut self, text: impl Into<Option<&'a str>>) -> Self {
            self.$field = text.into().unwrap_or_default().to_owned();
            self
        }
    )*};
}

impl Head {
    setters!(id, name, arn, comment, reference, likeness, status, reason);

    pub fn of<'a>(id: impl Into<Option<&'a str>>) -> Self {
        Self::default().id(id)
    }

    pub fn modified(mut self, time: impl Into<Option<DateTime>>) -> Self {
        self.modified = time.into();
        self
    }

    pub fn remote(self) -> Remote {
        Remote {
            id: self.id,
            name: self.name,
            arn: self.arn,
            comment: self.comment,
            ..Remote::default()
        }
    }
}

impl<T: Versioned> Version<T> {
    /// From the parts of a reply.
    pub fn new(object: Option<T::Held>, etag: Option<String>) -> Result<Self> {
        let object = object.ok_or_else(|| Error::incomplete(&format!("the {}", T::NOUN)))?;
        Ok(Self {
            head: T::head(&object),
            object,
            etag: etag.unwrap_or_default(),
            replaced: None,
        })
    }

    /// From the parts of the reply to an update of this version.
    pub fn successor(&self, object: Option<T::Held>, etag: Option<String>) -> Result<Self> {
        Ok(Self {
            replaced: Some(self.etag.clone()),
            ..Self::new(object, etag)?
        })
    }

    /// Reads an object that should be there, where one "not found" may only be a read that lags.
    pub async fn current(id: &str, cx: &Context) -> Result<Self> {
        for pause in SECOND_LOOKS {
            if let Some(version) = T::get(id, cx).await.found()? {
                return Ok(version);
            }
            cx.sleep(pause, "a second read").await?;
        }
        T::get(id, cx).await
    }

    /// The current version, once CloudFront would let it be changed or deleted.
    pub async fn writable(id: &str, cx: &Context) -> Result<Self> {
        let current = Self::current(id, cx).await?;
        if T::ROLLOUT == Rollout::Provisioned && current.is_under_way() {
            return Self::settled(id, None, cx).await;
        }
        Ok(current)
    }

    /// Waits until this version, or a later one, is live.
    pub async fn live(mut self, cx: &Context) -> Result<Self> {
        // The reply to an update may still hold the status from before it.
        if self.is_under_way() || (T::ROLLOUT == Rollout::Provisioned && self.replaced.is_some()) {
            self = Self::settled(&self.head.id, Some(&self), cx).await?;
        }
        if !self.has_failed() {
            return Ok(self);
        }
        let reason = match self.head.reason.trim_end_matches('.') {
            "" => "It gives no reason",
            reason => reason,
        };
        let (noun, name) = (T::NOUN, &self.head.name);
        let summary = format!("CloudFront cannot set up the {noun} \"{name}\"");
        let detail = format!("{reason}. Check its arguments.");
        Err(Error::new(summary, detail))
    }

    /// Waits until nothing is under way, in `awaited` or a later version.
    pub async fn settled(id: &str, awaited: Option<&Self>, cx: &Context) -> Result<Self> {
        let (_waiter, started, may_list) = (Waiter::join(), Instant::now(), AtomicBool::new(true));
        let what = format!("the {} {id} to be deployed", T::NOUN);
        let poll = || async {
            if WAITERS.load(Ordering::Relaxed) > CROWD && may_list.load(Ordering::Relaxed) {
                match T::is_listed_as_deploying(id, started.elapsed(), cx).await {
                    Ok(true) => return Ok(Status::waiting("InProgress")),
                    Ok(false) => {}
                    Err(_) => may_list.store(false, Ordering::Relaxed),
                }
            }
            cx.take_turn(CLOUDFRONT_POLLS, &what).await?;
            let is_young = awaited.is_some() && started.elapsed() < READ_LAG;
            Ok(match T::get(id, cx).await {
                Err(error) if error.is_not_found() && is_young => Status::waiting("not shown yet"),
                Err(error) => return Err(error),
                Ok(seen) if awaited.is_some_and(|awaited| seen.precedes(awaited)) => {
                    Status::waiting("still shown as it was before the change")
                }
                Ok(seen) if seen.is_under_way() => Status::Waiting(seen.head.status),
                Ok(seen) => Status::Done(seen),
            })
        };
        cx.wait(SHARED_POLLS, &what, poll).await
    }

    pub fn is_under_way(&self) -> bool {
        let has_ended = self.is_any_of(&["deployed", "active", "ready", "failed"]);
        T::ROLLOUT != Rollout::None && !has_ended
    }

    pub fn has_failed(&self) -> bool {
        self.is_any_of(&["failed"])
    }

    pub fn remote(&self) -> Remote {
        let etag = self.etag.clone();
        Remote {
            etag,
            ..self.head.clone().remote()
        }
    }

    /// Overwrites the attributes that it tells, and keeps a deletion mark out of them.
    pub fn show_in(&self, object: &mut T, cx: &Context) {
        object.absorb(self, cx);
        let Head {
            id,
            name,
            mut arn,
            status,
            comment,
            ..
        } = self.head.clone();
        if !T::ARN_KIND.is_empty() {
            let account = cx.session.account.as_deref().unwrap_or_default();
            let (partition, kind) = (arn::partition(cx.region()), T::ARN_KIND);
            arn = format!("arn:{partition}:cloudfront::{account}:{kind}/{id}");
        }
        let mut told = vec![(T::KEY_IN, id), ("name", name), (T::ARN_IN, arn)];
        told.push(("etag", self.etag.clone()));
        told.extend((T::ROLLOUT == Rollout::Deployed).then_some(("status", status)));
        let original = deferred::notice_comment(&self.remote(), cx);
        told.extend((original != comment).then_some((T::COMMENT_IN, original)));
        attributes::set(object, told);
    }

    pub fn typed(&self, cx: &Context) -> T {
        let mut typed = T::default();
        self.show_in(&mut typed, cx);
        typed
    }

    fn is_any_of(&self, statuses: &[&str]) -> bool {
        statuses.contains(&self.head.status.to_lowercase().as_str())
    }

    /// A read just after a write can show the version before it, deployed. Another ETag alone
    /// proves nothing, since someone else may have written after us.
    fn precedes(&self, awaited: &Self) -> bool {
        let is_older = self.head.modified < awaited.head.modified;
        self.etag != awaited.etag && (is_older || awaited.replaced.as_ref() == Some(&self.etag))
    }
}

/// Counts towards [`WAITERS`] for as long as it lives.
struct Waiter;

impl Waiter {
    fn join() -> Self {
        WAITERS.fetch_add(1, Ordering::Relaxed);
        Self
    }
}

impl Drop for Waiter {
    fn drop(&mut self) {
        WAITERS.fetch_sub(1, Ordering::Relaxed);
    }
}
