//! `aws_cloudfront_distribution_tenant`.

mod customizations;
mod lookup;
mod remote;

use aws_sdk_cloudfront::types as aws;

pub use lookup::TenantLookup;
pub use remote::ids;

use super::deployment::{Deployable, Version};
use super::{connection_group, tags};
use crate::services::prelude::*;
use customizations::{CertificateRequest, Customizations};
use remote::Snapshot;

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

impl Resource for Tenant {
    const SPEC: Spec = Spec::exact("aws_cloudfront_distribution_tenant")
        .timeouts(&[Phase::Create, Phase::Update, Phase::Delete])
        .minutes(180);

    async fn create(&mut self, cx: &Context) -> Result<Written> {
        let written = self.send_create(cx).await?;
        self.go_live(written, cx).await
    }

    async fn read(&mut self, cx: &Context) -> Result {
        let held = aws::DistributionTenant::get(&self.id, cx).await?;
        self.absorb(&held);
        self.tags_all = tags::read(&self.arn, cx).await?;
        if self.relies_on_managed_certificate() {
            let unattached = remote::unattached_certificate(&held, cx).await;
            if unattached.permitted()?.flatten().is_some() {
                cx.needs_apply();
            }
        }
        Ok(())
    }

    async fn update(&mut self, prior: &Self, cx: &Context) -> Result<Written> {
        if self.connection_group_id.is_empty() {
            self.connection_group_id = self.default_group(prior, cx).await?;
        }
        let written = if self.differs_from(prior) {
            let attempt = || async {
                let current = Snapshot::current(&self.id, cx).await?;
                self.send_update(&current, prior, cx).await
            };
            cx.until_current(attempt).await?
        } else {
            Snapshot::current(&self.id, cx).await?
        };
        self.go_live(written, cx).await?;
        if self.wait_for_deployment && self.connection_group_id != prior.connection_group_id {
            connection_group::finish_deleting(&prior.connection_group_id, cx).await;
        }
        Ok(Written::Sent)
    }

    async fn retag(&self, change: &TagChange, cx: &Context) -> Result {
        tags::change(&self.arn, change, cx).await
    }

    async fn delete(&self, cx: &Context) -> Result {
        cx.until_current(|| remote::disable_and_delete(&self.id, cx))
            .await?;
        cx.until_unseen(|| aws::DistributionTenant::get(&self.id, cx))
            .await;
        connection_group::finish_deleting(&self.connection_group_id, cx).await;
        Ok(())
    }

    /// AWS also finds a tenant by its name or ARN.
    fn import(id: &str) -> Result<Self> {
        Ok(Self {
            id: id.to_owned(),
            ..Self::default()
        })
    }
}

impl Tenant {
    async fn go_live(&mut self, written: Snapshot, cx: &Context) -> Result<Written> {
        self.absorb(&written);
        cx.commit();
        let mut live = written;
        if self.relies_on_managed_certificate() {
            if self.wait_for_deployment {
                live = live.deployed(cx).await?;
                remote::until_issued(&self.id, cx).await?;
            }
            live = remote::attach_managed_certificate(live, cx).await?;
        }
        if self.wait_for_deployment {
            live = live.deployed(cx).await?;
        }
        self.absorb(&live);
        Ok(Written::Shown)
    }

    fn absorb(&mut self, snapshot: &Version<aws::DistributionTenant>) {
        let held = &snapshot.object;
        let mut customizations = Customizations::from_aws(held.customizations());
        if self.relies_on_managed_certificate() {
            // The configuration could not name it, so it would show as a change for ever.
            customizations.certificate = None;
        }
        self.customizations = Some(customizations).filter(|all| !all.is_empty());
        self.id = FromAws::from_aws(held.id.as_ref());
        self.arn = FromAws::from_aws(held.arn());
        self.name = FromAws::from_aws(held.name());
        self.distribution_id = FromAws::from_aws(held.distribution_id());
        self.connection_group_id = FromAws::from_aws(held.connection_group_id());
        self.enabled = held.enabled.unwrap_or_default();
        self.domain = FromAws::from_aws(held.domains.as_ref());
        self.parameter = FromAws::from_aws(held.parameters.as_ref());
        self.status = FromAws::from_aws(held.status.as_ref());
        self.etag.clone_from(&snapshot.etag);
    }

    fn relies_on_managed_certificate(&self) -> bool {
        let has_own = (self.customizations.as_ref()).is_some_and(|all| all.certificate.is_some());
        self.managed_certificate_request.is_some() && !has_own
    }

    /// An apply that only resumes a wait has nothing to send.
    fn differs_from(&self, prior: &Self) -> bool {
        let same_settings = Self {
            tags_all: prior.tags_all.clone(),
            wait_for_deployment: prior.wait_for_deployment,
            ..self.clone()
        };
        same_settings != *prior
    }

    async fn default_group(&self, prior: &Self, cx: &Context) -> Result<String> {
        let found = connection_group::default_id(cx).await?;
        Ok(found.unwrap_or_else(|| {
            let detail = format!(
                "The account has no default connection group to move the tenant {} to, so it stays \
                 in {}. Set connection_group_id to move it.",
                self.name, prior.connection_group_id
            );
            cx.warn("The tenant keeps its connection group", detail);
            prior.connection_group_id.clone()
        }))
    }
}
