//! A function's DEVELOPMENT and LIVE stages, and the status that follows its users.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use super::{check_syntax, code_bytes, program};
use crate::clock::Time;
use crate::error::ApiResult;
use crate::protocol::{Output, Xml};
use crate::services::World;
use crate::services::cloudfront::call::Call;
use crate::services::cloudfront::object::{Object, Version};
use crate::services::cloudfront::settings::{
    DISTRIBUTION_DEPLOY, FUNCTION_PUBLISH, FUNCTION_STATUS_LAG, LIVE_ETAG, PUBLISH_REDEPLOYS,
    SYNTAX_CHECK, UPDATE_UNPUBLISHES,
};
use crate::services::cloudfront::shape::invalid;
use crate::services::cloudfront::{crud, writes};

/// The LIVE stage.
#[derive(Clone)]
pub struct Published {
    pub version: Arc<Version>,
    etag: String,
    count: u64,
    at: Time,
    in_progress_until: Time,
}

/// Every function goes through the same ETags, of which the first two are known.
pub fn etag(revision: u64) -> String {
    match revision {
        1 => "ETVPDKIKX0DER".into(),
        2 => "E3UN6WX5RRO2AG".into(),
        _ => {
            let mut hasher = DefaultHasher::new();
            revision.hash(&mut hasher);
            format!("E{:013X}", hasher.finish() >> 12)
        }
    }
}

pub fn describe(world: &mut World, call: &Call) -> ApiResult<Output> {
    Ok(staged(world, call)?.reply(world))
}

pub fn get_code(world: &mut World, call: &Call) -> ApiResult<Output> {
    let function = staged(world, call)?;
    let code = code_bytes(function.config()).unwrap_or_default();
    Ok(Output::payload(code).with("ETag", &function.etag))
}

pub fn list(world: &mut World, call: &Call) -> ApiResult<Output> {
    let (wanted, listing) = (stage(call)?, &call.kind.listing);
    let functions = world.cloudfront.owned(call.kind, call.account());
    let stages = functions.flat_map(|function| {
        [
            ("DEVELOPMENT", Some(function.clone())),
            ("LIVE", live(function)),
        ]
    });
    let items = stages
        .filter(|(stage, _)| wanted.as_ref().is_none_or(|wanted| wanted == stage))
        .filter_map(|(stage, function)| {
            function.map(|function| (format!("{}.{stage}", function.id), function))
        });
    listing
        .paging
        .reply(world, call, listing.element, items, |function| {
            function.show(world, listing.summary)
        })
}

pub fn publish(world: &mut World, call: &Call) -> ApiResult<Output> {
    let mut function = call.matched(world)?;
    if world.settings.text(&SYNTAX_CHECK) != "never" {
        check_syntax(&program(world, call.account(), function.config()))?;
    }
    let users: Vec<_> = world.cloudfront.users(&function.arn).cloned().collect();
    let duration = if users.is_empty() {
        0.0
    } else {
        world.settings.number(&FUNCTION_PUBLISH)
    };
    let count = function
        .attached
        .published
        .as_ref()
        .map_or(1, |earlier| earlier.count + 1);
    let published = Published {
        version: Arc::clone(&function.current),
        etag: if world.settings.text(&LIVE_ETAG) == "copy" {
            function.etag.clone()
        } else {
            etag(count)
        },
        count,
        at: world.now,
        in_progress_until: world.now.after(duration),
    };
    let due = users
        .into_iter()
        .filter_map(|user| redeploy(world, user))
        .fold(published.in_progress_until, Time::max);
    function.rollout.start(Arc::clone(&function.current), due);
    function.attached.published = Some(published);
    let shown = live(&function).ok_or_else(|| call.kind.missing())?;
    world
        .cloudfront
        .objects
        .insert(function.arn.clone(), function);
    Ok(Output::document(shown.show(world, call.kind.view)))
}

pub fn status(world: &World, function: &Object) -> &'static str {
    let Some(published) = &function.attached.published else {
        return "UNPUBLISHED";
    };
    if world.settings.flag(&UPDATE_UNPUBLISHES)
        && !Arc::ptr_eq(&published.version, &function.current)
    {
        return "UNPUBLISHED";
    }
    let users: Vec<_> = world.cloudfront.users(&function.arn).collect();
    let serves = |user: &&Object| {
        user.rollout
            .live
            .as_ref()
            .is_some_and(|live| live.names(&function.arn))
    };
    let shows_from = published
        .at
        .after(world.settings.number(&FUNCTION_STATUS_LAG));
    if users.is_empty() {
        "UNASSOCIATED"
    } else if (shows_from..published.in_progress_until).contains(&world.now)
        || !users.iter().any(serves)
    {
        "IN_PROGRESS"
    } else {
        "DEPLOYED"
    }
}

pub fn staged(world: &World, call: &Call) -> ApiResult<Object> {
    let function = crud::readable(world, call)?;
    match stage(call)?.as_deref() {
        Some("LIVE") => live(function).ok_or_else(|| call.kind.missing()),
        _ => Ok(function.clone()),
    }
}

/// The function as its LIVE stage shows it.
fn live(function: &Object) -> Option<Object> {
    let published = function.attached.published.as_ref()?;
    Some(Object {
        current: Arc::clone(&published.version),
        etag: published.etag.clone(),
        modified: published.at,
        assigned: Xml::default().field("Stage", "LIVE"),
        ..function.clone()
    })
}

fn stage(call: &Call) -> ApiResult<Option<String>> {
    match call.parameter("Stage") {
        Some(stage) if stage != "LIVE" && stage != "DEVELOPMENT" => {
            Err(invalid("The parameter Stage must be DEVELOPMENT or LIVE."))
        }
        stage => Ok(stage),
    }
}

/// If publishing redeploys a distribution, starts that and says when it ends.
fn redeploy(world: &mut World, mut distribution: Object) -> Option<Time> {
    let due = world.now.after(world.settings.number(&DISTRIBUTION_DEPLOY));
    match world.settings.text(&PUBLISH_REDEPLOYS) {
        "etag" => drop(writes::commit(world, distribution)),
        "status" => {
            distribution
                .rollout
                .start(Arc::clone(&distribution.current), due);
            world
                .cloudfront
                .objects
                .insert(distribution.arn.clone(), distribution);
        }
        _ => return None,
    }
    Some(due)
}
