//! The provider block's arguments.

use engine::arn;
use engine::prelude::*;

use super::assume::{AssumeRole, WebIdentity};
use super::endpoints::EndpointsBlock;
use super::http::check_product;

/// AWS Lambda and CloudFront, with applies that wait until a change is live and deletes that finish.
#[derive(Block, Default)]
pub struct ProviderBlock {
    /// The default region. Else `AWS_REGION`, `AWS_DEFAULT_REGION`, the profile or the EC2 instance gives it.
    #[tf(optional)]
    pub region: Option<String>,
    /// Accepts a region whose name is not of the usual form.
    #[tf(optional)]
    pub skip_region_validation: bool,

    /// An access key's id. Also `AWS_ACCESS_KEY_ID`.
    #[tf(optional)]
    pub access_key: Option<String>,
    /// That key's secret. Also `AWS_SECRET_ACCESS_KEY`.
    #[tf(optional, secret)]
    pub secret_key: Option<String>,
    /// The session token of a temporary key. Also `AWS_SESSION_TOKEN`.
    #[tf(optional, secret)]
    pub token: Option<String>,
    /// A profile in the shared files. It goes before keys in the environment, which `AWS_PROFILE` does not.
    #[tf(optional)]
    pub profile: Option<String>,
    /// The files that hold profiles. Else `AWS_CONFIG_FILE`, or `~/.aws/config`.
    #[tf(optional)]
    pub shared_config_files: Vec<String>,
    /// The files that hold profiles' keys. Else `AWS_SHARED_CREDENTIALS_FILE`, or `~/.aws/credentials`.
    #[tf(optional)]
    pub shared_credentials_files: Vec<String>,
    #[tf(block)]
    pub assume_role: Vec<AssumeRole>,
    #[tf(block)]
    pub assume_role_with_web_identity: Vec<WebIdentity>,
    /// The region in which to call STS, if not the provider's.
    #[tf(optional)]
    pub sts_region: Option<String>,
    /// Where the EC2 metadata service is. Also `AWS_EC2_METADATA_SERVICE_ENDPOINT`.
    #[tf(optional)]
    pub ec2_metadata_service_endpoint: Option<String>,
    /// `IPv4` or `IPv6`: which of that service's usual addresses to use. Also `AWS_EC2_METADATA_SERVICE_ENDPOINT_MODE`.
    #[tf(optional)]
    pub ec2_metadata_service_endpoint_mode: Option<String>,
    /// `true` never asks the EC2 metadata service. Also `AWS_EC2_METADATA_DISABLED`.
    #[tf(optional)]
    pub skip_metadata_api_check: Option<String>,

    /// Refuses credentials of any other account.
    #[tf(optional, conflicts(forbidden_account_ids))]
    pub allowed_account_ids: BTreeSet<String>,
    /// Refuses credentials of these accounts.
    #[tf(optional)]
    pub forbidden_account_ids: BTreeSet<String>,
    /// With `skip_requesting_account_id`, leaves out the first call to STS, which serves both purposes.
    #[tf(optional)]
    pub skip_credentials_validation: bool,
    /// With `skip_credentials_validation`, leaves the account unknown. Credentials of the wrong account then go unnoticed.
    #[tf(optional)]
    pub skip_requesting_account_id: bool,

    #[tf(block, set)]
    pub endpoints: Vec<EndpointsBlock>,
    /// Uses AWS's FIPS endpoints. Also `AWS_USE_FIPS_ENDPOINT`.
    #[tf(optional)]
    pub use_fips_endpoint: bool,
    /// Uses AWS's endpoints for both IPv4 and IPv6. Also `AWS_USE_DUALSTACK_ENDPOINT`.
    #[tf(optional)]
    pub use_dualstack_endpoint: bool,
    /// Puts a bucket's name in the URL's path, not in its host.
    #[tf(optional)]
    pub s3_use_path_style: bool,
    /// `legacy` uses S3's global endpoint for us-east-1. Also `AWS_S3_US_EAST_1_REGIONAL_ENDPOINT`.
    #[tf(optional, check = known(&["legacy", "regional"]))]
    pub s3_us_east_1_regional_endpoint: Option<String>,

