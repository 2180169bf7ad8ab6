//! What a function runs.

use std::sync::OnceLock;

use bytes::Bytes;
use serde_json::Value;

use crate::clock::Time;

/// Code and settings. An update makes a new one, and a published version shares `$LATEST`'s.
pub struct Deployment {
    /// The fields of a `FunctionConfiguration` that a client sets.
    pub settings: Value,
    pub code: Code,
    /// Kept, since a deleted layer goes on working where it is attached.
    pub layers: Vec<Code>,
    pub modified: Time,
    /// How loading the handler went, once provisioned concurrency has tried.
    pub init: OnceLock<Result<(), String>>,
}

#[derive(Clone, Default)]
pub struct Code {
    /// Empty for an image.
    pub zip: Bytes,
    pub sha256: String,
    pub unzipped_size: u64,
    /// `ImageUri`, `SourceKMSKeyArn` and `ResolvedS3Object`, where they apply.
    pub source: Value,
}

impl Deployment {
    pub fn text(&self, setting: &str) -> &str {
        self.settings[setting].as_str().unwrap_or_default()
    }
}
