//! What the account's Route 53 zones show of a validation record.
//!
//! They cannot show which zone the world asks, so nothing here proves that a record is published.

use aws_sdk_acm::types::ResourceRecord;
use aws_sdk_route53::types as aws;
use tokio::time::Instant;

use crate::services::prelude::*;

/// A CNAME that ACM looks for, in lower case and without last dots.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Record {
    name: String,
    value: String,
}

#[derive(Clone, PartialEq)]
pub enum Finding {
    Published,
    /// The public zone has another record of its name.
    Wrong {
        zone: String,
        held: String,
    },
    /// Only a private zone has it.
    Private {
        zone: String,
    },
    Missing {
        zone: String,
    },
    /// Its DNS is hosted elsewhere, for all that can be seen.
    Unseen,
}

impl Record {
    pub fn of(record: &ResourceRecord) -> Self {
        Self {
            name: bare(&record.name),
            value: bare(&record.value),
        }
    }
}

impl Finding {
    pub fn explain(&self, Record { name, value }: &Record) -> String {
        let wanted = format!("the CNAME {name} with the value {value}");
        match self {
            Self::Published => format!(
                "Route 53 has {wanted}. ACM can take 30 minutes to see it, and sees it only if the domain's \
                 name servers are those of that zone."
            ),
            Self::Wrong { zone, held } => {
                format!("It needs {wanted}, but the zone {zone} has a wrong record there: {held}.")
            }
            Self::Private { zone } => format!(
                "Only the private zone {zone} has {wanted}, and ACM cannot see private zones. Put it in the \
                 public zone."
            ),
            Self::Missing { zone } => format!(
                "The zone {zone} has no validation record. Add {wanted} there, or wherever the domain's public \
                 DNS is."
            ),
            Self::Unseen => format!("The domain's public DNS must have {wanted}."),
        }
    }
}

/// A listing of the zones that began at `since` or later will do.
pub async fn find(record: &Record, since: Instant, cx: &Context) -> Result<Finding> {
    let zones = cx.shared("zones for validation", since, zones(cx)).await?;
    let above = (zones.iter()).filter(|it| record.name.ends_with(&format!(".{}", bare(&it.name))));
    let (private, public): (Vec<_>, Vec<_>) =
        above.partition(|it| it.config().is_some_and(|config| config.private_zone));
    let nearest = public.iter().map(|it| it.name.len()).max();
    let mut finding = Finding::Unseen;
    for zone in public.iter().filter(|it| Some(it.name.len()) == nearest) {
        let held = first_at(&record.name, None, zone, cx).await?;
        finding = match held {
            Some(held) if is_it(&held, record) => return Ok(Finding::Published),
            // Of two zones of one name, either may be the one that counts.
            _ if matches!(finding, Finding::Missing { .. }) => finding,
            _ if is_delegated(&record.name, zone, cx).await? => return Ok(Finding::Unseen),
            Some(held) => Finding::Wrong {
                zone: title(zone),
                held: format!(
                    "{} {}",
                    held.r#type,
                    Vec::from_iter(values(&held)).join(", ")
                ),
            },
            None => Finding::Missing { zone: title(zone) },
        };
    }
    for zone in private {
        let held = first_at(&record.name, None, zone, cx).await?;
        if held.is_some_and(|held| is_it(&held, record)) {
            return Ok(Finding::Private { zone: title(zone) });
        }
    }
    Ok(finding)
}

async fn zones(cx: &Context) -> Result<Vec<aws::HostedZone>> {
    let page = |marker| async move {
        let request = cx.route53().list_hosted_zones().set_marker(marker);
        let reply = cx.call(|| request.clone().send()).await?;
        Ok((reply.hosted_zones, reply.next_marker))
    };
    cx.pages(page).await
}

/// Whether the zone hands a domain above `name` to other name servers.
async fn is_delegated(name: &str, zone: &aws::HostedZone, cx: &Context) -> Result<bool> {
    let apex = bare(&zone.name);
    let domains = name.match_indices('.').map(|(dot, _)| &name[dot + 1..]);
    for domain in Vec::from_iter(domains.take_while(|it| *it != apex)) {
        let held = first_at(domain, Some(aws::RrType::Ns), zone, cx).await?;
        if held.is_some_and(|it| it.r#type == aws::RrType::Ns) {
            return Ok(true);
        }
    }
    Ok(false)
}

async fn first_at(
    name: &str,
    kind: Option<aws::RrType>,
    zone: &aws::HostedZone,
    cx: &Context,
) -> Result<Option<aws::ResourceRecordSet>> {
    let request = (cx.route53().list_resource_record_sets())
        .hosted_zone_id(id(zone))
        .start_record_name(name)
        .set_start_record_type(kind)
        .max_items(1);
    let listed = cx
        .call(|| request.clone().send())
        .await?
        .resource_record_sets;
    Ok(listed.into_iter().find(|it| bare(&it.name) == name))
}

fn is_it(held: &aws::ResourceRecordSet, record: &Record) -> bool {
    held.r#type == aws::RrType::Cname && values(held).any(|it| bare(it) == record.value)
}

fn values(held: &aws::ResourceRecordSet) -> impl Iterator<Item = &str> {
    held.resource_records().iter().map(|it| it.value())
}

fn id(zone: &aws::HostedZone) -> &str {
    zone.id.trim_start_matches("/hostedzone/")
}

fn title(zone: &aws::HostedZone) -> String {
    format!("{} ({})", bare(&zone.name), id(zone))
}

pub fn bare(name: &str) -> String {
    name.trim_end_matches('.').to_ascii_lowercase()
}
