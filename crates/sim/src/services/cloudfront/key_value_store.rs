//! Key value stores, as the control plane sees them.

use super::call::Call;
use super::crud;
use super::keys::Keys;
use super::kind::{Deployment, Errors, Kind, Progress, Quota, Tagging, View};
use super::paging::{Listing, Paging};
use super::settings::STORE_PROVISION;
use super::shape::{Form, invalid};
use crate::error::{ApiError, ApiResult};
use crate::protocol::Output;
use crate::services::{World, s3};

pub static KEY_VALUE_STORE: Kind = Kind {
    name: "cloudfront_key_value_store",
    noun: "key value store",
    arn_type: "key-value-store",
    routes: &[
        ("CreateKeyValueStore", create),
        ("ListKeyValueStores", crud::list),
        ("DescribeKeyValueStore", crud::get),
        ("UpdateKeyValueStore", crud::patch),
        ("DeleteKeyValueStore", crud::delete),
    ],
    shape: Form("KeyValueStoreConfig", "CreateKeyValueStoreRequest"),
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

fn create(world: &mut World, call: &Call) -> ApiResult<Output> {
    let body = call.body();
    let mut keys = Keys::new(world);
    if let Some(source) = body.get("ImportSource/SourceARN") {
        let location = source
            .text
            .split_once(":s3:::")
            .and_then(|(_, path)| path.split_once('/'));
        let (bucket, key) =
            location.ok_or_else(|| invalid("The parameter SourceARN must name an S3 object."))?;
        let (file, _) =
            s3::fetch(world, &call.input.caller, bucket, key, None).map_err(unusable)?;
        keys.import(&file).map_err(unusable)?;
    }
    let store = crud::insert(world, call, body)?;
    world
        .cloudfront
        .edit(&store.arn, |store| store.attached.keys = Some(keys));
    Ok(crud::created(world, call, &store))
}

fn unusable(error: ApiError) -> ApiError {
    invalid(format!(
        "The import source is not usable: {}",
        error.message
    ))
}
