//! The order of a sync: assets, then the pages that name them, then deletes.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use futures_util::{StreamExt, stream};
use tokio::time::Instant;

use super::bucket::{Bucket, Listed, Removal};
use super::changes::{Changes, counted};
use super::manifest::{Manifest, Record};
use super::source::Source;
use crate::services::prelude::*;

const AT_ONCE: usize = 32;
/// S3 lists an upload at once. What stands in front of it may not.
const LOOKS: [Duration; 3] = [
    Duration::ZERO,
    Duration::from_millis(200),
    Duration::from_secs(1),
];

pub struct Work<'a> {
    bucket: &'a Bucket<'a>,
    source: &'a Source,
    changes: Changes,
    /// The objects that an apply may have uploaded without recording it.
    doubtful: BTreeMap<String, Listed>,
}

impl<'a> Work<'a> {
    /// It writes nothing. Its listing fails where the bucket is missing, or could never be refreshed.
    pub async fn survey(
        bucket: &'a Bucket<'a>,
        source: &'a Source,
        manifest: &Manifest,
    ) -> Result<Self> {
        let changes = Changes::between(manifest, source);
        // An object that was edited after its upload may keep its metadata, so that proves nothing.
        let is_doubtful = |name: &&String| {
            let record = &manifest.0[*name];
            !record.is_intact() && record.digest != source.files[*name].digest
        };
        let names = changes.changed.iter().filter(is_doubtful);
        let names = BTreeSet::from_iter(names.map(String::as_str));
        let doubtful = bucket.list(names).await?;
        if manifest.0.is_empty() {
            let first = changes.added.first().map(String::as_str);
            bucket.list(first.into_iter().collect()).await?;
        }
        Ok(Self {
            bucket,
            source,
            changes,
            doubtful,
        })
    }

    /// Leaves in `manifest` all that it did or may have done, also when it fails.
    pub async fn carry_out(self, manifest: &mut Manifest) -> Result {
        let uploads = self.changes.added.iter().chain(&self.changes.changed);
        let (pages, assets): (Vec<_>, Vec<_>) =
            (uploads.cloned()).partition(|name| self.source.files[name].is_page());
        let mut etags = BTreeMap::new();
        let mut uploaded = Ok(());
        for names in [assets, pages] {
            let take = |name: &str, etag: Option<String>| {
                manifest.0.insert(name.to_owned(), Record::UNSURE);
                etags.extend(etag.map(|etag| (name.to_owned(), etag)));
            };
            uploaded = each(&names, |name| self.upload(name), take, self.bucket.cx).await;
            if uploaded.is_err() {
                break;
            }
        }
        uploaded.and(self.record(etags, manifest).await)?;
        remove(self.bucket, &self.changes.removed, manifest).await
    }

    async fn upload(&self, name: &str) -> Result<String> {
        let file = &self.source.files[name];
        match self.doubtful.get(name) {
            Some(listed) if self.bucket.holds(name, file).await => Ok(listed.etag.clone()),
            _ => self.bucket.put(name, file).await,
        }
    }

    /// Only a listing tells an object's time, by which an edit of its headers shows.
    async fn record(&self, mut etags: BTreeMap<String, String>, manifest: &mut Manifest) -> Result {
        for pause in LOOKS {
            if etags.is_empty() {
                break;
            }
            tokio::time::sleep(pause).await;
            let names = BTreeSet::from_iter(etags.keys().map(String::as_str));
            for (name, listed) in self.bucket.list(names).await? {
                if etags.get(&name) == Some(&listed.etag) {
                    let (digest, stamp) = (self.source.files[&name].digest, listed.stamp());
                    etags.remove(&name);
                    manifest.0.insert(name, Record { digest, stamp });
                }
            }
        }
        if etags.is_empty() {
            return Ok(());
        }
        let detail = format!(
            "In {}: {}. See that nothing else writes to these keys, then apply again.",
            self.bucket.url(),
            counted(&Vec::from_iter(etags.into_keys()), "overwritten or deleted"),
        );
        Err(Error::new(
            "Objects changed right after their upload",
            detail,
        ))
    }
}

/// Deletes those of the objects that are still the folder's, and takes all out of `manifest`.
pub async fn remove(bucket: &Bucket<'_>, names: &[String], manifest: &mut Manifest) -> Result {
    let mut left = BTreeSet::new();
    let take = |name: &str, removal: Option<Removal>| {
        if removal.is_some() {
            manifest.0.remove(name);
        }
        if removal == Some(Removal::LeftToItsWriter) {
            left.insert(name.to_owned());
        }
    };
    let removed = each(names, |name| bucket.remove(name), take, bucket.cx).await;
    if !left.is_empty() {
        let detail = format!(
            "In {}: {}. They are no longer this folder's, so delete them by hand if they should go.",
            bucket.url(),
            counted(&Vec::from_iter(left), "left"),
        );
        (bucket.cx).warn("Objects that someone else wrote are not deleted", detail);
    }
    removed
}

/// Works on the names side by side. After a failure, the timeout or Ctrl-C, it begins no more, and lets the
/// calls in flight end. `take` gets the result of each that was begun, or `None` if it failed.
async fn each<'n, T, F: Future<Output = Result<T>>>(
    names: &'n [String],
    work: impl Fn(&'n str) -> F,
    mut take: impl FnMut(&str, Option<T>),
    cx: &Context,
) -> Result {
    let has_failed = AtomicBool::new(false);
    let goes_on = |_: &usize| {
        !has_failed.load(Ordering::Relaxed)
            && !cx.session.stop.is_cancelled()
            && Instant::now() < cx.deadline()
    };
    let begin = |at: usize| {
        let working = work(&names[at]);
        async move { (at, working.await) }
    };
    let begun = (0..names.len()).take_while(goes_on).map(begin);
    let mut ended = stream::iter(begun).buffer_unordered(AT_ONCE);
    let (mut outcome, mut left) = (Ok(()), names.len());
    while let Some((at, result)) = ended.next().await {
        left -= 1;
        if let (Ok(()), Err(error)) = (&outcome, &result) {
            has_failed.store(true, Ordering::Relaxed);
            outcome = Err(error.clone());
        }
        take(&names[at], result.ok());
    }
    outcome?;
    match left {
        0 => Ok(()),
        _ if cx.session.stop.is_cancelled() => {
            Err(Error::stopped("Stopped with files still to go.".to_owned()))
        }
        _ => Err(Error::timeout(
            "There are files still to go. Allow more time in timeouts.".to_owned(),
        )),
    }
}
