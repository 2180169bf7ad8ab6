//! Tags on Lambda's objects.

use engine::deferred::{Remote, Tagger};

use crate::services::prelude::*;

/// For the types that take a deletion mark as a tag.
pub static MARKS: Tagger = Tagger {
    actions: &[
        "lambda:ListTags",
        "lambda:TagResource",
        "lambda:UntagResource",
    ],
    read: |remote, cx| Box::pin(read(&remote.arn, cx)),
    change: |remote, tags, cx| Box::pin(change(&remote.arn, tags, cx)),
    narrow: None,
};

pub async fn read(arn: &str, cx: &Context) -> Result<Tags> {
    let cx = &cx.at_home_of(arn);
    let reply = cx
        .call(|| cx.lambda().list_tags().resource(arn).send())
        .await?;
    Ok(Tags::from_aws(reply.tags()))
}

pub async fn change(arn: &str, change: &TagChange, cx: &Context) -> Result {
    let cx = &cx.at_home_of(arn);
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

/// An object that is known by its ARN, before its tags are read.
pub fn unread(arn: &str) -> Remote {
    Remote {
        id: arn.to_owned(),
        name: arn.rsplit(':').next().unwrap_or(arn).to_owned(),
        arn: arn.to_owned(),
        ..Remote::default()
    }
}

/// The same with its tags, which hold any deletion mark.
pub async fn look(arn: &str, cx: &Context) -> Result<Remote> {
    Ok(Remote {
        tags: Some(read(arn, cx).await?),
        ..unread(arn)
    })
}
