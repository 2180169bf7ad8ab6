//! Which distributions use what. CloudFront has no lookup for most types, so one scan serves them all.

use std::sync::Arc;

use aws_sdk_cloudfront::types as aws;
use engine::deferred::{Holders, Key};
use engine::run;
use tokio::time::Instant;

use super::anycast_ip_list::AnycastIpList;
use super::field_encryption::EncryptionConfig;
use super::function::{ConnectionFunction, Function};
use super::key_group::KeyGroup;
use super::origin_access::{OriginAccessControl, OriginAccessIdentity};
use super::policy::{CachePolicy, OriginRequestPolicy, ResponseHeadersPolicy};
use super::trust_store::TrustStore;
use super::versioned::{Versioned, key_of};
use super::vpc_origin::VpcOrigin;
use crate::services::prelude::*;
use crate::services::{acm, lambda};

/// The types whose objects serve viewers.
const SERVING: [&str; 3] = [
    "aws_cloudfront_distribution",
    "aws_cloudfront_multitenant_distribution",
    "aws_cloudfront_distribution_tenant",
];

/// What holds every deferrable type.
pub struct Distributions;

/// Makes a reference into the key of a deferrable object.
type Keyer = fn(&str) -> Option<Key>;

pub struct Usage {
    pub id: String,
    pub is_deploying: bool,
    /// The ids and ARNs of all that it names, and its origins' domains.
    pub references: BTreeSet<String>,
}

/// Each id, ARN or domain that a distribution names, with its [`Keyer`]. A summary and a configuration are
/// different types with the same members, as are the two kinds of behavior.
macro_rules! named {
    ($distribution:expr) => {{
        let (distribution, mut named) = ($distribution, Vec::<(String, Keyer)>::new());
        let mut add = |keyer: Keyer, name: Option<&str>| {
            named.extend(
                name.filter(|name| !name.is_empty())
                    .map(|name| (name.to_owned(), keyer)),
            );
        };
        macro_rules! of_behavior {
            ($behavior:expr) => {{
                let behavior = $behavior;
                add(by_id::<CachePolicy>, behavior.cache_policy_id());
                add(
                    by_id::<OriginRequestPolicy>,
                    behavior.origin_request_policy_id(),
                );
                add(
                    by_id::<ResponseHeadersPolicy>,
                    behavior.response_headers_policy_id(),
                );
                add(
                    by_id::<EncryptionConfig>,
                    behavior.field_level_encryption_id(),
                );
                add(|_| None, behavior.realtime_log_config_arn());
                for each in behavior
                    .function_associations()
                    .iter()
                    .flat_map(|all| all.items())
                {
                    add(
                        |arn| by_id::<Function>(arn.rsplit('/').next()?),
                        Some(each.function_arn()),
                    );
                }
                for each in behavior
                    .lambda_function_associations()
                    .iter()
                    .flat_map(|all| all.items())
                {
                    add(
                        |arn| Some(Key::of::<lambda::Function>(arn.rsplit_once(':')?.0)),
                        Some(each.lambda_function_arn()),
                    );
                }
                for id in behavior
                    .trusted_key_groups()
                    .iter()
                    .flat_map(|all| all.items())
                {
                    add(by_id::<KeyGroup>, Some(id));
                }
            }};
        }
        if let Some(behavior) = distribution.default_cache_behavior() {
            of_behavior!(behavior);
        }
        for behavior in distribution
            .cache_behaviors()
            .iter()
            .flat_map(|all| all.items())
        {
            of_behavior!(behavior);
        }
        for origin in distribution.origins().iter().flat_map(|all| all.items()) {
            add(|_| None, Some(origin.domain_name()));
            add(
                by_id::<OriginAccessControl>,
                origin.origin_access_control_id(),
            );
            add(
                by_id::<VpcOrigin>,
                origin.vpc_origin_config().map(|vpc| vpc.vpc_origin_id()),
            );
            let identity = origin
                .s3_origin_config()
                .map(|s3| s3.origin_access_identity());
            add(
                by_id::<OriginAccessIdentity>,
                identity.and_then(|path| path.rsplit('/').next()),
            );
        }
        add(
            |arn| Some(Key::of::<acm::Certificate>(arn)),
            (distribution.viewer_certificate()).and_then(|it| it.acm_certificate_arn()),
        );
        add(by_id::<AnycastIpList>, distribution.anycast_ip_list_id());
        let function = distribution.connection_function_association();
        add(
            by_id::<ConnectionFunction>,
            function.map(|function| function.id()),
        );
        let trust = distribution
            .viewer_mtls_config()
            .and_then(|mtls| mtls.trust_store_config());
        add(
            by_id::<TrustStore>,
            trust.map(|store| store.trust_store_id()),
        );
        named.into_iter()
    }};
}

