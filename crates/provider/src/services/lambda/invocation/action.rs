//! The action `aws_lambda_invoke`.

use aws_sdk_lambda::types as aws;
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use tfplugin::Progress;

use super::query::Call;
use crate::services::prelude::*;

/// Invokes a function. If the function fails, so does the run.
#[derive(Block, Default)]
pub struct Invoke {
    #[tf(flatten)]
    call: Call,
    /// Whether to wait for the result, which is the default, only queue the event, or only check permissions.
    #[tf(optional, check = known(aws::InvocationType::values()))]
    invocation_type: Option<String>,
    /// The tenant, for a function that isolates tenants.
    #[tf(optional)]
    tenant_id: Option<String>,
}

impl Action for Invoke {
    const SPEC: Spec = Spec::exact("aws_lambda_invoke").regional();

    async fn invoke(&self, progress: &Progress, cx: &Context) -> Result {
        let (function, kind) = (&self.call.function_name, self.invocation_type.to_aws()?);
        let request = self.call.request(cx)?.set_tenant_id(self.tenant_id.clone());
        progress(format!("Invoking {function}"));
        let reply = super::succeed(&request.set_invocation_type(kind.clone()), cx).await?;
        progress(match kind {
            Some(aws::InvocationType::Event) => format!("The event for {function} is queued"),
            Some(aws::InvocationType::DryRun) => format!("{function} may be invoked"),
            _ => format!("{function} returned {} bytes", super::result(&reply).len()),
        });
        if let Some(log) = reply.log_result().and_then(|log| STANDARD.decode(log).ok()) {
            progress(String::from_utf8_lossy(&log).into_owned());
        }
        Ok(())
    }
}
