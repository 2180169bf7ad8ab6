//! The provider block's arguments.

use crate::arn;
use crate::prelude::*;

/// AWS Lambda and CloudFront, with applies that wait until a change is live and deletes that finish.
#[derive(Block, Default)]
pub struct ProviderBlock {
    /// The default region. Else `AWS_REGION`, `AWS_DEFAULT_REGION` or the profile gives it.
    #[tf(optional)]
    pub region: Option<String>,
    /// A profile in the shared configuration files.
    #[tf(optional)]
    pub profile: Option<String>,
    /// How often to retry a throttled or failed call.
    #[tf(optional, strict)]
    pub max_retries: Option<i32>,
    #[tf(block)]
    pub default_tags: Vec<DefaultTags>,
    #[tf(block)]
    pub ignore_tags: Vec<IgnoreTags>,

    /// What to do when AWS refuses a delete for now: mark the object and finish later (the default), or fail.
    /// Also `AWSEDGE_BLOCKED_DELETES`.
    #[tf(optional, check = one_of(&["defer", "fail"]))]
    pub blocked_deletes: Option<String>,
    /// Whether an apply also deletes the marked objects that AWS has let go of, which it does by default.
    /// Also `AWSEDGE_SWEEP_ON_APPLY`.
    #[tf(optional, strict)]
    pub sweep_on_apply: Option<bool>,
    /// A role with which EventBridge Scheduler deletes a marked function, with no later apply.
    /// Also `AWSEDGE_CLEANUP_ROLE_ARN`.
    #[tf(optional, check = parses(arn::check))]
    pub cleanup_role_arn: Option<String>,
}

/// Tags for every resource that has tags.
#[derive(Block, Default)]
pub struct DefaultTags {
    /// The tags.
    #[tf(optional)]
    pub tags: Tags,
}

/// Tags that something else manages, which plans neither show nor remove.
#[derive(Block, Default)]
pub struct IgnoreTags {
    /// Whole keys.
    #[tf(optional)]
    pub keys: BTreeSet<String>,
    /// Beginnings of keys.
    #[tf(optional)]
    pub key_prefixes: BTreeSet<String>,
}

/// What a module may say to the provider.
#[derive(Block, Default)]
pub struct ProviderMeta {
    /// Products to add to the `User-Agent` of the calls for this module's resources.
    #[tf(optional)]
    pub user_agent: Vec<String>,
}
