//! What the two REST protocols share: fields in the path, the query and headers, beside the body.

use serde_json::{Value, json};

use super::dialect::unknown_field;
use super::model::{Kind, Location, Route, Shape};
use super::{
    Flaw, FlawKind, Input, Model, Output, Protocol, Reading, chunked, one_or_many, rest_xml,
};
use crate::api::{Reply, Request, decode, form_pairs};

/// The `x-amz-` headers that carry a request, and say nothing to its operation.
const TRANSPORT: &str = "api-version content-sha256 date \
    decoded-content-length region-set sdk-checksum-algorithm security-token te trailer \
    trailer-signature user-agent";

/// Of the routes that fit, the one that asks the most of the request wins.
pub fn operation_name(model: &Model, request: &Request, path: &str) -> Option<String> {
    let query = Vec::from_iter(form_pairs(&request.query));
    let has = |key: &str, value: &str| {
        (query.iter()).any(|given| given.0 == key && (value.is_empty() || given.1 == value))
    };
    let fitting = model.operations.iter().filter(|(_, route)| {
        route.method == request.method.as_str()
            && route.fixed_query().all(|(key, value)| has(key, value))
            && route.labels(path).is_some()
    });
    let (name, _) = fitting.max_by_key(|(_, route)| {
        let marks = route.marks.iter();
        let met = (marks.filter(|it| has(it, "") || request.headers.contains_key(*it))).count();
        (
            route.parts().filter(|part| !part.starts_with('{')).count(),
            route.parts().count(),
            route.fixed_query().count(),
            met == route.marks.len(),
            met,
            route.input.is_some(),
        )
    })?;
    Some(name.clone())
}

pub fn recognises(model: &Model, request: &Request) -> bool {
    let first = request.path.split('/').nth(1).unwrap_or_default();
    let mut simulated = model.operations.values().filter(|it| it.input.is_some());
    simulated.any(|route| route.parts().next() == Some(first))
}

pub fn read(
    model: &Model,
    route: &Route,
    request: &Request,
    path: &str,
    reading: Reading,
    input: &mut Input,
) -> Result<(), Flaw> {
    let request = &chunked::unframed(request)?;
    let shape = model.shape(route.input.as_deref().unwrap_or_default());
    read_body(model, shape, request, reading, input)?;
    let fields = &mut input.fields;
    let located = |location, wire_name: &str| {
        let mut members = shape.at(location);
        let member = members.find(|it| it.wire_name().eq_ignore_ascii_case(wire_name))?;
        Some((&member.name, model.shape(&member.shape)))
    };
    for (label, text) in route.labels(path).unwrap_or_default() {
        if let Some((name, shape)) = located(Location::Uri, label) {
            fields[name] = shape.scalar(&text);
        }
        input.labels.push(text);
    }
    for header in request.headers.keys().map(|name| name.as_str()) {
        let text = request.header(header).unwrap_or_default();
        let mut prefixed = (shape.at(Location::Headers))
            .filter_map(|it| Some((&it.name, header.strip_prefix(it.wire_name())?)));
        match (located(Location::Header, header), prefixed.next()) {
            (Some((name, shape)), _) if shape.kind == Kind::List => {
                fields[name] = text.split(',').map(str::trim).collect();
            }
            (Some((name, shape)), _) => fields[name] = shape.scalar(text),
            (_, Some((name, key))) => fields[name][key] = text.into(),
            _ if is_ignorable(header) => {}
            _ => {
                let what = format!("the header {header} of {}", input.operation);
                return Err(FlawKind::Unknown.of(what));
            }
        }
    }
    for (key, text) in form_pairs(&request.query) {
        match located(Location::Querystring, &key) {
            Some((name, shape)) if shape.kind == Kind::List => match &mut fields[name] {
                Value::Array(items) => items.push(text.into()),
                field => *field = json!([text]),
            },
            Some((name, shape)) => fields[name] = shape.scalar(&text),
            None if key.starts_with("X-Amz-") || key == "x-id" => {}
            None if route.fixed_query().any(|(fixed, _)| fixed == key) => {}
            None => return Err(unknown_field(&key)),
        }
    }
    Ok(())
}

