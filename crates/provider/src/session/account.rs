//! Whose account the credentials belong to, and whether the provider block allows it.

use std::sync::Arc;

use aws_sdk_sts::operation::get_caller_identity::GetCallerIdentityOutput;
use engine::prelude::*;
use engine::service::Service;

use super::Clients;
use super::block::ProviderBlock;

pub static STS: Service = Service::new("sts", "STS", &["sts"])
    .older_variables(&["TF_AWS_STS_ENDPOINT", "AWS_STS_ENDPOINT"]);

pub fn sts(cx: &Context) -> aws_sdk_sts::Client {
    let region = Clients::of(cx).sts_region.as_deref().unwrap_or(cx.region());
    Clients::get(&STS, region, aws_sdk_sts::Client::new, cx)
}

/// Whom the credentials stand for. The call that checked them usually serves.
pub async fn caller(cx: &Context) -> Result<Arc<GetCallerIdentityOutput>> {
    let sts = sts(cx);
    cx.recent("caller", cx.call(|| sts.get_caller_identity().send()))
        .await
}

/// The caller's ARN, without the name of a role's session, which each process makes up anew.
pub async fn principal(cx: &Context) -> Result<Option<String>> {
    let arn = caller(cx).await?.arn.clone();
    Ok(arn.map(|arn| match arn.rsplit_once('/') {
        Some((role, _)) if role.contains(":assumed-role/") => role.to_owned(),
        _ => arn,
    }))
}

/// `None` where the block says not to ask.
pub async fn identify(block: &ProviderBlock, cx: &Context) -> Result<Option<String>> {
    let is_guarded =
        !block.allowed_account_ids.is_empty() || !block.forbidden_account_ids.is_empty();
    // A guard that cannot be checked guards nothing, so it outranks the wish not to ask.
    if block.skip_credentials_validation && block.skip_requesting_account_id && !is_guarded {
        return Ok(None);
    }
    let identity = caller(cx).await?;
    let account = identity
        .account
        .clone()
        .ok_or_else(|| Error::incomplete("the account's id"))?;
    let rule = if block.forbidden_account_ids.contains(&account) {
        "forbidden_account_ids lists"
    } else if !block.allowed_account_ids.is_empty() && !block.allowed_account_ids.contains(&account)
    {
        "allowed_account_ids does not list"
    } else {
        return Ok(Some(account));
    };
    let detail = format!(
        "The credentials belong to account {account}, which {rule}. Use other credentials, or correct the list."
    );
    Err(Error::new("This account is not allowed", detail))
}
