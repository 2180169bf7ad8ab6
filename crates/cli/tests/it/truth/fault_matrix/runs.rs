//! The matrix through real Terraform: whole runs, with dependents, parallel changes and what viewers get.

use std::fmt;
use std::sync::Mutex;

use awsedge_rig::check_each;

use super::cycle::{Cycle, Reference};
use super::subject::{Phase, Subject};
use super::{Selection, Strike};

#[test]
fn examples() {
    check(Subject::examples(), 6);
}

#[test]
fn groups() {
    check(Subject::groups(), 1);
}

#[derive(Clone)]
pub struct Case {
    subject: Subject,
    pub phase: Phase,
    pub(super) strike: Strike,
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
            let strikes = Strike::all_in(reference.calls(phase)).into_iter();
            let cases = strikes.map(|strike| Case {
                subject,
                phase,
                strike,
            });
            selection.draw(&format!("{subject}/{phase}"), cases)
        });
        // One cycle tries a case in each phase, since each phase sets the next one up.
        while by_phase.iter().any(|cases| !cases.is_empty()) {
            let cycle = Cycle::new(reference.clone(), by_phase.each_mut().map(Vec::pop));
            cycles.lock().unwrap().push(cycle);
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
    super::report(struck.into_inner().unwrap(), planned);
}

impl fmt::Display for Case {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}/{}/{}", self.subject, self.phase, self.strike)
    }
}
