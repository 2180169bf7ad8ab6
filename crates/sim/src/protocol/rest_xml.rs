//! Between an XML element and the fields of its shape.

use serde_json::{Value, json};

use super::dialect::unknown_field;
use super::model::{Kind, Location, Shape};
use super::{Flaw, FlawKind, Model, Reading, Xml, one_or_many};

const INSTANCE: &str = "http://www.w3.org/2001/XMLSchema-instance";

pub fn value(model: &Model, shape: &Shape, given: &Xml, reading: Reading) -> Result<Value, Flaw> {
    let unexpected = |child: &Xml| {
        let message = format!("Unexpected element {} in {}", child.name, given.name);
        Err(FlawKind::Syntax.of(message))
    };
    match shape.kind {
        Kind::Structure => {}
        Kind::List => {
            let read = |item: &Xml| match item.name == shape.item() {
                true => value(model, model.shape(&shape.member), item, reading),
                false => unexpected(item),
            };
            return given.children.iter().map(read).collect();
        }
        _ => return (given.children.first()).map_or(Ok(shape.scalar(&given.text)), unexpected),
    }
    let mut fields = json!({});
    let attributes = (given.attributes.iter()).map(|(name, text)| Xml::leaf(name, text));
    for child in Vec::from_iter(attributes).iter().chain(&given.children) {
        let Some(member) = (shape.at(Location::Body)).find(|it| it.wire_name() == child.name)
        else {
            match reading {
                Reading::Fields => return Err(unknown_field(&child.name)),
                Reading::Document => continue,
            }
        };
        let own = model.shape(&member.shape);
        let field = &mut fields[&member.name];
        if member.flattened {
            let item = value(model, model.shape(&own.member), child, reading)?;
            match field {
                Value::Array(items) => items.push(item),
                _ => *field = json!([item]),
            }
        } else if field.is_null() {
            *field = value(model, own, child, reading)?;
        } else {
            return unexpected(child);
        }
    }
    Ok(fields)
}

/// A field that the shape lacks is written too, so that the tests of replies meet it.
pub fn element(model: &Model, name: &str, shape: &Shape, value: &Value) -> Xml {
    let items = |name, list: &Shape, value| {
        let items = one_or_many(value).iter();
        Vec::from_iter(items.map(|item| element(model, name, model.shape(&list.member), item)))
    };
    let mut parent = Xml::new(name);
    match shape.kind {
        Kind::Structure => {}
        Kind::List => return parent.with_all(items(shape.item(), shape, value)),
        _ => return Xml::leaf(name, shape.text(value, Location::Body)),
    }
    for member in shape.at(Location::Body) {
        let (name, own) = (member.wire_name(), model.shape(&member.shape));
        match &value[&member.name] {
            Value::Null => {}
            field if member.xml_attribute => parent.attributes.extend([
                ("xmlns:xsi".into(), INSTANCE.into()),
                (name.into(), own.text(field, Location::Body)),
            ]),
            field if member.flattened => parent.children.extend(items(name, own, field)),
            field => parent.children.push(element(model, name, own, field)),
        }
    }
    let names = value.as_object().into_iter().flat_map(|it| it.keys());
    let unknown = names.filter(|name| shape.field(name).is_none());
    parent.with_all(unknown.map(|name| Xml::new(name)))
}
