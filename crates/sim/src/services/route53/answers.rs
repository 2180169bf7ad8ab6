//! What public DNS says, for the services that ask it.

use super::name::Name;
use super::zones::Zone;
use crate::services::World;

/// How many aliases within a zone are followed.
const MAX_ALIASES: usize = 8;

/// The values of a name's records of one type, such as `CNAME` or `CAA`, whatever their routing.
///
/// Only public zones answer, of any account, and a change shows as soon as it is accepted. A
/// wildcard answers for names that do not exist. An alias to another service gives its target's
/// name. Names in the answer are in lower case, with no last dot. A CNAME is not followed.
pub fn resolve(world: &World, name: &str, record_type: &str) -> Vec<String> {
    let Ok(name) = Name::parse(name) else {
        return Vec::new();
    };
    let zones = (world.route53.zones.values())
        .filter(|zone| !zone.is_private() && name.is_within(&zone.name));
    // No registrar says which of two zones of one name is delegated, so both are.
    let depth = |zone: &Zone| zone.name.bare().len();
    let deepest = zones.clone().map(depth).max();
    (zones.filter(|zone| Some(depth(zone)) == deepest))
        .flat_map(|zone| answer(zone, &name, record_type, MAX_ALIASES))
        .collect()
}

fn answer(zone: &Zone, name: &Name, kind: &str, aliases_left: usize) -> Vec<String> {
    let mut ancestors = std::iter::successors(Some(name.clone()), Name::parent);
    let owner = match ancestors.find(|it| zone.records.within(it).next().is_some()) {
        Some(closest) if closest != *name => closest.wildcard(),
        _ => name.clone(),
    };
    let spelt = |value: &str| match kind {
        "CNAME" | "NS" | "PTR" => value.trim_end_matches('.').to_ascii_lowercase(),
        _ => value.to_owned(),
    };
    let mut values = Vec::new();
    for set in zone.records.named(&owner).filter(|it| it.kind() == kind) {
        match set.target() {
            None => values.extend(set.values().map(spelt)),
            Some((id, target)) if id != zone.id => values.push(target.bare().into()),
            Some(_) if aliases_left == 0 => {}
            Some((_, target)) => values.extend(answer(zone, &target, kind, aliases_left - 1)),
        }
    }
    values
}
