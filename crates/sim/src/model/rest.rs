//! The REST-JSON protocol: fields come in the path, the query, headers and a JSON body.

use serde_json::{Value, json};

use super::{Kind, Model, Route, Shape, json_object, unknown_field};
use crate::api::{Request, form_pairs};
use crate::error::ApiResult;

/// Of two routes that fit, the one that also asks for a query parameter wins.
pub fn operation_name<'a>(model: &'a Model, request: &Request) -> Option<&'a str> {
    let segments = request.segments();
    let fitting = model.operations.iter().filter(|(_, route)| {
        route.method == request.method.as_str()
            && route.parts().count() == segments.len()
            && (route.parts().zip(&segments))
                .all(|(part, segment)| part.starts_with('{') || part == segment)
            && (route.fixed_parameter())
                .is_none_or(|(key, value)| request.param(key).as_deref() == Some(value))
    });
    let (name, _) = fitting.max_by_key(|(_, route)| route.fixed_parameter().is_some())?;
    Some(name)
}

pub fn fields(model: &Model, route: &Route, shape: &Shape, request: &Request) -> ApiResult<Value> {
    // An invocation's body is its payload, which is not ours to read.
    let mut fields = match shape.members.contains_key("Payload") {
        true => json!({}),
        false => json_object(&request.body)?,
    };
    let located = |location: &str, wire_name: &str| {
        let (name, member) = shape.members.iter().find(|(name, member)| {
            member.location.as_deref() == Some(location)
                && (member.location_name.as_ref().unwrap_or(name)).eq_ignore_ascii_case(wire_name)
        })?;
        Some((name, model.shape(&member.shape)))
    };
    for (part, segment) in route.parts().zip(request.segments()) {
        let variable = part.strip_prefix('{').and_then(|it| it.strip_suffix('}'));
        if let Some((name, shape)) = variable.and_then(|variable| located("uri", variable)) {
            fields[name] = shape.scalar(&segment);
        }
    }
    for header in request.headers.keys() {
        if let Some((name, shape)) = located("header", header.as_str()) {
            fields[name] = shape.scalar(request.header(header.as_str()).unwrap_or_default());
        }
    }
    for (key, text) in form_pairs(&request.query) {
        match located("querystring", &key) {
            Some((name, shape)) if shape.kind == Kind::List => match &mut fields[name] {
                Value::Array(items) => items.push(text.into()),
                field => *field = json!([text]),
            },
            Some((name, shape)) => fields[name] = shape.scalar(&text),
            None if key.starts_with("X-Amz-") => {}
            None if route.fixed_parameter() == Some((&key, &text)) => {}
            None => return Err(unknown_field(&key)),
        }
    }
    Ok(fields)
}

impl Route {
    fn parts(&self) -> impl Iterator<Item = &str> {
        let path = self.path.split('?').next().unwrap_or_default();
        path.split('/').filter(|part| !part.is_empty())
    }

    fn fixed_parameter(&self) -> Option<(&str, &str)> {
        self.path.split_once('?')?.1.split_once('=')
    }
}
