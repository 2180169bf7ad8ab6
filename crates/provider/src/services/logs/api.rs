//! How CloudWatch Logs is called.

use engine::service::{Service, error};

use crate::session::client;

#[rustfmt::skip]
pub static LOGS: Service = Service {
    prefix: "logs",
    own_rates: &[("FilterLogEvents", 10.0)],
    errors: &[
        error("OperationAbortedException").passes_within(60),
        error("ConflictException").saying("currently being updated").passes_within(120),
        // A policy that goes by tags sees those of a new group late.
        error("AccessDeniedException").saying("no identity-based policy allows").of(&["PutRetentionPolicy"]).passes_within(120),
    ],
    ..Service::new(
        "cloudwatchlogs",
        "CloudWatch Logs",
        &["logs", "cloudwatchlog", "cloudwatchlogs"],
    )
};

client!(Logs::logs, aws_sdk_cloudwatchlogs, LOGS);
