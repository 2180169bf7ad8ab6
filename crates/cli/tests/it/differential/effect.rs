//! Compares what two simulators hold, leaving out what AWS picks at random or by the clock.

use std::collections::BTreeSet;

use serde_json::Value;

use super::findings;
use super::handover::Side;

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

/// Fields that tell when and how often an object was written.
const HISTORY: &[&str] = &["CallerReference", "ETag", "RevisionId"];

/// Lists whose order matters. AWS treats the others as sets.
const ORDERED: &[&str] = &[
    "CacheBehaviors",
    "Members",
    "Layers",
    "Command",
    "EntryPoint",
];

/// Each as `<arn>.<field>: <official's> -> <ours>`.
pub fn differences(official: &Side, ours: &Side) -> Vec<String> {
    let mut text = serde_json::to_string(&ours.cloud.objects()).unwrap();
    for (mine, theirs) in made_up_pairs(official, ours) {
        text = text.replace(&mine, &theirs);
    }
    let mine = settled(&serde_json::from_str(&text).unwrap(), false);
    let theirs = settled(
        &serde_json::to_value(official.cloud.objects()).unwrap(),
        false,
    );
    let arns: BTreeSet<_> = [&mine, &theirs]
        .into_iter()
        .flat_map(|objects| objects.as_object().unwrap().keys())
        .collect();
    arns.into_iter()
        .flat_map(|arn| findings::differences(arn, &theirs[arn], &mine[arn]))
        .collect()
}

/// `(ours, official's)` for the same resource, the longest first.
fn made_up_pairs(official: &Side, ours: &Side) -> Vec<(String, String)> {
    let theirs = official.stack.instances();
    let mut pairs = Vec::new();
    for (address, instance) in ours.stack.instances() {
        for name in MADE_UP {
            let other = theirs
                .get(&address)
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
        || ["Modified", "ModifiedTime", "CreatedTime", "Date"]
            .iter()
            .any(|end| key.ends_with(end))
}
