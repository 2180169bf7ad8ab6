//! The tags of any object of CloudWatch Logs.

use std::collections::HashMap;

use crate::services::prelude::*;

pub async fn read(arn: &str, cx: &Context) -> Result<Tags> {
    let request = cx.logs().list_tags_for_resource().resource_arn(arn);
    let reply = cx.call(|| request.clone().send()).await?;
    Ok(FromAws::from_aws(reply.tags()))
}

pub async fn change(arn: &str, change: &TagChange, cx: &Context) -> Result {
    if !change.remove.is_empty() {
        let request = cx.logs().untag_resource().resource_arn(arn);
        let request = request.set_tag_keys(change.remove.to_aws()?);
        cx.call(|| request.clone().send()).await?;
    }
    if !change.set.is_empty() {
        let request = cx.logs().tag_resource().resource_arn(arn);
        let request = request.set_tags(change.set.to_aws()?);
        cx.call(|| request.clone().send()).await?;
    }
    Ok(())
}

/// For a create, which refuses an empty map.
pub fn if_any(tags: &Tags) -> Option<HashMap<String, String>> {
    (!tags.is_empty()).then(|| tags.clone().into_iter().collect())
}
