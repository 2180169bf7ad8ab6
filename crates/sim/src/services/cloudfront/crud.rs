//! The operations that every kind shares.

use std::collections::HashSet;

use super::call::Call;
use super::object::Object;
use super::paging::Listing;
use super::settings::DELETE_LAG;
use super::{tags, writes};
use crate::error::ApiResult;
use crate::protocol::{Output, Xml};
use crate::services::World;

pub fn create(world: &mut World, call: &Call) -> ApiResult<Output> {
    let object = insert(world, call, call.body())?;
    Ok(created(world, call, &object))
}

/// Makes an object from a request that holds its configuration, directly or as an element, and tags.
pub fn insert(world: &mut World, call: &Call, mut body: Xml) -> ApiResult<Object> {
    let tags = tags::parse(body.take("Tags"))?;
    let config = body.take(call.kind.shape.0).unwrap_or(body);
    let mut object = writes::draft(world, call.kind, &call.input.caller, config)?;
    object.tags = tags;
    Ok(writes::commit(world, object))
}

pub fn created(world: &World, call: &Call, object: &Object) -> Output {
    object
        .reply(world)
        .with("Location", call.location(&object.id))
}

pub fn get(world: &mut World, call: &Call) -> ApiResult<Output> {
    Ok(readable(world, call)?.reply(world))
}

pub fn get_config(world: &mut World, call: &Call) -> ApiResult<Output> {
    let object = readable(world, call)?;
    Ok(Output::document(object.config().clone()).with("ETag", &object.etag))
}

/// Replaces the whole configuration.
pub fn update(world: &mut World, call: &Call) -> ApiResult<Output> {
    let config = call.body();
    let object = writes::replace(world, &call.input.caller, &call.matched(world)?, config)?;
    Ok(object.reply(world))
}

/// Replaces the fields that are sent, and keeps the others.
pub fn patch(world: &mut World, call: &Call) -> ApiResult<Output> {
    let object = merge(world, call, &call.matched(world)?, call.body().children)?;
    Ok(object.reply(world))
}

pub fn merge(world: &mut World, call: &Call, old: &Object, fields: Vec<Xml>) -> ApiResult<Object> {
    let mut config = old.config().clone();
    let replaced: HashSet<_> = fields.iter().map(|field| &field.name).collect();
    config
        .children
        .retain(|child| !replaced.contains(&child.name));
    writes::replace(world, &call.input.caller, old, config.with_all(fields))
}

pub fn delete(world: &mut World, call: &Call) -> ApiResult<Output> {
    writes::remove(world, &call.matched(world)?)?;
    Ok(Output::default())
}

pub fn list(world: &mut World, call: &Call) -> ApiResult<Output> {
    let mut objects: Vec<_> = world
        .cloudfront
        .visible(call.kind, call.account())
        .collect();
    for path in call.kind.listing.filters {
        if let Some(wanted) = call.parameter(path) {
            let name = path.rsplit('/').next().unwrap_or(path);
            objects.retain(|object| {
                object
                    .field(world, name)
                    .is_some_and(|field| field.text == wanted)
            });
        }
    }
    list_of(world, call, &call.kind.listing, objects)
}

pub fn list_of<'a>(
    world: &World,
    call: &Call,
    listing: &Listing,
    objects: impl IntoIterator<Item = &'a Object>,
) -> ApiResult<Output> {
    let items = objects
        .into_iter()
        .map(|object| (object.id.clone(), object));
    let show = |object: &&Object| object.show(world, listing.summary);
    listing
        .paging
        .reply(world, call, listing.element, items, show)
}

/// The object that the path names, even if it was deleted a moment ago.
pub fn readable<'w>(world: &'w World, call: &'w Call) -> ApiResult<&'w Object> {
    call.object(world).or_else(|missing| {
        let horizon = world.now.after(-world.settings.number(&DELETE_LAG));
        let mut lingering = world
            .cloudfront
            .deleted_after(horizon, call.kind, call.account());
        lingering
            .find(|object| object.is_known_as(call.id()))
            .ok_or(missing)
    })
}
