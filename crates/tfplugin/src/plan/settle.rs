//! What to store, given what was expected and what the remote system holds.
//!
//! The remote system always wins, except that an expected value which means the same keeps its spelling.

use super::pairing::{self, Partner};
use crate::schema::{Attribute, Body, Effect, Schema, Type, TypeSystem};
use crate::value::Value;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Moment {
    /// The expected object is the plan.
    Apply,
    /// The expected object is the one in state.
    Refresh,
}

impl Schema {
    pub fn settle(&self, moment: Moment, expected: &Value, actual: &Value) -> Value {
        moment.object(self.body(), expected, actual)
    }

    /// Whether a settled object has every value that the plan knew.
    pub fn agrees(&self, planned: &Value, settled: &Value) -> bool {
        agrees(self.ty(), planned, settled)
    }

    /// The attributes in which it has not, each with the blocks that lead to it.
    pub fn disagreements(&self, planned: &Value, settled: &Value) -> Vec<String> {
        disagreements(self.body(), planned, settled)
    }

    /// A data source's result, with the arguments as the configuration wrote them.
    pub fn answer(&self, config: &Value, result: &Value) -> Value {
        let config = match self.system {
            TypeSystem::Legacy => &with_defaults(self.body(), config),
            TypeSystem::Exact => config,
        };
        self.body().object(|attribute| {
            let given = config.get(attribute.name);
            let is_result =
                attribute.computed && (attribute.is_omitted(given) || given.as_str() == Some(""));
            if is_result || attribute.answered {
                attribute.stored(result.get(attribute.name))
            } else if attribute.block || attribute.zeroed {
                attribute.stored(given)
            } else {
                given.clone()
            }
        })
    }
}

impl Moment {
    fn object(self, body: &Body, expected: &Value, actual: &Value) -> Value {
        if !matches!(actual, Value::Map(_)) {
            return actual.clone();
        }
        let settled = body.object(|attribute| {
            let name = attribute.name;
            self.attribute(attribute, expected.get(name), actual.get(name))
        });
        if !matches!(expected, Value::Map(_)) {
            return body.stored(&settled);
        }
        if body.canonical.is_empty() {
            return settled;
        }
        let spelt = body.object(|attribute| {
            let (expected, settled) = (expected.get(attribute.name), settled.get(attribute.name));
            if expected.is_known() && !is_yet_to_be_read(attribute, expected) {
                expected.clone()
            } else {
                settled.clone()
            }
        });
        if body.normal(&spelt) == body.normal(&settled) {
            spelt
        } else {
            settled
        }
    }

    fn attribute(self, attribute: &Attribute, expected: &Value, actual: &Value) -> Value {
        if attribute.effect == Effect::Local && expected.is_known() {
            return attribute.or_default(expected).clone();
        }
        // It may have moved by itself since the plan, which binds the apply. The next refresh shows it.
        if self == Self::Apply && attribute.volatile && !attribute.optional && expected.is_known() {
            return expected.clone();
        }
        let actual = attribute.or_default(actual);
        let settled = match (attribute.nested(), actual) {
            (Some(body), Value::List(blocks)) => self.blocks(attribute, body, expected, blocks),
            (Some(body), _) => self.object(body, expected, actual),
            (None, _) if expected.is_null() => actual.clone(),
            (None, _) => attribute.stored(actual),
        };
        if is_yet_to_be_read(attribute, expected) {
            // A plan that promised null binds the apply. The next refresh fills it in.
            let is_bound = self == Self::Apply && attribute.computed;
            return if is_bound { Value::Null } else { settled };
        }
        let by_parts = attribute.block && attribute.void_if.is_none() && !attribute.unordered;
        if by_parts || expected.is_unknown() {
            return settled;
        }
        let spelt = expected.filled_from(&settled);
        if attribute.same(&spelt, &settled) {
            spelt
        } else {
            settled
        }
    }

    fn blocks(
        self,
        attribute: &Attribute,
        body: &Body,
        expected: &Value,
        blocks: &[Value],
    ) -> Value {
        let partners = pairing::pair(attribute, body, blocks, expected.items());
        let settled = blocks
            .iter()
            .zip(partners)
            .map(|(block, partner)| match partner {
                Partner::One(expected) => self.object(body, expected, block),
                Partner::None | Partner::Open => Self::Refresh.object(body, &Value::Null, block),
            });
        Value::List(settled.collect())
    }
}

/// Null, where that is no spelling of a value: after an import, or in state from before the attribute.
fn is_yet_to_be_read(attribute: &Attribute, expected: &Value) -> bool {
    expected.is_null() && (attribute.required || attribute.computed || !attribute.default.is_null())
}

/// At any depth. What is computed stays open.
fn with_defaults(body: &Body, object: &Value) -> Value {
    body.object(
        |attribute| match (attribute.nested(), object.get(attribute.name)) {
            (Some(inner), Value::List(blocks)) => Value::List(
                blocks
                    .iter()
                    .map(|block| with_defaults(inner, block))
                    .collect(),
            ),
            (_, given) if attribute.computed => given.clone(),
            (_, given) => attribute.or_default(given).clone(),
        },
    )
}

fn disagreements(body: &Body, planned: &Value, settled: &Value) -> Vec<String> {
    let mut places = Vec::new();
    for attribute in body.attributes() {
        let name = attribute.name;
        match (attribute.nested(), planned.get(name), settled.get(name)) {
            (_, planned, settled) if agrees(&attribute.ty, planned, settled) => {}
            (Some(inner), Value::List(plans), Value::List(items))
                if plans.len() == 1 && items.len() == 1 =>
            {
                let within = disagreements(inner, &plans[0], &items[0]);
                places.extend(within.iter().map(|place| format!("{name}.{place}")));
            }
            _ => places.push(name.to_owned()),
        }
    }
    places
}

fn agrees(ty: &Type, planned: &Value, settled: &Value) -> bool {
    match (ty, planned, settled) {
        (_, Value::Unknown, _) => true,
        _ if planned == settled => true,
        (Type::Object(body), Value::Map(_), Value::Map(_)) => (body.attributes().iter())
            .all(|each| agrees(&each.ty, planned.get(each.name), settled.get(each.name))),
        (Type::Map(element), Value::Map(plans), Value::Map(entries)) => {
            plans.keys().eq(entries.keys())
                && plans
                    .iter()
                    .all(|(key, plan)| agrees(element, plan, &entries[key]))
        }
        (Type::List(element), Value::List(plans), Value::List(items)) => {
            plans.len() == items.len()
                && plans.iter().zip(items).all(|(a, b)| agrees(element, a, b))
        }
        (Type::Set(element), Value::List(plans), Value::List(items)) => {
            let exact: std::collections::BTreeSet<_> = items.iter().collect();
            let is_met =
                |plan| exact.contains(plan) || items.iter().any(|item| agrees(element, plan, item));
            items.len() <= plans.len() && plans.iter().all(is_met)
        }
        _ => false,
    }
}
