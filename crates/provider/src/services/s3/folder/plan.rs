//! Planning a sync. Core plans again during the apply and demands the same result, so the planned attributes
//! come from state and the files alone. What depends on the bucket is a warning.

use engine::run::{self, Planning, Topic};

use super::bucket::Bucket;
use super::changes::{Changes, counted};
use super::manifest::{Manifest, digest};
use super::source::{self, Source};
use super::{Folder, journal};
use crate::services::prelude::*;

/// A digest of a folder's arguments, and the `content_hash` that was planned for them.
type Planned = (String, String);
const PLANNED: Topic<Planned> = Topic::of_run("planned-folders");
const SAVED: Topic<Planned> = Topic::of_folder("saved-folders");

pub async fn adjust(plan: &mut Plan<'_, '_, Folder>, cx: &Context) -> Result {
    let Some(folder) = arguments(plan) else {
        plan.unknown(Folder::CONTENT_HASH);
        plan.unknown(Folder::CHANGES);
        return Ok(());
    };
    let source = Source::scan(&folder).await?;
    compare_with_first_plan(&folder, &source, cx)?;
    plan.set(Folder::CONTENT_HASH, source.hash.clone());
    // Core plans the new folder in a call of its own.
    if plan.is_replacement() {
        return Ok(());
    }
    let prior = plan.prior();
    let manifest = match &prior {
        Some(prior) => Manifest::unpack(&prior.manifest)?,
        None => Manifest::default(),
    };
    let changes = Changes::between(&manifest, &source);
    if changes.is_empty() {
        return Ok(());
    }
    let earlier = prior.as_ref().map_or("", |prior| &prior.changes);
    plan.set(Folder::CHANGES, changes.summary(earlier));
    plan.unknown(Folder::MANIFEST);
    if folder.bucket.is_empty() {
        return Ok(());
    }
    let bucket = Bucket::of(&folder, cx);
    let mut added = BTreeSet::from_iter(changes.added.iter().map(String::as_str));
    if prior.is_none() {
        let mut inherited = journal::announce_create(&folder, cx);
        inherited.retain(|name| !added.remove(name.as_str()));
        warn_of_leftovers(&bucket, &inherited);
    }
    warn_of_overwrites(&bucket, added).await;
    Ok(())
}

/// `None` while the files are unknown. A bucket that is unknown is empty.
fn arguments(plan: &Plan<'_, '_, Folder>) -> Option<Folder> {
    Some(Folder {
        bucket: plan.known(Folder::BUCKET).unwrap_or_default(),
        source: plan.known(Folder::SOURCE)?,
        prefix: plan.known(Folder::PREFIX)?,
        exclude: plan.known(Folder::EXCLUDE)?,
        rule: plan.known(Folder::RULE)?,
        ..Folder::default()
    })
}

/// Core refuses a second plan that differs from the first, but calls that a bug in the provider.
fn compare_with_first_plan(folder: &Folder, source: &Source, cx: &Context) -> Result {
    let Some(planning) = run::planning() else {
        return Ok(());
    };
    let notes = &cx.session.run.notes;
    let topic = match planning {
        Planning::ToApply => &PLANNED,
        Planning::ToSave | Planning::FromSaved => &SAVED,
    };
    let arguments = (
        &folder.source,
        &folder.prefix,
        &folder.exclude,
        &folder.rule,
    );
    let own = (
        hex::encode(digest::<16>([format!("{arguments:?}")])),
        source.hash.clone(),
    );
    let mut others = notes.all(topic);
    others.retain(|other| other.0 == own.0 && other.1 != own.1);
    match (planning, &others[..]) {
        (Planning::ToApply, [_, ..]) => return Err(source::changed(&folder.source)),
        // The plan that is applied may be another than the one that was last saved here.
        (Planning::FromSaved, [_, ..]) => {
            let changed = cx.explain(&source::changed(&folder.source));
            cx.warn(changed.summary, changed.detail);
        }
        _ => notes.add(topic, &own),
    }
    others.iter().for_each(|other| notes.remove(topic, other));
    Ok(())
}

fn warn_of_leftovers(bucket: &Bucket<'_>, names: &[String]) {
    if !names.is_empty() {
        let detail = format!(
            "An unfinished apply may have uploaded files to {} that are no longer in source: {}.",
            bucket.url(),
            counted(names, "to delete"),
        );
        (bucket.cx).warn("The apply deletes what an unfinished one left", detail);
    }
}

/// The bucket may be yet to be made, so no failure counts.
async fn warn_of_overwrites(bucket: &Bucket<'_>, added: BTreeSet<&str>) {
    let there = bucket.cx.optional_if_absent(bucket.list(added)).await;
    let there = Vec::from_iter(there.unwrap_or_default().into_keys());
    if !there.is_empty() {
        let detail = format!(
            "{} already has objects under the keys of new files: {}. From then on they are this folder's, and \
             go with it. To leave one as it is, add its file to exclude.",
            bucket.url(),
            counted(&there, "to overwrite"),
        );
        bucket.cx.warn("The apply overwrites objects", detail);
    }
}
