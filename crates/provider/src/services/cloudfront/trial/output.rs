//! The results that CloudFront refuses, by its developer guide. A viewer gets 502 or 503 for each.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use http::{HeaderName, HeaderValue};
use serde_json::Value;

use super::place::{Kind, Place};

type Ruling<T = ()> = Result<T, String>;

/// No code may add these, nor a header that starts with `x-amz-cf-` or `x-edge-`.
const DISALLOWED: &str = "connection expect keep-alive proxy-authenticate proxy-authorization \
    proxy-connection trailer upgrade x-accel-buffering x-accel-charset x-accel-limit-rate x-accel-redirect \
    x-cache x-forwarded-proto x-real-ip";

/// Says what is wrong with the request or response that code returned for `event`.
pub fn check(place: &Place, event: &Value, returned: &Value) -> Ruling {
    if !returned.is_object() {
        return Err("It is neither a request nor a response.".into());
    }
    let status = match place.kind {
        Kind::Function => returned.get("statusCode"),
        Kind::Lambda => returned.get("status"),
    };
    let headers = headers(place.kind, &returned["headers"])?;
    if place.kind == Kind::Function {
        entries("cookies", &returned["cookies"], place.kind)?;
    }
    let given = match (status, place.is_on_response()) {
        (None, true) => return Err("It is not a response, since it has no status.".into()),
        (None, false) => check_request(place, returned).map(|()| &event["request"])?,
        (Some(status), true) => {
            check_response(place, status, returned).map(|()| &event["response"])?
        }
        (Some(status), false) => return check_response(place, status, returned),
    };
    let given = entries("headers", &given["headers"], place.kind)?;
    for name in read_only(&place.event) {
        let values = |all: &[(&str, &str)]| {
            let own = all.iter().filter(|(its, _)| its.eq_ignore_ascii_case(name));
            Vec::from_iter(own.map(|(_, value)| value.to_string()))
        };
        if values(&given) != values(&headers) {
            return Err(format!(
                "It adds, changes or drops the read-only header {name}."
            ));
        }
    }
    Ok(())
}

fn read_only(event: &str) -> impl Iterator<Item = &'static str> {
    let own = match event {
        "viewer-request" => "content-length host",
        "origin-request" => {
            "accept-encoding content-length if-modified-since if-none-match if-range if-unmodified-since"
        }
        "viewer-response" => "content-encoding content-length warning",
        _ => "",
    };
    own.split_whitespace().chain(["transfer-encoding", "via"])
}

fn check_request(place: &Place, request: &Value) -> Ruling {
    if !request["uri"]
        .as_str()
        .is_some_and(|uri| uri.starts_with('/'))
    {
        return Err("It has no status, and no uri that starts with a slash.".into());
    }
    let is_stray = |letter: char| letter.is_control() || " #".contains(letter);
    match (place.kind, &request["querystring"]) {
        (_, Value::Null) | (Kind::Function, Value::String(_)) => {}
        (Kind::Function, query) => drop(entries("querystring", query, place.kind)?),
        (Kind::Lambda, Value::String(query)) if !query.contains(is_stray) => {}
        (Kind::Lambda, _) => {
            return Err(
                "Its querystring is not text free of spaces, # and control characters.".into(),
            );
        }
    }
    if request["body"]["action"] == "replace" {
        body_size(
            place,
            &request["body"]["data"],
            &request["body"]["encoding"],
        )?;
    }
    match &request["origin"] {
        origin if place.faces_origin() && !origin.is_null() => check_origin(origin),
        _ => Ok(()),
    }
}

fn check_origin(origin: &Value) -> Ruling {
    let ((Some(origin), None) | (None, Some(origin))) = (origin.get("s3"), origin.get("custom"))
    else {
        return Err("Its origin must have exactly one of s3 and custom.".into());
    };
    let text = |name: &str| origin[name].as_str().unwrap_or_default();
    let (domain, path) = (text("domainName"), text("path"));
    if domain.is_empty() || domain.contains(':') {
        return Err("Its origin's domainName is not a domain name.".into());
    }
    if !path.is_empty() && (path.ends_with('/') || !path.starts_with('/')) {
        return Err("Its origin's path must start with a slash, and not end with one.".into());
    }
    headers(Kind::Lambda, &origin["customHeaders"]).map(drop)
}

fn check_response(place: &Place, status: &Value, response: &Value) -> Ruling {
    let as_text = status.as_str().filter(|_| place.kind == Kind::Lambda);
    let code = status.as_u64().or_else(|| as_text?.parse().ok());
    if !code.is_some_and(|code| (200..600).contains(&code)) {
        return Err(format!(
            "Its status is {status}, and not a number from 200 to 599."
        ));
    }
    let size = match (&response["body"], place.kind) {
        (Value::Null, _) => 0,
        (body @ Value::Object(_), Kind::Function) => {
            body_size(place, &body["data"], &body["encoding"])?
        }
        (body, _) => body_size(place, body, &response["bodyEncoding"])?,
    };
    match code == Some(204) && size > 0 && place.kind == Kind::Lambda {
        true => Err("It has the status 204, and a body.".into()),
        false => Ok(()),
    }
}

fn body_size(place: &Place, data: &Value, encoding: &Value) -> Ruling<usize> {
    let data = data.as_str().ok_or("Its body is not text.")?;
    let size = match encoding.as_str() {
        None | Some("text") => data.len(),
        Some("base64") => (STANDARD.decode(data))
            .map_err(|_| "Its body is not in base64.")?
            .len(),
        Some(_) => return Err("Its body's encoding is neither text nor base64.".into()),
    };
    let most = if place.faces_origin() {
        1 << 20
    } else {
        40 << 10
    };
    match size > most {
        true => Err(format!("Its body has {size} bytes, and may have {most}.")),
        false => Ok(size),
    }
}

