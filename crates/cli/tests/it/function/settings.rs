//! Settings that AWS fills in, and mistakes in them.

use aws_sdk_lambda::types::{ApplicationLogLevel, Environment, LogFormat, LoggingConfig};
use awsedge_rig::Cloud;

use crate::aws;
use crate::configs::{FUNCTION, alias, function, role};

fn with(extra: &str) -> String {
    role() + &function("fn", "v1.zip", extra)
}

fn environment(variables: &str) -> String {
    format!("environment {{\n variables = {{ {variables} }}\n }}")
}

#[test]
fn what_aws_fills_in_or_drops_plans_no_new_version() {
    let stack = Cloud::start().stack();
    let empty_blocks = r#"
      logging_config { log_format = "JSON" }
      environment { variables = {} }
      ephemeral_storage {}
      snap_start { apply_on = "None" }
      vpc_config {
        subnet_ids         = []
        security_group_ids = []
      }"#;
    stack.apply(&with(empty_blocks));
    stack.assert_settled();
    assert_eq!(
        stack.changes(&with(r#"logging_config { log_format = "JSON" }"#)),
        [""; 0]
    );
}

#[test]
fn a_vpc_block_that_turns_out_empty_leaves_none_in_state() {
    let stack = Cloud::start().stack();
    let late = "resource \"terraform_data\" \"none\" { input = [] }";
    let vpc =
        "vpc_config {\n subnet_ids = terraform_data.none.output\n security_group_ids = []\n }";
    stack.apply(&(with(vpc) + late));
    assert_eq!(stack.state(FUNCTION)["vpc_config"], serde_json::json!([]));
    stack.assert_settled();
}

#[test]
fn a_role_that_may_not_read_tags_versions_or_absent_functions_still_deploys() {
    let stack = Cloud::start().stack();
    let cloud = stack.cloud();
    cloud.inject("kind=deny&operation=GetFunction&count=1");
    cloud.inject("kind=deny&operation=ListTags");
    cloud.inject("kind=deny&operation=GetFunctionConfiguration");
    let config = |zip| role() + &function("fn", zip, "tags = { team = \"a\" }");
    stack.apply(&config("v1.zip"));
    stack.apply(&config("v2.zip")).says("lambda:ListTags");
    assert_eq!(stack.attribute(&format!("{FUNCTION}.version")), "2");
    stack.assert_no_changes();
}

#[test]
fn a_value_known_only_at_apply_reaches_the_published_version() {
    let stack = Cloud::start().stack();
    for (token, round) in [("one", 1), ("two", 2), ("two", 3)] {
        let source = format!(
            "resource \"terraform_data\" \"token\" {{\n input = \"{token}\"\n triggers_replace = {round}\n }}"
        );
        stack.apply(&(with(&environment("TOKEN = terraform_data.token.output")) + &source));
        let version = super::live(
            stack.cloud(),
            &stack.attribute(&format!("{FUNCTION}.qualified_arn")),
        );
        assert_eq!(
            version
                .configuration
                .unwrap()
                .environment
                .unwrap()
                .variables
                .unwrap()["TOKEN"],
            token
        );
    }
    assert_eq!(stack.attribute(&format!("{FUNCTION}.version")), "2");
    stack.assert_settled();
}

#[test]
fn a_bad_environment_is_refused_at_plan_and_never_echoed() {
    let stack = Cloud::start().stack();
    stack.write("secret.txt", "hunter2-".repeat(600));
    let oversize = with(&environment(r#"TOKEN = sensitive(file("secret.txt"))"#));
    stack
        .plan_fails(&oversize)
        .says("Lambda allows 4096")
        .never_says("hunter2");
    stack
        .plan_fails(&with(&environment(r#"AWS_REGION = "x""#)))
        .says("Lambda sets AWS_REGION");
}

#[test]
fn a_runtime_newer_than_the_provider_is_left_to_aws() {
    let stack = Cloud::start().stack();
    let config = with("").replace("nodejs20.x", "nodejs98.x");
    stack
        .plan(&config)
        .says("Warning")
        .says("Unfamiliar runtime");
}

#[test]
fn a_replacement_names_what_went_with_the_old_function() {
    let stack = Cloud::start().stack();
    let grant = r#"resource "aws_lambda_permission" "events" {
      statement_id  = "events"
      function_name = aws_lambda_function.fn.function_name
      action        = "lambda:InvokeFunction"
      principal     = "events.amazonaws.com"
    }"#;
    let config =
        with("") + &alias().replace("aws_lambda_function.fn.version", r#""$LATEST""#) + grant;
    stack.apply(&config);
    let replaced = stack
        .try_apply(&config, &[&format!("-replace={FUNCTION}")])
        .ok();
    replaced.says(r#"the permission "events", the alias "live""#);
    stack.apply_again();
    stack.assert_settled();
}

#[test]
fn a_name_that_is_taken_is_never_taken_over() {
    let cloud = Cloud::start();
    let (theirs, ours) = (cloud.stack(), cloud.stack());
    theirs.apply(&with(""));
    let rival = function("fn", "v2.zip", "").replace(
        "aws_iam_role.fn.arn",
        &format!("{:?}", theirs.attribute("aws_iam_role.fn.arn")),
    );
    ours.apply_fails(&rival).says("import it");
    assert_eq!(ours.addresses(), [""; 0]);
    theirs.assert_settled();
}

#[test]
fn security_groups_are_swapped_before_the_delete() {
    let stack = Cloud::start().stack();
    stack.apply(&with(
        r#"replace_security_groups_on_destroy = true
        replacement_security_group_ids     = ["sg-0b"]
        vpc_config {
          subnet_ids         = ["subnet-0a"]
          security_group_ids = ["sg-0a"]
        }"#,
    ));
    stack.cloud().inject("kind=deny&operation=DeleteFunction");
    stack.run(&["destroy", "-auto-approve"]).failed();
    let vpc = super::live(stack.cloud(), "fn")
        .configuration
        .unwrap()
        .vpc_config
        .unwrap();
    assert_eq!(vpc.security_group_ids(), ["sg-0b"]);
}

#[test]
fn a_log_level_is_reset_only_if_it_was_configured() {
    let stack = Cloud::start().stack();
    let cloud = stack.cloud();
    let json = |level: &str| {
        with(&format!(
            "logging_config {{\n log_format = \"JSON\"\n {level}\n }}"
        ))
    };
    let level = || {
        let logging = super::live(cloud, "fn").configuration?.logging_config;
        logging?.application_log_level
    };
    stack.apply(&json(""));
    let debug = (LoggingConfig::builder().log_format(LogFormat::Json))
        .application_log_level(ApplicationLogLevel::Debug);
    let update = aws::lambda(cloud).update_function_configuration();
    aws::call(
        update
            .function_name("fn")
            .logging_config(debug.build())
            .send(),
    );
    cloud.advance(60);
    stack.assert_no_changes();

    stack.apply(&json(r#"application_log_level = "WARN""#));
    assert_eq!(level(), Some(ApplicationLogLevel::Warn));
    stack.apply(&json(""));
    assert_eq!(level(), Some(ApplicationLogLevel::Info));
    stack.assert_settled();
}

#[test]
fn a_new_key_sends_the_environment_again() {
    let stack = Cloud::start().stack();
    let cloud = stack.cloud();
    let keyed = |key: &str| {
        let arn = format!("arn:aws:kms:us-east-1:123456789012:key/{key}");
        with(&format!(
            "kms_key_arn = \"{arn}\"\n{}",
            environment(r#"AB = "1""#)
        ))
    };
    stack.apply(&keyed("old"));
    // With no refresh, only a write that holds the variables can put them back.
    let update = aws::lambda(cloud).update_function_configuration();
    let other = Environment::builder().variables("AB", "2").build();
    aws::call(update.function_name("fn").environment(other).send());
    cloud.advance(60);
    stack.try_apply(&keyed("new"), &["-refresh=false"]).ok();
    let held = super::live(cloud, "fn").configuration.unwrap().environment;
    assert_eq!(held.unwrap().variables.unwrap()["AB"], "1");
}
