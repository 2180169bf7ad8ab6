//! The event of an ordinary GET, in the form that each kind of code takes.

use aws_sdk_cloudfront::types as aws;
use serde_json::{Value, json};

use super::place::{Kind, Place};

/// From the range that is set aside for documentation.
const VIEWER_IP: &str = "203.0.113.1";

const VIEWER_HEADERS: &[(&str, &str)] = &[
    ("Accept", "text/html,*/*"),
    ("Accept-Encoding", "gzip"),
    ("Accept-Language", "en-US,en"),
    ("User-Agent", "Mozilla/5.0 (compatible; awsedge)"),
];

/// A policy may ask CloudFront for these, and new code must not fail for lack of them.
const CLOUDFRONT_HEADERS: &[(&str, &str)] = &[
    ("CloudFront-Forwarded-Proto", "https"),
    ("CloudFront-Is-Desktop-Viewer", "true"),
    ("CloudFront-Is-Mobile-Viewer", "false"),
    ("CloudFront-Is-SmartTV-Viewer", "false"),
    ("CloudFront-Is-Tablet-Viewer", "false"),
    ("CloudFront-Viewer-Address", "203.0.113.1:50000"),
    ("CloudFront-Viewer-Country", "US"),
];

const RESPONSE_HEADERS: &[(&str, &str)] = &[
    ("Content-Length", "100"),
    ("Content-Type", "text/html"),
    ("Date", "Thu, 01 Jan 2026 00:00:00 GMT"),
    ("ETag", "\"1\""),
    ("Last-Modified", "Thu, 01 Jan 2026 00:00:00 GMT"),
];

/// For Lambda@Edge, this is what goes in `Records[0].cf`.
pub fn made_up(place: &Place, path: &str) -> Value {
    let context = json!({
        "distributionDomainName": place.site.domain,
        "distributionId": place.site.id,
        "eventType": place.event,
        "requestId": "awsedge-edge-code-check",
    });
    let mut sent = vec![("Host", place.host.as_str())];
    sent.extend(VIEWER_HEADERS);
    if place.kind == Kind::Function || place.event != "viewer-request" {
        sent.extend(CLOUDFRONT_HEADERS);
    }
    if place.faces_origin() {
        sent.push(("X-Forwarded-For", VIEWER_IP));
    }
    let sent = headers(place.kind, sent);
    let answered = headers(place.kind, RESPONSE_HEADERS.iter().copied());
    let (mut event, response) = match place.kind {
        Kind::Function => (
            json!({
                "version": "1.0",
                "context": context,
                "viewer": {"ip": VIEWER_IP},
                "request": {"method": "GET", "uri": path, "querystring": {}, "headers": sent, "cookies": {}},
            }),
            json!({"statusCode": 200, "statusDescription": "OK", "headers": answered, "cookies": {}}),
        ),
        Kind::Lambda => (
            json!({
                "config": context,
                "request": {"clientIp": VIEWER_IP, "method": "GET", "uri": path, "querystring": "", "headers": sent},
            }),
            json!({"status": "200", "statusDescription": "OK", "headers": answered}),
        ),
    };
    if place.is_on_response() {
        event["response"] = response;
    }
    if place.includes_body {
        event["request"]["body"] = json!({"inputTruncated": false, "action": "read-only", "encoding": "base64", "data": ""});
    }
    if let Some(held) = place.origin.as_ref().filter(|_| place.faces_origin()) {
        event["request"]["origin"] = origin(held, headers(place.kind, place.origin_headers()));
    }
    event
}

fn headers<'a>(kind: Kind, pairs: impl IntoIterator<Item = (&'a str, &'a str)>) -> Value {
    let entry = |(name, value): (&str, &str)| match kind {
        Kind::Function => (name.to_lowercase(), json!({"value": value})),
        Kind::Lambda => (name.to_lowercase(), json!([{"key": name, "value": value}])),
    };
    Value::Object(pairs.into_iter().map(entry).collect())
}

fn origin(held: &aws::Origin, headers: Value) -> Value {
    let (domain, path) = (held.domain_name(), held.origin_path().unwrap_or_default());
    let mut origin = json!({"domainName": domain, "path": path, "customHeaders": headers});
    if let Some(s3) = held.s3_origin_config() {
        origin["authMethod"] = match s3.origin_access_identity() {
            "" => "none".into(),
            _ => "origin-access-identity".into(),
        };
        let region = domain.split('.').rfind(|part| engine::arn::is_region(part));
        origin["region"] = region.unwrap_or("us-east-1").into();
        return json!({"s3": origin});
    }
    let custom = held.custom_origin_config();
    let is_plain = custom.is_some_and(|it| it.origin_protocol_policy().as_str() == "http-only");
    let port = custom.map(|it| {
        if is_plain {
            it.http_port
        } else {
            it.https_port
        }
    });
    origin["protocol"] = if is_plain { "http" } else { "https" }.into();
    origin["port"] = port.unwrap_or(443).into();
    origin["readTimeout"] = json!(custom.and_then(|it| it.origin_read_timeout).unwrap_or(30));
    origin["keepaliveTimeout"] = json!(
        custom
            .and_then(|it| it.origin_keepalive_timeout)
            .unwrap_or(5)
    );
    origin["sslProtocols"] = json!(["TLSv1.2"]);
    json!({"custom": origin})
}
