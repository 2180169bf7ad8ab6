//! Which S3 operation a request is. A parameter or header that would be dropped is refused.

use super::{Address, buckets, content, multipart, objects, subresources};
use crate::api::{Handler, Operation, Reply, Request, form_pairs};
use crate::error::{ApiError, ApiResult};
use crate::world::World;

/// A name; the form of the call, with the query parameter that picks it; its other parameters.
type Route = (
    &'static str,
    &'static str,
    &'static str,
    fn(&mut World, &Request) -> ApiResult<Reply>,
);

const ROUTES: &[Route] = &[
    ("ListBuckets", "GET /", "", buckets::list),
    ("CreateBucket", "PUT /bucket", "", buckets::create),
    ("HeadBucket", "HEAD /bucket", "", buckets::head),
    ("DeleteBucket", "DELETE /bucket", "", buckets::delete),
    (
        "GetBucketLocation",
        "GET /bucket?location",
        "",
        buckets::location,
    ),
    (
        "PutBucketVersioning",
        "PUT /bucket?versioning",
        "",
        buckets::put_versioning,
    ),
    (
        "GetBucketVersioning",
        "GET /bucket?versioning",
        "",
        buckets::get_versioning,
    ),
    (
        "ListObjectsV2",
        "GET /bucket?list-type",
        "prefix delimiter max-keys continuation-token encoding-type",
        buckets::list_objects,
    ),
    (
        "ListObjectVersions",
        "GET /bucket?versions",
        "prefix encoding-type",
        buckets::list_versions,
    ),
    (
        "DeleteObjects",
        "POST /bucket?delete",
        "",
        objects::delete_many,
    ),
    ("PutObject", "PUT /bucket/key", "", objects::put),
    ("GetObject", "GET /bucket/key", "versionId", objects::get),
    ("HeadObject", "HEAD /bucket/key", "versionId", objects::get),
    (
        "DeleteObject",
        "DELETE /bucket/key",
        "versionId",
        objects::delete,
    ),
    (
        "PutObjectTagging",
        "PUT /bucket/key?tagging",
        "versionId",
        subresources::put_tags,
    ),
    (
        "GetObjectTagging",
        "GET /bucket/key?tagging",
        "versionId",
        subresources::get_tags,
    ),
    (
        "DeleteObjectTagging",
        "DELETE /bucket/key?tagging",
        "versionId",
        subresources::delete_tags,
    ),
    (
        "PutObjectAcl",
        "PUT /bucket/key?acl",
        "versionId",
        subresources::put_acl,
    ),
    (
        "GetObjectAcl",
        "GET /bucket/key?acl",
        "versionId",
        subresources::get_acl,
    ),
    (
        "PutObjectLegalHold",
        "PUT /bucket/key?legal-hold",
        "versionId",
        subresources::put_legal_hold,
    ),
    (
        "PutObjectRetention",
        "PUT /bucket/key?retention",
        "versionId",
        subresources::put_retention,
    ),
    (
        "CreateMultipartUpload",
        "POST /bucket/key?uploads",
        "",
        multipart::create,
    ),
    (
        "UploadPart",
        "PUT /bucket/key?uploadId",
        "partNumber",
        multipart::put_part,
    ),
    (
        "CompleteMultipartUpload",
        "POST /bucket/key?uploadId",
        "",
        multipart::complete,
    ),
    (
        "AbortMultipartUpload",
        "DELETE /bucket/key?uploadId",
        "",
        multipart::abort,
    ),
];

/// Besides those that are stored with an object, and checksums. Without their `x-amz-`.
const KNOWN_HEADERS: &str = "acl api-version bucket-object-lock-enabled bypass-governance-retention \
    checksum-algorithm checksum-mode checksum-type content-sha256 date decoded-content-length \
    mp-object-size sdk-checksum-algorithm security-token tagging te trailer user-agent";

pub fn route(request: &Request) -> ApiResult<Operation> {
    let Address { bucket, key } = Address::of(request);
    let depth = match (bucket.is_empty(), key.is_empty()) {
        (true, _) => "/",
        (false, true) => "/bucket",
        (false, false) => "/bucket/key",
    };
    let call = format!("{} {depth}", request.method);
    let mut given = Vec::from_iter(form_pairs(&request.query).map(|(name, _)| name));
    given.retain(|name| name != "x-id" && !name.starts_with("X-Amz-"));
    let route = ROUTES.iter().find(|(_, form, others, _)| {
        let (place, picker) = form.split_once('?').unwrap_or((form, ""));
        place == call
            && (picker.is_empty() || given.iter().any(|name| name == picker))
            && given
                .iter()
                .all(|name| name == picker || others.split(' ').any(|it| it == name))
    });
    let &(name, _, _, handler) = route.ok_or_else(|| {
        ApiError::not_simulated(&format!("the S3 call {call}?{}", given.join("&")))
    })?;
    if let Some(header) = request
        .headers
        .keys()
        .find(|header| !is_known(header.as_str()))
    {
        return Err(ApiError::not_simulated(&format!(
            "the header {header} of s3:{name}"
        )));
    }
    Ok(Operation {
        name,
        write: !request.method.is_safe(),
        handler: Handler::Locked(handler),
    })
}

fn is_known(header: &str) -> bool {
    let Some(short) = header.strip_prefix("x-amz-") else {
        // These are the conditions that the object calls test.
        return !header.starts_with("if-") || matches!(header, "if-match" | "if-none-match");
    };
    objects::is_stored(header)
        || content::is_checksum(header)
        || KNOWN_HEADERS.split(' ').any(|it| it == short)
}
