//! AWS's four protocols, driven by its API models: bytes become a checked [`Input`], and an
//! [`Output`] becomes bytes. Fields are JSON, under the model's names, whatever the protocol.
//!
//! The tables in `models/` are written by `tests/clients/api_models.py`.

mod check;
mod chunked;
mod dialect;
mod input;
mod json;
mod model;
mod query;
mod rest;
mod rest_xml;
mod xml;

use bytes::Bytes;
use serde_json::{Value, json};

pub use dialect::{Dialect, Flaw, FlawKind, Reading};
pub use input::{Input, Paging};
pub use json::{drop_nulls, merge, one_or_many, strings};
pub use model::{Kind, Model, Protocol};
pub use xml::Xml;

use crate::api::{Reply, Request};

/// What an operation answers. Most give only fields, and so a plain [`Value`].
#[derive(Default, PartialEq)]
pub struct Output {
    pub fields: Value,
    /// The body, where the model has it as a blob.
    pub payload: Option<Bytes>,
    /// The body as an element, in place of the fields that belong in it.
    pub document: Option<Xml>,
    /// In place of the model's.
    pub status: Option<u16>,
}

impl Model {
    /// The operation that a request names, simulated or not. `path` stands in for the request's.
    pub fn operation_name(&self, request: &Request, path: &str) -> Option<String> {
        match self.protocol {
            Protocol::RestJson | Protocol::RestXml => rest::operation_name(self, request, path),
            Protocol::Json => Some(request.header("x-amz-target")?.rsplit('.').next()?.into()),
            Protocol::Query => query::form(request).remove("Action"),
        }
    }

    /// Whether a request bears this service's mark: its target, version or first path segment.
    pub fn recognises(&self, request: &Request) -> bool {
        match self.protocol {
            Protocol::RestJson | Protocol::RestXml => rest::recognises(self, request),
            Protocol::Json => (request.header("x-amz-target"))
                .is_some_and(|target| target.starts_with(&self.target)),
            Protocol::Query if request.path == "/" => {
                let form = query::form(request);
                form.get("Version") == Some(&self.version)
                    || (form.get("Action")).is_some_and(|name| self.operations.contains_key(name))
            }
            Protocol::Query => false,
        }
    }

    pub fn decode(
        &self,
        operation: &'static str,
        request: &Request,
        path: &str,
        reading: Reading,
    ) -> Result<Input, Flaw> {
        let route = &self.operations[operation];
        let shape = self.shape(route.input.as_deref().unwrap_or_default());
        let mut input = Input::new(operation, request);
        match self.protocol {
            Protocol::RestJson | Protocol::RestXml => {
                rest::read(self, route, request, path, reading, &mut input)?;
            }
            Protocol::Json => input.fields = json::object(&request.body)?,
            Protocol::Query => input.fields = query::fields(self, shape, request)?,
        }
        check::request(self, shape, &input, reading)?;
        Ok(input)
    }

    /// A null field is left out, as AWS leaves it out.
    pub fn encode(&self, operation: &str, request_id: &str, mut output: Output) -> Reply {
        drop_nulls(&mut output.fields);
        if output.fields.is_null() {
            output.fields = json!({});
        }
        match self.protocol {
            Protocol::RestJson | Protocol::RestXml => {
                rest::reply(self, &self.operations[operation], output)
            }
            Protocol::Json => Reply::new(200).body(json::CONTENT_TYPE, output.fields.to_string()),
            Protocol::Query => query::reply(self, operation, request_id, &output.fields),
        }
    }
}

impl Output {
    pub fn document(document: Xml) -> Self {
        Self {
            document: Some(document),
            ..Self::default()
        }
    }

    pub fn payload(payload: impl Into<Bytes>) -> Self {
        Self {
            payload: Some(payload.into()),
            ..Self::default()
        }
    }

    pub fn with(mut self, field: &str, value: impl serde::Serialize) -> Self {
        self.fields[field] = json!(value);
        self
    }

    pub fn status(mut self, status: u16) -> Self {
        self.status = Some(status);
        self
    }
}

impl From<Value> for Output {
    fn from(fields: Value) -> Self {
        Self {
            fields,
            ..Self::default()
        }
    }
}
