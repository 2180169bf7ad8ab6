//! What a record's create, update or delete may do to the sets that are there.

use std::time::Duration;

use engine::run;

use super::super::batch::Edit;
use super::super::listing::Hosted;
use super::super::name;
use super::super::set::{self, Key, Set, answers_alike, describe};
use super::super::writer::{Outcome, Receipt};
use super::super::zone::Zone;
use super::holders::{self, Attempt, BORROWED, Holders, Place};
use super::{CHANGED_OUTSIDE, Record, SUCCESSOR};
use crate::services::prelude::*;

/// How long a record waits for another of its stack to make way. Core does not order the two.
const WAY_CLEARS_WITHIN: Duration = Duration::from_secs(60);
/// How often the way may be found blocked anew, where others keep writing.
const MOST_ROUNDS: usize = 5;

impl Record {
    /// A create, or an update of `prior`.
    pub(super) async fn put(&mut self, prior: Option<&Self>, cx: &Context) -> Result<Written> {
        let zone = Hosted::get(&self.zone_id, cx).await?;
        zone.will_write();
        let new = self.to_set(&zone)?;
        let place = (zone.id.clone(), Key::of(&new));
        let mut edit = Edit {
            new: Some(new.clone()),
            ..Edit::default()
        };
        let old = prior.map(|prior| prior.to_set(&zone)).transpose()?;
        let stays = old.as_ref().is_some_and(|old| Key::of(old) == place.1);
        match old {
            Some(old) if stays => edit.over = vec![old, new.clone()],
            Some(old) => edit.old = release(old, &zone, cx).await,
            None => {}
        }
        let attempt = (!stays).then(|| Attempt::begin(&place, cx));
        if attempt.as_ref().is_some_and(|it| it.is_inherited) {
            edit.over.push(new.clone());
        }
        let written = self.write(edit, &new, stays, &zone, cx).await;
        let is_in_doubt = (written.as_ref()).is_err_and(|it| it.is_transient() || it.is_stop());
        let outcome = async {
            let (receipt, is_borrowed) = written?;
            if !stays {
                cx.set_note(BORROWED, is_borrowed.then_some(()));
            }
            cx.set_note(CHANGED_OUTSIDE, None);
            self.identify(&place.1);
            cx.commit();
            conclude(&receipt, cx).await
        };
        let outcome = outcome.await;
        if let Some(attempt) = attempt.filter(|_| !is_in_doubt) {
            attempt.end(cx);
        }
        outcome.map(|()| Written::Sent)
    }

    pub(super) async fn remove(&self, cx: &Context) -> Result {
        let zone = Hosted::get(&self.zone_id, cx).await?;
        zone.will_write();
        let old = self.to_set(&zone)?;
        let place = (zone.id.clone(), Key::of(&old));
        // ACM may look at any moment, so a proof stays for the replacement that follows.
        if set::is_proof(&old) && cx.note(SUCCESSOR) == Some(self.address()) {
            let is_borrowed = Holders::of(&place, cx).await.all_borrow() == Some(true);
            if !is_borrowed && !holders::is_written(&place, cx) {
                holders::hand_on(&place, cx);
            }
            return Ok(());
        }
        let Some(old) = release(old, &zone, cx).await else {
            return Ok(());
        };
        let edit = Edit {
            old: Some(old),
            ..Edit::default()
        };
        match zone.write(edit, Duration::ZERO, cx).await.or_gone()? {
            // The set is gone whether or not the wait ends, so state must not keep it.
            Outcome::Accepted(receipt) => {
                if let Err(error) = conclude(&receipt, cx).await {
                    let summary = format!("Name servers may still answer with the {}", place.1);
                    cx.warn(summary, error.to_string());
                }
                Ok(())
            }
            Outcome::Blocked(set) => Err(self.taken(&set, &zone)),
        }
    }

