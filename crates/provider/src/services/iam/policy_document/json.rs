//! A policy document as JSON: read from a user's text, merged, and written as Go would write it.

use engine::spelling;
use serde::Serialize;
use serde_json::Value;

use crate::services::prelude::BTreeMap;

/// An error completes the sentence "In the document, …".
type Parsed<T> = Result<T, String>;

#[derive(Default, Serialize)]
#[serde(rename_all = "PascalCase")]
pub struct Document {
    #[serde(skip_serializing_if = "String::is_empty")]
    pub version: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub id: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub statement: Vec<Statement>,
}

#[derive(Serialize)]
#[serde(rename_all = "PascalCase")]
pub struct Statement {
    #[serde(skip_serializing_if = "String::is_empty")]
    pub sid: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub effect: String,
    #[serde(skip_serializing_if = "Value::is_null")]
    pub action: Value,
    #[serde(skip_serializing_if = "Value::is_null")]
    pub not_action: Value,
    #[serde(skip_serializing_if = "Value::is_null")]
    pub resource: Value,
    #[serde(skip_serializing_if = "Value::is_null")]
    pub not_resource: Value,
    #[serde(skip_serializing_if = "Value::is_null")]
    pub principal: Value,
    #[serde(skip_serializing_if = "Value::is_null")]
    pub not_principal: Value,
    #[serde(skip_serializing_if = "Value::is_null")]
    pub condition: Value,
}

/// By type. A list stays a list, even with one entry.
#[derive(Default)]
pub struct Principals(BTreeMap<String, Value>);

/// Values by operator and key.
#[derive(Default)]
pub struct Conditions(BTreeMap<String, BTreeMap<String, Vec<String>>>);

impl Document {
    pub fn parse(text: &str) -> Parsed<Self> {
        let document: Value = serde_json::from_str(spelling::without_bom(text))
            .map_err(|error| format!("the JSON has a fault: {error}"))?;
        let statements = items(member(&document, "Statement")?).iter();
        Ok(Self {
            version: text_of(&document, "Version")?,
            id: text_of(&document, "Id")?,
            statement: statements.map(Statement::parse).collect::<Parsed<_>>()?,
        })
    }

    pub fn overridden_by(mut self, later: Self) -> Self {
        self.version = self.version.max(later.version);
        if !later.id.is_empty() {
            self.id = later.id;
        }
        for statement in later.statement {
            let is_namesake = |earlier: &&mut Statement| {
                !statement.sid.is_empty() && earlier.sid == statement.sid
            };
            match self.statement.iter_mut().find(is_namesake) {
                Some(earlier) => *earlier = statement,
                None => self.statement.push(statement),
            }
        }
        self
    }

    pub fn indented(&self) -> String {
        escaped_as_in_go(serde_json::to_string_pretty(self))
    }

    pub fn minified(&self) -> String {
        escaped_as_in_go(serde_json::to_string(self))
    }
}

impl Statement {
    fn parse(statement: &Value) -> Parsed<Self> {
        let member = |name| member(statement, name);
        Ok(Self {
            sid: text_of(statement, "Sid")?,
            effect: text_of(statement, "Effect")?,
            action: member("Action")?.clone(),
            not_action: member("NotAction")?.clone(),
            resource: member("Resource")?.clone(),
            not_resource: member("NotResource")?.clone(),
            principal: Principals::parse(member("Principal")?)?.into(),
            not_principal: Principals::parse(member("NotPrincipal")?)?.into(),
            condition: Conditions::parse(member("Condition")?)?.into(),
        })
    }
}

impl Principals {
    pub fn add_one(&mut self, kind: &str, identifier: String) {
        match self.0.contains_key(kind) {
            true => self.add_many(kind, vec![identifier]),
            false => drop(self.0.insert(kind.to_owned(), identifier.into())),
        }
    }

    pub fn add_many(&mut self, kind: &str, mut identifiers: Vec<String>) {
        identifiers.sort_by(|one, other| other.cmp(one));
        let list = self.0.entry(kind.to_owned()).or_default();
        *list = items(list)
            .iter()
            .cloned()
            .chain(identifiers.into_iter().map(Value::from))
            .collect();
    }

