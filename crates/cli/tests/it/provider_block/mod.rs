//! The provider block's settings, as the simulator and servers of our own see them.

mod credentials;
mod network;
mod replies;
mod server;
mod tags;

use awsedge_rig::{Cloud, Run, Stack};
use serde_json::Value;

use crate::configs::role;

const HOME_ACCOUNT: &str = "123456789012";
/// To the simulator, an access key of twelve digits names the account.
const OTHER_ACCOUNT: &str = "222222222222";

/// A provider block, and the output `caller`.
fn block(settings: &str) -> String {
    format!(
        r#"
provider "aws" {{
  {settings}
}}
data "aws_caller_identity" "this" {{}}
output "caller" {{ value = data.aws_caller_identity.this.arn }}
"#
    )
}

/// Whom the provider acts as with these settings.
#[track_caller]
fn caller(stack: &Stack, settings: &str) -> String {
    stack.apply(&block(settings));
    stack.output("caller")
}

#[track_caller]
fn refused(stack: &Stack, settings: &str) -> Run {
    stack.plan_fails(&block(settings))
}

/// The distinct values of one field of the call log, for one operation.
fn logged(cloud: &Cloud, operation: &str, field: &str) -> Vec<String> {
    let log = cloud.control("GET", "calls", "").json();
    let calls = log.as_array().unwrap().iter();
    let calls = calls.filter(|call| call["operation"] == operation);
    let mut values: Vec<_> = calls
        .filter_map(|call| Value::as_str(&call[field]))
        .map(str::to_owned)
        .collect();
    values.sort();
    values.dedup();
    values
}

