//! A create that meets a marked function of its name, and makes a new one of it.
//!
//! The mark comes off last. So whenever a run ends early, what it leaves is still marked, and the next
//! create starts over.

use aws_sdk_lambda::types as aws;
use engine::deferred;

use super::attachments::{self, Attachments};
use super::read::{self, Live};
use super::schema::{SETTINGS, touches};
use super::{Function, versions};
use crate::services::lambda::policy;
use crate::services::lambda::reference::{FunctionRef, LATEST};
use crate::services::lambda::{EDGE_REGION, tags};
use crate::services::prelude::*;

/// The highest version that a revival which published nothing had to leave.
pub const INHERITED: Note<u64> = Note::new("inherited");
/// Says the same in the version's policy, for imports and data sources. It grants the owner what it has anyway.
const INHERITED_STATEMENT: &str = "awsedge-inherited";

impl Function {
    /// Says no if the name is free after all.
    pub(super) async fn revive(&mut self, live: &Live, cx: &Context) -> Result<bool> {
        self.local_sha256().await?;
        let mut revived = self.clone();
        revived.set_arn(live.arn());
        if !deferred::may_claim(&revived, live.arn(), cx).await? {
            return Ok(false);
        }
        let renewed = revived.renew(live, cx).await;
        cx.uncommit();
        let retag = match renewed {
            // A sweep has taken it meanwhile.
            Err(_) if matches!(read::get(live.arn(), cx).await.found(), Ok(None)) => None,
            Err(error) => return Err(error.advise("The function stays marked for deletion.")),
            Ok(retag) => (deferred::claim(&revived, live.arn(), cx).await?).map(|_| retag),
        };
        let Some(retag) = retag else {
            cx.set_note(INHERITED, None);
            return Ok(false);
        };
        revived.tags_all = std::mem::take(&mut self.tags_all);
        *self = revived;
        cx.commit();
        tags::change(&self.arn, &retag, cx).await.map(|()| true)
    }

    /// Gives the tags that are yet to be set, since the mark may take up their room.
    async fn renew(&mut self, live: &Live, cx: &Context) -> Result<TagChange> {
        let mut found = Self::default();
        found.take_in(live);
        let mut retag = TagChange::afresh(&found.tags_all, &self.tags_all);
        let kept = Attachments::of(&self.arn, cx).await?.strip(cx).await?;
        if !self.publish {
            disown(&self.arn, &kept, cx).await?;
        }
        let mut changes = self.in_full().differences(&found);
        changes.extend([Self::SOURCE_CODE_HASH.name, Self::VERSION.name]);
        if live.failure().is_some() {
            changes.extend(SETTINGS);
        }
        if found.reserved_concurrent_executions != self.reserved_concurrent_executions {
            changes.push(Self::RESERVED_CONCURRENT_EXECUTIONS.name);
        }
        if self.signing_config(&Default::default(), cx).await? != self.code_signing_config_arn {
            changes.push(Self::CODE_SIGNING_CONFIG_ARN.name);
        }
        self.set_version(LATEST.to_owned());
        self.roll_out(changes, cx).await?;
        let untag = TagChange {
            remove: std::mem::take(&mut retag.remove),
            ..TagChange::default()
        };
        tags::change(&self.arn, &untag, cx).await.map(|()| retag)
    }

    /// A version never changes, so new code reaches a distribution only through a URL. Reserved concurrency
    /// is shared by all versions.
    pub(super) async fn fit_into(&self, arn: &str, cx: &Context) -> Result<Fit> {
        let (live, mut found) = (read::get(arn, cx).await?, Self::default());
        found.take_in(&live);
        if found.package_type != self.package_type {
            return Ok(Fit::Impossible("Its package type cannot change."));
        } else if found.tenancy_config != self.tenancy_config {
            return Ok(Fit::Impossible("Its tenancy cannot change."));
        } else if found.durable_config.is_some() != self.durable_config.is_some() {
            return Ok(Fit::Impossible("Whether it is durable cannot change."));
        }
        let has_same_settings = !touches(&self.in_full().differences(&found), SETTINGS);
        Ok(
            if found.reserved_concurrent_executions != self.reserved_concurrent_executions {
                Fit::Differs
            } else if attachments::origin_users(arn, cx).await?.is_empty() {
                Fit::Same
            } else if has_same_settings && self.filename.is_none() {
                Fit::Unknown
            } else {
                Fit::same_if(has_same_settings && self.is_deployed(&live).await?)
            },
        )
    }
}

/// Whether this version is a destroyed stack's, which a revival had to leave.
pub async fn is_disowned(version: &aws::FunctionConfiguration, cx: &Context) -> Result<bool> {
    if cx.region() != EDGE_REGION {
        return Ok(false);
    }
    let request = cx.lambda().get_policy();
    let request = request.set_function_name(version.function_arn.clone());
    let reply = cx.optional(cx.call(|| request.clone().send())).await;
    let policy = reply
        .permitted()
        .found()?
        .flatten()
        .and_then(|reply| reply.policy);
    Ok(policy.is_some_and(|policy| policy.contains(INHERITED_STATEMENT)))
}

async fn disown(arn: &str, kept: &[String], cx: &Context) -> Result {
    cx.set_note(
        INHERITED,
        kept.iter().filter_map(|each| versions::number(each)).max(),
    );
    for version in kept {
        let request = (cx.lambda().add_permission().function_name(arn))
            .qualifier(version)
            .statement_id(INHERITED_STATEMENT)
            .action("lambda:GetFunctionConfiguration")
            .set_principal(FunctionRef::parse(arn).account.map(str::to_owned));
        policy::add_unless_there(&request, cx).await?;
    }
    Ok(())
}
