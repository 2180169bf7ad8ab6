//! Finding marked objects, and deleting those that AWS has let go of.

use futures_util::{StreamExt, stream};
use jiff::Timestamp;
use tokio::time::Instant;

use super::finish::{self, Owed};
use super::kind::{Kind, Kinds};
use super::revive::{TAG_TRUSTED, outlast_sweeps};
use super::{Marking, Remote, held};
use crate::context::Context;
use crate::error::{Error, Found, Result};
use crate::mark::Mark;

const PARALLEL_CALLS: usize = 4;
/// Reading a mark and deleting are tried this often to fit within the time that the mark is trusted.
const ATTEMPTS: usize = 4;

/// What to do to which marked objects.
#[derive(Default)]
pub struct Sweep {
    pub purpose: Purpose,
    /// Matches a name, an id or an ARN.
    pub names: Option<glob::Pattern>,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Purpose {
    #[default]
    Delete,
    DryRun,
    /// Take their marks off.
    Keep,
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
    Kept,
    /// In a dry run: nothing is known to hold it.
    Unused,
    Held {
        distributions: Vec<String>,
        why: String,
    },
    Failed(String),
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Search {
    Whole,
    /// At a cost that grows less with the account, and may miss a new mark.
    Indexed,
}

/// The right by which an object is deleted.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Claim {
    /// This run marked it, or a person asked.
    Own,
    UnlessHeld,
}

impl Marked {
    /// Such as `cache policy "short"`.
    pub fn title(&self) -> String {
        format!("{} \"{}\"", self.noun, self.name)
    }
}

impl Sweep {
    pub fn keeping(name: &str) -> Self {
        Self {
            purpose: Purpose::Keep,
            names: glob::Pattern::escape(name).parse().ok(),
        }
    }

    /// For a person who asked, outside any stack.
    pub async fn run(&self, cx: &Context) -> Outcome {
        let mut outcome = Outcome::default();
        let found = self.search(Search::Whole, &mut outcome, cx).await;
        let claims = found.into_iter().map(|each| (each, Claim::Own));
        self.settle_all(claims.collect(), &mut outcome, cx).await;
        outcome
    }

    /// The account's marked objects, oldest first.
    pub(super) async fn search(
        &self,
        search: Search,
        outcome: &mut Outcome,
        cx: &Context,
    ) -> Vec<Owed> {
        let kinds = Kinds::all().iter();
        let kinds = kinds.filter(|kind| !matches!(kind.marking, Marking::Impossible));
        let searches = Vec::from_iter(kinds.map(|kind| self.find(kind, search, cx)));
        let found: Vec<_> = stream::iter(searches)
            .buffered(PARALLEL_CALLS)
            .collect()
            .await;
        let mut all = Vec::new();
        for each in found.into_iter().flatten() {
            match each {
                Ok(owed) => all.push(owed),
                Err(problem) => outcome.problems.push(problem),
            }
        }
        all.sort_by_key(|each| each.mark.since());
        all
    }

    /// Goes round again while deletes may have freed others.
    pub(super) async fn settle_all(
        &self,
        mut claims: Vec<(Owed, Claim)>,
        outcome: &mut Outcome,
        cx: &Context,
    ) {
        loop {
            let (mut waiting, mut has_deleted) = (Vec::new(), false);
            for (owed, claim) in claims {
                let Some(kind) = Kinds::of(&owed.key) else {
                    continue;
                };
                let fate = self.settle(kind, &owed, claim, cx).await.found();
                if matches!(fate, Ok(None | Some(Some(Fate::Deleted)))) {
                    finish::forget_marked(&owed.key, cx);
                }
                let failed = |error: Error| Some(Fate::Failed(error.to_string()));
                let fate = fate.map_or_else(failed, Option::flatten);
                let Some(fate) = fate else { continue };
                has_deleted |= matches!(fate, Fate::Deleted);
                let may_be_freed =
                    matches!(&fate, Fate::Held { distributions, .. } if distributions.is_empty());
                let marked = &mut outcome.marked;
                marked.retain(|each| each.type_name != kind.type_name || each.id != owed.key.id);
                marked.push(Marked {
                    type_name: kind.type_name,
                    noun: kind.noun,
                    name: owed.name.clone(),
                    id: owed.key.id.clone(),
                    since: owed.mark.since(),
                    fate,
                });
                waiting.extend(may_be_freed.then_some((owed, claim)));
            }
            if !has_deleted {
                return;
            }
            claims = waiting;
        }
    }

