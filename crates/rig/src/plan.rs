//! A saved plan, as `show -json` gives it.

use serde_json::Value;

pub struct Plan(pub Value);

impl Plan {
    /// Each as `<actions> <address>`, such as `update aws_lambda_alias.live` or
    /// `delete+create aws_iam_role.fn`, in the order of their addresses.
    pub fn changes(&self) -> Vec<String> {
        self.entries("resource_changes").map(summary).collect()
    }

    /// The objects that the refresh found changed, in the form of [`Self::changes`].
    pub fn drift(&self) -> Vec<String> {
        self.entries("resource_drift").map(summary).collect()
    }

    /// The planned change of one resource, with `before`, `after` and `after_unknown`.
    #[track_caller]
    pub fn change(&self, address: &str) -> &Value {
        let mut all = self.0["resource_changes"].as_array().into_iter().flatten();
        match all.find(|entry| entry["address"] == address) {
            Some(entry) => &entry["change"],
            None => panic!("the plan lacks {address}"),
        }
    }

    /// A line for each attribute that would change.
    pub fn explain_changes(&self) -> Vec<String> {
        self.entries("resource_changes")
            .flat_map(explanation)
            .collect()
    }

    pub fn explain_drift(&self) -> Vec<String> {
        self.entries("resource_drift")
            .flat_map(explanation)
            .collect()
    }

    fn entries(&self, list: &str) -> impl Iterator<Item = &Value> {
        let all = self.0[list].as_array().into_iter().flatten();
        all.filter(|entry| entry["change"]["actions"][0] != "no-op")
    }
}

/// A line for each place where two JSON values differ.
pub fn differences(before: &Value, after: &Value) -> Vec<String> {
    let mut lines = Vec::new();
    compare("", before, after, &mut lines);
    lines
}

fn compare(path: &str, before: &Value, after: &Value, lines: &mut Vec<String>) {
    match (before, after) {
        _ if before == after => {}
        (Value::Object(old), Value::Object(new)) => {
            for key in old
                .keys()
                .chain(new.keys().filter(|key| !old.contains_key(*key)))
            {
                compare(&format!("{path}.{key}"), &before[key], &after[key], lines);
            }
        }
        (Value::Array(old), Value::Array(new)) if old.len() == new.len() => {
            for (index, (old, new)) in old.iter().zip(new).enumerate() {
                compare(&format!("{path}[{index}]"), old, new, lines);
            }
        }
        _ => lines.push(format!("{path}: {before} -> {after}")),
    }
}

fn summary(entry: &Value) -> String {
    let actions = entry["change"]["actions"].as_array().into_iter().flatten();
    let actions: Vec<_> = actions.filter_map(Value::as_str).collect();
    format!(
        "{} {}",
        actions.join("+"),
        entry["address"].as_str().unwrap_or_default()
    )
}

fn explanation(entry: &Value) -> Vec<String> {
    let (before, after) = (&entry["change"]["before"], &entry["change"]["after"]);
    let summary = summary(entry);
    if !before.is_object() || !after.is_object() || before == after {
        return vec![summary];
    }
    let lines = differences(before, after).into_iter();
    lines.map(|line| format!("{summary}{line}")).collect()
}
