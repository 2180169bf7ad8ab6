//! JSON bodies, and the JSON values that fields are kept in.

use serde_json::{Value, json};

use super::{Flaw, FlawKind};

pub const CONTENT_TYPE: &str = "application/x-amz-json-1.1";
const MAX_VALUES: usize = 100_000;

/// The parser refuses deep nesting, and its errors give a position, never the text.
pub fn object(body: &[u8]) -> Result<Value, Flaw> {
    let refuse = |why: &str| Err(FlawKind::Syntax.of(format!("The request body {why}.")));
    if body.is_empty() {
        return Ok(json!({}));
    }
    // A parsed value takes many times the room of its text.
    if body.iter().filter(|&&byte| byte == b',').count() > MAX_VALUES {
        return refuse("has too many values");
    }
    match serde_json::from_slice(body) {
        Ok(mut object @ Value::Object(_)) => {
            drop_nulls(&mut object);
            Ok(object)
        }
        Ok(_) => refuse("is not a JSON object"),
        Err(error) => refuse(&format!("is not JSON: {error}")),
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
