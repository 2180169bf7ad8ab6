//! Cache, origin request and response headers policies.

mod cache;
mod lookup;
mod origin_request;
mod response_headers;
mod security_headers;

use aws_sdk_cloudfront::types as aws;

pub use cache::CachePolicy;
pub use lookup::{CachePolicyLookup, OriginRequestPolicyLookup, ResponseHeadersPolicyLookup};
pub use origin_request::OriginRequestPolicy;
pub use response_headers::ResponseHeadersPolicy;

use super::item_lists::{is_empty, items_block, unless_void};
use crate::services::prelude::*;

/// A list of names.
#[derive(Block, Default, Clone, Debug, PartialEq)]
struct Names {
    /// The names.
    #[tf(optional)]
    items: BTreeSet<String>,
}

items_block!(Names:
    aws::CookieNames,
    aws::Headers,
    aws::QueryStringNames,
    aws::ResponseHeadersPolicyAccessControlAllowHeaders,
    aws::ResponseHeadersPolicyAccessControlAllowMethods,
    aws::ResponseHeadersPolicyAccessControlAllowOrigins,
    aws::ResponseHeadersPolicyAccessControlExposeHeaders
);

#[derive(Block, Wire, Default, Clone, Debug, PartialEq)]
#[wire(aws::CachePolicyCookiesConfig, aws::OriginRequestPolicyCookiesConfig)]
struct Cookies {
    /// Which cookies to take.
    #[tf(required, check = known(aws::CachePolicyCookieBehavior::values()))]
    cookie_behavior: String,
    /// The cookies that `whitelist` takes, or that `allExcept` leaves.
    #[tf(block, void_if = is_empty::<Names>)]
    #[wire(with = unless_void)]
    cookies: Option<Names>,
}

#[derive(Block, Wire, Default, Clone, Debug, PartialEq)]
#[wire(aws::CachePolicyHeadersConfig, aws::OriginRequestPolicyHeadersConfig)]
struct Headers {
    /// Which headers to take. A cache policy has only `none` and `whitelist`.
    #[tf(optional, default = "none", check = known(aws::OriginRequestPolicyHeaderBehavior::values()))]
    header_behavior: String,
    /// The headers that the behavior takes, or that `allExcept` leaves.
    #[tf(block, void_if = is_empty::<Names>)]
    #[wire(with = unless_void)]
    headers: Option<Names>,
}

#[derive(Block, Wire, Default, Clone, Debug, PartialEq)]
#[wire(
    aws::CachePolicyQueryStringsConfig,
    aws::OriginRequestPolicyQueryStringsConfig
)]
struct QueryStrings {
    /// Which query parameters to take.
    #[tf(required, check = known(aws::CachePolicyQueryStringBehavior::values()))]
    query_string_behavior: String,
    /// The parameters that `whitelist` takes, or that `allExcept` leaves.
    #[tf(block, void_if = is_empty::<Names>)]
    #[wire(with = unless_void)]
    query_strings: Option<Names>,
}
