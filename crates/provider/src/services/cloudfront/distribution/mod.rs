//! `aws_cloudfront_distribution`, and what it shares with the multi-tenant flavour.

mod behaviors;
mod caching;
mod checks;
mod edge_rules;
mod flavour;
mod lookup;
mod multitenant;
mod origins;
mod remote;
mod settings;
mod signers;
mod unmanaged;
mod viewers;

use aws_sdk_cloudfront::types as aws;
use tfplugin::Field;

pub use lookup::DistributionLookup;
pub use multitenant::MultiTenantDistribution;
pub use remote::{Held, wait_until_deployed};
pub use viewers::check_certificate;

use super::deployment::Deployable;
use super::tags;
use crate::services::cloudfront::usage;
use crate::services::prelude::*;
use behaviors::{Behavior, LambdaAssociation};
use checks::{BehaviorOutline, OriginIds};
use engine::arn::Arn;
use flavour::Flavour;
use origins::{Origin, OriginGroup};
use remote::Snapshot;
use settings::Settings;
use signers::{ActiveKeyGroups, ActiveSigners};
use viewers::Certificate;

/// A CloudFront distribution. An apply ends once every edge location serves the change.
#[derive(Block, Default, Clone, Debug, PartialEq)]
pub struct Distribution {
    #[tf(flatten)]
    settings: Settings,
    #[tf(flatten)]
    facts: Facts,
    /// Whether an apply waits until the change is deployed. Only one that waits finishes the
    /// deferred deletes of what the distribution let go of.
    #[tf(optional, default = true, local)]
    wait_for_deployment: bool,
    /// Whether a destroy only disables the distribution, and leaves it in AWS.
    #[tf(optional, default = false, local)]
    retain_on_delete: bool,
    /// All its tags, the provider's defaults among them.
    #[tf(optional, computed, label)]
    tags_all: Tags,
    /// Its id.
    #[tf(optional, computed)]
    id: String,
    /// What makes its creation happen only once.
    #[tf(computed)]
    caller_reference: String,
    /// Whether it writes standard logs to S3.
    #[tf(computed)]
    logging_v1_enabled: bool,
    /// The key groups whose signatures its behaviors accept.
    #[tf(computed)]
    trusted_key_groups: Option<ActiveKeyGroups>,
    /// The accounts whose signatures its behaviors accept.
    #[tf(computed)]
    trusted_signers: Option<ActiveSigners>,
}

/// What AWS tells of a distribution, to the resource and the data source alike.
#[derive(Block, Default, Clone, Debug, PartialEq)]
struct Facts {
    /// Its ARN.
    #[tf(computed)]
    arn: String,
    /// Its name under `cloudfront.net`.
    #[tf(computed)]
    domain_name: String,
    /// The zone for a Route 53 alias record that points at it.
    #[tf(computed)]
    hosted_zone_id: String,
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
    in_progress_validation_batches: i32,
}

/// Every standard distribution in the account.
#[derive(Block, Default)]
pub struct NoFilter {}

impl Resource for Distribution {
    const SPEC: Spec = Spec::legacy("aws_cloudfront_distribution")
        .version(1)
        .identity(&["id"])
        .minutes(90);

    fn check(config: &View<Self>, report: &Report) {
        let settings = config.flattened::<Settings>();
        checks::countries(&settings.get(Settings::RESTRICTIONS), report);
        let certificate = settings.get(Settings::VIEWER_CERTIFICATE);
        if certificate.get(Certificate::IAM_CERTIFICATE_ID).is_unset() {
            checks::certificate(&certificate, report);
        }
    }

    async fn plan(plan: &mut Plan<'_, '_, Self>, cx: &Context) -> Result {
        let prior = plan.prior();
        if let Some(prior) = prior.as_ref().filter(|_| plan.is_remote_change()) {
            prior.plan_what_follows(plan);
        }
        if prior.is_none() || plan.is_remote_change() {
            check_behaviors(plan, &cx.call.report);
        }
        if cx.call.report.has_errors() {
            return Ok(());
        }
        let outlines = Vec::from_iter(behaviors(&plan.config()).iter().map(outline));
        edge_rules::check_plan(&outlines, prior.as_ref(), cx).await
    }

