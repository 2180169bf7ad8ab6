//! One step, played again from its checkpoint, and what must hold after a fault in it.

use std::collections::BTreeMap;
use std::time::Duration;

use awsedge_rig::Cloud;
use awsedge_sim::Sim;
use tfplugin::Value;

use super::core::{self, Instance, Outcome, Provider, RUNTIME};
use super::record::Step;
use crate::truth::audit::{self, Claim};
use crate::truth::fault_matrix::NAMELESS;
use crate::truth::fault_matrix::served::served;
use crate::truth::fault_matrix::strike::{Fate, KILL, Order, Strike};
use crate::truth::recovery::import_id;

type Counts = BTreeMap<String, i64>;

/// The settings for what takes time to reach viewers.
const ROLLOUTS: [&str; 3] = [
    "distribution_deploy",
    "function_publish",
    "concurrency_warmup",
];
/// In simulated seconds: longer than any trial, and shorter than a replica's life.
const SLOW: f64 = 5e6;
/// Longer than anything takes by default.
const AN_HOUR: f64 = 3600.0;
const GLANCE: Duration = Duration::from_millis(10);

pub struct Trial<'a> {
    step: &'a Step,
    sweeps: bool,
    sim: Sim,
    cloud: Cloud,
    instance: Instance,
    /// Rollouts end only when the provider waits for them, so that a wait that it skips shows.
    is_slowed: bool,
}

/// What a step leaves without faults.
pub struct Reference {
    census: Counts,
    /// `None` for a type whose instances are not one object each.
    surplus: Option<i64>,
    served: Vec<String>,
}

impl<'a> Trial<'a> {
    pub fn start(step: &'a Step, sweeps: bool) -> Self {
        let (sim, cloud) = core::start_simulator();
        sim.restore(&step.before);
        Self {
            instance: step.instance.clone(),
            step,
            sweeps,
            sim,
            cloud,
            is_slowed: false,
        }
    }

    pub fn run_plainly(&mut self) -> (Reference, Vec<Strike>) {
        let before = self.surplus();
        assert_eq!(self.apply(None), Ok(()), "without faults");
        let order = if self.sweeps {
            Order::Timed
        } else {
            Order::Fixed
        };
        let strikes = Strike::all_in(&self.cloud, order);
        self.sim.advance(AN_HOUR);
        let reference = Reference {
            census: self.census(),
            surplus: Some(before).filter(|before| *before == self.surplus()),
            served: served(&self.cloud),
        };
        (reference, strikes)
    }

    pub fn check(mut self, strike: &Strike, reference: &Reference) -> Fate {
        let is_kill = strike.fault == KILL;
        if strike.breaks_off() {
            self.slow_down();
        }
        strike.inject(&self.cloud);
        let outcome = self.apply(Some(strike));
        let fate = strike.fate(&self.cloud.calls());
        self.sim.clear_faults();
        assert!(
            outcome.is_ok() || strike.may_fail(),
            "a passing fault gave {outcome:?}"
        );
        let after = format!("after {outcome:?}");
        if let Some(surplus) = reference.surplus.filter(|_| !is_kill) {
            assert_eq!(
                self.surplus(),
                surplus,
                "AWS's objects less state's, {after}"
            );
        }
        if outcome.is_err() || strike.breaks_off() {
            if !is_kill {
                assert_eq!(self.untrue_arguments(), [""; 0], "untrue in state, {after}");
            }
            let next = match is_kill {
                true => self.recover(),
                false => self.apply(None),
            };
            assert_eq!(next, Ok(()), "the next apply, {after}");
        }

        // A delete promises nothing about a deployment that it sets off elsewhere.
        let config = &self.step.config;
        let waits = !config.is_null() && *config.get("wait_for_deployment") != Value::Bool(false);
        self.sim.advance(if waits { AN_HOUR } else { SLOW });
        let mut census = self.census();
        assert_eq!(
            served(&self.cloud),
            reference.served,
            "what is served, {after}"
        );
        assert_eq!(self.pending().as_deref(), Ok(""), "the next plan, {after}");
        let kind = &self.instance.kind;
        if is_kill && self.is_nameless_create() && census.get(kind) > reference.census.get(kind) {
            *census.get_mut(kind).unwrap() -= 1;
        }
        assert_eq!(census, reference.census, "objects in AWS, {after}");
        fate
    }

    fn slow_down(&mut self) {
        for key in ROLLOUTS {
            self.sim.set(key, &SLOW.to_string()).unwrap();
        }
        self.is_slowed = true;
    }

