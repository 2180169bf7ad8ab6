//! `aws_iam_role_policy_attachment`.

use engine::arn::{self, Arn};

use super::grants::Grants;
use super::{naming, role};
use crate::services::prelude::*;

/// Gives a role a managed policy.
#[derive(Block, Default, Clone, Debug, PartialEq)]
pub struct RolePolicyAttachment {
    /// The role's name.
    #[tf(required, replace)]
    role: String,
    /// The policy's ARN.
    #[tf(required, replace, check = parses(arn::check))]
    policy_arn: String,
    /// `role/policy_arn`.
    #[tf(optional, computed)]
    id: String,
}

/// Narrows a listing of attachments.
#[derive(Block, Default)]
pub struct Filter {}

impl Resource for RolePolicyAttachment {
    const SPEC: Spec =
        Spec::legacy("aws_iam_role_policy_attachment").identity(&["role", "policy_arn"]);

    async fn plan_delete(&self, cx: &Context) -> Result {
        role::warn_if_serving(&self.role, cx).await;
        Ok(())
    }

    async fn create(&mut self, cx: &Context) -> Result<Written> {
        self.id = self.import_id();
        Grants::of(&self.role, cx).attach(&self.policy_arn).await?;
        Ok(Written::Sent)
    }

    async fn read(&mut self, cx: &Context) -> Result {
        if !Grants::of(&self.role, cx)
            .attached()
            .await?
            .contains(&self.policy_arn)
        {
            return Err(Error::gone(format!("attachment {}", self.import_id())));
        }
        // Older releases of the official provider made up an id, which stays.
        if self.id.is_empty() {
            self.id = self.import_id();
        }
        Ok(())
    }

    async fn delete(&self, cx: &Context) -> Result {
        Grants::of(&self.role, cx).detach(&self.policy_arn).await?;
        engine::deferred::finish(cx).await;
        Ok(())
    }

    fn import(id: &str) -> Result<Self> {
        let parts = id
            .split_once('/')
            .filter(|(role, policy)| naming::is_name(role) && Arn::parse(policy).is_some());
        let (role, policy_arn) =
            parts.ok_or_else(|| Error::bad_import_id(id, "role_name/policy_arn"))?;
        Ok(Self::between(role, policy_arn))
    }
}

impl Listable for RolePolicyAttachment {
    type Filter = Filter;

    async fn list(_: Filter, cx: &Context) -> Result<Vec<(String, Self)>> {
        let mut all = Vec::new();
        for role in role::own_names(cx).await? {
            let attached = Grants::of(&role, cx).attached().await.found()?;
            let attachments = attached
                .iter()
                .flatten()
                .map(|policy| Self::between(&role, policy));
            all.extend(attachments.map(|attachment| (attachment.import_id(), attachment)));
        }
        Ok(all)
    }
}

impl RolePolicyAttachment {
    fn between(role: &str, policy_arn: &str) -> Self {
        Self {
            role: role.to_owned(),
            policy_arn: policy_arn.to_owned(),
            id: String::new(),
        }
    }

    fn import_id(&self) -> String {
        format!("{}/{}", self.role, self.policy_arn)
    }
}
