//! One fault in one call, and whether it took effect.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use awsedge_rig::{Call, Cloud};
use serde_json::Value;

/// The faults that any call can meet. Some calls can also meet an error that passes, which goes by its name.
const FAULTS: [&str; 9] = [
    "throttle",
    "error",
    "error_after",
    "deny",
    "drop_before",
    "drop_after",
    STALE,
    STOP,
    KILL,
];
const STALE: &str = "stale";
/// Ctrl-C, while the call's reply is on its way.
pub const STOP: &str = "stop";
/// `kill -9`, after AWS has taken the call. Nothing of that change reaches state.
pub const KILL: &str = "kill";

#[derive(Clone)]
pub struct Strike {
    service: String,
    pub operation: String,
    /// Which call of this operation, from 1. Calls of other operations may come in any order.
    nth: usize,
    pub fault: String,
    /// Whether every run makes this many calls, however the clock and the threads fall.
    pub is_certain: bool,
}

/// How the calls of a run follow one another.
#[derive(Clone, Copy, PartialEq)]
pub enum Order {
    /// One change makes them, so a read after a write is a new step.
    Fixed,
    /// Changes run side by side.
    Free,
    /// A sweep makes as many as it has time for.
    Timed,
}

/// What became of a fault. Any other way to miss fails the case.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fate {
    TookEffect,
    /// It was aimed at a call that depends on timing, such as a second poll, and this run made fewer.
    CallNotNeeded,
    /// A stale read gave what a fresh one gives: no write before it had changed its answer.
    NothingOlderToShow,
}

impl Strike {
    /// One for each fault in each call that the log holds.
    pub fn all_in(cloud: &Cloud, order: Order) -> Vec<Self> {
        let (calls, passing) = (&cloud.calls(), cloud.control("GET", "passing", "").json());
        // For each operation: whether it writes, and how many calls are certain and how many were made.
        let mut counts = BTreeMap::new();
        let mut seen = BTreeSet::new();
        for call in calls {
            let key = (&call.service, &call.operation);
            let (_, certain, made) = counts.entry(key).or_insert((call.write, 0, 0));
            let is_change = call.write && call.error.is_empty();
            *certain += usize::from(seen.insert((key, &call.path)));
            *made += 1;
            if is_change && order == Order::Fixed {
                seen.clear();
            }
        }
        let mut strikes = Vec::new();
        for ((service, operation), (is_write, certain, made)) in counts {
            let is_written = |call: &Call| call.write && call.service == *service;
            let can_lag = !is_write && calls.iter().any(is_written);
            let faults = FAULTS.into_iter().filter(|it| *it != STALE || can_lag);
            let is_met = |error: &&Value| {
                error["operations"]
                    .as_array()
                    .unwrap()
                    .contains(&operation.as_str().into())
            };
            let errors = passing.as_array().unwrap().iter().filter(is_met);
            for fault in faults.chain(errors.map(|error| error["name"].as_str().unwrap())) {
                strikes.extend((1..=made).map(|nth| Self {
                    service: service.clone(),
                    operation: operation.clone(),
                    nth,
                    fault: fault.to_owned(),
                    is_certain: nth <= certain && order != Order::Timed,
                }));
            }
        }
        strikes
    }

    /// Whether the run is broken off at this call. Its reply is held back until the faults are cleared.
    pub fn breaks_off(&self) -> bool {
        self.fault == STOP || self.fault == KILL
    }

    /// Whether the run may end in an error. An invocation that may have run is never repeated.
    pub fn may_fail(&self) -> bool {
        self.breaks_off() || self.fault == "deny" || self.operation == "Invoke"
    }

    pub fn inject(&self, cloud: &Cloud) {
        let kind = match self.fault.as_str() {
            STOP | KILL => "slow&seconds=3600".to_owned(),
            kind if FAULTS.contains(&kind) => kind.to_owned(),
            error => format!("passing&error={error}"),
        };
        let Self {
            service,
            operation,
            nth,
            ..
        } = self;
        cloud.inject(&format!(
            "kind={kind}&service={service}&operation={operation}&nth={nth}"
        ));
    }

    /// Judges by the calls of the run that it was injected into.
    pub fn fate(&self, calls: &[Call]) -> Fate {
        if has_struck(calls) {
            return Fate::TookEffect;
        }
        let is_aimed_at =
            |call: &&Call| call.service == self.service && call.operation == self.operation;
        let made = calls.iter().filter(is_aimed_at).count();
        if made < self.nth && !self.is_certain {
            return Fate::CallNotNeeded;
        }
        assert!(
            made >= self.nth && self.fault == STALE,
            "the fault {self} took no effect, in a run with {made} such calls"
        );
        Fate::NothingOlderToShow
    }
}

pub fn has_struck(calls: &[Call]) -> bool {
    calls.iter().any(|call| !call.fault.is_empty())
}

impl fmt::Display for Strike {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}.{}/{}", self.operation, self.nth, self.fault)
    }
}
