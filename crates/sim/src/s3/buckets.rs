//! Buckets, and lists of what they hold.

use std::collections::BTreeMap;

use super::{Address, Bucket, Object, bucket, document, malformed, texts};
use crate::api::{Caller, Reply, Request};
use crate::error::{ApiError, ApiResult};
use crate::world::World;
use crate::xml::{element, escape};

const MAX_KEYS: usize = 1000;

pub fn create(world: &mut World, request: &Request) -> ApiResult<Reply> {
    let name = Address::of(request).bucket;
    let allowed = |byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'.' | b'-');
    if !((3..=63).contains(&name.len()) && name.bytes().all(allowed)) {
        return Err(ApiError::new(
            400,
            "InvalidBucketName",
            "The specified bucket is not valid.",
        ));
    }
    match bucket(world, request) {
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
    let mut region = None;
    if !request.body.is_empty() {
        if !texts(request, "Tag")?.is_empty() {
            return Err(ApiError::not_simulated("the tags of s3:CreateBucket"));
        }
        region = texts(request, "LocationConstraint")?.pop();
    }
    let object_lock = (request.header("x-amz-bucket-object-lock-enabled"))
        .is_some_and(|it| it.eq_ignore_ascii_case("true"));
    let bucket = Bucket {
        owner: Caller {
            region: region.unwrap_or_else(|| request.caller.region.clone()),
            ..request.caller.clone()
        },
        created: world.now,
        versioning: object_lock.then(|| "Enabled".into()),
        object_lock,
        objects: BTreeMap::new(),
        uploads: BTreeMap::new(),
    };
    let reply = Reply::new(200).header("location", &format!("/{name}"));
    world.s3.0.insert(name, bucket);
    Ok(reply)
}

pub fn head(world: &mut World, request: &Request) -> ApiResult<Reply> {
    Ok(Reply::new(200).header("x-amz-bucket-region", &bucket(world, request)?.owner.region))
}

pub fn location(world: &mut World, request: &Request) -> ApiResult<Reply> {
    let region = bucket(world, request)?
        .owner
        .region
        .replace("us-east-1", "");
    Ok(document("LocationConstraint", &escape(&region)))
}

pub fn list(world: &mut World, request: &Request) -> ApiResult<Reply> {
    let own = world
        .s3
        .0
        .iter()
        .filter(|(_, it)| it.owner.account == request.caller.account);
    let buckets: String = own
        .map(|(name, it)| {
            format!(
                "<Bucket>{}{}</Bucket>",
                element("Name", name),
                element("CreationDate", &it.created.iso())
            )
        })
        .collect();
    Ok(document(
        "ListAllMyBucketsResult",
        &format!("<Buckets>{buckets}</Buckets>"),
    ))
}

pub fn delete(world: &mut World, request: &Request) -> ApiResult<Reply> {
    if !bucket(world, request)?.objects.is_empty() {
        return Err(ApiError::new(
            409,
            "BucketNotEmpty",
            "The bucket you tried to delete is not empty",
        ));
    }
    world.s3.0.remove(&Address::of(request).bucket);
    Ok(Reply::new(204))
}

pub fn put_versioning(world: &mut World, request: &Request) -> ApiResult<Reply> {
    let status = (texts(request, "Status")?.pop())
        .filter(|status| matches!(status.as_str(), "Enabled" | "Suspended"))
        .ok_or_else(|| malformed("Status must be Enabled or Suspended"))?;
    bucket(world, request)?.versioning = Some(status);
    Ok(Reply::new(200))
}

pub fn get_versioning(world: &mut World, request: &Request) -> ApiResult<Reply> {
    let status = bucket(world, request)?
        .versioning
        .as_deref()
        .map(|it| element("Status", it));
    Ok(document(
        "VersioningConfiguration",
        &status.unwrap_or_default(),
    ))
}

pub fn list_objects(world: &mut World, request: &Request) -> ApiResult<Reply> {
    let param = |name| request.param(name).unwrap_or_default();
    let (bucket, prefix, delimiter) = (
        &*bucket(world, request)?,
        param("prefix"),
        param("delimiter"),
    );
    let mut entries = BTreeMap::new();
    for key in bucket.objects.keys().filter(|key| key.starts_with(&prefix)) {
        let Ok(object) = bucket.object(key, None) else {
            continue;
        };
        match key[prefix.len()..]
            .split_once(&delimiter)
            .filter(|_| !delimiter.is_empty())
        {
            Some((folder, _)) => {
                let folder = format!("{prefix}{folder}{delimiter}");
                let entry = format!(
                    "<CommonPrefixes>{}</CommonPrefixes>",
                    element("Prefix", &folder)
                );
                entries.insert(hex::encode(folder), entry)
            }
            None => entries.insert(
                hex::encode(key),
                format!("<Contents>{}</Contents>", summary(key, object)),
            ),
        };
    }
    let after = param("continuation-token");
    entries.retain(|token, _| *token > after);
    let page = Vec::from_iter(
        entries
            .iter()
            .take(param("max-keys").parse().unwrap_or(MAX_KEYS).min(MAX_KEYS)),
    );
    let next = page.last().filter(|_| page.len() < entries.len());
    let head = [
        element("KeyCount", &page.len().to_string()),
        element("IsTruncated", &next.is_some().to_string()),
        next.map(|(token, _)| element("NextContinuationToken", token))
            .unwrap_or_default(),
    ];
    let content: String = head
        .iter()
        .chain(page.iter().map(|(_, entry)| *entry))
        .map(String::as_str)
        .collect();
    Ok(document("ListBucketResult", &content))
}

/// In one page, however many there are.
pub fn list_versions(world: &mut World, request: &Request) -> ApiResult<Reply> {
    let prefix = request.param("prefix").unwrap_or_default();
    let mut content = element("IsTruncated", "false");
    for (key, versions) in bucket(world, request)?
        .objects
        .iter()
        .filter(|(key, _)| key.starts_with(&prefix))
    {
        for (age, object) in versions.iter().rev().enumerate() {
            let kind = if object.delete_marker {
                "DeleteMarker"
            } else {
                "Version"
            };
            let place = element("VersionId", object.version_id())
                + &element("IsLatest", &(age == 0).to_string());
            content += &format!("<{kind}>{}{place}</{kind}>", summary(key, object));
        }
    }
    Ok(document("ListVersionsResult", &content))
}

fn summary(key: &str, object: &Object) -> String {
    let summary = element("Key", key) + &element("LastModified", &object.modified.iso());
    match object.delete_marker {
        true => summary,
        false => {
            summary
                + &element("ETag", &object.etag)
                + &element("Size", &object.content.len().to_string())
        }
    }
}
