//! What sets one type of object apart. Everything else is shared, in `crud`.

use super::call::Route;
use super::object::Object;
use super::paging::{Listing, Paging};
use super::shape::Form;
use super::{
    distribution, field_encryption, function, key_value_store, network, origin_access, policies,
    realtime_log, signing_keys, tenancy,
};
use crate::api::Caller;
use crate::error::{ApiError, ApiResult};
use crate::ids::Ids;
use crate::protocol::Xml;
use crate::services::World;
use crate::settings::Setting;

pub static KINDS: &[&Kind] = &[
    &distribution::DISTRIBUTION,
    &distribution::staging::DEPLOYMENT_POLICY,
    &function::FUNCTION,
    &function::CONNECTION_FUNCTION,
    &key_value_store::KEY_VALUE_STORE,
    &policies::CACHE_POLICY,
    &policies::ORIGIN_REQUEST_POLICY,
    &policies::RESPONSE_HEADERS_POLICY,
    &origin_access::CONTROL,
    &origin_access::IDENTITY,
    &signing_keys::PUBLIC_KEY,
    &signing_keys::KEY_GROUP,
    &field_encryption::CONFIG,
    &field_encryption::PROFILE,
    &realtime_log::REALTIME_LOG_CONFIG,
    &network::VPC_ORIGIN,
    &network::ANYCAST_IP_LIST,
    &network::TRUST_STORE,
    &tenancy::CONNECTION_GROUP,
    &tenancy::TENANT,
];

pub struct Kind {
    /// The Terraform type, without `aws_`.
    pub name: &'static str,
    /// What messages call it.
    pub noun: &'static str,
    /// What precedes the id in its ARN.
    pub arn_type: &'static str,
    pub id: IdForm,
    pub routes: &'static [Route],
    pub shape: Form,
    /// The fields of its configuration that no two objects of an account share.
    pub unique: &'static [&'static str],
    /// The fields that a call may give in place of the id.
    pub also_known_by: &'static [&'static str],
    /// The paths, at any depth, at which other configurations name it, and by which of its fields.
    pub named_at: &'static [(&'static str, &'static str)],
    pub tagging: Tagging,
    pub quota: Quota,
    pub errors: Errors,
    pub deployment: Deployment,
    pub view: View,
    pub listing: Listing,
    /// The checks and rewrites that `shape` cannot express.
    pub rules: fn(&mut Write) -> ApiResult<()>,
    pub delete_rules: fn(&World, &Object) -> ApiResult<()>,
    /// The fields that CloudFront chooses, once, for a new object.
    pub assign: fn(&mut Ids, &Object) -> Vec<Xml>,
    /// A field of a view that is worked out when it is read.
    pub derive: fn(&World, &Object, &str) -> Option<Xml>,
    /// Runs once an object, known by its ARN, has been written or deleted.
    pub written: fn(&mut World, &str),
}

/// A create or an update that has yet to take effect.
pub struct Write<'a> {
    pub world: &'a mut World,
    pub caller: &'a Caller,
    pub config: &'a mut Xml,
    pub old: Option<&'a Object>,
}

