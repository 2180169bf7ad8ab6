//! The stories, played on the files under `examples/`.

/// Makes a test of each `fn(Cli)` for Terraform and for OpenTofu.
macro_rules! on_both_clis {
    ($($story:ident),* $(,)?) => {
        $(mod $story {
            #[test]
            fn terraform() {
                super::$story(awsedge_rig::Cli::terraform());
            }

            #[test]
            fn tofu() {
                super::$story(awsedge_rig::Cli::tofu());
            }
        })*
    };
}

mod concurrency;
mod edge_function;
mod interrupts;
mod mistakes;
mod official;
mod publishing;
mod site;
mod switches;

use awsedge_rig::{Cloud, Stack, eventually};

/// Lays `arguments` over those of a resource, and leaves the example's own files as they are.
fn set_arguments(stack: &Stack, address: &str, arguments: &str) {
    let (kind, name) = address.split_once('.').unwrap();
    stack.write(
        &format!("{kind}_override.tf"),
        format!("resource \"{kind}\" \"{name}\" {{\n{arguments}\n}}\n"),
    );
}

/// How many calls of `operation` have succeeded.
fn count_calls(cloud: &Cloud, operation: &str) -> usize {
    let calls = cloud.calls().into_iter();
    calls
        .filter(|call| {
            call.operation.trim_end_matches("WithTags") == operation && call.error.is_empty()
        })
        .count()
}

fn wait_for_call(cloud: &Cloud, operation: &str) {
    eventually(&format!("{operation} is called"), || {
        count_calls(cloud, operation) > 0
    });
}

/// Simulated seconds that outlast any test, unless it moves the clock.
const FOREVER: u64 = 1_000_000;
