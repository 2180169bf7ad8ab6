//! What a bucket's CORS rules add to its replies.

use serde_json::Value;

use crate::api::{Reply, Request};
use crate::error::{ApiError, ApiResult};
use crate::protocol::{one_or_many, strings};
use crate::services::s3::Bucket;
use crate::wildcard::matches;

const ASKED_HEADERS: &str = "access-control-request-headers";

pub(super) fn preflight(bucket: &Bucket, request: &Request) -> ApiResult<Reply> {
    if request.header("origin").is_none() {
        let message = "Insufficient information. Origin request header needed.";
        return Err(ApiError::new(400, "BadRequest", message));
    }
    let method = request.header("access-control-request-method");
    let rule = rule_for(bucket, request, method.unwrap_or_default()).ok_or_else(|| {
        ApiError::new(
            403,
            "AccessForbidden",
            "CORSResponse: This CORS request is not allowed.",
        )
    })?;
    let reply = allowed(Reply::new(200), rule, request);
    Ok(match request.header(ASKED_HEADERS) {
        Some(names) => reply.header("access-control-allow-headers", names),
        None => reply,
    })
}

pub(super) fn decorated(reply: Reply, bucket: &Bucket, request: &Request) -> Reply {
    match rule_for(bucket, request, request.method.as_str()) {
        Some(rule) => allowed(reply, rule, request),
        None => reply,
    }
}

fn rule_for<'a>(bucket: &'a Bucket, request: &Request, method: &str) -> Option<&'a Value> {
    let origin = request.header("origin")?;
    let asked = request
        .header(ASKED_HEADERS)
        .unwrap_or_default()
        .to_lowercase();
    let names = asked.split(',').map(str::trim).filter(|it| !it.is_empty());
    let mut rules = one_or_many(&bucket.configuration["Cors"]["CORSRules"]).iter();
    rules.find(|rule| {
        let has =
            |name| strings(&rule["AllowedHeaders"]).any(|it| matches(&it.to_lowercase(), name));
        strings(&rule["AllowedOrigins"]).any(|it| matches(it, origin))
            && strings(&rule["AllowedMethods"]).any(|it| it == method)
            && names.clone().all(has)
    })
}

fn allowed(reply: Reply, rule: &Value, request: &Request) -> Reply {
    let joined = |field: &str| Vec::from_iter(strings(&rule[field])).join(", ");
    let (origin, credentials) = match strings(&rule["AllowedOrigins"]).any(|it| it == "*") {
        true => ("*", ""),
        false => (request.header("origin").unwrap_or_default(), "true"),
    };
    let age = rule["MaxAgeSeconds"].as_i64().map(|it| it.to_string());
    let headers = [
        ("access-control-allow-origin", origin.into()),
        ("access-control-allow-credentials", credentials.into()),
        ("access-control-allow-methods", joined("AllowedMethods")),
        ("access-control-expose-headers", joined("ExposeHeaders")),
        ("access-control-max-age", age.unwrap_or_default()),
        (
            "vary",
            "Origin, Access-Control-Request-Headers, Access-Control-Request-Method".into(),
        ),
    ];
    let given = headers.iter().filter(|(_, value)| !value.is_empty());
    given.fold(reply, |reply, (name, value)| reply.header(name, value))
}
