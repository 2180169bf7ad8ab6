//! Finding a function's newest version. Listing is paged and shares Lambda's 15 calls a second, so it comes last.

use aws_sdk_lambda::types as aws;

use super::read::{self, Live};
use crate::services::prelude::*;

pub const LATEST: &str = "$LATEST";

/// The revision of `$LATEST` at which the version in state was the newest. Publishing changes it.
const REVISION: Note<String> = Note::new("revision");

/// By listing. `$LATEST` if none is published.
pub async fn newest(function: &str, cx: &Context) -> Result<String> {
    let page = |marker| async move {
        let request = cx
            .lambda()
            .list_versions_by_function()
            .function_name(function)
            .set_marker(marker);
        let reply = cx.call(|| request.clone().send()).await?;
        Ok((reply.versions.unwrap_or_default(), reply.next_marker))
    };
    Ok(highest(cx.pages(page).await?.iter()))
}

/// For a refresh, where `stored` is the version in state.
pub async fn newest_known(live: &Live, stored: &str, cx: &Context) -> Result<String> {
    let revision = live.configuration.revision_id();
    // A listing that shows less than state does may lag, so it proves no version gone.
    let number = |version: &str| version.parse::<u64>().ok();
    let listed = from_region(live, cx).await?;
    let version = match listed.filter(|listed| number(listed) >= number(stored)) {
        Some(version) => version,
        None if revision.is_some()
            && cx.note(REVISION).as_deref() == revision
            && exists(live, stored, cx).await? =>
        {
            stored.to_owned()
        }
        None => newest(live.arn(), cx).await?,
    };
    cx.set_note(REVISION, revision.map(str::to_owned));
    Ok(version)
}

/// Where all the region's versions fit on one page, that page serves every function.
async fn from_region(live: &Live, cx: &Context) -> Result<Option<String>> {
    let list = async {
        let request = cx
            .lambda()
            .list_functions()
            .function_version(aws::FunctionVersion::All);
        let reply = cx.call(|| request.clone().send()).await.ok();
        Ok(reply
            .filter(|reply| reply.next_marker.is_none())
            .and_then(|reply| reply.functions)
            .unwrap_or_default())
    };
    let all = cx
        .recent(&format!("versions in {}", cx.region()), list)
        .await?;
    let config = &live.configuration;
    let own: Vec<_> = all
        .iter()
        .filter(|each| each.function_name == config.function_name)
        .collect();
    let is_current = config.revision_id.is_some()
        && own
            .iter()
            .any(|each| each.revision_id == config.revision_id);
    Ok(is_current.then(|| highest(own.into_iter())))
}

async fn exists(live: &Live, version: &str, cx: &Context) -> Result<bool> {
    Ok(match version {
        "" => false,
        LATEST => true,
        _ => read::get(&format!("{}:{version}", live.arn()), cx)
            .await
            .found()?
            .is_some(),
    })
}

fn highest<'a>(versions: impl Iterator<Item = &'a aws::FunctionConfiguration>) -> String {
    let numbers = versions.filter_map(|each| each.version()?.parse::<u64>().ok());
    numbers
        .max()
        .map_or(LATEST.to_owned(), |number| number.to_string())
}
