//! `aws_cloudfront_response_headers_policy`.

use aws_sdk_cloudfront::types as aws;

use super::Names;
use super::security_headers::{self, SecurityHeaders};
use crate::services::cloudfront::item_lists::{is_empty, items_block, unless_void};
use crate::services::cloudfront::reply::Recorder;
use crate::services::cloudfront::versioned::*;
use crate::services::prelude::*;

/// The headers that CloudFront adds to responses, or removes from them.
#[derive(Block, Wire, Default, Clone, Debug, PartialEq)]
#[wire(aws::ResponseHeadersPolicyConfig)]
pub struct ResponseHeadersPolicy {
    /// Its name, unique in the account.
    #[tf(required)]
    pub(super) name: String,
    /// A note on what it is for. A deferred delete needs 37 of its 128 characters for the mark.
    #[tf(optional)]
    comment: Option<String>,
    /// The headers for cross-origin requests.
    #[tf(block)]
    cors_config: Option<Cors>,
    /// Headers of your own.
    #[tf(block, void_if = is_empty::<CustomHeaders>)]
    #[wire(with = unless_void)]
    custom_headers_config: Option<CustomHeaders>,
    /// The origin's headers that viewers must not get.
    #[tf(block, void_if = is_empty::<RemovedHeaders>)]
    #[wire(with = unless_void)]
    remove_headers_config: Option<RemovedHeaders>,
    /// The headers that tell browsers to be strict.
    #[tf(block, void_if = is_empty::<SecurityHeaders>)]
    #[wire(with = unless_void)]
    security_headers_config: Option<SecurityHeaders>,
    /// The `Server-Timing` header.
    #[tf(block)]
    server_timing_headers_config: Option<ServerTiming>,
    #[tf(flatten)]
    #[wire(skip)]
    pub(super) stamp: Stamp,
}

impl Versioned for ResponseHeadersPolicy {
    type Held = aws::ResponseHeadersPolicy;

    const SPEC: Spec = Spec::legacy("aws_cloudfront_response_headers_policy");
    const NOUN: &str = "response headers policy";
    const MARKING: Marking = Marking::Comment(128);
    const ARN_KIND: &str = "response-headers-policy";

    fn head(held: &Self::Held) -> Head {
        let config = held.response_headers_policy_config();
        Head::of(held.id())
            .name(config.map(|it| it.name()))
            .comment(config.and_then(|it| it.comment()))
    }

    calls! {
        list: list_response_headers_policies -> response_headers_policy_list.items,
            |it| it.response_headers_policy().map(Self::head);
        post: create_response_headers_policy -> response_headers_policy, |it|
            .set_response_headers_policy_config(it.to_aws()?);
        put: update_response_headers_policy.id -> response_headers_policy, |it|
            .set_response_headers_policy_config(it.to_aws()?);
        remove: delete_response_headers_policy.id;
    }

    async fn get(id: &str, cx: &Context) -> Result<Version<Self>> {
        let request = cx.cloudfront().get_response_headers_policy().id(id);
        let raw = Recorder::default();
        let send = || request.clone().customize().interceptor(raw.clone()).send();
        let mut reply = cx.call(send).await?;
        if let Some(policy) = &mut reply.response_headers_policy
            && let Some(config) = &mut policy.response_headers_policy_config
            && let Some(headers) = &mut config.security_headers_config
        {
            security_headers::prune(headers, &raw.body());
        }
        Version::new(reply.response_headers_policy, reply.e_tag)
    }

    fn absorb(&mut self, held: &Version<Self>, _: &Context) {
        *self = Self::from_aws(held.object.response_headers_policy_config());
    }
}

#[derive(Block, Wire, Default, Clone, Debug, PartialEq)]
#[wire(aws::ResponseHeadersPolicyCorsConfig)]
struct Cors {
    /// Whether requests may carry credentials.
    #[tf(required)]
    access_control_allow_credentials: bool,
    /// The headers that a request may have.
    #[tf(block)]
    access_control_allow_headers: Names,
    /// The methods that a request may use, or `ALL`.
    #[tf(block)]
    access_control_allow_methods: Names,
    /// The origins that may make requests.
    #[tf(block)]
    access_control_allow_origins: Names,
    /// The response headers that scripts may read.
    #[tf(block, void_if = is_empty::<Names>)]
    #[wire(with = unless_void)]
    access_control_expose_headers: Option<Names>,
    /// Seconds for which a browser may keep a preflight response.
    #[tf(optional)]
    access_control_max_age_sec: Option<i32>,
    /// Whether to replace the origin's own headers.
    #[tf(required)]
    origin_override: bool,
}

#[derive(Block, Default, Clone, Debug, PartialEq)]
struct CustomHeaders {
    /// One header.
    #[tf(block, set)]
    items: Vec<CustomHeader>,
}

items_block!(CustomHeaders: aws::ResponseHeadersPolicyCustomHeadersConfig);

#[derive(Block, Wire, Default, Clone, Debug, PartialEq)]
#[wire(aws::ResponseHeadersPolicyCustomHeader)]
struct CustomHeader {
    /// Its name.
    #[tf(required, key)]
    header: String,
    /// Its value.
    #[tf(required)]
    value: String,
    /// Whether to replace the origin's own header.
    #[tf(required)]
    r#override: bool,
}

#[derive(Block, Default, Clone, Debug, PartialEq)]
struct RemovedHeaders {
    /// One header.
    #[tf(block, set)]
    items: Vec<RemovedHeader>,
}

items_block!(RemovedHeaders: aws::ResponseHeadersPolicyRemoveHeadersConfig);

#[derive(Block, Wire, Default, Clone, Debug, PartialEq)]
#[wire(aws::ResponseHeadersPolicyRemoveHeader)]
struct RemovedHeader {
    /// Its name.
    #[tf(required)]
    header: String,
}

#[derive(Block, Wire, Default, Clone, Debug, PartialEq)]
#[wire(aws::ResponseHeadersPolicyServerTimingHeadersConfig)]
struct ServerTiming {
    /// Whether to add it.
    #[tf(required)]
    enabled: bool,
    /// The percentage of responses that get it.
    #[tf(required, check = range(0..=100))]
    sampling_rate: f64,
}
