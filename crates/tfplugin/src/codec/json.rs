//! JSON, in which state is stored.

use serde_json::Value as Json;

use super::CodecError;
use crate::schema::Type;
use crate::value::Value;

impl Value {
    /// Reads state that any release wrote. Attributes that the type no longer has are dropped,
    /// new ones are null, and a primitive converts where its type has changed.
    pub fn from_json(ty: &Type, json: &Json) -> Result<Self, CodecError> {
        let misfit = || CodecError::expected(ty.noun());
        Ok(match (json, ty) {
            (Json::Null, _) => Self::Null,
            (Json::String(text), Type::String) => text.as_str().into(),
            (Json::Bool(_) | Json::Number(_), Type::String) => json.to_string().into(),
            (Json::String(text), _) if text.is_empty() => Self::Null,
            (Json::Bool(flag), Type::Bool) => Self::Bool(*flag),
            (Json::String(text), Type::Bool) => Self::Bool(text.parse().map_err(|_| misfit())?),
            (Json::Number(number), Type::Int | Type::Number) => {
                Self::parse_number(&number.to_string()).ok_or_else(misfit)?
            }
            (Json::String(text), Type::Int | Type::Number) => {
                Self::parse_number(text).ok_or_else(misfit)?
            }
            (Json::Array(items), Type::List(element) | Type::Set(element)) => {
                let items = items.iter().map(|item| Self::from_json(element, item));
                Self::List(items.collect::<Result<_, _>>()?)
            }
            (Json::Object(entries), Type::Map(element)) => entries
                .iter()
                .map(|(key, item)| Ok((key, Self::from_json(element, item)?)))
                .collect::<Result<_, _>>()?,
            (Json::Object(_), Type::Object(body)) => {
                let mut object = Self::Map(Default::default());
                for attribute in &body.attributes {
                    let value = Self::from_json(&attribute.ty, &json[attribute.name]);
                    object.set(attribute.name, value.map_err(|e| e.within(attribute.name))?);
                }
                object
            }
            _ => return Err(misfit()),
        })
    }

    /// Unknown parts become null.
    pub fn to_json(&self) -> Json {
        match self {
            Self::Null | Self::Unknown => Json::Null,
            Self::Bool(flag) => (*flag).into(),
            Self::Int(number) => (*number).into(),
            Self::Fraction(_) => self.as_f64().into(),
            Self::String(text) => text.as_str().into(),
            Self::List(items) => items.iter().map(Self::to_json).collect(),
            Self::Map(entries) => entries
                .iter()
                .map(|(key, item)| (key.clone(), item.to_json()))
                .collect(),
        }
    }
}
