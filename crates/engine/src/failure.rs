//! A call that failed, free of the SDK's generic types.

use std::error::Error as StdError;
use std::fmt;
use std::time::Duration;

use aws_credential_types::provider::error::CredentialsError;
use aws_smithy_runtime_api::client::orchestrator::HttpResponse;
use aws_smithy_runtime_api::client::result::{ConnectorError, SdkError};
use aws_smithy_types::error::metadata::{ErrorMetadata, ProvideErrorMetadata};
use jiff::fmt::rfc2822::DateTimeParser;

use crate::service::{Meaning, Service};

#[derive(Clone, Debug)]
pub struct Failure {
    pub operation: Operation,
    pub reach: Reach,
    /// Empty unless AWS gave one.
    pub code: String,
    pub status: u16,
    pub retry_after: Option<Duration>,
    /// By AWS's clock.
    pub date: Option<jiff::Timestamp>,
    /// Its place in the service's table of errors.
    pub rule: Option<usize>,
    /// Whether AWS had accepted an earlier request of the same step.
    pub is_secondary: bool,
    /// Whether the work can do without the call.
    pub is_optional: bool,
    /// May echo a secret.
    message: String,
    request_id: Option<String>,
}

/// The cause of a call that never got as far as a connection.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{0}")]
pub struct Unreachable(pub String);

#[derive(Clone, Copy, Debug)]
pub struct Operation {
    pub service: &'static Service,
    pub name: &'static str,
}

/// How far a call got.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reach {
    /// It could not be built or signed.
    Unsent,
    Unreachable,
    /// It was sent, and no whole reply came.
    Lost,
    Answered,
}

const THROTTLES: &[&str] = &[
    "Throttling",
    "ThrottlingException",
    "ThrottledException",
    "TooManyRequestsException",
    "BandwidthLimitExceeded",
    "PriorRequestNotComplete",
    "RequestLimitExceeded",
    "RequestThrottled",
    "RequestThrottledException",
    "SlowDown",
];

const BAD_CREDENTIALS: &[&str] = &[
    "ExpiredToken",
    "ExpiredTokenException",
    "InvalidAccessKeyId",
    "InvalidClientTokenId",
    "InvalidSignatureException",
    "SignatureDoesNotMatch",
    "UnrecognizedClientException",
];

const HIDDEN: &str = "(hidden)";

impl Operation {
    /// From an error type such as `aws_sdk_NAME::operation::get_thing::GetThingError`.
    pub fn of<Refusal>(services: &[&'static Service]) -> Self {
        let path = std::any::type_name::<Refusal>();
        let krate = path.split("::").next().unwrap_or(path);
        let name = path.rsplit("::").next().unwrap_or(path);
        let sdk = krate.trim_start_matches("aws_sdk_");
        let service = services.iter().find(|each| each.sdk == sdk);
        Self {
            service: service.expect("each SDK in use has a registered service"),
            name: name.strip_suffix("Error").unwrap_or(name),
        }
    }
}

impl fmt::Display for Operation {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}:{}", self.service.prefix, self.name)
    }
}

