//! Hosted zones.

use std::sync::Arc;

use serde_json::{Value, json};

use super::name::Name;
use super::records::{Records, Set};
use super::settings::RECOVERY;
use super::{changes, invalid, page_size};
use crate::api::Caller;
use crate::clock::Time;
use crate::error::{ApiError, ApiResult};
use crate::ids::sha256;
use crate::protocol::Input;
use crate::services::{Dump, World};
use crate::tags::Tags;

const PAGE: usize = 100;

#[derive(Clone)]
pub struct Zone {
    pub id: String,
    pub arn: String,
    pub name: Name,
    pub records: Records,
    pub tags: Tags,
    account: String,
    caller_reference: String,
    comment: Value,
    delegation_set: Option<String>,
    /// A private zone has at least one.
    vpcs: Vec<Value>,
    /// Whether accelerated recovery is wanted, and from when that holds.
    recovery: (bool, Time),
    is_signed: bool,
}

impl Zone {
    pub fn is_private(&self) -> bool {
        !self.vpcs.is_empty()
    }

    /// The two records that Route 53 made are left out until a client changes them.
    pub fn dump(&self, now: Time, dump: &mut Dump) {
        let mut vpcs = self.vpcs.clone();
        vpcs.sort_by_key(Value::to_string);
        let zone = json!({
            "Id": self.id,
            "Name": self.name.to_string(),
            "Comment": self.comment.as_str().unwrap_or_default(),
            "DelegationSetId": self.delegation_set,
            "VPCs": vpcs,
            "AcceleratedRecoveryStatus": self.recovery_status(now),
            "Tags": self.tags,
        });
        dump.add("route53_zone", &self.arn, zone);
        let made = self.first_records();
        for set in self.records.within(&self.name) {
            if made.iter().all(|it| it.fields != set.fields) {
                let parts = [&self.arn, set.name.bare(), set.kind()];
                let key = Vec::from_iter(parts.into_iter().chain(set.identifier())).join("/");
                dump.add("route53_record", &key, set.sorted());
            }
        }
    }

    /// Zones of one delegation set share them, and so do all private zones.
    fn name_servers(&self) -> Vec<String> {
        let digest = sha256(self.delegation_set.as_ref().unwrap_or(&self.id).as_bytes());
        let drawn = |at: usize| match self.is_private() {
            true => 0,
            false => usize::from(digest.as_ref()[at]) * 2,
        };
        let domains = [(3, "co.uk"), (0, "com"), (2, "org"), (1, "net")];
        let server = |(at, domain): (usize, &str)| {
            format!(
                "ns-{}.awsdns-{:02}.{domain}",
                at * 512 + drawn(at),
                drawn(at) / 8
            )
        };
        domains.map(server).into()
    }

    fn first_records(&self) -> [Set; 2] {
        let servers = Vec::from_iter(self.name_servers().iter().map(|it| format!("{it}.")));
        let authority = format!(
            "{} awsdns-hostmaster.amazon.com. 1 7200 900 1209600 86400",
            servers[0]
        );
        [
            Set::plain(&self.name, "NS", 172_800, &servers),
            Set::plain(&self.name, "SOA", 900, &[authority]),
        ]
    }

    fn recovery_status(&self, now: Time) -> &'static str {
        match (self.recovery.0, self.recovery.1 <= now) {
            (true, true) => "ENABLED",
            (true, false) => "ENABLING",
            (false, true) => "DISABLED",
            (false, false) => "DISABLING",
        }
    }

    fn summary(&self, now: Time) -> Value {
        let features = json!({"AcceleratedRecoveryStatus": self.recovery_status(now)});
        json!({
            "Id": format!("/hostedzone/{}", self.id),
            "Name": self.name.to_string(),
            "CallerReference": self.caller_reference,
            "Config": {"Comment": self.comment, "PrivateZone": self.is_private()},
            "ResourceRecordSetCount": self.records.count(),
            "Features": (!self.is_private()).then_some(features),
        })
    }

    fn delegation(&self) -> Option<Value> {
        let id = (self.delegation_set.as_ref()).map(|id| format!("/delegationset/{id}"));
        (!self.is_private()).then(|| json!({"Id": id, "NameServers": self.name_servers()}))
    }
}

pub fn arn(caller: &Caller, id: &str) -> String {
    format!("arn:{}:route53:::hostedzone/{id}", caller.partition())
}

/// The zone that a request's path names.
pub fn id_in(input: &Input) -> &str {
    let label = input.labels.last().map_or("", String::as_str);
    label.trim_start_matches("/hostedzone/")
}

pub fn find<'a>(world: &'a World, input: &Input) -> ApiResult<&'a Zone> {
    let zone = world.route53.zones.get(id_in(input));
    (zone.filter(|it| it.account == input.caller.account)).ok_or_else(|| missing(input))
}

pub fn find_mut<'a>(world: &'a mut World, input: &Input) -> ApiResult<&'a mut Zone> {
    let zone = world.route53.zones.get_mut(id_in(input));
    (zone.filter(|it| it.account == input.caller.account)).ok_or_else(|| missing(input))
}

