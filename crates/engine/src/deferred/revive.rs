//! A create that meets a marked object of its name.
//!
//! A comment comes off under an ETag, which defeats a sweep that read it. A tag has no such guard. So a
//! sweep acts on a tag only within [`TAG_TRUSTED`] of reading it, and whoever takes one off outlasts that.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use futures_util::FutureExt;

use super::kind::Kind;
use super::{Deferrable, Pending, Remote, finish};
use crate::context::Context;
use crate::error::{Error, Found, Result};
use crate::mark::Mark;

pub const TAG_TRUSTED: Duration = Duration::from_secs(2);
/// The excess is for a delete that is already on its way.
const TAG_OUTLASTED: Duration = Duration::from_secs(5);

/// What new settings would do to a marked object.
#[derive(Clone, Copy, PartialEq)]
pub enum Fit {
    /// Whatever uses it would serve what it serves now.
    Same,
    Differs,
    /// What it serves is not among its settings, so only the stack whose distributions use it may have it.
    Unknown,
    /// It cannot be given them. A sentence says why.
    Impossible(&'static str),
}

impl Fit {
    pub fn same_if(is_same: bool) -> Self {
        if is_same { Self::Same } else { Self::Differs }
    }
}

/// For a create, given the id of an object that has the name it wants. Takes the mark off and gives the
/// object, or `None` if the name is free after all. An unmarked object is an error, as is one whose
/// distributions would serve something else.
///
/// The caller commits at once, then makes the object what a create would have made.
pub async fn claim<T: Deferrable>(wanted: &T, id: &str, cx: &Context) -> Result<Option<Remote>> {
    let fit = |marked: Remote| async move { wanted.fit(&marked, cx).await }.boxed();
    Ok(Kind::of::<T>().claim(id, &fit, cx).await.found()?.flatten())
}

/// As [`claim`], but the mark stays on: for a type that first makes the object new, and then claims it.
pub async fn may_claim<T: Deferrable>(wanted: &T, id: &str, cx: &Context) -> Result<bool> {
    let kind = Kind::of::<T>();
    let attempt = || async {
        let remote = kind.inspect(id, cx).await?;
        let taken = || Error::taken(format!("the {}", kind.describe(&remote)), id);
        let mark = kind.mark_on(&remote).ok_or_else(taken)?;
        let fit = wanted.fit(&remote, cx).await?;
        kind.make_way(&remote, &mark, fit, cx).await
    };
    Ok(cx.until_current(attempt).await.found()? == Some(true))
}

/// If a mark came off in this call, waits until no sweep can still act on it, and says so.
pub async fn outlast_sweeps(cx: &Context) -> Result<bool> {
    let Some(unmarked) = cx.progress().unmarked else {
        return Ok(false);
    };
    let left = TAG_OUTLASTED.saturating_sub(unmarked.elapsed());
    cx.sleep(left, "any sweep to pass").await?;
    Ok(true)
}

impl Kind {
    async fn claim<'a>(
        &self,
        id: &str,
        fit: &(dyn Fn(Remote) -> Pending<'a, Fit> + Sync),
        cx: &Context,
    ) -> Result<Option<Remote>> {
        let has_tried = AtomicBool::new(false);
        let attempt = || async {
            let remote = self.inspect(id, cx).await?;
            match self.mark_on(&remote) {
                Some(mark) => {
                    let fit = fit(remote.clone()).await?;
                    if !self.make_way(&remote, &mark, fit, cx).await? {
                        return Ok(None);
                    }
                    has_tried.store(true, Ordering::Relaxed);
                    self.unmark(&remote, cx).await?;
                }
                // Our own write took the mark off, and its reply was lost.
                None if has_tried.load(Ordering::Relaxed) => {}
                None => return Err(Error::taken(format!("the {}", self.describe(&remote)), id)),
            }
            Ok(Some(remote))
        };
        let revived = cx.until_current(attempt).await?;
        if let Some(remote) = &revived {
            finish::forget_marked(&self.key_of(remote), cx);
            (self.released)(remote, cx).await;
        }
        Ok(revived)
    }

    /// Says whether the object may be revived. If not, it has been deleted to free its name.
    async fn make_way(&self, remote: &Remote, mark: &Mark, fit: Fit, cx: &Context) -> Result<bool> {
        if fit == Fit::Same || (!matches!(fit, Fit::Impossible(_)) && finish::is_own(mark, cx)) {
            return Ok(true);
        }
        let users = (self.users)(remote, cx).await?;
        let reason = match fit {
            Fit::Impossible(reason) if !users.is_empty() => reason,
            Fit::Impossible(reason) => match self.remove_marked(&remote.id, mark, cx).await {
                Err(error) if error.is_in_use() => reason,
                Ok(false) => return Err(Error::stale()),
                removed => {
                    removed?;
                    self.until_gone(remote, cx).await?;
                    return Ok(false);
                }
            },
            _ if users.is_empty() && !(self.is_needed)(remote, cx).await? => return Ok(true),
            Fit::Unknown if (self.are_in_state)(&users, cx).await => return Ok(true),
            _ => "Taking it over would change what viewers get there.",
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
