//! A service's routes and shapes, as its table in `models/` gives them.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use serde::Deserialize;
use serde_json::Value;

use crate::clock::Time;

#[derive(Deserialize)]
pub struct Model {
    pub protocol: Protocol,
    pub(super) version: String,
    /// What precedes the operation in `X-Amz-Target`.
    pub(super) target: String,
    pub(super) namespace: String,
    pub operations: BTreeMap<String, Route>,
    pub shapes: BTreeMap<String, Shape>,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Protocol {
    Json,
    Query,
    RestJson,
    RestXml,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Route {
    pub(super) method: String,
    pub(super) path: String,
    pub(super) status: u16,
    /// The required headers and query parameters, which tell apart operations on one path.
    pub(super) marks: Vec<String>,
    /// Only an operation that is simulated has its shapes.
    pub input: Option<String>,
    pub(super) output: Option<String>,
    /// The reply's root element, where that is not the name of its shape.
    pub(super) root: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Shape {
    #[serde(rename = "type")]
    pub kind: Kind,
    pub members: Vec<Member>,
    pub required: Vec<String>,
    /// The member that is the whole body.
    pub(super) payload: Option<String>,
    /// The shapes of a list's items, and of a map's keys and values.
    pub member: String,
    pub(super) key: String,
    pub(super) value: String,
    item: Option<String>,
    pub(super) min: Option<f64>,
    pub(super) max: Option<f64>,
    #[serde(rename = "enum")]
    pub(super) choices: Vec<String>,
    pub pattern: Option<String>,
    pub(super) sensitive: bool,
    timestamp_format: Option<String>,
    #[serde(skip)]
    regex: OnceLock<Option<regex_lite::Regex>>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    #[default]
    Structure,
    List,
    Map,
    String,
    Blob,
    Boolean,
    #[serde(alias = "long")]
    Integer,
    #[serde(alias = "float")]
    Double,
    Timestamp,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Member {
    pub name: String,
    pub shape: String,
    pub(super) location: Location,
    location_name: Option<String>,
    /// A list whose items stand in its place, with no element around them.
    pub(super) flattened: bool,
    pub(super) xml_attribute: bool,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Location {
    #[default]
    Body,
    Uri,
    Querystring,
    Header,
    /// A map, of the headers that start with the member's name on the wire.
    Headers,
    #[serde(rename = "statusCode")]
    Status,
}

impl Model {
    pub fn parse(table: &str) -> Self {
        serde_json::from_str(table).expect("a test reads each table that is built in")
    }

    pub fn shape(&self, name: &str) -> &Shape {
        &self.shapes[name]
    }
}

impl Shape {
    pub fn field(&self, name: &str) -> Option<&Member> {
        self.members.iter().find(|member| member.name == name)
    }

    /// The element around each of a list's items.
    pub fn item(&self) -> &str {
        self.item.as_deref().unwrap_or("member")
    }

    pub fn regex(&self) -> Option<&regex_lite::Regex> {
        let pattern = self.pattern.as_ref()?;
        let compile = || regex_lite::Regex::new(&format!("^(?:{pattern})$")).ok();
        self.regex.get_or_init(compile).as_ref()
    }

    pub(super) fn at(&self, location: Location) -> impl Iterator<Item = &Member> {
        (self.members.iter()).filter(move |member| member.location == location)
    }

    /// A value that came as text. What does not parse stays text, for the check to refuse.
    pub(super) fn scalar(&self, text: &str) -> Value {
        let parsed = match self.kind {
            Kind::Boolean => text.trim().to_lowercase().parse().ok().map(Value::Bool),
            Kind::Integer | Kind::Double => text.trim().parse().ok().map(Value::Number),
            _ => None,
        };
        parsed.unwrap_or_else(|| text.into())
    }

    /// A value as text. A time may be given as a [`Time`], or as the text to send.
    pub(super) fn text(&self, value: &Value, location: Location) -> String {
        match (value, value.as_f64().map(Time::from_epoch_seconds)) {
            (Value::String(text), _) => text.clone(),
            (_, Some(time)) if self.kind == Kind::Timestamp => {
                match location == Location::Header && self.timestamp_format.is_none() {
                    true => time.http_date(),
                    false => time.iso(),
                }
            }
            _ => value.to_string(),
        }
    }
}

impl Member {
    pub fn wire_name(&self) -> &str {
        self.location_name.as_ref().unwrap_or(&self.name)
    }
}
