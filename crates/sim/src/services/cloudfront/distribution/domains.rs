//! Distributions' aliases and tenants' domains, each of which has one holder across all accounts.

use super::DISTRIBUTION;
use crate::error::{ApiError, ApiResult};
use crate::protocol::{Output, Xml};
use crate::services::cloudfront::call::{Call, check_etag};
use crate::services::cloudfront::certificates::{self, UNCOVERED};
use crate::services::cloudfront::kind::{Write, illegal_update};
use crate::services::cloudfront::object::Object;
use crate::services::cloudfront::paging::Paging;
use crate::services::cloudfront::settings::ALIAS_DNS_CONFLICT;
use crate::services::cloudfront::shape::invalid;
use crate::services::cloudfront::tenancy::TENANT;
use crate::services::cloudfront::writes;
use crate::services::{World, route53};

/// The domains in a distribution's or a tenant's configuration.
pub fn of(config: &Xml) -> impl Iterator<Item = &str> {
    let elements = config
        .items("Aliases")
        .iter()
        .chain(config.all("Domains/member/Domain"));
    elements.map(|element| element.text.as_str())
}

/// Whether `domain`, which may start with `*.`, covers `host`.
pub fn covers(domain: &str, host: &str) -> bool {
    domain
        .strip_prefix('*')
        .map_or(domain == host, |suffix| host.ends_with(suffix))
}

pub fn check_aliases(write: &Write) -> ApiResult<()> {
    check(write)?;
    let refuse = |message| Err(ApiError::new(400, "InvalidViewerCertificate", message));
    if of(write.config).next().is_some()
        && write
            .config
            .flag("ViewerCertificate/CloudFrontDefaultCertificate")
    {
        return refuse(
            "To add an alternate domain name (CNAME) to a CloudFront distribution, you must attach a trusted certificate that validates your authorization to use the domain name.",
        );
    }
    // No authority issues a certificate for this top-level domain.
    if of(write.config).any(|alias| alias.ends_with(".invalid")) {
        return refuse(UNCOVERED);
    }
    Ok(())
}

pub fn check(write: &Write) -> ApiResult<()> {
    let taken = |message| Err(ApiError::new(409, "CNAMEAlreadyExists", message));
    let domains: Vec<_> = of(write.config).collect();
    for (at, domain) in domains.iter().enumerate() {
        if !is_domain(domain) || domains[..at].contains(domain) {
            return Err(invalid(
                "The parameter CNAME contains one or more parameters that are not valid.",
            ));
        }
        match holder(write.world, domain) {
            Some(holder) if write.old.is_some_and(|old| old.arn == holder.arn) => {}
            Some(_) => {
                return taken(
                    "One or more of the CNAMEs you provided are already associated with a different resource.",
                );
            }
            None if write.world.settings.flag(&ALIAS_DNS_CONFLICT)
                || points_elsewhere(write, domain) =>
            {
                return taken(
                    "One or more aliases specified for the distribution includes an incorrectly configured DNS record that points to another CloudFront distribution.",
                );
            }
            None => {}
        }
    }
    Ok(())
}

/// Whether a distribution has this domain name, such as `d123.cloudfront.net`.
pub fn exists_at(world: &World, host: &str) -> bool {
    let mut distributions = world.cloudfront.everyones(&DISTRIBUTION);
    distributions.any(|it| it.assigned.text("DomainName") == host)
}

/// Whether DNS sends a distribution's new alias to another. An alias record whose target is gone
/// answers nothing, but a CNAME still shows it.
fn points_elsewhere(write: &Write, alias: &str) -> bool {
    let own = write.old.map(|old| old.assigned.text("DomainName"));
    let is_another = |kind: &str, host: &str| match kind {
        _ if Some(host) == own => false,
        "CNAME" => host.ends_with(".cloudfront.net"),
        _ => exists_at(write.world, host),
    };
    write.config.get("Aliases").is_some()
        && ["CNAME", "A", "AAAA"].into_iter().any(|kind| {
            let hosts = route53::resolve(write.world, alias, kind);
            hosts.iter().any(|host| is_another(kind, host))
        })
}

pub fn associate_alias(world: &mut World, call: &Call) -> ApiResult<Output> {
    let target = call.object(world)?.clone();
    transfer(world, &call.required("Alias")?, &target)?;
    Ok(Output::default())
}

