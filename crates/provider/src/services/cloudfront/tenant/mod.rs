//! `aws_cloudfront_distribution_tenant`.

mod certificate;
mod customizations;
mod lookup;

use aws_sdk_cloudfront::types as aws;

use super::{connection_group, tags};
use crate::services::acm;
use crate::services::cloudfront::versioned::*;
use crate::services::prelude::*;
use crate::wire::Built;
use customizations::{CertificateRequest, Customizations};

pub use lookup::TenantLookup;

/// A site that a multi-tenant distribution serves, with its own domains and parameters.
#[derive(Block, Default, Clone, Debug, PartialEq)]
pub struct Tenant {
    /// A name that no other tenant in the account has.
    #[tf(required, replace)]
    name: String,
    /// The multi-tenant distribution.
    #[tf(required, replace)]
    distribution_id: String,
    /// The connection group that viewers reach it through. AWS uses the account's default one otherwise.
    #[tf(optional, computed, reset)]
    connection_group_id: String,
    /// Whether it answers viewers.
    #[tf(optional, computed, default = true)]
    enabled: bool,
    /// A domain that it serves.
    #[tf(block, set)]
    domain: Vec<Domain>,
    /// The value of one of the distribution's parameters.
    #[tf(block, set)]
    parameter: Vec<Parameter>,
    /// The distribution's settings that it overrides.
    #[tf(block, void_if = Customizations::is_empty)]
    customizations: Option<Customizations>,
    /// Has CloudFront get a certificate for its domains. An apply that waits attaches it once it is issued, and else the next apply does.
    #[tf(block)]
    managed_certificate_request: Option<CertificateRequest>,
    /// Whether an apply waits until the change is deployed.
    #[tf(optional, computed, default = true, local)]
    wait_for_deployment: bool,
    /// All its tags, the provider's defaults among them.
    #[tf(computed, label)]
    tags_all: Tags,
    /// Its id.
    #[tf(computed)]
    id: String,
    /// Its ARN.
    #[tf(computed)]
    arn: String,
    /// The version of its settings.
    #[tf(computed, volatile)]
    etag: String,
    /// `InProgress` or `Deployed`.
    #[tf(computed, volatile)]
    status: String,
}

#[derive(Block, Wire, Default, Clone, Debug, PartialEq)]
#[wire(aws::DomainResult)]
pub struct Domain {
    /// The domain name.
    #[tf(required, key)]
    domain: String,
    /// `active` or `inactive`.
    #[tf(computed, volatile)]
    status: String,
}

#[derive(Block, Wire, Default, Clone, Debug, PartialEq)]
#[wire(aws::Parameter)]
pub struct Parameter {
    /// The parameter's name.
    #[tf(required, key)]
    name: String,
    /// Its value for this tenant.
    #[tf(required)]
    value: String,
}

/// The tenants of a distribution or of a connection group.
pub async fn ids(
    filter: aws::DistributionTenantAssociationFilter,
    cx: &Context,
) -> Result<Vec<String>> {
    let request = cx.cloudfront().list_distribution_tenants();
    let request = request.association_filter(filter);
    let tenants = list_all!(cx, request, reply.distribution_tenant_list)?;
    Ok(tenants.into_iter().map(|each| each.id).collect())
}

/// As [`ids`], or `None` where the credentials may not list them. Passing trouble does not excuse the look,
/// since other teams' sites depend on it.
pub async fn ids_if_allowed(
    filter: aws::DistributionTenantAssociationFilter,
    cx: &Context,
) -> Result<Option<Vec<String>>> {
    match cx.optional(ids(filter.clone(), cx)).await {
        Ok(ids) => Ok(Some(ids)),
        Err(error) if error.is_denied() => Ok(None),
        Err(_) => ids(filter, cx).await.map(Some),
    }
}

impl Versioned for Tenant {
    type Held = aws::DistributionTenant;

    const SPEC: Spec = Spec::exact("aws_cloudfront_distribution_tenant")
        .timeouts(&[Phase::Create, Phase::Update, Phase::Delete])
        .minutes(180);
    const NOUN: &str = "tenant";
    const MARKING: Marking = Marking::Impossible;
    const ROLLOUT: Rollout = Rollout::Deployed;
    const GETS_BY_NAME: bool = true;

    fn head(held: &Self::Held) -> Head {
        Head::of(held.id())
            .name(held.name())
            .arn(held.arn())
            .status(held.status())
            .modified(held.last_modified_time)
    }

    calls! {
        get: get_distribution_tenant.identifier -> distribution_tenant;
        post: create_distribution_tenant -> distribution_tenant, |it|
            .name(&it.name)
            .distribution_id(&it.distribution_id)
            .set_connection_group_id(it.group())
            .enabled(it.enabled)
            .set_domains(Some(it.domains()?))
            .set_parameters(it.parameter.to_aws()?)
            .set_customizations(it.customizations.to_aws()?)
            .set_managed_certificate_request(it.managed_certificate_request.to_aws()?)
            .set_tags(tags::for_create(&it.tags_all)?);
        remove: delete_distribution_tenant.id;
    }

    async fn list(cx: &Context) -> Result<Vec<Head>> {
        let all = aws::DistributionTenantAssociationFilter::builder().build();
        let ids = ids(all, cx).await?;
        Ok(ids.iter().map(|id| Head::of(id.as_str())).collect())
    }

