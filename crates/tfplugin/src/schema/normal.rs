//! Which values mean the same. Two do when their normal forms are equal.

use super::{Attribute, Body, Effect, Schema, Type, TypeSystem};
use crate::value::Value;

impl Schema {
    /// An object as resource code should see it: with defaults, and with null for each zero that
    /// legacy state holds in place of null.
    pub fn effective(&self, object: &Value) -> Value {
        self.body().effective(object, self.system)
    }

    /// A planned object in which what is unknown only for being volatile still has its prior value.
    pub fn carried_over(&self, planned: &Value, prior: &Value) -> Value {
        self.body()
            .object(|attribute| match planned.get(attribute.name) {
                Value::Unknown if attribute.volatile || attribute.resume => {
                    prior.get(attribute.name).clone()
                }
                value => value.clone(),
            })
    }

    /// The farthest-reaching difference between two objects, if they differ.
    pub fn difference(&self, before: &Value, after: &Value) -> Option<Effect> {
        self.differing(before, after).map(|each| each.effect).max()
    }

    /// The attributes in which two objects differ.
    pub fn differing(&self, before: &Value, after: &Value) -> impl Iterator<Item = &Attribute> {
        let attributes = self.body().attributes.iter();
        attributes.filter(|each| !each.same(before.get(each.name), after.get(each.name)))
    }
}

impl Body {
    pub(crate) fn normal(&self, object: &Value) -> Value {
        if !matches!(object, Value::Map(_)) {
            return object.clone();
        }
        let mut normal = self.object(|each| each.normal(object.get(each.name)));
        if normal.is_known() {
            for rewrite in &self.canonical {
                // A rewrite from a merged block knows only its own attributes.
                let rewritten = rewrite(&normal);
                normal = self.object(|each| match &rewritten {
                    Value::Map(own) if own.contains_key(each.name) => each.normal(&own[each.name]),
                    _ => normal.get(each.name).clone(),
                });
            }
        }
        normal
    }

    fn effective(&self, object: &Value, system: TypeSystem) -> Value {
        if !matches!(object, Value::Map(_)) {
            return object.clone();
        }
        self.object(|each| each.effective(object.get(each.name), system))
    }
}

impl Attribute {
    /// Unknown is never the same as anything.
    pub fn same(&self, one: &Value, other: &Value) -> bool {
        one.is_known() && (one == other || self.normal(one) == self.normal(other))
    }

    pub(crate) fn effective(&self, value: &Value, system: TypeSystem) -> Value {
        let value = self.or_default(value);
        match (self.nested(), value) {
            (Some(body), Value::List(items)) => {
                Value::List(items.iter().map(|x| body.effective(x, system)).collect())
            }
            (Some(body), _) => body.effective(value, system),
            _ if system == TypeSystem::Legacy && self.stands_for_null(value) => Value::Null,
            _ => value.clone(),
        }
    }

    pub(crate) fn normal(&self, value: &Value) -> Value {
        let normal = self.normal_as(&self.ty, self.or_default(value));
        let is_collection = matches!(normal, Value::List(_) | Value::Map(_));
        if normal.is_zero() && (is_collection || !self.strict) {
            Value::Null
        } else {
            normal
        }
    }

    fn normal_as(&self, ty: &Type, value: &Value) -> Value {
        match (ty, value) {
            (Type::Object(body), _) => body.normal(value),
            (_, Value::String(text)) if !text.is_empty() => self
                .spelling
                .map_or_else(|| value.clone(), |spell| spell(text).into()),
            (Type::List(element) | Type::Set(element), Value::List(items)) => {
                let is_void = |item: &Value| {
                    item.is_null() || self.void_if.is_some_and(|is| item.is_known() && is(item))
                };
                let normals = items.iter().map(|item| self.normal_as(element, item));
                let mut items: Vec<_> = normals.filter(|item| !is_void(item)).collect();
                if self.unordered || matches!(ty, Type::Set(_)) {
                    items.sort();
                    items.dedup();
                }
                Value::List(items)
            }
            (Type::Map(element), Value::Map(entries)) => entries
                .iter()
                .filter(|(_, item)| !item.is_null())
                .map(|(key, item)| (key, self.normal_as(element, item)))
                .collect(),
            _ => value.clone(),
        }
    }

    fn stands_for_null(&self, value: &Value) -> bool {
        // A computed number may be a zero that the user chose.
        let may_be_unset = !self.computed || matches!(value, Value::String(_));
        self.optional && !self.strict && self.default.is_null() && may_be_unset && value.is_zero()
    }
}
