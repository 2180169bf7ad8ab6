//! Each fault, in each AWS call of each configuration's create, update and destroy.
//!
//! A run without faults tells which calls there are, and what AWS should hold afterwards. `steps` is fast
//! enough to try them all, and `runs` adds what only Terraform can show. The suite runs a seeded sample of
//! each; `cargo xtask faults` runs all, or those whose names hold a filter.

mod cycle;
mod runs;
mod steps;
mod subject;

use std::collections::BTreeMap;
use std::fmt::{self, Display};

use awsedge_rig::{Call, Cloud};
use fastrand::Rng;

use super::setting;
use subject::Subject;

/// The simulator's kinds of fault, and [`STOP`].
const FAULTS: [&str; 8] = [
    "throttle",
    "error",
    "error_after",
    "deny",
    "drop_before",
    "drop_after",
    "stale",
    STOP,
];
/// Ctrl-C, while the call's reply is on its way.
const STOP: &str = "stop";

/// One fault in one call.
#[derive(Clone)]
struct Strike {
    service: String,
    operation: String,
    /// Which call of this operation, from 1. Calls of other operations may come in any order.
    nth: usize,
    fault: &'static str,
}

/// Which cases to run.
struct Selection {
    filter: String,
    sample: usize,
    seed: u64,
}

impl Strike {
    fn all_in(calls: &[Call]) -> Vec<Self> {
        let mut counts = BTreeMap::new();
        for call in calls {
            let key = (&call.service, &call.operation, call.write);
            *counts.entry(key).or_insert(0) += 1;
        }
        let mut strikes = Vec::new();
        for ((service, operation, is_write), count) in counts {
            for fault in FAULTS
                .into_iter()
                .filter(|fault| !(is_write && *fault == "stale"))
            {
                strikes.extend((1..=count).map(|nth| Self {
                    service: service.clone(),
                    operation: operation.clone(),
                    nth,
                    fault,
                }));
            }
        }
        strikes
    }

    /// For a stop, the reply is held back for `seconds`.
    fn inject(&self, cloud: &Cloud, seconds: f64) {
        let kind = match self.fault {
            STOP => format!("slow&seconds={seconds}"),
            other => other.to_owned(),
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
}

impl Display for Strike {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}.{}/{}", self.operation, self.nth, self.fault)
    }
}

impl Selection {
    fn new(usual_sample: usize) -> Self {
        Self {
            filter: std::env::var("AWSEDGE_FAULTS").unwrap_or_default(),
            sample: setting("AWSEDGE_SAMPLE", usual_sample),
            seed: setting("AWSEDGE_SEED", 0),
        }
    }

    fn subjects(&self, mut subjects: Vec<Subject>) -> Vec<Subject> {
        let is_named = |subject: &Subject| self.filter.starts_with(&format!("{subject}/"));
        if Subject::all().iter().any(is_named) {
            subjects.retain(is_named);
        }
        subjects
    }

    /// Each `place` draws differently.
    fn draw<T: Display>(&self, place: &str, cases: impl Iterator<Item = T>) -> Vec<T> {
        let mut cases =
            Vec::from_iter(cases.filter(|case| case.to_string().contains(&self.filter)));
        let mix = |seed: u64, byte| seed.wrapping_mul(31).wrapping_add(u64::from(byte));
        Rng::with_seed(place.bytes().fold(self.seed, mix)).shuffle(&mut cases);
        cases.truncate(self.sample);
        cases
    }
}

/// A poll that the reference made may not be needed again, but most calls are.
fn report(struck: usize, tried: usize) {
    eprintln!("{struck} of {tried} faults met their call");
    assert!(2 * struck > tried, "too few faults met their call");
}
