//! Having AWS run code on one event.

use std::fmt::{self, Display};

use aws_sdk_cloudfront::types::FunctionStage;
use aws_sdk_lambda::types::LogType;
use aws_smithy_types::Blob;
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::{Value, json};

use super::output;
use super::place::Place;
use crate::services::cloudfront::function::{Runs, Stage};
use crate::services::lambda::EDGE_REGION;
use crate::services::lambda::reference;
use crate::services::prelude::*;

/// How much of its log an invocation gives back.
const TAIL_BYTES: usize = 4096;

#[derive(Clone)]
pub enum Code<'a> {
    Draft(&'a Stage),
    Live(&'a Stage),
    /// The LIVE stage of the CloudFront Function of this name.
    Published(&'a str),
    /// A Lambda function's version, by its ARN.
    Version(&'a str),
}

/// How code failed. `problem` and `log` may hold anything.
pub struct Flaw {
    /// Leads up to `problem`.
    pub lead: &'static str,
    pub problem: String,
    pub log: String,
    /// Whether the code reads a key value store.
    pub may_lack_keys: bool,
}

/// What code returned, or the error that it ended in.
type Ending = std::result::Result<Value, String>;

impl Code<'_> {
    /// `None` if CloudFront would take its result. An error says that it could not be run.
    pub async fn run(&self, place: &Place, event: &Value, cx: &Context) -> Result<Option<Flaw>> {
        let described;
        let (function, stage) = match *self {
            Self::Version(arn) => {
                let (ending, log) = invoke(arn, event, &cx.in_region(EDGE_REGION)).await?;
                return Ok(Flaw::of(ending, log, place, event));
            }
            Self::Draft(draft) => (draft, FunctionStage::Development),
            Self::Live(live) => (live, FunctionStage::Live),
            Self::Published(name) => {
                described = (Runs::OnRequests.describe(name, FunctionStage::Live, cx)).await?;
                (&described, FunctionStage::Live)
            }
        };
        let (ending, log) = test(function, stage, event, cx).await?;
        Ok(Flaw::of(ending, log, place, event).map(|flaw| Flaw {
            may_lack_keys: !function.definition.stores.is_empty(),
            ..flaw
        }))
    }
}

/// As the subject of a sentence.
impl Display for Code<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Draft(it) => write!(out, "The new code of the function \"{}\"", it.head.name),
            Self::Live(it) => write!(out, "The function \"{}\"", it.head.name),
            Self::Published(name) => write!(out, "The function \"{name}\""),
            Self::Version(arn) => write!(out, "The function \"{}\"", reference::spelling(arn)),
        }
    }
}

impl Flaw {
    fn of(ending: Ending, log: String, place: &Place, event: &Value) -> Option<Self> {
        let (lead, problem) = match ending {
            Err(thrown) => ("it ended in an error", thrown),
            Ok(returned) => (
                "it returned what CloudFront refuses",
                output::check(place, event, &returned).err()?,
            ),
        };
        Some(Self {
            lead,
            problem,
            log,
            may_lack_keys: false,
        })
    }
}

async fn test(
    function: &Stage,
    stage: FunctionStage,
    event: &Value,
    cx: &Context,
) -> Result<(Ending, String)> {
    let request = (cx.cloudfront().test_function().name(&function.head.id))
        .if_match(&function.etag)
        .stage(stage)
        .event_object(Blob::new(event.to_string()));
    let reply = match cx.call(|| request.clone().send()).await {
        Err(error) if error.is("TestFunctionFailed") => {
            return Ok((Err(cx.explain(&error).detail), String::new()));
        }
        reply => reply?,
    };
    let result = (reply.test_result).ok_or_else(|| Error::incomplete("the test's result"))?;
    let log = result.function_execution_logs().join("\n");
    if let Some(thrown) = result.function_error_message().filter(|it| !it.is_empty()) {
        return Ok((Err(thrown.to_owned()), log));
    }
    let output = result
        .function_output()
        .and_then(|it| it.parse::<Value>().ok());
    let output = output.ok_or_else(|| Error::incomplete("the function's output"))?;
    let returned = output.get("response").unwrap_or(&output["request"]);
    Ok((Ok(returned.clone()), log))
}

async fn invoke(arn: &str, event: &Value, cx: &Context) -> Result<(Ending, String)> {
    let request = (cx.lambda().invoke().function_name(arn))
        .log_type(LogType::Tail)
        .payload(Blob::new(json!({"Records": [{"cf": event}]}).to_string()));
    let reply = cx.call_once(|| request.clone().send()).await?;
    let tail = (STANDARD.decode(reply.log_result().unwrap_or_default())).unwrap_or_default();
    // The cut may have gone through a secret, whose rest would not be recognised.
    let (is_cut, tail) = (tail.len() >= TAIL_BYTES, String::from_utf8_lossy(&tail));
    let is_lambdas = |line: &str| line.split(' ').nth(1) == Some("RequestId:");
    let log = tail
        .lines()
        .skip(is_cut.into())
        .filter(|it| !is_lambdas(it));
    let payload = reply.payload().map_or(&[][..], Blob::as_ref);
    let returned: Value = serde_json::from_slice(payload).unwrap_or_default();
    let ending = match (reply.function_error(), returned["errorMessage"].as_str()) {
        (None, _) => Ok(returned),
        (Some(kind), Some(message)) => Err(format!(
            "{}: {message}",
            returned["errorType"].as_str().unwrap_or(kind)
        )),
        (Some(_), None) => Err(returned.to_string()),
    };
    Ok((ending, Vec::from_iter(log).join("\n")))
}
