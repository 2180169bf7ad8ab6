//! `aws_cloudfront_origin_request_policy`.

use aws_sdk_cloudfront::types as aws;

use super::{Cookies, Headers, QueryStrings};
use crate::services::cloudfront::versioned::*;
use crate::services::prelude::*;

/// What the origin gets from a request, besides what is in the cache key.
#[derive(Block, Wire, Default, Clone, Debug, PartialEq)]
#[wire(aws::OriginRequestPolicyConfig)]
pub struct OriginRequestPolicy {
    /// Its name, unique in the account.
    #[tf(required)]
    pub(super) name: String,
    /// A note on what it is for. A deferred delete needs 37 of its 128 characters for the mark.
    #[tf(optional)]
    comment: Option<String>,
    /// The cookies to pass on.
    #[tf(block)]
    cookies_config: Cookies,
    /// The headers to pass on.
    #[tf(block)]
    headers_config: Headers,
    /// The query parameters to pass on.
    #[tf(block)]
    query_strings_config: QueryStrings,
    #[tf(flatten)]
    #[wire(skip)]
    pub(super) stamp: Stamp,
}

impl Versioned for OriginRequestPolicy {
    type Held = aws::OriginRequestPolicy;

    const SPEC: Spec = Spec::legacy("aws_cloudfront_origin_request_policy");
    const NOUN: &str = "origin request policy";
    const MARKING: Marking = Marking::Comment(128);
    const ARN_KIND: &str = "origin-request-policy";

    fn head(held: &Self::Held) -> Head {
        let config = held.origin_request_policy_config();
        Head::of(held.id())
            .name(config.map(|it| it.name()))
            .comment(config.and_then(|it| it.comment()))
    }

    calls! {
        list: list_origin_request_policies -> origin_request_policy_list.items,
            |it| it.origin_request_policy().map(Self::head);
        get: get_origin_request_policy.id -> origin_request_policy;
        post: create_origin_request_policy -> origin_request_policy, |it|
            .set_origin_request_policy_config(it.to_aws()?);
        put: update_origin_request_policy.id -> origin_request_policy, |it|
            .set_origin_request_policy_config(it.to_aws()?);
        remove: delete_origin_request_policy.id;
    }

    fn absorb(&mut self, held: &Version<Self>, _: &Context) {
        *self = Self::from_aws(held.object.origin_request_policy_config());
    }
}
