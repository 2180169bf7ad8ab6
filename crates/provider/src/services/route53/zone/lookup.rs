//! The data source `aws_route53_zone`, and what other services ask of DNS.

use aws_sdk_route53::types as aws;

use super::super::set::{self, Key};
use super::super::{listing, name};
use super::{all, arn_of, comment, get, has_recovery, is_private, name_servers, settings};
use crate::services::prelude::*;

/// Looks up a hosted zone by its id, or as the only one that fits a name, a VPC and tags.
#[derive(Block, Default)]
pub struct ZoneLookup {
    /// The zone's id.
    #[tf(optional, computed, answered)]
    zone_id: String,
    /// The domain's name. The result has no last dot.
    #[tf(optional, computed, answered)]
    name: String,
    /// Whether the zone is private. `vpc_id` implies it.
    #[tf(optional, answered)]
    private_zone: bool,
    /// A VPC in which the zone answers.
    #[tf(optional, nullable)]
    vpc_id: Option<String>,
    /// Tags that the zone must have. The result has all of them.
    #[tf(optional, computed, answered)]
    tags: Tags,
    /// Whether the zone has accelerated recovery. It takes no part in the search.
    #[tf(optional, answered)]
    enable_accelerated_recovery: bool,
    /// The zone's ARN.
    #[tf(computed)]
    arn: String,
    /// The token that the zone was created with.
    #[tf(computed)]
    caller_reference: String,
    /// The zone's comment.
    #[tf(computed)]
    comment: String,
    /// What the service that made the zone says of it, if one did.
    #[tf(computed, nullable)]
    linked_service_description: Option<String>,
    /// The service that made the zone, if one did.
    #[tf(computed, nullable)]
    linked_service_principal: Option<String>,
    /// The zone's name servers.
    #[tf(computed)]
    name_servers: Vec<String>,
    /// The name server that the zone's SOA record names.
    #[tf(computed)]
    primary_name_server: String,
    /// How many record sets it holds.
    #[tf(computed)]
    resource_record_set_count: i64,
    /// The zone's id.
    #[tf(optional, computed)]
    id: String,
}

/// A record set, as another service needs to know it.
pub struct PublicRecord {
    pub zone_id: String,
    /// Such as `A record www.example.com`.
    pub title: String,
    /// Its values, or an alias's target. Names are in lower case, with no last dot.
    pub answers: BTreeSet<String>,
}

impl DataSource for ZoneLookup {
    const SPEC: Spec = Spec::legacy("aws_route53_zone");

    async fn read(&mut self, cx: &Context) -> Result {
        let id = match self.zone_id.as_str() {
            "" => self.search(cx).await?,
            id => name::id(id),
        };
        let (zone, rest) = get(&id, cx).await?;
        if !self.has_name_of(&zone) {
            let detail = format!("The zone {id} is {}. Set only one of the two.", zone.name);
            return Err(Error::new("zone_id and name disagree", detail).at(Self::NAME));
        }
        self.name = name::shown(&zone.name);
        self.private_zone = is_private(&zone);
        self.enable_accelerated_recovery = has_recovery(&zone) == Some(true);
        self.comment = comment(&zone);
        self.resource_record_set_count = zone.resource_record_set_count.unwrap_or_default();
        self.name_servers = name_servers(&zone, &rest, cx).await?;
        self.primary_name_server = self.name_servers.first().cloned().unwrap_or_default();
        self.tags = settings::tags(&id, cx).await?;
        self.caller_reference = zone.caller_reference;
        if let Some(service) = zone.linked_service {
            self.linked_service_description = service.description;
            self.linked_service_principal = service.service_principal;
        }
        self.arn = arn_of(&id, cx);
        (self.zone_id, self.id) = (id.clone(), id);
        Ok(())
    }
}

impl ZoneLookup {
    fn has_name_of(&self, zone: &aws::HostedZone) -> bool {
        self.name.is_empty() || name::stored(&self.name) == name::stored(&zone.name)
    }

    async fn search(&self, cx: &Context) -> Result<String> {
        let wants_private = self.private_zone || self.vpc_id.is_some();
        let mut ids = Vec::new();
        for zone in all(cx).await? {
            let id = name::id(&zone.id);
            if self.has_name_of(&zone)
                && is_private(&zone) == wants_private
                && self.fits(&id, cx).await.found()? == Some(true)
            {
                ids.push(id);
            }
        }
        let kind = if wants_private { "private" } else { "public" };
        let wanted = match self.name.as_str() {
            "" => format!("{kind} zone that fits these arguments"),
            name => format!("{kind} zone named {name} that fits these arguments"),
        };
        match &ids[..] {
            [] => Err(Error::gone(wanted)),
            [id] => Ok(id.clone()),
            _ => Err(Error::new(
                "More than one zone fits",
                format!(
                    "There is more than one {wanted}: {}. Choose one by zone_id, vpc_id or tags.",
                    ids.join(", ")
                ),
            )),
        }
    }

    async fn fits(&self, id: &str, cx: &Context) -> Result<bool> {
        if self.vpc_id.is_some() {
            let rest = get(id, cx).await?.1;
            if !rest.vpcs().iter().any(|vpc| vpc.vpc_id == self.vpc_id) {
                return Ok(false);
            }
        }
        if self.tags.is_empty() {
            return Ok(true);
        }
        let held = settings::tags(id, cx).await?;
        Ok((self.tags.iter()).all(|(key, value)| held.get(key) == Some(value)))
    }
}

/// The sets that answer for a name in the account's public zones: its own, or else the nearest wildcard's.
pub async fn public_records(domain: &str, cx: &Context) -> Result<Vec<PublicRecord>> {
    let (domain, mut found) = (name::stored(domain), Vec::new());
    for zone in all(cx).await?.iter().filter(|zone| !is_private(zone)) {
        let (zone_id, apex) = (name::id(&zone.id), name::stored(&zone.name));
        let parents = domain.match_indices('.').map(|(at, _)| &domain[at..]);
        let wildcards = parents.map(|parent| format!("\\052{parent}"));
        let names = Vec::from_iter(std::iter::once(domain.clone()).chain(wildcards));
        for owner in names.iter().filter(|it| name::is_within(it, &apex)) {
            let sets = listing::named(&zone_id, owner, cx).await?;
            found.extend(sets.iter().map(|set| PublicRecord {
                zone_id: zone_id.clone(),
                title: Key::of(set).to_string(),
                answers: set::answers(set),
            }));
            if !sets.is_empty() {
                break;
            }
        }
    }
    Ok(found)
}
