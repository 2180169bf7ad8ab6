//! What happens to a certificate by itself: validation, use, renewal and expiry.

use serde_json::Value;

use super::certificate::{Certificate, Issued, Name, Renewal, Source, Status};
use super::settings::{BALANCER, RELEASE, VALIDATION};
use super::{held, invalid};
use crate::api::Caller;
use crate::clock::Time;
use crate::error::ApiResult;
use crate::ids::sha256;
use crate::protocol::Input;
use crate::services::World;
use crate::services::cloudfront::certificates::{self, Use};
use crate::services::route53::resolve;

const DAY: f64 = 86_400.0;
const VALIDATION_WINDOW: f64 = 3.0 * DAY;
const PUBLIC_LIFETIME: f64 = 198.0 * DAY;
const PRIVATE_LIFETIME: f64 = 395.0 * DAY;
const RENEWAL_WINDOW: f64 = 45.0 * DAY;
const AMAZONS_ISSUERS: [&str; 4] = [
    "amazon.com",
    "amazontrust.com",
    "awstrust.com",
    "amazonaws.com",
];

pub fn settle(world: &mut World) {
    if world.acm.certificates.is_empty() {
        return;
    }
    let mut all = std::mem::take(&mut world.acm.certificates);
    let (uses, mut issued) = (certificates::uses(world), Vec::new());
    for certificate in all.values_mut() {
        if certificate.status == Status::PendingValidation {
            validate(certificate, world);
            issued.extend((certificate.issued.iter()).map(|it| (certificate.arn.clone(), it.at)));
        }
        count_users(certificate, &uses, world);
        age(certificate, world);
    }
    world.acm.certificates = all;
    for (arn, time) in issued {
        world.became_live(&arn, "issued", time);
    }
}

pub fn renew(world: &mut World, input: &Input) -> ApiResult<Value> {
    let now = world.now;
    let certificate = held(world, input)?;
    let is_own = matches!(certificate.source, Source::Private(_)) || certificate.is_exportable;
    if !is_own || !certificate.is_renewable() {
        return Err(invalid("The certificate is not eligible for renewal."));
    }
    if !matches!(certificate.renewal, Some(Renewal::Asked(_))) {
        certificate.renewal = Some(Renewal::Asked(now));
    }
    Ok(Value::Null)
}

fn validate(certificate: &mut Certificate, world: &World) {
    let delay = world.settings.number(&VALIDATION);
    let deadline = certificate.created.after(VALIDATION_WINDOW);
    let is_private = matches!(certificate.source, Source::Private(_));
    for name in (certificate.names.iter_mut()).filter(|it| it.validated.is_none()) {
        name.resolving = match is_private {
            true => Some(certificate.created),
            false => resolves(name, world).then(|| name.resolving.unwrap_or(world.now)),
        };
        let due = name.resolving.map(|since| since.after(delay));
        name.validated = due.filter(|due| *due <= world.now.min(deadline));
    }
    let times: Option<Vec<_>> = certificate.names.iter().map(|it| it.validated).collect();
    match times.and_then(|times| times.into_iter().max()) {
        Some(time) if is_private || certificate.names.iter().all(|it| may_issue(it, world)) => {
            issue(certificate, time);
        }
        Some(_) => (certificate.status, certificate.failure) = (Status::Failed, Some("CAA_ERROR")),
        None if world.now >= deadline => certificate.status = Status::ValidationTimedOut,
        None => {}
    }
}

fn resolves(name: &Name, world: &World) -> bool {
    name.record.as_ref().is_some_and(|(record, wanted)| {
        let is_wanted = |value: &String| {
            (value.trim_end_matches('.')).eq_ignore_ascii_case(wanted.trim_end_matches('.'))
        };
        resolve(world, record, "CNAME").iter().any(is_wanted)
    })
}

/// The nearest name that has CAA records decides, as in RFC 8659.
fn may_issue(name: &Name, world: &World) -> bool {
    let domain = name.name.trim_start_matches("*.");
    let ancestors = std::iter::successors(Some(domain), |it| Some(it.split_once('.')?.1));
    let mut answers = ancestors.map(|domain| resolve(world, domain, "CAA"));
    let records = answers.find(|it| !it.is_empty()).unwrap_or_default();
    let issuers = |wanted: &str| {
        let issuer = |record: &String| {
            let (tag, value) = record.split_once(' ')?.1.split_once(' ')?;
            let issuer = value.trim_matches('"').split(';').next()?.trim();
            (tag.eq_ignore_ascii_case(wanted)).then(|| issuer.to_ascii_lowercase())
        };
        Vec::from_iter(records.iter().filter_map(issuer))
    };
    let allowed = match issuers("issuewild") {
        wild if domain != name.name && !wild.is_empty() => wild,
        _ => issuers("issue"),
    };
    allowed.is_empty() || allowed.iter().any(|it| AMAZONS_ISSUERS.contains(&&**it))
}

fn issue(certificate: &mut Certificate, at: Time) {
    let lifetime = match certificate.source {
        Source::Private(_) => PRIVATE_LIFETIME,
        _ => PUBLIC_LIFETIME,
    };
    let not_before = Time::from_epoch_seconds(at.epoch_seconds().floor());
    let digest = sha256(format!("{} {}", certificate.arn, at.iso()).as_bytes());
    certificate.status = Status::Issued;
    certificate.issued = Some(Issued {
        at,
        not_before,
        not_after: not_before.after(lifetime),
        serial: [&[1], &digest.as_ref()[..15]].concat(),
        pem: Default::default(),
    });
}

fn count_users(certificate: &mut Certificate, uses: &[Use], world: &World) {
    let Some(owner) = Caller::owning(&certificate.arn) else {
        return;
    };
    let users = uses.iter().filter(|it| it.certificate == certificate.arn);
    let balancer = (world.settings.flag(&BALANCER) && certificate.is_issued()).then(|| {
        let name = "loadbalancer/app/simulated/0123456789abcdef";
        owner.arn("elasticloadbalancing", name)
    });
    let current = Vec::from_iter(users.map(|it| it.user.clone()).chain(balancer));
    let lag = world.settings.number(&RELEASE);
    certificate.users.retain(|user, released| {
        // Its deployment may have ended long before this look.
        let deployed = || certificates::deployed_at(world, user).unwrap_or(world.now);
        world.now < released.get_or_insert_with(deployed).after(lag)
    });
    (certificate.users).extend(current.into_iter().map(|user| (user, None)));
}

fn age(certificate: &mut Certificate, world: &World) {
    let Some(not_after) = certificate.issued.as_ref().map(|it| it.not_after) else {
        return;
    };
    let has_proof = |it: &Certificate| {
        matches!(it.source, Source::Private(_)) || it.names.iter().all(|it| resolves(it, world))
    };
    let is_due = match certificate.renewal {
        Some(Renewal::Asked(at)) => world.now >= at.after(world.settings.number(&VALIDATION)),
        _ => world.now >= not_after.after(-RENEWAL_WINDOW) && certificate.is_renewable(),
    };
    if is_due && certificate.is_issued() && has_proof(certificate) {
        issue(certificate, world.now);
        certificate.renewal = Some(Renewal::Done(world.now));
    } else if world.now > not_after {
        certificate.status = Status::Expired;
    }
}
