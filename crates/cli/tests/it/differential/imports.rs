//! Imports everything that a stack holds into an empty one: by id, by identity, and with a
//! generated configuration.

use awsedge_rig::{Cloud, Plan, Stack};
use regex_lite::{Captures, Regex};
use serde_json::Value;

use super::findings::{Findings, differences};
use super::group::Group;

pub fn check(group: &Group, stage: &str, cloud: &Cloud, source: &Stack, findings: &mut Findings) {
    let mut instances = source.instances();
    instances.retain(|address, _| address.contains("aws_") && !address.starts_with("data."));
    instances.retain(|address, _| group.directive_for("no-import", address).is_none());
    let by_id = |(address, instance): (&String, &Value)| {
        let template = group.directive_for("import", address).unwrap_or("{id}");
        format!(
            "import {{\n  to = {address}\n  id = {}\n}}\n",
            Value::from(fill(template, &instance["attributes"]))
        )
    };
    // Only Terraform records identities, and only some types have one.
    let by_identity = |(address, instance): (&String, &Value)| match instance.get("identity") {
        Some(identity) => format!("import {{\n  to = {address}\n  identity = {identity}\n}}\n"),
        None => by_id((address, instance)),
    };

    let stack = cloud.stack_with(source.cli().clone());
    stack.write("main.tf", group.config(stage));
    let mut ways = vec![("id", instances.iter().map(by_id).collect::<String>())];
    if instances
        .values()
        .any(|instance| instance.get("identity").is_some())
    {
        ways.push(("identity", instances.iter().map(by_identity).collect()));
    }
    for (way, blocks) in ways {
        stack.write("imports.tf", blocks);
        let problems = plan(&stack, &[], |plan| {
            instances
                .keys()
                .flat_map(|address| unexplained(group, plan, address))
                .collect()
        });
        findings.add(&format!("import of {stage} by {way}"), problems);
    }

    let generated = instances
        .iter()
        .filter(|(address, _)| group.directive_for("no-generate", address).is_none());
    let generated = generated.filter(|(address, _)| !address.contains('['));
    stack.remove("main.tf");
    stack.write("imports.tf", generated.map(by_id).collect::<String>());
    let problems = plan(
        &stack,
        &["-generate-config-out=generated.tf"],
        Plan::explain_changes,
    );
    findings.add(&format!("generated configuration of {stage}"), problems);
}

fn plan(stack: &Stack, args: &[&str], judge: impl FnOnce(&Plan) -> Vec<String>) -> Vec<String> {
    let run = stack.run(&[&["plan", "-out=plan.bin"], args].concat());
    if run.code != Some(0) {
        return vec![run.stderr];
    }
    judge(&Plan(stack.run(&["show", "-json", "plan.bin"]).ok().json()))
}

/// What the plan changes in an imported object, but for unread arguments and what follows from them.
fn unexplained(group: &Group, plan: &Plan, address: &str) -> Vec<String> {
    let change = plan.change(address);
    let unread: Vec<_> = group
        .directive_for("unread", address)
        .unwrap_or_default()
        .split_whitespace()
        .collect();
    let known = |side: &str| {
        let mut attributes = change[side].as_object().cloned().unwrap_or_default();
        attributes.retain(|name, _| {
            !unread.contains(&name.as_str()) && !holds_unknown(&change["after_unknown"][name])
        });
        Value::from(attributes)
    };
    let mut lines = differences(address, &known("before"), &known("after"));
    let has_cause = !unread.is_empty() || holds_unknown(&change["after_unknown"]);
    if lines.is_empty() && !has_cause && change["actions"][0] != "no-op" {
        lines.push(format!(
            "{address}: {:?}",
            awsedge_rig::differences(&change["before"], &change["after"])
        ));
    }
    lines
}

fn holds_unknown(marks: &Value) -> bool {
    match marks {
        Value::Array(items) => items.iter().any(holds_unknown),
        Value::Object(fields) => fields.values().any(holds_unknown),
        other => other == true,
    }
}

fn fill(template: &str, attributes: &Value) -> String {
    let filled = Regex::new(r"\{(\w+)\}")
        .unwrap()
        .replace_all(template, |found: &Captures| match &attributes[&found[1]] {
            Value::String(text) => text.clone(),
            Value::Number(number) => number.to_string(),
            other => panic!(
                "the import id {template} needs {}, which is {other}",
                &found[1]
            ),
        });
    filled.into_owned()
}
