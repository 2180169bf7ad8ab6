//! The four ways to invoke a function.

use awsedge_rig::{Cli, Cloud, Stack};
use serde_json::{Value, json};

use super::base;

const REFUSING: &str =
    "exports.handler = async (event) => { throw new Error('refused ' + JSON.stringify(event)); };";

#[test]
fn a_crud_invocation_tells_the_function_each_step() {
    let stack = Cloud::start().stack();
    stack.zip(
        "steps.zip",
        "exports.handler = async (event) => {
          if (event.tf.action === 'delete') throw new Error('kept step ' + event.tf.prev_input.step);
          return event;
        };",
    );
    let config = |step| {
        base("steps.zip")
            + &invocation(&format!(
                "input = jsonencode({{ step = {step} }})\nlifecycle_scope = \"CRUD\""
            ))
    };
    stack.apply(&config(1));
    assert_eq!(
        result(&stack),
        json!({"step": 1, "tf": {"action": "create", "prev_input": null}})
    );
    stack.apply(&config(2));
    assert_eq!(
        result(&stack),
        json!({"step": 2, "tf": {"action": "update", "prev_input": {"step": 1}}})
    );
    stack.apply_fails(&base("steps.zip")).says("kept step 2");
    assert_eq!(result(&stack)["step"], 2);
}

#[test]
fn an_invocation_whose_reply_is_lost_is_not_repeated() {
    let cloud = Cloud::start();
    cloud.inject("kind=drop_after&operation=Invoke&count=1");
    let stack = cloud.stack();
    stack
        .apply_fails(&(base("v1.zip") + &invocation(r#"input = "{}""#)))
        .says("may have run");
    assert_eq!(
        cloud
            .calls()
            .iter()
            .filter(|call| call.operation == "Invoke")
            .count(),
        1
    );
}

#[test]
fn an_idle_function_is_woken_first() {
    let cloud = Cloud::with(&["lambda_idle=1000000"]);
    let stack = cloud.stack();
    stack.apply(&base("v1.zip"));
    cloud.advance(2_000_000);
    stack.apply(&(base("v1.zip") + &invocation(r#"input = "[7]""#)));
    assert!(
        cloud
            .calls()
            .iter()
            .any(|call| call.error == "ResourceNotReadyException")
    );
    assert_eq!(result(&stack)["event"], json!([7]));
}

#[test]
fn an_ephemeral_invocation_leaves_its_secrets_nowhere() {
    let stack = Cloud::start().stack_with(Cli::terraform());
    let ephemeral = r#"
ephemeral "aws_lambda_invocation" "secret" {
  function_name = aws_lambda_function.fn.qualified_arn
  payload       = jsonencode({ password = "hunter2" })
  lifecycle {
    postcondition {
      condition     = jsondecode(self.result).event.password == "hunter2" && self.executed_version == "1"
      error_message = "The result is wrong."
    }
  }
}
"#;
    stack.apply(&(base("v1.zip") + ephemeral));
    assert!(!stack.state_file().to_string().contains("hunter2"));

    stack.zip("refusing.zip", REFUSING);
    (stack.apply_fails(&(base("refusing.zip") + ephemeral)))
        .says("Version 2 ran and ended in an error")
        .never_says("refused");
}

#[test]
fn an_action_shows_the_log_and_fails_with_its_function() {
    let stack = Cloud::start().stack_with(Cli::terraform());
    let action = r#"
action "aws_lambda_invoke" "ping" {
  config {
    function_name = aws_lambda_function.fn.function_name
    payload       = jsonencode({ ping = 1 })
    log_type      = "Tail"
  }
}
"#;
    let invoke = || {
        stack.run(&[
            "apply",
            "-auto-approve",
            "-invoke=action.aws_lambda_invoke.ping",
        ])
    };
    stack.zip(
        "logging.zip",
        "exports.handler = async (event) => console.log('pong', event.ping);",
    );
    stack.apply(&(base("logging.zip") + action));
    invoke().ok().says("pong 1");

    stack.zip("refusing.zip", REFUSING);
    stack.apply(&(base("refusing.zip") + action));
    invoke().failed().says("refused");
}

#[test]
fn a_namesake_in_another_account_or_region_is_another_function() {
    let stack = Cloud::start().stack();
    let config = base("v1.zip") + &invocation(r#"input = "{}""#);
    stack.apply(&config);
    for (place, is_other) in [
        ("us-east-1:123456789012", false),
        ("us-east-1:222222222222", true),
        ("eu-west-1:123456789012", true),
    ] {
        let arn = format!("\"arn:aws:lambda:{place}:function:fn\"");
        let changes = stack.changes(&config.replace("aws_lambda_function.fn.function_name", &arn));
        let replaces = changes == ["delete+create aws_lambda_invocation.call"];
        assert_eq!(
            (replaces, changes.is_empty()),
            (is_other, !is_other),
            "{changes:?}"
        );
    }
}

fn invocation(arguments: &str) -> String {
    format!(
        r#"
resource "aws_lambda_invocation" "call" {{
  function_name = aws_lambda_function.fn.function_name
  {arguments}
}}
"#
    )
}

fn result(stack: &Stack) -> Value {
    serde_json::from_str(&stack.attribute("aws_lambda_invocation.call.result")).unwrap()
}
