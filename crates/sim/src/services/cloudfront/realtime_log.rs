//! Real-time log configurations. They have no ETag, and are named in the body, not the path.

use super::call::Call;
use super::kind::{Errors, IdForm, Kind, View, Write};
use super::object::Object;
use super::paging::{Listing, Paging};
use super::shape::{Form, invalid};
use super::{crud, distribution, writes};
use crate::error::ApiResult;
use crate::protocol::Output;
use crate::services::World;

pub static REALTIME_LOG_CONFIG: Kind = Kind {
    name: "cloudfront_realtime_log_config",
    noun: "real-time log configuration",
    arn_type: "realtime-log-config",
    id: IdForm::Name,
    routes: &[
        ("CreateRealtimeLogConfig", create),
        ("ListRealtimeLogConfigs", crud::list),
        ("GetRealtimeLogConfig", get),
        ("UpdateRealtimeLogConfig", update),
        ("DeleteRealtimeLogConfig", delete),
        (
            "ListDistributionsByRealtimeLogConfig",
            distribution::list_users,
        ),
    ],
    shape: Form("RealtimeLogSettings", "CreateRealtimeLogConfigRequest"),
    also_known_by: &["Arn"],
    named_at: &[("RealtimeLogConfigArn", "Arn")],
    errors: Errors {
        missing: "NoSuchRealtimeLogConfig",
        exists: "RealtimeLogConfigAlreadyExists",
        too_many: "TooManyRealtimeLogConfigs",
        in_use: (400, "RealtimeLogConfigInUse"),
        ..Errors::ENTITY
    },
    view: View("RealtimeLogConfig", FIELDS),
    listing: Listing::new(
        "RealtimeLogConfigs",
        Paging::Uncounted,
        View("member", FIELDS),
    ),
    rules,
    ..Kind::PLAIN
};

const FIELDS: &str = "ARN Name SamplingRate EndPoints Fields";

fn create(world: &mut World, call: &Call) -> ApiResult<Output> {
    let config = crud::insert(world, call, call.body())?;
    Ok(show(world, call, &config))
}

fn get(world: &mut World, call: &Call) -> ApiResult<Output> {
    Ok(show(world, call, &named(world, call)?))
}

fn update(world: &mut World, call: &Call) -> ApiResult<Output> {
    let mut body = call.body();
    body.take("ARN");
    let config = crud::merge(world, call, &named(world, call)?, body.children)?;
    Ok(show(world, call, &config))
}

fn delete(world: &mut World, call: &Call) -> ApiResult<Output> {
    writes::remove(world, &named(world, call)?)?;
    Ok(Output::default())
}

fn named(world: &World, call: &Call) -> ApiResult<Object> {
    let identifier = call
        .parameter("ARN")
        .map_or_else(|| call.required("Name"), Ok)?;
    call.find(world, call.kind, &identifier).cloned()
}

fn show(world: &World, call: &Call, config: &Object) -> Output {
    Output::document(call.result().with(config.show(world, call.kind.view)))
}

fn rules(write: &mut Write) -> ApiResult<()> {
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || "-_".contains(c);
    match write.config.text("Name").chars().all(is_allowed) {
        true => write.forbid_change("Name"),
        false => Err(invalid(
            "The parameter Name may hold only letters, digits, - and _.",
        )),
    }
}
