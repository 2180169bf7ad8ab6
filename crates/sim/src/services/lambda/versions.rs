//! Publishing and listing versions.

use std::sync::Arc;

use serde_json::Value;

use super::errors::invalid;
use super::function::{Function, Outcome, Phase, Version};
use super::functions::{store, updatable};
use super::list;
use super::names::{Target, VersionId};
use super::settings::{NOOP_UPDATE_PUBLISHES, PUBLISH_AFTER_DELETE, SNAPSTART};
use crate::error::ApiResult;
use crate::protocol::Input;
use crate::runtime::sandbox::Deployment;
use crate::services::{Operation, World, read, write};

pub const OPERATIONS: &[Operation] = &[
    write("PublishVersion", publish_version),
    read("ListVersionsByFunction", |world, input| {
        list(
            input,
            "Versions",
            summaries(Target::unqualified(input)?.find(world)?),
        )
    }),
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Publication {
    Numbered,
    LatestPublished,
}

/// What `Publish` and `PublishTo` ask for.
pub fn wanted(input: &Input, deployment: &Deployment) -> ApiResult<Option<Publication>> {
    match (input.has("PublishTo"), deployment.capacity_provider()) {
        (true, None) => Err(invalid(
            "PublishTo is only supported for functions with a capacity provider.",
        )),
        (true, Some(_)) => Ok(Some(Publication::LatestPublished)),
        (false, _) => Ok(input.flag("Publish").then_some(Publication::Numbered)),
    }
}

/// Publishes `$LATEST`, or gives the newest version if nothing has changed since.
pub fn publish(
    world: &mut World,
    function: &mut Function,
    publication: Publication,
    description: Option<&str>,
) -> VersionId {
    let id = match (publication, unchanged(world, function)) {
        (Publication::LatestPublished, _) => VersionId::LatestPublished,
        (Publication::Numbered, Some(newest)) => return newest,
        (Publication::Numbered, None) => {
            VersionId::Number(world.lambda.next_version(&function.arn))
        }
    };
    let latest = function.latest();
    let snapshot = (latest.deployment.has_snapstart())
        .then(|| world.now.after(world.settings.number(&SNAPSTART)));
    let phase = match (&latest.phase, snapshot) {
        (&Phase::Pending { until, outcome } | &Phase::Updating { until, outcome, .. }, _) => {
            let until = until.max(snapshot.unwrap_or(until));
            Phase::Pending { until, outcome }
        }
        (_, Some(until)) => Phase::Pending {
            until,
            outcome: Outcome::Succeeds,
        },
        (_, None) => Phase::Active,
    };
    let version = Version {
        description: description.map(Into::into),
        runtime_updates: latest.runtime_updates.clone(),
        ..Version::new(world, Arc::clone(&latest.deployment), phase)
    };
    function.versions.insert(id, version);
    if let Some(revision) = function.revision("$LATEST") {
        *revision = world.ids.uuid();
    }
    id
}

/// List entries for every version, with keys that sort in Lambda's order.
pub fn summaries(function: &Function) -> impl Iterator<Item = (String, Value)> {
    function.versions.keys().map(|&id| {
        let key = format!("{} {}", function.arn, id.sort_key());
        (key, function.summary(id, &format!("{}:{id}", function.arn)))
    })
}

fn publish_version(world: &mut World, input: &Input) -> ApiResult<Value> {
    let mut function = updatable(world, input)?;
    let deployment = &function.latest().deployment;
    let actual = &deployment.code.sha256;
    if let Some(given) = input.optional("CodeSha256").filter(|given| given != actual) {
        return Err(invalid(format!(
            "CodeSHA256 ({given}) is different from current CodeSHA256 in $LATEST ({actual}). \
             Please try again with the CodeSHA256 in $LATEST."
        )));
    }
    let publication = wanted(input, deployment)?.unwrap_or(Publication::Numbered);
    let id = publish(
        world,
        &mut function,
        publication,
        input.optional("Description"),
    );
    Ok(store(world, function, id))
}

fn unchanged(world: &World, function: &Function) -> Option<VersionId> {
    let (&id, newest) = function
        .versions
        .iter()
        .rfind(|(id, _)| matches!(id, VersionId::Number(_)))?;
    let last = VersionId::Number(*world.lambda.last_versions.get(&function.arn)?);
    if id != last && world.settings.text(&PUBLISH_AFTER_DELETE) == "new" {
        return None;
    }
    let (then, now) = (&newest.deployment, &function.latest().deployment);
    let same = match world.settings.flag(&NOOP_UPDATE_PUBLISHES) {
        true => Arc::ptr_eq(then, now),
        false => {
            (&then.settings, &then.code.sha256, &then.code.source)
                == (&now.settings, &now.code.sha256, &now.code.source)
        }
    };
    same.then_some(id)
}
