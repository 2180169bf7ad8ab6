//! A bucket's settings. Each is a document that one call writes whole, and a row of [`PARTS`].

use std::collections::VecDeque;
use std::ops::Index;

use serde_json::{Value, json};

use super::settings::{CREATE_LAG, SETTING_LAG};
use super::{Bucket, acl, bucket, lifecycle, no_bucket, policy, rules};
use crate::clock::Time;
use crate::error::{ApiError, ApiResult};
use crate::protocol::Input;
use crate::services::{Operation, World, read, write};
use crate::settings::READ_LAG_PERCENT;
use crate::tags::Tags;

const MAX_EARLIER: usize = 64;

/// Each part under its name, as its `accept` gave it. A part that is absent is null.
#[derive(Clone)]
pub struct Configuration {
    current: Value,
    /// When each recent write was made and what preceded it, oldest first.
    earlier: VecDeque<(Time, Value)>,
}

/// A write that is being judged.
pub struct Put<'a> {
    pub world: &'a World,
    pub bucket: &'a Bucket,
    pub input: &'a Input,
    /// A copy of the request's document.
    pub sent: Value,
}

struct Part {
    name: &'static str,
    /// Those that read it, write it and, where there is one, delete it.
    operations: &'static [&'static str],
    /// Where a request holds the document.
    field: &'static str,
    /// Refuses the document, or gives what is to be kept.
    accept: fn(Put) -> ApiResult<Value>,
    /// The reply's fields.
    show: fn(&World, &Bucket, Value) -> Value,
    /// The 404 for reading it while it is absent. Without one the reply is empty.
    absent: Option<(&'static str, &'static str)>,
}

const PLAIN: Part = Part {
    name: "",
    operations: &[],
    field: "",
    accept: |put| Ok(put.sent),
    show: |_, _, kept| kept,
    absent: None,
};

