//! ACLs, and the ownership controls and access block that limit them.

use serde_json::{Value, json};

use super::configuration::Put;
use super::settings::PRIVATE_UPLOADS;
use super::{Bucket, bucket, invalid, malformed};
use crate::error::{ApiError, ApiResult};
use crate::ids::sha256;
use crate::protocol::{Input, one_or_many};
use crate::services::World;

/// The ownership that turns ACLs off.
pub const ENFORCED: &str = "BucketOwnerEnforced";
const GROUPS: &str = "http://acs.amazonaws.com/groups/";
pub const EVERYONE: &str = "global/AllUsers";
pub const ANY_ACCOUNT: &str = "global/AuthenticatedUsers";
const LOG_DELIVERY: &str = "s3/LogDelivery";
/// The request's field for each permission.
pub const GRANT_FIELDS: [(&str, &str); 5] = [
    ("GrantFullControl", "FULL_CONTROL"),
    ("GrantRead", "READ"),
    ("GrantReadACP", "READ_ACP"),
    ("GrantWrite", "WRITE"),
    ("GrantWriteACP", "WRITE_ACP"),
];

pub fn canonical_id(account: &str) -> String {
    hex::encode(sha256(account.as_bytes()))
}

pub fn owner(account: &str) -> Value {
    json!({"ID": canonical_id(account)})
}

pub fn full_control(canonical_id: &str) -> Value {
    json!({"Grantee": {"Type": "CanonicalUser", "ID": canonical_id}, "Permission": "FULL_CONTROL"})
}

/// The grants that a canned ACL stands for.
pub fn canned(name: &str, account: &str) -> Value {
    let to_groups: &[_] = match name {
        "authenticated-read" => &[(ANY_ACCOUNT, "READ")],
        "log-delivery-write" => &[(LOG_DELIVERY, "WRITE"), (LOG_DELIVERY, "READ_ACP")],
        "public-read" => &[(EVERYONE, "READ")],
        "public-read-write" => &[(EVERYONE, "READ"), (EVERYONE, "WRITE")],
        _ => &[],
    };
    let others = to_groups.iter().map(|(group, permission)| {
        let uri = format!("{GROUPS}{group}");
        json!({"Grantee": {"Type": "Group", "URI": uri}, "Permission": permission})
    });
    let own = full_control(&canonical_id(account));
    [own].into_iter().chain(others).collect()
}

/// The grants of a request for a bucket, in whichever of the three ways it gives them.
pub fn requested(input: &Input, account: &str) -> ApiResult<Value> {
    let listed = in_headers(input)?;
    let document = &input["AccessControlPolicy"];
    let grants = match (input.optional("ACL"), &listed[..], document.is_null()) {
        (name, [], true) => return named(name.unwrap_or("private"), account),
        (None, _, true) => &listed[..],
        (None, [], false) if document["Owner"]["ID"] == canonical_id(account) => {
            one_or_many(&document["Grants"])
        }
        (None, [], false) => return Err(invalid("Invalid id")),
        _ => {
            let message = "Specifying both Canned ACLs and Header Grants is not allowed";
            return Err(ApiError::new(400, "InvalidRequest", message));
        }
    };
    grants.iter().map(checked).collect()
}

pub fn accept(put: Put) -> ApiResult<Value> {
    let mut ways = GRANT_FIELDS.iter().map(|(field, _)| *field);
    if !(put.input.has("ACL")
        || put.input.has("AccessControlPolicy")
        || ways.any(|it| put.input.has(it)))
    {
        let message = "Your request was missing a required header";
        return Err(ApiError::new(400, "MissingSecurityHeader", message));
    }
    let grants = requested(put.input, &put.bucket.owner.account)?;
    if !put.bucket.takes_acls() {
        return Err(unsupported());
    }
    if is_public(&grants) {
        (put.bucket).check_unblocked(put.world, "BlockPublicAcls", put.input)?;
    }
    Ok(grants)
}

pub fn accept_ownership(put: Put) -> ApiResult<Value> {
    let [rule] = one_or_many(&put.sent["Rules"]) else {
        return Err(malformed("there must be one rule"));
    };
    match rule["ObjectOwnership"] == ENFORCED && grants_to_others(put.bucket) {
        true => Err(conflict_with_ownership()),
        false => Ok(rule["ObjectOwnership"].clone()),
    }
}

