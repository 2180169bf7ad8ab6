//! `aws_cloudfront_origin_request_policy`.

use aws_sdk_cloudfront::types as aws;
use engine::deferred::Remote;

use super::{Cookies, Headers, QueryStrings};
use crate::services::cloudfront::configured::{Configured, arn_of, configured, entry};
use crate::services::cloudfront::listing::list_all;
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
    /// Its ARN.
    #[tf(computed)]
    #[wire(skip)]
    arn: String,
    /// The version of its configuration.
    #[tf(computed, volatile)]
    #[wire(skip)]
    etag: String,
    /// Its id.
    #[tf(optional, computed)]
    #[wire(skip)]
    pub(super) id: String,
}

configured!(OriginRequestPolicy {
    origin_request_policy: aws::OriginRequestPolicy,
    origin_request_policy_config: aws::OriginRequestPolicyConfig,
    named: (
        "aws_cloudfront_origin_request_policy",
        "origin request policy"
    ),
    comment: (comment, 128),
    calls: [
        get_origin_request_policy,
        create_origin_request_policy,
        update_origin_request_policy,
        delete_origin_request_policy
    ],
});

impl Configured for OriginRequestPolicy {
    async fn list(cx: &Context) -> Result<Vec<Remote>> {
        let listed = list_all!(
            cx,
            cx.cloudfront().list_origin_request_policies(),
            reply.origin_request_policy_list.items
        )?;
        let entries = listed.into_iter().filter_map(|summary| {
            let policy = summary.origin_request_policy?;
            let config = policy.origin_request_policy_config?;
            Some(entry(policy.id, config.name, config.comment))
        });
        Ok(entries.collect())
    }

    fn name(&self) -> Option<&str> {
        Some(&self.name)
    }

    fn complete(&mut self, _: &aws::OriginRequestPolicy, cx: &Context) {
        self.arn = arn_of("origin-request-policy", &self.id, cx);
    }
}
