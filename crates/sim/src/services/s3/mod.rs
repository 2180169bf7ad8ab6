//! S3: buckets with their settings, objects, and what CloudFront gets from them.

mod acl;
mod buckets;
mod configuration;
mod content;
mod lifecycle;
mod listing;
mod multipart;
mod needs;
mod objects;
mod policy;
mod rules;
mod serving;
mod settings;
mod subresources;
mod versions;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use configuration::Configuration;
use serde_json::{Value, json};
use versions::{Contents, Object};

pub use needs::need;
pub use serving::{Endpoint, Fetch, Reader, serve};

use crate::api::{Caller, Request};
use crate::clock::Time;
use crate::error::{ApiError, ApiResult};
use crate::protocol::{Dialect, Flaw, FlawKind, Input, merge, one_or_many};
use crate::services::{Dump, Exclusive, Need, Operation, Passing, Service, World};
use crate::settings::Setting;
use crate::tags::Tags;

/// Fields that S3 has, and that would be dropped here.
const NOT_SIMULATED: &str = "IfMatchInitiatedTime IfMatchLastModifiedTime IfMatchSize IfModifiedSince \
    IfUnmodifiedSince OptionalObjectAttributes \
    ResponseCacheControl ResponseContentDisposition ResponseContentEncoding ResponseContentLanguage \
    ResponseContentType ResponseExpires SSECustomerAlgorithm SSECustomerKey SSECustomerKeyMD5 \
    SSEKMSEncryptionContext WriteOffsetBytes";
const ABORTED: &str = "A conflicting conditional operation is currently in progress against this resource. Please try again.";

pub struct S3;

impl Service for S3 {
    fn name(&self) -> &'static str {
        "s3"
    }

    fn operations(&self) -> Vec<Operation> {
        let fixed = [
            buckets::OPERATIONS,
            listing::OPERATIONS,
            multipart::OPERATIONS,
            objects::OPERATIONS,
            subresources::OPERATIONS,
        ];
        (fixed
            .concat()
            .into_iter()
            .chain(configuration::operations()))
        .collect()
    }

    fn settings(&self) -> &'static [&'static Setting] {
        settings::SETTINGS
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
        &[
            Passing {
                name: "upload_idle",
                operations: &["PutObject", "UploadPart"],
                error: (400, "RequestTimeout"),
                message: "Your socket connection to the server was not read from or written to within the timeout period.",
            },
            Passing {
                name: "bucket_busy",
                operations: &[
                    "CreateBucket",
                    "DeleteBucket",
                    "DeleteBucketPolicy",
                    "DeletePublicAccessBlock",
                    "PutBucketEncryption",
                    "PutBucketPolicy",
                    "PutBucketVersioning",
                    "PutPublicAccessBlock",
                ],
                error: (409, "OperationAborted"),
                message: ABORTED,
            },
        ]
    }

    fn dump(&self, world: &World, dump: &mut Dump) {
        for bucket in world.s3.buckets.values() {
            let (arn, mut fields) = (bucket.arn(), bucket.configuration.all().clone());
            let plain = json!({"Region": bucket.owner.region, "Versioning": bucket.versioning()});
            merge(&mut fields, plain);
            dump.add("s3_bucket", &arn, fields);
            for (key, history) in bucket.contents.from("") {
                let Some(object) = history.newest().filter(|it| !it.delete_marker) else {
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

    fn check(&self, world: &World, input: &Input) -> ApiResult<()> {
        buckets::check_upload(world, input)?;
        if input.text("BucketNamespace") != "global" {
            input.refuse(&["BucketNamespace"])?;
        }
        input.refuse(&Vec::from_iter(NOT_SIMULATED.split(' ')))
    }

    fn exclusive(&self, world: &World, input: &Input) -> Option<Exclusive> {
        one_write_at_a_time(world, input).filter(|_| configuration::is_write(input.operation))
    }
}

#[derive(Clone, Default)]
pub struct State {
    /// By name.
    buckets: BTreeMap<String, Bucket>,
    /// When each name was last given up, and by whom.
    deleted: BTreeMap<String, (Time, Caller)>,
}

/// The account and region of a bucket, if there is one of that name.
pub fn owner<'a>(world: &'a World, bucket: &str) -> Option<&'a Caller> {
    Some(&world.s3.buckets.get(bucket)?.owner)
}

/// Whether a bucket's ownership controls leave ACLs on; nothing if there is no such bucket.
pub fn takes_acls(world: &World, bucket: &str) -> Option<bool> {
    world.s3.buckets.get(bucket).map(Bucket::takes_acls)
}

/// Adds a canonical user to a bucket's ACL, unless it is there.
pub fn grant_full_control(world: &mut World, bucket: &str, canonical_id: &str) {
    let Some(bucket) = world.s3.buckets.get_mut(bucket) else {
        return;
    };
    let (grant, grants) = (
        acl::full_control(canonical_id),
        one_or_many(&bucket.configuration["Acl"]),
    );
    if !grants.contains(&grant) {
        let grants = [grants, &[grant]].concat();
        bucket.configuration.set("Acl", grants.into(), world.now);
    }
}

/// A bucket's policy as it was written, if it has one.
pub fn policy<'a>(world: &'a World, bucket: &str) -> Option<&'a Value> {
    Some(&world.s3.buckets.get(bucket)?.configuration["Policy"]).filter(|it| !it.is_null())
}