    /// The marked objects of one type, and what went wrong in looking.
    async fn find(&self, kind: &Kind, search: Search, cx: &Context) -> Vec<Result<Owed, String>> {
        let problem = |error: Error| format!("{}: {error}", kind.type_name);
        let mut candidates = match (kind.candidates)(cx).await {
            Ok(candidates) => candidates,
            Err(error) => return vec![Err(problem(error))],
        };
        candidates.retain(|each| {
            let shows_mark = matches!(kind.marking, Marking::Comment(_)) || each.tags.is_some();
            self.is_about(each) && (!shows_mark || kind.mark_on(each).is_some())
        });
        if let (Search::Indexed, Marking::Tag(tagger)) = (search, kind.marking)
            && let Some(narrow) = tagger.narrow
        {
            candidates = narrow(candidates, cx).await;
        }
        let looks = Vec::from_iter(candidates.iter().map(|each| kind.inspect(&each.id, cx)));
        let looks: Vec<_> = stream::iter(looks).buffered(PARALLEL_CALLS).collect().await;
        let owed = |remote: Remote| {
            Some(Owed {
                key: kind.key_of(&remote),
                name: remote.label().to_owned(),
                mark: kind.mark_on(&remote)?,
            })
        };
        let found = looks
            .into_iter()
            .map(|look| Ok(look.found().map_err(problem)?.and_then(owed)));
        found.filter_map(Result::transpose).collect()
    }

    fn is_about(&self, remote: &Remote) -> bool {
        self.names.as_ref().is_none_or(|names| {
            let is_exact = |text: &String| glob::Pattern::escape(text) == names.as_str();
            names.matches(remote.label()) || [&remote.id, &remote.arn].into_iter().any(is_exact)
        })
    }

    /// `None` if that mark has come off, or the stack holds the object.
    async fn settle(
        &self,
        kind: &Kind,
        owed: &Owed,
        claim: Claim,
        cx: &Context,
    ) -> Result<Option<Fate>> {
        let remote = &kind.inspect(&owed.key.id, cx).await?;
        if self.purpose == Purpose::Keep {
            kind.keep(&remote.id, cx).await?;
            outlast_sweeps(cx).await?;
            let swept = || Error::new("Too late", "A sweep deleted it meanwhile.");
            (kind.look)(&remote.id, cx)
                .await
                .found()?
                .ok_or_else(swept)?;
            return Ok(Some(Fate::Kept));
        }
        // A read may lag behind this run's own mark, which is read again before the delete.
        if claim == Claim::UnlessHeld && kind.mark_on(remote).as_ref() != Some(&owed.mark) {
            return Ok(None);
        }
        // AWS has the last word on use, so a failed lookup stops nothing.
        let users = (kind.users)(remote, cx).await.ok();
        let held = Fate::Held {
            why: kind.why_held(users.as_deref()),
            distributions: users.clone().unwrap_or_default(),
        };
        if users.is_some_and(|users| !users.is_empty()) || (kind.is_needed)(remote, cx).await? {
            return Ok(Some(held));
        }
        if self.purpose == Purpose::DryRun {
            let is_lingering = (kind.is_lingering)(remote, cx).await.unwrap_or_default();
            return Ok(Some(if is_lingering { held } else { Fate::Unused }));
        }
        if claim == Claim::UnlessHeld && held::is_held(kind, remote, &owed.mark, cx).await {
            return Ok(None);
        }
        match kind.remove_marked(&remote.id, &owed.mark, cx).await {
            Err(error) if error.is_in_use() => Ok(Some(held)),
            removed => Ok(removed?.then_some(Fate::Deleted)),
        }
    }
}

impl Kind {
    /// Says whether it deleted the object. No attempt is sent after the mark's trust has run out.
    pub(super) async fn remove_marked(&self, id: &str, mark: &Mark, cx: &Context) -> Result<bool> {
        // Longer retries would run out the trust, and hide what AWS said.
        let brief = &cx.within(TAG_TRUSTED / 3);
        let mut last = None;
        for _ in 0..ATTEMPTS {
            let trusted_until = Instant::now() + TAG_TRUSTED;
            let Some(remote) = self.inspect(id, cx).await.found()? else {
                return Ok(last.is_some());
            };
            if self.mark_on(&remote).as_ref() != Some(mark) {
                return Ok(false);
            }
            let slow = "The mark could not be read and acted on in time. Sweep again.";
            last = Some(Error::new("AWS was too slow", slow));
            tokio::select! {
                biased;
                () = tokio::time::sleep_until(trusted_until) => {}
                removed = (self.remove)(&remote, brief), if Instant::now() < trusted_until => match removed.found() {
                    Err(error) if error.is_stale() || error.is_transient() => last = Some(error),
                    Err(error) => return Err(error),
                    Ok(_) => {
                        (self.released)(&remote, cx).await;
                        return Ok(true);
                    }
                }
            }
        }
        last.map_or(Ok(false), Err)
    }
}
