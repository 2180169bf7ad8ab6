//! `aws_iam_role`.

mod edge;
mod lookup;

use aws_sdk_iam::types as aws;

pub use edge::warn_if_serving;
pub use lookup::RoleLookup;

use super::grants::Grants;
use super::{naming, tags};
use crate::document;
use crate::services::prelude::*;
use crate::wire;
use engine::arn;
use engine::deferred;
use engine::names;

/// An IAM role. While Lambda@Edge still runs as it, its delete is deferred, though its policies go at once.
#[derive(Block, Default, Clone, Debug, PartialEq)]
pub struct Role {
    /// The role's name. Without one, a unique name is made.
    #[tf(optional, computed, replace, check = length(1..=64), check = naming::name())]
    name: String,
    /// The beginning of a unique name.
    #[tf(optional, computed, replace, check = length(0..=64 - names::SUFFIX_LENGTH), check = naming::name())]
    name_prefix: String,
    /// The path in the role's ARN.
    #[tf(optional, default = "/", replace, check = naming::path())]
    path: String,
    /// The trust policy, in JSON: who may assume the role.
    #[tf(required, spelling = document::spelling, layout = document::sorted, check = parses(document::check))]
    assume_role_policy: String,
    /// What the role is for.
    #[tf(optional, check = length(0..=1000), check = matches("[^“‘]*", "free of the quotes “ and ‘"))]
    description: String,
    /// The longest session, in seconds.
    #[tf(optional, default = 3600, check = range(3600..=43200))]
    max_session_duration: i32,
    /// The ARN of a managed policy that caps what the role may do.
    #[tf(optional, check = parses(arn::check))]
    permissions_boundary: String,
    /// Whether a delete first removes all the role's policies, even if state shows none.
    #[tf(optional, default = false, local)]
    force_detach_policies: bool,
    /// All the role's managed policies. Any other is detached.
    #[tf(optional, computed, check = parses(arn::check), deprecated = "Use aws_iam_role_policy_attachment.")]
    managed_policy_arns: BTreeSet<String>,
    /// All the role's inline policies. Any other is deleted, and one empty block deletes them all.
    #[tf(block, set, computed, void_if = InlinePolicy::is_empty, deprecated = "Use aws_iam_role_policy.")]
    inline_policy: Vec<InlinePolicy>,
    /// The tags, with the provider's `default_tags`.
    #[tf(optional, computed, label)]
    tags_all: Tags,
    /// The role's ARN.
    #[tf(computed)]
    arn: String,
    /// When the role was made, in RFC 3339.
    #[tf(computed, resume)]
    create_date: String,
    /// IAM's id for the role, which a new role of the same name does not share.
    #[tf(computed)]
    unique_id: String,
    /// The role's name.
    #[tf(optional, computed)]
    id: String,
}

#[derive(Block, Default, Clone, Debug, PartialEq)]
struct InlinePolicy {
    /// The policy's name.
    #[tf(optional, key, check = length(0..=128), check = naming::name())]
    name: String,
    /// The policy, in JSON.
    #[tf(optional, spelling = document::spelling, layout = document::to_aws, check = parses(document::check))]
    policy: String,
}

/// Narrows a listing of roles.
#[derive(Block, Default)]
pub struct Filter {}

impl Resource for Role {
    const SPEC: Spec = Spec::legacy("aws_iam_role").identity(&["name"]);
    const DEFERRAL: Option<Kind> = Some(Kind::of::<Self>());

    fn check(config: &View<Self>, report: &Report) {
        names::check_choice(
            &config.get(Self::NAME),
            &config.get(Self::NAME_PREFIX),
            report,
        );
        for block in config.get(Self::INLINE_POLICY).each() {
            let (name, policy) = (
                block.get(InlinePolicy::NAME),
                block.get(InlinePolicy::POLICY),
            );
            if (name.is_set() && policy.is_unset()) || (name.is_unset() && policy.is_set()) {
                let detail = "An inline_policy takes effect only with both name and policy. Set the other one.";
                report.add(block.warning("Incomplete inline_policy", detail));
            }
        }
    }

    async fn plan_delete(&self, cx: &Context) -> Result {
        if !self.managed_policy_arns.is_empty() || !self.inline_documents().is_empty() {
            warn_if_serving(&self.name, cx).await;
        }
        Ok(())
    }

