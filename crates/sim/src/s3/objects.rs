//! Putting, getting and deleting objects.

use serde_json::Value;

use super::content::{self, md5_hex};
use super::subresources::{canned_acl, check_lockable, check_unlocked, tags};
use super::{Address, Object, bucket, document, object, parse};
use crate::api::{Reply, Request, form_pairs};
use crate::error::{ApiError, ApiResult};
use crate::world::World;
use crate::xml::element;

const MAX_KEY: usize = 1024;
const ENCRYPTION: &str = "x-amz-server-side-encryption";
const STORED_HEADERS: [&str; 14] = [
    "cache-control",
    "content-disposition",
    "content-encoding",
    "content-language",
    "content-type",
    "expires",
    "x-amz-object-lock-legal-hold",
    "x-amz-object-lock-mode",
    "x-amz-object-lock-retain-until-date",
    ENCRYPTION,
    "x-amz-server-side-encryption-aws-kms-key-id",
    "x-amz-server-side-encryption-bucket-key-enabled",
    "x-amz-storage-class",
    "x-amz-website-redirect-location",
];

pub fn is_stored(header: &str) -> bool {
    STORED_HEADERS.contains(&header) || header.starts_with("x-amz-meta-")
}

pub fn put(world: &mut World, request: &Request) -> ApiResult<Reply> {
    let described = describe(world, request)?;
    let (content, checksum) = content::read(request)?;
    let reply = checksum.add_to(Reply::new(200));
    let md5 = md5_hex(&content);
    let object = Object {
        etag: format!("\"{md5}\""),
        md5,
        content,
        checksum: Some(checksum),
        ..described
    };
    store(world, request, object, reply)
}

/// Also answers HEAD, for which the server leaves the body out.
pub fn get(world: &mut World, request: &Request) -> ApiResult<Reply> {
    let object = &*object(world, request)?;
    check_conditions(request, Some(object))?;
    let size = object.content.len();
    let mut reply = match request
        .header("range")
        .and_then(|range| byte_range(range, size))
    {
        Some(range) if range.is_empty() => {
            return Err(ApiError::new(
                416,
                "InvalidRange",
                "The requested range is not satisfiable",
            ));
        }
        Some(range) => Reply::new(206)
            .header(
                "content-range",
                &format!("bytes {}-{}/{size}", range.start, range.end - 1),
            )
            .body("", object.content.slice(range)),
        None => {
            let whole = Reply::new(200).body("", object.content.clone());
            match object
                .checksum
                .as_ref()
                .filter(|_| request.header("x-amz-checksum-mode").is_some())
            {
                Some(checksum) => checksum.add_to(whole),
                None => whole,
            }
        }
    };
    for (name, value) in &object.headers {
        reply = reply.header(name, value);
    }
    if let Some(tags) = object.tags.if_any() {
        reply = reply.header("x-amz-tagging-count", &tags.0.len().to_string());
    }
    let length = reply.body.len().to_string();
    Ok(object
        .with_version(reply)
        .header("content-length", &length)
        .header("etag", &object.etag)
        .header("last-modified", &object.modified.http_date()))
}

pub fn delete(world: &mut World, request: &Request) -> ApiResult<Reply> {
    check_conditions(request, object(world, request).ok().as_deref())?;
    let version = request.param("versionId");
    Ok(
        match remove(
            world,
            request,
            &Address::of(request).key,
            version.as_deref(),
        )? {
            Some(marker) => marker
                .with_version(Reply::new(204))
                .header("x-amz-delete-marker", "true"),
            None => Reply::new(204),
        },
    )
}

pub fn delete_many(world: &mut World, request: &Request) -> ApiResult<Reply> {
    bucket(world, request)?;
    let mut results = String::new();
    for entry in parse(request)?
        .descendants()
        .filter(|node| node.has_tag_name("Object"))
    {
        let field = |name| {
            entry
                .children()
                .find(|node| node.has_tag_name(name))?
                .text()
        };
        let key = field("Key").unwrap_or_default();
        results += &match remove(world, request, key, field("VersionId")) {
            Ok(_) => format!("<Deleted>{}</Deleted>", element("Key", key)),
            Err(error) => format!(
                "<Error>{}{}</Error>",
                element("Key", key),
                element("Code", error.code)
            ),
        };
    }
    Ok(document("DeleteResult", &results))
}

