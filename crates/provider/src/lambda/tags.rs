//! Tags on Lambda's objects.

use crate::arn::Arn;
use crate::prelude::*;

pub async fn read(arn: &str, cx: &Context) -> Result<Tags> {
    let reply = cx
        .call(|| cx.lambda().list_tags().resource(arn).send())
        .await?;
    Ok(Tags::from_aws(reply.tags()))
}

pub async fn change(arn: &str, change: &TagChange, cx: &Context) -> Result {
    let cx = &Arn::parse(arn).map_or(cx.clone(), |arn| cx.in_region(arn.region));
    if !change.remove.is_empty() {
        let request = cx
            .lambda()
            .untag_resource()
            .resource(arn)
            .set_tag_keys(change.remove.to_aws()?);
        cx.call(|| request.clone().send()).await?;
    }
    if !change.set.is_empty() {
        let request = cx
            .lambda()
            .tag_resource()
            .resource(arn)
            .set_tags(change.set.to_aws()?);
        cx.call(|| request.clone().send()).await?;
    }
    Ok(())
}
