//! Reserved concurrency, and the account's limits.

use serde_json::{Value, json};

use super::code::{self, MAX_UNZIPPED, MAX_ZIPPED};
use super::errors::invalid;
use super::function::Function;
use super::names::Target;
use super::owned;
use super::settings::ACCOUNT_CONCURRENCY;
use crate::api::Caller;
use crate::error::ApiResult;
use crate::protocol::Input;
use crate::services::{Operation, World, read, write};

const MIN_UNRESERVED: u64 = 100;

pub const OPERATIONS: &[Operation] = &[
    write("PutFunctionConcurrency", put),
    read("GetFunctionConcurrency", get),
    write("DeleteFunctionConcurrency", |world, input| {
        Target::unqualified(input)?.find_mut(world)?.reserved = None;
        Ok(Value::Null)
    }),
    read("GetAccountSettings", account_settings),
];

/// Whether there is room for `requested` on this qualifier, in place of what it has.
pub fn check_provisioned(
    world: &World,
    caller: &Caller,
    function: &Function,
    qualifier: &str,
    requested: u64,
) -> ApiResult<()> {
    let replaced = function
        .provisioned
        .get(qualifier)
        .map_or(0, |it| it.requested);
    let total = (provisioned(function) - replaced).saturating_add(requested);
    match function.reserved {
        Some(reserved) if total > reserved => Err(invalid(
            "Requested Provisioned Concurrency should not be greater than the reservedConcurrentExecution for function",
        )),
        Some(_) => Ok(()),
        None => {
            let available = unreserved(world, caller) + replaced;
            if requested > available {
                return Err(invalid(format!(
                    "Specified ConcurrentExecutions for function is greater than account's unreserved concurrency [{available}]."
                )));
            }
            check_minimum(world, "ConcurrentExecutions", available, requested)
        }
    }
}

/// Whether all that the function has reserved is provisioned, and for other qualifiers.
pub fn has_no_room(function: &Function, qualifier: &str) -> bool {
    function.reserved == Some(provisioned(function))
        && !function.provisioned.contains_key(qualifier)
}

fn put(world: &mut World, input: &Input) -> ApiResult<Value> {
    let target = Target::unqualified(input)?;
    let function = target.find(world)?;
    let reserved = input["ReservedConcurrentExecutions"]
        .as_u64()
        .unwrap_or_default();
    let available = unreserved(world, &input.caller) + claimed(function);
    check_minimum(world, "ReservedConcurrentExecutions", available, reserved)?;
    if reserved < provisioned(function) {
        return Err(invalid(format!(
            "ReservedConcurrentExecutions {reserved} should not be lower than function's total provisioned concurrency [{}].",
            provisioned(function)
        )));
    }
    target.find_mut(world)?.reserved = Some(reserved);
    get(world, input)
}

fn get(world: &mut World, input: &Input) -> ApiResult<Value> {
    Ok(json!({"ReservedConcurrentExecutions": Target::unqualified(input)?.find(world)?.reserved}))
}

fn account_settings(world: &mut World, input: &Input) -> ApiResult<Value> {
    Ok(json!({
        "AccountLimit": {
            "TotalCodeSize": code::storage_limit(world),
            "CodeSizeUnzipped": MAX_UNZIPPED,
            "CodeSizeZipped": MAX_ZIPPED,
            "ConcurrentExecutions": limit(world),
            "UnreservedConcurrentExecutions": unreserved(world, &input.caller),
        },
        "AccountUsage": {
            "TotalCodeSize": code::stored(world, &input.caller),
            "FunctionCount": owned(&world.lambda.functions, &input.caller).count(),
        },
    }))
}

fn check_minimum(world: &World, field: &str, available: u64, wanted: u64) -> ApiResult<()> {
    let minimum = MIN_UNRESERVED.min(limit(world));
    if wanted == 0 || available.saturating_sub(wanted) >= minimum {
        return Ok(());
    }
    Err(invalid(format!(
        "Specified {field} for function decreases account's UnreservedConcurrentExecution below its minimum value of [{minimum}]."
    )))
}

fn limit(world: &World) -> u64 {
    world.settings.count(&ACCOUNT_CONCURRENCY) as u64
}

fn unreserved(world: &World, caller: &Caller) -> u64 {
    let functions = owned(&world.lambda.functions, caller);
    limit(world).saturating_sub(functions.map(|(_, function)| claimed(function)).sum())
}

fn claimed(function: &Function) -> u64 {
    function.reserved.unwrap_or_else(|| provisioned(function))
}

fn provisioned(function: &Function) -> u64 {
    function.provisioned.values().map(|it| it.requested).sum()
}
