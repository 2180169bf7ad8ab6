//! Aliases, and what moving one does when it has provisioned concurrency.

use serde_json::{Value, json};

use super::errors::{conflict, invalid, no_alias, no_function, not_found, pattern};
use super::function::{Function, check_revision};
use super::list;
use super::names::{Target, VersionId, is_alias_name};
use super::provisioned::{self, Stage};
use super::settings::{
    DELETE_WARM_ALIAS, REPOINT_WEIGHT_DELAY, SECOND_REPOINT, STUCK_WEIGHT_CLEARED_BY,
};
use crate::clock::Time;
use crate::error::ApiResult;
use crate::protocol::Input;
use crate::services::{Operation, World, read, write};

pub const OPERATIONS: &[Operation] = &[
    write("CreateAlias", create),
    read("GetAlias", get),
    read("ListAliases", list_aliases),
    write("UpdateAlias", update),
    write("DeleteAlias", delete),
];

#[derive(Clone)]
pub struct Alias {
    pub version: VersionId,
    pub revision: String,
    description: String,
    /// The user's second version, and its share of the traffic.
    pub canary: Option<(VersionId, f64)>,
    pub rollout: Option<Rollout>,
}

/// Lambda keeps all traffic on the old version until the new one is warm.
#[derive(Clone, Copy)]
pub struct Rollout {
    from: VersionId,
    /// When reads begin to show the weight.
    shown: Time,
}

impl Alias {
    /// The version that takes traffic from the primary one, and its share.
    pub fn weight(&self) -> Option<(VersionId, f64)> {
        self.rollout
            .map(|rollout| (rollout.from, 1.0))
            .or(self.canary)
    }

    pub fn references(&self, id: VersionId) -> bool {
        self.version == id || self.weight().is_some_and(|(weighted, _)| weighted == id)
    }

    pub fn describe(&self, function: &Function, name: &str, now: Time) -> Value {
        let weight = self
            .weight()
            .filter(|_| self.rollout.is_none_or(|it| it.shown <= now));
        json!({
            "AliasArn": function.arn_of(name),
            "Name": name,
            "FunctionVersion": self.version.to_string(),
            "Description": self.description,
            "RevisionId": self.revision,
            "RoutingConfig": weight.map(|(id, share)| json!({"AdditionalVersionWeights": {id.to_string(): share}})),
        })
    }
}

fn create(world: &mut World, input: &Input) -> ApiResult<Value> {
    let (target, name) = (Target::unqualified(input)?, input.text("Name"));
    if !is_alias_name(name) {
        return Err(pattern(name, "name", "(?!^[0-9]+$)([a-zA-Z0-9-_]+)"));
    }
    let function = target.find(world)?;
    if function.aliases.contains_key(name) {
        return Err(conflict(format!(
            "Alias already exists: {}",
            function.arn_of(name)
        )));
    }
    let blank = Alias {
        version: VersionId::Latest,
        revision: String::new(),
        description: String::new(),
        canary: None,
        rollout: None,
    };
    let alias = changed(function, &blank, input)?;
    store(world, input, alias)
}

fn get(world: &mut World, input: &Input) -> ApiResult<Value> {
    let (target, name) = (Target::unqualified(input)?, input.text("Name"));
    let function = world.lambda.functions.get(&target.arn);
    function
        .and_then(|function| {
            Some(
                function
                    .aliases
                    .get(name)?
                    .describe(function, name, world.now),
            )
        })
        .ok_or_else(|| no_alias(&format!("{target}:{name}")))
}

fn list_aliases(world: &mut World, input: &Input) -> ApiResult<Value> {
    let function = Target::unqualified(input)?.find(world)?;
    let aliases = (function.aliases.iter())
        .map(|(name, alias)| (name.clone(), alias.describe(function, name, world.now)))
        .filter(|(_, alias)| input.selects("FunctionVersion", &alias["FunctionVersion"]));
    list(input, "Aliases", aliases)
}

fn update(world: &mut World, input: &Input) -> ApiResult<Value> {
    let (target, name) = (Target::unqualified(input)?, input.text("Name"));
    let function = target.find(world)?;
    let before = (function.aliases.get(name))
        .ok_or_else(|| not_found(format!("Alias not found: {target}:{name}")))?;
    check_revision(input, &before.revision)?;
    let mut alias = changed(function, before, input)?;
    if let Some(concurrency) = function.provisioned.get(name) {
        if alias.version != before.version {
            provisioned::check_alias_version(world, function, name, alias.version)?;
        }
        alias.rollout = rollout(world, input, before, &alias, &concurrency.stage)?;
        let rolled_back = before.rollout.is_some_and(|it| it.from == alias.version);
        let concurrency = match rolled_back && alias.canary.is_none() {
            true => concurrency.restored(function, &alias),
            false => concurrency.following(world, function, &alias),
        };
        target
            .find_mut(world)?
            .provisioned
            .insert(name.into(), concurrency);
    }
    store(world, input, alias)
}

