//! The calls that read and write a distribution of either kind.

use std::time::Duration;

use aws_sdk_cloudfront::types as aws;
use futures_util::future::try_join_all;
use tfplugin::Attr;
use tokio::time::Instant;

use super::unmanaged::Carrier;
use super::{Distribution, edge_rules, origins};
use crate::services::cloudfront::reply::Recorder;
use crate::services::cloudfront::trial::{self, Site};
use crate::services::cloudfront::versioned::*;
use crate::services::cloudfront::{certificates, continuous_deployment, tags, usage};
use crate::services::prelude::*;

/// The XML elements that both kinds clear by leaving them out. Whatever else an update leaves out is not
/// ours to manage, and stays as it is in AWS.
const CLEARED_BY_OMISSION: &[&str] = &[
    "ACMCertificateArn",
    "CachePolicyId",
    "Certificate",
    "CertificateSource",
    "CustomOriginConfig",
    "ForwardedValues",
    "IAMCertificateId",
    "IpAddressType",
    "Items",
    "OriginRequestPolicyId",
    "OriginShieldRegion",
    "RealtimeLogConfigArn",
    "ResponseCompletionTimeout",
    "ResponseHeadersPolicyId",
    "S3OriginConfig",
    "SSLSupportMethod",
    "VpcOriginConfig",
];

pub type Config = aws::DistributionConfig;

/// A distribution as AWS holds it.
#[derive(Clone)]
pub struct Held {
    /// Without its configuration.
    pub distribution: aws::Distribution,
    pub config: Config,
    /// The reply as it came, if it is from a read.
    xml: String,
}

/// A summary and a configuration are different types with the same members.
macro_rules! likeness {
    ($distribution:expr) => {{
        let it = $distribution;
        let origins = it.origins.iter().flat_map(|all| all.items());
        let origins = origins.map(|each| (&each.id, each.domain_name.to_lowercase()));
        let aliases = it.aliases.iter().flat_map(|all| all.items());
        let aliases = BTreeSet::from_iter(aliases.map(|each| each.to_lowercase()));
        let likeness = (
            BTreeSet::from_iter(origins),
            aliases,
            &it.comment,
            it.enabled,
        );
        format!("{likeness:?}")
    }};
}

/// Waits until each of these distributions is deployed or gone.
pub async fn wait_until_deployed(ids: &[String], cx: &Context) -> Result {
    let mut waits = Vec::new();
    for id in ids {
        waits.push(async move { Version::<Distribution>::settled(id, None, cx).await.found() });
    }
    try_join_all(waits).await.map(drop)
}

/// All but the caller reference.
pub fn config(settings: aws::builders::DistributionConfigBuilder) -> Result<Config> {
    let mut config = settings.caller_reference("").build()?;
    origins::name_buckets(&mut config);
    Ok(config)
}

pub fn likeness(config: Result<Config>) -> String {
    (config.as_ref().map(|it| likeness!(it))).unwrap_or_default()
}

pub fn head(held: &Held) -> Head {
    Head::of(held.distribution.id())
        .arn(held.distribution.arn())
        .reference(held.config.caller_reference())
        .status(held.distribution.status())
        .modified(held.distribution.last_modified_time)
}

pub async fn list(mode: aws::ConnectionMode, cx: &Context) -> Result<Vec<Head>> {
    let mut listed = usage::summaries(cx).await?;
    listed.retain(|it| *it.connection_mode().unwrap_or(&aws::ConnectionMode::Direct) == mode);
    let head = |it: &aws::DistributionSummary| {
        let head = Head::of(it.id()).modified(it.last_modified_time);
        head.likeness(likeness!(it).as_str())
    };
    Ok(listed.iter().map(head).collect())
}

pub async fn is_listed_as_deploying(id: &str, waited: Duration, cx: &Context) -> Result<bool> {
    // Waiters go by one listing for about as long as each would pause.
    let age = (waited / 3).clamp(Duration::from_millis(1500), Duration::from_secs(4));
    let since = Instant::now().checked_sub(age).unwrap_or_else(Instant::now);
    let listed = cx.optional(usage::distributions_since(since, cx)).await?;
    Ok(listed.iter().any(|each| each.id == id && each.is_deploying))
}

pub async fn get<T: Versioned<Held = Held>>(id: &str, cx: &Context) -> Result<Version<T>> {
    let (request, raw) = (cx.cloudfront().get_distribution(), Recorder::default());
    let request = request.id(id);
    let send = || request.clone().customize().interceptor(raw.clone()).send();
    let reply = cx.call(send).await?;
    Version::new(Held::new(reply.distribution, raw.body()), reply.e_tag)
}

