//! The query protocol of IAM and STS: a form comes in, and XML goes out.

use std::collections::BTreeMap;

use serde_json::{Map, Value};

use super::dialect::unknown_field;
use super::model::{Kind, Shape};
use super::{Flaw, Model, Xml};
use crate::api::{Reply, Request, form_pairs};

pub fn fields(model: &Model, shape: &Shape, request: &Request) -> Result<Value, Flaw> {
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

pub fn reply(model: &Model, operation: &str, request_id: &str, output: &Value) -> Reply {
    let root = Xml::new(&format!("{operation}Response"))
        .with(element(&format!("{operation}Result"), output))
        .with(Xml::new("ResponseMetadata").field("RequestId", request_id));
    Reply::new(200).body("text/xml", root.print(&model.namespace))
}

type Form = BTreeMap<String, String>;

pub fn form(request: &Request) -> Form {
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
    let fields = shape.members.iter().filter_map(|member| {
        let key = format!("{prefix}{}", member.name);
        Some((
            member.name.clone(),
            take(model, model.shape(&member.shape), &key, form)?,
        ))
    });
    fields.collect()
}

fn element(name: &str, value: &Value) -> Xml {
    let parent = Xml::new(name);
    match value {
        Value::Object(fields) => parent.with_all(fields.iter().map(|(name, it)| element(name, it))),
        Value::Array(items) => parent.with_all(items.iter().map(|item| element("member", item))),
        Value::String(text) => Xml::leaf(name, text),
        other => Xml::leaf(name, other),
    }
}
