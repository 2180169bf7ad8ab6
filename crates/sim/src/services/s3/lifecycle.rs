//! Lifecycle rules. They are checked and kept, and never run.

use std::collections::BTreeSet;

use serde_json::Value;

use super::configuration::Put;
use super::rules::{bad_request, give_id, items};
use super::settings::{LIFECYCLE_IDS, TRANSITION_ORDER};
use super::{invalid, malformed};
use crate::clock::Time;
use crate::error::ApiResult;
use crate::protocol::one_or_many;

pub const MINIMUM_SIZE: &str = "TransitionDefaultMinimumObjectSize";
const MAX_RULES: usize = 1000;
const MAX_ID: usize = 255;
const TRANSITIONS: [&str; 2] = ["Transitions", "NoncurrentVersionTransitions"];
const OTHER_ACTIONS: [&str; 3] = [
    "Expiration",
    "NoncurrentVersionExpiration",
    "AbortIncompleteMultipartUpload",
];

pub fn accept(mut put: Put) -> ApiResult<Value> {
    let (rules, settings) = (items(&mut put.sent, "Rules"), &put.world.settings);
    if !(1..=MAX_RULES).contains(&rules.len()) {
        return Err(malformed("there must be 1 to 1000 rules"));
    }
    let mut ids = BTreeSet::new();
    for rule in rules {
        check_filter(rule)?;
        check_actions(rule)?;
        if let Some(id) = rule["ID"].as_str().filter(|id| !id.is_empty()) {
            if id.chars().count() > MAX_ID {
                return Err(invalid("ID length should not exceed allowed limit of 255"));
            }
            if !ids.insert(id.to_owned()) {
                return Err(invalid(
                    "Rule ID must be unique. Found same ID for more than one rule",
                ));
            }
        } else if settings.flag(&LIFECYCLE_IDS) {
            give_id(rule, "ID");
        }
        if settings.text(&TRANSITION_ORDER) == "reversed" {
            for field in TRANSITIONS {
                items(rule, field).reverse();
            }
        }
    }
    let size = put.input.optional(MINIMUM_SIZE);
    put.sent[MINIMUM_SIZE] = size.unwrap_or("all_storage_classes_128K").into();
    Ok(put.sent)
}

fn check_filter(rule: &Value) -> ApiResult<()> {
    let filter = &rule["Filter"];
    if filter.is_null() == rule["Prefix"].is_null() {
        return Err(malformed("a rule has either a Filter or a Prefix"));
    }
    if field_count(filter) > 1 {
        return Err(malformed("two predicates belong inside And"));
    }
    let has_tags = !(filter["Tag"].is_null() && filter["And"]["Tags"].is_null());
    if has_tags && !rule["AbortIncompleteMultipartUpload"].is_null() {
        return Err(bad_request(
            "AbortIncompleteMultipartUpload cannot be specified with Tags.",
        ));
    }
    Ok(())
}

fn check_actions(rule: &Value) -> ApiResult<()> {
    let mut actions = TRANSITIONS.iter().chain(&OTHER_ACTIONS);
    if actions.all(|action| rule[action].is_null()) {
        return Err(bad_request(
            "At least one action needs to be specified in a rule",
        ));
    }
    let expiration = &rule["Expiration"];
    if field_count(expiration) > 1 {
        return Err(malformed(
            "an Expiration has one of Date, Days and ExpiredObjectDeleteMarker",
        ));
    }
    for (action, field) in [
        ("Expiration", "Days"),
        ("NoncurrentVersionExpiration", "NoncurrentDays"),
    ] {
        if rule[action][field].as_i64().is_some_and(|days| days <= 0) {
            return Err(invalid(format!(
                "'{field}' for {action} action must be a positive integer"
            )));
        }
    }
    let timed = one_or_many(&rule["Transitions"]).iter().chain([expiration]);
    for date in timed.filter_map(|action| action["Date"].as_str()) {
        let time = Time::parse(date).ok_or_else(|| malformed("a Date cannot be read"))?;
        if time.epoch_millis() % 86_400_000 != 0 {
            return Err(invalid("'Date' must be at midnight GMT"));
        }
    }
    Ok(())
}

fn field_count(value: &Value) -> usize {
    value.as_object().map_or(0, serde_json::Map::len)
}
