//! What CloudFront checks and rewrites in cache behaviors.

use std::collections::BTreeSet;

use crate::error::{ApiError, ApiResult};
use crate::protocol::Xml;
use crate::services::cloudfront::policies::fill_in_ttls;
use crate::services::cloudfront::shape::invalid;

pub fn check(config: &mut Xml) -> ApiResult<()> {
    let mut patterns = BTreeSet::new();
    if !config
        .items("CacheBehaviors")
        .iter()
        .all(|one| patterns.insert(one.text("PathPattern")))
    {
        return Err(invalid("The parameter PathPattern must be unique."));
    }
    config
        .get_mut("DefaultCacheBehavior")
        .map_or(Ok(()), behavior)?;
    config
        .items_mut("CacheBehaviors")
        .iter_mut()
        .try_for_each(behavior)
}

fn behavior(behavior: &mut Xml) -> ApiResult<()> {
    methods(behavior)?;
    for list in ["TrustedSigners", "TrustedKeyGroups"] {
        if behavior.flag(&format!("{list}/Enabled")) && behavior.items(list).is_empty() {
            return Err(invalid(format!(
                "The parameter {list} is enabled, but has no items."
            )));
        }
    }
    match (
        behavior.get("CachePolicyId"),
        behavior.get("ForwardedValues"),
    ) {
        (None, None) => Err(invalid("The parameter ForwardedValues is required.")),
        (Some(_), Some(_)) => Err(invalid(
            "The parameter ForwardedValues cannot be used when a cache policy is associated to the cache behavior.",
        )),
        (None, Some(_)) => legacy_caching(behavior),
        (Some(_), None) => {
            behavior
                .children
                .retain(|child| !matches!(&*child.name, "MinTTL" | "DefaultTTL" | "MaxTTL"));
            Ok(())
        }
    }
}

fn methods(behavior: &Xml) -> ApiResult<()> {
    const CHOICES: [&str; 3] = [
        "GET HEAD",
        "GET HEAD OPTIONS",
        "DELETE GET HEAD OPTIONS PATCH POST PUT",
    ];
    let choice = |path| {
        let mut methods = behavior.item_texts(path);
        methods.sort_unstable();
        CHOICES
            .iter()
            .position(|choice| *choice == methods.join(" "))
    };
    match (
        choice("AllowedMethods"),
        choice("AllowedMethods/CachedMethods"),
    ) {
        (None, _) => Err(invalid(
            "The parameter AllowedMethods must be one of the following combinations: [HEAD, GET], [HEAD, GET, OPTIONS], [HEAD, DELETE, POST, GET, OPTIONS, PUT, PATCH].",
        )),
        (Some(allowed), Some(cached @ ..2)) if cached <= allowed => Ok(()),
        _ => Err(invalid(
            "The parameter CachedMethods must be [HEAD, GET] or [HEAD, GET, OPTIONS], and all of them allowed.",
        )),
    }
}

fn legacy_caching(behavior: &mut Xml) -> ApiResult<()> {
    if behavior.get("MinTTL").is_none() {
        return Err(invalid("The parameter MinTTL is required."));
    }
    if behavior.get("OriginRequestPolicyId").is_some() {
        return Err(invalid(
            "The parameter OriginRequestPolicyId can be used only when a cache policy is associated to the cache behavior.",
        ));
    }
    if let Some(cookies) = behavior.get_mut("ForwardedValues/Cookies") {
        if cookies.text("Forward") != "whitelist" {
            cookies.take("WhitelistedNames");
        } else if cookies.items("WhitelistedNames").is_empty() {
            return Err(ApiError::new(
                400,
                "InvalidForwardCookies",
                "Your request contains forward cookies option which doesn't match with the expectation for the whitelisted list of cookie names.",
            ));
        }
    }
    fill_in_ttls(behavior, "InvalidTTLOrder")
}
