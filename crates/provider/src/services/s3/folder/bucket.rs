//! A folder's calls to S3, which take names within its prefix.

use std::fmt::Display;
use std::ops::Bound::{Excluded, Unbounded};

use aws_sdk_s3::operation::head_object::HeadObjectOutput;
use aws_sdk_s3::primitives::{ByteStream, SdkBody};
use aws_sdk_s3::types::EncodingType;
use base64::prelude::{BASE64_STANDARD, Engine};
use percent_encoding::percent_decode_str;

use super::Folder;
use super::manifest::{Stamp, digest};
use super::source::{self, File};
use crate::services::prelude::*;
use crate::services::s3::api::in_other_region;

/// The metadata that says which folder uploaded an object, and what: `TOKEN-DIGEST`.
const OWNER: &str = "awsedge-folder";
const LONGEST_KEY: usize = 1024;
/// A larger file is read as it is sent.
const LARGEST_IN_MEMORY: u64 = 128 << 10;

pub struct Bucket<'a> {
    name: String,
    prefix: String,
    folder_id: String,
    pub cx: &'a Context,
}

pub struct Listed {
    pub etag: String,
    modified: i64,
}

/// What became of an object that was to be deleted.
#[derive(PartialEq)]
pub enum Removal {
    /// It is gone, or another folder has it now.
    Done,
    LeftToItsWriter,
}

pub fn check_name(name: &str) -> Result<(), String> {
    match name {
        "" => Err("must be a bucket's name".to_owned()),
        // Its listings are in no order.
        _ if name.ends_with("--x-s3") => Err("must not be a directory bucket".to_owned()),
        _ => Ok(()),
    }
}

pub fn check_key(key: &str) -> Result<(), String> {
    if key.contains(char::is_control) {
        Err("must hold no line break or other control character".to_owned())
    } else if key.len() > LONGEST_KEY {
        Err(format!("must have at most {LONGEST_KEY} bytes"))
    } else {
        Ok(())
    }
}

/// Empty, or ending in its only trailing slash.
pub fn as_prefix(text: &str) -> String {
    let parts = text
        .split(['/', '\\'])
        .filter(|it| !matches!(*it, "" | "."));
    parts.flat_map(|part| [part, "/"]).collect()
}

/// A text that sorts before `key`, and after nearly all others that do.
pub fn just_before(key: &str) -> String {
    let mut before = key.to_owned();
    let lower = before
        .pop()
        .and_then(|last| char::from_u32(u32::from(last).checked_sub(1)?));
    if let Some(lower) = lower.filter(char::is_ascii_graphic) {
        before.extend([lower, '~']);
    }
    before
}

impl Listed {
    pub fn stamp(&self) -> Stamp {
        digest([self.etag.as_bytes(), &self.modified.to_be_bytes()])
    }
}

impl<'a> Bucket<'a> {
    pub fn of(folder: &Folder, cx: &'a Context) -> Self {
        Self {
            name: folder.bucket.clone(),
            prefix: as_prefix(&folder.prefix),
            folder_id: folder.id.clone(),
            cx,
        }
    }

    pub fn url(&self) -> String {
        format!("s3://{}/{}", self.name, self.prefix)
    }

    /// Those of `names` that exist. Each page starts at the next of them, so others' objects cost next to nothing.
    pub async fn list(&self, names: BTreeSet<&str>) -> Result<BTreeMap<String, Listed>> {
        let request = (self.cx.s3().list_objects_v2())
            .bucket(&self.name)
            .prefix(&self.prefix)
            .encoding_type(EncodingType::Url);
        let (mut found, mut reached) = (BTreeMap::new(), String::new());
        while let Some(next) = (names.range::<str, _>((Excluded(&*reached), Unbounded))).next() {
            let start = just_before(next).max(reached.clone());
            let start = Some(self.key(&start)).filter(|key| !key.is_empty());
            let send = || request.clone().set_start_after(start.clone()).send();
            let page = self.cx.call(send).await.map_err(in_other_region)?;
            let earlier = reached.clone();
            for object in page.contents() {
                let mut key = object.key().unwrap_or_default().to_owned();
                if page.encoding_type().is_some() {
                    let spaced = key.replace('+', " ");
                    key = percent_decode_str(&spaced).decode_utf8_lossy().into();
                }
                reached = key
                    .strip_prefix(&self.prefix)
                    .unwrap_or_default()
                    .to_owned();
                if names.contains(&*reached) {
                    let listed = Listed {
                        etag: unquoted(object.e_tag()),
                        modified: object.last_modified().map_or(0, |time| time.secs()),
                    };
                    found.insert(reached.clone(), listed);
                }
            }
            match page.is_truncated() {
                Some(true) if reached <= earlier => return Err(Error::incomplete("the next keys")),
                Some(true) => {}
                _ => break,
            }
        }
        Ok(found)
    }

