//! The two stages that both kinds of function have: writing one, publishing it to the other, and
//! waiting until the edge runs it.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use aws_lc_rs::digest;
use aws_sdk_cloudfront::primitives::{Blob, DateTime};
use aws_sdk_cloudfront::types::{self as aws, FunctionStage};
use engine::deferred::{self, Deferrable, Remote};
use engine::spelling;
use tokio::time::Instant;

use super::code;
use crate::services::cloudfront::usage;
use crate::services::prelude::*;

/// How long after a publish the status may still be that of the code before it.
const STATUS_LAG: Duration = Duration::from_secs(10);
/// The note that holds the digest of the definition that was last applied.
const APPLIED: Note<String> = Note::new("applied");

/// The calls of one kind of function.
pub trait Staged: Deferrable {
    /// The functions that have this stage, without code or ETag.
    fn all(stage: FunctionStage, cx: &Context) -> impl Future<Output = Result<Vec<Stage>>> + Send;

    fn describe(
        id: &str,
        stage: FunctionStage,
        cx: &Context,
    ) -> impl Future<Output = Result<Stage>> + Send;

    fn code(
        id: &str,
        stage: FunctionStage,
        cx: &Context,
    ) -> impl Future<Output = Result<Option<Blob>>> + Send;

    /// Replaces `draft`.
    fn write(
        draft: &Stage,
        wanted: &Definition,
        cx: &Context,
    ) -> impl Future<Output = Result> + Send;

    /// Gives the LIVE stage, without its ETag.
    fn publish(draft: &Stage, cx: &Context) -> impl Future<Output = Result<Stage>> + Send;
}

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
    pub remote: Remote,
    pub status: String,
    pub modified: Option<DateTime>,
    /// [`Staged::describe`] leaves its code empty.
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
}

pub async fn every_function<F: Staged>(cx: &Context) -> Result<Vec<Remote>> {
    Ok(F::all(FunctionStage::Development, cx)
        .await?
        .into_iter()
        .map(|stage| stage.remote)
        .collect())
}

/// One stage with its code.
pub async fn fetch<F: Staged>(id: &str, stage: FunctionStage, cx: &Context) -> Result<Stage> {
    let (described, code) =
        tokio::join!(F::describe(id, stage.clone(), cx), F::code(id, stage, cx));
    let mut stage = described?;
    stage.definition.code =
        String::from_utf8_lossy(code?.unwrap_or_default().as_ref()).into_owned();
    Ok(stage)
}

/// What a revival would do to the code that the edge runs.
pub async fn fit<F: Staged>(
    id: &str,
    mut wanted: Definition,
    publishes: bool,
    cx: &Context,
) -> Result<Fit> {
    let Some(live) = fetch::<F>(id, FunctionStage::Live, cx).await.found()? else {
        return Ok(Fit::Same);
    };
    wanted.comment.clone_from(&live.definition.comment);
    Ok(match wanted.digest() == live.definition.digest() {
        false if !publishes => Fit::Impossible("Its published code cannot be taken back."),
        is_same => Fit::same_if(is_same),
    })
}

