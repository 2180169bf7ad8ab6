//! Finding a function's newest version. Listing is paged and shares Lambda's 15 calls a second, so it comes last.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use aws_sdk_lambda::types as aws;

use super::read::Live;
use super::revival;
use crate::services::lambda::listed;
use crate::services::lambda::reference::LATEST;
use crate::services::prelude::*;

/// The revision of `$LATEST` at which the version in state was the newest. Publishing changes it.
const REVISION: Note<String> = Note::new("revision");
const PAGE: u64 = 50;
/// This many functions are read one by one.
const FEW: usize = 3;

/// What two calls tell of all a region's functions.
#[derive(Default)]
pub struct Survey {
    was_made: bool,
    /// Empty unless they fit on one page.
    versions: Vec<aws::FunctionConfiguration>,
    pub has_no_signing: bool,
}

impl Survey {
    /// A role may lack these calls, and each denial is logged. So they are made only where they spare many.
    pub async fn if_worthwhile(version: &str, cx: &Context) -> Result<Arc<Self>> {
        let none_yet = async { Ok(AtomicUsize::new(0)) };
        let reads = cx.recent("reads of functions", none_yet).await?;
        if reads.fetch_add(1, Ordering::Relaxed) < FEW && number(version) < Some(PAGE) {
            return Ok(Arc::default());
        }
        let survey = async {
            let request = cx.lambda().list_functions();
            let request = request.function_version(aws::FunctionVersion::All);
            let Ok(page) = cx.optional(cx.call(|| request.clone().send())).await else {
                return Ok(Self::default());
            };
            let request = cx.lambda().list_code_signing_configs().max_items(1);
            let signing = cx.optional(cx.call(|| request.clone().send())).await.ok();
            let versions = page.functions.filter(|_| page.next_marker.is_none());
            Ok(Self {
                was_made: true,
                versions: versions.unwrap_or_default(),
                has_no_signing: signing.is_some_and(|all| all.code_signing_configs().is_empty()),
            })
        };
        cx.recent(&format!("survey of {}", cx.region()), survey)
            .await
    }

    /// The function's versions, if the survey is as new as `live`.
    fn versions_of(&self, live: &Live) -> Option<Vec<aws::FunctionConfiguration>> {
        let (config, all) = (&live.configuration, self.versions.iter().cloned());
        let own = Vec::from_iter(all.filter(|each| each.function_name == config.function_name));
        let revision = config.revision_id()?;
        let is_current = own.iter().any(|each| each.revision_id() == Some(revision));
        is_current.then_some(own)
    }
}

/// `$LATEST` too.
pub async fn all(function: &str, cx: &Context) -> Result<Vec<aws::FunctionConfiguration>> {
    let request = cx.lambda().list_versions_by_function();
    listed!(cx, request.function_name(function), versions)
}

/// By listing. `$LATEST` if none is published.
pub async fn newest(function: &str, cx: &Context) -> Result<String> {
    highest(&all(function, cx).await?, "", cx).await
}

/// For a refresh, where `stored` is the version in state.
pub async fn newest_known(
    live: &Live,
    stored: &str,
    survey: &Survey,
    cx: &Context,
) -> Result<String> {
    let may_stand = survey.was_made && is_unchanged(live, cx);

    // A survey that shows less than state does may lag, so it proves no version gone.
    let reaches_stored = |all: &Vec<_>| all.iter().filter_map(number_of).max() >= number(stored);
    let all = match survey.versions_of(live).filter(reaches_stored) {
        Some(all) => all,
        None if may_stand && exists(live, stored, cx).await? => {
            return Ok(stored.to_owned());
        }
        None => all(live.arn(), cx).await?,
    };
    cx.set_note(REVISION, live.configuration.revision_id.clone());
    highest(&all, stored, cx).await
}

async fn highest(all: &[aws::FunctionConfiguration], stored: &str, cx: &Context) -> Result<String> {
    let newest = all.iter().max_by_key(|each| number_of(each));
    let Some((version, config)) = newest.and_then(|each| Some((number_of(each)?, each))) else {
        return Ok(LATEST.to_owned());
    };
    let is_latest = |each: &aws::FunctionConfiguration| {
        each.version() == Some(LATEST) && each.code_sha256 == config.code_sha256
    };
    let is_old = Some(version) != number(stored)
        && match cx.note(revival::INHERITED) {
            Some(highest) => version <= highest,
            None => !all.iter().any(is_latest) && revival::is_disowned(config, cx).await?,
        };
    Ok(if is_old {
        LATEST.to_owned()
    } else {
        version.to_string()
    })
}

fn number_of(version: &aws::FunctionConfiguration) -> Option<u64> {
    number(version.version()?)
}

/// Whether nothing was changed or published since the last refresh.
pub fn is_unchanged(live: &Live, cx: &Context) -> bool {
    (cx.note(REVISION)).is_some_and(|seen| live.configuration.revision_id() == Some(&seen))
}

/// A version with nothing but its state, unless the role may not read that.
pub async fn state(function: &str, version: &str, cx: &Context) -> Result<Option<Live>> {
    let request = cx.lambda().get_function_configuration();
    let request = request.function_name(function).qualifier(version);
    let Some(shown) = cx.call(|| request.clone().send()).await.permitted()? else {
        return Ok(None);
    };
    let configuration = (aws::FunctionConfiguration::builder())
        .set_state(shown.state)
        .set_state_reason(shown.state_reason)
        .set_state_reason_code(shown.state_reason_code)
        .set_last_update_status(shown.last_update_status);
    Ok(Some(configuration.build().into()))
}

pub fn number(version: &str) -> Option<u64> {
    version.parse().ok()
}

/// GetFunction has a rate limit of its own, but a policy for a function need not cover its versions.
async fn exists(live: &Live, version: &str, cx: &Context) -> Result<bool> {
    if number(version).is_none() {
        return Ok(version == LATEST);
    }
    let request = cx.lambda().get_function().function_name(live.arn());
    let request = request.qualifier(version);
    let reply = cx.optional(cx.call(|| request.clone().send())).await;
    Ok(reply.permitted().found()?.flatten().is_some())
}
