//! S3: enough of buckets and objects to manage objects and to deploy code from them.

mod buckets;
mod content;
mod multipart;
mod needs;
mod objects;

mod subresources;

use std::collections::BTreeMap;

use bytes::Bytes;
use serde_json::json;

pub use needs::need;

use crate::api::{Caller, Request};
use crate::clock::Time;
use crate::error::{ApiError, ApiResult};
use crate::protocol::{Dialect, Flaw, FlawKind, Input};
use crate::services::{Dump, Need, Operation, Passing, Service, World};
use crate::tags::Tags;

/// Fields that S3 has, and that would be dropped here.
const NOT_SIMULATED: &str = "BucketNamespace BucketRegion ExpectedBucketOwner FetchOwner GrantFullControl GrantRead \
    GrantReadACP GrantWrite GrantWriteACP IfMatchInitiatedTime IfMatchLastModifiedTime IfMatchSize IfModifiedSince \
    IfUnmodifiedSince KeyMarker MFA MaxBuckets ObjectOwnership OptionalObjectAttributes RequestPayer \
    ResponseCacheControl ResponseContentDisposition ResponseContentEncoding ResponseContentLanguage \
    ResponseContentType ResponseExpires SSECustomerAlgorithm SSECustomerKey SSECustomerKeyMD5 \
    SSEKMSEncryptionContext StartAfter Token VersionIdMarker WriteOffsetBytes";

pub struct S3;

impl Service for S3 {
    fn name(&self) -> &'static str {
        "s3"
    }

    fn operations(&self) -> Vec<Operation> {
        [
            buckets::OPERATIONS,
            multipart::OPERATIONS,
            objects::OPERATIONS,
            subresources::OPERATIONS,
        ]
        .concat()
    }

    fn needs(&self, _: &World, input: &Input, _: Need) -> Vec<Need> {
        needs::of(input)
    }

    fn dialect(&self, usual: Dialect) -> Dialect {
        Dialect {
            throttled: (503, "SlowDown"),
            throttle_message: "Please reduce your request rate.",
            refusal,
            bare_errors: true,
            request_id_header: "x-amz-request-id",
            ..usual
        }
    }

    fn passing_errors(&self) -> &'static [Passing] {
        &[Passing {
            name: "upload_idle",
            operations: &["PutObject", "UploadPart"],
            error: (400, "RequestTimeout"),
            message: "Your socket connection to the server was not read from or written to within the timeout period.",
        }]
    }

    fn dump(&self, world: &World, dump: &mut Dump) {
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

    /// The bucket may be in the host.
    fn path(&self, request: &Request) -> String {
        let in_host = (request.host.strip_suffix(".localhost")).filter(|name| *name != "s3");
        match in_host.map(|name| name.strip_suffix(".s3").unwrap_or(name)) {
            Some(bucket) => format!("/{bucket}{}", request.path),
            None => request.path.clone(),
        }
    }

    /// An object may be as large as any request.
    fn check_size(&self, _: &str, _: usize) -> ApiResult<()> {
        Ok(())
    }

    fn check(&self, _: &World, input: &Input) -> ApiResult<()> {
        input.refuse(&Vec::from_iter(NOT_SIMULATED.split(' ')))
    }
}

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
}

fn bucket<'a>(world: &'a mut World, input: &Input) -> ApiResult<&'a mut Bucket> {
    let bucket = world
        .s3
        .0
        .get_mut(input.text("Bucket"))
        .ok_or_else(no_bucket)?;
    match bucket.owner.account == input.caller.account {
        true => Ok(bucket),
        false => Err(ApiError::new(403, "AccessDenied", "Access Denied")),
    }
}

fn object<'a>(world: &'a mut World, input: &Input) -> ApiResult<&'a mut Object> {
    let (bucket, key) = (bucket(world, input)?, input.text("Key"));
    let position = bucket.position(key, input.optional("VersionId"))?;
    Ok(&mut bucket.objects.get_mut(key).ok_or_else(no_key)?[position])
}

fn refusal(flaw: Flaw) -> ApiError {
    match flaw.kind {
        FlawKind::Truncated => flaw.coded("IncompleteBody"),
        _ if flaw.outside_body => flaw.coded("InvalidArgument"),
        _ => malformed(&flaw.message),
    }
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
