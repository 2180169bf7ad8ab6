//! Who may connect to a distribution and how, what errors look like to them, and what is logged.

use aws_sdk_cloudfront::types as aws;
use engine::arn::Arn;

use crate::services::prelude::*;
use crate::wire::{Built, counted};

counted! {
    aws::Aliases: String,
    aws::CustomErrorResponses: aws::CustomErrorResponse,
}

/// The only version that CloudFront's own certificate goes with.
pub const DEFAULT_TLS: &str = "TLSv1";

#[derive(Block, Wire, Default, Clone, Debug, PartialEq)]
#[tf(canonical = OwnCertificate::keep_one)]
#[wire(aws::ViewerCertificate)]
pub struct OwnCertificate {
    #[tf(flatten)]
    #[wire(flatten)]
    certificate: Certificate,
}

/// What both kinds of distribution have.
#[derive(Block, Wire, Default, Clone, Debug, PartialEq)]
#[wire(aws::ViewerCertificate)]
pub struct Certificate {
    /// Whether to use CloudFront's own certificate, which covers no alias.
    #[tf(optional)]
    #[wire(name = cloud_front_default_certificate)]
    pub cloudfront_default_certificate: bool,
    /// A certificate from ACM in us-east-1.
    #[tf(optional, check = parses(check_certificate))]
    pub acm_certificate_arn: Option<String>,
    /// A certificate from IAM.
    #[tf(optional)]
    pub iam_certificate_id: Option<String>,
    /// The oldest TLS to accept. CloudFront's own certificate always accepts `TLSv1`.
    #[tf(optional, default = DEFAULT_TLS, check = known(aws::MinimumProtocolVersion::values()))]
    pub minimum_protocol_version: Option<String>,
    /// How to serve a certificate of your own. `vip` costs extra.
    #[tf(optional, check = known(aws::SslSupportMethod::values()))]
    pub ssl_support_method: Option<String>,
}

#[derive(Block, Wire, Default, Clone, Debug, PartialEq)]
#[wire(aws::Restrictions)]
pub struct Restrictions {
    /// The countries that are served.
    #[tf(block)]
    pub geo_restriction: GeoRestriction,
}

#[derive(Block, Default, Clone, Debug, PartialEq)]
#[tf(canonical = GeoRestriction::drop_unused_locations)]
pub struct GeoRestriction {
    /// Whether the countries are the only ones served, or the only ones refused.
    #[tf(required, check = known(aws::GeoRestrictionType::values()))]
    pub restriction_type: String,
    /// Two-letter country codes.
    #[tf(optional, computed, reset)]
    pub locations: BTreeSet<String>,
}

#[derive(Block, Wire, Default, Clone, Debug, PartialEq)]
#[wire(aws::CustomErrorResponse)]
pub struct ErrorResponse {
    /// The origin's status.
    #[tf(required, key)]
    error_code: i32,
    /// The status that the viewer gets instead.
    #[tf(optional)]
    #[wire(with = status_as_text)]
    response_code: i32,
    /// The page that the viewer gets instead, such as `/404.html`.
    #[tf(optional)]
    response_page_path: String,
    /// The seconds to cache the error for.
    #[tf(optional)]
    error_caching_min_ttl: i64,
}

#[derive(Block, Wire, Default, Clone, Debug, PartialEq)]
#[tf(canonical = Logging::drop_unused_prefix)]
#[wire(aws::LoggingConfig)]
pub struct Logging {
    /// The domain name of the S3 bucket to log to.
    #[tf(optional)]
    bucket: String,
    /// What the names of the log files start with.
    #[tf(optional, default = "")]
    prefix: String,
    /// Whether to log cookies, here and in logs that CloudWatch delivers.
    #[tf(optional, default = false)]
    include_cookies: bool,
}

#[derive(Block, Wire, Default, Clone, Debug, PartialEq)]
#[wire(aws::ViewerMtlsConfig)]
pub struct MutualTls {
    /// Whether viewers must show a certificate.
    #[tf(optional, check = known(aws::ViewerMtlsMode::values()))]
    mode: Option<String>,
    /// Whose certificates are accepted.
    #[tf(block)]
    trust_store_config: Option<Trust>,
}

