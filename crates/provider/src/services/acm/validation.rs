//! `aws_acm_certificate_validation`.

use std::time::Duration;

use aws_sdk_acm::types as aws;

use super::issuance::{self, Patience};
use super::publication::bare;
use super::remote;
use crate::services::prelude::*;

/// A record that nothing here depends on may wait for its zone, which takes up to a minute.
const RECORD_TO_COME: Duration = Duration::from_secs(90);
/// A record that is made and is not in the account's zone may be in another's, of the same name.
const RECORD_ELSEWHERE: Duration = Duration::from_mins(10);

/// Waits until a certificate is issued. It is nothing in AWS, and destroying it does nothing.
///
/// The wait ends early, with the reason, if the account's Route 53 zones show a wrong record, a record in a private
/// zone only, or no record after 90 s (10 minutes with `validation_record_fqdns`). With `timeouts.create`, a missing
/// record is waited for that long.
#[derive(Block, Default)]
pub struct Validation {
    /// The certificate's ARN.
    #[tf(required, replace, check = parses(remote::check_arn))]
    certificate_arn: String,
    /// The names of the validation records, so that the wait follows them. None may be lacking.
    #[tf(optional, replace, nullable, spelling = bare)]
    validation_record_fqdns: BTreeSet<String>,
    /// When the certificate was issued.
    #[tf(optional, computed)]
    id: String,
}

impl Resource for Validation {
    const SPEC: Spec = Spec::legacy("aws_acm_certificate_validation")
        .regional()
        .identity(&["certificate_arn"])
        .timeouts(&[Phase::Create])
        .minutes(75);

    async fn create(&mut self, cx: &Context) -> Result<Written> {
        let arn = &self.certificate_arn;
        self.check_against(&remote::describe(arn, cx).await?)?;
        let missing = match self.validation_record_fqdns.is_empty() {
            true => RECORD_TO_COME,
            false => RECORD_ELSEWHERE,
        };
        let patience = Patience {
            missing: (!cx.has_own_timeout()).then_some(missing),
            unseen: None,
        };
        self.id = issued_at(&issuance::until_issued(arn, patience, cx).await?);
        Ok(Written::Shown)
    }

    async fn read(&mut self, cx: &Context) -> Result {
        let held = remote::describe(&self.certificate_arn, cx).await?;
        if held.status != Some(aws::CertificateStatus::Issued) {
            return Err(Error::gone(format!(
                "issued certificate {}",
                self.certificate_arn
            )));
        }
        if self.id.is_empty() {
            self.id = issued_at(&held);
        }
        Ok(())
    }

    async fn delete(&self, _: &Context) -> Result {
        Ok(())
    }

    fn import(id: &str) -> Result<Self> {
        Ok(Self {
            certificate_arn: remote::imported_arn(id)?,
            ..Self::default()
        })
    }
}

impl Validation {
    fn check_against(&self, certificate: &aws::CertificateDetail) -> Result {
        let kind = certificate.r#type();
        if let Some(kind) = kind.filter(|it| **it != aws::CertificateType::AmazonIssued) {
            let detail = format!(
                "Its type is {kind}. Remove this resource, and use the certificate's own arn."
            );
            return Err(
                Error::new("The certificate needs no validation", detail).at(Self::CERTIFICATE_ARN)
            );
        }
        let given = BTreeSet::from_iter(self.validation_record_fqdns.iter().map(|it| bare(it)));
        let mut faults = BTreeSet::new();
        for each in certificate.domain_validation_options() {
            faults.extend(match (each.validation_method(), each.resource_record()) {
                (Some(method), _) if *method != aws::ValidationMethod::Dns => Some(format!(
                    "The certificate is validated by {method}, so remove this argument."
                )),
                (_, Some(record)) if !given.contains(&bare(&record.name)) => Some(format!(
                    "It lacks {}, the validation record of {}. Make that record, in a zone that the name is within.",
                    bare(&record.name),
                    each.domain_name
                )),
                _ => None,
            });
        }
        if given.is_empty() || faults.is_empty() {
            return Ok(());
        }
        let detail = Vec::from_iter(faults).join("\n");
        Err(Error::new("Invalid validation_record_fqdns", detail).at(Self::VALIDATION_RECORD_FQDNS))
    }
}

/// As Go prints a time, which is what the official provider stores.
fn issued_at(certificate: &aws::CertificateDetail) -> String {
    let time = certificate.issued_at().map(remote::timestamp);
    (time.unwrap_or_default().strftime("%F %T%.f +0000 UTC")).to_string()
}
