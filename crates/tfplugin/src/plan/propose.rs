//! The object that a configuration asks for, given the one in state.

use std::collections::BTreeSet;

use super::pairing::{self, Partner};
use crate::schema::{Attribute, Body, Effect, Schema, Type, TypeSystem};
use crate::value::Value;

pub fn propose(
    schema: &Schema,
    prior: &Value,
    config: &Value,
    configured: &BTreeSet<String>,
) -> Value {
    let proposer = Proposer {
        legacy: schema.system == TypeSystem::Legacy,
        configured,
    };
    proposer.object(schema.body(), prior, config, "")
}

impl Schema {
    /// The resettable attributes that a configuration sets, for private state.
    pub(crate) fn configured(&self, config: &Value) -> BTreeSet<String> {
        let mut places = BTreeSet::new();
        collect_configured(self.body(), config, "", &mut places);
        places
    }
}

struct Proposer<'a> {
    legacy: bool,
    configured: &'a BTreeSet<String>,
}

impl Proposer<'_> {
    fn object(&self, body: &Body, prior: &Value, config: &Value, place: &str) -> Value {
        if !matches!(config, Value::Map(_)) {
            return config.clone();
        }
        let mut planned = body.object(|attribute| {
            let prior = (!prior.is_null()).then(|| prior.get(attribute.name));
            match (attribute.implied, config.get(attribute.name)) {
                (Some(implied), Value::Null) => implied(config),
                (_, given) => self.attribute(attribute, prior, given, place),
            }
        });
        if prior.is_null() {
            return planned;
        }
        if self.legacy {
            planned = self.leave_unclaimed(body, planned, prior, place);
        }
        if self.legacy && !body.canonical.is_empty() {
            planned = prefer_prior(planned, prior, |value| body.normal(value));
        }
        // The outermost block's turn comes last, after the type has had its say.
        if !place.is_empty() && planned != *prior {
            let volatile = body.attributes().iter().filter(|each| each.volatile);
            for attribute in volatile.filter(|each| config.get(each.name).is_null()) {
                planned.set(attribute.name, Value::Unknown);
            }
        }
        planned
    }

    /// An argument that is `reset` but not computed, and was never configured, is by itself no change.
    fn leave_unclaimed(&self, body: &Body, planned: Value, prior: &Value, place: &str) -> Value {
        let is_unclaimed = |each: &&Attribute| {
            each.reset.is_some()
                && !each.computed
                && planned.get(each.name).is_zero()
                && !self.configured.contains(&format!("{place}{}", each.name))
        };
        let mut unclaimed = body.attributes().iter().filter(is_unclaimed).peekable();
        if unclaimed.peek().is_none() {
            return planned;
        }
        let mut left = planned.clone();
        unclaimed.for_each(|each| left.set(each.name, prior.get(each.name).clone()));
        if left.is_known() && body.normal(&left) == body.normal(prior) {
            left
        } else {
            planned
        }
    }

    /// `prior` is `None` within a new object.
    fn attribute(
        &self,
        attribute: &Attribute,
        prior: Option<&Value>,
        config: &Value,
        parent: &str,
    ) -> Value {
        let place = || format!("{parent}{}", attribute.name);
        // Older modules write "" to leave an argument unset.
        let is_blank = self.legacy && !attribute.strict && config.as_str() == Some("");
        let is_unset = attribute.is_omitted(config) || is_blank;
        if attribute.computed && attribute.default.is_null() && is_unset {
            return match (prior, &attribute.reset) {
                (None, _) => Value::Unknown,
                (Some(_), Some(reset)) if self.configured.contains(&place()) => reset.clone(),
                (Some(prior), _) => prior.clone(),
            };
        }
        let planned = match (attribute.nested(), config) {
            (Some(body), Value::List(blocks)) => {
                let earlier = prior.map_or(&[][..], Value::items);
                self.blocks(attribute, body, earlier, blocks, &place())
            }
            (Some(body), _) => {
                let prior = prior.unwrap_or(&Value::Null);
                self.object(body, prior, config, &format!("{}.", place()))
            }
            (None, Value::Map(_)) if self.legacy && attribute.effect == Effect::Label => {
                without_nulls(config)
            }
            (None, _) => attribute.planned(attribute.or_default(config)),
        };
        let Some(prior) = prior else { return planned };
        let is_void = |value| attribute.void_if.is_some() && attribute.normal(value).is_null();
        if self.legacy && is_void(config) && is_void(prior) {
            return prior.clone();
        }
        // Core takes a prior spelling from an exact type only for a whole attribute that both sides set.
        let may_differ = self.legacy || !(attribute.block || config.is_null() || prior.is_null());
        let has_spellings = !attribute.block || attribute.void_if.is_some() || attribute.unordered;
        if may_differ && has_spellings && (self.legacy || planned.is_known()) {
            prefer_prior(planned, prior, |value| attribute.normal(value))
        } else {
            planned
        }
    }

    fn blocks(
        &self,
        attribute: &Attribute,
        body: &Body,
        earlier: &[Value],
        blocks: &[Value],
        place: &str,
    ) -> Value {
        let partners = pairing::pair(attribute, body, blocks, earlier);
        let planned = blocks.iter().zip(partners).enumerate();
        let planned = planned.map(|(index, (block, partner))| {
            let after = |prior: &Value| {
                let label = pairing::label(attribute, body, prior, index);
                self.object(body, prior, block, &format!("{place}{label}."))
            };
            match partner {
                Partner::None => after(&Value::Null),
                Partner::One(prior) => after(prior),
                Partner::Open => (earlier.iter().map(after))
                    .fold(after(&Value::Null), |so_far, next| shared(&so_far, &next)),
            }
        });
        Value::List(planned.collect())
    }
}

