//! The retry policy: which failures pass by themselves, and how long to give each.

use std::time::Duration;

use tokio::sync::OwnedMutexGuard;
use tokio::time::Instant;

use super::{Failure, Reach};
use crate::context::Context;
use crate::error::{Error, Result};
use crate::log;

/// The delay before each look for what an unanswered write made.
pub const LOOKS: [Duration; 2] = [Duration::ZERO, Duration::from_millis(400)];

const IPV: &str = "InvalidParameterValueException";
const CONFLICT: &str = "ResourceConflictException";

/// IAM takes seconds to spread a change. A role that is simply wrong gives the same errors for good.
const LONGEST_PROPAGATION: Duration = Duration::from_secs(120);
/// How long a call leaves the asking to another, whose role may be a different one.
const LONGEST_BEHIND_SCOUT: Duration = Duration::from_secs(4);
const A_MINUTE: Patience = Patience::For(Duration::from_secs(60));

/// An error code, a part of its message, and how long it may take to pass.
#[rustfmt::skip]
const PASSING: &[(&str, &str, Patience)] = &[
    (CONFLICT, "An update is in progress", Patience::UntilTimeout),
    (CONFLICT, "following state: Pending", Patience::UntilTimeout),
    (CONFLICT, "concurrent update operation", Patience::UntilTimeout),
    (IPV, "cannot be assumed by Lambda", Patience::Propagation),
    (IPV, "does not have permissions", Patience::Propagation),
    (IPV, "ensure the role can perform", Patience::Propagation),
    (IPV, "KMS key is invalid for CreateGrant", Patience::Propagation),
    (IPV, "The destination ARN", Patience::Propagation),
    (IPV, "throttled by EC2", Patience::UntilTimeout),
    ("ResourceInUseException", "", Patience::UntilTimeout),
    ("InvalidLambdaFunctionAssociation", "is Pending", Patience::UntilTimeout),
    ("InvalidLambdaFunctionAssociation", "must be assumable", Patience::For(Duration::from_secs(20))),
    ("InvalidViewerCertificate", "doesn't exist", A_MINUTE),
    ("DistributionNotDisabled", "", Patience::For(Duration::from_secs(180))),
    ("TooManyInvalidationsInProgress", "", Patience::UntilTimeout),
    ("ConcurrentModification", "", A_MINUTE),
    ("MalformedPolicyDocument", "Invalid principal", Patience::Propagation),
    ("DeleteConflict", "", Patience::For(Duration::from_secs(10))),
    ("OperationAbortedException", "", A_MINUTE),
];

#[derive(Clone, Copy)]
enum Patience {
    Retries(u32),
    For(Duration),
    Propagation,
    UntilTimeout,
}

/// The retries of one call.
pub struct Retries<'a> {
    cx: &'a Context,
    started: Instant,
    count: u32,
    /// Held by the one call that keeps asking whether IAM has caught up.
    scout: Option<OwnedMutexGuard<()>>,
}

impl<'a> Retries<'a> {
    pub fn new(cx: &'a Context) -> Self {
        Self {
            cx,
            started: Instant::now(),
            count: 0,
            scout: None,
        }
    }

    /// Waits until the next attempt is due, or gives the failure back.
    pub async fn pause(&mut self, failure: Failure) -> Result {
        let Some(patience) = self.patience(&failure) else {
            return Err(failure.into());
        };
        log::info(format_args!(
            "retrying {} after {:?} {} {}",
            failure.operation, failure.reach, failure.status, failure.code
        ));
        if matches!(patience, Patience::Propagation) {
            self.follow_scout(&failure).await?;
        }
        let asked = failure
            .retry_after
            .unwrap_or_default()
            .min(Duration::from_secs(20));
        self.back_off(patience, asked, failure.into()).await
    }

    pub async fn pause_for_rival(&mut self, stale: Error) -> Result {
        self.back_off(A_MINUTE, Duration::ZERO, stale).await
    }

    /// A new role refuses all its functions at once. If each kept asking, and sending its zip, they would
    /// use up Lambda's rate limit.
    async fn follow_scout(&mut self, failure: &Failure) -> Result {
        let key = format!("{} in {}", failure.operation, self.cx.region());
        self.scout = self.scout.take().or_else(|| self.cx.try_lock(&key));
        if self.scout.is_none() {
            let left = self.cx.deadline().saturating_duration_since(Instant::now());
            let through = tokio::time::timeout(LONGEST_BEHIND_SCOUT.min(left), self.cx.lock(&key));
            through.await.ok().transpose()?;
        }
        Ok(())
    }

    fn patience(&self, failure: &Failure) -> Option<Patience> {
        let session = &self.cx.session;
        let retries = session.settings.max_retries;
        if failure.reach == Reach::Unreachable {
            // An endpoint that never answered is more likely wrong than down.
            let has_answered = session
                .pacing
                .has_answered(self.cx.region(), failure.operation);
            return Some(Patience::Retries(retries.min(if has_answered {
                10
            } else {
                2
            })));
        }
        // 501 says that the endpoint lacks the operation. TestFunctionFailed is about the user's code.
        let is_final = failure.status == 501 || failure.code == "TestFunctionFailed";
        if failure.is_throttle() || (failure.may_have_taken_effect() && !is_final) {
            return Some(Patience::Retries(retries));
        }
        let mut rules = PASSING.iter();
        rules
            .find(|(code, text, _)| failure.says(code, text))
            .map(|rule| rule.2)
    }

    async fn back_off(&mut self, patience: Patience, at_least: Duration, error: Error) -> Result {
        // A state that is bound to pass is asked about often. A service in trouble gets room.
        let (has_patience, longest) = match patience {
            Patience::Retries(most) => (self.count < most, 10.0),
            Patience::For(limit) => (self.started.elapsed() < limit, 1.0),
            Patience::Propagation => (self.started.elapsed() < LONGEST_PROPAGATION, 0.5),
            Patience::UntilTimeout => (true, 1.0),
        };
        if !has_patience || (self.count > 0 && Instant::now() >= self.cx.deadline()) {
            return Err(error);
        }
        let ceiling = (0.05 * 1.8_f64.powi(self.count.min(20) as i32)).min(longest);
        let delay = Duration::from_secs_f64(ceiling * (0.5 + fastrand::f64() / 2.0));
        self.count += 1;
        self.cx
            .sleep(delay.max(at_least), "a call to be retried")
            .await
    }
}
