//! The calls of the two kinds of function, which differ only in their names.

use aws_sdk_cloudfront::primitives::Blob;
use aws_sdk_cloudfront::types::{self as aws, FunctionStage};

use super::stages::{Definition, Stage};
use crate::services::cloudfront::versioned::{Head, list_all};
use crate::services::prelude::*;
use crate::wire::timestamp;

/// What a function runs on.
#[derive(Clone, Copy)]
pub enum Runs {
    OnRequests,
    OnConnections,
}

impl Runs {
    /// The functions that have this stage, without code or ETag.
    pub async fn all(self, stage: FunctionStage, cx: &Context) -> Result<Vec<Stage>> {
        Ok(match self {
            Self::OnRequests => {
                let request = cx.cloudfront().list_functions().stage(stage);
                let listed = list_all!(cx, request, reply.function_list.items)?;
                listed.into_iter().filter_map(of_function).collect()
            }
            Self::OnConnections => {
                let request = cx.cloudfront().list_connection_functions().stage(stage);
                let listed = list_all!(cx, request, reply.connection_functions)?;
                listed.into_iter().map(of_connection_function).collect()
            }
        })
    }

    /// Without its code.
    pub async fn describe(self, id: &str, stage: FunctionStage, cx: &Context) -> Result<Stage> {
        let (described, etag) = match self {
            Self::OnRequests => {
                let request = cx.cloudfront().describe_function().name(id).stage(stage);
                let reply = cx.call(|| request.clone().send()).await?;
                (reply.function_summary.and_then(of_function), reply.e_tag)
            }
            Self::OnConnections => {
                let request = cx.cloudfront().describe_connection_function();
                let request = request.identifier(id).stage(stage);
                let reply = cx.call(|| request.clone().send()).await?;
                let summary = reply.connection_function_summary;
                (summary.map(of_connection_function), reply.e_tag)
            }
        };
        let mut described = described.ok_or_else(|| Error::incomplete("the function"))?;
        described.etag = etag.unwrap_or_default();
        Ok(described)
    }

    pub async fn code(self, id: &str, stage: FunctionStage, cx: &Context) -> Result<String> {
        let code: Option<Blob> = match self {
            Self::OnRequests => {
                let request = cx.cloudfront().get_function().name(id).stage(stage);
                cx.call(|| request.clone().send()).await?.function_code
            }
            Self::OnConnections => {
                let request = cx.cloudfront().get_connection_function();
                let request = request.identifier(id).stage(stage);
                let reply = cx.call(|| request.clone().send()).await?;
                reply.connection_function_code
            }
        };
        Ok(String::from_utf8_lossy(code.unwrap_or_default().as_ref()).into_owned())
    }

    /// Replaces `draft`.
    pub async fn write(self, draft: &Stage, wanted: &Definition, cx: &Context) -> Result {
        let (id, etag, config) = (&draft.head.id, &draft.etag, wanted.config()?);
        match self {
            Self::OnRequests => {
                let request = cx.cloudfront().update_function().name(id).if_match(etag);
                let request = request.function_config(config).function_code(wanted.blob());
                cx.call(|| request.clone().send()).await.map(drop)
            }
            Self::OnConnections => {
                let request = cx.cloudfront().update_connection_function().id(id);
                let request = request.if_match(etag).connection_function_config(config);
                let request = request.connection_function_code(wanted.blob());
                cx.call(|| request.clone().send()).await.map(drop)
            }
        }
    }

    /// Gives the LIVE stage, without its ETag.
    pub async fn publish(self, draft: &Stage, cx: &Context) -> Result<Stage> {
        let (id, etag) = (&draft.head.id, &draft.etag);
        let live = match self {
            Self::OnRequests => {
                let request = cx.cloudfront().publish_function().name(id).if_match(etag);
                let reply = cx.call(|| request.clone().send()).await?;
                reply.function_summary.and_then(of_function)
            }
            Self::OnConnections => {
                let request = cx.cloudfront().publish_connection_function();
                let request = request.id(id).if_match(etag);
                let reply = cx.call(|| request.clone().send()).await?;
                (reply.connection_function_summary).map(of_connection_function)
            }
        };
        live.ok_or_else(|| Error::incomplete("the function"))
    }
}

pub fn of_function(summary: aws::FunctionSummary) -> Option<Stage> {
    let metadata = summary.function_metadata()?;
    let head = Head::of(summary.name())
        .name(summary.name())
        .arn(metadata.function_arn())
        .reference(timestamp(metadata.created_time()).as_str())
        .status(summary.status())
        .modified(metadata.last_modified_time);
    Some(Stage::new(head, summary.function_config()))
}

pub fn of_connection_function(summary: aws::ConnectionFunctionSummary) -> Stage {
    let head = Head::of(summary.id())
        .name(summary.name())
        .arn(summary.connection_function_arn())
        .status(summary.status())
        .modified(summary.last_modified_time);
    Stage::new(head, summary.connection_function_config())
}
