//! `aws_route53_record`.

mod change;
mod holders;
mod routing;
mod text;

use aws_sdk_route53::types as aws;
use routing::{Alias, Cidr, Failover, Geolocation, Geoproximity, Latency, Weighted};

use super::listing::{Hosted, Pages};
use super::name;
use super::set::{self, Key, Set};
use crate::services::prelude::*;

/// A refresh found other values than this stack had written.
const CHANGED_OUTSIDE: Note<()> = Note::new("changed_outside");
/// The address that a create is planned for. In a replacement it reaches the delete.
const SUCCESSOR: Note<String> = Note::new("successor");

/// A DNS record set. A change of its name, type or routing is one atomic step, and an apply waits until
/// Route 53's name servers have it.
#[derive(Block, Default)]
pub struct Record {
    /// The zone's id.
    #[tf(required, replace, spelling = name::id, check = length(1..=64))]
    zone_id: String,
    /// The name, with or without the zone's. An empty one is the zone's own.
    #[tf(required, spelling = name::stored, layout = name::plain)]
    name: String,
    /// The type, such as `A`, `CNAME` or `TXT`.
    #[tf(required, check = known(aws::RrType::values()))]
    r#type: String,
    /// How many seconds resolvers may keep the answer. `records` needs it.
    #[tf(optional, conflicts(alias), check = at_least(0))]
    ttl: i64,
    /// The values. Text needs no outer quotes, and `\"\"` splits it into strings of at most 255 bytes.
    #[tf(optional, conflicts(alias))]
    records: BTreeSet<String>,
    #[tf(block)]
    alias: Option<Alias>,
    /// Tells the record from others of its name and type. Each routing policy needs it.
    #[tf(optional, check = length(1..=128))]
    set_identifier: Option<String>,
    /// The health check that decides whether the record is used.
    #[tf(optional)]
    health_check_id: Option<String>,
    #[tf(block, requires(set_identifier))]
    cidr_routing_policy: Option<Cidr>,
    #[tf(block, requires(set_identifier))]
    failover_routing_policy: Option<Failover>,
    #[tf(block, requires(set_identifier))]
    geolocation_routing_policy: Option<Geolocation>,
    #[tf(block, requires(set_identifier))]
    geoproximity_routing_policy: Option<Geoproximity>,
    #[tf(block, requires(set_identifier))]
    latency_routing_policy: Option<Latency>,
    #[tf(block, requires(set_identifier))]
    weighted_routing_policy: Option<Weighted>,
    /// Whether it is one of several records that are answered together, as far as they are healthy.
    #[tf(optional, requires(set_identifier))]
    multivalue_answer_routing_policy: bool,
    /// Whether it may take over a record that is there already. The apply then warns of what that held.
    #[tf(optional, computed, local)]
    allow_overwrite: Option<bool>,
    /// The name with the zone's.
    #[tf(computed, resume)]
    fqdn: String,
    /// The zone's id, the name, the type and any set identifier, joined by `_`.
    #[tf(optional, computed)]
    id: String,
}

/// Narrows a listing of records.
#[derive(Block, Default)]
pub struct Filter {
    /// The zone's id.
    #[tf(required)]
    zone_id: String,
}

impl Resource for Record {
    const SPEC: Spec = Spec::legacy("aws_route53_record")
        .version(2)
        .identity(&["zone_id", "name", "type"])
        .optional_identity(&["set_identifier"])
        .movable()
        .timeouts(&[Phase::Create, Phase::Update, Phase::Delete])
        .minutes(30);

    fn check(config: &View<Self>, report: &Report) {
        let (records, ttl) = (config.get(Self::RECORDS), config.get(Self::TTL));
        if records.is_unset() && config.get(Self::ALIAS).is_unset() {
            let detail = "A record needs values. Set records and ttl, or add an alias block.";
            report.add(records.error("Missing argument", detail));
        }
        if records.is_set() && ttl.is_null() {
            report.add(ttl.error("Missing argument", "records needs ttl. Set it."));
        }
        let proximity = config.get(Self::GEOPROXIMITY_ROUTING_POLICY);
        let policies = [
            config.get(Self::CIDR_ROUTING_POLICY).is_set(),
            config.get(Self::FAILOVER_ROUTING_POLICY).is_set(),
            config.get(Self::GEOLOCATION_ROUTING_POLICY).is_set(),
            config.get(Self::LATENCY_ROUTING_POLICY).is_set(),
            config.get(Self::MULTIVALUE_ANSWER_ROUTING_POLICY).is_set(),
            config.get(Self::WEIGHTED_ROUTING_POLICY).is_set(),
            proximity.is_set(),
        ];
        if policies.into_iter().filter(|is_set| *is_set).count() > 1 {
            let detail = "A record has at most one routing policy. Remove the others.";
            report.add(config.error("Conflicting arguments", detail));
        }
    }

