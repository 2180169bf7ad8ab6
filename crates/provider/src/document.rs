//! Policy documents: which ones mean the same, and how they travel to and from IAM.

use std::fmt;

use engine::arn::Arn;
use engine::prelude::BTreeSet;
use engine::spelling::without_bom;
use percent_encoding::percent_decode_str;
use serde::de::{Deserialize, Deserializer, Error, MapAccess, SeqAccess, Visitor};
use serde_json::{Map, Value};

/// The same text for any two documents that IAM takes to mean the same.
pub fn spelling(text: &str) -> String {
    let Ok(Value::Object(mut document)) = serde_json::from_str(without_bom(text)) else {
        return text.to_owned();
    };
    if let Some(statements) = document.get_mut("Statement") {
        *statements = as_set(statements.take(), normal_statement);
    }
    document.retain(|_, value| !is_empty(value));
    let mut document = Value::Object(document);
    document.sort_all_objects();
    document.to_string()
}

/// For `check = parses(document::check)`.
pub fn check(text: &str) -> Result<(), String> {
    let text = without_bom(text);
    if !text.trim_start().starts_with('{') {
        return Err(
            "must be a JSON object. Use jsonencode() on an object, or file() on a path".into(),
        );
    }
    serde_json::from_str::<DistinctKeys>(text)
        .map(drop)
        .map_err(|error| format!("must be a JSON policy: {error}"))
}

/// As `jsonencode` writes it. The official provider sends and stores most documents so.
pub fn sorted(text: &str) -> String {
    object(text).map_or_else(|| text.to_owned(), compact)
}

/// As [`sorted`], but with `Version` first, which IAM's older parser insists on.
pub fn to_aws(text: &str) -> String {
    let Some(mut document) = object(text) else {
        return text.to_owned();
    };
    let version = document.remove("Version");
    let rest = compact(document);
    match version {
        None => rest,
        Some(version) if rest == "{}" => format!("{{\"Version\":{version}}}"),
        Some(version) => format!("{{\"Version\":{version},{}", &rest[1..]),
    }
}

/// IAM answers with documents that are encoded as for a URL.
pub fn from_aws(encoded: Option<&str>) -> String {
    let encoded = encoded.unwrap_or_default();
    percent_decode_str(encoded).decode_utf8_lossy().into_owned()
}

fn object(text: &str) -> Option<Map<String, Value>> {
    serde_json::from_str(without_bom(text)).ok()
}

fn compact(document: Map<String, Value>) -> String {
    let mut document = Value::Object(document);
    document.sort_all_objects();
    let escape = |text: String, c: char| text.replace(c, &format!("\\u{:04x}", u32::from(c)));
    (['<', '>', '&', '\u{2028}', '\u{2029}'].into_iter()).fold(document.to_string(), escape)
}

fn normal_statement(statement: Value) -> Value {
    map_members(statement, |key, value| match (key, value) {
        ("Effect", Value::String(effect)) => effect.to_lowercase().into(),
        ("Action" | "NotAction" | "Resource" | "NotResource", names) => as_set(names, as_text),
        ("Principal" | "NotPrincipal", principals) => {
            map_members(principals, |_, names| as_set(names, normal_principal))
        }
        ("Condition", tests) => match tests {
            Value::Object(tests) => tests.into_iter().map(normal_test).collect(),
            other => other,
        },
        (_, other) => other,
    })
}

/// An empty value in a condition is a value like any other.
fn normal_test((test, mut variables): (String, Value)) -> (String, Value) {
    for (_, values) in variables.as_object_mut().into_iter().flatten() {
        *values = as_set(values.take(), as_text);
    }
    variables.sort_all_objects();
    (test, variables)
}

/// IAM rewrites an account's id as the ARN of its root.
fn normal_principal(principal: Value) -> Value {
    let arn = principal.as_str().and_then(Arn::parse);
    match arn.filter(|arn| arn.service == "iam" && arn.resource == "root") {
        Some(root) => root.account.into(),
        None => as_text(principal),
    }
}

/// Rewrites an object's members, and drops those that end up empty.
fn map_members(object: Value, rewrite: impl Fn(&str, Value) -> Value) -> Value {
    let Value::Object(members) = object else {
        return object;
    };
    let rewritten = members.into_iter().map(|(key, value)| {
        let value = rewrite(&key, value);
        (key, value)
    });
    let mut object = Value::Object(Map::from_iter(rewritten.filter(|(_, x)| !is_empty(x))));
    object.sort_all_objects();
    object
}

/// One value or many, as a sorted list.
fn as_set(values: Value, normal: fn(Value) -> Value) -> Value {
    let mut items: Vec<_> = match values {
        Value::Array(items) => items.into_iter().map(normal).collect(),
        Value::Null => Vec::new(),
        one => vec![normal(one)],
    };
    items.sort_by_cached_key(Value::to_string);
    items.dedup();
    items.into()
}