    /// Applies as on a new runner, and does as it says about what the killed apply made.
    fn recover(&mut self) -> Outcome {
        let config = &self.step.config;
        let mut instance = self.instance.clone();
        let (outcome, said) = self.command(&mut instance, config, None);
        self.instance = instance;
        let Some(id) = import_id(&said) else {
            return outcome;
        };
        let kind = &self.instance.kind;
        let mut left =
            RUNTIME.block_on(async { self.provider().await?.import(kind, &id).await })?;
        if outcome.is_ok() {
            return self.command(&mut left, &Value::Null, None).0;
        }
        self.instance = left;
        self.apply(None)
    }

    fn apply(&mut self, strike: Option<&Strike>) -> Outcome {
        let mut instance = self.instance.clone();
        let (outcome, _) = self.command(&mut instance, &self.step.config, strike);
        self.instance = instance;
        outcome
    }

    /// One `terraform apply`, and what it said. The provider's runtime ends with it, as a process would.
    fn command(
        &self,
        instance: &mut Instance,
        config: &Value,
        strike: Option<&Strike>,
    ) -> (Outcome, String) {
        let (runtime, provider) = (core::runtime(), Provider::new());
        let work = async {
            let block = core::aimed(&self.step.provider_block, &self.sim, self.sweeps);
            provider.configure(block).await?;
            provider.apply(instance, config).await
        };
        let break_off = async {
            while !self.sim.calls().iter().any(|call| call.fault.is_some()) {
                tokio::time::sleep(GLANCE).await;
            }
            if strike.is_some_and(|strike| strike.fault == KILL) {
                return Err("killed".to_owned());
            }
            provider.stop().await;
            self.sim.clear_faults();
            std::future::pending().await
        };
        let outcome = runtime.block_on(async {
            tokio::select! {
                outcome = work => outcome,
                killed = break_off, if strike.is_some_and(Strike::breaks_off) => killed,
                never = self.end_awaited_rollouts(), if self.is_slowed => never,
            }
        });
        (outcome, provider.said.into_inner().unwrap())
    }

    /// The provider is waiting when it makes the same call for the third time since its last write.
    async fn end_awaited_rollouts(&self) -> Outcome {
        let mut known = self.sim.calls().len();
        let mut repeats = BTreeMap::new();
        loop {
            tokio::time::sleep(GLANCE).await;
            for call in self.sim.calls().into_iter().skip(known) {
                known += 1;
                let is_change = call.write && call.error.is_none();
                let count = repeats.entry((call.operation, call.path)).or_insert(0);
                *count += 1;
                if *count == 3 {
                    self.sim.advance(SLOW);
                }
                if *count == 3 || is_change {
                    repeats.clear();
                }
            }
        }
    }

    fn pending(&self) -> Outcome<String> {
        RUNTIME.block_on(async {
            let (provider, mut instance) = (self.provider().await?, self.instance.clone());
            let names = provider.pending(&mut instance, &self.step.config).await?;
            Ok(names.join(", "))
        })
    }

    async fn provider(&self) -> Outcome<Provider> {
        let provider = Provider::new();
        let block = core::aimed(&self.step.provider_block, &self.sim, false);
        provider.configure(block).await.map(|()| provider)
    }

    /// A prefix leaves the name to chance.
    fn is_nameless_create(&self) -> bool {
        let is_set = |name| !self.step.config.get(name).is_null();
        let is_nameless = NAMELESS.contains(&self.instance.kind.as_str())
            || is_set("name_prefix")
            || is_set("bucket_prefix")
            || is_set("statement_id_prefix");
        is_nameless && self.step.instance.value.is_null()
    }

    /// The configured arguments that a refresh corrects. A tainted instance is only there to be deleted.
    fn untrue_arguments(&self) -> Vec<&'static str> {
        let mut refreshed = self.instance.clone();
        let refresh = async { self.provider().await?.refresh(&mut refreshed).await };
        RUNTIME.block_on(refresh).unwrap();
        let is_given = |name: &&str| !self.step.config.get(name).is_zero();
        let untrue = self.instance.differing(&refreshed.value).filter(is_given);
        untrue.filter(|_| !self.instance.is_tainted).collect()
    }

    fn surplus(&self) -> i64 {
        let Instance { kind, value, .. } = &self.instance;
        let claim = (!value.is_null()).then(|| Claim {
            kind: kind.clone(),
            arn: value.get("arn").as_str().map(str::to_owned),
        });
        let surplus = audit::surplus(&audit::objects(&self.cloud), claim.as_slice());
        surplus.get(kind).copied().unwrap_or_default()
    }

    /// What is marked is on its way out.
    fn census(&self) -> Counts {
        audit::surplus(&audit::objects(&self.cloud), &[])
    }
}
