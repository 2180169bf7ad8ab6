//! Resource policies. They are stored and returned, and grant nothing.

use super::call::Call;
use super::object::Object;
use super::shape::invalid;
use crate::error::{ApiError, ApiResult};
use crate::protocol::Output;
use crate::services::World;

pub fn put(world: &mut World, call: &Call) -> ApiResult<Output> {
    let (arn, document) = (
        target(world, call)?.arn.clone(),
        call.required("PolicyDocument")?,
    );
    if serde_json::from_str::<serde_json::Map<_, _>>(&document).is_err() {
        return Err(invalid(
            "The parameter PolicyDocument is not a JSON object.",
        ));
    }
    world.cloudfront.edit(&arn, |object| {
        object.attached.resource_policy = Some(document)
    });
    Ok(Output::document(call.result().field("ResourceArn", arn)))
}

pub fn get(world: &mut World, call: &Call) -> ApiResult<Output> {
    let object = target(world, call)?;
    let result = call.result().field("ResourceArn", &object.arn);
    Ok(Output::document(
        result.field("PolicyDocument", document(object)?),
    ))
}

pub fn delete(world: &mut World, call: &Call) -> ApiResult<Output> {
    let object = target(world, call)?;
    document(object)?;
    let arn = object.arn.clone();
    world
        .cloudfront
        .edit(&arn, |object| object.attached.resource_policy = None);
    Ok(Output::default())
}

fn target<'w>(world: &'w World, call: &Call) -> ApiResult<&'w Object> {
    call.by_arn(world, &call.required("ResourceArn")?)
        .ok_or_else(|| missing("resource"))
}

fn document(object: &Object) -> ApiResult<&str> {
    object
        .attached
        .resource_policy
        .as_deref()
        .ok_or_else(|| missing("resource policy"))
}

fn missing(noun: &str) -> ApiError {
    ApiError::new(
        404,
        "EntityNotFound",
        format!("The specified {noun} does not exist."),
    )
}
