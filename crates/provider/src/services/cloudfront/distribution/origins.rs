//! Where a distribution fetches from.

use aws_sdk_cloudfront::types as aws;

use crate::services::prelude::*;
use crate::wire::{Built, counted};

counted! {
    aws::Origins: aws::Origin,
    aws::OriginGroups: aws::OriginGroup,
    aws::OriginGroupMembers: aws::OriginGroupMember,
    aws::CustomHeaders: aws::OriginCustomHeader,
    aws::OriginSslProtocols: aws::SslProtocol,
    aws::StatusCodes: i32,
}

#[derive(Block, Wire, Default, Clone, Debug, PartialEq)]
#[wire(aws::Origin)]
pub struct Origin {
    /// The name by which behaviors and origin groups refer to it.
    #[tf(required, key, check = length(1..=128))]
    #[wire(name = id)]
    pub origin_id: String,
    #[tf(flatten)]
    #[wire(flatten)]
    connection: Connection,
    /// A header to add to each request to the origin.
    #[tf(block, set)]
    #[wire(name = custom_headers)]
    custom_header: Vec<CustomHeader>,
    /// For an S3 bucket that is reached with an origin access identity.
    #[tf(block, void_if = S3Origin::is_anonymous)]
    #[wire(with = identified)]
    s3_origin_config: Option<S3Origin>,
    /// For an origin inside a VPC.
    #[tf(block)]
    vpc_origin_config: Option<SharedVpcOrigin>,
}

/// What an origin has in both flavours of distribution.
#[derive(Block, Wire, Default, Clone, Debug, PartialEq)]
#[wire(aws::Origin)]
pub struct Connection {
    /// The origin's host name, with no scheme, port or path.
    #[tf(required, check = length(1..=255))]
    domain_name: String,
    /// A folder to put before each path, such as `/site`.
    #[tf(optional, default = "")]
    origin_path: String,
    /// The origin access control that signs requests.
    #[tf(optional)]
    origin_access_control_id: String,
    /// How often to try to connect.
    #[tf(optional, default = 3, check = range(1..=3))]
    connection_attempts: i32,
    /// The seconds to wait for a connection.
    #[tf(optional, default = 10, check = range(1..=10))]
    connection_timeout: i32,
    /// The seconds that a whole response may take, or 0 for no limit.
    #[tf(optional, computed, default = 0)]
    #[wire(with = unless_zero)]
    response_completion_timeout: i32,
    /// For an HTTP server. An origin with no such block is an S3 bucket.
    #[tf(block)]
    custom_origin_config: Option<CustomOrigin>,
    /// One more cache, in a region near the origin.
    #[tf(block, void_if = Shield::is_off)]
    #[wire(with = shield)]
    origin_shield: Option<Shield>,
}

#[derive(Block, Wire, Default, Clone, Debug, PartialEq)]
#[wire(aws::VpcOriginConfig)]
pub struct VpcOrigin {
    /// The id of an `aws_cloudfront_vpc_origin`.
    #[tf(required)]
    vpc_origin_id: String,
    #[tf(flatten)]
    #[wire(flatten)]
    timeouts: Timeouts,
}

#[derive(Block, Wire, Default, Clone, Debug, PartialEq)]
#[wire(aws::OriginGroup)]
pub struct OriginGroup {
    /// The name by which behaviors refer to it.
    #[tf(required, key)]
    #[wire(name = id)]
    pub origin_id: String,
    #[tf(flatten)]
    #[wire(flatten)]
    failover: Failover,
}

#[derive(Block, Wire, Default, Clone, Debug, PartialEq)]
#[wire(aws::OriginGroup)]
pub struct Failover {
    /// When to turn to the second member.
    #[tf(block)]
    failover_criteria: FailoverCriteria,
    /// The origin to try first, and then the one to fall back on.
    #[tf(block, min = 2, max = 2)]
    #[wire(name = members)]
    pub member: Vec<Member>,
}

#[derive(Block, Wire, Default, Clone, Debug, PartialEq)]
#[wire(aws::OriginGroupMember)]
pub struct Member {
    /// An origin of this distribution.
    #[tf(required)]
    pub origin_id: String,
}

/// AWS wants each origin's kind spelt out, where a configuration may leave a bucket's unsaid.
pub fn name_buckets(config: &mut aws::DistributionConfig) {
    for origin in config.origins.iter_mut().flat_map(|all| &mut all.items) {
        if origin.custom_origin_config.is_none() && origin.vpc_origin_config.is_none() {
            let anonymous = aws::S3OriginConfig::builder().origin_access_identity("");
            origin.s3_origin_config.get_or_insert(anonymous.build());
        }
    }
}

