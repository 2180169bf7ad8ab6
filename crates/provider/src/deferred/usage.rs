//! Which distributions use what. CloudFront has no lookup for most types, so one scan serves them all.

use std::sync::Arc;

use aws_sdk_cloudfront::types as aws;
use tokio::time::Instant;

use crate::prelude::*;

pub struct Usage {
    pub id: String,
    pub is_deploying: bool,
    /// The ids and ARNs of all that it names, and its origins' domains.
    pub references: BTreeSet<String>,
}

/// A summary and a configuration are different types with the same members, as are the two kinds of behavior.
macro_rules! references {
    ($distribution:expr) => {{
        let (distribution, mut named) = ($distribution, Vec::<&str>::new());
        macro_rules! of_behavior {
            ($behavior:expr) => {{
                let behavior = $behavior;
                named.extend(behavior.cache_policy_id());
                named.extend(behavior.origin_request_policy_id());
                named.extend(behavior.response_headers_policy_id());
                named.extend(behavior.realtime_log_config_arn());
                named.extend(behavior.field_level_encryption_id());
                let functions = behavior
                    .function_associations()
                    .into_iter()
                    .flat_map(|all| all.items());
                named.extend(functions.map(|each| each.function_arn()));
                let lambdas = behavior
                    .lambda_function_associations()
                    .into_iter()
                    .flat_map(|all| all.items());
                named.extend(lambdas.map(|each| each.lambda_function_arn()));
                let key_groups = behavior
                    .trusted_key_groups()
                    .into_iter()
                    .flat_map(|all| all.items());
                named.extend(key_groups.map(String::as_str));
            }};
        }
        distribution
            .default_cache_behavior()
            .into_iter()
            .for_each(|each| of_behavior!(each));
        let behaviors = distribution
            .cache_behaviors()
            .into_iter()
            .flat_map(|all| all.items());
        behaviors.for_each(|each| of_behavior!(each));
        for origin in distribution
            .origins()
            .into_iter()
            .flat_map(|all| all.items())
        {
            named.push(origin.domain_name());
            named.extend(origin.origin_access_control_id());
            named.extend(origin.vpc_origin_config().map(|vpc| vpc.vpc_origin_id()));
            let identity = origin
                .s3_origin_config()
                .map(|s3| s3.origin_access_identity());
            named.extend(identity.and_then(|path| path.rsplit('/').next()));
        }
        named.extend(distribution.anycast_ip_list_id());
        named.extend(
            distribution
                .connection_function_association()
                .map(|function| function.id()),
        );
        let trust = distribution
            .viewer_mtls_config()
            .and_then(|mtls| mtls.trust_store_config());
        named.extend(trust.map(|store| store.trust_store_id()));
        named
            .into_iter()
            .filter(|name| !name.is_empty())
            .map(str::to_owned)
            .collect()
    }};
}

/// What a configuration holds on to. A distribution whose update drops any of it calls [`super::finish`].
pub fn references(config: &aws::DistributionConfig) -> BTreeSet<String> {
    references!(config)
}

/// The account's distributions as they are now. Callers that ask at the same time share the calls.
pub async fn distributions(cx: &Context) -> Result<Arc<Vec<Usage>>> {
    distributions_since(Instant::now(), cx).await
}

/// As [`distributions`], where a scan that began at `since` or later will do.
pub async fn distributions_since(since: Instant, cx: &Context) -> Result<Arc<Vec<Usage>>> {
    let usage = |summary: aws::DistributionSummary| Usage {
        is_deploying: summary.status() != "Deployed",
        references: references!(&summary),
        id: summary.id,
    };
    cx.shared("distributions", since, scan(usage, cx)).await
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

/// A destroy plans a distribution before what it uses, which then has no viewers to warn about.
pub async fn note_doomed(id: &str, cx: &Context) {
    cx.remember(&doom(id), ()).await;
}

pub async fn without_doomed(ids: Vec<String>, cx: &Context) -> Vec<String> {
    let mut kept = Vec::new();
    for id in ids {
        if cx.recall::<()>(&doom(&id)).await.is_none() {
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
