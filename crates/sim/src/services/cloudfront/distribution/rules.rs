//! What CloudFront checks and rewrites in a distribution, outside its behaviors.

use std::collections::BTreeSet;

use super::{associations, behaviors, domains, is_forbidden_header, is_multi_tenant, staging};
use crate::error::{ApiError, ApiResult};
use crate::protocol::Xml;
use crate::services::cloudfront::certificates;
use crate::services::cloudfront::kind::{Write, illegal_update};
use crate::services::cloudfront::network::VPC_ORIGIN;
use crate::services::cloudfront::settings::CERTIFICATE_PROPAGATION;
use crate::services::cloudfront::shape::invalid;

pub fn check(write: &mut Write) -> ApiResult<()> {
    if write.changes("CallerReference") {
        return Err(illegal_update(staging::ORIGIN_OR_REFERENCE));
    }
    write.forbid_change("ConnectionMode")?;
    write.forbid_change("Staging")?;
    origins(write.config)?;
    behaviors::check(write.config)?;
    error_responses(write.config)?;
    settings(write.config)?;
    certificate(write)?;
    domains::check_aliases(write)?;
    certificates::check(write)?;
    associations::check(write)?;
    staging::check_distribution(write)?;
    vpc_origins(write)?;
    tenancy(write.config)?;
    super::buckets::check(write)
}

fn origins(config: &mut Xml) -> ApiResult<()> {
    config
        .items_mut("Origins")
        .iter_mut()
        .try_for_each(origin)?;
    let mut ids = BTreeSet::new();
    let groups = config.items("OriginGroups");
    if !config
        .items("Origins")
        .iter()
        .chain(groups)
        .all(|one| ids.insert(one.text("Id")))
    {
        return Err(invalid("The parameter origin ID must be unique."));
    }
    let is_origin = |id: &str| {
        config
            .items("Origins")
            .iter()
            .any(|origin| origin.text("Id") == id)
    };
    let mut members = groups.iter().flat_map(|group| group.items("Members"));
    if members.all(|member| is_origin(member.text("OriginId")))
        && super::behaviors(config).all(|behavior| ids.contains(behavior.text("TargetOriginId")))
    {
        return Ok(());
    }
    Err(ApiError::new(
        404,
        "NoSuchOrigin",
        "One or more of your origins or origin groups do not exist.",
    ))
}

fn origin(origin: &mut Xml) -> ApiResult<()> {
    if origin
        .pick("S3OriginConfig CustomOriginConfig VpcOriginConfig")
        .len()
        != 1
    {
        let message = "An origin must have exactly one of S3OriginConfig, CustomOriginConfig and VpcOriginConfig.";
        return Err(ApiError::new(400, "InvalidOrigin", message));
    }
    let (domain, path) = (origin.text("DomainName"), origin.text("OriginPath"));
    if domain.contains([':', '/', ' ']) || domain.parse::<std::net::IpAddr>().is_ok() {
        return Err(invalid("The parameter origin name must be a domain name."));
    }
    if !path.is_empty() && (!path.starts_with(['/', '{']) || path.ends_with('/')) {
        return Err(invalid(
            "The parameter OriginPath must start with a / and must not end with one.",
        ));
    }
    if !origin
        .text("S3OriginConfig/OriginAccessIdentity")
        .is_empty()
        && !origin.text("OriginAccessControlId").is_empty()
    {
        let message =
            "Cannot use both Origin Access Control and Origin Access Identity on an origin";
        return Err(ApiError::new(
            400,
            "IllegalOriginAccessConfiguration",
            message,
        ));
    }
    for header in origin.items("CustomHeaders") {
        let name = header.text("HeaderName");
        let parsed = http::HeaderName::try_from(name).ok();
        if parsed.is_none_or(|name| is_forbidden_header(name.as_str()) || name == "host") {
            return Err(invalid(format!(
                "The parameter HeaderName : {name} is not allowed."
            )));
        }
    }
    if origin.flag("OriginShield/Enabled")
        && origin.get("OriginShield/OriginShieldRegion").is_none()
    {
        return Err(invalid(
            "The parameter OriginShieldRegion is required when Origin Shield is enabled.",
        ));
    }
    let read_timeout = origin
        .all("*/OriginReadTimeout")
        .first()
        .and_then(|one| one.text.parse().ok());
    match origin.number("ResponseCompletionTimeout") {
        Some(0) => drop(origin.take("ResponseCompletionTimeout")),
        Some(timeout) if Some(timeout) < read_timeout => {
            return Err(invalid(
                "The parameter ResponseCompletionTimeout must be at least OriginReadTimeout.",
            ));
        }
        _ => {}
    }
    Ok(())
}

fn vpc_origins(write: &Write) -> ApiResult<()> {
    for element in write.config.anywhere("VpcOriginId") {
        let origin = write.named(&VPC_ORIGIN, element)?;
        if origin.rollout.live.is_none() {
            return Err(invalid(format!(
                "The VPC origin {} is not deployed yet.",
                origin.id
            )));
        }
    }
    Ok(())
}

