//! Deleting functions and versions, and when Lambda refuses to.

use serde_json::Value;

use super::errors::{conflict, invalid, no_function};
use super::function::{Function, Phase};
use super::names::{Target, VersionId};
use super::needs::on_function;
use super::replicas;
use super::settings::{DELETE_WHILE_BUSY, REFUSED_DELETE_REMOVES};
use crate::error::{ApiError, ApiResult};
use crate::protocol::Input;
use crate::services::{Operation, World, iam, write};

pub const OPERATIONS: &[Operation] = &[write("DeleteFunction", delete)];

/// DeleteFunction, called with a role's permissions, which may depend on the function's tags.
pub fn delete_as_role(world: &mut World, role: &str, input: &Input) -> ApiResult<Value> {
    let target = Target::of(input)?;
    let question = on_function("lambda:DeleteFunction", &target).question(world, role, input);
    if !iam::allows(world, role, &question) {
        let message = format!(
            "User: {role} is not authorized to perform: lambda:DeleteFunction on resource: {target}"
        );
        return Err(ApiError::new(403, "AccessDeniedException", message));
    }
    delete(world, input)
}

fn delete(world: &mut World, input: &Input) -> ApiResult<Value> {
    let target = Target::of(input)?;
    if replicas::master_of(world, &target).is_some() {
        return Err(replicated(&target.to_string()));
    }
    let refuses_busy = world.settings.text(&DELETE_WHILE_BUSY) == "refused";
    let prunes = world.settings.text(&REFUSED_DELETE_REMOVES) == "unreplicated";
    let function = (world.lambda.functions.get_mut(&target.arn))
        .ok_or_else(|| no_function(&target.to_string()))?;
    if refuses_busy && !matches!(function.latest().phase, Phase::CreateFailed) {
        function.check_settled()?;
    }
    if let Some(qualifier) = &target.qualifier {
        return delete_version(function, qualifier);
    }
    if let Some((&id, _)) = function
        .versions
        .iter()
        .find(|(_, it)| it.replicas.is_some())
    {
        if prunes {
            remove_unreplicated(function);
        }
        return Err(replicated(&format!("{}:{id}", target.arn)));
    }
    world.lambda.functions.remove(&target.arn);
    Ok(Value::Null)
}

/// Deleting a version that is not there succeeds.
fn delete_version(function: &mut Function, qualifier: &str) -> ApiResult<Value> {
    let id = match VersionId::parse(qualifier) {
        None => return Err(invalid("Deletion of aliases is not currently supported.")),
        Some(VersionId::Latest) => {
            return Err(invalid(
                "$LATEST version cannot be deleted without deleting the function.",
            ));
        }
        Some(id) => id,
    };
    if function
        .versions
        .get(&id)
        .is_some_and(|it| it.replicas.is_some())
    {
        return Err(replicated(&function.arn_of(qualifier)));
    }
    let aliases: Vec<&str> = (function.aliases.iter())
        .filter(|(_, alias)| alias.references(id))
        .map(|(name, _)| name.as_str())
        .collect();
    if !aliases.is_empty() {
        return Err(conflict(format!(
            "Unable to delete version because the following aliases reference it: [{}]",
            aliases.join(", ")
        )));
    }
    function.versions.remove(&id);
    function.forget(qualifier);
    Ok(Value::Null)
}

fn remove_unreplicated(function: &mut Function) {
    let aliases = std::mem::take(&mut function.aliases).into_keys();
    let versions = (function.versions)
        .extract_if(.., |id, version| {
            *id != VersionId::Latest && version.replicas.is_none()
        })
        .map(|(id, _)| id.to_string());
    for qualifier in aliases.chain(versions).collect::<Vec<_>>() {
        function.forget(&qualifier);
    }
}

fn replicated(arn: &str) -> ApiError {
    invalid(format!(
        "Lambda was unable to delete {arn} because it is a replicated function. \
         Please see our documentation for Deleting Lambda@Edge Functions and Replicas."
    ))
}
