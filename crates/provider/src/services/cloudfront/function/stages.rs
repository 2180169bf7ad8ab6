//! The two stages that both kinds of function have: writing one, publishing it to the other, and
//! waiting until the edge runs it.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use aws_lc_rs::digest;
use aws_sdk_cloudfront::primitives::Blob;
use aws_sdk_cloudfront::types::{self as aws, FunctionStage};
use engine::{deferred, spelling};
use tokio::time::Instant;

use super::code;
use super::runs::Runs;
use crate::services::cloudfront::versioned::Head;
use crate::services::cloudfront::{trial, usage};
use crate::services::prelude::*;

/// How long after a publish the status may still be that of the code before it.
const STATUS_LAG: Duration = Duration::from_secs(10);
/// The note that holds the digest of the definition that was last applied.
const APPLIED: Note<String> = Note::new("applied");

/// That the draft has moved and LIVE has not, and whether their code differs.
const UNPUBLISHED: Note<bool> = Note::new("unpublished");

/// Each function's name and code as its configuration spells them. Only validation sees that, since a plan
/// gets state's own values in place of those that `ignore_changes` covers.
static CONFIGURED: Mutex<BTreeSet<(String, String)>> = Mutex::new(BTreeSet::new());

/// All that a stage holds and a user chooses.
#[derive(Clone, Debug, Default)]
pub struct Definition {
    pub code: String,
    pub comment: String,
    pub runtime: String,
    pub stores: BTreeSet<String>,
}

#[derive(Clone, Debug, Default)]
pub struct Stage {
    pub head: Head,
    pub etag: String,
    /// [`Runs::describe`] leaves its code empty.
    pub definition: Definition,
}

pub struct Stages {
    pub draft: Stage,
    pub live: Option<Stage>,
}

/// How far a change goes before the apply returns.
#[derive(Clone, Copy, PartialEq)]
pub enum Goal {
    Drafted,
    Published,
    Served,
}

/// What state shows of the two stages.
pub struct Shown {
    pub definition: Definition,
    pub is_published: bool,
    pub is_under_way: bool,
}

/// How a function's LIVE stage stands, for a person who asks.
pub struct Publication {
    pub status: String,
    /// Whether the DEVELOPMENT stage holds something else.
    pub has_newer_draft: bool,
}

impl Publication {
    pub async fn of(name: &str, cx: &Context) -> Result<Self> {
        let (draft, live) = tokio::try_join!(
            fetch(Runs::OnRequests, name, FunctionStage::Development, cx),
            fetch(Runs::OnRequests, name, FunctionStage::Live, cx)
        )?;
        let mut drafted = draft.definition;
        drafted.comment.clone_from(&live.definition.comment);
        Ok(Self {
            has_newer_draft: drafted.digest() != live.definition.digest(),
            status: live.head.status,
        })
    }
}

/// For validation. See [`CONFIGURED`].
pub fn note_configured(name: &View<String>, code: &View<String>) {
    let mut configured = CONFIGURED.lock().unwrap_or_else(PoisonError::into_inner);
    configured.extend(name.known().zip(code.known()));
}

/// For a plan: whether the draft is the configuration's, as a killed apply leaves it, and not someone else's.
pub fn is_owed_a_publish(name: &View<String>, code: &View<String>, cx: &Context) -> bool {
    let configured = CONFIGURED.lock().unwrap_or_else(PoisonError::into_inner);
    let is_configured = configured.contains(&(name.partial(), code.partial()));
    (cx.note(UNPUBLISHED)).is_some_and(|code_differs| is_configured || !code_differs)
}

/// One stage with its code.
pub async fn fetch(runs: Runs, id: &str, stage: FunctionStage, cx: &Context) -> Result<Stage> {
    let (described, code) = tokio::join!(
        runs.describe(id, stage.clone(), cx),
        runs.code(id, stage, cx)
    );
    let mut stage = described?;
    stage.definition.code = code?;
    Ok(stage)
}

