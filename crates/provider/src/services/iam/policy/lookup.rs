//! The data source `aws_iam_policy`.

use aws_sdk_iam::types as aws;
use engine::arn;

use super::{Policy, all};
use crate::services::prelude::*;

/// Looks up a managed policy, of the account's own or of AWS's.
#[derive(Block, Default)]
pub struct PolicyLookup {
    /// The policy's ARN, which is quicker to look up than its name.
    #[tf(optional, computed, conflicts(name, path_prefix), check = parses(arn::check))]
    arn: String,
    /// The policy's name.
    #[tf(optional, computed)]
    name: String,
    /// The beginning of the policy's path.
    #[tf(optional)]
    path_prefix: Option<String>,
    #[tf(
        flatten,
        computed,
        except(name_prefix, delay_after_policy_creation_in_ms, tags_all)
    )]
    found: Policy,
    /// The policy's tags.
    #[tf(optional, computed)]
    tags: Tags,
    /// The policy's ARN.
    #[tf(optional, computed)]
    id: String,
}

impl DataSource for PolicyLookup {
    const SPEC: Spec = Spec::legacy("aws_iam_policy");

    async fn read(&mut self, cx: &Context) -> Result {
        if self.arn.is_empty() {
            self.arn = self.search(cx).await?;
        }
        self.found.arn = self.arn.clone();
        self.found.read(cx).await?;
        self.name = self.found.name.clone();
        self.tags = self.found.tags_all.clone();
        self.id = self.arn.clone();
        Ok(())
    }
}

impl PolicyLookup {
    async fn search(&self, cx: &Context) -> Result<String> {
        let policies = all(aws::PolicyScopeType::All, self.path_prefix.clone(), cx).await?;
        let named = policies
            .iter()
            .filter(|each| self.name.is_empty() || each.policy_name() == Some(&self.name));
        match Vec::from_iter(named.filter_map(aws::Policy::arn))[..] {
            [] => Err(Error::gone(format!("policy \"{}\" there", self.name))),
            [arn] => Ok(arn.to_owned()),
            ref many => Err(Error::new(
                "Several policies match",
                format!(
                    "{} do, such as {} and {}. Set arn, or both name and path_prefix.",
                    many.len(),
                    many[0],
                    many[1]
                ),
            )),
        }
    }
}
