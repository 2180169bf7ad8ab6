//! The plugin, which Terraform and OpenTofu start.

use std::process::exit;

use tfplugin::transport::{self, Error};

#[tokio::main]
async fn main() {
    // Leaves without dropping the runtime, which would wait for work that nobody wants any more.
    match transport::serve(awsedge_overlay::proxy::around(handler())).await {
        Ok(()) => exit(0),
        Err(Error::RunByHand) => eprintln!(
            "terraform-provider-awsedge {} is a provider plugin for AWS Lambda and CloudFront.\n\
             Terraform and OpenTofu start it by themselves: run `awsedge install`, so that they find it.",
            env!("CARGO_PKG_VERSION")
        ),
        // The CLI shows the user the first line of standard output.
        Err(error) => println!("{error}"),
    }
    exit(1);
}

fn handler() -> std::sync::Arc<dyn transport::Handler> {
    struct Empty;
    impl transport::Handler for Empty {
        fn call(self: std::sync::Arc<Self>, method: &str, _: bytes::Bytes) -> transport::Replies {
            let reply: &[u8] = if method == "GetSchema" {
                b"\x0a\x02\x12\x00"
            } else {
                b""
            };
            Box::pin(futures_util::stream::iter([Ok(reply.into())]))
        }
    }
    std::sync::Arc::new(Empty)
}
