//! `force_destroy`: deleting all that a bucket holds, a page at a time.

use std::time::Duration;

use engine::log;
use percent_encoding::percent_decode_str;
use tokio::time::Instant;

use crate::services::s3::setting::prelude::*;

/// Between looks at a bucket that S3 calls not empty and lists as empty.
const PAUSE: Duration = Duration::from_secs(1);

/// A version of an object, or a delete marker.
#[derive(Clone, PartialEq)]
struct Version {
    key: String,
    id: Option<String>,
}

struct Emptying<'a> {
    bucket: &'a Remote,
    /// Whether it has Object Lock.
    is_locked: bool,
}

pub async fn empty(bucket: &Remote, is_locked: bool) -> Result {
    let (cx, name) = (&bucket.cx, &bucket.name);
    let (emptying, what) = (
        Emptying { bucket, is_locked },
        format!("the bucket {name} to be empty"),
    );
    let (mut deleted, mut from, mut last_page) = (0, None, Vec::new());
    loop {
        if Instant::now() >= cx.deadline() {
            return Err(Error::timeout(format!(
                "Deleted {deleted} versions from the bucket \"{name}\", and it is not yet empty. Stop \
                 whatever writes to it, or raise the delete timeout."
            )));
        }
        let (page, next) = emptying.page(from.take()).await?;
        if page.is_empty() && next.is_none() {
            return cx
                .sleep(if deleted == 0 { PAUSE } else { Duration::ZERO }, &what)
                .await;
        }
        if page.is_empty() {
            from = next;
            continue;
        }
        // Something may write the same key again, but never the same version.
        let is_named = |it: &Version| it.id.as_ref().is_some_and(|id| id != "null");
        if page == last_page && page.iter().any(is_named) {
            let detail = format!(
                "S3 goes on listing {:?} after deleting it. Empty the bucket by hand.",
                page[0].key
            );
            return Err(Error::new("Cannot empty the bucket", detail));
        }
        emptying.delete(&page).await?;
        deleted += page.len();
        log::info(format_args!(
            "emptying the bucket {name}: {deleted} versions deleted"
        ));
        // Ctrl-C ends it between batches.
        cx.sleep(
            if page == last_page {
                PAUSE
            } else {
                Duration::ZERO
            },
            &what,
        )
        .await?;
        last_page = page;
    }
}

impl Emptying<'_> {
    /// As many as one delete takes. Each delete brings the rest to the front, so `from` is only for passing
    /// a stretch that S3 lists as empty.
    async fn page(&self, from: Option<Version>) -> Result<(Vec<Version>, Option<Version>)> {
        let (key, id) = from.map(|it| (it.key, it.id)).unzip();
        let reply = call!(
            self.bucket,
            list_object_versions,
            .encoding_type(aws::EncodingType::Url).set_key_marker(key).set_version_id_marker(id.flatten())
        )?;
        let is_encoded = reply.encoding_type.is_some();
        let version = |key: Option<String>, id| {
            let key = key.map(|key| if is_encoded { decoded(&key) } else { key })?;
            Some(Version { key, id })
        };
        let versions = reply
            .versions
            .into_iter()
            .flatten()
            .map(|it| (it.key, it.version_id));
        let markers = reply
            .delete_markers
            .into_iter()
            .flatten()
            .map(|it| (it.key, it.version_id));
        let page = versions
            .chain(markers)
            .filter_map(|(key, id)| version(key, id));
        let next = version(reply.next_key_marker, reply.next_version_id_marker);
        Ok((
            page.collect(),
            next.filter(|_| reply.is_truncated == Some(true)),
        ))
    }

    async fn delete(&self, page: &[Version]) -> Result {
        let (batch, singles): (Vec<_>, Vec<_>) = page.iter().partition(|it| fits_xml(&it.key));
        // One by one, a refusal comes with its reason and the usual retries.
        for version in self.delete_batch(&batch).await?.iter().chain(singles) {
            let advice = || {
                format!(
                    "The bucket still holds {:?}, and all that comes after it.",
                    version.key
                )
            };
            self.delete_one(version)
                .await
                .map_err(|error| error.advise(advice()))?;
        }
        Ok(())
    }

    /// Gives those that S3 kept.
    async fn delete_batch(&self, batch: &[&Version]) -> Result<Vec<Version>> {
        if batch.is_empty() {
            return Ok(Vec::new());
        }
        let identifier = |it: &&Version| {
            aws::ObjectIdentifier::builder()
                .key(&it.key)
                .set_version_id(it.id.clone())
                .build()
        };
        let objects = batch.iter().map(identifier).collect::<Result<_, _>>()?;
        let delete = aws::Delete::builder()
            .set_objects(Some(objects))
            .quiet(true)
            .build()?;
        let reply = call!(self.bucket, delete_objects, .delete(delete).set_bypass_governance_retention(self.bypass()))?;
        let kept = reply.errors.into_iter().flatten();
        Ok(kept
            .filter_map(|it| {
                Some(Version {
                    key: it.key?,
                    id: it.version_id,
                })
            })
            .collect())
    }

    async fn delete_one(&self, Version { key, id }: &Version) -> Result {
        let delete = || async {
            call!(
                self.bucket,
                delete_object,
                .key(key).set_version_id(id.clone()).set_bypass_governance_retention(self.bypass())
            )
            .unless_absent()
        };
        match delete().await {
            Err(error) if error.is_denied() && self.is_locked => {
                let off =
                    aws::ObjectLockLegalHold::builder().status(aws::ObjectLockLegalHoldStatus::Off);
                call!(self.bucket, put_object_legal_hold, .key(key).set_version_id(id.clone()).legal_hold(off.build()))?;
                let advice = "Nothing can delete a version before its COMPLIANCE retention ends.";
                delete()
                    .await
                    .map(drop)
                    .map_err(|error| error.advise(advice))
            }
            outcome => outcome.map(drop),
        }
    }

    /// S3 refuses the header for a bucket with no lock.
    fn bypass(&self) -> Option<bool> {
        self.is_locked.then_some(true)
    }
}

/// S3 encodes as a form does.
fn decoded(key: &str) -> String {
    percent_decode_str(&key.replace('+', " "))
        .decode_utf8_lossy()
        .into_owned()
}

fn fits_xml(key: &str) -> bool {
    !key.contains(|c| c < ' ' || c == '\u{fffe}' || c == '\u{ffff}')
}
