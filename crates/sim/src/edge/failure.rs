//! The errors that CloudFront answers itself.

use crate::api::Reply;

#[derive(Debug)]
pub struct Failure {
    pub status: u16,
    /// The first word of `X-Cache`.
    label: &'static str,
    /// What the viewer is told.
    message: &'static str,
    /// What the simulator prints.
    pub cause: String,
}

impl Failure {
    pub fn new(status: u16, message: &'static str, cause: impl Into<String>) -> Self {
        Self {
            status,
            label: "Error",
            message,
            cause: cause.into(),
        }
    }

    pub fn refused(message: &'static str) -> Self {
        Self::new(403, message, message)
    }

    pub fn unreachable(status: u16, cause: String) -> Self {
        Self::new(
            status,
            "CloudFront wasn't able to connect to the origin.",
            cause,
        )
    }

    pub fn function_failed(cause: String) -> Self {
        let message = "The CloudFront function associated with the CloudFront distribution is invalid or could not run.";
        Self::new(503, message, cause).labelled("FunctionExecutionError")
    }

    pub fn function_result(cause: String) -> Self {
        Self::new(
            502,
            "The CloudFront function returned an invalid value.",
            invalid(cause),
        )
        .labelled("FunctionValidationError")
    }

    pub fn lambda_failed(cause: String) -> Self {
        let message = "The Lambda function associated with the CloudFront distribution is invalid or doesn't have the required permissions.";
        Self::new(503, message, cause).labelled("LambdaExecutionError")
    }

    pub fn lambda_result(cause: String) -> Self {
        Self::new(
            502,
            "The Lambda function result failed validation.",
            invalid(cause),
        )
        .labelled("LambdaValidationError")
    }

    pub fn page(&self, request_id: &str) -> Reply {
        let page = format!(
            "<!DOCTYPE html>\n<title>ERROR: The request could not be satisfied</title>\n\
             <h1>{} ERROR</h1>\n<p>{}</p>\n<pre>Request ID: {request_id}</pre>\n",
            self.status, self.message,
        );
        let reply = Reply::new(self.status)
            .body("text/html", page)
            .header("server", "CloudFront");
        reply.header("x-cache", &format!("{} from cloudfront", self.label))
    }

    fn labelled(self, label: &'static str) -> Self {
        Self { label, ..self }
    }
}

fn invalid(cause: String) -> String {
    format!("the function's result is not valid: {cause}")
}
