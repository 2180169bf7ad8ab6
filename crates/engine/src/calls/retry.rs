//! The retry policy: which failures pass by themselves, and how long to give each.

use std::collections::HashMap;
use std::time::Duration;

use tokio::sync::OwnedMutexGuard;
use tokio::time::Instant;

use crate::context::Context;
use crate::error::{Error, Result};
use crate::failure::{Failure, Reach};
use crate::log;
use crate::service::{Meaning, Patience};

/// The delay before each look for what an unanswered write made.
pub const LOOKS: [Duration; 2] = [Duration::ZERO, Duration::from_millis(400)];

/// A new role can take minutes to spread. One that is simply wrong gives the same errors for good.
const LONGEST_PROPAGATION: Duration = Duration::from_mins(5);
/// How long a call leaves the asking to another, whose role may be a different one.
const LONGEST_BEHIND_SCOUT: Duration = Duration::from_secs(4);
/// They take a few seconds in all.
const OPTIONAL_RETRIES: u32 = 7;
const A_MINUTE: Patience = Patience::For(Duration::from_secs(60));

/// Each has a budget of its own, so that a long wait for one leaves the others whole.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Reason {
    Unreachable,
    Trouble,
    /// From then on uploads go one at a time.
    Late,
    Rival,
    /// A place in the service's table.
    Rule(usize),
}

/// The retries of one call.
pub struct Retries<'a> {
    cx: &'a Context,
    /// When each reason was first met, and how often since.
    spent: HashMap<Reason, (Instant, u32)>,
    /// Held by the one call that keeps asking whether IAM has caught up.
    scout: Option<OwnedMutexGuard<()>>,
}

impl<'a> Retries<'a> {
    pub fn new(cx: &'a Context) -> Self {
        Self {
            cx,
            spent: HashMap::new(),
            scout: None,
        }
    }

    /// Waits until the next attempt is due, or gives the failure back.
    pub async fn pause(&mut self, failure: Failure) -> Result {
        let Some((reason, patience)) = self.patience(&failure) else {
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
        self.back_off(reason, patience, asked, failure.into()).await
    }

    pub async fn pause_for_rival(&mut self, stale: Error) -> Result {
        self.back_off(Reason::Rival, A_MINUTE, Duration::ZERO, stale)
            .await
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

    fn patience(&self, failure: &Failure) -> Option<(Reason, Patience)> {
        let session = &self.cx.session;
        let retries = match failure.is_optional && !failure.is_throttle() {
            true => session.settings.max_retries.min(OPTIONAL_RETRIES),
            false => session.settings.max_retries,
        };
        if failure.reach == Reach::Unreachable {
            // An endpoint that never answered is more likely wrong than down.
            let has_answered = session
                .memory
                .pacing
                .has_answered(self.cx.region(), failure.operation);
            let most = match (has_answered, failure.is_optional) {
                (true, _) => 10,
                (false, false) => 2,
                (false, true) => 0,
            };
            return Some((Reason::Unreachable, Patience::Retries(retries.min(most))));
        }
        match failure.rule.zip(failure.meaning()) {
            Some((rule, Meaning::Passing(patience))) => Some((Reason::Rule(rule), patience)),
            None if failure.is_late() => Some((Reason::Late, Patience::Retries(retries.min(2)))),
            None if failure.is_trouble() => Some((Reason::Trouble, Patience::Retries(retries))),
            _ => None,
        }
    }

    async fn back_off(
        &mut self,
        reason: Reason,
        patience: Patience,
        at_least: Duration,
        error: Error,
    ) -> Result {
        let (started, count) = self.spent.entry(reason).or_insert((Instant::now(), 0));
        // A state that is bound to pass is asked about often. A service in trouble gets room.
        let (has_patience, longest) = match patience {
            Patience::Retries(most) => (*count < most, 10.0),
            Patience::For(limit) => (self.cx.has_own_timeout() || started.elapsed() < limit, 1.0),
            Patience::Propagation => (
                self.cx.has_own_timeout() || started.elapsed() < LONGEST_PROPAGATION,
                0.5,
            ),
            Patience::UntilTimeout => (true, 1.0),
        };
        if !has_patience || (*count > 0 && Instant::now() >= self.cx.deadline()) {
            return Err(error);
        }
        // Each denial is a line in an audit log.
        let longest = if error.is_denied() { 10.0 } else { longest };
        let ceiling = (0.05 * 1.8_f64.powi((*count).min(20) as i32)).min(longest);
        let delay = Duration::from_secs_f64(ceiling * (0.5 + fastrand::f64() / 2.0));
        *count += 1;
        self.cx
            .sleep(delay.max(at_least), "a call to be retried")
            .await
    }
}
