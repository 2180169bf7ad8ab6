//! A setting of a parent object, which has calls of its own and so is a resource of its own.

use tfplugin::{Block, Report, View};

use super::{Resource, Spec, Written};
use crate::context::Context;
use crate::error::Result;

/// Every such type is a [`Resource`]. A create and an update are the same write, and the writes to one parent take turns.
pub trait Setting: Block + Send + Sync + 'static {
    const SPEC: Spec;

    /// Rules that span attributes.
    fn check(_config: &View<Self>, _report: &Report) {}

    /// Such as `function api`. It must not depend on how the user spelt the name.
    fn parent(&self) -> String;

    /// Writes all of it, over whatever is there.
    fn put(&mut self, cx: &Context) -> impl Future<Output = Result<Written>> + Send;

    /// As [`Resource::read`].
    fn get(&mut self, cx: &Context) -> impl Future<Output = Result> + Send;

    /// Deletes it, or where AWS has no call for that, puts the default back.
    fn reset(&self, cx: &Context) -> impl Future<Output = Result> + Send;

    /// Enough of it for `get` and `reset`.
    fn import(id: &str) -> Result<Self>;
}

impl<S: Setting> Resource for S {
    const SPEC: Spec = <S as Setting>::SPEC;

    fn check(config: &View<Self>, report: &Report) {
        <S as Setting>::check(config, report);
    }

    async fn create(&mut self, cx: &Context) -> Result<Written> {
        let _turn = cx.lock_regional(&self.parent()).await?;
        self.put(cx).await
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
}
