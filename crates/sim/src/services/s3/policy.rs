//! Bucket policies: what S3 refuses, what it counts as public, and how it gives one back.

use serde_json::Value;

use super::configuration::Put;
use super::settings::{IDENTITY_PROPAGATION, IDENTITY_SPELLING, POLICY_REWRITES};
use super::{Bucket, acl};
use crate::error::{ApiError, ApiResult};
use crate::ids::sha256;
use crate::protocol::{one_or_many, strings};
use crate::services::cloudfront::object::Object;
use crate::services::cloudfront::origin_access::IDENTITY;
use crate::services::{World, iam};
use crate::wildcard::matches;

const MAX_SIZE: usize = 20_480;
const STATEMENT_FIELDS: &str =
    "Sid Effect Principal NotPrincipal Action NotAction Resource NotResource Condition";
/// The condition keys that can tie a statement to known callers.
const CONFINING: &str = "aws:principalaccount aws:principalarn aws:principalorgid \
    aws:principalorgpaths aws:sourceaccount aws:sourcearn aws:sourceip aws:sourceorgid \
    aws:sourceowner aws:sourcevpc aws:sourcevpce aws:userid s3:dataaccesspointaccount \
    s3:dataaccesspointarn";
const IDENTITY_USER: &str = "cloudfront:user/CloudFront Origin Access Identity ";

pub fn accept(put: Put) -> ApiResult<Value> {
    let text = put.sent.as_str().filter(|text| text.starts_with('{'));
    let policy: Value = (text.and_then(|text| serde_json::from_str(text).ok()))
        .ok_or_else(|| malformed("Policies must be valid JSON and the first byte must be '{'"))?;
    if policy.to_string().len() > MAX_SIZE {
        return Err(malformed(format!(
            "Normalized policy document exceeds the maximum allowed size of {MAX_SIZE} bytes"
        )));
    }
    check_fields(&policy, "Version Id Statement", &["Statement"])?;
    if strings(&policy["Version"]).any(|it| !matches!(it, "2008-10-17" | "2012-10-17")) {
        return Err(malformed("The policy must contain a valid version string"));
    }
    let statements = one_or_many(&policy["Statement"]);
    if statements.is_empty() {
        return Err(malformed("Could not parse the policy: Statement is empty!"));
    }
    for statement in statements {
        check_statement(statement, &put)?;
    }
    if is_public(&policy) {
        (put.bucket).check_unblocked(put.world, "BlockPublicPolicy", put.input)?;
    }
    Ok(policy)
}

/// Whether it allows anything to callers that it does not fix.
pub fn is_public(policy: &Value) -> bool {
    one_or_many(&policy["Statement"]).iter().any(|statement| {
        let is_open = !statement["NotPrincipal"].is_null()
            || principals(&statement["Principal"]).any(|(_, name)| name == "*");
        statement["Effect"] == "Allow" && is_open && !is_confined(&statement["Condition"])
    })
}

pub fn show(world: &World, bucket: &Bucket, mut policy: Value) -> Value {
    let rewrites = world.settings.text(&POLICY_REWRITES);
    if rewrites != "none" {
        let mut statements = one_or_many(&policy["Statement"]).to_vec();
        for statement in &mut statements {
            for field in ["Principal", "NotPrincipal"] {
                if statement[field].is_object() {
                    statement[field] = respelled(world, bucket, &statement[field]);
                }
            }
            tidy_lists(statement, rewrites == "all");
        }
        policy["Statement"] = statements.into();
    }
    serde_json::json!({"Policy": policy.to_string()})
}

/// The ARN by which a policy names an origin access identity, with spaces and with underscores.
pub fn identity_arns(bucket: &Bucket, id: &str) -> [String; 2] {
    let arn = format!("arn:{}:iam::{IDENTITY_USER}{id}", bucket.owner.partition());
    [arn.clone(), arn.replace(' ', "_")]
}

