//! Tags on IAM's objects.

use aws_sdk_iam::types as aws;

use crate::prelude::*;

pub async fn change_role(name: &str, change: &TagChange, cx: &Context) -> Result {
    if !change.remove.is_empty() {
        let request = cx
            .iam()
            .untag_role()
            .role_name(name)
            .set_tag_keys(change.remove.to_aws()?);
        cx.call(|| request.clone().send()).await?;
    }
    if !change.set.is_empty() {
        let request = cx
            .iam()
            .tag_role()
            .role_name(name)
            .set_tags(to_aws(&change.set)?);
        cx.call(|| request.clone().send()).await?;
    }
    Ok(())
}

/// `None` for no tags, since IAM refuses an empty list.
pub fn to_aws(tags: &Tags) -> Result<Option<Vec<aws::Tag>>> {
    let items = tags
        .iter()
        .map(|(key, value)| aws::Tag::builder().key(key).value(value).build());
    Ok(Some(items.collect::<Result<_, _>>()?).filter(|_| !tags.is_empty()))
}

pub fn from_aws(tags: &[aws::Tag]) -> Tags {
    tags.iter()
        .map(|tag| (tag.key.clone(), tag.value.clone()))
        .collect()
}