/// For a bucket that is being made, whose access block is always on.
pub fn check_new(bucket: &Bucket) -> ApiResult<()> {
    if !bucket.takes_acls() && grants_to_others(bucket) {
        return Err(conflict_with_ownership());
    }
    let message = "Bucket cannot have public ACLs set with BlockPublicAccess enabled";
    match is_public(&bucket.configuration["Acl"]) {
        true => Err(ApiError::new(
            400,
            "InvalidBucketAclWithBlockPublicAccessError",
            message,
        )),
        false => Ok(()),
    }
}

/// The canned ACL that a request gives an object, if its bucket allows that.
pub fn for_object(world: &mut World, input: &Input) -> ApiResult<String> {
    input.refuse(&GRANT_FIELDS.map(|(field, _)| field))?;
    bucket(world, input)?;
    let bucket = &world.s3.buckets[input.text("Bucket")];
    let Some(name) = input.optional("ACL") else {
        return Ok("private".into());
    };
    let is_harmless = name == "bucket-owner-full-control"
        || (name == "private"
            && input.operation != "PutObjectAcl"
            && world.settings.text(&PRIVATE_UPLOADS) == "allowed");
    if !(is_harmless || bucket.takes_acls()) {
        return Err(unsupported());
    }
    if is_public(&canned(name, &bucket.owner.account)) {
        bucket.check_unblocked(world, "BlockPublicAcls", input)?;
    }
    Ok(name.into())
}

fn named(name: &str, account: &str) -> ApiResult<Value> {
    let known = "private public-read public-read-write authenticated-read log-delivery-write \
        aws-exec-read bucket-owner-read bucket-owner-full-control";
    match known.split(' ').any(|it| it == name) {
        true => Ok(canned(name, account)),
        false => Err(invalid(format!("There is no canned ACL {name}"))),
    }
}

/// Each header is a list such as `id="1a2b", uri="http://..."`.
fn in_headers(input: &Input) -> ApiResult<Vec<Value>> {
    let mut grants = Vec::new();
    for (field, permission) in GRANT_FIELDS {
        for item in input.strings(field).flat_map(|list| list.split(',')) {
            let (kind, name) = item.trim().split_once('=').unwrap_or_default();
            let grantee = match (kind, name.trim_matches('"')) {
                ("id", id) => json!({"Type": "CanonicalUser", "ID": id}),
                ("uri", uri) => json!({"Type": "Group", "URI": uri}),
                _ => return Err(invalid("Argument format not recognized")),
            };
            grants.push(json!({"Grantee": grantee, "Permission": permission}));
        }
    }
    Ok(grants)
}

/// The grant as S3 keeps it, without a display name.
fn checked(grant: &Value) -> ApiResult<Value> {
    let (grantee, permission) = (&grant["Grantee"], &grant["Permission"]);
    let is_id = |id: &str| matches!(id.len(), 64 | 96) && hex::decode(id).is_ok();
    let grantee = match (
        grantee["Type"].as_str(),
        grantee["ID"].as_str(),
        group(grant),
    ) {
        _ if permission.is_null() => return Err(malformed("a grant has no Permission")),
        (Some("CanonicalUser"), Some(id), _) if is_id(id) => {
            json!({"Type": "CanonicalUser", "ID": id})
        }
        (Some("CanonicalUser"), ..) => return Err(invalid("Invalid id")),
        (Some("Group"), _, Some(EVERYONE | ANY_ACCOUNT | LOG_DELIVERY)) => {
            json!({"Type": "Group", "URI": grantee["URI"]})
        }
        (Some("Group"), ..) => return Err(invalid("Invalid group uri")),
        _ => {
            let message = "The e-mail address you provided does not match any account on record.";
            return Err(ApiError::new(
                400,
                "UnresolvableGrantByEmailAddress",
                message,
            ));
        }
    };
    Ok(json!({"Grantee": grantee, "Permission": permission}))
}

pub fn group(grant: &Value) -> Option<&str> {
    grant["Grantee"]["URI"].as_str()?.strip_prefix(GROUPS)
}

fn is_public(grants: &Value) -> bool {
    (one_or_many(grants).iter()).any(|it| matches!(group(it), Some(EVERYONE | ANY_ACCOUNT)))
}

fn grants_to_others(bucket: &Bucket) -> bool {
    let own = canonical_id(&bucket.owner.account);
    (one_or_many(&bucket.configuration["Acl"]).iter()).any(|it| it["Grantee"]["ID"] != own)
}

fn unsupported() -> ApiError {
    ApiError::new(
        400,
        "AccessControlListNotSupported",
        "The bucket does not allow ACLs",
    )
}

fn conflict_with_ownership() -> ApiError {
    let message = "Bucket cannot have ACLs set with ObjectOwnership's BucketOwnerEnforced setting";
    ApiError::new(400, "InvalidBucketAclWithObjectOwnership", message)
}