fn check_fields(object: &Value, known: &str, required: &[&str]) -> ApiResult<()> {
    let mut names = object.as_object().into_iter().flat_map(|it| it.keys());
    if let Some(name) = names.find(|name| !known.split(' ').any(|it| it == *name)) {
        return Err(malformed(format!("Unknown field {name}")));
    }
    let is_missing =
        |name: &&&str| object[name].is_null() && object[format!("Not{name}")].is_null();
    match required.iter().find(is_missing) {
        Some(name) => Err(malformed(format!("Missing required field {name}"))),
        None => Ok(()),
    }
}

fn check_statement(statement: &Value, put: &Put) -> ApiResult<()> {
    let required = ["Effect", "Principal", "Action", "Resource"];
    check_fields(statement, STATEMENT_FIELDS, &required)?;
    if !matches!(statement["Effect"].as_str(), Some("Allow" | "Deny")) {
        return Err(malformed(format!(
            "Invalid effect: {}",
            statement["Effect"]
        )));
    }
    let named = Vec::from_iter(
        ["Principal", "NotPrincipal"]
            .iter()
            .flat_map(|it| principals(&statement[it])),
    );
    if named.is_empty() {
        return Err(malformed(
            "Missing required field Principal cannot be empty!",
        ));
    }
    if !named.iter().all(|(kind, name)| is_known(put, kind, name)) {
        return Err(malformed("Invalid principal in policy"));
    }
    let either = |field: &str| {
        Vec::from_iter(strings(&statement[field]).chain(strings(&statement[format!("Not{field}")])))
    };
    let is_own = |action: &&str| *action == "*" || action.to_lowercase().starts_with("s3:");
    if either("Action").is_empty() || !either("Action").iter().all(is_own) {
        return Err(malformed("Policy has invalid action"));
    }
    let (arn, resources) = (put.bucket.arn(), either("Resource"));
    let is_here =
        |it: &&str| it.starts_with("arn:") && matches(it.split('/').next().unwrap_or(it), &arn);
    if resources.is_empty() || !resources.iter().all(is_here) {
        return Err(malformed("Policy has invalid resource"));
    }
    let applies = |action| resources.iter().any(|resource| can_apply(action, resource));
    match statement["Resource"].is_null() || strings(&statement["Action"]).all(applies) {
        true => Ok(()),
        false => Err(malformed(
            "Action does not apply to any resource(s) in statement",
        )),
    }
}

/// An action on objects needs a resource with a key, and one on the bucket needs one without.
fn can_apply(action: &str, resource: &str) -> bool {
    let (action, has_key) = (action.to_lowercase(), resource.contains('/'));
    match () {
        () if action.contains(['*', '?']) || (!has_key && resource.ends_with('*')) => true,
        () if action.contains("bucket") && !action.contains("bucketowner") => !has_key,
        () if action.contains("object") => has_key,
        () => true,
    }
}

/// Each principal's kind and name. A bare `*` has no kind.
fn principals(field: &Value) -> impl Iterator<Item = (&str, &str)> {
    let kinds = field.as_object().into_iter().flatten();
    let named =
        kinds.flat_map(|(kind, names)| strings(names).map(move |name| (kind.as_str(), name)));
    named.chain(field.as_str().map(|name| ("", name)))
}

/// Users, and other accounts' roles, are not simulated and so are taken on trust.
fn is_known(put: &Put, kind: &str, name: &str) -> bool {
    let world = put.world;
    let horizon = world
        .now
        .after(-world.settings.number(&IDENTITY_PROPAGATION));
    if let Some(identity) = identity_named(world, put.bucket, name) {
        return identity.created <= horizon && (kind == "AWS") == name.starts_with("arn:");
    }
    match (kind, &name.splitn(6, ':').collect::<Vec<_>>()[..]) {
        ("" | "AWS", ["*"]) | ("Federated", _) => true,
        ("Service", [host]) => host.contains(".amazonaws.com") || host.ends_with(".aws.internal"),
        ("CanonicalUser", [id]) => id.len() == 64 && hex::decode(id).is_ok(),
        ("AWS", [account]) => is_account(account),
        ("AWS", _) if is_own_role(put.bucket, name) => {
            iam::role_exists(world, name) && !iam::is_propagating(world, name)
        }
        ("AWS", ["arn", _, "iam" | "sts", "", account, user]) => {
            is_account(account) && !user.contains('*')
        }
        _ => false,
    }
}

