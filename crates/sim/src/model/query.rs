//! The query protocol of IAM and STS: a form comes in, and XML goes out.

use std::collections::BTreeMap;

use serde_json::{Map, Value};

use super::{Kind, Model, Shape, unknown_field};
use crate::api::{Reply, Request, form_pairs};
use crate::error::ApiResult;
use crate::xml::{element, escape};

pub fn operation_name(request: &Request) -> Option<String> {
    form(request).remove("Action")
}

pub fn fields(model: &Model, shape: &Shape, request: &Request) -> ApiResult<Value> {
    let mut form = form(request);
    form.retain(|key, _| {
        !matches!(key.as_str(), "Action" | "Version") && !key.starts_with("X-Amz-")
    });
    let fields = take_structure(model, shape, "", &mut form);
    match form.keys().next() {
        Some(left_over) => Err(unknown_field(left_over)),
        None => Ok(Value::Object(fields)),
    }
}

pub fn reply(operation: &str, namespace: &str, request: &Request, output: &Value) -> Reply {
    let (result, id) = (content(output), element("RequestId", &request.id));
    Reply::xml(
        200,
        &format!(
            "<{operation}Response xmlns=\"{namespace}\"><{operation}Result>{result}</{operation}Result>\
             <ResponseMetadata>{id}</ResponseMetadata></{operation}Response>"
        ),
    )
}

type Form = BTreeMap<String, String>;

fn form(request: &Request) -> Form {
    let body = String::from_utf8_lossy(&request.body);
    form_pairs(&request.query)
        .chain(form_pairs(&body))
        .collect()
}

fn take(model: &Model, shape: &Shape, key: &str, form: &mut Form) -> Option<Value> {
    match shape.kind {
        Kind::Structure => {
            let fields = take_structure(model, shape, &format!("{key}."), form);
            (!fields.is_empty()).then_some(Value::Object(fields))
        }
        Kind::List => {
            let member = model.shape(&shape.member);
            let items: Vec<Value> = (1..)
                .map_while(|index| take(model, member, &format!("{key}.member.{index}"), form))
                .collect();
            // An empty list is sent as its bare name.
            (form.remove(key).is_some() || !items.is_empty()).then_some(Value::Array(items))
        }
        _ => Some(shape.scalar(&form.remove(key)?)),
    }
}

fn take_structure(
    model: &Model,
    shape: &Shape,
    prefix: &str,
    form: &mut Form,
) -> Map<String, Value> {
    let fields = shape.members.iter().filter_map(|(name, member)| {
        let key = format!("{prefix}{name}");
        Some((
            name.clone(),
            take(model, model.shape(&member.shape), &key, form)?,
        ))
    });
    fields.collect()
}

fn content(value: &Value) -> String {
    let wrap = |name: &str, value: &Value| format!("<{name}>{}</{name}>", content(value));
    match value {
        Value::Object(fields) => fields.iter().map(|(name, it)| wrap(name, it)).collect(),
        Value::Array(items) => items.iter().map(|item| wrap("member", item)).collect(),
        Value::String(text) => escape(text),
        other => other.to_string(),
    }
}