#[rustfmt::skip]
const PARTS: &[Part] = &[
    Part {
        name: "Acceleration",
        operations: &["GetBucketAccelerateConfiguration", "PutBucketAccelerateConfiguration"],
        field: "AccelerateConfiguration",
        accept: rules::acceleration,
        ..PLAIN
    },
    Part {
        name: "Acl",
        operations: &["GetBucketAcl", "PutBucketAcl"],
        accept: acl::accept,
        show: |_, bucket, kept| json!({"Owner": acl::owner(&bucket.owner.account), "Grants": kept}),
        ..PLAIN
    },
    Part {
        name: "Cors",
        operations: &["GetBucketCors", "PutBucketCors", "DeleteBucketCors"],
        field: "CORSConfiguration",
        accept: rules::cors,
        absent: Some(("NoSuchCORSConfiguration", "The CORS configuration does not exist")),
        ..PLAIN
    },
    Part {
        name: "Encryption",
        operations: &["GetBucketEncryption", "PutBucketEncryption", "DeleteBucketEncryption"],
        field: "ServerSideEncryptionConfiguration",
        accept: rules::encryption,
        show: |_, _, kept| json!({"ServerSideEncryptionConfiguration": kept}),
        ..PLAIN
    },
    Part {
        name: "Lifecycle",
        operations: &["GetBucketLifecycleConfiguration", "PutBucketLifecycleConfiguration", "DeleteBucketLifecycle"],
        field: "LifecycleConfiguration",
        accept: lifecycle::accept,
        absent: Some(("NoSuchLifecycleConfiguration", "The lifecycle configuration does not exist")),
        ..PLAIN
    },
    Part {
        name: "Logging",
        operations: &["GetBucketLogging", "PutBucketLogging"],
        field: "BucketLoggingStatus",
        accept: rules::logging,
        ..PLAIN
    },
    Part {
        name: "Notification",
        operations: &["GetBucketNotificationConfiguration", "PutBucketNotificationConfiguration"],
        field: "NotificationConfiguration",
        accept: rules::notification,
        ..PLAIN
    },
    Part {
        name: "ObjectLock",
        operations: &["GetObjectLockConfiguration", "PutObjectLockConfiguration"],
        field: "ObjectLockConfiguration",
        accept: rules::object_lock,
        show: |_, _, kept| json!({"ObjectLockConfiguration": kept}),
        absent: Some(("ObjectLockConfigurationNotFoundError", "Object Lock configuration does not exist for this bucket")),
    },
    Part {
        name: "Ownership",
        operations: &["GetBucketOwnershipControls", "PutBucketOwnershipControls", "DeleteBucketOwnershipControls"],
        field: "OwnershipControls",
        accept: acl::accept_ownership,
        show: |_, _, kept| json!({"OwnershipControls": {"Rules": [{"ObjectOwnership": kept}]}}),
        absent: Some(("OwnershipControlsNotFoundError", "The bucket ownership controls were not found")),
    },
    Part {
        name: "Payment",
        operations: &["GetBucketRequestPayment", "PutBucketRequestPayment"],
        field: "RequestPaymentConfiguration",
        ..PLAIN
    },
    Part {
        name: "Policy",
        operations: &["GetBucketPolicy", "PutBucketPolicy", "DeleteBucketPolicy"],
        field: "Policy",
        accept: policy::accept,
        show: policy::show,
        absent: NO_POLICY,
    },
    Part {
        name: "Policy",
        operations: &["GetBucketPolicyStatus"],
        show: |_, _, kept| json!({"PolicyStatus": {"IsPublic": policy::is_public(&kept)}}),
        absent: NO_POLICY,
        ..PLAIN
    },
    Part {
        name: "PublicAccessBlock",
        operations: &["GetPublicAccessBlock", "PutPublicAccessBlock", "DeletePublicAccessBlock"],
        field: "PublicAccessBlockConfiguration",
        accept: |put| Ok(access_block(|flag| put.sent[flag] == true)),
        show: |_, _, kept| json!({"PublicAccessBlockConfiguration": kept}),
        absent: Some(("NoSuchPublicAccessBlockConfiguration", "The public access block configuration was not found")),
    },
    Part {
        name: "Replication",
        operations: &["GetBucketReplication", "PutBucketReplication", "DeleteBucketReplication"],
        field: "ReplicationConfiguration",
        accept: rules::replication,
        show: |_, _, kept| json!({"ReplicationConfiguration": kept}),
        absent: Some(("ReplicationConfigurationNotFoundError", "The replication configuration was not found")),
    },
    Part {
        name: "Tags",
        operations: &["GetBucketTagging", "PutBucketTagging", "DeleteBucketTagging"],
        field: "Tagging",
        accept: |put| rules::tag_map(&put.sent["TagSet"]),
        show: |_, _, kept| json!({"TagSet": Tags::read(&kept).list()}),
        absent: Some(("NoSuchTagSet", "The TagSet does not exist")),
    },
    Part {
        name: "Versioning",
        operations: &["GetBucketVersioning", "PutBucketVersioning"],
        field: "VersioningConfiguration",
        accept: rules::versioning,
        ..PLAIN
    },
    Part {
        name: "Website",
        operations: &["GetBucketWebsite", "PutBucketWebsite", "DeleteBucketWebsite"],
        field: "WebsiteConfiguration",
        accept: rules::website,
        absent: Some(("NoSuchWebsiteConfiguration", "The specified bucket does not have a website configuration")),
        ..PLAIN
    },
];
const NO_POLICY: Option<(&str, &str)> =
    Some(("NoSuchBucketPolicy", "The bucket policy does not exist"));

pub fn operations() -> impl Iterator<Item = Operation> {
    let names = PARTS.iter().flat_map(|part| part.operations);
    names.map(|&name| match name {
        _ if name.starts_with("Get") => read(name, get),
        _ if name.starts_with("Put") => write(name, put),
        _ => write(name, delete),
    })
}

pub fn is_write(operation: &str) -> bool {
    (PARTS.iter()).any(|part| part.operations[1..].contains(&operation))
}

/// The request's bucket, unless it is too new for this call to have heard of it.
pub fn known_bucket<'a>(world: &'a mut World, input: &Input) -> ApiResult<&'a mut Bucket> {
    let horizon = world.now.after(-world.settings.number(&CREATE_LAG));
    let bucket = bucket(world, input)?;
    match bucket.created > horizon {
        true => Err(no_bucket()),
        false => Ok(bucket),
    }
}

