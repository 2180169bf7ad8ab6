//! Keeping a role for as long as Lambda@Edge runs as it.

use std::time::Duration;

use aws_sdk_iam::types as aws;
use engine::deferred::{Deferrable, Remote, Tagger};
use engine::mark::MARK_TAG;

use super::{Role, all, get};
use crate::document;
use crate::services::cloudfront::usage;
use crate::services::iam::grants::Grants;
use crate::services::iam::tags;
use crate::services::lambda::edge_role;
use crate::services::prelude::*;

/// How long a plan retries the calls behind a warning.
const PATIENCE: Duration = Duration::from_secs(10);

/// For a plan that takes permissions from this role. A lookup that fails only costs the warning.
pub async fn warn_if_serving(name: &str, cx: &Context) {
    let cx = &cx.within(PATIENCE);
    let users = async { Role::users(&Role::look(name, cx).await?, cx).await };
    // Each of a role's policies asks the same.
    let users = cx.optional(users);
    let users = cx.recent(&format!("users of the role {name}"), users).await;
    let users = users.map(|users| users.to_vec()).unwrap_or_default();
    let users = usage::without_doomed(users, cx).await;
    if !users.is_empty() {
        let detail = format!(
            "Lambda@Edge runs as this role for: {}. Its policies go at once, so requests that need them can \
             fail until those distributions are updated or destroyed. If they are to keep serving, add \
             `lifecycle {{ create_before_destroy = true }}` to the role and its policies, and apply that first.",
            users.join(", ")
        );
        cx.warn(
            format!("The role \"{name}\" is in use, and loses permissions"),
            detail,
        );
    }
}

static MARKS: Tagger = Tagger {
    actions: &["iam:TagRole", "iam:UntagRole"],
    read: |role, cx| Box::pin(async { Ok(tags::from_aws(get(&role.name, cx).await?.tags())) }),
    change: |remote, tags, cx| Box::pin(tags::change_role(&remote.name, tags, cx)),
    narrow: None,
};

/// A role's [`Remote::comment`] is its trust policy.
impl Deferrable for Role {
    type Holders = Distributions;

    const TYPE_NAME: &str = "aws_iam_role";
    const NOUN: &str = "role";
    const MARKING: Marking = Marking::Tag(&MARKS);

    fn key(&self) -> &str {
        &self.name
    }

    /// Its functions keep running as long as it is trusted as before, and loses no permission.
    async fn fit(&self, marked: &Remote, cx: &Context) -> Result<Fit> {
        let mut held = Self::default();
        held.take_in(&get(&marked.name, cx).await?);
        if held.path != self.path {
            return Ok(Fit::Impossible("A role's path cannot change."));
        } else if held.name != self.name {
            return Ok(Fit::Impossible("The case of a role's name cannot change."));
        }
        let same = |one: &str, other: &str| document::spelling(one) == document::spelling(other);
        let (grants, inline) = (Grants::of(&held.name, cx), self.inline_documents());
        let stays = |(name, policy): (String, String)| {
            inline.get(&name).is_some_and(|new| same(new, &policy))
        };
        Ok(Fit::same_if(
            same(&held.assume_role_policy, &self.assume_role_policy)
                && held.permissions_boundary == self.permissions_boundary
                && grants
                    .attached()
                    .await?
                    .is_subset(&self.managed_policy_arns)
                && grants.inline().await?.into_iter().all(stays),
        ))
    }

    async fn candidates(cx: &Context) -> Result<Vec<Remote>> {
        let roles = all(cx).await?;
        Ok(roles.iter().map(remote).filter(trusts_the_edge).collect())
    }

    async fn look(name: &str, cx: &Context) -> Result<Remote> {
        let role = get(name, cx).await?;
        Ok(Remote {
            tags: Some(tags::from_aws(role.tags())),
            ..remote(&role)
        })
    }

    async fn remove(role: &Remote, cx: &Context) -> Result {
        let request = cx.iam().delete_role().role_name(&role.name);
        cx.call(|| request.clone().send()).await.map(drop)
    }

    async fn users(role: &Remote, cx: &Context) -> Result<Vec<String>> {
        if !trusts_the_edge(role) {
            return Ok(Vec::new());
        }
        edge_role::users(&role.arn, cx).await
    }

    async fn is_needed(role: &Remote, cx: &Context) -> Result<bool> {
        if !trusts_the_edge(role) {
            return Ok(false);
        }
        let is_marked = role.tags.iter().any(|tags| tags.contains_key(MARK_TAG));
        match cx.vital(edge_role::is_serving(role, cx)).await {
            // A planned delete needs no more permissions than the official provider's does. A marked
            // role was seen serving, so a sweep that cannot look leaves it.
            Err(error) if error.is_unavailable() && !is_marked => Ok(false),
            answer => answer,
        }
    }
}

fn remote(role: &aws::Role) -> Remote {
    Remote {
        id: role.role_name.clone(),
        name: role.role_name.clone(),
        arn: role.arn.clone(),
        comment: document::from_aws(role.assume_role_policy_document()),
        ..Remote::default()
    }
}

fn trusts_the_edge(role: &Remote) -> bool {
    role.comment.contains("edgelambda.amazonaws.com")
}
