//! `aws_lambda_code_signing_config`, and its data source.

use aws_sdk_lambda::operation::create_code_signing_config::CreateCodeSigningConfigOutput;
use aws_sdk_lambda::types as aws;
use engine::arn;
use engine::deferred::{self, Deferrable, Remote};
use tfplugin::Attr;

use super::{listed, tags};
use crate::services::prelude::*;

/// Whose signature a function's code must have.
///
/// Import it by its ARN.
#[derive(Block, Wire, Default, Clone, Debug, PartialEq)]
#[wire(create = aws_sdk_lambda::CreateCodeSigningConfig)]
#[wire(update = aws_sdk_lambda::UpdateCodeSigningConfig)]
#[wire(read = aws::CodeSigningConfig)]
pub struct CodeSigning {
    /// Who may sign.
    #[tf(block)]
    allowed_publishers: Publishers,
    /// What happens to code that fails the check. Without it, Lambda only warns.
    #[tf(block, computed, reset_to = Policies::usual().encode())]
    #[wire(name = code_signing_policies)]
    policies: Option<Policies>,
    /// What the configuration is for.
    #[tf(optional, check = length(0..=256))]
    description: String,
    /// All tags, the provider's defaults included.
    #[tf(optional, computed, label)]
    #[wire(only(create), name = tags)]
    tags_all: Tags,
    /// The configuration's ARN.
    #[tf(computed)]
    #[wire(name = code_signing_config_arn)]
    arn: String,
    /// The last part of the ARN.
    #[tf(computed)]
    #[wire(name = code_signing_config_id)]
    config_id: String,
    /// When it was last changed.
    #[tf(computed, volatile)]
    last_modified: String,
    /// The configuration's ARN.
    #[tf(optional, computed)]
    id: String,
}

#[derive(Block, Wire, Default, Clone, Debug, PartialEq)]
#[wire(aws::AllowedPublishers)]
pub struct Publishers {
    /// The versions of the signing profiles to trust.
    #[tf(required, check = parses(arn::check))]
    signing_profile_version_arns: BTreeSet<String>,
}

#[derive(Block, Wire, Default, Clone, Debug, PartialEq)]
#[wire(aws::CodeSigningPolicies)]
pub struct Policies {
    /// Whether such code is refused, or only logged.
    #[tf(required, check = known(aws::CodeSigningPolicy::values()))]
    untrusted_artifact_on_deployment: String,
}

/// Looks up a code signing configuration.
#[derive(Block, Default)]
pub struct CodeSigningLookup {
    /// The configuration's ARN.
    #[tf(required, check = parses(arn::check))]
    arn: String,
    #[tf(flatten, computed, except(arn, tags_all, id))]
    config: CodeSigning,
    /// The configuration's ARN.
    #[tf(optional, computed)]
    id: String,
}

impl Resource for CodeSigning {
    const SPEC: Spec = Spec::legacy(Self::TYPE_NAME).regional();
    const DEFERRAL: Option<Kind> = Some(Kind::of::<Self>());

    async fn create(&mut self, cx: &Context) -> Result<Written> {
        let request = self.fill(cx.lambda().create_code_signing_config())?;
        // It has no name, so ours is known only by being new. One at a time keeps a sibling from being so too.
        let _creating = cx.lock_regional("code signing configs").await?;
        let before = cx.optional(all(cx)).await.permitted()?;
        let recover = || async {
            let Some(before) = &before else {
                return Ok(None);
            };
            let is_new = |held: &aws::CodeSigningConfig| {
                before
                    .iter()
                    .all(|old| old.code_signing_config_arn != held.code_signing_config_arn)
            };
            let made = all(cx)
                .await?
                .into_iter()
                .find(|held| is_new(held) && self.asks_for(held));
            Ok(made.map(|made| {
                CreateCodeSigningConfigOutput::builder()
                    .code_signing_config(made)
                    .build()
            }))
        };
        let reply = cx.create(|| request.clone().send(), recover).await?;
        self.take_in(&present(reply.code_signing_config)?);
        Ok(Written::Shown)
    }

    async fn read(&mut self, cx: &Context) -> Result {
        self.take_in(&get(&self.arn, cx).await?);
        self.tags_all = tags::read(&self.arn, cx).await?;
        Ok(())
    }

