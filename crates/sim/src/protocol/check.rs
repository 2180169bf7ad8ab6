//! Checks a request against its shape, in the words of AWS's own validation.

use serde_json::Value;

use super::dialect::unknown_field;
use super::model::{Kind, Location, Shape};
use super::{Flaw, FlawKind, Input, Model, Protocol, Reading};

pub fn request(model: &Model, shape: &Shape, input: &Input, reading: Reading) -> Result<(), Flaw> {
    let checker = Checker {
        model,
        operation: input.operation,
        reading,
    };
    checker.value(shape, &input.fields, "").map_err(|flaw| {
        let member = shape.field(flaw.path.split('.').next().unwrap_or_default());
        Flaw {
            outside_body: member.is_some_and(|it| it.location != Location::Body),
            ..flaw
        }
    })
}

struct Checker<'a> {
    model: &'a Model,
    operation: &'a str,
    reading: Reading,
}

impl Checker<'_> {
    fn value(&self, shape: &Shape, value: &Value, path: &str) -> Result<(), Flaw> {
        let mistyped = |how| Err(at(path, FlawKind::WrongType.of(format!("{path} {how}."))));
        let broken = match (shape.kind, value) {
            (Kind::Structure, Value::Object(_)) => return self.structure(shape, value, path),
            (Kind::List, Value::Array(items)) => {
                for (index, item) in items.iter().enumerate() {
                    let path = format!("{path}.{}.member", index + 1);
                    self.value(self.model.shape(&shape.member), item, &path)?;
                }
                out_of_range(shape, items.len() as f64, "length")
            }
            (Kind::Map, Value::Object(entries)) => {
                for (key, entry) in entries {
                    self.value(self.model.shape(&shape.key), &key.as_str().into(), path)?;
                    self.value(self.model.shape(&shape.value), entry, path)?;
                }
                out_of_range(shape, entries.len() as f64, "length")
            }
            (Kind::String, Value::String(text)) => broken_by_text(shape, text),
            (Kind::Integer, Value::Number(number)) if !number.is_i64() => {
                return mistyped("is not a whole number");
            }
            (Kind::Integer | Kind::Double | Kind::Timestamp, Value::Number(number)) => {
                out_of_range(shape, number.as_f64().unwrap_or_default(), "value")
            }
            (Kind::Timestamp, Value::String(_)) if self.model.protocol == Protocol::RestXml => None,
            (Kind::Blob, Value::String(_)) | (Kind::Boolean, Value::Bool(_)) => None,
            _ => return mistyped("has the wrong type"),
        };
        let Some(rule) = broken else { return Ok(()) };
        let shown = match value {
            _ if shape.sensitive => String::new(),
            Value::String(text) => format!("'{text:.300}' "),
            Value::Number(number) => format!("'{number}' "),
            _ => String::new(),
        };
        Err(match shape.choices.is_empty() {
            true => violation(FlawKind::OutOfBounds, &shown, path, &rule),
            false => violation(FlawKind::NoSuchChoice, &shown, path, &rule),
        })
    }

    fn structure(&self, shape: &Shape, value: &Value, path: &str) -> Result<(), Flaw> {
        let within = |name: &str| match path {
            "" => name.to_owned(),
            _ => format!("{path}.{name}"),
        };
        let lenient = self.reading == Reading::Document;
        let members = (shape.members.iter()).filter(|it| !lenient || it.location == Location::Body);
        let required = |name| shape.required.contains(name);
        if let Some(missing) =
            (members.clone()).find(|it| required(&it.name) && value[&it.name].is_null())
        {
            let path = within(&missing.name);
            return Err(violation(FlawKind::Missing, "null ", &path, "not be null"));
        }
        let mut names = value.as_object().into_iter().flat_map(|it| it.keys());
        if let Some(name) = names.find(|name| shape.field(name).is_none()) {
            return Err(unknown_field(&format!(
                "{} of {}",
                within(name),
                self.operation
            )));
        }
        for member in members {
            let (own, field) = (self.model.shape(&member.shape), &value[&member.name]);
            let is_blank = field == "" && own.kind == Kind::String && own.choices.is_empty();
            if !(field.is_null() || (lenient && is_blank && !required(&member.name))) {
                self.value(own, field, &within(&member.name))?;
            }
        }
        Ok(())
    }
}

fn violation(kind: FlawKind, shown: &str, path: &str, rule: &str) -> Flaw {
    let spelt = Vec::from_iter(path.split('.').map(lower_first)).join(".");
    let message = format!(
        "1 validation error detected: Value {shown}at '{spelt}' failed to satisfy constraint: Member must {rule}"
    );
    at(path, kind.of(message))
}

fn at(path: &str, flaw: Flaw) -> Flaw {
    let path = path.into();
    Flaw { path, ..flaw }
}

fn broken_by_text(shape: &Shape, text: &str) -> Option<String> {
    if !shape.choices.is_empty() && !shape.choices.iter().any(|choice| choice == text) {
        let choices = shape.choices.join(", ");
        return Some(format!("satisfy enum value set: [{choices}]"));
    }
    out_of_range(shape, text.chars().count() as f64, "length").or_else(|| {
        let pattern = shape.pattern.as_ref()?;
        let matches = shape.regex()?.is_match(text);
        (!matches).then(|| format!("satisfy regular expression pattern: {pattern}"))
    })
}

fn out_of_range(shape: &Shape, size: f64, measure: &str) -> Option<String> {
    match (shape.min, shape.max) {
        (Some(min), _) if size < min => {
            Some(format!("have {measure} greater than or equal to {min}"))
        }
        (_, Some(max)) if size > max => Some(format!("have {measure} less than or equal to {max}")),
        _ => None,
    }
}

fn lower_first(name: &str) -> String {
    let mut name = name.to_owned();
    if let Some(first) = name.get_mut(..1) {
        first.make_ascii_lowercase();
    }
    name
}
