//! The creates that have begun in this folder, and whose objects no state holds yet.
//!
//! A create keeps its entry locked, and removes it at its end. So one that is free was left by a create that died.

use std::fs::File;

use engine::run::Topic;
use serde::{Deserialize, Serialize};

use super::Head;
use crate::services::prelude::*;

const CREATES: Topic<Entry> = Topic::of_folder("creates");

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    pub type_name: String,
    pub account: Option<String>,
    /// A digest of the settings that were asked for.
    pub settings: String,
    /// A digest of [`super::Versioned::likeness`].
    pub likeness: String,
    /// The caller reference that was made for it, which also tells when it began.
    pub attempt: String,
    /// What AWS answered, if it did.
    pub made: Option<Made>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Made {
    pub id: String,
    pub reference: String,
    pub etag: String,
}

/// An entry that nobody else may take while this lasts.
pub struct Lease {
    pub entry: Entry,
    _lock: File,
}

/// The entries of one type in one account.
pub fn beside(own: &Entry, cx: &Context) -> Vec<Entry> {
    let mut all = cx.session.run.notes.all(&CREATES);
    all.retain(|each| each.type_name == own.type_name && each.account == own.account);
    all
}

/// Some state holds this object, as after an import, so no create may adopt it.
pub fn forget(held: &Head, cx: &Context) {
    let notes = &cx.session.run.notes;
    for entry in notes.all(&CREATES).iter().filter(|each| each.is_of(held)) {
        notes.remove(&CREATES, entry);
    }
}

impl Entry {
    pub fn is_of(&self, head: &Head) -> bool {
        match &self.made {
            Some(made) => made.id == head.id && made.reference == head.reference,
            None => self.attempt == head.reference,
        }
    }

    /// `None` where the folder takes no files.
    pub fn write(self, cx: &Context) -> Option<Lease> {
        let _lock = cx.session.run.notes.add_locked(&CREATES, &self)?;
        Some(Lease { entry: self, _lock })
    }

    /// `None` while its create goes on.
    pub fn take(self, cx: &Context) -> Option<Lease> {
        let _lock = cx.session.run.notes.lock(&CREATES, &self)?;
        Some(Lease { entry: self, _lock })
    }
}

impl Lease {
    pub fn remove(self, cx: &Context) {
        cx.session.run.notes.remove(&CREATES, &self.entry);
    }
}
