//! Compares what two simulators hold, leaving out what AWS picks at random or by the clock.

use std::collections::{BTreeMap, BTreeSet};

use awsedge_rig::Stack;
use serde_json::Value;

use super::findings;

/// Attributes whose values AWS or the provider makes up.
const MADE_UP: &[&str] = &[
    "arn",
    "id",
    "name",
    "uuid",
    "url_id",
    "unique_id",
    "policy_id",
    "config_id",
    "statement_id",
    "domain_name",
    "routing_endpoint",
    "s3_canonical_user_id",
    "version_id",
];

/// Fields that tell when, how often, in which order and by which instance objects were written.
const HISTORY: &[&str] = &[
    "AnycastIps",
    "CallerReference",
    "ETag",
    "RevisionId",
    "creationTime",
    "x-amz-meta-awsedge-folder",
];

/// Lists whose order matters. AWS treats the others as sets.
const ORDERED: &[&str] = &[
    "CacheBehaviors",
    "Members",
    "Layers",
    "Command",
    "EntryPoint",
];

type Instances = BTreeMap<String, Value>;

/// What a stack's simulator and its state hold at one moment.
pub struct Effect {
    objects: Value,
    instances: Instances,
}

impl Effect {
    pub fn of(stack: &Stack) -> Self {
        Self {
            objects: stack.cloud().objects().into_iter().collect(),
            instances: stack.instances(),
        }
    }

    /// Each as `<arn>.<field>: <here> -> <in the other>`.
    pub fn differences(&self, other: &Self) -> Vec<String> {
        let objects = other.objects.to_string();
        let text = with_ids_of(&objects, &other.instances, &self.instances);
        let theirs = settled(&serde_json::from_str(&text).unwrap(), false);
        let mine = settled(&self.objects, false);
        let arns: BTreeSet<_> = [&mine, &theirs]
            .into_iter()
            .flat_map(|objects| objects.as_object().unwrap().keys())
            .collect();
        arns.into_iter()
            .flat_map(|arn| findings::differences(arn, &mine[arn], &theirs[arn]))
            .collect()
    }
}

/// `text`, with each made-up value of the instances in `from` turned into its counterpart in `to`.
pub fn with_ids_of(text: &str, from: &Instances, to: &Instances) -> String {
    swapped(text, &made_up_pairs(from, to))
}

/// In two passes, since seeded simulators may give the same id to different objects.
pub fn swapped(text: &str, pairs: &[(String, String)]) -> String {
    let mut text = text.to_owned();
    let stand_in = |index: usize| format!("\0{index}\0");
    for (index, (old, _)) in pairs.iter().enumerate() {
        text = text.replace(old, &stand_in(index));
    }
    for (index, (_, new)) in pairs.iter().enumerate() {
        text = text.replace(&stand_in(index), new);
    }
    text
}

/// What each side has for the same attribute of the same resource, the longest first.
fn made_up_pairs(left: &Instances, right: &Instances) -> Vec<(String, String)> {
    let mut pairs = Vec::new();
    for (address, instance) in left {
        for name in MADE_UP {
            let other = right
                .get(address)
                .and_then(|other| other["attributes"][name].as_str());
            if let (Some(mine), Some(other)) = (instance["attributes"][name].as_str(), other)
                && mine != other
                && mine.len() >= 10
            {
                pairs.push((mine.to_owned(), other.to_owned()));
            }
        }
    }
    pairs.sort_by_key(|(mine, _)| std::cmp::Reverse(mine.len()));
    pairs
}

fn settled(value: &Value, ordered: bool) -> Value {
    match value {
        Value::Object(fields) => {
            let kept = fields.iter().filter(|(key, _)| !is_history(key));
            let inner = |key: &str| ORDERED.contains(&key) || (ordered && key == "Items");
            kept.map(|(key, value)| (key.clone(), settled(value, inner(key))))
                .collect()
        }
        Value::Array(items) => {
            let mut items: Vec<_> = items.iter().map(|item| settled(item, false)).collect();
            if !ordered {
                items.sort_by_cached_key(Value::to_string);
            }
            items.into()
        }
        // A policy is JSON in a string, which the providers may space differently.
        Value::String(text) if text.starts_with('{') => serde_json::from_str(text)
            .map_or_else(|_| value.clone(), |document| settled(&document, false)),
        other => other.clone(),
    }
}

fn is_history(key: &str) -> bool {
    HISTORY.contains(&key)
        || [
            "Modified",
            "ModifiedTime",
            "CreatedTime",
            "CreationTime",
            "Date",
        ]
        .iter()
        .any(|end| key.ends_with(end))
}
