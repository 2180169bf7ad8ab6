//! A simulator whose clock stands still, and a connection to it.

use std::io::{Cursor, Write};

use awsedge_sim::{Options, Sim};
use base64::prelude::{BASE64_STANDARD, Engine};
use bytes::Bytes;
use http_body_util::{BodyExt, Full};
use hyper::client::conn::http1::{SendRequest, handshake};
use hyper_util::rt::TokioIo;
use serde_json::{Value, json};
use tokio::net::TcpStream;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

pub const FUNCTIONS: &str = "/2015-03-31/functions";
pub const TRUST: &str =
    r#"{"Statement":{"Effect":"Allow","Action":"sts:AssumeRole","Principal":"*"}}"#;

pub struct Client {
    pub sim: Sim,
    connection: Option<SendRequest<Full<Bytes>>>,
}

#[derive(Debug)]
pub struct Answer {
    pub status: u16,
    pub headers: http::HeaderMap,
    pub body: String,
}

impl Client {
    pub async fn start() -> Self {
        let sim = Sim::start(Options {
            speed: 0.0,
            ..Options::default()
        })
        .await
        .unwrap();
        for (key, value) in [
            ("rate_limits", "false"),
            ("role_propagation", "0"),
            ("lambda_update", "0"),
        ] {
            sim.set(key, value).unwrap();
        }
        Self {
            sim,
            connection: None,
        }
    }

    /// An unsigned call, whose service the simulator tells from its form.
    pub async fn call(&mut self, method: &str, path: &str, body: impl Into<Bytes>) -> Answer {
        self.send(request(method, path, &[], body)).await.unwrap()
    }

    /// Fails if the simulator drops the connection.
    pub async fn send(&mut self, request: http::Request<Full<Bytes>>) -> hyper::Result<Answer> {
        let mut kept = self.connection.take();
        if let Some(connection) = &mut kept
            && connection.ready().await.is_err()
        {
            kept = None;
        }
        let mut connection = match kept {
            Some(connection) => connection,
            None => {
                let stream = TcpStream::connect(self.sim.address()).await.unwrap();
                let (connection, driver) = handshake(TokioIo::new(stream)).await?;
                tokio::spawn(driver);
                connection
            }
        };
        let (head, body) = connection.send_request(request).await?.into_parts();
        let body = String::from_utf8_lossy(&body.collect().await?.to_bytes()).into();
        self.connection = Some(connection);
        Ok(Answer {
            status: head.status.as_u16(),
            headers: head.headers,
            body,
        })
    }

    pub async fn create_role(&mut self, name: &str) -> hyper::Result<Answer> {
        let form = format!(
            "Action=CreateRole&Version=2010-05-08&RoleName={name}&AssumeRolePolicyDocument={TRUST}"
        );
        self.send(request("POST", "/", &[], form)).await
    }

    /// The Node.js function `fn`.
    pub async fn create_function(&mut self, zip: &[u8]) -> Answer {
        self.create_role("fn").await.unwrap();
        let function = json!({
            "FunctionName": "fn",
            "Role": "arn:aws:iam::123456789012:role/fn",
            "Runtime": "nodejs20.x",
            "Handler": "index.handler",
            "Timeout": 60,
            "Code": {"ZipFile": BASE64_STANDARD.encode(zip)},
        });
        self.call("POST", FUNCTIONS, function.to_string()).await
    }

    pub async fn invoke(&mut self, event: &Value) -> Value {
        let answer = self
            .call(
                "POST",
                &format!("{FUNCTIONS}/fn/invocations"),
                event.to_string(),
            )
            .await;
        serde_json::from_str(&answer.body).unwrap()
    }
}

impl Answer {
    #[track_caller]
    pub fn assert(&self, status: u16, text: &str) {
        assert!(
            self.status == status && self.body.contains(text),
            "expected {status} with {text:?}: {self:?}"
        );
    }
}

pub fn request(
    method: &str,
    path: &str,
    headers: &[(&str, &str)],
    body: impl Into<Bytes>,
) -> http::Request<Full<Bytes>> {
    try_request(method, path, headers, body).unwrap()
}

pub fn try_request(
    method: &str,
    path: &str,
    headers: &[(&str, &str)],
    body: impl Into<Bytes>,
) -> http::Result<http::Request<Full<Bytes>>> {
    let mut request = http::Request::builder().method(method).uri(path);
    if !headers.iter().any(|(name, _)| *name == "host") {
        request = request.header("host", "localhost");
    }
    let request = headers.iter().fold(request, |request, (name, value)| {
        request.header(*name, *value)
    });
    request.body(Full::new(body.into()))
}

/// An entry whose name holds ` -> ` is a symbolic link.
pub fn zip(entries: &[(&str, &str)]) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in entries {
        match name.split_once(" -> ") {
            Some((link, target)) => zip
                .add_symlink(link, target, SimpleFileOptions::default())
                .unwrap(),
            None => {
                zip.start_file(name, SimpleFileOptions::default()).unwrap();
                zip.write_all(content.as_bytes()).unwrap();
            }
        }
    }
    zip.finish().unwrap().into_inner()
}
