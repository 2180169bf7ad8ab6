//! The attributes that many types have, and a way to reach them by name.

use tfplugin::{Attr, Schema, Value};

use crate::services::prelude::*;

pub const TAGS: &str = "tags_all";
pub const REFERENCE: &str = "caller_reference";
const WAITS: &str = "wait_for_deployment";

/// What AWS puts on an object, as the legacy types declare it.
#[derive(Block, Default, Clone, Debug, PartialEq)]
pub struct Stamp {
    /// Its ARN.
    #[tf(computed)]
    arn: String,
    /// The version of its configuration.
    #[tf(computed, volatile)]
    etag: String,
    /// Its id.
    #[tf(optional, computed)]
    pub id: String,
}

/// The same for the newer types, which have tags.
#[derive(Block, Default, Clone, Debug, PartialEq)]
pub struct TaggedStamp {
    /// Every tag, with the provider's defaults.
    #[tf(computed, label)]
    pub tags_all: Tags,
    #[tf(flatten, except(id))]
    stamp: Stamp,
    /// Its id.
    #[tf(computed)]
    id: String,
}

/// Empty where the type lacks it.
pub fn get<A: Attr>(object: &impl Block, name: &str) -> A {
    A::decode(object.to_value().get(name))
}

/// Passes over those that the type lacks.
pub fn set<'a, T: Block>(
    object: &mut T,
    values: impl IntoIterator<Item = (&'a str, impl Into<Value>)>,
) {
    let mut all = object.to_value();
    for (name, value) in values {
        all.set(name, value.into());
    }
    *object = T::from_value(&all);
}

/// A copy, but for one attribute.
pub fn with<T: Block + Clone>(object: &T, name: &str, text: &str) -> T {
    let mut copy = object.clone();
    set(&mut copy, [(name, text)]);
    copy
}

pub fn has_tags<T: Block>() -> bool {
    matches!(T::default().to_value(), Value::Map(all) if all.contains_key(TAGS))
}

/// Whether an apply waits until a change is live.
pub fn waits(object: &impl Block) -> bool {
    *object.to_value().get(WAITS) != false.encode()
}

/// The arguments that AWS is sent, in which two objects differ.
pub fn changes<T: Block>(one: &T, other: &T) -> Vec<&'static str> {
    let (schema, one, other) = (Schema::plain(T::body()), one.to_value(), other.to_value());
    let sent = (schema.differing(&one, &other)).filter(|each| each.is_sent() && each.name != "id");
    sent.map(|each| each.name).collect()
}
