//! The calls that read and write a distribution.

use std::time::Duration;

use aws_sdk_cloudfront::operation::create_distribution_with_tags::CreateDistributionWithTagsOutput as Created;
use aws_sdk_cloudfront::types as aws;

use super::deployment;
use super::unmanaged::{Carrier, Recorder};
use crate::cloudfront::{continuous_deployment, tags};
use crate::deferred::{self, usage};
use crate::prelude::*;

/// How long a read may miss a new distribution, or still show a deleted one.
pub const READ_LAG: Duration = Duration::from_secs(20);
/// The pauses before asking again for a distribution that should be there.
const SECOND_LOOKS: [Duration; 2] = [Duration::from_millis(300), Duration::from_millis(1200)];

/// One version of a distribution.
#[derive(Clone)]
pub struct Snapshot {
    pub distribution: aws::Distribution,
    pub config: aws::DistributionConfig,
    pub etag: String,
    /// The ETag of the version that it replaced, if a write of ours made it.
    pub replaced: Option<String>,
    /// The reply as it came, if it is from a read.
    xml: String,
}

pub async fn get(id: &str, cx: &Context) -> Result<Snapshot> {
    let recorder = Recorder::default();
    let send = || {
        let request = cx.cloudfront().get_distribution().id(id);
        request.customize().interceptor(recorder.clone()).send()
    };
    let reply = cx.call(send).await?;
    Ok(Snapshot {
        xml: recorder.body(),
        ..Snapshot::new(reply.distribution, reply.e_tag)?
    })
}

/// As [`get`], where one "not found" may only be a read that lags.
pub async fn get_existing(id: &str, cx: &Context) -> Result<Snapshot> {
    for pause in SECOND_LOOKS {
        if let Some(snapshot) = get(id, cx).await.found()? {
            return Ok(snapshot);
        }
        cx.sleep(pause, "a second read").await?;
    }
    get(id, cx).await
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
    Snapshot::new(reply.distribution, reply.e_tag)
}

/// Replaces the version `current`. Elements that `config` lacks stay, unless `cleared` names them.
pub async fn put(
    current: &Snapshot,
    mut config: aws::DistributionConfig,
    cleared: &[&'static str],
    cx: &Context,
) -> Result<Snapshot> {
    config
        .caller_reference
        .clone_from(&current.config.caller_reference);
    // A header that was set outside Terraform is as secret as ours.
    cx.progress().secrets.extend(current.header_values());
    let carrier = Carrier::new(&current.xml, cleared);
    let request = cx.cloudfront().update_distribution();
    let request = request
        .id(&current.distribution.id)
        .if_match(&current.etag)
        .distribution_config(config);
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
    Ok(Snapshot {
        replaced: Some(current.etag.clone()),
        ..Snapshot::new(reply.distribution, reply.e_tag)?
    })
}

/// Gives the disabled version, which may still be deploying.
pub async fn disable(id: &str, cx: &Context) -> Result<Snapshot> {
    let attempt = || async {
        let mut current = get_existing(id, cx).await?;
        let policy = current.config.continuous_deployment_policy_id();
        if let Some(policy) = policy.filter(|id| !id.is_empty())
            && continuous_deployment::disable(policy, cx).await.found()? == Some(true)
        {
            // Until that is deployed, viewers may still be sent to the staging distribution.
            current = deployment::wait_for(get(id, cx).await?, cx).await?;
        }
        if !current.config.enabled {
            return Ok(current);
        }
        let mut config = current.config.clone();
        config.enabled = false;
        put(&current, config, &[], cx).await
    };
    cx.until_current(attempt).await
}

pub async fn delete(id: &str, cx: &Context) -> Result {
    let attempt = || async {
        let deployed = deployment::wait_for(disable(id, cx).await?, cx).await?;
        let request = cx.cloudfront().delete_distribution().id(id);
        let request = request.if_match(deployed.etag);
        cx.call(|| request.clone().send()).await.found()
    };
    cx.until_current(attempt).await?;
    let poll = || async {
        Ok(match get(id, cx).await.found()? {
            Some(_) => Status::waiting("still shown"),
            None => Status::Done(()),
        })
    };
    // It is deleted whatever these reads say. They only spare what it used a refused delete.
    let what = format!("the distribution {id} to go");
    _ = cx
        .within(READ_LAG)
        .wait(Pace::CLOUDFRONT, &what, poll)
        .await;
    deferred::finish(cx).await;
    Ok(())
}

impl Snapshot {
    fn new(distribution: Option<aws::Distribution>, etag: Option<String>) -> Result<Self> {
        let mut distribution = distribution.ok_or_else(|| Error::incomplete("the distribution"))?;
        let config = distribution.distribution_config.take();
        Ok(Self {
            config: config.ok_or_else(|| Error::incomplete("the distribution's configuration"))?,
            etag: etag.ok_or_else(|| Error::incomplete("the distribution's ETag"))?,
            distribution,
            replaced: None,
            xml: String::new(),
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
        let found = get(&candidate.id, cx).await.found()?;
        if let Some(mut ours) =
            found.filter(|x| x.config.caller_reference == config.caller_reference)
        {
            ours.distribution.distribution_config = Some(ours.config);
            let reply = Created::builder().distribution(ours.distribution);
            return Ok(Some(reply.e_tag(ours.etag).build()));
        }
    }
    Ok(None)
}
