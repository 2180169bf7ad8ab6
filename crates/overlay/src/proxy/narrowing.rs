//! Shows core only the types that a stack names. Reading the other thousands is most of a plan's time.
//!
//! A type's schema is whole or absent, so a saved plan is the same either way, and a type that is
//! wrongly left out stops core with an error.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use bytes::{Buf, Bytes};
use prost::Message;
use prost::encoding::{DecodeContext, decode_key, skip_field};
use serde_json::Value;

use super::declarations::Declarations;
use crate::cli_config::{data_folder, path_variable};

/// The fields of the reply to `GetSchema` that map types to schemas.
const SECTIONS: [u32; 5] = [2, 3, 8, 9, 11];
const IDENTITIES: [u32; 1] = [1];

/// Every word in the configuration and the state that could be a type.
pub struct Mentions(BTreeSet<String>);

/// An entry of a protobuf map, without its value.
#[derive(Message)]
struct Entry {
    #[prost(string, tag = "1")]
    key: String,
}

impl Mentions {
    /// `None` unless all that the command can come across has been read.
    pub async fn of_this_run() -> Option<Self> {
        if !engine::run::plans_from_files() || path_variable("AWSEDGE_WHOLE_SCHEMA").is_some() {
            return None;
        }
        let mut mentions = Self(BTreeSet::new());
        for module in modules()? {
            mentions.read_module(&module)?;
        }
        // Core holds the state's lock by now, so nobody adds to it.
        let state = engine::run::pull_state().await.ok()?;
        let resources = state["resources"].as_array().into_iter().flatten();
        let types = resources.filter_map(|resource| resource["type"].as_str());
        mentions.0.extend(types.map(str::to_owned));
        Some(mentions)
    }

    pub fn narrow(&self, whole: &Declarations) -> Result<Declarations> {
        Ok(Declarations {
            identities: self.filter(whole.identities.clone(), &IDENTITIES)?,
            schema: self.filter(whole.schema.clone(), &SECTIONS)?,
        })
    }

    fn read_module(&mut self, folder: &Path) -> Option<()> {
        for entry in fs::read_dir(folder).ok()? {
            let path = entry.ok()?.path();
            let name = path.to_string_lossy();
            if [".tf", ".tofu", ".tf.json", ".tofu.json"]
                .iter()
                .any(|ending| name.ends_with(ending))
            {
                self.read(&String::from_utf8_lossy(&fs::read(&path).ok()?));
            }
        }
        Some(())
    }

    fn read(&mut self, text: &str) {
        let words = text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
        let types = words.filter(|word| word.starts_with("aws_"));
        self.0.extend(types.map(str::to_owned));
    }

    /// Goes field by field, so that those we know nothing of stay.
    fn filter(&self, mut rest: Bytes, sections: &[u32]) -> Result<Bytes> {
        let mut kept = Vec::new();
        while rest.has_remaining() {
            let start = rest.clone();
            let (tag, wire_type) = decode_key(&mut rest)?;
            let value = rest.clone();
            skip_field(wire_type, tag, &mut rest, DecodeContext::default())?;
            if !sections.contains(&tag)
                || self.0.contains(&Entry::decode_length_delimited(value)?.key)
            {
                kept.extend_from_slice(&start[..start.len() - rest.len()]);
            }
        }
        Ok(kept.into())
    }
}

/// The root's folder, and each that `init` recorded. Core loads no other.
fn modules() -> Option<BTreeSet<PathBuf>> {
    let mut folders = BTreeSet::from([PathBuf::from(".")]);
    let manifest = data_folder().join("modules/modules.json");
    if manifest.exists() {
        let manifest: Value = serde_json::from_slice(&fs::read(manifest).ok()?).ok()?;
        let recorded = manifest["Modules"].as_array()?.iter();
        let recorded = recorded.filter_map(|module| module["Dir"].as_str().map(PathBuf::from));
        // The record of a module outlives its removal.
        folders.extend(recorded.filter(|folder| folder.exists()));
    }
    Some(folders)
}

#[cfg(test)]
mod tests {
    use tfplugin::proto::{GetSchemaResponse, Schema};

    use super::*;

    #[test]
    fn unmentioned_types_go_and_all_else_stays() {
        let reply = |names: &[&str]| {
            let schemas = || names.iter().map(|&name| (name.into(), Schema::default()));
            let reply = GetSchemaResponse {
                provider: Some(Schema::default()),
                resource_schemas: schemas().collect(),
                data_source_schemas: schemas().collect(),
                functions: [("arn_parse".into(), Default::default())].into(),
                ..Default::default()
            };
            let newer_field = [0xf8, 0x01, 0x07];
            Bytes::from([&reply.encode_to_vec()[..], &newer_field].concat())
        };
        let mut mentions = Mentions(BTreeSet::new());
        mentions.read("\u{feff}resource \"aws_a\" \"x\" {}\r\nmoved { from = aws_c.x }");
        let whole = reply(&["aws_a", "aws_a_b", "aws_c"]);
        let narrowed = mentions.filter(whole, &SECTIONS).unwrap();
        assert_eq!(narrowed, reply(&["aws_a", "aws_c"]));
    }
}
