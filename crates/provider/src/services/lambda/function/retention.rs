//! `keep_versions`: deleting old versions that nothing uses.
//!
//! Core plans again during the apply, and hands that plan nothing of the first. So a plan considers only versions
//! up to the one in state, and leaves what it announced in a note that later plans can only shorten.

use engine::run::Topic;

use super::{Function, attachments, versions};
use crate::services::cloudfront::usage;
use crate::services::lambda::policy::{FunctionPolicy, Statement};
use crate::services::lambda::reference::FunctionRef;
use crate::services::lambda::{EDGE_REGION, edge_role, listed};
use crate::services::prelude::*;

type Versions = BTreeSet<u64>;
/// For each version, something that uses it.
type Uses = BTreeMap<u64, String>;

/// What the plan lets its apply delete.
const DOOMED: Note<Versions> = Note::new("doomed_versions");
/// The same for each plan since the function was last read, by its region and name.
const ANNOUNCED: Topic<(String, Versions)> = Topic::of_folder("doomed-versions");
/// How many of the versions that stay a message explains.
const MOST_EXPLAINED: usize = 5;

/// Says which versions the update will delete. It never fails the plan for lack of an answer.
pub async fn plan(plan: &Plan<'_, '_, Function>, prior: &Function, cx: &Context) {
    cx.set_note(DOOMED, None);
    let keep = plan.config().get(Function::KEEP_VERSIONS);
    if keep.is_null() || !plan.is_remote_change() || plan.is_replacement() {
        return;
    }
    let (name, key) = (prior.name(), key(&prior.arn, cx));
    let Some(keep) = keep.known().flatten() else {
        cx.session
            .run
            .notes
            .add(&ANNOUNCED, &(key, Versions::new()));
        return cx.warn(
            format!("Cannot tell which versions of {name} are old"),
            "keep_versions is not known yet, so they stay until the function next changes.",
        );
    };
    let publishes = plan.known(Function::VERSION).is_none()
        && plan.config().get(Function::PUBLISH_TO).is_unset();
    let room = keep.unsigned_abs().saturating_sub(publishes.into());
    let (mut doomed, kept) = match cx.vital(prior.survey(room, |_| true, cx)).await {
        Ok(found) => found,
        Err(error) => {
            warn_of_doubt(name, &error, cx);
            Default::default()
        }
    };
    for earlier in announced(&key, cx) {
        doomed.retain(|version| earlier.contains(version));
    }
    cx.session.run.notes.add(&ANNOUNCED, &(key, doomed.clone()));
    if doomed.is_empty() {
        return;
    }
    let (count, plural) = (doomed.len(), if doomed.len() == 1 { "" } else { "s" });
    cx.warn(
        format!("The apply deletes {count} old version{plural} of {name}"),
        format!(
            "keep_versions is {keep}, so it deletes: {}.{}",
            ranges(&doomed),
            staying(&kept)
        ),
    );
    cx.set_note(DOOMED, Some(doomed));
}

/// For the plan of something that is to use a version, as in a rollback. The function's update comes first.
/// The version is `qualifier`, or else the end of `function`.
pub fn spare(function: &str, qualifier: Option<&str>, cx: &Context) {
    let qualifier = qualifier.or(FunctionRef::parse(function).qualifier);
    let Some(version) = qualifier.and_then(versions::number) else {
        return;
    };
    let key = key(function, cx);
    for mut doomed in announced(&key, cx) {
        if doomed.remove(&version) {
            cx.session.run.notes.add(&ANNOUNCED, &(key.clone(), doomed));
        }
    }
}

impl Function {
    /// For a refresh, which a new plan follows.
    pub(super) fn forget_announcements(&self, cx: &Context) {
        let key = key(&self.arn, cx);
        for doomed in announced(&key, cx) {
            cx.session
                .run
                .notes
                .remove(&ANNOUNCED, &(key.clone(), doomed));
        }
    }

    /// After an update. It never fails the apply: a version that stays costs nothing.
    pub(super) async fn prune(&self, cx: &Context) {
        let planned = cx.note(DOOMED);
        cx.set_note(DOOMED, None);
        let announced = announced(&key(&self.arn, cx), cx);
        self.forget_announcements(cx);
        let Some((planned, keep)) = planned.zip(self.keep_versions) else {
            return;
        };
        let is_due =
            |it: &u64| planned.contains(it) && announced.iter().all(|all| all.contains(it));
        let (doomed, mut kept) = match cx.vital(self.survey(keep.unsigned_abs(), is_due, cx)).await
        {
            Ok(found) => found,
            Err(error) => return warn_of_doubt(self.name(), &error, cx),
        };
        let summary = format!("Some old versions of {} stay", self.name());
        for version in &doomed {
            if cx.session.stop.is_cancelled() {
                return;
            }
            let request = cx.lambda().delete_function().function_name(&self.arn);
            let request = request.qualifier(version.to_string());
            let user = match cx.vital(cx.call(|| request.clone().send())).await.found() {
                Ok(_) => continue,
                Err(error) if error.is_in_use() => "Lambda@Edge replicas",
                Err(error) if error.says("ResourceConflictException", "alias") => "an alias",
                Err(error) => return cx.warn(summary, cx.explain(&error).detail),
            };
            kept.insert(*version, user.to_owned());
        }
        if !kept.is_empty() {
            cx.warn(summary, staying(&kept).trim_start());
        }
    }

