//! A [`Resource`] as plain values, so that the shared steps are compiled once.

use std::marker::PhantomData;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use tfplugin::{Body, Draft, Report, Schema, Value, View, shielded};

use super::Resource;
use crate::context::Context;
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
    fn plan<'a>(&self, draft: &'a mut Draft<'_>, cx: &'a Context) -> BoxFuture<'a, Result>;

    /// Leaves in `object` what the step made of it, even after an error or a panic.
    fn run<'a>(
        &self,
        step: Step<'a>,
        object: &'a mut Value,
        cx: &'a Context,
    ) -> BoxFuture<'a, Result>;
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

    fn plan<'a>(&self, draft: &'a mut Draft<'_>, cx: &'a Context) -> BoxFuture<'a, Result> {
        async move { R::plan(&mut draft.typed(), cx).await }.boxed()
    }

    fn run<'a>(
        &self,
        step: Step<'a>,
        object: &'a mut Value,
        cx: &'a Context,
    ) -> BoxFuture<'a, Result> {
        let run = async move {
            let mut typed = R::from_value(object);
            let earlier;
            let work = match step {
                Step::Create => typed.create(cx).boxed(),
                Step::Read => typed.read(cx).boxed(),
                Step::Update { prior } => {
                    earlier = R::from_value(prior);
                    typed.update(&earlier, cx).boxed()
                }
                Step::Retag(change) => typed.retag(change, cx).boxed(),
                Step::Wait => typed.wait(cx).boxed(),
                Step::Delete => typed.delete(cx).boxed(),
                Step::PlanDelete => typed.plan_delete(cx).boxed(),
            };
            let outcome = shielded(work).await;
            *object = Value::merged([std::mem::take(object), typed.to_value()]);
            outcome?
        };
        run.boxed()
    }
}
