//! The matrix in this process: each change that Terraform made is played again alone, once for each fault.

mod core;
mod record;
mod trial;

use std::fmt;
use std::sync::atomic::{AtomicUsize, Ordering};

use awsedge_rig::check_each;

use super::subject::{Phase, Subject};
use super::{Selection, Tally};
use record::{Recorder, Step};
use trial::Trial;

#[test]
fn examples() {
    check(Subject::examples(), 4);
}

#[test]
fn groups() {
    check(Subject::groups(), 1);
}

struct Named<T>(String, T);

fn check(subjects: Vec<Subject>, usual_sample: usize) {
    let selection = Selection::new(usual_sample);
    let subjects = selection.subjects(subjects);
    if subjects.is_empty() {
        return;
    }
    let (known, tally) = (AtomicUsize::new(0), Tally::default());
    let check_step = |Named(name, (sweeps, step)): &Named<(bool, &Step)>| {
        let mut plain = Trial::start(step, *sweeps);
        let (reference, mut strikes) = plain.run_plainly();
        strikes.retain(|strike| *sweeps || strike.operation != "GetCallerIdentity");
        known.fetch_add(strikes.len(), Ordering::Relaxed);
        let strikes = selection.draw(name, strikes).into_iter();
        let cases = Vec::from_iter(strikes.map(|it| Named(format!("{name}/{it}"), it)));
        if !cases.is_empty() {
            check_each(&cases, |Named(_, strike)| {
                tally.add(Trial::start(step, *sweeps).check(strike, &reference));
            });
        }
    };
    check_each(&subjects, |subject| {
        let recorder = Recorder::start(*subject);
        // A failed phase hides nothing of the next.
        let outcomes = Phase::ALL.map(|phase| {
            let recorded = recorder.record(phase);
            let name = |step: &Step| format!("{subject}/{phase}/{}", step.name);
            let mut steps = Vec::from_iter(recorded.iter().map(|it| Named(name(it), (false, it))));
            // One more stands for what a run does once: it connects, and may sweep the account.
            let first = recorded.first().filter(|_| selection.is_whole());
            steps.extend(first.map(|it| Named(name(it) + "+sweep", (true, it))));
            let all = || steps.first().map(|_| check_each(&steps, check_step));
            std::panic::catch_unwind(std::panic::AssertUnwindSafe(all))
        });
        if let Some(failure) = outcomes.into_iter().find_map(Result::err) {
            std::panic::resume_unwind(failure);
        }
    });
    eprintln!("The matrix has {} cases", known.into_inner());
    tally.report();
}

impl<T> fmt::Display for Named<T> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.0)
    }
}
