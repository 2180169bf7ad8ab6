//! Provisioned concurrency, which runs a version's real init code.

use std::sync::Arc;

use serde_json::{Value, json};

use super::aliases::Alias;
use super::errors::{conflict, invalid, no_alias};
use super::function::Function;
use super::invoke::{self, Call};
use super::names::{Target, VersionId};
use super::settings::{
    CONCURRENCY_DELETE, REPOINT_ALLOCATED, REPOINT_STATUS_DELAY, SHARED_WARM_VERSION, WARMUP,
};
use super::{concurrency, list};
use crate::clock::Time;
use crate::error::{ApiError, ApiResult};
use crate::protocol::Input;
use crate::runtime::sandbox::Deployment;
use crate::services::{Operation, Shared, World, read, write};

const ALLOCATED_PER_SECOND: f64 = 100.0;

pub const OPERATIONS: &[Operation] = &[
    write("PutProvisionedConcurrencyConfig", put),
    read("GetProvisionedConcurrencyConfig", get),
    read("ListProvisionedConcurrencyConfigs", list_configs),
    write("DeleteProvisionedConcurrencyConfig", delete),
];

#[derive(Clone)]
pub struct Provisioned {
    pub requested: u64,
    pub stage: Stage,
    modified: Time,
    /// The version, and a weighted alias's second one.
    versions: Vec<(VersionId, Arc<Deployment>)>,
    deleted: Option<Time>,
}

#[derive(Clone)]
pub enum Stage {
    Warming {
        until: Time,
        /// Until then, reads still say READY.
        noticed: Time,
        allocated: u64,
    },
    Ready,
    Failed(String),
}

impl Provisioned {
    /// After its alias has changed: any version that is not warm yet starts a new warm-up.
    pub fn following(&self, world: &World, function: &Function, alias: &Alias) -> Self {
        let restored = self.restored(function, alias);
        let ids = |it: &Self| Vec::from_iter(it.versions.iter().map(|(id, _)| *id));
        let (before, after) = (ids(self), ids(&restored));
        let was_ready = matches!(self.stage, Stage::Ready);
        if before == after {
            return self.clone();
        }
        if was_ready && before.starts_with(&after) {
            return restored;
        }
        let lag = world.settings.number(&REPOINT_STATUS_DELAY);
        let kept = was_ready && world.settings.text(&REPOINT_ALLOCATED) == "kept";
        let stage = Stage::Warming {
            until: warm_at(world, self.requested),
            noticed: world.now.after(if was_ready { lag } else { 0.0 }),
            allocated: if kept { self.requested } else { 0 },
        };
        Self {
            stage,
            modified: world.now,
            ..restored
        }
    }

    /// After its alias has gone back to the version that is still warm.
    pub fn restored(&self, function: &Function, alias: &Alias) -> Self {
        let ids = [alias.version]
            .into_iter()
            .chain(alias.canary.map(|(id, _)| id));
        Self {
            stage: Stage::Ready,
            versions: ids
                .map(|id| (id, Arc::clone(&function.versions[&id].deployment)))
                .collect(),
            ..self.clone()
        }
    }

    pub fn describe(&self, now: Time) -> Value {
        let (status, allocated, reason) = match &self.stage {
            Stage::Warming {
                noticed, allocated, ..
            } if *noticed <= now => ("IN_PROGRESS", *allocated, None),
            Stage::Warming { .. } | Stage::Ready => ("READY", self.requested, None),
            Stage::Failed(reason) => ("FAILED", 0, Some(reason)),
        };
        json!({
            "RequestedProvisionedConcurrentExecutions": self.requested,
            "AllocatedProvisionedConcurrentExecutions": allocated,
            "AvailableProvisionedConcurrentExecutions": allocated,
            "Status": status,
            "StatusReason": reason,
            "LastModified": super::timestamp(self.modified),
        })
    }

    /// When and how the warm-up ends; nothing while init code is still running.
    fn warm_up_end(&self) -> Option<(Time, Stage)> {
        let Stage::Warming { until, .. } = self.stage else {
            return None;
        };
        let inits: Option<Vec<_>> = self.versions.iter().map(|(_, it)| it.init.get()).collect();
        let failure = inits?.into_iter().find_map(|init| init.clone().err());
        Some((until, failure.map_or(Stage::Ready, Stage::Failed)))
    }
}

pub fn settle(world: &mut World, function: &mut Function) {
    for (qualifier, concurrency) in &mut function.provisioned {
        let Some((end, stage)) = concurrency
            .warm_up_end()
            .filter(|(end, _)| *end <= world.now)
        else {
            continue;
        };
        if matches!(stage, Stage::Ready) {
            world.became_live(&format!("{}:{qualifier}", function.arn), "warm", end);
            let alias = function.aliases.get_mut(qualifier);
            if let Some(alias) = alias.filter(|alias| alias.rollout.is_some()) {
                (alias.rollout, alias.revision) = (None, world.ids.uuid());
            }
        }
        concurrency.stage = stage;
    }
    let gone =
        (function.provisioned).extract_if(.., |_, it| it.deleted.is_some_and(|at| at <= world.now));
    for (qualifier, _) in gone {
        function
            .aliases
            .entry(qualifier)
            .and_modify(|alias| alias.rollout = None);
    }
}