    /// Of the versions that are due and not among the newest `room`: those that can go, and those in use.
    async fn survey(
        &self,
        room: u32,
        is_due: impl Fn(&u64) -> bool,
        cx: &Context,
    ) -> Result<(Versions, Uses)> {
        let newest = versions::number(&self.version);
        let all = versions::all(&self.arn, cx).await?;
        let all = Versions::from_iter(all.iter().filter_map(|it| versions::number(it.version()?)));
        // One that was published elsewhere since is neither deleted nor counted.
        let own = all.into_iter().rev().filter(|it| Some(*it) <= newest);
        let mut old = Versions::from_iter(own.skip(room as usize).filter(is_due));
        if old.is_empty() {
            return Ok(Default::default());
        }
        let mut uses = uses(&self.arn, cx).await?;
        uses.retain(|version, _| old.remove(version));
        for version in old.clone() {
            if lets_others_invoke(&self.arn, version, cx).await? {
                old.remove(&version);
                uses.insert(version, "a permission to invoke it".to_owned());
            }
        }
        Ok((old, uses))
    }
}

async fn uses(arn: &str, cx: &Context) -> Result<Uses> {
    let mut uses = Uses::new();
    let mut note = |qualified: Option<&str>, user: &str| {
        let own = qualified.filter(|it| FunctionRef::parse(it).unqualified == arn);
        if let Some(version) = own.and_then(version_in) {
            uses.entry(version).or_insert_with(|| user.to_owned());
        }
    };
    for alias in attachments::aliases(arn, cx).await? {
        let weights = (alias.routing_config()).and_then(|it| it.additional_version_weights());
        let weighted = weights.into_iter().flat_map(|all| all.keys());
        let user = format!("the alias \"{}\"", alias.name().unwrap_or_default());
        for version in alias.function_version.iter().chain(weighted) {
            note(Some(&format!("{arn}:{version}")), &user);
        }
    }
    let request = cx.lambda().list_provisioned_concurrency_configs();
    for warm in listed!(
        cx,
        request.function_name(arn),
        provisioned_concurrency_configs
    )? {
        note(warm.function_arn(), "provisioned concurrency");
    }
    // Asking by function would take a call for each version.
    let request = cx.lambda().list_event_source_mappings();
    for mapping in listed!(cx, request, event_source_mappings)? {
        note(mapping.function_arn(), "an event source");
    }
    if cx.region() == EDGE_REGION {
        for each in usage::distributions(cx).await?.iter() {
            let user = format!("the distribution {}", each.id);
            (each.references.iter()).for_each(|reference| note(Some(reference), &user));
        }
        // AWS refuses to delete these, so the look only makes the plan's count right.
        let replicas = cx.recent("replicas", edge_role::versions(Some(EDGE_REGION), cx));
        for replica in replicas.await.iter().flat_map(|all| all.iter()) {
            note(replica.master_arn(), "Lambda@Edge replicas");
        }
    }
    Ok(uses)
}

/// Nothing else shows that a bucket, a topic or an API calls a version.
async fn lets_others_invoke(function: &str, version: u64, cx: &Context) -> Result<bool> {
    let version = version.to_string();
    let qualifier = Some(version.as_str());
    let statements = FunctionPolicy {
        function,
        qualifier,
    }
    .statements(cx)
    .await?;
    let invokes = |it: &Statement| it.action().contains("Invoke") || it.action().ends_with('*');
    Ok(statements.iter().any(invokes))
}

fn warn_of_doubt(name: &str, error: &Error, cx: &Context) {
    cx.warn(
        format!("Cannot tell which versions of {name} are in use"),
        format!(
            "So keep_versions keeps them all.\n\n{}",
            cx.explain(error).detail
        ),
    );
}

fn announced(key: &str, cx: &Context) -> Vec<Versions> {
    let all = cx.session.run.notes.all(&ANNOUNCED).into_iter();
    Vec::from_iter(all.filter_map(|(its, doomed)| (its == key).then_some(doomed)))
}

fn key(function: &str, cx: &Context) -> String {
    let function = FunctionRef::parse(function);
    format!(
        "{} {}",
        function.region.unwrap_or(cx.region()),
        function.name
    )
}

fn version_in(qualified: &str) -> Option<u64> {
    versions::number(FunctionRef::parse(qualified).qualifier?)
}

/// A sentence after a space, if any version stays.
fn staying(kept: &Uses) -> String {
    if kept.is_empty() {
        return String::new();
    }
    let explained = kept.iter().take(MOST_EXPLAINED);
    let mut parts = Vec::from_iter(explained.map(|(version, user)| format!("{version} ({user})")));
    let others = Versions::from_iter(kept.keys().copied().skip(MOST_EXPLAINED));
    parts.extend((!others.is_empty()).then(|| ranges(&others)));
    format!(" These stay while they are in use: {}.", parts.join(", "))
}

/// Such as `1 to 3, 5`.
fn ranges(versions: &Versions) -> String {
    let sorted = Vec::from_iter(versions.iter().copied());
    let runs = sorted
        .chunk_by(|one, next| one + 1 == *next)
        .map(|run| match run {
            [first, _, .., last] => format!("{first} to {last}"),
            _ => Vec::from_iter(run.iter().map(u64::to_string)).join(", "),
        });
    Vec::from_iter(runs).join(", ")
}
