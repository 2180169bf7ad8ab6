//! `aws_iam_policy`.

mod deferral;
mod lookup;
mod versions;

use std::time::Duration;

use aws_sdk_iam::types as aws;

pub use deferral::note_detached;
pub use lookup::PolicyLookup;

use super::{naming, tags};
use crate::document;
use crate::services::prelude::*;
use engine::arn::{self, Arn};
use engine::{deferred, names};

/// A managed policy, which any number of roles can be given. While one has it, its delete is deferred.
#[derive(Block, Default, Clone, Debug, PartialEq)]
pub struct Policy {
    /// The policy's name. Without one, a unique name is made.
    #[tf(optional, computed, replace, check = length(1..=128), check = naming::name())]
    name: String,
    /// The beginning of a unique name.
    #[tf(optional, computed, replace, check = length(0..=128 - names::SUFFIX_LENGTH), check = naming::name())]
    name_prefix: String,
    /// The path in the policy's ARN.
    #[tf(optional, default = "/", replace, check = naming::path())]
    path: String,
    /// What the policy is for.
    #[tf(optional, replace)]
    description: String,
    /// The policy, in JSON. Each change is a new version, and the oldest of five makes room for it.
    #[tf(required, spelling = document::spelling, layout = document::sorted, check = parses(document::check))]
    policy: String,
    /// How long a new version spreads before it becomes the default, in milliseconds.
    #[tf(optional, local)]
    delay_after_policy_creation_in_ms: Option<i32>,
    /// The tags, with the provider's `default_tags`.
    #[tf(optional, computed, label)]
    tags_all: Tags,
    /// The policy's ARN.
    #[tf(computed)]
    arn: String,
    /// How many roles, users and groups have the policy.
    #[tf(computed, resume)]
    attachment_count: i32,
    /// IAM's id for the policy.
    #[tf(computed)]
    policy_id: String,
    /// The policy's ARN.
    #[tf(optional, computed)]
    id: String,
}

/// Narrows a listing of the account's own policies.
#[derive(Block, Default)]
pub struct Filter {
    /// The beginning of their paths.
    #[tf(optional)]
    path_prefix: Option<String>,
}

impl Resource for Policy {
    const SPEC: Spec = Spec::legacy("aws_iam_policy").identity(&["arn"]);
    const DEFERRAL: Option<Kind> = Some(Kind::of::<Self>());

    fn check(config: &View<Self>, report: &Report) {
        names::check_choice(
            &config.get(Self::NAME),
            &config.get(Self::NAME_PREFIX),
            report,
        );
    }

    async fn create(&mut self, cx: &Context) -> Result<Written> {
        self.name = names::given_or_unique(&self.name, Some(&self.name_prefix));
        let namesake = cx.namesake(self.namesake(cx)).await;
        if let Namesake::Found(existing) = &namesake
            && self.revive(existing, cx).await?
        {
            return Ok(Written::Sent);
        }
        let request = cx
            .iam()
            .create_policy()
            .policy_name(&self.name)
            .path(&self.path)
            .description(&self.description)
            .policy_document(document::sorted(&self.policy))
            .set_tags(tags::to_aws(&self.tags_all)?);
        let send = || async { request.clone().send().await.map(|reply| reply.policy) };
        let recover = || async {
            match namesake.is_unseen() {
                true => Ok(None),
                false => Ok(Some(Some(self.namesake(cx).await?))),
            }
        };
        let made = cx.create(send, recover).await;
        if namesake.is_unseen()
            && made
                .as_ref()
                .is_err_and(|error| error.is("EntityAlreadyExists"))
            && let Ok(existing) = self.namesake(cx).await
            && self.revive(&existing, cx).await?
        {
            return Ok(Written::Sent);
        }
        self.identify_as(&made?.ok_or_else(|| Error::incomplete("the policy"))?);
        Ok(Written::Sent)
    }

