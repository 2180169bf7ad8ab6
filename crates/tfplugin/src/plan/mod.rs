//! The planner: a pure function of prior state and configuration.
//!
//! Core plans twice, the second time during apply with fewer unknowns, and demands that the second
//! plan agree with all that the first one knew. So wherever an unknown leaves several outcomes open,
//! the plan keeps only what they share.

mod pairing;
mod propose;
mod settle;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;
use std::marker::PhantomData;

pub use settle::Moment;

use crate::private::Private;
use crate::schema::{Attribute, Body, Effect, Schema};
use crate::typed::{Attr, Block, Field};
use crate::value::Value;
use crate::view::View;

/// A plan that a resource type may still adjust.
pub struct Draft<'a> {
    pub schema: &'a Schema,
    /// Null for a create.
    pub prior: &'a Value,
    /// Null for a destroy.
    pub config: &'a Value,
    pub private: &'a Private,
    pub planned: Value,
    /// Private state for the apply, where the plan adds to it.
    pub planned_private: Option<Private>,
    is_insistent: bool,
    replace: BTreeSet<&'static str>,
    /// Attributes for which the type overrules `replace`.
    in_place: BTreeSet<&'static str>,
    /// Attributes that replace it although their spellings count as equal.
    unequal: Vec<&'static str>,
}

/// A [`Draft`], seen as the type `T`.
pub struct Plan<'d, 'a, T> {
    draft: &'d mut Draft<'a>,
    of: PhantomData<fn() -> T>,
}

impl<'a> Draft<'a> {
    pub fn new(
        schema: &'a Schema,
        prior: &'a Value,
        config: &'a Value,
        private: &'a Private,
    ) -> Self {
        Self {
            planned: propose::propose(schema, prior, config, &private.configured),
            schema,
            prior,
            config,
            private,
            planned_private: None,
            is_insistent: private.pending,
            replace: BTreeSet::new(),
            in_place: BTreeSet::new(),
            unequal: Vec::new(),
        }
    }

    pub fn typed<T>(&mut self) -> Plan<'_, 'a, T> {
        Plan {
            draft: self,
            of: PhantomData,
        }
    }

    /// Plans `value`, or keeps the prior spelling of it.
    pub fn set(&mut self, name: &str, value: Value) {
        let prior = self.prior.get(name);
        let attribute = self.attribute(name);
        let value = match !self.prior.is_null() && attribute.same(&value, prior) {
            true => prior.clone(),
            false => attribute.planned(&value),
        };
        self.planned.set(name, value);
    }

    /// Replaces the resource if this attribute changes.
    pub fn replace(&mut self, name: &'static str) {
        self.replace.insert(name);
    }

    /// Plans the configured value, which the type knows to differ from state, and replaces the resource.
    pub fn replace_despite_spelling(&mut self, name: &'static str) {
        self.planned.set(name, self.config.get(name).clone());
        self.unequal.push(name);
    }

    /// Plans an update that no argument shows the need for. The type needs a volatile attribute.
    pub fn insist(&mut self) {
        self.is_insistent = true;
    }

    /// Whether an update is owed under `ignore_changes = all`, where core hands state back as the
    /// configuration, `id` and all. It then undoes any plan of a legacy type, so this one must not pass for such.
    pub fn overrules_ignore_changes(&self) -> bool {
        self.is_insistent
            && !self.config.get("id").is_null()
            && only_fills_in(self.schema.body(), self.config, self.prior)
    }

    /// The attributes whose change replaces the resource.
    pub fn replacing(&self) -> Vec<&'static str> {
        if self.prior.is_null() || self.planned.is_null() {
            return Vec::new();
        }
        let changed = self.schema.differing(self.prior, &self.planned);
        let forcing = changed.filter(|attribute| {
            let name = attribute.name;
            let declared = forces(attribute, self.prior.get(name), self.planned.get(name));
            self.replace.contains(name) || (declared && !self.in_place.contains(name))
        });
        let forcing = forcing.map(|attribute| attribute.name);
        let others = forcing.filter(|name| !self.unequal.contains(name));
        others.chain(self.unequal.iter().copied()).collect()
    }

    /// The planned object, and the attributes that force its replacement.
    pub fn finish(mut self) -> (Value, Vec<&'static str>) {
        if self.overrules_ignore_changes() {
            self.planned = self.prior.clone();
        }
        let replacing = self.replacing();
        if self.prior.is_null() || self.planned.is_null() {
            return (self.planned, replacing);
        }
        let resuming = self.is_insistent;
        let updating = self.schema.difference(self.prior, &self.planned) == Some(Effect::Remote);
        for attribute in self.schema.body().attributes() {
            let moves =
                (attribute.volatile && (updating || resuming)) || (attribute.resume && resuming);
            if moves && self.config.get(attribute.name).is_null() {
                self.planned.set(attribute.name, Value::Unknown);
            }
        }
        (self.planned, replacing)
    }

    fn attribute(&self, name: &str) -> &'a Attribute {
        let attribute = self.schema.body().attribute(name);
        attribute.expect("a field is in its block's schema")
    }
}

