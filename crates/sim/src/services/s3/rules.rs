//! What S3 demands of the simpler settings of a bucket, and what it fills in.

use serde_json::{Value, json};

use super::configuration::Put;
use super::settings::OMITTED_BLOCKED_TYPES;
use super::{invalid, malformed};
use crate::api::Caller;
use crate::error::{ApiError, ApiResult};
use crate::ids::sha256;
use crate::protocol::{one_or_many, strings};
use crate::services::iam::Question;
use crate::services::lambda;
use crate::tags::Tags;

const MAX_CORS_RULES: usize = 100;
const MAX_ROUTING_RULES: usize = 50;

pub fn acceleration(put: Put) -> ApiResult<Value> {
    match put.bucket.name.contains('.') {
        true => Err(bad_request(
            "S3 Transfer Acceleration is not supported for buckets with periods (.) in their names",
        )),
        false => Ok(put.sent),
    }
}

pub fn cors(put: Put) -> ApiResult<Value> {
    let rules = one_or_many(&put.sent["CORSRules"]);
    if rules.len() > MAX_CORS_RULES {
        return Err(malformed("there are too many rules"));
    }
    for rule in rules {
        let is_known = |it: &&str| matches!(*it, "GET" | "PUT" | "POST" | "DELETE" | "HEAD");
        if let Some(method) = strings(&rule["AllowedMethods"]).find(|it| !is_known(it)) {
            return Err(bad_request(format!(
                "Found unsupported HTTP method in CORS config. Unsupported method is {method}"
            )));
        }
        for (name, most) in [
            ("AllowedOrigin", 1),
            ("AllowedHeader", 1),
            ("ExposeHeader", 0),
        ] {
            let mut texts = strings(&rule[format!("{name}s")]);
            if let Some(text) = texts.find(|it| it.matches('*').count() > most) {
                return Err(bad_request(format!(
                    "{name} \"{text}\" can not have more than {most} wildcard."
                )));
            }
        }
    }
    Ok(put.sent)
}

pub fn encryption(put: Put) -> ApiResult<Value> {
    let [rule] = one_or_many(&put.sent["Rules"]) else {
        return Err(malformed("there must be one rule"));
    };
    let (mut rule, old) = (rule.clone(), &put.bucket.encryption());
    for field in [
        "ApplyServerSideEncryptionByDefault",
        "BlockedEncryptionTypes",
    ] {
        let is_dropped = field == "BlockedEncryptionTypes"
            && put.world.settings.text(&OMITTED_BLOCKED_TYPES) == "dropped";
        if rule[field].is_null() && !is_dropped {
            rule[field] = old[field].clone();
        }
    }
    let default = &rule["ApplyServerSideEncryptionByDefault"];
    if default["SSEAlgorithm"] == "AES256" && !default["KMSMasterKeyID"].is_null() {
        return Err(invalid(
            "a KMSMasterKeyID is not applicable if the default sse algorithm is not aws:kms or aws:kms:dsse",
        ));
    }
    rule["BucketKeyEnabled"] = (rule["BucketKeyEnabled"] == true).into();
    Ok(json!({"Rules": [rule]}))
}

pub fn logging(put: Put) -> ApiResult<Value> {
    let enabled = &put.sent["LoggingEnabled"];
    let Some(name) = enabled["TargetBucket"].as_str() else {
        return Ok(Value::Null);
    };
    let unusable = |message| Err(ApiError::new(400, "InvalidTargetBucketForLogging", message));
    let Some(target) = put.world.s3.buckets.get(name) else {
        return unusable("The target bucket for logging does not exist");
    };
    if target.owner.account != put.bucket.owner.account {
        return unusable(
            "The owner for the bucket to be logged and the target bucket must be the same.",
        );
    }
    if target.owner.region != put.bucket.owner.region {
        let message = "Cross S3 location logging not allowed. ";
        return Err(ApiError::new(
            403,
            "CrossLocationLoggingProhibitted",
            message,
        ));
    }
    if !(target.takes_acls() || one_or_many(&enabled["TargetGrants"]).is_empty()) {
        return Err(invalid(
            "Target grants not allowed for bucket owner enforced buckets",
        ));
    }
    Ok(put.sent)
}