    async fn read(&mut self, cx: &Context) -> Result {
        let both = || async {
            let policy = get(&self.arn, cx).await?;
            let version = policy.default_version_id().unwrap_or_default();
            // The version may lag, or have been pruned since. Neither means that the policy is gone.
            let document = versions::document(&self.arn, version, cx).await.found()?;
            Ok((document.ok_or_else(Error::stale)?, policy))
        };
        let (document, policy) = cx.until_current(both).await?;
        self.identify_as(&policy);
        self.path = FromAws::from_aws(policy.path());
        self.description = FromAws::from_aws(policy.description());
        self.tags_all = tags::from_aws(policy.tags());
        // Attachments come and go during an apply, and the plan has promised the old count.
        if !cx.update_leaves(Self::ATTACHMENT_COUNT) {
            self.attachment_count = policy.attachment_count().unwrap_or_default();
        }
        self.policy = document;
        Ok(())
    }

    async fn update(&mut self, _prior: &Self, cx: &Context) -> Result<Written> {
        if !cx.changed(Self::POLICY) {
            return Ok(Written::Sent);
        }
        let millis = self
            .delay_after_policy_creation_in_ms
            .and_then(|millis| u64::try_from(millis).ok());
        versions::publish(
            &self.arn,
            &self.policy,
            millis.map(Duration::from_millis),
            cx,
        )
        .await?;
        Ok(Written::Sent)
    }

    async fn retag(&self, change: &TagChange, cx: &Context) -> Result {
        tags::change_policy(&self.arn, change, cx).await
    }

    async fn delete(&self, cx: &Context) -> Result {
        deferred::delete::<Self>(&self.arn, cx).await
    }

    fn import(id: &str) -> Result<Self> {
        match Arn::parse(id) {
            Some(arn) if arn.resource.starts_with("policy/") => Ok(Self {
                arn: id.to_owned(),
                ..Self::default()
            }),
            _ => Err(Error::bad_import_id(id, "the policy's ARN")),
        }
    }
}

impl Listable for Policy {
    type Filter = Filter;

    async fn list(filter: Filter, cx: &Context) -> Result<Vec<(String, Self)>> {
        let named = |summary: &aws::Policy| {
            let mut policy = Self::default();
            policy.identify_as(summary);
            (policy.name.clone(), policy)
        };
        Ok(all(aws::PolicyScopeType::Local, filter.path_prefix, cx)
            .await?
            .iter()
            .map(named)
            .collect())
    }
}

impl Policy {
    fn identify_as(&mut self, policy: &aws::Policy) {
        self.name = FromAws::from_aws(policy.policy_name());
        self.name_prefix = names::prefix_of(&self.name).unwrap_or_default().to_owned();
        self.arn = FromAws::from_aws(policy.arn());
        self.id = self.arn.clone();
        self.policy_id = FromAws::from_aws(policy.policy_id());
    }

    /// The policy that has this name and path.
    async fn namesake(&self, cx: &Context) -> Result<aws::Policy> {
        let Some(account) = &cx.session.account else {
            let nearby = all(aws::PolicyScopeType::Local, Some(self.path.clone()), cx).await?;
            let found = nearby
                .into_iter()
                .find(|each| each.policy_name() == Some(&self.name));
            return found.ok_or_else(|| Error::gone(format!("policy \"{}\"", self.name)));
        };
        let (partition, path, name) = (arn::partition(cx.region()), &self.path, &self.name);
        get(
            &format!("arn:{partition}:iam::{account}:policy{path}{name}"),
            cx,
        )
        .await
    }
}

async fn get(arn: &str, cx: &Context) -> Result<aws::Policy> {
    let reply = cx
        .call(|| cx.iam().get_policy().policy_arn(arn).send())
        .await?;
    reply.policy.ok_or_else(|| Error::incomplete("the policy"))
}

async fn all(
    scope: aws::PolicyScopeType,
    path_prefix: Option<String>,
    cx: &Context,
) -> Result<Vec<aws::Policy>> {
    let request = &cx
        .iam()
        .list_policies()
        .scope(scope)
        .set_path_prefix(path_prefix)
        .max_items(1000);
    let page = |marker: Option<String>| async move {
        let reply = cx
            .call(|| request.clone().set_marker(marker.clone()).send())
            .await?;
        Ok((reply.policies.unwrap_or_default(), reply.marker))
    };
    cx.pages(page).await
}
