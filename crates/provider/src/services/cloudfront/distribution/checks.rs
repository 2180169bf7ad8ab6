//! The mistakes in a distribution that its configuration alone shows.
//!
//! Errors are for the plan. Validation comes before `ignore_changes`, and would refuse values that are never sent.

use tfplugin::Field;

use super::behaviors::{FunctionAssociation, Routing, Trigger};
use super::caching::Caching;
use super::origins::{Failover, Member};
use super::viewers::{Certificate, DEFAULT_TLS, GeoRestriction, Restrictions};
use crate::services::lambda::EDGE_REGION;
use crate::services::lambda::reference::FunctionRef;
use crate::services::prelude::*;

/// Some blocks, and the field that names each.
type Named<'a, B> = (View<'a, Vec<B>>, Field<B, String>);

/// What a behavior may target. `None` while any of it is unknown.
pub struct OriginIds(Option<BTreeSet<String>>);

/// The parts of a behavior that rules concern, in either kind of distribution.
pub struct BehaviorOutline<'a> {
    routing: View<'a, Routing>,
    pub lambdas: Vec<EdgeFunction<'a>>,
}

pub struct EdgeFunction<'a> {
    pub arn: View<'a, String>,
    trigger: View<'a, Trigger>,
}

impl OriginIds {
    /// Also checks the members of the groups.
    pub fn new<O: Block, G: Block>(origins: Named<O>, groups: Named<G>, report: &Report) -> Self {
        let only_origins = Self(ids(&origins));
        for group in groups.0.each() {
            for member in group.flattened().get(Failover::MEMBER).each() {
                only_origins.check(&member.get(Member::ORIGIN_ID), report);
            }
        }
        let both = only_origins.0.zip(ids(&groups));
        Self(both.map(|(origins, groups)| &origins | &groups))
    }

    fn check(&self, target: &View<String>, report: &Report) {
        if let (Some(ids), Some(id)) = (&self.0, target.known())
            && target.is_set()
            && !ids.is_empty()
            && !ids.contains(&id)
        {
            let detail = format!(
                "{} names no origin of this distribution. Give it the id of one, or add that origin.",
                target.path()
            );
            report.add(target.error("No such origin", detail));
        }
    }
}

impl<'a> BehaviorOutline<'a> {
    /// From the field that holds each behavior's Lambda@Edge associations, and the one that holds their ARNs.
    pub fn all<B: Block, L: Block>(
        behaviors: impl IntoIterator<Item = View<'a, B>>,
        lambdas: Field<B, Vec<L>>,
        arn: Field<L, String>,
    ) -> Vec<Self> {
        let function = |each: View<'a, L>| EdgeFunction {
            arn: each.get(arn),
            trigger: each.flattened(),
        };
        let outline = |behavior: View<'a, B>| Self {
            routing: behavior.flattened(),
            lambdas: behavior.get(lambdas).each().map(function).collect(),
        };
        behaviors.into_iter().map(outline).collect()
    }

    pub fn check(&self, origins: &OriginIds, report: &Report) {
        origins.check(&self.routing.get(Routing::TARGET_ORIGIN_ID), report);
        self.lambdas.iter().for_each(|each| each.check(report));
        let functions = self.routing.get(Routing::FUNCTION_ASSOCIATION);
        let function_events = self.events(
            functions.each().map(|each| {
                let arn = each.get(FunctionAssociation::FUNCTION_ARN);
                (each.get(FunctionAssociation::EVENT_TYPE), arn.known())
            }),
            report,
        );
        let lambda_events = self.events(
            (self.lambdas.iter())
                .map(|each| (each.trigger.get(Trigger::EVENT_TYPE), each.arn.known())),
            report,
        );
        let path = self.routing.path();
        if function_events.iter().any(|x| x.starts_with("origin-")) {
            let detail = format!(
                "A CloudFront Function runs only on viewer-request or viewer-response. In {path}, \
                 choose one of those, or use a lambda_function_association."
            );
            report.add(functions.error("A CloudFront Function on an origin event", detail));
        }
        let is_viewers = |event: &String| event.starts_with("viewer-");
        if function_events.iter().any(is_viewers) && lambda_events.iter().any(is_viewers) {
            let detail = format!(
                "{path} has a function_association and a lambda_function_association on its viewer \
                 events, which CloudFront refuses. Use one kind for both, or move the Lambda@Edge \
                 function to an origin event."
            );
            report.add(functions.error("Both kinds of function on viewer events", detail));
        }
    }

    /// The events that some associations use. Reports those that are used twice.
    fn events(
        &self,
        associations: impl Iterator<Item = (View<'a, String>, Option<String>)>,
        report: &Report,
    ) -> Vec<String> {
        const SUMMARY: &str = "Two functions on one event";
        let mut seen = BTreeMap::new();
        for (place, arn) in associations {
            let Some(event) = place.known() else { continue };
            let detail = format!(
                "{} has two functions with the event_type {event}, and CloudFront allows one. \
                 Merge their code, or move one to another event.",
                self.routing.path()
            );
            match (seen.insert(event, arn.clone()), arn) {
                (None, _) => {}
                (Some(Some(_)), Some(_)) => report.add(place.error(SUMMARY, detail)),
                // They may yet turn out to be the same block.
                _ => report.add(place.warning(SUMMARY, detail)),
            }
        }
        seen.into_keys().collect()
    }
}

