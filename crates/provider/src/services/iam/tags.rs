//! Tags on IAM's objects.

use aws_sdk_iam::types as aws;

use crate::services::prelude::*;

/// Each type has its own two calls, which differ only in their names.
macro_rules! changer {
    ($name:ident: $tag:ident, $untag:ident, $subject:ident) => {
        pub async fn $name(subject: &str, change: &TagChange, cx: &Context) -> Result {
            if !change.remove.is_empty() {
                let request = cx.iam().$untag().$subject(subject);
                let request = request.set_tag_keys(change.remove.to_aws()?);
                cx.call(|| request.clone().send()).await?;
            }
            if !change.set.is_empty() {
                let request = cx.iam().$tag().$subject(subject);
                let request = request.set_tags(to_aws(&change.set)?);
                cx.call(|| request.clone().send()).await?;
            }
            Ok(())
        }
    };
}

changer!(change_policy: tag_policy, untag_policy, policy_arn);
changer!(change_role: tag_role, untag_role, role_name);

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
