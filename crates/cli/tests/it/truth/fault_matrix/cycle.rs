//! A create, an update and a destroy, each with a fault, and what must hold after each.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::sync::Arc;

use awsedge_rig::{Plan, Run, Stack, watching};
use serde_json::Value;

use super::served::{answer, served};
use super::strike::{KILL, Order, STOP, Strike};
use super::subject::{Phase, Subject};
use super::{NAMELESS, Tally};
use crate::differential::effect::Effect;
use crate::differential::findings;
use crate::differential::group::type_of;
use crate::differential::lifecycle::pending_changes;
use crate::truth::audit;
use crate::truth::recovery::{await_held_call, recover, start_doomed};

/// What a subject does without faults.
pub struct Reference {
    pub subject: Subject,
    /// For each phase.
    pub strikes: Vec<Vec<Strike>>,
    outcomes: Vec<Outcome>,
    /// The types whose instances are not one object each, such as an invocation.
    uncountable: BTreeSet<String>,
}

pub struct Cycle {
    reference: Arc<Reference>,
    strikes: [Option<Strike>; 3],
}

/// What is left of a phase in the end, when replicas have drained and a sweep has run.
struct Outcome {
    census: BTreeMap<String, usize>,
    effect: Effect,
    served: Vec<String>,
}

impl Reference {
    pub fn record(subject: Subject) -> Arc<Self> {
        let stack = subject.start();
        let (mut strikes, mut outcomes) = (Vec::new(), Vec::new());
        let mut uncountable = BTreeSet::new();
        for phase in Phase::ALL {
            subject.configure(&stack, phase);
            stack.cloud().clear_calls();
            stack.run(&phase.command()).ok();
            strikes.push(Strike::all_in(stack.cloud(), Order::Free));
            uncountable.extend(surplus(&stack).into_keys());
            outcomes.push(Outcome::of(&stack));
        }
        Arc::new(Self {
            subject,
            strikes,
            outcomes,
            uncountable,
        })
    }
}

impl Cycle {
    pub fn new(reference: Arc<Reference>, strikes: [Option<Strike>; 3]) -> Self {
        Self { reference, strikes }
    }

    pub fn run(&self, tally: &Tally) {
        let stack = self.reference.subject.start();
        let mut is_renumbered = false;
        let mut domain: Option<String> = None;
        for (phase, strike) in Phase::ALL.into_iter().zip(&self.strikes) {
            let example = self.reference.subject.configure(&stack, phase);
            let name = self.name(phase, strike.as_ref());
            let watched = domain.take().filter(|_| phase == Phase::Update);
            let look = || watched.as_ref().map(|it| answer(stack.cloud(), it));
            let mut story = String::new();
            let answers = watching(look, || {
                story = match strike {
                    Some(strike) => self.converge(&stack, phase, strike, tally, &mut is_renumbered),
                    None => stack.run(&phase.command()).ok().to_string(),
                };
            });
            let require_none = |what: &str, problems: Vec<String>| {
                let problems = problems.join("\n");
                assert!(problems.is_empty(), "{name}: {what}:\n{problems}\n{story}");
            };

            let errors = answers.into_iter().flatten();
            let errors = errors.filter(|answer| !answer.starts_with("200"));
            require_none("viewers got errors", errors.collect());
            if let Some((example, release)) = example {
                let serving = example.serving();
                assert_eq!(serving, release, "{name}: what serves, after {story}");
                domain = Some(example.address()).filter(|it| !it.starts_with("arn:"));
            }
            if phase != Phase::Destroy {
                require_none("the plan is not empty", pending_changes(&stack));
            }
            let expected = &self.reference.outcomes[phase as usize];
            let outcome = Outcome::of(&stack);
            assert_eq!(
                outcome.served, expected.served,
                "{name}: what is served, after {story}"
            );
            // A twin is allowed, and would be in the way of every later comparison.
            let was_killed = strike.as_ref().is_some_and(|strike| strike.fault == KILL);
            if was_killed && has_nameless_twin(&stack, expected, &outcome) {
                return;
            }
            assert_eq!(
                outcome.census, expected.census,
                "{name}: objects in AWS, after {story}"
            );
            if !is_renumbered {
                let differences = expected.effect.differences(&outcome.effect);
                require_none("AWS differs from a run without faults", differences);
            }
        }
    }

