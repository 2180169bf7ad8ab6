//! Faults that a test injects into API calls.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use tokio::sync::watch;

use crate::api::Request;
use crate::journal::FaultKind;
use crate::services::{Operation, Passing, SERVICES};

/// Which calls fail, and how. A filter that is left out matches every call.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Fault {
    pub kind: FaultKind,
    /// The service's name in IAM actions, such as `lambda`.
    pub service: Option<String>,
    /// Such as `CreateFunction`.
    pub operation: Option<String>,
    /// The region that the call is signed for.
    pub region: Option<String>,
    /// Only writes, or only reads.
    pub write: Option<bool>,
    /// Text that the decoded path must contain, such as a function's name.
    pub path: Option<String>,
    /// The first matching call to fail, counted from 1.
    pub nth: Option<u64>,
    /// How many calls fail. Without it: one if `nth` is given, else no limit.
    pub count: Option<u64>,
    /// The chance that a matching call fails, drawn from the seed.
    pub probability: Option<f64>,
    /// For `slow`: the delay in real seconds, 1 unless given. Clearing the faults ends it.
    pub seconds: Option<f64>,
    /// For `passing`: the error's name. It hits only the calls that can meet that error.
    pub error: Option<String>,
}

pub(crate) struct Faults {
    rules: Vec<Rule>,
    rng: fastrand::Rng,
    /// Tells the replies that are held back when the rules are cleared.
    cleared: watch::Sender<()>,
}

#[derive(Serialize)]
pub(crate) struct Rule {
    #[serde(flatten)]
    fault: Fault,
    matched: u64,
    fired: u64,
    /// How often it was due and had no effect.
    #[serde(skip)]
    missed: u64,
}

/// A fault that is due for a call.
pub(crate) struct Hit {
    pub kind: FaultKind,
    pub delay: f64,
    pub passing: Option<&'static Passing>,
    pub cleared: watch::Receiver<()>,
    rule: usize,
}

impl Fault {
    /// A fault that hits every call.
    pub fn new(kind: FaultKind) -> Self {
        Self {
            kind,
            service: None,
            operation: None,
            region: None,
            write: None,
            path: None,
            nth: None,
            count: None,
            probability: None,
            seconds: None,
            error: None,
        }
    }

    /// A fault that hits the next call of one operation.
    pub fn once(kind: FaultKind, operation: &str) -> Self {
        Self {
            operation: Some(operation.into()),
            count: Some(1),
            ..Self::new(kind)
        }
    }

    fn check(&self) -> Result<(), String> {
        let is_meant = |name| self.service.as_deref().is_none_or(|it| it == name);
        let services = Vec::from_iter(SERVICES.iter().filter(|it| is_meant(it.name())));
        if let (Some(service), []) = (&self.service, &services[..]) {
            let known = BTreeSet::from_iter(SERVICES.iter().map(|it| it.name()));
            let known = Vec::from_iter(known).join(", ");
            return Err(format!(
                "there is no service {service:?}. The services are: {known}"
            ));
        }
        if let Some(name) = &self.operation
            && services
                .iter()
                .all(|it| !it.model.operations.contains_key(name))
        {
            return Err(format!(
                "there is no operation {name:?}. GET /_sim/calls shows the operations' names"
            ));
        }
        if self
            .probability
            .is_some_and(|chance| !(0.0..=1.0).contains(&chance))
        {
            return Err("probability must be between 0 and 1".into());
        }
        if self
            .seconds
            .is_some_and(|seconds| !(0.0..=3600.0).contains(&seconds))
        {
            return Err("seconds must be between 0 and 3600".into());
        }
        if self.nth == Some(0) {
            return Err("nth counts from 1".into());
        }
        let is_met = |it: &Passing| {
            (self.operation.as_deref()).is_none_or(|name| it.operations.contains(&name))
        };
        let is_passing = self.kind == FaultKind::Passing;
        if is_passing != self.error.is_some() || is_passing && !self.passing().is_some_and(is_met) {
            return Err("kind=passing goes with error=NAME. GET /_sim/passing lists the errors, and the operations that can meet each".into());
        }
        Ok(())
    }

