//! AWS may go on refusing a delete for a minute after the last user has let go. For a type that says so, an apply
//! waits that out, since no later one may come.

use std::time::Duration;

use tokio::time::Instant;

use super::Remote;
use super::finish::Owed;
use super::kind::{Kind, Kinds};
use super::sweep::{Claim, Fate, Marked, Outcome, Sweep};
use crate::calls::{Pace, Status};
use crate::context::Context;
use crate::error::Result;

const POLLS: Pace = Pace::new("polls for a release", 2.0, 3000);
/// How long each round retries failing calls.
const PATIENCE: Duration = Duration::from_secs(10);

/// When the wait for one object ends, however many changes of this process join it.
struct Deadline(Instant);

impl Kind {
    /// Repeats `delete` for as long as AWS is about to let go. It says whether it is done, and so does this.
    pub(super) async fn outlast_lag<F: Future<Output = Result<bool>>>(
        &self,
        remote: &Remote,
        delete: impl Fn() -> F,
        cx: &Context,
    ) -> Result<bool> {
        let Some(lag) = self.lets_go_within else {
            return Ok(false);
        };
        let is_letting_go = || async {
            let answer = (self.is_letting_go)(remote, &cx.within(PATIENCE)).await;
            // One that is gone is for `delete` to report.
            answer.unwrap_or_else(|error| error.is_not_found())
        };
        if !is_letting_go().await {
            return Ok(false);
        }
        let key = format!("the release of {}", remote.id);
        let known = cx.recall::<Deadline>(&key).await;
        let deadline = known.map_or(Instant::now() + lag, |it| it.0);
        cx.remember(&key, Deadline(deadline)).await;
        let poll = || async {
            Ok(match delete().await? {
                false if is_letting_go().await => Status::waiting("still counted as in use"),
                is_done => Status::Done(is_done),
            })
        };
        let what = format!("AWS to let go of the {}", self.describe(remote));
        let cx = cx.within(deadline.saturating_duration_since(Instant::now()));
        match cx.wait(POLLS, &what, poll).await {
            Err(error) if error.is_timeout() => Ok(false),
            outcome => outcome,
        }
    }
}

/// Of the marked objects that a sweep could not delete, waits for one that AWS is about to let go of. Gives its
/// new fate, or nothing if it has gone meanwhile or is no longer ours to delete.
pub(super) async fn outlast(
    waiting: Marked,
    claims: &[(Owed, Claim)],
    cx: &Context,
) -> Option<Marked> {
    let is_it = |(owed, _): &&(Owed, Claim)| {
        owed.key.type_name == waiting.type_name && owed.key.id == waiting.id
    };
    let claim = claims.iter().find(is_it).filter(|_| is_unused(&waiting));
    let Some((claim, kind)) = claim.and_then(|claim| Some((claim, Kinds::of(&claim.0.key)?)))
    else {
        return Some(waiting);
    };
    let remote = Remote {
        id: waiting.id.clone(),
        name: waiting.name.clone(),
        ..Remote::default()
    };
    let latest = tokio::sync::Mutex::new(Some(waiting));
    let delete = || async {
        let (mut outcome, cx) = (Outcome::default(), &cx.within(PATIENCE));
        let claims = vec![claim.clone()];
        Sweep::default().settle_all(claims, &mut outcome, cx).await;
        let mut latest = latest.lock().await;
        *latest = outcome.marked.pop();
        Ok(!latest.as_ref().is_some_and(is_unused))
    };
    _ = kind.outlast_lag(&remote, delete, cx).await;
    latest.into_inner()
}

fn is_unused(marked: &Marked) -> bool {
    matches!(&marked.fate, Fate::Held { distributions, .. } if distributions.is_empty())
}
