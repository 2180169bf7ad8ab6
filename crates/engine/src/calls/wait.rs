//! The waiter. A type says what it waits for, and this decides when to ask.

use std::time::Duration;

use tokio::time::Instant;

use crate::context::Context;
use crate::error::{Error, Result};
use crate::log;

/// What one poll found.
pub enum Status<T = ()> {
    Done(T),
    /// Completes the sentence "It is …".
    Waiting(String),
}

/// Which rate limit a poll counts against.
#[derive(Clone, Copy)]
pub struct Pace {
    lane: &'static str,
    /// For all waiters together.
    per_second: f64,
    longest: Duration,
}

/// How long a deleted object may still be read.
const LONGEST_LAG: Duration = Duration::from_secs(60);
const LOG_EVERY: Duration = Duration::from_secs(15);

impl Pace {
    const UNSEEN: Self = Self::new("polls after deletes", 5.0, 2000);
    /// For a poll that others may answer. It calls [`Context::take_turn`] before a call of its own.
    pub const SHARED: Self = Self::new("shared polls", 1000.0, 1000);
    /// For what takes up to hours.
    pub const SLOW: Self = Self::new("slow polls", 2.0, 5000);

    /// The pause between one waiter's polls grows to `longest_millis`.
    pub const fn new(lane: &'static str, per_second: f64, longest_millis: u64) -> Self {
        Self {
            lane,
            per_second,
            longest: Duration::from_millis(longest_millis),
        }
    }
}

impl<T> Status<T> {
    pub fn waiting(state: impl ToString) -> Self {
        Self::Waiting(state.to_string())
    }
}

impl Context {
    /// Polls until done, the timeout, or Ctrl-C. `what` completes "waiting for …".
    pub async fn wait<T, F: Future<Output = Result<Status<T>>>>(
        &self,
        pace: Pace,
        what: &str,
        poll: impl Fn() -> F,
    ) -> Result<T> {
        let mut waiter = Waiter {
            cx: self,
            pace,
            what,
            started: Instant::now(),
            logged: None,
        };
        loop {
            match poll().await? {
                Status::Done(result) => return Ok(result),
                Status::Waiting(state) => waiter.pause(&state).await?,
            }
        }
    }

    /// [`Self::wait`], for a delete that AWS has accepted and takes time over. A poll that fails does not undo it.
    pub async fn until_deleted<F: Future<Output = Result<Status>>>(
        &self,
        pace: Pace,
        object: &str,
        poll: impl Fn() -> F,
    ) -> Result {
        match self.wait(pace, &format!("{object} to go"), poll).await {
            Err(error) if error.failure().is_some() => {
                self.warn(
                    format!("AWS may still be deleting {object}"),
                    error.to_string(),
                );
                Ok(())
            }
            outcome => outcome,
        }
    }

    /// After a delete, so that a create under the same name does not meet the old object. It never fails.
    pub async fn until_unseen<T, F: Future<Output = Result<T>>>(&self, read: impl Fn() -> F) {
        let poll = || async { read().await.map(|_| Status::<()>::waiting("still visible")) };
        let waiting = self.wait(Pace::UNSEEN, "a deleted object to go", poll);
        _ = tokio::time::timeout(LONGEST_LAG, self.optional_if_absent(waiting)).await;
    }

    /// Waits until a poll at this pace is within its rate limit.
    pub async fn take_turn(&self, pace: Pace, what: &str) -> Result {
        let pacing = &self.session.memory.pacing;
        let turn = pacing.turn(self.region(), pace.lane, pace.per_second);
        let pause = turn
            .min(self.deadline())
            .saturating_duration_since(Instant::now());
        self.sleep(pause, what).await
    }

    /// Ends early, with an error, on Ctrl-C.
    pub async fn sleep(&self, duration: Duration, what: &str) -> Result {
        let sleep = tokio::time::sleep(duration);
        let slept = self.session.stop.run_until_cancelled(sleep).await;
        slept.ok_or_else(|| Error::stopped(format!("Stopped waiting for {what}.")))
    }
}

struct Waiter<'a> {
    cx: &'a Context,
    pace: Pace,
    what: &'a str,
    started: Instant,
    logged: Option<Instant>,
}

impl Waiter<'_> {
    async fn pause(&mut self, state: &str) -> Result {
        let (cx, what, waited) = (self.cx, self.what, self.started.elapsed());
        let seconds = waited.as_secs();
        let left = cx.deadline().saturating_duration_since(Instant::now());
        if left.is_zero() {
            return Err(Error::timeout(format!(
                "Waited {seconds} s for {what}. It is {state}."
            )));
        }
        if self.logged.is_none_or(|at| at.elapsed() >= LOG_EVERY) {
            log::info(format_args!(
                "waiting for {what}: it is {state}, after {seconds} s"
            ));
            self.logged = Some(Instant::now());
        }
        // The lag stays a fraction of the time waited so far.
        let interval = (waited / 3).clamp(Duration::from_millis(25), self.pace.longest);
        cx.sleep(interval.min(left), what).await?;
        cx.take_turn(self.pace, what).await
    }
}
