//! A role's inline and attached policies.

use serde_json::{Value, json};

use super::document::Document;
use super::{change_grants, list, no_such_entity, over_quota, policies, role};
use crate::error::{ApiError, ApiResult};
use crate::protocol::Input;
use crate::services::{Operation, World, read, write};

const MAX_INLINE_SIZE: usize = 10240;
const MAX_ATTACHED: usize = 20;

pub const OPERATIONS: &[Operation] = &[
    write("PutRolePolicy", put),
    read("GetRolePolicy", get),
    read("ListRolePolicies", list_inline),
    write("DeleteRolePolicy", delete),
    write("AttachRolePolicy", attach),
    write("DetachRolePolicy", detach),
    read("ListAttachedRolePolicies", list_attached),
];

fn put(world: &mut World, input: &Input) -> ApiResult<Value> {
    change_grants(world, input, |grants| {
        let document = Document::permissions(input.text("PolicyDocument"))?;
        grants
            .inline
            .insert(input.text("PolicyName").into(), document);
        if grants.inline.values().map(Document::size).sum::<usize>() > MAX_INLINE_SIZE {
            let role = input.text("RoleName");
            let message =
                format!("Maximum policy size of {MAX_INLINE_SIZE} bytes exceeded for role {role}");
            return Err(ApiError::new(409, "LimitExceeded", message));
        }
        Ok(())
    })
}

fn get(world: &mut World, input: &Input) -> ApiResult<Value> {
    let (role, name) = (role(world, input)?, input.text("PolicyName"));
    let document = role
        .grants
        .inline
        .get(name)
        .ok_or_else(|| no_inline_policy(name))?;
    Ok(json!({"RoleName": role.name, "PolicyName": name, "PolicyDocument": document.encoded()}))
}

fn list_inline(world: &mut World, input: &Input) -> ApiResult<Value> {
    let names = role(world, input)?.grants.inline.keys();
    list(
        input,
        "PolicyNames",
        names.map(|name| (name.clone(), json!(name))),
    )
}

fn delete(world: &mut World, input: &Input) -> ApiResult<Value> {
    let name = input.text("PolicyName");
    change_grants(world, input, |grants| {
        grants
            .inline
            .remove(name)
            .map(drop)
            .ok_or_else(|| no_inline_policy(name))
    })
}

fn attach(world: &mut World, input: &Input) -> ApiResult<Value> {
    let arn = policies::attachable(world, input, input.text("PolicyArn"))?;
    change_grants(world, input, |grants| {
        grants.attached.insert(arn);
        match grants.attached.len() > MAX_ATTACHED {
            true => Err(over_quota("PoliciesPerRole", MAX_ATTACHED)),
            false => Ok(()),
        }
    })
}

fn detach(world: &mut World, input: &Input) -> ApiResult<Value> {
    let arn = input.text("PolicyArn");
    change_grants(world, input, |grants| match grants.attached.remove(arn) {
        true => Ok(()),
        false => Err(no_such_entity(format!("Policy {arn} was not found."))),
    })
}

fn list_attached(world: &mut World, input: &Input) -> ApiResult<Value> {
    let arns = role(world, input)?.grants.attached.clone();
    let attached = (arns.into_iter())
        .filter_map(|arn| policies::find(&world.iam, &arn).ok())
        .filter(|policy| policy.path.starts_with(input.text("PathPrefix")))
        .map(|it| {
            (
                it.arn.clone(),
                json!({"PolicyName": it.name, "PolicyArn": it.arn}),
            )
        });
    list(input, "AttachedPolicies", attached)
}

fn no_inline_policy(name: &str) -> ApiError {
    no_such_entity(format!("The role policy with name {name} cannot be found."))
}
