//! Requests to a function's URL, from a viewer or from a distribution.

use std::collections::BTreeMap;
use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use http::{HeaderValue, Method};
use serde_json::{Value, json};

use super::function::Function;
use super::invoke;
use super::names::Target;
use crate::api::{Reply, Request, form_pairs};
use crate::clock::Time;
use crate::ids::sha256;
use crate::protocol::{drop_nulls, strings};
use crate::services::iam::Question;
use crate::services::{Shared, World};

/// Whether `host` has the form of a function URL's, whether or not that URL exists.
pub fn is_url_host(host: &str) -> bool {
    host.contains(".lambda-url.") && host.ends_with(".on.aws")
}

/// Answers a request to `request.host`; nothing if no function has that URL. `signed_by` is the
/// ARN of a distribution that signs the request through an origin access control.
pub async fn answer(
    shared: &Arc<Shared>,
    request: &Request,
    signed_by: Option<&str>,
) -> Option<Reply> {
    let (call, cors, now) = {
        let world = &mut *shared.world();
        let (function, qualifier, config) = find(world, &request.host)?;
        let cors = config["Cors"].clone();
        if !cors.is_null() && request.method == Method::OPTIONS {
            return Some(with_cors(Reply::new(200), &cors, request));
        }
        if !is_allowed(function, qualifier, config, request, signed_by) {
            return Some(Reply::json(403, &json!({"Message": "Forbidden"})));
        }
        if signed_by.is_some() && !has_its_hash(request) {
            let message =
                "The request signature we calculated does not match the signature you provided.";
            return Some(Reply::json(403, &json!({"message": message})));
        }
        let target = Target::from_arn(&function.arn_of(qualifier))?;
        (invoke::prepare(world, &target), cors, world.now)
    };
    let reply = match call {
        Ok(mut call) => {
            call.request_id = Some(request.id.clone());
            let run = invoke::execute(shared, &call, &event(request, now)).await;
            run.result.ok().and_then(|result| response(&result))
        }
        Err(error) if error.status == 429 => {
            Some(Reply::json(429, &json!({"Message": error.message})))
        }
        Err(_) => None,
    };
    let reply = reply.unwrap_or_else(|| Reply::text(502, "Internal Server Error"));
    Some(with_cors(reply, &cors, request))
}

fn find<'a>(world: &'a World, host: &str) -> Option<(&'a Function, &'a str, &'a Value)> {
    let url = format!("https://{host}/");
    world.lambda.functions.values().find_map(|function| {
        let (qualifier, config) = function
            .urls
            .iter()
            .find(|(_, it)| it["FunctionUrl"] == url)?;
        Some((function, qualifier.as_str(), config))
    })
}

/// The policy must allow both actions. Signatures are not verified: any counts as the account's own.
fn is_allowed(
    function: &Function,
    qualifier: &str,
    config: &Value,
    request: &Request,
    signed_by: Option<&str>,
) -> bool {
    let auth_type = config["AuthType"].as_str().unwrap_or_default();
    if auth_type == "AWS_IAM" && signed_by.is_none() {
        return request
            .header("authorization")
            .is_some_and(|it| it.starts_with("AWS4-"));
    }
    let policy = function.policy(qualifier).document();
    ["lambda:InvokeFunctionUrl", "lambda:InvokeFunction"]
        .into_iter()
        .all(|action| {
            let mut question = Question::new(action, &function.arn_of(qualifier))
                .given("lambda:FunctionUrlAuthType", auth_type)
                .given("lambda:InvokedViaFunctionUrl", "true");
            if let Some(distribution) = signed_by {
                question = question
                    .by(&["cloudfront.amazonaws.com"])
                    .given("aws:SourceArn", distribution)
                    .given(
                        "aws:SourceAccount",
                        distribution.split(':').nth(4).unwrap_or_default(),
                    );
            }
            question.allowed_by([&policy])
        })
}

/// CloudFront does not hash the body that it signs, so the viewer must.
fn has_its_hash(request: &Request) -> bool {
    let given = request.header("x-amz-content-sha256");
    request.body.is_empty() || given == Some(&hex::encode(sha256(&request.body)))
}

