//! What resource code is given for one call: its session, its deadline, and its say in state.

use std::any::Any;
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use serde::Serialize;
use serde::de::DeserializeOwned;
use tfplugin::{Call, Diagnostic, Field, Private};
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;

use crate::arn::Arn;
use crate::error::Error;
use crate::failure;
use crate::mark::Mark;
use crate::note::Note;
use crate::pacing::Pacing;
use crate::run::Run;
use crate::service::Service;
use crate::table::Table;
use crate::tags::Tagging;
use crate::trials::Trials;

/// Clones share everything but the region and the deadline.
#[derive(Clone)]
pub struct Context {
    pub session: Arc<Session>,
    pub call: Call,
    region: String,
    deadline: Instant,
    progress: Arc<Mutex<Progress>>,
}

/// What a provider block sets up for the life of the process.
pub struct Session {
    pub region: String,
    /// At plan time, where the region depends on a resource.
    pub is_region_unknown: bool,
    /// `None` where the user asked us not to look it up.
    pub account: Option<String>,
    /// The user or role that the credentials stand for, or empty with `account`.
    pub caller: String,
    pub settings: Settings,
    pub tagging: Tagging,
    /// Credentials, which no message may quote.
    pub secrets: Vec<String>,
    /// Cancelled by Ctrl-C. It ends waits, and never a call in flight.
    pub stop: CancellationToken,
    pub services: Vec<&'static Service>,
    /// The provider's own, from which it makes the SDK's clients.
    pub clients: Box<dyn Any + Send + Sync>,
    pub run: Run,
    pub memory: Memory,
}

pub struct Settings {
    pub blocked_deletes: BlockedDeletes,
    pub sweep: SweepScope,
    pub cleanup_role_arn: Option<String>,
    pub edge_code_check: EdgeCodeCheck,
    /// Whether a person runs the `awsedge` command, and no provider block applies.
    pub is_by_hand: bool,
    pub max_retries: u32,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum BlockedDeletes {
    Defer,
    Fail,
}

/// Which code is tried before viewers get it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum EdgeCodeCheck {
    Off,
    /// The kind that can be run without side effects.
    Functions,
    All,
}

/// Which marked objects an apply deletes. Each includes the one before it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum SweepScope {
    /// What this run marked.
    Run,
    /// What the stack let go of earlier, once a plan has named it.
    Stack,
    Account,
}

/// What the calls of one process share.
#[derive(Default)]
pub struct Memory {
    pub(crate) pacing: Pacing,
    pub(crate) trials: Trials,
    pub(crate) locks: Table<()>,
    pub(crate) recent: Table<Option<(Instant, Arc<dyn Any + Send + Sync>)>>,
    pub(crate) has_swept: AtomicBool,
}

/// What one call has learnt and done so far.
#[derive(Default)]
pub(crate) struct Progress {
    pub private: Private,
    pub secrets: Vec<String>,
    pub changes: Vec<&'static str>,
    pub is_committed: bool,
    pub has_own_timeout: bool,
    /// Whether AWS has accepted a request of this step. A "not found" after that is about something else.
    pub has_answer: bool,
    /// The deletion mark that a read came across.
    pub sighted: Option<Mark>,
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

    /// In the region that an ARN names, if it names one.
    pub fn at_home_of(&self, arn: &str) -> Self {
        let region = Arn::parse(arn).map(|arn| arn.region);
        self.in_region(region.filter(|it| !it.is_empty()).unwrap_or(&self.region))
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
        error.diagnostic(&self.secrets())
    }

    /// The end of what a user's code printed, indented, without this call's secrets or control characters.
    pub fn quote(&self, text: &str) -> String {
        failure::quote(text, &self.secrets())
    }

    fn secrets(&self) -> Vec<String> {
        [&self.progress().secrets[..], &self.session.secrets].concat()
    }

    /// Keeps values that came from AWS out of this call's errors.
    pub fn hide(&self, secrets: impl IntoIterator<Item = String>) {
        self.progress().secrets.extend(secrets);
    }

    /// In an update, the attributes that the plan changes or leaves unknown.
    pub fn changes(&self) -> Vec<&'static str> {
        self.progress().changes.clone()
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

    /// From here on, state follows the object being created or updated, even after an error or a panic.
    /// A create says so as soon as the object exists and holds what `read` needs.
    pub fn commit(&self) {
        self.progress().is_committed = true;
    }

    /// Takes [`Self::commit`] back: after a failure, state stays as it was.
    pub fn uncommit(&self) {
        self.progress().is_committed = false;
    }

    /// Whether this call has taken a deletion mark off its object.
    pub fn has_revived(&self) -> bool {
        self.progress().unmarked.is_some()
    }

    /// Whether the last apply left its work unfinished.
    pub fn is_resuming(&self) -> bool {
        self.progress().private.pending
    }

    /// In a read: plan an update that no attribute shows the need for. The type needs a volatile attribute.
    pub fn needs_apply(&self) {
        self.progress().private.pending = true;
    }

    /// A fact in private state. One that a plan sets reaches only that plan's apply.
    pub fn note<T: Serialize + DeserializeOwned>(&self, note: Note<T>) -> Option<T> {
        note.read(&self.progress().private)
    }

    pub fn set_note<T: Serialize + DeserializeOwned>(&self, note: Note<T>, value: Option<T>) {
        note.write(&mut self.progress().private, value);
    }

    /// Never hold it across an await.
    pub(crate) fn progress(&self) -> MutexGuard<'_, Progress> {
        self.progress.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
