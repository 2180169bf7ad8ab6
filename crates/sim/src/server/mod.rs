//! The one port: reads a request, and hands it to the edge, the controls or a service.

mod control;
mod guard;

use std::net::SocketAddr;
use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use futures_util::FutureExt;
use http_body_util::{BodyExt, Full, LengthLimitError, Limited};
use hyper::body::{Body, Incoming};
use hyper_util::rt::TokioIo;
use tokio::net::{TcpListener, TcpStream};
use tokio::task::JoinSet;

use crate::api::{Reply, Request};
use crate::edge;
use crate::error::ApiError;
use crate::gate::{Dropped, Gate, identify, is_signed};
use crate::services::lambda::url_traffic;

/// Room for Lambda's largest unpacked code, as one S3 object.
const MAX_BODY: usize = 300 << 20;

/// Serves until the task is aborted, which ends every connection too.
pub async fn serve(listener: TcpListener, gate: Arc<Gate>) {
    let mut connections = JoinSet::new();
    loop {
        match listener.accept().await {
            Ok((stream, peer)) => {
                connections.spawn(connection(stream, peer, Arc::clone(&gate)));
            }
            // Out of file descriptors, most likely: they come back as connections end.
            Err(_) => tokio::time::sleep(Duration::from_millis(50)).await,
        }
        while connections.try_join_next().is_some() {}
    }
}

async fn connection(stream: TcpStream, peer: SocketAddr, gate: Arc<Gate>) {
    let _ = stream.set_nodelay(true);
    let service = hyper::service::service_fn(|request| respond(&gate, peer, request));
    // An error here is the client's doing, or a fault's, and there is nobody left to tell.
    let _ = hyper::server::conn::http1::Builder::new()
        .serve_connection(TokioIo::new(stream), service)
        .await;
}

async fn respond(
    gate: &Gate,
    peer: SocketAddr,
    incoming: http::Request<Incoming>,
) -> Result<http::Response<Full<Bytes>>, Dropped> {
    let (head, body) = incoming.into_parts();
    let mut request = Request {
        method: head.method,
        path: head.uri.path().into(),
        query: head.uri.query().unwrap_or_default().into(),
        headers: head.headers,
        client_ip: peer.ip().to_string(),
        id: crate::ids::Ids::new(fastrand::u64(..)).uuid(),
        ..Request::default()
    };
    request.host = guard::host_name(request.header("host").unwrap_or_default());
    let mut reply = match read(body).await? {
        Some(body) => {
            request.body = body;
            let answer = AssertUnwindSafe(route(gate, request)).catch_unwind().await;
            answer.unwrap_or_else(|_| {
                Ok(Reply::text(
                    500,
                    "The simulator has a bug; its standard error says where.",
                ))
            })?
        }
        None => too_large(&request),
    };
    if !reply.headers.contains_key("date") {
        reply = reply.header("date", &gate.shared.world().now.http_date());
    }
    let mut response = http::Response::new(Full::new(reply.body));
    *response.status_mut() = reply.status;
    *response.headers_mut() = reply.headers;
    Ok(response)
}

async fn route(gate: &Gate, request: Request) -> Result<Reply, Dropped> {
    let shared = &gate.shared;
    if edge::serves(&shared.world(), &request.host) {
        return Ok(edge::serve(shared, request).await);
    }
    // An SDK puts a bucket's name in the same place, and many buckets are named for their site.
    let is_api_call = !guard::is_from_browser(&request) && is_signed(&request);
    let local = edge::Local::of(&shared.world(), &request).filter(|_| !is_api_call);
    if let Some(local) = local {
        let request = local.inward(&shared.world(), request);
        let reply = edge::serve(shared, request).await;
        return Ok(local.outward(&shared.world(), reply));
    }
    if url_traffic::is_url_host(&request.host)
        && let Some(reply) = url_traffic::answer(shared, &request, None).await
    {
        return Ok(reply);
    }
    if let Err(reason) = guard::check(&request) {
        return Ok(Reply::text(403, &reason));
    }
    if request.path == "/_sim" || request.path.starts_with("/_sim/") {
        return Ok(control::answer(gate, &request));
    }
    // A page that is opened straight from a bucket must not share the API's origin.
    let reply = gate.call(request).await?;
    Ok(reply.header("content-security-policy", "sandbox"))
}

/// The body, unless it is too large to hold.
async fn read(body: Incoming) -> Result<Option<Bytes>, Dropped> {
    if body.size_hint().lower() > MAX_BODY as u64 {
        return Ok(None);
    }
    match Limited::new(body, MAX_BODY).collect().await {
        Ok(collected) => Ok(Some(collected.to_bytes())),
        Err(error) if error.is::<LengthLimitError>() => Ok(None),
        Err(_) => Err(Dropped),
    }
}

fn too_large(request: &Request) -> Reply {
    let message = format!("Request must be smaller than {MAX_BODY} bytes");
    match identify(request).0 {
        Ok(service) => service.own_dialect().error_reply(
            &ApiError::new(413, "RequestEntityTooLargeException", message),
            &request.id,
        ),
        Err(_) => Reply::text(413, &message),
    }
}
