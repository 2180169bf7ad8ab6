//! `aws_lambda_runtime_management_config`.

use aws_sdk_lambda::types as aws;
use engine::arn;

use crate::services::lambda::reference::{self, FunctionRef};
use crate::services::prelude::*;

/// When a function gets new builds of its runtime. Destroying this goes back to `Auto`.
///
/// Import it as `function,qualifier`, where the qualifier may be empty.
#[derive(Block, Default, Clone, Debug, PartialEq)]
pub struct RuntimeUpdates {
    /// The function's name, partial ARN or ARN.
    #[tf(required, replace, spelling = reference::spelling, check = parses(reference::check))]
    function_name: String,
    /// The version that this is for. Without one it is for `$LATEST`.
    #[tf(optional, replace)]
    qualifier: Option<String>,
    /// When the runtime is updated. Leaving it out means `Auto`.
    #[tf(optional, check = known(aws::UpdateRuntimeOn::values()))]
    update_runtime_on: Option<String>,
    /// The build to stay on, with `Manual`.
    #[tf(optional, check = parses(arn::check))]
    runtime_version_arn: Option<String>,
    /// The ARN of the function or version.
    #[tf(computed)]
    function_arn: String,
}

impl Resource for RuntimeUpdates {
    const SPEC: Spec = Spec::exact("aws_lambda_runtime_management_config")
        .regional()
        .addressed_by(reference::ADDRESS);

    async fn create(&mut self, cx: &Context) -> Result<Written> {
        self.function_arn = self.put(cx).await?;
        Ok(Written::Shown)
    }

    async fn read(&mut self, cx: &Context) -> Result {
        let request = cx
            .lambda()
            .get_runtime_management_config()
            .function_name(&self.function_name);
        let request =
            request.set_qualifier(self.qualifier.clone().filter(|given| !given.is_empty()));
        let reply = cx.call(|| request.clone().send()).await?;
        let is_import = self.function_arn.is_empty();
        let is_implied = self.update_runtime_on.is_none()
            && reply.update_runtime_on == Some(aws::UpdateRuntimeOn::Auto);
        if is_import || !is_implied {
            self.update_runtime_on = FromAws::from_aws(reply.update_runtime_on());
        }
        self.runtime_version_arn = reply.runtime_version_arn;
        self.function_arn = reply.function_arn.unwrap_or_default();
        Ok(())
    }

    async fn update(&mut self, _prior: &Self, cx: &Context) -> Result<Written> {
        self.create(cx).await
    }

    async fn delete(&self, cx: &Context) -> Result {
        let unset = Self {
            update_runtime_on: None,
            runtime_version_arn: None,
            ..self.clone()
        };
        unset.put(cx).await.map(drop)
    }

    fn import(id: &str) -> Result<Self> {
        let (function, qualifier) = id.split_once(',').unwrap_or((id, ""));
        reference::check(function).map_err(|_| Error::bad_import_id(id, "function,qualifier"))?;
        Ok(Self {
            function_name: function.to_owned(),
            qualifier: Some(qualifier.to_owned()),
            ..Self::default()
        })
    }
}

impl RuntimeUpdates {
    /// Gives the function's ARN.
    async fn put(&self, cx: &Context) -> Result<String> {
        let request = (cx.lambda().put_runtime_management_config())
            .function_name(&self.function_name)
            .set_qualifier(self.qualifier.clone().filter(|given| !given.is_empty()))
            .update_runtime_on(
                self.update_runtime_on
                    .to_aws()?
                    .unwrap_or(aws::UpdateRuntimeOn::Auto),
            )
            .set_runtime_version_arn(self.runtime_version_arn.clone());
        let _writing = FunctionRef::parse(&self.function_name).lock(cx).await?;
        Ok(cx.call(|| request.clone().send()).await?.function_arn)
    }
}
