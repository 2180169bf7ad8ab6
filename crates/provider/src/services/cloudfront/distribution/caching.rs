//! How a behavior caches: by a policy, or by the older settings that a policy replaces.

use aws_sdk_cloudfront::types as aws;

use crate::services::prelude::*;
use crate::wire::{Built, counted};

counted! {
    aws::CookieNames: String,
    aws::Headers: String,
    aws::QueryStringCacheKeys: String,
}

#[derive(Block, Wire, Default, Clone, Debug, PartialEq)]
#[tf(canonical = Caching::drop_overruled_ttls)]
#[wire(aws::DefaultCacheBehavior, aws::CacheBehavior)]
pub struct Caching {
    /// The policy that says what is cached, and for how long. It overrules the three TTLs.
    #[tf(optional)]
    pub cache_policy_id: Option<String>,
    /// What to forward and cache by, where there is no cache policy.
    #[tf(block)]
    pub forwarded_values: Option<ForwardedValues>,
    /// The fewest seconds to cache for.
    #[tf(optional, default = 0)]
    pub min_ttl: Option<i64>,
    /// The seconds to cache for when the origin does not say. A new behavior takes `min_ttl`.
    #[tf(optional, computed, reset)]
    #[wire(with = zero_if_absent)]
    pub default_ttl: Option<i64>,
    /// The most seconds to cache for. A new behavior takes `default_ttl`.
    #[tf(optional, computed, reset)]
    #[wire(with = zero_if_absent)]
    pub max_ttl: Option<i64>,
}

#[derive(Block, Wire, Default, Clone, Debug, PartialEq)]
#[wire(aws::ForwardedValues)]
pub struct ForwardedValues {
    /// Whether to forward the query string.
    #[tf(required)]
    query_string: bool,
    /// The query parameters to cache by, if not all of them.
    #[tf(optional, computed, reset, unordered)]
    query_string_cache_keys: Vec<String>,
    /// The headers to forward and cache by, or `*`.
    #[tf(optional, computed, reset)]
    headers: BTreeSet<String>,
    /// The cookies to forward and cache by.
    #[tf(block)]
    pub cookies: Cookies,
}

#[derive(Block, Wire, Default, Clone, Debug, PartialEq)]
#[tf(canonical = Cookies::drop_unused_names)]
#[wire(aws::CookiePreference)]
pub struct Cookies {
    /// Which ones.
    #[tf(required, check = known(aws::ItemSelection::values()))]
    forward: String,
    /// Their names, for `whitelist`.
    #[tf(optional)]
    pub whitelisted_names: BTreeSet<String>,
}

impl Caching {
    /// Makes it what AWS is sent. AWS would cache for a day where a TTL is left out, and
    /// configurations written for the official provider count on no caching there.
    pub fn complete(&mut self) {
        let usual = *self
            .default_ttl
            .get_or_insert(self.min_ttl.unwrap_or_default());
        self.max_ttl.get_or_insert(usual);
        self.drop_overruled_ttls();
    }

    fn drop_overruled_ttls(&mut self) {
        if self.cache_policy_id.is_some() {
            (self.min_ttl, self.default_ttl, self.max_ttl) = (None, None, None);
        }
    }
}

impl Cookies {
    fn drop_unused_names(&mut self) {
        if self.forward != aws::ItemSelection::Whitelist.as_str() {
            self.whitelisted_names.clear();
        }
    }
}

mod zero_if_absent {
    use super::*;

    pub fn to_aws(seconds: &Option<i64>) -> Built<Option<i64>> {
        Ok(*seconds)
    }

    pub fn from_aws(seconds: Option<&i64>) -> Option<i64> {
        Some(i64::from_aws(seconds))
    }
}
