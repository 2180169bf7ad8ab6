//! A zone's tags, VPCs and accelerated recovery.

use aws_sdk_route53::types::{self as aws, AcceleratedRecoveryStatus as Recovery};

use super::super::api::{POLLS, until_in_sync};
use super::{Vpc, Zone, get};
use crate::services::prelude::*;

const TAGS_IN_A_CALL: usize = 10;

impl Zone {
    /// Adds before it removes, since a private zone must keep one.
    pub(super) async fn move_vpcs(&self, before: &[Vpc], cx: &Context) -> Result {
        let shapes = |vpcs: &[Vpc]| Vec::from_iter(vpcs.iter().map(|vpc| vpc.shape(cx)));
        let (before, after, id) = (shapes(before), shapes(&self.vpc), self.key());
        for vpc in after.iter().filter(|vpc| !before.contains(vpc)) {
            let request = cx.route53().associate_vpc_with_hosted_zone();
            let request = request.hosted_zone_id(id).vpc(vpc.clone());
            match cx.call(|| request.clone().send()).await {
                Ok(reply) => until_in_sync(reply.change_info(), cx).await?,
                // Also what a second attempt is told, after a lost reply.
                Err(error) if error.is("ConflictingDomainExists") => {
                    if !get(id, cx).await?.1.vpcs().contains(vpc) {
                        return Err(error);
                    }
                }
                Err(error) => return Err(error),
            }
        }
        for vpc in before.iter().filter(|vpc| !after.contains(vpc)) {
            let request = cx.route53().disassociate_vpc_from_hosted_zone();
            let request = request.hosted_zone_id(id).vpc(vpc.clone());
            if let Some(reply) = cx.call(|| request.clone().send()).await.found()? {
                until_in_sync(reply.change_info(), cx).await?;
            }
        }
        Ok(())
    }
}

pub async fn tags(id: &str, cx: &Context) -> Result<Tags> {
    let request = cx.route53().list_tags_for_resource().resource_id(id);
    let request = request.resource_type(aws::TagResourceType::Hostedzone);
    let reply = cx.call(|| request.clone().send()).await?;
    let tags = reply.resource_tag_set.and_then(|set| set.tags);
    let pair = |tag: aws::Tag| Some((tag.key?, tag.value.unwrap_or_default()));
    Ok(tags.into_iter().flatten().filter_map(pair).collect())
}

pub async fn retag(id: &str, change: &TagChange, cx: &Context) -> Result {
    let request = cx.route53().change_tags_for_resource().resource_id(id);
    let request = request.resource_type(aws::TagResourceType::Hostedzone);
    for keys in change.remove.chunks(TAGS_IN_A_CALL) {
        let request = request.clone().set_remove_tag_keys(Some(keys.to_vec()));
        cx.call(|| request.clone().send()).await?;
    }
    let tag = |(key, value)| aws::Tag::builder().key(key).value(value).build();
    let added: Vec<aws::Tag> = change.set.clone().into_iter().map(tag).collect();
    for tags in added.chunks(TAGS_IN_A_CALL) {
        let request = request.clone().set_add_tags(Some(tags.to_vec()));
        cx.call(|| request.clone().send()).await?;
    }
    Ok(())
}

/// Turns accelerated recovery on or off, and waits until it is.
pub async fn set_recovery(id: &str, is_wanted: bool, cx: &Context) -> Result {
    let request = cx
        .route53()
        .update_hosted_zone_features()
        .hosted_zone_id(id);
    let request = request.enable_accelerated_recovery(is_wanted);
    cx.call(|| request.clone().send()).await?;
    let poll = || async {
        let features = get(id, cx).await?.0.features;
        let status = features
            .as_ref()
            .and_then(|it| it.accelerated_recovery_status());
        Ok(match (status.unwrap_or(&Recovery::Disabled), is_wanted) {
            (Recovery::Enabled, true) | (Recovery::Disabled, false) => Status::Done(()),
            (Recovery::EnableFailed, true) | (Recovery::DisableFailed, false) => {
                let reasons = features.as_ref().and_then(|it| it.failure_reasons());
                let reason = reasons.and_then(|it| it.accelerated_recovery());
                let detail = format!(
                    "Route 53 says: {}. Apply again once that is put right.",
                    reason.unwrap_or("it failed")
                );
                return Err(Error::new("Accelerated recovery did not change", detail));
            }
            (status, _) => Status::waiting(status),
        })
    };
    cx.wait(POLLS, "the zone's accelerated recovery", poll)
        .await
}
