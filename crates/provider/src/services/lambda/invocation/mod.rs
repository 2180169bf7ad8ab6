//! Invoking a function: as a resource, a data source, an ephemeral resource and an action.

pub mod action;
pub mod query;
pub mod resource;

use aws_sdk_lambda::operation::invoke::InvokeOutput;
use aws_sdk_lambda::operation::invoke::builders::InvokeFluentBuilder;
use aws_smithy_types::Blob;
use engine::spelling;
use md5::{Digest, Md5};

use super::reference::{FunctionRef, LATEST};
use crate::services::prelude::*;

fn request(
    function: &str,
    qualifier: Option<&str>,
    payload: &str,
    cx: &Context,
) -> InvokeFluentBuilder {
    // The default must not contradict a qualifier at the end of the name.
    let has_own = FunctionRef::parse(function).qualifier.is_some();
    let qualifier = qualifier.filter(|given| !(given.is_empty() || (has_own && *given == LATEST)));
    (cx.lambda().invoke().function_name(function))
        .set_qualifier(qualifier.map(str::to_owned))
        .payload(Blob::new(spelling::without_bom(payload)))
}

/// Runs the function at most once.
async fn send(request: &InvokeFluentBuilder, cx: &Context) -> Result<InvokeOutput> {
    let attempt = || async {
        match cx.call_once(|| request.clone().send()).await {
            // The call wakes an idle function, and runs no code.
            Err(error) if error.is("ResourceNotReadyException") => Ok(Status::waiting("waking up")),
            Err(error)
                if error
                    .failure()
                    .is_some_and(|failure| failure.may_have_taken_effect()) =>
            {
                Err(error.advise("The function may have run, so the call was not repeated."))
            }
            outcome => outcome.map(Status::Done),
        }
    };
    cx.wait(LAMBDA_POLLS, "the function to be ready", attempt)
        .await
}

/// As [`send`], where an error in the function's code is an error too, with the function's own words.
async fn succeed(request: &InvokeFluentBuilder, cx: &Context) -> Result<InvokeOutput> {
    let reply = send(request, cx).await?;
    match reply.function_error() {
        Some(_) => Err(failure(request, &reply).advise(format!("It answered: {}", result(&reply)))),
        None => Ok(reply),
    }
}

fn failure(request: &InvokeFluentBuilder, reply: &InvokeOutput) -> Error {
    let function = request.get_function_name().as_deref().unwrap_or_default();
    let version = reply.executed_version().unwrap_or("$LATEST");
    Error::new(
        format!("The function {function} failed"),
        format!("Version {version} ran and ended in an error. Its log group has the details."),
    )
}

fn result(reply: &InvokeOutput) -> String {
    String::from_utf8_lossy(reply.payload().map_or(&[], Blob::as_ref)).into_owned()
}

/// For ids.
fn digest(payload: &str) -> String {
    hex::encode(Md5::digest(payload))
}
