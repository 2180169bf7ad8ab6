//! Waiting until every edge location has the latest version of a distribution, a tenant or a
//! connection group.

use std::future::ready;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::time::Duration;

use aws_smithy_types::DateTime;
use tokio::time::Instant;

use crate::services::prelude::*;

/// How long a read may miss a new object, or still show a deleted one.
pub const READ_LAG: Duration = Duration::from_secs(20);

const DEPLOYED: &str = "Deployed";
/// The pauses before asking again for an object that should be there.
const SECOND_LOOKS: [Duration; 2] = [Duration::from_millis(300), Duration::from_millis(1200)];
/// With more waiters than this, one listing of the account is cheaper than a read for each.
const CROWD: usize = 10;

static WAITERS: AtomicUsize = AtomicUsize::new(0);

/// An object that is `InProgress` after each write.
pub trait Deployable: Sized + Send + Sync {
    const NOUN: &str;

    fn get(id: &str, cx: &Context) -> impl Future<Output = Result<Version<Self>>> + Send;

    fn id(&self) -> &str;

    fn status(&self) -> &str;

    fn modified(&self) -> Option<DateTime>;

    /// From a listing that all waiters share. It may lag, so it can only say "not yet".
    fn is_listed_as_deploying(
        _id: &str,
        _cx: &Context,
    ) -> impl Future<Output = Result<bool>> + Send {
        ready(Ok(false))
    }
}

pub struct Version<T> {
    pub object: T,
    pub etag: String,
    /// The ETag of the version before it, if a write of ours made it.
    replaced: Option<String>,
}

impl<T: Deployable> Version<T> {
    /// From the parts of a reply.
    pub fn new(object: Option<T>, etag: Option<String>) -> Result<Self> {
        let lacks = || Error::incomplete(&format!("the {} or its ETag", T::NOUN));
        let (object, etag) = object.zip(etag).ok_or_else(lacks)?;
        Ok(Self {
            object,
            etag,
            replaced: None,
        })
    }

    /// From the parts of the reply to an update of this version.
    pub fn successor(&self, object: Option<T>, etag: Option<String>) -> Result<Self> {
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

    /// Waits until this version, or a later one, is deployed.
    pub async fn deployed(self, cx: &Context) -> Result<Self> {
        if self.object.status() == DEPLOYED {
            return Ok(self);
        }
        watch(self.object.id(), Some(&self), cx).await
    }

    /// A read just after a write can show the version before it, deployed. Another ETag alone
    /// proves nothing, since someone else may have written after us.
    fn precedes(&self, awaited: &Self) -> bool {
        let is_older = self.object.modified() < awaited.object.modified();
        self.etag != awaited.etag && (is_older || awaited.replaced.as_ref() == Some(&self.etag))
    }
}

/// Waits until any version of an object is shown as deployed.
pub async fn wait_for<T: Deployable>(id: &str, cx: &Context) -> Result<Version<T>> {
    watch(id, None, cx).await
}

async fn watch<T: Deployable>(
    id: &str,
    awaited: Option<&Version<T>>,
    cx: &Context,
) -> Result<Version<T>> {
    let (_waiter, started, may_list) = (Waiter::join(), Instant::now(), AtomicBool::new(true));
    let what = format!("the {} {id} to be deployed", T::NOUN);
    let poll = || async {
        if WAITERS.load(Ordering::Relaxed) > CROWD && may_list.load(Ordering::Relaxed) {
            match T::is_listed_as_deploying(id, cx).await {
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
            Ok(seen) if seen.object.status() == DEPLOYED => Status::Done(seen),
            Ok(seen) => Status::waiting(seen.object.status()),
        })
    };
    cx.wait(Pace::SHARED, &what, poll).await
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
