//! Waiting for ACM to describe a certificate and to issue it, and saying why it has not.

use std::time::Duration;

use aws_sdk_acm::types::{self as aws, CertificateStatus, FailureReason};
use tokio::sync::Mutex;
use tokio::time::Instant;

use super::api::ACM_POLLS;
use super::publication::{self, Finding, Record};
use super::remote;
use crate::services::prelude::*;

const LONGEST_DESCRIPTION: Duration = Duration::from_mins(5);
const FIRST_LOOK: Duration = Duration::from_secs(3);
/// A misplaced record gets from one look to the next to be put right.
const BETWEEN_LOOKS: Duration = Duration::from_secs(10);
/// For the calls behind one look.
const LOOK_PATIENCE: Duration = Duration::from_secs(10);

/// How long a wait goes on without a sign of a validation record. `None` is until the timeout.
#[derive(Clone, Copy)]
pub struct Patience {
    /// Where one of the account's public zones would hold it.
    pub missing: Option<Duration>,
    /// Where no zone would, or the zones cannot be read, or it is validated by email.
    pub unseen: Option<Duration>,
}

pub fn is_pending(certificate: &aws::CertificateDetail) -> bool {
    matches!(
        certificate.status,
        None | Some(CertificateStatus::PendingValidation)
    )
}

/// Until a new certificate has all that its validation takes, such as a record for every name.
pub async fn until_described(arn: &str, cx: &Context) -> Result {
    let (cx, started) = (&cx.within(LONGEST_DESCRIPTION), Instant::now());
    let poll = || async {
        let held = match remote::describe(arn, cx).await {
            Err(error) if error.is_not_found() && started.elapsed() < remote::LONGEST_UNSEEN => {
                return Ok(Status::waiting("not yet visible"));
            }
            held => held?,
        };
        Ok(match held.status {
            Some(CertificateStatus::Failed) => return Err(unusable(&held)),
            _ if is_pending(&held) && !is_described(&held) => Status::waiting("still incomplete"),
            _ => Status::Done(()),
        })
    };
    cx.wait(ACM_POLLS, "ACM to describe the certificate", poll)
        .await
}

/// Fails as soon as ACM or Route 53 shows that waiting is no use.
pub async fn until_issued(
    arn: &str,
    patience: Patience,
    cx: &Context,
) -> Result<aws::CertificateDetail> {
    let started = Instant::now();
    let last_look = Mutex::new((started + FIRST_LOOK, Vec::new()));
    let poll = || async {
        let held = remote::describe(arn, cx).await?;
        if held.status == Some(CertificateStatus::Issued) {
            return Ok(Status::Done(held));
        } else if !is_pending(&held) {
            return Err(unusable(&held));
        }
        let (next, earlier) = &mut *last_look.lock().await;
        if Instant::now() >= *next {
            let findings = look(&held, cx).await;
            let is_hopeless = |it: &(_, Finding)| {
                earlier.contains(it) && patience.is_spent(&it.1, started.elapsed())
            };
            if findings.iter().any(is_hopeless) {
                return Err(Error::new(
                    "The certificate is still pending validation",
                    advice(arn, &findings),
                ));
            }
            (*next, *earlier) = (Instant::now() + BETWEEN_LOOKS, findings);
        }
        Ok(Status::waiting("pending validation"))
    };
    match cx
        .wait(ACM_POLLS, "the certificate to be issued", poll)
        .await
    {
        Err(error) if error.is_timeout() => {
            let held = remote::describe(arn, &cx.within(LOOK_PATIENCE)).await?;
            Err(error.advise(advice(arn, &look(&held, cx).await)))
        }
        outcome => outcome,
    }
}

/// For a certificate that is neither pending nor issued.
pub fn unusable(certificate: &aws::CertificateDetail) -> Error {
    let status = String::from_aws(certificate.status());
    let reason = (certificate.failure_reason().map(ToString::to_string))
        .or(certificate.revocation_reason().map(ToString::to_string));
    let next = match why_requested_anew(certificate) {
        Some(why) => format!("{why} The next apply that manages it requests a new one."),
        None => "Only a new certificate helps: apply with -replace on its aws_acm_certificate."
            .to_owned(),
    };
    Error::new(
        "The certificate is not issued",
        format!(
            "{} is {status}{}. {next}",
            certificate.certificate_arn().unwrap_or_default(),
            reason
                .map(|it| format!(", for the reason {it}"))
                .unwrap_or_default(),
        ),
    )
}