/// Queues and topics are not simulated, so any in the bucket's region passes.
pub fn notification(mut put: Put) -> ApiResult<Value> {
    for kind in ["LambdaFunction", "Queue", "Topic"] {
        for target in items(&mut put.sent, &format!("{kind}Configurations")) {
            let arn = target[format!("{kind}Arn")].as_str().unwrap_or_default();
            match Caller::owning(arn) {
                None => return Err(invalid("The ARN could not be parsed")),
                Some(owner) if owner.region != put.bucket.owner.region => {
                    return Err(invalid(
                        "The notification destination service region is not valid for the bucket location constraint",
                    ));
                }
                Some(_) => {}
            }
            let question = Question::new("lambda:InvokeFunction", arn)
                .by(&["s3.amazonaws.com"])
                .given("aws:SourceArn", &put.bucket.arn())
                .given("aws:SourceAccount", &put.bucket.owner.account);
            if kind == "LambdaFunction"
                && !put.input.flag("SkipDestinationValidation")
                && !lambda::policy_allows(put.world, arn, &question)
            {
                return Err(invalid(
                    "Unable to validate the following destination configurations",
                ));
            }
            give_id(target, "Id");
            let filter = target.pointer_mut("/Filter/Key");
            for rule in filter.into_iter().flat_map(|it| items(it, "FilterRules")) {
                rule["Name"] = match rule["Name"].as_str().map(str::to_lowercase).as_deref() {
                    Some("prefix") => "Prefix".into(),
                    Some("suffix") => "Suffix".into(),
                    _ => return Err(invalid("filter rule name must be either prefix or suffix")),
                };
            }
        }
    }
    Ok(put.sent)
}

pub fn object_lock(put: Put) -> ApiResult<Value> {
    if put.bucket.versioning() != Some("Enabled") {
        return Err(bad_state(
            "Versioning must be 'Enabled' on the bucket to apply a Object Lock configuration",
        ));
    }
    let (rule, retention) = (&put.sent["Rule"], &put.sent["Rule"]["DefaultRetention"]);
    let periods = Vec::from_iter(
        ["Days", "Years"]
            .iter()
            .filter_map(|it| retention[it].as_i64()),
    );
    let is_whole = rule.is_null() || (retention["Mode"].is_string() && periods.len() == 1);
    if put.sent["ObjectLockEnabled"].is_null() || !is_whole {
        return Err(malformed(
            "a lock must be enabled, and a rule has a mode and one period",
        ));
    }
    match periods.iter().any(|period| *period <= 0) {
        true => Err(invalid(
            "Default retention period must be a positive integer value",
        )),
        false => Ok(put.sent),
    }
}

pub fn replication(mut put: Put) -> ApiResult<Value> {
    if put.bucket.versioning() != Some("Enabled") {
        return Err(bad_request(
            "Versioning must be 'Enabled' on the bucket to apply a replication configuration",
        ));
    }
    for rule in items(&mut put.sent, "Rules") {
        let arn = rule["Destination"]["Bucket"].as_str().unwrap_or_default();
        let (_, name) = (arn.split_once(":s3:::")).ok_or_else(|| invalid("Invalid ARN"))?;
        let destination = put.world.s3.buckets.get(name);
        let destination =
            destination.ok_or_else(|| bad_request("Destination bucket must exist."))?;
        if destination.versioning() != Some("Enabled") {
            return Err(bad_request(
                "Destination bucket must have versioning enabled.",
            ));
        }
        give_id(rule, "ID");
    }
    Ok(put.sent)
}

/// A list of tags as it is kept: a map, or null if it is empty.
pub fn tag_map(list: &Value) -> ApiResult<Value> {
    let tags = Tags::default().with(list).map_err(invalid_tag)?;
    match tags.0.len() == one_or_many(list).len() {
        true => Ok(json!(tags.if_any())),
        false => Err(invalid_tag(
            "Cannot provide multiple Tags with the same key".into(),
        )),
    }
}

