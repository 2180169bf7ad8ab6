//! Reading, planning and importing, for every resource.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::marker::PhantomData;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use tfplugin::{
    Attr, Call, Change, Draft, ImportKey, Moment, Object, Report, ResourceType, Schema, Value,
};

use super::erased::{Erased, Step, Typed};
use super::spec::REGION;
use super::{Phase, Resource, Shared, Spec, identity};
use crate::arn::{self, Arn};
use crate::context::Context;
use crate::deferred::{self, Key, Kind, Leftovers};
use crate::error::{Error, Found, Result};
use crate::run;
use crate::tags::{self, Tagging, Tags};

/// A read can lag behind the write that made an object, so "gone" is asked twice.
const SECOND_OPINION: Duration = Duration::from_millis(500);

pub struct Managed {
    pub(super) spec: Spec,
    pub(super) code: Box<dyn Erased>,
    pub(super) deferral: Option<Kind>,
    pub(super) shared: Arc<Shared>,
    schema: OnceLock<Schema>,
    identity: Option<Schema>,
}

impl Managed {
    pub fn new<R: Resource>(shared: &Arc<Shared>) -> Self {
        Self {
            spec: R::SPEC,
            code: Box::new(Typed::<R>(PhantomData)),
            deferral: R::DEFERRAL,
            shared: Arc::clone(shared),
            schema: OnceLock::new(),
            identity: R::SPEC.identity_schema(),
        }
    }

    pub(super) fn context(&self, phase: Phase, object: &Value, call: &Call) -> Option<Context> {
        self.shared
            .context(&self.spec, self.schema(), phase, object, call)
    }

    /// What AWS holds for `object`, as state would hold it.
    pub(super) async fn fetch(&self, object: &Value, cx: &Context) -> Result<Option<Value>> {
        let mut actual = self.schema().effective(object);
        match self.code.run(Step::Read, &mut actual, cx).await {
            Err(error) if error.is_gone() => Ok(None),
            read => read.map(|_| Some(self.as_state(actual, cx))),
        }
    }

    pub(super) fn holds(&self, object: &Value) -> BTreeSet<Key> {
        match object {
            Value::Null => BTreeSet::new(),
            _ => self.code.holds(&self.schema().effective(object)),
        }
    }

    pub(super) fn tagging<'a>(&self, object: &Value, cx: &'a Context) -> Cow<'a, Tagging> {
        let mut tagging = Cow::Borrowed(&cx.session.tagging);
        if (self.spec.shuns_default_tags)(object) {
            tagging.to_mut().defaults.clear();
        }
        tagging
    }

    /// Adds the attributes that resource code does not see.
    pub(super) fn as_state(&self, mut actual: Value, cx: &Context) -> Value {
        if self.spec.is_regional {
            actual.set(REGION, cx.region());
        }
        if self.is_tagged() {
            let arn = actual.get("arn").as_str().unwrap_or_default();
            deferred::notice_tags(arn, &Tags::decode(actual.get(tags::ALL)), cx);
            self.tagging(&actual, cx).split(&mut actual);
        }
        actual
    }

    pub(super) fn is_tagged(&self) -> bool {
        self.schema().body().attribute(tags::ALL).is_some()
    }

    pub(super) async fn refresh(&self, object: &mut Object, cx: &Context) -> Result {
        identity::check_owner(object, &self.spec, cx)?;
        cx.progress().private = object.private.clone();
        let first = self.fetch(&object.value, cx).await;
        let actual = match first {
            Ok(Some(actual)) => actual,
            Err(error) if !error.is_not_found() => return Err(error),
            _ => {
                identity::check_witness(object, cx)?;
                cx.sleep(SECOND_OPINION, "a second read").await?;
                self.fetch(&object.value, cx).await?.unwrap_or_default()
            }
        };
        if self.deferral.is_some() {
            deferred::record_sighting(cx);
        }
        let settled = (self.schema()).settle(Moment::Refresh, &object.value, &actual);
        if !actual.is_null() {
            let released = match settled == object.value {
                true => BTreeSet::new(),
                false => &self.holds(&object.value) - &self.holds(&actual),
            };
            Leftovers::review(released, cx).await;
        }
        object.value = settled;
        object.private = cx.progress().private.clone();
        identity::identify(object, self, cx);
        Ok(())
    }

    async fn adjust(&self, draft: &mut Draft<'_>, cx: &Context) -> Result {
        cx.progress().private = draft.private.clone();
        if !draft.config.is_null() {
            if self.spec.is_regional {
                plan_region(draft, cx);
            }
            if self.is_tagged() {
                draft.set(
                    tags::ALL,
                    self.tagging(draft.config, cx).planned(draft.config),
                );
            }
            if let Some(address) = self.spec.address {
                identity::plan_move(address, draft, cx);
            }
            self.code.outline(draft);
            // Core plans the whole configuration before a destroy, and applies none of that plan.
            if run::is_destroy() {
                return Ok(());
            }
            deferred::plan_keeping(draft, cx);
            self.code.plan(draft, cx).await?;
        }
        if !draft.prior.is_null() && (draft.config.is_null() || !draft.replacing().is_empty()) {
            let cx = draft
                .prior
                .get(REGION)
                .as_str()
                .map_or(cx.clone(), |old| cx.in_region(old));
            let mut prior = self.schema().effective(draft.prior);
            let warning = self.code.run(Step::PlanDelete, &mut prior, &cx);
            cx.optional(warning).await.permitted()?;
        }
        if !draft.prior.is_null() && (draft.planned != *draft.prior || draft.private.pending) {
            Leftovers::announce(cx);
        }
        draft.planned_private =
            Some(cx.progress().private.clone()).filter(|it| it != draft.private);
        Ok(())
    }

    fn imported(&self, key: ImportKey, cx: &Context) -> Result<Object> {
        let mut object = Object::default();
        let region = match key {
            ImportKey::Identity(identity) => {
                object.value =
                    Value::from_json(self.schema().ty(), &identity.to_json()).map_err(|error| {
                        Error::new("Malformed identity", format!("The provider {error}."))
                    })?;
                object.identity = identity;
                identity::check_witness(&object, cx)?;
                let arn = match self.spec.identity {
                    [only] => object.identity.get(only).as_str().and_then(Arn::parse),
                    _ => None,
                };
                let of_arn = arn.map(|arn| arn.region).filter(|it| !it.is_empty());
                (object.identity.get(REGION).as_str().or(of_arn)).map(str::to_owned)
            }
            ImportKey::Id(id) => {
                let suffix = id.rsplit_once('@');
                let suffix =
                    suffix.filter(|(_, region)| self.spec.is_regional && arn::is_region(region));
                let (id, region) =
                    suffix.map_or((id.as_str(), None), |(id, region)| (id, Some(region)));
                if id.trim().is_empty() {
                    return Err(Error::bad_import_id(id, "the docs of this type show"));
                }
                object.value = only_what_is_set(&self.code.import(id)?);
                let of_arn = Arn::parse(id)
                    .map(|arn| arn.region)
                    .filter(|region| !region.is_empty());
                region.or(of_arn).map(str::to_owned)
            }
        };
        if self.spec.is_regional {
            object
                .value
                .set(REGION, region.as_deref().unwrap_or(cx.region()));
        }
        Ok(object)
    }
}

