//! A schedule in AWS that deletes a marked function, for when no apply will follow.
//!
//! The role that it runs as may delete only marked functions. So a schedule that outlives a revival is harmless.

use aws_sdk_scheduler::types as aws;
use aws_smithy_types::DateTime;
use engine::log;
use jiff::{SignedDuration, Timestamp};

use crate::services::lambda::EDGE_REGION;
use crate::services::lambda::reference::FunctionRef;
use crate::services::prelude::*;

const EVERY_MINUTES: i64 = 30;
const LIFETIME_DAYS: i64 = 14;
const LONGEST_NAME: usize = 64;

/// Gives a sentence for the user. `now` is by AWS's clock.
pub async fn create(
    function_arn: &str,
    role_arn: &str,
    now: Timestamp,
    cx: &Context,
) -> Result<String> {
    let cx = &cx.in_region(EDGE_REGION);
    let name = name(function_arn);
    let target = aws::Target::builder()
        .arn("arn:aws:scheduler:::aws-sdk:lambda:deleteFunction")
        .role_arn(role_arn)
        .input(serde_json::json!({ "FunctionName": function_arn }).to_string())
        // The next run is the retry.
        .retry_policy(
            aws::RetryPolicy::builder()
                .maximum_retry_attempts(0)
                .build(),
        );
    let window = aws::FlexibleTimeWindow::builder().mode(aws::FlexibleTimeWindowMode::Off);
    let end = now + SignedDuration::from_hours(24 * LIFETIME_DAYS);
    let request = (cx.scheduler().create_schedule())
        .name(&name)
        .description("Deletes a Lambda@Edge function once its replicas are gone")
        .schedule_expression(format!("rate({EVERY_MINUTES} minutes)"))
        .end_date(DateTime::from_secs(end.as_second()))
        .action_after_completion(aws::ActionAfterCompletion::Delete)
        .flexible_time_window(window.build()?)
        .target(target.build()?);
    let mut created = cx.call(|| request.clone().send()).await;
    // One from an earlier delete under this name may be about to expire.
    if created
        .as_ref()
        .is_err_and(|error| error.is("ConflictException"))
    {
        delete(function_arn, cx).await;
        created = cx.call(|| request.clone().send()).await;
    }
    created?;
    Ok(format!(
        "The schedule {name} also tries every {EVERY_MINUTES} minutes, for {LIFETIME_DAYS} days."
    ))
}

/// Best effort, since a schedule expires by itself.
pub async fn delete(function_arn: &str, cx: &Context) {
    // Outside a stack nothing says whether there is one.
    if cx.session.settings.cleanup_role_arn.is_none() && !cx.session.settings.is_by_hand {
        return;
    }
    let (cx, name) = (cx.in_region(EDGE_REGION), name(function_arn));
    if let Err(error) = cx
        .call(|| cx.scheduler().delete_schedule().name(&name).send())
        .await
        .found()
    {
        log::info(format_args!(
            "the schedule {name} is left to expire. {error}"
        ));
    }
}

fn name(function_arn: &str) -> String {
    let mut name = format!("awsedge-delete-{}", FunctionRef::parse(function_arn).name);
    if name.len() > LONGEST_NAME {
        name.truncate(name.floor_char_boundary(LONGEST_NAME - 9));
        name = format!("{name}-{}", engine::mark::fingerprint(function_arn));
    }
    name
}
