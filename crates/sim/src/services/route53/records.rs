//! A zone's record sets, and their listing.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde_json::{Value, json};

use super::name::Name;
use super::settings::PAGE_SIZE;
use super::{invalid, page_size, zones};
use crate::error::ApiResult;
use crate::protocol::{Input, one_or_many};
use crate::services::World;

/// The fields that each give a set a routing policy.
const POLICIES: [&str; 7] = [
    "Weight",
    "Region",
    "GeoLocation",
    "Failover",
    "MultiValueAnswer",
    "CidrRoutingConfig",
    "GeoProximityLocation",
];

/// Shared with checkpoints until it is written to.
#[derive(Clone, Default)]
pub struct Records(Arc<BTreeMap<Key, Arc<Set>>>);

/// The reversed name, the type and the set identifier, which is the order of a listing.
pub type Key = (String, String, String);

pub struct Set {
    pub name: Name,
    /// As a listing shows it.
    pub fields: Value,
}

impl Records {
    pub fn get(&self, key: &Key) -> Option<&Set> {
        self.0.get(key).map(Arc::as_ref)
    }

    /// Stores or removes a set, and gives what was there.
    pub fn put(&mut self, key: Key, set: Option<Arc<Set>>) -> Option<Arc<Set>> {
        let sets = Arc::make_mut(&mut self.0);
        match set {
            Some(set) => sets.insert(key, set),
            None => sets.remove(&key),
        }
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }

    pub fn starting_at(&self, key: Key) -> impl Iterator<Item = &Set> {
        self.0.range(key..).map(|(_, set)| set.as_ref())
    }

    /// The sets of this name and of those under it.
    pub fn within<'a>(&'a self, name: &'a Name) -> impl Iterator<Item = &'a Set> {
        let first = (name.reversed(), String::new(), String::new());
        (self.starting_at(first)).take_while(|set| set.name.is_within(name))
    }

    pub fn named<'a>(&'a self, name: &'a Name) -> impl Iterator<Item = &'a Set> {
        self.within(name).take_while(|set| set.name == *name)
    }
}

impl Set {
    /// A set as a request gives it.
    pub fn read(given: &Value) -> Result<Self, String> {
        let parse = |field: &Value| {
            let text = field.as_str().unwrap_or_default();
            Name::parse(text).map_err(|why| problem(why, text))
        };
        let (name, mut fields) = (parse(&given["Name"])?, given.clone());
        fields["Name"] = name.to_string().into();
        if let Some(target) = given.get("AliasTarget") {
            fields["AliasTarget"]["DNSName"] = parse(&target["DNSName"])?.to_string().into();
        }
        Ok(Self { name, fields })
    }

    pub fn plain(name: &Name, kind: &str, ttl: u32, values: &[String]) -> Self {
        let values = Vec::from_iter(values.iter().map(|value| json!({"Value": value})));
        let fields =
            json!({"Name": name.to_string(), "Type": kind, "TTL": ttl, "ResourceRecords": values});
        let name = name.clone();
        Self { name, fields }
    }

    pub fn key(&self) -> Key {
        let identifier = self.identifier().unwrap_or_default();
        (self.name.reversed(), self.kind().into(), identifier.into())
    }

    pub fn kind(&self) -> &str {
        self.fields["Type"].as_str().unwrap_or_default()
    }

    pub fn identifier(&self) -> Option<&str> {
        self.fields["SetIdentifier"].as_str()
    }

    pub fn values(&self) -> impl Iterator<Item = &str> {
        let records = one_or_many(&self.fields["ResourceRecords"]).iter();
        records.filter_map(|record| record["Value"].as_str())
    }

    /// An alias's zone and name.
    pub fn target(&self) -> Option<(&str, Name)> {
        let target = &self.fields["AliasTarget"];
        let name = Name::parse(target["DNSName"].as_str()?).ok()?;
        Some((target["HostedZoneId"].as_str()?, name))
    }

    pub fn policies(&self) -> impl Iterator<Item = &'static str> {
        (POLICIES.into_iter()).filter(|field| !self.fields[field].is_null())
    }

    /// With the values in order, since theirs means nothing.
    pub fn sorted(&self) -> Value {
        let mut fields = self.fields.clone();
        if let Some(Value::Array(records)) = fields.get_mut("ResourceRecords") {
            records.sort_by_key(Value::to_string);
        }
        fields
    }
}

pub fn list(world: &mut World, input: &Input) -> ApiResult<Value> {
    let size = page_size(input, world.settings.count(&PAGE_SIZE))?;
    let zone = zones::find(world, input)?;
    let parts = [
        "StartRecordName",
        "StartRecordType",
        "StartRecordIdentifier",
    ];
    if (parts.windows(2)).any(|pair| !input.has(pair[0]) && input.has(pair[1])) {
        return Err(invalid("The input is not valid."));
    }
    let [name, kind, identifier] = parts.map(|part| input.text(part));
    let name = match name {
        "" => String::new(),
        _ => (Name::parse(name).map_err(|why| invalid(problem(why, name)))?).reversed(),
    };
    let mut sets = (zone.records).starting_at((name, kind.into(), identifier.into()));
    let page = Vec::from_iter(sets.by_ref().take(size).map(|set| &set.fields));
    let next = sets.next().map_or(&Value::Null, |set| &set.fields);
    Ok(json!({
        "ResourceRecordSets": page,
        "IsTruncated": !next.is_null(),
        "NextRecordName": next["Name"],
        "NextRecordType": next["Type"],
        "NextRecordIdentifier": next["SetIdentifier"],
        "MaxItems": size.to_string(),
    }))
}

pub fn problem(what: &str, text: &str) -> String {
    format!("FATAL problem: {what} encountered with '{text}'")
}