    /// The run with the fault and, if that fails, the next. Gives what the first printed.
    fn converge(
        &self,
        stack: &Stack,
        phase: Phase,
        strike: &Strike,
        tally: &Tally,
        is_renumbered: &mut bool,
    ) -> String {
        let name = self.name(phase, Some(strike));
        let run = run_with_fault(stack, phase, strike);
        tally.add(strike.fate(&stack.cloud().calls()));
        stack.cloud().clear_faults();
        let has_failed = run.code != Some(0);
        assert!(
            !has_failed || strike.may_fail(),
            "{name}: a passing fault ended the run: {run}"
        );
        let is_kill = strike.fault == KILL;
        if !is_kill {
            let mut untrue = self.miscounted(stack);
            // Not `-refresh-only`, which would read data sources before what they depend on is made.
            if has_failed {
                untrue.extend(untrue_arguments(&stack.planned(&[])));
            }
            assert_eq!(
                untrue, [""; 0],
                "{name}: state is not what AWS holds, after {run}"
            );
        }
        if has_failed {
            // Making an object a second time uses up version numbers, which the reference has not.
            let instances = stack.instances();
            *is_renumbered |= is_kill || instances.values().any(|it| it["status"] == "tainted");
            let again = match is_kill {
                true => recover(stack, &phase.command()),
                false => stack.run(&phase.command()),
            };
            assert!(
                again.code == Some(0),
                "{name}: the next run failed: {again}\nafter {run}"
            );
        }
        run.to_string()
    }

    fn name(&self, phase: Phase, strike: Option<&Strike>) -> String {
        let strike = strike.map(|strike| format!("/{strike}"));
        let subject = self.reference.subject;
        format!("{subject}/{phase}{}", strike.unwrap_or_default())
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
        let is_function = |object: &audit::Object| object.kind == "aws_lambda_function";
        // A drain is so long that a certificate which nothing uses would expire.
        match audit::objects(cloud).iter().any(is_function) {
            true => cloud.drain_replicas(),
            false => cloud.advance(24 * 3600),
        }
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
            served: served(cloud),
        }
    }
}

fn run_with_fault(stack: &Stack, phase: Phase, strike: &Strike) -> Run {
    let cloud = stack.cloud();
    cloud.clear_calls();
    strike.inject(cloud);
    let mut running = match strike.fault.as_str() {
        KILL => start_doomed(stack, &phase.command()),
        _ => stack.start(&phase.command()),
    };
    if strike.breaks_off() {
        await_held_call(stack, &mut running);
        if strike.fault == STOP && !running.has_ended() {
            running.interrupt().wait_for("Interrupt received");
            cloud.clear_faults();
        } else {
            running.kill();
        }
    }
    running.finish()
}

/// Whether AWS holds one object too many, of a type that has no name or takes it from a prefix.
fn has_nameless_twin(stack: &Stack, expected: &Outcome, outcome: &Outcome) -> bool {
    let mut kinds = Vec::from(NAMELESS.map(str::to_owned));
    for (address, instance) in stack.instances() {
        let prefixes = ["bucket_prefix", "name_prefix", "statement_id_prefix"]
            .map(|it| &instance["attributes"][it]);
        if prefixes
            .iter()
            .any(|it| it.as_str().is_some_and(|it| !it.is_empty()))
        {
            kinds.push(type_of(&address).to_owned());
        }
    }
    kinds.into_iter().any(|kind| {
        let mut with_twin = expected.census.clone();
        *with_twin.entry(kind).or_default() += 1;
        with_twin == outcome.census
    })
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
        let struck = Phase::ALL.into_iter().zip(&self.strikes);
        let names = Vec::from_iter(struck.map(|(phase, it)| self.name(phase, it.as_ref())));
        out.write_str(&names.join(", then "))
    }
}