    async fn update(&mut self, _prior: &Self, cx: &Context) -> Result<Written> {
        let request = self.patch(cx.lambda().update_code_signing_config(), Self::UPDATED)?;
        let request = request.code_signing_config_arn(&self.arn);
        cx.call(|| request.clone().send()).await?;
        Ok(Written::Sent)
    }

    async fn retag(&self, change: &TagChange, cx: &Context) -> Result {
        tags::change(&self.arn, change, cx).await
    }

    async fn delete(&self, cx: &Context) -> Result {
        deferred::delete::<Self>(&self.arn, cx).await
    }

    fn import(id: &str) -> Result<Self> {
        arn::check(id).map_err(|_| Error::bad_import_id(id, "the configuration's ARN"))?;
        Ok(Self {
            arn: id.to_owned(),
            ..Self::default()
        })
    }
}

impl Deferrable for CodeSigning {
    type Holders = Distributions;

    const TYPE_NAME: &str = "aws_lambda_code_signing_config";
    const NOUN: &str = "code signing config";
    const MARKING: Marking = Marking::Tag(&tags::MARKS);
    const LINGERING: &str = "A function, or one of its versions, still uses it.";

    fn key(&self) -> &str {
        &self.arn
    }

    async fn candidates(cx: &Context) -> Result<Vec<Remote>> {
        let all = all(cx).await?;
        Ok(all
            .iter()
            .map(|each| tags::unread(&each.code_signing_config_arn))
            .collect())
    }

    async fn look(arn: &str, cx: &Context) -> Result<Remote> {
        tags::look(arn, cx).await
    }

    async fn remove(remote: &Remote, cx: &Context) -> Result {
        let cx = cx.at_home_of(&remote.arn);
        let request = cx
            .lambda()
            .delete_code_signing_config()
            .code_signing_config_arn(&remote.arn);
        cx.call(|| request.clone().send()).await.map(drop)
    }

    async fn is_lingering(remote: &Remote, cx: &Context) -> Result<bool> {
        let cx = cx.at_home_of(&remote.arn);
        let request = cx.lambda().list_functions_by_code_signing_config();
        let request = request.code_signing_config_arn(&remote.arn);
        Ok(!cx
            .call(|| request.clone().send())
            .await?
            .function_arns()
            .is_empty())
    }

    async fn users(_remote: &Remote, _cx: &Context) -> Result<Vec<String>> {
        Ok(Vec::new())
    }
}

impl DataSource for CodeSigningLookup {
    const SPEC: Spec = Spec::legacy("aws_lambda_code_signing_config").regional();

    async fn read(&mut self, cx: &Context) -> Result {
        self.config.take_in(&get(&self.arn, cx).await?);
        self.id = self.config.id.clone();
        Ok(())
    }
}

impl CodeSigning {
    fn take_in(&mut self, held: &aws::CodeSigningConfig) {
        self.absorb(held);
        self.id = self.arn.clone();
    }

    fn asks_for(&self, held: &aws::CodeSigningConfig) -> bool {
        let seen = Self::from_aws(Some(held));
        seen.allowed_publishers == self.allowed_publishers
            && seen.description == self.description
            && seen.policies == self.policies.clone().or_else(Policies::usual)
    }
}

impl Policies {
    fn usual() -> Option<Self> {
        Some(Self {
            untrusted_artifact_on_deployment: aws::CodeSigningPolicy::Warn.to_string(),
        })
    }
}

async fn get(arn: &str, cx: &Context) -> Result<aws::CodeSigningConfig> {
    let request = cx
        .lambda()
        .get_code_signing_config()
        .code_signing_config_arn(arn);
    present(
        cx.call(|| request.clone().send())
            .await?
            .code_signing_config,
    )
}

async fn all(cx: &Context) -> Result<Vec<aws::CodeSigningConfig>> {
    listed!(
        cx,
        cx.lambda().list_code_signing_configs(),
        code_signing_configs
    )
}

fn present(config: Option<aws::CodeSigningConfig>) -> Result<aws::CodeSigningConfig> {
    config.ok_or_else(|| Error::incomplete("the code signing configuration"))
}
