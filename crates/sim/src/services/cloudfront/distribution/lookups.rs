//! The `ListDistributionsBy…` operations.

use super::DISTRIBUTION;
use crate::error::{ApiError, ApiResult};
use crate::protocol::{Output, Xml};
use crate::services::World;
use crate::services::cloudfront::call::Call;
use crate::services::cloudfront::crud;
use crate::services::cloudfront::object::Object;
use crate::services::cloudfront::paging::Paging;

/// Summaries of the distributions that use an object of the route's kind.
pub fn list_users(world: &mut World, call: &Call) -> ApiResult<Output> {
    crud::list_of(
        world,
        call,
        &DISTRIBUTION.listing,
        users(world, call, used(world, call)?),
    )
}

/// Their ids alone.
pub fn list_user_ids(world: &mut World, call: &Call) -> ApiResult<Output> {
    let items = users(world, call, used(world, call)?).map(|user| (user.id.clone(), &user.id));
    Paging::Marked.reply(world, call, "DistributionIdList", items, |id| {
        Xml::leaf("DistributionId", id)
    })
}

pub fn by_web_acl(world: &mut World, call: &Call) -> ApiResult<Output> {
    by_field(
        world,
        call,
        "WebACLId",
        if call.id() == "null" { "" } else { call.id() },
    )
}

pub fn by_connection_mode(world: &mut World, call: &Call) -> ApiResult<Output> {
    by_field(world, call, "ConnectionMode", call.id())
}

pub fn by_owned_resource(world: &mut World, call: &Call) -> ApiResult<Output> {
    let missing = || {
        ApiError::new(
            404,
            "EntityNotFound",
            "The specified resource does not exist.",
        )
    };
    let owned = call.by_arn(world, call.id()).ok_or_else(missing)?;
    let items = users(world, call, owned).map(|user| (user.id.clone(), user));
    Paging::Marked.reply(world, call, "DistributionList", items, |user| {
        Xml::new("DistributionIdOwner")
            .field("DistributionId", &user.id)
            .field("OwnerAccountId", &user.account)
    })
}

fn by_field(world: &World, call: &Call, field: &str, value: &str) -> ApiResult<Output> {
    let owned = world.cloudfront.owned(&DISTRIBUTION, call.account());
    crud::list_of(
        world,
        call,
        &DISTRIBUTION.listing,
        owned.filter(|one| one.has(field, value)),
    )
}

fn used<'w>(world: &'w World, call: &Call) -> ApiResult<&'w Object> {
    for name in [
        "TrustStoreIdentifier",
        "ConnectionFunctionIdentifier",
        "RealtimeLogConfigArn",
        "RealtimeLogConfigName",
    ] {
        if let Some(identifier) = call.parameter(name) {
            return call.find(world, call.kind, &identifier);
        }
    }
    call.object(world)
}

fn users<'w>(
    world: &'w World,
    call: &'w Call,
    used: &'w Object,
) -> impl Iterator<Item = &'w Object> {
    world
        .cloudfront
        .owned(&DISTRIBUTION, call.account())
        .filter(|user| user.current.names(&used.arn))
}