pub fn reply(model: &Model, route: &Route, output: Output) -> Reply {
    let (mut fields, status) = (output.fields, output.status.unwrap_or(route.status));
    let Some(shape_name) = &route.output else {
        return match status {
            204 => Reply::new(status),
            _ => Reply::json(status, &fields),
        };
    };
    let shape = model.shape(shape_name);
    let mut headers = Vec::new();
    for member in (shape.members.iter()).filter(|it| it.location != Location::Body) {
        let (name, own) = (member.wire_name(), model.shape(&member.shape));
        let text = |value: &Value| own.text(value, Location::Header);
        match (fields.as_object_mut()).and_then(|fields| fields.remove(&member.name)) {
            Some(Value::Object(map)) => {
                headers.extend((map.iter()).map(|(key, it)| (format!("{name}{key}"), text(it))));
            }
            Some(value) => {
                let texts = Vec::from_iter(one_or_many(&value).iter().map(text));
                headers.push((name.into(), texts.join(",")));
            }
            None => {}
        }
    }
    let payload = shape.payload.as_ref().and_then(|name| shape.field(name));
    let reply = Reply::new(status);
    let xml = |root: super::Xml| (reply.clone()).body("text/xml", root.print(&model.namespace));
    let element = |name, shape, value| xml(rest_xml::element(model, name, shape, value));
    let reply = match (output.payload, output.document, payload) {
        _ if status == 204 => reply,
        (None, None, Some(member)) if fields[&member.name].is_null() => reply,
        (Some(bytes), ..) if model.protocol == Protocol::RestJson => {
            reply.body("application/json", bytes)
        }
        (Some(bytes), ..) => reply.body("application/octet-stream", bytes),
        (_, Some(document), _) => xml(document),
        (.., Some(member)) => match &fields[&member.name] {
            Value::String(text) => reply.body("application/json", text.clone()),
            value => element(member.wire_name(), model.shape(&member.shape), value),
        },
        _ if model.protocol == Protocol::RestJson => Reply::json(status, &fields),
        _ if shape.at(Location::Body).next().is_none() => reply,
        _ => element(route.root.as_ref().unwrap_or(shape_name), shape, &fields),
    };
    (headers.iter()).fold(reply, |reply, (name, value)| reply.header(name, value))
}

fn read_body(
    model: &Model,
    shape: &Shape,
    request: &Request,
    reading: Reading,
    input: &mut Input,
) -> Result<(), Flaw> {
    let body = &request.body;
    let payload = shape.payload.as_ref().and_then(|name| shape.field(name));
    input.payload = body.clone();
    input.fields = match payload.map(|member| (member, model.shape(&member.shape).kind)) {
        Some((_, Kind::Blob)) => json!({}),
        _ if model.protocol == Protocol::RestJson => super::json::object(body)?,
        _ if body.is_empty() => {
            let mut members = shape.at(Location::Body);
            if members.any(|member| shape.required.contains(&member.name)) {
                return Err(FlawKind::NoBody.of("This operation requires a body. Ensure that the body is present and the Content-Type header is set."));
            }
            json!({})
        }
        Some((member, Kind::String)) => json!({&member.name: String::from_utf8_lossy(body)}),
        _ => {
            let root = &*input.document.insert(super::Xml::parse(body)?);
            let read = |shape| rest_xml::value(model, shape, root, reading);
            match payload {
                Some(member) => json!({&member.name: read(model.shape(&member.shape))?}),
                None => read(shape)?,
            }
        }
    };
    Ok(())
}

fn is_ignorable(header: &str) -> bool {
    let is_transport = |name: &str| TRANSPORT.split(' ').any(|it| it == name);
    (header.strip_prefix("x-amz-")).is_none_or(|it| it.starts_with("checksum-") || is_transport(it))
}

impl Route {
    fn parts(&self) -> impl Iterator<Item = &str> {
        let path = self.path.split('?').next().unwrap_or_default();
        path.split('/').filter(|part| !part.is_empty())
    }

    fn fixed_query(&self) -> impl Iterator<Item = (&str, &str)> {
        let pairs = self.path.split(['?', '&']).skip(1);
        pairs.map(|pair| pair.split_once('=').unwrap_or((pair, "")))
    }

    /// Each label's name and text, if the path fits. A greedy label takes the rest as it is.
    fn labels(&self, path: &str) -> Option<Vec<(&str, String)>> {
        let (mut rest, mut labels) = (path, Vec::new());
        for part in self.parts() {
            let given = match part.ends_with("+}") {
                true => std::mem::take(&mut rest),
                false => {
                    let trimmed = rest.trim_start_matches('/');
                    let given;
                    (given, rest) = trimmed.split_once('/').unwrap_or((trimmed, ""));
                    given
                }
            };
            match part.strip_prefix('{') {
                Some(name) if !given.is_empty() => {
                    labels.push((name.trim_end_matches(['+', '}']), decode(given)));
                }
                _ if part == given => {}
                _ => return None,
            }
        }
        rest.trim_matches('/').is_empty().then_some(labels)
    }
}