    async fn create(&mut self, cx: &Context) -> Result<Written> {
        self.name = names::given_or_unique(&self.name, Some(&self.name_prefix));
        let namesake = cx.namesake(get(&self.name, cx)).await;
        if let Namesake::Found(existing) = &namesake
            && self.revive(existing, cx).await?
        {
            return Ok(Written::Sent);
        }
        let request = cx
            .iam()
            .create_role()
            .role_name(&self.name)
            .path(&self.path)
            .assume_role_policy_document(document::sorted(&self.assume_role_policy))
            .set_description(unless_empty(&self.description))
            .max_session_duration(self.max_session_duration)
            .set_permissions_boundary(unless_empty(&self.permissions_boundary))
            .set_tags(tags::to_aws(&self.tags_all)?);
        let send = || async { request.clone().send().await.map(|reply| reply.role) };
        let recover = || async {
            match namesake.is_unseen() {
                true => Ok(None),
                false => Ok(Some(Some(get(&self.name, cx).await?))),
            }
        };
        let made = cx.create(send, recover).await;
        if namesake.is_unseen()
            && made
                .as_ref()
                .is_err_and(|error| error.is("EntityAlreadyExists"))
            && let Ok(existing) = get(&self.name, cx).await
            && self.revive(&existing, cx).await?
        {
            return Ok(Written::Sent);
        }
        self.identify_as(&made?.ok_or_else(|| Error::incomplete("the role"))?);
        cx.commit();
        let grants = Grants::of(&self.name, cx);
        for (name, policy) in self.inline_documents() {
            grants.put_inline(&name, &policy).await?;
        }
        for policy_arn in &self.managed_policy_arns {
            grants.attach(policy_arn).await?;
        }
        Ok(Written::Sent)
    }

    async fn read(&mut self, cx: &Context) -> Result {
        self.take_in(&get(&self.name, cx).await?);
        crate::services::lambda::edge_role::note_managed(&self.arn, cx).await;
        let grants = Grants::of(&self.name, cx);
        // Other resources change both lists during an apply, and the plan has promised the old ones.
        if !cx.update_leaves(Self::MANAGED_POLICY_ARNS) {
            self.managed_policy_arns = grants.attached().await?;
        }
        if !cx.update_leaves(Self::INLINE_POLICY) {
            let policies = grants.inline().await?.into_iter();
            self.inline_policy = policies
                .map(|(name, policy)| InlinePolicy { name, policy })
                .collect();
        }
        Ok(())
    }

    async fn update(&mut self, prior: &Self, cx: &Context) -> Result<Written> {
        self.send_settings(prior, cx).await?;
        let grants = Grants::of(&self.name, cx);
        if cx.changed(Self::INLINE_POLICY) {
            grants.keep_inline(&self.inline_documents()).await?;
        }
        if cx.changed(Self::MANAGED_POLICY_ARNS) {
            grants.keep_attached(&self.managed_policy_arns).await?;
            deferred::finish(cx).await;
        }
        Ok(Written::Sent)
    }

    async fn retag(&self, change: &TagChange, cx: &Context) -> Result {
        tags::change_role(&self.name, change, cx).await
    }

    async fn delete(&self, cx: &Context) -> Result {
        let grants = Grants::of(&self.name, cx);
        self.leave_instance_profiles(cx).await?;
        if self.force_detach_policies || !self.managed_policy_arns.is_empty() {
            grants.keep_attached(&BTreeSet::new()).await?;
        }
        if self.force_detach_policies || !self.inline_policy.is_empty() {
            grants.keep_inline(&BTreeMap::new()).await?;
        }
        let deleted = deferred::delete::<Self>(&self.name, cx).await;
        deleted.map_err(|error| match error.is("DeleteConflict") {
            true => error
                .advise("Remove the role's policies, or apply force_detach_policies = true first."),
            false => error,
        })
    }

    fn import(id: &str) -> Result<Self> {
        let name =
            naming::name_in(id).ok_or_else(|| Error::bad_import_id(id, "the role's name"))?;
        Ok(Self {
            name: name.to_owned(),
            ..Self::default()
        })
    }
}

impl Listable for Role {
    type Filter = Filter;

    async fn list(_: Filter, cx: &Context) -> Result<Vec<(String, Self)>> {
        let named = |name: String| {
            (
                name.clone(),
                Self {
                    name,
                    ..Self::default()
                },
            )
        };
        Ok(own_names(cx).await?.into_iter().map(named).collect())
    }
}

async fn get(name: &str, cx: &Context) -> Result<aws::Role> {
    // For a while, IAM may give a new role's id in place of its ARN.
    let poll = || async {
        let reply = cx
            .call(|| cx.iam().get_role().role_name(name).send())
            .await?;
        let role = reply.role.ok_or_else(|| Error::incomplete("the role"))?;
        Ok(match arn::Arn::parse(&role.arn) {
            Some(_) => Status::Done(role),
            None => Status::waiting(&role.arn),
        })
    };
    cx.wait(Pace::SLOW, "the role's ARN", poll).await
}

