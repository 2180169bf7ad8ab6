//! `aws_cloudfront_multitenant_distribution`.

mod behaviors;
mod settings;

use aws_sdk_cloudfront::types as aws;

use super::checks::{self, BehaviorOutline, OriginIds};
use super::flavour::{self, Flavour};
use super::remote::{self, Held, Snapshot};
use super::{edge_rules, imported_id};
use crate::services::cloudfront::deployment::{Deployable, READ_LAG};
use crate::services::cloudfront::{tags, tenant};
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

impl Resource for MultiTenantDistribution {
    const SPEC: Spec = Spec::exact("aws_cloudfront_multitenant_distribution")
        .timeouts(&[Phase::Create, Phase::Update, Phase::Delete])
        .minutes(90);

    fn check(config: &View<Self>, report: &Report) {
        let certificate = config
            .flattened::<Settings>()
            .get(Settings::VIEWER_CERTIFICATE);
        checks::certificate(&certificate.flattened(), report);
    }

    async fn plan(plan: &mut Plan<'_, '_, Self>, cx: &Context) -> Result {
        let (prior, outlines, report) = (plan.prior(), outlines(&plan.config()), &cx.call.report);
        if prior.is_none() || plan.is_remote_change() {
            let settings = plan.config().flattened::<Settings>();
            let origins = OriginIds::new(
                (settings.get(Settings::ORIGIN), Origin::ID),
                (settings.get(Settings::ORIGIN_GROUP), OriginGroup::ID),
                report,
            );
            outlines
                .iter()
                .for_each(|each| each.check(&origins, report));
        }
        if report.has_errors() {
            return Ok(());
        }
        edge_rules::check_plan(&outlines, prior.as_ref(), cx).await
    }

    async fn create(&mut self, cx: &Context) -> Result<Written> {
        let tags = self.tags_all.clone();
        flavour::create(self, &tags, cx).await
    }

    async fn read(&mut self, cx: &Context) -> Result {
        self.absorb(&Held::get(&self.id, cx).await?);
        self.tags_all = tags::read(&self.arn, cx).await?;
        Ok(())
    }

    async fn update(&mut self, prior: &Self, cx: &Context) -> Result<Written> {
        flavour::update(self, prior, cx).await
    }

    async fn retag(&self, change: &TagChange, cx: &Context) -> Result {
        tags::change(&self.arn, change, cx).await
    }

    fn holds(&self) -> BTreeSet<engine::deferred::Key> {
        flavour::holds(self)
    }

    async fn delete(&self, cx: &Context) -> Result {
        self.check_vacant(cx).await?;
        remote::delete(&self.id, cx).await
    }

    fn import(id: &str) -> Result<Self> {
        Ok(Self {
            id: imported_id(id)?,
            ..Self::default()
        })
    }
}

impl Flavour for MultiTenantDistribution {
    const CLEARED_BY_OMISSION: &[&str] = &["Comment", "DefaultValue", "StringSchema"];

    fn id(&self) -> &str {
        &self.id
    }

    fn waits(&self) -> bool {
        true
    }

    fn to_config(&self) -> Result<aws::builders::DistributionConfigBuilder> {
        let config = self.settings.to_config()?;
        Ok(config.connection_mode(aws::ConnectionMode::TenantOnly))
    }

    fn absorb(&mut self, snapshot: &Snapshot) {
        let (held, config) = (&snapshot.object.distribution, &snapshot.object.config);
        self.settings.absorb(config);
        self.id.clone_from(&held.id);
        self.arn.clone_from(&held.arn);
        self.caller_reference.clone_from(&config.caller_reference);
        self.connection_mode = FromAws::from_aws(config.connection_mode());
        self.domain_name.clone_from(&held.domain_name);
        self.etag.clone_from(&snapshot.etag);
        self.status.clone_from(&held.status);
        self.last_modified_time = timestamp(Some(&held.last_modified_time));
        self.in_progress_invalidation_batches = held.in_progress_invalidation_batches;
    }
}

impl MultiTenantDistribution {
    /// AWS refuses the delete while it has tenants, but only after the disabling has taken them offline.
    async fn check_vacant(&self, cx: &Context) -> Result {
        let filter = aws::DistributionTenantAssociationFilter::builder().distribution_id(&self.id);
        let poll = || async {
            Ok(match tenant::ids(filter.clone().build(), cx).await {
                Ok(ids) if !ids.is_empty() => {
                    Status::waiting(format!("still used by {}", ids.join(", ")))
                }
                Err(error) if !error.is_denied() && !error.is_not_found() => return Err(error),
                _ => Status::Done(()),
            })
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

fn outlines<'a>(config: &View<'a, MultiTenantDistribution>) -> Vec<BehaviorOutline<'a>> {
    let settings = config.flattened::<Settings>();
    let ordered = settings.get(Settings::CACHE_BEHAVIOR).each();
    let outline = |behavior: View<'a, Behavior>| {
        let lambdas = behavior.get(Behavior::LAMBDA_FUNCTION_ASSOCIATION);
        let arn = LambdaAssociation::LAMBDA_FUNCTION_ARN;
        BehaviorOutline::new(behavior.flattened(), &lambdas, arn)
    };
    std::iter::once(settings.get(Settings::DEFAULT_CACHE_BEHAVIOR))
        .chain(ordered.map(|each| each.flattened()))
        .map(outline)
        .collect()
}
