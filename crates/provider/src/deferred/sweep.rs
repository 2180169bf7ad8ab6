//! Finishing deferred deletes, from the marks in AWS.

use std::sync::atomic::Ordering;
use std::time::Duration;

use futures_util::{FutureExt, StreamExt, stream};
use jiff::Timestamp;
use tokio::time::Instant;

use super::delete::is_refusal;
use super::kinds::{KINDS, Kind, Marking};
use super::revive::TAG_TRUSTED;
use super::{Remote, tag_index};
use crate::log;
use crate::prelude::*;

/// The most that a sweep may add to an apply.
const BUDGET: Duration = Duration::from_secs(30);
/// How long a sweep within an apply retries failing calls.
const PATIENCE: Duration = Duration::from_secs(10);
const PARALLEL_CALLS: usize = 4;
/// Reading a mark and deleting are tried this often to fit within the time that the mark is trusted.
const ATTEMPTS: usize = 4;

/// What to sweep.
#[derive(Default)]
pub struct Sweep {
    pub is_dry_run: bool,
    pub names: Option<glob::Pattern>,
}

#[derive(Default)]
pub struct Outcome {
    pub marked: Vec<Marked>,
    /// Why some types could not be searched.
    pub problems: Vec<String>,
}

pub struct Marked {
    pub type_name: &'static str,
    pub noun: &'static str,
    pub name: String,
    pub id: String,
    pub since: Timestamp,
    pub fate: Fate,
}

pub enum Fate {
    Deleted,
    /// In a dry run: no distribution uses it. Only a delete can tell whether AWS has let go.
    Unused,
    Held {
        distributions: Vec<String>,
        why: String,
    },
    Failed(String),
}

/// Sweeps, if this is the first change that the process applies.
pub async fn sweep_once(cx: &Context) {
    let session = &cx.session;
    if session.settings.sweep_on_apply && !session.ledger.has_swept.swap(true, Ordering::Relaxed) {
        finish(cx).await;
    }
}

/// For a distribution that has just let go of something, and is deployed or deleted.
pub async fn finish(cx: &Context) {
    _ = cx
        .shared("sweep", Instant::now(), within_apply(cx).map(Ok))
        .await;
}

