//! `aws_iam_role_policy`.

use engine::names;

use super::grants::Grants;
use super::{naming, role};
use crate::document;
use crate::services::prelude::*;

/// A policy that is part of one role.
#[derive(Block, Default, Clone, Debug, PartialEq)]
pub struct RolePolicy {
    /// The role's name.
    #[tf(required, replace, check = length(1..=128), check = naming::name())]
    role: String,
    /// The policy's name. Without one, a unique name is made.
    #[tf(optional, computed, replace, check = length(1..=128), check = naming::name())]
    name: String,
    /// The beginning of a unique name.
    #[tf(optional, computed, replace, check = length(0..=128 - names::SUFFIX_LENGTH), check = naming::name())]
    name_prefix: String,
    /// The policy, in JSON.
    #[tf(required, spelling = document::spelling, layout = document::to_aws, check = parses(document::check))]
    policy: String,
    /// `role:name`.
    #[tf(optional, computed)]
    id: String,
}

/// Narrows a listing of inline policies.
#[derive(Block, Default)]
pub struct Filter {
    /// The role whose policies to list.
    #[tf(required)]
    role_name: String,
}

impl Resource for RolePolicy {
    const SPEC: Spec = Spec::legacy("aws_iam_role_policy").identity(&["role", "name"]);

    fn check(config: &View<Self>, report: &Report) {
        names::check_choice(
            &config.get(Self::NAME),
            &config.get(Self::NAME_PREFIX),
            report,
        );
    }

    async fn plan_delete(&self, cx: &Context) -> Result {
        role::warn_if_serving(&self.role, cx).await;
        Ok(())
    }

    async fn create(&mut self, cx: &Context) -> Result<Written> {
        self.name = names::given_or_unique(&self.name, Some(&self.name_prefix));
        self.derive_names();
        let grants = Grants::of(&self.role, cx);
        // IAM would overwrite another policy of this name in silence.
        let existing = grants
            .inline_document(&self.name)
            .await
            .found()
            .permitted()?;
        if existing
            .flatten()
            .is_some_and(|other| document::spelling(&other) != document::spelling(&self.policy))
        {
            let what = format!(
                "another policy \"{}\" in the role \"{}\"",
                self.name, self.role
            );
            return Err(Error::taken(what, &self.id));
        }
        grants.put_inline(&self.name, &self.policy).await?;
        Ok(Written::Sent)
    }

    async fn read(&mut self, cx: &Context) -> Result {
        self.policy = Grants::of(&self.role, cx)
            .inline_document(&self.name)
            .await?;
        self.derive_names();
        Ok(())
    }

    async fn update(&mut self, _prior: &Self, cx: &Context) -> Result<Written> {
        Grants::of(&self.role, cx)
            .put_inline(&self.name, &self.policy)
            .await?;
        Ok(Written::Sent)
    }

    async fn delete(&self, cx: &Context) -> Result {
        let grants = Grants::of(&self.role, cx);
        grants.delete_inline(&self.name).await?;
        cx.until_unseen(|| grants.inline_document(&self.name)).await;
        Ok(())
    }

    fn import(id: &str) -> Result<Self> {
        let parts = id
            .split_once(':')
            .filter(|(role, name)| naming::is_name(role) && naming::is_name(name));
        let (role, name) =
            parts.ok_or_else(|| Error::bad_import_id(id, "role_name:policy_name"))?;
        Ok(Self::named(role, name))
    }
}

impl Listable for RolePolicy {
    type Filter = Filter;

    async fn list(filter: Filter, cx: &Context) -> Result<Vec<(String, Self)>> {
        let names = Grants::of(&filter.role_name, cx).inline_names().await?;
        Ok(names
            .iter()
            .map(|name| (name.clone(), Self::named(&filter.role_name, name)))
            .collect())
    }
}

impl RolePolicy {
    fn named(role: &str, name: &str) -> Self {
        Self {
            role: role.to_owned(),
            name: name.to_owned(),
            ..Self::default()
        }
    }

    fn derive_names(&mut self) {
        self.id = format!("{}:{}", self.role, self.name);
        self.name_prefix = names::prefix_of(&self.name).unwrap_or_default().to_owned();
    }
}