/// What a revival would do to the code that the edge runs.
pub async fn fit(
    runs: Runs,
    id: &str,
    wanted: Definition,
    publishes: bool,
    cx: &Context,
) -> Result<Fit> {
    let Some(live) = fetch(runs, id, FunctionStage::Live, cx).await.found()? else {
        return Ok(Fit::Same);
    };
    Ok(match wanted.runs_like(&live.definition) {
        false if !publishes => Fit::Impossible("Its published code cannot be taken back."),
        is_same => Fit::same_if(is_same),
    })
}

/// Takes the function to `goal`, skipping the steps that are done. Gives its status.
pub async fn deploy(
    runs: Runs,
    id: &str,
    wanted: &Definition,
    goal: Goal,
    cx: &Context,
) -> Result<String> {
    let drops_a_store = AtomicBool::new(false);
    let attempt = || async {
        let Stages { mut draft, live } = Stages::once_visible(runs, id, cx).await?;
        let has_other_store = |stage: &Stage| !stage.definition.stores.is_subset(&wanted.stores);
        if has_other_store(&draft) || live.as_ref().is_some_and(has_other_store) {
            drops_a_store.store(true, Ordering::Relaxed);
        }
        let is_drafted = draft.definition.digest() == wanted.digest();
        if !is_drafted {
            runs.write(&draft, wanted, cx).await?;
            draft = written(runs, &draft, cx).await?;
        }
        cx.commit();
        cx.set_note(APPLIED, Some(wanted.digest()));
        // Any write may set the status back to UNPUBLISHED, so it is published even if LIVE has this code.
        let is_live = is_drafted
            && draft.head.status != "UNPUBLISHED"
            && live
                .as_ref()
                .is_some_and(|live| live.definition.digest() == wanted.digest());
        if goal == Goal::Drafted || is_live {
            return Ok((draft, None));
        }
        let served = live
            .as_ref()
            .and_then(|live| live.definition.stores.first());
        if let Some((old, new)) = served
            .zip(wanted.stores.first())
            .filter(|(old, new)| old != new)
        {
            crate::services::cloudfront::store::until_filled(old, new, cx).await;
        }
        if let Some(live) = live.filter(|live| !wanted.runs_like(&live.definition))
            && matches!(runs, Runs::OnRequests)
        {
            trial::before_publish(&draft, &live, cx).await?;
        }
        let published = runs.publish(&draft, cx).await?;
        Ok((draft, Some(published)))
    };
    let (draft, published) = cx.until_current(attempt).await?;
    let status = match goal {
        Goal::Served => until_served(runs, &draft.head, published.as_ref(), cx).await?,
        _ => published.unwrap_or(draft).head.status,
    };
    if drops_a_store.into_inner() {
        deferred::finish(cx).await;
    }
    Ok(status)
}

/// The status for state. Whether a distribution uses the function is that distribution's affair, and no drift here.
pub fn settled_status(known: &str, actual: &str) -> String {
    let is_same = is_final(known) && is_final(actual);
    if is_same { known } else { actual }.to_owned()
}

impl Stage {
    pub fn new(head: Head, config: Option<&aws::FunctionConfig>) -> Self {
        let stores = config.and_then(|it| it.key_value_store_associations());
        let stores = stores.into_iter().flat_map(|all| all.items());
        let definition = Definition {
            code: String::new(),
            comment: FromAws::from_aws(config.map(|it| it.comment())),
            runtime: FromAws::from_aws(config.map(|it| it.runtime())),
            stores: stores.map(|it| it.key_value_store_arn.clone()).collect(),
        };
        let etag = String::new();
        Self {
            head,
            etag,
            definition,
        }
    }
}

impl Definition {
    pub fn config(&self) -> Result<aws::FunctionConfig> {
        let association = |arn| {
            aws::KeyValueStoreAssociation::builder()
                .key_value_store_arn(arn)
                .build()
        };
        let items: Vec<_> = self
            .stores
            .iter()
            .map(association)
            .collect::<Result<_, _>>()?;
        let stores = aws::KeyValueStoreAssociations::builder()
            .quantity(items.len() as i32)
            .set_items(Some(items))
            .build()?;
        let config = aws::FunctionConfig::builder()
            .comment(&self.comment)
            .runtime(self.runtime.as_str().into())
            .set_key_value_store_associations((stores.quantity > 0).then_some(stores));
        Ok(config.build()?)
    }

