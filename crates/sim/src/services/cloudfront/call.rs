//! A call, with the kind of object that it is about.

use serde_json::Value;

use super::distribution::DISTRIBUTION;
use super::kind::{KINDS, Kind};
use super::object::Object;
use super::shape::invalid;
use super::{function, resource_policy, tags};
use crate::error::{ApiError, ApiResult};
use crate::protocol::{Input, Output, Xml};
use crate::services::{Handler, Operation, World};

/// An operation's name, and what answers it.
pub type Route = (&'static str, fn(&mut World, &Call) -> ApiResult<Output>);

pub struct Call<'a> {
    pub input: &'a Input,
    pub kind: &'static Kind,
}

/// The operations that belong to no one kind.
static OTHER_ROUTES: &[Route] = &[
    ("ListTagsForResource", tags::list),
    ("TagResource", tags::add),
    ("UntagResource", tags::remove),
    ("PutResourcePolicy", resource_policy::put),
    ("GetResourcePolicy", resource_policy::get),
    ("DeleteResourcePolicy", resource_policy::delete),
];

pub fn operations() -> Vec<Operation> {
    let locked = routes().map(|(_, &(name, _))| Operation {
        name,
        write: !(["Get", "List", "Describe"].iter()).any(|verb| name.starts_with(verb)),
        handler: Handler::Whole(run),
    });
    locked.chain([function::TEST]).collect()
}

pub fn kind_of(operation: &str) -> &'static Kind {
    let route = routes().find(|(_, (name, _))| *name == operation);
    // TestFunction alone has no route.
    route.map_or(&function::FUNCTION, |(kind, _)| kind)
}

impl Call<'_> {
    pub fn account(&self) -> &str {
        &self.input.caller.account
    }

    /// The first id in the path.
    pub fn id(&self) -> &str {
        self.input.labels.first().map_or("", String::as_str)
    }

    pub fn body(&self) -> Xml {
        self.input.document.clone().unwrap_or_default()
    }

    /// A field that is not empty, as text.
    pub fn parameter(&self, path: &str) -> Option<String> {
        match self.input.fields.pointer(&format!("/{path}"))? {
            Value::String(text) => Some(text.clone()).filter(|text| !text.is_empty()),
            other => Some(other.to_string()),
        }
    }

    pub fn required(&self, path: &str) -> ApiResult<String> {
        (self.parameter(path)).ok_or_else(|| invalid(format!("The parameter {path} is required.")))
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
        check_etag(self.input.optional("IfMatch"), &object.etag)?;
        Ok(object.clone())
    }

    /// The root element of a reply that has no single payload.
    pub fn result(&self) -> Xml {
        Xml::new(&format!("{}Result", self.input.operation))
    }

    /// The URL of what this call made.
    pub fn location(&self, id: &str) -> String {
        let path = self.input.path.trim_end_matches('/');
        format!("https://cloudfront.amazonaws.com{path}/{id}")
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

fn routes() -> impl Iterator<Item = (&'static Kind, &'static Route)> {
    let tables = KINDS.iter().map(|kind| (*kind, kind.routes));
    (tables.chain([(&DISTRIBUTION, OTHER_ROUTES)]))
        .flat_map(|(kind, routes)| routes.iter().map(move |route| (kind, route)))
}

fn run(world: &mut World, input: &Input) -> ApiResult<Output> {
    let route = routes().find(|(_, (name, _))| *name == input.operation);
    let (kind, (_, action)) = route.ok_or_else(|| ApiError::not_simulated(input.operation))?;
    action(world, &Call { input, kind })
}
