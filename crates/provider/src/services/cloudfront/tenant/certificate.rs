//! A tenant's managed certificate. CloudFront gets it, but leaves it to the caller to put it to use.

use aws_sdk_cloudfront::types::{self as aws, ManagedCertificateStatus as Progress};

use super::Tenant;
use super::customizations::Certificate;
use crate::services::cloudfront::versioned::{Version, Versioned};
use crate::services::prelude::*;

type Details = Option<aws::ManagedCertificateDetails>;

pub fn in_use(tenant: &Version<Tenant>) -> Option<&aws::Certificate> {
    tenant.object.customizations()?.certificate()
}

/// In a read: has the next apply attach one that is issued. Says whether one is still pending.
pub async fn inspect(tenant: &Version<Tenant>, cx: &Context) -> Result<bool> {
    let details = cx.optional(read(tenant, cx)).await.permitted()?.flatten();
    if unattached(tenant, &details).is_some() {
        cx.needs_apply();
    }
    Ok(details.is_some_and(|it| it.certificate_status == Some(Progress::PendingValidation)))
}

pub async fn attach_if_issued(tenant: Version<Tenant>, cx: &Context) -> Result<Version<Tenant>> {
    let Some(details) = cx.optional(read(&tenant, cx)).await.permitted()? else {
        let detail = "Allow cloudfront:GetManagedCertificateDetails, and an apply attaches it once it is issued.";
        cx.warn("Cannot check the tenant's managed certificate", detail);
        return Ok(tenant);
    };
    attach(tenant, &details, cx).await
}

pub async fn attach_once_issued(tenant: Version<Tenant>, cx: &Context) -> Result<Version<Tenant>> {
    let poll = || async {
        let details = read(&tenant, cx).await?;
        match details.as_ref().map(|it| it.certificate_status()) {
            None | Some(Some(Progress::Issued)) => Ok(Status::Done(details)),
            Some(None | Some(Progress::PendingValidation)) => Ok(Status::waiting(
                "pending validation, for which each domain's DNS must point at CloudFront or serve its token",
            )),
            Some(Some(status)) => Err(Error::new(
                "The managed certificate was not issued",
                format!(
                    "Its status is {status}. Check that the DNS of each domain points at the \
                     connection group's routing_endpoint, then request it again."
                ),
            )),
        }
    };
    let what = format!("the certificate of the tenant {}", tenant.head.id);
    let details = cx.wait(Pace::SLOW, &what, poll).await?;
    attach(tenant, &details, cx).await
}

async fn attach(
    tenant: Version<Tenant>,
    details: &Details,
    cx: &Context,
) -> Result<Version<Tenant>> {
    let Some(arn) = unattached(&tenant, details) else {
        return Ok(tenant);
    };
    let attempt = || async {
        let current = Version::<Tenant>::current(&tenant.head.id, cx).await?;
        let (mut sent, arn) = (current.typed(cx), Some(arn.to_owned()));
        sent.customizations.get_or_insert_default().certificate = Some(Certificate { arn });
        sent.put(&current, cx).await
    };
    cx.until_current(attempt).await
}

/// Its ARN, if it is issued and the tenant does not use it.
fn unattached<'a>(tenant: &Version<Tenant>, details: &'a Details) -> Option<&'a str> {
    let details = details.as_ref()?;
    let is_issued = details.certificate_status == Some(Progress::Issued);
    let used = in_use(tenant).map(aws::Certificate::arn);
    (details.certificate_arn()).filter(|arn| is_issued && used != Some(arn))
}

/// `None` where CloudFront requested none, since another certificate covers the domains.
async fn read(tenant: &Version<Tenant>, cx: &Context) -> Result<Details> {
    let request = cx.cloudfront().get_managed_certificate_details();
    let request = request.identifier(&tenant.head.id);
    let reply = cx.call(|| request.clone().send()).await.found()?;
    Ok(reply.and_then(|it| it.managed_certificate_details))
}
