//! Putting, getting and deleting objects.

use std::sync::Arc;

use serde_json::{Value, json};

use super::content::{self, md5_hex};
use super::subresources::{
    check_lockable, check_retention, check_unlocked, retain_by_default, tags,
};
use super::{Bucket, Object, acl, bucket, malformed, object};
use crate::api::{Caller, form_pairs};
use crate::error::{ApiError, ApiResult};
use crate::protocol::{Input, Output, merge, one_or_many};
use crate::services::{Handler, Operation, World, write};

const MAX_KEY: usize = 1024;
const MAX_DELETES: usize = 1000;
const BUCKET_KEY: &str = "x-amz-server-side-encryption-bucket-key-enabled";
const ENCRYPTION: &str = "x-amz-server-side-encryption";
pub const KMS_KEY: &str = "x-amz-server-side-encryption-aws-kms-key-id";
/// The id of each account's `aws/s3` key.
pub const DEFAULT_KMS_KEY: &str = "key/00000000-0000-4000-8000-000000000053";
const METADATA: &str = "x-amz-meta-";
/// The fields that are stored with an object, and the header of each.
const STORED: [(&str, &str); 14] = [
    ("CacheControl", "cache-control"),
    ("ContentDisposition", "content-disposition"),
    ("ContentEncoding", "content-encoding"),
    ("ContentLanguage", "content-language"),
    ("ContentType", "content-type"),
    ("Expires", "expires"),
    ("ObjectLockLegalHoldStatus", "x-amz-object-lock-legal-hold"),
    ("ObjectLockMode", "x-amz-object-lock-mode"),
    (
        "ObjectLockRetainUntilDate",
        "x-amz-object-lock-retain-until-date",
    ),
    ("ServerSideEncryption", ENCRYPTION),
    ("SSEKMSKeyId", KMS_KEY),
    ("BucketKeyEnabled", BUCKET_KEY),
    ("StorageClass", "x-amz-storage-class"),
    ("WebsiteRedirectLocation", "x-amz-website-redirect-location"),
];

pub const OPERATIONS: &[Operation] = &[
    write("PutObject", put),
    Operation::read("GetObject", Handler::Whole(get)),
    Operation::read("HeadObject", Handler::Whole(get)),
    write("DeleteObject", delete),
    write("DeleteObjects", delete_many),
];

fn put(world: &mut World, input: &Input) -> ApiResult<Value> {
    let described = describe(world, input)?;
    let (content, checksum) = content::read(input)?;
    let reply = checksum.fields();
    let md5 = md5_hex(&content);
    // Under KMS an ETag is a digest of nothing that the caller has.
    let etag = match described.headers.get(KMS_KEY) {
        Some(key) => md5_hex(format!("{key}{md5}").as_bytes()),
        None => md5.clone(),
    };
    let object = Object {
        etag: format!("\"{etag}\""),
        md5,
        content,
        checksum: Some(checksum),
        ..described
    };
    store(world, input, object, reply)
}

/// Also answers HEAD, for which the server leaves the body out.
fn get(world: &mut World, input: &Input) -> ApiResult<Output> {
    input.refuse(&["PartNumber"])?;
    let object = object(world, input)?;
    check_conditions(input, Some(object))?;
    let size = object.content.len();
    let mut output = match byte_range(input.text("Range"), size) {
        Some(range) if range.is_empty() => {
            let message = "The requested range is not satisfiable";
            return Err(ApiError::new(416, "InvalidRange", message));
        }
        Some(range) => Output::payload(object.content.slice(range.clone()))
            .with(
                "ContentRange",
                format!("bytes {}-{}/{size}", range.start, range.end - 1),
            )
            .with("ContentLength", range.len())
            .status(206),
        None => {
            let mut whole = Output::payload(object.content.clone()).with("ContentLength", size);
            let checksum = object
                .checksum
                .as_ref()
                .filter(|_| input.has("ChecksumMode"));
            merge(&mut whole.fields, json!(checksum.map(|it| it.fields())));
            whole
        }
    };
    for (field, header) in STORED {
        output = output.with(field, object.headers.get(header));
    }
    let metadata = (object.headers.iter())
        .filter_map(|(name, value)| Some((name.strip_prefix(METADATA)?, value.as_str())));
    Ok(output
        .with("Metadata", Value::from_iter(metadata))
        .with("TagCount", object.tags.if_any().map(|tags| tags.0.len()))
        .with("VersionId", &object.version)
        .with("ETag", &object.etag)
        .with("LastModified", object.modified))
}

