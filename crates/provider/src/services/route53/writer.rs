//! Writing a zone's records. Each edit joins a queue, and whichever gets the turn sends all that wait.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use aws_sdk_route53::types as aws;
use engine::run::Topic;
use tokio::sync::OnceCell;
use tokio::time::Instant;

use super::api::until_in_sync;
use super::batch::{Batch, Edit, Verdict};
use super::listing::Hosted;
use super::set::{Key, Set, Size};
use crate::services::prelude::*;

/// The sets that this run wrote, each with its zone. It deletes none of them: another resource wants it.
pub const WRITTEN: Topic<(String, Key)> = Topic::of_run("records-written");

/// Core starts the changes that are ready within moments of each other.
const GATHERING: Duration = Duration::from_millis(40);
const BLOCKED_PAUSE: Duration = Duration::from_secs(1);

#[derive(Default)]
pub struct Queue {
    jobs: Mutex<BTreeMap<usize, Job>>,
    tickets: AtomicUsize,
    turn: tokio::sync::Mutex<()>,
}

#[derive(Clone)]
pub enum Outcome {
    Accepted(Receipt),
    Blocked(Box<Set>),
}

#[derive(Clone)]
pub struct Receipt {
    /// The old set, if it was left alone for holding other values by now.
    pub left: Option<Box<Set>>,
    /// `None` if there was nothing to do.
    change: Option<Arc<Change>>,
}

struct Change {
    info: Option<aws::ChangeInfo>,
    /// One wait serves the whole batch.
    in_sync: OnceCell<()>,
}

struct Job {
    edit: Edit,
    /// The most edits that it goes with. Each refusal halves it, until the bad one is alone.
    company: usize,
    /// The last one. A blocked job is judged again with each batch, which may clear its way.
    outcome: Option<Result<Outcome>>,
}

impl Hosted {
    /// Gives up on an edit that is still blocked after `patience`.
    pub async fn write(&self, edit: Edit, patience: Duration, cx: &Context) -> Result<Outcome> {
        self.will_write();
        let (queue, until) = (&self.queue, (Instant::now() + patience).min(cx.deadline()));
        let ticket = queue.tickets.fetch_add(1, Relaxed);
        let job = Job {
            edit,
            company: usize::MAX,
            outcome: None,
        };
        queue.jobs().insert(ticket, job);
        let mut paused = cx.sleep(GATHERING, "other records").await;
        loop {
            // Ctrl-C does not end this wait, since the batch under way may hold this edit.
            let turn = queue.turn.lock().await;
            let is_open = queue.jobs()[&ticket].is_open();
            if is_open && paused.is_ok() {
                self.send_with(ticket, cx).await;
            }
            let outcome = queue.jobs()[&ticket].outcome.clone();
            let last = match (outcome, &paused) {
                (Some(done @ (Ok(Outcome::Accepted(_)) | Err(_))), _) => Some(done),
                (_, Err(stop)) => Some(Err(stop.clone())),
                (Some(blocked), _) => Some(blocked).filter(|_| Instant::now() >= until),
                (None, _) => continue,
            };
            if let Some(outcome) = last {
                queue.jobs().remove(&ticket);
                return outcome;
            }
            drop(turn);
            paused = cx.sleep(BLOCKED_PAUSE, "another record to go").await;
        }
    }

    /// Sends these changes, and says whether that took more than one attempt.
    pub async fn send(
        &self,
        changes: Vec<aws::Change>,
        cx: &Context,
    ) -> (Result<Option<aws::ChangeInfo>>, bool) {
        let batch = aws::ChangeBatch::builder().comment("Managed by Terraform");
        let request = cx.route53().change_resource_record_sets();
        let request = match batch.set_changes(Some(changes)).build() {
            Ok(batch) => request.hosted_zone_id(&self.id).change_batch(batch),
            Err(error) => return (Err(error.into()), false),
        };
        let attempts = AtomicUsize::new(0);
        let send = || {
            attempts.fetch_add(1, Relaxed);
            request.clone().send()
        };
        let reply = cx.call(send).await;
        (reply.map(|it| it.change_info), attempts.load(Relaxed) > 1)
    }