    /// Sends the edit, once it may replace or has outwaited what is in its way. Also says if the set is borrowed.
    async fn write(
        &self,
        mut edit: Edit,
        new: &Set,
        stays: bool,
        zone: &Hosted,
        cx: &Context,
    ) -> Result<(Receipt, bool)> {
        let (mut patience, mut is_borrowed, mut overwritten) = (Duration::ZERO, false, None);
        for _ in 0..MOST_ROUNDS {
            let held = match zone.write(edit.clone(), patience, cx).await? {
                Outcome::Blocked(held) => *held,
                Outcome::Accepted(receipt) => {
                    if let Some(set) = overwritten {
                        warn_of_overwrite(&set, cx);
                    }
                    return Ok((receipt, is_borrowed));
                }
            };
            let place: Place = (zone.id.clone(), Key::of(&held));
            let has_our_key = place.1 == Key::of(new);
            let is_alike = has_our_key && answers_alike(&held, new);
            let is_written = holders::is_written(&place, cx);
            let is_this_stacks = is_written || Holders::of(&place, cx).await.any();
            if is_alike && set::is_proof(new) {
                is_borrowed = holders::borrows(&place, cx).await;
            } else if is_alike && is_this_stacks {
                // The two resources share it from now on.
            } else if has_our_key && self.allow_overwrite == Some(true) {
                let is_expected = place.1.is_fixed_in(&zone.name) || (is_this_stacks && !stays);
                overwritten = (!is_expected).then(|| held.clone());
            } else if has_our_key && stays {
                return Err(changed_since_plan(&held));
            } else if is_this_stacks && patience.is_zero() && !(is_written && has_our_key) {
                patience = WAY_CLEARS_WITHIN;
                continue;
            } else if is_this_stacks {
                return Err(held_by_sibling(&held));
            } else {
                return Err(self.taken(&held, zone));
            }
            edit.over.push(held);
        }
        Err(Error::stale())
    }

    fn taken(&self, held: &Set, zone: &Hosted) -> Error {
        let key = Key::of(held);
        if key == self.key(zone) {
            return Error::taken(describe(held), self.address())
                .advise("To replace it with this one, set allow_overwrite = true.");
        }
        let detail = format!(
            "The zone has {}, and Route 53 cannot hold the {} beside it: a CNAME is alone at its name, and the \
             records of one name and type need one kind of routing, each with a place of its own. Delete it, \
             or change it in one step by importing it here with the id \"{}\".",
            describe(held),
            self.key(zone),
            super::address(
                &zone.id,
                &name::shown(&key.name),
                &key.kind,
                &key.identifier
            ),
        );
        Error::new("Another record is in the way", detail)
    }
}

/// The set that a resource lets go of, unless something else still needs it.
async fn release(old: Set, zone: &Hosted, cx: &Context) -> Option<Set> {
    let place = (zone.id.clone(), Key::of(&old));
    if place.1.is_fixed_in(&zone.name) {
        return None;
    }
    // When the whole stack goes, so do all who share a set. That spares reading the state.
    let all_go = run::is_destroy() && !run::is_targeted();
    let holders = match all_go && !set::is_proof(&old) {
        true => Holders::default(),
        false => Holders::of(&place, cx).await,
    };
    if !all_go && holders.outlast_one(&place, cx) {
        return None;
    }
    let is_borrowed = (holders.all_borrow()).unwrap_or_else(|| cx.note(BORROWED).is_some());
    // Left in a zone that goes too, it would only hold that up.
    if is_borrowed && !(all_go && cx.session.run.manages(Zone::SPEC.name, &zone.id).await) {
        cx.warn(
            format!("The {} stays in the zone", place.1),
            "It was there before this stack asked for it, so another certificate may need it to renew. \
             Delete it by hand if none does.",
        );
        return None;
    }
    Some(old)
}

async fn conclude(receipt: &Receipt, cx: &Context) -> Result {
    if let Some(left) = &receipt.left {
        let detail = format!(
            "Something else has written {}. That is not what the plan showed, so it is left in the zone, and \
             is no longer in state.",
            describe(left)
        );
        cx.warn("A record that changed was not deleted", detail);
    }
    receipt.until_in_sync(cx).await
}

fn warn_of_overwrite(set: &Set, cx: &Context) {
    let detail = format!(
        "The zone had {}. This stack did not write that, and allow_overwrite let it take the record over. If \
         another stack manages it too, each will undo the other.",
        describe(set)
    );
    cx.warn("A record was overwritten", detail);
}

fn changed_since_plan(held: &Set) -> Error {
    let detail = format!(
        "Something else has written {}. That is not what the plan showed, so it was not overwritten. Plan \
         again to see the change from these values.",
        describe(held)
    );
    Error::new("The record changed after the plan", detail)
}

fn held_by_sibling(held: &Set) -> Error {
    let detail = format!(
        "Another resource of this stack has {}, and Route 53 cannot hold both. Remove or change one of them. \
         If this one takes the other's place, say so with a moved block, and the change is one step.",
        describe(held)
    );
    Error::new("Two records of this stack conflict", detail)
}
