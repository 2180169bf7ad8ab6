//! Applying a change, so that state ends up holding what AWS holds whatever goes wrong.

use std::time::Duration;

use tfplugin::{Call, Change, Diagnostic, Effect, Moment, Object, ResourceType, Value};
use tokio::time::Instant;

use super::erased::Step;
use super::{Managed, Phase, Written, identity};
use crate::context::Context;
use crate::deferred::{self, Leftovers, MARKED};
use crate::error::{Error, Result};
use crate::tags::{self, TagChange};

/// The pauses between reads that still show the object as it was before the write.
const LAG_MILLIS: [u64; 7] = [50, 150, 400, 900, 1500, 3000, LONGEST_PAUSE];
const LONGEST_PAUSE: u64 = 4000;
/// IAM above all can take this long to show a new object.
const LONGEST_UNSEEN: Duration = Duration::from_secs(120);
/// For the read that follows a timeout.
const READ_BACK: Duration = Duration::from_secs(60);

impl Managed {
    pub(super) async fn apply_change(&self, change: Change, call: &Call) -> Object {
        let Change {
            prior: mut object,
            planned,
        } = change;
        let (phase, subject) = match (&object.value, &planned) {
            (Value::Null, _) => (Phase::Create, &planned),
            (prior, Value::Null) => (Phase::Delete, prior),
            _ => (Phase::Update, &planned),
        };
        let Some(cx) = self.context(phase, subject, call) else {
            return object;
        };
        if let Err(error) = identity::check_owner(&object, &self.spec, &cx) {
            cx.fail(&error);
            return object;
        }
        {
            let mut progress = cx.progress();
            progress.private = object.private.clone();
            progress
                .secrets
                .extend(self.schema().body().secrets(&object.value));
        }
        let work = async {
            let is_create = phase == Phase::Create;
            let due = (!is_create)
                .then(|| Leftovers::begin(&self.holds(&object.value), &self.holds(&planned), &cx));
            let state = match phase {
                Phase::Delete => self.delete(&object, &cx).await,
                _ => self.write(phase, &object.value, &planned, &cx).await,
            };
            let is_done = state.is_null() || !cx.is_resuming();
            if let Some(due) = due
                .flatten()
                .filter(|_| is_done && !call.report.has_errors())
            {
                Leftovers::finish(due, state.is_null(), &cx).await;
            }
            state
        };
        // With a context of its own, so that its calls are not taken for the change's.
        let aside = Context::new(cx.session.clone(), call.clone(), READ_BACK);
        (object.value, ()) = tokio::join!(work, deferred::sweep_once(&aside));
        object.private = cx.progress().private.clone();
        identity::identify(&mut object, self, &cx);
        object
    }

    async fn delete(&self, object: &Object, cx: &Context) -> Value {
        let mut doomed = self.schema().effective(&object.value);
        let deleted = match self.code.run(Step::Delete, &mut doomed, cx).await {
            Err(error) if error.is_not_found() => self.confirm_gone(object, error, cx).await,
            deleted => deleted.map(drop),
        };
        let Err(error) = deleted else {
            return Value::Null;
        };
        cx.fail(&error.advise("The object stays in state, and the next apply tries again."));
        self.salvage(&object.value, cx).await
    }

    /// A delete's later calls may miss something other than the object.
    async fn confirm_gone(&self, object: &Object, error: Error, cx: &Context) -> Result {
        for pause in LAG_MILLIS {
            if error.is_gone() || matches!(self.fetch(&object.value, cx).await, Ok(None)) {
                return identity::check_witness(object, cx);
            }
            cx.sleep(Duration::from_millis(pause), "AWS to show the delete")
                .await?;
        }
        Err(error)
    }

    /// A create or an update. Gives the new state.
    async fn write(&self, phase: Phase, prior: &Value, planned: &Value, cx: &Context) -> Value {
        let schema = self.schema();
        let mut object = schema.effective(&schema.carried_over(planned, prior));
        let outcome = match phase {
            Phase::Create => self.create(planned, &mut object, cx).await,
            _ => self.update(prior, planned, &mut object, cx).await,
        };
        let error = match outcome {
            Ok(state) => {
                cx.progress().private.pending = false;
                return state;
            }
            Err(error) => error,
        };
        cx.progress().private.pending = true;
        let is_committed = cx.progress().is_committed;
        if !is_committed {
            cx.fail(&error);
            return self.salvage(prior, cx).await;
        }
        let intended = schema.settle(Moment::Apply, planned, &self.as_state(object, cx));
        let state = match self.fetch(&intended, &cx.within(READ_BACK)).await {
            Ok(Some(actual)) => schema.settle(Moment::Apply, planned, &actual),
            // Forgetting the object would orphan it. If it is really gone, the next refresh says so.
            Ok(None) | Err(_) => intended,
        };
        self.report_unfinished(phase, error, cx);
        state
    }

