//! From a request to the operation that it names.

use std::sync::Arc;

use futures_util::future::BoxFuture;

use super::distribution::DISTRIBUTION;
use super::kind::{KINDS, Kind};
use super::object::Object;
use super::xml::Xml;
use super::{resource_policy, tags};
use crate::api::{Handler, Operation, Reply, Request};
use crate::error::{ApiError, ApiResult};
use crate::world::{Shared, World};

pub const API_VERSION: &str = "2020-05-31";
const MAX_BODY: usize = 2 << 20;

pub struct Route {
    name: &'static str,
    /// The method and the path, in which `*` is any segment, then any query that tells it apart.
    pattern: &'static str,
    status: Option<u16>,
    action: Action,
}

/// A request that has found its route.
pub struct Call<'a> {
    pub request: &'a Request,
    pub kind: &'static Kind,
    route: &'static Route,
    /// What the pattern's `*`s stand for.
    ids: Vec<String>,
}

type Locked = fn(&mut World, &Call) -> ApiResult<Reply>;
type Unlocked = fn(Arc<Shared>, Request) -> BoxFuture<'static, ApiResult<Reply>>;

pub const fn route(name: &'static str, pattern: &'static str, action: Locked) -> Route {
    Route::new(name, pattern, Action::Locked(action))
}

/// An operation that runs users' code.
pub const fn unlocked(name: &'static str, pattern: &'static str, action: Unlocked) -> Route {
    Route::new(name, pattern, Action::Unlocked(action))
}

pub fn operation(request: &Request) -> ApiResult<Operation> {
    let route = Call::new(request)?.route;
    let reads = ["Get", "List", "Describe", "Test", "Verify"];
    Ok(Operation {
        name: route.name,
        write: !reads.iter().any(|verb| route.name.starts_with(verb)),
        handler: match route.action {
            Action::Locked(_) => Handler::Locked(run_locked),
            Action::Unlocked(action) => Handler::Unlocked(action),
        },
    })
}

impl Route {
    /// For a success status other than the usual one of its verb.
    pub const fn answers(mut self, status: u16) -> Self {
        self.status = Some(status);
        self
    }

    const fn new(name: &'static str, pattern: &'static str, action: Action) -> Self {
        Self {
            name,
            pattern,
            status: None,
            action,
        }
    }

    fn matches(&self, request: &Request, segments: &[String]) -> Option<Vec<String>> {
        let target = self
            .pattern
            .strip_prefix(request.method.as_str())?
            .strip_prefix(' ')?;
        let (path, query) = target.split_once('?').unwrap_or((target, ""));
        let (key, value) = query.split_once('=').unwrap_or((query, ""));
        let pairs = || path.split('/').zip(segments);
        let fits = path.split('/').count() == segments.len()
            && pairs().all(|(wanted, given)| wanted == "*" || wanted == given)
            && (query.is_empty() || request.param(key).as_deref() == Some(value));
        fits.then(|| {
            pairs()
                .filter(|(wanted, _)| *wanted == "*")
                .map(|(_, id)| id.clone())
                .collect()
        })
    }
}

impl<'a> Call<'a> {
    pub fn new(request: &'a Request) -> ApiResult<Self> {
        let unknown = || ApiError::not_simulated(&format!("{} {}", request.method, request.path));
        let segments = request.segments();
        let versioned = segments
            .split_first()
            .filter(|(version, _)| *version == API_VERSION);
        let (_, segments) = versioned.ok_or_else(unknown)?;
        let of_kinds = KINDS.iter().map(|kind| (*kind, kind.routes));
        let mut tables = of_kinds.chain([(&DISTRIBUTION, OTHER_ROUTES)]);
        let found = tables.find_map(|(kind, routes)| {
            routes.iter().find_map(|route| {
                let ids = route.matches(request, segments)?;
                Some(Self {
                    request,
                    kind,
                    route,
                    ids,
                })
            })
        });
        found.ok_or_else(unknown)
    }

