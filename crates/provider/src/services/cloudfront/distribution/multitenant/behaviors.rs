//! The behaviors of a multi-tenant distribution, which cache only by policy.

use aws_sdk_cloudfront::types as aws;

use crate::services::cloudfront::distribution::behaviors::{Methods, Routing, Trigger};
use crate::services::prelude::*;
use crate::wire::Built;

#[derive(Block, Wire, Default, Clone, Debug, PartialEq)]
#[wire(aws::CacheBehavior)]
pub struct OrderedBehavior {
    /// The paths that it applies to, such as `/images/*`.
    #[tf(required, key)]
    path_pattern: String,
    #[tf(flatten)]
    #[wire(flatten)]
    behavior: Behavior,
}

#[derive(Block, Wire, Default, Clone, Debug, PartialEq)]
#[wire(aws::DefaultCacheBehavior, aws::CacheBehavior)]
pub struct Behavior {
    #[tf(flatten)]
    #[wire(flatten)]
    routing: Routing,
    /// The policy that says what is cached, and for how long.
    #[tf(optional)]
    cache_policy_id: Option<String>,
    /// The methods to pass on and to cache.
    #[tf(block)]
    allowed_methods: AllowedMethods,
    /// Whose signature each URL or cookie needs.
    #[tf(block, void_if = KeyGroups::is_empty)]
    #[wire(with = key_groups)]
    trusted_key_groups: Option<KeyGroups>,
    /// A Lambda@Edge function to run.
    #[tf(block, set, max = 4)]
    #[wire(name = lambda_function_associations)]
    lambda_function_association: Vec<LambdaAssociation>,
}

#[derive(Block, Wire, Default, Clone, Debug, PartialEq)]
#[wire(aws::LambdaFunctionAssociation)]
pub struct LambdaAssociation {
    /// The `qualified_arn` of a published function in us-east-1.
    #[tf(required)]
    lambda_function_arn: String,
    #[tf(flatten)]
    #[wire(flatten)]
    trigger: Trigger,
}

#[derive(Block, Default, Clone, Debug, PartialEq)]
pub struct AllowedMethods {
    /// The methods to pass on.
    #[tf(required, check = known(aws::Method::values()))]
    items: BTreeSet<String>,
    /// The methods whose responses are cached.
    #[tf(required, check = known(aws::Method::values()))]
    cached_methods: BTreeSet<String>,
}

#[derive(Block, Default, Clone, Debug, PartialEq)]
pub struct KeyGroups {
    /// Whether signatures are needed. By default they are if there is any key group.
    #[tf(optional, computed, volatile, reset)]
    enabled: Option<bool>,
    /// The ids of the key groups.
    #[tf(optional, unordered)]
    items: Vec<String>,
}

impl ToAws<aws::AllowedMethods> for AllowedMethods {
    fn to_aws(&self) -> Built<Option<aws::AllowedMethods>> {
        let methods = Methods {
            allowed_methods: self.items.clone(),
            cached_methods: self.cached_methods.clone(),
        };
        methods.to_aws()
    }
}

impl FromAws<aws::AllowedMethods> for AllowedMethods {
    fn from_aws(methods: Option<&aws::AllowedMethods>) -> Self {
        let methods = Methods::from_aws(methods);
        Self {
            items: methods.allowed_methods,
            cached_methods: methods.cached_methods,
        }
    }
}

impl KeyGroups {
    fn is_empty(&self) -> bool {
        self.items.is_empty() && self.enabled != Some(true)
    }
}

mod key_groups {
    use super::*;

    pub fn to_aws(groups: &Option<KeyGroups>) -> Built<Option<aws::TrustedKeyGroups>> {
        let groups = groups.clone().unwrap_or_default();
        let mut sent: Option<aws::TrustedKeyGroups> = groups.items.to_aws()?;
        if let (Some(sent), Some(enabled)) = (&mut sent, groups.enabled) {
            sent.enabled = enabled;
        }
        Ok(sent)
    }

    pub fn from_aws(held: Option<&aws::TrustedKeyGroups>) -> Option<KeyGroups> {
        let groups = held.map(|held| KeyGroups {
            enabled: Some(held.enabled),
            items: held.items().to_vec(),
        });
        groups.filter(|groups| !groups.is_empty())
    }
}
