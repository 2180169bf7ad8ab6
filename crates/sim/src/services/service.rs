//! What a service declares. The gate does the rest for all of them.

use std::sync::{Arc, LazyLock};
use std::time::Duration;

use futures_util::future::BoxFuture;
use serde_json::Value;

use super::{Dump, Need, Shared, World};
use crate::api::{Caller, Request};
use crate::error::{ApiError, ApiResult};
use crate::protocol::{Dialect, Input, Model, Output};
use crate::rates::Rate;
use crate::settings::{Setting, Settings};

pub trait Service: Send + Sync {
    /// Its name in signatures, the call log and IAM actions. Two services may share one.
    fn name(&self) -> &'static str;

    /// The operations that are simulated. Any other is refused by name.
    fn operations(&self) -> Vec<Operation>;

    /// Its rows of the table behind `--set`.
    fn settings(&self) -> &'static [&'static Setting] {
        &[]
    }

    /// Where its errors depart from what is usual in its protocol.
    fn dialect(&self, usual: Dialect) -> Dialect {
        usual
    }

    /// The errors that it gives for a while, for faults to inject.
    fn passing_errors(&self) -> &'static [Passing] {
        &[]
    }

    /// Adds the objects that clients made, for `/_sim/state` and the tagging API.
    fn dump(&self, _: &World, _: &mut Dump) {}

    /// Completes whatever is due by `world.now`. Runs each time the world is locked.
    fn settle(&self, _: &mut World) {}

    /// The path that its routes are matched against.
    fn path(&self, request: &Request) -> String {
        request.path.clone()
    }

    /// The rate limit that a call counts against.
    fn rate(&self, _: &Settings, _: &Operation, _: &Caller) -> Option<Rate> {
        None
    }

    fn check_size(&self, operation: &str, size: usize) -> ApiResult<()> {
        smaller_than(8 << 20, "RequestEntityTooLargeException", operation, size)
    }

    /// The permissions that a call takes. `usual` is the operation's action on the ARN that it names.
    fn needs(&self, _: &World, _: &Input, usual: Need) -> Vec<Need> {
        vec![usual]
    }

    /// The checks that all of its operations share.
    fn check(&self, _: &World, _: &Input) -> ApiResult<()> {
        Ok(())
    }

    /// Whether `read_lag` applies to it. A `stale` fault applies to every service.
    fn reads_lag(&self) -> bool {
        false
    }

    /// Whether its reads show what this other service writes.
    fn shows_writes_of(&self, name: &str) -> bool {
        name == self.name()
    }

    /// For a write that must not overlap another on its object.
    fn exclusive(&self, _: &World, _: &Input) -> Option<Exclusive> {
        None
    }

    /// Work with users' code that a call leaves behind, and that its reply waits for.
    fn afterwards(&self, _: &Arc<Shared>, _: &Operation) -> Option<BoxFuture<'static, ()>> {
        None
    }
}

/// A service with its model.
pub struct Registered {
    service: &'static dyn Service,
    pub model: LazyLock<Model>,
    pub operations: Vec<Operation>,
}

#[derive(Clone, Copy)]
pub struct Operation {
    pub name: &'static str,
    /// Whether it can change anything.
    pub write: bool,
    pub handler: Handler,
}

#[derive(Clone, Copy)]
pub enum Handler {
    /// Runs with the world locked, so it takes effect at one instant.
    Fields(fn(&mut World, &Input) -> ApiResult<Value>),
    /// Likewise, for a reply with a payload, a document or a status of its own.
    Whole(fn(&mut World, &Input) -> ApiResult<Output>),
    /// Runs users' code, so it takes the lock only while it needs it.
    Unlocked(fn(Arc<Shared>, Input) -> BoxFuture<'static, ApiResult<Output>>),
}

#[derive(serde::Serialize)]
pub struct Passing {
    pub name: &'static str,
    /// The calls that can meet it.
    pub operations: &'static [&'static str],
    /// Its status and code.
    pub error: (u16, &'static str),
    pub message: &'static str,
}

pub struct Exclusive {
    /// Or several, with spaces between them.
    pub arn: String,
    /// In real time.
    pub duration: Duration,
    pub refusal: ApiError,
}

pub const fn read(
    name: &'static str,
    handler: fn(&mut World, &Input) -> ApiResult<Value>,
) -> Operation {
    Operation::read(name, Handler::Fields(handler))
}

pub const fn write(
    name: &'static str,
    handler: fn(&mut World, &Input) -> ApiResult<Value>,
) -> Operation {
    Operation::write(name, Handler::Fields(handler))
}

pub fn smaller_than(limit: usize, code: &'static str, name: &str, size: usize) -> ApiResult<()> {
    if size < limit {
        return Ok(());
    }
    let message = format!("Request must be smaller than {limit} bytes for the {name} operation");
    Err(ApiError::new(413, code, message))
}

impl Operation {
    pub const fn read(name: &'static str, handler: Handler) -> Self {
        Self {
            name,
            write: false,
            handler,
        }
    }

    pub const fn write(name: &'static str, handler: Handler) -> Self {
        Self {
            write: true,
            ..Self::read(name, handler)
        }
    }
}

impl Registered {
    pub(super) fn new(service: &'static dyn Service, model: fn() -> Model) -> Self {
        Self {
            service,
            model: LazyLock::new(model),
            operations: service.operations(),
        }
    }

    pub fn own_dialect(&self) -> Dialect {
        self.dialect(Dialect::of(self.model.protocol))
    }

    pub fn operation(&self, name: &str) -> Option<&Operation> {
        self.operations.iter().find(|it| it.name == name)
    }
}

impl std::ops::Deref for Registered {
    type Target = dyn Service;

    fn deref(&self) -> &Self::Target {
        self.service
    }
}
