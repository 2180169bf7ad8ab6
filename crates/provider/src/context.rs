//! What resource code is given for one call: its clients, its deadline, and its say in state.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use tfplugin::{Call, Diagnostic, Field, Private};
use tokio::time::Instant;

use crate::error::Error;
use crate::session::Session;

/// Clones share everything but the region and the deadline.
#[derive(Clone)]
pub struct Context {
    pub session: Arc<Session>,
    pub call: Call,
    region: String,
    deadline: Instant,
    progress: Arc<Mutex<Progress>>,
}

/// What one call has learnt and done so far.
#[derive(Default)]
pub struct Progress {
    pub private: Private,
    pub secrets: Vec<String>,
    /// The attributes that the plan changes.
    pub changes: Vec<&'static str>,
    pub is_committed: bool,
    pub is_read_back: bool,
    pub has_own_timeout: bool,
    /// When a deletion mark was last taken off.
    pub unmarked: Option<Instant>,
}

impl Context {
    pub fn new(session: Arc<Session>, call: Call, timeout: Duration) -> Self {
        Self {
            region: session.region.clone(),
            deadline: Instant::now() + timeout,
            progress: Arc::default(),
            session,
            call,
        }
    }

    pub fn region(&self) -> &str {
        &self.region
    }

    pub fn in_region(&self, region: &str) -> Self {
        Self {
            region: region.to_owned(),
            ..self.clone()
        }
    }

    pub fn deadline(&self) -> Instant {
        self.deadline
    }

    /// The same context with a deadline of its own, as for undoing work after a timeout.
    pub fn within(&self, timeout: Duration) -> Self {
        Self {
            deadline: Instant::now() + timeout,
            ..self.clone()
        }
    }

    /// Whether the user set this call's timeout in `timeouts`.
    pub fn has_own_timeout(&self) -> bool {
        self.progress().has_own_timeout
    }

    pub fn warn(&self, summary: impl Into<String>, detail: impl Into<String>) {
        self.report(Diagnostic::warning(summary, detail));
    }

    pub fn report(&self, diagnostic: Diagnostic) {
        self.call.report.add(diagnostic);
    }

    pub fn fail(&self, error: &Error) {
        self.report(self.explain(error));
    }

    /// The error for the user, without this call's secrets.
    pub fn explain(&self, error: &Error) -> Diagnostic {
        error.diagnostic(&[&self.progress().secrets[..], &self.session.secrets].concat())
    }

    /// In an update, whether the plan changes this attribute or leaves it unknown.
    pub fn changed<R, T>(&self, field: Field<R, T>) -> bool {
        self.progress().changes.contains(&field.name)
    }

    /// Whether this is an update, and its plan leaves this attribute as it is.
    pub fn update_leaves<R, T>(&self, field: Field<R, T>) -> bool {
        let changes = &self.progress().changes;
        !changes.is_empty() && !changes.contains(&field.name)
    }

    /// From here on, state follows the object being created or updated, even if the apply fails.
    /// A create says so as soon as the object exists and holds what `read` needs.
    pub fn commit(&self) {
        self.progress().is_committed = true;
    }

    /// Takes [`Self::commit`] back: after a failure, state stays as it was.
    pub fn uncommit(&self) {
        self.progress().is_committed = false;
    }

    /// The object already holds all that `read` would give, from AWS's own reply.
    pub fn skip_read_back(&self) {
        self.progress().is_read_back = true;
    }

    /// Whether the last apply left its work unfinished.
    pub fn is_resuming(&self) -> bool {
        self.progress().private.pending
    }

    /// In a read: plan an update that no attribute shows the need for. The type needs a volatile attribute.
    pub fn needs_apply(&self) {
        self.progress().private.pending = true;
    }

    /// A fact kept in private state. A read or an apply can set one, and a plan cannot.
    pub fn note(&self, name: &str) -> Option<String> {
        self.progress().private.notes.get(name).cloned()
    }

    pub fn set_note(&self, name: &str, value: Option<String>) {
        let notes = &mut self.progress().private.notes;
        match value {
            Some(value) => notes.insert(name.to_owned(), value),
            None => notes.remove(name),
        };
    }

    /// For `lifecycle` and `deferred`. Never hold it across an await.
    pub fn progress(&self) -> MutexGuard<'_, Progress> {
        self.progress.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
