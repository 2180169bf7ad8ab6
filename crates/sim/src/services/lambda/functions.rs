//! Creating, reading and updating functions.

use std::sync::Arc;

use serde_json::{Value, json};

use super::configuration::{Draft, unless_blank};
use super::errors::{conflict, invalid};
use super::function::{Function, Outcome, Phase, Version, check_revision};
use super::names::{Target, VersionId};
use super::settings::{FAILING, UPDATE, VPC};
use super::{code_signing, list, owned, replicas, tagging, versions};
use crate::clock::Time;
use crate::error::ApiResult;
use crate::protocol::{Input, merge};
use crate::runtime::sandbox::{Code, Deployment};
use crate::services::{Operation, World, read, write};
use crate::tags::Tags;

pub const OPERATIONS: &[Operation] = &[
    write("CreateFunction", create),
    read("GetFunction", get),
    read("GetFunctionConfiguration", get_configuration),
    read("ListFunctions", list_functions),
    write("UpdateFunctionCode", update_code),
    write("UpdateFunctionConfiguration", update_configuration),
];

fn create(world: &mut World, input: &Input) -> ApiResult<Value> {
    let target = Target::unqualified(input)?;
    let mut function = Function {
        arn: target.arn.clone(),
        tags: tagging::added(&Tags::default(), input)?,
        signing_config: input.optional("CodeSigningConfigArn").map(Into::into),
        ..Function::default()
    };
    if world.lambda.functions.contains_key(&function.arn) {
        return Err(conflict(format!(
            "Function already exist: {}",
            function.name()
        )));
    }
    code_signing::check_deployment(world, &function)?;
    let mut draft = Draft::new(
        function.name(),
        Code::read(world, &input.caller, &input["Code"])?,
    );
    draft.configure(world, input, function.name())?;
    let deployment = draft.finish(world)?;
    let wanted = versions::wanted(input, &deployment)?;
    let phase = Phase::Pending {
        until: ready_at(world, &deployment, &Value::Null),
        outcome: outcome(world, "creates"),
    };
    function
        .versions
        .insert(VersionId::Latest, Version::new(world, deployment, phase));
    let id = wanted.map_or(VersionId::Latest, |kind| {
        versions::publish(world, &mut function, kind, None)
    });
    let output = function.describe(id, &function.arn);
    world.lambda.functions.insert(target.arn, function);
    Ok(output)
}

fn get(world: &mut World, input: &Input) -> ApiResult<Value> {
    let target = Target::of(input)?;
    let master = replicas::master_of(world, &target).unwrap_or_else(|| target.clone());
    let (function, id) = master.version(world)?;
    let code = &function.versions[&id].deployment.code;
    let mut location = match code.is_image() {
        true => json!({"RepositoryType": "ECR"}),
        false => json!({"RepositoryType": "S3", "Location": code.location(input)}),
    };
    merge(&mut location, code.source.clone());
    let mut output = json!({"Configuration": get_configuration(world, input)?, "Code": location});
    // Tags and reserved concurrency are left out for any qualifier, even `$LATEST`.
    if target.qualifier.is_none() {
        let function = target.find(world)?;
        match input.withheld.iter().any(|it| it == "lambda:ListTags") {
            true => {
                let message = format!(
                    "The caller is not authorized to perform: lambda:ListTags on resource: {target}"
                );
                output["TagsError"] =
                    json!({"ErrorCode": "AccessDeniedException", "Message": message});
            }
            false => output["Tags"] = json!(function.tags.if_any()),
        }
        output["Concurrency"] = json!(
            function
                .reserved
                .map(|it| json!({"ReservedConcurrentExecutions": it}))
        );
    }
    Ok(output)
}

