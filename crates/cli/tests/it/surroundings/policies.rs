//! Policies and their documents.

use awsedge_rig::Cloud;

use super::{READ, policies};
use crate::aws::{call, iam};
use crate::configs::role;

const FROM_FILE: &str = r#"file("policy.json")"#;

#[test]
fn a_policy_is_the_same_however_it_is_written_or_saved() {
    let cloud = Cloud::start();
    let stack = cloud.stack();
    let respelt = "\u{feff}{\r\n\t\"Statement\": {\"Sid\": \"\", \"Resource\": [\"*\"], \"Action\": \"s3:GetObject\", \"Effect\": \"Allow\"},\r\n\t\"Version\": \"2012-10-17\"\r\n}\r\n";
    stack.write("policy.json", respelt);
    stack.apply(&(role() + &policies(FROM_FILE)));
    stack.write("policy.json", READ);
    stack.assert_no_changes();

    stack.write(
        "policy.json",
        READ.replace(r#""Effect""#, r#""Effect":"Deny","Effect""#),
    );
    stack
        .run(&["plan"])
        .failed()
        .says("\"Effect\" is there twice");
}

#[test]
fn a_managed_policy_can_change_more_often_than_it_has_versions() {
    let cloud = Cloud::start();
    let stack = cloud.stack();
    stack.write("policy.json", READ);
    stack.apply(&(role() + &policies(FROM_FILE)));
    let arn = stack.attribute("aws_iam_policy.managed.arn");
    for _ in 0..4 {
        call(
            iam(&cloud)
                .create_policy_version()
                .policy_arn(&arn)
                .policy_document(READ)
                .send(),
        );
    }
    cloud.inject("kind=drop_after&operation=CreatePolicyVersion&count=1");
    stack.write("policy.json", READ.replace("Get", "Put"));
    stack.apply_again();
    stack.assert_no_changes();

    let versions = call(iam(&cloud).list_policy_versions().policy_arn(&arn).send());
    let mut ids = Vec::from_iter(
        versions
            .versions()
            .iter()
            .filter_map(|each| each.version_id()),
    );
    ids.sort_unstable();
    assert_eq!(ids, ["v1", "v3", "v4", "v5", "v6"]);
    stack.destroy();
    cloud.assert_empty();
}

#[test]
fn a_document_is_written_as_the_official_provider_writes_it() {
    let stack = Cloud::start().stack();
    let document = |sid: &str| {
        format!(
            r#"
data "aws_iam_policy_document" "it" {{
  source_policy_documents = [jsonencode({{ Statement = {{ Sid = "Old", Condition = {{ NumericLessThan = {{ age = 5 }} }} }} }})]
  statement {{
    sid       = "New"
    actions   = ["a", "b"]
    resources = ["<&{{aws:username}}>"]
  }}
  statement {{ sid = "{sid}" }}
}}"#
        )
    };
    stack.apply(&document(""));
    assert_eq!(
        stack.attribute("data.aws_iam_policy_document.it.minified_json"),
        concat!(
            r#"{"Version":"2012-10-17","Statement":[{"Sid":"Old","Condition":{"NumericLessThan":{"age":"5"}}},"#,
            r#"{"Sid":"New","Effect":"Allow","Action":["b","a"],"Resource":"\u003c${aws:username}\u003e"},"#,
            r#"{"Effect":"Allow"}]}"#
        )
    );
    stack
        .plan_fails(&document("New"))
        .says("Duplicate Sid")
        .says("\"New\"");
}

#[test]
fn an_attached_policy_is_renamed_in_one_apply_and_never_taken_from_anothers_role() {
    let cloud = Cloud::start();
    let stack = cloud.stack();
    let config = |name: &str| {
        let holder = "name = \"fn\"\n managed_policy_arns = [aws_iam_policy.read.arn]";
        let policy = format!("name = \"{name}\"\n policy = {READ:?}");
        role().replace(r#"name = "fn""#, holder)
            + &format!("resource \"aws_iam_policy\" \"read\" {{\n {policy}\n}}")
    };
    let names = || {
        let own = iam(&cloud).list_policies().scope("Local".into());
        let policies = call(own.send()).policies.into_iter().flatten();
        Vec::from_iter(policies.filter_map(|policy| policy.policy_name))
    };
    stack.apply(&config("old"));
    stack.apply(&config("new"));
    assert_eq!(names(), ["new"]);
    stack.assert_no_changes();

    let arn = stack.attribute("aws_iam_policy.read.arn");
    let holder = format!("name = \"theirs\"\n managed_policy_arns = [{arn:?}]");
    let theirs = cloud.stack();
    theirs.apply(&role().replace(r#"name = "fn""#, &holder));
    stack.destroy().says("\"new\" will be deleted later");
    theirs.assert_no_changes();
    stack
        .apply_fails(&config("new").replace("GetObject", "*"))
        .says("would change what they may do");
    stack.apply(&config("new"));
    stack.assert_no_changes();
}

#[test]
fn state_holds_a_policy_compact_and_what_is_unset_as_empty() {
    let stack = Cloud::start().stack();
    stack.write("policy.json", READ.replace(',', ",\n  "));
    let label = r#"output "label" { value = "<${aws_iam_policy.managed.description}>" }"#;
    stack.apply(&(role() + &policies(FROM_FILE) + label));
    assert_eq!(stack.output("label"), "<>");
    let statements = r#""Statement":[{"Action":["s3:GetObject"],"Effect":"Allow","Resource":"*"}]"#;
    assert_eq!(
        ["aws_iam_policy.managed", "aws_iam_role_policy.inline"]
            .map(|address| stack.attribute(&format!("{address}.policy"))),
        [
            format!(r#"{{{statements},"Version":"2012-10-17"}}"#),
            format!(r#"{{"Version":"2012-10-17",{statements}}}"#)
        ]
    );
    stack
        .plan_fails(&(role() + &policies("null")))
        .says("policy is required, and its value is null");
}
