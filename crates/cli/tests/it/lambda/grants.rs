//! Permissions, and the URLs that bring their own.

use awsedge_rig::Cloud;
use serde_json::Value;

use super::base;
use crate::configs::alias;

const POLICY_PATH: &str = "/2015-03-31/functions/fn/policy";
const BY_NAME: &str = "aws_lambda_function.fn.function_name";

#[test]
fn many_writes_to_one_function_all_land_without_a_conflict() {
    let cloud = Cloud::start();
    let stack = cloud.stack();
    let writers = r#"
resource "aws_lambda_permission" "many" {
  count         = 50
  statement_id  = "grant-${count.index}"
  function_name = count.index % 2 == 0 ? aws_lambda_function.fn.arn : aws_lambda_function.fn.function_name
  action        = "lambda:InvokeFunction"
  principal     = "events.amazonaws.com"
}

resource "aws_lambda_function_event_invoke_config" "fn" {
  function_name = aws_lambda_function.fn.arn
}
"#;
    stack
        .try_apply(
            &(base("v1.zip") + writers + &url("NONE")),
            &["-parallelism=50"],
        )
        .ok();
    assert_eq!(statement_ids(&cloud).len(), 52);
    assert!(
        cloud
            .calls()
            .iter()
            .all(|call| call.error != "ResourceConflictException")
    );
    stack.assert_settled();
}

#[test]
fn every_spelling_of_a_permission_is_the_same_and_costs_one_read() {
    let cloud = Cloud::start();
    let stack = cloud.stack();
    let config = |target: &str, principal: &str| {
        base("v1.zip") + &alias() + &permission(target).replace("events.amazonaws.com", principal)
    };
    let qualified = |function| format!("{function}\nqualifier = aws_lambda_alias.live.name");
    stack.apply(&config(&qualified(BY_NAME), "210987654321"));
    for target in [
        &qualified("aws_lambda_function.fn.arn"),
        "aws_lambda_alias.live.arn",
    ] {
        stack.write("main.tf", config(target, "arn:aws:iam::210987654321:root"));
        cloud.clear_calls();
        stack.assert_settled();
        let calls = cloud.calls().into_iter().map(|call| call.operation);
        let mut reads: Vec<_> = calls
            .filter(|name| {
                name.contains("Alias") || name == "GetPolicy" || name.contains("Provisioned")
            })
            .collect();
        reads.sort();
        assert_eq!(reads, ["GetAlias", "GetPolicy"]);
    }
}

#[test]
fn what_someone_else_made_is_not_adopted_even_after_a_lost_call() {
    let cloud = Cloud::start();
    let stack = cloud.stack();
    stack.apply(&base("v1.zip"));
    let statement = r#"{"StatementId": "events", "Action": "lambda:InvokeFunction", "Principal": "events.amazonaws.com"}"#;
    for (operation, path, body) in [
        ("AddPermission", POLICY_PATH, statement),
        (
            "CreateAlias",
            "/2015-03-31/functions/fn/aliases",
            r#"{"Name": "live", "FunctionVersion": "1"}"#,
        ),
        (
            "CreateFunctionUrlConfig",
            "/2021-10-31/functions/fn/url",
            r#"{"AuthType": "AWS_IAM"}"#,
        ),
    ] {
        cloud.call("lambda", "POST", path, body).ok();
        cloud.inject(&format!("kind=drop_before&operation={operation}&count=1"));
    }
    (stack.apply_fails(&(base("v1.zip") + &permission(BY_NAME) + &alias() + &url("AWS_IAM"))))
        .says(r#"import it with the id "fn/events""#)
        .says(r#"import it with the id "fn/live""#)
        .says(r#"import it with the id "fn""#);
    assert_eq!(stack.addresses().len(), 2);
}

#[test]
fn public_grants_come_and_go_with_a_public_url() {
    let cloud = Cloud::start();
    let stack = cloud.stack();
    let public = [
        "FunctionURLAllowInvokeAction",
        "FunctionURLAllowPublicAccess",
        "events",
    ];
    let with = |url: &str| base("v1.zip") + &permission(BY_NAME) + url;
    stack.apply(&with(&url("NONE")));
    assert_eq!(statement_ids(&cloud), public);

    stack.apply(&with(&url("AWS_IAM")));
    assert_eq!(statement_ids(&cloud), ["events"]);

    cloud.inject("kind=deny&operation=AddPermission&count=1");
    stack.apply_fails(&with(&url("NONE")));
    stack.apply_again();
    assert_eq!(statement_ids(&cloud), public);

    stack.apply(&with(""));
    assert_eq!(statement_ids(&cloud), ["events"]);
}

fn permission(function_name: &str) -> String {
    format!(
        r#"
resource "aws_lambda_permission" "events" {{
  statement_id  = "events"
  function_name = {function_name}
  action        = "lambda:InvokeFunction"
  principal     = "events.amazonaws.com"
}}
"#
    )
}

fn url(authorization: &str) -> String {
    format!(
        r#"
resource "aws_lambda_function_url" "fn" {{
  function_name      = aws_lambda_function.fn.function_name
  authorization_type = "{authorization}"
}}
"#
    )
}

/// Sorted.
fn statement_ids(cloud: &Cloud) -> Vec<String> {
    let reply = cloud.call("lambda", "GET", POLICY_PATH, "").ok().json();
    let policy: Value = serde_json::from_str(reply["Policy"].as_str().unwrap()).unwrap();
    let statements = policy["Statement"].as_array().unwrap().iter();
    let mut ids: Vec<_> = statements
        .map(|each| each["Sid"].as_str().unwrap().to_owned())
        .collect();
    ids.sort();
    ids
}
