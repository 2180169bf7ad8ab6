//! The data source and the ephemeral resource `aws_lambda_invocation`.

use aws_sdk_lambda::types as aws;
use engine::spelling;

use crate::services::lambda::reference;
use crate::services::prelude::*;

/// Invokes a function on every plan, and gives its result.
#[derive(Block, Default)]
pub struct InvocationLookup {
    /// The function's name, partial ARN or ARN.
    #[tf(required, check = parses(reference::check))]
    function_name: String,
    /// The version or alias to invoke.
    #[tf(optional, default = "$LATEST")]
    qualifier: String,
    /// The event, in JSON.
    #[tf(required, secret, check = parses(spelling::check_json))]
    input: String,
    /// The tenant, for a function that isolates tenants.
    #[tf(optional)]
    tenant_id: Option<String>,
    /// What the function returned.
    #[tf(computed)]
    result: String,
    /// The function, the qualifier and the event's MD5, joined by underscores.
    #[tf(optional, computed)]
    id: String,
}

/// Invokes a function on every plan and apply, and keeps its result out of state.
#[derive(Block, Default)]
pub struct EphemeralInvocation {
    #[tf(flatten)]
    call: Call,
    /// What the function returned.
    #[tf(computed)]
    result: String,
    /// The version that ran.
    #[tf(computed)]
    executed_version: Option<String>,
    /// Always null, since a function that fails is an error.
    #[tf(computed)]
    function_error: Option<String>,
    /// With a `log_type` of `Tail`, the end of the log, in base64.
    #[tf(computed)]
    log_result: Option<String>,
    /// The HTTP status of the call.
    #[tf(computed)]
    status_code: i32,
}

/// The arguments that the ephemeral resource and the action share.
#[derive(Block, Default)]
pub struct Call {
    /// The function's name, partial ARN or ARN.
    #[tf(required, check = parses(reference::check))]
    pub function_name: String,
    /// The version or alias to invoke.
    #[tf(optional)]
    qualifier: Option<String>,
    /// The event, in JSON.
    #[tf(required, secret, check = parses(spelling::check_json))]
    payload: String,
    /// JSON for the function's context, in base64.
    #[tf(optional, secret)]
    client_context: Option<String>,
    /// `Tail` asks for the last 4 KB of the log.
    #[tf(optional, check = known(aws::LogType::values()))]
    log_type: Option<String>,
}

impl DataSource for InvocationLookup {
    const SPEC: Spec = Spec::legacy("aws_lambda_invocation").regional();

    async fn read(&mut self, cx: &Context) -> Result {
        let request = super::request(&self.function_name, Some(&self.qualifier), &self.input, cx);
        let reply = super::succeed(&request.set_tenant_id(self.tenant_id.clone()), cx).await?;
        self.result = super::result(&reply);
        self.id = format!(
            "{}_{}_{}",
            self.function_name,
            self.qualifier,
            super::digest(&self.input)
        );
        Ok(())
    }
}

impl DataSource for EphemeralInvocation {
    const SPEC: Spec = Spec::exact("aws_lambda_invocation").regional();

    async fn read(&mut self, cx: &Context) -> Result {
        let request = self.call.request(cx)?;
        let reply = super::send(&request, cx).await?;
        // The function's own words are not shown, since this type is how people handle secrets.
        if reply.function_error.is_some() {
            return Err(super::failure(&request, &reply));
        }
        self.result = super::result(&reply);
        self.executed_version = reply.executed_version;
        self.log_result = reply.log_result;
        self.status_code = reply.status_code;
        Ok(())
    }
}

impl Call {
    pub fn request(&self, cx: &Context) -> Result<super::InvokeFluentBuilder> {
        let request = super::request(
            &self.function_name,
            self.qualifier.as_deref(),
            &self.payload,
            cx,
        );
        Ok(request
            .set_client_context(self.client_context.clone())
            .set_log_type(self.log_type.to_aws()?))
    }
}