/// The names of the account's roles, but for those that AWS's services manage.
pub async fn own_names(cx: &Context) -> Result<Vec<String>> {
    let roles = all(cx).await?.into_iter();
    let own = roles.filter(|role| !role.path.starts_with("/aws-service-role/"));
    Ok(own.map(|role| role.role_name).collect())
}

impl Role {
    /// All but the policies.
    fn take_in(&mut self, role: &aws::Role) {
        self.identify_as(role);
        self.path = role.path.clone();
        self.assume_role_policy = document::from_aws(role.assume_role_policy_document());
        self.description = FromAws::from_aws(role.description());
        self.max_session_duration = role.max_session_duration.unwrap_or(3600);
        let boundary = role.permissions_boundary();
        self.permissions_boundary =
            FromAws::from_aws(boundary.and_then(|x| x.permissions_boundary_arn()));
        self.tags_all = tags::from_aws(role.tags());
    }

    fn identify_as(&mut self, role: &aws::Role) {
        self.name = role.role_name.clone();
        self.name_prefix = names::prefix_of(&self.name).unwrap_or_default().to_owned();
        self.id = role.role_name.clone();
        self.arn = role.arn.clone();
        self.unique_id = role.role_id.clone();
        self.create_date = wire::timestamp(Some(role.create_date()));
    }

    /// Takes over a role that is marked for deletion. Says whether it was still there.
    async fn revive(&mut self, existing: &aws::Role, cx: &Context) -> Result<bool> {
        if deferred::claim(self, &existing.role_name, cx)
            .await?
            .is_none()
        {
            return Ok(false);
        }
        self.identify_as(existing);
        cx.commit();
        let mut before = Self::default();
        before.take_in(existing);
        self.retag(&TagChange::afresh(&before.tags_all, &self.tags_all), cx)
            .await?;
        self.send_settings(&before, cx).await?;
        let grants = Grants::of(&self.name, cx);
        grants.keep_inline(&self.inline_documents()).await?;
        grants.keep_attached(&self.managed_policy_arns).await?;
        Ok(true)
    }

    async fn send_settings(&self, before: &Self, cx: &Context) -> Result {
        let (iam, name) = (cx.iam(), &self.name);
        if document::spelling(&self.assume_role_policy)
            != document::spelling(&before.assume_role_policy)
        {
            let request = iam.update_assume_role_policy().role_name(name);
            let request = request.policy_document(document::sorted(&self.assume_role_policy));
            cx.call(|| request.clone().send()).await?;
        }
        // UpdateRole could do both, but is a permission of its own.
        if self.description != before.description {
            let request = iam.update_role_description().role_name(name);
            let request = request.description(&self.description);
            cx.call(|| request.clone().send()).await?;
        }
        if self.max_session_duration != before.max_session_duration {
            let request = iam.update_role().role_name(name);
            let request = request.max_session_duration(self.max_session_duration);
            cx.call(|| request.clone().send()).await?;
        }
        match self.permissions_boundary.as_str() {
            same if same == before.permissions_boundary => {}
            "" => {
                let request = iam.delete_role_permissions_boundary().role_name(name);
                cx.call(|| request.clone().send()).await.found()?;
            }
            boundary => {
                let request = iam.put_role_permissions_boundary().role_name(name);
                let request = request.permissions_boundary(boundary);
                cx.call(|| request.clone().send()).await?;
            }
        }
        Ok(())
    }

    async fn leave_instance_profiles(&self, cx: &Context) -> Result {
        let page = |marker| async move {
            let request = cx.iam().list_instance_profiles_for_role();
            let request = request.role_name(&self.name).set_marker(marker);
            let reply = cx.call(|| request.clone().send()).await?;
            Ok((reply.instance_profiles, reply.marker))
        };
        for profile in cx.pages(page).await? {
            let request = cx
                .iam()
                .remove_role_from_instance_profile()
                .role_name(&self.name);
            let request = request.instance_profile_name(profile.instance_profile_name);
            cx.call(|| request.clone().send()).await.found()?;
        }
        Ok(())
    }

    fn inline_documents(&self) -> BTreeMap<String, String> {
        let whole = self.inline_policy.iter().filter(|each| !each.is_empty());
        whole
            .map(|each| (each.name.clone(), each.policy.clone()))
            .collect()
    }
}

impl InlinePolicy {
    fn is_empty(&self) -> bool {
        self.name.is_empty() || self.policy.is_empty()
    }
}

/// A listing shows no tags.
async fn all(cx: &Context) -> Result<Vec<aws::Role>> {
    let page = |marker| async move {
        let request = cx.iam().list_roles().max_items(1000).set_marker(marker);
        let reply = cx.call(|| request.clone().send()).await?;
        Ok((reply.roles, reply.marker))
    };
    cx.pages(page).await
}

fn unless_empty(text: &str) -> Option<String> {
    (!text.is_empty()).then(|| text.to_owned())
}
