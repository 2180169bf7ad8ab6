//! Runs Lambda@Edge on any of the four events: builds its event, and checks what it returns.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use bytes::Bytes;
use http::HeaderMap;
use serde_json::{Value, json};

use super::visit::{Step, Visit};
use super::{Failure, Stage, function_logs, headers};
use crate::api::{Reply, Request};
use crate::protocol::Xml;
use crate::services::lambda;

pub async fn on_request(
    visit: &mut Visit<'_>,
    stage: Stage,
    request: Request,
) -> Result<Step, Failure> {
    let Some(returned) = run(visit, stage, &request, None).await? else {
        return Ok(Step::Forward(request.into()));
    };
    let step = match returned.get("status") {
        Some(_) => read_response(stage, &returned, Bytes::new()).and_then(|reply| {
            headers::check_generated(&reply.headers)?;
            Ok(Step::Respond(reply))
        }),
        None => read_request(visit, stage, &returned, request)
            .map(|request| Step::Forward(request.into())),
    };
    step.map_err(|cause| invalid(visit, cause))
}

pub async fn on_response(
    visit: &mut Visit<'_>,
    stage: Stage,
    request: &Request,
    original: Reply,
) -> Result<Reply, Failure> {
    let given = headers::filtered(&original.headers, |name| !headers::is_forbidden(name));
    let response = json!({
        "status": original.status.as_str(),
        "statusDescription": original.status.canonical_reason().unwrap_or_default(),
        "headers": header_lists(&given),
    });
    let Some(returned) = run(visit, stage, request, Some(response)).await? else {
        return Ok(original);
    };
    let reply = read_response(stage, &returned, original.body).and_then(|reply| {
        headers::check_changes(stage, &given, &reply.headers)?;
        Ok(reply)
    });
    let mut reply = reply.map_err(|cause| invalid(visit, cause))?;
    reply
        .headers
        .extend(headers::filtered(&original.headers, headers::is_forbidden));
    if stage == Stage::ViewerResponse {
        reply.status = original.status;
    }
    Ok(reply)
}

/// Nothing, if the behavior has no function on this event.
async fn run(
    visit: &mut Visit<'_>,
    stage: Stage,
    request: &Request,
    response: Option<Value>,
) -> Result<Option<Value>, Failure> {
    let Some(association) = visit.behavior.lambda(stage) else {
        return Ok(None);
    };
    let mut cf = json!({
        "config": {
            "distributionDomainName": visit.site.domain_name,
            "distributionId": visit.site.distribution_id,
            "eventType": stage.name(),
            "requestId": request.id,
        },
        "request": {
            "clientIp": request.client_ip,
            "method": request.method.as_str(),
            "uri": request.path,
            "querystring": request.query,
            "headers": header_lists(&request.headers),
        },
    });
    if association.flag("IncludeBody") {
        let shown = &request.body[..request.body.len().min(stage.size_limit())];
        cf["request"]["body"] = json!({
            "inputTruncated": shown.len() < request.body.len(),
            "action": "read-only",
            "encoding": "base64",
            "data": STANDARD.encode(shown),
        });
    }
    if matches!(stage, Stage::OriginRequest | Stage::OriginResponse) {
        cf["request"]["origin"] = origin_object(&visit.origin);
    }
    if let Some(response) = response {
        cf["response"] = response;
    }
    let arn = association.text("LambdaFunctionARN");
    visit.notes.push(format!(
        "{} {}",
        stage.name(),
        arn.rsplit(":function:").next().unwrap_or(arn)
    ));
    let event = json!({"Records": [{ "cf": cf }]});
    let run = lambda::edge::run(visit.shared, arn, &visit.region, &event).await;
    visit
        .notes
        .extend(run.logs.iter().map(|line| format!("log: {line}")));
    run.result.map(Some).map_err(Failure::lambda_failed)
}

/// CloudFront logs a result that it refuses.
fn invalid(visit: &Visit, cause: String) -> Failure {
    let failure = Failure::lambda_result(cause);
    function_logs::of_invalid_result(visit, &failure.cause);
    failure
}

fn header_lists(map: &HeaderMap) -> Value {
    let list = |name: &str| -> Value {
        let values = headers::values(map, name).into_iter();
        values
            .map(|value| json!({"key": headers::title_case(name), "value": value}))
            .collect()
    };
    map.keys()
        .map(|name| (name.as_str(), list(name.as_str())))
        .collect()
}

fn origin_object(origin: &Xml) -> Value {
    let mut custom_headers = HeaderMap::new();
    for header in origin.items("CustomHeaders") {
        headers::set(
            &mut custom_headers,
            header.text("HeaderName"),
            header.text("HeaderValue"),
        );
    }
    let mut object = json!({
        "domainName": origin.text("DomainName"),
        "path": origin.text("OriginPath"),
        "customHeaders": header_lists(&custom_headers),
    });
    let Some(custom) = origin
        .get("CustomOriginConfig")
        .or(origin.get("VpcOriginConfig"))
    else {
        let has_identity = !origin
            .text("S3OriginConfig/OriginAccessIdentity")
            .is_empty();
        object["authMethod"] = json!(if has_identity {
            "origin-access-identity"
        } else {
            "none"
        });
        let region = origin
            .text("DomainName")
            .strip_suffix(".amazonaws.com")
            .and_then(|rest| rest.rsplit_once(".s3."));
        object["region"] = json!(region.map_or("us-east-1", |(_, region)| region));
        return json!({ "s3": object });
    };
    let is_plain = custom.text("OriginProtocolPolicy") == "http-only";
    object["protocol"] = json!(if is_plain { "http" } else { "https" });
    object["port"] = json!(
        custom
            .number(if is_plain { "HTTPPort" } else { "HTTPSPort" })
            .unwrap_or(443)
    );
    object["readTimeout"] = json!(custom.number("OriginReadTimeout"));
    object["keepaliveTimeout"] = json!(custom.number("OriginKeepaliveTimeout"));
    object["sslProtocols"] = json!(custom.item_texts("OriginSslProtocols"));
    json!({ "custom": object })
}

