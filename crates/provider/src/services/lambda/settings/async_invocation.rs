//! `aws_lambda_function_event_invoke_config`.

use aws_sdk_lambda::types as aws;
use engine::arn;

use crate::services::lambda::reference::{self, FunctionRef};
use crate::services::prelude::*;

const USUAL_RETRIES: i32 = 2;

/// How asynchronous invocations are retried, and where their outcomes go.
///
/// Import it as `function` or `function:qualifier`.
#[derive(Block, Wire, Default, Clone, Debug, PartialEq)]
#[tf(canonical = AsyncInvocation::respell)]
#[wire(create = aws_sdk_lambda::PutFunctionEventInvokeConfig)]
#[wire(read = aws_sdk_lambda::GetFunctionEventInvokeConfig)]
pub struct AsyncInvocation {
    /// The function's name, partial ARN or ARN.
    #[tf(required, replace, spelling = reference::spelling, check = parses(reference::check))]
    #[wire(not(read))]
    function_name: String,
    /// The version or alias that this is for. Without one it is for `$LATEST`.
    #[tf(optional, replace, check = parses(reference::check_qualifier))]
    #[wire(not(read))]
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

impl Setting for AsyncInvocation {
    const SPEC: Spec = Spec::legacy("aws_lambda_function_event_invoke_config")
        .regional()
        .addressed_by(reference::ADDRESS);

    fn parent(&self) -> String {
        FunctionRef::parse(&self.function_name).label()
    }

    async fn put(&mut self, cx: &Context) -> Result<Written> {
        let request = self.fill(cx.lambda().put_function_event_invoke_config())?;
        cx.call(|| request.clone().send()).await?;
        self.name_itself();
        Ok(Written::Shown)
    }

    async fn get(&mut self, cx: &Context) -> Result {
        let request = (cx.lambda().get_function_event_invoke_config())
            .function_name(&self.function_name)
            .set_qualifier(self.qualifier.clone());
        let mut reply = cx.call(|| request.clone().send()).await?;
        reply.maximum_retry_attempts.get_or_insert(USUAL_RETRIES);
        // AWS shows an unset destination as an empty one.
        if let Some(all) = &mut reply.destination_config {
            all.on_failure
                .take_if(|each| each.destination().is_none_or(str::is_empty));
            all.on_success
                .take_if(|each| each.destination().is_none_or(str::is_empty));
        }
        self.absorb(&reply);
        self.name_itself();
        Ok(())
    }

    async fn reset(&self, cx: &Context) -> Result {
        let request = (cx.lambda().delete_function_event_invoke_config())
            .function_name(&self.function_name)
            .set_qualifier(self.qualifier.clone());
        cx.call(|| request.clone().send()).await.map(drop)
    }

    fn import(id: &str) -> Result<Self> {
        reference::check(id)
            .map_err(|_| Error::bad_import_id(id, "function or function:qualifier"))?;
        let mut config = Self {
            function_name: id.to_owned(),
            ..Self::default()
        };
        reference::split_qualifier(&mut config.function_name, &mut config.qualifier);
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

    fn respell(&mut self) {
        reference::split_unless_latest(&mut self.function_name, &mut self.qualifier);
    }
}

impl Destinations {
    fn is_empty(&self) -> bool {
        *self == Self::default()
    }
}
