//! Waiting for the objects that CloudFront takes a while to set up.

use std::time::Duration;

use engine::deferred::{self, Deferrable, Remote};
use tokio::time::Instant;

use crate::services::prelude::*;

/// How long a read may lag behind a write.
const READ_LAG: Duration = Duration::from_secs(10);

pub trait Provisioned: Deferrable {
    const READY: &str;

    fn probe(id: &str, cx: &Context) -> impl Future<Output = Result<Probe>> + Send;
}

pub struct Probe {
    pub remote: Remote,
    pub status: String,
    /// What AWS says about a failure.
    pub reason: Option<String>,
}

/// `superseded` is the ETag from before the update that is waited for.
pub async fn until_ready<T: Provisioned>(
    id: &str,
    superseded: Option<&str>,
    cx: &Context,
) -> Result {
    let started = Instant::now();
    let poll = || async {
        let may_lag = started.elapsed() < READ_LAG;
        let probe = match T::probe(id, cx).await {
            Err(error) if may_lag && error.is_not_found() => {
                return Ok(Status::waiting("not yet visible"));
            }
            Ok(probe) if may_lag && superseded == Some(&probe.remote.etag) => {
                return Ok(Status::waiting("unchanged"));
            }
            other => other?,
        };
        if probe.has_failed() {
            let reason = probe.reason.as_deref().unwrap_or("It gives no reason");
            return Err(Error::new(
                format!(
                    "CloudFront cannot set up the {} \"{}\"",
                    T::NOUN,
                    probe.remote.name
                ),
                format!("{}. Check its arguments.", reason.trim_end_matches('.')),
            ));
        }
        Ok(if probe.is_ready::<T>() {
            Status::Done(())
        } else {
            Status::Waiting(probe.status)
        })
    };
    cx.wait(CLOUDFRONT_POLLS, &format!("the {} {id}", T::NOUN), poll)
        .await
}

/// CloudFront refuses to change or delete an object that it is still setting up. Gives it once it has stopped.
pub async fn until_idle<T: Provisioned>(id: &str, cx: &Context) -> Result<Remote> {
    let poll = || async {
        let probe = T::probe(id, cx).await?;
        let is_idle = probe.is_ready::<T>() || probe.has_failed();
        Ok(if is_idle {
            Status::Done(probe.remote)
        } else {
            Status::Waiting(probe.status)
        })
    };
    cx.wait(CLOUDFRONT_POLLS, &format!("the {} {id}", T::NOUN), poll)
        .await
}

/// Unless the delete is deferred, returns once the object is gone and no longer holds its name or anything else.
pub async fn delete<T: Provisioned>(id: &str, cx: &Context) -> Result {
    until_idle::<T>(id, cx).await?;
    deferred::delete::<T>(id, cx).await?;
    if deferred::marked_by_run::<T>(cx)
        .iter()
        .any(|marked| marked == id)
    {
        return Ok(());
    }
    let poll = || async {
        Ok(match T::probe(id, cx).await.found()? {
            Some(probe) => Status::Waiting(probe.status),
            None => Status::Done(()),
        })
    };
    cx.until_deleted(CLOUDFRONT_POLLS, &format!("the {} {id}", T::NOUN), poll)
        .await
}

impl Probe {
    fn is_ready<T: Provisioned>(&self) -> bool {
        self.status.eq_ignore_ascii_case(T::READY)
    }

    fn has_failed(&self) -> bool {
        self.status.eq_ignore_ascii_case("failed")
    }
}
