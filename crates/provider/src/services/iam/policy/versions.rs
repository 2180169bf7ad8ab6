//! A managed policy's versions, of which the default is the one in force.

use std::time::Duration;

use aws_sdk_iam::types as aws;

use crate::document;
use crate::services::prelude::*;

const MOST_VERSIONS: usize = 5;

pub async fn document(arn: &str, version: &str, cx: &Context) -> Result<String> {
    let request = cx
        .iam()
        .get_policy_version()
        .policy_arn(arn)
        .version_id(version);
    let reply = cx.call(|| request.clone().send()).await?;
    Ok(document::from_aws(
        reply
            .policy_version()
            .and_then(|version| version.document()),
    ))
}

/// Makes `policy` the default version: at once, or after a delay.
pub async fn publish(arn: &str, policy: &str, delay: Option<Duration>, cx: &Context) -> Result {
    let before = oldest_first(arn, cx).await?;
    if before.len() >= MOST_VERSIONS
        && let Some(oldest) = before.iter().find(|version| !version.is_default_version)
    {
        delete(arn, oldest, cx).await?;
    }
    let request = cx.iam().create_policy_version().policy_arn(arn);
    let request = request
        .policy_document(document::sorted(policy))
        .set_as_default(delay.is_none());
    let send = || async {
        request
            .clone()
            .send()
            .await
            .map(|reply| reply.policy_version)
    };
    let recover = || async {
        let is_new = |version: &aws::PolicyVersion| {
            before
                .iter()
                .all(|old| old.version_id != version.version_id)
        };
        Ok(oldest_first(arn, cx)
            .await?
            .into_iter()
            .rfind(is_new)
            .map(Some))
    };
    let made = cx.create(send, recover).await?;
    let Some(delay) = delay else { return Ok(()) };
    cx.sleep(delay, "the policy's new version to spread")
        .await?;
    let request = cx.iam().set_default_policy_version().policy_arn(arn);
    let request = request.set_version_id(made.and_then(|version| version.version_id));
    cx.call(|| request.clone().send()).await.map(drop)
}

pub async fn delete_all_but_default(arn: &str, cx: &Context) -> Result {
    for version in oldest_first(arn, cx).await? {
        if !version.is_default_version {
            delete(arn, &version, cx).await?;
        }
    }
    Ok(())
}

async fn oldest_first(arn: &str, cx: &Context) -> Result<Vec<aws::PolicyVersion>> {
    let reply = cx
        .call(|| cx.iam().list_policy_versions().policy_arn(arn).send())
        .await?;
    let mut versions = reply.versions.unwrap_or_default();
    // Ids count up from v1, and dates are only to the second.
    versions.sort_by_key(|version| {
        version
            .version_id()
            .and_then(|id| id.get(1..)?.parse::<u64>().ok())
    });
    Ok(versions)
}

async fn delete(arn: &str, version: &aws::PolicyVersion, cx: &Context) -> Result {
    let request = cx.iam().delete_policy_version().policy_arn(arn);
    let request = request.set_version_id(version.version_id.clone());
    cx.call(|| request.clone().send()).await.found().map(drop)
}