    async fn create(&self, planned: &Value, object: &mut Value, cx: &Context) -> Result<Value> {
        if self.is_tagged() {
            object.set(tags::ALL, self.tagging(planned, cx).initial(planned));
        }
        let wanted = object.clone();
        let mut outcome = self.go_live(Step::Create, planned, object, cx).await;
        // A sweep that read the mark before it came off has deleted the object, so its name is free.
        let was_revived = cx.progress().unmarked.take().is_some();
        if was_revived && outcome.as_ref().is_err_and(Error::is_not_found) {
            *object = wanted;
            cx.uncommit();
            outcome = self.go_live(Step::Create, planned, object, cx).await;
        }
        outcome
    }

    async fn update(
        &self,
        prior: &Value,
        planned: &Value,
        object: &mut Value,
        cx: &Context,
    ) -> Result<Value> {
        let schema = self.schema();
        cx.progress().changes = schema
            .differing(prior, planned)
            .map(|each| each.name)
            .collect();
        let mut before = schema.effective(prior);
        let mut asked = planned.clone();
        let keeper = self.deferral.filter(|_| cx.note(MARKED).is_some());
        if let Some(kind) = keeper {
            kind.keep(&(kind.key)(&before), cx).await?;
            cx.set_note(MARKED, None);
            // What the mark alone left unknown asks for no write.
            asked = schema.carried_over(planned, prior);
        }
        let change = TagChange::of(prior, planned);
        if !change.is_empty() {
            self.code.run(Step::Retag(&change), &mut before, cx).await?;
        }
        if cx.is_resuming() || schema.difference(prior, &asked) == Some(Effect::Remote) {
            self.go_live(Step::Update { prior: &before }, planned, object, cx)
                .await
        } else if change.is_empty() && keeper.is_none() {
            Ok(planned.filled_from(prior))
        } else {
            cx.commit();
            self.read_back(Written::Sent, planned, object, cx).await
        }
    }

    async fn go_live(
        &self,
        write: Step<'_>,
        planned: &Value,
        object: &mut Value,
        cx: &Context,
    ) -> Result<Value> {
        let written = self.code.run(write, object, cx).await?;
        cx.commit();
        self.code.run(Step::Wait, object, cx).await?;
        self.read_back(written, planned, object, cx).await
    }

    /// Reads until AWS shows what was planned, or until it is clear that AWS holds something else.
    async fn read_back(
        &self,
        written: Written,
        planned: &Value,
        object: &Value,
        cx: &Context,
    ) -> Result<Value> {
        let schema = self.schema();
        let was_unmarked = deferred::outlast_sweeps(cx).await?;
        if !was_unmarked && written == Written::Shown {
            let state = schema.settle(Moment::Apply, planned, &self.as_state(object.clone(), cx));
            if schema.agrees(planned, &state) {
                return Ok(state);
            }
        }
        let cx = &cx.within(READ_BACK);
        let (started, mut pauses) = (Instant::now(), LAG_MILLIS.iter());
        loop {
            let actual = match self.fetch(object, cx).await {
                // A new object's tags or settings may show later than it does.
                Err(error)
                    if error.is_not_found() && Instant::now() < cx.deadline() && !was_unmarked =>
                {
                    None
                }
                actual => actual?,
            };
            let state = actual.map(|actual| schema.settle(Moment::Apply, planned, &actual));
            let agrees = |state: &Value| schema.agrees(planned, state);
            match (state, pauses.next()) {
                (Some(state), _) if agrees(&state) => return Ok(state),
                (Some(state), None) => {
                    let detail = format!(
                        "AWS accepted the change, but still shows another value for: {}. State holds what AWS \
                         shows. If the next plan has the same change, AWS rewrites or ignores that value: \
                         set it to the one that the plan starts from.",
                        schema.disagreements(planned, &state).join(", ")
                    );
                    cx.warn("AWS does not hold what was planned", detail);
                    return Ok(state);
                }
                (None, _) if started.elapsed() > LONGEST_UNSEEN || was_unmarked => {
                    let advice =
                        "Something deleted it during this apply. The next apply makes it again.";
                    return Err(Error::gone(format!("such {}", self.spec.name)).advise(advice));
                }
                (_, pause) => {
                    let pause = Duration::from_millis(pause.copied().unwrap_or(LONGEST_PAUSE));
                    cx.sleep(pause, "AWS to show the change").await?;
                }
            }
        }
    }

    /// After a failure: the prior object with whatever did change, as far as AWS will tell.
    async fn salvage(&self, prior: &Value, cx: &Context) -> Value {
        if prior.is_null() {
            return Value::Null;
        }
        match self.fetch(prior, &cx.within(READ_BACK)).await {
            Ok(Some(actual)) => self.schema().settle(Moment::Refresh, prior, &actual),
            Ok(None) | Err(_) => prior.clone(),
        }
    }

    fn report_unfinished(&self, phase: Phase, error: Error, cx: &Context) {
        if error.is_stop() {
            // An error would taint a new object. Core fails the run by itself.
            let stopped = cx
                .explain(&error.advise("The change is in state, and the next apply finishes it."));
            return cx.report(Diagnostic::warning(stopped.summary, stopped.detail));
        }
        let advice = match phase {
            Phase::Create => {
                "The object exists and is in state, marked as tainted, so the next apply replaces it. \
                 To keep it and carry on instead, first run `terraform untaint` with this resource's address."
            }
            _ => "State holds what AWS holds now, and the next apply carries on from there.",
        };
        cx.fail(&error.advise(advice));
    }
}
