//! The log of API calls, and of when each change became live.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use serde::{Deserialize, Serialize};

/// Older entries are forgotten, so that a simulator left running does not grow.
const CAPACITY: usize = 100_000;
/// No policy has room for more under one action.
const MAX_RESOURCES: usize = 500;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Call {
    /// Simulated seconds since 1970.
    pub time: f64,
    /// Real seconds since 1970.
    pub real_time: f64,
    pub service: String,
    pub operation: String,
    pub write: bool,
    pub account: String,
    pub region: String,
    pub access_key: String,
    pub user_agent: String,
    /// Decoded, with the query but for a presigned URL's credentials.
    pub path: String,
    /// The outcome, even if a fault kept it from the client; 0 if the call was dropped unread.
    pub status: u16,
    pub error: Option<String>,
    /// The fault that hit the call, if it took effect.
    pub fault: Option<FaultKind>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Change {
    /// Simulated seconds since 1970.
    pub time: f64,
    /// Real seconds since 1970. Meaningful only if the clock was not advanced meanwhile.
    pub real_time: f64,
    pub arn: String,
    /// Such as `deployed` or `active`.
    pub event: String,
}

#[derive(Default)]
pub(crate) struct Journal {
    calls: VecDeque<Call>,
    changes: VecDeque<Change>,
    /// The resources on which each action was needed.
    needs: BTreeMap<String, BTreeSet<String>>,
}

impl Journal {
    pub fn call(&mut self, call: Call) {
        push(&mut self.calls, call);
    }

    pub fn change(&mut self, change: Change) {
        push(&mut self.changes, change);
    }

    pub fn need(&mut self, action: &str, resource: &str) {
        let resources = self.needs.entry(action.into()).or_default();
        resources.insert(resource.into());
        if resources.len() > MAX_RESOURCES {
            *resources = ["*".into()].into();
        }
    }

    pub fn needs(&self) -> &BTreeMap<String, BTreeSet<String>> {
        &self.needs
    }

    pub fn calls(&self) -> impl Iterator<Item = &Call> {
        self.calls.iter()
    }

    pub fn changes(&self) -> Vec<Change> {
        let mut changes = Vec::from(self.changes.clone());
        changes.sort_by(|a, b| a.time.total_cmp(&b.time));
        changes
    }

    pub fn clear(&mut self) {
        *self = Self::default();
    }
}

fn push<T>(entries: &mut VecDeque<T>, entry: T) {
    if entries.len() == CAPACITY {
        entries.pop_front();
    }
    entries.push_back(entry);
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
    /// The credentials are unknown, as in a region that the account has not opted in to.
    Disabled,
    /// The connection closes before the call takes effect.
    DropBefore,
    /// The call takes effect, and the connection closes with no reply.
    DropAfter,
    /// The call takes effect at once, and its reply is held back.
    Slow,
    /// A read is answered as it would have been before the service's last write.
    Stale,
    /// One of the errors that a service gives for a while, such as while IAM spreads a new role.
    Passing,
}
