//! The types around an edge stack: IAM, log groups and S3 objects.

mod objects;
mod permissions;
mod policies;
mod roles;

use awsedge_rig::{Cli, Cloud};
use serde_json::{Value, json};

use crate::configs::role;

const READ: &str = r#"{"Version":"2012-10-17","Statement":[{"Effect":"Allow","Action":["s3:GetObject"],"Resource":"*"}]}"#;

/// A policy of each kind for [`role`], all with this document.
fn policies(document: &str) -> String {
    format!(
        r#"
resource "aws_iam_role_policy" "inline" {{
  role   = aws_iam_role.fn.name
  name   = "inline"
  policy = {document}
}}
resource "aws_iam_policy" "managed" {{
  name   = "managed"
  policy = {document}
}}
resource "aws_iam_role_policy_attachment" "managed" {{
  role       = aws_iam_role.fn.name
  policy_arn = aws_iam_policy.managed.arn
}}
"#
    )
}

fn log_group(settings: &str) -> String {
    format!(
        "resource \"aws_cloudwatch_log_group\" \"logs\" {{\n name = \"logs\"\n {settings}\n}}\n"
    )
}

fn object(settings: &str) -> String {
    format!(
        "resource \"aws_s3_object\" \"page\" {{\n bucket = \"site\"\n key = \"page\"\n {settings}\n}}\n"
    )
}

/// One resource of each type.
fn everything(cloud: &Cloud) -> String {
    cloud.call("s3", "PUT", "/site", "").ok();
    role() + &policies(&format!("{READ:?}")) + &log_group("retention_in_days = 7") + &object("")
}

#[test]
fn each_type_can_be_queried_and_imported_from_the_result() {
    let cloud = Cloud::start();
    cloud.stack().apply(&everything(&cloud));
    let stack = cloud.stack_with(Cli::terraform());
    let lists = [
        ("aws_cloudwatch_log_group", ""),
        ("aws_iam_policy", r#"path_prefix = "/""#),
        ("aws_iam_role", ""),
        ("aws_iam_role_policy", r#"role_name = "fn""#),
        ("aws_iam_role_policy_attachment", ""),
        ("aws_s3_object", r#"bucket = "site""#),
    ];
    let list = |(kind, filter)| {
        format!("list \"{kind}\" \"all\" {{\n provider = aws\n config {{\n {filter}\n }}\n}}\n")
    };
    stack.write("all.tfquery.hcl", lists.map(list).concat());
    stack.write("main.tf", "provider \"aws\" {}");
    stack.run(&["query", "-generate-config-out=found.tf"]).ok();
    // Terraform names the provider after its source there, whatever its local name.
    let found = stack.read("found.tf");
    assert!(found.contains("= awsedge\n"), "{found}");
    stack.write("found.tf", found.replace("= awsedge\n", "= aws\n"));
    stack
        .apply_again()
        .says("6 imported, 0 added, 0 changed, 0 destroyed");
}

#[test]
fn a_lost_reply_makes_no_duplicate_and_what_was_deleted_is_planned_again() {
    let cloud = Cloud::start();
    let stack = cloud.stack();
    for operation in [
        "CreateRole",
        "CreatePolicy",
        "CreateLogGroup",
        "PutRolePolicy",
        "AttachRolePolicy",
        "PutObject",
    ] {
        cloud.inject(&format!("kind=drop_after&operation={operation}&count=1"));
    }
    let config = everything(&cloud);
    stack.apply(&config);
    stack.assert_no_changes();

    let colleague = cloud.stack();
    colleague.write("main.tf", &config);
    colleague.write("terraform.tfstate", stack.read("terraform.tfstate"));
    colleague.destroy();
    stack.apply_again().says("6 added, 0 changed, 0 destroyed");
}

#[test]
fn a_create_takes_over_nothing_of_anothers() {
    let cloud = Cloud::start();
    cloud.stack().apply(&everything(&cloud));
    cloud.clear_calls();
    let others = policies(&format!("{:?}", READ.replace("Get", "Put")))
        .replace("aws_iam_role.fn.name", "\"fn\"");
    let stack = cloud.stack();
    let run = stack.apply_fails(&(role() + &others + &log_group("")));
    for id in [
        "fn",
        "fn:inline",
        "arn:aws:iam::123456789012:policy/managed",
        "logs",
    ] {
        run.says(&format!("import it with the id \"{id}\""));
    }
    assert_eq!((cloud.writes().len(), stack.addresses().len()), (0, 0));
}

#[test]
fn a_log_group_can_be_protected_or_left_behind() {
    let cloud = Cloud::start();
    let stack = cloud.stack();
    stack.apply(&log_group("deletion_protection_enabled = true"));
    stack
        .apply_fails("")
        .says("deletion_protection_enabled = false");
    stack.apply(&log_group("skip_destroy = true"));
    stack.destroy();
    assert_eq!(cloud.objects().len(), 1);

    stack.import("aws_cloudwatch_log_group.logs", "logs");
    stack.destroy();
    cloud.assert_empty();
}

#[test]
fn a_delivery_groups_retention_is_left_to_aws() {
    let cloud = Cloud::start();
    let stack = cloud.stack();
    stack.apply(&log_group(
        "log_group_class = \"DELIVERY\"\n retention_in_days = 30",
    ));
    stack.assert_no_changes();
    assert_eq!(cloud.writes(), ["CreateLogGroup"]);
}

#[test]
fn functions_build_and_parse_arns() {
    let stack = Cloud::start().stack();
    let output = |call: &str| {
        format!(
            "output \"result\" {{ value = {} }}",
            call.replace("fn::", "provider::aws::")
        )
    };
    stack.apply(&output(
        r#"[
  fn::arn_build("aws", "iam", "", "1", "role/a"),
  fn::arn_parse("arn:aws:lambda:eu-west-1:1:function:f:2"),
  fn::trim_iam_role_path("arn:aws:iam::1:role/a/b/c"),
  fn::user_agent("a", "1", "b"),
  fn::user_agent("a", "", ""),
]"#,
    ));
    let parsed = json!({"partition": "aws", "service": "lambda", "region": "eu-west-1", "account_id": "1", "resource": "function:f:2"});
    let expected: Value = json!([
        "arn:aws:iam::1:role/a",
        parsed,
        "arn:aws:iam::1:role/c",
        "a/1 (b)",
        "a"
    ]);
    assert_eq!(stack.state_file()["outputs"]["result"]["value"], expected);

    stack
        .plan_fails(&output(r#"fn::arn_parse("a")"#))
        .says("must be an ARN");
    stack
        .plan_fails(&output(
            r#"fn::trim_iam_role_path("arn:aws:iam::1:user/a")"#,
        ))
        .says("must be a role's");
}
