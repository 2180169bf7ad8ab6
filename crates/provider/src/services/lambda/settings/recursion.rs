//! `aws_lambda_function_recursion_config`.

use aws_sdk_lambda::types as aws;

use crate::services::lambda::reference::{self, FunctionRef};
use crate::services::prelude::*;

/// Whether Lambda stops a function that keeps invoking itself. Destroying this goes back to `Terminate`.
///
/// Import it by the function's name.
#[derive(Block, Default, Clone, Debug, PartialEq)]
pub struct Recursion {
    /// The function's name, partial ARN or ARN.
    #[tf(required, replace, spelling = reference::spelling, check = parses(reference::check))]
    function_name: String,
    /// What Lambda does when it detects a loop.
    #[tf(required, check = known(aws::RecursiveLoop::values()))]
    recursive_loop: String,
}

impl Resource for Recursion {
    const SPEC: Spec = Spec::exact("aws_lambda_function_recursion_config")
        .regional()
        .addressed_by(reference::ADDRESS);

    async fn create(&mut self, cx: &Context) -> Result<Written> {
        self.put(self.recursive_loop.as_str().into(), cx).await?;
        Ok(Written::Sent)
    }

    async fn read(&mut self, cx: &Context) -> Result {
        let request = cx
            .lambda()
            .get_function_recursion_config()
            .function_name(&self.function_name);
        let reply = cx.call(|| request.clone().send()).await?;
        self.recursive_loop = FromAws::from_aws(reply.recursive_loop());
        Ok(())
    }

    async fn update(&mut self, _prior: &Self, cx: &Context) -> Result<Written> {
        self.create(cx).await
    }

    async fn delete(&self, cx: &Context) -> Result {
        self.put(aws::RecursiveLoop::Terminate, cx).await
    }

    fn import(id: &str) -> Result<Self> {
        reference::check(id).map_err(|_| Error::bad_import_id(id, "the function's name"))?;
        Ok(Self {
            function_name: id.to_owned(),
            ..Self::default()
        })
    }
}

impl Recursion {
    async fn put(&self, choice: aws::RecursiveLoop, cx: &Context) -> Result {
        let request = cx
            .lambda()
            .put_function_recursion_config()
            .function_name(&self.function_name);
        let request = request.recursive_loop(choice);
        let _writing = FunctionRef::parse(&self.function_name).lock(cx).await?;
        cx.call(|| request.clone().send()).await.map(drop)
    }
}