fn delete(world: &mut World, input: &Input) -> ApiResult<Value> {
    check_conditions(input, object(world, input).ok())?;
    let version = input.optional("VersionId");
    let marker = remove(world, input, input.text("Key"), version)?;
    let version = marker.as_deref().or(version);
    Ok(json!({"DeleteMarker": marker.is_some().then_some(true), "VersionId": version}))
}

fn delete_many(world: &mut World, input: &Input) -> ApiResult<Value> {
    bucket(world, input)?;
    let entries = one_or_many(&input["Delete"]["Objects"]);
    if entries.len() > MAX_DELETES {
        return Err(malformed("there are more than 1000 keys"));
    }
    let is_unwritable = |letter: char| letter < ' ' && !"\t\n\r".contains(letter);
    if (entries.iter().filter_map(|it| it["Key"].as_str())).any(|it| it.contains(is_unwritable)) {
        return Err(malformed("a key has a character that XML forbids"));
    }
    let (mut deleted, mut errors) = (Vec::new(), Vec::new());
    for entry in entries {
        let key = entry["Key"].as_str().unwrap_or_default();
        let version = entry["VersionId"].as_str();
        match remove(world, input, key, version) {
            Ok(_) if input["Delete"]["Quiet"] == true => {}
            Ok(marker) => deleted.push(json!({
                "Key": key,
                "VersionId": version,
                "DeleteMarker": marker.is_some().then_some(true),
                "DeleteMarkerVersionId": marker,
            })),
            Err(ApiError { code, message, .. }) => {
                errors.push(
                    json!({"Key": key, "VersionId": version, "Code": code, "Message": message}),
                );
            }
        }
    }
    Ok(json!({"Deleted": deleted, "Errors": errors}))
}

/// An object with everything that the request's headers say, and no content yet.
pub fn describe(world: &mut World, input: &Input) -> ApiResult<Object> {
    if input.text("Key").len() > MAX_KEY {
        return Err(ApiError::new(
            400,
            "KeyTooLongError",
            "Your key is too long",
        ));
    }
    let (now, acl) = (world.now, acl::for_object(world, input)?);
    let bucket = bucket(world, input)?;
    let pairs: Value = form_pairs(input.text("Tagging")).collect();
    let mut object = Object {
        tags: tags(&pairs)?,
        acl,
        ..Object::default()
    };
    object
        .headers
        .insert("content-type".into(), "binary/octet-stream".into());
    let metadata = input["Metadata"].as_object().into_iter().flatten();
    let metadata = metadata.map(|(name, value)| (format!("{METADATA}{name}"), value));
    let stored = STORED.map(|(field, header)| (header.to_owned(), &input[field]));
    for (name, value) in metadata.chain(stored) {
        let value = match value {
            Value::Null => continue,
            _ if name == "x-amz-storage-class" && value == "STANDARD" => continue,
            Value::String(text) => text.clone(),
            other => other.to_string(),
        };
        if name.starts_with("x-amz-object-lock-") {
            check_lockable(bucket)?;
        }
        if !value.is_empty() {
            object.headers.insert(name, value);
        }
    }
    check_retention(&object, now)?;
    retain_by_default(bucket, &mut object, now);
    encrypt_by_default(bucket, &mut object);
    if object.headers[ENCRYPTION].starts_with("aws:kms") {
        let key = object.headers.entry(KMS_KEY.into());
        let key = key.or_insert_with(|| input.caller.arn("kms", DEFAULT_KMS_KEY));
        if let Some(owner) = Caller::owning(key).filter(|it| it.region != input.caller.region) {
            let message = format!("Invalid arn {}", owner.region);
            return Err(ApiError::new(400, "KMS.NotFoundException", message));
        }
    }
    Ok(object)
}

