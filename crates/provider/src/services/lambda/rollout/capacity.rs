//! The provisioned concurrency of one version or alias.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use aws_sdk_lambda::operation::get_provisioned_concurrency_config::GetProvisionedConcurrencyConfigOutput;
use aws_sdk_lambda::types::ProvisionedConcurrencyStatusEnum as AwsStatus;
use tokio::time::{Duration, Instant};

use super::route::Target;
use crate::services::lambda::reference::FunctionRef;
use crate::services::prelude::*;

/// How long after a write AWS may still show the status from before it.
const STATUS_LAG: Duration = Duration::from_secs(5);
const INIT_FAILURE: &str = "FUNCTION_ERROR_INIT_FAILURE";

#[derive(Clone, Debug, PartialEq)]
pub struct Capacity {
    pub requested: i32,
    pub warmth: Warmth,
    allocated: i32,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Warmth {
    Warming,
    Ready,
    Failed { reason: String },
}

/// Tells the outcome of a write from what was there before it.
pub struct Watch {
    before: Option<Capacity>,
    began: Instant,
    has_moved: AtomicBool,
}

impl Target<'_> {
    pub async fn capacity(self, cx: &Context) -> Result<Capacity> {
        let request = cx.lambda().get_provisioned_concurrency_config();
        let request = request
            .function_name(self.unqualified())
            .qualifier(self.qualifier);
        Ok(cx.call(|| request.clone().send()).await?.into())
    }

    /// An alias can be managed without the right to see its provisioned concurrency.
    pub async fn visible_capacity(self, cx: &Context) -> Result<Option<Capacity>> {
        let capacity = cx.optional(self.capacity(cx)).await;
        Ok(capacity.found().permitted()?.flatten())
    }

    pub async fn request(self, count: i32, cx: &Context) -> Result {
        let request = (cx.lambda().put_provisioned_concurrency_config())
            .function_name(self.unqualified())
            .qualifier(self.qualifier)
            .provisioned_concurrent_executions(count);
        cx.call(|| request.clone().send()).await.map(drop)
    }

    /// Returns once it is gone, since until then it takes up room and would pass for a new one.
    pub async fn release(self, cx: &Context) -> Result {
        let request = cx.lambda().delete_provisioned_concurrency_config();
        let request = request
            .function_name(self.unqualified())
            .qualifier(self.qualifier);
        cx.call(|| request.clone().send()).await?;
        let what = format!("the provisioned concurrency of {self}");
        let poll = || async {
            Ok(match self.capacity(cx).await.found()? {
                Some(_) => Status::waiting("still there"),
                None => Status::Done(()),
            })
        };
        cx.until_deleted(LAMBDA_POLLS, &what, poll).await
    }

    /// Says why a warm-up failed. Ask while the target still leads to the version that did.
    pub async fn failure(self, reason: &str, cx: &Context) -> Error {
        let summary = format!("{self} could not be warmed up");
        if !reason.contains(INIT_FAILURE) {
            let detail = format!("AWS gave up on the provisioned concurrency: {reason}");
            return Error::new(summary, detail);
        }
        let request = cx
            .lambda()
            .get_function()
            .function_name(self.unqualified())
            .qualifier(self.qualifier);
        let reply = cx.call(|| request.clone().send()).await.ok();
        let chosen = reply.and_then(|reply| reply.configuration?.logging_config?.log_group);
        let usual = || format!("/aws/lambda/{}", FunctionRef::parse(self.function).name);
        let detail = format!(
            "AWS reports {INIT_FAILURE}: the function's code crashed or timed out while it was \
             loading, before any request. Waiting longer cannot help. Read the cause in the log \
             group {}, correct the code or its settings, and apply again.",
            chosen.unwrap_or_else(usual)
        );
        Error::new(summary, detail)
    }
}

impl Capacity {
    pub fn has_failed(&self) -> bool {
        matches!(self.warmth, Warmth::Failed { .. })
    }
}

impl Watch {
    /// `before` is what a write has just made out of date, if anything.
    pub fn after(before: Option<Capacity>) -> Self {
        Self {
            has_moved: false.into(),
            began: Instant::now(),
            before,
        }
    }

    /// One look. It is done with the reason for a failure, or with `None` once all is warm.
    pub async fn poll(&self, target: Target<'_>, cx: &Context) -> Result<Status<Option<String>>> {
        let may_lag = self.began.elapsed() < STATUS_LAG;
        let now = match target.capacity(cx).await {
            Err(error) if error.is_not_found() && may_lag => {
                return Ok(Status::waiting("not shown yet"));
            }
            outcome => outcome?,
        };
        let is_new = self.before.as_ref() != Some(&now);
        let has_moved = self.has_moved.fetch_or(is_new, Relaxed) || is_new;
        Ok(match now.warmth {
            Warmth::Warming => Status::waiting(format!(
                "IN_PROGRESS, with {} of {} allocated",
                now.allocated, now.requested
            )),
            _ if may_lag && !has_moved => Status::waiting("not started yet"),
            Warmth::Ready => Status::Done(None),
            Warmth::Failed { reason } => Status::Done(Some(reason)),
        })
    }
}

impl From<GetProvisionedConcurrencyConfigOutput> for Capacity {
    fn from(reply: GetProvisionedConcurrencyConfigOutput) -> Self {
        Self {
            requested: reply
                .requested_provisioned_concurrent_executions
                .unwrap_or_default(),
            allocated: reply
                .allocated_provisioned_concurrent_executions
                .unwrap_or_default(),
            warmth: match reply.status {
                Some(AwsStatus::Ready) => Warmth::Ready,
                Some(AwsStatus::Failed) => Warmth::Failed {
                    reason: reply
                        .status_reason
                        .unwrap_or_else(|| "no reason given".to_owned()),
                },
                _ => Warmth::Warming,
            },
        }
    }
}
