//! How CloudWatch Logs is called.

use engine::service::{Service, error};

use crate::session::client;

pub static LOGS: Service = Service {
    prefix: "logs",
    errors: &[error("OperationAbortedException").passes_within(60)],
    ..Service::new(
        "cloudwatchlogs",
        "CloudWatch Logs",
        &["logs", "cloudwatchlog", "cloudwatchlogs"],
    )
};

client!(Logs::logs, aws_sdk_cloudwatchlogs, LOGS);
