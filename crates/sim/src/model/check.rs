//! Checks a request against its shape, in the words of AWS's own validation.

use serde_json::Value;

use super::{Api, Kind, Model, Protocol, Shape, malformed, unknown_field};
use crate::error::{ApiError, ApiResult};

pub fn request(api: &Api, operation: &str, shape: &Shape, fields: &Value) -> ApiResult<()> {
    let checker = Checker {
        model: &api.model,
        operation,
        code: match api.protocol {
            Protocol::Query { .. } => "ValidationError",
            _ => "ValidationException",
        },
    };
    checker.value(shape, fields, "")
}

struct Checker<'a> {
    model: &'a Model,
    operation: &'a str,
    code: &'static str,
}

impl Checker<'_> {
    fn value(&self, shape: &Shape, value: &Value, path: &str) -> ApiResult<()> {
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
                return Err(malformed(format!("{path} is not a whole number.")));
            }
            (Kind::Integer | Kind::Double, Value::Number(number)) => {
                out_of_range(shape, number.as_f64().unwrap_or_default(), "value")
            }
            (Kind::Blob, Value::String(_)) | (Kind::Boolean, Value::Bool(_)) => None,
            _ => return Err(malformed(format!("{path} has the wrong type."))),
        };
        let Some(rule) = broken else { return Ok(()) };
        let shown = match value {
            _ if shape.sensitive => String::new(),
            Value::String(text) => format!("'{text:.300}' "),
            Value::Number(number) => format!("'{number}' "),
            _ => String::new(),
        };
        Err(self.violation(&shown, path, &rule))
    }

    fn structure(&self, shape: &Shape, value: &Value, path: &str) -> ApiResult<()> {
        let within = |name: &str| match path {
            "" => name.to_owned(),
            _ => format!("{path}.{name}"),
        };
        if let Some(missing) = shape.required.iter().find(|name| value[name].is_null()) {
            return Err(self.violation("null ", &within(missing), "not be null"));
        }
        for (name, field) in value.as_object().into_iter().flatten() {
            let member = (shape.members.get(name))
                .ok_or_else(|| unknown_field(&format!("{} of {}", within(name), self.operation)))?;
            self.value(self.model.shape(&member.shape), field, &within(name))?;
        }
        Ok(())
    }

    fn violation(&self, shown: &str, path: &str, rule: &str) -> ApiError {
        let path: Vec<String> = path.split('.').map(lower_first).collect();
        ApiError::new(
            400,
            self.code,
            format!(
                "1 validation error detected: Value {shown}at '{}' failed to satisfy constraint: Member must {rule}",
                path.join(".")
            ),
        )
    }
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
