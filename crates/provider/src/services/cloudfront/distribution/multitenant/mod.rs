//! `aws_cloudfront_multitenant_distribution`.

mod behaviors;
mod settings;

use std::time::Duration;

use aws_sdk_cloudfront::types as aws;

use super::checks::{BehaviorOutline, OriginIds};
use super::remote::{self, Held};
use super::{Distribution, edge_rules, imported_id};
use crate::services::cloudfront::certificates;
use crate::services::cloudfront::versioned::*;
use crate::services::cloudfront::{tenant, usage};
use crate::services::prelude::*;
use crate::wire::timestamp;
use behaviors::{Behavior, LambdaAssociation};
use settings::{Origin, OriginGroup, Settings};

/// A distribution that serves no domain itself, and is a template for tenants. An apply ends once
/// every edge location serves the change.
#[derive(Block, Default, Clone, Debug, PartialEq)]
pub struct MultiTenantDistribution {
    #[tf(flatten, computed_defaults)]
    settings: Settings,
    /// Accepted for the official provider's sake. It sets nothing.
    #[tf(
        block,
        local,
        deprecated = "It sets nothing and shows nothing. Remove it."
    )]
    active_trusted_key_groups: Vec<Unfilled>,
    /// All its tags, the provider's defaults among them.
    #[tf(computed, label)]
    tags_all: Tags,
    /// Its id.
    #[tf(computed)]
    id: String,
    /// Its ARN.
    #[tf(computed)]
    arn: String,
    /// What makes its creation happen only once.
    #[tf(computed)]
    caller_reference: String,
    /// `tenant-only`.
    #[tf(computed)]
    connection_mode: String,
    /// The name that AWS gives it. Viewers use a connection group's instead.
    #[tf(computed)]
    domain_name: String,
    /// The version of its configuration.
    #[tf(computed, volatile)]
    etag: String,
    /// `InProgress` or `Deployed`.
    #[tf(computed, volatile)]
    status: String,
    /// When it last changed.
    #[tf(computed, volatile)]
    last_modified_time: String,
    /// How many invalidations are under way.
    #[tf(computed, volatile)]
    in_progress_invalidation_batches: i32,
}

/// Core lets a provider fill in no block that the configuration lacks, so these could never be results.
#[derive(Block, Default, Clone, Debug, PartialEq)]
pub struct Unfilled {
    /// Always null.
    #[tf(computed)]
    enabled: Option<bool>,
    /// Sets nothing.
    #[tf(block)]
    items: Vec<UnfilledItem>,
}

#[derive(Block, Default, Clone, Debug, PartialEq)]
pub struct UnfilledItem {
    /// Always null.
    #[tf(computed)]
    key_group_id: Option<String>,
    /// Always null.
    #[tf(computed)]
    key_pair_ids: Option<Vec<String>>,
}

impl Versioned for MultiTenantDistribution {
    type Held = Held;

    const SPEC: Spec = Spec::exact("aws_cloudfront_multitenant_distribution")
        .timeouts(&[Phase::Create, Phase::Update, Phase::Delete])
        .minutes(90);
    const NOUN: &str = "distribution";
    const MARKING: Marking = Marking::Impossible;
    const ROLLOUT: Rollout = Rollout::Deployed;

    fn head(held: &Self::Held) -> Head {
        remote::head(held)
    }

    async fn list(cx: &Context) -> Result<Vec<Head>> {
        remote::list(aws::ConnectionMode::TenantOnly, cx).await
    }

    async fn get(id: &str, cx: &Context) -> Result<Version<Self>> {
        remote::get(id, cx).await
    }

    fn post(&self, cx: &Context) -> Result<impl Sending<Reply<Self>>> {
        remote::post(
            self.settings.to_config()?,
            &self.caller_reference,
            &self.tags_all,
            cx,
        )
    }

    async fn put(&self, current: &Version<Self>, cx: &Context) -> Result<Version<Self>> {
        let cleared = ["Comment", "DefaultValue", "StringSchema"];
        remote::put(current, self.settings.to_config()?, &cleared, cx).await
    }

    async fn remove(remote: &Remote, cx: &Context) -> Result {
        Distribution::remove(remote, cx).await
    }