fn error_responses(config: &Xml) -> ApiResult<()> {
    const CODES: [i64; 11] = [400, 403, 404, 405, 414, 416, 500, 501, 502, 503, 504];
    let mut seen = BTreeSet::new();
    for response in config.items("CustomErrorResponses") {
        let code = response.number("ErrorCode").unwrap_or_default();
        if !CODES.contains(&code) || !seen.insert(code) {
            return Err(ApiError::new(
                400,
                "InvalidErrorCode",
                "One or more of your error codes are not valid.",
            ));
        }
        let (page, status) = (
            response.text("ResponsePagePath"),
            response.text("ResponseCode"),
        );
        if page.is_empty() != status.is_empty() {
            return Err(invalid(
                "Your request must specify both ResponsePagePath and ResponseCode together or both should be empty for ErrorCode.",
            ));
        }
        if !page.is_empty() && !page.starts_with('/') {
            return Err(ApiError::new(
                400,
                "InvalidRelativePath",
                "The relative path is too big, is not URL-encoded, or does not begin with a slash (/).",
            ));
        }
        if !status.is_empty()
            && !status
                .parse()
                .is_ok_and(|status| status == 200 || CODES.contains(&status))
        {
            return Err(ApiError::new(
                400,
                "InvalidResponseCode",
                "One or more of your response codes are not valid.",
            ));
        }
    }
    Ok(())
}

fn settings(config: &mut Xml) -> ApiResult<()> {
    if let Some(logging) = config.get_mut("Logging") {
        if !logging.flag("Enabled") {
            logging.set("Bucket", "");
            logging.set("Prefix", "");
        } else if logging.text("Bucket").is_empty() {
            return Err(invalid(
                "The parameter Logging Bucket does not refer to a valid S3 bucket.",
            ));
        }
    }
    let geo = "Restrictions/GeoRestriction";
    if (config.text(&format!("{geo}/RestrictionType")) == "none") != config.items(geo).is_empty() {
        return Err(ApiError::new(
            400,
            "InvalidGeoRestrictionParameter",
            "The specified geo restriction parameter is not valid.",
        ));
    }
    let acl = config.text("WebACLId");
    if acl.starts_with("arn:") && !acl.contains(":global/webacl/") {
        return Err(ApiError::new(
            400,
            "InvalidWebACLId",
            "Web ACL is not accessible by the requester.",
        ));
    }
    Ok(())
}

fn certificate(write: &mut Write) -> ApiResult<()> {
    let refuse = |message| Err(ApiError::new(400, "InvalidViewerCertificate", message));
    let is_new = write.old.is_none();
    let Some(certificate) = write.config.get_mut("ViewerCertificate") else {
        return Ok(());
    };
    let named = certificate.pick("ACMCertificateArn IAMCertificateId");
    match (&named[..], certificate.text("CloudFrontDefaultCertificate")) {
        ([], given) if given == "true" || (given.is_empty() && is_new) => {
            *certificate = Xml::new("ViewerCertificate")
                .field("CloudFrontDefaultCertificate", true)
                .field("SSLSupportMethod", "vip")
                .field("MinimumProtocolVersion", "TLSv1")
                .field("CertificateSource", "cloudfront");
        }
        ([named], _) => {
            let source = if named.name == "IAMCertificateId" {
                "iam"
            } else {
                "acm"
            };
            let world = &mut *write.world;
            let heard = *world
                .cloudfront
                .certificates
                .entry(named.text.clone())
                .or_insert(world.now);
            let is_early = world.now < heard.after(world.settings.number(&CERTIFICATE_PROPAGATION));
            if is_early || (source == "acm" && named.text.split(':').nth(3) != Some("us-east-1")) {
                return refuse(certificates::UNUSABLE);
            }
            if certificate.get("SSLSupportMethod").is_none() {
                return refuse(
                    "Your ViewerCertificate is missing SSLSupportMethod, which a custom certificate needs.",
                );
            }
            certificate.set("CloudFrontDefaultCertificate", false);
            certificate.set("Certificate", &named.text);
            certificate.set("CertificateSource", source);
        }
        _ => {
            return refuse(
                "Your ViewerCertificate is missing one of ACMCertificateArn, IAMCertificateId, or CloudFrontDefaultCertificate.",
            );
        }
    }
    Ok(())
}

/// Refuses what the other flavour of distribution has, and drops the defaults that stood in for it.
fn tenancy(config: &mut Xml) -> ApiResult<()> {
    if !is_multi_tenant(config) {
        return match config.all("TenantConfig/*/*").is_empty() {
            true => Ok(()),
            false => Err(invalid(
                "The parameter TenantConfig needs the connection mode tenant-only.",
            )),
        };
    }
    let mut legacy = super::behaviors(config);
    let unsupported = [
        ("Aliases", !config.items("Aliases").is_empty()),
        ("Logging", config.flag("Logging/Enabled")),
        (
            "PriceClass",
            !matches!(config.text("PriceClass"), "PriceClass_All" | "None"),
        ),
        (
            "ContinuousDeploymentPolicyId",
            !config.text("ContinuousDeploymentPolicyId").is_empty(),
        ),
        ("AnycastIpListId", config.get("AnycastIpListId").is_some()),
        ("Staging", config.flag("Staging")),
        (
            "ForwardedValues",
            legacy.any(|behavior| behavior.get("ForwardedValues").is_some()),
        ),
    ];
    drop(legacy);
    for (name, is_used) in unsupported {
        if is_used {
            return Err(invalid(format!(
                "The parameter {name} is not supported for multi-tenant distributions."
            )));
        }
        if name != "Staging" {
            config.take(name);
        }
    }
    config.take("IsIPV6Enabled");
    Ok(())
}