fn as_text(value: Value) -> Value {
    match value {
        Value::Bool(_) | Value::Number(_) => value.to_string().into(),
        other => other,
    }
}

fn is_empty(value: &Value) -> bool {
    match value {
        Value::Null => true,
        Value::String(text) => text.is_empty(),
        Value::Array(items) => items.is_empty(),
        Value::Object(members) => members.is_empty(),
        Value::Bool(_) | Value::Number(_) => false,
    }
}

/// JSON in which no object repeats a key. Parsing would drop all but the last, and with it a condition.
struct DistinctKeys;

impl<'de> Deserialize<'de> for DistinctKeys {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Self)
    }
}

macro_rules! accept {
    ($($visit:ident($($plain:ty)?)),*) => {$(
        fn $visit<E>(self $(, _: $plain)?) -> Result<Self, E> {
            Ok(self)
        }
    )*};
}

impl<'de> Visitor<'de> for DistinctKeys {
    type Value = Self;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("JSON")
    }

    accept! { visit_unit(), visit_bool(bool), visit_i64(i64), visit_u64(u64), visit_f64(f64), visit_str(&str) }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Self, A::Error> {
        while items.next_element::<Self>()?.is_some() {}
        Ok(self)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut members: A) -> Result<Self, A::Error> {
        let mut seen = BTreeSet::new();
        while let Some((key, Self)) = members.next_entry::<String, Self>()? {
            if let Some(key) = seen.replace(key) {
                return Err(Error::custom(format!("the key {key:?} is there twice")));
            }
        }
        Ok(self)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn policy(statements: &str) -> String {
        spelling(&format!(
            r#"{{"Version":"2012-10-17","Statement":{statements}}}"#
        ))
    }

    #[test]
    fn documents_that_mean_the_same_are_equal() {
        for (one, other) in [
            (r#"{"Action":"a"}"#, r#"[{"Sid":"","Action":["a","a"]}]"#),
            (
                r#"[{"Action":["a","b"]},{"Sid":"x"}]"#,
                r#"[{"Sid":"x"},{"Action":["b","a"]}]"#,
            ),
            (
                r#"{"Principal":{"AWS":"123456789012","Service":[]}}"#,
                r#"{"Principal":{"AWS":["arn:aws-cn:iam::123456789012:root"]}}"#,
            ),
            (
                r#"{"Condition":{"Bool":{"a":true,"b":[1]}}}"#,
                r#"{"Condition":{"Bool":{"b":"1","a":["true"]}}}"#,
            ),
            (r#"{"Sid":"x","Condition":{}}"#, r#"{"Sid":"x"}"#),
        ] {
            assert_eq!(policy(one), policy(other));
        }
        assert_eq!(
            spelling("\u{feff}{\r\n\"Id\": \"a\"}\r\n"),
            spelling(r#"{"Id":"a"}"#)
        );
    }

    #[test]
    fn documents_that_grant_differently_differ() {
        for (one, other) in [
            (r#"{"Action":"a"}"#, r#"{"NotAction":"a"}"#),
            (r#"{"Effect":"Allow"}"#, r#"{"Effect":"Deny"}"#),
            (r#"{"Resource":"a"}"#, r#"{"Resource":"A"}"#),
            (
                r#"{"Resource":"123456789012"}"#,
                r#"{"Resource":"arn:aws:iam::123456789012:root"}"#,
            ),
            (
                r#"{"Condition":{"StringEquals":{"a":""}}}"#,
                r#"{"Condition":{"StringEquals":{}}}"#,
            ),
            (r#"{"Condition":{"StringEquals":{"a":[]}}}"#, "{}"),
        ] {
            assert_ne!(policy(one), policy(other));
        }
    }

    #[test]
    fn a_document_is_sent_compact_with_its_version_first() {
        let sent = to_aws("\u{feff}{\"Statement\": [],\r\n \"Version\": \"v\", \"Id\": \"a b\"}");
        assert_eq!(sent, r#"{"Version":"v","Id":"a b","Statement":[]}"#);
        assert_eq!(
            sorted(r#"{"Version": "<", "Id": 1}"#),
            r#"{"Id":1,"Version":"\u003c"}"#
        );
        assert_eq!(from_aws(Some("%7B%22a%2Bb+%22")), "{\"a+b+\"");
    }

    #[test]
    fn what_is_not_one_clear_object_is_refused() {
        assert_eq!(check("\u{feff} {\"a\":[{\"a\":1.5},null]}"), Ok(()));
        for text in [
            "policy.json",
            "\"{}\"",
            "[]",
            "{",
            r#"{"a":[{"b":1,"b":2}]}"#,
        ] {
            assert!(check(text).is_err(), "{text}");
        }
    }
}
