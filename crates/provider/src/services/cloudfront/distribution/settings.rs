//! The arguments of a standard distribution that make up its configuration in AWS.

use aws_sdk_cloudfront::types as aws;

use super::behaviors::{DefaultBehavior, OrderedBehavior};
use super::origins::{Origin, OriginGroup};
use super::remote;
use super::viewers::{
    ConnectionFunction, ErrorResponse, Logging, MutualTls, OwnCertificate, Restrictions, logging,
};
use crate::services::prelude::*;
use crate::wire::Fill;

#[derive(Block, Wire, Default, Clone, Debug, PartialEq)]
#[wire(aws::DistributionConfig)]
pub struct Settings {
    #[tf(flatten)]
    #[wire(flatten)]
    basics: Basics,
    /// A note for people.
    #[tf(optional, nullable, check = length(0..=128))]
    comment: String,
    /// Domain names of your own, which the certificate must cover.
    #[tf(optional, spelling = str::to_lowercase)]
    aliases: BTreeSet<String>,
    /// The edge locations to use.
    #[tf(optional, default = "PriceClass_All", check = known(aws::PriceClass::values()))]
    price_class: Option<String>,
    /// Whether to answer on IPv6.
    #[tf(optional, default = false)]
    is_ipv6_enabled: bool,
    /// The Anycast IP list to answer on.
    #[tf(optional)]
    anycast_ip_list_id: Option<String>,
    /// Whether it is a staging distribution, for continuous deployment.
    #[tf(optional, default = false, replace)]
    pub staging: bool,
    /// The policy that sends part of its traffic to a staging distribution.
    #[tf(optional, computed, reset)]
    pub continuous_deployment_policy_id: String,
    /// A place to fetch from.
    #[tf(block, set, min = 1)]
    #[wire(name = origins)]
    pub origin: Vec<Origin>,
    /// Two origins, the second of which stands in when the first fails.
    #[tf(block, set)]
    #[wire(name = origin_groups)]
    pub origin_group: Vec<OriginGroup>,
    /// What to do with the requests that no other behavior matches.
    #[tf(block)]
    pub default_cache_behavior: DefaultBehavior,
    /// What to do with the requests for some paths. The first that matches applies.
    #[tf(block)]
    #[wire(name = cache_behaviors)]
    pub ordered_cache_behavior: Vec<OrderedBehavior>,
    /// What viewers get in place of an error of the origin.
    #[tf(block, set)]
    #[wire(name = custom_error_responses)]
    custom_error_response: Vec<ErrorResponse>,
    /// Standard logs, written to S3.
    #[tf(block, void_if = Logging::is_off)]
    #[wire(name = logging, with = logging)]
    pub logging_config: Option<Logging>,
    /// Who is served.
    #[tf(block)]
    pub restrictions: Restrictions,
    /// The certificate that viewers are shown.
    #[tf(block)]
    viewer_certificate: OwnCertificate,
    /// The certificates that viewers must show.
    #[tf(block)]
    viewer_mtls_config: Option<MutualTls>,
    /// A function to run on each mutual TLS handshake.
    #[tf(block)]
    connection_function_association: Option<ConnectionFunction>,
    /// Lets cached objects be invalidated by tag.
    #[tf(block)]
    cache_tag_config: Option<CacheTags>,
}

/// The arguments that both flavours of distribution have.
#[derive(Block, Wire, Default, Clone, Debug, PartialEq)]
#[wire(aws::DistributionConfig)]
pub struct Basics {
    /// Whether it answers viewers.
    #[tf(required)]
    enabled: bool,
    /// The object to serve for `/`, such as `index.html`.
    #[tf(optional)]
    default_root_object: String,
    /// The newest HTTP to speak with viewers.
    #[tf(optional, default = "http2", check = known(aws::HttpVersion::values()))]
    http_version: Option<String>,
    /// The ARN of a WAF web ACL, or the id of a WAF Classic one.
    #[tf(optional)]
    web_acl_id: String,
}

#[derive(Block, Wire, Default, Clone, Debug, PartialEq)]
#[wire(aws::CacheTagConfig)]
pub struct CacheTags {
    /// The header of the origin's responses that holds the tags.
    #[tf(required)]
    header_name: String,
}

impl Settings {
    pub fn of(config: &aws::DistributionConfig) -> Self {
        let mut settings = Self::from_aws(Some(config));
        settings.viewer_certificate.keep_one();
        settings
    }

    pub fn to_config(&self) -> Result<aws::DistributionConfig> {
        let mut sent = self.clone();
        sent.viewer_certificate.keep_one();
        sent.default_cache_behavior.behavior.caching.complete();
        for ordered in &mut sent.ordered_cache_behavior {
            ordered.behavior.caching.complete();
        }
        let config = sent.fill(aws::DistributionConfig::builder())?;
        // AWS sets the policy of a staging distribution by itself, and refuses any other value.
        remote::config(match self.staging {
            true => config.set_continuous_deployment_policy_id(None),
            false => config,
        })
    }
}
