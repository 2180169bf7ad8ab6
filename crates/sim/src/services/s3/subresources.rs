//! An object's tags, ACL and lock.

use serde_json::{Value, json};

use super::{Bucket, Object, acl, bucket, malformed, object, object_mut};
use crate::clock::Time;
use crate::error::{ApiError, ApiResult};
use crate::protocol::Input;
use crate::services::{Operation, World, read, write};
use crate::tags::Tags;

const MAX_TAGS: usize = 10;
const LEGAL_HOLD: &str = "x-amz-object-lock-legal-hold";
const MODE: &str = "x-amz-object-lock-mode";
const RETAIN_UNTIL: &str = "x-amz-object-lock-retain-until-date";

pub const OPERATIONS: &[Operation] = &[
    write("PutObjectTagging", |world, input| {
        object_mut(world, input)?.tags = tags(&input["Tagging"]["TagSet"])?;
        Ok(Value::Null)
    }),
    read("GetObjectTagging", |world, input| {
        Ok(json!({"TagSet": object(world, input)?.tags.list()}))
    }),
    write("DeleteObjectTagging", |world, input| {
        object_mut(world, input)?.tags = Tags::default();
        Ok(Value::Null)
    }),
    write("PutObjectAcl", put_acl),
    read("GetObjectAcl", get_acl),
    write("PutObjectLegalHold", put_legal_hold),
    write("PutObjectRetention", put_retention),
];

pub fn tags(pairs: &Value) -> ApiResult<Tags> {
    let invalid = |why: String| ApiError::new(400, "InvalidTag", why);
    let tags = Tags::default().with(pairs).map_err(invalid)?;
    match tags.0.len() > MAX_TAGS {
        true => Err(invalid(format!(
            "Object tags cannot be greater than {MAX_TAGS}"
        ))),
        false => Ok(tags),
    }
}

fn put_acl(world: &mut World, input: &Input) -> ApiResult<Value> {
    if input.has("AccessControlPolicy") {
        return Err(ApiError::not_simulated("ACLs other than the canned ones"));
    }
    object_mut(world, input)?.acl = acl::for_object(world, input)?;
    Ok(Value::Null)
}

/// An object's ACL is kept while its bucket takes none, and counts again afterwards.
fn get_acl(world: &mut World, input: &Input) -> ApiResult<Value> {
    let counts = bucket(world, input)?.takes_acls();
    let (own, account) = (&object(world, input)?.acl, &input.caller.account);
    let grants = acl::canned(if counts { own } else { "private" }, account);
    Ok(json!({"Owner": acl::owner(account), "Grants": grants}))
}

fn put_legal_hold(world: &mut World, input: &Input) -> ApiResult<Value> {
    check_lockable(bucket(world, input)?)?;
    let status = input["LegalHold"]["Status"]
        .as_str()
        .ok_or_else(|| malformed("Status is missing"))?;
    object_mut(world, input)?
        .headers
        .insert(LEGAL_HOLD.into(), status.into());
    Ok(Value::Null)
}

fn put_retention(world: &mut World, input: &Input) -> ApiResult<Value> {
    check_lockable(bucket(world, input)?)?;
    let now = world.now;
    let object = object_mut(world, input)?;
    let mut changed = object.clone();
    for (field, header) in [("Mode", MODE), ("RetainUntilDate", RETAIN_UNTIL)] {
        changed.headers.remove(header);
        changed.headers.extend(
            input["Retention"][field]
                .as_str()
                .map(|text| (header.into(), text.into())),
        );
    }
    check_retention(&changed, now)?;
    if retained_until(&changed) < retained_until(object) {
        check_not_retained(object, input, now)?;
    }
    *object = changed;
    Ok(Value::Null)
}

/// For an object whose retention has just been given.
pub fn check_retention(object: &Object, now: Time) -> ApiResult<()> {
    let problem = match (object.headers.get(MODE), retained_until(object)) {
        (Some(_), Some(until)) if until <= now => {
            "The retain until date must be in the future!".into()
        }
        (Some(_), None) | (None, Some(_)) => {
            format!("{RETAIN_UNTIL} and {MODE} must both be supplied")
        }
        _ => return Ok(()),
    };
    Err(ApiError::new(400, "InvalidArgument", problem))
}

/// Gives a new object the bucket's default retention, unless it has its own.
pub fn retain_by_default(bucket: &Bucket, object: &mut Object, now: Time) {
    let default = &bucket.configuration["ObjectLock"]["Rule"]["DefaultRetention"];
    let count = |unit: &str| default[unit].as_f64().unwrap_or_default();
    if let Some(mode) = default["Mode"].as_str()
        && !object.headers.contains_key(MODE)
    {
        let until = now.after((count("Days") + 365.0 * count("Years")) * 86_400.0);
        object.headers.insert(MODE.into(), mode.into());
        object.headers.insert(RETAIN_UNTIL.into(), until.iso());
    }
}

pub fn check_lockable(bucket: &Bucket) -> ApiResult<()> {
    match bucket.configuration["ObjectLock"].is_object() {
        true => Ok(()),
        false => Err(ApiError::new(
            400,
            "InvalidRequest",
            "Bucket is missing Object Lock Configuration",
        )),
    }
}

pub fn check_unlocked(object: &Object, input: &Input, now: Time) -> ApiResult<()> {
    match object
        .headers
        .get(LEGAL_HOLD)
        .is_some_and(|status| status == "ON")
    {
        true => Err(locked()),
        false => check_not_retained(object, input, now),
    }
}

fn check_not_retained(object: &Object, input: &Input, now: Time) -> ApiResult<()> {
    let bypassed = input.flag("BypassGovernanceRetention")
        && object
            .headers
            .get(MODE)
            .is_some_and(|mode| mode == "GOVERNANCE");
    match retained_until(object) > Some(now) && !bypassed {
        true => Err(locked()),
        false => Ok(()),
    }
}

fn retained_until(object: &Object) -> Option<Time> {
    Time::parse(object.headers.get(RETAIN_UNTIL)?)
}

fn locked() -> ApiError {
    ApiError::new(
        403,
        "AccessDenied",
        "Access Denied because object protected by object lock.",
    )
}