impl Failure {
    pub fn new<E: StdError + ProvideErrorMetadata + 'static>(
        operation: Operation,
        error: &SdkError<E, HttpResponse>,
    ) -> Self {
        let reach = match error {
            SdkError::ServiceError(_) => Reach::Answered,
            SdkError::ConstructionFailure(_) => Reach::Unsent,
            SdkError::DispatchFailure(_) => reach_of_dispatch(error),
            _ => Reach::Lost,
        };
        let meta = error.as_service_error().map(E::meta);
        Self::from_parts(operation, reach, meta, error.raw_response(), error)
    }

    /// An optional call that was not made, since AWS denied these actions.
    pub(crate) fn spared(operation: Operation, denied: &str) -> Self {
        Self {
            code: "AccessDenied".to_owned(),
            ..Self::unmade(
                operation,
                Reach::Unsent,
                format!("It was not tried, since this run was denied {denied}"),
            )
        }
    }

    /// An optional call to a service that has not answered this run.
    pub(crate) fn silent(operation: Operation) -> Self {
        Self::unmade(
            operation,
            Reach::Unreachable,
            "The service does not answer".to_owned(),
        )
    }

    fn unmade(operation: Operation, reach: Reach, message: String) -> Self {
        Self {
            operation,
            reach,
            code: String::new(),
            status: 0,
            retry_after: None,
            date: None,
            rule: None,
            is_secondary: true,
            is_optional: true,
            message,
            request_id: None,
        }
    }

    pub fn says(&self, code: &str, text: &str) -> bool {
        self.code == code && self.message.contains(text)
    }

    pub fn meaning(&self) -> Option<Meaning> {
        Some(self.operation.service.errors[self.rule?].meaning)
    }

    pub fn is_throttle(&self) -> bool {
        self.status == 429 || THROTTLES.contains(&self.code.as_str())
    }

    pub fn is_denied(&self) -> bool {
        self.code.starts_with("AccessDenied") || self.code == "UnauthorizedOperation"
    }

    /// Whether its signature had run out when it arrived.
    pub fn is_late(&self) -> bool {
        ["RequestExpired", "RequestTimeTooSkewed"].contains(&self.code.as_str())
            || (self.code.contains("Signature") && self.message.starts_with("Signature expired"))
    }

    /// Whether the service or the line is to blame, and not the request. 501 says that the endpoint lacks the operation.
    pub fn is_trouble(&self) -> bool {
        self.is_throttle()
            || self.code.starts_with("RequestTimeout")
            || (self.may_have_taken_effect() && self.status != 501)
    }

    pub fn may_have_taken_effect(&self) -> bool {
        self.reach == Reach::Lost || (self.status >= 500 && !self.is_throttle())
    }

    /// What happened and what to do, without any of `secrets`.
    pub fn explain(&self, secrets: &[String]) -> String {
        let message = scrub(&self.message, secrets);
        let message = message.trim_end_matches('.');
        let request = self.request_id.as_deref().unwrap_or("none");
        let cause = match (self.reach, self.code.as_str()) {
            (Reach::Answered, "") => format!(
                "The answer was HTTP {} (request id: {request}).",
                self.status
            ),
            (Reach::Answered, code) => format!("{code}: {message}. (Request id: {request})"),
            _ => format!("{message}."),
        };
        match self.next_step() {
            Some(step) => format!("{cause}\n\n{step}"),
            None => cause,
        }
    }

    fn next_step(&self) -> Option<String> {
        Some(if self.is_denied() {
            format!(
                "Allow {} for the provider's credentials, then run the command again.",
                self.operation
            )
        } else if self.is_late() {
            "A request must arrive within five minutes of being signed. Set this machine's clock, or if the \
             line is slow, send less: deploy a large zip from S3."
                .to_owned()
        } else if BAD_CREDENTIALS.contains(&self.code.as_str()) {
            "AWS does not accept the credentials. Renew or correct them.".to_owned()
        } else if self.is_throttle() {
            "AWS is limiting this account's calls. Lower -parallelism, or raise max_retries."
                .to_owned()
        } else if self.reach == Reach::Unreachable {
            "Check the network, the region, any proxy, and the endpoint in AWS_ENDPOINT_URL or the endpoints block.".to_owned()
        } else if self.may_have_taken_effect() {
            "Run the command again.".to_owned()
        } else {
            return None;
        })
    }

    fn from_parts(
        operation: Operation,
        reach: Reach,
        meta: Option<&ErrorMetadata>,
        response: Option<&HttpResponse>,
        error: &(dyn StdError + 'static),
    ) -> Self {
        let header = |name: &str| Some(response?.headers().get(name)?.to_owned());
        let status = response.map_or(0, |response| response.status().as_u16());
        // The SDK reports a success whose body it cannot read as an error of the service.
        let reach = if (200..300).contains(&status) {
            Reach::Lost
        } else {
            reach
        };
        let message = match meta {
            Some(meta) if reach == Reach::Answered => {
                meta.message().unwrap_or("no message").to_owned()
            }
            _ => Vec::from_iter(
                causes(error)
                    .skip(1)
                    .filter(|cause| !cause.is::<ConnectorError>())
                    .map(ToString::to_string),
            )
            .join(": "),
        };
        let seconds = header("retry-after").and_then(|seconds| seconds.parse().ok());
        let code = meta.and_then(ErrorMetadata::code).unwrap_or_default();
        Self {
            operation,
            reach,
            code: code.to_owned(),
            rule: operation.service.rule(operation.name, code, &message),
            is_secondary: false,
            is_optional: false,
            status,
            retry_after: seconds.map(Duration::from_secs),
            date: header("date").and_then(|date| DateTimeParser::new().parse_timestamp(date).ok()),
            message,
            request_id: header("x-amzn-requestid").or_else(|| header("x-amz-request-id")),
        }
    }
}

