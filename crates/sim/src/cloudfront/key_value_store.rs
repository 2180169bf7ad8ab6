//! Key value stores, as the control plane sees them.

use super::crud;
use super::keys::Keys;
use super::kind::{Deployment, Errors, Kind, Progress, Quota, Tagging, View};
use super::paging::{Listing, Paging};
use super::routing::{Call, route};
use super::settings::STORE_PROVISION;
use super::shape::{choice, group, identifier, invalid, text};
use crate::api::Reply;
use crate::error::{ApiError, ApiResult};
use crate::world::World;

pub static KEY_VALUE_STORE: Kind = Kind {
    name: "cloudfront_key_value_store",
    noun: "key value store",
    arn_type: "key-value-store",
    routes: &[
        route("CreateKeyValueStore", "POST key-value-store", create),
        route("ListKeyValueStores", "GET key-value-store", crud::list),
        route("DescribeKeyValueStore", "GET key-value-store/*", crud::get),
        route("UpdateKeyValueStore", "PUT key-value-store/*", crud::patch),
        route(
            "DeleteKeyValueStore",
            "DELETE key-value-store/*",
            crud::delete,
        ),
    ],
    shape: group(
        "KeyValueStoreConfig",
        &[
            identifier("Name").at_most(64),
            text("Comment").filled().at_most(128),
            group(
                "ImportSource",
                &[
                    choice("SourceType", "S3").required(),
                    text("SourceARN").required(),
                ],
            ),
        ],
    ),
    also_known_by: &["Name"],
    named_at: &[("KeyValueStoreARN", "Arn")],
    tagging: Tagging::Tagged,
    quota: Quota::Fixed(200),
    errors: Errors {
        dangling: Some("InvalidArgument"),
        too_popular: Some("InvalidArgument"),
        ..Errors::ENTITY
    },
    deployment: Deployment::FirstWrite(Progress {
        duration: &STORE_PROVISION,
        busy: "PROVISIONING",
        done: "READY",
    }),
    view: VIEW,
    listing: Listing::new("KeyValueStoreList", Paging::Counted, VIEW).filtered_by(&["Status"]),
    rules: |write| write.forbid_change("Name"),
    ..Kind::PLAIN
};

const VIEW: View = View(
    "KeyValueStore",
    "Name Id Comment ARN Status LastModifiedTime",
);

fn create(world: &mut World, call: &Call) -> ApiResult<Reply> {
    let body = call.body()?;
    let mut keys = Keys::new(world);
    if let Some(source) = body.get("ImportSource/SourceARN") {
        let file = imported_file(world, &source.text)?;
        keys.import(&file).map_err(|error| {
            invalid(format!(
                "The import source is not usable: {}",
                error.message
            ))
        })?;
    }
    let store = crud::insert(world, call, body)?;
    world
        .cloudfront
        .edit(&store.arn, |store| store.attached.keys = Some(keys));
    Ok(crud::created(world, call, &store))
}

fn imported_file(_world: &World, _arn: &str) -> ApiResult<bytes::Bytes> {
    Err(ApiError::not_simulated(
        "importing a key value store from S3",
    ))
}
