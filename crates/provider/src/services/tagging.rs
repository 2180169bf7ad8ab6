//! Finding marks through the tagging API, whose index may lag behind a tag.

use aws_sdk_resourcegroupstagging::types::TagFilter;
use engine::arn::{self, Arn};
use engine::deferred::Remote;
use engine::mark::MARK_TAG;
use engine::prelude::*;
use engine::service::Service;

use crate::session::client;

pub static TAGGING: Service = Service {
    prefix: "tag",
    ..Service::new(
        "resourcegroupstagging",
        "Resource Groups Tagging API",
        &["resourcegroupstaggingapi", "resourcegroupstagging"],
    )
};

client!(Tagging::tagging, aws_sdk_resourcegroupstagging, TAGGING);

/// Up to this many objects of a type, asking each for its tags is quick, and never lags.
const FEW: usize = 5;
/// Where the index has CloudFront's objects.
const CLOUDFRONT_REGION: &str = "us-east-1";

/// The ARNs of the objects that have a mark's key, in one call however many objects there are.
pub async fn tagged(resource_type: &str, cx: &Context) -> Result<Vec<String>> {
    let page = |token| async move {
        let request = (cx.tagging().get_resources())
            .resource_type_filters(resource_type)
            .tag_filters(TagFilter::builder().key(MARK_TAG).build())
            .set_pagination_token(token);
        let reply = cx.call(|| request.clone().send()).await?;
        let found = reply
            .resource_tag_mapping_list
            .unwrap_or_default()
            .into_iter();
        Ok((
            found.filter_map(|each| each.resource_arn).collect(),
            reply.pagination_token,
        ))
    };
    cx.pages(page).await
}

/// Those of CloudFront's objects that are worth asking for their tags. Without the index, that is all.
pub async fn narrow(candidates: Vec<Remote>, cx: &Context) -> Vec<Remote> {
    narrow_to("cloudfront", candidates, cx).await
}

/// The same for a service whose objects are indexed where CloudFront's are. Those in other regions all stay.
pub async fn narrow_to(service: &str, mut candidates: Vec<Remote>, cx: &Context) -> Vec<Remote> {
    let is_elsewhere = |arn: Arn| !["", CLOUDFRONT_REGION].contains(&arn.region);
    if candidates.len() > FEW
        && arn::partition(cx.region()) == "aws"
        && let Ok(arns) = tagged(service, &cx.in_region(CLOUDFRONT_REGION)).await
    {
        candidates.retain(|each| {
            arns.contains(&each.arn) || Arn::parse(&each.arn).is_some_and(is_elsewhere)
        });
    }
    candidates
}
