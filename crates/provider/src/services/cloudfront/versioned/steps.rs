//! The steps that a type's life is made of. A type that overrides one phase builds it from these.

use engine::deferred;

use super::{Answer, AsResource, Key, Remote, Rollout, Version, Versioned, attributes};
use crate::services::prelude::*;

/// That the last refresh saw a rollout under way. After `kill -9` nothing else says that work is left.
pub const UNDER_WAY: Note<()> = Note::new("under_way");

/// Gives the object `id` the settings of `wanted`, whoever else writes meanwhile.
pub async fn write<T: Versioned>(wanted: &T, id: &str, cx: &Context) -> Result<Version<T>> {
    let attempt = || async {
        let current = Version::<T>::writable(id, cx).await?;
        let sent = attributes::with(wanted, attributes::REFERENCE, &current.head.reference);
        sent.put(&current, cx).await
    };
    cx.until_current(attempt).await
}

/// The write of an update. One that only resumes a wait has nothing to send, unless the rollout failed.
pub async fn rewrite<T: Versioned>(wanted: &T, prior: &T, cx: &Context) -> Result<Version<T>> {
    let id = wanted.key();
    if attributes::changes(wanted, prior).is_empty() {
        let current = Version::current(&id, cx).await?;
        if !current.has_failed() {
            return Ok(current);
        }
    }
    write(wanted, &id, cx).await
}

/// Takes a write into state, and waits until it is live unless the user would rather not.
pub async fn go_live<T: Versioned>(
    this: &mut T,
    written: Version<T>,
    cx: &Context,
) -> Result<Written> {
    written.show_in(this, cx);
    cx.commit();
    if attributes::waits(this) {
        written.live(cx).await?.show_in(this, cx);
        cx.set_note(UNDER_WAY, None);
    }
    Ok(match T::ROLLOUT {
        Rollout::Deployed => Written::Shown,
        _ => Written::Sent,
    })
}

pub async fn update<T: Versioned>(this: &mut T, prior: &T, cx: &Context) -> Result<Written> {
    let written = rewrite(this, prior, cx).await?;
    let live = go_live(this, written, cx).await?;
    if attributes::waits(this) && !prior.holds().is_subset(&this.holds()) {
        deferred::finish(cx).await;
    }
    Ok(live)
}

pub async fn delete<T: Versioned>(this: &T, cx: &Context) -> Result {
    let id = this.key();
    if T::ROLLOUT == Rollout::Provisioned {
        Version::<T>::settled(&id, None, cx).await?;
    }
    deferred::delete::<AsResource<T>>(&id, cx).await
}

/// For a type that AWS deletes only once its disabling is deployed.
pub async fn delete_once_disabled<T: Versioned, F: Answer<Version<T>>>(
    id: &str,
    disable: impl Fn() -> F + Sync,
    cx: &Context,
) -> Result {
    let attempt = || async {
        let disabled = disable().await?.live(cx).await?;
        T::remove(&disabled.remote(), cx).await.found()
    };
    cx.until_current(attempt).await?;
    cx.until_unseen(|| T::get(id, cx)).await;
    Ok(())
}

pub async fn fit<T: Versioned>(wanted: &T, marked: &Remote, cx: &Context) -> Result<Fit> {
    // These serve more than a read shows: a store's keys, a trust store's certificates, a group's tenants.
    if T::ROLLOUT != Rollout::None && T::UNCHANGEABLE.is_none() {
        return Ok(Fit::Unknown);
    }
    let held = T::get(&marked.id, cx).await?.typed(cx);
    let is_same = (attributes::changes(wanted, &held).iter()).all(|name| *name == T::COMMENT_IN);
    Ok(match T::UNCHANGEABLE {
        Some(reason) if !is_same => Fit::Impossible(reason),
        _ => Fit::same_if(is_same),
    })
}

/// The id of the object that has this name.
pub async fn named<T: Versioned>(name: &str, cx: &Context) -> Result<Option<String>> {
    let found = match T::GETS_BY_NAME {
        true => T::get(name, cx).await.found()?.map(|it| it.head),
        false => T::list(cx).await?.into_iter().find(|it| it.name == name),
    };
    Ok(found.map(|head| head.id))
}

/// For a data source that takes an id or a name.
pub async fn find<T: Versioned>(id: &str, name: &str, cx: &Context) -> Result<T> {
    let id = match id {
        "" => named::<T>(name, cx).await?,
        id => Some(id.to_owned()),
    };
    let id = id.ok_or_else(|| Error::gone(format!("{} named \"{name}\"", T::NOUN)))?;
    Ok(T::get(&id, cx).await?.typed(cx))
}

/// For [`Versioned::users`]: those of the objects of type `Holder` that hold `id`.
pub async fn used_through<Holder: Versioned>(id: &str, cx: &Context) -> Result<Vec<String>> {
    let mut users = BTreeSet::new();
    for listed in Holder::list(cx).await? {
        if let Some(holder) = Holder::get(&listed.id, cx).await.found()?
            && holder.typed(cx).holds().iter().any(|held| held.id == id)
        {
            users.extend(Holder::users(&holder.remote(), cx).await?);
        }
    }
    Ok(Vec::from_iter(users))
}

/// For [`Versioned::holds`].
pub fn key_of<T: Versioned>(id: impl AsRef<str>) -> Key {
    Key::of::<AsResource<T>>(id.as_ref())
}
