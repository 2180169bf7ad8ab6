//! What is deployed for a host, and which of its behaviors takes a path.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use super::{Failure, Stage};
use crate::api::{Request, decode};
use crate::protocol::Xml;
use crate::services::World;
use crate::services::cloudfront::distribution::staging::{
    DEPLOYMENT_POLICY, POLICY_ID, STAGING_NAME,
};
use crate::services::cloudfront::distribution::{self, DISTRIBUTION, domains};
use crate::services::cloudfront::object::{Object, Version};
use crate::services::cloudfront::policies::{
    CACHE_POLICY, ORIGIN_REQUEST_POLICY, RESPONSE_HEADERS_POLICY,
};
use crate::services::cloudfront::tenancy::{self, TENANT};
use crate::wildcard::matches;

/// A deployed configuration, as it was when a request arrived.
pub struct Site {
    pub account: String,
    pub distribution_id: String,
    pub distribution_arn: String,
    pub domain_name: String,
    /// The ARN of the distribution or tenant whose cache it uses.
    pub cache_owner: String,
    version: Arc<Version>,
}

/// A cache behavior, with the policies that it names.
pub struct Behavior<'a> {
    pub config: &'a Xml,
    pub cache_policy: Option<Xml>,
    pub origin_request_policy: Option<Xml>,
    pub response_headers_policy: Option<Xml>,
}

/// The distribution or tenant that answers for a host. An exact name comes before any wildcard.
pub fn holder<'w>(world: &'w World, host: &str) -> Option<&'w Object> {
    // SDKs put the account id in front of the host for key value stores.
    let first_label = host.strip_suffix(".localhost").unwrap_or(host);
    if host == "localhost"
        || first_label
            .bytes()
            .all(|byte| matches!(byte, b'0'..=b'9' | b'.'))
    {
        return None;
    }
    let state = &world.cloudfront;
    let holders = state
        .everyones(&DISTRIBUTION)
        .chain(state.everyones(&TENANT));
    let claims = holders.flat_map(|holder| {
        let aliases = domains::of(holder.live_config().unwrap_or(holder.config()));
        let names = aliases.chain([holder.assigned.text("DomainName")]);
        names
            .filter(|name| domains::covers(name, host))
            .map(move |name| ((name == host, name.len()), holder))
    });
    claims
        .max_by_key(|(rank, _)| *rank)
        .map(|(_, holder)| holder)
}

impl Site {
    pub fn find(world: &mut World, request: &Request) -> Result<Self, Failure> {
        world.edge.weighed += 1;
        let holder =
            holder(world, &request.host).ok_or_else(|| Failure::refused("Bad request."))?;
        let live = deployed(holder)?;
        if *holder.kind == TENANT {
            return Self::of_tenant(world, holder, &live.config);
        }
        if distribution::is_multi_tenant(&live.config) {
            return Err(Failure::refused(
                "A multi-tenant distribution serves only its tenants' domains.",
            ));
        }
        let staged = staging(world, holder, &live.config, request)
            .and_then(|staging| Self::of(staging).ok());
        staged.map_or_else(|| Self::of(holder), Ok)
    }

    pub fn config(&self) -> &Xml {
        &self.version.config
    }

    /// `path` as the origin gets it.
    pub fn with_root_object(&self, path: &str) -> String {
        match path {
            "/" => format!("/{}", self.config().text("DefaultRootObject")),
            _ => path.into(),
        }
    }

    pub fn behavior(&self, world: &World, path: &str) -> Behavior<'_> {
        let path = normalized(&self.with_root_object(path));
        let takes_path = |behavior: &&Xml| {
            let pattern = behavior.get("PathPattern");
            pattern
                .is_none_or(|pattern| matches(decode(&pattern.text).trim_start_matches('/'), &path))
        };
        let config = distribution::behaviors(self.config())
            .find(takes_path)
            .unwrap_or(self.config());
        let policy = |kind, field| {
            let policy = world
                .cloudfront
                .at_edge(kind, &self.account, config.text(field))?;
            policy.live_config().cloned()
        };
        Behavior {
            config,
            cache_policy: policy(&CACHE_POLICY, "CachePolicyId"),
            origin_request_policy: policy(&ORIGIN_REQUEST_POLICY, "OriginRequestPolicyId"),
            response_headers_policy: policy(&RESPONSE_HEADERS_POLICY, "ResponseHeadersPolicyId"),
        }
    }

    /// The origin or origin group with this id.
    pub fn origin(&self, id: &str) -> Option<&Xml> {
        let mut all = self
            .config()
            .items("Origins")
            .iter()
            .chain(self.config().items("OriginGroups"));
        all.find(|origin| origin.text("Id") == id)
    }

    fn of(distribution: &Object) -> Result<Self, Failure> {
        Ok(Self {
            account: distribution.account.clone(),
            distribution_id: distribution.id.clone(),
            distribution_arn: distribution.arn.clone(),
            domain_name: distribution.assigned.text("DomainName").into(),
            cache_owner: distribution.arn.clone(),
            version: Arc::clone(deployed(distribution)?),
        })
    }

    fn of_tenant(world: &World, tenant: &Object, settings: &Xml) -> Result<Self, Failure> {
        let template = world.cloudfront.at_edge(
            &DISTRIBUTION,
            &tenant.account,
            settings.text("DistributionId"),
        );
        let site = Self::of(
            template.ok_or_else(|| Failure::refused("The tenant's distribution is gone."))?,
        )?;
        let mut config = site.config().clone();
        for (definition, value) in tenancy::parameters(site.config(), settings) {
            let placeholder = format!("{{{{{}}}}}", definition.text("Name"));
            for field in config
                .items_mut("Origins")
                .iter_mut()
                .flat_map(|origin| &mut origin.children)
            {
                field.text = field.text.replace(&placeholder, value.unwrap_or_default());
            }
        }
        if let Some(geo) = settings.get("Customizations/GeoRestrictions") {
            let locations = Xml::counted(
                "GeoRestriction",
                geo.all("Locations/*").into_iter().cloned(),
            );
            config.put(
                Xml::new("Restrictions").with(locations.with_all(geo.pick("RestrictionType"))),
            );
        }
        let version = Arc::new(Version {
            config,
            ..Version::default()
        });
        Ok(Self {
            cache_owner: tenant.arn.clone(),
            version,
            ..site
        })
    }
}

