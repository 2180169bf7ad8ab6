//! What a folder has uploaded, and the form in which state holds that.
//!
//! The form is `1:`, then base64 of a deflate stream: each name followed by a line feed, a NUL, and then each
//! one's digest and stamp. Names sit together because they compress well, and digests do not.
//!
//! It is an attribute, since core gives no private state to the delete of a tainted object.

use std::io::Read;

use aws_lc_rs::digest::{Context as Hasher, SHA256};
use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::Compression;
use flate2::read::{DeflateDecoder, DeflateEncoder};

use crate::services::prelude::*;

const FORMAT: &str = "1:";

/// Of a file's content and headers.
pub type Digest = [u8; 12];
/// Of an object's ETag and time. It is all that a listing tells of an edit, under any encryption.
pub type Stamp = [u8; 8];

/// By name within the prefix.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Manifest(pub BTreeMap<String, Record>);

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Record {
    pub digest: Digest,
    /// Zeros once the object was seen edited or gone.
    pub stamp: Stamp,
}

impl Record {
    /// An upload that may have gone through.
    pub const UNSURE: Self = Self {
        digest: [0; _],
        stamp: [0; _],
    };

    pub fn is_intact(&self) -> bool {
        self.stamp != Self::UNSURE.stamp
    }
}

/// The start of the SHA-256 of several parts, each with its length.
pub fn digest<const N: usize>(parts: impl IntoIterator<Item = impl AsRef<[u8]>>) -> [u8; N] {
    let mut hasher = Hasher::new(&SHA256);
    for part in parts {
        hasher.update(&(part.as_ref().len() as u64).to_be_bytes());
        hasher.update(part.as_ref());
    }
    let whole = hasher.finish();
    std::array::from_fn(|at| whole.as_ref()[at])
}

impl Manifest {
    /// Adds the names that it lacks, as uploads that may have gone through.
    pub fn suspect(&mut self, names: impl Iterator<Item = String>) {
        for name in names {
            self.0.entry(name).or_insert(Record::UNSURE);
        }
    }

    pub fn pack(&self) -> String {
        let mut plain = Vec::new();
        for name in self.0.keys() {
            plain.extend(name.bytes().chain([b'\n']));
        }
        plain.push(0);
        for record in self.0.values() {
            plain.extend(record.digest.iter().chain(&record.stamp));
        }
        let mut packed = Vec::new();
        DeflateEncoder::new(&plain[..], Compression::default())
            .read_to_end(&mut packed)
            .expect("memory can be read");
        format!("{FORMAT}{}", BASE64_STANDARD.encode(packed))
    }

    pub fn unpack(text: &str) -> Result<Self> {
        Self::parse(text).ok_or_else(|| {
            let detail = "The folder's manifest in state is damaged, or is from a newer release. Upgrade the \
                provider, or remove the folder from state and apply, which uploads every file again.";
            Error::new("Cannot read the stored state", detail)
        })
    }

    fn parse(text: &str) -> Option<Self> {
        let packed = BASE64_STANDARD.decode(text.strip_prefix(FORMAT)?).ok()?;
        let mut plain = Vec::new();
        (DeflateDecoder::new(&packed[..]).read_to_end(&mut plain)).ok()?;
        let end = plain.iter().position(|byte| *byte == 0)?;
        let (mut records, mut manifest) = (&plain[end + 1..], Self::default());
        for name in str::from_utf8(&plain[..end]).ok()?.split_terminator('\n') {
            let mut record = Record::UNSURE;
            records.read_exact(&mut record.digest).ok()?;
            records.read_exact(&mut record.stamp).ok()?;
            manifest.0.insert(name.to_owned(), record);
        }
        records.is_empty().then_some(manifest)
    }
}
