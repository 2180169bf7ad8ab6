//! Keeps calls within AWS's rate limits.
//!
//! Polls always keep to a share of a limit. Other calls go unhindered until AWS first throttles one,
//! since its buckets allow bursts whose size it does not publish.

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use tokio::sync::{Semaphore, SemaphorePermit};
use tokio::time::Instant;

use crate::failure::{Failure, Operation, Reach};
use crate::log;

/// How long calls stay paced after a throttle.
const COOLING: Duration = Duration::from_secs(15);

/// More uploads than ever run at once.
const WHOLE_LINE: u32 = 1 << 20;

pub struct Pacing {
    lanes: Mutex<HashMap<(String, &'static str), Lane>>,
    /// Each upload holds a share, or all of it once the line is crowded.
    line: Semaphore,
    /// Whether an upload has taken longer than its signature lasted.
    is_crowded: AtomicBool,
}

/// Calls that share one limit.
#[derive(Default)]
struct Lane {
    next_turn: Option<Instant>,
    throttled: Option<Instant>,
    has_answered: bool,
}

impl Default for Pacing {
    fn default() -> Self {
        Self {
            lanes: Mutex::default(),
            line: Semaphore::new(WHOLE_LINE as usize),
            is_crowded: AtomicBool::new(false),
        }
    }
}

impl Pacing {
    /// Gives an upload its share of the line, to hold during the call.
    pub async fn before_call(
        &self,
        region: &str,
        operation: Operation,
    ) -> Option<SemaphorePermit<'_>> {
        let (name, per_second) = operation.service.limit(operation.name);
        let is_hot = |lane: &mut Lane| lane.throttled.is_some_and(|at| at.elapsed() < COOLING);
        if self.with(region, name, is_hot) {
            tokio::time::sleep_until(self.turn(region, name, per_second)).await;
        }
        if !operation.service.uploads.contains(&operation.name) {
            return None;
        }
        let is_crowded = self.is_crowded.load(Ordering::Relaxed);
        let share = if is_crowded { WHOLE_LINE } else { 1 };
        self.line.acquire_many(share).await.ok()
    }

    pub fn after_call(&self, region: &str, operation: Operation, failure: Option<&Failure>) {
        log::debug(format_args!(
            "{operation}: {}",
            failure.map_or("ok", |failure| &failure.code)
        ));
        if failure.is_some_and(Failure::is_late) {
            self.is_crowded.store(true, Ordering::Relaxed);
        }
        self.with(region, lane(operation), |lane| {
            lane.has_answered |= failure.is_none_or(|failure| failure.reach == Reach::Answered);
            if failure.is_some_and(Failure::is_throttle) {
                lane.throttled = Some(Instant::now());
            }
        });
    }

    pub fn has_answered(&self, region: &str, operation: Operation) -> bool {
        self.with(region, lane(operation), |lane| lane.has_answered)
    }

    /// Books the next free moment in a lane.
    pub fn turn(&self, region: &str, name: &'static str, per_second: f64) -> Instant {
        self.with(region, name, |lane| {
            let now = Instant::now();
            let turn = lane.next_turn.map_or(now, |next| next.max(now));
            lane.next_turn = Some(turn + Duration::from_secs_f64(1.0 / per_second));
            turn
        })
    }

    fn with<T>(&self, region: &str, name: &'static str, act: impl FnOnce(&mut Lane) -> T) -> T {
        let mut lanes = self.lanes.lock().unwrap_or_else(PoisonError::into_inner);
        act(lanes.entry((region.to_owned(), name)).or_default())
    }
}

fn lane(operation: Operation) -> &'static str {
    operation.service.limit(operation.name).0
}
