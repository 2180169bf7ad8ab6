//! A planned delete, which falls back to a mark.

use jiff::Timestamp;

use super::kinds::{Kind, Marking};
use super::{Deferrable, Remote, usage};
use crate::lambda::Function;
use crate::prelude::*;
use crate::session::BlockedDeletes;

const REORDER: &str = "Add `lifecycle { create_before_destroy = true }` to this resource and apply that first, \
    or take it off the distribution in an apply of its own.";

/// Deletes the object now or, if AWS refuses for now, marks it and warns.
pub async fn delete<T: Deferrable>(id: &str, cx: &Context) -> Result {
    Kind::of::<T>().delete(id, cx).await
}

/// Whether AWS refused because something still uses the object.
pub fn is_refusal(error: &Error) -> bool {
    // Lambda has no code for "in use", and these calls have no other conflict.
    let is_held_by_function = error.is("ResourceConflictException")
        && error.failure().is_some_and(|failure| {
            matches!(
                failure.operation.name,
                "DeleteCodeSigningConfig" | "DeleteCapacityProvider"
            )
        });
    is_held_by_function
        || error.is("ResourceNotDisabled")
        || error.says(
            "InvalidParameterValueException",
            "because it is a replicated function",
        )
        || error
            .failure()
            .is_some_and(|failure| failure.code.ends_with("InUse"))
}

/// A delete that did not happen.
struct Refusal {
    remote: Remote,
    at: Timestamp,
}

impl Kind {
    async fn delete(&self, id: &str, cx: &Context) -> Result {
        let Some(Refusal { remote, at }) = self.try_delete(id, cx).await? else {
            return Ok(());
        };
        // Without the permission to look, the delete is deferred all the same.
        let users = (self.users)(&remote, cx).await.ok();
        let obstacle = match cx.session.settings.blocked_deletes {
            BlockedDeletes::Fail => {
                Some("blocked_deletes is \"fail\", so the delete is not deferred.".to_owned())
            }
            BlockedDeletes::Defer => self.lacks_room(&remote),
        };
        let is_draining = users.as_ref().is_some_and(Vec::is_empty);
        if is_draining
            && (cx.has_own_timeout() || obstacle.is_some())
            && self.outwait(&remote, cx).await?
        {
            return Ok(());
        }
        let (what, why) = (self.describe(&remote), self.why_held(users.as_deref()));
        if let Some(obstacle) = obstacle {
            let next = if is_draining {
                "Apply again later."
            } else {
                REORDER
            };
            return Err(Error::new(
                format!("Cannot delete the {what} yet"),
                format!("{why} {obstacle} {next}"),
            ));
        }
        self.ensure_marked(id, at, cx).await.map_err(|error| {
            error.advise(format!(
                "The {what} cannot be deleted yet, and could not be marked for later. {why}"
            ))
        })?;
        cx.session
            .ledger
            .marked()
            .insert((self.type_name, id.to_owned()));
        let how = (self.deferred)(&remote, at, cx).await.unwrap_or_default();
        let detail = format!(
            "{why} It has left state, is marked for deletion in AWS, and keeps working meanwhile.\n\n\
             It is deleted once nothing holds it: by the apply that releases it if AWS allows, else by \
             any later apply that changes something, or by `awsedge sweep`. {how}"
        );
        cx.warn(
            format!("The {what} will be deleted later"),
            detail.trim_end(),
        );
        Ok(())
    }

    async fn try_delete(&self, id: &str, cx: &Context) -> Result<Option<Refusal>> {
        let attempt = || async {
            let remote = (self.look)(id, cx).await?;
            if (self.is_needed)(&remote, cx).await? {
                return Ok(Some(Refusal {
                    remote,
                    at: Timestamp::now(),
                }));
            }
            match (self.remove)(&remote, cx).await {
                Err(error) if is_refusal(&error) => {
                    let at = error.failure().and_then(|failure| failure.date);
                    Ok(Some(Refusal {
                        remote,
                        at: at.unwrap_or_else(Timestamp::now),
                    }))
                }
                Err(error) => Err(error),
                Ok(()) => {
                    cx.until_unseen(|| (self.look)(id, cx)).await;
                    Ok(None)
                }
            }
        };
        cx.until_current(attempt).await
    }

    /// Tries again for as long as `timeouts.delete` says, or else for as long as a deployment runs.
    async fn outwait(&self, remote: &Remote, cx: &Context) -> Result<bool> {
        let poll = || async {
            let is_last = !cx.has_own_timeout() && !usage::is_any_deploying(cx).await?;
            Ok(match self.try_delete(&remote.id, cx).await? {
                Some(_) if !is_last => Status::waiting("still held"),
                refusal => Status::Done(refusal.is_none()),
            })
        };
        let what = format!("AWS to let go of the {}", self.describe(remote));
        match cx.wait(Pace::SLOW, &what, poll).await {
            Err(error) if error.is_timeout() => Ok(false),
            outcome => outcome,
        }
    }

    async fn ensure_marked(&self, id: &str, at: Timestamp, cx: &Context) -> Result {
        let attempt = || async {
            let remote = self.inspect(id, cx).await?;
            match self.marked_since(&remote) {
                Some(_) => Ok(()),
                None => self.mark(&remote, at, cx).await,
            }
        };
        cx.until_current(attempt).await
    }

    /// A sentence. `users` is `None` where they could not be looked up.
    pub(super) fn why_held(&self, users: Option<&[String]>) -> String {
        match users {
            Some([]) if self.marking == Marking::LambdaTag && self.type_name != Function::SPEC.name => {
                "A function, or one of its versions, still uses it.".to_owned()
            }
            Some([]) if self.marking == Marking::LambdaTag => {
                "No distribution uses it, but its Lambda@Edge replicas remain, from minutes to hours.".to_owned()
            }
            Some([]) => "No distribution names it, but a deployment or another object still holds it.".to_owned(),
            Some([one]) => format!("The distribution {one} still uses it."),
            Some(many) => format!("The distributions {} still use it.", many.join(", ")),
            None => "AWS says that it is in use, and the distributions could not be listed.".to_owned(),
        }
    }
}
