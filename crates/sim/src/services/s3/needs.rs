//! The permissions that S3's calls take, whose names are often not the operations'.

use crate::api::Caller;
use crate::protocol::{Input, one_or_many};
use crate::services::Need;

/// Each action, and the operations of other names that take it.
#[rustfmt::skip]
const ACTIONS: &[(&str, &str)] = &[
    ("ListAllMyBuckets", "ListBuckets"),
    ("ListBucket", "HeadBucket ListObjects ListObjectsV2"),
    ("ListBucketVersions", "ListObjectVersions"),
    ("ListBucketMultipartUploads", "ListMultipartUploads"),
    ("ListMultipartUploadParts", "ListParts"),
    ("GetObject", "HeadObject"),
    ("PutObject", "CreateMultipartUpload UploadPart CompleteMultipartUpload CopyObject"),
    ("GetAccelerateConfiguration", "GetBucketAccelerateConfiguration"),
    ("PutAccelerateConfiguration", "PutBucketAccelerateConfiguration"),
    ("GetBucketCORS", "GetBucketCors"),
    ("PutBucketCORS", "PutBucketCors DeleteBucketCors"),
    ("GetEncryptionConfiguration", "GetBucketEncryption"),
    ("PutEncryptionConfiguration", "PutBucketEncryption DeleteBucketEncryption"),
    ("GetLifecycleConfiguration", "GetBucketLifecycleConfiguration"),
    ("PutLifecycleConfiguration", "PutBucketLifecycleConfiguration DeleteBucketLifecycle"),
    ("GetBucketNotification", "GetBucketNotificationConfiguration"),
    ("PutBucketNotification", "PutBucketNotificationConfiguration"),
    ("GetBucketObjectLockConfiguration", "GetObjectLockConfiguration"),
    ("PutBucketObjectLockConfiguration", "PutObjectLockConfiguration"),
    ("GetBucketPublicAccessBlock", "GetPublicAccessBlock"),
    ("PutBucketPublicAccessBlock", "PutPublicAccessBlock DeletePublicAccessBlock"),
    ("GetReplicationConfiguration", "GetBucketReplication"),
    ("PutReplicationConfiguration", "PutBucketReplication DeleteBucketReplication"),
    ("PutBucketOwnershipControls", "DeleteBucketOwnershipControls"),
    ("PutBucketTagging", "DeleteBucketTagging"),
];

pub fn of(input: &Input) -> Vec<Need> {
    let on = |action: &str, key: Option<&str>, version: Option<&str>| {
        let is_versioned =
            version.is_some() && !action.ends_with("Hold") && !action.ends_with("Retention");
        let action = action.replace(
            "Object",
            if is_versioned {
                "ObjectVersion"
            } else {
                "Object"
            },
        );
        need(
            &format!("s3:{action}"),
            &input.caller,
            input.text("Bucket"),
            key,
        )
    };
    if input.operation == "DeleteObjects" {
        let objects = one_or_many(&input["Delete"]["Objects"]).iter();
        return Vec::from_iter(
            objects.map(|it| on("DeleteObject", it["Key"].as_str(), it["VersionId"].as_str())),
        );
    }
    let renamed =
        (ACTIONS.iter()).find(|(_, names)| names.split(' ').any(|it| it == input.operation));
    let action = renamed.map_or(input.operation, |(action, _)| action);
    let key = input.optional("Key");
    let implied = [
        ("PutObject", "/Tagging", "PutObjectTagging"),
        ("PutObject", "/ACL", "PutObjectAcl"),
        ("PutObject", "/ObjectLockMode", "PutObjectRetention"),
        (
            "PutObject",
            "/ObjectLockLegalHoldStatus",
            "PutObjectLegalHold",
        ),
        (
            "CreateBucket",
            "/CreateBucketConfiguration/Tags/0",
            "TagResource",
        ),
        (
            "CreateBucket",
            "/ObjectOwnership",
            "PutBucketOwnershipControls",
        ),
        (
            "CreateBucket",
            "/ObjectLockEnabledForBucket",
            "PutBucketObjectLockConfiguration",
        ),
        (
            "CreateBucket",
            "/ObjectLockEnabledForBucket",
            "PutBucketVersioning",
        ),
    ];
    let is_given = |field| (input.fields.pointer(field)).is_some_and(|it| it != "" && it != false);
    let implied = (implied.iter()).filter(|(by, field, _)| action == *by && is_given(field));
    let own = on(action, key, input.optional("VersionId"));
    [own]
        .into_iter()
        .chain(implied.map(|(.., action)| on(action, key, None)))
        .chain(Need::to_pass(
            &input["ReplicationConfiguration"]["Role"],
            "s3",
        ))
        .collect()
}

/// An action on a bucket or one of its objects. A policy for a later run covers all of those.
pub fn need(action: &str, caller: &Caller, bucket: &str, key: Option<&str>) -> Need {
    let arn = format!("arn:{}:s3:::{bucket}", caller.partition());
    let need = match key {
        _ if bucket.is_empty() => Need::new(action, "*"),
        None => Need::new(action, &arn),
        Some(key) => Need {
            resource: format!("{arn}/{key}"),
            ..Need::new(action, &format!("{arn}/*"))
        },
    };
    Need {
        tagged: None,
        ..need
    }
}
