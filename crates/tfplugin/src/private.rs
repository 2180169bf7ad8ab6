//! Private state: what the provider remembers about an object, outside its attributes.
//!
//! It is a JSON object that other providers also write to. Ours is the key `awsedge`, whose value is
//! base64 because some of them read every value as bytes. All other keys pass through unchanged.

use std::collections::{BTreeMap, BTreeSet};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value as Json};

const KEY: &str = "awsedge";

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Private {
    /// A wait ended early, and the next apply finishes it.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub pending: bool,
    /// Facts that resource code keeps.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub notes: BTreeMap<String, String>,
    /// The resettable attributes that the last applied configuration set.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub(crate) configured: BTreeSet<String>,
    /// What a later release added.
    #[serde(flatten)]
    newer: Map<String, Json>,
    #[serde(skip)]
    others: Map<String, Json>,
}

impl Private {
    /// Anything unreadable counts as nothing remembered, as after an import.
    pub fn from_bytes(bytes: &[u8]) -> Self {
        let mut others: Map<String, Json> = serde_json::from_slice(bytes).unwrap_or_default();
        let ours = others.remove(KEY).and_then(|encoded| {
            serde_json::from_slice(&STANDARD.decode(encoded.as_str()?).ok()?).ok()
        });
        Self {
            others,
            ..ours.unwrap_or_default()
        }
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let mut all = self.others.clone();
        let ours = serde_json::to_string(self).expect("string keys always serialise");
        if ours != "{}" {
            all.insert(KEY.to_owned(), STANDARD.encode(ours).into());
        }
        if all.is_empty() {
            return Vec::new();
        }
        Json::Object(all).to_string().into_bytes()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Users' state holds these bytes, so every later release must read them.
    #[test]
    fn the_stored_format_opens_and_keeps_what_others_wrote() {
        let ours = r#"{"pending":true,"notes":{"account":"1"},"configured":["a"],"later":1}"#;
        let stored = format!(
            r#"{{"awsedge":"{}","schema_version":"1"}}"#,
            STANDARD.encode(ours)
        );
        let private = Private::from_bytes(stored.as_bytes());
        assert!(private.pending);
        assert_eq!(private.notes["account"], "1");
        assert!(private.configured.contains("a"));
        assert_eq!(private.to_bytes(), stored.as_bytes());
    }

    #[test]
    fn what_is_not_ours_remembers_nothing() {
        for bytes in [&b""[..], b"null", b"\xff", br#"{"awsedge":"?"}"#] {
            assert_eq!(Private::from_bytes(bytes), Private::default());
        }
    }
}