    async fn plan_delete(&self, cx: &Context) -> Result {
        crate::services::cloudfront::usage::note_doomed(&self.id, cx).await;
        Ok(())
    }

    async fn create(&mut self, cx: &Context) -> Result<Written> {
        let tags = self.tags_all.clone();
        flavour::create(self, &tags, cx).await
    }

    async fn read(&mut self, cx: &Context) -> Result {
        self.absorb(&Held::get(&self.id, cx).await?);
        self.tags_all = tags::read(&self.facts.arn, cx).await?;
        Ok(())
    }

    async fn update(&mut self, prior: &Self, cx: &Context) -> Result<Written> {
        flavour::update(self, prior, cx).await
    }

    async fn retag(&self, change: &TagChange, cx: &Context) -> Result {
        tags::change(&self.facts.arn, change, cx).await
    }

    fn holds(&self) -> BTreeSet<engine::deferred::Key> {
        flavour::holds(self)
    }

    async fn delete(&self, cx: &Context) -> Result {
        if !self.retain_on_delete {
            return remote::delete(&self.id, cx).await;
        }
        let disabled = remote::disable(&self.id, cx).await?;
        if self.wait_for_deployment {
            disabled.deployed(cx).await?;
        }
        Ok(())
    }

    fn import(id: &str) -> Result<Self> {
        Ok(Self {
            id: imported_id(id)?,
            ..Self::default()
        })
    }
}

impl Listable for Distribution {
    type Filter = NoFilter;

    async fn list(_: NoFilter, cx: &Context) -> Result<Vec<(String, Self)>> {
        let summaries = usage::summaries(cx).await?.into_iter();
        let standard =
            summaries.filter(|each| each.connection_mode != Some(aws::ConnectionMode::TenantOnly));
        standard
            .map(|each| Ok((each.id.clone(), Self::import(&each.id)?)))
            .collect()
    }
}

impl Flavour for Distribution {
    const CLEARED_BY_OMISSION: &[&str] = &[
        "AnycastIpListId",
        "CacheTagConfig",
        "ConnectionFunctionAssociation",
        "DefaultTTL",
        "MaxTTL",
        "MinTTL",
        "Mode",
        "OwnerAccountId",
        "TrustStoreConfig",
        "ViewerMtlsConfig",
    ];

    fn id(&self) -> &str {
        &self.id
    }

    fn waits(&self) -> bool {
        self.wait_for_deployment
    }

    fn to_config(&self) -> Result<aws::builders::DistributionConfigBuilder> {
        self.settings.to_config()
    }

    fn absorb(&mut self, snapshot: &Snapshot) {
        let (held, config) = (&snapshot.object.distribution, &snapshot.object.config);
        self.settings = Settings::of(config);
        self.facts = Facts::of(snapshot);
        self.id.clone_from(&held.id);
        self.caller_reference.clone_from(&config.caller_reference);
        self.logging_v1_enabled = config.logging().is_some_and(|logging| logging.enabled);
        self.trusted_key_groups = Some(FromAws::from_aws(held.active_trusted_key_groups()));
        self.trusted_signers = Some(FromAws::from_aws(held.active_trusted_signers()));
    }
}