    pub fn name(&self) -> &'static str {
        self.route.name
    }

    pub fn account(&self) -> &str {
        &self.request.caller.account
    }

    /// The first id in the path.
    pub fn id(&self) -> &str {
        self.ids.first().map_or("", String::as_str)
    }

    pub fn last_id(&self) -> &str {
        self.ids.last().map_or("", String::as_str)
    }

    pub fn body(&self) -> ApiResult<Xml> {
        match self.request.body.len() {
            0 => Err(ApiError::new(
                400,
                "MissingBody",
                "This operation requires a body. Ensure that the body is present and the Content-Type header is set.",
            )),
            1..=MAX_BODY => Xml::parse(&self.request.body).map_err(|reason| {
                ApiError::new(
                    400,
                    "MalformedInput",
                    format!("Could not parse the XML: {reason}"),
                )
            }),
            _ => {
                let message = format!("The request must be smaller than {MAX_BODY} bytes.");
                Err(ApiError::new(413, "RequestEntityTooLarge", message))
            }
        }
    }

    /// A parameter that is not empty. Older operations take it in the query, newer ones in the body.
    pub fn parameter(&self, path: &str) -> ApiResult<Option<String>> {
        let value = match self.request.param(path) {
            None if !self.request.body.is_empty() => Some(self.body()?.text(path).to_owned()),
            value => value,
        };
        Ok(value.filter(|value| !value.is_empty()))
    }

    pub fn required(&self, path: &str) -> ApiResult<String> {
        let missing = || super::shape::invalid(format!("The parameter {path} is required."));
        self.parameter(path)?.ok_or_else(missing)
    }

    /// The object that the path names.
    pub fn object<'w>(&self, world: &'w World) -> ApiResult<&'w Object> {
        self.find(world, self.kind, self.id())
    }

    pub fn find<'w>(
        &self,
        world: &'w World,
        kind: &'static Kind,
        identifier: &str,
    ) -> ApiResult<&'w Object> {
        let found = world.cloudfront.find(kind, self.account(), identifier);
        found.ok_or_else(|| kind.missing())
    }

    /// The caller's object with this ARN, whatever its kind.
    pub fn by_arn<'w>(&self, world: &'w World, arn: &str) -> Option<&'w Object> {
        world
            .cloudfront
            .objects
            .get(arn)
            .filter(|object| object.account == self.account())
    }

    /// A copy of the object that the path names, provided that `If-Match` holds its ETag.
    pub fn matched(&self, world: &World) -> ApiResult<Object> {
        let object = self.object(world)?;
        check_etag(self.request.header("if-match"), &object.etag)?;
        Ok(object.clone())
    }

    pub fn reply(&self, body: &Xml) -> Reply {
        Reply::xml(self.status(), &body.document())
    }

    pub fn empty_reply(&self) -> Reply {
        Reply::new(self.status())
    }

    /// The whole object, with its ETag.
    pub fn show(&self, world: &World, object: &Object) -> Reply {
        self.reply(&object.show(world, object.kind.view))
            .header("etag", &object.etag)
    }

    /// The root element of a reply that has no single payload.
    pub fn result(&self) -> Xml {
        Xml::new(&format!("{}Result", self.route.name))
    }

    /// The URL of what this call made.
    pub fn location(&self, id: &str) -> String {
        format!(
            "https://cloudfront.amazonaws.com{}/{id}",
            self.request.path.trim_end_matches('/')
        )
    }

    fn status(&self) -> u16 {
        self.route.status.unwrap_or(match self.route.name {
            name if name.starts_with("Create") => 201,
            name if name.starts_with("Delete") => 204,
            _ => 200,
        })
    }
}

pub fn check_etag(given: Option<&str>, etag: &str) -> ApiResult<()> {
    let is_etag = |text: &&str| {
        text.starts_with('E') && text.bytes().all(|byte| byte.is_ascii_alphanumeric())
    };
    match given.filter(is_etag) {
        Some(given) if given == etag => Ok(()),
        Some(_) => Err(ApiError::new(
            412,
            "PreconditionFailed",
            "The request failed because it didn't meet the preconditions in one or more request-header fields.",
        )),
        None => Err(ApiError::new(
            400,
            "InvalidIfMatchVersion",
            "The If-Match version is missing or not valid for the resource.",
        )),
    }
}

pub fn not_simulated(_: &mut World, call: &Call) -> ApiResult<Reply> {
    Err(ApiError::not_simulated(call.name()))
}

enum Action {
    Locked(Locked),
    Unlocked(Unlocked),
}

/// The operations that belong to no one kind.
static OTHER_ROUTES: &[Route] = &[
    route("ListTagsForResource", "GET tagging", tags::list),
    route("TagResource", "POST tagging?Operation=Tag", tags::add).answers(204),
    route(
        "UntagResource",
        "POST tagging?Operation=Untag",
        tags::remove,
    )
    .answers(204),
    route(
        "PutResourcePolicy",
        "POST put-resource-policy",
        resource_policy::put,
    ),
    route(
        "GetResourcePolicy",
        "POST get-resource-policy",
        resource_policy::get,
    ),
    route(
        "DeleteResourcePolicy",
        "POST delete-resource-policy",
        resource_policy::delete,
    )
    .answers(200),
    route(
        "CreateStreamingDistributionWithTags",
        "POST streaming-distribution?WithTags",
        not_simulated,
    ),
    route(
        "CreateStreamingDistribution",
        "POST streaming-distribution",
        not_simulated,
    ),
    route(
        "ListStreamingDistributions",
        "GET streaming-distribution",
        not_simulated,
    ),
    route(
        "GetStreamingDistribution",
        "GET streaming-distribution/*",
        not_simulated,
    ),
    route(
        "GetStreamingDistributionConfig",
        "GET streaming-distribution/*/config",
        not_simulated,
    ),
    route(
        "UpdateStreamingDistribution",
        "PUT streaming-distribution/*/config",
        not_simulated,
    ),
    route(
        "DeleteStreamingDistribution",
        "DELETE streaming-distribution/*",
        not_simulated,
    ),
    route(
        "VerifyDnsConfiguration",
        "POST verify-dns-configuration",
        not_simulated,
    ),
];

/// A handler cannot carry its route along, so it looks it up again.
fn run_locked(world: &mut World, request: &Request) -> ApiResult<Reply> {
    let call = Call::new(request)?;
    match call.route.action {
        Action::Locked(action) => action(world, &call),
        Action::Unlocked(_) => not_simulated(world, &call),
    }
}
