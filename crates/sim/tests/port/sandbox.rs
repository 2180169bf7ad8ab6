//! A zip stays in its folder and within its size, and function processes end with the simulator.

use serde_json::json;
use tokio::io::AsyncReadExt;
use tokio::net::TcpListener;

use crate::client::{Client, FUNCTIONS, zip};

const HANDLER: (&str, &str) = (
    "index.js",
    "exports.handler = async () => require('./linked')",
);

#[tokio::test]
async fn a_zip_cannot_write_outside_its_folder() {
    let outside = tempfile::tempdir().unwrap();
    let folder = outside.path().to_str().unwrap();
    let climbing = format!("{}{folder}/file", "../".repeat(20));
    let (absolute, link) = (format!("{folder}/file"), format!("out -> {folder}"));
    for entries in [
        [(climbing.as_str(), "x"), HANDLER],
        [(absolute.as_str(), "x"), HANDLER],
        [(link.as_str(), ""), ("out/file", "x")],
        [(link.as_str(), ""), ("out/link -> x", "")],
    ] {
        let mut client = Client::start().await;
        let created = client.create_function(&zip(&entries)).await;
        if created.status == 201 {
            assert!(client.invoke(&json!({})).await["errorType"].is_string());
        } else {
            created.assert(400, "Could not unzip");
        }
        assert_eq!(outside.path().read_dir().unwrap().count(), 0, "{entries:?}");
    }
}

#[cfg(unix)]
#[tokio::test]
async fn a_link_within_the_zip_works() {
    let mut client = Client::start().await;
    let entries = [
        HANDLER,
        ("linked.js -> lib/real.js", ""),
        ("lib/real.js", "module.exports = 7"),
    ];
    client.create_function(&zip(&entries)).await.assert(201, "");
    assert_eq!(client.invoke(&json!({})).await, 7);
}

#[tokio::test]
async fn a_zip_cannot_unpack_past_the_limit() {
    let claiming = |size: u32| {
        let mut zip = zip(&[("index.js", &" ".repeat(1 << 20))]);
        let directory = zip
            .windows(4)
            .rposition(|bytes| bytes == b"PK\x01\x02")
            .unwrap();
        zip[directory + 24..][..4].copy_from_slice(&size.to_le_bytes());
        zip
    };
    let mut client = Client::start().await;
    let honest = client.create_function(&claiming(262_144_000)).await;
    honest.assert(400, "Unzipped size must be smaller than 262144000 bytes");
    client.create_function(&claiming(10)).await.assert(201, "");
    let failure = client.invoke(&json!({})).await.to_string();
    assert!(failure.contains("larger than it claims"), "{failure}");
}

/// The function starts a child, and each holds a connection to the test for as long as it lives.
#[cfg(unix)]
#[tokio::test]
async fn a_busy_function_and_its_child_end_with_the_simulator() {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let source = r"exports.handler = (port) => {
        const hold = `require('net').connect(${port}, '127.0.0.1', () => { for (const end = Date.now() + 120000; Date.now() < end;); })`;
        require('child_process').spawn(process.execPath, ['-e', hold]);
        eval(hold);
    }";
    let mut client = Client::start().await;
    client
        .create_function(&zip(&[("index.js", source)]))
        .await
        .assert(201, "");
    let (path, port) = (
        format!("{FUNCTIONS}/fn/invocations"),
        listener.local_addr().unwrap().port(),
    );
    let event = crate::client::request(
        "POST",
        &path,
        &[("x-amz-invocation-type", "Event")],
        port.to_string(),
    );
    client.send(event).await.unwrap().assert(202, "");
    let connections = [
        listener.accept().await.unwrap().0,
        listener.accept().await.unwrap().0,
    ];
    drop(client);
    for mut connection in connections {
        let closed =
            tokio::time::timeout(std::time::Duration::from_secs(30), connection.read_u8()).await;
        assert!(closed.expect("a process outlived the simulator").is_err());
    }
}
