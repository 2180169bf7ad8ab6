//! The plugin, which Terraform and OpenTofu start.

use std::process::exit;

use tfplugin::transport::{self, Error};

/// The AWS SDK's futures are large, above all in a debug build.
const STACK: usize = 16 << 20;

fn main() -> std::io::Result<()> {
    let mut runtime = tokio::runtime::Builder::new_multi_thread();
    runtime
        .enable_all()
        .thread_stack_size(STACK)
        .build()?
        .block_on(serve());
    Ok(())
}

async fn serve() {
    // Leaves without dropping the runtime, which would wait for work that nobody wants any more.
    match transport::serve(awsedge_overlay::proxy::around(awsedge_provider::handler())).await {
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
