//! What a web page could send is refused.

use crate::client::{Client, FUNCTIONS, request};

#[tokio::test]
async fn calls_from_pages_are_refused_and_local_ones_are_not() {
    let mut client = Client::start().await;
    for (header, status) in [
        (("origin", "https://example.com"), 403),
        (("origin", "null"), 403),
        (("origin", "http://localhost:3000"), 403),
        (("sec-fetch-site", "cross-site"), 403),
        (("host", "example.com"), 403),
        (("host", "localhost.example.com"), 403),
        (("host", "127.0.0.1.example.com"), 403),
        (("host", "none.lambda-url.us-east-1.on.aws"), 403),
        (("origin", "http://localhost"), 200),
        (("sec-fetch-site", "none"), 200),
        (("host", "123456789012.localhost:4566"), 200),
        (("host", "127.0.0.1:4566"), 200),
        (("host", "[::1]:4566"), 200),
    ] {
        for path in [FUNCTIONS, "/_sim/state"] {
            let answer = client
                .send(request("GET", path, &[header], ""))
                .await
                .unwrap();
            assert_eq!(answer.status, status, "{header:?} on {path}");
        }
    }
}

#[tokio::test]
async fn a_refused_call_has_no_effect() {
    let mut client = Client::start().await;
    let from_page = request("PUT", "/bucket", &[("origin", "https://example.com")], "");
    client
        .send(from_page)
        .await
        .unwrap()
        .assert(403, "web pages");
    assert_eq!(client.sim.state(), serde_json::json!({}));
}
