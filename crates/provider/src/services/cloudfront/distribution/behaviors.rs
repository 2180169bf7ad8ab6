//! What a distribution does with the requests that match a path.

use aws_sdk_cloudfront::types as aws;
use engine::arn;

use super::caching::{Caching, Cookies, ForwardedValues};
use crate::services::prelude::*;
use crate::wire::{Built, counted};

counted! {
    aws::CacheBehaviors: aws::CacheBehavior,
    aws::CachedMethods: aws::Method,
    aws::FunctionAssociations: aws::FunctionAssociation,
    aws::LambdaFunctionAssociations: aws::LambdaFunctionAssociation,
}

/// The official schema makes these computed in the default behavior alone.
const COMPUTED_BY_DEFAULT: &[&[&str]] = &[
    &[Behavior::TRUSTED_KEY_GROUPS.name],
    &[Behavior::TRUSTED_SIGNERS.name],
    &[
        Caching::FORWARDED_VALUES.name,
        ForwardedValues::COOKIES.name,
        Cookies::WHITELISTED_NAMES.name,
    ],
];

#[derive(Block, Wire, Default, Clone, Debug, PartialEq)]
#[wire(aws::DefaultCacheBehavior)]
pub struct DefaultBehavior {
    #[tf(flatten, resettable = COMPUTED_BY_DEFAULT)]
    #[wire(flatten)]
    pub behavior: Behavior,
}

#[derive(Block, Wire, Default, Clone, Debug, PartialEq)]
#[wire(aws::CacheBehavior)]
pub struct OrderedBehavior {
    /// The paths that it applies to, such as `/images/*`.
    #[tf(required, key)]
    path_pattern: String,
    #[tf(flatten)]
    #[wire(flatten)]
    pub behavior: Behavior,
}

#[derive(Block, Wire, Default, Clone, Debug, PartialEq)]
#[wire(aws::DefaultCacheBehavior, aws::CacheBehavior)]
pub struct Behavior {
    #[tf(flatten)]
    #[wire(flatten)]
    routing: Routing,
    #[tf(flatten)]
    #[wire(flatten)]
    pub caching: Caching,
    #[tf(flatten)]
    #[wire(name = allowed_methods)]
    methods: Methods,
    /// Whether to serve Microsoft Smooth Streaming.
    #[tf(optional)]
    smooth_streaming: bool,
    /// Whether to pass gRPC on.
    #[tf(block, computed, reset)]
    #[wire(with = always_present)]
    grpc_config: Option<Grpc>,
    /// The key groups, one of which must have signed each URL or cookie.
    #[tf(optional, unordered)]
    pub trusted_key_groups: Vec<String>,
    /// The accounts, or `self`, one of which must have signed each URL or cookie.
    #[tf(optional, unordered)]
    pub trusted_signers: Vec<String>,
    /// A Lambda@Edge function to run.
    #[tf(block, set, max = 4)]
    #[wire(name = lambda_function_associations)]
    pub lambda_function_association: Vec<LambdaAssociation>,
}

/// What a behavior has in both flavours of distribution.
#[derive(Block, Wire, Default, Clone, Debug, PartialEq)]
#[wire(aws::DefaultCacheBehavior, aws::CacheBehavior)]
pub struct Routing {
    /// The origin or origin group to fetch from.
    #[tf(required)]
    pub target_origin_id: String,
    /// What to do with plain HTTP.
    #[tf(required, check = known(aws::ViewerProtocolPolicy::values()))]
    viewer_protocol_policy: String,
    /// Whether to compress responses for viewers that accept it.
    #[tf(optional, default = false)]
    compress: bool,
    /// The policy that says what else the origin is sent.
    #[tf(optional)]
    origin_request_policy_id: Option<String>,
    /// The policy that adds and removes response headers.
    #[tf(optional)]
    response_headers_policy_id: Option<String>,
    /// Where to stream the log of requests.
    #[tf(optional, check = parses(arn::check))]
    realtime_log_config_arn: Option<String>,
    /// The field-level encryption configuration to apply.
    #[tf(optional, default = "")]
    field_level_encryption_id: String,
    /// A CloudFront Function to run.
    #[tf(block, set, max = 2)]
    #[wire(name = function_associations)]
    pub function_association: Vec<FunctionAssociation>,
}

