//! A bucket as an origin: its REST endpoint and its website, and who may read from them.

mod access;
mod cors;
mod endpoint;
mod website;

use http::Method;
use serde_json::json;

pub use access::Reader;
use access::Reading;
pub use endpoint::Endpoint;

use super::objects::byte_range;
use super::{Bucket, Object, listing, no_bucket};
use crate::api::{Reply, Request, decode};
use crate::error::{ApiError, ApiResult};
use crate::protocol::Input;
use crate::services::{Registered, SERVICES, World};

/// What CloudFront sends to a bucket, and as whom.
pub struct Fetch<'a> {
    pub endpoint: &'a Endpoint,
    pub request: &'a Request,
    pub reader: Reader,
    pub is_secure: bool,
}

/// The reply, and why it is a refusal, which S3 itself would not say.
pub fn serve(world: &World, fetch: &Fetch) -> (Reply, Option<String>) {
    let (request, mut cause) = (fetch.request, None);
    let bucket = addressed(world, fetch, &mut cause);
    let result = bucket.and_then(|bucket| {
        if let Some(redirect) = fetch.endpoint.redirect(world, bucket, request)? {
            return Ok(redirect);
        }
        if request.method == Method::OPTIONS {
            return cors::preflight(bucket, request);
        }
        let mut reading = Reading::new(bucket, fetch);
        let result = match fetch.endpoint.is_website {
            true => website::answer(&mut reading),
            false => rest(&mut reading),
        };
        let reply = result.unwrap_or_else(|error| error_reply(fetch, &error));
        cause = reading.refusal.filter(|_| reply.status.is_client_error());
        Ok(cors::decorated(reply, bucket, request))
    });
    let reply = result.unwrap_or_else(|error| {
        cause.get_or_insert_with(|| error.message.clone());
        error_reply(fetch, &error)
    });
    (reply.header("server", "AmazonS3"), cause)
}

/// S3 goes by the `Host` header, so a behavior that forwards the viewer's names another bucket.
fn addressed<'w>(
    world: &'w World,
    fetch: &Fetch,
    cause: &mut Option<String>,
) -> ApiResult<&'w Bucket> {
    let host = fetch.request.header("host").unwrap_or_default();
    let host = host.split(':').next().unwrap_or(host).to_ascii_lowercase();
    if host == fetch.request.host {
        return (world.s3.buckets.get(&fetch.endpoint.bucket)).ok_or_else(no_bucket);
    }
    *cause = Some(format!(
        "S3 was sent the Host header {host}, which is not the origin's name"
    ));
    if !matches!(fetch.reader, Reader::Anonymous) {
        let message =
            "The request signature we calculated does not match the signature you provided.";
        return Err(ApiError::new(403, "SignatureDoesNotMatch", message));
    }
    let name = Endpoint::parse(&host).map_or(host, |it| it.bucket);
    world.s3.buckets.get(&name).ok_or_else(no_bucket)
}

fn rest(reading: &mut Reading) -> ApiResult<Reply> {
    let (request, bucket) = (reading.fetch.request, reading.bucket);
    let key = key_of(request);
    match request.method.as_str() {
        "GET" | "HEAD" if key.is_empty() => {
            reading.check("s3:ListBucket", None)?;
            let fields = json!({
                "Bucket": bucket.name,
                "Delimiter": request.param("delimiter"),
                "Marker": request.param("marker"),
                "Prefix": request.param("prefix"),
            });
            let input = Input {
                fields,
                ..Input::default()
            };
            let page = listing::by_marker(bucket, &input)?;
            Ok(api().model.encode("ListObjects", &request.id, page.into()))
        }
        "GET" | "HEAD" => object_reply(reading.object(&key)?, request),
        method @ ("PUT" | "DELETE") => {
            let action = if method == "PUT" {
                "s3:PutObject"
            } else {
                "s3:DeleteObject"
            };
            reading.check(action, Some(&key))?;
            Err(ApiError::not_simulated(
                "writes to a bucket through CloudFront",
            ))
        }
        _ => Err(wrong_method()),
    }
}

/// S3 reads a `+` in a path as a space.
fn key_of(request: &Request) -> String {
    let path = request.path.strip_prefix('/').unwrap_or(&request.path);
    decode(&path.replace('+', " "))
}

fn whole(object: &Object) -> Reply {
    let reply = Reply {
        body: object.content.clone(),
        ..Reply::new(200)
    };
    (object.headers.iter())
        .fold(reply, |reply, (name, value)| reply.header(name, value))
        .header("etag", &object.etag)
        .header("last-modified", &object.modified.http_date())
}

fn object_reply(object: &Object, request: &Request) -> ApiResult<Reply> {
    let mut reply = whole(object).header("accept-ranges", "bytes");
    if let Some(version) = &object.version {
        reply = reply.header("x-amz-version-id", version);
    }
    let size = object.content.len();
    if request.header("if-none-match") == Some(&object.etag) {
        return Ok(Reply {
            headers: reply.headers,
            ..Reply::new(304)
        });
    }
    match byte_range(request.header("range").unwrap_or_default(), size) {
        None => Ok(reply),
        Some(range) if range.is_empty() => {
            let message = "The requested range is not satisfiable";
            Err(ApiError::new(416, "InvalidRange", message))
        }
        Some(range) => {
            let span = format!("bytes {}-{}/{size}", range.start, range.end - 1);
            (reply.status, reply.body) =
                (http::StatusCode::PARTIAL_CONTENT, reply.body.slice(range));
            Ok(reply.header("content-range", &span))
        }
    }
}

fn error_reply(fetch: &Fetch, error: &ApiError) -> Reply {
    match fetch.endpoint.is_website {
        true => website::error_page(error),
        false => (api().own_dialect().error_reply(error, &fetch.request.id))
            .header("content-type", "application/xml"),
    }
}

fn wrong_method() -> ApiError {
    let message = "The specified method is not allowed against this resource.";
    ApiError::new(405, "MethodNotAllowed", message)
}

fn api() -> &'static Registered {
    let mut services = SERVICES.iter();
    (services.find(|it| it.operation("ListObjects").is_some())).expect("S3 is registered")
}
