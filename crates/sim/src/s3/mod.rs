//! S3: enough of buckets and objects to manage objects and to deploy code from them.

mod buckets;
mod content;
mod multipart;
mod objects;
mod routing;
mod subresources;

use std::collections::BTreeMap;

use bytes::Bytes;
use serde_json::json;

pub use routing::route;

use crate::api::{Caller, Reply, Request, Service, decode};
use crate::clock::Time;
use crate::error::{ApiError, ApiResult};
use crate::tags::Tags;
use crate::world::{Dump, World};
use crate::xml;

/// Buckets, by name.
#[derive(Clone, Default)]
pub struct State(BTreeMap<String, Bucket>);

/// An object's content and version, for another service of the same region.
pub fn fetch(
    world: &World,
    caller: &Caller,
    bucket: &str,
    key: &str,
    version: Option<&str>,
) -> ApiResult<(Bytes, Option<String>)> {
    let bucket = world.s3.0.get(bucket).ok_or_else(no_bucket)?;
    if bucket.owner.region != caller.region {
        let message = format!(
            "The bucket is in this region: {}. Please use this region to retry the request",
            bucket.owner.region
        );
        return Err(ApiError::new(301, "PermanentRedirect", message));
    }
    let object = bucket.object(key, version)?;
    Ok((object.content.clone(), object.version.clone()))
}

pub fn dump(world: &World, dump: &mut Dump) {
    for (name, bucket) in &world.s3.0 {
        let arn = format!("arn:{}:s3:::{name}", bucket.owner.partition());
        dump.add("s3_bucket", &arn, json!({"Versioning": bucket.versioning}));
        for key in bucket.objects.keys() {
            let Ok(object) = bucket.object(key, None) else {
                continue;
            };
            let fields = json!({
                "Size": object.content.len(),
                "Md5": object.md5,
                "Headers": object.headers,
                "Acl": object.acl,
                "Tags": object.tags,
            });
            dump.add("s3_object", &format!("{arn}/{key}"), fields);
        }
    }
}

#[derive(Clone)]
struct Bucket {
    owner: Caller,
    created: Time,
    /// `Enabled` or `Suspended`.
    versioning: Option<String>,
    object_lock: bool,
    /// Each key's versions, oldest first.
    objects: BTreeMap<String, Vec<Object>>,
    uploads: BTreeMap<String, multipart::Upload>,
}

#[derive(Clone, Default)]
struct Object {
    version: Option<String>,
    delete_marker: bool,
    content: Bytes,
    /// In hexadecimal. It is the ETag too, unless the object came in parts.
    md5: String,
    etag: String,
    modified: Time,
    /// The headers that were stored with it, and come back with it.
    headers: BTreeMap<String, String>,
    checksum: Option<content::Checksum>,
    tags: Tags,
    /// A canned ACL's name.
    acl: String,
}

/// The bucket and key that a request names, by its path or with the bucket in its host.
struct Address {
    bucket: String,
    key: String,
}

impl Address {
    fn of(request: &Request) -> Self {
        let path = request.path.strip_prefix('/').unwrap_or_default();
        let in_host = request
            .host
            .strip_suffix(".localhost")
            .filter(|name| *name != "s3");
        let (bucket, key) = match in_host {
            Some(name) => (name.strip_suffix(".s3").unwrap_or(name), path),
            None => path.split_once('/').unwrap_or((path, "")),
        };
        Self {
            bucket: decode(bucket),
            key: decode(key),
        }
    }
}

impl Bucket {
    fn object(&self, key: &str, version: Option<&str>) -> ApiResult<&Object> {
        let position = self.position(key, version)?;
        Ok(&self.objects[key][position])
    }

    fn position(&self, key: &str, version: Option<&str>) -> ApiResult<usize> {
        let versions = self.objects.get(key).map_or(&[][..], Vec::as_slice);
        let position = versions
            .iter()
            .rposition(|it| version.is_none_or(|id| it.version_id() == id));
        position
            .filter(|&it| !versions[it].delete_marker)
            .ok_or_else(|| match version {
                Some(_) => ApiError::new(
                    404,
                    "NoSuchVersion",
                    "The specified version does not exist.",
                ),
                None => no_key(),
            })
    }
}

impl Object {
    fn version_id(&self) -> &str {
        self.version.as_deref().unwrap_or("null")
    }

    fn with_version(&self, reply: Reply) -> Reply {
        match &self.version {
            Some(id) => reply.header("x-amz-version-id", id),
            None => reply,
        }
    }
}

fn bucket<'a>(world: &'a mut World, request: &Request) -> ApiResult<&'a mut Bucket> {
    let bucket = world
        .s3
        .0
        .get_mut(&Address::of(request).bucket)
        .ok_or_else(no_bucket)?;
    match bucket.owner.account == request.caller.account {
        true => Ok(bucket),
        false => Err(ApiError::denied(Service::S3, "Access Denied")),
    }
}

fn object<'a>(world: &'a mut World, request: &Request) -> ApiResult<&'a mut Object> {
    let (bucket, key) = (bucket(world, request)?, Address::of(request).key);
    let position = bucket.position(&key, request.param("versionId").as_deref())?;
    Ok(&mut bucket.objects.get_mut(&key).ok_or_else(no_key)?[position])
}

/// The text of each element of that name in the request's body.
fn texts(request: &Request, name: &str) -> ApiResult<Vec<String>> {
    let document = parse(request)?;
    let elements = document
        .descendants()
        .filter(|node| node.has_tag_name(name));
    Ok(elements
        .map(|node| node.text().unwrap_or_default().into())
        .collect())
}

fn parse(request: &Request) -> ApiResult<roxmltree::Document<'_>> {
    xml::parse(&request.body).map_err(|why| malformed(&why))
}

fn document(root: &str, content: &str) -> Reply {
    Reply::xml(
        200,
        &format!("<{root} xmlns=\"http://s3.amazonaws.com/doc/2006-03-01/\">{content}</{root}>"),
    )
}

fn malformed(why: &str) -> ApiError {
    ApiError::new(
        400,
        "MalformedXML",
        format!("The XML you provided was not well-formed or did not validate: {why}"),
    )
}

fn no_bucket() -> ApiError {
    ApiError::new(404, "NoSuchBucket", "The specified bucket does not exist")
}

fn no_key() -> ApiError {
    ApiError::new(404, "NoSuchKey", "The specified key does not exist.")
}
