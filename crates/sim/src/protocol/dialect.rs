//! How a service refuses a request: the codes that it shares with its protocol, and its own.

use serde_json::{Value, json};

use super::{Protocol, Xml};
use crate::api::Reply;
use crate::error::ApiError;

#[derive(Clone, Copy)]
pub struct Dialect {
    pub protocol: Protocol,
    pub reading: Reading,
    /// The status and code of each of the errors that any call can get.
    pub throttled: (u16, &'static str),
    pub internal: (u16, &'static str),
    pub denied: (u16, &'static str),
    pub throttle_message: &'static str,
    /// The error for a request that does not fit the model.
    pub refusal: fn(Flaw) -> ApiError,
    /// The body of an error in REST-JSON.
    pub error_fields: fn(&ApiError) -> Value,
    /// Whether an error in XML is an `Error` with no `ErrorResponse` around it.
    pub bare_errors: bool,
    pub request_id_header: &'static str,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reading {
    /// Every field is checked, and one that the model lacks is refused.
    Fields,
    /// For a service that stores its XML: only the body is checked, and it may hold elements that
    /// the model lacks. An optional element that is empty counts as left out.
    Document,
}

/// Why a request does not fit the model.
#[derive(Debug)]
pub struct Flaw {
    pub kind: FlawKind,
    /// Such as `Origins.Items.1.member.Id`. Empty, if it is about no one field.
    pub path: String,
    /// Whether the field is in the path, the query or a header.
    pub outside_body: bool,
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FlawKind {
    NoBody,
    Truncated,
    Syntax,
    WrongType,
    Missing,
    NoSuchChoice,
    /// Too long, too large, too small or of the wrong pattern.
    OutOfBounds,
    /// AWS may well have it, so it is refused as not simulated.
    Unknown,
}

impl Dialect {
    /// What most services of a protocol say.
    pub fn of(protocol: Protocol) -> Self {
        let json = Self {
            protocol,
            reading: Reading::Fields,
            throttled: (400, "ThrottlingException"),
            internal: (500, "InternalServerException"),
            denied: (400, "AccessDeniedException"),
            refusal: |flaw| flaw.unless_unreadable("ValidationException"),
            error_fields: |error| json!({"Message": error.message}),
            throttle_message: "Rate exceeded",
            bare_errors: false,
            request_id_header: "x-amzn-requestid",
        };
        match protocol {
            Protocol::Json => json,
            Protocol::RestJson => Self {
                throttled: (429, "ThrottlingException"),
                denied: (403, "AccessDeniedException"),
                ..json
            },
            Protocol::Query => Self {
                throttled: (400, "Throttling"),
                internal: (500, "InternalFailure"),
                denied: (403, "AccessDenied"),
                refusal: |flaw| flaw.unless_unreadable("ValidationError"),
                ..json
            },
            Protocol::RestXml => Self {
                protocol,
                internal: (500, "InternalError"),
                refusal: |flaw| flaw.coded("InvalidInput"),
                ..Self::of(Protocol::Query)
            },
        }
    }

    pub fn throttle(&self) -> ApiError {
        ApiError::new(self.throttled.0, self.throttled.1, self.throttle_message)
    }

    pub fn fail(&self) -> ApiError {
        let message = "An error occurred and the request cannot be processed.";
        ApiError::new(self.internal.0, self.internal.1, message)
    }

    pub fn deny(&self, message: String) -> ApiError {
        ApiError::new(self.denied.0, self.denied.1, message)
    }

    /// As a region answers that the account has not opted in to.
    pub fn disown(&self) -> ApiError {
        let code = match self.protocol {
            Protocol::Json | Protocol::RestJson => "UnrecognizedClientException",
            Protocol::Query | Protocol::RestXml => "InvalidClientTokenId",
        };
        let message = "The security token included in the request is invalid.";
        ApiError::new(self.denied.0, code, message)
    }

    pub fn refuse(&self, flaw: Flaw) -> ApiError {
        match flaw.kind {
            FlawKind::Unknown => ApiError::not_simulated(&flaw.message),
            _ => (self.refusal)(flaw),
        }
    }

    pub fn error_reply(&self, error: &ApiError, request_id: &str) -> Reply {
        let (reply, code, message) = (Reply::new(error.status), error.code, &error.message);
        let fields = [Xml::leaf("Code", code), Xml::leaf("Message", message)];
        let root = match self.protocol {
            Protocol::Json => {
                let body = json!({"__type": code, "message": message});
                return reply.body(super::json::CONTENT_TYPE, body.to_string());
            }
            Protocol::RestJson => {
                let reply = Reply::json(error.status, &(self.error_fields)(error));
                return reply.header("x-amzn-errortype", code);
            }
            _ if self.bare_errors => Xml::new("Error").with_all(fields),
            _ => {
                let side = ["Sender", "Receiver"][usize::from(error.status >= 500)];
                let error = Xml::new("Error").field("Type", side).with_all(fields);
                Xml::new("ErrorResponse").with(error)
            }
        };
        reply.body("text/xml", root.field("RequestId", request_id).print(""))
    }
}

impl Flaw {
    pub fn coded(self, code: &'static str) -> ApiError {
        ApiError::new(400, code, self.message)
    }

    fn unless_unreadable(self, code: &'static str) -> ApiError {
        match self.kind {
            FlawKind::Syntax | FlawKind::WrongType => self.coded("SerializationException"),
            _ => self.coded(code),
        }
    }
}

impl FlawKind {
    pub(super) fn of(self, message: impl Into<String>) -> Flaw {
        Flaw {
            kind: self,
            path: String::new(),
            outside_body: false,
            message: message.into(),
        }
    }
}

pub(super) fn unknown_field(name: &str) -> Flaw {
    FlawKind::Unknown.of(format!("the request field {name}"))
}
