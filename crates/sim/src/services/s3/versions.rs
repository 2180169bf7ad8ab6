//! What a bucket holds: each key's versions. No operation on one version walks the others.

use std::collections::BTreeMap;
use std::ops::Bound;

use bytes::Bytes;

use super::content::Checksum;
use crate::clock::Time;
use crate::error::{ApiError, ApiResult};
use crate::tags::Tags;

/// A version's id ends in its serial number, in this many hexadecimal digits. So a list can go on
/// from a version that has been deleted since.
const SERIAL_DIGITS: usize = 8;

#[derive(Clone, Default)]
pub struct Contents {
    keys: BTreeMap<String, History>,
    last_serial: u32,
}

/// Never empty.
#[derive(Clone, Default)]
pub struct History {
    versions: BTreeMap<u32, Object>,
    /// Where the version that was written without versioning is, or was.
    null_serial: Option<u32>,
}

#[derive(Clone, Default)]
pub struct Object {
    pub version: Option<String>,
    pub delete_marker: bool,
    pub content: Bytes,
    /// In hexadecimal. It is the ETag too, unless the object came in parts or is under KMS.
    pub md5: String,
    pub etag: String,
    pub modified: Time,
    /// The headers that were stored with it, and come back with it.
    pub headers: BTreeMap<String, String>,
    pub checksum: Option<Checksum>,
    pub tags: Tags,
    /// A canned ACL's name.
    pub acl: String,
}

impl Contents {
    pub fn is_empty(&self) -> bool {
        self.keys.is_empty()
    }

    /// The keys in order, from `first` on.
    pub fn from(&self, first: &str) -> impl Iterator<Item = (&String, &History)> + use<'_> {
        (self.keys).range::<str, _>((Bound::Included(first), Bound::Unbounded))
    }

    /// That version, or the newest. A delete marker counts as absent.
    pub fn get(&self, key: &str, version: Option<&str>) -> ApiResult<&Object> {
        let history = self.keys.get(key);
        let object = history.and_then(|it| it.versions.get(&it.find(version)?));
        (object.filter(|it| !it.delete_marker)).ok_or_else(|| missing(version))
    }

    pub fn get_mut(&mut self, key: &str, version: Option<&str>) -> ApiResult<&mut Object> {
        let object = self.keys.get_mut(key).and_then(|history| {
            let serial = history.find(version)?;
            history.versions.get_mut(&serial)
        });
        (object.filter(|it| !it.delete_marker)).ok_or_else(|| missing(version))
    }

    /// An object with a version gets the end of its id here. One without replaces the null version.
    pub fn push(&mut self, key: &str, mut object: Object) -> &Object {
        self.last_serial += 1;
        let (serial, history) = (self.last_serial, self.keys.entry(key.into()).or_default());
        if let Some(id) = &mut object.version {
            id.truncate(id.len().saturating_sub(SERIAL_DIGITS));
            id.push_str(&format!("{serial:0SERIAL_DIGITS$x}"));
        } else if let Some(replaced) = history.null_serial.replace(serial) {
            history.versions.remove(&replaced);
        }
        history.versions.entry(serial).or_insert(object)
    }

    pub fn remove(&mut self, key: &str, version: &str) -> Option<Object> {
        let history = self.keys.get_mut(key)?;
        let removed = history.versions.remove(&history.find(Some(version))?);
        if history.versions.is_empty() {
            self.keys.remove(key);
        }
        removed
    }
}

impl History {
    pub fn newest(&self) -> Option<&Object> {
        self.versions.values().next_back()
    }

    /// Newest first, starting after the version `marker` if there is one.
    pub fn older_than(&self, marker: Option<&str>) -> impl Iterator<Item = &Object> + use<'_> {
        let end = marker.and_then(|id| self.serial_of(id)).unwrap_or(u32::MAX);
        self.versions.range(..end).rev().map(|(_, object)| object)
    }

    fn find(&self, version: Option<&str>) -> Option<u32> {
        let Some(id) = version else {
            return self.versions.keys().next_back().copied();
        };
        let serial = self.serial_of(id)?;
        (self.versions.get(&serial)?.version_id() == id).then_some(serial)
    }

    fn serial_of(&self, id: &str) -> Option<u32> {
        if id == "null" {
            return self.null_serial;
        }
        u32::from_str_radix(id.get(id.len().checked_sub(SERIAL_DIGITS)?..)?, 16).ok()
    }
}

impl Object {
    pub fn version_id(&self) -> &str {
        self.version.as_deref().unwrap_or("null")
    }
}

fn missing(version: Option<&str>) -> ApiError {
    let (code, message) = match version {
        Some(_) => ("NoSuchVersion", "The specified version does not exist."),
        None => ("NoSuchKey", "The specified key does not exist."),
    };
    ApiError::new(404, code, message)
}
