//! Which roles Lambda@Edge still runs as. AWS would let such a role go, and viewers would get 503s.

use aws_sdk_lambda::types::{FunctionConfiguration, FunctionVersion};
use engine::arn::Arn;
use engine::deferred::{self, Remote};
use engine::mark::MARK_TAG;

use super::reference::FunctionRef;
use super::{EDGE_REGION, Function};
use crate::services::cloudfront::usage;
use crate::services::prelude::*;
use crate::services::tagging;

/// With more versions than this to ask about, a listing takes fewer calls.
const FEW: usize = 10;

/// The ids of the distributions that use a version which runs as this role.
pub async fn users(role_arn: &str, cx: &Context) -> Result<Vec<String>> {
    let distributions = usage::distributions(cx).await?;
    let named = distributions.iter().flat_map(|each| &each.references);
    let is_version = |text: &&String| Arn::parse(text).is_some_and(|arn| arn.service == "lambda");
    let versions = running_as(role_arn, named.filter(is_version).collect(), cx).await?;
    let using = distributions
        .iter()
        .filter(|each| versions.iter().any(|version| each.uses(version)));
    Ok(BTreeSet::from_iter(using.map(|each| each.id.clone()))
        .into_iter()
        .collect())
}

/// Whether deleting the role could fail a viewer's request.
///
/// A distribution that is deploying still serves versions that it no longer names, and nothing tells which.
/// So meanwhile a role stays if it is marked already, or if a marked function runs as it.
pub async fn is_serving(role: &Remote, cx: &Context) -> Result<bool> {
    let is_named = users(&role.arn, cx).await.map(|users| !users.is_empty());
    if is_named.clone().permitted()? == Some(true) || !usage::is_any_deploying(cx).await? {
        return is_named;
    }
    if role
        .tags
        .as_ref()
        .is_some_and(|tags| tags.contains_key(MARK_TAG))
    {
        return Ok(true);
    }
    let mut marked = deferred::marked_by_run::<Function>(cx);
    // An earlier run may have marked one. Without the index, asking every function would cost too much.
    let edge = cx.in_region(EDGE_REGION);
    marked.extend(
        tagging::tagged("lambda:function", &edge)
            .await
            .unwrap_or_default(),
    );
    let draining = running_as(&role.arn, marked.iter().collect(), cx).await?;
    Ok(!draining.is_empty() || is_named?)
}

/// For a role's read. A plan then knows that the role will outlive its functions.
pub async fn note_managed(role_arn: &str, cx: &Context) {
    cx.remember(role_arn, ()).await;
}

pub async fn is_managed(role_arn: &str, cx: &Context) -> bool {
    cx.recall::<()>(role_arn).await.is_some()
}

/// Other teams' functions may be unreadable. That is an error only if no readable one runs as the role.
async fn running_as<'a>(
    role_arn: &str,
    functions: BTreeSet<&'a String>,
    cx: &Context,
) -> Result<Vec<&'a String>> {
    if functions.len() > FEW
        && let Some(versions) = versions(None, cx).await.permitted()?
    {
        let running = versions.iter().filter(|each| each.role() == Some(role_arn));
        let arns = running.filter_map(|each| each.function_arn());
        let arns = BTreeSet::from_iter(arns.map(|arn| arn.trim_end_matches(":$LATEST")));
        return Ok(functions
            .into_iter()
            .filter(|each| arns.contains(each.as_str()))
            .collect());
    }
    let (mut found, mut denial) = (Vec::new(), None);
    for function in functions {
        match runs_as(function, role_arn, cx).await {
            Err(error) if error.is_denied() => denial = Some(error),
            answer => found.extend(answer?.then_some(function)),
        }
    }
    denial.filter(|_| found.is_empty()).map_or(Ok(found), Err)
}

/// The versions in Lambda@Edge's region, or with `master_region` the replicas there.
pub async fn versions(
    master_region: Option<&str>,
    cx: &Context,
) -> Result<Vec<FunctionConfiguration>> {
    let cx = &cx.in_region(EDGE_REGION);
    let request = &(cx.lambda().list_functions())
        .function_version(FunctionVersion::All)
        .set_master_region(master_region.map(str::to_owned));
    let page = |marker: Option<String>| async move {
        let reply = cx
            .call(|| request.clone().set_marker(marker.clone()).send())
            .await?;
        Ok((reply.functions.unwrap_or_default(), reply.next_marker))
    };
    cx.pages(page).await
}

async fn runs_as(function: &str, role_arn: &str, cx: &Context) -> Result<bool> {
    let cx = cx.in_region(FunctionRef::parse(function).region.unwrap_or(cx.region()));
    let reply = cx
        .call(|| cx.lambda().get_function().function_name(function).send())
        .await;
    let role = reply.found()?.and_then(|reply| reply.configuration?.role);
    Ok(role.is_some_and(|role| role == role_arn))
}
