//! The policies of one role, inline and attached, which three resource types manage.

use futures_util::future::try_join_all;

use super::policy;
use crate::document;
use crate::services::prelude::*;

#[derive(Clone, Copy)]
pub struct Grants<'a> {
    role: &'a str,
    cx: &'a Context,
}

impl<'a> Grants<'a> {
    pub fn of(role: &'a str, cx: &'a Context) -> Self {
        Self { role, cx }
    }

    pub async fn inline_names(self) -> Result<Vec<String>> {
        let page = |marker| async move {
            let request = self.cx.iam().list_role_policies().role_name(self.role);
            let request = request.set_marker(marker);
            let reply = self.cx.call(|| request.clone().send()).await?;
            Ok((reply.policy_names, reply.marker))
        };
        self.cx.pages(page).await
    }

    pub async fn inline_document(self, name: &str) -> Result<String> {
        let request = self.cx.iam().get_role_policy().role_name(self.role);
        let request = request.policy_name(name);
        let reply = self.cx.call(|| request.clone().send()).await?;
        Ok(document::from_aws(Some(reply.policy_document())))
    }

    /// The documents by name.
    pub async fn inline(self) -> Result<BTreeMap<String, String>> {
        let names = self.inline_names().await?;
        let reads = names.into_iter().map(|name| async move {
            // One that has only just been deleted does not mean that the role has.
            let document = self.inline_document(&name).await.found()?;
            Ok::<_, Error>(document.map(|document| (name, document)))
        });
        Ok(try_join_all(reads).await?.into_iter().flatten().collect())
    }

    pub async fn put_inline(self, name: &str, policy: &str) -> Result {
        let request = self.cx.iam().put_role_policy().role_name(self.role);
        let request = request
            .policy_name(name)
            .policy_document(document::to_aws(policy));
        self.cx.call(|| request.clone().send()).await.map(drop)
    }

    pub async fn delete_inline(self, name: &str) -> Result {
        let request = self.cx.iam().delete_role_policy().role_name(self.role);
        let request = request.policy_name(name);
        self.cx.call(|| request.clone().send()).await.map(drop)
    }

    /// Leaves the role with these inline policies and no other.
    pub async fn keep_inline(self, wanted: &BTreeMap<String, String>) -> Result {
        // All of a role's inline policies share one size limit, so room is made first.
        for name in self.inline_names().await? {
            if !wanted.contains_key(&name) {
                self.delete_inline(&name).await.found()?;
            }
        }
        for (name, policy) in wanted {
            self.put_inline(name, policy).await?;
        }
        Ok(())
    }

    /// The ARNs of the managed policies.
    pub async fn attached(self) -> Result<BTreeSet<String>> {
        let page = |marker| async move {
            let request = self.cx.iam().list_attached_role_policies();
            let request = request.role_name(self.role).set_marker(marker);
            let reply = self.cx.call(|| request.clone().send()).await?;
            let policies = reply.attached_policies.into_iter().flatten();
            Ok((
                policies.filter_map(|each| each.policy_arn).collect(),
                reply.marker,
            ))
        };
        Ok(self.cx.pages(page).await?.into_iter().collect())
    }

    pub async fn attach(self, policy_arn: &str) -> Result {
        let request = self.cx.iam().attach_role_policy().role_name(self.role);
        let request = request.policy_arn(policy_arn);
        self.cx.call(|| request.clone().send()).await.map(drop)
    }

    pub async fn detach(self, policy_arn: &str) -> Result {
        let request = self.cx.iam().detach_role_policy().role_name(self.role);
        let request = request.policy_arn(policy_arn);
        policy::note_detached(policy_arn, self.cx).await;
        self.cx.call(|| request.clone().send()).await.map(drop)
    }

    /// Leaves the role with these managed policies and no other.
    pub async fn keep_attached(self, wanted: &BTreeSet<String>) -> Result {
        let attached = self.attached().await?;
        for policy_arn in attached.difference(wanted) {
            self.detach(policy_arn).await.found()?;
        }
        for policy_arn in wanted.difference(&attached) {
            self.attach(policy_arn).await?;
        }
        Ok(())
    }
}