/// The ids and ARNs of all that a configuration names, and its origins' domains.
pub fn references(config: &aws::DistributionConfig) -> BTreeSet<String> {
    named!(config).map(|(name, _)| name).collect()
}

/// The deferrable objects among its [`references`].
pub fn held(config: &aws::DistributionConfig) -> BTreeSet<Key> {
    named!(config)
        .filter_map(|(name, keyer)| keyer(&name))
        .collect()
}

fn by_id<T: Versioned>(id: &str) -> Option<Key> {
    Some(key_of::<T>(id))
}

impl Holders for Distributions {
    async fn naming(names: Vec<String>, cx: &Context) -> Result<Vec<String>> {
        users(names, cx).await
    }

    async fn are_in_state(ids: &[String], cx: &Context) -> bool {
        for id in ids {
            if !is_in_state(id, cx).await {
                return false;
            }
        }
        true
    }

    async fn is_any_deploying(cx: &Context) -> Result<bool> {
        is_any_deploying(cx).await
    }
}

async fn is_in_state(id: &str, cx: &Context) -> bool {
    for type_name in SERVING {
        if cx.session.run.manages(type_name, id).await {
            return true;
        }
    }
    false
}

/// The account's distributions as they are now. Callers that ask at the same time share the calls.
pub async fn distributions(cx: &Context) -> Result<Arc<Vec<Usage>>> {
    distributions_since(Instant::now(), cx).await
}

/// As [`distributions`], where a scan that began at `since` or later will do.
pub async fn distributions_since(since: Instant, cx: &Context) -> Result<Arc<Vec<Usage>>> {
    let usage = |summary: aws::DistributionSummary| Usage {
        is_deploying: summary.status() != "Deployed",
        references: named!(&summary).map(|(name, _)| name).collect(),
        id: summary.id,
    };
    // The official provider lists none.
    let scan = cx.optional(scan(usage, cx));
    cx.shared("distributions", since, scan).await
}

/// All that a listing tells of the account's distributions.
pub async fn summaries(cx: &Context) -> Result<Vec<aws::DistributionSummary>> {
    scan(|summary| summary, cx).await
}

async fn scan<T>(keep: fn(aws::DistributionSummary) -> T, cx: &Context) -> Result<Vec<T>> {
    let page = |marker| async move {
        let request = cx.cloudfront().list_distributions().set_marker(marker);
        let list = cx.call(|| request.clone().send()).await?.distribution_list;
        let list = list.ok_or_else(|| Error::incomplete("the list of distributions"))?;
        let kept = list.items.into_iter().flatten().map(keep);
        Ok((kept.collect(), list.next_marker))
    };
    cx.pages(page).await
}

/// The ids of the distributions that name any of `references`.
pub async fn users(references: Vec<String>, cx: &Context) -> Result<Vec<String>> {
    let all = distributions(cx).await?;
    let users = all
        .iter()
        .filter(|each| references.iter().any(|one| each.uses(one)));
    Ok(users.map(|each| each.id.clone()).collect())
}

/// For a plan's warning: the users of `reference` that the plan keeps. A scan that fails finds none.
pub async fn users_at_risk(reference: &str, cx: &Context) -> Vec<String> {
    let scan = cx.recent("distributions at plan", distributions(cx)).await;
    let all = scan.iter().flat_map(|all| all.iter());
    let users = all.filter(|each| each.uses(reference));
    without_doomed(users.map(|each| each.id.clone()).collect(), cx).await
}

/// A distribution that the plan deletes has no viewers to warn about.
pub async fn note_doomed(id: &str, cx: &Context) {
    cx.remember(&doom(id), ()).await;
}

pub async fn without_doomed(ids: Vec<String>, cx: &Context) -> Vec<String> {
    let mut kept = Vec::new();
    for id in ids {
        let is_destroyed = run::is_destroy() && !run::is_targeted() && is_in_state(&id, cx).await;
        if !is_destroyed && cx.recall::<()>(&doom(&id)).await.is_none() {
            kept.push(id);
        }
    }
    kept
}

pub async fn is_any_deploying(cx: &Context) -> Result<bool> {
    Ok(distributions(cx)
        .await?
        .iter()
        .any(|each| each.is_deploying))
}

impl Usage {
    /// A function's ARN stands for all its versions.
    pub fn uses(&self, reference: &str) -> bool {
        let is_version = |named: &String| {
            named
                .rsplit_once(':')
                .is_some_and(|(function, _)| function == reference)
        };
        self.references.contains(reference) || self.references.iter().any(is_version)
    }
}

fn doom(id: &str) -> String {
    format!("destroy of {id}")
}
