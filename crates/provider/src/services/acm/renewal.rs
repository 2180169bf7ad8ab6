//! Renewing a certificate before ACM would.

use aws_sdk_acm::types as aws;
use engine::spelling;
use jiff::tz::TimeZone;
use jiff::{Span, Timestamp};

use super::api::ACM_POLLS;
use super::remote;
use crate::services::prelude::*;

/// For `check = parses(…)`.
pub fn check_duration(text: &str) -> Result<(), String> {
    let valid = due_at(Timestamp::now(), text).map(drop);
    valid.ok_or_else(|| "must be a duration such as \"P90D\", \"P3M\" or \"2160h\"".to_owned())
}

/// Whether less than `early` is left until `not_after`.
pub fn is_due(not_after: &str, early: &str) -> bool {
    let due = not_after.parse().ok().and_then(|end| due_at(end, early));
    due.is_some_and(|due| due < Timestamp::now())
}

pub async fn renew(arn: &str, cx: &Context) -> Result {
    let before = remote::describe(arn, cx).await?.renewal_summary;
    let request = cx.acm().renew_certificate().certificate_arn(arn);
    cx.call(|| request.clone().send()).await?;
    let poll = || async {
        let now = remote::describe(arn, cx).await?.renewal_summary;
        // An earlier renewal's outcome may still show.
        let Some(summary) = now.filter(|now| Some(now) != before.as_ref()) else {
            return Ok(Status::waiting("not begun"));
        };
        match summary.renewal_status {
            aws::RenewalStatus::Success => Ok(Status::Done(())),
            aws::RenewalStatus::Failed => Err(Error::new(
                "The certificate was not renewed",
                format!(
                    "ACM gives the reason {}. A private authority must allow acm.amazonaws.com to issue \
                     certificates, as with aws_acmpca_permission.",
                    (summary.renewal_status_reason).unwrap_or(aws::FailureReason::Other)
                ),
            )),
            status => Ok(Status::waiting(status)),
        }
    };
    cx.wait(ACM_POLLS, "the certificate's renewal", poll).await
}

fn due_at(end: Timestamp, early: &str) -> Option<Timestamp> {
    if !early.starts_with(['P', 'p']) {
        return end.checked_sub(spelling::duration(early).ok()?).ok();
    }
    let span: Span = early.parse().ok()?;
    let due = end.to_zoned(TimeZone::UTC).checked_sub(span).ok()?;
    Some(due.timestamp())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_duration_is_in_iso_8601_or_as_go_writes_it() {
        let end = "2027-03-31T00:00:00Z".parse().unwrap();
        for (early, due) in [
            ("P1M", Some("2027-02-28T00:00:00Z")),
            ("P1Y2D", Some("2026-03-29T00:00:00Z")),
            ("36h", Some("2027-03-29T12:00:00Z")),
            ("30 days", None),
            ("", None),
        ] {
            let found = due_at(end, early).map(|it| it.to_string());
            assert_eq!(found.as_deref(), due, "{early}");
        }
    }
}
