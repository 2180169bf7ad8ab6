//! EventBridge Scheduler, which finishes deletes after the last apply.

use engine::service::Service;

use crate::session::client;

pub static SCHEDULER: Service = Service::new("scheduler", "Scheduler", &["scheduler"]);

client!(Scheduler::scheduler, aws_sdk_scheduler, SCHEDULER);