fn encrypt_by_default(bucket: &Bucket, object: &mut Object) {
    let (rule, headers) = (bucket.encryption(), &mut object.headers);
    let default = &rule["ApplyServerSideEncryptionByDefault"];
    if !headers.contains_key(ENCRYPTION) {
        let algorithm = default["SSEAlgorithm"].as_str().unwrap_or("AES256");
        headers.insert(ENCRYPTION.into(), algorithm.into());
        let key = default["KMSMasterKeyID"].as_str().map(|key| match key {
            _ if key.starts_with("arn:") => key.into(),
            _ if key.starts_with("alias/") => bucket.owner.arn("kms", key),
            _ => bucket.owner.arn("kms", &format!("key/{key}")),
        });
        headers.extend(key.map(|key| (KMS_KEY.into(), key)));
    }
    if headers[ENCRYPTION] == "aws:kms" && rule["BucketKeyEnabled"] == true {
        headers.entry(BUCKET_KEY.into()).or_insert("true".into());
    }
}

/// Stores the object, and tells of it in `reply`.
pub fn store(world: &mut World, input: &Input, new: Object, mut reply: Value) -> ApiResult<Value> {
    check_conditions(input, object(world, input).ok())?;
    let stored = push(world, input, input.text("Key"), new)?;
    let more = json!({
        "VersionId": stored.version,
        "ETag": stored.etag,
        "ServerSideEncryption": stored.headers[ENCRYPTION],
        "SSEKMSKeyId": stored.headers.get(KMS_KEY),
    });
    merge(&mut reply, more);
    Ok(reply)
}

fn push<'a>(
    world: &'a mut World,
    input: &Input,
    key: &str,
    mut object: Object,
) -> ApiResult<&'a Object> {
    let (now, id) = (world.now, world.ids.lower(32));
    let bucket = bucket(world, input)?;
    object.modified = now;
    object.version = (bucket.versioning() == Some("Enabled")).then_some(id);
    Ok(Arc::make_mut(&mut bucket.contents).push(key, object))
}

/// Gives the id of the delete marker that was added or removed. Removing what is not there succeeds.
fn remove(
    world: &mut World,
    input: &Input,
    key: &str,
    version: Option<&str>,
) -> ApiResult<Option<String>> {
    let now = world.now;
    let bucket = bucket(world, input)?;
    if version.is_none() && bucket.versioning().is_some() {
        let marker = Object {
            delete_marker: true,
            ..Object::default()
        };
        return Ok(Some(push(world, input, key, marker)?.version_id().into()));
    }
    if let Ok(object) = bucket.contents.get(key, version) {
        check_unlocked(object, input, now)?;
    }
    let removed = Arc::make_mut(&mut bucket.contents).remove(key, version.unwrap_or("null"));
    Ok((removed.filter(|it| it.delete_marker)).map(|it| it.version_id().into()))
}

fn check_conditions(input: &Input, current: Option<&Object>) -> ApiResult<()> {
    let matches = |field| {
        let tag = input.optional(field)?.trim_matches('"');
        Some(current.is_some_and(|object| tag == "*" || tag == object.etag.trim_matches('"')))
    };
    match (matches("IfMatch"), matches("IfNoneMatch")) {
        (_, Some(true)) if matches!(input.operation, "GetObject" | "HeadObject") => {
            Err(ApiError::new(304, "NotModified", "Not Modified"))
        }
        (Some(false), _) | (_, Some(true)) => {
            let message = "At least one of the pre-conditions you specified did not hold";
            Err(ApiError::new(412, "PreconditionFailed", message))
        }
        _ => Ok(()),
    }
}

/// HTTP has a server ignore a range that it cannot read.
pub fn byte_range(header: &str, size: usize) -> Option<std::ops::Range<usize>> {
    Some(match header.strip_prefix("bytes=")?.split_once('-')? {
        ("", last) => size.saturating_sub(last.parse().ok()?)..size,
        (first, "") => first.parse().ok()?..size,
        (first, last) => {
            first.parse().ok()?..last.parse::<usize>().ok()?.saturating_add(1).min(size)
        }
    })
}