pub fn create(world: &mut World, input: &Input) -> ApiResult<Value> {
    input.refuse(&["EnablePublicDNSFallback", "ChangeGuardrails"])?;
    if !input["HostedZoneConfig"]["HostedZoneTier"].is_null() {
        return Err(ApiError::not_simulated("the request field HostedZoneTier"));
    }
    let name = domain(input.text("Name"))?;
    let reference = input.text("CallerReference");
    if owned(world, input).any(|zone| zone.caller_reference == reference) {
        let message = format!(
            "A hosted zone has already been created with the specified caller reference: {reference}"
        );
        return Err(ApiError::new(409, "HostedZoneAlreadyExists", message));
    }
    let vpcs = Vec::from_iter(input.has("VPC").then(|| input["VPC"].clone()));
    if vpcs.is_empty() && input["HostedZoneConfig"]["PrivateZone"] == true {
        return Err(invalid("A private hosted zone needs a VPC."));
    }
    if let Some(vpc) = vpcs.first() {
        if input.has("DelegationSetId") {
            return Err(invalid("A private hosted zone takes no delegation set."));
        }
        check_vpc(world, &name, vpc)?;
    }
    let id = format!("Z{}", world.ids.upper(20));
    let delegation_set = input.optional("DelegationSetId");
    let mut zone = Zone {
        id: id.clone(),
        arn: arn(&input.caller, &id),
        name,
        records: Records::default(),
        tags: Tags::default(),
        account: input.caller.account.clone(),
        caller_reference: reference.into(),
        comment: input["HostedZoneConfig"]["Comment"].clone(),
        delegation_set: delegation_set.map(|it| it.trim_start_matches("/delegationset/").into()),
        vpcs,
        recovery: Default::default(),
        is_signed: false,
    };
    for set in zone.first_records() {
        zone.records.put(set.key(), Some(Arc::new(set)));
    }
    let reply = json!({
        "HostedZone": zone.summary(world.now),
        "ChangeInfo": changes::start(world, input, &id, &Value::Null),
        "DelegationSet": zone.delegation(),
        "VPC": input["VPC"],
        "Location": format!("{}/2013-04-01/hostedzone/{id}", input.endpoint),
    });
    world.route53.zones.insert(id, zone);
    Ok(reply)
}

pub fn get(world: &mut World, input: &Input) -> ApiResult<Value> {
    let zone = find(world, input)?;
    Ok(json!({
        "HostedZone": zone.summary(world.now),
        "DelegationSet": zone.delegation(),
        "VPCs": zone.is_private().then_some(&zone.vpcs),
    }))
}

pub fn list(world: &mut World, input: &Input) -> ApiResult<Value> {
    let (size, set) = (page_size(input, PAGE)?, input.optional("DelegationSetId"));
    let mut zones = owned(world, input)
        .filter(|zone| zone.id.as_str() >= input.text("Marker"))
        .filter(|zone| set.is_none() || zone.delegation_set.as_deref() == set)
        .filter(|zone| !input.has("HostedZoneType") || zone.is_private());
    let page = Vec::from_iter(zones.by_ref().take(size).map(|it| it.summary(world.now)));
    let next = zones.next().map(|zone| &zone.id);
    Ok(json!({
        "HostedZones": page,
        "Marker": input.text("Marker"),
        "IsTruncated": next.is_some(),
        "NextMarker": next,
        "MaxItems": size.to_string(),
    }))
}

/// The name and the id are a position, as in a listing of records.
pub fn list_by_name(world: &mut World, input: &Input) -> ApiResult<Value> {
    let size = page_size(input, PAGE)?;
    let name = input.optional("DNSName").map(domain).transpose()?;
    let start = name.map(|it| it.reversed()).unwrap_or_default();
    let start = (start, input.text("HostedZoneId").to_owned());
    let position = |zone: &&Zone| (zone.name.reversed(), zone.id.clone());
    let mut zones = Vec::from_iter(owned(world, input).filter(|it| position(it) >= start));
    zones.sort_by_cached_key(position);
    let next = zones.get(size);
    Ok(json!({
        "HostedZones": Vec::from_iter(zones.iter().take(size).map(|it| it.summary(world.now))),
        "DNSName": input["DNSName"],
        "HostedZoneId": input["HostedZoneId"],
        "IsTruncated": next.is_some(),
        "NextDNSName": next.map(|zone| zone.name.to_string()),
        "NextHostedZoneId": next.map(|zone| &zone.id),
        "MaxItems": size.to_string(),
    }))
}

pub fn update_comment(world: &mut World, input: &Input) -> ApiResult<Value> {
    let (now, zone) = (world.now, find_mut(world, input)?);
    zone.comment = input["Comment"].clone();
    Ok(json!({"HostedZone": zone.summary(now)}))
}

