//! A [`Resource`] as plain values, so that the shared steps are compiled once.

use std::collections::BTreeSet;
use std::marker::PhantomData;

use futures_util::future::BoxFuture;
use futures_util::{FutureExt, TryFutureExt};
use tfplugin::{Body, Draft, Report, Schema, Value, View, shielded};

use super::{Resource, Written};
use crate::context::Context;
use crate::deferred::Key;
use crate::error::Result;
use crate::tags::TagChange;

pub enum Step<'a> {
    Create,
    Read,
    Update { prior: &'a Value },
    Retag(&'a TagChange),
    Wait,
    Delete,
    PlanDelete,
}

pub trait Erased: Send + Sync {
    fn body(&self) -> Body;
    fn check(&self, schema: &Schema, config: &Value, report: &Report);
    fn upgrade(&self, version: i64, state: &mut serde_json::Value);
    fn import(&self, id: &str) -> Result<Value>;
    fn holds(&self, object: &Value) -> BTreeSet<Key>;
    fn outline(&self, draft: &mut Draft<'_>);
    fn plan<'a>(&self, draft: &'a mut Draft<'_>, cx: &'a Context) -> BoxFuture<'a, Result>;

    /// Leaves in `object` what the step made of it, even after an error or a panic.
    fn run<'a>(
        &self,
        step: Step<'a>,
        object: &'a mut Value,
        cx: &'a Context,
    ) -> BoxFuture<'a, Result<Written>>;
}

pub struct Typed<R>(pub PhantomData<fn() -> R>);

impl<R: Resource> Erased for Typed<R> {
    fn body(&self) -> Body {
        R::body()
    }

    fn check(&self, schema: &Schema, config: &Value, report: &Report) {
        R::check(&View::new(schema.ty(), config), report);
    }

    fn upgrade(&self, version: i64, state: &mut serde_json::Value) {
        R::upgrade(version, state);
    }

    fn import(&self, id: &str) -> Result<Value> {
        Ok(R::import(id)?.to_value())
    }

    fn holds(&self, object: &Value) -> BTreeSet<Key> {
        R::from_value(object).holds()
    }

    fn outline(&self, draft: &mut Draft<'_>) {
        R::outline(&mut draft.typed());
    }

    fn plan<'a>(&self, draft: &'a mut Draft<'_>, cx: &'a Context) -> BoxFuture<'a, Result> {
        async move { R::plan(&mut draft.typed(), cx).await }.boxed()
    }

    fn run<'a>(
        &self,
        step: Step<'a>,
        object: &'a mut Value,
        cx: &'a Context,
    ) -> BoxFuture<'a, Result<Written>> {
        let run = async move {
            let mut typed = R::from_value(object);
            let earlier;
            cx.progress().has_answer = false;
            let work = match step {
                Step::Create => typed.create(cx).boxed(),
                Step::Read => sent(typed.read(cx).boxed()),
                Step::Update { prior } => {
                    earlier = R::from_value(prior);
                    typed.update(&earlier, cx).boxed()
                }
                Step::Retag(change) => sent(typed.retag(change, cx).boxed()),
                Step::Wait => sent(typed.wait(cx).boxed()),
                Step::Delete => sent(typed.delete(cx).boxed()),
                Step::PlanDelete => sent(typed.plan_delete(cx).boxed()),
            };
            let outcome = shielded(work).await;
            *object = Value::merged([std::mem::take(object), typed.to_value()]);
            outcome?
        };
        run.boxed()
    }
}

fn sent(step: BoxFuture<'_, Result>) -> BoxFuture<'_, Result<Written>> {
    step.map_ok(|()| Written::Sent).boxed()
}
