//! How legacy state writes a new value: a text in its attribute's layout, and no value as `""`, `0`,
//! `false` or an empty collection. Configurations rely on it, since a template or `length()` fails on null.
//!
//! What state already holds stays as it is, even a null, or whatever refers to it would plan a change.

use std::sync::atomic::{AtomicBool, Ordering};

use super::{Attribute, Body, Effect, Schema, Type};
use crate::value::Value;

static PLANS_NULLS: AtomicBool = AtomicBool::new(false);

/// For a process that may apply a plan which HashiCorp's older SDK saved. That SDK plans null for what is
/// unset, and core demands the same plan again.
pub fn plan_nulls() {
    PLANS_NULLS.store(true, Ordering::Relaxed);
}

/// Whether [`plan_nulls`] was called, so that a plan must know all that HashiCorp's would.
pub fn plans_nulls() -> bool {
    PLANS_NULLS.load(Ordering::Relaxed)
}

impl Schema {
    /// An object as new state would hold it, at any depth.
    pub(crate) fn stored(&self, object: &Value) -> Value {
        self.body().stored(object)
    }
}

impl Body {
    pub(super) fn give_zeros(&mut self) {
        let is_stored = |each: &&mut Attribute| each.effect != Effect::Local || each.zeroed;
        for attribute in self.attributes.iter_mut().filter(is_stored) {
            let keeps_null = attribute.nullable
                || attribute.strict
                || attribute.required
                || attribute.block
                || !attribute.default.is_null();
            if !keeps_null {
                attribute.zero = attribute.ty.zero();
            }
            if let Some(body) = attribute.ty.body_mut() {
                body.give_zeros();
            }
        }
    }

    pub(crate) fn stored(&self, object: &Value) -> Value {
        match object {
            Value::Map(_) => self.object(|each| each.stored(object.get(each.name))),
            other => other.clone(),
        }
    }
}

impl Attribute {
    pub(crate) fn planned(&self, value: &Value) -> Value {
        match value {
            Value::Null if plans_nulls() => Value::Null,
            _ => self.stored(value),
        }
    }

    pub(crate) fn stored(&self, value: &Value) -> Value {
        match (self.ty.body(), value) {
            (_, Value::Null) => self.zero.clone(),
            (Some(body), Value::List(items)) => {
                Value::List(items.iter().map(|item| body.stored(item)).collect())
            }
            (Some(body), _) => body.stored(value),
            (None, _) => match (self.layout, value.as_str()) {
                (Some(lay_out), Some(text)) => lay_out(text).into(),
                _ => value.clone(),
            },
        }
    }
}

impl Type {
    fn zero(&self) -> Value {
        match self {
            Self::Bool => false.into(),
            Self::Int | Self::Number => 0.into(),
            Self::String => "".into(),
            Self::List(_) | Self::Set(_) => Value::List(Vec::new()),
            Self::Map(_) => Value::Map(Default::default()),
            Self::Object(_) => Value::Null,
        }
    }
}
