//! Faults that a test injects into API calls.

use serde::{Deserialize, Serialize};

use crate::api::{Operation, Request, Service};

/// Which calls fail, and how. A filter that is left out matches every call.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Fault {
    pub kind: FaultKind,
    /// The service's name in IAM actions, such as `lambda`.
    pub service: Option<String>,
    /// Such as `CreateFunction`.
    pub operation: Option<String>,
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
    /// For `slow`: the delay in real seconds, 1 unless given.
    pub seconds: Option<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FaultKind {
    Throttle,
    /// A 5xx, with no effect.
    Error,
    /// The call takes effect, and is answered with a 5xx.
    ErrorAfter,
    Deny,
    /// The connection closes before the call takes effect.
    DropBefore,
    /// The call takes effect, and the connection closes with no reply.
    DropAfter,
    /// The call takes effect at once, and its reply is held back.
    Slow,
    /// A read is answered as it would have been before the service's last write.
    Stale,
}

pub(crate) struct Faults {
    rules: Vec<Rule>,
    rng: fastrand::Rng,
}

#[derive(Serialize)]
pub(crate) struct Rule {
    #[serde(flatten)]
    fault: Fault,
    matched: u64,
    fired: u64,
}

impl Fault {
    /// A fault that hits every call.
    pub fn new(kind: FaultKind) -> Self {
        Self {
            kind,
            service: None,
            operation: None,
            write: None,
            path: None,
            nth: None,
            count: None,
            probability: None,
            seconds: None,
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

    pub(crate) fn check(&self) -> Result<(), String> {
        if let Some(service) = self
            .service
            .as_deref()
            .filter(|name| Service::named(name).is_none())
        {
            let known = Service::ALL.map(Service::name).join(", ");
            return Err(format!(
                "there is no service {service:?}. The services are: {known}"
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
        Ok(())
    }

    fn matches(&self, service: Service, operation: &Operation, request: &Request) -> bool {
        self.service
            .as_deref()
            .is_none_or(|name| name == service.name())
            && self
                .operation
                .as_deref()
                .is_none_or(|name| name == operation.name)
            && self.write.is_none_or(|write| write == operation.write)
            && self
                .path
                .as_deref()
                .is_none_or(|text| crate::api::decode(&request.path).contains(text))
            && !(self.kind == FaultKind::Stale && operation.write)
    }
}

impl Faults {
    pub fn new(seed: u64) -> Self {
        Self {
            rules: Vec::new(),
            rng: fastrand::Rng::with_seed(seed),
        }
    }

    pub fn add(&mut self, fault: Fault) {
        self.rules.push(Rule {
            fault,
            matched: 0,
            fired: 0,
        });
    }

    pub fn clear(&mut self) {
        self.rules.clear();
    }

    pub fn rules(&self) -> &[Rule] {
        &self.rules
    }

    pub fn has(&self, kind: FaultKind) -> bool {
        self.rules.iter().any(|rule| rule.fault.kind == kind)
    }

    /// Whether every call of this operation is denied, as by a policy.
    pub fn always_deny(&self, operation: &str) -> bool {
        self.rules.iter().any(|Rule { fault, .. }| {
            fault.kind == FaultKind::Deny
                && fault.operation.as_deref() == Some(operation)
                && (&fault.path, fault.nth, fault.count, fault.probability)
                    == (&None, None, None, None)
        })
    }

    pub fn chance(&mut self, probability: f64) -> bool {
        self.rng.f64() < probability
    }

    /// The fault that hits this call: the oldest that is due. Every rule counts the call.
    pub fn draw(
        &mut self,
        service: Service,
        operation: &Operation,
        request: &Request,
    ) -> Option<Fault> {
        let mut hit = None;
        for Rule {
            fault,
            matched,
            fired,
        } in &mut self.rules
        {
            if !fault.matches(service, operation, request) {
                continue;
            }
            *matched += 1;
            let limit = fault.count.or(fault.nth.map(|_| 1)).unwrap_or(u64::MAX);
            let due = hit.is_none() && *matched >= fault.nth.unwrap_or(1) && *fired < limit;
            if due
                && fault
                    .probability
                    .is_none_or(|chance| self.rng.f64() < chance)
            {
                *fired += 1;
                hit = Some(fault.clone());
            }
        }
        hit
    }
}
