//! Asks an origin: the URL that `--origin` maps it to, a function URL, a bucket, or the built-in echo.

use std::error::Error;
use std::fmt::Display;
use std::sync::Arc;
use std::time::Duration;

use http_body_util::{BodyExt, Full, Limited};
use hyper_util::rt::TokioIo;
use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use serde_json::{Map, Value, json};
use tokio::net::TcpStream;

use super::site::Site;
use super::{Failure, bucket, headers};
use crate::api::{Reply, Request};
use crate::protocol::Xml;
use crate::services::Shared;
use crate::services::cloudfront::origin_access::CONTROL;
use crate::services::lambda::url_traffic;
use crate::services::s3::Endpoint;

const MAX_BODY: usize = 256 << 20;
/// What a function may put in a URI although a request line cannot hold it.
const UNSAFE: &AsciiSet = &CONTROLS
    .add(b' ')
    .add(b'"')
    .add(b'#')
    .add(b'<')
    .add(b'>')
    .add(b'`');

pub async fn fetch(
    shared: &Arc<Shared>,
    site: &Site,
    origin: &Xml,
    mut request: Request,
    notes: &mut Vec<String>,
) -> Result<Reply, Failure> {
    let domain = origin.text("DomainName").to_ascii_lowercase();
    request.path.insert_str(0, origin.text("OriginPath"));
    request.host.clone_from(&domain);
    for header in origin.items("CustomHeaders") {
        headers::set(
            &mut request.headers,
            header.text("HeaderName"),
            header.text("HeaderValue"),
        );
    }
    headers::set(&mut request.headers, "x-amz-cf-id", &request.id);
    let signer = is_signed(shared, site, origin, &request).then_some(&*site.distribution_arn);
    let mut reply = match shared.origins.get(&domain) {
        Some(url) => {
            let seconds = origin
                .all("*/OriginReadTimeout")
                .first()
                .and_then(|one| one.text.parse().ok());
            // An origin is a real server, so it gets real seconds.
            let answer = tokio::time::timeout(
                Duration::from_secs(seconds.unwrap_or(30)),
                dial(url, request),
            )
            .await;
            let answer = answer
                .map_err(|_| Failure::unreachable(504, format!("{url} did not answer in time")))?;
            answer.map_err(|error| {
                Failure::unreachable(502, format!("cannot reach {url}: {error}"))
            })?
        }
        None if url_traffic::is_url_host(&domain) => {
            let reply = url_traffic::answer(shared, &request, signer).await;
            reply.ok_or_else(|| {
                Failure::unreachable(502, format!("no function has the URL {domain}"))
            })?
        }
        None => {
            let world = shared.world();
            match Endpoint::parse(&domain).filter(|it| it.is_served(&world)) {
                Some(endpoint) => {
                    let (reply, cause) =
                        bucket::fetch(&world, site, (origin, &endpoint), &request, signer)?;
                    notes.extend(cause.map(|cause| format!("error: {cause}")));
                    reply
                }
                None => echo(&request),
            }
        }
    };
    reply.headers = headers::filtered(&reply.headers, |name| {
        !headers::is_forbidden(name) && name != "transfer-encoding"
    });
    Ok(reply)
}

/// An origin's `CustomHeaders`, as a function set them.
pub fn custom_headers<'a>(pairs: impl Iterator<Item = (&'a str, impl Display)>) -> Xml {
    let header = |(name, value)| {
        Xml::new("OriginCustomHeader")
            .field("HeaderName", name)
            .field("HeaderValue", value)
    };
    Xml::counted("CustomHeaders", pairs.map(header))
}

/// Whether an origin access control signs this request.
fn is_signed(shared: &Shared, site: &Site, origin: &Xml, request: &Request) -> bool {
    let world = shared.world();
    let control = world.cloudfront.at_edge(
        &CONTROL,
        &site.account,
        origin.text("OriginAccessControlId"),
    );
    match control.map(|control| control.config().text("SigningBehavior")) {
        Some("always") => true,
        Some("no-override") => request.header("authorization").is_none(),
        _ => false,
    }
}

fn echo(request: &Request) -> Reply {
    let joined = |name: &http::HeaderName| {
        (
            name.to_string(),
            headers::values(&request.headers, name.as_str())
                .join(", ")
                .into(),
        )
    };
    let body = json!({
        "origin": request.host,
        "method": request.method.as_str(),
        "path": request.path,
        "query": request.query,
        "headers": request.headers.keys().map(joined).collect::<Map<String, Value>>(),
        "body": String::from_utf8_lossy(&request.body),
    });
    Reply::new(200).body("application/json", format!("{body:#}\n"))
}

async fn dial(
    url: &http::Uri,
    mut request: Request,
) -> Result<Reply, Box<dyn Error + Send + Sync>> {
    let host = url
        .host()
        .filter(|_| url.scheme_str() == Some("http"))
        .ok_or("only http:// URLs can stand in for an origin")?;
    let stream =
        TcpStream::connect((host.trim_matches(['[', ']']), url.port_u16().unwrap_or(80))).await?;
    let (mut sender, connection) =
        hyper::client::conn::http1::handshake(TokioIo::new(stream)).await?;
    let mark = if request.query.is_empty() { "" } else { "?" };
    let target = format!(
        "{}{}{mark}{}",
        url.path().trim_end_matches('/'),
        request.path,
        request.query
    );
    // A function may have replaced the body.
    request.headers.remove("content-length");
    let mut outgoing = http::Request::new(Full::new(request.body));
    *outgoing.uri_mut() = utf8_percent_encode(&target, UNSAFE).to_string().parse()?;
    (*outgoing.method_mut(), *outgoing.headers_mut()) = (request.method, request.headers);
    let exchange = async move {
        let (head, body) = sender.send_request(outgoing).await?.into_parts();
        let body = Limited::new(body, MAX_BODY).collect().await?.to_bytes();
        Ok(Reply {
            status: head.status,
            headers: head.headers,
            body,
        })
    };
    // The connection ends once the exchange has dropped its sender.
    tokio::join!(exchange, connection).0
}
