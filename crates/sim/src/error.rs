//! AWS's errors, and how each protocol writes them.

use serde_json::json;

use crate::api::{Reply, Service};
use crate::xml::element;

pub type ApiResult<T> = Result<T, ApiError>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ApiError {
    pub status: u16,
    pub code: &'static str,
    pub message: String,
}

impl ApiError {
    pub fn new(status: u16, code: &'static str, message: impl Into<String>) -> Self {
        Self {
            status,
            code,
            message: message.into(),
        }
    }

    /// Refuses something that AWS has and the simulator lacks. A 400, so that no SDK retries it.
    pub fn not_simulated(what: &str) -> Self {
        Self::new(
            400,
            "NotImplemented",
            format!("The simulator does not implement {what}."),
        )
    }

    pub fn throttled(service: Service) -> Self {
        match service {
            Service::CloudFront | Service::Iam | Service::Sts => {
                Self::new(400, "Throttling", "Rate exceeded")
            }
            Service::Lambda => Self::new(429, "TooManyRequestsException", "Rate exceeded"),
            Service::S3 => Self::new(503, "SlowDown", "Please reduce your request rate."),
            Service::Tagging => Self::new(400, "ThrottledException", "Rate exceeded"),
            Service::Logs | Service::Ssm => Self::new(400, "ThrottlingException", "Rate exceeded"),
            Service::Scheduler | Service::KeyValueStore => {
                Self::new(429, "ThrottlingException", "Rate exceeded")
            }
        }
    }

    pub fn internal(service: Service) -> Self {
        let (status, code) = match service {
            Service::CloudFront | Service::S3 => (500, "InternalError"),
            Service::Iam => (500, "ServiceFailure"),
            Service::Sts => (500, "InternalFailure"),
            Service::Lambda => (500, "ServiceException"),
            Service::Logs => (503, "ServiceUnavailableException"),
            Service::Ssm => (500, "InternalServerError"),
            Service::Tagging => (500, "InternalServiceException"),
            Service::Scheduler | Service::KeyValueStore => (500, "InternalServerException"),
        };
        Self::new(
            status,
            code,
            "An error occurred and the request cannot be processed.",
        )
    }

    pub fn denied(service: Service, message: impl Into<String>) -> Self {
        match service {
            Service::CloudFront | Service::Iam | Service::Sts | Service::S3 => {
                Self::new(403, "AccessDenied", message)
            }
            Service::Logs | Service::Ssm | Service::Tagging => {
                Self::new(400, "AccessDeniedException", message)
            }
            _ => Self::new(403, "AccessDeniedException", message),
        }
    }

    pub fn reply(&self, service: Service, request_id: &str) -> Reply {
        let Self {
            status,
            code,
            message,
        } = self;
        let fields = element("Code", code) + &element("Message", message);
        let id = element("RequestId", request_id);
        match service {
            Service::CloudFront | Service::Iam | Service::Sts => {
                let side = element("Type", if *status < 500 { "Sender" } else { "Receiver" });
                Reply::xml(
                    *status,
                    &format!("<ErrorResponse><Error>{side}{fields}</Error>{id}</ErrorResponse>"),
                )
            }
            Service::S3 => Reply::xml(*status, &format!("<Error>{fields}{id}</Error>")),
            Service::Logs | Service::Ssm | Service::Tagging => {
                Reply::json(*status, &json!({"__type": code, "message": message}))
                    .header("content-type", "application/x-amz-json-1.1")
            }
            Service::Scheduler | Service::KeyValueStore => {
                Reply::json(*status, &json!({"Message": message})).header("x-amzn-errortype", code)
            }
            Service::Lambda => {
                Reply::json(*status, &self.lambda_body()).header("x-amzn-errortype", code)
            }
        }
    }

    /// Lambda capitalises the message's key for some errors only.
    fn lambda_body(&self) -> serde_json::Value {
        let capital = matches!(
            self.code,
            "ResourceNotFoundException"
                | "ServiceException"
                | "ResourceInUseException"
                | "AccessDeniedException"
        );
        let mut body = json!({"Type": if self.status < 500 { "User" } else { "Service" }});
        body[if capital { "Message" } else { "message" }] = self.message.as_str().into();
        if self.status == 429 {
            // Lambda's own spelling tells a throttled invocation from a throttled API call.
            body["Reason"] = match self.message.as_str() {
                "Rate Exceeded." => "ReservedFunctionConcurrentInvocationLimitExceeded",
                _ => "CallerRateLimitExceeded",
            }
            .into();
        }
        body
    }
}
