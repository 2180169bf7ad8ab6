//! `aws_lambda_provisioned_concurrency_config`.

use std::time::Duration;

use super::capacity::{Warmth, Watch};
use super::route::Target;
use crate::services::lambda::reference::{self, FunctionRef};
use crate::services::lambda::retention;
use crate::services::prelude::*;

/// The note that lists earlier qualifiers, which stay warm until the one in state is.
const SUPERSEDED: Note<String> = Note::new("superseded");
/// For undoing a warm-up that failed, however much of the timeout it took.
const UNDO: Duration = Duration::from_mins(2);

/// What AWS says when two qualifiers cannot be warm at once.
const NO_ROOM: [(&str, &str); 4] = [
    (
        "InvalidParameterValueException",
        "reservedConcurrentExecution",
    ),
    (
        "InvalidParameterValueException",
        "Specified ConcurrentExecutions",
    ),
    ("ResourceConflictException", "already Provisioned version"),
    ("ResourceConflictException", "Provisioned Concurrency alias"),
];

/// Keeps environments of a version or an alias warm. An apply returns once they are.
///
/// Import it as `function,qualifier` or `function:qualifier`.
#[derive(Block, Default, Clone, Debug, PartialEq)]
#[tf(canonical = Self::respell)]
pub struct ProvisionedConcurrency {
    /// The function's name, partial ARN or ARN.
    #[tf(required, replace, spelling = reference::spelling, check = parses(reference::check))]
    function_name: String,
    /// A published version or an alias. On a change, the new one is warm before the old one is released.
    #[tf(required, check = parses(check_qualifier))]
    qualifier: String,
    /// How many environments to keep warm.
    #[tf(required, check = at_least(1))]
    provisioned_concurrent_executions: i32,
    /// Leaves the environments warm when the resource is destroyed or its qualifier changes.
    #[tf(optional, default = false, local)]
    skip_destroy: bool,
    /// The function and the qualifier, joined by a comma.
    #[tf(optional, computed, resume)]
    id: String,
}

impl Resource for ProvisionedConcurrency {
    const SPEC: Spec = Spec::legacy("aws_lambda_provisioned_concurrency_config")
        .version(1)
        .regional()
        .addressed_by(reference::ADDRESS)
        .timeouts(&[Phase::Create, Phase::Update])
        .minutes(15);

    fn check(config: &View<Self>, report: &Report) {
        let qualifier = config.get(Self::QUALIFIER);
        let function = config.get(Self::FUNCTION_NAME).known().unwrap_or_default();
        if let Some((suffix, given)) = FunctionRef::parse(&function)
            .qualifier
            .zip(qualifier.known())
            && suffix != given
        {
            let detail = format!("function_name ends in {suffix}. Name the function alone.");
            report.add(qualifier.error("Two different qualifiers", detail));
        }
    }

    async fn plan(plan: &mut Plan<'_, '_, Self>, cx: &Context) -> Result {
        if plan.changed(Self::QUALIFIER) {
            let warm = plan.planned().partial();
            retention::spare(&warm.function_name, Some(&warm.qualifier), cx);
            plan.unknown(Self::ID);
        }
        Ok(())
    }

    async fn create(&mut self, cx: &Context) -> Result<Written> {
        let watch = self.request(cx).await?;
        self.name_itself();
        cx.commit();
        match self.warm_up(&watch, cx).await {
            Ok(None) => Ok(Written::Shown),
            Ok(Some(failure)) => {
                let released = self.target().release(&cx.within(UNDO)).await;
                released.map_err(|error| failure.clone().advise(error.to_string()))?;
                cx.uncommit();
                Err(failure)
            }
            // In state it would be tainted, and the next apply would start the warm-up over.
            Err(error) if error.is_timeout() => {
                cx.uncommit();
                Err(error.advise(
                    "The warm-up goes on in AWS, and is billed, but it is not in state. The next apply \
                     picks it up where it is. If you no longer want it, import it and then destroy it.",
                ))
            }
            Err(error) => Err(error),
        }
    }

    async fn read(&mut self, cx: &Context) -> Result {
        let capacity = loop {
            match self.target().capacity(cx).await {
                Err(error) if error.is_not_found() && self.fall_back(cx) => {}
                outcome => break outcome?,
            }
        };
        // A count that state has not seen may be a killed apply's.
        let is_news = ![0, capacity.requested].contains(&self.provisioned_concurrent_executions);
        if capacity.has_failed() || (is_news && capacity.warmth == Warmth::Warming) {
            cx.needs_apply();
        }
        self.provisioned_concurrent_executions = capacity.requested;
        self.name_itself();
        Ok(())
    }

