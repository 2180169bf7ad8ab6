//! Making, finding and deleting buckets.

use std::collections::BTreeMap;
use std::net::Ipv4Addr;
use std::sync::Arc;

use serde_json::{Value, json};

use super::configuration::{self, Configuration};
use super::settings::{NAME_HELD, NAME_HELD_ELSEWHERE};
use super::{Bucket, aborted, acl, bucket, rules};
use crate::api::Caller;
use crate::error::{ApiError, ApiResult};
use crate::protocol::{Input, Output, Paging, Xml, one_or_many};
use crate::services::{Handler, Operation, World, read, write};

/// The region of the global endpoint, which has no location constraint.
pub const FIRST_REGION: &str = "us-east-1";
/// The regions that opened before March 2019. No other region's endpoint leads to a newer one.
const OLD_REGIONS: &str = "ap-northeast-1 ap-northeast-2 ap-northeast-3 ap-south-1 ap-southeast-1 \
    ap-southeast-2 ca-central-1 eu-central-1 eu-north-1 eu-west-1 eu-west-2 eu-west-3 sa-east-1 \
    us-east-1 us-east-2 us-west-1 us-west-2";
const PAGING: Paging = Paging {
    marker: "ContinuationToken",
    limit: "MaxBuckets",
    most: 10_000,
    bad_marker: "InvalidArgument",
};

pub const OPERATIONS: &[Operation] = &[
    write("CreateBucket", create),
    read("ListBuckets", list),
    read("HeadBucket", |world, input| {
        let bucket = configuration::known_bucket(world, input)?;
        let region = &bucket.owner.region;
        Ok(json!({"BucketRegion": region, "BucketArn": bucket.arn(), "AccessPointAlias": false}))
    }),
    Operation::read("GetBucketLocation", Handler::Whole(location)),
    write("DeleteBucket", delete),
];

fn create(world: &mut World, input: &Input) -> ApiResult<Value> {
    let (name, now) = (input.text("Bucket"), world.now);
    check_name(name)?;
    let wanted = &input["CreateBucketConfiguration"];
    if !(wanted["Location"].is_null() && wanted["Bucket"].is_null()) {
        return Err(ApiError::not_simulated("directory buckets"));
    }
    let owner = Caller {
        region: region(input)?.into(),
        ..input.caller.clone()
    };
    let tags = rules::tag_map(&wanted["Tags"])?;
    let grants = acl::requested(input, &owner.account)?;
    let ownership = input.optional("ObjectOwnership");
    let mut bucket = Bucket {
        name: name.into(),
        created: now,
        configuration: Configuration::initial(ownership.unwrap_or(acl::ENFORCED), grants, tags),
        contents: Arc::default(),
        uploads: BTreeMap::new(),
        owner,
    };
    acl::check_new(&bucket)?;
    if input.flag("ObjectLockEnabledForBucket") {
        bucket.configuration.enable_object_lock();
    }
    let reply = json!({"Location": format!("/{name}"), "BucketArn": bucket.arn()});
    let Some(existing) = world.s3.buckets.get_mut(name) else {
        check_released(world, &bucket)?;
        world.s3.buckets.insert(name.into(), bucket);
        return Ok(reply);
    };
    if existing.owner.account != bucket.owner.account {
        let message = "The requested bucket name is not available. The bucket namespace is shared by all users of the system. Please select a different name and try again.";
        return Err(ApiError::new(409, "BucketAlreadyExists", message));
    }
    let is_repeatable = [&existing.owner, &bucket.owner].map(|it| it.region == FIRST_REGION);
    if is_repeatable != [true; 2] || !one_or_many(&wanted["Tags"]).is_empty() {
        let message =
            "Your previous request to create the named bucket succeeded and you already own it.";
        return Err(ApiError::new(409, "BucketAlreadyOwnedByYou", message));
    }
    let grants = bucket.configuration["Acl"].clone();
    existing.configuration.set("Acl", grants, now);
    Ok(reply)
}

fn check_name(name: &str) -> ApiResult<()> {
    let allowed = |byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'.' | b'-');
    let is_valid = (3..=63).contains(&name.len())
        && name.bytes().all(allowed)
        && name.trim_matches(['.', '-']) == name
        && !name.contains("..")
        && name.parse::<Ipv4Addr>().is_err();
    let message = "The specified bucket is not valid.";
    match is_valid {
        true => Ok(()),
        false => Err(ApiError::new(400, "InvalidBucketName", message)),
    }
}