/// Loads each version that is warming for the first time. The call that started the warm-up waits
/// for this, so that a client who then moves the clock sees the outcome.
pub async fn run_init_code(shared: Arc<Shared>) {
    let mut calls = Vec::new();
    for function in shared.world().lambda.functions.values() {
        let versions = function.provisioned.values().flat_map(|it| &it.versions);
        for (id, deployment) in versions.filter(|(_, deployment)| deployment.init.get().is_none()) {
            let target = Target {
                arn: function.arn.clone(),
                qualifier: Some(id.to_string()),
            };
            let mut call = Call::new(function, *id, &target);
            call.program.deployment = Arc::clone(deployment);
            calls.push(call);
        }
    }
    for call in calls {
        let result = invoke::initialise(&shared, &call).await;
        call.program.deployment.init.get_or_init(|| result);
    }
}

/// Whether an alias with provisioned concurrency may point at this version.
pub fn check_alias_version(
    world: &World,
    function: &Function,
    alias: &str,
    id: VersionId,
) -> ApiResult<()> {
    if id == VersionId::Latest {
        return Err(unpublished());
    }
    let may_share = world.settings.text(&SHARED_WARM_VERSION) == "allowed";
    let rival =
        |other: &String| other != alias && !may_share && function.resolve(other) == Some(id);
    if function
        .provisioned
        .keys()
        .any(|other| *other == id.to_string() || rival(other))
    {
        return Err(conflict(
            "Alias can't be used for Provisioned Concurrency configuration on an already Provisioned version",
        ));
    }
    Ok(())
}

fn put(world: &mut World, input: &Input) -> ApiResult<Value> {
    if input["Qualifier"] == "$LATEST" {
        return Err(unpublished());
    }
    let target = published_target(world, input)?;
    let ((function, id), qualifier) = (target.version(world)?, target.key());
    match function.aliases.get(qualifier) {
        Some(alias) if alias.weight().is_some() => {
            return Err(invalid(
                "Alias with weights can not be used with Provisioned Concurrency",
            ));
        }
        Some(_) => check_alias_version(world, function, qualifier, id)?,
        None => {
            let mut others = function
                .provisioned
                .keys()
                .filter(|other| *other != qualifier);
            if others.any(|other| function.resolve(other) == Some(id)) {
                return Err(conflict(
                    "Version is pointed by a Provisioned Concurrency alias",
                ));
            }
        }
    }
    let requested = input["ProvisionedConcurrentExecutions"]
        .as_u64()
        .unwrap_or_default();
    concurrency::check_provisioned(world, &input.caller, function, qualifier, requested)?;
    let concurrency = Provisioned {
        requested,
        stage: Stage::Warming {
            until: warm_at(world, requested),
            noticed: world.now,
            allocated: 0,
        },
        modified: world.now,
        versions: vec![(id, Arc::clone(&function.versions[&id].deployment))],
        deleted: None,
    };
    let output = concurrency.describe(world.now);
    target
        .find_mut(world)?
        .provisioned
        .insert(qualifier.into(), concurrency);
    Ok(output)
}

fn get(world: &mut World, input: &Input) -> ApiResult<Value> {
    let target = published_target(world, input)?;
    let concurrency = target.find(world)?.provisioned.get(target.key());
    concurrency.map(|it| it.describe(world.now)).ok_or_else(|| {
        ApiError::new(
            404,
            "ProvisionedConcurrencyConfigNotFoundException",
            "No Provisioned Concurrency Config found for this function",
        )
    })
}

fn list_configs(world: &mut World, input: &Input) -> ApiResult<Value> {
    let function = Target::unqualified(input)?.find(world)?;
    let configs = function.provisioned.iter().map(|(qualifier, concurrency)| {
        let mut config = concurrency.describe(world.now);
        config["FunctionArn"] = function.arn_of(qualifier).into();
        (qualifier.clone(), config)
    });
    list(input, "ProvisionedConcurrencyConfigs", configs)
}

fn delete(world: &mut World, input: &Input) -> ApiResult<Value> {
    let target = published_target(world, input)?;
    let gone = world.now.after(world.settings.number(&CONCURRENCY_DELETE));
    if let Some(concurrency) = target.find_mut(world)?.provisioned.get_mut(target.key()) {
        concurrency.deleted.get_or_insert(gone);
    }
    Ok(Value::Null)
}

fn published_target(world: &World, input: &Input) -> ApiResult<Target> {
    let target = Target::of(input)?;
    match (VersionId::parse(target.key()), target.find(world)) {
        (Some(VersionId::Latest), _) => Err(invalid(
            "The function resource provided must be an alias or a published version.",
        )),
        (None, Err(_)) => Err(no_alias(&target.to_string())),
        (_, found) => found.map(|_| target),
    }
}

fn warm_at(world: &World, requested: u64) -> Time {
    let allocating = (requested as f64 / ALLOCATED_PER_SECOND).floor();
    world.now.after(world.settings.number(&WARMUP) + allocating)
}

fn unpublished() -> ApiError {
    invalid("Provisioned Concurrency Configs cannot be applied to unpublished function versions.")
}