#[derive(Block, Default, Clone, Debug, PartialEq)]
pub struct Methods {
    /// The methods to pass on.
    #[tf(required, check = known(aws::Method::values()))]
    pub allowed_methods: BTreeSet<String>,
    /// The methods whose responses are cached.
    #[tf(required, check = known(aws::Method::values()))]
    pub cached_methods: BTreeSet<String>,
}

#[derive(Block, Wire, Default, Clone, Debug, PartialEq)]
#[wire(aws::FunctionAssociation)]
pub struct FunctionAssociation {
    /// When it runs: `viewer-request` or `viewer-response`.
    #[tf(required, check = known(aws::EventType::values()))]
    pub event_type: String,
    /// A function that has been published.
    #[tf(required, check = parses(arn::check))]
    function_arn: String,
}

#[derive(Block, Wire, Default, Clone, Debug, PartialEq)]
#[wire(aws::LambdaFunctionAssociation)]
pub struct LambdaAssociation {
    /// The `qualified_arn` of a published function in us-east-1.
    #[tf(required)]
    #[wire(name = lambda_function_arn)]
    pub lambda_arn: String,
    #[tf(flatten)]
    #[wire(flatten)]
    trigger: Trigger,
}

#[derive(Block, Wire, Default, Clone, Debug, PartialEq)]
#[wire(aws::LambdaFunctionAssociation)]
pub struct Trigger {
    /// When it runs.
    #[tf(required, check = known(aws::EventType::values()))]
    pub event_type: String,
    /// Whether it is given the request's body.
    #[tf(optional, default = false)]
    pub include_body: bool,
}

#[derive(Block, Wire, Default, Clone, Debug, PartialEq)]
#[wire(aws::GrpcConfig)]
pub struct Grpc {
    /// Whether it is on. It needs HTTP/2, and `POST` among the allowed methods.
    #[tf(optional, computed, reset)]
    enabled: bool,
}

impl ToAws<aws::AllowedMethods> for Methods {
    fn to_aws(&self) -> Built<Option<aws::AllowedMethods>> {
        aws::AllowedMethods::builder()
            .quantity(self.allowed_methods.len() as i32)
            .set_items(self.allowed_methods.to_aws()?)
            .set_cached_methods(self.cached_methods.to_aws()?)
            .build()
            .map(Some)
    }
}

impl FromAws<aws::AllowedMethods> for Methods {
    fn from_aws(methods: Option<&aws::AllowedMethods>) -> Self {
        Self {
            allowed_methods: FromAws::from_aws(methods.map(|methods| &methods.items)),
            cached_methods: FromAws::from_aws(methods.and_then(|methods| methods.cached_methods())),
        }
    }
}

/// Lists that are switched on by having any item.
macro_rules! trusted {
    ($($shape:ty),*) => {$(
        impl ToAws<$shape> for Vec<String> {
            fn to_aws(&self) -> Built<Option<$shape>> {
                let items = Some(self.clone()).filter(|items| !items.is_empty());
                let list = <$shape>::builder().enabled(items.is_some());
                list.quantity(self.len() as i32).set_items(items).build().map(Some)
            }
        }

        impl FromAws<$shape> for Vec<String> {
            fn from_aws(list: Option<&$shape>) -> Self {
                let enabled = list.filter(|list| list.enabled);
                enabled.map(|list| list.items().to_vec()).unwrap_or_default()
            }
        }
    )*};
}

trusted!(aws::TrustedKeyGroups, aws::TrustedSigners);

mod always_present {
    use super::*;

    pub fn to_aws(grpc: &Option<Grpc>) -> Built<Option<aws::GrpcConfig>> {
        grpc.clone().unwrap_or_default().to_aws()
    }

    pub fn from_aws(grpc: Option<&aws::GrpcConfig>) -> Option<Grpc> {
        Some(Grpc::from_aws(grpc))
    }
}
