//! `aws_cloudfront_continuous_deployment_policy`.

use aws_sdk_cloudfront::types as aws;
use engine::arn::Arn;

use super::distribution::{Distribution, wait_until_deployed};
use super::usage;
use crate::services::cloudfront::versioned::*;
use crate::services::prelude::*;
use crate::wire::{Built, timestamp};

/// How many deploying distributions are read to find a policy's own, however many the account has.
const MOST_READS: usize = 10;

/// Sends part of a distribution's traffic to a staging distribution. It has nowhere to hold a
/// deletion mark, so take it off the distribution before deleting it.
#[derive(Block, Default, Clone, Debug, PartialEq)]
pub struct DeploymentPolicy {
    #[tf(flatten)]
    settings: Settings,
    /// Its id.
    #[tf(computed)]
    id: String,
    /// Its ARN.
    #[tf(computed)]
    arn: String,
    /// The version of its settings.
    #[tf(computed, volatile)]
    etag: String,
    /// When it last changed.
    #[tf(computed, volatile)]
    last_modified_time: String,
}

#[derive(Block, Wire, Default, Clone, Debug, PartialEq)]
#[wire(aws::ContinuousDeploymentPolicyConfig)]
struct Settings {
    /// Whether any traffic goes to the staging distribution.
    #[tf(required)]
    enabled: bool,
    /// The staging distribution.
    #[tf(block)]
    staging_distribution_dns_names: StagingNames,
    /// Which requests go there.
    #[tf(block)]
    traffic_config: Option<Traffic>,
}

#[derive(Block, Wire, Default, Clone, Debug, PartialEq)]
#[wire(aws::StagingDistributionDnsNames)]
struct StagingNames {
    /// Its `domain_name`.
    #[tf(optional)]
    items: BTreeSet<String>,
    /// The number of items.
    #[tf(required)]
    quantity: i32,
}

#[derive(Block, Wire, Default, Clone, Debug, PartialEq)]
#[wire(aws::TrafficConfig)]
struct Traffic {
    /// Which of the two blocks applies.
    #[tf(required, check = known(aws::ContinuousDeploymentPolicyType::values()))]
    r#type: String,
    /// The requests that have a header.
    #[tf(block)]
    single_header_config: Option<ByHeader>,
    /// A share of all requests.
    #[tf(block)]
    single_weight_config: Option<ByWeight>,
}

#[derive(Block, Wire, Default, Clone, Debug, PartialEq)]
#[wire(aws::ContinuousDeploymentSingleHeaderConfig)]
struct ByHeader {
    /// The header's name, which starts with `aws-cf-cd-`.
    #[tf(required)]
    header: String,
    /// Its value.
    #[tf(required)]
    value: String,
}

#[derive(Block, Wire, Default, Clone, Debug, PartialEq)]
#[wire(aws::ContinuousDeploymentSingleWeightConfig)]
struct ByWeight {
    /// The share, from 0 to 0.15.
    #[tf(required)]
    #[wire(with = single_precision)]
    weight: f64,
    /// Keeps each viewer with one distribution.
    #[tf(block)]
    session_stickiness_config: Option<Stickiness>,
}

#[derive(Block, Wire, Default, Clone, Debug, PartialEq)]
#[wire(aws::SessionStickinessConfig)]
struct Stickiness {
    /// The seconds without a request that end a session.
    #[tf(required, check = range(300..=3600))]
    idle_ttl: i32,
    /// The most seconds that a session lasts.
    #[tf(required, check = range(300..=3600))]
    maximum_ttl: i32,
}

/// Stops a policy from sending traffic to its staging distribution. Says whether it was doing so.
pub async fn disable(id: &str, cx: &Context) -> Result<bool> {
    let attempt = || async {
        let current = DeploymentPolicy::get(id, cx).await?;
        let mut policy = current.typed(cx);
        match std::mem::take(&mut policy.settings.enabled) {
            true => policy.put(&current, cx).await.map(|_| true),
            false => Ok(false),
        }
    };
    cx.until_current(attempt).await
}

impl Versioned for DeploymentPolicy {
    type Held = aws::ContinuousDeploymentPolicy;

    const SPEC: Spec = Spec::exact("aws_cloudfront_continuous_deployment_policy").minutes(90);
    const NOUN: &str = "continuous deployment policy";
    const MARKING: Marking = Marking::Impossible;
    const ARN_KIND: &str = "continuous-deployment-policy";