pub fn update_association(world: &mut World, call: &Call) -> ApiResult<Output> {
    let (domain, target) = (
        call.required("Domain")?,
        resource(world, call, "TargetResource")?.clone(),
    );
    check_etag(call.input.optional("IfMatch"), &target.etag)?;
    let target = transfer(world, &domain, &target)?;
    let result = call
        .result()
        .field("Domain", domain)
        .field("ResourceId", &target.id);
    Ok(Output::document(result).with("ETag", &target.etag))
}

pub fn list_conflicting_aliases(world: &mut World, call: &Call) -> ApiResult<Output> {
    call.find(world, &DISTRIBUTION, &call.required("DistributionId")?)?;
    let items = conflicts(world, &call.required("Alias")?);
    Paging::Counted.reply(
        world,
        call,
        "ConflictingAliasesList",
        items,
        |(alias, holder)| {
            let conflict = Xml::new("ConflictingAlias").field("Alias", alias);
            conflict
                .field("DistributionId", masked(&holder.id))
                .field("AccountId", masked(&holder.account))
        },
    )
}

pub fn list_conflicts(world: &mut World, call: &Call) -> ApiResult<Output> {
    resource(world, call, "DomainControlValidationResource")?;
    let items = conflicts(world, &call.required("Domain")?);
    Paging::Bare.reply(world, call, "DomainConflicts", items, |(domain, holder)| {
        let conflict = Xml::new("DomainConflicts")
            .field("Domain", domain)
            .field("ResourceType", holder.kind.arn_type);
        conflict
            .field("ResourceId", masked(&holder.id))
            .field("AccountId", masked(&holder.account))
    })
}

fn is_domain(text: &str) -> bool {
    let name = text.strip_prefix("*.").unwrap_or(text);
    let is_label = |label: &str| {
        (1..=63).contains(&label.len())
            && label
                .bytes()
                .all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-' | b'_'))
    };
    let is_address = name.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'.'));
    name.len() <= 253 && name.contains('.') && name.split('.').all(is_label) && !is_address
}

fn holders(world: &World) -> impl Iterator<Item = &Object> {
    world
        .cloudfront
        .everyones(&DISTRIBUTION)
        .chain(world.cloudfront.everyones(&TENANT))
}

fn holder<'w>(world: &'w World, domain: &str) -> Option<&'w Object> {
    holders(world).find(|holder| of(holder.config()).any(|held| held == domain))
}

fn conflicts<'w>(world: &'w World, domain: &str) -> Vec<(String, (&'w str, &'w Object))> {
    let held =
        holders(world).flat_map(|holder| of(holder.config()).map(move |held| (held, holder)));
    let overlapping = held.filter(|(held, _)| covers(held, domain) || covers(domain, held));
    overlapping
        .map(|conflict| (conflict.0.to_owned(), conflict))
        .collect()
}

fn masked(id: &str) -> String {
    format!("******{}", id.get(id.len() / 2..).unwrap_or_default())
}

fn resource<'w>(world: &'w World, call: &Call, element: &str) -> ApiResult<&'w Object> {
    match call.parameter(&format!("{element}/DistributionTenantId")) {
        Some(id) => call.find(world, &TENANT, &id),
        None => call.find(
            world,
            &DISTRIBUTION,
            &call.required(&format!("{element}/DistributionId"))?,
        ),
    }
}

/// Both sides deploy together, so the domain is served throughout.
fn transfer(world: &mut World, domain: &str, target: &Object) -> ApiResult<Object> {
    if !is_domain(domain)
        || !certificates::may_cover(world, target.config(), domain)
        || target
            .config()
            .flag("ViewerCertificate/CloudFrontDefaultCertificate")
    {
        return Err(invalid(
            "The target needs a certificate that covers the domain name.",
        ));
    }
    match holder(world, domain).cloned() {
        Some(source) if source.arn == target.arn => return Ok(source),
        Some(source) if source.account != target.account && source.config().flag("Enabled") => {
            return Err(illegal_update(
                "The domain name belongs to an enabled resource of another account.",
            ));
        }
        Some(source) => {
            set_domains(
                world,
                &source,
                of(source.config()).filter(|held| *held != domain),
            );
        }
        None => {}
    }
    Ok(set_domains(
        world,
        target,
        of(target.config()).chain([domain]),
    ))
}

fn set_domains<'a>(
    world: &mut World,
    holder: &Object,
    domains: impl Iterator<Item = &'a str>,
) -> Object {
    let list = match *holder.kind == TENANT {
        true => Xml::new("Domains")
            .with_all(domains.map(|domain| Xml::new("member").field("Domain", domain))),
        false => Xml::texts("Aliases", "CNAME", domains),
    };
    writes::amend(world, holder, |config| config.put(list))
}