/// For a request that has ended for a reason which the user's DNS can mend.
pub fn why_requested_anew(certificate: &aws::CertificateDetail) -> Option<String> {
    let why = match (certificate.status()?, certificate.failure_reason()) {
        (CertificateStatus::ValidationTimedOut, _) => {
            "It was not validated within 72 hours, so ACM gave up."
        }
        (CertificateStatus::Failed, Some(FailureReason::CaaError)) => {
            "A CAA record of one of its names, or of a domain above, does not allow Amazon to issue it. Add the \
             value `0 issue \"amazon.com\"` there, and for a wildcard `0 issuewild \"amazon.com\"`."
        }
        _ => return None,
    };
    Some(why.to_owned())
}

impl Patience {
    fn is_spent(self, finding: &Finding, waited: Duration) -> bool {
        let limit = match finding {
            Finding::Published => None,
            Finding::Wrong { .. } | Finding::Private { .. } => Some(Duration::ZERO),
            Finding::Missing { .. } => self.missing,
            Finding::Unseen => self.unseen,
        };
        limit.is_some_and(|limit| waited >= limit)
    }
}

fn is_described(certificate: &aws::CertificateDetail) -> bool {
    let is_ready = |name: &String| {
        certificate.domain_validation_options().iter().any(|it| {
            let has_means = it.resource_record.is_some()
                || it.http_redirect.is_some()
                || !it.validation_emails().is_empty();
            it.domain_name.eq_ignore_ascii_case(name) && has_means
        })
    };
    let names = certificate.subject_alternative_names();
    certificate.r#type == Some(aws::CertificateType::AmazonIssued)
        && !names.is_empty()
        && names.iter().all(is_ready)
}

/// What is known of the proof of each name that ACM has yet to validate. `None` for a proof that is not in DNS.
async fn look(
    certificate: &aws::CertificateDetail,
    cx: &Context,
) -> Vec<(Option<Record>, Finding)> {
    let waiting = (certificate.domain_validation_options().iter())
        .filter(|it| it.validation_status != Some(aws::DomainStatus::Success));
    let records = BTreeSet::from_iter(waiting.map(|it| it.resource_record().map(Record::of)));
    let (cx, now, mut findings) = (&cx.within(LOOK_PATIENCE), Instant::now(), Vec::new());
    for record in records {
        let found = match &record {
            Some(record) => cx.optional(publication::find(record, now, cx)).await.ok(),
            None => None,
        };
        findings.push((record, found.unwrap_or(Finding::Unseen)));
    }
    findings
}

fn advice(arn: &str, findings: &[(Option<Record>, Finding)]) -> String {
    let line = |(record, finding): &(Option<Record>, Finding)| match record {
        Some(record) => format!("\n- {}", finding.explain(record)),
        None => "\n- Someone must approve the email that ACM sent.".to_owned(),
    };
    format!(
        "ACM has yet to validate {arn}.{}\n\nACM goes on checking for 72 hours after the request, so see to that \
         and apply again.",
        String::from_iter(findings.iter().map(line))
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_misplaced_or_overdue_record_ends_a_wait() {
        let patience = Patience {
            missing: Some(Duration::from_secs(90)),
            unseen: None,
        };
        let zone = || "Z1".to_owned();
        for (finding, at_once, after_an_hour) in [
            (Finding::Published, false, false),
            (Finding::Unseen, false, false),
            (Finding::Missing { zone: zone() }, false, true),
            (Finding::Private { zone: zone() }, true, true),
        ] {
            let is_spent = |seconds| patience.is_spent(&finding, Duration::from_secs(seconds));
            assert_eq!((is_spent(0), is_spent(3600)), (at_once, after_an_hour));
        }
    }
}