fn read_headers(lists: &Value) -> Result<HeaderMap, String> {
    let mut map = HeaderMap::new();
    if lists.is_null() {
        return Ok(map);
    }
    for (name, list) in lists.as_object().ok_or("headers must be an object")? {
        for entry in list
            .as_array()
            .ok_or_else(|| format!("the header {name} must be a list"))?
        {
            if entry["key"]
                .as_str()
                .is_some_and(|key| !key.eq_ignore_ascii_case(name))
            {
                return Err(format!("the header {name} has another name as its key"));
            }
            let value = entry["value"]
                .as_str()
                .ok_or_else(|| format!("the header {name} needs a string value"))?;
            headers::append(&mut map, name, value)?;
        }
    }
    Ok(map)
}

fn read_body(data: &Value, encoding: &Value) -> Result<Bytes, String> {
    let data = data.as_str().ok_or("the body must be a string")?;
    match encoding.as_str() {
        None | Some("text") => Ok(data.to_owned().into()),
        Some("base64") => STANDARD
            .decode(data)
            .map(Into::into)
            .map_err(|_| "the body is not in base64".into()),
        Some(_) => Err("the body's encoding must be text or base64".into()),
    }
}

fn read_request(
    visit: &mut Visit,
    stage: Stage,
    returned: &Value,
    mut request: Request,
) -> Result<Request, String> {
    let uri = returned["uri"].as_str().filter(|uri| uri.starts_with('/'));
    request.path = uri
        .ok_or("it must be a response, or a request whose uri starts with /")?
        .into();
    request.query = match &returned["querystring"] {
        Value::Null => String::new(),
        query => {
            let is_valid = |query: &&str| {
                !query.contains(|letter: char| letter.is_control() || matches!(letter, ' ' | '#'))
            };
            query
                .as_str()
                .filter(is_valid)
                .ok_or("querystring must be a string with no space, control character or #")?
                .into()
        }
    };
    let headers = read_headers(&returned["headers"])?;
    headers::check_changes(stage, &request.headers, &headers)?;
    request.headers = headers;
    if returned["body"]["action"] == "replace" {
        request.body = read_body(&returned["body"]["data"], &returned["body"]["encoding"])?;
        if request.body.len() > stage.size_limit() {
            return Err(format!(
                "the new body is larger than {} bytes",
                stage.size_limit()
            ));
        }
    }
    if stage == Stage::OriginRequest && !returned["origin"].is_null() {
        read_origin(&returned["origin"], &mut visit.origin)?;
    }
    Ok(request)
}

fn read_origin(returned: &Value, origin: &mut Xml) -> Result<(), String> {
    let object = match (returned.get("custom"), returned.get("s3")) {
        (Some(object), None) | (None, Some(object)) => object,
        _ => return Err("origin must have either custom or s3".into()),
    };
    let domain = object["domainName"]
        .as_str()
        .filter(|domain| !domain.is_empty() && !domain.contains(':'));
    origin.set(
        "DomainName",
        domain.ok_or("the origin's domainName must be a domain name")?,
    );
    let path = object["path"].as_str().unwrap_or_default();
    if !path.is_empty() && (!path.starts_with('/') || path.ends_with('/')) {
        return Err("the origin's path must start with a / and must not end with one".into());
    }
    origin.set("OriginPath", path);
    let custom = read_headers(&object["customHeaders"])?;
    headers::check_generated(&custom)?;
    let pairs = custom
        .iter()
        .map(|(name, value)| (name.as_str(), String::from_utf8_lossy(value.as_bytes())));
    origin.put(super::origin::custom_headers(pairs));
    Ok(())
}

fn read_response(stage: Stage, returned: &Value, original_body: Bytes) -> Result<Reply, String> {
    let status = &returned["status"];
    let status = status
        .as_u64()
        .or_else(|| status.as_str()?.parse().ok())
        .filter(|status| (200..600).contains(status));
    let mut reply =
        Reply::new(status.ok_or("it must be a response with a status from 200 to 599")? as u16);
    reply.headers = read_headers(&returned["headers"])?;
    if returned["body"].is_null() {
        return Ok(Reply {
            body: original_body,
            ..reply
        });
    }
    reply.body = read_body(&returned["body"], &returned["bodyEncoding"])?;
    if reply.status == 204 && !reply.body.is_empty() {
        return Err("a response with the status 204 cannot have a body".into());
    }
    headers::check_size(stage, &reply)?;
    Ok(reply)
}
