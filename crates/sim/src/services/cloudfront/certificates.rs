//! What CloudFront asks of a certificate from ACM, and which ones it uses.

use super::distribution::domains;
use super::kind::Write;
use super::settings::{CERTIFICATE_KEYS, FOREIGN_CERTIFICATES};
use crate::api::Caller;
use crate::clock::Time;
use crate::error::{ApiError, ApiResult};
use crate::protocol::Xml;
use crate::services::World;

pub(super) const UNUSABLE: &str = "The specified SSL certificate doesn't exist, isn't in us-east-1 region, isn't valid, or doesn't include a valid certificate chain.";
pub(super) const UNCOVERED: &str = "The certificate that is attached to your distribution doesn't cover the alternate domain name (CNAME) that you're trying to add.";
const UNTRUSTED: &str = "The certificate that is attached to your distribution was not issued by a trusted Certificate Authority.";

/// The ARNs of a certificate, and of a distribution or a tenant.
pub struct Use {
    pub certificate: String,
    pub user: String,
}

/// Also those that a deployment has yet to let go of.
pub fn uses(world: &World) -> Vec<Use> {
    let uses = world.cloudfront.objects.values().flat_map(|user| {
        let named = user.versions().filter_map(|it| named(&it.config));
        named.map(|certificate| Use {
            certificate: certificate.into(),
            user: user.arn.clone(),
        })
    });
    uses.collect()
}

/// When a user's last deployment ended, or it was deleted.
pub fn deployed_at(world: &World, user: &str) -> Option<Time> {
    let state = &world.cloudfront;
    let deleted = || state.deleted.iter().find(|(_, it)| it.arn == user);
    match state.objects.get(user) {
        Some(object) => Some(object.rollout.live_since),
        None => deleted().map(|(time, _)| *time),
    }
}

/// For a distribution or a tenant. A write that changes neither its certificate nor its names passes, so that one
/// whose certificate has expired can be disabled.
pub(super) fn check(write: &Write) -> ApiResult<()> {
    let refuse = |message| Err(ApiError::new(400, "InvalidViewerCertificate", message));
    let (world, old) = (&*write.world, write.old.map(|old| old.config()));
    let Some(arn) = named(write.config) else {
        return Ok(());
    };
    let kept = old.filter(|old| named(old) == Some(arn));
    let is_new = |name: &&str| kept.is_none_or(|old| domains::of(old).all(|it| it != *name));
    let names = Vec::from_iter(domains::of(write.config).filter(is_new));
    if kept.is_some() && names.is_empty() {
        return Ok(());
    }
    let Some(certificate) = world.acm.certificate(arn) else {
        return match world.settings.flag(&FOREIGN_CERTIFICATES) && !world.acm.has_deleted(arn) {
            true => Ok(()),
            false => refuse(UNUSABLE),
        };
    };
    let is_supported = match certificate.key_algorithm() {
        "RSA_1024" | "RSA_2048" | "EC_prime256v1" => true,
        "EC_secp521r1" => false,
        _ => world.settings.text(&CERTIFICATE_KEYS) == "current",
    };
    let home = Caller {
        region: "us-east-1".into(),
        ..write.caller.clone()
    };
    if !certificate.is_in(&home) || !certificate.is_issued() || !is_supported {
        refuse(UNUSABLE)
    } else if !names.is_empty() && !certificate.is_trusted() {
        refuse(UNTRUSTED)
    } else if !names.iter().all(|name| certificate.covers(name)) {
        refuse(UNCOVERED)
    } else {
        Ok(())
    }
}

/// Whether nothing says that a configuration's certificate lacks this name.
pub(super) fn may_cover(world: &World, config: &Xml, name: &str) -> bool {
    let certificate = named(config).and_then(|arn| world.acm.certificate(arn));
    certificate.is_none_or(|it| it.covers(name))
}

fn named(config: &Xml) -> Option<&str> {
    let element = config.get("ViewerCertificate/ACMCertificateArn");
    let element = element.or_else(|| config.get("Customizations/Certificate/Arn"));
    element.map(|it| it.text.as_str())
}
