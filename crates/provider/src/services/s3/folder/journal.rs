//! The syncs that have begun in this working folder, and whose uploads no state holds yet.
//!
//! A sync keeps its entry locked, and removes it at its end. Without an entry, the next apply uploads more
//! than it needs to, and may leave an object behind whose file was removed in between.

use std::fs::File;

use engine::run::Topic;
use serde::{Deserialize, Serialize};

use super::{Folder, bucket};
use crate::services::prelude::*;

const UPLOADS: Topic<Upload> = Topic::of_folder("uploads");
/// The folders that this run has planned to create, and not yet begun.
const COMING: Topic<Place> = Topic::of_run("coming-folders");

/// A bucket, a prefix and a source.
type Place = [String; 3];

#[derive(Serialize, Deserialize)]
pub struct Upload {
    pub id: String,
    /// Set where no state has the id, so that a create in this place may take it.
    place: Option<Place>,
    pub names: Vec<String>,
}

/// An entry that nobody else may take while this lasts.
pub struct Lease {
    pub upload: Upload,
    _lock: File,
}

impl Upload {
    pub fn of_create(folder: &Folder, names: Vec<String>) -> Self {
        Self {
            place: Some(place(folder)),
            ..Self::of_update(folder, names)
        }
    }

    pub fn of_update(folder: &Folder, names: Vec<String>) -> Self {
        Self {
            id: folder.id.clone(),
            place: None,
            names,
        }
    }

    /// `None` where the working folder takes no files, or has this very entry already.
    pub fn begin(self, cx: &Context) -> Option<Lease> {
        let notes = &cx.session.run.notes;
        if notes.has(&UPLOADS, &self) {
            return None;
        }
        let _lock = notes.add_locked(&UPLOADS, &self)?;
        Some(Lease {
            upload: self,
            _lock,
        })
    }
}

/// The names that syncs of this folder may have written.
pub fn names(id: &str, cx: &Context) -> Vec<String> {
    let all = cx.session.run.notes.all(&UPLOADS).into_iter();
    (all.filter(|it| it.id == id).flat_map(|it| it.names)).collect()
}

/// For a plan. Gives the names of an unfinished create that this one will take over.
pub fn announce_create(folder: &Folder, cx: &Context) -> Vec<String> {
    cx.session.run.notes.add(&COMING, &place(folder));
    unfinished(folder, cx).map_or_else(Vec::new, |lease| lease.upload.names)
}

pub fn take_over(folder: &Folder, cx: &Context) -> Option<Lease> {
    cx.session.run.notes.remove(&COMING, &place(folder));
    unfinished(folder, cx)
}

/// Leaves the folder's objects to a create that this run is about to make in the same place, if there is one.
pub fn hand_over(folder: &Folder, names: &[String], cx: &Context) -> bool {
    let upload = Upload::of_create(folder, names.to_vec());
    cx.session.run.notes.has(&COMING, &place(folder)) && upload.begin(cx).is_some()
}

pub fn close(id: &str, cx: &Context) {
    let notes = &cx.session.run.notes;
    for upload in notes.all(&UPLOADS).iter().filter(|it| it.id == id) {
        notes.remove(&UPLOADS, upload);
    }
}

fn unfinished(folder: &Folder, cx: &Context) -> Option<Lease> {
    let (notes, here) = (&cx.session.run.notes, Some(place(folder)));
    let mut all = notes.all(&UPLOADS);
    all.retain(|upload| upload.place == here);
    // A create that took over and died too has every name of the one before it.
    all.sort_by_key(|upload| std::cmp::Reverse(upload.names.len()));
    all.into_iter().find_map(|upload| {
        let _lock = notes.lock(&UPLOADS, &upload)?;
        Some(Lease { upload, _lock })
    })
}

fn place(folder: &Folder) -> Place {
    let prefix = bucket::as_prefix(&folder.prefix);
    [folder.bucket.clone(), prefix, folder.source.clone()]
}
