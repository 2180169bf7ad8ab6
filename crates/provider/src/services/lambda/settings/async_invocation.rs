//! `aws_lambda_function_event_invoke_config`.

use aws_sdk_lambda::types as aws;
use engine::arn;

use crate::services::lambda::reference::{self, FunctionRef};
use crate::services::prelude::*;

const USUAL_RETRIES: i32 = 2;

/// How asynchronous invocations are retried, and where their outcomes go.
///
/// Import it as `function` or `function:qualifier`.
#[derive(Block, Default, Clone, Debug, PartialEq)]
#[tf(canonical = AsyncInvocation::split_qualifier)]
pub struct AsyncInvocation {
    /// The function's name, partial ARN or ARN.
    #[tf(required, replace, spelling = reference::spelling, check = parses(reference::check))]
    function_name: String,
    /// The version or alias that this is for. Without one it is for `$LATEST`.
    #[tf(optional, replace)]
    qualifier: Option<String>,
    /// How long an event may wait before it is given up.
    #[tf(optional, check = range(60..=21_600))]
    maximum_event_age_in_seconds: Option<i32>,
    /// How often a failed invocation is tried again.
    #[tf(optional, default = USUAL_RETRIES, check = range(0..=2))]
    maximum_retry_attempts: i32,
    /// Where a record of each invocation goes.
    #[tf(block, void_if = Destinations::is_empty)]
    destination_config: Option<Destinations>,
    /// The function, then a colon and the qualifier if there is one.
    #[tf(optional, computed)]
    id: String,
}

#[derive(Block, Wire, Default, Clone, Debug, PartialEq)]
#[wire(aws::DestinationConfig)]
pub struct Destinations {
    /// For invocations that failed for good.
    #[tf(block)]
    on_failure: Option<Destination>,
    /// For invocations that succeeded.
    #[tf(block)]
    on_success: Option<Destination>,
}

#[derive(Block, Wire, Default, Clone, Debug, PartialEq)]
#[wire(aws::OnFailure, aws::OnSuccess)]
pub struct Destination {
    /// The ARN of a queue, topic, bucket, function or event bus.
    #[tf(required, check = parses(arn::check))]
    destination: String,
}

impl Resource for AsyncInvocation {
    const SPEC: Spec = Spec::legacy("aws_lambda_function_event_invoke_config")
        .regional()
        .addressed_by(reference::ADDRESS);

    async fn create(&mut self, cx: &Context) -> Result<Written> {
        let request = (cx.lambda().put_function_event_invoke_config())
            .function_name(&self.function_name)
            .set_qualifier(self.qualifier.clone())
            .set_maximum_event_age_in_seconds(self.maximum_event_age_in_seconds)
            .maximum_retry_attempts(self.maximum_retry_attempts)
            .set_destination_config(self.destination_config.to_aws()?);
        let _writing = FunctionRef::parse(&self.function_name).lock(cx).await?;
        cx.call(|| request.clone().send()).await?;
        self.name_itself();
        Ok(Written::Shown)
    }

    async fn read(&mut self, cx: &Context) -> Result {
        let request = cx
            .lambda()
            .get_function_event_invoke_config()
            .function_name(&self.function_name);
        let request = request.set_qualifier(self.qualifier.clone());
        let reply = cx.call(|| request.clone().send()).await?;
        // AWS shows an unset destination as an empty one.
        let mut destinations = Destinations::from_aws(reply.destination_config());
        for outcome in [&mut destinations.on_failure, &mut destinations.on_success] {
            outcome.take_if(|outcome| outcome.destination.is_empty());
        }
        self.destination_config = (!destinations.is_empty()).then_some(destinations);
        self.maximum_event_age_in_seconds = reply.maximum_event_age_in_seconds;
        self.maximum_retry_attempts = reply.maximum_retry_attempts.unwrap_or(USUAL_RETRIES);
        self.name_itself();
        Ok(())
    }

    async fn update(&mut self, _prior: &Self, cx: &Context) -> Result<Written> {
        self.create(cx).await
    }

    async fn delete(&self, cx: &Context) -> Result {
        let request = cx
            .lambda()
            .delete_function_event_invoke_config()
            .function_name(&self.function_name);
        let request = request.set_qualifier(self.qualifier.clone());
        let _writing = FunctionRef::parse(&self.function_name).lock(cx).await?;
        cx.call(|| request.clone().send()).await.map(drop)
    }

    fn import(id: &str) -> Result<Self> {
        reference::check(id)
            .map_err(|_| Error::bad_import_id(id, "function or function:qualifier"))?;
        let mut config = Self {
            function_name: id.to_owned(),
            ..Self::default()
        };
        config.split_qualifier();
        Ok(config)
    }
}

impl AsyncInvocation {
    fn name_itself(&mut self) {
        self.id = match &self.qualifier {
            Some(qualifier) => format!(
                "{}:{qualifier}",
                FunctionRef::parse(&self.function_name).unqualified
            ),
            None => self.function_name.clone(),
        };
    }

    fn split_qualifier(&mut self) {
        reference::split_qualifier(&mut self.function_name, &mut self.qualifier);
    }
}

impl Destinations {
    fn is_empty(&self) -> bool {
        *self == Self::default()
    }
}