pub fn update_features(world: &mut World, input: &Input) -> ApiResult<Value> {
    input.refuse(&["EnablePublicDNSFallback", "ChangeGuardrails", "DryRun"])?;
    let due = world.now.after(world.settings.number(&RECOVERY));
    let zone = find_mut(world, input)?;
    match input["EnableAcceleratedRecovery"].as_bool() {
        Some(true) if zone.is_private() => {
            return Err(invalid(
                "Accelerated recovery is only for public hosted zones.",
            ));
        }
        Some(wanted) if wanted != zone.recovery.0 => zone.recovery = (wanted, due),
        _ => {}
    }
    Ok(Value::Null)
}

pub fn delete(world: &mut World, input: &Input) -> ApiResult<Value> {
    let zone = find(world, input)?;
    changes::check_idle(world, zone)?;
    let not_empty = |what: &str| {
        let message =
            format!("The specified hosted zone contains {what} and so cannot be deleted.");
        Err(ApiError::new(400, "HostedZoneNotEmpty", message))
    };
    if zone.records.count() > 2 {
        return not_empty("non-required resource record sets");
    }
    if zone.is_signed {
        return not_empty("DNSSEC Key Signing Keys");
    }
    if zone.recovery_status(world.now) != "DISABLED" {
        return Err(invalid(
            "Accelerated recovery must be disabled before the hosted zone is deleted.",
        ));
    }
    world.route53.zones.remove(id_in(input));
    Ok(changed(world, input))
}

pub fn associate(world: &mut World, input: &Input) -> ApiResult<Value> {
    let zone = find(world, input)?;
    if !zone.is_private() {
        let message = "A VPC cannot be associated with a public hosted zone.";
        return Err(ApiError::new(400, "PublicZoneVPCAssociation", message));
    }
    check_vpc(world, &zone.name, &input["VPC"])?;
    find_mut(world, input)?.vpcs.push(input["VPC"].clone());
    Ok(changed(world, input))
}

pub fn disassociate(world: &mut World, input: &Input) -> ApiResult<Value> {
    let vpcs = &mut find_mut(world, input)?.vpcs;
    if !vpcs.contains(&input["VPC"]) {
        let message = "The VPC is not associated with the hosted zone.";
        return Err(ApiError::new(404, "VPCAssociationNotFound", message));
    }
    if vpcs.len() == 1 {
        let message = "Cannot remove the last VPC association of a private hosted zone.";
        return Err(ApiError::new(400, "LastVPCAssociation", message));
    }
    vpcs.retain(|vpc| *vpc != input["VPC"]);
    Ok(changed(world, input))
}

pub fn get_signing(world: &mut World, input: &Input) -> ApiResult<Value> {
    let status = ["NOT_SIGNING", "SIGNING"][usize::from(*signing(world, input)?)];
    Ok(json!({"Status": {"ServeSignature": status}, "KeySigningKeys": []}))
}

pub fn enable_signing(world: &mut World, input: &Input) -> ApiResult<Value> {
    *signing(world, input)? = true;
    Ok(changed(world, input))
}

pub fn disable_signing(world: &mut World, input: &Input) -> ApiResult<Value> {
    if !std::mem::take(signing(world, input)?) {
        let message = "The hosted zone doesn't have any DNSSEC resources.";
        return Err(ApiError::new(400, "DNSSECNotFound", message));
    }
    Ok(changed(world, input))
}

fn signing<'a>(world: &'a mut World, input: &Input) -> ApiResult<&'a mut bool> {
    let zone = find_mut(world, input)?;
    if zone.is_private() {
        let message = "Operation is unsupported for private hosted zones.";
        return Err(ApiError::new(400, "InvalidArgument", message));
    }
    Ok(&mut zone.is_signed)
}

fn changed(world: &mut World, input: &Input) -> Value {
    json!({"ChangeInfo": changes::start(world, input, id_in(input), &input["Comment"])})
}

fn owned<'a>(world: &'a World, input: &'a Input) -> impl Iterator<Item = &'a Zone> {
    (world.route53.zones.values()).filter(|zone| zone.account == input.caller.account)
}

fn domain(text: &str) -> ApiResult<Name> {
    let name = Name::parse(text).ok().filter(|name| !name.is_wildcard());
    name.ok_or_else(|| {
        let message = format!("{text} is not a valid domain name");
        ApiError::new(400, "InvalidDomainName", message)
    })
}

fn check_vpc(world: &World, name: &Name, vpc: &Value) -> ApiResult<()> {
    let id = vpc["VPCId"].as_str().unwrap_or_default();
    if !id.starts_with("vpc-") || vpc["VPCRegion"].is_null() {
        return Err(ApiError::new(400, "InvalidVPCId", "The VPC ID is invalid."));
    }
    let mut zones = world.route53.zones.values();
    let Some(holder) = zones.find(|it| it.name == *name && it.vpcs.contains(vpc)) else {
        return Ok(());
    };
    let message = format!(
        "The VPC {id} has already been associated with the hosted zone {} with the same domain name.",
        holder.id
    );
    Err(ApiError::new(400, "ConflictingDomainExists", message))
}

fn missing(input: &Input) -> ApiError {
    let message = format!("No hosted zone found with ID: {}", id_in(input));
    ApiError::new(404, "NoSuchHostedZone", message)
}
