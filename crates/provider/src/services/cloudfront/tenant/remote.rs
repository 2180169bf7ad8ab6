//! The calls that read and write a tenant.

use aws_sdk_cloudfront::operation::create_distribution_tenant::CreateDistributionTenantOutput as Created;
use aws_sdk_cloudfront::operation::update_distribution_tenant::builders::UpdateDistributionTenantFluentBuilder as Update;
use aws_sdk_cloudfront::types as aws;
use aws_smithy_types::DateTime;

use super::{Domain, Tenant};
use crate::services::cloudfront::deployment::{Deployable, Version};
use crate::services::cloudfront::listing::list_all;
use crate::services::cloudfront::tags;
use crate::services::prelude::*;
use crate::wire::Built;

pub type Snapshot = Version<aws::DistributionTenant>;

/// The tenants of a distribution or of a connection group.
pub async fn ids(
    filter: aws::DistributionTenantAssociationFilter,
    cx: &Context,
) -> Result<Vec<String>> {
    let request = cx.cloudfront().list_distribution_tenants();
    let tenants = list_all!(
        cx,
        request.association_filter(filter),
        reply.distribution_tenant_list
    )?;
    Ok(tenants.into_iter().map(|each| each.id).collect())
}

pub async fn disable_and_delete(id: &str, cx: &Context) -> Result {
    let mut current = Snapshot::current(id, cx).await?;
    if current.object.enabled != Some(false) {
        current = send(&current, unchanged(&current, cx)?.enabled(false), cx).await?;
    }
    let request = cx.cloudfront().delete_distribution_tenant().id(id);
    let request = request.if_match(current.deployed(cx).await?.etag);
    cx.call(|| request.clone().send()).await.found().map(drop)
}

/// CloudFront gets the certificate, but leaves it to the caller to put it to use.
pub async fn attach_managed_certificate(live: Snapshot, cx: &Context) -> Result<Snapshot> {
    let id = Deployable::id(&live.object);
    let Some(issued) = unattached_certificate(&live, cx).await? else {
        return Ok(live);
    };
    let attempt = || async {
        let current = Snapshot::current(id, cx).await?;
        let held = current.object.customizations.clone();
        let mut all = held.unwrap_or_else(|| aws::Customizations::builder().build());
        all.certificate = Some(issued.clone());
        send(&current, unchanged(&current, cx)?.customizations(all), cx).await
    };
    cx.until_current(attempt).await
}

/// The managed certificate, if it is issued and the tenant does not use it.
pub async fn unattached_certificate(
    held: &Snapshot,
    cx: &Context,
) -> Result<Option<aws::Certificate>> {
    let details = certificate_details(Deployable::id(&held.object), cx).await?;
    let issued = details
        .filter(|details| details.certificate_status == Some(aws::ManagedCertificateStatus::Issued))
        .and_then(|details| details.certificate_arn)
        .map(|arn| aws::Certificate::builder().arn(arn).build());
    Ok(issued
        .transpose()?
        .filter(|issued| certificate(held) != Some(issued)))
}

impl Tenant {
    pub(super) async fn send_create(&self, cx: &Context) -> Result<Snapshot> {
        let find = || aws::DistributionTenant::get(&self.name, cx);
        if let Some(other) = find().await.found()? {
            let what = format!("the tenant \"{}\"", self.name);
            return Err(Error::taken(what, Deployable::id(&other.object)));
        }
        let group = Some(self.connection_group_id.clone()).filter(|id| !id.is_empty());
        let request = (cx.cloudfront().create_distribution_tenant())
            .name(&self.name)
            .distribution_id(&self.distribution_id)
            .set_connection_group_id(group)
            .enabled(self.enabled)
            .set_domains(Some(self.domains()?))
            .set_parameters(self.parameter.to_aws()?)
            .set_customizations(self.customizations.to_aws()?)
            .set_managed_certificate_request(self.managed_certificate_request.to_aws()?)
            .set_tags(tags::for_create(&self.tags_all)?);
        let recover = || async {
            let made = find().await?;
            let reply = Created::builder().distribution_tenant(made.object);
            Ok(Some(reply.e_tag(made.etag).build()))
        };
        let reply = cx.create(|| request.clone().send(), recover).await?;
        Version::new(reply.distribution_tenant, reply.e_tag)
    }

