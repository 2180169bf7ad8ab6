//! `aws_cloudfront_continuous_deployment_policy`.

use aws_sdk_cloudfront::types as aws;

use crate::prelude::*;

/// Stops a policy from sending traffic to its staging distribution. Says whether it was doing so.
pub async fn disable(id: &str, cx: &Context) -> Result<bool> {
    let attempt = || async {
        let request = cx.cloudfront().get_continuous_deployment_policy().id(id);
        let reply = cx.call(|| request.clone().send()).await?;
        let config = reply
            .continuous_deployment_policy
            .and_then(|x| x.continuous_deployment_policy_config);
        let Some(mut config): Option<aws::ContinuousDeploymentPolicyConfig> =
            config.filter(|x| x.enabled)
        else {
            return Ok(false);
        };
        config.enabled = false;
        let request = cx
            .cloudfront()
            .update_continuous_deployment_policy()
            .id(id)
            .set_if_match(reply.e_tag)
            .continuous_deployment_policy_config(config);
        cx.call(|| request.clone().send()).await.map(|_| true)
    };
    cx.until_current(attempt).await
}
