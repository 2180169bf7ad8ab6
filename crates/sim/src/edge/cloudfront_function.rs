//! Runs a CloudFront Function on a viewer event: builds its event, and checks what it returns.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use http::HeaderMap;
use serde_json::{Map, Value, json};

use super::visit::{Step, Visit};
use super::{Failure, Stage, function_logs, headers, origin};
use crate::api::{Reply, Request};
use crate::runtime::js::Returned;
use crate::services::cloudfront::function::{self, FUNCTION};

pub async fn on_request(visit: &mut Visit<'_>, request: Request) -> Result<Step, Failure> {
    let event = event(visit, Stage::ViewerRequest, &request);
    let Some(returned) = run(visit, Stage::ViewerRequest, &event).await? else {
        return Ok(Step::Forward(request.into()));
    };
    let step = match returned.value.get("statusCode") {
        Some(_) => {
            read_response(&Value::Null, &returned.value, Reply::default()).and_then(|reply| {
                headers::check_generated(&reply.headers)?;
                Ok(Step::Respond(reply))
            })
        }
        None => change_origin(visit, &returned.origin)
            .and_then(|()| read_request(&event["request"], &returned.value, request))
            .map(|request| Step::Forward(request.into())),
    };
    step.map_err(Failure::function_result)
}

pub async fn on_response(
    visit: &mut Visit<'_>,
    request: &Request,
    reply: Reply,
) -> Result<Reply, Failure> {
    let mut event = event(visit, Stage::ViewerResponse, request);
    let given = headers::filtered(&reply.headers, |name| !headers::is_forbidden(name));
    event["response"] = json!({
        "statusCode": reply.status.as_u16(),
        "statusDescription": reply.status.canonical_reason().unwrap_or_default(),
        "headers": header_fields(&given, "set-cookie"),
        "cookies": fields(headers::values(&given, "set-cookie").iter().map(|line| set_cookie_field(line))),
    });
    let Some(returned) = run(visit, Stage::ViewerResponse, &event).await? else {
        return Ok(reply);
    };
    let hidden = headers::filtered(&reply.headers, headers::is_forbidden);
    let mut reply = read_response(&event["response"], &returned.value, reply)
        .map_err(Failure::function_result)?;
    headers::check_changes(Stage::ViewerResponse, &given, &reply.headers)
        .map_err(Failure::function_result)?;
    reply.headers.extend(hidden);
    Ok(reply)
}

/// Nothing, if the behavior has no function on this event.
async fn run(
    visit: &mut Visit<'_>,
    stage: Stage,
    event: &Value,
) -> Result<Option<Returned>, Failure> {
    let Some(association) = visit.behavior.function(stage) else {
        return Ok(None);
    };
    let (arn, account) = (association.text("FunctionARN"), &visit.site.account);
    let program = {
        let world = visit.shared.world();
        let live = world
            .cloudfront
            .at_edge(&FUNCTION, account, arn)
            .and_then(|function| function.live_config());
        live.map(|config| function::program(&world, account, config))
    };
    let name = arn.rsplit('/').next().unwrap_or(arn);
    visit.notes.push(format!("{} {name}", stage.name()));
    let program =
        program.ok_or_else(|| Failure::function_failed("the function is not published".into()))?;
    let run = program.run(event.clone()).await;
    let request = event["context"]["requestId"].as_str().unwrap_or_default();
    function_logs::of_cloudfront_function(visit, name, request, &run.logs);
    visit
        .notes
        .extend(run.logs.iter().map(|line| format!("log: {line}")));
    run.result.map(Some).map_err(Failure::function_failed)
}

fn event(visit: &Visit, stage: Stage, request: &Request) -> Value {
    let pair = |text: &str| {
        let (name, value) = text.split_once('=').unwrap_or((text, ""));
        (name.to_owned(), json!({ "value": value }))
    };
    json!({
        "version": "1.0",
        "context": {
            "distributionDomainName": visit.site.domain_name,
            "distributionId": visit.site.distribution_id,
            "eventType": stage.name(),
            "requestId": request.id,
        },
        "viewer": {"ip": request.client_ip},
        "request": {
            "method": request.method.as_str(),
            "uri": request.path,
            "querystring": fields(request.query.split('&').filter(|text| !text.is_empty()).map(pair)),
            "headers": header_fields(&request.headers, "cookie"),
            "cookies": fields(headers::cookies(&request.headers).iter().map(|text| pair(text))),
        },
    })
}

fn header_fields(headers: &HeaderMap, except: &str) -> Value {
    let others = headers.iter().filter(|(name, _)| *name != except);
    fields(others.map(|(name, value)| {
        (
            name.to_string(),
            json!({"value": String::from_utf8_lossy(value.as_bytes())}),
        )
    }))
}

fn set_cookie_field(line: &str) -> (String, Value) {
    let (pair, attributes) = line.split_once(';').unwrap_or((line, ""));
    let (name, value) = pair.split_once('=').unwrap_or((pair, ""));
    (
        name.into(),
        json!({"value": value, "attributes": attributes.trim()}),
    )
}

