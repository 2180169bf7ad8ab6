//! Tags, on each kind of object that has them.

use serde_json::{Value, json};

use super::errors::{invalid, no_resource};
use super::names::Target;
use crate::error::{ApiError, ApiResult};
use crate::protocol::Input;
use crate::services::{Operation, World, read, write};
use crate::tags::Tags;

pub const OPERATIONS: &[Operation] = &[
    write("TagResource", tag),
    write("UntagResource", |world, input| {
        tags(world, input)?.remove(input.strings("TagKeys"));
        Ok(revise(world, input))
    }),
    read("ListTags", |world, input| {
        Ok(json!({"Tags": tags(world, input)?}))
    }),
];

pub fn added(tags: &Tags, input: &Input) -> ApiResult<Tags> {
    tags.with(&input["Tags"]).map_err(invalid)
}

fn tag(world: &mut World, input: &Input) -> ApiResult<Value> {
    let changed = added(tags(world, input)?, input)?;
    if let Some(function) = world.lambda.functions.get(input.text("Resource")) {
        function.check_not_updating()?;
    }
    *tags(world, input)? = changed;
    Ok(revise(world, input))
}

/// A function's tags are part of its revision.
fn revise(world: &mut World, input: &Input) -> Value {
    let function = world.lambda.functions.get_mut(input.text("Resource"));
    if let Some(revision) = function.and_then(|it| it.revision("$LATEST")) {
        *revision = world.ids.uuid();
    }
    Value::Null
}

fn tags<'a>(world: &'a mut World, input: &Input) -> ApiResult<&'a mut Tags> {
    let arn = input.text("Resource");
    let kind = arn.split(':').nth(5).unwrap_or_default();
    if kind == "function" {
        let target = Target::parse(&input.caller, arn, None)?;
        if target.qualifier.is_some() {
            return Err(invalid(
                "Tags on function aliases and versions are not supported. Please specify a function ARN.",
            ));
        }
        return Ok(&mut target.find_mut(world)?.tags);
    }
    let lambda = &mut world.lambda;
    let tags = match kind {
        _ if !arn.starts_with(&input.caller.arn("lambda", "")) => None,
        "event-source-mapping" => lambda.mappings.get_mut(arn).map(|it| &mut it.tags),
        "code-signing-config" => lambda.signing_configs.get_mut(arn).map(|it| &mut it.tags),
        "capacity-provider" => lambda
            .capacity_providers
            .get_mut(arn)
            .map(|it| &mut it.tags),
        _ => return Err(ApiError::not_simulated(&format!("tags on a {kind}"))),
    };
    tags.ok_or_else(no_resource)
}