    /// One batch, with the job `ticket` and those that can go with it.
    async fn send_with(&self, ticket: usize, cx: &Context) {
        let (queue, notes) = (&self.queue, &cx.session.run.notes);
        let (tickets, mut edits) = queue.company_of(ticket);
        let sets = edits.iter().flat_map(|it| it.old.iter().chain(&it.new));
        let names = BTreeSet::from_iter(sets.map(|set| Key::of(set).name));
        let batch = self.look(&names, cx).await.and_then(|held| {
            for edit in &mut edits {
                (edit.old).take_if(|old| notes.has(&WRITTEN, &(self.id.clone(), Key::of(old))));
            }
            Batch::of(&edits, &held)
        });
        let Batch { verdicts, changes } = match batch {
            Ok(batch) => batch,
            // The others try for themselves, each within its own timeout.
            Err(error) => return queue.with(ticket, |job| job.outcome = Some(Err(error))),
        };
        let (mut sent, mut was_repeated) = (Ok(None), false);
        if !changes.is_empty() {
            let reply;
            (reply, was_repeated) = self.send(changes, cx).await;
            let in_sync = OnceCell::new();
            sent = reply.map(|info| Some(Arc::new(Change { info, in_sync })));
        }
        let count = (verdicts.iter().filter(|it| matches!(it, Verdict::Goes(_)))).count();
        for (ticket, verdict) in tickets.into_iter().zip(verdicts) {
            queue.with(ticket, |job| match (verdict, &sent) {
                (Verdict::Blocked(set), _) => job.outcome = Some(Ok(Outcome::Blocked(set))),
                (Verdict::Goes(left), Ok(change)) => {
                    if let Some(new) = &job.edit.new {
                        notes.add(&WRITTEN, &(self.id.clone(), Key::of(new)));
                    }
                    let change = change.clone();
                    job.outcome = Some(Ok(Outcome::Accepted(Receipt { left, change })));
                }
                (Verdict::Goes(_), Err(error)) => {
                    // The way was clear, so the new set is from an attempt whose reply was lost.
                    (job.edit.over).extend(job.edit.new.clone().filter(|_| was_repeated));
                    job.refuse(error, count);
                }
            });
        }
    }
}

impl Receipt {
    pub async fn until_in_sync(&self, cx: &Context) -> Result {
        if let Some(change) = &self.change {
            let wait = || until_in_sync(change.info.as_ref(), cx);
            change.in_sync.get_or_try_init(wait).await?;
        }
        Ok(())
    }
}

impl Queue {
    fn jobs(&self) -> MutexGuard<'_, BTreeMap<usize, Job>> {
        self.jobs.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn with(&self, ticket: usize, change: impl FnOnce(&mut Job)) {
        if let Some(job) = self.jobs().get_mut(&ticket) {
            change(job);
        }
    }

    /// The job `first`, and the others that fit in its batch.
    fn company_of(&self, first: usize) -> (Vec<usize>, Vec<Edit>) {
        let jobs = self.jobs();
        let company = jobs[&first].company;
        let others = (jobs.iter())
            .filter(|(ticket, job)| **ticket != first && job.is_open() && job.company >= company);
        let (mut size, mut keys) = (Size::default(), BTreeSet::new());
        let mut fits = |Edit { old, new, .. }: &Edit| {
            // A new set counts twice, as an UPSERT does.
            let sets = old.iter().chain(new).chain(new);
            new.iter().all(|set| keys.insert(Key::of(set)))
                && sets.map(|set| size.admits(set)).last() != Some(false)
        };
        (std::iter::once((&first, &jobs[&first])).chain(others))
            .filter(|(ticket, job)| fits(&job.edit) || **ticket == first)
            .take(company)
            .map(|(ticket, job)| (*ticket, job.edit.clone()))
            .unzip()
    }
}

impl Job {
    fn is_open(&self) -> bool {
        matches!(self.outcome, None | Some(Ok(Outcome::Blocked(_))))
    }

    /// After an error for a batch of `count` edits.
    fn refuse(&mut self, error: &Error, count: usize) {
        let may_be_anothers = count > 1 && !error.is_transient() && !error.is_stop();
        // The zone may have changed since it was read, even by an attempt of this very batch.
        let may_be_outdated = self.company == usize::MAX && error.is("InvalidChangeBatch");
        self.company = count.div_ceil(2);
        self.outcome = (!may_be_anothers && !may_be_outdated).then(|| Err(error.clone()));
    }
}
