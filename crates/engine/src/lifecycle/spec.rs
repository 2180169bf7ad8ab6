//! What a type is besides its attributes.

use std::time::Duration;

use tfplugin::check::parses;
use tfplugin::{Attribute, Body, Schema, Type, TypeSystem, Value};

use crate::spelling;

pub const REGION: &str = "region";
const TIMEOUTS: &str = "timeouts";

#[derive(Clone, Copy)]
pub struct Spec {
    pub name: &'static str,
    pub(super) system: TypeSystem,
    pub(super) version: i64,
    pub(super) is_regional: bool,
    pub(super) identity: &'static [&'static str],
    pub(super) optional_identity: &'static [&'static str],
    pub(super) identity_version: i64,
    pub(super) is_movable: bool,
    pub(super) address: Option<Address>,
    pub(super) shuns_default_tags: fn(&Value) -> bool,
    timeouts: &'static [Phase],
    minutes: u64,
}

/// An argument that names the object's parent, and may say which account and region that is in.
#[derive(Clone, Copy)]
pub struct Address {
    pub argument: &'static str,
    pub place: for<'a> fn(&'a str) -> Place<'a>,
}

#[derive(Default)]
pub struct Place<'a> {
    pub account: Option<&'a str>,
    pub region: Option<&'a str>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Phase {
    Create,
    Read,
    Update,
    Delete,
    Invoke,
}

impl Spec {
    /// A type that the official provider builds on its older SDK. There `id` is optional.
    pub const fn legacy(name: &'static str) -> Self {
        Self {
            name,
            system: TypeSystem::Legacy,
            version: 0,
            is_regional: false,
            identity: &[],
            optional_identity: &[],
            identity_version: 0,
            is_movable: false,
            address: None,
            shuns_default_tags: |_| false,
            timeouts: &[],
            minutes: 10,
        }
    }

    /// A type whose plans core holds exactly to the configuration.
    pub const fn exact(name: &'static str) -> Self {
        Self {
            system: TypeSystem::Exact,
            ..Self::legacy(name)
        }
    }

    pub const fn version(self, version: i64) -> Self {
        Self { version, ..self }
    }

    /// Adds the argument `region`.
    pub const fn regional(self) -> Self {
        Self {
            is_regional: true,
            ..self
        }
    }

    /// The attributes that name an object. The account and region are added, unless an ARN alone names it.
    pub const fn identity(self, identity: &'static [&'static str]) -> Self {
        Self { identity, ..self }
    }

    pub const fn optional_identity(self, optional_identity: &'static [&'static str]) -> Self {
        Self {
            optional_identity,
            ..self
        }
    }

    pub const fn identity_version(self, identity_version: i64) -> Self {
        Self {
            identity_version,
            ..self
        }
    }

    /// For a type whose updates can change what names the object. Its identity follows.
    pub const fn movable(self) -> Self {
        Self {
            is_movable: true,
            ..self
        }
    }

    pub const fn addressed_by(self, address: Address) -> Self {
        Self {
            address: Some(address),
            ..self
        }
    }

    /// For a type whose objects can opt out of the provider's `default_tags`.
    pub const fn default_tags_unless(self, shuns_default_tags: fn(&Value) -> bool) -> Self {
        Self {
            shuns_default_tags,
            ..self
        }
    }

    /// Adds the block `timeouts`.
    pub const fn timeouts(self, timeouts: &'static [Phase]) -> Self {
        Self { timeouts, ..self }
    }

    /// The default timeout, where ten minutes is too short.
    pub const fn minutes(self, minutes: u64) -> Self {
        Self { minutes, ..self }
    }

    pub(super) fn schema(&self, mut body: Body) -> Schema {
        if self.is_regional {
            let doc = "The region. Defaults to the provider's.";
            body.add(Attribute::of::<String>(REGION, doc).optional());
        }
        if !self.timeouts.is_empty() {
            let limit = |phase: &Phase| {
                let limit =
                    Attribute::of::<String>(phase.name(), "A duration, such as `30s` or `1h30m`.");
                limit
                    .optional()
                    .check(parses(|text| spelling::duration(text).map(drop)))
            };
            let limits = Body::new("", self.timeouts.iter().map(limit));
            let doc = format!(
                "How long to wait. Each defaults to {} minutes.",
                self.minutes
            )
            .leak();
            body.add(
                Attribute::new(TIMEOUTS, doc, Type::Object(limits))
                    .block()
                    .local(),
            );
        }
        Schema::new(self.version, self.system, body)
    }

    /// As [`Self::schema`], for a type whose result tells which region it is in.
    pub(super) fn located_schema(&self, mut body: Body) -> Schema {
        if self.is_regional {
            let doc = "The region. Defaults to the provider's.";
            body.add(Attribute::of::<String>(REGION, doc).optional().computed());
        }
        self.schema(body)
    }

    pub(super) fn default_timeout(&self) -> Duration {
        Duration::from_mins(self.minutes)
    }
}

impl Phase {
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Create => "create",
            Self::Read => "read",
            Self::Update => "update",
            Self::Delete => "delete",
            Self::Invoke => "invoke",
        }
    }

    /// What the object's `timeouts` block allows for this phase.
    pub(super) fn timeout(self, object: &Value) -> Option<Duration> {
        spelling::duration(object.get(TIMEOUTS).get(self.name()).as_str()?).ok()
    }
}
