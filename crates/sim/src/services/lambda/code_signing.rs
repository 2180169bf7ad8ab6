//! Code signing configs. There is no signer here, so all code counts as unsigned.

use serde_json::{Value, json};

use super::errors::{conflict, not_found};
use super::function::Function;
use super::names::Target;
use super::{list, owned, tagging, timestamp};
use crate::error::{ApiError, ApiResult};
use crate::protocol::{Input, merge};
use crate::services::{Operation, World, read, write};
use crate::tags::Tags;

pub const OPERATIONS: &[Operation] = &[
    write("CreateCodeSigningConfig", create),
    read("GetCodeSigningConfig", |world, input| {
        Ok(json!({"CodeSigningConfig": find(world, input)?.fields}))
    }),
    read("ListCodeSigningConfigs", |world, input| {
        let configs = owned(&world.lambda.signing_configs, &input.caller);
        list(
            input,
            "CodeSigningConfigs",
            configs.map(|(arn, it)| (arn.clone(), it.fields.clone())),
        )
    }),
    write("UpdateCodeSigningConfig", |world, input| {
        let config = find(world, input)?.clone();
        Ok(store(world, input, config))
    }),
    write("DeleteCodeSigningConfig", delete),
    read("ListFunctionsByCodeSigningConfig", |world, input| {
        find(world, input)?;
        list(
            input,
            "FunctionArns",
            users(world, input).map(|arn| (arn.clone(), json!(arn))),
        )
    }),
    write("PutFunctionCodeSigningConfig", attach),
    read("GetFunctionCodeSigningConfig", attached),
    write("DeleteFunctionCodeSigningConfig", |world, input| {
        Target::unqualified(input)?.find_mut(world)?.signing_config = None;
        Ok(Value::Null)
    }),
];

#[derive(Clone)]
pub struct Config {
    pub fields: Value,
    pub tags: Tags,
}

/// Whether the function's config lets new code in.
pub fn check_deployment(world: &World, function: &Function) -> ApiResult<()> {
    let Some(arn) = &function.signing_config else {
        return Ok(());
    };
    let config = world
        .lambda
        .signing_configs
        .get(arn)
        .ok_or_else(|| unattachable(arn))?;
    if config.fields["CodeSigningPolicies"]["UntrustedArtifactOnDeployment"] == "Enforce" {
        let message = format!(
            "Lambda cannot deploy the function. The function or layer might be signed using a \
             signature that the client is not configured to accept. Check the provided signature for {}.",
            function.name()
        );
        return Err(ApiError::new(
            400,
            "CodeVerificationFailedException",
            message,
        ));
    }
    Ok(())
}

fn create(world: &mut World, input: &Input) -> ApiResult<Value> {
    let id = format!("csc-{}", world.ids.hex(17));
    let config = Config {
        tags: tagging::added(&Tags::default(), input)?,
        fields: json!({
            "CodeSigningConfigArn": super::arn(&input.caller, "code-signing-config", &id),
            "CodeSigningConfigId": id,
            "Description": "",
            "CodeSigningPolicies": {"UntrustedArtifactOnDeployment": "Warn"},
        }),
    };
    Ok(store(world, input, config))
}

fn store(world: &mut World, input: &Input, mut config: Config) -> Value {
    merge(&mut config.fields, input.without(&["Tags"]));
    config.fields["LastModified"] = timestamp(world.now).into();
    let output = json!({"CodeSigningConfig": config.fields});
    let arn = config.fields["CodeSigningConfigArn"]
        .as_str()
        .unwrap_or_default();
    world.lambda.signing_configs.insert(arn.into(), config);
    output
}

fn delete(world: &mut World, input: &Input) -> ApiResult<Value> {
    find(world, input)?;
    if let Some(function) = users(world, input).next() {
        return Err(conflict(format!(
            "The code signing configuration is in use by {function}."
        )));
    }
    world
        .lambda
        .signing_configs
        .remove(input.text("CodeSigningConfigArn"));
    Ok(Value::Null)
}

fn attach(world: &mut World, input: &Input) -> ApiResult<Value> {
    let arn = input.text("CodeSigningConfigArn");
    find(world, input).map_err(|_| unattachable(arn))?;
    Target::unqualified(input)?.find_mut(world)?.signing_config = Some(arn.into());
    attached(world, input)
}

/// Without a config, Lambda leaves out the ARN, although its model requires one.
fn attached(world: &mut World, input: &Input) -> ApiResult<Value> {
    let function = Target::unqualified(input)?.find(world)?;
    Ok(json!({"FunctionName": function.name(), "CodeSigningConfigArn": function.signing_config}))
}

fn users<'a>(world: &'a World, input: &Input) -> impl Iterator<Item = &'a String> {
    let functions = world.lambda.functions.iter();
    functions
        .filter(|(_, it)| it.signing_config.as_deref() == input.optional("CodeSigningConfigArn"))
        .map(|(arn, _)| arn)
}

fn find<'a>(world: &'a World, input: &Input) -> ApiResult<&'a Config> {
    let arn = input.text("CodeSigningConfigArn");
    let config = owned(&world.lambda.signing_configs, &input.caller).find(|(it, _)| *it == arn);
    let missing = || {
        not_found(format!(
            "The Lambda code signing configuration {arn} can not be found."
        ))
    };
    Ok(config.ok_or_else(missing)?.1)
}

fn unattachable(arn: &str) -> ApiError {
    let message = format!(
        "The code signing configuration cannot be found. Check that the provided configuration is not deleted: {arn}."
    );
    ApiError::new(404, "CodeSigningConfigNotFoundException", message)
}
