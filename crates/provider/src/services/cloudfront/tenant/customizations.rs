//! The settings of its distribution that a tenant may override.

use aws_sdk_cloudfront::types as aws;

use crate::services::cloudfront::distribution::check_certificate;
use crate::services::prelude::*;

#[derive(Block, Wire, Default, Clone, Debug, PartialEq)]
#[wire(aws::Customizations)]
pub struct Customizations {
    /// The certificate that its viewers are shown.
    #[tf(block)]
    pub certificate: Option<Certificate>,
    /// The countries that it serves.
    #[tf(block)]
    #[wire(name = geo_restrictions)]
    geo_restriction: Option<Countries>,
    /// The web ACL that guards it.
    #[tf(block)]
    web_acl: Option<WebAcl>,
}

#[derive(Block, Wire, Default, Clone, Debug, PartialEq)]
#[wire(aws::Certificate)]
pub struct Certificate {
    /// A certificate from ACM in us-east-1.
    #[tf(optional, check = parses(check_certificate))]
    pub arn: Option<String>,
}

#[derive(Block, Wire, Default, Clone, Debug, PartialEq)]
#[wire(aws::GeoRestrictionCustomization)]
pub struct Countries {
    /// Whether the countries are the only ones served, or the only ones refused.
    #[tf(optional, check = known(aws::GeoRestrictionType::values()))]
    restriction_type: Option<String>,
    /// Two-letter country codes.
    #[tf(optional, computed, reset)]
    locations: BTreeSet<String>,
}

#[derive(Block, Wire, Default, Clone, Debug, PartialEq)]
#[wire(aws::WebAclCustomization)]
pub struct WebAcl {
    /// Whether to replace the distribution's web ACL, or to do without one.
    #[tf(optional, check = known(aws::CustomizationActionType::values()))]
    action: Option<String>,
    /// The web ACL to use instead.
    #[tf(optional, check = parses(engine::arn::check))]
    arn: Option<String>,
}

#[derive(Block, Wire, Default, Clone, Debug, PartialEq)]
#[wire(aws::ManagedCertificateRequest)]
pub struct CertificateRequest {
    /// Who answers the challenge that proves the domains yours.
    #[tf(optional, check = known(aws::ValidationTokenHost::values()))]
    validation_token_host: Option<String>,
    /// The certificate's main domain.
    #[tf(optional)]
    primary_domain_name: Option<String>,
    /// Whether the certificate is entered in public logs.
    #[tf(optional, check = known(aws::CertificateTransparencyLoggingPreference::values()))]
    certificate_transparency_logging_preference: Option<String>,
}

impl Customizations {
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }
}