    pub fn blob(&self) -> Blob {
        Blob::new(code::to_send(&self.code))
    }

    /// Whether they differ in nothing but their comments.
    fn runs_like(&self, other: &Self) -> bool {
        let comment = other.comment.clone();
        Self {
            comment,
            ..self.clone()
        }
        .digest()
            == other.digest()
    }

    /// The stages' ETags are counters, and say nothing of their content.
    pub fn digest(&self) -> String {
        let parts = serde_json::json!([
            spelling::text_file(&self.code),
            self.comment,
            self.runtime,
            self.stores
        ]);
        hex::encode(digest::digest(
            &digest::SHA256,
            parts.to_string().as_bytes(),
        ))
    }
}

impl Stages {
    pub async fn read(runs: Runs, mut draft: Stage, cx: &Context) -> Result<Self> {
        let (code, live) = tokio::join!(
            runs.code(&draft.head.id, FunctionStage::Development, cx),
            fetch(runs, &draft.head.id, FunctionStage::Live, cx)
        );
        draft.definition.code = code?;
        let live = live.found()?;
        Ok(Self { draft, live })
    }

    /// A read may lag behind the create.
    async fn once_visible(runs: Runs, id: &str, cx: &Context) -> Result<Self> {
        let started = Instant::now();
        let poll = || async {
            let draft = runs.describe(id, FunctionStage::Development, cx).await;
            match async { Self::read(runs, draft?, cx).await }.await {
                Err(error) if error.is_not_found() && started.elapsed() < STATUS_LAG => {
                    Ok(Status::waiting("not visible"))
                }
                outcome => outcome.map(Status::Done),
            }
        };
        cx.wait(CLOUDFRONT_POLLS, "the function", poll).await
    }

    /// The stage that has moved from what was last applied, LIVE first, so that a change to either is
    /// drift. Where `ignore_changes` covers the code, neither is then touched.
    pub async fn shown(
        &self,
        known: &Definition,
        known_etag: &str,
        publishes: bool,
        cx: &Context,
    ) -> Result<Shown> {
        let draft = &self.draft.definition;
        let live = self.live.as_ref().map(|live| &live.definition);
        let is_import = known.runtime.is_empty();
        let applied =
            (cx.note(APPLIED)).unwrap_or_else(|| if is_import { draft } else { known }.digest());
        let moved = live.filter(|live| live.digest() != applied);
        let is_published = publishes && live.is_some() && !(is_import && moved.is_some());
        let behind = live.filter(|live| live.digest() != draft.digest());
        let unpublished = behind.filter(|_| is_published && moved.is_none());
        cx.set_note(UNPUBLISHED, unpublished.map(|live| live.code != draft.code));
        // Stages that agree are what a killed apply meant to note.
        let agree = live.is_some() && behind.is_none();
        cx.set_note(APPLIED, Some(if agree { draft.digest() } else { applied }));
        // A distribution's first deployment makes its function busy too, which is that distribution's affair.
        let is_new = |live: &Stage| live.etag != known_etag;
        let is_busy = (self.live.as_ref())
            .is_some_and(|live| is_new(live) && (is_under_way(live) || is_under_way(&self.draft)));
        let is_unheard = agree && moved.is_some();
        Ok(Shown {
            definition: moved.filter(|_| is_published).unwrap_or(draft).clone(),
            is_published,
            is_under_way: is_published
                && (is_busy
                    || (is_unheard
                        && deploying_user(&self.draft.head, cx)
                            .await
                            .permitted()?
                            .flatten()
                            .is_some())),
        })
    }

    pub fn live_etag(&self) -> Option<String> {
        self.live.as_ref().map(|live| live.etag.clone())
    }
}