    fn passing(&self) -> Option<&'static Passing> {
        let mut all = SERVICES.iter().flat_map(|it| it.passing_errors());
        all.find(|it| Some(it.name) == self.error.as_deref())
    }

    fn matches(&self, service: &str, operation: &Operation, request: &Request) -> bool {
        self.service.as_deref().is_none_or(|name| name == service)
            && self
                .operation
                .as_deref()
                .is_none_or(|name| name == operation.name)
            && (self.region.as_ref()).is_none_or(|name| *name == request.caller.region)
            && self.write.is_none_or(|write| write == operation.write)
            && self
                .path
                .as_deref()
                .is_none_or(|text| crate::api::decode(&request.path).contains(text))
            && !(self.kind == FaultKind::Stale && operation.write)
            && (self.passing()).is_none_or(|it| it.operations.contains(&operation.name))
    }
}

impl Faults {
    pub fn new(seed: u64) -> Self {
        Self {
            rules: Vec::new(),
            cleared: watch::Sender::new(()),
            rng: fastrand::Rng::with_seed(seed),
        }
    }

    pub fn add(&mut self, fault: Fault) -> Result<(), String> {
        fault.check()?;
        self.rules.push(Rule {
            fault,
            matched: 0,
            fired: 0,
            missed: 0,
        });
        Ok(())
    }

    pub fn clear(&mut self) {
        self.rules.clear();
        self.cleared.send_replace(());
    }

    pub fn rules(&self) -> &[Rule] {
        &self.rules
    }

    pub fn has(&self, kind: FaultKind) -> bool {
        self.rules.iter().any(|rule| rule.fault.kind == kind)
    }

    /// The actions of which every call is denied, as by a policy.
    pub fn always_denied(&self, service: &str) -> Vec<String> {
        let faults = self.rules.iter().map(|rule| &rule.fault).filter(|fault| {
            fault.kind == FaultKind::Deny
                && fault.region.is_none()
                && (&fault.path, fault.nth, fault.count, fault.probability)
                    == (&None, None, None, None)
        });
        let operations = faults.filter_map(|fault| fault.operation.as_ref());
        operations.map(|name| format!("{service}:{name}")).collect()
    }

    pub fn chance(&mut self, probability: f64) -> bool {
        self.rng.f64() < probability
    }

    /// The fault that hits this call: the oldest that is due. Every rule counts the call.
    pub fn draw(&mut self, service: &str, operation: &Operation, request: &Request) -> Option<Hit> {
        let mut hit = None;
        for (at, rule) in self.rules.iter_mut().enumerate() {
            let fault = &rule.fault;
            if !fault.matches(service, operation, request) {
                continue;
            }
            rule.matched += 1;
            let limit = fault.count.or(fault.nth.map(|_| 1)).unwrap_or(u64::MAX);
            // A fault that names its calls does not move on to later ones.
            let spent = rule.fired + fault.nth.map_or(0, |_| rule.missed);
            let due = hit.is_none() && rule.matched >= fault.nth.unwrap_or(1) && spent < limit;
            if due && (fault.probability).is_none_or(|chance| self.rng.f64() < chance) {
                rule.fired += 1;
                hit = Some(Hit {
                    kind: fault.kind,
                    delay: fault.seconds.unwrap_or(1.0),
                    passing: fault.passing(),
                    cleared: self.cleared.subscribe(),
                    rule: at,
                });
            }
        }
        hit
    }

    /// Takes back the count of a hit that had no effect.
    pub fn missed(&mut self, hit: &Hit) {
        if let Some(rule) = self.rules.get_mut(hit.rule) {
            (rule.fired, rule.missed) = (rule.fired.saturating_sub(1), rule.missed + 1);
        }
    }
}
