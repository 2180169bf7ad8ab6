//! Facts that one provider process leaves for another, as files in the stack's `.terraform` folder.
//!
//! The folder may be missing or read-only, and a saved plan may be applied elsewhere. So a process keeps in memory
//! what it cannot write, and losing a note must never do harm.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::Write;
use std::marker::PhantomData;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, Once, PoisonError};
use std::time::Duration;

use aws_lc_rs::digest;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::cli::PARENT;
use crate::log;

const RUN_PREFIX: &str = "run-";
/// No run is still going after this.
const LONGEST_RUN: Duration = Duration::from_hours(24);

/// A set of facts of one type.
pub struct Topic<T> {
    name: &'static str,
    outlasts_run: bool,
    of: PhantomData<fn() -> T>,
}

/// The JSON of each fact, by its path within our folder.
#[derive(Default)]
pub struct Notes(Mutex<BTreeMap<PathBuf, String>>);

impl<T> Topic<T> {
    /// For the processes of this one command.
    pub const fn of_run(name: &'static str) -> Self {
        Self {
            name,
            outlasts_run: false,
            of: PhantomData,
        }
    }

    /// For later commands in the same folder too, in any workspace.
    pub const fn of_folder(name: &'static str) -> Self {
        Self {
            outlasts_run: true,
            ..Self::of_run(name)
        }
    }

    fn folder(&self) -> PathBuf {
        match PARENT.as_ref().filter(|_| !self.outlasts_run) {
            Some(parent) => Path::new(&format!("{RUN_PREFIX}{}", parent.token)).join(self.name),
            None => self.name.into(),
        }
    }

    fn file(&self, json: &str) -> PathBuf {
        let hash = digest::digest(&digest::SHA256, json.as_bytes());
        self.folder().join(hex::encode(&hash.as_ref()[..16]))
    }
}

impl Notes {
    pub fn add<T: Serialize>(&self, topic: &Topic<T>, fact: &T) {
        static TIDY: Once = Once::new();
        let json = json(fact);
        let file = topic.file(&json);
        if let Some(root) = root() {
            TIDY.call_once(|| remove_old_runs(&root));
            let written = fs::create_dir_all(root.join(topic.folder()))
                .and_then(|()| fs::write(root.join(&file), &json));
            match written {
                Ok(()) => return,
                Err(error) => {
                    log::info(format_args!("cannot write in {}: {error}", root.display()))
                }
            }
        }
        self.memory().insert(file, json);
    }

    /// As [`Self::add`], and locked from the start. `None` where the folder does not take it.
    pub fn add_locked<T: Serialize>(&self, topic: &Topic<T>, fact: &T) -> Option<File> {
        let (root, json) = (root()?, json(fact));
        fs::create_dir_all(root.join(topic.folder())).ok()?;
        let mut file = File::create(root.join(topic.file(&json))).ok()?;
        file.try_lock().ok()?;
        file.write_all(json.as_bytes()).ok().map(|()| file)
    }

    /// Keeps a fact from other takers until the file is dropped or the process dies. `None` if one has it now.
    pub fn lock<T: Serialize>(&self, topic: &Topic<T>, fact: &T) -> Option<File> {
        let path = root()?.join(topic.file(&json(fact)));
        let file = File::options().write(true).open(&path).ok()?;
        // Its last holder may have removed it just now.
        (file.try_lock().is_ok() && path.exists()).then_some(file)
    }

    pub fn remove<T: Serialize>(&self, topic: &Topic<T>, fact: &T) {
        let file = topic.file(&json(fact));
        self.memory().remove(&file);
        _ = root().map(|root| fs::remove_file(root.join(file)));
    }

    pub fn has<T: Serialize>(&self, topic: &Topic<T>, fact: &T) -> bool {
        let file = topic.file(&json(fact));
        self.memory().contains_key(&file) || root().is_some_and(|root| root.join(file).exists())
    }

    pub fn all<T: DeserializeOwned>(&self, topic: &Topic<T>) -> Vec<T> {
        let folder = topic.folder();
        let mut texts = self.memory().clone();
        texts.retain(|file, _| file.starts_with(&folder));
        let entries = root().and_then(|root| fs::read_dir(root.join(&folder)).ok());
        texts.extend(entries.into_iter().flatten().flatten().filter_map(|entry| {
            Some((
                folder.join(entry.file_name()),
                fs::read_to_string(entry.path()).ok()?,
            ))
        }));
        let facts = texts.values().map(|text| serde_json::from_str(text));
        facts.flatten().collect()
    }

    fn memory(&self) -> MutexGuard<'_, BTreeMap<PathBuf, String>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn json(fact: &impl Serialize) -> String {
    serde_json::to_string(fact).expect("a fact has only string keys")
}

/// The CLI starts a provider in the stack's folder.
fn root() -> Option<PathBuf> {
    PARENT.as_ref()?;
    let data = std::env::var_os("TF_DATA_DIR").filter(|folder| !folder.is_empty());
    Some(Path::new(&data.unwrap_or(".terraform".into())).join("awsedge"))
}

fn remove_old_runs(root: &Path) {
    for entry in fs::read_dir(root).into_iter().flatten().flatten() {
        let age = (entry.metadata().ok()).and_then(|facts| facts.modified().ok()?.elapsed().ok());
        if entry.file_name().to_string_lossy().starts_with(RUN_PREFIX) && age > Some(LONGEST_RUN) {
            _ = fs::remove_dir_all(entry.path());
        }
    }
}