fn headers(kind: Kind, all: &Value) -> Ruling<Vec<(&str, &str)>> {
    let headers = entries("headers", all, kind)?;
    for (name, value) in &headers {
        let lower = name.to_lowercase();
        let is_reserved = lower.starts_with("x-amz-cf-") || lower.starts_with("x-edge-");
        if is_reserved || DISALLOWED.split(' ').any(|each| each == lower) {
            return Err(format!(
                "It adds the header {name}, which edge code may not."
            ));
        } else if kind == Kind::Function && lower != *name {
            return Err(format!(
                "The name of its header {name} is not in lower case."
            ));
        } else if HeaderName::try_from(*name).is_err() || HeaderValue::try_from(*value).is_err() {
            return Err(format!(
                "HTTP cannot carry the name or the value of its header {name}."
            ));
        }
    }
    Ok(headers)
}

/// The names and values of headers, cookies or a query.
fn entries<'a>(part: &str, all: &'a Value, kind: Kind) -> Ruling<Vec<(&'a str, &'a str)>> {
    if !all.is_object() && !all.is_null() {
        return Err(format!("Its {part} is not an object."));
    }
    let mut entries = Vec::new();
    for (name, field) in all.as_object().into_iter().flatten() {
        let (items, form) = match kind {
            Kind::Function => {
                let many = field["multiValue"].as_array().map(Vec::as_slice);
                (many.or(Some(std::slice::from_ref(field))), "{value: TEXT}")
            }
            Kind::Lambda => (
                field.as_array().map(Vec::as_slice),
                "[{key: NAME, value: TEXT}]",
            ),
        };
        let misshapen = || format!("Its {part}.{name} is not of the form {form}.");
        for item in items.ok_or_else(misshapen)? {
            let key = item["key"].as_str().filter(|_| kind == Kind::Lambda);
            let is_named = key.is_none_or(|key| key.eq_ignore_ascii_case(name));
            let value = item["value"].as_str().filter(|_| is_named);
            entries.push((name.as_str(), value.ok_or_else(misshapen)?));
        }
    }
    Ok(entries)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::super::event::made_up;
    use super::super::place::Site;
    use super::*;

    /// The kind of code, its event, the part that it returns, a change to that part, and the ruling.
    const RULINGS: &str = r#"function|viewer-request|request|{}|
function|viewer-request|request|{"querystring": "a=1", "cookies": {"a": {"multiValue": [{"value": "1"}]}}}|
function|viewer-request|none|{"statusCode": 302, "body": {"encoding": "base64", "data": "aGk="}}|
function|viewer-request|none|{"statusCode": "302"}|not a number
function|viewer-request|none|{"statusCode": 302, "headers": {"Location": {"value": "/"}}}|lower case
function|viewer-request|none|{"statusCode": 302, "headers": {"location": "/"}}|{value: TEXT}
function|viewer-request|request|{"uri": "index.html"}|starts with a slash
function|viewer-request|request|{"headers": {}}|read-only header host
function|viewer-response|response|{"statusCode": 404}|
function|viewer-response|request|{}|not a response
function|viewer-response|response|{"headers": {"x-edge-a": {"value": "1"}}}|may not
lambda|origin-response|response|{"status": 200, "headers": {}}|
lambda|origin-response|response|{"status": "204", "body": "a"}|and a body
lambda|origin-response|response|{"body": "?", "bodyEncoding": "base64"}|not in base64
lambda|origin-response|response|{"headers": {"a": {"value": "1"}}}|[{key: NAME
lambda|origin-response|response|{"headers": {"a": [{"key": "B", "value": "1"}]}}|[{key: NAME
lambda|origin-response|response|{"headers": {"a": [{"value": "1\n"}]}}|cannot carry
lambda|origin-request|request|{"origin": {"s3": {"domainName": "a.example", "path": "/a"}}}|
lambda|origin-request|request|{"origin": {"s3": {"domainName": "a.example", "path": "a/"}}}|origin's path
lambda|origin-request|request|{"origin": {"s3": {}, "custom": {}}}|exactly one
lambda|viewer-request|request|{"querystring": "a b"}|querystring
lambda|viewer-request|none|{"status": "200", "body": "BIG"}|may have 40960
lambda|origin-request|none|{"status": "200", "body": "BIG"}|"#;

    #[test]
    fn only_what_cloudfront_refuses_is_refused() {
        for line in RULINGS.lines() {
            let parts = Vec::from_iter(line.split('|'));
            let place = Place {
                site: Site::unborn(),
                host: "example.com".into(),
                pattern: String::new(),
                origin: None,
                event: parts[1].into(),
                kind: [Kind::Function, Kind::Lambda][usize::from(parts[0] == "lambda")],
                arn: String::new(),
                includes_body: false,
            };
            let event = made_up(&place, "/");
            let mut returned = event.get(parts[2]).cloned().unwrap_or(json!({}));
            let change = parts[3].replace("BIG", &"a".repeat(50_000));
            let change: serde_json::Map<_, _> = serde_json::from_str(&change).unwrap();
            returned.as_object_mut().unwrap().extend(change);
            match check(&place, &event, &returned) {
                Ok(()) => assert_eq!(parts[4], "", "{line}"),
                Err(why) => assert!(
                    !parts[4].is_empty() && why.contains(parts[4]),
                    "{line}: {why}"
                ),
            }
        }
    }
}