pub fn invalid_tag(why: String) -> ApiError {
    ApiError::new(400, "InvalidTag", why)
}

pub fn versioning(mut put: Put) -> ApiResult<Value> {
    let old = &put.bucket.configuration;
    if put.sent["Status"].is_null() {
        let message = "The Versioning element must be specified";
        return Err(ApiError::new(
            400,
            "IllegalVersioningConfigurationException",
            message,
        ));
    }
    for (part, what) in [
        ("ObjectLock", "An Object Lock"),
        ("Replication", "A replication"),
    ] {
        if put.sent["Status"] != "Enabled" && !old[part].is_null() {
            return Err(bad_state(&format!(
                "{what} configuration is present on this bucket, so the versioning state cannot be changed."
            )));
        }
    }
    let was = &old["Versioning"]["MFADelete"];
    if (*was == "Enabled" || put.sent["MFADelete"] == "Enabled") && !put.input.has("MFA") {
        let message = "Mfa Authentication must be used for this request";
        return Err(ApiError::new(403, "AccessDenied", message));
    }
    if put.sent["MFADelete"].is_null() {
        put.sent["MFADelete"] = was.clone();
    }
    Ok(put.sent)
}

pub fn website(put: Put) -> ApiResult<Value> {
    let site = &put.sent;
    if !site["RedirectAllRequestsTo"].is_null() {
        return match site.as_object().is_some_and(|fields| fields.len() > 1) {
            true => Err(invalid(
                "RedirectAllRequestsTo cannot be provided in conjunction with other Routing Rules.",
            )),
            false => Ok(put.sent),
        };
    }
    let suffix = site["IndexDocument"]["Suffix"].as_str().ok_or_else(|| {
        invalid(
            "A value for IndexDocument Suffix must be provided if RedirectAllRequestsTo is empty",
        )
    })?;
    if suffix.is_empty() || suffix.contains('/') {
        return Err(invalid("The IndexDocument Suffix is not well formed"));
    }
    let rules = one_or_many(&site["RoutingRules"]);
    if rules.len() > MAX_ROUTING_RULES || site["RoutingRules"] == json!([]) {
        return Err(malformed("there must be 1 to 50 routing rules"));
    }
    for rule in rules {
        let redirect = &rule["Redirect"];
        if !(redirect["ReplaceKeyWith"].is_null() || redirect["ReplaceKeyPrefixWith"].is_null()) {
            return Err(bad_request(
                "You can only define ReplaceKeyPrefix or ReplaceKey but not both.",
            ));
        }
        if rule["Condition"] == json!({}) {
            return Err(bad_request(
                "Condition cannot be empty. To redirect all requests without a condition, the condition element shouldn't be present.",
            ));
        }
        let is_redirect = |code: &str| code.parse().is_ok_and(|it: u16| (301..400).contains(&it));
        if let Some(code) = strings(&redirect["HttpRedirectCode"]).find(|it| !is_redirect(it)) {
            return Err(bad_request(format!(
                "The provided HTTP redirect code ({code}) is not valid. Valid codes are 3XX except 300."
            )));
        }
    }
    Ok(put.sent)
}

/// The members of the list in a field, if it has one.
pub fn items<'a>(parent: &'a mut Value, field: &str) -> &'a mut [Value] {
    let list = parent.get_mut(field).and_then(Value::as_array_mut);
    list.map_or(&mut [], Vec::as_mut_slice)
}

/// Made from the rule itself, so that two runs which send the same are left with the same.
pub fn give_id(rule: &mut Value, field: &str) {
    if rule[field].as_str().is_none_or(str::is_empty) {
        let digest = sha256(rule.to_string().as_bytes());
        rule[field] = hex::encode(&digest.as_ref()[..24]).into();
    }
}

pub fn bad_request(message: impl Into<String>) -> ApiError {
    ApiError::new(400, "InvalidRequest", message)
}

fn bad_state(message: &str) -> ApiError {
    ApiError::new(409, "InvalidBucketState", message)
}
