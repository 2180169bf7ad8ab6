//! Keeps calls within AWS's rate limits.
//!
//! Polls always keep to a share of a limit. Other calls go unhindered until AWS first throttles one,
//! since its buckets allow bursts whose size it does not publish.

use std::collections::{HashMap, HashSet};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use tokio::time::Instant;

use crate::failure::{Failure, Operation, Reach};
use crate::log;

/// How long calls stay paced after a throttle.
const COOLING: Duration = Duration::from_secs(15);

#[derive(Default)]
pub struct Pacing {
    lanes: Mutex<HashMap<(String, &'static str), Lane>>,
    /// The operations whose uploads have shared the line for longer than a signature lasts.
    crowded: Mutex<HashSet<&'static str>>,
    line: tokio::sync::Mutex<()>,
}

/// Calls that share one limit.
#[derive(Default)]
struct Lane {
    next_turn: Option<Instant>,
    throttled: Option<Instant>,
    has_answered: bool,
}

impl Pacing {
    /// Gives the line, to hold during the call, if the operation has to go alone.
    pub async fn before_call(
        &self,
        region: &str,
        operation: Operation,
    ) -> Option<tokio::sync::MutexGuard<'_, ()>> {
        let (name, per_second) = operation.service.limit(operation.name);
        let is_hot = |lane: &mut Lane| lane.throttled.is_some_and(|at| at.elapsed() < COOLING);
        if self.with(region, name, is_hot) {
            tokio::time::sleep_until(self.turn(region, name, per_second)).await;
        }
        let is_crowded = self.crowded().contains(operation.name);
        match is_crowded {
            true => Some(self.line.lock().await),
            false => None,
        }
    }

    pub fn after_call(&self, region: &str, operation: Operation, failure: Option<&Failure>) {
        log::debug(format_args!(
            "{operation}: {}",
            failure.map_or("ok", |failure| &failure.code)
        ));
        if failure.is_some_and(Failure::is_late) {
            self.crowded().insert(operation.name);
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

    fn crowded(&self) -> MutexGuard<'_, HashSet<&'static str>> {
        self.crowded.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn with<T>(&self, region: &str, name: &'static str, act: impl FnOnce(&mut Lane) -> T) -> T {
        let mut lanes = self.lanes.lock().unwrap_or_else(PoisonError::into_inner);
        act(lanes.entry((region.to_owned(), name)).or_default())
    }
}

fn lane(operation: Operation) -> &'static str {
    operation.service.limit(operation.name).0
}
