//! `aws_lambda_runtime_management_config`.

use aws_sdk_lambda::types as aws;
use engine::arn;

use crate::services::lambda::reference::{self, FunctionRef};
use crate::services::prelude::*;

const AUTO: &str = "Auto";

/// When a function gets new builds of its runtime. Destroying this goes back to `Auto`.
///
/// Import it as `function,qualifier`, where the qualifier may be empty.
#[derive(Block, Wire, Default, Clone, Debug, PartialEq)]
#[wire(create = aws_sdk_lambda::PutRuntimeManagementConfig)]
#[wire(read = aws_sdk_lambda::GetRuntimeManagementConfig)]
pub struct RuntimeUpdates {
    /// The function's name, partial ARN or ARN.
    #[tf(required, replace, spelling = reference::spelling, check = parses(reference::check))]
    #[wire(not(read))]
    function_name: String,
    /// The version that this is for. Without one it is for `$LATEST`.
    #[tf(optional, replace, check = parses(reference::check_qualifier))]
    #[wire(skip)]
    qualifier: Option<String>,
    /// When the runtime is updated. Leaving it out means `Auto`.
    #[tf(optional, check = known(aws::UpdateRuntimeOn::values()))]
    #[wire(or = AUTO)]
    update_runtime_on: Option<String>,
    /// The build to stay on, with `Manual`.
    #[tf(optional, check = parses(arn::check))]
    runtime_version_arn: Option<String>,
    /// The ARN of the function or version.
    #[tf(computed)]
    function_arn: String,
}

impl Setting for RuntimeUpdates {
    const SPEC: Spec = Spec::exact("aws_lambda_runtime_management_config")
        .regional()
        .addressed_by(reference::ADDRESS);

    fn parent(&self) -> String {
        FunctionRef::parse(&self.function_name).label()
    }

    async fn put(&mut self, cx: &Context) -> Result<Written> {
        let request = self.fill(cx.lambda().put_runtime_management_config())?;
        let request = request.set_qualifier(self.qualifier());
        self.function_arn = cx.call(|| request.clone().send()).await?.function_arn;
        Ok(Written::Shown)
    }

    async fn get(&mut self, cx: &Context) -> Result {
        let request = (cx.lambda().get_runtime_management_config())
            .function_name(&self.function_name)
            .set_qualifier(self.qualifier());
        let is_left_out = self.update_runtime_on.is_none() && !self.function_arn.is_empty();
        self.absorb(&cx.call(|| request.clone().send()).await?);
        self.update_runtime_on
            .take_if(|shown| is_left_out && shown == AUTO);
        Ok(())
    }

    async fn reset(&self, cx: &Context) -> Result {
        let mut unset = self.clone();
        (unset.update_runtime_on, unset.runtime_version_arn) = (None, None);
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
    fn qualifier(&self) -> Option<String> {
        self.qualifier.clone().filter(|given| !given.is_empty())
    }
}
