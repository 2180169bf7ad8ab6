//! Deleting a policy that is still attached. Core deletes the old one before it updates the role that
//! names it, and detaching it would change a role that the plan may not name.

use std::time::Duration;

use aws_sdk_iam::types as aws;
use engine::deferred::{self, Deferrable, Holders, Remote, Tagger};

use super::{Policy, all, get, versions};
use crate::document;
use crate::services::iam::tags;
use crate::services::prelude::*;

/// How long IAM may go on refusing the delete of a policy that nothing has.
const LONGEST_LAG: Duration = Duration::from_secs(120);
/// How long it may go on counting an attachment that this process has just removed.
const LONGEST_MISCOUNT: Duration = Duration::from_secs(10);

static MARKS: Tagger = Tagger {
    actions: &["iam:TagPolicy", "iam:UntagPolicy"],
    read: |policy, cx| Box::pin(async { Ok(tags::from_aws(get(&policy.arn, cx).await?.tags())) }),
    change: |policy, tags, cx| Box::pin(tags::change_policy(&policy.arn, tags, cx)),
    narrow: None,
};

/// No distribution names a policy.
pub struct Attachments;

struct Detached;

pub async fn note_detached(policy_arn: &str, cx: &Context) {
    cx.remember(policy_arn, Detached).await;
}

impl Deferrable for Policy {
    type Holders = Attachments;

    const TYPE_NAME: &str = "aws_iam_policy";
    const NOUN: &str = "policy";
    const MARKING: Marking = Marking::Tag(&MARKS);
    const LINGERING: &str = "A role, user or group still has it, and keeps what it grants.";

    fn key(&self) -> &str {
        &self.arn
    }

    /// Whoever still has the policy must not be given other permissions.
    async fn fit(&self, marked: &Remote, cx: &Context) -> Result<Fit> {
        let mut held = Self {
            arn: marked.arn.clone(),
            ..Self::default()
        };
        held.read(cx).await?;
        Ok(
            if held.description != self.description || held.name != self.name {
                Fit::Impossible("A policy's description, and the case of its name, cannot change.")
            } else if document::spelling(&held.policy) != document::spelling(&self.policy) {
                Fit::Impossible("Taking it over would change what they may do.")
            } else {
                Fit::Same
            },
        )
    }

    /// Credentials for sweeping the edge's objects need not be able to list policies.
    async fn candidates(cx: &Context) -> Result<Vec<Remote>> {
        let policies = all(aws::PolicyScopeType::Local, None, cx)
            .await
            .permitted()?;
        Ok(policies.iter().flatten().map(remote).collect())
    }

    async fn look(arn: &str, cx: &Context) -> Result<Remote> {
        let policy = get(arn, cx).await?;
        Ok(Remote {
            tags: Some(tags::from_aws(policy.tags())),
            ..remote(&policy)
        })
    }

    async fn remove(policy: &Remote, cx: &Context) -> Result {
        let arn = &policy.arn;
        let request = cx.iam().delete_policy().policy_arn(arn);
        let started = tokio::time::Instant::now();
        loop {
            versions::delete_all_but_default(arn, cx).await?;
            let refusal = match cx.call(|| request.clone().send()).await {
                Err(error) if error.is_in_use() => error,
                outcome => return outcome.map(drop),
            };
            let patience = match (
                is_attached(arn, cx).await?,
                cx.recall::<Detached>(arn).await,
            ) {
                (false, _) => LONGEST_LAG,
                (true, Some(_)) => LONGEST_MISCOUNT,
                (true, None) => Duration::ZERO,
            };
            if started.elapsed() >= patience {
                return Err(refusal);
            }
            cx.sleep(Duration::from_secs(1), "IAM to let go of the policy")
                .await?;
        }
    }

    async fn is_lingering(policy: &Remote, cx: &Context) -> Result<bool> {
        is_attached(&policy.arn, cx).await
    }
}

impl Holders for Attachments {
    async fn naming(_: Vec<String>, _: &Context) -> Result<Vec<String>> {
        Ok(Vec::new())
    }

    async fn are_in_state(_: &[String], _: &Context) -> bool {
        true
    }

    async fn is_any_deploying(_: &Context) -> Result<bool> {
        Ok(false)
    }
}

impl Policy {
    /// Takes over a policy that is marked for deletion. Says whether it was still there.
    pub(super) async fn revive(&mut self, existing: &aws::Policy, cx: &Context) -> Result<bool> {
        let arn = existing.arn().unwrap_or_default();
        let Some(marked) = deferred::claim(self, arn, cx).await? else {
            return Ok(false);
        };
        self.identify_as(existing);
        cx.commit();
        let change = TagChange::afresh(&marked.tags.unwrap_or_default(), &self.tags_all);
        self.retag(&change, cx).await.map(|()| true)
    }
}

async fn is_attached(arn: &str, cx: &Context) -> Result<bool> {
    let policy = get(arn, cx).await?;
    let counts = [
        policy.attachment_count,
        policy.permissions_boundary_usage_count,
    ];
    Ok(counts.into_iter().flatten().any(|count| count > 0))
}

fn remote(policy: &aws::Policy) -> Remote {
    let arn = policy.arn().unwrap_or_default();
    Remote {
        id: arn.to_owned(),
        arn: arn.to_owned(),
        name: FromAws::from_aws(policy.policy_name()),
        ..Remote::default()
    }
}