    async fn plan(plan: &mut Plan<'_, '_, Self>, cx: &Context) -> Result {
        let kind = plan.known(Self::TYPE);
        if let Some(kind) = &kind
            && (plan.changed(Self::RECORDS) || plan.changed(Self::TYPE))
        {
            for value in plan.planned().get(Self::RECORDS).partial() {
                text::check(kind, &value)
                    .map_err(|why| Error::new("A value is too long", why).at(Self::RECORDS))?;
            }
        }
        let proximity = plan.known(Self::GEOPROXIMITY_ROUTING_POLICY).flatten();
        if proximity.is_some_and(|it| it.coordinates.len() > 1) {
            let error = Error::new("Too many blocks", "Keep one coordinates block.");
            return Err(error.at(Self::GEOPROXIMITY_ROUTING_POLICY));
        }
        if plan.prior().is_none() {
            let address = || {
                let identifier = plan.known(Self::SET_IDENTIFIER)?.unwrap_or_default();
                let (zone, name) = (plan.known(Self::ZONE_ID)?, plan.known(Self::NAME)?);
                Some(address(&zone, &name, &kind?, &identifier))
            };
            cx.set_note(SUCCESSOR, address());
            return Ok(());
        }
        if plan.changed(Self::NAME) {
            plan.unknown(Self::FQDN);
        }
        // A plan that hashicorp/aws saved keeps the id when only the set identifier changes.
        let is_reidentified = plan.changed(Self::SET_IDENTIFIER) && !tfplugin::plans_nulls();
        if plan.changed(Self::NAME) || plan.changed(Self::TYPE) || is_reidentified {
            plan.unknown(Self::ID);
        }
        Ok(())
    }

    async fn plan_delete(&self, cx: &Context) -> Result {
        let key = self.key_at(name::stored(&self.fqdn));
        if cx.note(CHANGED_OUTSIDE).is_some() {
            cx.warn(
                format!("The {key} holds values that this stack did not write"),
                "Something else changed it, and may rely on it. This plan deletes it. To keep it, use a \
                 removed block with destroy = false.",
            );
        }
        Ok(())
    }

    async fn create(&mut self, cx: &Context) -> Result<Written> {
        self.put(None, cx).await
    }

    async fn read(&mut self, cx: &Context) -> Result {
        let zone = Hosted::get(&self.zone_id, cx).await?;
        let key = self.key(&zone);
        let held = zone.find(&key, cx).await.or_gone()?;
        let held = held.ok_or_else(|| Error::gone(&key))?;
        let has_values = !self.records.is_empty() || self.alias.is_some();
        if has_values && !set::answers_alike(&held, &self.to_set(&zone)?) {
            cx.set_note(CHANGED_OUTSIDE, Some(()));
        }
        if !zone.is_written() {
            holders::forget_write(&(zone.id.clone(), key.clone()), cx);
            if Self::import(&self.id).is_ok_and(|named| named.key(&zone) != key) {
                self.id.clear();
            }
        }
        self.identify(&key);
        self.take_in(&held);
        Ok(())
    }

    async fn update(&mut self, prior: &Self, cx: &Context) -> Result<Written> {
        self.put(Some(prior), cx).await
    }

    async fn delete(&self, cx: &Context) -> Result {
        self.remove(cx).await
    }

    /// A name and a set identifier may hold `_` too, so the type is what parts them.
    fn import(id: &str) -> Result<Self> {
        let parts = Vec::from_iter(id.split('_'));
        let is_type = |at: &usize| aws::RrType::values().contains(&parts[*at]);
        let at = (2..parts.len())
            .find(is_type)
            .filter(|_| !parts[0].is_empty());
        let at = at.ok_or_else(|| {
            Error::bad_import_id(id, "ZONEID_NAME_TYPE, or ZONEID_NAME_TYPE_SETIDENTIFIER")
        })?;
        Ok(Self {
            zone_id: parts[0].to_owned(),
            name: name::plain(&parts[1..at].join("_")),
            r#type: parts[at].to_owned(),
            set_identifier: Some(parts[at + 1..].join("_")).filter(|it| !it.is_empty()),
            id: id.to_owned(),
            ..Self::default()
        })
    }

    /// Before version 2 the weight and the failover type were arguments, and -1 was no weight.
    fn upgrade(version: i64, state: &mut serde_json::Value) {
        if version >= 2 {
            return;
        }
        let weight = &state["weight"];
        let weight = (weight.as_i64()).or_else(|| weight.as_str()?.parse().ok());
        if let Some(weight) = weight.filter(|weight| *weight >= 0) {
            state["weighted_routing_policy"] = serde_json::json!([{"weight": weight}]);
        }
        if let Some(kind) = state["failover"].as_str().filter(|it| !it.is_empty()) {
            state["failover_routing_policy"] = serde_json::json!([{"type": kind}]);
        }
    }
}

impl Listable for Record {
    type Filter = Filter;

    async fn list(filter: Filter, cx: &Context) -> Result<Vec<(String, Self)>> {
        let zone_id = name::id(&filter.zone_id);
        let (mut pages, mut found) = (Pages::of(&zone_id, cx), Vec::new());
        while let Some(page) = pages.next(cx).await? {
            found.extend(page.resource_record_sets.into_iter().map(|set| {
                let record = Self {
                    zone_id: zone_id.clone(),
                    name: name::shown(&set.name),
                    r#type: set.r#type.as_str().to_owned(),
                    set_identifier: set.set_identifier,
                    ..Self::default()
                };
                (set.name, record)
            }));
        }
        Ok(found)
    }
}