#[derive(Clone, Copy)]
pub enum IdForm {
    /// A letter and 13 capitals or digits.
    Short(char),
    /// A prefix and 27 letters or digits.
    Long(&'static str),
    Uuid,
    Name,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Tagging {
    Tagged,
    Untagged,
}

#[derive(Clone, Copy)]
pub enum Quota {
    Fixed(usize),
    Set(&'static Setting),
}

pub struct Errors {
    /// With status 404.
    pub missing: &'static str,
    /// With status 409.
    pub exists: &'static str,
    /// With status 400.
    pub too_many: &'static str,
    pub in_use: (u16, &'static str),
    /// Where AWS's wording is known. `{name}` and `{count}` stand for the id and the number of users.
    pub in_use_message: Option<&'static str>,
    /// With status 400, for a configuration that names a missing one. Otherwise that is `missing`.
    pub dangling: Option<&'static str>,
    /// With status 400, once a hundred distributions use one.
    pub too_popular: Option<&'static str>,
}

/// When a write reaches the edge.
#[derive(Clone, Copy)]
pub enum Deployment {
    AtOnce,
    /// It has two stages, and only publishing deploys it.
    OnPublish,
    EachWrite(Progress),
    FirstWrite(Progress),
}

#[derive(Clone, Copy)]
pub struct Progress {
    pub duration: &'static Setting,
    pub busy: &'static str,
    pub done: &'static str,
}

/// An element's name, and the names of its fields separated by spaces.
#[derive(Clone, Copy)]
pub struct View(pub &'static str, pub &'static str);

impl Kind {
    /// What a row has unless it says otherwise.
    pub const PLAIN: Self = Self {
        name: "",
        noun: "",
        arn_type: "",
        id: IdForm::Uuid,
        routes: &[],
        shape: Form::of(""),
        unique: &["Name"],
        also_known_by: &[],
        named_at: &[],
        tagging: Tagging::Untagged,
        quota: Quota::Fixed(100),
        errors: Errors::ENTITY,
        deployment: Deployment::AtOnce,
        view: View("", ""),
        listing: Listing::new("", Paging::Counted, View("", "")),
        rules: |_| Ok(()),
        delete_rules: |_, _| Ok(()),
        assign: |_, _| Vec::new(),
        derive: |_, _, _| None,
        written: |_, _| {},
    };

    pub fn missing(&self) -> ApiError {
        let message = format!("The specified {} does not exist.", self.noun);
        ApiError::new(404, self.errors.missing, message)
    }

    pub fn dangling(&self) -> ApiError {
        match self.errors.dangling {
            Some(code) => ApiError::new(400, code, self.missing().message),
            None => self.missing(),
        }
    }
}

impl PartialEq for Kind {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Errors {
    /// The codes that CloudFront's newer types share.
    pub const ENTITY: Self = Self {
        missing: "EntityNotFound",
        exists: "EntityAlreadyExists",
        too_many: "EntityLimitExceeded",
        in_use: (409, "CannotDeleteEntityWhileInUse"),
        in_use_message: None,
        dangling: None,
        too_popular: None,
    };
}

impl IdForm {
    pub fn make(self, ids: &mut Ids, config: &Xml) -> String {
        match self {
            Self::Short(letter) => format!("{letter}{}", ids.upper(13)),
            Self::Long(prefix) => format!("{prefix}{}", ids.lower(27)),
            Self::Uuid => ids.uuid(),
            Self::Name => config.text("Name").into(),
        }
    }
}

impl Write<'_> {
    /// Whether this is an update that changes the element at `path`.
    pub fn changes(&self, path: &str) -> bool {
        self.old
            .is_some_and(|old| old.config().get(path) != self.config.get(path))
    }

    pub fn forbid_change(&self, path: &str) -> ApiResult<()> {
        match self.changes(path) {
            true => Err(illegal_update(format!(
                "You cannot update the value of {path}."
            ))),
            false => Ok(()),
        }
    }

    /// The caller's object that `element` names, if it is at one of the kind's `named_at` paths.
    pub fn named(&self, kind: &'static Kind, element: &Xml) -> ApiResult<&Object> {
        let place = kind
            .named_at
            .iter()
            .find(|(path, _)| path.rsplit('/').next() == Some(&element.name));
        let mut candidates = self.world.cloudfront.visible(kind, &self.caller.account);
        let found =
            place.and_then(|(_, key)| candidates.find(|object| object.has(key, &element.text)));
        found.ok_or_else(|| kind.dangling())
    }

    /// Like `named`, for an element that the configuration may lack or leave empty.
    pub fn named_at(&self, kind: &'static Kind, path: &str) -> ApiResult<Option<&Object>> {
        let element = self
            .config
            .get(path)
            .filter(|element| !element.text.is_empty());
        element.map(|element| self.named(kind, element)).transpose()
    }
}

pub fn illegal_update(message: impl Into<String>) -> ApiError {
    ApiError::new(400, "IllegalUpdate", message)
}