/// The body, if its type is one that Lambda passes on as it is.
fn as_text(request: &Request) -> Option<&str> {
    const TEXTS: [&str; 4] = [
        "text/",
        "application/json",
        "application/javascript",
        "application/xml",
    ];
    let kind = request.header("content-type");
    let is_text = kind.is_none_or(|kind| TEXTS.iter().any(|start| kind.starts_with(start)));
    let text = std::str::from_utf8(&request.body).ok();
    text.filter(|text| is_text || text.is_empty())
}

/// Payload format 2.0.
fn event(request: &Request, now: Time) -> Value {
    let headers = (request.headers.iter()).map(|(name, value)| {
        (
            name.to_string(),
            String::from_utf8_lossy(value.as_bytes()).into_owned(),
        )
    });
    let text = as_text(request);
    let body = text.map_or_else(|| BASE64_STANDARD.encode(&request.body), str::to_owned);
    let id = request.host.split('.').next();
    let mut event = json!({
        "version": "2.0",
        "routeKey": "$default",
        "rawPath": request.path,
        "rawQueryString": request.query,
        "headers": joined(headers),
        "queryStringParameters": (!request.query.is_empty()).then(|| joined(form_pairs(&request.query))),
        "cookies": request.header("cookie").map(|it| Vec::from_iter(it.split(';').map(str::trim))),
        "requestContext": {
            "accountId": "anonymous",
            "apiId": id,
            "domainName": request.host,
            "domainPrefix": id,
            "http": {
                "method": request.method.as_str(),
                "path": request.path,
                "protocol": "HTTP/1.1",
                "sourceIp": request.client_ip,
                "userAgent": request.header("user-agent"),
            },
            "requestId": request.id,
            "routeKey": "$default",
            "stage": "$default",
            "time": now.format("%d/%b/%Y:%H:%M:%S +0000"),
            "timeEpoch": now.epoch_millis(),
        },
        "body": (!body.is_empty()).then_some(body),
        "isBase64Encoded": text.is_none(),
    });
    drop_nulls(&mut event);
    event
}

fn joined(pairs: impl Iterator<Item = (String, String)>) -> BTreeMap<String, String> {
    let mut joined = BTreeMap::<String, String>::new();
    for (name, value) in pairs {
        joined
            .entry(name)
            .and_modify(|all| *all = format!("{all},{value}"))
            .or_insert(value);
    }
    joined
}

/// A result without a `statusCode` is itself the body.
fn response(result: &Value) -> Option<Reply> {
    let text = |value: &Value| {
        value
            .as_str()
            .map_or_else(|| value.to_string(), str::to_owned)
    };
    let Some(status) = result.get("statusCode") else {
        return Some(Reply::new(200).body("application/json", text(result)));
    };
    let status = text(status)
        .parse()
        .ok()
        .filter(|status| (200..600).contains(status))?;
    let body = result.get("body").map(text).unwrap_or_default();
    let body = match result["isBase64Encoded"] == true {
        true => BASE64_STANDARD.decode(body).ok()?,
        false => body.into_bytes(),
    };
    let mut reply = Reply::new(status).body("application/json", body);
    for (name, value) in result["headers"].as_object().into_iter().flatten() {
        reply = reply.header(name, &text(value));
    }
    for framing in ["content-length", "transfer-encoding"] {
        reply.headers.remove(framing);
    }
    for cookie in strings(&result["cookies"]) {
        reply
            .headers
            .append("set-cookie", HeaderValue::from_str(cookie).ok()?);
    }
    Some(reply)
}

fn with_cors(mut reply: Reply, cors: &Value, request: &Request) -> Reply {
    let origin = request.header("origin");
    let allowed = origin
        .and_then(|origin| strings(&cors["AllowOrigins"]).find(|it| ["*", origin].contains(it)));
    let Some(allowed) = allowed else { return reply };
    reply = reply.header("access-control-allow-origin", allowed);
    for (field, header) in [
        ("AllowCredentials", "access-control-allow-credentials"),
        ("AllowHeaders", "access-control-allow-headers"),
        ("AllowMethods", "access-control-allow-methods"),
        ("ExposeHeaders", "access-control-expose-headers"),
        ("MaxAge", "access-control-max-age"),
    ] {
        reply = match &cors[field] {
            Value::Null | Value::Bool(false) => reply,
            list @ Value::Array(_) => {
                reply.header(header, &Vec::from_iter(strings(list)).join(","))
            }
            other => reply.header(header, &other.to_string()),
        };
    }
    reply
}
