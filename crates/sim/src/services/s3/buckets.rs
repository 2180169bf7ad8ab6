//! Buckets, and lists of what they hold.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::{Bucket, Object, bucket, malformed};
use crate::api::Caller;
use crate::error::{ApiError, ApiResult};
use crate::protocol::{Input, Output, Xml, merge, one_or_many};
use crate::services::{Handler, Operation, World, read, write};

const MAX_KEYS: u64 = 1000;

pub const OPERATIONS: &[Operation] = &[
    write("CreateBucket", create),
    read("ListBuckets", list),
    read("HeadBucket", |world, input| {
        Ok(json!({"BucketRegion": bucket(world, input)?.owner.region}))
    }),
    Operation::read("GetBucketLocation", Handler::Whole(location)),
    write("DeleteBucket", delete),
    write("PutBucketVersioning", put_versioning),
    read("GetBucketVersioning", |world, input| {
        Ok(json!({"Status": bucket(world, input)?.versioning}))
    }),
    read("ListObjectsV2", list_objects),
    read("ListObjectVersions", list_versions),
];

fn create(world: &mut World, input: &Input) -> ApiResult<Value> {
    let name = input.text("Bucket");
    let allowed = |byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'.' | b'-');
    if !((3..=63).contains(&name.len()) && name.bytes().all(allowed)) {
        return Err(ApiError::new(
            400,
            "InvalidBucketName",
            "The specified bucket is not valid.",
        ));
    }
    match bucket(world, input) {
        Ok(_) => {
            return Err(ApiError::new(
                409,
                "BucketAlreadyOwnedByYou",
                "You already own this bucket.",
            ));
        }
        Err(error) if error.status == 403 => {
            return Err(ApiError::new(
                409,
                "BucketAlreadyExists",
                "The requested bucket name is not available.",
            ));
        }
        Err(_) => {}
    }
    let configuration = &input["CreateBucketConfiguration"];
    if !one_or_many(&configuration["Tags"]).is_empty() {
        return Err(ApiError::not_simulated("the tags of s3:CreateBucket"));
    }
    let region = configuration["LocationConstraint"].as_str();
    let object_lock = input.flag("ObjectLockEnabledForBucket");
    let bucket = Bucket {
        owner: Caller {
            region: region.unwrap_or(&input.caller.region).into(),
            ..input.caller.clone()
        },
        created: world.now,
        versioning: object_lock.then(|| "Enabled".into()),
        object_lock,
        objects: BTreeMap::new(),
        uploads: BTreeMap::new(),
    };
    world.s3.0.insert(name.into(), bucket);
    Ok(json!({"Location": format!("/{name}")}))
}

/// The one reply whose root holds text.
fn location(world: &mut World, input: &Input) -> ApiResult<Output> {
    let region = (bucket(world, input)?.owner.region).replace("us-east-1", "");
    Ok(Output::document(Xml::leaf("LocationConstraint", region)))
}

fn list(world: &mut World, input: &Input) -> ApiResult<Value> {
    input.refuse(&["ContinuationToken", "Prefix"])?;
    let own = (world.s3.0.iter()).filter(|(_, it)| it.owner.account == input.caller.account);
    let buckets = own.map(|(name, it)| json!({"Name": name, "CreationDate": it.created}));
    Ok(json!({"Buckets": Vec::from_iter(buckets)}))
}

fn delete(world: &mut World, input: &Input) -> ApiResult<Value> {
    if !bucket(world, input)?.objects.is_empty() {
        return Err(ApiError::new(
            409,
            "BucketNotEmpty",
            "The bucket you tried to delete is not empty",
        ));
    }
    world.s3.0.remove(input.text("Bucket"));
    Ok(Value::Null)
}

fn put_versioning(world: &mut World, input: &Input) -> ApiResult<Value> {
    let status = (input["VersioningConfiguration"]["Status"].as_str())
        .ok_or_else(|| malformed("Status must be Enabled or Suspended"))?;
    bucket(world, input)?.versioning = Some(status.into());
    Ok(Value::Null)
}

fn list_objects(world: &mut World, input: &Input) -> ApiResult<Value> {
    let bucket = &*bucket(world, input)?;
    let (prefix, delimiter) = (input.text("Prefix"), input.text("Delimiter"));
    let mut entries = BTreeMap::new();
    for key in bucket.objects.keys().filter(|key| key.starts_with(prefix)) {
        let Ok(object) = bucket.object(key, None) else {
            continue;
        };
        match (key[prefix.len()..].split_once(delimiter)).filter(|_| !delimiter.is_empty()) {
            Some((folder, _)) => {
                let folder = format!("{prefix}{folder}{delimiter}");
                entries.insert(hex::encode(&folder), json!({"Prefix": folder}))
            }
            None => entries.insert(hex::encode(key), summary(key, object)),
        };
    }
    entries.retain(|token, _| token.as_str() > input.text("ContinuationToken"));
    let most = input["MaxKeys"].as_u64().unwrap_or(MAX_KEYS).min(MAX_KEYS);
    let page = Vec::from_iter(entries.iter().take(most as usize));
    let next = page.last().filter(|_| page.len() < entries.len());
    let (objects, folders): (Vec<&Value>, Vec<_>) =
        (page.iter().map(|(_, entry)| *entry)).partition(|entry| entry.get("Key").is_some());
    Ok(json!({
        "KeyCount": page.len(),
        "IsTruncated": next.is_some(),
        "NextContinuationToken": next.map(|(token, _)| token),
        "Contents": objects,
        "CommonPrefixes": folders,
    }))
}

/// In one page, however many there are.
fn list_versions(world: &mut World, input: &Input) -> ApiResult<Value> {
    input.refuse(&["Delimiter", "MaxKeys"])?;
    let (mut versions, mut markers) = (Vec::new(), Vec::new());
    let objects = bucket(world, input)?.objects.iter();
    for (key, history) in objects.filter(|(key, _)| key.starts_with(input.text("Prefix"))) {
        for (age, object) in history.iter().rev().enumerate() {
            let mut entry = summary(key, object);
            merge(
                &mut entry,
                json!({"VersionId": object.version_id(), "IsLatest": age == 0}),
            );
            match object.delete_marker {
                true => markers.push(entry),
                false => versions.push(entry),
            }
        }
    }
    Ok(json!({"IsTruncated": false, "Versions": versions, "DeleteMarkers": markers}))
}

fn summary(key: &str, object: &Object) -> Value {
    let content = Some(object).filter(|it| !it.delete_marker);
    json!({
        "Key": key,
        "LastModified": object.modified,
        "ETag": content.map(|it| &it.etag),
        "Size": content.map(|it| it.content.len()),
    })
}
