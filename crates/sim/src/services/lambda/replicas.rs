//! The copies of a version that Lambda@Edge keeps in other regions, and how they linger.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::errors::invalid;
use super::function::{Function, Version};
use super::names::{Target, VersionId};
use super::settings::{
    REPLICA_LIFETIME, REPLICA_REGIONS, REPLICA_SPREAD, REPLICA_UNLISTED, REPLICA_WITHOUT_ROLE,
    REPLICATOR_STATEMENT,
};
use super::{list, owned};
use crate::api::Caller;
use crate::clock::Time;
use crate::error::ApiResult;
use crate::protocol::{Input, merge};
use crate::services::{World, iam};

/// Where edge functions are made.
pub const MASTER_REGION: &str = "us-east-1";
/// Those that have a regional edge cache.
pub const REGIONS: [&str; 13] = [
    "us-east-1",
    "us-east-2",
    "us-west-1",
    "us-west-2",
    "ap-south-1",
    "ap-northeast-1",
    "ap-northeast-2",
    "ap-southeast-1",
    "ap-southeast-2",
    "eu-central-1",
    "eu-west-1",
    "eu-west-2",
    "sa-east-1",
];
const STATEMENT: &str = "replicator.lambda.GetFunction";

#[derive(Clone, Default)]
pub struct Replicas {
    /// The distributions that use the version.
    pub holders: BTreeSet<String>,
    /// When the replicas go, once nothing holds them.
    pub end: Option<Time>,
}

pub fn hold(world: &mut World, holder: &str, arns: &BTreeSet<String>, since: Time) {
    let mut functions = std::mem::take(&mut world.lambda.functions);
    for function in functions.values_mut() {
        for id in Vec::from_iter(function.versions.keys().copied()) {
            match arns.contains(&format!("{}:{id}", function.arn)) {
                true => acquire(function, id, holder),
                false => release(world, function, id, holder, since),
            }
        }
    }
    world.lambda.functions = functions;
}

pub fn settle(world: &mut World, function: &mut Function) {
    let ended: Vec<(VersionId, Time)> = (function.versions.iter())
        .filter_map(|(&id, version)| Some((id, end(world, version)?)))
        .filter(|(_, end)| *end <= world.now)
        .collect();
    for (id, end) in ended {
        function
            .versions
            .entry(id)
            .and_modify(|version| version.replicas = None);
        if world.settings.text(&REPLICATOR_STATEMENT) != "forever" {
            function.remove_statement(&id.to_string(), STATEMENT);
        }
        world.became_live(&format!("{}:{id}", function.arn), "replicas deleted", end);
    }
}

/// The version of which `target` names a replica, if that region has one.
pub fn master_of(world: &World, target: &Target) -> Option<Target> {
    let name = target
        .arn
        .rsplit(':')
        .next()?
        .strip_prefix(MASTER_REGION)?
        .strip_prefix('.')?;
    let caller = Caller::owning(&target.arn)?;
    let master = Target::parse(
        &in_master_region(&caller),
        name,
        target.qualifier.as_deref(),
    )
    .ok()?;
    let version = master
        .find(world)
        .ok()?
        .versions
        .get(&VersionId::parse(master.key())?)?;
    is_listed(world, version, &caller.region).then_some(master)
}

/// Turns the description of a version into that of its replica in the caller's region.
pub fn as_replica(mut master: Value, caller: &Caller) -> Value {
    let text = |field: &str| master[field].as_str().unwrap_or_default();
    let name = format!("{MASTER_REGION}.{}", text("FunctionName"));
    let changes = json!({
        "FunctionArn": super::arn(caller, "function", &format!("{name}:{}", text("Version"))),
        "FunctionName": name,
        "MasterArn": master["FunctionArn"],
    });
    merge(&mut master, changes);
    master
}

pub fn list_replicas(world: &World, input: &Input) -> ApiResult<Value> {
    let region = input.text("MasterRegion");
    if !input.has("FunctionVersion") {
        return Err(invalid(format!(
            "The combination MasterArn={region} and FunctionVersion=NULL is not supported. \
             Please see our documentation for valid combinations of ListFunctions options."
        )));
    }
    let masters = owned(&world.lambda.functions, &in_master_region(&input.caller))
        .filter(|_| matches!(region, MASTER_REGION | "ALL"));
    let replicas = masters.flat_map(|(_, function)| {
        (super::versions::summaries(function).zip(function.versions.values()))
            .filter(|(_, version)| is_listed(world, version, &input.caller.region))
            .map(|((key, summary), _)| (key, as_replica(summary, &input.caller)))
    });
    list(input, "Functions", replicas)
}

fn acquire(function: &mut Function, id: VersionId, holder: &str) {
    let Some(version) = function.versions.get_mut(&id) else {
        return;
    };
    let replicas = version.replicas.get_or_insert_default();
    replicas.holders.insert(holder.into());
    replicas.end = None;
    let statement = json!({
        "Sid": STATEMENT,
        "Effect": "Allow",
        "Principal": {"Service": "replicator.lambda.amazonaws.com"},
        "Action": "lambda:GetFunction",
        "Resource": format!("{}:{id}", function.arn),
    });
    let policy = function.policies.entry(id.to_string()).or_default();
    if !policy.has(STATEMENT) {
        policy.statements.push(statement);
    }
}

fn release(world: &mut World, function: &mut Function, id: VersionId, holder: &str, since: Time) {
    let replicas = function
        .versions
        .get_mut(&id)
        .and_then(|it| it.replicas.as_mut());
    let Some(replicas) = replicas else { return };
    if !(replicas.holders.remove(holder) && replicas.holders.is_empty()) {
        return;
    }
    let spread = world.ids.rng().f64() * world.settings.number(&REPLICA_SPREAD);
    replicas.end = Some(since.after(world.settings.number(&REPLICA_LIFETIME) + spread));
    if world.settings.text(&REPLICATOR_STATEMENT) == "while_associated" {
        function.remove_statement(&id.to_string(), STATEMENT);
    }
}

fn end(world: &World, version: &Version) -> Option<Time> {
    let end = version.replicas.as_ref()?.end?;
    Some(
        match iam::role_exists(world, version.deployment.text("Role")) {
            true => end,
            false => end.after(world.settings.number(&REPLICA_WITHOUT_ROLE)),
        },
    )
}

fn is_listed(world: &World, version: &Version, region: &str) -> bool {
    let regions: &[&str] = match world.settings.text(&REPLICA_REGIONS) {
        "all" => &REGIONS,
        _ => &[MASTER_REGION],
    };
    let horizon = world.now.after(world.settings.number(&REPLICA_UNLISTED));
    version.replicas.is_some()
        && regions.contains(&region)
        && end(world, version).is_none_or(|end| end > horizon)
}

fn in_master_region(caller: &Caller) -> Caller {
    Caller {
        region: MASTER_REGION.into(),
        ..caller.clone()
    }
}