/// Each name's first entry, with all of them as `multiValue` if it repeats.
fn fields(entries: impl Iterator<Item = (String, Value)>) -> Value {
    let mut fields = Map::new();
    for (name, entry) in entries {
        match fields.get_mut(&name) {
            None => drop(fields.insert(name, entry)),
            Some(field) => match field.get_mut("multiValue").and_then(Value::as_array_mut) {
                Some(all) => all.push(entry),
                None => field["multiValue"] = json!([field, entry]),
            },
        }
    }
    fields.into()
}

/// One returned header, cookie or query parameter.
struct Entry<'a> {
    name: &'a str,
    value: &'a str,
    attributes: &'a str,
}

/// A changed `multiValue` wins over `value`; otherwise `value` stands for the first entry.
fn entries<'a>(part: &str, given: &Value, returned: &'a Value) -> Result<Vec<Entry<'a>>, String> {
    let fields = match &returned[part] {
        Value::Null => return Ok(Vec::new()),
        fields => fields
            .as_object()
            .ok_or_else(|| format!("{part} must be an object"))?,
    };
    let mut entries = Vec::new();
    for (name, field) in fields {
        let all: Vec<_> = match field["multiValue"].as_array() {
            Some(all) if field["multiValue"] != given[part][name]["multiValue"] => {
                all.iter().collect()
            }
            Some(all) => [field].into_iter().chain(all.iter().skip(1)).collect(),
            None => vec![field],
        };
        for entry in all {
            let value = entry["value"]
                .as_str()
                .ok_or_else(|| format!("{part}.{name} must be an object with a string value"))?;
            entries.push(Entry {
                name,
                value,
                attributes: entry["attributes"].as_str().unwrap_or_default(),
            });
        }
    }
    Ok(entries)
}

fn pairs(part: &str, given: &Value, returned: &Value, separator: &str) -> Result<String, String> {
    let entries = entries(part, given, returned)?;
    Ok(entries
        .iter()
        .map(|entry| format!("{}={}", entry.name, entry.value))
        .collect::<Vec<_>>()
        .join(separator))
}

fn read_headers(given: &Value, returned: &Value) -> Result<HeaderMap, String> {
    let mut map = HeaderMap::new();
    for Entry { name, value, .. } in entries("headers", given, returned)? {
        if name.bytes().any(|byte| byte.is_ascii_uppercase()) {
            return Err(format!("the header name {name} must be in lower case"));
        }
        headers::append(&mut map, name, value)?;
    }
    Ok(map)
}

fn read_request(given: &Value, returned: &Value, request: Request) -> Result<Request, String> {
    let uri = returned["uri"].as_str().filter(|uri| uri.starts_with('/'));
    let path = uri
        .ok_or("it must be a response, or a request whose uri starts with /")?
        .into();
    let query = match &returned["querystring"] {
        Value::String(query) => query.clone(),
        same if *same == given["querystring"] => request.query.clone(),
        _ => pairs("querystring", given, returned, "&")?,
    };
    let mut headers = read_headers(given, returned)?;
    let cookies = pairs("cookies", given, returned, "; ")?;
    if !cookies.is_empty() {
        headers::append(&mut headers, "cookie", &cookies)?;
    }
    headers::check_changes(Stage::ViewerRequest, &request.headers, &headers)?;
    Ok(Request {
        path,
        query,
        headers,
        ..request
    })
}

fn read_response(given: &Value, returned: &Value, original: Reply) -> Result<Reply, String> {
    let status = returned["statusCode"]
        .as_u64()
        .filter(|status| (200..600).contains(status));
    let mut reply =
        Reply::new(status.ok_or("statusCode must be an integer from 200 to 599")? as u16);
    reply.headers = read_headers(given, returned)?;
    for Entry {
        name,
        value,
        attributes,
    } in entries("cookies", given, returned)?
    {
        let separator = if attributes.is_empty() { "" } else { "; " };
        headers::append(
            &mut reply.headers,
            "set-cookie",
            &format!("{name}={value}{separator}{attributes}"),
        )?;
    }
    let body = &returned["body"];
    let body = match (body, body["encoding"].as_str(), body["data"].as_str()) {
        (Value::Null, ..) => {
            return Ok(Reply {
                body: original.body,
                ..reply
            });
        }
        (Value::String(text), ..) => text.as_bytes().to_vec(),
        (_, Some("text"), Some(text)) => text.as_bytes().to_vec(),
        (_, Some("base64"), Some(data)) => STANDARD
            .decode(data)
            .map_err(|_| "the body is not in base64")?,
        _ => {
            return Err(
                "body must be a string, or have data and an encoding of text or base64".into(),
            );
        }
    };
    reply.body = body.into();
    headers::check_size(Stage::ViewerRequest, &reply)?;
    Ok(reply)
}

fn change_origin(visit: &mut Visit, changes: &Value) -> Result<(), String> {
    if let Some(id) = changes["originId"].as_str() {
        visit.origin = visit
            .site
            .origin(id)
            .ok_or_else(|| format!("there is no origin {id:?}"))?
            .clone();
    }
    for (key, field) in [("domainName", "DomainName"), ("originPath", "OriginPath")] {
        if let Some(text) = changes[key].as_str() {
            visit.origin.set(field, text);
        }
    }
    if let Some(custom) = changes["customHeaders"].as_object() {
        let pairs = custom
            .iter()
            .map(|(name, value)| (name.as_str(), value.as_str().unwrap_or_default()));
        visit.origin.put(origin::custom_headers(pairs));
    }
    Ok(())
}