impl Behavior<'_> {
    pub fn pattern(&self) -> &str {
        self.config
            .get("PathPattern")
            .map_or("default", |pattern| &pattern.text)
    }

    pub fn function(&self, stage: Stage) -> Option<&Xml> {
        self.association("FunctionAssociations", stage)
    }

    pub fn lambda(&self, stage: Stage) -> Option<&Xml> {
        self.association("LambdaFunctionAssociations", stage)
    }

    /// The least, the usual and the most seconds that an object is cached.
    pub fn ttls(&self) -> [i64; 3] {
        let holder = self.cache_policy.as_ref().unwrap_or(self.config);
        let varies_on_all = self
            .config
            .item_texts("ForwardedValues/Headers")
            .contains(&"*");
        ["MinTTL", "DefaultTTL", "MaxTTL"].map(|name| {
            holder
                .number(name)
                .filter(|_| !varies_on_all)
                .unwrap_or_default()
        })
    }

    pub fn caches(&self, method: &http::Method) -> bool {
        self.ttls()[2] > 0
            && self
                .config
                .item_texts("AllowedMethods/CachedMethods")
                .contains(&method.as_str())
    }

    fn association(&self, list: &str, stage: Stage) -> Option<&Xml> {
        self.config
            .items(list)
            .iter()
            .find(|association| association.text("EventType") == stage.name())
    }
}

/// A path as patterns see it: decoded, with no dot segments and no leading or repeated slash.
fn normalized(path: &str) -> String {
    let path = decode(path);
    let mut segments = Vec::new();
    for segment in path.split('/') {
        match segment {
            "" | "." => {}
            ".." => drop(segments.pop()),
            _ => segments.push(segment),
        }
    }
    segments.extend(path.ends_with('/').then_some(""));
    segments.join("/")
}

fn deployed(holder: &Object) -> Result<&Arc<Version>, Failure> {
    match &holder.rollout.live {
        Some(live) if live.config.flag("Enabled") => Ok(live),
        Some(_) => Err(Failure::refused("The distribution is disabled.")),
        None => Err(Failure::refused(
            "The distribution's first deployment has not finished.",
        )),
    }
}

/// The staging distribution, if a continuous deployment policy sends this request to it.
fn staging<'w>(
    world: &'w World,
    primary: &Object,
    config: &Xml,
    request: &Request,
) -> Option<&'w Object> {
    let state = &world.cloudfront;
    let policy = state
        .at_edge(&DEPLOYMENT_POLICY, &primary.account, config.text(POLICY_ID))?
        .live_config()?;
    let traffic = policy
        .get("TrafficConfig")
        .filter(|_| policy.flag("Enabled"))?;
    let is_chosen = match traffic.text("Type") {
        "SingleHeader" => {
            request.header(traffic.text("SingleHeaderConfig/Header"))
                == Some(traffic.text("SingleHeaderConfig/Value"))
        }
        _ => {
            let mut hasher = DefaultHasher::new();
            (world.seed, world.edge.weighed).hash(&mut hasher);
            (hasher.finish() as f64 / u64::MAX as f64)
                < traffic.text("SingleWeightConfig/Weight").parse().ok()?
        }
    };
    let mut all = state.owned(&DISTRIBUTION, &primary.account);
    all.find(|staging| is_chosen && staging.has("DomainName", policy.text(STAGING_NAME)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn patterns_match_normalized_paths() {
        for (pattern, path, expected) in [
            ("*.jpg", "/a/b.jpg", true),
            ("*.jpg", "/a/b.JPG", false),
            ("a??.txt", "/abc.txt", true),
            ("a??.txt", "/ab.txt", false),
            ("api/*", "/api/", true),
            ("api/*", "/api", false),
            ("api/*", "//x/../%61pi/v1", true),
            ("*", "/", true),
            ("*a*a*a*a*a*a*b", &format!("/{}", "a".repeat(4000)), false),
        ] {
            assert_eq!(
                matches(pattern, &normalized(path)),
                expected,
                "{pattern} {path}"
            );
        }
    }
}
