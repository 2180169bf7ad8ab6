//! TestFunction.

use std::sync::Arc;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use futures_util::future::BoxFuture;
use serde_json::{Value, json};

use super::stages::staged;
use super::{FUNCTION, SUMMARY, program};
use crate::error::ApiResult;
use crate::protocol::{Input, Output, Xml};
use crate::services::cloudfront::call::{Call, check_etag};
use crate::services::cloudfront::shape::invalid;
use crate::services::{Handler, Operation, Shared};

const MAX_EVENT: usize = 40 * 1024;

pub const TEST: Operation = Operation::read("TestFunction", Handler::Unlocked(test));

fn test(shared: Arc<Shared>, input: Input) -> BoxFuture<'static, ApiResult<Output>> {
    Box::pin(async move {
        let call = Call {
            input: &input,
            kind: &FUNCTION,
        };
        let (summary, program) = {
            let world = shared.world();
            let function = staged(&world, &call)?;
            check_etag(input.optional("IfMatch"), &function.etag)?;
            (
                function.show(&world, SUMMARY),
                program(&world, call.account(), function.config()),
            )
        };
        let bytes = STANDARD.decode(call.required("EventObject")?.trim()).ok();
        let event = bytes
            .filter(|bytes| bytes.len() <= MAX_EVENT)
            .and_then(|bytes| serde_json::from_slice(&bytes).ok());
        let event = event.filter(Value::is_object).ok_or_else(|| {
            invalid(format!(
                "The parameter EventObject must be a JSON object of at most {MAX_EVENT} bytes."
            ))
        })?;
        let run = program.run(event).await;
        let (output, error) = match run.result.map(|returned| returned.value) {
            Ok(value) if value.get("statusCode").is_some() => (json!({ "response": value }), String::new()),
            Ok(value) if value.is_object() => (json!({ "request": value }), String::new()),
            Ok(_) => (json!({}), "The CloudFront function returned an invalid value: it must return a request or a response.".into()),
            Err(error) => (json!({}), format!("The CloudFront function associated with the CloudFront distribution is invalid or could not run. {error}")),
        };
        let logs = Xml::new("FunctionExecutionLogs")
            .with_all(run.logs.iter().map(|line| Xml::leaf("member", line)));
        let result = Xml::new("TestResult")
            .with(summary)
            .field("ComputeUtilization", run.utilization)
            .with(logs);
        Ok(Output::document(
            result
                .field("FunctionErrorMessage", error)
                .field("FunctionOutput", output),
        ))
    })
}
