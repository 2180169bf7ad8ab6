//! The website endpoint: index and error documents, and redirects.

use http::{Method, StatusCode};
use quick_xml::escape::escape;
use serde_json::Value;

use super::access::Reading;
use super::{key_of, object_reply, whole, wrong_method};
use crate::api::{Reply, Request};
use crate::error::{ApiError, ApiResult};
use crate::protocol::one_or_many;
use crate::services::s3::listing::url_encoded;

pub fn answer(reading: &mut Reading) -> ApiResult<Reply> {
    let (bucket, request) = (reading.bucket, reading.fetch.request);
    let site = &bucket.configuration["Website"];
    if site.is_null() {
        let message = "The specified bucket does not have a website configuration";
        return Err(ApiError::new(404, "NoSuchWebsiteConfiguration", message));
    }
    if !matches!(request.method, Method::GET | Method::HEAD) {
        return Err(wrong_method());
    }
    if !site["RedirectAllRequestsTo"].is_null() {
        return Ok(redirect(request, &site["RedirectAllRequestsTo"], ""));
    }
    if let Some(redirect) = routed(site, request, None) {
        return Ok(redirect);
    }
    let index = site["IndexDocument"]["Suffix"].as_str().unwrap_or_default();
    let error = match page(reading, index) {
        Ok(reply) => return Ok(reply),
        Err(error) => error,
    };
    if let Some(redirect) = routed(site, request, Some(error.status)) {
        return Ok(redirect);
    }
    let document = site["ErrorDocument"]["Key"].as_str();
    match document.and_then(|key| reading.object(key).ok()) {
        Some(document) => Ok(Reply {
            status: Reply::new(error.status).status,
            ..whole(document).header("x-amz-error-code", error.code)
        }),
        None => Err(error),
    }
}

pub fn error_page(error: &ApiError) -> Reply {
    let reply = Reply::new(error.status).header("x-amz-error-code", error.code);
    let page = format!(
        "<html>\n<head><title>{status}</title></head>\n<body>\n<h1>{status}</h1>\n<ul>\n\
         <li>Code: {}</li>\n<li>Message: {}</li>\n</ul>\n</body>\n</html>\n",
        error.code,
        escape(&error.message),
        status = reply.status,
    );
    reply.body("text/html; charset=utf-8", page)
}

fn page(reading: &mut Reading, index: &str) -> ApiResult<Reply> {
    let request = reading.fetch.request;
    let mut key = key_of(request);
    let is_folder = key.is_empty() || key.ends_with('/');
    if is_folder {
        key.push_str(index);
    }
    match reading.object(&key) {
        Ok(object) => match object.headers.get("x-amz-website-redirect-location") {
            Some(location) => Ok(Reply::new(301).header("location", location)),
            None => object_reply(object, request),
        },
        Err(_) if !is_folder && reading.object(&format!("{key}/{index}")).is_ok() => {
            Ok(Reply::new(302).header("location", &format!("{}/", request.path)))
        }
        Err(error) => Err(error),
    }
}

/// The first routing rule's redirect: among those for this error, or those that ask for none.
fn routed(site: &Value, request: &Request, error: Option<u16>) -> Option<Reply> {
    let (key, error) = (key_of(request), error.map(|status| status.to_string()));
    one_or_many(&site["RoutingRules"]).iter().find_map(|rule| {
        let prefix = rule["Condition"]["KeyPrefixEquals"]
            .as_str()
            .unwrap_or_default();
        let wanted = rule["Condition"]["HttpErrorCodeReturnedEquals"].as_str();
        (wanted == error.as_deref() && key.starts_with(prefix))
            .then(|| redirect(request, &rule["Redirect"], prefix))
    })
}

fn redirect(request: &Request, to: &Value, prefix: &str) -> Reply {
    let text = |field: &str| to[field].as_str();
    let path = match (text("ReplaceKeyWith"), text("ReplaceKeyPrefixWith")) {
        (Some(key), _) => format!("/{key}"),
        (_, Some(start)) => {
            let key = key_of(request);
            let rest = key.strip_prefix(prefix).unwrap_or_default();
            format!("/{start}{}", url_encoded(rest))
        }
        _ => request.path.clone(),
    };
    let host = text("HostName")
        .or(request.header("host"))
        .unwrap_or_default();
    let mark = if request.query.is_empty() { "" } else { "?" };
    let protocol = text("Protocol").unwrap_or("http");
    let status = text("HttpRedirectCode").and_then(|code| code.parse().ok());
    Reply::new(status.unwrap_or(StatusCode::MOVED_PERMANENTLY.as_u16())).header(
        "location",
        &format!("{protocol}://{host}{path}{mark}{}", request.query),
    )
}