/// Replaces a bucket's policy unchecked, for a service of AWS that edits it.
pub fn set_policy(world: &mut World, bucket: &str, policy: Value) {
    if let Some(bucket) = world.s3.buckets.get_mut(bucket) {
        bucket.configuration.set("Policy", policy, world.now);
    }
}

/// The tags of the request's bucket.
pub fn tags(world: &mut World, input: &Input) -> ApiResult<Tags> {
    Ok(Tags::read(&configuration::seen(world, input, "Tags")?))
}

/// Adds the request's `Tags` to its bucket's, and removes its `TagKeys`.
pub fn change_tags(world: &mut World, input: &Input) -> ApiResult<()> {
    let now = world.now;
    let kept = &mut configuration::known_bucket(world, input)?.configuration;
    let tags = Tags::read(&kept["Tags"]).with(&rules::tag_map(&input["Tags"])?);
    let mut tags = tags.map_err(rules::invalid_tag)?;
    tags.remove(input.strings("TagKeys"));
    kept.set("Tags", json!(tags.if_any()), now);
    Ok(())
}

/// Writes to the settings of one bucket collide, even if each is to another setting.
pub fn one_write_at_a_time(world: &World, input: &Input) -> Option<Exclusive> {
    let window = world.settings.count(&settings::WRITE_OVERLAP_MS) as u64;
    let bucket = world.s3.buckets.get(input.text("Bucket"))?;
    (window > 0).then(|| Exclusive {
        arn: bucket.arn(),
        duration: Duration::from_millis(window),
        refusal: aborted(),
    })
}

/// An object's content and version, for another service of the same region.
pub fn fetch(
    world: &World,
    caller: &Caller,
    bucket: &str,
    key: &str,
    version: Option<&str>,
) -> ApiResult<(Bytes, Option<String>)> {
    let bucket = world.s3.buckets.get(bucket).ok_or_else(no_bucket)?;
    if bucket.owner.region != caller.region {
        return Err(buckets::redirect(&bucket.owner.region));
    }
    let object = bucket.contents.get(key, version)?;
    Ok((object.content.clone(), object.version.clone()))
}

#[derive(Clone)]
struct Bucket {
    name: String,
    owner: Caller,
    created: Time,
    configuration: Configuration,
    /// Shared, since the world is copied whole when reads lag.
    contents: Arc<Contents>,
    uploads: BTreeMap<String, multipart::Upload>,
}

impl Bucket {
    fn arn(&self) -> String {
        format!("arn:{}:s3:::{}", self.owner.partition(), self.name)
    }

    /// `Enabled` or `Suspended`, once it has been set.
    fn versioning(&self) -> Option<&str> {
        self.configuration["Versioning"]["Status"].as_str()
    }

    fn encryption(&self) -> &Value {
        &self.configuration["Encryption"]["Rules"][0]
    }

    fn takes_acls(&self) -> bool {
        self.configuration["Ownership"] != acl::ENFORCED
    }

    /// For a write that makes something public, which this flag of the access block forbids.
    fn check_unblocked(&self, world: &World, flag: &str, input: &Input) -> ApiResult<()> {
        let lag = world.settings.number(&settings::ACCESS_BLOCK_LAG);
        let views = [world.now, world.now.after(-lag)].map(|it| self.configuration.as_of(it));
        if views.iter().all(|it| it["PublicAccessBlock"][flag] != true) {
            return Ok(());
        }
        let what = if flag == "BlockPublicAcls" {
            "ACLs"
        } else {
            "policies"
        };
        let message = format!(
            "User: arn:{}:iam::{}:root is not authorized to perform: s3:{} on resource: \"{}\" because public {what} are blocked by the {flag} block public access setting.",
            self.owner.partition(),
            self.owner.account,
            input.operation,
            self.arn(),
        );
        Err(ApiError::new(403, "AccessDenied", message))
    }
}

fn bucket<'a>(world: &'a mut World, input: &Input) -> ApiResult<&'a mut Bucket> {
    let bucket = (world.s3.buckets.get_mut(input.text("Bucket"))).ok_or_else(no_bucket)?;
    let account = bucket.owner.account.as_str();
    match account == input.caller.account && input.selects("ExpectedBucketOwner", &account.into()) {
        true => Ok(bucket),
        false => Err(denied()),
    }
}

fn object<'a>(world: &'a mut World, input: &Input) -> ApiResult<&'a Object> {
    (bucket(world, input)?.contents).get(input.text("Key"), input.optional("VersionId"))
}

fn object_mut<'a>(world: &'a mut World, input: &Input) -> ApiResult<&'a mut Object> {
    let contents = Arc::make_mut(&mut bucket(world, input)?.contents);
    contents.get_mut(input.text("Key"), input.optional("VersionId"))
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

fn invalid(message: impl Into<String>) -> ApiError {
    ApiError::new(400, "InvalidArgument", message)
}

fn denied() -> ApiError {
    ApiError::new(403, "AccessDenied", "Access Denied")
}

fn aborted() -> ApiError {
    ApiError::new(409, "OperationAborted", ABORTED)
}
