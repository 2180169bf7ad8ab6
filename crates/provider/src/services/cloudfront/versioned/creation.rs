//! Where a create's object comes from: a create that was killed, a marked object of its name, or AWS.

use std::cmp::Reverse;
use std::sync::LazyLock;
use std::time::Duration;

use aws_lc_rs::digest;
use aws_smithy_runtime_api::client::result::SdkError;
use engine::{deferred, names};
use tokio::time::Instant;

use super::journal::{self, Entry, Lease, Made};
use super::{Answer, AsResource, Head, Remote, Version, Versioned, attributes, steps};
use crate::services::cloudfront::tags;
use crate::services::prelude::*;

/// An older object has had time to be imported elsewhere, so it is not adopted or suspected.
const RECENT: Duration = Duration::from_hours(24);
/// How many lookalikes a create reads, however many the account has.
const MOST_SUSPECTS: usize = 3;

/// One create, from its first call until its object is live.
pub struct Creation {
    entry: Entry,
    lease: Option<Lease>,
    is_in_state: bool,
}

impl Creation {
    pub(super) fn of<T: Versioned>(wanted: &T, cx: &Context) -> Self {
        let entry = Entry {
            type_name: T::SPEC.name.to_owned(),
            account: cx.session.account.clone(),
            settings: digest(&wanted.to_value().to_json().to_string()),
            likeness: digest(&wanted.likeness()),
            attempt: names::unique("terraform-"),
            made: None,
        };
        Self {
            entry,
            lease: None,
            is_in_state: false,
        }
    }

    /// Gets an object that has the settings of `this`, and commits it. It may not be live yet.
    pub async fn make<T: Versioned>(&mut self, this: &mut T, cx: &Context) -> Result<Version<T>> {
        let wanted = this.clone();
        let (made, earlier) = match self.adopt::<T>(cx).await? {
            Some(adopted) => adopted,
            None if wanted.name().is_empty() => (self.post_nameless(&wanted, cx).await?, None),
            None => self.post_or_revive(&wanted, cx).await?,
        };
        // A revival that is cut short has more left to do than an adoption would.
        if earlier.is_none() {
            self.record(&made, cx);
        }
        self.is_in_state = true;
        made.show_in(this, cx);
        cx.commit();
        let Some(earlier) = earlier else {
            return Ok(made);
        };
        if let Some(held) = &earlier.tags {
            let change = TagChange::afresh(held, &attributes::get(&wanted, attributes::TAGS));
            tags::change(&earlier.arn, &change, cx).await?;
        }
        if attributes::changes(&wanted, &made.typed(cx)).is_empty() {
            return Ok(made);
        }
        steps::write(&wanted, &made.head.id, cx).await
    }

    /// Also names what killed creates left, and no create has adopted.
    pub(super) async fn end<T: Versioned>(self, cx: &Context) {
        for entry in journal::beside(&self.entry, cx) {
            // Only for a moment, since another create may be about to adopt it.
            if entry.clone().take(cx).is_none() {
                continue;
            }
            match cx.optional(orphan::<T>(&entry, cx)).await {
                Ok(Some(left)) => name_orphan::<T>(
                    &left.head.id,
                    "An apply that was cut short made it, with other settings or long ago.",
                    cx,
                ),
                Ok(None) => entry.take(cx).into_iter().for_each(|it| it.remove(cx)),
                Err(_) => {}
            }
        }
        if let Some(lease) = self.lease.filter(|_| self.is_in_state) {
            lease.remove(cx);
        }
    }

    /// What a killed create of these very settings made. With it, the object again if it has changed since.
    async fn adopt<T: Versioned>(
        &mut self,
        cx: &Context,
    ) -> Result<Option<(Version<T>, Option<Remote>)>> {
        let mut likes = journal::beside(&self.entry, cx);
        likes.retain(|each| each.settings == self.entry.settings && is_recent(&each.attempt));
        for lease in likes.into_iter().filter_map(|entry| entry.take(cx)) {
            match orphan::<T>(&lease.entry, cx).await.permitted()? {
                Some(Some(left)) => {
                    let has_changed = (lease.entry.made.as_ref()).is_some_and(|made| made.etag != left.etag);
                    let earlier = has_changed.then(|| left.remote());
                    (self.entry, self.lease) = (lease.entry.clone(), Some(lease));
                    return Ok(Some((left, earlier)));
                }
                Some(None) => lease.remove(cx),
                None => cx.warn(
                    format!("An apply that was cut short may have left a {}", T::NOUN),
                    format!("It cannot be looked for with these credentials. Its caller reference is {}. Import it or delete it.", lease.entry.attempt),
                ),
            }
        }
        Ok(None)
    }

    async fn post_nameless<T: Versioned>(
        &mut self,
        wanted: &T,
        cx: &Context,
    ) -> Result<Version<T>> {
        _ = cx.optional(self.name_suspects::<T>(cx)).await;
        self.lease = self.entry.clone().write(cx);
        self.post(wanted, || made_by::<T>(&self.entry, cx), cx)
            .await
    }

