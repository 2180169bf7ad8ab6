//! A group's life under a role that may do only what the official provider's run of it did.

use std::collections::{BTreeMap, BTreeSet};

use awsedge_rig::{Cloud, Stack};
use regex_lite::Regex;
use serde_json::{Value, json};

use super::findings::Findings;
use super::group::Group;
use crate::aws::{call, iam};

const MOST_DENIALS: usize = 2;
/// A managed policy holds 6,144 characters.
const POLICY_ROOM: usize = 6000;
/// The official provider makes these reads until an object is gone, so it fails if they go by tags.
const AWAITING: [&str; 5] = [
    "cloudfront:GetAnycastIpList",
    "cloudfront:GetTrustStore",
    "cloudfront:GetVpcOrigin",
    "lambda:GetCapacityProvider",
    "lambda:GetEventSourceMapping",
];
const TAGGING: [&str; 6] = [
    "acm:AddTagsToCertificate",
    "cloudfront:TagResource",
    "iam:TagPolicy",
    "iam:TagRole",
    "lambda:TagResource",
    "logs:TagResource",
];

/// What the official provider's commands took.
#[derive(Default)]
pub struct Needs {
    /// By resource.
    actions: BTreeMap<String, BTreeSet<String>>,
    /// The kinds of ARN whose objects get the provider's default tags.
    tagged: BTreeSet<String>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Scope {
    Exact,
    NamePrefix,
    Tag,
}

impl Needs {
    /// Adds what `command` takes, and nothing that was called before it.
    pub fn noting<T>(&mut self, official: &Stack, command: impl FnOnce() -> T) -> T {
        official.cloud().clear_calls();
        let outcome = command();
        let policy = official.cloud().control("GET", "policy", "").json();
        let texts = |list: &Value| serde_json::from_value::<Vec<String>>(list.clone()).unwrap();
        for statement in policy["Statement"].as_array().unwrap() {
            for resource in texts(&statement["Resource"]) {
                let actions = self.actions.entry(resource).or_default();
                actions.extend(texts(&statement["Action"]));
            }
        }
        for instance in official.instances().values() {
            let attributes = &instance["attributes"];
            let arn = attributes["arn"]
                .as_str()
                .filter(|arn| !arn.contains(":s3:") && !arn.contains(":route53:"));
            self.tagged.extend(
                arn.filter(|_| attributes.get("tags_all").is_some())
                    .map(kind_of),
            );
        }
        outcome
    }

    fn statements(&self, scope: Scope) -> Vec<Value> {
        let name = Regex::new(r"^((?:[^:]*:){5}[\w-]+[:/]/?\w{2}).*").unwrap();
        let allow = |actions: Value, resource: &str| json!({"Effect": "Allow", "Action": actions, "Resource": resource});
        let given = |mut statement: Value, key: &str| {
            statement["Condition"] = json!({"StringEquals": {format!("aws:{key}/deployer"): "ci"}});
            statement
        };
        let mut statements = Vec::new();
        for (resource, actions) in &self.actions {
            let whole = allow(json!(actions), resource);
            match scope {
                Scope::NamePrefix => {
                    statements.push(allow(json!(actions), &name.replace(resource, "$1*")))
                }
                Scope::Tag
                    if self.tagged.contains(&kind_of(resource)) && !resource.contains("::aws:") =>
                {
                    statements
                        .extend(["ResourceTag", "RequestTag"].map(|key| given(whole.clone(), key)));
                }
                _ => statements.push(whole),
            }
        }
        if scope == Scope::Tag {
            let all = self.actions.values().flatten();
            let awaiting = all.filter(|action| AWAITING.contains(&action.as_str()));
            statements.extend(awaiting.map(|action| allow(json!(action), "*")));
            // What setting the tag itself takes.
            statements.push(given(allow(json!(TAGGING), "*"), "RequestTag"));
            statements.push(allow(json!(["s3:*ObjectTagging", "s3:TagResource"]), "*"));
        }
        statements
    }
}

/// `stages` are those that the official provider applied before its destroy.
pub fn check(group: &Group, stages: &[&str], needs: &Needs, findings: &mut Findings) {
    for scope in [Scope::Exact, Scope::NamePrefix, Scope::Tag] {
        let cloud = Cloud::with(&["replica_lifetime=0"]);
        group.prepare(&cloud);
        let mut stack = cloud.stack();
        stack.set_env(
            "AWS_ACCESS_KEY_ID",
            &key_of_role(&cloud, needs.statements(scope)),
        );
        if scope == Scope::Tag {
            stack.set_env("TF_AWS_DEFAULT_TAGS_deployer", "ci");
        }
        let before = cloud.objects();
        for stage in stages.iter().map(Some).chain([None]) {
            cloud.clear_calls();
            let run = match stage {
                Some(stage) => stack.try_apply(&group.config(stage), &[]),
                None => stack.run(&["destroy", "-auto-approve"]),
            };
            let check = format!("{} under the {scope:?} policy", stage.unwrap_or(&"destroy"));
            let calls = cloud.calls().into_iter();
            let denied = calls.filter(|call| call.error.starts_with("AccessDenied"));
            let denied = Vec::from_iter(denied.map(|call| call.operation));
            findings.add(
                &check,
                (denied.len() > MOST_DENIALS).then(|| format!("denied {denied:?}")),
            );
            if run.code != Some(0) {
                findings.add(&check, [run.stderr]);
                break;
            }
            if stage.is_none() {
                let left = cloud
                    .objects()
                    .into_keys()
                    .filter(|arn| !before.contains_key(arn));
                findings.add(&check, left.map(|arn| format!("left {arn}")));
            }
        }
    }
}

/// Makes a role, has the simulator enforce its policies, and gives the access key of a session of it.
fn key_of_role(cloud: &Cloud, statements: Vec<Value>) -> String {
    let document = |statements: &[Value]| {
        json!({"Version": "2012-10-17", "Statement": statements}).to_string()
    };
    let trust = json!({"Effect": "Allow", "Action": "sts:AssumeRole", "Principal": {"AWS": "123456789012"}});
    let role = iam(cloud).create_role().role_name("deploy");
    let role = call(role.assume_role_policy_document(document(&[trust])).send());
    let mut policies = vec![Vec::new()];
    for statement in statements {
        if document(policies.last().unwrap()).len() + statement.to_string().len() > POLICY_ROOM {
            policies.push(Vec::new());
        }
        policies.last_mut().unwrap().push(statement);
    }
    for (index, statements) in policies.iter().enumerate() {
        let policy = iam(cloud)
            .create_policy()
            .policy_name(format!("deploy-{index}"));
        let policy = call(policy.policy_document(document(statements)).send()).policy;
        let attachment = iam(cloud).attach_role_policy().role_name("deploy");
        call(attachment.set_policy_arn(policy.unwrap().arn).send());
    }
    cloud.advance(60);
    cloud.set("enforce_iam=true");
    let arn = role.role.unwrap().arn;
    let request = format!("Action=AssumeRole&Version=2011-06-15&RoleSessionName=ci&RoleArn={arn}");
    let form = [("Content-Type", "application/x-www-form-urlencoded")];
    let reply = cloud
        .call_with("sts", "POST", "/", &form, &request)
        .ok()
        .body;
    Regex::new(r"<AccessKeyId>(\w+)")
        .unwrap()
        .captures(&reply)
        .unwrap()[1]
        .to_owned()
}

/// Such as `lambda function`.
fn kind_of(arn: &str) -> String {
    let parts = Vec::from_iter(arn.split([':', '/']));
    [2, 5]
        .map(|at| parts.get(at).copied().unwrap_or_default())
        .join(" ")
}
