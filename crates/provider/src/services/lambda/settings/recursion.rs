//! `aws_lambda_function_recursion_config`.

use aws_sdk_lambda::types as aws;

use crate::services::lambda::reference::{self, FunctionRef};
use crate::services::prelude::*;

/// Whether Lambda stops a function that keeps invoking itself. Destroying this goes back to `Terminate`.
///
/// Import it by the function's name.
#[derive(Block, Wire, Default)]
#[wire(create = aws_sdk_lambda::PutFunctionRecursionConfig)]
#[wire(read = aws_sdk_lambda::GetFunctionRecursionConfig)]
pub struct Recursion {
    /// The function's name, partial ARN or ARN.
    #[tf(required, replace, spelling = reference::spelling, check = parses(reference::check))]
    #[wire(not(read))]
    function_name: String,
    /// What Lambda does when it detects a loop.
    #[tf(required, check = known(aws::RecursiveLoop::values()))]
    recursive_loop: String,
}

impl Setting for Recursion {
    const SPEC: Spec = Spec::exact("aws_lambda_function_recursion_config")
        .regional()
        .addressed_by(reference::ADDRESS);

    fn parent(&self) -> String {
        FunctionRef::parse(&self.function_name).label()
    }

    async fn put(&mut self, cx: &Context) -> Result<Written> {
        let request = self.fill(cx.lambda().put_function_recursion_config())?;
        cx.call(|| request.clone().send()).await?;
        Ok(Written::Sent)
    }

    async fn get(&mut self, cx: &Context) -> Result {
        let request = cx.lambda().get_function_recursion_config();
        let request = request.function_name(&self.function_name);
        self.absorb(&cx.call(|| request.clone().send()).await?);
        Ok(())
    }

    async fn reset(&self, cx: &Context) -> Result {
        let request = self.fill(cx.lambda().put_function_recursion_config())?;
        let request = request.recursive_loop(aws::RecursiveLoop::Terminate);
        cx.call(|| request.clone().send()).await.map(drop)
    }

    fn import(id: &str) -> Result<Self> {
        reference::check(id).map_err(|_| Error::bad_import_id(id, "the function's name"))?;
        Ok(Self {
            function_name: id.to_owned(),
            ..Self::default()
        })
    }
}
