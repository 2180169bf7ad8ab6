//! Who holds a domain name that CloudFront refuses, and how to move it. Its own error says neither.

use aws_sdk_cloudfront::types as aws;

use super::usage;
use crate::services::prelude::*;
use crate::services::route53;

/// How many names are looked up in DNS, where each takes a few calls.
const MOST_LOOKUPS: usize = 10;

/// Adds that to a refusal of the new `aliases` of the object `id`, which is empty in a create.
pub async fn explain<T>(
    outcome: Result<T>,
    aliases: BTreeSet<String>,
    id: &str,
    cx: &Context,
) -> Result<T> {
    let error = match outcome {
        Err(error) if error.is("CNAMEAlreadyExists") => error,
        outcome => return outcome,
    };
    let aliases = Vec::from_iter(aliases.iter().map(|alias| alias.to_lowercase()));
    let mut others = cx.optional(usage::summaries(cx)).await.unwrap_or_default();
    let own = others
        .iter()
        .position(|it| it.id == id)
        .map(|at| others.remove(at));
    let advice = match error.says("CNAMEAlreadyExists", "DNS record") {
        true => {
            let own_host = own.as_ref().map(|it| it.domain_name());
            let found = cx
                .optional(stray_records(&aliases, own_host, &others, cx))
                .await;
            about_dns(&aliases, &found.unwrap_or_default())
        }
        false => about_holders(&aliases, &others, own.as_ref()),
    };
    Err(error.advise(advice))
}

fn about_holders(
    aliases: &[String],
    others: &[aws::DistributionSummary],
    own: Option<&aws::DistributionSummary>,
) -> String {
    let holder = |alias: &String| {
        let has_it = |it: &&aws::DistributionSummary| {
            it.aliases().is_some_and(|all| all.items().contains(alias))
        };
        Some((alias.clone(), others.iter().find(has_it)?.id()))
    };
    let held = Vec::from_iter(aliases.iter().filter_map(holder));
    let (id, host) = own.map_or(("ID", "its domain name"), |it| (it.id(), it.domain_name()));
    let alias = match (&held[..], aliases) {
        ([(alias, _)], _) | ([], [alias]) => alias.as_str(),
        _ => "NAME",
    };
    let lines = (held.iter()).map(|(alias, id)| format!("The distribution {id} has {alias}."));
    let who = match held.is_empty() {
        false => Vec::from_iter(lines).join(" "),
        true => format!(
            "No distribution that these credentials can list has {}, so a tenant or another account does. \
             `aws cloudfront list-conflicting-aliases --distribution-id {id} --alias {alias}` shows which. \
             Another account must disable its distribution before a move.",
            aliases.join(" or ")
        ),
    };
    format!(
        "{who}\n\nTo move a name with no outage, apply this one with its certificate but without the name, add a \
         TXT record _{alias} that holds {host}, and run:\n\n  \
         aws cloudfront associate-alias --target-distribution-id {id} --alias {alias}\n\n\
         Then point DNS here, and move the name in both configurations. If an outage does not matter, take the \
         name off the other first."
    )
}

fn about_dns(aliases: &[String], found: &[String]) -> String {
    let who = match found.is_empty() {
        false => found.join(" "),
        true => format!(
            "The record is in no Route 53 zone that these credentials can read. Look up {} with dig.",
            aliases.join(" and ")
        ),
    };
    format!(
        "{who}\n\nPoint that record at this distribution or delete it, wait for its TTL to pass, and apply again. \
         If it is a wildcard that must stay, add a record for the name itself. To keep the name served \
         throughout, give it to the other distribution and move it with `aws cloudfront associate-alias`."
    )
}

/// A sentence for each record that sends one of `aliases` to another distribution.
async fn stray_records(
    aliases: &[String],
    own_host: Option<&str>,
    others: &[aws::DistributionSummary],
    cx: &Context,
) -> Result<Vec<String>> {
    let mut sentences = Vec::new();
    for alias in aliases.iter().take(MOST_LOOKUPS) {
        for record in route53::public_records(alias, cx).await? {
            let is_another = |host: &&String| {
                host.ends_with(".cloudfront.net") && Some(host.as_str()) != own_host
            };
            if let Some(host) = record.answers.iter().find(is_another) {
                let target = others.iter().find(|it| it.domain_name == *host);
                sentences.push(format!(
                    "The {} in the zone {} sends {alias} to {host}{}.",
                    record.title,
                    record.zone_id,
                    target.map_or(String::new(), |it| format!(", the distribution {}", it.id)),
                ));
            }
        }
    }
    Ok(sentences)
}