    async fn update(&mut self, prior: &Self, cx: &Context) -> Result<Written> {
        let mut earlier = superseded(cx);
        earlier.extend((!prior.skip_destroy).then(|| prior.qualifier.clone()));
        earlier.retain(|qualifier| *qualifier != self.qualifier);
        let has_no_room = |error: &Error| NO_ROOM.iter().any(|(code, text)| error.says(code, text));
        let watch = match self.request(cx).await {
            Err(error) if has_no_room(&error) && !earlier.is_empty() => {
                self.make_room(error, &earlier, prior, cx).await?
            }
            outcome => outcome?,
        };
        set_superseded(&earlier, cx);
        self.name_itself();
        cx.commit();
        match self.warm_up(&watch, cx).await? {
            None => self.release_superseded(cx).await.map(|()| Written::Shown),
            Some(failure) if earlier.is_empty() => Err(failure),
            Some(failure) => Err(failure.advise(
                match self.go_back(prior, &cx.within(UNDO)).await {
                    Ok(()) => format!("The provisioned concurrency stays on {}.", self.target()),
                    Err(error) => error.to_string(),
                },
            )),
        }
    }

    async fn delete(&self, cx: &Context) -> Result {
        if self.skip_destroy {
            return Ok(());
        }
        self.release_superseded(cx).await?;
        self.let_go(&self.qualifier, cx).await
    }

    fn import(id: &str) -> Result<Self> {
        let (function, qualifier) =
            split_id(id).ok_or_else(|| Error::bad_import_id(id, "function,qualifier"))?;
        Ok(Self {
            function_name: function.to_owned(),
            qualifier: qualifier.to_owned(),
            ..Self::default()
        })
    }

    fn upgrade(_version: i64, state: &mut serde_json::Value) {
        let id = state["id"].as_str().unwrap_or_default().to_owned();
        // The oldest ids were joined by a colon, which an ARN is full of.
        if let Some((function, qualifier)) = split_id(&id).filter(|_| !id.contains(',')) {
            state["function_name"] = function.into();
            state["qualifier"] = qualifier.into();
            state["id"] = format!("{function},{qualifier}").into();
        }
    }
}

impl ProvisionedConcurrency {
    /// Asks for the environments, unless AWS has them or is at it, since asking again starts over.
    async fn request(&self, cx: &Context) -> Result<Watch> {
        let (target, count) = (self.target(), self.provisioned_concurrent_executions);
        cx.remember(&self.claim(&self.qualifier, cx), ()).await;
        let before = target.capacity(cx).await.found()?;
        if (before.as_ref()).is_some_and(|held| held.requested == count && !held.has_failed()) {
            return Ok(Watch::after(None));
        }
        target.request_despite_weights(count, cx).await?;
        Ok(Watch::after(
            before.filter(|held| held.warmth != Warmth::Warming),
        ))
    }

    /// Gives the explanation, if the warm-up fails.
    async fn warm_up(&self, watch: &Watch, cx: &Context) -> Result<Option<Error>> {
        let target = self.target();
        let what = format!("{target} to be warm");
        let Some(reason) = cx
            .wait(LAMBDA_POLLS, &what, || watch.poll(target, cx))
            .await?
        else {
            return Ok(None);
        };
        Ok(Some(target.failure(&reason, cx).await))
    }

    /// Releases first and asks second, unless that would not help either.
    async fn make_room(
        &self,
        refusal: Error,
        earlier: &[String],
        prior: &Self,
        cx: &Context,
    ) -> Result<Watch> {
        let function = FunctionRef::parse(&self.function_name).unqualified;
        let request = cx.lambda().get_function().function_name(function);
        let reply = cx
            .optional(cx.call(|| request.clone().send()))
            .await
            .permitted()?;
        let reserved = reply.and_then(|reply| reply.concurrency?.reserved_concurrent_executions);
        if reserved.is_some_and(|reserved| reserved < self.provisioned_concurrent_executions) {
            return Err(refusal
                .advise("Raise the function's reserved_concurrent_executions, or ask for fewer."));
        }
        cx.warn(
            "No room to warm up before releasing",
            format!(
                "{} is released first, so calls start cold until {} is warm. For a rollout with no gap, \
                 leave room for both in the function's reserved_concurrent_executions, or warm an alias. \
                 {refusal}",
                prior.target(),
                self.target()
            ),
        );
        for qualifier in earlier {
            self.let_go(qualifier, cx).await.found()?;
        }
        match self.request(cx).await {
            Err(error) => Err(error.advise(match prior.request(&cx.within(UNDO)).await {
                Ok(_) => format!("{} is being warmed up again.", prior.target()),
                Err(error) => format!("{} stays released. {error}", prior.target()),
            })),
            requested => requested,
        }
    }

