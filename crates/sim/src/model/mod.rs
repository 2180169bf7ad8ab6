//! Services that are driven by AWS's API model: it routes a request, and checks every field's
//! name, type and limits, before a handler sees it. Handlers take and give JSON in any protocol.
//!
//! The tables in `models/` are written by `tests/clients/request_shapes.py`.

mod check;
mod input;
mod query;
mod rest;

use std::collections::BTreeMap;
use std::sync::{LazyLock, OnceLock};

use serde::Deserialize;
use serde_json::{Value, json};

pub use input::{Input, Paging};

use crate::api::{Handler, Operation, Reply, Request, Service};
use crate::error::{ApiError, ApiResult};
use crate::world::World;

const MAX_VALUES: usize = 100_000;

pub type Action = fn(&mut World, &Input) -> ApiResult<Value>;

pub struct Api {
    pub service: Service,
    pub protocol: Protocol,
    pub model: LazyLock<Model>,
    /// The operations that are simulated, in a list for each module.
    pub operations: &'static [&'static [Operation]],
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Protocol {
    RestJson,
    Json,
    Query { namespace: &'static str },
}

#[derive(Deserialize)]
pub struct Model {
    operations: BTreeMap<String, Route>,
    shapes: BTreeMap<String, Shape>,
}

pub const fn read(name: &'static str, action: Action) -> Operation {
    Operation {
        name,
        write: false,
        handler: Handler::Modelled(action),
    }
}

pub const fn write(name: &'static str, action: Action) -> Operation {
    Operation {
        write: true,
        ..read(name, action)
    }
}

impl Api {
    pub fn route(&self, request: &Request) -> ApiResult<Operation> {
        let name = match self.protocol {
            Protocol::RestJson => rest::operation_name(&self.model, request).map(str::to_owned),
            Protocol::Json => (request.header("x-amz-target"))
                .and_then(|target| target.rsplit('.').next().map(str::to_owned)),
            Protocol::Query { .. } => query::operation_name(request),
        };
        let name = name.unwrap_or_else(|| format!("{} {}", request.method, request.path));
        let mut operations = self.operations.iter().copied().flatten();
        let found = operations.find(|operation| operation.name == name);
        found
            .copied()
            .ok_or_else(|| ApiError::not_simulated(&format!("{}:{name}", self.service.name())))
    }

    pub fn decode(&self, operation: &str, request: &Request) -> ApiResult<Input> {
        let route = self.model.operations.get(operation);
        let (route, shape) = route
            .and_then(|route| Some((route, self.model.shapes.get(route.input.as_ref()?)?)))
            .ok_or_else(|| ApiError::not_simulated(operation))?;
        let fields = match self.protocol {
            Protocol::RestJson => rest::fields(&self.model, route, shape, request)?,
            Protocol::Json => json_object(&request.body)?,
            Protocol::Query { .. } => query::fields(&self.model, shape, request)?,
        };
        check::request(self, operation, shape, &fields)?;
        Ok(Input::new(request, fields))
    }

    /// A null field is left out, as AWS leaves it out.
    pub fn encode(&self, operation: &str, request: &Request, mut output: Value) -> Reply {
        drop_nulls(&mut output);
        if output.is_null() {
            output = json!({});
        }
        match self.protocol {
            Protocol::RestJson => match self.model.operations.get(operation) {
                Some(Route { status: 204, .. }) => Reply::new(204),
                route => Reply::json(route.map_or(200, |route| route.status), &output),
            },
            Protocol::Json => {
                Reply::new(200).body("application/x-amz-json-1.1", output.to_string())
            }
            Protocol::Query { namespace } => query::reply(operation, namespace, request, &output),
        }
    }
}

impl Model {
    pub fn parse(table: &str) -> Self {
        serde_json::from_str(table).expect("a test reads each table that is built in")
    }

    fn shape(&self, name: &str) -> &Shape {
        &self.shapes[name]
    }
}

pub fn drop_nulls(value: &mut Value) {
    match value {
        Value::Object(fields) => {
            fields.retain(|_, field| !field.is_null());
            fields.values_mut().for_each(drop_nulls);
        }
        Value::Array(items) => items.iter_mut().for_each(drop_nulls),
        _ => {}
    }
}

/// Sets each field of `changes` on the object `target`; a null removes the field.
pub fn merge(target: &mut Value, changes: Value) {
    if let (Value::Object(target), Value::Object(changes)) = (target, changes) {
        target.extend(changes);
        target.retain(|_, field| !field.is_null());
    }
}

/// The strings of a JSON list, or the one string that stands in for a list.
pub fn strings(value: &Value) -> impl Iterator<Item = &str> {
    one_or_many(value).iter().filter_map(Value::as_str)
}

pub fn one_or_many(value: &Value) -> &[Value] {
    match value {
        Value::Array(items) => items,
        Value::Null => &[],
        one => std::slice::from_ref(one),
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Route {
    method: String,
    path: String,
    status: u16,
    input: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Shape {
    #[serde(rename = "type")]
    kind: Kind,
    members: BTreeMap<String, Member>,
    required: Vec<String>,
    /// The shapes of a list's items, and of a map's keys and values.
    member: String,
    key: String,
    value: String,
    min: Option<f64>,
    max: Option<f64>,
    #[serde(rename = "enum")]
    choices: Vec<String>,
    pattern: Option<String>,
    sensitive: bool,
    #[serde(skip)]
    regex: OnceLock<Option<regex_lite::Regex>>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Kind {
    #[default]
    Structure,
    List,
    Map,
    String,
    Blob,
    Boolean,
    #[serde(alias = "long")]
    Integer,
    #[serde(alias = "float", alias = "timestamp")]
    Double,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Member {
    shape: String,
    location: Option<String>,
    location_name: Option<String>,
}

impl Shape {
    fn regex(&self) -> Option<&regex_lite::Regex> {
        let pattern = self.pattern.as_ref()?;
        let compile = || regex_lite::Regex::new(&format!("^(?:{pattern})$")).ok();
        self.regex.get_or_init(compile).as_ref()
    }

    /// A value that came as text. What does not parse stays text, for the check to refuse.
    fn scalar(&self, text: &str) -> Value {
        let typed = matches!(self.kind, Kind::Boolean | Kind::Integer | Kind::Double);
        (typed.then(|| serde_json::from_str(text).ok()).flatten()).unwrap_or_else(|| text.into())
    }
}

/// The parser refuses deep nesting, and its errors give a position, never the text.
fn json_object(body: &[u8]) -> ApiResult<Value> {
    if body.is_empty() {
        return Ok(json!({}));
    }
    // A parsed value takes many times the room of its text.
    if body.iter().filter(|&&byte| byte == b',').count() > MAX_VALUES {
        return Err(malformed("The request body has too many values."));
    }
    match serde_json::from_slice(body) {
        Ok(mut object @ Value::Object(_)) => {
            drop_nulls(&mut object);
            Ok(object)
        }
        Ok(_) => Err(malformed("The request body is not a JSON object.")),
        Err(error) => Err(malformed(format!("The request body is not JSON: {error}"))),
    }
}

fn malformed(message: impl Into<String>) -> ApiError {
    ApiError::new(400, "SerializationException", message)
}

fn unknown_field(name: &str) -> ApiError {
    ApiError::not_simulated(&format!("the request field {name}"))
}

#[cfg(test)]
mod tests {
    use crate::{iam, lambda, logs, scheduler, ssm, sts, tagging};

    #[test]
    fn each_table_has_its_operations_and_usable_patterns() {
        let apis = [
            &iam::API,
            &lambda::API,
            &logs::API,
            &scheduler::API,
            &ssm::API,
            &sts::API,
            &tagging::API,
        ];
        for api in apis {
            for operation in api.operations.iter().copied().flatten() {
                let route = api.model.operations.get(operation.name);
                assert!(
                    route.is_some_and(|route| route.input.is_some()),
                    "{}",
                    operation.name
                );
            }
            for (name, shape) in &api.model.shapes {
                assert_eq!(shape.pattern.is_some(), shape.regex().is_some(), "{name}");
            }
        }
    }
}