/// Deleting an alias that is not there succeeds.
fn delete(world: &mut World, input: &Input) -> ApiResult<Value> {
    let refuses_warm = world.settings.text(&DELETE_WARM_ALIAS) == "refused";
    let (function, name) = (
        Target::unqualified(input)?.find_mut(world)?,
        input.text("Name"),
    );
    if refuses_warm && function.provisioned.contains_key(name) {
        return Err(conflict(
            "The alias has a Provisioned Concurrency configuration.",
        ));
    }
    if function.aliases.remove(name).is_some() {
        function.forget(name);
    }
    Ok(Value::Null)
}

fn store(world: &mut World, input: &Input, mut alias: Alias) -> ApiResult<Value> {
    alias.revision = world.ids.uuid();
    let function = Target::unqualified(input)?.find_mut(world)?;
    function.aliases.insert(input.text("Name").into(), alias);
    get(world, input)
}

/// An empty `RoutingConfig` clears the weights; leaving it out keeps them.
fn changed(function: &Function, before: &Alias, input: &Input) -> ApiResult<Alias> {
    let existing = |text: &str| {
        let id = VersionId::parse(text).filter(|id| function.versions.contains_key(id));
        id.ok_or_else(|| no_function(&format!("{}:{text}", function.arn)))
    };
    let mut alias = before.clone();
    if let Some(version) = input.optional("FunctionVersion") {
        alias.version = existing(version)?;
    }
    if let Some(description) = input.optional("Description") {
        alias.description = description.into();
    }
    if input.has("RoutingConfig") {
        let weights = input["RoutingConfig"]["AdditionalVersionWeights"].as_object();
        alias.canary = match Vec::from_iter(weights.into_iter().flatten())[..] {
            [] => None,
            [(version, share)] => Some((existing(version)?, share.as_f64().unwrap_or_default())),
            _ => {
                return Err(invalid(
                    "Number of items in AdditionalVersionWeights cannot be greater than 1",
                ));
            }
        };
    }
    if let Some((canary, _)) = alias.canary {
        check_pair(function, alias.version, canary)?;
    }
    Ok(alias)
}

fn check_pair(function: &Function, primary: VersionId, canary: VersionId) -> ApiResult<()> {
    if primary == VersionId::Latest {
        return Err(invalid(
            "$LATEST is not supported for an alias pointing to more than 1 version",
        ));
    }
    if primary == canary {
        return Err(invalid(format!(
            "Invalid function version {canary}. Function version {canary} is already included in routing configuration."
        )));
    }
    let [a, b] = [primary, canary].map(|id| &function.versions[&id].deployment.settings);
    match ["Role", "DeadLetterConfig"]
        .into_iter()
        .find(|it| a[it] != b[it])
    {
        Some(field) => Err(invalid(format!(
            "Both versions of a weighted alias must have the same {field}."
        ))),
        None => Ok(()),
    }
}

/// The weight that Lambda keeps on an alias with provisioned concurrency, after this update.
fn rollout(
    world: &World,
    input: &Input,
    before: &Alias,
    after: &Alias,
    stage: &Stage,
) -> ApiResult<Option<Rollout>> {
    let moved = after.version != before.version;
    let Some(under_way) = before.rollout else {
        let starts = moved && after.canary.is_none() && matches!(stage, Stage::Ready);
        return Ok(starts.then(|| Rollout {
            from: before.version,
            shown: world
                .now
                .after(world.settings.number(&REPOINT_WEIGHT_DELAY)),
        }));
    };
    let stuck = matches!(stage, Stage::Failed(_));
    let cure = world.settings.text(&STUCK_WEIGHT_CLEARED_BY);
    let refused = || {
        Err(invalid(
            "Invalid alias configuration for Provisioned Concurrency",
        ))
    };
    match after.canary {
        _ if after.version == under_way.from && stuck && cure == "delete" => refused(),
        _ if after.version == under_way.from => Ok(None),
        None if stuck && cure == "empty_routing" && input.has("RoutingConfig") => Ok(None),
        None if !moved => Ok(Some(under_way)),
        _ if stuck || world.settings.text(&SECOND_REPOINT) == "refused" => refused(),
        None => Ok(Some(under_way)),
        Some(_) => Ok(None),
    }
}
