//! `ChangeResourceRecordSets`: its changes take effect in order, and all of them or none.

use std::collections::BTreeSet;
use std::sync::Arc;

use serde_json::{Value, json};

use super::records::{Key, Set};
use super::rules::{self, CLOUDFRONT_ZONE};
use super::settings::CHECKS_TARGET;
use super::zones::{self, Zone};
use super::{changes, invalid};
use crate::error::{ApiError, ApiResult};
use crate::protocol::{Input, one_or_many};
use crate::services::World;
use crate::services::cloudfront::distribution::domains;

const MAX_VALUES: usize = 1000;
const MAX_CHARACTERS: usize = 32_000;

struct Change<'a> {
    action: &'a str,
    set: Arc<Set>,
}

pub fn apply(world: &mut World, input: &Input) -> ApiResult<Value> {
    changes::check_idle(world, zones::find(world, input)?)?;
    let given = one_or_many(&input["ChangeBatch"]["Changes"]);
    let batch: Vec<_> = given.iter().map(Change::read).collect::<Result<_, _>>()?;
    check_size(&batch)?;
    changes::charge(world, input, batch.iter().map(Change::weight).sum())?;
    let mut faults = Vec::from_iter(batch.iter().filter_map(|it| it.missing_target(world)));

    let zone = zones::find_mut(world, input)?;
    let (mut undo, mut written) = (Vec::new(), BTreeSet::new());
    for change in &batch {
        let key = change.set.key();
        match change.outcome(zone, &mut written) {
            Ok(set) => undo.push((key.clone(), zone.records.put(key, set))),
            Err(fault) => faults.push(fault),
        }
    }
    for (kind, amount) in [("SOA", "exactly one"), ("NS", "at least one")] {
        if !zone.records.named(&zone.name).any(|it| it.kind() == kind) {
            faults.push(format!(
                "A HostedZone must contain {amount} {kind} record for the zone itself."
            ));
        }
    }
    if !faults.is_empty() {
        for (key, set) in undo.into_iter().rev() {
            zone.records.put(key, set);
        }
        return Err(refusal(&faults.join(", ")));
    }
    let comment = &input["ChangeBatch"]["Comment"];
    let info = changes::start(world, input, zones::id_in(input), comment);
    Ok(json!({"ChangeInfo": info}))
}

impl<'a> Change<'a> {
    fn read(change: &'a Value) -> ApiResult<Self> {
        let given = &change["ResourceRecordSet"];
        let unsimulated = ["TrafficPolicyInstanceId", "AZAffinity"];
        if let Some(field) = unsimulated.iter().find(|it| !given[it].is_null()) {
            let what = format!("the request field {field}");
            return Err(ApiError::not_simulated(&what));
        }
        let action = change["Action"].as_str().unwrap_or_default();
        let set = Arc::new(Set::read(given).map_err(|fault| refusal(&fault))?);
        rules::check_fields(given, set.policies().count()).map_err(|expected| {
            invalid(format!(
                "Invalid request: Expected {expected} in Change with [Action={action}, Name={}, Type={}, SetIdentifier={}]",
                set.name,
                set.kind(),
                set.identifier().unwrap_or("null"),
            ))
        })?;
        Ok(Self { action, set })
    }

    fn weight(&self) -> usize {
        1 + usize::from(self.action == "UPSERT")
    }

    fn missing_target(&self, world: &World) -> Option<String> {
        let (zone, target) = self.set.target()?;
        let is_checked = self.action != "DELETE" && world.settings.flag(&CHECKS_TARGET);
        (is_checked && zone == CLOUDFRONT_ZONE && !domains::exists_at(world, target.bare()))
            .then(|| rules::bad_target(&self.set, "that target was not found"))
    }

    /// What the zone holds under the set's key after this change.
    fn outcome(
        &self,
        zone: &Zone,
        written: &mut BTreeSet<Key>,
    ) -> Result<Option<Arc<Set>>, String> {
        let (set, name, kind) = (&self.set, &self.set.name, self.set.kind());
        let tried = |verb: &str, but: &str| {
            let identifier = set
                .identifier()
                .map(|it| format!(", set-identifier='{it}'"));
            Err(format!(
                "Tried to {verb} resource record set [name='{name}', type='{kind}'{}] but {but}",
                identifier.unwrap_or_default()
            ))
        };
        match (self.action, zone.records.get(&set.key())) {
            ("DELETE", None) => tried("delete", "it was not found"),
            ("DELETE", Some(held)) if held.sorted() == set.sorted() => Ok(None),
            ("DELETE", _) => tried(
                "delete",
                "the values provided do not match the current values",
            ),
            _ if !written.insert(set.key()) => Err(format!(
                "The request contains an invalid set of changes for a resource record set '{kind} {name}'"
            )),
            ("CREATE", Some(_)) => tried("create", "it already exists"),
            _ => rules::check(zone, set).map(|()| Some(Arc::clone(set))),
        }
    }
}

fn check_size(batch: &[Change]) -> ApiResult<()> {
    let total = |size: fn(&Set) -> usize| -> usize {
        batch.iter().map(|it| it.weight() * size(&it.set)).sum()
    };
    if total(|set| set.values().count().max(1)) > MAX_VALUES {
        return Err(refusal("Number of records limit of 1000 exceeded."));
    }
    if total(|set| set.values().map(str::len).sum()) > MAX_CHARACTERS {
        return Err(refusal("RDATA character limit of 32000 exceeded."));
    }
    Ok(())
}

fn refusal(faults: &str) -> ApiError {
    ApiError::new(400, "InvalidChangeBatch", format!("[{faults}]"))
}
