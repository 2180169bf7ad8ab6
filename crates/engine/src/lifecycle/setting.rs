//! A setting of a parent object, which has calls of its own and so is a resource of its own.

use std::future::ready;

use tfplugin::{Block, Plan, Report, View};
use tokio::time::Instant;

use super::{Resource, Spec, Written};
use crate::context::Context;
use crate::error::{Error, Result};

/// Every such type is a [`Resource`]. A create and an update are the same write, and the writes to one parent take turns.
pub trait Setting: Block + Send + Sync + 'static {
    const SPEC: Spec;

    /// Rules that span attributes.
    fn check(_config: &View<Self>, _report: &Report) {}

    /// As [`Resource::plan`].
    fn plan(_plan: &mut Plan<'_, '_, Self>) -> Result {
        Ok(())
    }

    /// Such as `function api`. It must not depend on how the user spelt the name.
    fn parent(&self) -> String;

    /// Writes all of it, over whatever is there.
    fn put(&mut self, cx: &Context) -> impl Future<Output = Result<Written>> + Send;

    /// After a `put` failed: waits until another is worth trying, or gives the error back. Meanwhile the
    /// parent's other settings have their turn, so one of them may be what it waits for.
    fn outwait(
        &self,
        refusal: Error,
        _first_tried: Instant,
        _cx: &Context,
    ) -> impl Future<Output = Result> + Send {
        ready(Err(refusal))
    }

    /// As [`Resource::wait`].
    fn wait(&mut self, _cx: &Context) -> impl Future<Output = Result> + Send {
        ready(Ok(()))
    }

    /// As [`Resource::read`].
    fn get(&mut self, cx: &Context) -> impl Future<Output = Result> + Send;

    /// Deletes it, or where AWS has no call for that, puts the default back.
    fn reset(&self, cx: &Context) -> impl Future<Output = Result> + Send;

    /// Enough of it for `get` and `reset`.
    fn import(id: &str) -> Result<Self>;

    /// As [`Resource::upgrade`].
    fn upgrade(_version: i64, _state: &mut serde_json::Value) {}
}

impl<S: Setting> Resource for S {
    const SPEC: Spec = <S as Setting>::SPEC;

    fn check(config: &View<Self>, report: &Report) {
        <S as Setting>::check(config, report);
    }

    async fn plan(plan: &mut Plan<'_, '_, Self>, _cx: &Context) -> Result {
        <S as Setting>::plan(plan)
    }

    async fn create(&mut self, cx: &Context) -> Result<Written> {
        let mut first_tried = None;
        loop {
            let turn = cx.lock_regional(&self.parent()).await?;
            let first_tried = *first_tried.get_or_insert_with(Instant::now);
            let outcome = self.put(cx).await;
            drop(turn);
            match outcome {
                Err(refusal) => self.outwait(refusal, first_tried, cx).await?,
                written => return written,
            }
        }
    }

    async fn wait(&mut self, cx: &Context) -> Result {
        <S as Setting>::wait(self, cx).await
    }

    async fn read(&mut self, cx: &Context) -> Result {
        self.get(cx).await
    }

    async fn update(&mut self, _prior: &Self, cx: &Context) -> Result<Written> {
        self.create(cx).await
    }

    async fn delete(&self, cx: &Context) -> Result {
        let _turn = cx.lock_regional(&self.parent()).await?;
        self.reset(cx).await
    }

    fn import(id: &str) -> Result<Self> {
        <S as Setting>::import(id)
    }

    fn upgrade(version: i64, state: &mut serde_json::Value) {
        <S as Setting>::upgrade(version, state);
    }
}
