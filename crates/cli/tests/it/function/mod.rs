//! `aws_lambda_function`, and its deferred deletes.

mod code;
mod deletes;
mod settings;
mod sweeps;

use aws_sdk_lambda::operation::get_function::GetFunctionOutput;
use awsedge_rig::Cloud;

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
