//! Distributions, standard and multi-tenant.

mod associations;
mod behaviors;
mod buckets;
pub mod domains;
mod lookups;
mod rules;

pub mod staging;

use std::collections::BTreeSet;

pub use lookups::{list_user_ids, list_users};

use super::call::{Call, Route};
use super::kind::{
    Deployment, Errors, IdForm, Kind, Progress, Quota, Tagging, View, illegal_update,
};
use super::object::Object;
use super::paging::{Listing, Paging};
use super::settings::{DISABLE_LAG, DISTRIBUTION_DEPLOY, OMITTED_FIELDS, UPDATE_DEMANDS};
use super::shape::{Demand, Form, lacking};
use super::signing_keys::KEY_GROUP;
use super::{crud, invalidation, monitoring, writes};
use crate::clock::Time;
use crate::error::{ApiError, ApiResult};
use crate::protocol::{Output, Xml};
use crate::services::{World, lambda, logs};

pub static DISTRIBUTION: Kind = Kind {
    name: "cloudfront_distribution",
    noun: "distribution",
    arn_type: "distribution",
    id: IdForm::Short('E'),
    routes: ROUTES,
    shape: Form::of("DistributionConfig"),
    unique: &["CallerReference"],
    named_at: &[("DistributionId", "Id"), ("DnsName", "DomainName")],
    tagging: Tagging::Tagged,
    quota: Quota::Fixed(500),
    errors: Errors {
        missing: "NoSuchDistribution",
        exists: "DistributionAlreadyExists",
        too_many: "TooManyDistributions",
        in_use: (409, "ResourceInUse"),
        ..Errors::ENTITY
    },
    deployment: DEPLOYMENT,
    view: View(
        "Distribution",
        "Id ARN Status LastModifiedTime InProgressInvalidationBatches DomainName ActiveTrustedSigners
         ActiveTrustedKeyGroups DistributionConfig AliasICPRecordals",
    ),
    listing: Listing::new("DistributionList", Paging::Marked, SUMMARY),
    rules: rules::check,
    delete_rules,
    assign: |ids, _| vec![Xml::leaf("DomainName", format!("d{}.cloudfront.net", ids.lower(13)))],
    derive,
    written: |world, arn| {
        hold_replicas(world, arn, world.now);
        staging::share_policy_ids(world);
    },
    ..Kind::PLAIN
};

pub const DEPLOYMENT: Deployment = Deployment::EachWrite(Progress {
    duration: &DISTRIBUTION_DEPLOY,
    busy: "InProgress",
    done: "Deployed",
});

/// The path behaviors in order, then the default one.
pub fn behaviors(config: &Xml) -> impl Iterator<Item = &Xml> {
    config
        .items("CacheBehaviors")
        .iter()
        .chain(config.get("DefaultCacheBehavior"))
}

pub fn is_multi_tenant(config: &Xml) -> bool {
    config.text("ConnectionMode") == "tenant-only"
}

/// Tells Lambda which versions a distribution holds from `since` on.
pub fn hold_replicas(world: &mut World, arn: &str, since: Time) {
    let versions = world
        .cloudfront
        .objects
        .get(arn)
        .into_iter()
        .flat_map(Object::versions);
    let held = versions.flat_map(|version| associations::lambda_arns(&version.config));
    let held: BTreeSet<String> = held.map(Into::into).collect();
    lambda::edge::hold(world, arn.rsplit('/').next().unwrap_or(arn), &held, since);
}

/// Serves tenants too.
pub fn associate_web_acl(world: &mut World, call: &Call) -> ApiResult<Output> {
    let arn = call.required("WebACLArn")?;
    let object = set_web_acl(world, call, &arn)?;
    let result = call
        .result()
        .field("Id", &object.id)
        .field("WebACLArn", arn);
    Ok(Output::document(result).with("ETag", &object.etag))
}

pub fn disassociate_web_acl(world: &mut World, call: &Call) -> ApiResult<Output> {
    let object = set_web_acl(world, call, "")?;
    Ok(Output::document(call.result().field("Id", &object.id)).with("ETag", &object.etag))
}

const SUMMARY: View = View(
    "DistributionSummary",
    "Id ARN ETag Status LastModifiedTime DomainName Aliases Origins OriginGroups DefaultCacheBehavior
     CacheBehaviors CustomErrorResponses Comment PriceClass Enabled ViewerCertificate Restrictions WebACLId
     HttpVersion IsIPV6Enabled AliasICPRecordals Staging ConnectionMode AnycastIpListId ViewerMtlsConfig
     ConnectionFunctionAssociation",
);

static ROUTES: &[Route] = &[
    ("CreateDistributionWithTags", crud::create),
    ("CreateDistribution", crud::create),
    ("ListDistributions", crud::list),
    ("GetDistribution", crud::get),
    ("GetDistributionConfig", crud::get_config),
    ("UpdateDistribution", update),
    ("DeleteDistribution", crud::delete),
    ("CopyDistribution", staging::copy),
    ("UpdateDistributionWithStagingConfig", staging::promote),
    ("AssociateDistributionWebACL", associate_web_acl),
    ("DisassociateDistributionWebACL", disassociate_web_acl),
    ("AssociateAlias", domains::associate_alias),
    ("UpdateDomainAssociation", domains::update_association),
    ("ListConflictingAliases", domains::list_conflicting_aliases),
    ("ListDomainConflicts", domains::list_conflicts),
    ("CreateInvalidation", invalidation::create),
    ("GetInvalidation", invalidation::get),
    ("ListInvalidations", invalidation::list),
    ("CreateMonitoringSubscription", monitoring::create),
    ("GetMonitoringSubscription", monitoring::get),
    ("DeleteMonitoringSubscription", monitoring::delete),
    ("ListDistributionsByWebACLId", lookups::by_web_acl),
    (
        "ListDistributionsByConnectionMode",
        lookups::by_connection_mode,
    ),
    (
        "ListDistributionsByOwnedResource",
        lookups::by_owned_resource,
    ),
];

