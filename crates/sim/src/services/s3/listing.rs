//! Lists of what a bucket holds. A page costs its own length, however large the bucket is.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::versions::{Contents, History, Object};
use super::{Bucket, acl, bucket, invalid};
use crate::error::ApiResult;
use crate::protocol::{Input, merge};
use crate::services::{Operation, World, read};

const MAX_KEYS: usize = 1000;

pub const OPERATIONS: &[Operation] = &[
    read("ListObjects", |world, input| {
        by_marker(bucket(world, input)?, input)
    }),
    read("ListObjectsV2", by_token),
    read("ListObjectVersions", versions),
];

enum Entry<'a> {
    Folder(&'a str),
    Version {
        key: &'a str,
        object: &'a Object,
        is_latest: bool,
    },
}

struct Page<'a> {
    entries: Vec<Entry<'a>>,
    is_truncated: bool,
    limit: usize,
    input: &'a Input,
}

pub fn by_marker(bucket: &Bucket, input: &Input) -> ApiResult<Value> {
    let page = Page::of_current(&bucket.contents, input, input.text("Marker"))?;
    let next = page.last().filter(|_| input.has("Delimiter"));
    Ok(page.reply(json!({
        "Marker": page.spell(input.text("Marker")),
        "NextMarker": next.map(|it| page.spell(it.name())),
        "Contents": page.summaries(Some(bucket)),
    })))
}

/// A key as a URL's path holds it.
pub fn url_encoded(key: &str) -> String {
    const ENCODED: &AsciiSet = &(NON_ALPHANUMERIC.remove(b'/').remove(b'-'))
        .remove(b'_')
        .remove(b'.')
        .remove(b'*');
    utf8_percent_encode(key, ENCODED).to_string()
}

fn by_token(world: &mut World, input: &Input) -> ApiResult<Value> {
    let bucket = bucket(world, input)?;
    let after = match input.text("ContinuationToken") {
        "" => input.text("StartAfter").to_owned(),
        token => (hex::decode(token).ok())
            .and_then(|bytes| String::from_utf8(bytes).ok())
            .ok_or_else(|| invalid("The continuation token provided is incorrect"))?,
    };
    let page = Page::of_current(&bucket.contents, input, &after)?;
    Ok(page.reply(json!({
        "KeyCount": page.entries.len(),
        "ContinuationToken": input["ContinuationToken"],
        "StartAfter": input.optional("StartAfter").map(|it| page.spell(it)),
        "NextContinuationToken": page.last().map(|it| hex::encode(it.name())),
        "Contents": page.summaries(input.flag("FetchOwner").then_some(bucket)),
    })))
}

fn versions(world: &mut World, input: &Input) -> ApiResult<Value> {
    let bucket = &*bucket(world, input)?;
    let (after, marker) = (input.text("KeyMarker"), input.text("VersionIdMarker"));
    if after.is_empty() && !marker.is_empty() {
        return Err(invalid(
            "A version-id marker cannot be specified without a key marker.",
        ));
    }
    let page = Page::new(&bucket.contents, input, after, |key, history| {
        let is_done = key == after && marker.is_empty();
        let older = history.older_than((key == after).then_some(marker));
        older.take(if is_done { 0 } else { usize::MAX })
    })?;
    let (mut versions, mut markers) = (Vec::new(), Vec::new());
    let owner = acl::owner(&bucket.owner.account);
    for entry in &page.entries {
        let Entry::Version {
            key,
            object,
            is_latest,
        } = *entry
        else {
            continue;
        };
        let mut summary = page.summary(key, object);
        let more = json!({"VersionId": object.version_id(), "IsLatest": is_latest, "Owner": owner});
        merge(&mut summary, more);
        match object.delete_marker {
            true => markers.push(summary),
            false => versions.push(summary),
        }
    }
    let next_version = match page.last() {
        Some(Entry::Version { object, .. }) => Some(object.version_id()),
        _ => None,
    };
    let mut reply = page.reply(json!({
        "KeyMarker": page.spell(after),
        "VersionIdMarker": marker,
        "NextKeyMarker": page.last().map(|it| page.spell(it.name())),
        "NextVersionIdMarker": next_version,
    }));
    (reply["Versions"], reply["DeleteMarkers"]) = (versions.into(), markers.into());
    Ok(reply)
}

