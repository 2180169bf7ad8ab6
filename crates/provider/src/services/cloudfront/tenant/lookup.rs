//! The data source `aws_cloudfront_distribution_tenant`.

use super::{Domain, Parameter, Tenant};
use crate::services::cloudfront::tags;
use crate::services::cloudfront::versioned::{Version, Versioned};
use crate::services::prelude::*;

/// A tenant that exists already, by one of `id`, `arn`, `name` and `domain`.
#[derive(Block, Default)]
pub struct TenantLookup {
    /// Its id.
    #[tf(optional, computed, conflicts(arn, name, domain))]
    id: String,
    /// Its ARN.
    #[tf(optional, computed, conflicts(name, domain))]
    arn: String,
    /// Its name.
    #[tf(optional, computed, conflicts(domain))]
    name: String,
    /// One of its domains.
    #[tf(optional)]
    domain: String,
    #[tf(
        flatten,
        computed,
        except(id, arn, name, domain, parameter, tags_all, wait_for_deployment)
    )]
    tenant: Tenant,
    /// The domains that it serves.
    #[tf(computed)]
    domains: Vec<Domain>,
    /// Its values for the distribution's parameters.
    #[tf(computed)]
    parameters: Vec<Parameter>,
    /// Its tags.
    #[tf(computed)]
    tags: Tags,
}

impl DataSource for TenantLookup {
    const SPEC: Spec = Spec::exact("aws_cloudfront_distribution_tenant");

    async fn read(&mut self, cx: &Context) -> Result {
        let identifiers = [&self.id, &self.arn, &self.name];
        let found = match identifiers.into_iter().find(|text| !text.is_empty()) {
            Some(identifier) => Tenant::get(identifier, cx).await?,
            None if self.domain.is_empty() => {
                let detail = "Set one of id, arn, name and domain.";
                return Err(Error::new("No tenant is named", detail));
            }
            None => {
                let request = cx.cloudfront().get_distribution_tenant_by_domain();
                let send = || request.clone().domain(&self.domain).send();
                let reply = cx.call(send).await?;
                Version::new(reply.distribution_tenant, reply.e_tag)?
            }
        };
        let tenant = &mut self.tenant;
        found.show_in(tenant, cx);
        self.id.clone_from(&tenant.id);
        self.arn.clone_from(&tenant.arn);
        self.name.clone_from(&tenant.name);
        self.domains.clone_from(&tenant.domain);
        self.parameters.clone_from(&tenant.parameter);
        self.tags = tags::read(&self.arn, cx).await?;
        Ok(())
    }
}