impl<'a, T: Block> Plan<'_, 'a, T> {
    /// The same plan, seen as a block that is flattened into this one.
    pub fn flattened<Part>(&mut self) -> Plan<'_, 'a, Part> {
        self.draft.typed()
    }

    /// The object in state, unless this is a create.
    pub fn prior(&self) -> Option<T> {
        let prior = self.draft.prior;
        (!prior.is_null()).then(|| T::from_value(&self.draft.schema.effective(prior)))
    }

    pub fn config(&self) -> View<'a, T> {
        View::new(self.draft.schema.ty(), self.draft.config)
    }

    pub fn planned(&self) -> View<'_, T> {
        View::new(self.draft.schema.ty(), &self.draft.planned)
    }

    /// The planned value as resource code will see it, once every part of it is known.
    pub fn known<V: Attr>(&self, field: Field<T, V>) -> Option<V> {
        let (draft, name) = (&*self.draft, field.name);
        let value = (draft.attribute(name)).effective(draft.planned.get(name), draft.schema.system);
        value.is_known().then(|| V::decode(&value))
    }

    /// Whether it differs from state, or may. In a create, whatever is set has changed.
    pub fn changed<V>(&self, field: Field<T, V>) -> bool {
        let draft = &*self.draft;
        let (planned, prior) = (draft.planned.get(field.name), draft.prior.get(field.name));
        !draft.attribute(field.name).same(planned, prior)
    }

    /// The attributes that differ from state, or may.
    pub fn changes(&self) -> Vec<&'static str> {
        let draft = &*self.draft;
        let changed = draft.schema.differing(draft.prior, &draft.planned);
        changed.map(|attribute| attribute.name).collect()
    }

    /// Whether the apply will do more to the remote object than relabel it.
    pub fn is_remote_change(&self) -> bool {
        let draft = &*self.draft;
        let difference = draft.schema.difference(draft.prior, &draft.planned);
        difference == Some(Effect::Remote) || self.is_resuming()
    }

    pub fn is_replacement(&self) -> bool {
        !self.draft.replacing().is_empty()
    }

    /// Whether the apply will finish a wait that ended early.
    pub fn is_resuming(&self) -> bool {
        self.draft.private.pending && !self.draft.prior.is_null()
    }

    pub fn set<V: Attr>(&mut self, field: Field<T, V>, value: V) {
        self.draft.set(field.name, value.encode());
    }

    /// As [`Self::set`], for a value that has unknown parts.
    pub fn set_partly<V>(&mut self, field: Field<T, V>, value: Value) {
        self.draft.set(field.name, value);
    }

    /// Leaves a computed attribute to the apply, unless the configuration sets it. This alone plans an update.
    pub fn unknown<V>(&mut self, field: Field<T, V>) {
        let attribute = self.draft.attribute(field.name);
        if attribute.is_omitted(self.draft.config.get(field.name)) {
            self.draft.planned.set(field.name, Value::Unknown);
        }
    }

    /// In a legacy type, leaves an argument to the apply although the configuration sets it.
    pub fn withhold<V>(&mut self, field: Field<T, V>) {
        self.draft.planned.set(field.name, Value::Unknown);
    }

    /// Replaces the resource if this attribute changes.
    pub fn replace<V>(&mut self, field: Field<T, V>) {
        self.draft.replace(field.name);
    }

    /// Lets this change of a `replace` attribute be an update.
    pub fn in_place<V>(&mut self, field: Field<T, V>) {
        self.draft.in_place.insert(field.name);
    }
}

/// Whether `object` is `config` but for computed attributes that are left out there.
fn only_fills_in(body: &Body, config: &Value, object: &Value) -> bool {
    body.attributes().iter().all(|attribute| {
        let (given, held) = (config.get(attribute.name), object.get(attribute.name));
        let within = |inner: &Body| {
            let (given, held) = (attribute.ty.objects(given), attribute.ty.objects(held));
            let mut pairs = given.iter().zip(held.iter());
            given.len() == held.len() && pairs.all(|(one, other)| only_fills_in(inner, one, other))
        };
        given == held
            || (attribute.computed && given.is_null())
            || attribute.nested().is_some_and(within)
    })
}

/// Whether a change touches an attribute that is declared `replace`, at any depth.
fn forces(attribute: &Attribute, before: &Value, after: &Value) -> bool {
    if attribute.replace {
        return !attribute.same(before, after);
    }
    let Some(body) = attribute.nested() else {
        return false;
    };
    let within = |value: &'_ Value, index: usize, name: &str| match value {
        Value::Unknown => Value::Unknown,
        _ => (attribute.ty.objects(value).get(index)).map_or(Value::Null, |x| x.get(name).clone()),
    };
    let count = attribute
        .ty
        .objects(before)
        .len()
        .max(attribute.ty.objects(after).len());
    (0..count.max(1)).any(|index| {
        body.attributes().iter().any(|inner| {
            forces(
                inner,
                &within(before, index, inner.name),
                &within(after, index, inner.name),
            )
        })
    })
}
