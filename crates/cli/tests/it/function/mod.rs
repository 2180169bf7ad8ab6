//! `aws_lambda_function`, and its deferred deletes.

mod code;
mod deletes;
mod kills;
mod retention;
mod revivals;
mod settings;
mod sweeps;

use aws_sdk_lambda::operation::get_function::GetFunctionOutput;
use awsedge_rig::{Cloud, Stack};

use crate::aws;

fn live(cloud: &Cloud, function: &str) -> GetFunctionOutput {
    aws::call(
        aws::lambda(cloud)
            .get_function()
            .function_name(function)
            .send(),
    )
}

fn is_marked(cloud: &Cloud, function: &str) -> bool {
    live(cloud, function)
        .tags
        .is_some_and(|tags| tags.contains_key("awsedge:delete"))
}

/// An apply that gets as far as `operation` and saves nothing, as when it is killed there.
fn without_its_state(stack: &Stack, config: &str, operation: &str) {
    let state = stack.read("terraform.tfstate");
    stack
        .cloud()
        .inject(&format!("kind=deny&operation={operation}"));
    stack.apply_fails(config);
    stack.cloud().clear_faults();
    stack.write("terraform.tfstate", state);
}