/// Never fails the apply, and never holds it up for long.
async fn within_apply(cx: &Context) {
    let mut outcome = Outcome::default();
    let work = async {
        let (sweep, cx) = (Sweep::default(), cx.within(PATIENCE));
        let search = if cx.session.settings.sweep_on_apply {
            Search::Indexed
        } else {
            Search::Ledger
        };
        sweep.gather(search, &mut outcome, &cx).await;
    };
    let ended = cx
        .session
        .stop
        .run_until_cancelled(tokio::time::timeout(BUDGET, work.boxed()))
        .await;
    if !matches!(ended, Some(Ok(()))) {
        log::info("the sweep was cut short");
    }
    outcome
        .problems
        .iter()
        .for_each(|problem| log::info(format_args!("not swept: {problem}")));
    let mut deleted = Vec::new();
    for Marked {
        noun, name, fate, ..
    } in outcome.marked
    {
        match fate {
            Fate::Deleted => deleted.push(format!("- {noun} \"{name}\"")),
            Fate::Failed(why) => cx.warn(
                format!("Cannot finish deleting the {noun} \"{name}\""),
                format!("{why} It stays marked."),
            ),
            Fate::Unused | Fate::Held { .. } => {}
        }
    }
    if !deleted.is_empty() {
        let detail = format!(
            "These were marked for deletion, and are now gone:\n{}",
            deleted.join("\n")
        );
        cx.warn("Finished deferred deletes", detail);
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Search {
    Account,
    /// The account, at a cost that does not grow with its objects.
    Indexed,
    /// Only what this process marked.
    Ledger,
}

impl Sweep {
    pub(crate) async fn run(&self, cx: &Context) -> Outcome {
        let mut outcome = Outcome::default();
        self.gather(Search::Account, &mut outcome, cx).await;
        outcome
    }

    async fn gather(&self, search: Search, outcome: &mut Outcome, cx: &Context) {
        let kinds = KINDS
            .iter()
            .filter(|kind| kind.marking != Marking::Impossible);
        let searches: Vec<_> = kinds
            .map(|kind| async move { (kind, self.find(kind, search, cx).await) })
            .collect();
        // Searches overlap. Deletes keep the table's order.
        let found: Vec<_> = stream::iter(searches)
            .buffered(PARALLEL_CALLS)
            .collect()
            .await;
        for (kind, (remotes, problems)) in found {
            outcome.problems.extend(
                problems
                    .iter()
                    .map(|error| format!("{}: {error}", kind.type_name)),
            );
            for (remote, since) in remotes {
                let fate = match self.settle(kind, &remote, cx).await.found() {
                    Ok(fate) => fate.flatten(),
                    Err(error) => Some(Fate::Failed(error.to_string())),
                };
                outcome.marked.extend(fate.map(|fate| Marked {
                    type_name: kind.type_name,
                    noun: kind.noun,
                    name: remote.label().to_owned(),
                    id: remote.id,
                    since,
                    fate,
                }));
            }
        }
    }

    /// The marked objects of one type, and what went wrong in looking.
    async fn find(
        &self,
        kind: &Kind,
        search: Search,
        cx: &Context,
    ) -> (Vec<(Remote, Timestamp)>, Vec<Error>) {
        let (mut marked, mut problems) = (Vec::new(), Vec::new());
        // A listing may lag behind a mark that was only just written.
        let mut ids = BTreeSet::from_iter(cx.session.ledger.marked_here(kind.type_name));
        if search != Search::Ledger {
            let candidates = (kind.candidates)(cx)
                .await
                .map_err(|error| problems.push(error));
            let shows_mark = |remote: &Remote| {
                matches!(kind.marking, Marking::Comment(_)) || remote.tags.is_some()
            };
            let may_be_marked =
                |remote: &Remote| !shows_mark(remote) || kind.marked_since(remote).is_some();
            let wanted = |remote: &Remote| {
                self.names
                    .as_ref()
                    .is_none_or(|names| names.matches(remote.label()))
            };
            let mut candidates = candidates.unwrap_or_default();
            if search == Search::Indexed && kind.marking == Marking::CloudFrontTag {
                candidates = tag_index::narrow(candidates, cx).await;
            }
            let candidates = candidates.into_iter();
            ids.extend(
                candidates
                    .filter(|each| wanted(each) && may_be_marked(each))
                    .map(|each| each.id),
            );
        }
        let looks: Vec<_> = ids.iter().map(|id| kind.inspect(id, cx)).collect();
        let mut looks = stream::iter(looks).buffered(PARALLEL_CALLS);
        while let Some(look) = looks.next().await {
            match look.found() {
                Ok(remote) => marked
                    .extend(remote.and_then(|x| kind.marked_since(&x).map(|since| (x, since)))),
                Err(error) => problems.push(error),
            }
        }
        (marked, problems)
    }

    /// `None` if the mark has come off meanwhile.
    async fn settle(&self, kind: &Kind, remote: &Remote, cx: &Context) -> Result<Option<Fate>> {
        // AWS has the last word on use, so a failed lookup stops nothing.
        let users = (kind.users)(remote, cx).await.ok();
        let held = Fate::Held {
            why: kind.why_held(users.as_deref()),
            distributions: users.clone().unwrap_or_default(),
        };
        if users.is_some_and(|users| !users.is_empty()) || (kind.is_needed)(remote, cx).await? {
            return Ok(Some(held));
        }
        if self.is_dry_run {
            return Ok(Some(Fate::Unused));
        }
        match remove_if_marked(kind, &remote.id, cx).await {
            Err(error) if is_refusal(&error) => Ok(Some(held)),
            Err(error) => Err(error),
            Ok(false) => Ok(None),
            Ok(true) => {
                cx.session
                    .ledger
                    .marked()
                    .remove(&(kind.type_name, remote.id.clone()));
                (kind.released)(remote, cx).await;
                Ok(Some(Fate::Deleted))
            }
        }
    }
}

/// Says whether it deleted the object. No attempt is sent after the mark's trust has run out.
async fn remove_if_marked(kind: &Kind, id: &str, cx: &Context) -> Result<bool> {
    let mut has_tried = false;
    for _ in 0..ATTEMPTS {
        let trusted_until = Instant::now() + TAG_TRUSTED;
        let Some(remote) = kind.inspect(id, cx).await.found()? else {
            return Ok(has_tried);
        };
        if kind.marked_since(&remote).is_none() {
            return Ok(false);
        }
        has_tried = true;
        let removal = (kind.remove)(&remote, cx);
        tokio::select! {
            biased;
            () = tokio::time::sleep_until(trusted_until) => {}
            removed = removal, if Instant::now() < trusted_until => match removed.found() {
                Err(error) if error.is_stale() => {}
                other => return other.map(|_| true),
            }
        }
    }
    Err(Error::new(
        "AWS was too slow",
        "The mark could not be read and acted on in time. Sweep again.",
    ))
}
