//! The matrix through real Terraform: whole runs, with dependents, parallel changes and viewers throughout.

use std::sync::Mutex;

use awsedge_rig::check_each;

use super::cycle::{Cycle, Reference};
use super::subject::{Phase, Subject};
use super::{Selection, Tally};

#[test]
fn examples() {
    check(Subject::examples(), 1);
}

#[test]
fn groups() {
    check(Subject::groups(), 1);
}

fn check(subjects: Vec<Subject>, usual_sample: usize) {
    let selection = Selection::new(usual_sample);
    let subjects = selection.subjects(subjects);
    if subjects.is_empty() {
        return;
    }
    let cycles = Mutex::new(Vec::new());
    check_each(&subjects, |&subject| {
        let reference = Reference::record(subject);
        let mut by_phase = Phase::ALL.map(|phase| {
            let strikes = reference.strikes[phase as usize].clone();
            selection.draw(&format!("{subject}/{phase}"), strikes)
        });
        // One cycle tries a case in each phase, since each phase sets the next one up.
        while by_phase.iter().any(|strikes| !strikes.is_empty()) {
            let cycle = Cycle::new(reference.clone(), by_phase.each_mut().map(Vec::pop));
            cycles.lock().unwrap().push(cycle);
        }
    });

    let tally = Tally::default();
    check_each(&cycles.into_inner().unwrap(), |cycle| cycle.run(&tally));
    tally.report();
}