/// A label whose value is null is no label. So one unknown value leaves all the keys open.
fn without_nulls(labels: &Value) -> Value {
    match labels {
        Value::Map(entries) if labels.is_known() => {
            let present = entries.iter().filter(|(_, value)| !value.is_null());
            present.map(|(key, value)| (key, value.clone())).collect()
        }
        _ => Value::Unknown,
    }
}

/// Keeps the prior spelling of a value that has not changed, so that the plan shows nothing.
fn prefer_prior(planned: Value, prior: &Value, normal: impl Fn(&Value) -> Value) -> Value {
    if planned == *prior || planned.is_unknown() {
        planned
    } else if normal(&planned.filled_from(prior)) == normal(prior) {
        if planned.is_known() {
            prior.clone()
        } else {
            shared(&planned, prior)
        }
    } else {
        planned
    }
}

/// What two possible outcomes have in common. The rest is unknown.
fn shared(one: &Value, other: &Value) -> Value {
    match (one, other) {
        _ if one == other => one.clone(),
        (Value::Map(ones), Value::Map(others)) if ones.keys().eq(others.keys()) => ones
            .iter()
            .map(|(name, value)| (name, shared(value, &others[name])))
            .collect(),
        (Value::List(ones), Value::List(others)) if ones.len() == others.len() => {
            Value::List(ones.iter().zip(others).map(|(a, b)| shared(a, b)).collect())
        }
        _ => Value::Unknown,
    }
}

fn collect_configured(body: &Body, object: &Value, parent: &str, places: &mut BTreeSet<String>) {
    for attribute in body.attributes() {
        let value = object.get(attribute.name);
        if attribute.is_omitted(value) || (!attribute.strict && value.as_str() == Some("")) {
            continue;
        }
        let place = format!("{parent}{}", attribute.name);
        if let Some(inner) = attribute.nested() {
            for (index, block) in attribute.ty.objects(value).iter().enumerate() {
                let label = match attribute.ty {
                    Type::Object(_) => String::new(),
                    _ => pairing::label(attribute, inner, block, index),
                };
                collect_configured(inner, block, &format!("{place}{label}."), places);
            }
        }
        if attribute.reset.is_some() {
            places.insert(place);
        }
    }
}
