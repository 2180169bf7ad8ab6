//! Invoke, and the running of a version that it shares with the edge, URLs and warm-ups.

use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use futures_util::FutureExt;
use serde_json::{Value, json};

use super::errors::invalid;
use super::function::{Function, Outcome, Phase};
use super::names::{Target, VersionId};
use super::provisioned::Stage;
use super::settings::{TIMEOUT_SLACK, UPDATE};
use super::{concurrency, log_events};
use crate::api::Caller;
use crate::error::{ApiError, ApiResult};
use crate::protocol::{Input, Output};
use crate::runtime::sandbox::{Failure, Program, Run};
use crate::services::{Handler, Operation, Shared, World, iam, logs, read, sts};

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
    /// That of the request which asked for it, if there is one.
    pub request_id: Option<String>,
}

impl Call {
    pub fn new(function: &Function, id: VersionId, invoked: &Target) -> Self {
        let deployment = Arc::clone(function.versions[&id].serving());
        let log_group = deployment.settings["LoggingConfig"]["LogGroup"].as_str();
        Self {
            context: json!({"invokedFunctionArn": invoked.to_string()}),
            request_id: None,
            program: Program {
                is_provisioned: (function.provisioned.get(invoked.key()))
                    .is_some_and(|it| matches!(it.stage, Stage::Ready)),
                access_key: String::new(),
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
    if concurrency::has_no_room(function, target.key()) {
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
    logged_run(shared, call, event).await.0
}

/// Also gives the events that the run adds to its log group.
async fn logged_run(shared: &Shared, call: &Call, event: &Value) -> (Run, Vec<String>) {
    let (program, mut context) = (
        with_credentials(shared, &call.program),
        call.context.clone(),
    );
    let id = {
        let world = &mut *shared.world();
        let (second, ids) = (world.now.epoch_millis() / 1000, &mut world.ids);
        let trace = format!(
            "Root=1-{second:08x}-{};Parent={};Sampled=0",
            ids.hex(24),
            ids.hex(16)
        );
        context["traceId"] = trace.into();
        call.request_id.clone().unwrap_or_else(|| ids.uuid())
    };
    context["awsRequestId"] = id.as_str().into();
    let slack = shared.world().settings.count(&TIMEOUT_SLACK) as u64;
    let run = shared
        .sandboxes
        .invoke(&program, event, context, slack)
        .await;
    let events = record(shared, &program, &run, Some(&id));
    (run, events)
}

fn with_credentials(shared: &Shared, program: &Program) -> Program {
    let role = program.deployment.text("Role");
    Program {
        access_key: sts::lend(&mut shared.world(), role, &program.name).unwrap_or_default(),
        ..program.clone()
    }
}

/// Loads the handler. The error is provisioned concurrency's `StatusReason`.
pub async fn initialise(shared: &Shared, call: &Call) -> Result<(), String> {
    let program = Program {
        is_provisioned: true,
        ..with_credentials(shared, &call.program)
    };
    let run = shared.sandboxes.warm(&program).await;
    record(shared, &program, &run, None);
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
    let mut call = match prepare(&mut shared.world(), &Target::of(&input)?) {
        // An event is queued before anything knows that it cannot run.
        Err(error) if error.status == 429 && input["InvocationType"] == "Event" => {
            return Ok(Output::default().status(202));
        }
        prepared => prepared?,
    };
    call.request_id = Some(input.request_id.clone());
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
    let (run, events) = logged_run(&shared, &call, &event).await;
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
        let log = events.concat();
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

fn record(shared: &Shared, program: &Program, run: &Run, request: Option<&str>) -> Vec<String> {
    let world = &mut shared.world();
    let source = logs::Source {
        owner: &program.owner,
        role: program.deployment.text("Role"),
        group: &program.log_group,
        stream: &program.log_stream(),
    };
    let events = log_events::of(program, run, request, world.now);
    logs::append(world, &source, events.clone());
    events
}
