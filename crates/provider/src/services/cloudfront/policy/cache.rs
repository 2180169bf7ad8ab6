//! `aws_cloudfront_cache_policy`.

use aws_sdk_cloudfront::types as aws;
use engine::deferred::Remote;

use super::{Cookies, Headers, QueryStrings};
use crate::services::cloudfront::configured::{Configured, arn_of, configured, entry};
use crate::services::cloudfront::listing::list_all;
use crate::services::prelude::*;

/// What CloudFront caches by, and for how long.
#[derive(Block, Wire, Default, Clone, Debug, PartialEq)]
#[wire(aws::CachePolicyConfig)]
pub struct CachePolicy {
    /// Its name, unique in the account.
    #[tf(required)]
    pub(super) name: String,
    /// A note on what it is for. A deferred delete needs 37 of its 128 characters for the mark.
    #[tf(optional)]
    comment: Option<String>,
    /// Seconds to keep a response whose headers do not say.
    #[tf(optional, default = 86_400)]
    default_ttl: i64,
    /// The most seconds to keep a response.
    #[tf(optional, default = 31_536_000)]
    max_ttl: i64,
    /// The fewest seconds to keep a response.
    #[tf(optional, default = 0)]
    min_ttl: i64,
    /// The parts of a request that make up the cache key. The origin gets them too.
    #[tf(block)]
    parameters_in_cache_key_and_forwarded_to_origin: CacheKey,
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

configured!(CachePolicy {
    cache_policy: aws::CachePolicy,
    cache_policy_config: aws::CachePolicyConfig,
    named: ("aws_cloudfront_cache_policy", "cache policy"),
    comment: (comment, 128),
    calls: [
        get_cache_policy,
        create_cache_policy,
        update_cache_policy,
        delete_cache_policy
    ],
});

impl Configured for CachePolicy {
    async fn list(cx: &Context) -> Result<Vec<Remote>> {
        let listed = list_all!(
            cx,
            cx.cloudfront().list_cache_policies(),
            reply.cache_policy_list.items
        )?;
        let entries = listed.into_iter().filter_map(|summary| {
            let policy = summary.cache_policy?;
            let config = policy.cache_policy_config?;
            Some(entry(policy.id, config.name, config.comment))
        });
        Ok(entries.collect())
    }

    fn name(&self) -> Option<&str> {
        Some(&self.name)
    }

    fn complete(&mut self, _: &aws::CachePolicy, cx: &Context) {
        self.arn = arn_of("cache-policy", &self.id, cx);
    }
}

#[derive(Block, Wire, Default, Clone, Debug, PartialEq)]
#[wire(aws::ParametersInCacheKeyAndForwardedToOrigin)]
struct CacheKey {
    /// Whether to cache Brotli responses apart, and to ask the origin for them.
    #[tf(optional)]
    enable_accept_encoding_brotli: bool,
    /// Whether to cache gzip responses apart, and to ask the origin for them.
    #[tf(optional)]
    enable_accept_encoding_gzip: bool,
    /// The cookies in the cache key.
    #[tf(block)]
    cookies_config: Cookies,
    /// The headers in the cache key.
    #[tf(block)]
    headers_config: Headers,
    /// The query parameters in the cache key.
    #[tf(block)]
    query_strings_config: QueryStrings,
}
