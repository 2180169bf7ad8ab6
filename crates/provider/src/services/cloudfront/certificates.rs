//! What distributions and tenants have to do with certificates from ACM.

use std::time::Duration;

use aws_sdk_acm::types as acm_types;
use aws_sdk_cloudfront::types as aws;
use engine::arn::Arn;

use super::distribution::Distribution;
use super::tenant::Tenant;
use super::versioned::Versioned;
use crate::services::acm::{self, issuance};
use crate::services::prelude::*;

/// Where CloudFront takes them from, outside China.
pub const REGION: &str = "us-east-1";

const DISTRIBUTION: &str = "distribution/";
const TENANT: &str = "distribution-tenant/";

/// For the calls about a certificate, which a distribution can do without.
const PATIENCE: Duration = Duration::from_secs(10);
/// How long a pending certificate is waited for while nothing shows that its validation is under way.
const UNPROVEN: Duration = Duration::from_secs(60);

/// What one of a certificate's users does with it now.
#[derive(Clone, Copy, PartialEq)]
pub enum Grip {
    Names,
    /// It names another, and may still serve this one.
    Deploying,
    Released,
}

/// Whether it is a distribution or a tenant in the certificate's account. API Gateway's and Cognito's are in AWS's own.
pub fn is_own_user(user: &str, certificate: &str) -> bool {
    (Arn::parse(user).zip(Arn::parse(certificate))).is_some_and(|(user, certificate)| {
        user.service == "cloudfront"
            && user.account == certificate.account
            && (user.resource.starts_with(DISTRIBUTION) || user.resource.starts_with(TENANT))
    })
}

pub async fn grip(user: &str, certificate: &str, cx: &Context) -> Result<Grip> {
    let id = user.rsplit('/').next().unwrap_or_default();
    let seen = match user.contains(TENANT) {
        true => Tenant::get(id, cx).await.found()?.map(|it| {
            let named = it.object.customizations().and_then(|all| all.certificate());
            (
                named.is_some_and(|it| it.arn() == certificate),
                it.is_under_way(),
            )
        }),
        false => (Distribution::get(id, cx).await.found()?).map(|it| {
            (
                named(&it.object.config) == Some(certificate),
                it.is_under_way(),
            )
        }),
    };
    Ok(match seen {
        Some((true, _)) => Grip::Names,
        Some((false, true)) => Grip::Deploying,
        _ => Grip::Released,
    })
}

/// Before a write. CloudFront has the last word on a certificate that ACM does not show.
pub async fn until_issued(
    wanted: &aws::DistributionConfig,
    before: Option<&aws::DistributionConfig>,
    cx: &Context,
) -> Result {
    let Some(arn) = named(wanted).filter(|arn| before.and_then(named) != Some(arn)) else {
        return Ok(());
    };
    let held = describe(arn, cx).await;
    if !held.is_ok_and(|it| it.status != Some(acm_types::CertificateStatus::Issued)) {
        return Ok(());
    }
    let patience = issuance::Patience {
        missing: Some(UNPROVEN),
        unseen: Some(UNPROVEN),
    };
    let advice = "CloudFront takes only an issued certificate. To wait for it, take acm_certificate_arn from the \
                  certificate_arn of an aws_acm_certificate_validation.";
    let issued = issuance::until_issued(arn, patience, cx).await;
    issued.map(drop).map_err(|error| error.advise(advice))
}

/// CloudFront gives one error for many faults of a certificate. This adds which it is.
pub async fn explained<T>(
    outcome: Result<T>,
    wanted: &aws::DistributionConfig,
    cx: &Context,
) -> Result<T> {
    let (error, arn) = match (outcome, named(wanted)) {
        (Err(error), Some(arn)) if error.is("InvalidViewerCertificate") => (error, arn),
        (outcome, _) => return outcome,
    };
    let fault = match describe(arn, cx).await {
        Ok(held) => fault(&held, wanted),
        Err(unread) if unread.is_not_found() => Some(format!(
            "ACM has no certificate {arn} for this account. Check the ARN, and that nothing has deleted it."
        )),
        Err(_) => None,
    };
    Err(fault.into_iter().fold(error, Error::advise))
}

fn fault(held: &acm_types::CertificateDetail, wanted: &aws::DistributionConfig) -> Option<String> {
    let aliases = wanted.aliases.iter().flat_map(|all| all.items());
    let uncovered = Vec::from_iter(aliases.filter(|it| !acm::covers(held, it)).cloned());
    let (status, key) = (held.status()?, String::from_aws(held.key_algorithm()));
    Some(if *status != acm_types::CertificateStatus::Issued {
        format!("The certificate is {status}, and CloudFront takes only an issued one.")
    } else if !uncovered.is_empty() {
        format!(
            "The certificate does not cover the alias {}. Its names are {}, and a wildcard stands for exactly one \
             label. Add the alias to its subject_alternative_names.",
            uncovered.join(" or "),
            held.subject_alternative_names().join(", ")
        )
    } else {
        format!(
            "The certificate is issued, is in the right region and covers every alias. That leaves its key ({key}), \
             or for an imported or a private one its issuer and chain, which browsers must trust."
        )
    })
}

async fn describe(arn: &str, cx: &Context) -> Result<acm_types::CertificateDetail> {
    cx.optional(acm::describe(arn, &cx.within(PATIENCE))).await
}

fn named(config: &aws::DistributionConfig) -> Option<&str> {
    let arn = config.viewer_certificate()?.acm_certificate_arn();
    arn.filter(|arn| !arn.is_empty())
}
