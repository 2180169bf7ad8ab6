//! Invoke, and the running of a version that it shares with the edge, URLs and warm-ups.

use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use futures_util::FutureExt;
use serde_json::{Value, json};

use super::errors::invalid;
use super::function::{Function, Outcome, Phase};
use super::names::{Target, VersionId};
use super::settings::UPDATE;
use crate::api::Caller;
use crate::error::{ApiError, ApiResult};
use crate::protocol::{Input, Output};
use crate::runtime::sandbox::{Failure, Program, Run};
use crate::services::{Handler, Operation, Shared, World, iam, logs, read};

const LOG_TAIL: usize = 4096;

pub const OPERATIONS: &[Operation] = &[
    Operation::write(
        "Invoke",
        Handler::Unlocked(|shared, input| invoke(shared, input).boxed()),
    ),
    // Clients ask before they delete a durable function. It cannot be run here, so it has none.
    read("ListDurableExecutionsByFunction", |world, input| {
        Target::of(input)?.find(world)?;
        Ok(json!({"DurableExecutions": []}))
    }),
];

/// One run of one version.
pub struct Call {
    pub program: Program,
    /// The fields of the handler's context object that vary from call to call.
    context: Value,
}

impl Call {
    pub fn new(function: &Function, id: VersionId, invoked: &Target) -> Self {
        let deployment = Arc::clone(function.versions[&id].serving());
        let log_group = deployment.settings["LoggingConfig"]["LogGroup"].as_str();
        Self {
            context: json!({"invokedFunctionArn": invoked.to_string()}),
            program: Program {
                owner: Caller::owning(&function.arn).unwrap_or_default(),
                name: function.name().into(),
                version: id.to_string(),
                log_group: log_group.unwrap_or_default().into(),
                deployment,
            },
        }
    }
}

/// Picks the version that answers, if Lambda would run one now.
pub fn prepare(world: &mut World, target: &Target) -> ApiResult<Call> {
    let (now, draw) = (world.now, world.ids.rng().f64());
    let restored = now.after(world.settings.number(&UPDATE));
    let (_, primary) = target.version(world)?;
    let function = target.find_mut(world)?;
    if function.reserved == Some(0) {
        return Err(ApiError::new(
            429,
            "TooManyRequestsException",
            "Rate Exceeded.",
        ));
    }
    let weight = function
        .aliases
        .get(target.key())
        .and_then(|alias| alias.weight());
    let id = weight
        .filter(|(_, share)| draw < *share)
        .map_or(primary, |(id, _)| id);
    if let Some(version) = function.versions.get_mut(&id) {
        match version.phase {
            Phase::Pending { .. } | Phase::CreateFailed => return Err(version.wrong_state()),
            Phase::Inactive => {
                version.phase = Phase::Pending {
                    until: restored,
                    outcome: Outcome::Succeeds,
                };
                let message = "Resources for the function are being restored. Try again later.";
                return Err(ApiError::new(502, "ResourceNotReadyException", message));
            }
            _ => version.last_used = now,
        }
    }
    let call = Call::new(function, id, target);
    if !iam::service_can_assume(
        world,
        call.program.deployment.text("Role"),
        "lambda.amazonaws.com",
    ) {
        let message = "The role defined for the function cannot be assumed by Lambda.";
        return Err(ApiError::new(403, "AccessDeniedException", message));
    }
    Ok(call)
}

pub async fn execute(shared: &Shared, call: &Call, event: &Value) -> Run {
    let mut context = call.context.clone();
    context["awsRequestId"] = shared.world().ids.uuid().into();
    let run = shared.sandboxes.invoke(&call.program, event, context).await;
    record(shared, &call.program, &run);
    run
}

/// Loads the handler. The error is provisioned concurrency's `StatusReason`.
pub async fn initialise(shared: &Shared, call: &Call) -> Result<(), String> {
    let run = shared.sandboxes.warm(&call.program).await;
    record(shared, &call.program, &run);
    match run.result {
        // Code that cannot be run here cannot be shown to fail.
        Ok(_) | Err(Failure::Unsupported(_)) => Ok(()),
        Err(failure @ Failure::Function(_)) => {
            let Program { name, version, .. } = &call.program;
            shared.print(&format!("warm-up of {name}:{version} failed | {failure}"));
            Err("FUNCTION_ERROR_INIT_FAILURE".into())
        }
        Err(Failure::Machine(reason)) => Err(reason),
    }
}

async fn invoke(shared: Arc<Shared>, input: Input) -> ApiResult<Output> {
    input.refuse(&["DurableExecutionName"])?;
    let event = match input.payload.is_empty() {
        true => json!({}),
        false => parse(&input.payload, "request body")?,
    };
    let mut call = prepare(&mut shared.world(), &Target::of(&input)?)?;
    if call
        .program
        .deployment
        .settings
        .get("TenancyConfig")
        .is_some()
        != input.has("TenantId")
    {
        return Err(invalid(
            "A tenant ID is required for a function with tenant isolation, and only then.",
        ));
    }
    call.context["tenantId"] = input["TenantId"].clone();
    if let Some(encoded) = input.optional("ClientContext") {
        let decoded = BASE64_STANDARD.decode(encoded).unwrap_or_default();
        call.context["clientContext"] = parse(&decoded, "client context")?;
    }
    match input.text("InvocationType") {
        "DryRun" => return Ok(Output::default().status(204)),
        "Event" => {
            tokio::spawn(async move { execute(&shared, &call, &event).await });
            return Ok(Output::default().status(202));
        }
        _ => {}
    }
    let run = execute(&shared, &call, &event).await;
    let mut reply = match &run.result {
        Ok(result) => Output::payload(result.to_string()),
        Err(Failure::Function(error)) => {
            Output::payload(error.to_string()).with("FunctionError", "Unhandled")
        }
        Err(Failure::Unsupported(what)) => return Err(ApiError::not_simulated(what)),
        Err(Failure::Machine(reason)) => {
            return Err(ApiError::new(400, "InvalidRuntimeException", reason));
        }
    };
    if input["LogType"] == "Tail" {
        let log = log_lines(&run).join("\n") + "\n";
        let tail = &log.as_bytes()[log.len().saturating_sub(LOG_TAIL)..];
        reply = reply.with("LogResult", BASE64_STANDARD.encode(tail));
    }
    Ok(reply.with("ExecutedVersion", &call.program.version))
}

fn parse(bytes: &[u8], what: &str) -> ApiResult<Value> {
    serde_json::from_slice(bytes).map_err(|error| {
        let message = format!("Could not parse {what} into json: {error}");
        ApiError::new(400, "InvalidRequestContentException", message)
    })
}

fn record(shared: &Shared, program: &Program, run: &Run) {
    let world = &mut shared.world();
    let source = logs::Source {
        owner: &program.owner,
        role: program.deployment.text("Role"),
        group: &program.log_group,
        stream: &program.log_stream(),
    };
    logs::append(world, &source, log_lines(run));
}

fn log_lines(run: &Run) -> Vec<String> {
    let failure = run
        .result
        .as_ref()
        .err()
        .map(|failure| format!("ERROR {failure}"));
    run.logs.iter().cloned().chain(failure).collect()
}
