//! A [`Versioned`] type as the engine sees it.

use engine::deferred::{self, Deferrable};
use tfplugin::{Attr, Body, Element, Field, Type, Value};

use super::attributes::{self, TAGS};
use super::steps::UNDER_WAY;
use super::{Creation, Head, Key, Remote, Rollout, Versioned, journal};
use crate::services::cloudfront::aliases;
use crate::services::cloudfront::tags;
use crate::services::prelude::*;

#[derive(Default)]
pub struct AsResource<T> {
    typed: T,
    key: String,
}

impl<T: Versioned> From<T> for AsResource<T> {
    fn from(typed: T) -> Self {
        let key = typed.key();
        Self { typed, key }
    }
}

impl<T: Versioned> AsResource<T> {
    /// For [`Listable::list`].
    pub async fn all(cx: &Context) -> Result<Vec<(String, Self)>> {
        let listed = T::list(cx).await?.into_iter();
        let imported = listed.map(|it| Self::import(&it.id).map(|object| (it.id, object)));
        imported.collect()
    }
}

impl<T: Versioned> Block for AsResource<T> {
    fn body() -> Body {
        T::body()
    }
}

impl<T: Versioned> Element for AsResource<T> {
    fn element_type() -> Type {
        T::element_type()
    }

    fn to_value(&self) -> Value {
        self.typed.to_value()
    }

    fn from_value(value: &Value) -> Self {
        T::from_value(value).into()
    }
}

impl<T: Versioned> Resource for AsResource<T> {
    const SPEC: Spec = T::SPEC;
    const DEFERRAL: Option<Kind> = match T::MARKING {
        Marking::Impossible => None,
        _ => Some(Kind::of::<Self>()),
    };

    fn check(config: &View<Self>, report: &Report) {
        T::check(&config.flattened(), report);
    }

    async fn plan(plan: &mut Plan<'_, '_, Self>, cx: &Context) -> Result {
        T::plan(&mut plan.flattened(), cx).await?;
        if cx.note(UNDER_WAY).is_some() && attributes::waits(&plan.planned().partial()) {
            plan.unknown(Field::<Self, String>::new("etag"));
        }
        Ok(())
    }

    async fn plan_delete(&self, cx: &Context) -> Result {
        self.typed.plan_delete(cx).await
    }

    async fn create(&mut self, cx: &Context) -> Result<Written> {
        let mut creation = Creation::of(&self.typed, cx);
        let written = self.typed.create(&mut creation, cx).await;
        creation.end::<T>(cx).await;
        aliases::explain(written, self.typed.aliases(), "", cx).await
    }

    async fn read(&mut self, cx: &Context) -> Result {
        let held = T::get(&self.key, cx).await?;
        let is_under_way = self.typed.inspect(&held, cx).await?;
        cx.set_note(UNDER_WAY, is_under_way.then_some(()));
        held.show_in(&mut self.typed, cx);
        journal::forget(&held.head, cx);
        if attributes::has_tags::<T>() {
            let tags = tags::read(&held.head.arn, cx).await?;
            deferred::notice_tags(&held.head.arn, &tags, cx);
            attributes::set(&mut self.typed, [(TAGS, tags.encode())]);
        } else if let Marking::Tag(_) = T::MARKING {
            tags::notice_mark(&held.head.arn, cx).await?;
        }
        Ok(())
    }

    async fn update(&mut self, prior: &Self, cx: &Context) -> Result<Written> {
        let added = &self.typed.aliases() - &prior.typed.aliases();
        let written = self.typed.update(&prior.typed, cx).await;
        aliases::explain(written, added, &self.key, cx).await
    }

    async fn retag(&self, change: &TagChange, cx: &Context) -> Result {
        let arn: String = attributes::get(&self.typed, T::ARN_IN);
        tags::change(&arn, change, cx).await
    }

    /// Only a distribution, which is never deferred itself, keeps a list of what it has let go of.
    fn holds(&self) -> BTreeSet<Key> {
        match T::MARKING {
            Marking::Impossible => self.typed.holds(),
            _ => BTreeSet::new(),
        }
    }

    async fn delete(&self, cx: &Context) -> Result {
        self.typed.delete(cx).await
    }

    fn import(id: &str) -> Result<Self> {
        T::import(id).map(Self::from)
    }
}

impl<T: Versioned> Deferrable for AsResource<T> {
    type Holders = Distributions;

    const TYPE_NAME: &str = T::SPEC.name;
    const NOUN: &str = T::NOUN;
    const MARKING: Marking = T::MARKING;
    const POLLS_WHILE_GOING: Option<Pace> = match T::ROLLOUT {
        Rollout::Provisioned => Some(CLOUDFRONT_POLLS),
        _ => None,
    };

    fn key(&self) -> &str {
        &self.key
    }

    async fn candidates(cx: &Context) -> Result<Vec<Remote>> {
        Ok(T::list(cx).await?.into_iter().map(Head::remote).collect())
    }

    async fn look(id: &str, cx: &Context) -> Result<Remote> {
        Ok(T::get(id, cx).await?.remote())
    }

    async fn remove(remote: &Remote, cx: &Context) -> Result {
        T::remove(remote, cx).await
    }

    async fn users(remote: &Remote, cx: &Context) -> Result<Vec<String>> {
        T::users(remote, cx).await
    }

    async fn fit(&self, marked: &Remote, cx: &Context) -> Result<Fit> {
        self.typed.fit(marked, cx).await
    }

    async fn set_comment(remote: &Remote, comment: String, cx: &Context) -> Result {
        let current = T::get(&remote.id, cx).await?;
        if current.etag != remote.etag {
            return Err(Error::stale());
        }
        let typed = attributes::with(&current.typed(cx), T::COMMENT_IN, &comment);
        typed.put(&current, cx).await.map(drop)
    }

    async fn is_needed(remote: &Remote, cx: &Context) -> Result<bool> {
        T::is_needed(remote, cx).await
    }

    async fn is_lingering(remote: &Remote, cx: &Context) -> Result<bool> {
        T::is_lingering(remote, cx).await
    }
}
