//! Continuous deployment: staging distributions, and the policies that send them traffic.

use super::DISTRIBUTION;
use crate::error::{ApiError, ApiResult};
use crate::protocol::Output;
use crate::services::World;
use crate::services::cloudfront::call::{Call, check_etag};
use crate::services::cloudfront::kind::{Errors, Kind, Quota, View, Write, illegal_update};
use crate::services::cloudfront::object::Object;
use crate::services::cloudfront::paging::{Listing, Paging};
use crate::services::cloudfront::shape::{Form, invalid};
use crate::services::cloudfront::{State, crud, writes};

pub const ORIGIN_OR_REFERENCE: &str = "You cannot update Origin or CallerReference.";
pub const POLICY_ID: &str = "ContinuousDeploymentPolicyId";
pub const STAGING_NAME: &str = "StagingDistributionDnsNames/Items/DnsName";
const MAX_STAGING: usize = 20;

pub static DEPLOYMENT_POLICY: Kind = Kind {
    name: "cloudfront_continuous_deployment_policy",
    noun: "continuous deployment policy",
    arn_type: "continuous-deployment-policy",
    routes: &[
        ("CreateContinuousDeploymentPolicy", crud::create),
        ("ListContinuousDeploymentPolicies", crud::list),
        ("GetContinuousDeploymentPolicy", crud::get),
        ("GetContinuousDeploymentPolicyConfig", crud::get_config),
        ("UpdateContinuousDeploymentPolicy", crud::update),
        ("DeleteContinuousDeploymentPolicy", crud::delete),
    ],
    shape: Form::of("ContinuousDeploymentPolicyConfig"),
    unique: &["StagingDistributionDnsNames"],
    named_at: &[(POLICY_ID, "Id")],
    quota: Quota::Fixed(20),
    errors: Errors {
        missing: "NoSuchContinuousDeploymentPolicy",
        exists: "StagingDistributionInUse",
        too_many: "TooManyContinuousDeploymentPolicies",
        in_use: (409, "ContinuousDeploymentPolicyInUse"),
        ..Errors::ENTITY
    },
    view: View(
        "ContinuousDeploymentPolicy",
        "Id LastModifiedTime ContinuousDeploymentPolicyConfig",
    ),
    listing: Listing::new(
        "ContinuousDeploymentPolicyList",
        Paging::Counted,
        View(
            "ContinuousDeploymentPolicySummary",
            "ContinuousDeploymentPolicy",
        ),
    ),
    rules: check_policy,
    written: |world, _| share_policy_ids(world),
    ..Kind::PLAIN
};

pub fn check_distribution(write: &Write) -> ApiResult<()> {
    if write.config.flag("Staging") {
        return check_staging(write);
    }
    let Some(policy) = write.named_at(&DEPLOYMENT_POLICY, POLICY_ID)? else {
        return Ok(());
    };
    let Some(old) = write.old else {
        return Err(invalid(
            "A continuous deployment policy cannot be attached while creating a distribution. Attach it with an update.",
        ));
    };
    if write.config.text("HttpVersion").contains('3') {
        return Err(invalid("Continuous deployment does not support HTTP/3."));
    }
    if primary_of(&write.world.cloudfront, policy).is_some_and(|primary| primary.arn != old.arn) {
        let message = "The continuous deployment policy is attached to another distribution.";
        return Err(ApiError::new(
            409,
            "ContinuousDeploymentPolicyInUse",
            message,
        ));
    }
    Ok(())
}

/// Makes each staging distribution show the id of the attached policy that names it, or none.
pub fn share_policy_ids(world: &mut World) {
    let state = &world.cloudfront;
    let all_staging = state
        .everyones(&DISTRIBUTION)
        .filter(|one| one.config().flag("Staging"));
    let mut wanted = all_staging.map(|staging| {
        (
            staging,
            attached_policy(state, staging).map_or("", |policy| &policy.id),
        )
    });
    let stale = wanted.find(|(staging, id)| staging.config().text(POLICY_ID) != *id);
    drop(wanted);
    // The write comes back here for the next one.
    if let Some((staging, id)) = stale.map(|(staging, id)| (staging.clone(), id.to_owned())) {
        writes::amend(world, &staging, |config| config.set(POLICY_ID, id));
    }
}

pub fn copy(world: &mut World, call: &Call) -> ApiResult<Output> {
    let mut config = call.matched(world)?.config().clone();
    if !call.input.flag("Staging") {
        return Err(invalid("The parameter Staging must be true."));
    }
    config.set("CallerReference", call.required("CallerReference")?);
    config.set(
        "Enabled",
        call.parameter("Enabled").as_deref().unwrap_or("true"),
    );
    config.set("Staging", true);
    config.take("Aliases");
    config.take(POLICY_ID);
    let copy = crud::insert(world, call, config)?;
    Ok(crud::created(world, call, &copy))
}

