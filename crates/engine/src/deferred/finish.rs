//! The marked objects that an apply may delete: those that this run marked, those that its plan announced,
//! and with `sweep_on_apply = true` all that its stack does not hold.

use std::sync::atomic::Ordering;
use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::join_all;
use serde::{Deserialize, Serialize};

use super::sweep::{Claim, Fate, Marked, Outcome, Search, Sweep};
use super::{Deferrable, Key, lag};
use crate::context::{Context, SweepScope};
use crate::log;
use crate::mark::Mark;
use crate::run::Topic;

/// The most that a sweep may add to an apply, besides the wait in `lag`.
const BUDGET: Duration = Duration::from_secs(30);
/// How long a sweep within an apply retries failing calls.
const PATIENCE: Duration = Duration::from_secs(10);

/// Under any alias. The account tells apart two objects of one name.
const MARKED_BY_RUN: Topic<(Option<String>, Owed)> = Topic::of_run("marked");

/// A delete that waits.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Owed {
    #[serde(flatten)]
    pub key: Key,
    pub name: String,
    pub mark: Mark,
}

/// Finishes this run's deletes, after a change that let go of something.
pub async fn finish(cx: &Context) {
    finish_with(Vec::new(), cx).await;
}

/// Core gives no call at the end of an apply, so the first change of a process carries the account's sweep.
pub async fn sweep_once(cx: &Context) {
    let session = &cx.session;
    if session.settings.sweep == SweepScope::Account
        && !session.memory.has_swept.swap(true, Ordering::Relaxed)
    {
        finish(cx).await;
    }
}

/// The ids of the objects of one type that this run marked, and that are still there.
pub fn marked_by_run<T: Deferrable>(cx: &Context) -> Vec<String> {
    let keys = owed(cx).into_iter().map(|each| each.key);
    let of_type = keys.filter(|key| key.type_name == T::TYPE_NAME);
    of_type.map(|key| key.id).collect()
}

/// What this run marked in this account, oldest first.
pub(super) fn owed(cx: &Context) -> Vec<Owed> {
    let all = cx.session.run.notes.all(&MARKED_BY_RUN).into_iter();
    let ours = all.filter(|(account, _)| *account == cx.session.account);
    let mut owed = Vec::from_iter(ours.map(|(_, owed)| owed));
    owed.sort_by_key(|each| each.mark.since());
    owed
}

pub(super) fn is_own(mark: &Mark, cx: &Context) -> bool {
    owed(cx).iter().any(|each| each.mark == *mark)
}

pub(super) fn note_marked(key: Key, name: &str, mark: Mark, cx: &Context) {
    let name = name.to_owned();
    let fact = (cx.session.account.clone(), Owed { key, name, mark });
    cx.session.run.notes.add(&MARKED_BY_RUN, &fact);
}

pub(super) fn forget_marked(key: &Key, cx: &Context) {
    for each in owed(cx).into_iter().filter(|each| each.key == *key) {
        let fact = (cx.session.account.clone(), each);
        cx.session.run.notes.remove(&MARKED_BY_RUN, &fact);
    }
}

/// Gives what became of each object. It never fails the apply, and never holds it up for long.
pub(super) async fn finish_with(announced: Vec<Owed>, cx: &Context) -> Vec<Marked> {
    let (mut outcome, mut claimed) = (Outcome::default(), Vec::new());
    let work = async {
        let Ok(_turn) = cx.lock("the sweep").await else {
            return;
        };
        let (sweep, cx) = (Sweep::default(), &cx.within(PATIENCE));
        let own = owed(cx);
        let others = announced.into_iter().filter(|each| !own.contains(each));
        let claims = own.iter().map(|each| (each.clone(), Claim::Own));
        claimed.extend(claims.chain(others.map(|each| (each, Claim::UnlessHeld))));
        sweep.settle_all(claimed.clone(), &mut outcome, cx).await;
        if cx.session.settings.sweep == SweepScope::Account {
            let found = sweep.search(Search::Indexed, &mut outcome, cx).await;
            let others = found.into_iter().filter(|each| !own.contains(each));
            let claims = others.map(|each| (each, Claim::UnlessHeld));
            sweep.settle_all(claims.collect(), &mut outcome, cx).await;
        }
    };
    let bounded = tokio::time::timeout(BUDGET, work.boxed());
    if !matches!(
        cx.session.stop.run_until_cancelled(bounded).await,
        Some(Ok(()))
    ) {
        log::info("the sweep was cut short");
    }
    for problem in &outcome.problems {
        log::info(format_args!("not swept: {problem}"));
    }
    let waits = (outcome.marked.into_iter()).map(|each| lag::outlast(each, &claimed, cx));
    let waits = Vec::from_iter(waits);
    let marked = Vec::from_iter(join_all(waits).await.into_iter().flatten());
    report(&marked, cx);
    marked
}

fn report(marked: &[Marked], cx: &Context) {
    let mut deleted = Vec::new();
    for each in marked {
        match &each.fate {
            Fate::Deleted => deleted.push(format!("- {}", each.title())),
            Fate::Failed(why) => cx.warn(
                format!("Cannot finish deleting the {}", each.title()),
                format!("{why} It stays marked."),
            ),
            _ => {}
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
