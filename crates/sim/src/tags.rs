//! An object's tags, in either of the forms that AWS's services use.

use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::{Value, json};

const MAX_TAGS: usize = 50;

#[derive(Clone, Debug, Default, Serialize)]
pub struct Tags(pub BTreeMap<String, String>);

impl Tags {
    /// Reads a map, or a list of `{Key, Value}`.
    pub fn read(tags: &Value) -> Self {
        let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
        let from_map =
            (tags.as_object().into_iter().flatten()).map(|(key, value)| (key.clone(), text(value)));
        let from_list = (tags.as_array().into_iter().flatten())
            .map(|tag| (text(&tag["Key"]), text(&tag["Value"])));
        Self(from_map.chain(from_list).collect())
    }

    /// These tags and `added`, or why AWS refuses them.
    pub fn with(&self, added: &Value) -> Result<Self, String> {
        let mut added = Self::read(added);
        let allowed = |c: char| c.is_alphanumeric() || c == ' ' || "_.:/=+-@".contains(c);
        for (key, value) in &added.0 {
            if key.to_ascii_lowercase().starts_with("aws:") {
                return Err(format!("The tag key {key} has the reserved prefix aws:."));
            }
            if !key.chars().chain(value.chars()).all(allowed) {
                return Err(format!(
                    "The tag {key} must satisfy regular expression pattern: ([\\p{{L}}\\p{{Z}}\\p{{N}}_.:/=+\\-@]*)"
                ));
            }
        }
        let mut all = self.clone();
        all.0.append(&mut added.0);
        if all.0.len() > MAX_TAGS {
            return Err("Number of tags exceeds resource tag limit.".into());
        }
        Ok(all)
    }

    pub fn remove<'a>(&mut self, keys: impl Iterator<Item = &'a str>) {
        for key in keys {
            self.0.remove(key);
        }
    }

    pub fn if_any(&self) -> Option<&Self> {
        (!self.0.is_empty()).then_some(self)
    }

    pub fn list(&self) -> Vec<Value> {
        let pairs = self.0.iter();
        pairs
            .map(|(key, value)| json!({"Key": key, "Value": value}))
            .collect()
    }
}
