//! Each fault, in each AWS call of each configuration's create, update and destroy.
//!
//! A run without faults tells which calls there are, and what AWS should hold after each phase. The
//! suite runs a seeded sample; `cargo xtask faults` runs all, or those whose names hold a filter.

mod cycle;
mod subject;

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Mutex;

use awsedge_rig::check_each;
use fastrand::Rng;

use super::setting;
use cycle::{Cycle, Reference};
use subject::{Phase, Subject};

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

#[test]
fn examples() {
    check(&Subject::examples(), 6);
}

#[test]
fn groups() {
    check(&Subject::groups(), 1);
}

/// One fault in one call.
#[derive(Clone)]
struct Case {
    subject: Subject,
    phase: Phase,
    service: String,
    operation: String,
    /// Which call of this operation in the phase, from 1. Calls of other operations may come in
    /// any order.
    nth: usize,
    fault: &'static str,
}

fn check(subjects: &[Subject], usual_sample: usize) {
    let filter = std::env::var("AWSEDGE_FAULTS").unwrap_or_default();
    let sample = setting("AWSEDGE_SAMPLE", usual_sample);
    let seed = setting("AWSEDGE_SEED", 0);
    let named = |subject: &&Subject| filter.starts_with(&format!("{subject}/"));
    let any_named = Subject::all().iter().any(|subject| named(&subject));
    let subjects: Vec<_> = subjects
        .iter()
        .filter(|subject| !any_named || named(subject))
        .collect();
    if subjects.is_empty() {
        return;
    }

    let cycles = Mutex::new(Vec::new());
    check_each(&subjects, |subject| {
        let reference = Reference::record(**subject);
        let mut rng = Rng::with_seed(seed);
        let mut by_phase = Phase::ALL.map(|phase| {
            let mut cases = cases_of(&reference, phase);
            cases.retain(|case| case.to_string().contains(&filter));
            rng.shuffle(&mut cases);
            cases.truncate(sample);
            cases
        });
        // One cycle tries a case in each phase, since each phase sets the next one up.
        while by_phase.iter().any(|cases| !cases.is_empty()) {
            let cases = by_phase.each_mut().map(Vec::pop);
            cycles
                .lock()
                .unwrap()
                .push(Cycle::new(reference.clone(), cases));
        }
    });

    let cycles = cycles.into_inner().unwrap();
    let planned: usize = cycles.iter().map(|cycle| cycle.cases().count()).sum();
    eprintln!("{planned} cases in {} cycles", cycles.len());
    let struck = Mutex::new(0);
    check_each(&cycles, |cycle| {
        let count = cycle.run();
        *struck.lock().unwrap() += count;
    });
    // A poll that the reference made may not be needed again, but most calls are.
    let struck = struck.into_inner().unwrap();
    eprintln!("{struck} of {planned} faults met their call");
    assert!(2 * struck > planned, "too few faults met their call");
}

fn cases_of(reference: &Reference, phase: Phase) -> Vec<Case> {
    let mut counts = BTreeMap::new();
    for call in reference.calls(phase) {
        let key = (&call.service, &call.operation, call.write);
        *counts.entry(key).or_insert(0) += 1;
    }
    let mut cases = Vec::new();
    for ((service, operation, is_write), count) in counts {
        let faults = FAULTS
            .into_iter()
            .filter(|fault| !(is_write && *fault == "stale"));
        for fault in faults {
            cases.extend((1..=count).map(|nth| Case {
                subject: reference.subject,
                phase,
                service: service.clone(),
                operation: operation.clone(),
                nth,
                fault,
            }));
        }
    }
    cases
}

impl fmt::Display for Case {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self {
            subject,
            phase,
            operation,
            nth,
            fault,
            ..
        } = self;
        write!(out, "{subject}/{phase}/{operation}.{nth}/{fault}")
    }
}
