//! Lambda's error codes.

use serde_json::{Value, json};

use crate::error::ApiError;

pub fn invalid(message: impl Into<String>) -> ApiError {
    ApiError::new(400, "InvalidParameterValueException", message)
}

pub fn conflict(message: impl Into<String>) -> ApiError {
    ApiError::new(409, "ResourceConflictException", message)
}

pub fn not_found(message: impl Into<String>) -> ApiError {
    ApiError::new(404, "ResourceNotFoundException", message)
}

pub fn no_function(arn: &str) -> ApiError {
    not_found(format!("Function not found: {arn}"))
}

pub fn no_alias(arn: &str) -> ApiError {
    not_found(format!("Cannot find alias arn: {arn}"))
}

pub fn no_resource() -> ApiError {
    not_found("The resource you requested does not exist.")
}

pub fn concurrent_update() -> ApiError {
    conflict("The function could not be updated due to a concurrent update operation.")
}

/// For the patterns that the model's check cannot express.
pub fn pattern(value: &str, field: &str, pattern: &str) -> ApiError {
    constraint(
        value,
        field,
        &format!("satisfy regular expression pattern: {pattern}"),
    )
}

pub fn constraint(value: &str, field: &str, rule: &str) -> ApiError {
    ApiError::new(
        400,
        "ValidationException",
        format!(
            "1 validation error detected: Value '{value}' at '{field}' failed to satisfy constraint: Member must {rule}"
        ),
    )
}

pub fn stale_revision() -> ApiError {
    ApiError::new(
        412,
        "PreconditionFailedException",
        "The Revision Id provided does not match the latest Revision Id. \
         Call the GetFunction/GetAlias API to retrieve the latest Revision Id",
    )
}

/// An error's body. Lambda capitalises the message's key for some errors only.
pub fn fields(error: &ApiError) -> Value {
    let capital = matches!(
        error.code,
        "ResourceNotFoundException"
            | "ServiceException"
            | "ResourceInUseException"
            | "AccessDeniedException"
    );
    let mut body = json!({"Type": if error.status < 500 { "User" } else { "Service" }});
    body[if capital { "Message" } else { "message" }] = error.message.as_str().into();
    if error.status == 429 {
        // Lambda's own spelling tells a throttled invocation from a throttled API call.
        body["Reason"] = match error.message.as_str() {
            "Rate Exceeded." => "ReservedFunctionConcurrentInvocationLimitExceeded",
            _ => "CallerRateLimitExceeded",
        }
        .into();
    }
    body
}