impl<'a> Page<'a> {
    fn of_current(contents: &'a Contents, input: &'a Input, after: &str) -> ApiResult<Self> {
        Self::new(contents, input, after, |key, history| {
            let newest = history.newest();
            (newest.filter(|it| key != after && !it.delete_marker)).into_iter()
        })
    }

    /// `shown` gives the versions of a key that belong in the list. It is asked about `after` too.
    fn new<Shown: Iterator<Item = &'a Object>>(
        contents: &'a Contents,
        input: &'a Input,
        after: &str,
        shown: impl Fn(&str, &'a History) -> Shown,
    ) -> ApiResult<Self> {
        let (prefix, delimiter) = (input.text("Prefix"), input.text("Delimiter"));
        let asked = input["MaxKeys"].as_i64().map(usize::try_from).transpose();
        let asked = asked.map_err(|_| invalid("Argument maxKeys must not be negative"))?;
        let limit = asked.unwrap_or(MAX_KEYS).min(MAX_KEYS);
        let (mut entries, mut keys) = (Vec::new(), contents.from(after.max(prefix)));
        while entries.len() <= limit
            && let Some((key, history)) = keys.next()
            && let Some(rest) = key.strip_prefix(prefix)
        {
            let mut objects = shown(key, history);
            let Some(at) = rest.find(delimiter).filter(|_| !delimiter.is_empty()) else {
                let newest = history.newest();
                let versions = objects.map(|object| Entry::Version {
                    key,
                    object,
                    is_latest: newest.is_some_and(|it| std::ptr::eq(it, object)),
                });
                entries.extend(versions.take(limit + 1 - entries.len()));
                continue;
            };
            let folder = &key[..prefix.len() + at + delimiter.len()];
            if folder > after {
                if objects.next().is_none() {
                    continue;
                }
                entries.push(Entry::Folder(folder));
            }
            let beyond = format!("{folder}{}", char::MAX);
            keys = contents.from(beyond.max(format!("{key}\0")).as_str());
        }
        let is_truncated = limit > 0 && entries.len() > limit;
        entries.truncate(limit);
        Ok(Self {
            entries,
            is_truncated,
            limit,
            input,
        })
    }

    /// The entry that the next page follows, if there is a next page.
    fn last(&self) -> Option<&Entry<'a>> {
        self.entries.last().filter(|_| self.is_truncated)
    }

    /// XML cannot hold every key, so a client may ask for them encoded as in a form.
    fn spell(&self, text: &str) -> String {
        match self.input.has("EncodingType") {
            true => url_encoded(text).replace("%20", "+"),
            false => text.into(),
        }
    }

    fn summaries(&self, with_owner_of: Option<&Bucket>) -> Vec<Value> {
        let owner = with_owner_of.map(|bucket| acl::owner(&bucket.owner.account));
        let summaries = self.entries.iter().filter_map(|entry| match entry {
            Entry::Folder(_) => None,
            Entry::Version { key, object, .. } => {
                let mut summary = self.summary(key, object);
                summary["Owner"] = json!(owner);
                Some(summary)
            }
        });
        summaries.collect()
    }

    fn summary(&self, key: &str, object: &Object) -> Value {
        let content = Some(object).filter(|it| !it.delete_marker);
        let class = object.headers.get("x-amz-storage-class");
        json!({
            "Key": self.spell(key),
            "LastModified": object.modified,
            "ETag": content.map(|it| &it.etag),
            "Size": content.map(|it| it.content.len()),
            "StorageClass": content.map(|_| class.map_or("STANDARD", String::as_str)),
        })
    }

    /// Adds what the three lists have in common.
    fn reply(&self, mut own: Value) -> Value {
        let folders = self.entries.iter().filter_map(|entry| match entry {
            Entry::Folder(name) => Some(json!({"Prefix": self.spell(name)})),
            Entry::Version { .. } => None,
        });
        let shared = json!({
            "Name": self.input["Bucket"],
            "Prefix": self.spell(self.input.text("Prefix")),
            "Delimiter": self.input.optional("Delimiter").map(|it| self.spell(it)),
            "EncodingType": self.input["EncodingType"],
            "MaxKeys": self.limit,
            "IsTruncated": self.is_truncated,
            "CommonPrefixes": Vec::from_iter(folders),
        });
        merge(&mut own, shared);
        own
    }
}

impl Entry<'_> {
    fn name(&self) -> &str {
        match self {
            Self::Folder(name) | Self::Version { key: name, .. } => name,
        }
    }
}
