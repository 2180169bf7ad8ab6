//! A create, an update and a destroy, each with a fault, and what must hold after each.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::sync::Arc;

use awsedge_rig::{Call, Cloud, Plan, Run, Stack, eventually};
use serde_json::Value;

use super::STOP;
use super::runs::Case;
use super::subject::{Phase, Subject};
use crate::differential::effect::Effect;
use crate::differential::findings;
use crate::differential::lifecycle::pending_changes;
use crate::truth::audit;

/// What a subject does without faults.
pub struct Reference {
    pub subject: Subject,
    calls: Vec<Vec<Call>>,
    outcomes: Vec<Outcome>,
    /// The types whose instances are not one object each, such as an invocation.
    uncountable: BTreeSet<String>,
}

pub struct Cycle {
    reference: Arc<Reference>,
    cases: [Option<Case>; 3],
}

/// What is left of a phase in the end, when replicas have drained and a sweep has run.
struct Outcome {
    census: BTreeMap<String, usize>,
    effect: Effect,
}

impl Reference {
    pub fn record(subject: Subject) -> Arc<Self> {
        let stack = subject.start();
        let (mut calls, mut outcomes) = (Vec::new(), Vec::new());
        let mut uncountable = BTreeSet::new();
        for phase in Phase::ALL {
            subject.configure(&stack, phase);
            stack.cloud().clear_calls();
            stack.run(&phase.command()).ok();
            calls.push(stack.cloud().calls());
            uncountable.extend(surplus(&stack).into_keys());
            outcomes.push(Outcome::of(&stack));
        }
        Arc::new(Self {
            subject,
            calls,
            outcomes,
            uncountable,
        })
    }

    pub fn calls(&self, phase: Phase) -> &[Call] {
        &self.calls[phase as usize]
    }
}

impl Cycle {
    pub fn new(reference: Arc<Reference>, cases: [Option<Case>; 3]) -> Self {
        Self { reference, cases }
    }

    pub fn cases(&self) -> impl Iterator<Item = &Case> {
        self.cases.iter().flatten()
    }

    /// Returns how many of the faults met their call.
    pub fn run(&self) -> usize {
        let stack = self.reference.subject.start();
        let mut struck = 0;
        let mut was_tainted = false;
        for (phase, case) in Phase::ALL.into_iter().zip(&self.cases) {
            let example = self.reference.subject.configure(&stack, phase);
            let (name, run) = match case {
                Some(case) => (case.to_string(), run_with_fault(&stack, case)),
                None => (phase.to_string(), stack.run(&phase.command())),
            };
            struck += usize::from(has_struck(stack.cloud()));
            stack.cloud().clear_faults();
            let require_none = |what: &str, problems: Vec<String>| {
                let problems = problems.join("\n");
                assert!(problems.is_empty(), "{name}: {what}:\n{problems}\n{run}");
            };

            require_none(
                "state and AWS hold different objects",
                self.miscounted(&stack),
            );
            if run.code != Some(0) {
                let may_fail = |case: &Case| ["deny", STOP].contains(&case.strike.fault);
                assert!(
                    case.as_ref().is_some_and(may_fail),
                    "{name}: a passing fault ended the run: {run}"
                );
                was_tainted |= stack
                    .instances()
                    .values()
                    .any(|instance| instance["status"] == "tainted");
                require_none(
                    "state is not what AWS holds",
                    untrue_arguments(&stack.planned(&["-refresh-only"])),
                );
                let again = stack.run(&phase.command());
                assert!(
                    again.code == Some(0),
                    "{name}: the next run failed: {again}\nafter {run}"
                );
            }

            if let Some((example, release)) = example {
                assert_eq!(
                    example.serving(),
                    release,
                    "{name}: what serves, after {run}"
                );
            }
            if phase != Phase::Destroy {
                require_none("the plan is not empty", pending_changes(&stack));
            }
            let (expected, outcome) = (
                &self.reference.outcomes[phase as usize],
                Outcome::of(&stack),
            );
            assert_eq!(
                outcome.census, expected.census,
                "{name}: objects in AWS, after {run}"
            );
            // Replacing a tainted object uses up version numbers, which the reference has not.
            if !was_tainted {
                require_none(
                    "AWS differs from a run without faults",
                    expected.effect.differences(&outcome.effect),
                );
            }
        }
        struck
    }

    fn miscounted(&self, stack: &Stack) -> Vec<String> {
        let mut surplus = surplus(stack);
        surplus.retain(|kind, _| !self.reference.uncountable.contains(kind));
        let lines = surplus.into_iter();
        lines
            .map(|(kind, count)| format!("{kind}: AWS has {count:+}"))
            .collect()
    }
}

impl Outcome {
    fn of(stack: &Stack) -> Self {
        let cloud = stack.cloud();
        cloud.drain_replicas();
        if audit::objects(cloud).iter().any(|object| object.marked) {
            cloud.sweep();
        }
        let mut census = BTreeMap::new();
        for object in audit::objects(cloud) {
            *census.entry(object.kind).or_default() += 1;
        }
        Self {
            census,
            effect: Effect::of(stack),
        }
    }
}

fn run_with_fault(stack: &Stack, case: &Case) -> Run {
    let cloud = stack.cloud();
    case.strike.inject(cloud, 0.5);
    let mut running = stack.start(&case.phase.command());
    if case.strike.fault == STOP {
        eventually("the call is made", || {
            has_struck(cloud) || running.has_ended()
        });
        running.interrupt();
    }
    running.finish()
}

fn has_struck(cloud: &Cloud) -> bool {
    cloud.control("GET", "faults", "").json()[0]["fired"] == 1
}

fn surplus(stack: &Stack) -> BTreeMap<String, i64> {
    audit::surplus(&audit::objects(stack.cloud()), &audit::claims(stack))
}

/// The configured arguments that a refresh corrects. What AWS computes, such as a status, may have
/// moved on, and a tainted instance is only there to be deleted.
fn untrue_arguments(refresh: &Plan) -> Vec<String> {
    let items = |list: &Value| list.as_array().cloned().unwrap_or_default();
    let configured = items(&refresh.0["configuration"]["root_module"]["resources"]);
    let prior = items(&refresh.0["prior_state"]["values"]["root_module"]["resources"]);
    let mut lines = Vec::new();
    for drift in items(&refresh.0["resource_drift"]) {
        let address = drift["address"].as_str().unwrap();
        let (before, after) = (&drift["change"]["before"], &drift["change"]["after"]);
        if after.is_null() {
            lines.push(format!("{address} is gone"));
            continue;
        }
        let is_tainted = |entry: &Value| entry["address"] == address && entry["tainted"] == true;
        let block = configured
            .iter()
            .find(|block| block["type"] == drift["type"] && block["name"] == drift["name"]);
        let arguments = block.and_then(|block| block["expressions"].as_object());
        for name in arguments
            .filter(|_| !prior.iter().any(is_tainted))
            .into_iter()
            .flat_map(|all| all.keys())
        {
            lines.extend(findings::differences(
                &format!("{address}.{name}"),
                &before[name],
                &after[name],
            ));
        }
    }
    lines
}

impl fmt::Display for Cycle {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names: Vec<_> = self.cases().map(Case::to_string).collect();
        out.write_str(&names.join(", then "))
    }
}
