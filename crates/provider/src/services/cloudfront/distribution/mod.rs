//! `aws_cloudfront_distribution`, and what it shares with the multi-tenant kind.

mod behaviors;
mod caching;
mod checks;
mod edge_rules;
mod lookup;
mod multitenant;
mod origins;
mod remote;
mod settings;
mod signers;
mod unmanaged;
mod viewers;

use std::time::Duration;

use aws_sdk_cloudfront::types as aws;
use engine::arn::Arn;
use tfplugin::Field;

use super::{certificates, usage};
use crate::services::cloudfront::versioned::*;
use crate::services::prelude::*;
use behaviors::{Behavior, LambdaAssociation};
use checks::{BehaviorOutline, OriginIds};
use origins::{Origin, OriginGroup};
use remote::Held;
use settings::Settings;
use signers::{ActiveKeyGroups, ActiveSigners};
use viewers::Certificate;

pub use lookup::DistributionLookup;
pub use multitenant::MultiTenantDistribution;
pub use remote::wait_until_deployed;
pub use viewers::check_certificate;

/// The XML elements that only this kind clears by leaving them out.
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

impl Versioned for Distribution {
    type Held = Held;

    const SPEC: Spec = Spec::legacy("aws_cloudfront_distribution")
        .version(1)
        .identity(&["id"])
        .minutes(90);
    const NOUN: &str = "distribution";
    const MARKING: Marking = Marking::Impossible;
    const ROLLOUT: Rollout = Rollout::Deployed;

    fn head(held: &Self::Held) -> Head {
        remote::head(held)
    }

    calls! {
        remove: delete_distribution.id;
    }

    async fn list(cx: &Context) -> Result<Vec<Head>> {
        remote::list(aws::ConnectionMode::Direct, cx).await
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
        let mut config = self.settings.to_config()?;
        // Left out, it stays as AWS has it, which may be newer than state.
        if cx.update_leaves(Settings::CONTINUOUS_DEPLOYMENT_POLICY_ID) {
            config.continuous_deployment_policy_id = None;
        }
        remote::put(current, config, CLEARED_BY_OMISSION, cx).await
    }

    fn absorb(&mut self, version: &Version<Self>, _: &Context) {
        let (held, config) = (&version.object.distribution, &version.object.config);
        self.settings = Settings::of(config);
        self.facts = Facts::of(version);
        self.caller_reference.clone_from(&config.caller_reference);
        self.logging_v1_enabled = config.logging().is_some_and(|logging| logging.enabled);
        self.trusted_key_groups = Some(FromAws::from_aws(held.active_trusted_key_groups()));
        self.trusted_signers = Some(FromAws::from_aws(held.active_trusted_signers()));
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

    fn check(config: &View<Self>, report: &Report) {
        let settings = config.flattened::<Settings>();
        checks::countries(&settings.get(Settings::RESTRICTIONS), report);
        let certificate = settings
            .get(Settings::VIEWER_CERTIFICATE)
            .flattened::<Certificate>();
        if certificate.get(Certificate::IAM_CERTIFICATE_ID).is_unset() {
            checks::certificate(&certificate, report);
        }
    }

    async fn plan(plan: &mut Plan<'_, '_, Self>, cx: &Context) -> Result {
        let (prior, report) = (plan.prior(), &cx.call.report);
        if prior.is_some() && !plan.is_remote_change() {
            return Ok(());
        }
        if let Some(prior) = &prior {
            prior.plan_what_follows(plan);
        }
        for behavior in behaviors(&plan.config()) {
            checks::caching(&behavior.flattened(), report);
        }
        // A TTL that the configuration leaves out keeps its earlier value.
        for behavior in behaviors(&plan.planned()) {
            checks::ttl_order(&behavior.flattened(), report);
        }
        let settings = plan.config().flattened::<Settings>();
        let origins = OriginIds::new(
            (settings.get(Settings::ORIGIN), Origin::ORIGIN_ID),
            (settings.get(Settings::ORIGIN_GROUP), OriginGroup::ORIGIN_ID),
            report,
        );
        let outlines = BehaviorOutline::all(
            behaviors(&plan.config()),
            Behavior::LAMBDA_FUNCTION_ASSOCIATION,
            LambdaAssociation::LAMBDA_ARN,
        );
        let before = prior.and_then(|prior| prior.settings.to_config().ok());
        edge_rules::check_plan(&outlines, &origins, before, cx).await
    }

    async fn plan_delete(&self, cx: &Context) -> Result {
        usage::note_doomed(&self.id, cx).await;
        Ok(())
    }

    async fn create(&mut self, creation: &mut Creation, cx: &Context) -> Result<Written> {
        let (wanted, config) = (self.clone(), self.settings.to_config()?);
        remote::check_new(&config, cx).await?;
        let made = creation.make(self, cx).await;
        let mut made = certificates::explained(made, &config, cx).await?;
        let policy = config.continuous_deployment_policy_id().unwrap_or_default();
        if !policy.is_empty() && made.object.deployment_policy() != Some(policy) {
            made = write(&wanted, &self.id, cx).await?;
        }
        go_live(self, made, cx).await
    }

    async fn delete(&self, cx: &Context) -> Result {
        let disable = || remote::disable(&self.id, cx);
        match (self.retain_on_delete, self.wait_for_deployment) {
            (false, _) => delete_once_disabled(&self.id, disable, cx).await,
            (true, true) => disable().await?.live(cx).await.map(drop),
            (true, false) => disable().await.map(drop),
        }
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

impl Listable for AsResource<Distribution> {
    type Filter = NoFilter;

    async fn list(_: NoFilter, cx: &Context) -> Result<Vec<(String, Self)>> {
        Self::all(cx).await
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
    fn of(version: &Version<Distribution>) -> Self {
        let held = &version.object.distribution;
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
            etag: version.etag.clone(),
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

fn behaviors<'a>(config: &View<'a, Distribution>) -> Vec<View<'a, Behavior>> {
    let settings = config.flattened::<Settings>();
    let default = settings.get(Settings::DEFAULT_CACHE_BEHAVIOR).flattened();
    let ordered = settings.get(Settings::ORDERED_CACHE_BEHAVIOR).each();
    std::iter::once(default)
        .chain(ordered.map(|each| each.flattened()))
        .collect()
}