fn get_configuration(world: &mut World, input: &Input) -> ApiResult<Value> {
    let target = Target::of(input)?;
    if let Some(master) = replicas::master_of(world, &target) {
        let (function, id) = master.version(world)?;
        return Ok(replicas::as_replica(
            function.describe(id, &master.to_string()),
            &input.caller,
        ));
    }
    let (function, id) = target.version(world)?;
    Ok(function.describe(id, &target.to_string()))
}

fn list_functions(world: &mut World, input: &Input) -> ApiResult<Value> {
    if input.has("MasterRegion") {
        return replicas::list_replicas(world, input);
    }
    let entries = owned(&world.lambda.functions, &input.caller).flat_map(|(arn, function)| {
        match input.has("FunctionVersion") {
            true => versions::summaries(function).collect(),
            false => vec![(arn.clone(), function.summary(VersionId::Latest, arn))],
        }
    });
    list(input, "Functions", entries)
}

fn update_code(world: &mut World, input: &Input) -> ApiResult<Value> {
    let mut function = updatable(world, input)?;
    code_signing::check_deployment(world, &function)?;
    let mut draft = Draft::of(&function.latest().deployment);
    draft.code = Code::read(world, &input.caller, &input.fields)?;
    if input.has("Architectures") {
        draft.settings["Architectures"] = input["Architectures"].clone();
    }
    let deployment = draft.finish(world)?;
    let wanted = versions::wanted(input, &deployment)?;
    if input.flag("DryRun") {
        return Ok(function.describe(VersionId::Latest, &function.arn));
    }
    start_update(world, &mut function, deployment);
    let id = wanted.map_or(VersionId::Latest, |kind| {
        versions::publish(world, &mut function, kind, None)
    });
    Ok(store(world, function, id))
}

fn update_configuration(world: &mut World, input: &Input) -> ApiResult<Value> {
    let mut function = updatable(world, input)?;
    let before = &function.latest().deployment;
    for fixed in ["DurableConfig", "CapacityProviderConfig"] {
        if input.has(fixed) && before.settings.get(fixed).is_none() {
            return Err(invalid(format!(
                "{fixed} cannot be added to a function that was created without it."
            )));
        }
    }
    let mut draft = Draft::of(before);
    draft.configure(world, input, function.name())?;
    let deployment = draft.finish(world)?;
    start_update(world, &mut function, deployment);
    Ok(store(world, function, VersionId::Latest))
}

/// A copy of the function to change and `store`, so that a refusal changes nothing.
pub fn updatable(world: &World, input: &Input) -> ApiResult<Function> {
    let function = Target::unqualified(input)?.find(world)?;
    check_revision(input, &function.latest().revision)?;
    function.check_settled()?;
    Ok(function.clone())
}

/// Puts the function back, and describes one of its versions.
pub fn store(world: &mut World, function: Function, id: VersionId) -> Value {
    let output = function.describe(id, &function.arn_of(&id.to_string()));
    world
        .lambda
        .functions
        .insert(function.arn.clone(), function);
    output
}

fn start_update(world: &mut World, function: &mut Function, deployment: Arc<Deployment>) {
    let before = function.latest();
    let phase = Phase::Updating {
        until: ready_at(world, &deployment, &before.deployment.settings["VpcConfig"]),
        outcome: outcome(world, "updates"),
        serving: Arc::clone(before.serving()),
    };
    let version = Version {
        runtime_updates: before.runtime_updates.clone(),
        ..Version::new(world, deployment, phase)
    };
    function.versions.insert(VersionId::Latest, version);
}

fn ready_at(world: &World, deployment: &Deployment, vpc_before: &Value) -> Time {
    let vpc = &deployment.settings["VpcConfig"];
    let joins = vpc != vpc_before && unless_blank(&vpc["SubnetIds"]).is_some();
    world
        .now
        .after(world.settings.number(if joins { &VPC } else { &UPDATE }))
}

fn outcome(world: &World, change: &str) -> Outcome {
    match world.settings.text(&FAILING) == change {
        true => Outcome::Fails,
        false => Outcome::Succeeds,
    }
}
