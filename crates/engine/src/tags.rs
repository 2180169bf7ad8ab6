//! Tags: the resource's own, the provider's defaults, and those to ignore.

use std::collections::{BTreeMap, BTreeSet};

use tfplugin::{Attr, Attribute, Value};

use crate::mark::MARK_TAG;

pub const ALL: &str = "tags_all";
pub const OWN: &str = "tags";

pub type Tags = BTreeMap<String, String>;

#[derive(Debug, Default, PartialEq)]
pub struct TagChange {
    pub set: Tags,
    pub remove: Vec<String>,
}

/// The provider's `default_tags` and `ignore_tags`.
#[derive(Clone, Default)]
pub struct Tagging {
    pub defaults: Tags,
    /// At plan time, where the defaults depend on a resource.
    pub are_defaults_unknown: bool,
    pub ignored_keys: BTreeSet<String>,
    pub ignored_prefixes: BTreeSet<String>,
}

pub fn argument() -> Attribute {
    let doc = "Tags. They override the provider's `default_tags`.";
    Attribute::of::<Tags>(OWN, doc).optional().label()
}

impl TagChange {
    pub fn between(before: &Tags, after: &Tags) -> Self {
        let changed = after
            .iter()
            .filter(|(key, value)| before.get(*key) != Some(value));
        Self {
            set: changed
                .map(|(key, value)| (key.clone(), value.clone()))
                .collect(),
            remove: before
                .keys()
                .filter(|key| !after.contains_key(*key))
                .cloned()
                .collect(),
        }
    }

    /// What leaves a revived object with only the tags that a create would have given it.
    pub fn afresh(held: &Tags, wanted: &Tags) -> Self {
        let mut held = held.clone();
        held.retain(|key, _| !is_reserved(key));
        Self::between(&held, wanted)
    }

    /// Between two objects.
    pub fn of(prior: &Value, planned: &Value) -> Self {
        Self::between(
            &Tags::decode(prior.get(ALL)),
            &Tags::decode(planned.get(ALL)),
        )
    }

    pub fn is_empty(&self) -> bool {
        self.set.is_empty() && self.remove.is_empty()
    }
}

impl Tagging {
    /// Without those that are ignored, AWS's own, or a deletion mark.
    pub fn visible(&self, mut tags: Tags) -> Tags {
        tags.retain(|key, _| !self.ignores(key));
        tags
    }

    /// `tags_all` for a configuration.
    pub fn planned(&self, config: &Value) -> Value {
        if self.are_defaults_unknown || !config.get(OWN).is_known() {
            return Value::Unknown;
        }
        self.visible(self.merged(config)).encode()
    }

    /// What a new object is given. A key that will be ignored afterwards is still set once.
    pub fn initial(&self, planned: &Value) -> Value {
        self.merged(planned).encode()
    }

    /// Takes an object whose `tags_all` is all that AWS holds, and whose `tags` is what the user set.
    pub fn split(&self, object: &mut Value) {
        let all = self.visible(Tags::decode(object.get(ALL)));
        let set = Tags::decode(object.get(OWN));
        let is_own = |(key, value): &(&String, &String)| {
            set.contains_key(*key) || self.defaults.get(*key) != Some(value)
        };
        let unseen = set.iter().filter(|(key, _)| self.ignores(key));
        let own = all.iter().filter(is_own).chain(unseen);
        let own: Tags = own
            .map(|(key, value)| (key.clone(), value.clone()))
            .collect();
        object.set(OWN, own.encode());
        object.set(ALL, all.encode());
    }

    fn merged(&self, object: &Value) -> Tags {
        let mut tags = self.defaults.clone();
        tags.extend(Tags::decode(object.get(OWN)));
        // Tags copied from a marked object must not carry its mark along.
        tags.retain(|key, _| !is_reserved(key));
        tags
    }

    pub(crate) fn ignores(&self, key: &str) -> bool {
        is_reserved(key)
            || self.ignored_keys.contains(key)
            || self
                .ignored_prefixes
                .iter()
                .any(|prefix| key.starts_with(prefix))
    }
}

/// Whether the key is AWS's own, or a deletion mark's.
pub(crate) fn is_reserved(key: &str) -> bool {
    key == MARK_TAG || key.starts_with("aws:")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn tags(pairs: &[(&str, &str)]) -> Value {
        pairs
            .iter()
            .map(|(key, value)| (key, Value::from(*value)))
            .collect()
    }

    #[test]
    fn what_aws_holds_is_split_by_who_set_it() {
        let tagging = Tagging {
            defaults: Tags::decode(&tags(&[("team", "a"), ("both", "x"), ("edited", "1")])),
            ignored_prefixes: ["cost".to_owned()].into(),
            ..Tagging::default()
        };
        let held = [
            ("team", "a"),
            ("both", "x"),
            ("edited", "2"),
            ("cost", "9"),
            ("aws:x", ""),
            (MARK_TAG, "m"),
        ];
        let mut object = Value::from_iter([
            (OWN, tags(&[("both", "x"), ("lost", "y")])),
            (ALL, tags(&held)),
        ]);
        tagging.split(&mut object);
        assert_eq!(*object.get(OWN), tags(&[("both", "x"), ("edited", "2")]));
        assert_eq!(
            *object.get(ALL),
            tags(&[("team", "a"), ("both", "x"), ("edited", "2")])
        );
    }
}
