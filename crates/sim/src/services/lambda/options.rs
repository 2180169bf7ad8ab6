//! A function's smaller settings, each with calls of its own: runtime updates, recursion, scaling.

use serde_json::{Value, json};

use super::errors::invalid;
use super::names::{Target, VersionId};
use crate::error::ApiResult;
use crate::protocol::Input;
use crate::services::{Operation, World, read, write};

pub const OPERATIONS: &[Operation] = &[
    write("PutRuntimeManagementConfig", put_runtime_updates),
    read("GetRuntimeManagementConfig", get_runtime_updates),
    write("PutFunctionRecursionConfig", put_recursion),
    read("GetFunctionRecursionConfig", get_recursion),
    write("PutFunctionScalingConfig", put_scaling),
    read("GetFunctionScalingConfig", get_scaling),
];

fn put_runtime_updates(world: &mut World, input: &Input) -> ApiResult<Value> {
    let target = Target::of(input)?;
    let (_, id) = target.version(world)?;
    if (input["UpdateRuntimeOn"] == "Manual") != input.has("RuntimeVersionArn") {
        return Err(invalid(
            "RuntimeVersionArn is required when UpdateRuntimeOn is Manual, and only then.",
        ));
    }
    let config = input.without(&["FunctionName", "Qualifier"]);
    (target.find_mut(world)?.versions.entry(id))
        .and_modify(|version| version.runtime_updates = config);
    get_runtime_updates(world, input)
}

fn get_runtime_updates(world: &mut World, input: &Input) -> ApiResult<Value> {
    let target = Target::of(input)?;
    let (function, id) = target.version(world)?;
    let mut config = function.versions[&id].runtime_updates.clone();
    config["FunctionArn"] = target.to_string().into();
    Ok(config)
}

fn put_recursion(world: &mut World, input: &Input) -> ApiResult<Value> {
    let chosen = input
        .optional("RecursiveLoop")
        .filter(|it| *it != "Terminate");
    Target::unqualified(input)?.find_mut(world)?.recursive_loop = chosen.map(Into::into);
    get_recursion(world, input)
}

fn get_recursion(world: &mut World, input: &Input) -> ApiResult<Value> {
    let function = Target::unqualified(input)?.find(world)?;
    Ok(json!({"RecursiveLoop": function.recursive_loop.as_deref().unwrap_or("Terminate")}))
}

fn put_scaling(world: &mut World, input: &Input) -> ApiResult<Value> {
    let (target, id) = scalable(world, input)?;
    let config = &input["FunctionScalingConfig"];
    let [least, most] =
        ["Min", "Max"].map(|it| config[format!("{it}ExecutionEnvironments")].as_u64());
    if least.zip(most).is_some_and(|(least, most)| least > most) {
        return Err(invalid(
            "MinExecutionEnvironments cannot exceed MaxExecutionEnvironments.",
        ));
    }
    let function = target.find_mut(world)?;
    match least.or(most) {
        Some(_) => function.scaling.insert(id.to_string(), config.clone()),
        None => function.scaling.remove(&id.to_string()),
    };
    Ok(json!({"FunctionState": function.versions[&id].phase.state()}))
}

fn get_scaling(world: &mut World, input: &Input) -> ApiResult<Value> {
    let (target, id) = scalable(world, input)?;
    let config = target.find(world)?.scaling.get(&id.to_string());
    Ok(json!({
        "FunctionArn": target.to_string(),
        "RequestedFunctionScalingConfig": config,
        "AppliedFunctionScalingConfig": config,
    }))
}

fn scalable(world: &World, input: &Input) -> ApiResult<(Target, VersionId)> {
    let target = Target::of(input)?;
    let (function, id) = target.version(world)?;
    match function.versions[&id].deployment.capacity_provider() {
        Some(_) => Ok((target, id)),
        None => Err(invalid(
            "Scaling can be configured only for functions with a capacity provider.",
        )),
    }
}
