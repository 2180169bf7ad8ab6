//! Tags on CloudFront's objects.

use aws_sdk_cloudfront::types as aws;

use crate::deferred::{self, Deferrable, Remote};
use crate::prelude::*;

pub async fn read(arn: &str, cx: &Context) -> Result<Tags> {
    let reply = cx
        .call(|| {
            cx.cloudfront()
                .list_tags_for_resource()
                .resource(arn)
                .send()
        })
        .await?;
    let tags = reply
        .tags
        .and_then(|tags| tags.items)
        .unwrap_or_default()
        .into_iter();
    Ok(tags
        .map(|tag| (tag.key, tag.value.unwrap_or_default()))
        .collect())
}

pub async fn change(arn: &str, change: &TagChange, cx: &Context) -> Result {
    if !change.remove.is_empty() {
        let keys = aws::TagKeys::builder()
            .set_items(Some(change.remove.clone()))
            .build();
        cx.call(|| {
            cx.cloudfront()
                .untag_resource()
                .resource(arn)
                .tag_keys(keys.clone())
                .send()
        })
        .await?;
    }
    if !change.set.is_empty() {
        let tags = to_aws(&change.set)?;
        cx.call(|| {
            cx.cloudfront()
                .tag_resource()
                .resource(arn)
                .tags(tags.clone())
                .send()
        })
        .await?;
    }
    Ok(())
}

/// For the read of a type whose schema has no tags: plans the removal of a deletion mark.
pub async fn notice_mark<T: Deferrable>(remote: &Remote, cx: &Context) -> Result {
    let tags = tolerate_refusal(read(&remote.arn, cx).await)?;
    deferred::notice_mark::<T>(
        &Remote {
            tags,
            ..remote.clone()
        },
        cx,
    );
    Ok(())
}

/// For the update that follows [`notice_mark`].
pub async fn clear_noticed_mark<T: Deferrable>(id: &str, cx: &Context) -> Result {
    if !cx.is_resuming() {
        return Ok(());
    }
    match deferred::unmark::<T>(id, cx).await {
        Err(error)
            if error
                .failure()
                .is_some_and(|it| it.operation.name == "ListTagsForResource") =>
        {
            tolerate_refusal::<()>(Err(error)).map(drop)
        }
        outcome => outcome,
    }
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

/// The official provider reads no tags on these types, so credentials that cannot must still work.
fn tolerate_refusal<T>(outcome: Result<T>) -> Result<Option<T>> {
    match outcome {
        Err(error) if error.is_denied() || error.is("InvalidArgument") => Ok(None),
        other => other.found(),
    }
}