impl Distribution {
    /// Results that only some updates change. The others keep them, for a shorter plan.
    fn plan_what_follows(&self, plan: &mut Plan<'_, '_, Self>) {
        if plan.changes().contains(&Settings::LOGGING_CONFIG.name) {
            plan.unknown(Self::LOGGING_V1_ENABLED);
        }
        if self.settings.staging {
            plan.unknown(Field::<Self, String>::new(
                Settings::CONTINUOUS_DEPLOYMENT_POLICY_ID.name,
            ));
        }
        let may_name = |list| {
            let behaviors = behaviors(&plan.config());
            let settings = plan.config().flattened::<Settings>();
            !settings.get(Settings::ORDERED_CACHE_BEHAVIOR).is_complete()
                || behaviors.iter().any(|each| !each.get(list).is_unset())
        };
        let has_key_groups = may_name(Behavior::TRUSTED_KEY_GROUPS)
            || self.trusted_key_groups != Some(ActiveKeyGroups::default());
        let has_signers = may_name(Behavior::TRUSTED_SIGNERS)
            || self.trusted_signers != Some(ActiveSigners::default());
        if has_key_groups {
            plan.unknown(Self::TRUSTED_KEY_GROUPS);
        }
        if has_signers {
            plan.unknown(Self::TRUSTED_SIGNERS);
        }
    }
}

impl Facts {
    fn of(snapshot: &Snapshot) -> Self {
        let held = &snapshot.object.distribution;
        let zone = match Arn::parse(&held.arn).map(|arn| arn.partition) {
            Some("aws-cn") => "Z3RFFRIM2A3IF5",
            _ => "Z2FDTNDATAQYW2",
        };
        let modified = held.last_modified_time;
        let modified = jiff::Timestamp::new(modified.secs(), modified.subsec_nanos() as i32);
        Self {
            arn: held.arn.clone(),
            domain_name: held.domain_name.clone(),
            hosted_zone_id: zone.to_owned(),
            etag: snapshot.etag.clone(),
            status: held.status.clone(),
            // As Go prints a time, which is what the official provider stores.
            last_modified_time: modified
                .map(|time| time.strftime("%F %T%.f +0000 UTC").to_string())
                .unwrap_or_default(),
            in_progress_validation_batches: held.in_progress_invalidation_batches,
        }
    }
}

/// The id out of an import id, which may also be an ARN.
pub fn imported_id(text: &str) -> Result<String> {
    let id = Arn::parse(text).map_or(text, |arn| arn.name());
    if id.is_empty() || !id.bytes().all(|b| b.is_ascii_alphanumeric() || b == b'-') {
        let expected = "the distribution's id, such as E74FTE3EXAMPLE";
        return Err(Error::bad_import_id(text, expected));
    }
    Ok(id.to_owned())
}

fn check_behaviors(plan: &Plan<'_, '_, Distribution>, report: &Report) {
    let settings = plan.config().flattened::<Settings>();
    let origins = OriginIds::new(
        (settings.get(Settings::ORIGIN), Origin::ORIGIN_ID),
        (settings.get(Settings::ORIGIN_GROUP), OriginGroup::ORIGIN_ID),
        report,
    );
    for behavior in behaviors(&plan.config()) {
        outline(&behavior).check(&origins, report);
        checks::caching(&behavior.flattened(), report);
    }
    // A TTL that the configuration leaves out keeps its earlier value.
    for behavior in behaviors(&plan.planned()) {
        checks::ttl_order(&behavior.flattened(), report);
    }
}

fn behaviors<'a>(config: &View<'a, Distribution>) -> Vec<View<'a, Behavior>> {
    let settings = config.flattened::<Settings>();
    let default = settings.get(Settings::DEFAULT_CACHE_BEHAVIOR).flattened();
    let ordered = settings.get(Settings::ORDERED_CACHE_BEHAVIOR).each();
    std::iter::once(default)
        .chain(ordered.map(|each| each.flattened()))
        .collect()
}

fn outline<'a>(behavior: &View<'a, Behavior>) -> BehaviorOutline<'a> {
    let lambdas = behavior.get(Behavior::LAMBDA_FUNCTION_ASSOCIATION);
    BehaviorOutline::new(
        behavior.flattened(),
        &lambdas,
        LambdaAssociation::LAMBDA_ARN,
    )
}
