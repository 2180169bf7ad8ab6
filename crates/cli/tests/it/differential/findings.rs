//! What a group's checks found. A run is dear, so it goes on after a finding and reports them all.

use std::collections::{BTreeMap, BTreeSet};

use awsedge_rig::Stack;
use serde_json::Value;

#[derive(Default)]
pub struct Findings {
    found: Vec<String>,
    /// Each excuses the findings that hold it, and counts them.
    excuses: Vec<(String, usize)>,
}

impl Findings {
    pub fn excusing<'a>(excuses: impl Iterator<Item = &'a str>) -> Self {
        Self {
            found: Vec::new(),
            excuses: excuses.map(|text| (text.to_owned(), 0)).collect(),
        }
    }

    pub fn add(&mut self, check: &str, problems: impl IntoIterator<Item = String>) {
        for problem in problems {
            let finding = format!("{check}: {problem}");
            let mut excused = false;
            for (_, uses) in self
                .excuses
                .iter_mut()
                .filter(|(text, _)| finding.contains(text))
            {
                *uses += 1;
                excused = true;
            }
            if !excused {
                self.found.push(finding);
            }
        }
    }

    #[track_caller]
    pub fn assert_none(mut self) {
        let unused = self.excuses.iter().filter(|(_, uses)| *uses == 0);
        self.found
            .extend(unused.map(|(text, _)| format!("no longer differs: {text}")));
        let found = std::mem::take(&mut self.found);
        assert!(
            found.is_empty(),
            "{} findings:\n{}",
            found.len(),
            found.join("\n")
        );
    }
}

impl Drop for Findings {
    /// A step that panics still shows what was found before it.
    fn drop(&mut self) {
        for finding in &self.found {
            eprintln!("{finding}");
        }
    }
}

/// Where two objects differ, each line led by `name`. Null, absent and empty count as the same.
pub fn differences(name: &str, before: &Value, after: &Value) -> Vec<String> {
    let lines = awsedge_rig::differences(&without_blanks(before), &without_blanks(after));
    lines
        .into_iter()
        .map(|line| format!("{name}{line}"))
        .collect()
}

fn without_blanks(value: &Value) -> Value {
    match value {
        Value::String(text) if text.is_empty() => Value::Null,
        Value::Array(items) if items.is_empty() => Value::Null,
        Value::Array(items) => items.iter().map(without_blanks).collect(),
        Value::Object(fields) => {
            let fields = fields
                .iter()
                .map(|(key, value)| (key.clone(), without_blanks(value)));
            let fields: serde_json::Map<_, _> =
                fields.filter(|(_, value)| !value.is_null()).collect();
            if fields.is_empty() {
                Value::Null
            } else {
                fields.into()
            }
        }
        other => other.clone(),
    }
}

/// Where our state has null, on which a template fails, and the official provider's has `""`, 0 or false.
pub fn blank_differences(official: &Stack, ours: &Stack) -> Vec<String> {
    let [official, ours] = [official, ours].map(|stack| {
        let mut found = BTreeMap::new();
        for (address, instance) in stack.instances() {
            collect_blanks(address, &instance["attributes"], &mut found);
        }
        found
    });
    let differing = official.iter().filter_map(|(place, blanks)| {
        let is_null = ours.get(place)?.contains("null") && !blanks.contains("null");
        is_null.then(|| format!("{place} is null, and not {blanks:?}"))
    });
    differing.collect()
}

/// Without indices, since a set's order follows its values.
fn collect_blanks(place: String, value: &Value, found: &mut BTreeMap<String, BTreeSet<String>>) {
    match value {
        Value::Array(items) => items
            .iter()
            .for_each(|item| collect_blanks(place.clone(), item, found)),
        Value::Object(fields) => fields
            .iter()
            .for_each(|(name, field)| collect_blanks(format!("{place}.{name}"), field, found)),
        _ if value.is_null() || value == "" || value == 0 || value == false => {
            found.entry(place).or_default().insert(value.to_string());
        }
        _ => {}
    }
}
