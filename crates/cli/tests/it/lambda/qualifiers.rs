//! The ways to write a qualifier.

use awsedge_rig::Cloud;

use super::base;
use crate::configs::alias;

const NAME: &str = "aws_lambda_function.fn.function_name";

/// Each type that has a qualifier: on the alias, and on `$LATEST`.
fn attached(live: &str, latest: &str) -> String {
    let types = [
        ("function_url", "authorization_type = \"NONE\""),
        ("function_event_invoke_config", "maximum_retry_attempts = 1"),
    ];
    let mut config = base("v1.zip") + &alias();
    for (label, target) in [("live", live), ("latest", latest)] {
        for (name, rest) in types {
            config += &format!(
                "resource \"aws_lambda_{name}\" \"{label}\" {{\n {target}\n {rest}\n }}\n"
            );
        }
        config += &format!(
            "data \"aws_lambda_invocation\" \"{label}\" {{\n {target}\n input = \"{{}}\"\n }}\n"
        );
        config += &format!("data \"aws_lambda_function\" \"{label}\" {{\n {target}\n }}\n");
    }
    config
}

#[test]
fn every_spelling_of_a_qualifier_works_and_means_the_same() {
    let stack = Cloud::start().stack();
    stack.zip(
        "v1.zip",
        "exports.handler = async (_, context) => context.functionVersion;",
    );
    let warm = |function: &str| {
        format!(
            "resource \"aws_lambda_provisioned_concurrency_config\" \"warm\" {{\n function_name = {function}\n \
             qualifier = aws_lambda_alias.live.name\n provisioned_concurrent_executions = 1\n }}"
        )
    };
    let in_the_name = attached(
        "function_name = aws_lambda_alias.live.arn",
        &format!("function_name = \"${{{NAME}}}:$LATEST\""),
    );
    stack.apply(&(in_the_name + &warm("aws_lambda_alias.live.arn")));
    assert_eq!(
        stack.attribute("data.aws_lambda_invocation.live.result"),
        "\"1\""
    );
    assert_eq!(
        stack.attribute("data.aws_lambda_function.latest.version"),
        "$LATEST"
    );
    stack.assert_settled();
    for latest in ["\"$LATEST\"", "\"\"", "null"] {
        let apart = attached(
            &format!("function_name = {NAME}\n qualifier = aws_lambda_alias.live.name"),
            &format!("function_name = {NAME}\n qualifier = {latest}"),
        );
        assert_eq!(stack.changes(&(apart + &warm(NAME))), [""; 0], "{latest}");
    }
    stack.destroy();
    stack.cloud().assert_empty();
}