    fn absorb(&mut self, version: &Version<Self>, cx: &Context) {
        let (held, config) = (&version.object.distribution, &version.object.config);
        let asked = self
            .settings
            .tls_version()
            .clone()
            .filter(|_| !self.settings.has_default_tls());
        self.settings.absorb(config);
        // AWS may overrule the TLS version. That is no drift, for as long as our own write stands.
        let is_answer = self.etag.is_empty() || version.replaced.is_some();
        if asked.is_some()
            && self.settings.has_default_tls()
            && (is_answer || self.etag == version.etag)
        {
            *self.settings.tls_version() = asked;
            if self.etag != version.etag {
                let detail = "It was sent, and CloudFront answers that it accepts TLSv1 beside its own certificate. To require a newer version, set acm_certificate_arn.";
                cx.warn("minimum_protocol_version has no effect", detail);
            }
        }
        self.caller_reference.clone_from(&config.caller_reference);
        self.connection_mode = FromAws::from_aws(config.connection_mode());
        self.domain_name.clone_from(&held.domain_name);
        self.last_modified_time = timestamp(Some(&held.last_modified_time));
        self.in_progress_invalidation_batches = held.in_progress_invalidation_batches;
    }

    fn likeness(&self) -> String {
        remote::likeness(self.settings.to_config())
    }

    fn import(id: &str) -> Result<Self> {
        Ok(Self {
            id: imported_id(id)?,
            ..Self::default()
        })
    }

    async fn plan(plan: &mut Plan<'_, '_, Self>, cx: &Context) -> Result {
        let (prior, settings) = (plan.prior(), plan.config().flattened::<Settings>());
        if prior.is_some() && !plan.is_remote_change() {
            return Ok(());
        }
        let origins = OriginIds::new(
            (settings.get(Settings::ORIGIN), Origin::ID),
            (settings.get(Settings::ORIGIN_GROUP), OriginGroup::ID),
            &cx.call.report,
        );
        let mut behaviors = vec![settings.get(Settings::DEFAULT_CACHE_BEHAVIOR)];
        behaviors.extend((settings.get(Settings::CACHE_BEHAVIOR).each()).map(|it| it.flattened()));
        let outlines = BehaviorOutline::all(
            behaviors,
            Behavior::LAMBDA_FUNCTION_ASSOCIATION,
            LambdaAssociation::LAMBDA_FUNCTION_ARN,
        );
        let before = prior.and_then(|prior| prior.settings.to_config().ok());
        edge_rules::check_plan(&outlines, &origins, before, cx).await
    }

    async fn create(&mut self, creation: &mut Creation, cx: &Context) -> Result<Written> {
        let config = self.settings.to_config()?;
        remote::check_new(&config, cx).await?;
        let made = creation.make(self, cx).await;
        let made = certificates::explained(made, &config, cx).await?;
        go_live(self, made, cx).await
    }

    async fn delete(&self, cx: &Context) -> Result {
        self.check_vacant(cx).await?;
        delete_once_disabled(&self.id, || remote::disable(&self.id, cx), cx).await
    }

    async fn update(&mut self, prior: &Self, cx: &Context) -> Result<Written> {
        let (wanted, before) = (self.settings.to_config()?, prior.settings.to_config()?);
        remote::update(self, wanted, before, cx).await
    }

    async fn is_listed_as_deploying(id: &str, waited: Duration, cx: &Context) -> Result<bool> {
        remote::is_listed_as_deploying(id, waited, cx).await
    }

    fn holds(&self) -> BTreeSet<Key> {
        (self.settings.to_config().as_ref().map(usage::held)).unwrap_or_default()
    }
}

impl MultiTenantDistribution {
    /// AWS refuses the delete while it has tenants, but only after the disabling has taken them offline.
    async fn check_vacant(&self, cx: &Context) -> Result {
        let filter = aws::DistributionTenantAssociationFilter::builder().distribution_id(&self.id);
        let poll = || async {
            let ids = tenant::ids_if_allowed(filter.clone().build(), cx).await;
            Ok(
                match ids.found()?.flatten().unwrap_or_default().join(", ") {
                    ids if ids.is_empty() => Status::Done(()),
                    ids => Status::waiting(format!("still used by {ids}")),
                },
            )
        };
        // A listing may still show the tenants that were deleted just now.
        let what = format!("the distribution {} to have no tenants", self.id);
        let patient = cx.within(READ_LAG / 4);
        let vacant = patient.wait(CLOUDFRONT_POLLS, &what, poll).await;
        vacant.map_err(|error| match error.is_timeout() {
            true => error.advise("It was left as it is. Delete or move those tenants first."),
            false => error,
        })
    }
}
