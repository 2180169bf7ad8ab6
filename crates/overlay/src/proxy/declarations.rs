//! What a provider declares, and a cache of it that spares starting the official provider.

use std::collections::BTreeMap;
use std::fs;
use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Result, bail};
use bytes::Bytes;
use prost::Message;
use tfplugin::proto::{Diagnostic, ServerCapabilities, Severity};
use tfplugin::transport::{Handler, only_reply};

use crate::cli_config::path_variable;

/// A provider's replies, byte for byte.
#[derive(Clone, PartialEq, Message)]
pub struct Declarations {
    #[prost(bytes = "bytes", tag = "1")]
    pub identities: Bytes,
    /// Comes last, so that a file that was cut short cannot pass for whole.
    #[prost(bytes = "bytes", tag = "2")]
    pub schema: Bytes,
}

/// Encoded schemas by type name. The official provider has thousands, of which we read a few.
pub type Encoded = BTreeMap<String, Bytes>;

/// The reply to `GetSchema`, decoded one level deep.
#[derive(Clone, PartialEq, Message)]
pub struct Index {
    #[prost(bytes = "bytes", tag = "1")]
    pub provider: Bytes,
    #[prost(btree_map = "string, bytes", tag = "2")]
    pub resources: Encoded,
    #[prost(btree_map = "string, bytes", tag = "3")]
    pub data_sources: Encoded,
    #[prost(message, repeated, tag = "4")]
    pub diagnostics: Vec<Diagnostic>,
    #[prost(message, optional, tag = "6")]
    pub capabilities: Option<ServerCapabilities>,
    #[prost(btree_map = "string, bytes", tag = "7")]
    pub functions: Encoded,
    #[prost(btree_map = "string, bytes", tag = "8")]
    pub ephemeral_resources: Encoded,
    #[prost(btree_map = "string, bytes", tag = "9")]
    pub list_resources: Encoded,
    #[prost(btree_map = "string, bytes", tag = "11")]
    pub actions: Encoded,
}

/// The reply to `GetResourceIdentitySchemas` or `GetFunctions`, decoded one level deep.
#[derive(Clone, PartialEq, Message)]
pub struct Listing {
    #[prost(btree_map = "string, bytes", tag = "1")]
    pub entries: Encoded,
}

impl Declarations {
    pub async fn ask(provider: Arc<dyn Handler>) -> Result<Self> {
        let ask = |method| only_reply(provider.clone().call(method, Bytes::new()));
        let schema = ask("GetSchema").await?;
        let diagnostics = Index::decode(schema.clone())?.diagnostics;
        if let Some(error) = diagnostics
            .iter()
            .find(|found| found.severity() == Severity::Error)
        {
            bail!("{}: {}", error.summary, error.detail);
        }
        let identities = match ask("GetResourceIdentitySchemas").await {
            Err(status) if status.code() == tonic::Code::Unimplemented => Bytes::new(),
            reply => reply?,
        };
        Ok(Self { identities, schema })
    }
}

/// Entries are named by the hash of the package that gave them, so none is ever stale.
pub struct Cache {
    /// The first that takes files is used.
    folders: Vec<PathBuf>,
}

impl Cache {
    /// The user's cache, and else `fallback`.
    pub fn new(fallback: PathBuf) -> Self {
        let users =
            path_variable("AWSEDGE_CACHE_DIR").or_else(|| Some(system_cache()?.join("awsedge")));
        let folders = users.into_iter().chain([fallback]).collect();
        Self { folders }
    }

    pub fn read(&self, hash: &str) -> Option<Declarations> {
        self.folders.iter().find_map(|folder| {
            let bytes = Bytes::from(fs::read(folder.join(file_name(hash))).ok()?);
            Declarations::decode(bytes)
                .ok()
                .filter(|found| !found.schema.is_empty())
        })
    }

    /// Failing costs only time.
    pub fn write(&self, hash: &str, declarations: &Declarations) {
        let write = |folder: &PathBuf| -> io::Result<()> {
            fs::create_dir_all(folder)?;
            let mut file = tempfile::NamedTempFile::new_in(folder)?;
            file.write_all(&declarations.encode_to_vec())?;
            file.persist(folder.join(file_name(hash)))?;
            Ok(())
        };
        let _ = self.folders.iter().any(|folder| write(folder).is_ok());
    }
}

fn file_name(hash: &str) -> String {
    format!("schema-{}", hex::encode(hash))
}

fn system_cache() -> Option<PathBuf> {
    if cfg!(windows) {
        return path_variable("LOCALAPPDATA");
    }
    let usual = if cfg!(target_os = "macos") {
        "Library/Caches"
    } else {
        ".cache"
    };
    path_variable("XDG_CACHE_HOME").or_else(|| Some(std::env::home_dir()?.join(usual)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_entry_that_was_cut_short_is_a_miss() {
        let folder = tempfile::tempdir().unwrap();
        let unwritable = folder.path().join("file");
        fs::write(&unwritable, "").unwrap();
        let cache = Cache {
            folders: vec![unwritable, folder.path().to_owned()],
        };
        let declarations = Declarations {
            identities: "identities".into(),
            schema: "schema".into(),
        };
        cache.write("h1:a/b=", &declarations);
        assert_eq!(cache.read("h1:a/b="), Some(declarations.clone()));
        assert_eq!(cache.read("h1:other"), None);

        let whole = declarations.encode_to_vec();
        for length in 0..whole.len() {
            fs::write(folder.path().join(file_name("h1:a/b=")), &whole[..length]).unwrap();
            assert_eq!(cache.read("h1:a/b="), None, "{length}");
        }
    }
}
