//! Tags on CloudFront's objects.

use aws_sdk_cloudfront::types as aws;
use engine::deferred::{self, Tagger};

use crate::services::prelude::*;

/// For the types that take a deletion mark as a tag.
pub static MARKS: Tagger = Tagger {
    actions: &[
        "cloudfront:ListTagsForResource",
        "cloudfront:TagResource",
        "cloudfront:UntagResource",
    ],
    read: |remote, cx| Box::pin(read(&remote.arn, cx)),
    change: |remote, tags, cx| Box::pin(change(&remote.arn, tags, cx)),
    narrow: Some(|candidates, cx| Box::pin(crate::services::tagging::narrow(candidates, cx))),
};

pub async fn read(arn: &str, cx: &Context) -> Result<Tags> {
    let request = cx.cloudfront().list_tags_for_resource().resource(arn);
    let tags = cx.call(|| request.clone().send()).await?.tags;
    let tags = tags.and_then(|tags| tags.items).into_iter().flatten();
    let pairs = tags.map(|tag| (tag.key, tag.value.unwrap_or_default()));
    Ok(pairs.collect())
}

pub async fn change(arn: &str, change: &TagChange, cx: &Context) -> Result {
    if !change.remove.is_empty() {
        let keys = aws::TagKeys::builder().set_items(Some(change.remove.clone()));
        let request = cx.cloudfront().untag_resource().resource(arn);
        let request = request.tag_keys(keys.build());
        cx.call(|| request.clone().send()).await?;
    }
    if !change.set.is_empty() {
        let request = cx.cloudfront().tag_resource().resource(arn);
        let request = request.tags(to_aws(&change.set)?);
        cx.call(|| request.clone().send()).await?;
    }
    Ok(())
}

/// For the read of a type whose schema has no tags. The official provider reads none there, so
/// credentials that cannot must still work.
pub async fn notice_mark(arn: &str, cx: &Context) -> Result {
    // A destroy takes no mark off, so it risks no denial for one.
    if engine::run::is_destroy() {
        return Ok(());
    }
    match cx.optional(read(arn, cx)).await.found() {
        Err(error) if error.is_unavailable() || error.is("InvalidArgument") => {}
        tags => deferred::notice_tags(arn, &tags?.unwrap_or_default(), cx),
    }
    Ok(())
}

/// For a create call, which needs no permission to tag unless it has some.
pub fn for_create(tags: &Tags) -> Result<Option<aws::Tags>> {
    (!tags.is_empty()).then(|| to_aws(tags)).transpose()
}

pub fn to_aws(tags: &Tags) -> Result<aws::Tags> {
    let items = tags
        .iter()
        .map(|(key, value)| aws::Tag::builder().key(key).value(value).build());
    Ok(aws::Tags::builder()
        .set_items(Some(items.collect::<Result<_, _>>()?))
        .build())
}
