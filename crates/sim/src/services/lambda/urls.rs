//! Function URLs: one for a function, and one for each alias.

use serde_json::{Value, json};

use super::configuration::unless_blank;
use super::errors::{conflict, no_resource, not_found, pattern};
use super::list;
use super::names::{Target, is_alias_name};
use crate::error::ApiResult;
use crate::protocol::{Input, merge};
use crate::services::{Operation, World, read, write};

pub const OPERATIONS: &[Operation] = &[
    write("CreateFunctionUrlConfig", create),
    read("GetFunctionUrlConfig", get),
    read("ListFunctionUrlConfigs", |world, input| {
        let urls = Target::unqualified(input)?.find(world)?.urls.clone();
        list(input, "FunctionUrlConfigs", urls)
    }),
    write("UpdateFunctionUrlConfig", |world, input| {
        let before = get(world, input)?;
        store(world, input, before)
    }),
    write("DeleteFunctionUrlConfig", delete),
];

fn create(world: &mut World, input: &Input) -> ApiResult<Value> {
    let target = target(input)?;
    let function = target
        .find(world)
        .map_err(|_| not_found("Function does not exist"))?;
    if function.urls.contains_key(target.key()) {
        return Err(conflict(format!(
            "Failed to create function url config for [functionArn = {target}]. \
             Error message:  FunctionUrlConfig exists for this Lambda function"
        )));
    }
    let config = json!({
        "FunctionArn": target.to_string(),
        "FunctionUrl": format!("https://{}.lambda-url.{}.on.aws/", world.ids.lower(32), input.caller.region),
        "CreationTime": world.now.iso(),
        "InvokeMode": "BUFFERED",
    });
    let mut output = store(world, input, config)?;
    output["LastModifiedTime"] = Value::Null;
    Ok(output)
}

fn get(world: &mut World, input: &Input) -> ApiResult<Value> {
    let target = target(input)?;
    let config = target
        .find(world)
        .ok()
        .and_then(|it| it.urls.get(target.key()));
    config.cloned().ok_or_else(no_resource)
}

fn delete(world: &mut World, input: &Input) -> ApiResult<Value> {
    get(world, input)?;
    let target = target(input)?;
    target.find_mut(world)?.urls.remove(target.key());
    Ok(Value::Null)
}

fn store(world: &mut World, input: &Input, mut config: Value) -> ApiResult<Value> {
    let mut changes = input.without(&["FunctionName", "Qualifier"]);
    if input.has("Cors") {
        changes["Cors"] = json!(unless_blank(&input["Cors"]));
    }
    changes["LastModifiedTime"] = world.now.iso().into();
    merge(&mut config, changes);
    let target = target(input)?;
    target
        .find_mut(world)?
        .urls
        .insert(target.key().into(), config.clone());
    Ok(config)
}

fn target(input: &Input) -> ApiResult<Target> {
    let target = Target::of(input)?;
    match target.qualifier.as_deref() {
        Some(it) if !is_alias_name(it) => {
            Err(pattern(it, "qualifier", r"((?!^\d+$)^[0-9a-zA-Z-_]+$)"))
        }
        _ => Ok(target),
    }
}
