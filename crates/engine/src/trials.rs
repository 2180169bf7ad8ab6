//! What is known of the optional calls that the credentials allow.

use std::collections::BTreeSet;
use std::sync::{Mutex, MutexGuard, PoisonError};

use serde::{Deserialize, Serialize};

/// What this process has been allowed.
#[derive(Default)]
pub struct Trials {
    allowed: Mutex<BTreeSet<Request>>,
    pub one_at_a_time: tokio::sync::Mutex<()>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Subject {
    Present,
    /// A policy that goes by tags allows a read of an object, and denies it of one that is not there.
    Absent,
    /// Viewers could fail without the answer, which outranks a quiet audit log.
    Vital,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Request {
    pub caller: String,
    pub action: String,
    pub subject: Subject,
}

impl Trials {
    pub fn allowed(&self) -> MutexGuard<'_, BTreeSet<Request>> {
        self.allowed.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Request {
    /// Whether this denial means that `other` would be denied too.
    pub fn foretells(&self, other: &Self) -> bool {
        match self.subject {
            Subject::Present | Subject::Vital => self.action == other.action,
            Subject::Absent => other.subject == Subject::Absent,
        }
    }
}
