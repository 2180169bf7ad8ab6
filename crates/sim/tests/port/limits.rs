//! Malformed and oversize requests get AWS's 4xx.

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;

use crate::client::{Client, FUNCTIONS};

const DISTRIBUTIONS: &str = "/2020-05-31/distribution";
const ALIASES: &str = "/2015-03-31/functions/fn/aliases";

#[tokio::test]
async fn bad_bodies_are_refused() {
    let mut client = Client::start().await;
    let entities = r#"<!DOCTYPE a [<!ENTITY b "c"><!ENTITY d "&b;&b;">]><a>&d;</a>"#;
    let role = "Action=GetRole&Version=2010-05-08&RoleName=r";
    for (path, body, status, text) in [
        (FUNCTIONS, "{".into(), 400, "not JSON"),
        (FUNCTIONS, "[]".into(), 400, "not a JSON object"),
        (FUNCTIONS, "[".repeat(100_000), 400, "recursion limit"),
        (
            FUNCTIONS,
            format!("[{}0]", "0,".repeat(200_000)),
            400,
            "too many values",
        ),
        (FUNCTIONS, "{}".into(), 400, "must not be null"),
        (
            FUNCTIONS,
            " ".repeat(70_167_211),
            413,
            "smaller than 70167211 bytes for the CreateFunction",
        ),
        (
            ALIASES,
            r#"{"Name":"a","FunctionVersion":1}"#.into(),
            400,
            "FunctionVersion has the wrong type",
        ),
        (
            ALIASES,
            r#"{"Name":"a","FunctionVersion":"1","RoutingConfig":{"Sticky":1}}"#.into(),
            400,
            "RoutingConfig.Sticky of CreateAlias",
        ),
        (&format!("{ALIASES}?Dry=1"), "{}".into(), 400, "field Dry"),
        ("/", format!("{role}&Colour=red"), 400, "field Colour"),
        (
            "/",
            format!("{role}{}", "&a".repeat(5 << 20)),
            413,
            "smaller than",
        ),
        (DISTRIBUTIONS, "<a>".into(), 400, "Malformed"),
        (DISTRIBUTIONS, "<a>".repeat(100_000), 400, "nest more than"),
        (DISTRIBUTIONS, entities.into(), 400, "Malformed"),
        (DISTRIBUTIONS, String::new(), 400, "MissingBody"),
        (DISTRIBUTIONS, "<a/>".into(), 400, "MalformedXML"),
        (
            DISTRIBUTIONS,
            "<a><Comment/><Comment/></a>".into(),
            400,
            "Unexpected element Comment",
        ),
        (
            DISTRIBUTIONS,
            "<a><Comment><b/></Comment></a>".into(),
            400,
            "Unexpected element b",
        ),
        (
            "/site?delete",
            "<a><Colour/></a>".into(),
            400,
            "field Colour",
        ),
        (
            "/site?delete",
            "<a><Object/></a>".into(),
            400,
            "MalformedXML",
        ),
    ] {
        client.call("POST", path, body).await.assert(status, text);
    }
}

#[tokio::test]
async fn bad_http_is_answered_without_waiting_for_more() {
    let client = Client::start().await;
    for (request, status) in [
        ("\0\0 nonsense\r\n\r\n", "400"),
        (
            "PUT /b/k HTTP/1.1\r\nhost: localhost\r\ncontent-length: 999999999999\r\n\r\n",
            "413",
        ),
    ] {
        let mut stream = TcpStream::connect(client.sim.address()).await.unwrap();
        stream.write_all(request.as_bytes()).await.unwrap();
        let mut line = [0; 12];
        stream.read_exact(&mut line).await.unwrap();
        assert_eq!(String::from_utf8_lossy(&line), format!("HTTP/1.1 {status}"));
    }
}
