//! The one way to write a CloudFront type: an object with an id, whose writes are conditional on an ETag.
//!
//! A type declares its attributes, implements [`Versioned`], and is registered as [`AsResource`].

mod attributes;
mod creation;
mod journal;
mod resource;
mod steps;
mod table;
mod version;

use std::future::ready;
use std::time::Duration;

pub use engine::calls::Sending;
use engine::deferred::Holders;
pub use engine::deferred::{Key, Remote};
pub use futures_util::TryFutureExt;

pub use attributes::{Stamp, TaggedStamp};
pub use creation::Creation;
pub use resource::AsResource;
pub use steps::{delete_once_disabled, find, go_live, key_of, rewrite, used_through, write};
pub use version::{Head, READ_LAG, Version};

pub(crate) use super::listing::list_all;
use crate::services::prelude::*;
pub(crate) use table::calls;

/// The result of an `async fn`.
pub trait Answer<T = ()>: Future<Output = Result<T>> + Send {}

impl<T, F: Future<Output = Result<T>> + Send> Answer<T> for F {}

/// The object and the ETag in the reply to a create.
pub type Reply<T> = (Option<<T as Versioned>::Held>, Option<String>);

/// What follows a write.
#[derive(Clone, Copy, PartialEq)]
pub enum Rollout {
    /// Nothing that its status shows.
    None,
    /// It is set up, and meanwhile refuses changes. A delete takes time too.
    Provisioned,
    /// It spreads to the edge locations, and meanwhile takes further changes.
    Deployed,
}

/// The items up to `remove` name a type's calls, most of which [`calls!`] writes.
/// The others have defaults, which go by the attributes `id`,
/// `name`, `tags_all` and `wait_for_deployment`. [`Resource`] and `Deferrable` describe those that they share.
pub trait Versioned: Block + Clone + Send + Sync + 'static {
    /// The object in the SDK's replies.
    type Held: Clone + Send + Sync;

    const SPEC: Spec;
    const NOUN: &str;
    const MARKING: Marking;
    const ROLLOUT: Rollout = Rollout::None;
    /// Whether `get` also takes a name, which spares a listing.
    const GETS_BY_NAME: bool = false;
    /// Why a marked object cannot be revived with other settings, if so.
    const UNCHANGEABLE: Option<&str> = None;
    /// What precedes the id in its ARN, where no reply holds that.
    const ARN_KIND: &str = "";
    /// The attributes that hold what `get` takes, the comment and the ARN.
    const KEY_IN: &str = "id";
    const COMMENT_IN: &str = "comment";
    const ARN_IN: &str = "arn";

    fn head(held: &Self::Held) -> Head;

    fn list(cx: &Context) -> impl Answer<Vec<Head>>;

    fn get(id: &str, cx: &Context) -> impl Answer<Version<Self>>;

    /// The call that creates it. The attribute `caller_reference` is filled in, here and for `put`.
    fn post(&self, cx: &Context) -> Result<impl Sending<Reply<Self>>>;

    /// Replaces `current`. The default is for a type that has no such call.
    fn put(&self, current: &Version<Self>, _cx: &Context) -> impl Answer<Version<Self>> {
        ready(Version::new(
            Some(current.object.clone()),
            Some(current.etag.clone()),
        ))
    }

    fn remove(remote: &Remote, cx: &Context) -> impl Answer;

    /// Overwrites the attributes that `held` tells, besides its id, name, ARN, ETag and status.
    fn absorb(&mut self, _held: &Version<Self>, _cx: &Context) {}

    /// What `get` takes.
    fn key(&self) -> String {
        attributes::get(self, Self::KEY_IN)
    }

    /// What no other object in the account has. Empty for one that only a caller reference tells apart.
    fn name(&self) -> String {
        attributes::get(self, "name")
    }

    /// Stands in for a name: as much of its settings as a listing shows.
    fn likeness(&self) -> String {
        attributes::get(self, Self::COMMENT_IN)
    }

    /// The domain names that it claims, which nothing else in CloudFront may have.
    fn aliases(&self) -> BTreeSet<String> {
        attributes::get(self, "aliases")
    }

    fn import(id: &str) -> Result<Self> {
        Ok(attributes::with(&Self::default(), Self::KEY_IN, id))
    }

    fn check(_config: &View<Self>, _report: &Report) {}

    fn plan(_plan: &mut Plan<'_, '_, Self>, _cx: &Context) -> impl Answer {
        ready(Ok(()))
    }

    fn plan_delete(&self, _cx: &Context) -> impl Answer {
        ready(Ok(()))
    }

    fn create(&mut self, creation: &mut Creation, cx: &Context) -> impl Answer<Written> {
        async move {
            let made = creation.make(self, cx).await?;
            go_live(self, made, cx).await
        }
    }

    /// In a read, before `absorb`: reads what `get` does not tell. Says whether a rollout is under way.
    fn inspect(&mut self, held: &Version<Self>, _cx: &Context) -> impl Answer<bool> {
        ready(Ok(held.is_under_way()))
    }

    fn update(&mut self, prior: &Self, cx: &Context) -> impl Answer<Written> {
        steps::update(self, prior, cx)
    }

    fn delete(&self, cx: &Context) -> impl Answer {
        steps::delete(self, cx)
    }

    /// From a listing that all waiters share. It may lag, so it can only say "not yet".
    fn is_listed_as_deploying(_id: &str, _waited: Duration, _cx: &Context) -> impl Answer<bool> {
        ready(Ok(false))
    }

    fn holds(&self) -> BTreeSet<Key> {
        BTreeSet::new()
    }

    fn fit(&self, marked: &Remote, cx: &Context) -> impl Answer<Fit> {
        steps::fit(self, marked, cx)
    }

    fn users(remote: &Remote, cx: &Context) -> impl Answer<Vec<String>> {
        Distributions::naming(vec![remote.id.clone(), remote.arn.clone()], cx)
    }

    fn is_needed(_remote: &Remote, _cx: &Context) -> impl Answer<bool> {
        ready(Ok(false))
    }

    fn is_lingering(_remote: &Remote, cx: &Context) -> impl Answer<bool> {
        Distributions::is_any_deploying(cx)
    }
}