pub fn promote(world: &mut World, call: &Call) -> ApiResult<Output> {
    let primary = call.object(world)?.clone();
    let staging = call.find(
        world,
        &DISTRIBUTION,
        &call.required("StagingDistributionId")?,
    )?;
    let mut etags = call.input.text("IfMatch").split(',').map(str::trim);
    check_etag(etags.next(), &primary.etag)?;
    check_etag(etags.next(), &staging.etag)?;
    let policy = attached_policy(&world.cloudfront, staging)
        .filter(|policy| primary.has(POLICY_ID, &policy.id));
    let policy = policy.cloned().ok_or_else(|| {
        illegal_update("The staging distribution is not attached to this primary distribution.")
    })?;
    let mut config = staging.config().clone();
    for kept in primary
        .config()
        .pick("CallerReference Aliases Staging ContinuousDeploymentPolicyId")
    {
        config.put(kept);
    }
    let primary = writes::replace(world, &call.input.caller, &primary, config)?;
    writes::amend(world, &policy, |config| config.set("Enabled", false));
    Ok(primary.reply(world))
}

fn check_policy(write: &mut Write) -> ApiResult<()> {
    let named = write.named_at(&DISTRIBUTION, STAGING_NAME).ok().flatten();
    if !named.is_some_and(|distribution| distribution.config().flag("Staging")) {
        return Err(invalid(
            "The parameter StagingDistributionDnsNames must name a staging distribution.",
        ));
    }
    let Some(traffic) = write.config.get("TrafficConfig") else {
        return Ok(());
    };
    let Some(rule) = traffic.get(&format!("{}Config", traffic.text("Type"))) else {
        return Err(invalid(
            "The parameter TrafficConfig lacks the configuration of its Type.",
        ));
    };
    if rule
        .text("Weight")
        .parse()
        .is_ok_and(|weight: f64| weight > 0.15)
    {
        return Err(invalid("The parameter Weight must be between 0 and 0.15."));
    }
    if rule.number("SessionStickinessConfig/IdleTTL")
        > rule.number("SessionStickinessConfig/MaximumTTL")
    {
        return Err(invalid("The parameter IdleTTL must not exceed MaximumTTL."));
    }
    if rule
        .get("Header")
        .is_some_and(|header| !header.text.to_ascii_lowercase().starts_with("aws-cf-cd-"))
    {
        return Err(invalid("The parameter Header must start with aws-cf-cd-."));
    }
    Ok(())
}

fn check_staging(write: &Write) -> ApiResult<()> {
    const FROZEN: [&str; 4] = [
        "PriceClass",
        "ViewerCertificate",
        "HttpVersion",
        "IsIPV6Enabled",
    ];
    let state = &write.world.cloudfront;
    if !write.config.items("Aliases").is_empty() {
        return Err(invalid(
            "A staging distribution cannot have alternate domain names.",
        ));
    }
    let Some(old) = write.old else {
        let all_staging = state
            .owned(&DISTRIBUTION, &write.caller.account)
            .filter(|one| one.config().flag("Staging"));
        if all_staging.count() >= MAX_STAGING {
            let message = format!(
                "The account has reached its quota of {MAX_STAGING} staging distributions."
            );
            return Err(ApiError::new(400, "TooManyDistributions", message));
        }
        return match write.config.text(POLICY_ID) {
            "" => Ok(()),
            _ => Err(invalid(
                "A continuous deployment policy cannot be attached to a staging distribution.",
            )),
        };
    };
    if write.changes(POLICY_ID) {
        return Err(illegal_update(ORIGIN_OR_REFERENCE));
    }
    let Some(policy) = attached_policy(state, old) else {
        return Ok(());
    };
    if FROZEN.iter().any(|field| write.changes(field)) {
        return Err(illegal_update(
            "One or more fields updated are not supported for continuous deployment.",
        ));
    }
    if policy.config().flag("Enabled") && write.changes("Enabled") && !write.config.flag("Enabled")
    {
        let message =
            "The staging distribution is currently in use by a continuous deployment policy.";
        return Err(ApiError::new(409, "StagingDistributionInUse", message));
    }
    Ok(())
}

fn primary_of<'s>(state: &'s State, policy: &Object) -> Option<&'s Object> {
    let mut primaries = state
        .everyones(&DISTRIBUTION)
        .filter(|one| !one.config().flag("Staging"));
    primaries.find(|primary| primary.has(POLICY_ID, &policy.id))
}

fn attached_policy<'s>(state: &'s State, staging: &Object) -> Option<&'s Object> {
    let mut policies = state.everyones(&DEPLOYMENT_POLICY);
    policies
        .find(|policy| policy.current.names(&staging.arn) && primary_of(state, policy).is_some())
}