/// A part as a read finds it, which may be as it was before the last writes.
pub fn seen(world: &mut World, input: &Input, name: &str) -> ApiResult<Value> {
    let lag = world.settings.number(&SETTING_LAG);
    let share = world.settings.count(&READ_LAG_PERCENT);
    let is_stale = lag > 0.0 && world.ids.rng().usize(..100) < share;
    let time = world.now.after(if is_stale { -lag } else { 0.0 });
    Ok(known_bucket(world, input)?.configuration.as_of(time)[name].clone())
}

fn get(world: &mut World, input: &Input) -> ApiResult<Value> {
    let part = part_of(input)?;
    match (seen(world, input, part.name)?, part.absent) {
        (Value::Null, Some((code, message))) => Err(ApiError::new(404, code, message)),
        (kept, _) => {
            let bucket = &world.s3.buckets[input.text("Bucket")];
            Ok((part.show)(world, bucket, kept))
        }
    }
}

fn put(world: &mut World, input: &Input) -> ApiResult<Value> {
    let (part, now) = (part_of(input)?, world.now);
    known_bucket(world, input)?;
    let kept = (part.accept)(Put {
        world,
        bucket: &world.s3.buckets[input.text("Bucket")],
        input,
        sent: input[part.field].clone(),
    })?;
    let reply = json!({lifecycle::MINIMUM_SIZE: kept[lifecycle::MINIMUM_SIZE]});
    (bucket(world, input)?.configuration).set(part.name, kept, now);
    Ok(reply)
}

/// Only encryption goes back to what a new bucket has.
fn delete(world: &mut World, input: &Input) -> ApiResult<Value> {
    let (part, now) = (part_of(input)?, world.now);
    let left = json!((part.name == "Encryption").then(default_encryption));
    (known_bucket(world, input)?.configuration).set(part.name, left, now);
    Ok(Value::Null)
}

fn part_of(input: &Input) -> ApiResult<&'static Part> {
    let part = (PARTS.iter()).find(|part| part.operations.contains(&input.operation));
    part.ok_or_else(|| ApiError::not_simulated(input.operation))
}

fn access_block(is_on: impl Fn(&str) -> bool) -> Value {
    let flags = "BlockPublicAcls IgnorePublicAcls BlockPublicPolicy RestrictPublicBuckets";
    flags.split(' ').map(|flag| (flag, is_on(flag))).collect()
}

fn default_encryption() -> Value {
    json!({"Rules": [{
        "ApplyServerSideEncryptionByDefault": {"SSEAlgorithm": "AES256"},
        "BucketKeyEnabled": false,
        "BlockedEncryptionTypes": {"EncryptionType": ["SSE-C"]},
    }]})
}

impl Configuration {
    pub fn initial(ownership: &str, grants: Value, tags: Value) -> Self {
        let current = json!({
            "Acl": grants,
            "Encryption": default_encryption(),
            "Ownership": ownership,
            "Payment": {"Payer": "BucketOwner"},
            "PublicAccessBlock": access_block(|_| true),
            "Tags": tags,
        });
        let earlier = VecDeque::new();
        Self { current, earlier }
    }

    /// For a bucket that is being made.
    pub fn enable_object_lock(&mut self) {
        self.current["ObjectLock"] = json!({"ObjectLockEnabled": "Enabled"});
        self.current["Versioning"] = json!({"Status": "Enabled"});
    }

    pub fn set(&mut self, name: &str, kept: Value, now: Time) {
        if self.earlier.len() == MAX_EARLIER {
            self.earlier.pop_front();
        }
        self.earlier.push_back((now, self.current.clone()));
        self.current[name] = kept;
    }

    /// Every part, as it was at a time.
    pub fn as_of(&self, time: Time) -> &Value {
        let later_write = self.earlier.iter().find(|(written, _)| *written > time);
        later_write.map_or(&self.current, |(_, before)| before)
    }

    pub fn all(&self) -> &Value {
        &self.current
    }
}

impl Index<&str> for Configuration {
    type Output = Value;

    fn index(&self, name: &str) -> &Value {
        &self.current[name]
    }
}