    /// The proxy for http, and for https if that has none. Else `HTTP_PROXY`. An empty text means no proxy.
    #[tf(optional, strict, secret)]
    pub http_proxy: Option<String>,
    /// The proxy for https. Else `HTTPS_PROXY`. An empty text means no proxy.
    #[tf(optional, strict, secret)]
    pub https_proxy: Option<String>,
    /// Domains, addresses and networks to reach directly, between commas. Else `NO_PROXY`.
    #[tf(optional)]
    pub no_proxy: Option<String>,
    /// A PEM file of the certificates to trust, in place of the system's. Also `AWS_CA_BUNDLE`.
    #[tf(optional)]
    pub custom_ca_bundle: Option<String>,
    /// Accepts any certificate, so that anyone on the way can read and change the calls.
    #[tf(optional)]
    pub insecure: bool,
    /// Products to add to the `User-Agent` of each call. Also `TF_APPEND_USER_AGENT`.
    #[tf(optional, check = parses(check_product))]
    pub user_agent: Vec<String>,

    /// How often to retry a throttled or failed call. Else `AWS_MAX_ATTEMPTS`, or 25.
    #[tf(optional, strict)]
    pub max_retries: Option<i32>,
    /// Both modes get the same policy, which backs off, and slows down once AWS throttles.
    #[tf(optional, check = known(&["standard", "adaptive"]))]
    pub retry_mode: Option<String>,
    /// Not honoured, and warns: retries have no shared quota.
    #[tf(optional)]
    pub token_bucket_rate_limiter_capacity: Option<i32>,

    #[tf(block)]
    pub default_tags: Vec<DefaultTags>,
    #[tf(block)]
    pub ignore_tags: Vec<IgnoreTags>,
    /// Not honoured, and warns unless `disabled`: plans are not checked against tag policies.
    #[tf(optional, check = known(&["error", "warning", "disabled"]))]
    pub tag_policy_compliance: Option<String>,

    /// What to do when AWS refuses a delete for now: mark the object and finish later (the default), or fail.
    /// Also `AWSEDGE_BLOCKED_DELETES`.
    #[tf(optional, check = one_of(&["defer", "fail"]))]
    pub blocked_deletes: Option<String>,
    /// Which marked objects an apply deletes. Unset: its own stack's. `true`: the whole account's. `false`: only those
    /// that the same run marked.
    /// Also `AWSEDGE_SWEEP_ON_APPLY`.
    #[tf(optional, strict)]
    pub sweep_on_apply: Option<bool>,
    /// A role with which EventBridge Scheduler deletes a marked function, with no later apply.
    /// Also `AWSEDGE_CLEANUP_ROLE_ARN`.
    #[tf(optional, check = parses(arn::check))]
    pub cleanup_role_arn: Option<String>,
    /// Which edge code is tried before viewers get it: CloudFront Functions (the default), Lambda@Edge too, which
    /// runs its handler, or none. Also `AWSEDGE_EDGE_CODE_CHECK`.
    #[tf(optional, check = one_of(&["functions", "all", "off"]))]
    pub edge_code_check: Option<String>,
}

/// Tags for every resource that has tags.
#[derive(Block, Default)]
pub struct DefaultTags {
    /// The tags. Each variable `TF_AWS_DEFAULT_TAGS_<key>` adds one.
    #[tf(optional)]
    pub tags: Tags,
}

/// Tags that something else manages, which plans neither show nor remove.
#[derive(Block, Default)]
pub struct IgnoreTags {
    /// Whole keys. `TF_AWS_IGNORE_TAGS_KEYS` adds more, between commas.
    #[tf(optional)]
    pub keys: BTreeSet<String>,
    /// Beginnings of keys. `TF_AWS_IGNORE_TAGS_KEY_PREFIXES` adds more, between commas.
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