/// An object with everything that the request's headers say, and no content yet.
pub fn describe(world: &mut World, request: &Request) -> ApiResult<Object> {
    if Address::of(request).key.len() > MAX_KEY {
        return Err(ApiError::new(
            400,
            "KeyTooLongError",
            "Your key is too long",
        ));
    }
    let bucket = bucket(world, request)?;
    let pairs: Value = form_pairs(request.header("x-amz-tagging").unwrap_or_default()).collect();
    let mut object = Object {
        tags: tags(&pairs)?,
        acl: canned_acl(request)?,
        ..Object::default()
    };
    object
        .headers
        .insert("content-type".into(), "binary/octet-stream".into());
    object.headers.insert(ENCRYPTION.into(), "AES256".into());
    for name in request
        .headers
        .keys()
        .map(|name| name.as_str())
        .filter(|name| is_stored(name))
    {
        let value = match (name, request.header(name).unwrap_or_default()) {
            ("x-amz-storage-class", "STANDARD") => continue,
            ("content-encoding", codings) => {
                let kept =
                    Vec::from_iter(codings.split(',').filter(|it| it.trim() != "aws-chunked"));
                kept.join(",").trim().into()
            }
            (_, value) => value.to_owned(),
        };
        if name.starts_with("x-amz-object-lock-") {
            check_lockable(bucket)?;
        }
        if !value.is_empty() {
            object.headers.insert(name.into(), value);
        }
    }
    Ok(object)
}

/// Stores the object, and tells of it in `reply`.
pub fn store(world: &mut World, request: &Request, new: Object, reply: Reply) -> ApiResult<Reply> {
    check_conditions(request, object(world, request).ok().as_deref())?;
    let stored = push(world, request, &Address::of(request).key, new)?;
    let reply = stored.with_version(reply).header("etag", &stored.etag);
    Ok(reply.header(ENCRYPTION, &stored.headers[ENCRYPTION]))
}

/// Without versioning, the new object takes the place of the key's null version.
fn push(world: &mut World, request: &Request, key: &str, mut object: Object) -> ApiResult<Object> {
    let (now, id) = (world.now, world.ids.lower(32));
    let bucket = bucket(world, request)?;
    object.modified = now;
    object.version = (bucket.versioning.as_deref() == Some("Enabled")).then_some(id);
    let versions = bucket.objects.entry(key.into()).or_default();
    versions.retain(|it| it.version != object.version);
    versions.push(object.clone());
    Ok(object)
}

/// Gives the delete marker, if one was added. Removing what is not there succeeds.
fn remove(
    world: &mut World,
    request: &Request,
    key: &str,
    version: Option<&str>,
) -> ApiResult<Option<Object>> {
    let now = world.now;
    let bucket = bucket(world, request)?;
    if version.is_none() && bucket.versioning.is_some() {
        let marker = Object {
            delete_marker: true,
            ..Object::default()
        };
        return push(world, request, key, marker).map(Some);
    }
    if let Ok(object) = bucket.object(key, version) {
        check_unlocked(object, request, now)?;
    }
    let id = version.unwrap_or("null");
    (bucket.objects.entry(key.into()))
        .and_modify(|versions| versions.retain(|it| it.version_id() != id));
    bucket.objects.retain(|_, versions| !versions.is_empty());
    Ok(None)
}

fn check_conditions(request: &Request, current: Option<&Object>) -> ApiResult<()> {
    let matches = |header| {
        let tag = request.header(header)?.trim_matches('"');
        Some(current.is_some_and(|object| tag == "*" || tag == object.etag.trim_matches('"')))
    };
    match (matches("if-match"), matches("if-none-match")) {
        (_, Some(true)) if request.method.is_safe() => {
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
fn byte_range(header: &str, size: usize) -> Option<std::ops::Range<usize>> {
    Some(match header.strip_prefix("bytes=")?.split_once('-')? {
        ("", last) => size.saturating_sub(last.parse().ok()?)..size,
        (first, "") => first.parse().ok()?..size,
        (first, last) => {
            first.parse().ok()?..last.parse::<usize>().ok()?.saturating_add(1).min(size)
        }
    })
}
