//! Which roles Lambda@Edge still runs as. AWS would let such a role go, and viewers would get 503s.

use super::reference::FunctionRef;
use crate::arn::Arn;
use crate::deferred::usage;
use crate::prelude::*;

/// The ids of the distributions that use a version which runs as this role.
pub async fn users(role_arn: &str, cx: &Context) -> Result<Vec<String>> {
    let distributions = usage::distributions(cx).await?;
    let named = distributions.iter().flat_map(|each| &each.references);
    let is_version = |text: &&String| Arn::parse(text).is_some_and(|arn| arn.service == "lambda");
    let mut users = BTreeSet::new();
    for version in BTreeSet::from_iter(named.filter(is_version)) {
        if role_of(version, cx).await?.as_deref() == Some(role_arn) {
            let using = distributions.iter().filter(|each| each.uses(version));
            users.extend(using.map(|each| each.id.clone()));
        }
    }
    Ok(users.into_iter().collect())
}

/// Whether deleting the role could fail a viewer's request.
pub async fn is_serving(role_arn: &str, cx: &Context) -> Result<bool> {
    Ok(!users(role_arn, cx).await?.is_empty())
}

async fn role_of(function: &str, cx: &Context) -> Result<Option<String>> {
    let cx = cx.in_region(FunctionRef::parse(function).region.unwrap_or(cx.region()));
    let reply = cx
        .call(|| cx.lambda().get_function().function_name(function).send())
        .await;
    Ok(reply.found()?.and_then(|reply| reply.configuration?.role))
}