    /// Drops a qualifier that cannot be warmed, for the one before it.
    async fn go_back(&mut self, prior: &Self, cx: &Context) -> Result {
        self.target().release(cx).await?;
        self.fall_back(cx);
        if self.target().capacity(cx).await.found()?.is_none() {
            let count = prior.provisioned_concurrent_executions;
            self.target().request_despite_weights(count, cx).await?;
        }
        Ok(())
    }

    /// Becomes the last of the superseded qualifiers, if there is one.
    fn fall_back(&mut self, cx: &Context) -> bool {
        let mut earlier = superseded(cx);
        let Some(last) = earlier.pop() else {
            return false;
        };
        set_superseded(&earlier, cx);
        self.qualifier = last;
        self.name_itself();
        true
    }

    async fn release_superseded(&self, cx: &Context) -> Result {
        for qualifier in superseded(cx) {
            self.let_go(&qualifier, cx).await.found()?;
        }
        set_superseded(&[], cx);
        Ok(())
    }

    /// Releases a qualifier, unless another resource in this apply has taken it over.
    async fn let_go(&self, qualifier: &str, cx: &Context) -> Result {
        match cx.recall::<()>(&self.claim(qualifier, cx)).await {
            Some(_) => Ok(()),
            None => self.at(qualifier).release(cx).await,
        }
    }

    fn claim(&self, qualifier: &str, cx: &Context) -> String {
        let function = FunctionRef::parse(&self.function_name).name;
        format!("warm {function}:{qualifier} in {}", cx.region())
    }

    fn respell(&mut self) {
        reference::split_qualifier(&mut self.function_name, &mut Some(self.qualifier.clone()));
    }

    fn name_itself(&mut self) {
        self.id = format!("{},{}", self.function_name, self.qualifier);
    }

    fn target(&self) -> Target<'_> {
        self.at(&self.qualifier)
    }

    fn at<'a>(&'a self, qualifier: &'a str) -> Target<'a> {
        Target {
            function: &self.function_name,
            qualifier,
        }
    }
}

fn superseded(cx: &Context) -> Vec<String> {
    let note = cx.note(SUPERSEDED).unwrap_or_default();
    note.split_terminator(',').map(str::to_owned).collect()
}

fn set_superseded(qualifiers: &[String], cx: &Context) {
    cx.set_note(
        SUPERSEDED,
        (!qualifiers.is_empty()).then(|| qualifiers.join(",")),
    );
}

fn split_id(id: &str) -> Option<(&str, &str)> {
    let whole = FunctionRef::parse(id);
    let parts = id
        .split_once(',')
        .or(whole.qualifier.map(|last| (whole.unqualified, last)));
    parts.filter(|(function, qualifier)| {
        reference::check(function).is_ok()
            && !qualifier.is_empty()
            && !qualifier.contains([',', ':'])
    })
}

fn check_qualifier(qualifier: &str) -> Result<(), String> {
    match qualifier {
        "$LATEST" | "" => Err(
            "must be an alias or a published version, since AWS cannot keep $LATEST \
                               warm. Set publish = true on the function, and use its version"
                .to_owned(),
        ),
        _ => reference::check_qualifier(qualifier),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_id_splits_after_the_function_however_that_is_named() {
        for function in [
            "f",
            "123456789012:function:f",
            "arn:aws:lambda:us-east-1:123456789012:function:f",
        ] {
            for joint in [',', ':'] {
                assert_eq!(
                    split_id(&format!("{function}{joint}live")),
                    Some((function, "live"))
                );
                assert_eq!(split_id(&format!("{function}{joint}")), None);
            }
            assert_eq!(split_id(function), None);
        }
        assert_eq!(split_id("f,a,b"), None);
    }
}
