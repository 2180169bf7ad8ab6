//! The calls that read and write a distribution.

use std::time::Duration;

use aws_sdk_cloudfront::operation::create_distribution_with_tags::CreateDistributionWithTagsOutput as Created;
use aws_sdk_cloudfront::types as aws;
use aws_smithy_types::DateTime;
use futures_util::future::try_join_all;
use tokio::time::Instant;

use super::unmanaged::{Carrier, Recorder};
use crate::services::cloudfront::deployment::{self, Deployable, Version};
use crate::services::cloudfront::usage;
use crate::services::cloudfront::{continuous_deployment, tags};
use crate::services::prelude::*;

/// How long waiters go by one listing.
const LISTING_AGE: Duration = Duration::from_millis(1500);

pub type Snapshot = Version<Held>;

/// A distribution as AWS holds it.
pub struct Held {
    /// Without its configuration.
    pub distribution: aws::Distribution,
    pub config: aws::DistributionConfig,
    /// The reply as it came, if it is from a read.
    xml: String,
}

/// Waits until each of these distributions is deployed or gone.
pub async fn wait_until_deployed(ids: &[String], cx: &Context) -> Result {
    let mut waits = Vec::new();
    for id in ids {
        waits.push(async move { deployment::wait_for::<Held>(id, cx).await.found() });
    }
    try_join_all(waits).await.map(drop)
}

pub async fn create(
    config: aws::DistributionConfig,
    tags: &Tags,
    cx: &Context,
) -> Result<Snapshot> {
    let tagged = aws::DistributionConfigWithTags::builder()
        .distribution_config(config.clone())
        .tags(tags::to_aws(tags)?)
        .build();
    let request = cx.cloudfront().create_distribution_with_tags();
    let request = request.distribution_config_with_tags(tagged);
    let reply = cx
        .create(|| request.clone().send(), || find_created(&config, cx))
        .await?;
    Version::new(Held::new(reply.distribution, String::new()), reply.e_tag)
}

/// Replaces the version `current`. Elements that `config` lacks stay, unless `cleared` names them.
pub async fn put(
    current: &Snapshot,
    mut config: aws::DistributionConfig,
    cleared: &[&'static str],
    cx: &Context,
) -> Result<Snapshot> {
    let held = &current.object;
    config.caller_reference = held.config.caller_reference.clone();
    // A header that was set outside Terraform is as secret as ours.
    cx.hide(held.header_values());
    let carrier = Carrier::new(&held.xml, cleared);
    let request = cx.cloudfront().update_distribution().id(held.id());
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

/// Gives the disabled version, which may still be deploying.
pub async fn disable(id: &str, cx: &Context) -> Result<Snapshot> {
    let attempt = || async {
        let mut current = Snapshot::current(id, cx).await?;
        if let Some(policy) = current.object.deployment_policy()
            && continuous_deployment::disable(policy, cx).await.found()? == Some(true)
        {
            // Until that is deployed, viewers may still be sent to the staging distribution.
            current = deployment::wait_for(id, cx).await?;
        }
        if !current.object.config.enabled {
            return Ok(current);
        }
        let mut config = current.object.config.clone();
        config.enabled = false;
        put(&current, config, &[], cx).await
    };
    cx.until_current(attempt).await
}

pub async fn delete(id: &str, cx: &Context) -> Result {
    let attempt = || async {
        let disabled = disable(id, cx).await?.deployed(cx).await?;
        let request = cx.cloudfront().delete_distribution().id(id);
        let request = request.if_match(disabled.etag);
        cx.call(|| request.clone().send()).await.found()
    };
    cx.until_current(attempt).await?;
    cx.until_unseen(|| Held::get(id, cx)).await;
    Ok(())
}

impl Deployable for Held {
    const NOUN: &str = "distribution";

    async fn get(id: &str, cx: &Context) -> Result<Snapshot> {
        let recorder = Recorder::default();
        let send = || {
            let request = cx.cloudfront().get_distribution().id(id);
            request.customize().interceptor(recorder.clone()).send()
        };
        let reply = cx.call(send).await?;
        Version::new(Self::new(reply.distribution, recorder.body()), reply.e_tag)
    }

    fn id(&self) -> &str {
        &self.distribution.id
    }

    fn status(&self) -> &str {
        &self.distribution.status
    }

    fn modified(&self) -> Option<DateTime> {
        Some(self.distribution.last_modified_time)
    }

    async fn is_listed_as_deploying(id: &str, cx: &Context) -> Result<bool> {
        let now = Instant::now();
        let since = now.checked_sub(LISTING_AGE).unwrap_or(now);
        let listed = usage::distributions_since(since, cx).await?;
        Ok(listed.iter().any(|each| each.id == id && each.is_deploying))
    }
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

/// Summaries lack the caller reference, so each one that looks right is read.
async fn find_created(config: &aws::DistributionConfig, cx: &Context) -> Result<Option<Created>> {
    let origin_ids = |origins: Option<&aws::Origins>| -> BTreeSet<String> {
        let origins = origins.into_iter().flat_map(aws::Origins::items);
        origins.map(|origin| origin.id.clone()).collect()
    };
    let mut candidates = usage::summaries(cx).await?;
    candidates.retain(|each| origin_ids(each.origins()) == origin_ids(config.origins()));
    candidates.sort_by_key(|each| std::cmp::Reverse(each.last_modified_time));
    for candidate in candidates {
        if let Some(found) = Held::get(&candidate.id, cx).await.found()?
            && found.object.config.caller_reference == config.caller_reference
        {
            let mut ours = found.object.distribution;
            ours.distribution_config = Some(found.object.config);
            let reply = Created::builder().distribution(ours).e_tag(found.etag);
            return Ok(Some(reply.build()));
        }
    }
    Ok(None)
}
