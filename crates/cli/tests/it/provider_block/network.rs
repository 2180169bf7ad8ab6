//! Endpoints, proxies and certificates.

use std::io::Read;
use std::net::TcpListener;

use awsedge_rig::Cloud;

use super::server::{HOST, Server};
use super::{block, caller, refused};
use crate::configs::{function, role};

#[test]
fn the_block_goes_before_a_services_variable_and_that_before_the_general_one() {
    let cloud = Cloud::start();
    let [in_block, in_variable] = [(); 2].map(|()| Server::before(&cloud));
    let mut stack = cloud.stack();
    stack.set_env("AWS_ENDPOINT_URL_STS", &in_variable.url());
    stack.set_env("AWS_ENDPOINT_URL_IAM", &in_variable.url());
    let endpoints = format!(
        "endpoints {{\n iam = \"{}\"\n dynamodb = \"unused\"\n s3 = \"\"\n}}",
        in_block.url()
    );
    stack.apply(&(block(&endpoints) + &role()));

    let is_sts = |server: &Server| {
        Vec::from_iter(
            server
                .take()
                .iter()
                .map(|request| request.body.contains("GetCallerIdentity")),
        )
    };
    let (first, second) = (is_sts(&in_block), is_sts(&in_variable));
    assert!(!first.is_empty() && !first.contains(&true), "{first:?}");
    assert!(!second.is_empty() && !second.contains(&false), "{second:?}");

    refused(&stack, "endpoints {\n lambda = \"localhost:4566\"\n}")
        .says("Invalid endpoint")
        .says("Lambda");
}

#[test]
fn a_private_certificate_needs_a_bundle_or_insecure() {
    let cloud = Cloud::start();
    let (server, stranger) = (Server::before(&cloud), Server::before(&cloud));
    let mut stack = cloud.stack();
    stack.set_env(
        "AWS_ENDPOINT_URL",
        &format!("https://{HOST}:{}", server.port),
    );
    stack.write(
        "my ca.pem",
        format!("\u{feff}{}", server.certificate.replace('\n', "\r\n")),
    );
    stack.write("stranger.pem", &stranger.certificate);
    stack.write("empty.pem", "");

    refused(&stack, "").says("custom_ca_bundle");
    refused(&stack, r#"custom_ca_bundle = "stranger.pem""#).says("invalid peer certificate");
    refused(&stack, r#"custom_ca_bundle = "empty.pem""#)
        .says("empty.pem")
        .says("no certificate");
    assert_eq!(server.take().len(), 0);

    caller(&stack, "insecure = true");
    caller(&stack, r#"custom_ca_bundle = "my ca.pem""#);
    // This is where the system's roots are read from.
    stack.set_env("SSL_CERT_FILE", "system.pem");
    stack.write("system.pem", &server.certificate);
    caller(&stack, "");
    stack.set_env("AWS_CA_BUNDLE", "stranger.pem");
    refused(&stack, "").says("invalid peer certificate");
}

#[test]
fn calls_go_through_a_proxy_unless_their_host_is_exempt() {
    let cloud = Cloud::start();
    let (proxy, direct) = (Server::before(&cloud), Server::before(&cloud));
    let mut stack = cloud.stack();
    let (endpoint, url) = (
        format!("{HOST}:{}", direct.port),
        format!("http://me:p%40ss@127.0.0.1:{}", proxy.port),
    );
    let password = "Basic bWU6cEBzcw==";

    stack.set_env("AWS_ENDPOINT_URL", &format!("http://{endpoint}"));
    caller(&stack, &format!("http_proxy = \"{url}\""));
    let first = &proxy.take()[0];
    assert_eq!(first.target, format!("http://{endpoint}/"));
    assert_eq!(first.header("proxy-authorization"), password);

    stack.set_env("AWS_ENDPOINT_URL", &format!("https://{endpoint}"));
    stack.set_env("HTTPS_PROXY", &url);
    caller(&stack, "insecure = true");
    let seen = proxy.take();
    assert_eq!(
        (&*seen[0].method, &*seen[0].target),
        ("CONNECT", &*endpoint)
    );
    assert_eq!(
        [0, 1].map(|at| seen[at].header("proxy-authorization")),
        [password, ""]
    );
    refused(&stack, "")
        .says("through the proxy")
        .never_says("p%40ss");
    assert_eq!((direct.take().len(), proxy.take().is_empty()), (0, false));

    for exemption in [
        r#"no_proxy = "example.com, *.localhost""#,
        r#"https_proxy = """#,
    ] {
        caller(&stack, &format!("insecure = true\n{exemption}"));
        assert_eq!(
            (proxy.take().len(), direct.take().is_empty()),
            (0, false),
            "{exemption}"
        );
    }
    refused(&stack, r#"https_proxy = "ftp://me:hunter2@127.0.0.1""#).says("Invalid https_proxy");
}

#[test]
fn the_tls_hello_fits_in_one_packet() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let mut stack = Cloud::start().stack();
    let endpoint = format!("https://{}", listener.local_addr().unwrap());
    stack.set_env("AWS_ENDPOINT_URL", &endpoint);
    let header = std::thread::spawn(move || {
        let mut header = [0; 5];
        let (mut stream, _) = listener.accept().unwrap();
        stream.read_exact(&mut header).unwrap();
        header
    });
    refused(&stack, "insecure = true").says("No connection to");
    let [.., high, low] = header.join().unwrap();
    assert!(u16::from_be_bytes([high, low]) < 1200);
}

#[test]
fn a_service_that_only_we_call_is_given_one_chance_to_answer() {
    let (cloud, silent) = (Cloud::start(), TcpListener::bind("127.0.0.1:0").unwrap());
    let mut stack = cloud.stack();
    let endpoint = format!("http://{}", silent.local_addr().unwrap());
    stack.set_env("AWS_ENDPOINT_URL_CLOUDFRONT", &endpoint);
    stack.zip("fn.zip", &awsedge_rig::stamping_handler("one"));
    stack.apply(&(role() + &function("fn", "fn.zip", "")));
    stack.destroy();
    cloud.assert_empty();
    silent.set_nonblocking(true).unwrap();
    assert_eq!(silent.incoming().map_while(Result::ok).count(), 1);
}