/// By its canonical id, or by either of its ARNs.
fn identity_named<'a>(world: &'a World, bucket: &Bucket, name: &str) -> Option<&'a Object> {
    world.cloudfront.everyones(&IDENTITY).find(|identity| {
        identity.assigned.text("S3CanonicalUserId") == name
            || identity_arns(bucket, &identity.id)
                .iter()
                .any(|it| it == name)
    })
}

fn is_account(text: &str) -> bool {
    text.len() == 12 && text.bytes().all(|byte| byte.is_ascii_digit())
}

fn is_own_role(bucket: &Bucket, arn: &str) -> bool {
    iam::account_and_name(arn).is_some_and(|(account, _)| account == bucket.owner.account)
}

fn is_confined(condition: &Value) -> bool {
    let is_fixed = |value: &str| {
        let width = value
            .rsplit_once('/')
            .and_then(|(_, bits)| bits.parse::<u8>().ok());
        !value.contains(['*', '?', '$']) && width.is_none_or(|bits| bits >= 8)
    };
    // These hold for a caller that lacks the key.
    let is_lax = |operator: &str| {
        (["Not", "IfExists", "ForAllValues", "Null"].iter()).any(|it| operator.contains(it))
    };
    let operators = condition.as_object().into_iter().flatten();
    let strict = operators.filter(|(operator, _)| !is_lax(operator));
    let mut tests = strict.filter_map(|(_, tests)| tests.as_object()).flatten();
    tests.any(|(key, values)| {
        CONFINING.split(' ').any(|it| it.eq_ignore_ascii_case(key)) && strings(values).all(is_fixed)
    })
}

fn respelled(world: &World, bucket: &Bucket, field: &Value) -> Value {
    let root = |account| format!("arn:{}:iam::{account}:root", bucket.owner.partition());
    let shows_ids = world.settings.text(&POLICY_REWRITES) == "all";
    let mut kinds = std::collections::BTreeMap::<&str, Vec<String>>::new();
    for (kind, name) in principals(field) {
        let (kind, name) = if let Some(identity) = identity_named(world, bucket, name) {
            let [spaced, joined] = identity_arns(bucket, &identity.id);
            let is_spaced = world.settings.text(&IDENTITY_SPELLING) == "spaces";
            ("AWS", if is_spaced { spaced } else { joined })
        } else if name == acl::canonical_id(&bucket.owner.account) {
            ("AWS", root(bucket.owner.account.as_str()))
        } else if is_account(name) {
            (kind, root(name))
        } else if shows_ids && is_own_role(bucket, name) && !iam::role_exists(world, name) {
            let digest = hex::encode_upper(sha256(name.as_bytes()));
            (kind, format!("AROA{digest:.17}"))
        } else {
            (kind, name.into())
        };
        kinds.entry(kind).or_default().push(name);
    }
    kinds.into_iter().collect()
}

/// A list of one loses its brackets.
fn tidy_lists(value: &mut Value, reorder: bool) {
    match value {
        Value::Array(items) if items.len() == 1 => *value = items.remove(0),
        Value::Array(items) if reorder => items.reverse(),
        Value::Object(fields) => fields.values_mut().for_each(|it| tidy_lists(it, reorder)),
        _ => {}
    }
}

fn malformed(message: impl Into<String>) -> ApiError {
    ApiError::new(400, "MalformedPolicy", message)
}