impl ResourceType for Managed {
    fn schema(&self) -> &Schema {
        self.schema.get_or_init(|| {
            let mut body = self.code.body();
            if body.attribute(tags::ALL).is_some() {
                body.add(tags::argument());
            }
            self.spec.located_schema(body)
        })
    }

    fn identity_schema(&self) -> Option<&Schema> {
        self.identity.as_ref()
    }

    fn check(&self, config: &Value, report: &Report) {
        if !run::is_destroy() {
            self.code.check(self.schema(), config, report);
        }
    }

    fn upgrade(&self, version: i64, state: &mut serde_json::Value) {
        self.code.upgrade(version, state);
    }

    fn read<'a>(&'a self, mut object: Object, call: &'a Call) -> BoxFuture<'a, Object> {
        let read = async move {
            if let Some(cx) = self.context(Phase::Read, &object.value, call)
                && let Err(error) = self.refresh(&mut object, &cx).await
            {
                cx.fail(&error);
            }
            object
        };
        read.boxed()
    }

    fn plan<'a>(&'a self, draft: &'a mut Draft<'_>, call: &'a Call) -> BoxFuture<'a, ()> {
        let plan = async move {
            if let Some(cx) = self.context(Phase::Read, draft.config, call)
                && let Err(error) = self.adjust(draft, &cx).await
            {
                cx.fail(&error);
            }
        };
        plan.boxed()
    }

    fn apply<'a>(&'a self, change: Change, call: &'a Call) -> BoxFuture<'a, Object> {
        self.apply_change(change, call).boxed()
    }

    fn import<'a>(&'a self, key: ImportKey, call: &'a Call) -> BoxFuture<'a, Object> {
        let imported = self
            .context(Phase::Read, &Value::Null, call)
            .and_then(|cx| {
                self.imported(key, &cx)
                    .inspect_err(|error| cx.fail(error))
                    .ok()
            });
        std::future::ready(imported.unwrap_or_default()).boxed()
    }
}

/// Drops the empty values that stand for "not yet read" in a typed object.
pub fn only_what_is_set(object: &Value) -> Value {
    let Value::Map(attributes) = object else {
        return Value::Null;
    };
    let set = attributes.iter().filter(|(_, value)| {
        value.strings().iter().any(|text| !text.is_empty())
            || value.as_f64().is_some_and(|n| n != 0.0)
    });
    set.map(|(name, value)| (name, value.clone())).collect()
}

fn plan_region(draft: &mut Draft<'_>, cx: &Context) {
    let default = Value::from(cx.session.region.as_str());
    let wanted = match draft.config.get(REGION) {
        Value::Null if cx.session.is_region_unknown => Value::Unknown,
        Value::Null => default.clone(),
        region => region.clone(),
    };
    // State from before the argument existed is in the provider's region.
    let (prior, is_unstated) = match draft.prior.get(REGION) {
        Value::Null => (&default, !draft.prior.is_null()),
        region => (region, false),
    };
    if wanted != *prior {
        draft.replace(REGION);
    } else if is_unstated && draft.config.get(REGION).is_null() {
        return;
    }
    draft.set(REGION, wanted);
}
