//! `aws_cloudfront_cache_policy`.

use aws_sdk_cloudfront::types as aws;

use super::{Cookies, Headers, QueryStrings};
use crate::services::cloudfront::versioned::*;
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
    #[tf(flatten)]
    #[wire(skip)]
    pub(super) stamp: Stamp,
}

impl Versioned for CachePolicy {
    type Held = aws::CachePolicy;

    const SPEC: Spec = Spec::legacy("aws_cloudfront_cache_policy");
    const NOUN: &str = "cache policy";
    const MARKING: Marking = Marking::Comment(128);
    const ARN_KIND: &str = "cache-policy";

    fn head(held: &Self::Held) -> Head {
        let config = held.cache_policy_config();
        Head::of(held.id())
            .name(config.map(|it| it.name()))
            .comment(config.and_then(|it| it.comment()))
    }

    calls! {
        list: list_cache_policies -> cache_policy_list.items,
            |it| it.cache_policy().map(Self::head);
        get: get_cache_policy.id -> cache_policy;
        post: create_cache_policy -> cache_policy, |it| .set_cache_policy_config(it.to_aws()?);
        put: update_cache_policy.id -> cache_policy, |it| .set_cache_policy_config(it.to_aws()?);
        remove: delete_cache_policy.id;
    }

    fn absorb(&mut self, held: &Version<Self>, _: &Context) {
        *self = Self::from_aws(held.object.cache_policy_config());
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
