//! A loopback server that notes each request: an endpoint, with or without TLS, and a proxy too.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

use awsedge_rig::{Cloud, Reply};
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use rustls::pki_types::PrivateKeyDer;
use rustls::{ServerConfig, ServerConnection, StreamOwned};

/// A name for this machine that, unlike `localhost`, goes through a proxy.
pub const HOST: &str = "aws.localhost";
const TLS_HANDSHAKE: u8 = 22;

pub struct Server {
    pub port: u16,
    /// In PEM. It signs itself, for [`HOST`].
    pub certificate: String,
    seen: Arc<Mutex<Vec<Request>>>,
}

#[derive(Clone)]
pub struct Request {
    pub method: String,
    pub target: String,
    headers: Vec<(String, String)>,
    pub body: String,
}

struct Handler {
    tls: Arc<ServerConfig>,
    seen: Arc<Mutex<Vec<Request>>>,
    answer: Box<dyn Fn(&Request) -> Reply + Send + Sync>,
}

impl Server {
    /// Whatever host a request names, the simulator answers it.
    pub fn before(cloud: &Cloud) -> Self {
        Self::between(cloud, |_, forward| forward())
    }

    /// `answer` is given each request, and the means to ask the simulator.
    pub fn between(
        cloud: &Cloud,
        answer: impl Fn(&Request, &dyn Fn() -> Reply) -> Reply + Send + Sync + 'static,
    ) -> Self {
        // The server's thread never ends, so a clone would leave the simulator running.
        let cloud = Cloud::at(cloud.address());
        Self::start(Box::new(move |request| {
            let passed = ["authorization", "content-type", "x-amz-target"]
                .map(|name| (name, request.header(name)));
            let passed = Vec::from_iter(passed.into_iter().filter(|(_, value)| !value.is_empty()));
            let path = request
                .target
                .strip_prefix("http://")
                .and_then(|rest| rest.find('/').map(|at| &rest[at..]));
            let path = path.unwrap_or(&request.target);
            answer(request, &|| {
                cloud.request(&request.method, path, &passed, &request.body)
            })
        }))
    }

    pub fn answering(json: serde_json::Value) -> Self {
        Self::start(Box::new(move |_| Reply {
            status: 200,
            headers: Vec::new(),
            body: json.to_string(),
        }))
    }

    pub fn url(&self) -> String {
        format!("http://127.0.0.1:{}", self.port)
    }

    /// The requests since the last look.
    pub fn take(&self) -> Vec<Request> {
        std::mem::take(&mut self.seen.lock().unwrap())
    }

    fn start(answer: Box<dyn Fn(&Request) -> Reply + Send + Sync>) -> Self {
        let made = rcgen::generate_simple_self_signed([HOST.to_owned()]).unwrap();
        let key = PrivateKeyDer::Pkcs8(made.signing_key.serialize_der().into());
        let tls = ServerConfig::builder_with_provider(
            rustls::crypto::aws_lc_rs::default_provider().into(),
        )
        .with_safe_default_protocol_versions()
        .unwrap()
        .with_no_client_auth()
        .with_single_cert(vec![made.cert.der().clone()], key);
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap();
        let server = Self {
            port: listener.local_addr().unwrap().port(),
            certificate: format!(
                "-----BEGIN CERTIFICATE-----\n{}\n-----END CERTIFICATE-----\n",
                STANDARD.encode(made.cert.der())
            ),
            seen: Arc::default(),
        };
        let handler = Arc::new(Handler {
            tls: Arc::new(tls.unwrap()),
            seen: Arc::clone(&server.seen),
            answer,
        });
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let handler = Arc::clone(&handler);
                // A client that refuses the certificate ends its connection with an error.
                std::thread::spawn(move || handler.accept(&stream).is_ok());
            }
        });
        server
    }
}

impl Request {
    pub fn header(&self, name: &str) -> &str {
        let found = self
            .headers
            .iter()
            .find(|(key, _)| key.eq_ignore_ascii_case(name));
        found.map_or("", |(_, value)| value)
    }

    fn read(stream: impl Read) -> io::Result<Self> {
        let mut stream = BufReader::new(stream);
        let lines = stream
            .by_ref()
            .lines()
            .take_while(|line| !line.as_ref().is_ok_and(String::is_empty));
        let lines = lines.collect::<io::Result<Vec<_>>>()?;
        let mut words = lines
            .first()
            .ok_or(io::ErrorKind::UnexpectedEof)?
            .split(' ')
            .map(str::to_owned);
        let headers = lines.iter().filter_map(|line| line.split_once(": "));
        let mut request = Self {
            method: words.next().unwrap_or_default(),
            target: words.next().unwrap_or_default(),
            headers: headers
                .map(|(name, value)| (name.to_owned(), value.to_owned()))
                .collect(),
            body: String::new(),
        };
        let length = request.header("content-length").parse().unwrap_or(0);
        stream.take(length).read_to_string(&mut request.body)?;
        Ok(request)
    }
}

impl Handler {
    /// Serves one request. After a CONNECT, it plays the far end too.
    fn accept(&self, mut stream: &TcpStream) -> io::Result<()> {
        let mut first = [0];
        stream.peek(&mut first)?;
        if first == [TLS_HANDSHAKE] {
            let connection =
                ServerConnection::new(Arc::clone(&self.tls)).map_err(io::Error::other)?;
            let mut stream = StreamOwned::new(connection, stream);
            let request = self.note(&mut stream)?;
            return self.reply(&request, stream);
        }
        let request = self.note(stream)?;
        if request.method != "CONNECT" {
            return self.reply(&request, stream);
        }
        stream.write_all(b"HTTP/1.1 200 OK\r\n\r\n")?;
        self.accept(stream)
    }

    fn note(&self, stream: impl Read) -> io::Result<Request> {
        Request::read(stream).inspect(|request| self.seen.lock().unwrap().push(request.clone()))
    }

    fn reply(&self, request: &Request, mut stream: impl Write) -> io::Result<()> {
        let reply = (self.answer)(request);
        let (status, body, error) = (reply.status, &reply.body, reply.header("x-amzn-errortype"));
        let error = match error {
            "" => String::new(),
            code => format!("x-amzn-errortype: {code}\r\n"),
        };
        let head = format!(
            "HTTP/1.1 {status} \r\n{error}Connection: close\r\nContent-Length: {}",
            body.len()
        );
        stream.write_all(format!("{head}\r\n\r\n{body}").as_bytes())?;
        stream.flush()
    }
}
