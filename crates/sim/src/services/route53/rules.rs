//! What a record set must be like, alone and among its zone's others.

use std::collections::BTreeSet;
use std::net::{Ipv4Addr, Ipv6Addr};
use std::sync::LazyLock;

use regex_lite::Regex;
use serde_json::Value;

use super::name::{Name, unescaped};
use super::records::{Set, problem};
use super::zones::Zone;

pub const CLOUDFRONT_ZONE: &str = "Z2FDTNDATAQYW2";

/// Fields that do not go together, which fail the request before any change is looked at.
pub fn check_fields(given: &Value, policies: usize) -> Result<(), &'static str> {
    let has = |field: &str| !given[field].is_null();
    if has("AliasTarget") == has("TTL") || has("TTL") != has("ResourceRecords") {
        return Err(
            "exactly one of [AliasTarget, all of [TTL, and ResourceRecords], or TrafficPolicyInstanceId]",
        );
    }
    match (has("SetIdentifier"), policies) {
        (false, 0) | (true, 1) => Ok(()),
        (false, _) => Err("a SetIdentifier with a routing policy"),
        (true, _) => Err(
            "exactly one of [Weight, Region, Failover, GeoLocation, MultiValueAnswer, GeoProximityLocation, or CidrRoutingConfig]",
        ),
    }
}

/// Whether `set` may be written to the zone as it is now.
pub fn check(zone: &Zone, set: &Set) -> Result<(), String> {
    let (name, kind, apex) = (&set.name, set.kind(), &zone.name);
    if !name.is_within(apex) {
        return Err(format!(
            "RRSet with DNS name {name} is not permitted in zone {apex}"
        ));
    }
    let refusal = match kind {
        "CNAME" | "DS" if name == apex => Some("at apex"),
        "SOA" if name != apex => Some("below the apex"),
        "NS" if name.is_wildcard() => Some("as a wildcard"),
        "CNAME" if set.values().count() > 1 => Some("with more than one resource record"),
        "NS" | "SOA" if set.identifier().is_some() => Some("with a routing policy"),
        _ => None,
    };
    if let Some(how) = refusal {
        return Err(format!(
            "RRSet of type {kind} with DNS name {name} is not permitted {how} in zone {apex}"
        ));
    }
    let mut seen = BTreeSet::new();
    for value in set.values() {
        check_value(kind, value)
            .map_err(|what| format!("Invalid Resource Record: '{}'", problem(what, value)))?;
        if !seen.insert(value) {
            return Err(format!("Duplicate Resource Record: '{value}'"));
        }
    }
    check_alias(zone, set)?;
    (zone.records.named(name)).try_for_each(|other| check_neighbour(apex, set, other))
}

pub fn bad_target(set: &Set, why: &str) -> String {
    let target = &set.fields["AliasTarget"];
    let [name, zone] =
        ["DNSName", "HostedZoneId"].map(|it| target[it].as_str().unwrap_or_default());
    let kind = set.kind();
    format!("Tried to create an alias that targets {name}, type {kind} in zone {zone}, but {why}")
}

fn check_alias(zone: &Zone, set: &Set) -> Result<(), String> {
    let Some((in_zone, target)) = set.target() else {
        return Ok(());
    };
    let is_found = || (zone.records.named(&target)).any(|it| it.kind() == set.kind());
    let why = match in_zone {
        CLOUDFRONT_ZONE if !target.bare().ends_with(".cloudfront.net") => {
            "the alias target name does not lie within the target zone"
        }
        CLOUDFRONT_ZONE if !["A", "AAAA", "HTTPS"].contains(&set.kind()) => {
            "that target was not found"
        }
        CLOUDFRONT_ZONE if zone.is_private() => "a private zone cannot point at CloudFront",
        CLOUDFRONT_ZONE if set.fields["AliasTarget"]["EvaluateTargetHealth"] == true => {
            "EvaluateTargetHealth cannot be true for a CloudFront distribution"
        }
        _ if in_zone == zone.id && target == set.name => "that would create a loop",
        _ if in_zone == zone.id && !is_found() => "that target was not found",
        _ => return Ok(()),
    };
    Err(bad_target(set, why))
}

fn check_neighbour(apex: &Name, set: &Set, other: &Set) -> Result<(), String> {
    let (name, kind) = (&set.name, set.kind());
    match (kind, other.kind()) {
        (own, its) if own == its => {}
        ("CNAME", _) => {
            return Err(format!(
                "RRSet of type CNAME with DNS name {name} is not permitted as it conflicts with other records with the same DNS name in zone {apex}"
            ));
        }
        (_, "CNAME") => {
            return Err(format!(
                "RRSet of type {kind} with DNS name {name} is not permitted because a conflicting RRSet of type CNAME with the same DNS name already exists in zone {apex}"
            ));
        }
        _ => return Ok(()),
    }
    let why = match set.policies().next() {
        own if own != other.policies().next() => "another routing policy",
        Some(field @ ("Region" | "GeoLocation" | "Failover" | "CidrRoutingConfig"))
            if set.identifier() != other.identifier()
                && set.fields[field] == other.fields[field] =>
        {
            field
        }
        _ => return Ok(()),
    };
    Err(format!(
        "RRSet with DNS name {name}, type {kind} cannot be created as other RRSets exist with the same name and type, and {why}"
    ))
}

fn check_value(kind: &str, value: &str) -> Result<(), &'static str> {
    static STRING: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#""((?:[^"\\]|\\.)*)""#).expect("the pattern is valid"));
    let words = value.split_whitespace().count();
    let is_quoted = || words > 0 && STRING.replace_all(value, "").trim().is_empty();
    let is_too_long = || (STRING.captures_iter(value)).any(|it| unescaped(&it[1]).len() > 255);
    Err(match kind {
        "A" if value.parse::<Ipv4Addr>().is_err() => {
            "ARRDATAIllegalIPv4Address (Value is not a valid IPv4 address)"
        }
        "AAAA" if value.parse::<Ipv6Addr>().is_err() => {
            "AAAARRDATAIllegalIPv6Address (Value is not a valid IPv6 address)"
        }
        "TXT" | "SPF" if !is_quoted() => {
            "InvalidCharacterString (Value should be enclosed in quotation marks)"
        }
        "TXT" | "SPF" if is_too_long() => "CharacterStringTooLong (Value is too long)",
        "MX" if words != 2 => "MXRRDATANotTwoFields (MX record doesn't have 2 fields)",
        "SRV" if words != 4 => "SRVRRDATANotFourFields (SRV record doesn't have 4 fields)",
        "CAA" if words < 3 || !value.ends_with('"') => {
            "CAARRDATANotThreeFields (CAA record doesn't have 3 fields)"
        }
        "CNAME" | "NS" | "PTR" => return Name::parse(value).map(drop),
        _ => return Ok(()),
    })
}
