//! `aws_cloudfront_continuous_deployment_policy`.

use aws_sdk_cloudfront::types as aws;
use engine::arn::{self, Arn};
use engine::deferred::{self, Deferrable, Remote};
use futures_util::TryFutureExt;

use super::creation::{self, Named};
use super::deployment::Deployable;
use super::distribution::{Held, wait_until_deployed};
use super::listing::list_all;
use crate::services::cloudfront::usage;
use crate::services::prelude::*;
use crate::wire::{Built, timestamp};

type Config = aws::ContinuousDeploymentPolicyConfig;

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
        let (policy, etag) = get(id, cx).await?;
        let config = policy.continuous_deployment_policy_config;
        let Some(mut config) = config.filter(|config| config.enabled) else {
            return Ok(false);
        };
        config.enabled = false;
        put(id, &etag, Some(config), cx).await.map(|()| true)
    };
    cx.until_current(attempt).await
}

impl Resource for DeploymentPolicy {
    const SPEC: Spec = Spec::exact(Self::TYPE_NAME).minutes(90);
    const DEFERRAL: Option<Kind> = Some(Kind::of::<Self>());

    async fn create(&mut self, cx: &Context) -> Result<Written> {
        let request = cx.cloudfront().create_continuous_deployment_policy();
        let request = request.set_continuous_deployment_policy_config(self.settings.to_aws()?);
        let send = || {
            let sent = request.clone().send();
            sent.map_ok(|reply| Some(reply.continuous_deployment_policy?.id))
        };
        self.id = creation::create(self, send, cx).await?.id;
        Ok(Written::Sent)
    }

    async fn read(&mut self, cx: &Context) -> Result {
        let (policy, etag) = get(&self.id, cx).await?;
        self.settings = FromAws::from_aws(policy.continuous_deployment_policy_config());
        self.etag = etag;
        self.last_modified_time = timestamp(Some(&policy.last_modified_time));
        let arn = Arn {
            partition: arn::partition(cx.region()),
            service: "cloudfront",
            region: "",
            account: cx.session.account.as_deref().unwrap_or_default(),
            resource: &format!("continuous-deployment-policy/{}", self.id),
        };
        self.arn = arn.to_string();
        Ok(())
    }

    async fn update(&mut self, prior: &Self, cx: &Context) -> Result<Written> {
        if self.settings != prior.settings {
            let attempt = || async {
                let (_, etag) = get(&self.id, cx).await?;
                put(&self.id, &etag, self.settings.to_aws()?, cx).await
            };
            cx.until_current(attempt).await?;
        }
        cx.commit();
        // The change reaches viewers through its distributions, which AWS may deploy again.
        let listed = usage::distributions(cx)
            .await
            .permitted()?
            .unwrap_or_default();
        let deploying = listed.iter().filter(|each| each.is_deploying);
        let ids = deploying.map(|each| each.id.clone()).collect();
        wait_until_deployed(&with_policy(&self.id, ids, cx).await?, cx).await?;
        Ok(Written::Sent)
    }

    async fn delete(&self, cx: &Context) -> Result {
        deferred::delete::<Self>(&self.id, cx).await
    }

    fn import(id: &str) -> Result<Self> {
        Ok(Self {
            id: Arn::parse(id).map_or(id, |arn| arn.name()).to_owned(),
            ..Self::default()
        })
    }
}

impl Deferrable for DeploymentPolicy {
    type Holders = Distributions;

    const TYPE_NAME: &str = "aws_cloudfront_continuous_deployment_policy";
    const NOUN: &str = "continuous deployment policy";
    const MARKING: Marking = Marking::Impossible;

    fn key(&self) -> &str {
        &self.id
    }

    async fn candidates(_: &Context) -> Result<Vec<Remote>> {
        Ok(Vec::new())
    }

    async fn look(id: &str, cx: &Context) -> Result<Remote> {
        let (policy, etag) = get(id, cx).await?;
        Ok(Remote {
            id: policy.id,
            etag,
            ..Remote::default()
        })
    }

    async fn remove(remote: &Remote, cx: &Context) -> Result {
        let request = cx.cloudfront().delete_continuous_deployment_policy();
        let request = request.id(&remote.id).if_match(&remote.etag);
        cx.call(|| request.clone().send()).await.map(drop)
    }

    async fn users(remote: &Remote, cx: &Context) -> Result<Vec<String>> {
        let listed = usage::summaries(cx).await?.into_iter();
        let primaries = listed.filter(|each| !each.staging).map(|each| each.id);
        with_policy(&remote.id, primaries.collect(), cx).await
    }
}

impl Named for DeploymentPolicy {
    /// A staging distribution has at most one policy, so its domain serves as the policy's name.
    async fn namesake(&self, cx: &Context) -> Result<Option<Remote>> {
        let request = cx.cloudfront().list_continuous_deployment_policies();
        let summaries = list_all!(cx, request, reply.continuous_deployment_policy_list.items)?;
        let mut policies = summaries
            .into_iter()
            .filter_map(|each| each.continuous_deployment_policy);
        let found = policies.find(|policy| {
            let held = Settings::from_aws(policy.continuous_deployment_policy_config());
            held.staging_distribution_dns_names == self.settings.staging_distribution_dns_names
        });
        Ok(found.map(|policy| Remote {
            id: policy.id,
            ..Remote::default()
        }))
    }
}

async fn get(id: &str, cx: &Context) -> Result<(aws::ContinuousDeploymentPolicy, String)> {
    let request = cx.cloudfront().get_continuous_deployment_policy().id(id);
    let reply = cx.call(|| request.clone().send()).await?;
    let found = reply.continuous_deployment_policy.zip(reply.e_tag);
    found.ok_or_else(|| Error::incomplete("the policy or its ETag"))
}

async fn put(id: &str, etag: &str, config: Option<Config>, cx: &Context) -> Result {
    let request = cx.cloudfront().update_continuous_deployment_policy();
    let request = (request.id(id).if_match(etag)).set_continuous_deployment_policy_config(config);
    cx.call(|| request.clone().send()).await.map(drop)
}

/// Those of `distributions` that have this policy. A listing does not show it.
async fn with_policy(id: &str, distributions: Vec<String>, cx: &Context) -> Result<Vec<String>> {
    let mut having = Vec::new();
    for distribution in distributions {
        let found = Held::get(&distribution, cx).await.found()?;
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