    fn parse(principals: &Value) -> Parsed<Self> {
        let mut parsed = Self::default();
        if principals == "*" {
            parsed.add_one("*", "*".to_owned());
            return Ok(parsed);
        }
        for (kind, identifiers) in members(principals, "a Principal other than \"*\"")? {
            match identifiers {
                Value::String(one) => parsed.add_one(kind, one.clone()),
                many => parsed.add_many(kind, scalars(many)?),
            }
        }
        Ok(parsed)
    }
}

impl From<Principals> for Value {
    fn from(Principals(kinds): Principals) -> Self {
        match (kinds.len(), kinds.get("*").map(items)) {
            (0, _) => Self::Null,
            (1, Some([only])) if only == "*" => only.clone(),
            _ => kinds.into_iter().collect(),
        }
    }
}

impl Conditions {
    pub fn add(&mut self, test: &str, variable: &str, values: Vec<String>) {
        let variables = self.0.entry(test.to_owned()).or_default();
        variables
            .entry(variable.to_owned())
            .or_default()
            .extend(values);
    }

    fn parse(conditions: &Value) -> Parsed<Self> {
        let mut parsed = Self::default();
        for (test, variables) in members(conditions, "a Condition")? {
            for (variable, values) in members(variables, test)? {
                parsed.add(test, variable, scalars(values)?);
            }
        }
        Ok(parsed)
    }
}

impl From<Conditions> for Value {
    fn from(Conditions(tests): Conditions) -> Self {
        if tests.is_empty() {
            return Self::Null;
        }
        let written = |variables: BTreeMap<String, Vec<String>>| {
            Self::from_iter(
                variables
                    .into_iter()
                    .map(|(name, values)| (name, one_or_many(values))),
            )
        };
        tests
            .into_iter()
            .map(|(test, variables)| (test, written(variables)))
            .collect()
    }
}

pub fn one_or_many(mut texts: Vec<String>) -> Value {
    if texts.len() == 1 {
        texts.remove(0).into()
    } else {
        texts.into()
    }
}

/// A list's items, a single value, or nothing for null.
fn items(value: &Value) -> &[Value] {
    match value {
        Value::Null => &[],
        Value::Array(items) => items,
        one => std::slice::from_ref(one),
    }
}

fn members<'a>(
    object: &'a Value,
    what: &str,
) -> Parsed<impl Iterator<Item = (&'a String, &'a Value)> + use<'a>> {
    match object {
        Value::Null | Value::Object(_) => Ok(object.as_object().into_iter().flatten()),
        _ => Err(format!("{what} must be an object")),
    }
}

/// Go matches a member's name in any case.
fn member<'a>(object: &'a Value, name: &str) -> Parsed<&'a Value> {
    let found = members(object, &format!("what holds {name}"))?
        .find(|(key, _)| key.eq_ignore_ascii_case(name));
    Ok(found.map_or(&Value::Null, |(_, value)| value))
}

fn text_of(object: &Value, name: &str) -> Parsed<String> {
    match member(object, name)? {
        Value::Null => Ok(String::new()),
        Value::String(text) => Ok(text.clone()),
        _ => Err(format!("{name} must be a string")),
    }
}

fn scalars(values: &Value) -> Parsed<Vec<String>> {
    let text = |value: &Value| match value {
        Value::String(text) => Ok(text.clone()),
        Value::Bool(_) | Value::Number(_) => Ok(value.to_string()),
        _ => Err(
            "a principal or a condition's value must be a string, a number, true or false"
                .to_owned(),
        ),
    };
    items(values).iter().map(text).collect()
}

fn escaped_as_in_go(json: serde_json::Result<String>) -> String {
    let json = json.expect("texts and JSON values can always be written");
    let unsafe_in_html = ['<', '>', '&', '\u{2028}', '\u{2029}'].into_iter();
    unsafe_in_html.fold(json, |json, c| {
        json.replace(c, &format!("\\u{:04x}", u32::from(c)))
    })
}