impl EdgeFunction<'_> {
    fn check(&self, report: &Report) {
        let (body, path) = (self.trigger.get(Trigger::INCLUDE_BODY), self.arn.path());
        let event = self.trigger.get(Trigger::EVENT_TYPE).partial();
        if body.is_set() && event.ends_with("-response") {
            let detail = format!(
                "AWS documents include_body for request events only, and may refuse it on {event}. Remove it."
            );
            report.add(body.warning("A request body on a response event", detail));
        }
        let Some(arn) = self.arn.known() else { return };
        let function = FunctionRef::parse(&arn);
        if !is_version(&function) {
            let detail = format!(
                "{path} must be an ARN that ends in a version number: CloudFront refuses $LATEST and \
                 aliases. Set `publish = true` on the function, and use its qualified_arn."
            );
            report.add(self.arn.error("Lambda@Edge needs a version", detail));
        } else if function.region != Some(EDGE_REGION) {
            let detail = format!(
                "{path} must name a function in {EDGE_REGION}, the only region that CloudFront takes \
                 them from. Set `region = \"{EDGE_REGION}\"` on the function."
            );
            let summary = format!("Lambda@Edge needs a function in {EDGE_REGION}");
            report.add(self.arn.error(summary, detail));
        }
    }
}

pub fn is_version(function: &FunctionRef) -> bool {
    let is_number = |text: &str| text.parse::<u64>().is_ok();
    function.region.is_some() && function.qualifier.is_some_and(is_number)
}

pub fn caching(behavior: &View<Caching>, report: &Report) {
    let policy = behavior.get(Caching::CACHE_POLICY_ID);
    let (values, path) = (behavior.get(Caching::FORWARDED_VALUES), behavior.path());
    if policy.is_set() && values.is_set() {
        let detail = format!(
            "{path} has both a cache_policy_id and forwarded_values, which CloudFront refuses. \
             Remove the forwarded_values block: the policy takes its place."
        );
        report.add(values.error("A cache policy with forwarded_values", detail));
    } else if policy.is_unset() && values.is_unset() {
        let detail = format!("Give {path} a cache_policy_id, or a forwarded_values block.");
        report.add(behavior.error("A behavior that does not say how to cache", detail));
    }
}

pub fn ttl_order(behavior: &View<Caching>, report: &Report) {
    if !behavior.get(Caching::CACHE_POLICY_ID).is_unset() {
        return;
    }
    let ttls = [Caching::MIN_TTL, Caching::DEFAULT_TTL, Caching::MAX_TTL];
    let known = ttls.map(|ttl| Some((ttl.name, behavior.get(ttl).known()??)));
    let known = Vec::from_iter(known.into_iter().flatten());
    if let Some([(lower, low), (upper, high)]) = known.windows(2).find(|two| two[0].1 > two[1].1) {
        let detail = format!(
            "{} would have a {lower} of {low} and a {upper} of {high}, which CloudFront refuses. \
             Set {upper} to at least {low}.",
            behavior.path()
        );
        report.add(behavior.error("TTLs out of order", detail));
    }
}

pub fn certificate(certificate: &View<Certificate>, report: &Report) {
    let version = certificate.get(Certificate::MINIMUM_PROTOCOL_VERSION);
    let asked = version.known().flatten().filter(|_| version.is_set());
    if asked.is_some_and(|asked| asked != DEFAULT_TLS)
        && certificate.get(Certificate::ACM_CERTIFICATE_ARN).is_unset()
    {
        let detail = "With its own certificate CloudFront accepts TLSv1, whatever this says. To \
                      require a newer version, set acm_certificate_arn. Otherwise set this to \"TLSv1\".";
        report.add(version.warning("minimum_protocol_version has no effect", detail));
    }
}

pub fn countries(restrictions: &View<Restrictions>, report: &Report) {
    let geo = restrictions.get(Restrictions::GEO_RESTRICTION);
    let locations = geo.get(GeoRestriction::LOCATIONS);
    if locations.is_set() && !geo.partial().restricts() {
        let detail = "With the restriction_type \"none\", every country is served and locations is \
                      not used. Choose \"whitelist\" or \"blacklist\", or remove locations.";
        report.add(locations.warning("Countries that restrict nothing", detail));
    }
}

fn ids<B: Block>((blocks, id): &Named<B>) -> Option<BTreeSet<String>> {
    let ids: Option<_> = blocks.each().map(|block| block.get(*id).known()).collect();
    ids.filter(|_| blocks.is_complete())
}
