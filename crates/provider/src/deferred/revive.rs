//! Taking a marked object back into use.
//!
//! A comment comes off under an ETag, which defeats a sweep that read it. A tag has no such guard. So a
//! sweep acts on a tag only within [`TAG_TRUSTED`] of reading it, and whoever takes one off outlasts that.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use tfplugin::Value;
use tokio::time::Instant;

use super::kinds::{Kind, Revival};
use super::{Deferrable, MARK_TAG, Remote};
use crate::prelude::*;
use crate::tags;

pub const TAG_TRUSTED: Duration = Duration::from_secs(2);
/// The excess is for a delete that is already on its way.
const TAG_OUTLASTED: Duration = Duration::from_secs(5);

/// For a create, given the id of an object that has the name it wants. Takes the mark off and gives the
/// object, or `None` if it is gone. An unmarked object is an error, as is one that has a `misfit`: a
/// sentence on why it cannot be given the new settings.
///
/// The caller commits at once, then gives the object its new settings.
pub async fn claim<T: Deferrable>(
    id: &str,
    misfit: Option<&str>,
    cx: &Context,
) -> Result<Option<Remote>> {
    Kind::of::<T>().claim(id, misfit, cx).await.found()
}

/// For the read of a type that is marked by tag and has no `tags_all` to show the mark.
pub fn notice_mark<T: Deferrable>(remote: &Remote, cx: &Context) {
    if Kind::of::<T>().marked_since(remote).is_some() {
        cx.needs_apply();
        warn_of_mark(cx);
    }
}

/// For the plan of an object that stays, and whose tags or comment would show a mark.
pub fn warn_if_marked(state: &Value, cx: &Context) {
    let comment = state.get("comment").as_str().unwrap_or_default();
    if !state.get(tags::ALL).get(MARK_TAG).is_null() || comment.contains(&format!("[{MARK_TAG} ")) {
        warn_of_mark(cx);
    }
}

/// The process that applies learns of the object only when its turn comes, which may be after the sweep.
fn warn_of_mark(cx: &Context) {
    if cx.session.settings.sweep_on_apply {
        cx.warn(
            "This object is marked for deletion",
            "The apply takes the mark off. Until then any sweep may delete the object, the one in that same \
             apply too. To be sure of keeping it, apply soon, with AWSEDGE_SWEEP_ON_APPLY=false.",
        );
    }
}

/// For the update that follows [`notice_mark`].
pub async fn unmark<T: Deferrable>(id: &str, cx: &Context) -> Result {
    let kind = Kind::of::<T>();
    let remote = kind.inspect(id, cx).await?;
    match kind.marked_since(&remote) {
        Some(_) => kind.unmark(&remote, cx).await,
        None => Ok(()),
    }
}

pub fn note_unmarked(cx: &Context) {
    cx.progress().unmarked = Some(Instant::now());
}

/// If a mark came off in this call, waits until no sweep can still act on it, and says so.
pub async fn outlast_sweeps(cx: &Context) -> Result<bool> {
    let Some(unmarked) = cx.progress().unmarked else {
        return Ok(false);
    };
    cx.sleep(
        TAG_OUTLASTED.saturating_sub(unmarked.elapsed()),
        "any sweep to pass",
    )
    .await?;
    Ok(true)
}

impl Kind {
    async fn claim(&self, id: &str, misfit: Option<&str>, cx: &Context) -> Result<Remote> {
        let has_tried = AtomicBool::new(false);
        let attempt = || async {
            let remote = self.inspect(id, cx).await?;
            if self.marked_since(&remote).is_some() {
                self.check_revival(&remote, misfit, cx).await?;
                has_tried.store(true, Ordering::Relaxed);
                self.unmark(&remote, cx).await?;
            } else if !has_tried.load(Ordering::Relaxed) {
                return Err(Error::taken(format!("the {}", self.describe(&remote)), id));
            }
            // Otherwise our own write took the mark off, and its reply was lost.
            Ok(remote)
        };
        let remote = cx.until_current(attempt).await?;
        cx.session
            .ledger
            .marked()
            .remove(&(self.type_name, id.to_owned()));
        (self.released)(&remote, cx).await;
        Ok(remote)
    }

    async fn check_revival(&self, remote: &Remote, misfit: Option<&str>, cx: &Context) -> Result {
        let is_ours = cx
            .session
            .ledger
            .marked()
            .contains(&(self.type_name, remote.id.clone()));
        if misfit.is_none() && (is_ours || self.revival == Revival::Anyone) {
            return Ok(());
        }
        let users = (self.users)(remote, cx).await?;
        let reason = match misfit {
            Some(misfit) => misfit,
            None if users.is_empty() => return Ok(()),
            None => "Taking it over would change what viewers get there.",
        };
        Err(Error::new(
            format!("The {} is waiting to be deleted", self.describe(remote)),
            format!(
                "{} {reason} Choose another name, with `lifecycle {{ create_before_destroy = true }}` if this \
                 replaces it. Or import it with the id \"{}\", and the next apply takes the deletion mark off.",
                self.why_held(Some(&users)),
                remote.id,
            ),
        ))
    }
}
