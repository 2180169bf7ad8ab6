//! Calls to a service that is not simulated: they go to the user's own emulator, or are refused.

use http::Uri;

use crate::api::{Reply, Request};
use crate::error::ApiError;
use crate::protocol::{Dialect, Protocol, Xml};

/// Marks a forwarded request, so that one which comes back is not sent round again.
const MARK: &str = "x-sim-forwarded";
const CBOR: &str = "rpc-v2-cbor";
const HOP_BY_HOP: [&str; 4] = ["connection", "expect", "keep-alive", "transfer-encoding"];

pub async fn answer(emulator: Option<&Uri>, service: &str, request: &Request) -> Reply {
    let refusal = match emulator.filter(|_| !request.headers.contains_key(MARK)) {
        None => ApiError::not_simulated(&format!(
            "the service {service:?}. To pass it to an emulator of yours, start it with --forward URL"
        )),
        Some(url) => match send(url, request).await {
            Ok(reply) => return reply,
            Err(error) => {
                let (host, port) = (url.host().unwrap_or_default(), url.port_u16().unwrap_or(80));
                let message = format!(
                    "The simulator forwards {service:?} to {host}:{port}, and got no answer: {}. Start the emulator there, or correct --forward.",
                    error.without_url()
                );
                // A 400, so that no SDK retries it.
                ApiError::new(400, "ForwardFailed", message)
            }
        },
    };
    error_reply(&refusal, service, request)
}

/// `Host` stays ours, so that a URL which the emulator makes from it leads back here.
async fn send(emulator: &Uri, request: &Request) -> reqwest::Result<Reply> {
    // reqwest wants one even for plain HTTP.
    let _ = rustls::crypto::aws_lc_rs::default_provider().install_default();
    let client = reqwest::Client::builder().no_proxy();
    let client = client.redirect(reqwest::redirect::Policy::none()).build()?;
    let (base, mark) = (
        emulator.to_string(),
        if request.query.is_empty() { "" } else { "?" },
    );
    let url = format!(
        "{}{}{mark}{}",
        base.trim_end_matches('/'),
        request.path,
        request.query
    );
    let sent = (client.request(request.method.clone(), url))
        .headers(end_to_end(&request.headers))
        .header(MARK, "1")
        .body(request.body.clone());
    let response = sent.send().await?;
    Ok(Reply {
        status: response.status(),
        headers: end_to_end(response.headers()),
        body: response.bytes().await?,
    })
}

fn end_to_end(headers: &http::HeaderMap) -> http::HeaderMap {
    let kept = (headers.iter()).filter(|(name, _)| !HOP_BY_HOP.contains(&name.as_str()));
    kept.map(|(name, value)| (name.clone(), value.clone()))
        .collect()
}

/// An SDK shows an error's message only if it comes in the protocol that it spoke.
fn error_reply(error: &ApiError, service: &str, request: &Request) -> Reply {
    let reply = Reply::new(error.status);
    if request.header("smithy-protocol") == Some(CBOR) {
        // A map of two entries, and each text with a length of eight bytes.
        let mut body = vec![0xa2];
        for text in ["__type", error.code, "message", &error.message] {
            body.push(0x7b);
            body.extend((text.len() as u64).to_be_bytes());
            body.extend(text.bytes());
        }
        return (reply.body("application/cbor", body)).header("smithy-protocol", CBOR);
    }
    if service == "ec2" {
        let fields = Xml::new("Error")
            .field("Code", error.code)
            .field("Message", &error.message);
        let root = Xml::new("Response").with(Xml::new("Errors").with(fields));
        return reply.body("text/xml", root.field("RequestID", &request.id).print(""));
    }
    Dialect::of(seeming_protocol(request)).error_reply(error, &request.id)
}

fn seeming_protocol(request: &Request) -> Protocol {
    let content_type = request.header("content-type").unwrap_or_default();
    if content_type.contains("x-www-form-urlencoded") || content_type.contains("xml") {
        Protocol::Query
    } else if request.header("x-amz-target").is_some() {
        Protocol::Json
    } else {
        Protocol::RestJson
    }
}
