//! Data sources, ephemeral resources, list resources and actions.

use std::sync::{Arc, OnceLock};

use futures_util::future::BoxFuture;
use futures_util::{FutureExt, StreamExt, TryStreamExt, stream};
use tfplugin::{
    ActionType, Attr, Block, Body, Call, Element, ListQuery, ListType, Listed, Object, Progress,
    QueryType, Report, Schema, Value, View,
};

use super::managed::only_what_is_set;
use super::spec::REGION;
use super::{Action, DataSource, Listable, Managed, Phase, Shared, Spec, identity};
use crate::context::Context;
use crate::error::{Error, Result};
use crate::tags::{self, Tags};
use crate::{deferred, run};

/// As many as Terraform reads at once.
const PARALLEL_READS: usize = 10;

pub type Query = Unmanaged<for<'a> fn(Value, &'a Context) -> BoxFuture<'a, Result<Value>>>;
pub type Invoker = Unmanaged<for<'a> fn(Value, Progress, &'a Context) -> BoxFuture<'a, Result>>;

/// A type that has no state.
pub struct Unmanaged<Run> {
    spec: Spec,
    body: fn() -> Body,
    check: fn(&Schema, &Value, &Report),
    run: Run,
    schema: OnceLock<Schema>,
    shared: Arc<Shared>,
}

pub struct Lister {
    managed: Managed,
    filter: Schema,
    list: for<'a> fn(Value, &'a Context) -> BoxFuture<'a, Result<Named>>,
}

type Named = Vec<(String, Value)>;

impl Shared {
    /// `None` after reporting why there can be none.
    pub(super) fn context(
        &self,
        spec: &Spec,
        schema: &Schema,
        phase: Phase,
        object: &Value,
        call: &Call,
    ) -> Option<Context> {
        let Some(session) = self.session.get() else {
            let detail = "The provider block has an error, or was not evaluated. Correct it first.";
            call.report
                .add(Error::new("The provider is not configured", detail).diagnostic(&[]));
            return None;
        };
        let timeout = phase.timeout(object);
        let cx = Context::new(
            Arc::clone(session),
            call.clone(),
            timeout.unwrap_or(spec.default_timeout()),
        );
        cx.progress().has_own_timeout = timeout.is_some();
        cx.progress().secrets = schema.body().secrets(object);
        let region = object.get(REGION).as_str();
        Some(
            region
                .filter(|name| spec.is_regional && !name.is_empty())
                .map_or(cx.clone(), |name| cx.in_region(name)),
        )
    }
}

impl Query {
    pub fn new<D: DataSource>(shared: &Arc<Shared>) -> Self {
        Self {
            spec: D::SPEC,
            body: D::body,
            check: |schema, config, report| D::check(&View::new(schema.ty(), config), report),
            run: |config, cx| {
                let read = async move {
                    let mut typed = D::from_value(&config);
                    typed.read(cx).await?;
                    Ok(typed.to_value())
                };
                read.boxed()
            },
            schema: OnceLock::new(),
            shared: Arc::clone(shared),
        }
    }
}

impl QueryType for Query {
    fn schema(&self) -> &Schema {
        self.schema
            .get_or_init(|| self.spec.located_schema((self.body)()))
    }

    fn check(&self, config: &Value, report: &Report) {
        if !run::is_destroy() {
            (self.check)(self.schema(), config, report);
        }
    }

    fn read<'a>(&'a self, config: Value, call: &'a Call) -> BoxFuture<'a, Value> {
        let read = async move {
            let schema = self.schema();
            let cx = self
                .shared
                .context(&self.spec, schema, Phase::Read, &config, call)?;
            let read = (self.run)(schema.effective(&config), &cx).await;
            let advise = |error: Error| match error.is_not_found() {
                true => error.advise("Check the name, the region and the account."),
                false => error,
            };
            let mut result = read
                .map_err(advise)
                .inspect_err(|error| cx.fail(error))
                .ok()?;
            if self.spec.is_regional {
                result.set(REGION, cx.region());
            }
            let held = Tags::decode(result.get(tags::OWN));
            if !held.is_empty() {
                deferred::notice_tags(result.get("arn").as_str().unwrap_or_default(), &held, &cx);
                result.set(tags::OWN, cx.session.tagging.visible(held).encode());
            }
            deferred::warn_of_sighting(&cx);
            Some(schema.answer(&config, &result))
        };
        read.map(Option::unwrap_or_default).boxed()
    }
}

impl Invoker {
    pub fn new<A: Action>(shared: &Arc<Shared>) -> Self {
        Self {
            spec: A::SPEC,
            body: A::body,
            check: |schema, config, report| A::check(&View::new(schema.ty(), config), report),
            run: |config, progress, cx| {
                async move { A::from_value(&config).invoke(&progress, cx).await }.boxed()
            },
            schema: OnceLock::new(),
            shared: Arc::clone(shared),
        }
    }
}

impl ActionType for Invoker {
    fn schema(&self) -> &Schema {
        self.schema.get_or_init(|| self.spec.schema((self.body)()))
    }

    fn check(&self, config: &Value, report: &Report) {
        if !run::is_destroy() {
            (self.check)(self.schema(), config, report);
        }
    }

    fn invoke<'a>(
        &'a self,
        config: Value,
        progress: Progress,
        call: &'a Call,
    ) -> BoxFuture<'a, ()> {
        let invoke = async move {
            let schema = self.schema();
            if let Some(cx) = self
                .shared
                .context(&self.spec, schema, Phase::Invoke, &config, call)
                && let Err(error) = (self.run)(schema.effective(&config), progress, &cx).await
            {
                cx.fail(&error);
            }
        };
        invoke.boxed()
    }
}

impl Lister {
    pub fn new<R: Listable>(shared: &Arc<Shared>) -> Self {
        Self {
            managed: Managed::new::<R>(shared),
            filter: R::SPEC.version(0).timeouts(&[]).schema(R::Filter::body()),
            list: |filter, cx| {
                let list = async move {
                    let found = R::list(R::Filter::from_value(&filter), cx)
                        .await?
                        .into_iter();
                    Ok(found
                        .map(|(name, object)| (name, object.to_value()))
                        .collect())
                };
                list.boxed()
            },
        }
    }

    async fn found(&self, query: &ListQuery, cx: &Context) -> Result<Vec<Listed>> {
        let found = (self.list)(self.filter.effective(&query.config), cx).await?;
        let complete = |(name, value)| async move {
            let mut object = Object {
                value: only_what_is_set(&value),
                ..Object::default()
            };
            if query.wants_values {
                self.managed.refresh(&mut object, cx).await?;
            }
            identity::identify(&mut object, &self.managed, cx);
            Ok((!object.value.is_null()).then_some(Listed { name, object }))
        };
        let reads: Vec<_> = found.into_iter().take(query.limit).map(complete).collect();
        let listed: Result<Vec<_>> = stream::iter(reads)
            .buffered(PARALLEL_READS)
            .try_collect()
            .await;
        Ok(listed?.into_iter().flatten().collect())
    }
}

impl ListType for Lister {
    fn schema(&self) -> &Schema {
        &self.filter
    }

    fn list<'a>(&'a self, query: ListQuery, call: &'a Call) -> BoxFuture<'a, Vec<Listed>> {
        let list = async move {
            let cx = self.managed.context(Phase::Read, &query.config, call)?;
            self.found(&query, &cx)
                .await
                .inspect_err(|error| cx.fail(error))
                .ok()
        };
        list.map(Option::unwrap_or_default).boxed()
    }
}
