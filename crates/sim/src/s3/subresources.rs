//! An object's tags, ACL and lock.

use serde_json::Value;

use super::{Bucket, Object, bucket, document, malformed, object, texts};
use crate::api::{Reply, Request, Service};
use crate::clock::Time;
use crate::error::{ApiError, ApiResult};
use crate::ids::sha256;
use crate::tags::Tags;
use crate::world::World;
use crate::xml::element;

const MAX_TAGS: usize = 10;
const LEGAL_HOLD: &str = "x-amz-object-lock-legal-hold";
const MODE: &str = "x-amz-object-lock-mode";
const RETAIN_UNTIL: &str = "x-amz-object-lock-retain-until-date";

/// Each canned ACL, and what it grants to groups.
const ACLS: [(&str, &[(&str, &str)]); 7] = [
    ("private", &[]),
    ("aws-exec-read", &[]),
    ("bucket-owner-read", &[]),
    ("bucket-owner-full-control", &[]),
    ("authenticated-read", &[("AuthenticatedUsers", "READ")]),
    ("public-read", &[("AllUsers", "READ")]),
    (
        "public-read-write",
        &[("AllUsers", "READ"), ("AllUsers", "WRITE")],
    ),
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

pub fn put_tags(world: &mut World, request: &Request) -> ApiResult<Reply> {
    let pairs = texts(request, "Key")?
        .into_iter()
        .zip(texts(request, "Value")?);
    object(world, request)?.tags = tags(&pairs.collect())?;
    Ok(Reply::new(200))
}

pub fn get_tags(world: &mut World, request: &Request) -> ApiResult<Reply> {
    let tags: String = (object(world, request)?.tags.0.iter())
        .map(|(key, value)| {
            format!(
                "<Tag>{}{}</Tag>",
                element("Key", key),
                element("Value", value)
            )
        })
        .collect();
    Ok(document("Tagging", &format!("<TagSet>{tags}</TagSet>")))
}

pub fn delete_tags(world: &mut World, request: &Request) -> ApiResult<Reply> {
    object(world, request)?.tags = Tags::default();
    Ok(Reply::new(204))
}

pub fn canned_acl(request: &Request) -> ApiResult<String> {
    let name = request.header("x-amz-acl").unwrap_or("private");
    match ACLS.iter().any(|(known, _)| *known == name) {
        true => Ok(name.into()),
        false => Err(ApiError::new(
            400,
            "InvalidArgument",
            format!("There is no canned ACL {name}"),
        )),
    }
}

pub fn put_acl(world: &mut World, request: &Request) -> ApiResult<Reply> {
    if !request.body.is_empty() {
        return Err(ApiError::not_simulated("ACLs other than the canned ones"));
    }
    object(world, request)?.acl = canned_acl(request)?;
    Ok(Reply::new(200))
}

pub fn get_acl(world: &mut World, request: &Request) -> ApiResult<Reply> {
    let grant = |kind: &str, who: &str, permission: &str| {
        format!(
            "<Grant><Grantee xmlns:xsi=\"http://www.w3.org/2001/XMLSchema-instance\" xsi:type=\"{kind}\">\
             {who}</Grantee><Permission>{permission}</Permission></Grant>"
        )
    };
    let acl = &object(world, request)?.acl;
    let owner = element(
        "ID",
        &hex::encode(sha256(request.caller.account.as_bytes())),
    );
    let mut grants = grant("CanonicalUser", &owner, "FULL_CONTROL");
    for (group, permission) in ACLS
        .iter()
        .filter(|(name, _)| name == acl)
        .flat_map(|(_, it)| *it)
    {
        let uri = element(
            "URI",
            &format!("http://acs.amazonaws.com/groups/global/{group}"),
        );
        grants += &grant("Group", &uri, permission);
    }
    let content = format!("<Owner>{owner}</Owner><AccessControlList>{grants}</AccessControlList>");
    Ok(document("AccessControlPolicy", &content))
}

pub fn put_legal_hold(world: &mut World, request: &Request) -> ApiResult<Reply> {
    check_lockable(bucket(world, request)?)?;
    let status = texts(request, "Status")?
        .pop()
        .ok_or_else(|| malformed("Status is missing"))?;
    object(world, request)?
        .headers
        .insert(LEGAL_HOLD.into(), status);
    Ok(Reply::new(200))
}

pub fn put_retention(world: &mut World, request: &Request) -> ApiResult<Reply> {
    check_lockable(bucket(world, request)?)?;
    let now = world.now;
    let object = object(world, request)?;
    let mut changed = object.clone();
    for (field, header) in [("Mode", MODE), ("RetainUntilDate", RETAIN_UNTIL)] {
        changed.headers.remove(header);
        changed.headers.extend(
            texts(request, field)?
                .pop()
                .map(|text| (header.into(), text)),
        );
    }
    if retained_until(&changed) < retained_until(object) {
        check_not_retained(object, request, now)?;
    }
    *object = changed;
    Ok(Reply::new(200))
}

pub fn check_lockable(bucket: &Bucket) -> ApiResult<()> {
    match bucket.object_lock {
        true => Ok(()),
        false => Err(ApiError::new(
            400,
            "InvalidRequest",
            "Bucket is missing Object Lock Configuration",
        )),
    }
}

pub fn check_unlocked(object: &Object, request: &Request, now: Time) -> ApiResult<()> {
    match object
        .headers
        .get(LEGAL_HOLD)
        .is_some_and(|status| status == "ON")
    {
        true => Err(locked()),
        false => check_not_retained(object, request, now),
    }
}

fn check_not_retained(object: &Object, request: &Request, now: Time) -> ApiResult<()> {
    let bypass = request.header("x-amz-bypass-governance-retention");
    let bypassed = bypass.is_some_and(|it| it.eq_ignore_ascii_case("true"))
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
    ApiError::denied(
        Service::S3,
        "Access Denied because object protected by object lock.",
    )
}