/// An error, its source, and so on.
pub fn causes<'a>(
    error: &'a (dyn StdError + 'static),
) -> impl Iterator<Item = &'a (dyn StdError + 'static)> {
    std::iter::successors(Some(error), |error| (*error).source())
}

fn reach_of_dispatch(error: &(dyn StdError + 'static)) -> Reach {
    // The SDK's error types for these are private to it.
    let says = |text: &str| causes(error).any(|cause| cause.to_string().contains(text));
    if causes(error).any(|cause| cause.is::<CredentialsError>())
        || says("auth scheme")
        || says("resolve endpoint")
    {
        Reach::Unsent
    } else if causes(error).any(|cause| cause.is::<Unreachable>()) {
        Reach::Unreachable
    } else {
        Reach::Lost
    }
}

/// AWS's messages quote what they refuse, as it is or escaped, and sometimes cut short.
fn scrub(message: &str, secrets: &[String]) -> String {
    // The whole environment follows the first, and the signed headers, with any session token, the second.
    let echoes = ["String measured:", "The Canonical String"];
    let end = echoes.iter().filter_map(|echo| message.find(echo)).min();
    let mut message = message[..end.unwrap_or(message.len())]
        .trim_end()
        .to_owned();
    let mut longest_first: Vec<_> = secrets.iter().filter(|secret| !secret.is_empty()).collect();
    longest_first.sort_by_key(|secret| std::cmp::Reverse(secret.len()));
    for secret in longest_first {
        let quoted = serde_json::Value::from(secret.as_str()).to_string();
        message = message
            .replace(&quoted, HIDDEN)
            .replace(&format!("'{secret}'"), HIDDEN);
        // Hiding a text as short as "1" everywhere would garble the message, and so give it away.
        if secret.len() >= 4 {
            message = message
                .replace(&quoted[1..quoted.len() - 1], HIDDEN)
                .replace(secret, HIDDEN);
        }
        let start = &secret[..secret.floor_char_boundary(16)];
        if let Some(at) = message.find(start).filter(|_| start.len() < secret.len()) {
            message.replace_range(at.., HIDDEN);
        }
    }
    message
}

/// See [`crate::context::Context::quote`].
pub(crate) fn quote(text: &str, secrets: &[String]) -> String {
    const MOST_LINES: usize = 30;
    const MOST_LETTERS: usize = 500;
    let reorders = |letter| matches!(letter, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    let plain = |letter: char| match letter.is_control() || reorders(letter) {
        true => ' ',
        false => letter,
    };
    let lines = text.lines().rev().take(MOST_LINES).map(|line| {
        let line = scrub(line, secrets);
        String::from_iter(
            "  ".chars()
                .chain(line.chars().map(plain).take(MOST_LETTERS)),
        )
    });
    let mut lines = Vec::from_iter(lines);
    lines.reverse();
    lines.join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn secrets_are_hidden_however_aws_quotes_them() {
        for (secret, message, expected) in [
            ("hunter2", "Value hunter2 is bad", "Value (hidden) is bad"),
            ("a\"b\nc", r#"in {"K":"a\"b\nc"}"#, r#"in {"K":(hidden)}"#),
            (
                "1",
                "1 error: Value '1' at x",
                "1 error: Value (hidden) at x",
            ),
            (
                "0123456789abcdefghij",
                "got 0123456789abcdefg...",
                "got (hidden)",
            ),
            ("", "Too big. String measured: {\"K\":\"v\"}", "Too big."),
        ] {
            assert_eq!(scrub(message, &[secret.to_owned()]), expected);
        }
    }
}
