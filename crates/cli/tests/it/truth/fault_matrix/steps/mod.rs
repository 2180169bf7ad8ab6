//! The matrix in this process: each change that Terraform made is played again alone, once for each fault.

mod core;
mod record;
mod trial;

use std::fmt;
use std::sync::atomic::{AtomicUsize, Ordering};

use awsedge_rig::check_each;

use super::subject::{Phase, Subject};
use super::{Selection, Strike};
use record::{Recorder, Step};
use trial::Trial;

#[test]
fn examples() {
    check(Subject::examples(), 8);
}

#[test]
fn groups() {
    check(Subject::groups(), 2);
}

struct Named<T>(String, T);

fn check(subjects: Vec<Subject>, usual_sample: usize) {
    let selection = Selection::new(usual_sample);
    let subjects = selection.subjects(subjects);
    if subjects.is_empty() {
        return;
    }
    let [known, tried, struck] = [0; 3].map(AtomicUsize::new);
    let check_step = |Named(name, (index, step)): &Named<(usize, Step)>| {
        // The first change of a run carries a sweep, and so does a distribution that lets go.
        let has_let_go =
            step.instance.kind.contains("distribution") && !step.instance.value.is_null();
        let sweeps = *index == 0 || has_let_go;
        let mut plain = Trial::start(step, sweeps);
        let reference = plain.run_plainly();
        let mut calls = plain.cloud.calls();
        calls.retain(|call| *index == 0 || call.operation != "GetCallerIdentity");
        let cases = Strike::all_in(&calls).into_iter();
        known.fetch_add(cases.len(), Ordering::Relaxed);
        let cases = selection.draw(
            name,
            cases.map(|strike| Named(format!("{name}/{strike}"), strike)),
        );
        if !cases.is_empty() {
            check_each(&cases, |Named(_, strike)| {
                tried.fetch_add(1, Ordering::Relaxed);
                let has_struck = Trial::start(step, sweeps).check(strike, &reference);
                struck.fetch_add(has_struck.into(), Ordering::Relaxed);
            });
        }
    };
    check_each(&subjects, |subject| {
        let recorder = Recorder::start(*subject);
        // A failed phase hides nothing of the next.
        let outcomes = Phase::ALL.map(|phase| {
            let steps = recorder.record(phase).into_iter().enumerate();
            let named = |(index, step): (usize, Step)| {
                Named(
                    format!("{subject}/{phase}/{index}.{}", step.instance.kind),
                    (index, step),
                )
            };
            let steps = Vec::from_iter(steps.map(named));
            let all = || steps.first().map(|_| check_each(&steps, check_step));
            std::panic::catch_unwind(std::panic::AssertUnwindSafe(all))
        });
        if let Some(failure) = outcomes.into_iter().find_map(Result::err) {
            std::panic::resume_unwind(failure);
        }
    });
    eprintln!("The matrix has {} cases", known.into_inner());
    super::report(struck.into_inner(), tried.into_inner());
}

impl<T> fmt::Display for Named<T> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.0)
    }
}