fn update(world: &mut World, call: &Call) -> ApiResult<Output> {
    let (mut config, old) = (call.body(), call.matched(world)?);
    let up_to = match world.settings.text(&UPDATE_DEMANDS) {
        "recorded" => Demand::Recorded,
        _ => Demand::Likely,
    };
    // A multi-tenant distribution has no use for many of the demanded fields.
    if let Some(name) =
        lacking(DISTRIBUTION.shape.1, &config, up_to).filter(|_| !is_multi_tenant(old.config()))
    {
        return Err(illegal_update(match name {
            "OriginReadTimeout" | "OriginKeepaliveTimeout" => {
                format!("{name} is required for updates.")
            }
            "PriceClass" => "Price class is missing for the resource".into(),
            _ => format!("{name} is missing for the resource"),
        }));
    }
    let keeps_all = world.settings.text(&OMITTED_FIELDS) == "kept";
    let sent: BTreeSet<_> = config
        .children
        .iter()
        .map(|field| field.name.clone())
        .collect();
    let omitted = old
        .config()
        .children
        .iter()
        .filter(|field| !sent.contains(&field.name));
    let kept =
        omitted.filter(|field| keeps_all || matches!(&*field.name, "Staging" | "ConnectionMode"));
    config.children.extend(kept.cloned());
    let object = writes::replace(world, &call.input.caller, &old, config)?;
    Ok(object.reply(world))
}

fn set_web_acl(world: &mut World, call: &Call, arn: &str) -> ApiResult<Object> {
    let old = call.matched(world)?;
    let field = match *call.kind == DISTRIBUTION {
        true => Xml::leaf("WebACLId", arn),
        false => super::tenancy::customized_with_web_acl(old.config(), arn),
    };
    crud::merge(world, call, &old, vec![field])
}

fn delete_rules(world: &World, object: &Object) -> ApiResult<()> {
    let deletable_from = object
        .rollout
        .live_since
        .after(world.settings.number(&DISABLE_LAG));
    if object.config().flag("Enabled")
        || object.is_deploying(world.now)
        || world.now < deletable_from
    {
        let message = "The distribution you are trying to delete has not been disabled.";
        return Err(ApiError::new(409, "DistributionNotDisabled", message));
    }
    if logs::holds_distribution(world, &object.arn) {
        let message = "The distribution is the resource of a delivery source.";
        return Err(ApiError::new(409, "ResourceInUse", message));
    }
    Ok(())
}

fn derive(world: &World, object: &Object, name: &str) -> Option<Xml> {
    let config = object.config();
    let trusted = |list: &str| -> BTreeSet<&str> {
        let enabled =
            behaviors(config).filter(|behavior| behavior.flag(&format!("{list}/Enabled")));
        enabled
            .flat_map(|behavior| behavior.item_texts(list))
            .collect()
    };
    let active = |items: Vec<Xml>| {
        let enabled = !items.is_empty();
        Xml::counted(name, items).field("Enabled", enabled)
    };
    match name {
        "InProgressInvalidationBatches" => {
            let all = object.attached.invalidations.iter();
            Some(Xml::leaf(
                name,
                all.filter(|one| one.completes > world.now).count(),
            ))
        }
        "ActiveTrustedSigners" => {
            let signer = |account| {
                Xml::new("Signer")
                    .field("AwsAccountNumber", account)
                    .with(Xml::counted("KeyPairIds", []))
            };
            Some(active(
                trusted("TrustedSigners").into_iter().map(signer).collect(),
            ))
        }
        "ActiveTrustedKeyGroups" => {
            let key_group = |id| {
                let found = world.cloudfront.find(&KEY_GROUP, &object.account, id);
                let keys = found
                    .into_iter()
                    .flat_map(|group| group.config().all("Items/PublicKey"));
                let keys = Xml::texts("KeyPairIds", "KeyPairId", keys.map(|key| &key.text));
                Xml::new("KeyGroup").field("KeyGroupId", id).with(keys)
            };
            Some(active(
                trusted("TrustedKeyGroups")
                    .into_iter()
                    .map(key_group)
                    .collect(),
            ))
        }
        "AliasICPRecordals" => {
            let recordal = |alias| {
                Xml::new("AliasICPRecordal")
                    .field("CNAME", alias)
                    .field("ICPRecordalStatus", "APPROVED")
            };
            let list =
                Xml::new(name).with_all(config.item_texts("Aliases").into_iter().map(recordal));
            Some(list).filter(|list| !list.children.is_empty())
        }
        // A summary must have these, which a multi-tenant configuration lacks.
        "Aliases" if is_multi_tenant(config) => Some(Xml::counted(name, [])),
        "PriceClass" if is_multi_tenant(config) => Some(Xml::leaf(name, "None")),
        "IsIPV6Enabled" if is_multi_tenant(config) => Some(Xml::leaf(name, false)),
        _ => None,
    }
}

/// Whether CloudFront keeps a header from functions, and refuses it from them.
pub fn is_forbidden_header(name: &str) -> bool {
    const FORBIDDEN: &str = "connection expect keep-alive proxy-authenticate proxy-authorization \
        proxy-connection trailer upgrade x-accel-buffering x-accel-charset x-accel-limit-rate \
        x-accel-redirect x-cache x-forwarded-proto x-real-ip";
    name.starts_with("x-amz-cf-")
        || name.starts_with("x-edge-")
        || FORBIDDEN.split(' ').any(|one| one == name)
}
