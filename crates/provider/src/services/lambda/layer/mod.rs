//! Layers: their versions, and who may use them.

pub mod lookup;
pub mod permission;
pub mod version;

use aws_sdk_lambda::operation::get_layer_version::GetLayerVersionOutput;
use aws_sdk_lambda::types as aws;
use engine::arn::Arn;

use crate::services::prelude::*;

/// For `spelling`: a layer is the same by name or by ARN.
fn spelling(layer: &str) -> String {
    let name = Arn::parse(layer).and_then(|arn| arn.resource.strip_prefix("layer:"));
    name.unwrap_or(layer).to_owned()
}

/// The layer's own ARN, and the version if one follows it.
fn split_arn(text: &str) -> Option<(&str, Option<i64>)> {
    match Arn::parse(text)?
        .resource
        .strip_prefix("layer:")?
        .split_once(':')
    {
        Some((_, version)) => Some((text.rsplit_once(':')?.0, Some(version.parse().ok()?))),
        None => Some((text, None)),
    }
}

async fn get(layer: &str, version: i64, cx: &Context) -> Result<GetLayerVersionOutput> {
    let request = cx
        .lambda()
        .get_layer_version()
        .layer_name(layer)
        .version_number(version);
    cx.call(|| request.clone().send()).await
}

/// The number of the newest version that suits a runtime and an architecture.
async fn newest(
    layer: &str,
    runtime: Option<aws::Runtime>,
    architecture: Option<aws::Architecture>,
    cx: &Context,
) -> Result<Option<i64>> {
    let request = cx.lambda().list_layer_versions().layer_name(layer);
    let request = request
        .set_compatible_runtime(runtime)
        .set_compatible_architecture(architecture);
    let reply = cx.call(|| request.clone().send()).await.found()?;
    // The newest come first, so one page is enough.
    Ok(reply.and_then(|reply| reply.layer_versions().iter().map(|each| each.version).max()))
}