/// The global endpoint makes buckets anywhere; any other, only in its own region.
fn region(input: &Input) -> ApiResult<&str> {
    let constraint = input["CreateBucketConfiguration"]["LocationConstraint"].as_str();
    let constraint = constraint.filter(|it| !it.is_empty());
    let constraint = constraint.map(|it| if it == "EU" { "eu-west-1" } else { it });
    match (input.caller.region.as_str(), constraint) {
        (FIRST_REGION, None) => Ok(FIRST_REGION),
        (FIRST_REGION, Some(wanted)) if wanted == FIRST_REGION || !wanted.contains('-') => {
            let message = "The specified location-constraint is not valid";
            Err(ApiError::new(400, "InvalidLocationConstraint", message))
        }
        (own, Some(wanted)) if own == FIRST_REGION || own == wanted => Ok(wanted),
        (_, wanted) => Err(illegal_location(wanted.unwrap_or("unspecified"))),
    }
}

fn illegal_location(region: &str) -> ApiError {
    let message = format!(
        "The {region} location constraint is incompatible for the region specific endpoint this request was sent to."
    );
    ApiError::new(400, "IllegalLocationConstraintException", message)
}

pub fn is_opt_in(region: &str) -> bool {
    !OLD_REGIONS.split(' ').any(|it| it == region)
}

/// An upload must go to its bucket's region.
pub fn check_upload(world: &World, input: &Input) -> ApiResult<()> {
    let is_upload = ["PutObject", "CreateMultipartUpload"].contains(&input.operation);
    let region = super::owner(world, input.text("Bucket")).map(|owner| owner.region.as_str());
    match region.filter(|region| is_upload && *region != input.caller.region) {
        Some(region) if is_opt_in(region) => Err(illegal_location(region)),
        Some(region) => Err(redirect(region)),
        None => Ok(()),
    }
}

pub fn redirect(region: &str) -> ApiError {
    let message = format!(
        "The bucket is in this region: {region}. Please use this region to retry the request"
    );
    ApiError::new(301, "PermanentRedirect", message)
}

fn check_released(world: &World, new: &Bucket) -> ApiResult<()> {
    let Some((deleted, last)) = world.s3.deleted.get(&new.name) else {
        return Ok(());
    };
    let held = match (&last.account, &last.region) == (&new.owner.account, &new.owner.region) {
        true => &NAME_HELD,
        false => &NAME_HELD_ELSEWHERE,
    };
    match world.now.since(*deleted) < world.settings.number(held) {
        true => Err(aborted()),
        false => Ok(()),
    }
}

/// The one reply whose root holds text.
fn location(world: &mut World, input: &Input) -> ApiResult<Output> {
    let region = (bucket(world, input)?.owner.region).replace(FIRST_REGION, "");
    Ok(Output::document(Xml::leaf("LocationConstraint", region)))
}

fn list(world: &mut World, input: &Input) -> ApiResult<Value> {
    let account = &input.caller.account;
    let wanted = world.s3.buckets.values().filter(|it| {
        it.owner.account == *account
            && it.name.starts_with(input.text("Prefix"))
            && input.selects("BucketRegion", &it.owner.region.as_str().into())
    });
    let summaries = wanted.map(|it| {
        let summary = json!({
            "Name": it.name,
            "CreationDate": it.created,
            "BucketRegion": it.owner.region,
            "BucketArn": it.arn(),
        });
        (it.name.clone(), summary)
    });
    let page = input.page(&PAGING, summaries)?;
    Ok(json!({
        "Buckets": page.items,
        "ContinuationToken": page.next,
        "Owner": acl::owner(account),
        "Prefix": input["Prefix"],
    }))
}

fn delete(world: &mut World, input: &Input) -> ApiResult<Value> {
    let bucket = bucket(world, input)?;
    if !bucket.contents.is_empty() {
        let more = match bucket.versioning() {
            Some(_) => ". You must delete all versions in the bucket.",
            None => "",
        };
        let message = format!("The bucket you tried to delete is not empty{more}");
        return Err(ApiError::new(409, "BucketNotEmpty", message));
    }
    let (name, owner) = (bucket.name.clone(), bucket.owner.clone());
    world.s3.buckets.remove(&name);
    world.s3.deleted.insert(name, (world.now, owner));
    Ok(Value::Null)
}