#[derive(Block, Wire, Default, Clone, Debug, PartialEq)]
#[wire(aws::TrustStoreConfig)]
pub struct Trust {
    /// The id of an `aws_cloudfront_trust_store`.
    #[tf(required)]
    trust_store_id: String,
    /// Whether to tell viewers the names of its authorities.
    #[tf(optional)]
    advertise_trust_store_ca_names: bool,
    /// Whether to accept certificates that have expired.
    #[tf(optional)]
    ignore_certificate_expiry: bool,
}

#[derive(Block, Wire, Default, Clone, Debug, PartialEq)]
#[wire(aws::ConnectionFunctionAssociation)]
pub struct ConnectionFunction {
    /// The id of an `aws_cloudfront_connection_function`.
    #[tf(required)]
    id: String,
}

/// For `check = parses(…)`.
pub fn check_certificate(text: &str) -> Result<(), String> {
    engine::arn::check(text)?;
    match Arn::parse(text) {
        Some(arn) if arn.partition == "aws" && arn.region != "us-east-1" => Err(
            "must name a certificate in us-east-1, the only region that CloudFront takes them from. \
             Request it there, with `region = \"us-east-1\"` on the aws_acm_certificate"
                .to_owned(),
        ),
        _ => Ok(()),
    }
}

impl OwnCertificate {
    pub fn keep_one(&mut self) {
        self.certificate.keep_one();
        if self.certificate.is_cloudfronts() {
            self.certificate.minimum_protocol_version = Some(DEFAULT_TLS.to_owned());
        }
    }
}

impl Certificate {
    /// Keeps the certificate that counts, and what goes with it.
    pub fn keep_one(&mut self) {
        if self.iam_certificate_id.is_some() {
            self.acm_certificate_arn = None;
        }
        match self.is_cloudfronts() {
            true => self.ssl_support_method = None,
            false => self.cloudfront_default_certificate = false,
        }
    }

    pub fn is_cloudfronts(&self) -> bool {
        self.iam_certificate_id.is_none() && self.acm_certificate_arn.is_none()
    }
}

impl GeoRestriction {
    pub fn restricts(&self) -> bool {
        self.restriction_type != aws::GeoRestrictionType::None.as_str()
    }

    fn drop_unused_locations(&mut self) {
        if !self.restricts() {
            self.locations.clear();
        }
    }
}

impl ToAws<aws::GeoRestriction> for GeoRestriction {
    fn to_aws(&self) -> Built<Option<aws::GeoRestriction>> {
        let mut sent = self.clone();
        sent.drop_unused_locations();
        aws::GeoRestriction::builder()
            .set_restriction_type(sent.restriction_type.to_aws()?)
            .quantity(sent.locations.len() as i32)
            .set_items(sent.locations.to_aws()?)
            .build()
            .map(Some)
    }
}

impl FromAws<aws::GeoRestriction> for GeoRestriction {
    fn from_aws(geo: Option<&aws::GeoRestriction>) -> Self {
        let kind = geo.map_or(&aws::GeoRestrictionType::None, |geo| &geo.restriction_type);
        Self {
            restriction_type: kind.as_str().to_owned(),
            locations: FromAws::from_aws(geo.and_then(|geo| geo.items.as_ref())),
        }
    }
}

impl Logging {
    pub fn is_off(&self) -> bool {
        self.bucket.is_empty() && !self.include_cookies
    }

    fn drop_unused_prefix(&mut self) {
        if self.bucket.is_empty() {
            self.prefix.clear();
        }
    }
}

/// Logging is switched on by naming a bucket.
pub mod logging {
    use super::*;

    pub fn to_aws(logging: &Option<Logging>) -> Built<Option<aws::LoggingConfig>> {
        let mut sent: Option<aws::LoggingConfig> = logging.clone().unwrap_or_default().to_aws()?;
        if let Some(sent) = &mut sent {
            sent.enabled = !sent.bucket.is_empty();
        }
        Ok(sent)
    }

    pub fn from_aws(held: Option<&aws::LoggingConfig>) -> Option<Logging> {
        Some(Logging::from_aws(held)).filter(|logging| !logging.is_off())
    }
}

mod status_as_text {
    use super::*;

    pub fn to_aws(status: &i32) -> Built<Option<String>> {
        Ok(Some(match status {
            0 => String::new(),
            _ => status.to_string(),
        }))
    }

    pub fn from_aws(status: Option<&String>) -> i32 {
        status
            .and_then(|text| text.parse().ok())
            .unwrap_or_default()
    }
}