#[derive(Block, Wire, Default, Clone, Debug, PartialEq)]
#[wire(aws::OriginCustomHeader)]
pub struct CustomHeader {
    /// The header's name.
    #[tf(required)]
    #[wire(name = header_name)]
    name: String,
    /// Its value, which no error or log shows.
    #[tf(required, secret)]
    #[wire(name = header_value)]
    value: String,
}

#[derive(Block, Wire, Default, Clone, Debug, PartialEq)]
#[wire(aws::CustomOriginConfig)]
pub struct CustomOrigin {
    /// The port for HTTP.
    #[tf(required)]
    http_port: i32,
    /// The port for HTTPS.
    #[tf(required)]
    https_port: i32,
    /// Which of the two to use.
    #[tf(required, check = known(aws::OriginProtocolPolicy::values()))]
    origin_protocol_policy: String,
    /// The TLS versions to offer.
    #[tf(required, check = known(aws::SslProtocol::values()))]
    origin_ssl_protocols: BTreeSet<String>,
    /// The IP versions to connect with.
    #[tf(optional, check = known(aws::IpAddressType::values()))]
    ip_address_type: Option<String>,
    #[tf(flatten)]
    #[wire(flatten)]
    timeouts: Timeouts,
}

#[derive(Block, Wire, Default, Clone, Debug, PartialEq)]
#[wire(aws::CustomOriginConfig, aws::VpcOriginConfig)]
struct Timeouts {
    /// The seconds to keep an idle connection open.
    #[tf(optional, default = 5, check = at_least(1))]
    origin_keepalive_timeout: Option<i32>,
    /// The seconds to wait for each part of a response.
    #[tf(optional, default = 30, check = at_least(1))]
    origin_read_timeout: Option<i32>,
}

#[derive(Block, Wire, Default, Clone, Debug, PartialEq)]
#[wire(aws::VpcOriginConfig)]
pub struct SharedVpcOrigin {
    #[tf(flatten)]
    #[wire(flatten)]
    origin: VpcOrigin,
    /// The account that shares the VPC origin, if it is another.
    #[tf(optional)]
    owner_account_id: Option<String>,
}

#[derive(Block, Wire, Default, Clone, Debug, PartialEq)]
#[wire(aws::S3OriginConfig)]
pub struct S3Origin {
    /// The identity's `cloudfront_access_identity_path`.
    #[tf(required)]
    origin_access_identity: String,
}

#[derive(Block, Wire, Default, Clone, Debug, PartialEq)]
#[wire(aws::OriginShield)]
pub struct Shield {
    /// Whether requests pass through it.
    #[tf(required)]
    enabled: bool,
    /// Its region.
    #[tf(optional)]
    origin_shield_region: Option<String>,
}

#[derive(Block, Wire, Default, Clone, Debug, PartialEq)]
#[wire(aws::OriginGroupFailoverCriteria)]
pub struct FailoverCriteria {
    /// The first member's statuses that count as a failure.
    #[tf(required)]
    status_codes: BTreeSet<i32>,
}

impl S3Origin {
    fn is_anonymous(&self) -> bool {
        self.origin_access_identity.is_empty()
    }
}

impl Shield {
    fn is_off(&self) -> bool {
        !self.enabled
    }
}

mod identified {
    use super::*;

    pub fn to_aws(s3: &Option<S3Origin>) -> Built<Option<aws::S3OriginConfig>> {
        s3.clone().filter(|s3| !s3.is_anonymous()).to_aws()
    }

    pub fn from_aws(s3: Option<&aws::S3OriginConfig>) -> Option<S3Origin> {
        Some(S3Origin::from_aws(s3)).filter(|s3| !s3.is_anonymous())
    }
}

mod shield {
    use super::*;

    pub fn to_aws(shield: &Option<Shield>) -> Built<Option<aws::OriginShield>> {
        shield.clone().unwrap_or_default().to_aws()
    }

    pub fn from_aws(shield: Option<&aws::OriginShield>) -> Option<Shield> {
        Some(Shield::from_aws(shield)).filter(|shield| !shield.is_off())
    }
}

mod unless_zero {
    use super::*;

    pub fn to_aws(seconds: &i32) -> Built<Option<i32>> {
        Ok(Some(*seconds).filter(|seconds| *seconds != 0))
    }

    pub fn from_aws(seconds: Option<&i32>) -> i32 {
        i32::from_aws(seconds)
    }
}
