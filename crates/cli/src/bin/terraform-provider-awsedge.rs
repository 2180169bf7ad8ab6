//! The plugin, which Terraform and OpenTofu start.

use std::process::exit;

use tfplugin::transport::{self, Error};

/// The AWS SDK's futures are large, above all in a debug build.
const STACK: usize = 16 << 20;

fn main() -> std::io::Result<()> {
    // A panic's message may quote a value, and standard error goes to the CLI's log.
    std::panic::set_hook(Box::new(|panic| {
        let place = panic.location().map(ToString::to_string);
        eprintln!("[ERROR] awsedge: panic at {}", place.unwrap_or_default());
    }));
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
            "terraform-provider-awsedge {} is a provider plugin for sites at the edge of AWS.\n\
             Terraform and OpenTofu start it by themselves: run `awsedge install`, so that they find it.",
            env!("CARGO_PKG_VERSION")
        ),
        // The CLI shows the user the first line of standard output.
        Err(error) => println!("{error}"),
    }
    exit(1);
}