#[test]
fn a_missing_or_misspelt_region_is_named() {
    let cloud = Cloud::start();
    let mut stack = cloud.stack();
    stack.unset_env("AWS_REGION");
    refused(&stack, "").says("No region").says("AWS_REGION");
    refused(&stack, r#"region = "Ireland""#).says("skip_region_validation");
    assert_eq!(cloud.calls().len(), 0);

    caller(&stack, "region = \"local\"\n skip_region_validation = true");
    assert_eq!(logged(&cloud, "GetCallerIdentity", "region"), ["local"]);
}

#[test]
fn accounts_can_be_allowed_and_forbidden() {
    let stack = Cloud::start().stack();
    let skips = "skip_credentials_validation = true\n skip_requesting_account_id = true";
    caller(
        &stack,
        &format!(r#"allowed_account_ids = ["{HOME_ACCOUNT}"]"#),
    );
    refused(
        &stack,
        &format!("allowed_account_ids = [\"{OTHER_ACCOUNT}\"]\n{skips}"),
    )
    .says("allowed_account_ids does not list")
    .says(HOME_ACCOUNT);
    refused(
        &stack,
        &format!(r#"forbidden_account_ids = ["{HOME_ACCOUNT}"]"#),
    )
    .says("forbidden_account_ids lists");
}

#[test]
fn the_skip_flags_spare_the_call_to_sts() {
    let cloud = Cloud::start();
    let stack = cloud.stack();
    let provider = "provider \"aws\" {\n skip_credentials_validation = true\n skip_requesting_account_id = true\n}";
    let policy = r#"resource "aws_iam_policy" "all" {
      policy = jsonencode({ Version = "2012-10-17", Statement = [{ Effect = "Allow", Action = "*", Resource = "*" }] })
    }"#;
    cloud.inject("kind=drop_after&operation=CreatePolicy&count=1");
    stack.apply(&format!("{provider}{}{policy}", role()));
    stack.assert_settled();
    assert!(cloud.calls().iter().all(|call| call.service != "sts"));
}

#[test]
fn objects_of_another_account_are_never_gone() {
    let cloud = Cloud::start();
    let mut stack = cloud.stack();
    // An attachment has no ARN of its own to tell its account by.
    let attachment = r#"resource "aws_iam_role_policy_attachment" "logs" {
      role       = "fn"
      policy_arn = "arn:aws:iam::aws:policy/ReadOnlyAccess"
    }"#;
    stack.apply(&role());
    stack.apply(&(role() + attachment));
    let before = stack.addresses();

    stack.set_env("AWS_ACCESS_KEY_ID", OTHER_ACCOUNT);
    cloud.clear_calls();
    for command in [
        &["apply", "-auto-approve"][..],
        &["destroy", "-auto-approve", "-refresh=false"],
    ] {
        let run = stack.run(command).failed();
        run.says("another account")
            .says(HOME_ACCOUNT)
            .says(OTHER_ACCOUNT);
        assert_eq!(stack.addresses(), before);
    }
    let refresh = stack.run(&["plan", "-target=aws_iam_role_policy_attachment.logs"]);
    refresh.failed().says("another account");
    assert_eq!(cloud.writes(), [""; 0]);
}

#[test]
fn what_is_not_honoured_is_named() {
    let stack = Cloud::start().stack();
    let settings = "tag_policy_compliance = \"error\"\n token_bucket_rate_limiter_capacity = 10\n use_fips_endpoint = true";
    stack
        .plan(&block(settings))
        .says("does not honour tag_policy_compliance")
        .says("does not honour token_bucket_rate_limiter_capacity")
        .says("use_fips_endpoint does not apply");
    stack
        .plan(&block(
            "tag_policy_compliance = \"disabled\"\n retry_mode = \"adaptive\"",
        ))
        .never_says("Warning");
}

#[test]
fn retries_stop_where_the_settings_say() {
    let cloud = Cloud::start();
    let mut stack = cloud.stack();
    cloud.inject("kind=error&operation=GetCallerIdentity");
    stack.set_env("AWS_MAX_ATTEMPTS", "1");
    for (settings, attempts) in [("max_retries = 0", 1), ("max_retries = 3", 4), ("", 2)] {
        cloud.clear_calls();
        refused(&stack, settings).says("GetCallerIdentity");
        assert_eq!(cloud.calls().len(), attempts, "{settings}");
    }
}

#[test]
fn the_provider_and_each_module_add_to_the_user_agent() {
    let cloud = Cloud::start();
    let mut stack = cloud.stack();
    stack.set_env("TF_APPEND_USER_AGENT", "pipeline/7");
    let meta = "terraform {\n provider_meta \"aws\" {\n user_agent = [\"module/2\"]\n }\n}";
    stack.apply(&(block(r#"user_agent = ["team/1 (edge)"]"#) + meta + &role()));
    let agent = &logged(&cloud, "CreateRole", "user_agent")[0];
    assert!(
        agent.contains(" awsedge/") && agent.ends_with(" team/1 (edge) pipeline/7 module/2"),
        "{agent}"
    );
}

#[test]
fn a_resource_keeps_to_its_own_region() {
    let cloud = Cloud::start();
    let stack = cloud.stack();
    let group = |region: &str| {
        format!("resource \"aws_cloudwatch_log_group\" \"g\" {{\n name = \"g\"\n {region}\n}}")
    };
    let address = "aws_cloudwatch_log_group.g";
    stack.apply(&group(r#"region = "eu-west-1""#));
    assert_eq!(logged(&cloud, "CreateLogGroup", "region"), ["eu-west-1"]);

    stack.run(&["state", "rm", address]).ok();
    stack.run(&["import", address, "g"]).failed();
    stack.import(address, "g@eu-west-1");
    stack.assert_no_changes();

    stack.apply(&group("")).says("must be replaced");
    let arns: Vec<_> = cloud.objects().into_keys().collect();
    assert!(
        matches!(&arns[..], [arn] if arn.contains(":us-east-1:")),
        "{arns:?}"
    );
}

#[test]
fn china_has_its_own_partition() {
    let stack = Cloud::start().stack();
    let rest = r#"
data "aws_partition" "this" {}
resource "aws_iam_policy" "all" {
  name   = "all"
  policy = jsonencode({ Version = "2012-10-17", Statement = [{ Effect = "Allow", Action = "*", Resource = "*" }] })
}"#;
    stack
        .cloud()
        .inject("kind=drop_after&operation=CreatePolicy&count=1");
    stack.apply(&(block(r#"region = "cn-north-1""#) + rest));
    assert_eq!(
        stack.attribute("aws_iam_policy.all.arn"),
        format!("arn:aws-cn:iam::{HOME_ACCOUNT}:policy/all")
    );
    assert_eq!(
        stack.attribute("data.aws_partition.this.reverse_dns_prefix"),
        "cn.com.amazonaws"
    );
}