    /// With a revived object, also gives it as it was found.
    async fn post_or_revive<T: Versioned>(
        &self,
        wanted: &T,
        cx: &Context,
    ) -> Result<(Version<T>, Option<Remote>)> {
        let name = &wanted.name();
        let revive = |namesake: Option<String>| async move {
            let Some(id) = namesake else {
                return Ok::<_, Error>(None);
            };
            let Some(found) = deferred::claim(&AsResource::from(wanted.clone()), &id, cx).await?
            else {
                return Ok(None);
            };
            Ok(Some((Version::current(&id, cx).await?, Some(found))))
        };
        let look = steps::named::<T>(name, cx);
        let seen = match T::GETS_BY_NAME {
            true => cx.optional_if_absent(look).await.permitted()?,
            false => cx.optional(look).await.permitted()?,
        };
        let has_looked = seen.is_some();
        if let Some(revived) = revive(seen.flatten()).await? {
            return Ok(revived);
        }
        // The name was free a moment ago, so whatever has it after a lost reply is ours.
        let recover = || async {
            match has_looked {
                true => match steps::named::<T>(name, cx).await? {
                    Some(id) => T::get(&id, cx).await.map(Some),
                    None => Ok(None),
                },
                false => Ok(None),
            }
        };
        let is_taken = |error: &Error| {
            error
                .failure()
                .is_some_and(|it| it.code.ends_with("AlreadyExists"))
        };
        let mut posted = self.post(wanted, recover, cx).await;
        if !has_looked && posted.as_ref().is_err_and(is_taken) {
            let namesake = steps::named::<T>(name, cx).await.permitted()?.flatten();
            if namesake.is_some() {
                match revive(namesake).await? {
                    Some(revived) => return Ok(revived),
                    None => posted = self.post(wanted, recover, cx).await,
                }
            }
        }
        Ok((posted?, None))
    }

    async fn post<T: Versioned, F: Answer<Option<Version<T>>>>(
        &self,
        wanted: &T,
        recover: impl Fn() -> F + Send + Sync,
        cx: &Context,
    ) -> Result<Version<T>> {
        let sent = attributes::with(wanted, attributes::REFERENCE, &self.entry.attempt);
        // A request that cannot be built says so in its own words.
        drop(sent.post(cx)?);
        let send = || async {
            match sent.post(cx) {
                Ok(sending) => sending.await,
                Err(error) => Err(SdkError::construction_failure(error)),
            }
        };
        let recover = || async { Ok(recover().await?.map(|it| (Some(it.object), Some(it.etag)))) };
        let (object, etag) = cx.create(send, recover).await?;
        Version::new(object, etag)
    }

    fn record<T: Versioned>(&mut self, made: &Version<T>, cx: &Context) {
        if self.entry.made.is_none() {
            let (id, etag) = (made.head.id.clone(), made.etag.clone());
            let reference = made.head.reference.clone();
            self.entry.made = Some(Made {
                id,
                reference,
                etag,
            });
            if let Some(before) = std::mem::replace(&mut self.lease, self.entry.clone().write(cx)) {
                before.remove(cx);
            }
        }
    }

    /// A fresh runner has no journal. What looks like this may be a killed create's, or as well another stack's.
    async fn name_suspects<T: Versioned>(&self, cx: &Context) -> Result {
        static FIRST_CREATE: LazyLock<Instant> = LazyLock::new(Instant::now);
        // One listing, from before this process made any, serves all its creates.
        let key = format!("{} at first", T::SPEC.name);
        let listed = cx.shared(&key, *FIRST_CREATE, T::list(cx)).await?;
        let mut suspects = Vec::new();
        for id in likes(&listed, &self.entry) {
            if !cx.session.run.manages(T::SPEC.name, &id).await {
                suspects.push(id);
            }
        }
        let known = journal::beside(&self.entry, cx);
        for id in suspects.into_iter().take(MOST_SUSPECTS) {
            if let Some(Version { head, .. }) = T::get(&id, cx).await.found()?
                && is_recent(&head.reference)
                && !known.iter().any(|entry| entry.is_of(&head))
            {
                let why = "It looks like this one, and was made in the last day. If another stack has it, all is well. If an apply of this stack was cut short, it is left over.";
                name_orphan::<T>(&id, why, cx);
            }
        }
        Ok(())
    }
}

/// What the create of `entry` made, if that exists and this state lacks it.
async fn orphan<T: Versioned>(entry: &Entry, cx: &Context) -> Result<Option<Version<T>>> {
    let found = match &entry.made {
        Some(made) => Version::<T>::current(&made.id, cx).await.found()?,
        None => made_by(entry, cx).await?,
    };
    let Some(found) = found.filter(|found| entry.is_of(&found.head)) else {
        return Ok(None);
    };
    let is_managed = cx.session.run.manages(T::SPEC.name, &found.head.id).await;
    Ok((!is_managed).then_some(found))
}

/// Listings lack the caller reference, so each object that looks right is read.
async fn made_by<T: Versioned>(entry: &Entry, cx: &Context) -> Result<Option<Version<T>>> {
    for id in likes(&T::list(cx).await?, entry) {
        let found = T::get(&id, cx).await.found()?;
        if found.as_ref().is_some_and(|it| entry.is_of(&it.head)) {
            return Ok(found);
        }
    }
    Ok(None)
}

/// The newest first, as far as a listing tells.
fn likes(listed: &[Head], entry: &Entry) -> Vec<String> {
    let mut likes = Vec::from_iter(listed);
    likes.retain(|each| digest(&each.likeness) == entry.likeness);
    likes.reverse();
    likes.sort_by_key(|each| Reverse(each.modified));
    likes.into_iter().map(|each| each.id.clone()).collect()
}

fn name_orphan<T: Versioned>(id: &str, why: &str, cx: &Context) {
    let detail = format!(
        "{why} To manage it here, or to destroy it, give it a resource block and run:\n\n  terraform import {}.NAME {id}",
        T::SPEC.name
    );
    cx.warn(format!("This state lacks the {} {id}", T::NOUN), detail);
}

fn is_recent(reference: &str) -> bool {
    names::made_at(reference).is_some_and(|at| at + RECENT > jiff::Timestamp::now())
}

fn digest(text: &str) -> String {
    hex::encode(digest::digest(&digest::SHA256, text.as_bytes()))
}