    /// Gives the ETag. S3 checks the content against the digest that was planned.
    pub async fn put(&self, name: &str, file: &File) -> Result<String> {
        let body = body(file).await?;
        let client = self.cx.s3();
        let send = || {
            let body = body.try_clone().expect("files and bytes can be read again");
            client
                .put_object()
                .bucket(&self.name)
                .key(self.key(name))
                .body(ByteStream::new(body))
                .checksum_sha256(BASE64_STANDARD.encode(file.sha256))
                .content_type(&file.content_type)
                .set_cache_control(file.cache_control.clone())
                .metadata(OWNER, self.label(name, file))
                .send()
        };
        match self.cx.call(send).await {
            Ok(reply) => Ok(unquoted(reply.e_tag())),
            Err(error) if error.is("BadDigest") => Err(source::changed(file.path.display())),
            Err(error) => Err(self.about(name, in_other_region(error))),
        }
    }

    /// Whether an earlier apply of this folder has uploaded this very file.
    pub async fn holds(&self, name: &str, file: &File) -> bool {
        self.head(name).await.is_ok_and(|head| {
            label_on(&head) == Some(&self.label(name, file))
                && head.content_type() == Some(&file.content_type)
                && head.cache_control() == file.cache_control.as_deref()
        })
    }

    /// Deletes the object if this folder wrote it last.
    pub async fn remove(&self, name: &str) -> Result<Removal> {
        let head = self.head(name).await.found();
        let Some(head) = head.map_err(|error| self.about(name, error))? else {
            return Ok(Removal::Done);
        };
        match label_on(&head) {
            None => return Ok(Removal::LeftToItsWriter),
            Some(label) if !label.starts_with(&self.token(name)) => return Ok(Removal::Done),
            Some(_) => {}
        }
        let request = (self.cx.s3().delete_object())
            .bucket(&self.name)
            .key(self.key(name))
            .set_if_match(head.e_tag);
        match self.cx.call(|| request.clone().send()).await.found() {
            Err(error) if !error.is("PreconditionFailed") => Err(self.about(name, error)),
            _ => Ok(Removal::Done),
        }
    }

    async fn head(&self, name: &str) -> Result<HeadObjectOutput> {
        let request = self.cx.s3().head_object().bucket(&self.name);
        let request = request.key(self.key(name));
        let head = self.cx.call(|| request.clone().send()).await;
        // The reply to a HEAD has no body, so S3 gives no reason.
        head.map_err(|error| match error.failure().map(|it| it.status) {
            Some(403) => error.advise("Allow s3:GetObject and s3:ListBucket, to see whose it is."),
            _ => error,
        })
    }

    fn key(&self, name: &str) -> String {
        format!("{}{name}", self.prefix)
    }

    /// It depends on the name, since a copy to another key keeps its metadata.
    fn token(&self, name: &str) -> String {
        hex::encode(digest::<8>([&self.folder_id, name]))
    }

    fn label(&self, name: &str, file: &File) -> String {
        format!("{}-{}", self.token(name), hex::encode(file.digest))
    }

    fn about(&self, name: &str, error: Error) -> Error {
        error.advise(format!("The object is {}{name}.", self.url()))
    }
}

async fn body(file: &File) -> Result<SdkBody> {
    let changed = |why: &dyn Display| source::changed(file.path.display()).advise(why.to_string());
    let body = match file.size {
        ..=LARGEST_IN_MEMORY => {
            let content = tokio::fs::read(&file.path).await;
            SdkBody::from(content.map_err(|why| changed(&why))?)
        }
        _ => {
            let stream = ByteStream::read_from().path(&file.path);
            let stream = stream.buffer_size(1 << 16).build().await;
            stream.map_err(|why| changed(&why))?.into_inner()
        }
    };
    match body.content_length() {
        Some(size) if size != file.size => Err(source::changed(file.path.display())),
        _ => Ok(body),
    }
}

fn label_on(head: &HeadObjectOutput) -> Option<&String> {
    head.metadata()?.get(OWNER)
}

fn unquoted(etag: Option<&str>) -> String {
    etag.unwrap_or_default().trim_matches('"').to_owned()
}
