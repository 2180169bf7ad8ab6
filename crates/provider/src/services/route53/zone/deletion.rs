//! Deleting a zone. Its records are data, so only `force_destroy` touches them.

use aws_sdk_route53::types as aws;
use engine::log;

use super::super::api::until_in_sync;
use super::super::listing::{Hosted, Pages};
use super::super::set::{self, Key, Set, Size};
use super::{Zone, get, is_private, settings};
use crate::services::prelude::*;

const NOT_EMPTY: &str = "HostedZoneNotEmpty";
/// How often it starts over after the zone changed under it, as by a batch whose reply was lost.
const MOST_RESTARTS: usize = 5;
const MOST_NAMED: usize = 5;

impl Zone {
    pub(super) async fn remove(&self, cx: &Context) -> Result {
        let mut restarts = 0;
        loop {
            match self.try_remove(cx).await.or_gone() {
                Err(error) if error.is(NOT_EMPTY) && !self.force_destroy => {
                    return Err(self.explain_contents(error, cx).await);
                }
                Err(error)
                    if restarts < MOST_RESTARTS
                        && (error.is(NOT_EMPTY) || error.is("InvalidChangeBatch")) =>
                {
                    restarts += 1;
                }
                outcome => return outcome,
            }
        }
    }

    async fn try_remove(&self, cx: &Context) -> Result {
        let id = self.key();
        let zone = get(id, cx).await?.0;
        if self.force_destroy {
            // Route 53 refuses this while the parent still has a DS record, and then no record is lost.
            if !is_private(&zone) {
                stop_signing(id, cx).await?;
            }
            empty(&*Hosted::get(id, cx).await?, cx).await?;
        }
        let recovery = zone
            .features()
            .and_then(|it| it.accelerated_recovery_status());
        let has_recovery =
            recovery.is_some_and(|it| *it != aws::AcceleratedRecoveryStatus::Disabled);
        // A zone that will be refused keeps its settings too.
        if has_recovery && (self.force_destroy || contents(id, &zone.name, cx).await?.is_empty()) {
            settings::set_recovery(id, false, cx).await?;
        }
        let request = cx.route53().delete_hosted_zone().id(id);
        cx.call(|| request.clone().send()).await.map(drop)
    }

    async fn explain_contents(&self, error: Error, cx: &Context) -> Error {
        let keys = cx.optional(contents(self.key(), &self.name, cx)).await;
        let named = Vec::from_iter(keys.iter().flatten().map(|key| format!("the {key}")));
        let error = match named.is_empty() {
            true => error,
            false => error.advise(format!("Among its records: {}.", named.join(", "))),
        };
        error.advise(
            "What it still holds is untouched. Delete that, or apply force_destroy = true first to have that done.",
        )
    }
}

/// The first few of the sets that keep a zone from being deleted.
async fn contents(id: &str, zone_name: &str, cx: &Context) -> Result<Vec<Key>> {
    let (mut pages, mut keys) = (Pages::of(id, cx), Vec::new());
    while keys.is_empty()
        && let Some(page) = pages.next(cx).await?
    {
        let all = page.resource_record_sets.iter().map(Key::of);
        keys.extend(
            all.filter(|key| !key.is_fixed_in(zone_name))
                .take(MOST_NAMED),
        );
    }
    Ok(keys)
}

/// A page at a time, in as many batches as its values take.
async fn empty(zone: &Hosted, cx: &Context) -> Result {
    zone.will_write();
    let (mut pages, mut deleted) = (Pages::of(&zone.id, cx), 0);
    while let Some(page) = pages.next(cx).await? {
        let mut sets = page.resource_record_sets;
        sets.retain(|set| !Key::of(set).is_fixed_in(&zone.name));
        while !sets.is_empty() {
            let mut size = Size::default();
            let count = sets
                .iter()
                .take_while(|set| size.admits(set))
                .count()
                .max(1);
            let delete = |set: Set| set::change(aws::ChangeAction::Delete, &set);
            let changes: Result<_> = sets.drain(..count).map(delete).collect();
            zone.send(changes?, cx).await.0?;
            deleted += count;
            log::info(format_args!("deleted {deleted} records of {}", zone.name));
            cx.sleep(std::time::Duration::ZERO, "the zone to be empty")
                .await?;
        }
    }
    Ok(())
}

/// Some accounts and partitions have no DNSSEC, and deny the question.
async fn stop_signing(id: &str, cx: &Context) -> Result {
    let request = cx.route53().get_dnssec().hosted_zone_id(id);
    let reply = cx.call(|| request.clone().send()).await.permitted()?;
    let status = reply.and_then(|it| it.status?.serve_signature);
    if status.as_deref() == Some("SIGNING") {
        let request = cx.route53().disable_hosted_zone_dnssec().hosted_zone_id(id);
        if let Some(reply) = cx.call(|| request.clone().send()).await.found()? {
            until_in_sync(reply.change_info(), cx).await?;
        }
    }
    Ok(())
}
