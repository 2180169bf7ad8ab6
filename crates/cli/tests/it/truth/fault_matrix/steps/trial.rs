//! One step, played again from its checkpoint, and what must hold after a fault in it.

use std::collections::BTreeMap;
use std::time::Duration;

use awsedge_rig::Cloud;
use awsedge_sim::Sim;

use super::core::{self, Instance, Outcome, Provider, RUNTIME};
use super::record::Step;
use crate::truth::audit::{self, Claim};
use crate::truth::fault_matrix::{STOP, Strike};

type Counts = BTreeMap<String, i64>;

pub struct Trial<'a> {
    step: &'a Step,
    sweeps: bool,
    sim: Sim,
    pub cloud: Cloud,
    instance: Instance,
}

/// What a step leaves without faults.
pub struct Reference {
    census: Counts,
    /// `None` for a type whose instances are not one object each.
    surplus: Option<i64>,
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
        }
    }

    pub fn run_plainly(&mut self) -> Reference {
        let before = self.surplus();
        assert_eq!(self.apply(false), Ok(()), "without faults");
        Reference {
            census: self.census(),
            surplus: Some(before).filter(|before| *before == self.surplus()),
        }
    }

    /// Says whether the fault met its call.
    pub fn check(mut self, strike: &Strike, reference: &Reference) -> bool {
        strike.inject(&self.cloud, 0.1);
        let outcome = self.apply(strike.fault == STOP);
        let has_struck = self.has_struck();
        self.sim.clear_faults();
        if let Some(surplus) = reference.surplus {
            assert_eq!(
                self.surplus(),
                surplus,
                "AWS's objects less state's, after {outcome:?}"
            );
        }
        // An invocation that may have run is never repeated.
        let may_fail = ["deny", STOP].contains(&strike.fault) || strike.operation == "Invoke";
        assert!(
            outcome.is_ok() || may_fail,
            "a passing fault gave {outcome:?}"
        );
        if outcome.is_err() || strike.fault == STOP {
            assert_eq!(
                self.untrue_arguments(),
                [""; 0],
                "untrue in state, after {outcome:?}"
            );
            assert_eq!(
                self.apply(false),
                Ok(()),
                "the next apply, after {outcome:?}"
            );
        }
        let pending = RUNTIME.block_on(async {
            let provider = self.provider().await?;
            let pending = provider
                .pending(&mut self.instance, &self.step.config)
                .await;
            pending.map(|names| names.join(", "))
        });
        assert_eq!(
            pending.as_deref(),
            Ok(""),
            "the next plan, after {outcome:?}"
        );
        assert_eq!(
            self.census(),
            reference.census,
            "objects in AWS, after {outcome:?}"
        );
        has_struck
    }

    fn apply(&mut self, is_stopped: bool) -> Outcome {
        let (provider, mut instance) = (Provider::new(), self.instance.clone());
        let work = async {
            let block = core::aimed(&self.step.provider_block, &self.sim, self.sweeps);
            provider.configure(block).await?;
            provider.apply(&mut instance, &self.step.config).await
        };
        let stop = async {
            while !self.has_struck() {
                tokio::time::sleep(Duration::from_millis(20)).await;
            }
            provider.stop().await;
            std::future::pending().await
        };
        let outcome = RUNTIME.block_on(async {
            tokio::select! {
                outcome = work => outcome,
                never = stop, if is_stopped => never,
            }
        });
        self.instance = instance;
        outcome
    }

    async fn provider(&self) -> Outcome<Provider> {
        let provider = Provider::new();
        let block = core::aimed(&self.step.provider_block, &self.sim, false);
        provider.configure(block).await.map(|()| provider)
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

    fn has_struck(&self) -> bool {
        self.sim.calls().iter().any(|call| call.fault.is_some())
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