/// Takes the function to `goal`, skipping the steps that are done. Gives its status.
pub async fn deploy<F: Staged>(
    id: &str,
    wanted: &Definition,
    goal: Goal,
    cx: &Context,
) -> Result<String> {
    let drops_a_store = AtomicBool::new(false);
    let attempt = || async {
        let Stages { mut draft, live } = Stages::once_visible::<F>(id, cx).await?;
        let has_other_store = |stage: &Stage| !stage.definition.stores.is_subset(&wanted.stores);
        if has_other_store(&draft) || live.as_ref().is_some_and(has_other_store) {
            drops_a_store.store(true, Ordering::Relaxed);
        }
        let is_drafted = draft.definition.digest() == wanted.digest();
        if !is_drafted {
            F::write(&draft, wanted, cx).await?;
            draft = written::<F>(&draft, cx).await?;
        }
        cx.commit();
        cx.set_note(APPLIED, Some(wanted.digest()));
        // Any write may set the status back to UNPUBLISHED, so it is published even if LIVE has this code.
        let is_live = is_drafted
            && draft.status != "UNPUBLISHED"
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
        let published = F::publish(&draft, cx).await?;
        Ok((draft, Some(published)))
    };
    let (draft, published) = cx.until_current(attempt).await?;
    let status = match goal {
        Goal::Served => until_served::<F>(&draft.remote, published.as_ref(), cx).await?,
        _ => published.unwrap_or(draft).status,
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

impl Definition {
    pub fn without_code(config: Option<&aws::FunctionConfig>) -> Self {
        let Some(config) = config else {
            return Self::default();
        };
        let stores = config
            .key_value_store_associations()
            .into_iter()
            .flat_map(|all| all.items());
        Self {
            code: String::new(),
            comment: config.comment.clone(),
            runtime: config.runtime.as_str().to_owned(),
            stores: stores
                .map(|store| store.key_value_store_arn.clone())
                .collect(),
        }
    }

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
    pub async fn read<F: Staged>(id: &str, cx: &Context) -> Result<Self> {
        let (draft, live) = tokio::join!(
            fetch::<F>(id, FunctionStage::Development, cx),
            fetch::<F>(id, FunctionStage::Live, cx)
        );
        Ok(Self {
            draft: draft?,
            live: live.found()?,
        })
    }

    /// A read may lag behind the create.
    async fn once_visible<F: Staged>(id: &str, cx: &Context) -> Result<Self> {
        let started = Instant::now();
        let poll = || async {
            match Self::read::<F>(id, cx).await {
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
    pub fn shown(&self, known: Shown, cx: &Context) -> Shown {
        let draft = &self.draft.definition;
        let live = self.live.as_ref().map(|live| &live.definition);
        let is_import = known.definition.runtime.is_empty();
        let applied = cx
            .note(APPLIED)
            .unwrap_or_else(|| if is_import { draft } else { &known.definition }.digest());
        let moved = live.filter(|live| live.digest() != applied);
        cx.set_note(APPLIED, Some(applied));
        let is_published = known.is_published && live.is_some() && !(is_import && moved.is_some());
        Shown {
            definition: moved.filter(|_| is_published).unwrap_or(draft).clone(),
            is_published,
        }
    }

    pub fn live_etag(&self) -> Option<String> {
        self.live.as_ref().map(|live| live.remote.etag.clone())
    }
}

/// The draft that followed `old`. The reply to the write names its ETag in a header whose spelling varies.
async fn written<F: Staged>(old: &Stage, cx: &Context) -> Result<Stage> {
    let poll = || async {
        let draft = F::describe(&old.remote.id, FunctionStage::Development, cx).await?;
        Ok(match draft.remote.etag == old.remote.etag {
            true => Status::waiting("unchanged"),
            false => Status::Done(draft),
        })
    };
    cx.commit();
    cx.wait(CLOUDFRONT_POLLS, "the function's new draft", poll)
        .await
}

/// Waits for the function, then for its distributions, which a publish may or may not redeploy.
async fn until_served<F: Staged>(
    function: &Remote,
    published: Option<&Stage>,
    cx: &Context,
) -> Result<String> {
    let started = Instant::now();
    // A DEPLOYED that no IN_PROGRESS came before may be about the code that was there already.
    let has_moved = AtomicBool::new(published.is_none_or(|reply| reply.status != "DEPLOYED"));
    let poll = || async {
        let live = F::describe(&function.id, FunctionStage::Live, cx)
            .await
            .found()?;
        let since = published
            .and_then(|reply| reply.modified)
            .map(|time| time.secs());
        let is_fresh = |live: &Stage| live.modified.map(|time| time.secs()) >= since;
        let Some(live) = live.filter(|live| is_fresh(live) || started.elapsed() > STATUS_LAG)
        else {
            return Ok(Status::waiting("not yet in the LIVE stage"));
        };
        let draft = F::describe(&function.id, FunctionStage::Development, cx).await?;
        if let Some(busy) = [&live, &draft]
            .into_iter()
            .find(|stage| is_under_way(&stage.status))
        {
            has_moved.store(true, Ordering::Relaxed);
            return Ok(Status::waiting(&busy.status));
        }
        if live.status == "UNASSOCIATED" {
            return Ok(Status::Done(live.status));
        }
        let is_trusted = has_moved.load(Ordering::Relaxed) || started.elapsed() > STATUS_LAG;
        if live.status == "DEPLOYED" && !is_trusted {
            return Ok(Status::waiting(
                "DEPLOYED, perhaps still with the earlier code",
            ));
        }
        Ok(match deploying_user(function, cx).await? {
            Some(id) => Status::waiting(format!(
                "published, and the distribution {id} is InProgress"
            )),
            None => Status::Done(live.status),
        })
    };
    let what = format!("the function \"{}\" to be live", function.name);
    cx.wait(CLOUDFRONT_POLLS, &what, poll).await
}

async fn deploying_user(function: &Remote, cx: &Context) -> Result<Option<String>> {
    let distributions = match usage::distributions(cx).await {
        // The official provider needs no such permission, so its lack must not fail an apply.
        Err(error) if error.is_unavailable() => {
            let detail = "The function is deployed, but its distributions may still be deploying. \
                Allow cloudfront:ListDistributions, and the apply waits for them too.";
            cx.warn(
                format!(
                    "Cannot check the distributions of the function \"{}\"",
                    function.name
                ),
                detail,
            );
            return Ok(None);
        }
        other => other?,
    };
    let mut deploying = distributions.iter().filter(|each| each.is_deploying);
    let user = deploying.find(|each| each.uses(&function.arn) || each.uses(&function.id));
    Ok(user.map(|each| each.id.clone()))
}

fn is_final(status: &str) -> bool {
    matches!(status, "UNASSOCIATED" | "DEPLOYED")
}

/// The status is free text, so one that we do not know ends the wait.
fn is_under_way(status: &str) -> bool {
    matches!(status, "IN_PROGRESS" | "PUBLISHING")
}
