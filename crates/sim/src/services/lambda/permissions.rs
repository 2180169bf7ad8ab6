//! Who may call a function.

use serde_json::{Value, json};

use super::errors::{invalid, no_resource};
use super::function::check_revision;
use super::names::Target;
use super::policy::{Policy, principal};
use crate::error::ApiResult;
use crate::protocol::{Input, one_or_many};
use crate::services::{Operation, World, read, write};

pub const OPERATIONS: &[Operation] = &[
    write("AddPermission", add),
    write("RemovePermission", remove),
    read("GetPolicy", get),
    read("GetResourcePolicy", get),
    write("PutResourcePolicy", put),
    write("DeleteResourcePolicy", |world, input| {
        replace(world, input, Policy::default()).map(|()| Value::Null)
    }),
];

/// A field of AddPermission, and the operator and key that it becomes.
const CONDITIONS: [(&str, &str, &str); 6] = [
    ("SourceArn", "ArnLike", "AWS:SourceArn"),
    ("SourceAccount", "StringEquals", "AWS:SourceAccount"),
    ("PrincipalOrgID", "StringEquals", "aws:PrincipalOrgID"),
    (
        "EventSourceToken",
        "StringEquals",
        "lambda:EventSourceToken",
    ),
    (
        "FunctionUrlAuthType",
        "StringEquals",
        "lambda:FunctionUrlAuthType",
    ),
    (
        "InvokedViaFunctionUrl",
        "Bool",
        "lambda:InvokedViaFunctionUrl",
    ),
];

fn add(world: &mut World, input: &Input) -> ApiResult<Value> {
    let target = target(input)?;
    if target.qualifier.as_deref() == Some("$LATEST") {
        return Err(invalid(
            "We currently do not support adding policies for $LATEST.",
        ));
    }
    let principal =
        principal(input.text("Principal"), input.caller.partition()).ok_or_else(|| {
            invalid("The provided principal was invalid. Please check the principal and try again.")
        })?;
    let mut statement = json!({
        "Sid": input["StatementId"],
        "Effect": "Allow",
        "Principal": principal,
        "Action": input["Action"],
        "Resource": target.to_string(),
    });
    for (field, operator, key) in CONDITIONS {
        statement_condition(&mut statement, operator, key, &input[field]);
    }
    let policy = target.find(world)?.policy(target.key()).with(&statement)?;
    replace(world, input, policy)?;
    Ok(json!({"Statement": statement.to_string()}))
}

fn remove(world: &mut World, input: &Input) -> ApiResult<Value> {
    let (target, id) = (target(input)?, input.text("StatementId"));
    let mut policy = target.find(world)?.policy(target.key());
    policy.check_has(id)?;
    policy.remove(id);
    replace(world, input, policy).map(|()| Value::Null)
}

fn get(world: &mut World, input: &Input) -> ApiResult<Value> {
    let target = target(input)?;
    let function = target.find_mut(world).map_err(|_| no_resource())?;
    let document = function
        .policies
        .get(target.key())
        .ok_or_else(no_resource)?
        .document();
    Ok(json!({"Policy": document.to_string(), "RevisionId": function.revision(target.key())}))
}

fn put(world: &mut World, input: &Input) -> ApiResult<Value> {
    let document: Value = serde_json::from_str(input.text("Policy")).unwrap_or_default();
    let statements = one_or_many(&document["Statement"]);
    if statements.is_empty() || !statements.iter().all(Value::is_object) {
        return Err(invalid(
            "The policy is not a JSON document with statements.",
        ));
    }
    let policy = statements
        .iter()
        .try_fold(Policy::default(), |policy, it| policy.with(it))?;
    replace(world, input, policy)?;
    get(world, input)
}

/// A policy has no revision of its own: it shares that of its function, version or alias.
fn replace(world: &mut World, input: &Input, policy: Policy) -> ApiResult<()> {
    let (target, next) = (target(input)?, world.ids.uuid());
    let function = target.find_mut(world)?;
    let revision = function.revision(target.key()).ok_or_else(no_resource)?;
    check_revision(input, revision)?;
    *revision = next;
    match policy.statements.is_empty() {
        true => function.policies.remove(target.key()),
        false => function.policies.insert(target.key().into(), policy),
    };
    Ok(())
}

fn statement_condition(statement: &mut Value, operator: &str, key: &str, value: &Value) {
    let text = match value {
        Value::Null => return,
        Value::String(text) => text.clone(),
        other => other.to_string(),
    };
    statement["Condition"][operator][key] = text.into();
}

fn target(input: &Input) -> ApiResult<Target> {
    match input.optional("ResourceArn") {
        Some(arn) => Target::parse(&input.caller, arn, None),
        None => Target::of(input),
    }
}
