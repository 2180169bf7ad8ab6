//! Comparing and measuring record sets.

use std::fmt;

use aws_sdk_route53::types as aws;
use serde::Serialize;

use super::name;
use crate::services::prelude::*;

pub type Set = aws::ResourceRecordSet;

/// What a zone holds at most one set under.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, serde::Deserialize)]
pub struct Key {
    /// As [`name::stored`] spells it.
    pub name: String,
    pub kind: String,
    pub identifier: String,
}

/// What counts against the limits of a batch.
#[derive(Clone, Copy, Default)]
pub struct Size {
    values: usize,
    characters: usize,
}

impl Key {
    pub fn of(set: &Set) -> Self {
        Self {
            name: name::stored(set.name()),
            kind: set.r#type().as_str().to_owned(),
            identifier: set.set_identifier().unwrap_or_default().to_owned(),
        }
    }

    /// Whether it is one of the two that a zone cannot be without.
    pub fn is_fixed_in(&self, zone_name: &str) -> bool {
        self.name == name::stored(zone_name) && ["NS", "SOA"].contains(&self.kind.as_str())
    }
}

impl fmt::Display for Key {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{} record {}", self.kind, name::shown(&self.name))?;
        match self.identifier.as_str() {
            "" => Ok(()),
            identifier => write!(out, " ({identifier})"),
        }
    }
}

impl Size {
    /// Adds a change, and says whether one batch still holds it all.
    pub fn admits(&mut self, set: &Set) -> bool {
        let records = set.resource_records();
        self.values += records.len().max(1);
        self.characters += records.iter().map(|it| it.value.len()).sum::<usize>();
        self.values <= 1000 && self.characters <= 32_000
    }
}

/// Where a set sends those who ask: its values, or an alias's target.
pub fn answers(set: &Set) -> BTreeSet<String> {
    let values = set.resource_records().iter().map(|it| match set.r#type() {
        aws::RrType::Cname | aws::RrType::Ns => name::plain(&it.value),
        _ => it.value.clone(),
    });
    let target = set.alias_target().map(|it| name::stored(it.dns_name()));
    values.chain(target).collect()
}

pub fn answers_alike(one: &Set, other: &Set) -> bool {
    one.r#type == other.r#type && answers(one) == answers(other)
}

/// Such as `the A record www.example.com, which holds 192.0.2.1`. DNS keeps no secrets.
pub fn describe(set: &Set) -> String {
    let answers = Vec::from_iter(answers(set)).join(", ");
    format!("the {}, which holds {answers:.300}", Key::of(set))
}

/// Whether Route 53 refuses to hold both, which have the same name.
pub fn clash(one: &Set, other: &Set) -> bool {
    let routing = |set: &Set| {
        [
            set.weight.is_some(),
            set.region.is_some(),
            set.geo_location.is_some(),
            set.failover.is_some(),
            set.multi_value_answer == Some(true),
            set.cidr_routing_config.is_some(),
            set.geo_proximity_location.is_some(),
        ]
    };
    match one.r#type == other.r#type {
        true => routing(one) != routing(other) || has_place_of(one, other),
        false => [&one.r#type, &other.r#type].contains(&&aws::RrType::Cname),
    }
}

/// Whether it proves to ACM that an account controls a name. All its certificates for that name ask for the same one.
pub fn is_proof(set: &Set) -> bool {
    set.r#type == aws::RrType::Cname
        && (answers(set).iter()).any(|value| value.ends_with(".acm-validations.aws"))
}

pub fn change(action: aws::ChangeAction, set: &Set) -> Result<aws::Change> {
    let change = aws::Change::builder().action(action);
    Ok(change.resource_record_set(set.clone()).build()?)
}

/// A group has one primary, and one member for each region or location.
fn has_place_of(one: &Set, other: &Set) -> bool {
    fn same<T: PartialEq>(one: &Option<T>, other: &Option<T>) -> bool {
        one.is_some() && one == other
    }
    one.set_identifier != other.set_identifier
        && (same(&one.failover, &other.failover)
            || same(&one.region, &other.region)
            || same(&one.geo_location, &other.geo_location)
            || same(&one.cidr_routing_config, &other.cidr_routing_config))
}
