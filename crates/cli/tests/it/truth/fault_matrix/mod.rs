//! Each fault, in each AWS call of each configuration's create, update and destroy.
//!
//! A run without faults tells which calls there are, and what AWS should hold and serve afterwards. `steps` is
//! fast enough to try them all, and `runs` adds what only Terraform can show. The suite runs a seeded sample of
//! each; `cargo xtask faults` runs all, or those whose names hold a filter.

mod cycle;
mod runs;
mod served;
mod steps;
mod strike;
mod subject;

use std::collections::BTreeMap;
use std::sync::Mutex;

use awsedge_rig::sha256;

use super::setting;
use strike::{Fate, Strike};
use subject::Subject;

/// The types that AWS names, and whose create takes no token that a second run could look for. Nothing tells
/// the object of a killed create from another team's, so the next apply makes a second one. A zone is never adopted.
const NAMELESS: [&str; 5] = [
    "aws_acm_certificate",
    "aws_lambda_code_signing_config",
    "aws_lambda_event_source_mapping",
    "aws_lambda_layer_version",
    "aws_route53_zone",
];

/// Which cases to run.
struct Selection {
    filter: String,
    sample: usize,
    seed: u64,
}

/// How many faults met each fate.
#[derive(Default)]
struct Tally(Mutex<BTreeMap<Fate, usize>>);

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

    fn is_whole(&self) -> bool {
        self.sample == usize::MAX
    }

    /// A sample goes by the seed and the cases' names alone, and leaves out the calls that depend on timing,
    /// so that each run draws the same.
    fn draw(&self, place: &str, mut strikes: Vec<Strike>) -> Vec<Strike> {
        let name = |strike: &Strike| format!("{place}/{strike}");
        strikes.retain(|it| (self.is_whole() || it.is_certain) && name(it).contains(&self.filter));
        strikes.sort_by_cached_key(|it| sha256(format!("{} {}", self.seed, name(it))));
        strikes.truncate(self.sample);
        strikes
    }
}

impl Tally {
    fn add(&self, fate: Fate) {
        *self.0.lock().unwrap().entry(fate).or_default() += 1;
    }

    fn report(self) {
        eprintln!("Faults: {:?}", self.0.into_inner().unwrap());
    }
}