    fn head(held: &Self::Held) -> Head {
        let settings = Settings::from_aws(held.continuous_deployment_policy_config());
        Head::of(held.id()).name(settings.name().as_str())
    }

    calls! {
        list: list_continuous_deployment_policies -> continuous_deployment_policy_list.items,
            |it| it.continuous_deployment_policy().map(Self::head);
        get: get_continuous_deployment_policy.id -> continuous_deployment_policy;
        post: create_continuous_deployment_policy -> continuous_deployment_policy, |it|
            .set_continuous_deployment_policy_config(it.settings.to_aws()?);
        put: update_continuous_deployment_policy.id -> continuous_deployment_policy, |it|
            .set_continuous_deployment_policy_config(it.settings.to_aws()?);
        remove: delete_continuous_deployment_policy.id;
    }

    fn absorb(&mut self, held: &Version<Self>, _: &Context) {
        self.settings = FromAws::from_aws(held.object.continuous_deployment_policy_config());
        self.last_modified_time = timestamp(Some(&held.object.last_modified_time));
    }

    fn name(&self) -> String {
        self.settings.name()
    }

    fn import(id: &str) -> Result<Self> {
        Ok(Self {
            id: Arn::parse(id).map_or(id, |arn| arn.name()).to_owned(),
            ..Self::default()
        })
    }

    /// Only a write that state has not heard of can have been left deploying.
    async fn inspect(&mut self, held: &Version<Self>, cx: &Context) -> Result<bool> {
        let is_unheard = !self.etag.is_empty() && self.etag != held.etag;
        Ok(is_unheard && !deploying(&self.id, cx).await?.is_empty())
    }

    async fn update(&mut self, prior: &Self, cx: &Context) -> Result<Written> {
        let written = rewrite(self, prior, cx).await?;
        let written = go_live(self, written, cx).await?;
        // The change reaches viewers through its distributions, which AWS may deploy again.
        wait_until_deployed(&deploying(&self.id, cx).await?, cx).await?;
        Ok(written)
    }

    async fn users(remote: &Remote, cx: &Context) -> Result<Vec<String>> {
        let listed = usage::summaries(cx).await?.into_iter();
        let primaries = listed.filter(|each| !each.staging).map(|each| each.id);
        with_policy(&remote.id, primaries.collect(), cx).await
    }
}

impl Settings {
    /// A staging distribution has at most one policy, so its domain serves as the policy's name.
    fn name(&self) -> String {
        Vec::from_iter(self.staging_distribution_dns_names.items.clone()).join(", ")
    }
}

/// The distributions of this policy that are deploying. Those of this state are read first.
async fn deploying(id: &str, cx: &Context) -> Result<Vec<String>> {
    let listed = cx.optional(usage::distributions(cx)).await.permitted()?;
    let (run, mut ids) = (&cx.session.run, Vec::new());
    for each in listed.unwrap_or_default().iter() {
        if each.is_deploying {
            let is_ours = run.manages(Distribution::SPEC.name, &each.id).await;
            ids.insert(if is_ours { 0 } else { ids.len() }, each.id.clone());
        }
    }
    ids.truncate(MOST_READS);
    cx.optional(with_policy(id, ids, cx)).await
}

/// Those of `distributions` that have this policy. A listing does not show it, and other teams' may be unreadable.
async fn with_policy(id: &str, distributions: Vec<String>, cx: &Context) -> Result<Vec<String>> {
    let mut having = Vec::new();
    for distribution in distributions {
        let read = Distribution::get(&distribution, cx).await;
        let found = read.found().permitted()?.flatten();
        if found.is_some_and(|found| found.object.deployment_policy() == Some(id)) {
            having.push(distribution);
        }
    }
    Ok(having)
}

mod single_precision {
    use super::*;

    pub fn to_aws(weight: &f64) -> Built<Option<f32>> {
        Ok(Some(*weight as f32))
    }

    /// By way of its shortest decimal, since widening 0.01 gives 0.009999999776482582.
    pub fn from_aws(weight: Option<&f32>) -> f64 {
        let decimal = weight.and_then(|weight| weight.to_string().parse().ok());
        decimal.unwrap_or_default()
    }
}