    async fn put(&self, current: &Version<Self>, cx: &Context) -> Result<Version<Self>> {
        let held = &current.object;
        // AWS keeps what is left out, so only an empty element clears anything.
        let mut customizations: Option<aws::Customizations> =
            self.customizations.clone().unwrap_or_default().to_aws()?;
        if let Some(all) = &mut customizations
            && self.relies_on_managed_certificate()
        {
            all.certificate = certificate::in_use(current).cloned();
        }
        // The certificate that it has does not cover a new domain.
        let is_new = |each: &Domain| held.domains().iter().all(|old| old.domain != each.domain);
        let new_request = self.managed_certificate_request.clone().filter(|_| {
            cx.changed(Self::MANAGED_CERTIFICATE_REQUEST) || self.domain.iter().any(is_new)
        });
        let request = (cx.cloudfront().update_distribution_tenant())
            .id(&current.head.id)
            .if_match(&current.etag)
            .distribution_id(&self.distribution_id)
            .set_connection_group_id(self.group().or(held.connection_group_id.clone()))
            .enabled(self.enabled)
            .set_domains(Some(self.domains()?))
            .set_parameters(self.parameter.to_aws()?)
            .set_customizations(customizations)
            .set_managed_certificate_request(new_request.to_aws()?);
        let reply = cx.call(|| request.clone().send()).await?;
        current.successor(reply.distribution_tenant, reply.e_tag)
    }

    fn absorb(&mut self, version: &Version<Self>, _: &Context) {
        let held = &version.object;
        let mut customizations = Customizations::from_aws(held.customizations());
        if self.relies_on_managed_certificate() {
            // The configuration could not name it, so it would show as a change for ever.
            customizations.certificate = None;
        }
        self.customizations = Some(customizations).filter(|all| !all.is_empty());
        self.distribution_id = FromAws::from_aws(held.distribution_id());
        self.connection_group_id = FromAws::from_aws(held.connection_group_id());
        self.enabled = held.enabled.unwrap_or_default();
        self.domain = FromAws::from_aws(held.domains.as_ref());
        self.parameter = FromAws::from_aws(held.parameters.as_ref());
    }

    async fn create(&mut self, creation: &mut Creation, cx: &Context) -> Result<Written> {
        let made = creation.make(self, cx).await?;
        self.go_live(made, cx).await
    }

    fn aliases(&self) -> BTreeSet<String> {
        self.domain.iter().map(|it| it.domain.clone()).collect()
    }

    async fn inspect(&mut self, held: &Version<Self>, cx: &Context) -> Result<bool> {
        let is_pending =
            self.relies_on_managed_certificate() && certificate::inspect(held, cx).await?;
        Ok(is_pending || held.is_under_way())
    }

    async fn update(&mut self, prior: &Self, cx: &Context) -> Result<Written> {
        if self.connection_group_id.is_empty() {
            self.connection_group_id = prior.default_group(cx).await?;
        }
        let written = rewrite(self, prior, cx).await?;
        let live = self.go_live(written, cx).await?;
        if self.wait_for_deployment && self.connection_group_id != prior.connection_group_id {
            connection_group::finish_deleting(&prior.connection_group_id, cx).await;
        }
        Ok(live)
    }

    async fn delete(&self, cx: &Context) -> Result {
        let disable = || async {
            let current = Version::<Self>::current(&self.id, cx).await?;
            let mut tenant = current.typed(cx);
            match std::mem::take(&mut tenant.enabled) {
                true => tenant.put(&current, cx).await,
                false => Ok(current),
            }
        };
        delete_once_disabled(&self.id, disable, cx).await?;
        connection_group::finish_deleting(&self.connection_group_id, cx).await;
        Ok(())
    }

    fn holds(&self) -> BTreeSet<Key> {
        let own =
            (self.customizations.iter()).filter_map(|all| all.certificate.as_ref()?.arn.as_deref());
        own.map(Key::of::<acm::Certificate>).collect()
    }
}

impl Tenant {
    async fn go_live(&mut self, mut written: Version<Self>, cx: &Context) -> Result<Written> {
        if self.relies_on_managed_certificate() {
            written.show_in(self, cx);
            cx.commit();
            written = match self.wait_for_deployment {
                true => certificate::attach_once_issued(written.live(cx).await?, cx).await?,
                false => certificate::attach_if_issued(written, cx).await?,
            };
        }
        go_live(self, written, cx).await
    }

    fn relies_on_managed_certificate(&self) -> bool {
        let has_own = (self.customizations.as_ref()).is_some_and(|all| all.certificate.is_some());
        self.managed_certificate_request.is_some() && !has_own
    }

    fn group(&self) -> Option<String> {
        Some(self.connection_group_id.clone()).filter(|id| !id.is_empty())
    }

    fn domains(&self) -> Built<Vec<aws::DomainItem>> {
        let item = |each: &Domain| aws::DomainItem::builder().domain(&each.domain).build();
        self.domain.iter().map(item).collect()
    }

    /// Where it goes when its configuration no longer names a group.
    async fn default_group(&self, cx: &Context) -> Result<String> {
        let found = cx.optional(connection_group::default_id(cx)).await;
        Ok(found.permitted()?.flatten().unwrap_or_else(|| {
            let detail = format!(
                "No default connection group was found to move the tenant {} to, so it stays \
                 in {}. Set connection_group_id to move it.",
                self.name, self.connection_group_id
            );
            cx.warn("The tenant keeps its connection group", detail);
            self.connection_group_id.clone()
        }))
    }
}