    pub(super) async fn send_update(
        &self,
        current: &Snapshot,
        prior: &Self,
        cx: &Context,
    ) -> Result<Snapshot> {
        // AWS keeps what is left out, so only an empty element clears anything.
        let mut customizations: Option<aws::Customizations> =
            self.customizations.clone().unwrap_or_default().to_aws()?;
        if let Some(all) = &mut customizations
            && self.relies_on_managed_certificate()
        {
            all.certificate = certificate(current).cloned();
        }
        // The certificate that it has does not cover a new domain.
        let is_new = |each: &Domain| prior.domain.iter().all(|old| old.domain != each.domain);
        let new_request = self.managed_certificate_request.clone().filter(|_| {
            self.managed_certificate_request != prior.managed_certificate_request
                || self.domain.iter().any(is_new)
        });
        let request = unchanged(current, cx)?
            .connection_group_id(&self.connection_group_id)
            .enabled(self.enabled)
            .set_domains(Some(self.domains()?))
            .set_parameters(self.parameter.to_aws()?)
            .set_customizations(customizations)
            .set_managed_certificate_request(new_request.to_aws()?);
        send(current, request, cx).await
    }

    fn domains(&self) -> Built<Vec<aws::DomainItem>> {
        domain_items(self.domain.iter().map(|each| &each.domain))
    }
}

impl Deployable for aws::DistributionTenant {
    const NOUN: &str = "tenant";

    async fn get(id: &str, cx: &Context) -> Result<Snapshot> {
        let request = cx.cloudfront().get_distribution_tenant().identifier(id);
        let reply = cx.call(|| request.clone().send()).await?;
        Version::new(reply.distribution_tenant, reply.e_tag)
    }

    fn id(&self) -> &str {
        self.id.as_deref().unwrap_or_default()
    }

    fn status(&self) -> &str {
        self.status.as_deref().unwrap_or_default()
    }

    fn modified(&self) -> Option<DateTime> {
        self.last_modified_time
    }
}

/// An update that would change nothing.
fn unchanged(current: &Snapshot, cx: &Context) -> Result<Update> {
    let held = &current.object;
    let domains = domain_items(held.domains().iter().map(|each| &each.domain))?;
    Ok((cx.cloudfront().update_distribution_tenant())
        .set_id(held.id.clone())
        .if_match(&current.etag)
        .set_distribution_id(held.distribution_id.clone())
        .set_connection_group_id(held.connection_group_id.clone())
        .set_enabled(held.enabled)
        .set_domains(Some(domains))
        .set_parameters(held.parameters.clone())
        .set_customizations(held.customizations.clone()))
}

async fn send(current: &Snapshot, update: Update, cx: &Context) -> Result<Snapshot> {
    let reply = cx.call(|| update.clone().send()).await?;
    current.successor(reply.distribution_tenant, reply.e_tag)
}

fn domain_items<'a>(names: impl Iterator<Item = &'a String>) -> Built<Vec<aws::DomainItem>> {
    let item = |name| aws::DomainItem::builder().domain(name).build();
    names.map(item).collect()
}

fn certificate(snapshot: &Snapshot) -> Option<&aws::Certificate> {
    snapshot.object.customizations()?.certificate()
}

/// `None` where CloudFront requested none, since another certificate covers the domains.
async fn certificate_details(
    id: &str,
    cx: &Context,
) -> Result<Option<aws::ManagedCertificateDetails>> {
    let request = cx.cloudfront().get_managed_certificate_details();
    let reply = cx.call(|| request.clone().identifier(id).send()).await;
    Ok(reply.found()?.and_then(|x| x.managed_certificate_details))
}

pub async fn until_issued(id: &str, cx: &Context) -> Result {
    let poll = || async {
        let Some(details) = certificate_details(id, cx).await? else {
            return Ok(Status::Done(()));
        };
        match details.certificate_status {
            Some(aws::ManagedCertificateStatus::Issued) => Ok(Status::Done(())),
            Some(aws::ManagedCertificateStatus::PendingValidation) | None => Ok(Status::waiting(
                "pending validation, for which each domain's DNS must point at CloudFront or serve its token",
            )),
            Some(status) => Err(Error::new(
                "The managed certificate was not issued",
                format!(
                    "Its status is {status}. Check that the DNS of each domain points at the \
                     connection group's routing_endpoint, then request it again."
                ),
            )),
        }
    };
    let what = format!("the certificate of the tenant {id}");
    cx.wait(Pace::SLOW, &what, poll).await
}