pub fn post(
    mut config: Config,
    reference: &str,
    tags: &Tags,
    cx: &Context,
) -> Result<impl Sending<(Option<Held>, Option<String>)> + use<>> {
    config.caller_reference = reference.to_owned();
    // AWS attaches a continuous deployment policy only in an update.
    config.continuous_deployment_policy_id = None;
    let tagged = aws::DistributionConfigWithTags::builder()
        .distribution_config(config)
        .tags(tags::to_aws(tags)?);
    let request = cx.cloudfront().create_distribution_with_tags();
    let sending = request.distribution_config_with_tags(tagged.build()).send();
    Ok(sending.map_ok(|reply| (Held::new(reply.distribution, String::new()), reply.e_tag)))
}

/// Replaces the version `current`. `cleared` adds one kind's own to [`CLEARED_BY_OMISSION`].
pub async fn put<T: Versioned<Held = Held>>(
    current: &Version<T>,
    config: Config,
    cleared: &[&'static str],
    cx: &Context,
) -> Result<Version<T>> {
    send(
        current,
        config,
        &[CLEARED_BY_OMISSION, cleared].concat(),
        cx,
    )
    .await
}

/// What only AWS can tell of a new distribution's code and certificate.
pub async fn check_new(config: &Config, cx: &Context) -> Result {
    edge_rules::check_roles(config, None, cx).await?;
    certificates::until_issued(config, None, cx).await?;
    trial::before_write(&Site::unborn(), config, None, cx).await
}

/// An update, which may only have a wait to resume.
pub async fn update<T: Versioned<Held = Held>>(
    this: &mut T,
    wanted: Config,
    before: Config,
    cx: &Context,
) -> Result<Written> {
    let written = if wanted == before {
        Version::current(&this.key(), cx).await?
    } else {
        edge_rules::check_roles(&wanted, Some(&before), cx).await?;
        certificates::until_issued(&wanted, Some(&before), cx).await?;
        let site = Site {
            id: this.key(),
            domain: String::decode(this.to_value().get("domain_name")),
        };
        trial::before_write(&site, &wanted, Some(&before), cx).await?;
        let written = write(this, &site.id, cx).await;
        certificates::explained(written, &wanted, cx).await?
    };
    go_live(this, written, cx).await
}

/// Gives the disabled version, which may still be deploying.
pub async fn disable(id: &str, cx: &Context) -> Result<Version<Distribution>> {
    let attempt = || async {
        let mut current = Version::<Distribution>::current(id, cx).await?;
        if let Some(policy) = current.object.deployment_policy()
            && continuous_deployment::disable(policy, cx).await.found()? == Some(true)
        {
            // Until that is deployed, viewers may still be sent to the staging distribution.
            current = Version::settled(id, None, cx).await?;
        }
        let mut config = current.object.config.clone();
        match std::mem::take(&mut config.enabled) {
            true => send(&current, config, &[], cx).await,
            false => Ok(current),
        }
    };
    cx.until_current(attempt).await
}

impl Held {
    /// The continuous deployment policy that it is the primary or the staging distribution of.
    pub fn deployment_policy(&self) -> Option<&str> {
        let id = self.config.continuous_deployment_policy_id();
        id.filter(|id| !id.is_empty())
    }

    fn new(distribution: Option<aws::Distribution>, xml: String) -> Option<Self> {
        let mut distribution = distribution?;
        Some(Self {
            config: distribution.distribution_config.take()?,
            distribution,
            xml,
        })
    }

    fn header_values(&self) -> impl Iterator<Item = String> {
        let origins = self.config.origins.iter().flat_map(|all| all.items());
        let headers = origins.filter_map(aws::Origin::custom_headers);
        let headers = headers.flat_map(aws::CustomHeaders::items);
        headers.map(|header| header.header_value.clone())
    }
}

/// Elements that `config` lacks stay, unless `cleared` names them.
async fn send<T: Versioned<Held = Held>>(
    current: &Version<T>,
    mut config: Config,
    cleared: &[&'static str],
    cx: &Context,
) -> Result<Version<T>> {
    config.caller_reference.clone_from(&current.head.reference);
    // A header that was set outside Terraform is as secret as ours.
    cx.hide(current.object.header_values());
    let carrier = Carrier::new(&current.object.xml, cleared);
    let request = cx.cloudfront().update_distribution().id(&current.head.id);
    let request = request.if_match(&current.etag).distribution_config(config);
    let send = || {
        let request = request.clone().customize();
        request.interceptor(carrier.clone()).send()
    };
    let reply = cx.call(send).await.map_err(|error| {
        // A missing origin or policy is also a 404, and must not pass for a missing distribution.
        if error.is_not_found() && !error.is("NoSuchDistribution") {
            cx.explain(&error).into()
        } else {
            error
        }
    })?;
    current.successor(Held::new(reply.distribution, String::new()), reply.e_tag)
}
