//! A newcomer's mistakes. Each error names the cause and the next step.

use std::net::Ipv4Addr;

use awsedge_rig::{Cloud, Story};

use super::concurrency::WARM;
use crate::configs::{function, role};

#[test]
fn missing_credentials() {
    let cloud = Cloud::start();
    let mut stack = cloud.stack();
    stack.load(Story::CloudFrontFunction);
    stack.unset_env("AWS_ACCESS_KEY_ID");
    stack.unset_env("AWS_SECRET_ACCESS_KEY");
    stack
        .run(&["apply", "-auto-approve"])
        .failed()
        .says("credentials")
        .says("AWS_ACCESS_KEY_ID");
    assert_eq!(cloud.calls().len(), 0);
}

#[test]
fn an_unreachable_endpoint() {
    // The port stays ours, and refuses every connection, since nothing listens on it.
    let closed = tokio::net::TcpSocket::new_v4().unwrap();
    closed.bind((Ipv4Addr::LOCALHOST, 0).into()).unwrap();
    let address = closed.local_addr().unwrap();

    let mut stack = Cloud::start().stack();
    stack.load(Story::CloudFrontFunction);
    stack.set_env("AWS_ENDPOINT_URL", &format!("http://{address}"));
    stack
        .run(&["apply", "-auto-approve"])
        .failed()
        .says(&address.to_string())
        .says("endpoint");
    assert_eq!(stack.addresses(), [""; 0]);
}

#[test]
fn a_missing_zip() {
    let cloud = Cloud::start();
    let stack = cloud.stack();
    stack
        .apply_fails(&(role() + &function("fn", "absent.zip", "")))
        .says("absent.zip")
        .says("filename");
    assert_eq!(cloud.functions(), [""; 0]);

    stack.zip("absent.zip", "exports.handler = async () => 1;");
    stack.apply_again();
    assert_eq!(cloud.functions(), ["fn"]);
}

#[test]
fn a_malformed_import_id() {
    let stack = Cloud::start().stack();
    stack.load(Story::ProvisionedConcurrency);
    for (address, id, form) in [
        (WARM, "api", "qualifier"),
        (WARM, "api,", "qualifier"),
        (WARM, "api,live,extra", "qualifier"),
        ("aws_lambda_alias.live", "api", "function/alias"),
    ] {
        let error = stack.run(&["import", address, id]).failed().stderr;
        assert!(error.contains(id), "{error}");
        assert!(error.to_lowercase().contains(form), "{error}");
    }
    assert_eq!(stack.addresses(), [""; 0]);
}
