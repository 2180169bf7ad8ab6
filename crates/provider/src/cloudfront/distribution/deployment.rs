//! Waiting until every edge location has a distribution's latest version.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::time::Duration;

use futures_util::future::try_join_all;
use tokio::time::Instant;

use super::remote::{self, READ_LAG, Snapshot};
use crate::deferred::usage;
use crate::prelude::*;

const DEPLOYED: &str = "Deployed";
/// With more waiters than this, one listing of the account is cheaper than a read for each.
const CROWD: usize = 10;
const LISTING_AGE: Duration = Duration::from_millis(1500);

static WAITERS: AtomicUsize = AtomicUsize::new(0);

/// Waits until each of these distributions is deployed or gone.
pub async fn wait_until_deployed(ids: &[String], cx: &Context) -> Result {
    let wait = |id| async move { watch(id, None, cx).await.found() };
    try_join_all(ids.iter().map(String::as_str).map(wait))
        .await
        .map(drop)
}

/// Waits until this version, or a later one, is deployed.
pub async fn wait_for(version: Snapshot, cx: &Context) -> Result<Snapshot> {
    if version.distribution.status == DEPLOYED {
        return Ok(version);
    }
    watch(&version.distribution.id, Some(&version), cx).await
}

async fn watch(id: &str, awaited: Option<&Snapshot>, cx: &Context) -> Result<Snapshot> {
    let (_waiter, started, may_list) = (Waiter::join(), Instant::now(), AtomicBool::new(true));
    let what = format!("the distribution {id} to be deployed");
    let poll = || async {
        if WAITERS.load(Ordering::Relaxed) > CROWD && may_list.load(Ordering::Relaxed) {
            match is_listed_as_deploying(id, cx).await {
                Ok(true) => return Ok(Status::waiting("InProgress")),
                Ok(false) => {}
                Err(_) => may_list.store(false, Ordering::Relaxed),
            }
        }
        cx.take_turn(Pace::CLOUDFRONT, &what).await?;
        let is_young = awaited.is_some() && started.elapsed() < READ_LAG;
        Ok(match remote::get(id, cx).await {
            Err(error) if error.is_not_found() && is_young => Status::waiting("not shown yet"),
            Err(error) => return Err(error),
            Ok(seen) if awaited.is_some_and(|awaited| precedes(&seen, awaited)) => {
                Status::waiting("still shown as it was before the change")
            }
            Ok(seen) if seen.distribution.status == DEPLOYED => Status::Done(seen),
            Ok(seen) => Status::waiting(seen.distribution.status),
        })
    };
    cx.wait(Pace::SHARED, &what, poll).await
}

/// A listing may lag, so it can only say "not yet". A read has the last word.
async fn is_listed_as_deploying(id: &str, cx: &Context) -> Result<bool> {
    let now = Instant::now();
    let since = now.checked_sub(LISTING_AGE).unwrap_or(now);
    let listed = usage::distributions_since(since, cx).await?;
    Ok(listed.iter().any(|each| each.id == id && each.is_deploying))
}

/// A read just after a write can show the version before it, deployed. Another ETag alone proves
/// nothing, since someone else may have written after us.
fn precedes(seen: &Snapshot, awaited: &Snapshot) -> bool {
    let is_older = seen.distribution.last_modified_time < awaited.distribution.last_modified_time;
    seen.etag != awaited.etag && (is_older || awaited.replaced.as_ref() == Some(&seen.etag))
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