impl Record {
    fn key(&self, zone: &Hosted) -> Key {
        self.key_at(name::within(&self.name, &zone.name))
    }

    fn key_at(&self, name: String) -> Key {
        Key {
            name,
            kind: self.r#type.clone(),
            identifier: self.set_identifier.clone().unwrap_or_default(),
        }
    }

    fn address(&self) -> String {
        let identifier = self.set_identifier.as_deref().unwrap_or_default();
        address(&self.zone_id, &self.name, &self.r#type, identifier)
    }

    /// What state already has stays in its spelling.
    fn identify(&mut self, key: &Key) {
        if name::stored(&self.fqdn) != key.name {
            self.fqdn = name::shown(&key.name);
        }
        if self.id.is_empty() {
            self.id = self.address();
        }
    }

    fn to_set(&self, zone: &Hosted) -> Result<Set> {
        let value = |value: &String| {
            let record = aws::ResourceRecord::builder();
            record.value(text::quoted(&self.r#type, value)).build()
        };
        let values: Vec<_> = self.records.iter().map(value).collect::<Result<_, _>>()?;
        let (failover, latency) = (&self.failover_routing_policy, &self.latency_routing_policy);
        let set = Set::builder()
            .name(self.key(zone).name)
            .r#type(self.r#type.as_str().into())
            .set_ttl(self.alias.is_none().then_some(self.ttl))
            .set_resource_records(Some(values).filter(|values| !values.is_empty()))
            .set_alias_target(self.alias.to_aws()?)
            .set_set_identifier(self.set_identifier.clone())
            .set_health_check_id(self.health_check_id.clone())
            .set_cidr_routing_config(self.cidr_routing_policy.to_aws()?)
            .set_failover(failover.as_ref().map(|it| it.r#type.as_str().into()))
            .set_geo_location(self.geolocation_routing_policy.to_aws()?)
            .set_geo_proximity_location(self.geoproximity_routing_policy.to_aws()?)
            .set_region(latency.as_ref().map(|it| it.region.as_str().into()))
            .set_weight(self.weighted_routing_policy.as_ref().map(|it| it.weight))
            .set_multi_value_answer(self.multivalue_answer_routing_policy.then_some(true));
        Ok(set.build()?)
    }

    fn take_in(&mut self, set: &Set) {
        let values = set.resource_records().iter();
        self.records = (values.map(|it| text::unquoted(&self.r#type, &it.value))).collect();
        self.ttl = set.ttl.unwrap_or_default();
        self.alias = FromAws::from_aws(set.alias_target());
        self.health_check_id.clone_from(&set.health_check_id);
        self.cidr_routing_policy = FromAws::from_aws(set.cidr_routing_config());
        self.failover_routing_policy = set.failover().map(|it| Failover {
            r#type: it.as_str().to_owned(),
        });
        self.geolocation_routing_policy = FromAws::from_aws(set.geo_location());
        self.geoproximity_routing_policy = FromAws::from_aws(set.geo_proximity_location());
        self.latency_routing_policy = set.region().map(|it| Latency {
            region: it.as_str().to_owned(),
        });
        self.weighted_routing_policy = set.weight.map(|weight| Weighted { weight });
        self.multivalue_answer_routing_policy = set.multi_value_answer == Some(true);
    }
}

/// A record's id, which also imports it.
fn address(zone: &str, name: &str, kind: &str, identifier: &str) -> String {
    let address = format!("{}_{}_{kind}", name::id(zone), name::plain(name));
    match identifier {
        "" => address,
        _ => format!("{address}_{identifier}"),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn an_import_id_is_parted_at_its_type() {
        for (id, name, identifier) in [
            ("Z1__dmarc.Example.com._TXT", "_dmarc.example.com", None),
            ("Z1__TXT", "", None),
            ("Z1_a_b_TXT_eu_A", "a_b", Some("eu_A")),
        ] {
            let record = Record::import(id).unwrap();
            assert_eq!((&*record.name, &*record.r#type), (name, "TXT"));
            assert_eq!(record.set_identifier.as_deref(), identifier);
        }
        for id in ["Z1", "Z1_A", "Z1_www_B", "_www_A"] {
            assert!(Record::import(id).is_err(), "{id}");
        }
    }

    #[test]
    fn old_state_gets_its_routing_blocks() {
        let mut state = json!({"weight": "0", "failover": ""});
        Record::upgrade(1, &mut state);
        assert_eq!(state["weighted_routing_policy"], json!([{"weight": 0}]));
        let mut state = json!({"weight": -1, "failover": "PRIMARY"});
        Record::upgrade(0, &mut state);
        assert_eq!(state["failover_routing_policy"][0]["type"], "PRIMARY");
        assert!(state["weighted_routing_policy"].is_null());
    }
}
