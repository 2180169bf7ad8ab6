//! A planned delete, which falls back to a mark.

use jiff::Timestamp;

use super::kind::Kind;
use super::{Deferrable, Marking, Remote, finish, held};
use crate::calls::{Pace, Status};
use crate::context::{BlockedDeletes, Context};
use crate::error::{Error, Result};
use crate::mark::Mark;

const REORDER: &str = "Add `lifecycle { create_before_destroy = true }` to this resource and apply that first, \
    or take it off the distribution in an apply of its own.";

/// Deletes the object now or, if AWS refuses for now, marks it and warns.
pub async fn delete<T: Deferrable>(id: &str, cx: &Context) -> Result {
    Kind::of::<T>().delete(id, cx).await
}

/// What a person can run once no apply will follow.
pub(super) fn sweep_command(name: &str) -> String {
    let name = glob::Pattern::escape(name).replace('\'', r"'\''");
    format!("`awsedge sweep --name '{name}' --wait`")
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
        let users = cx.optional((self.users)(&remote, cx)).await.ok();
        let obstacle = match cx.session.settings.blocked_deletes {
            BlockedDeletes::Fail => {
                Some("blocked_deletes is \"fail\", so the delete is not deferred.".to_owned())
            }
            BlockedDeletes::Defer => self.lacks_room(&remote),
        };
        let is_unused = users.as_ref().is_some_and(Vec::is_empty);
        if is_unused
            && (cx.has_own_timeout() || obstacle.is_some())
            && self.outwait(&remote, cx).await?
        {
            return Ok(());
        }
        let again = || async { Ok(self.try_delete(id, cx).await?.is_none()) };
        if is_unused && self.outlast_lag(&remote, again, cx).await? {
            return Ok(());
        }
        let (what, why) = (self.describe(&remote), self.why_held(users.as_deref()));
        if let Some(obstacle) = obstacle {
            let next = if is_unused {
                "Apply again later."
            } else {
                REORDER
            };
            return Err(Error::new(
                format!("Cannot delete the {what} yet"),
                format!("{why} {obstacle} {next}"),
            ));
        }
        let mark = self.ensure_marked(id, at, cx).await.map_err(|error| {
            let statement = self.missing_statement(&remote, &error);
            error.advise(format!(
                "The {what} cannot be deleted yet, and could not be marked for later. {why}{statement}"
            ))
        })?;
        held::release(&mark, cx);
        finish::note_marked(self.key_of(&remote), remote.label(), mark, cx);
        let how = (self.deferred)(&remote, at, cx).await.unwrap_or_default();
        let detail = format!(
            "{why} It has left state, is marked for deletion in AWS, and keeps working meanwhile.\n\n\
             This apply deletes it if AWS lets go in time, and else the next change of the distribution \
             that used it does. If none will follow, run {}. {how}",
            sweep_command(remote.label())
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
            let date = match (self.is_needed)(&remote, cx).await? {
                true => None,
                false => match (self.remove)(&remote, cx).await {
                    Err(error) if error.is_in_use() => error.failure().and_then(|it| it.date),
                    Err(error) => return Err(error),
                    Ok(()) => {
                        self.until_gone(&remote, cx).await?;
                        return Ok(None);
                    }
                },
            };
            let at = date.unwrap_or_else(Timestamp::now);
            Ok(Some(Refusal { remote, at }))
        };
        cx.until_current(attempt).await
    }

    /// Tries again for as long as `timeouts.delete` says, or else for as long as a deployment runs.
    async fn outwait(&self, remote: &Remote, cx: &Context) -> Result<bool> {
        let poll = || async {
            let is_last = !cx.has_own_timeout() && !(self.is_deploying)(cx).await?;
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

    async fn ensure_marked(&self, id: &str, at: Timestamp, cx: &Context) -> Result<Mark> {
        let attempt = || async {
            let remote = self.inspect(id, cx).await?;
            match self.mark_on(&remote) {
                Some(mark) => Ok(mark),
                None => self.mark(&remote, at, cx).await,
            }
        };
        cx.until_current(attempt).await
    }

    /// A paragraph with what a policy lacks, if that is why marking failed.
    fn missing_statement(&self, remote: &Remote, error: &Error) -> String {
        let Some(denial) = error.failure().filter(|failure| failure.is_denied()) else {
            return String::new();
        };
        let statement = serde_json::json!({
            "Effect": "Allow",
            "Action": match self.marking {
                Marking::Tag(tagger) => serde_json::json!(tagger.actions),
                _ => serde_json::json!([denial.operation.to_string()]),
            },
            "Resource": if remote.arn.is_empty() { "*" } else { &remote.arn },
        });
        format!("\n\nAdd this statement to the credentials' policy:\n\n  {statement}")
    }
}