/// The draft that followed `old`. The reply to the write names its ETag in a header whose spelling varies.
async fn written(runs: Runs, old: &Stage, cx: &Context) -> Result<Stage> {
    let poll = || async {
        let draft = runs
            .describe(&old.head.id, FunctionStage::Development, cx)
            .await?;
        Ok(match draft.etag == old.etag {
            true => Status::waiting("unchanged"),
            false => Status::Done(draft),
        })
    };
    cx.commit();
    cx.wait(CLOUDFRONT_POLLS, "the function's new draft", poll)
        .await
}

/// Waits for the function, then for its distributions, which a publish may or may not redeploy.
async fn until_served(
    runs: Runs,
    function: &Head,
    published: Option<&Stage>,
    cx: &Context,
) -> Result<String> {
    let (id, started) = (&function.id, Instant::now());
    // A DEPLOYED that no IN_PROGRESS came before may be about the code that was there already.
    let has_moved = AtomicBool::new(published.is_none_or(|reply| reply.head.status != "DEPLOYED"));
    let seconds = |stage: &Stage| stage.head.modified.map(|time| time.secs());
    let busy = Mutex::new(None::<FunctionStage>);
    let poll = || async {
        // While a stage is busy, one call a poll will do.
        let watched = busy.lock().unwrap_or_else(PoisonError::into_inner).clone();
        if let Some(stage) = watched
            && let Some(seen) = runs
                .describe(id, stage, cx)
                .await
                .found()?
                .filter(is_under_way)
        {
            return Ok(Status::Waiting(seen.head.status));
        }
        let is_late = started.elapsed() > STATUS_LAG;
        let live = runs.describe(id, FunctionStage::Live, cx).await.found()?;
        let Some(live) =
            live.filter(|live| is_late || seconds(live) >= published.and_then(seconds))
        else {
            return Ok(Status::waiting("not yet in the LIVE stage"));
        };
        let draft = runs.describe(id, FunctionStage::Development, cx).await?;
        for (stage, seen) in [
            (FunctionStage::Live, &live),
            (FunctionStage::Development, &draft),
        ] {
            if is_under_way(seen) {
                has_moved.store(true, Ordering::Relaxed);
                *busy.lock().unwrap_or_else(PoisonError::into_inner) = Some(stage);
                return Ok(Status::waiting(&seen.head.status));
            }
        }
        let is_trusted = is_late || has_moved.load(Ordering::Relaxed);
        Ok(match live.head.status.as_str() {
            "DEPLOYED" if !is_trusted => {
                Status::waiting("DEPLOYED, perhaps still with the earlier code")
            }
            _ => Status::Done(live.head.status),
        })
    };
    let what = format!("the function \"{}\" to be live", function.name);
    let status = cx.wait(CLOUDFRONT_POLLS, &what, poll).await?;
    let poll = || async {
        Ok(match deploying_user(function, cx).await? {
            Some(id) => Status::waiting(format!(
                "published, and the distribution {id} is InProgress"
            )),
            None => Status::Done(()),
        })
    };
    // The official provider needs no such permission, so its lack must not fail an apply.
    if status != "UNASSOCIATED"
        && cx
            .wait(CLOUDFRONT_POLLS, &what, poll)
            .await
            .permitted()?
            .is_none()
    {
        let summary = format!(
            "Cannot check the distributions of the function \"{}\"",
            function.name
        );
        let detail = "The function is deployed, but its distributions may still be deploying. \
            Allow cloudfront:ListDistributions, and the apply waits for them too.";
        cx.warn(summary, detail);
    }
    Ok(status)
}

async fn deploying_user(function: &Head, cx: &Context) -> Result<Option<String>> {
    let distributions = cx.optional(usage::distributions(cx)).await?;
    let mut deploying = distributions.iter().filter(|each| each.is_deploying);
    let user = deploying.find(|each| each.uses(&function.arn) || each.uses(&function.id));
    Ok(user.map(|each| each.id.clone()))
}

fn is_final(status: &str) -> bool {
    matches!(status, "UNASSOCIATED" | "DEPLOYED")
}

/// The status is free text, so one that we do not know ends the wait.
fn is_under_way(stage: &Stage) -> bool {
    matches!(stage.head.status.as_str(), "IN_PROGRESS" | "PUBLISHING")
}
