//! Retries and destinations for asynchronous calls. They are stored; nothing is delivered.

use serde_json::{Value, json};

use super::configuration::{delivery_action, role_may, with_defaults};
use super::errors::{invalid, not_found};
use super::function::Function;
use super::list;
use super::names::Target;
use crate::error::ApiResult;
use crate::protocol::{Input, merge};
use crate::services::{Operation, World, read, write};

pub const OPERATIONS: &[Operation] = &[
    write("PutFunctionEventInvokeConfig", |world, input| {
        store(
            world,
            input,
            json!({"DestinationConfig": {"OnSuccess": {}, "OnFailure": {}}}),
        )
    }),
    write("UpdateFunctionEventInvokeConfig", |world, input| {
        let before = get(world, input)?;
        store(world, input, before)
    }),
    read("GetFunctionEventInvokeConfig", get),
    read("ListFunctionEventInvokeConfigs", |world, input| {
        let configs = function(world, &Target::unqualified(input)?)?
            .invoke_configs
            .clone();
        list(input, "FunctionEventInvokeConfigs", configs)
    }),
    write("DeleteFunctionEventInvokeConfig", delete),
];

fn store(world: &mut World, input: &Input, mut config: Value) -> ApiResult<Value> {
    let target = Target::of(input)?;
    let mut changes = input.without(&["FunctionName", "Qualifier"]);
    if changes == json!({}) {
        return Err(invalid(
            "You must specify at least one of error handling or destination setting.",
        ));
    }
    let role = function(world, &target)?.latest().deployment.text("Role");
    let given = input["DestinationConfig"].as_object().into_iter().flatten();
    let mut destinations = json!({});
    for (outcome, destination) in given {
        destinations[outcome] = match destination["Destination"].as_str() {
            None | Some("") => json!({}),
            Some(arn) => {
                check_destination(world, &target, role, arn)?;
                destination.clone()
            }
        };
    }
    changes["DestinationConfig"] = with_defaults(config["DestinationConfig"].take(), &destinations);
    changes["FunctionArn"] = format!("{}:{}", target.arn, target.key()).into();
    changes["LastModified"] = json!(world.now);
    merge(&mut config, changes);
    target
        .find_mut(world)?
        .invoke_configs
        .insert(target.key().into(), config.clone());
    Ok(config)
}

fn get(world: &mut World, input: &Input) -> ApiResult<Value> {
    let target = Target::of(input)?;
    let config = target
        .find(world)
        .ok()
        .and_then(|it| it.invoke_configs.get(target.key()));
    config.cloned().ok_or_else(|| {
        not_found(format!(
            "The function {}:{} doesn't have an EventInvokeConfig",
            target.arn,
            target.key()
        ))
    })
}

fn delete(world: &mut World, input: &Input) -> ApiResult<Value> {
    get(world, input)?;
    let target = Target::of(input)?;
    target.find_mut(world)?.invoke_configs.remove(target.key());
    Ok(Value::Null)
}

fn check_destination(world: &World, target: &Target, role: &str, arn: &str) -> ApiResult<()> {
    let unusable = || invalid(format!("The destination ARN {arn} is invalid."));
    let action = delivery_action(arn).ok_or_else(unusable)?;
    if let Some(destination) = Target::from_arn(arn) {
        if destination.arn == target.arn {
            return Err(invalid(
                "You can't specify the function as a destination for itself.",
            ));
        }
        destination.find(world).map_err(|_| unusable())?;
    }
    if !role_may(world, role, action, arn) {
        let (_, call) = action.split_once(':').unwrap_or_default();
        return Err(invalid(format!(
            "The function's execution role does not have permissions to call {call} on {arn}"
        )));
    }
    Ok(())
}

fn function<'a>(world: &'a World, target: &Target) -> ApiResult<&'a Function> {
    target
        .find(world)
        .map_err(|_| not_found("The function doesn't exist."))
}
