//! The arguments of a multi-tenant distribution that make up its configuration in AWS.

use aws_sdk_cloudfront::types as aws;

use super::behaviors::{Behavior, OrderedBehavior};
use crate::services::cloudfront::distribution::origins::{Connection, Failover, VpcOrigin};
use crate::services::cloudfront::distribution::remote;
use crate::services::cloudfront::distribution::settings::Basics;
use crate::services::cloudfront::distribution::viewers::{
    Certificate, DEFAULT_TLS, GeoRestriction,
};
use crate::services::prelude::*;
use crate::wire::{Built, Fill};

const CHOSEN_BY_AWS: &[&[&str]] = &[
    &[Certificate::CLOUDFRONT_DEFAULT_CERTIFICATE.name],
    &[Certificate::SSL_SUPPORT_METHOD.name],
];

#[derive(Block, Wire, Default, Clone, Debug, PartialEq)]
#[wire(aws::DistributionConfig)]
pub struct Settings {
    #[tf(flatten)]
    #[wire(flatten)]
    basics: Basics,
    /// A note for people.
    #[tf(required, check = length(0..=128))]
    comment: String,
    /// A place to fetch from. Its domain name and path may hold parameters, as `{{name}}`.
    #[tf(block, set, min = 1)]
    #[wire(name = origins)]
    origin: Vec<Origin>,
    /// Two origins, the second of which stands in when the first fails.
    #[tf(block, unordered)]
    #[wire(name = origin_groups)]
    origin_group: Vec<OriginGroup>,
    /// What to do with the requests that no other behavior matches.
    #[tf(block)]
    default_cache_behavior: Behavior,
    /// What to do with the requests for some paths. The first that matches applies.
    #[tf(block)]
    #[wire(name = cache_behaviors)]
    cache_behavior: Vec<OrderedBehavior>,
    /// What viewers get in place of an error of the origin.
    #[tf(block, unordered)]
    #[wire(name = custom_error_responses)]
    custom_error_response: Vec<ErrorResponse>,
    /// Who is served, unless a tenant says otherwise.
    #[tf(block)]
    restrictions: Option<Restrictions>,
    /// The certificate that viewers are shown, unless a tenant has its own.
    #[tf(block)]
    viewer_certificate: SharedCertificate,
    /// What each tenant may fill in.
    #[tf(block)]
    tenant_config: TenantConfig,
}

#[derive(Block, Wire, Default, Clone, Debug, PartialEq)]
#[wire(aws::Origin)]
pub struct Origin {
    /// The name by which behaviors and origin groups refer to it.
    #[tf(required, key, check = length(1..=128))]
    id: String,
    #[tf(flatten)]
    #[wire(flatten)]
    connection: Connection,
    /// A header to add to each request to the origin.
    #[tf(block, unordered)]
    #[wire(name = custom_headers)]
    custom_header: Vec<CustomHeader>,
    /// For an origin inside a VPC.
    #[tf(block)]
    vpc_origin_config: Option<VpcOrigin>,
}

#[derive(Block, Wire, Default, Clone, Debug, PartialEq)]
#[wire(aws::OriginGroup)]
pub struct OriginGroup {
    /// The name by which behaviors refer to it.
    #[tf(required, key)]
    id: String,
    #[tf(flatten)]
    #[wire(flatten)]
    failover: Failover,
}

#[derive(Block, Wire, Default, Clone, Debug, PartialEq)]
#[wire(aws::OriginCustomHeader)]
pub struct CustomHeader {
    /// The header's name.
    #[tf(required)]
    header_name: String,
    /// Its value, which no error or log shows.
    #[tf(required, secret)]
    header_value: String,
}

#[derive(Block, Wire, Default, Clone, Debug, PartialEq)]
#[wire(aws::CustomErrorResponse)]
pub struct ErrorResponse {
    /// The origin's status.
    #[tf(required, key)]
    error_code: i32,
    /// The status that the viewer gets instead.
    #[tf(optional)]
    response_code: String,
    /// The page that the viewer gets instead, such as `/404.html`.
    #[tf(optional)]
    response_page_path: String,
    /// The seconds to cache the error for.
    #[tf(optional, default = 0)]
    error_caching_min_ttl: i64,
}

#[derive(Block, Wire, Default, Clone, Debug, PartialEq)]
#[wire(aws::Restrictions)]
pub struct Restrictions {
    /// The countries that are served.
    #[tf(block)]
    geo_restriction: Countries,
}

#[derive(Block, Default, Clone, Debug, PartialEq)]
#[tf(canonical = Countries::drop_unused_items)]
pub struct Countries {
    /// Whether the countries are the only ones served, or the only ones refused.
    #[tf(required, check = known(aws::GeoRestrictionType::values()))]
    restriction_type: String,
    /// Two-letter country codes.
    #[tf(optional)]
    items: BTreeSet<String>,
}

#[derive(Block, Wire, Default, Clone, Debug, PartialEq)]
#[tf(canonical = SharedCertificate::keep_one)]
#[wire(aws::ViewerCertificate)]
pub struct SharedCertificate {
    #[tf(flatten, except(iam_certificate_id), resettable = CHOSEN_BY_AWS)]
    #[wire(flatten)]
    certificate: Certificate,
}

#[derive(Block, Wire, Default, Clone, Debug, PartialEq)]
#[wire(aws::TenantConfig)]
pub struct TenantConfig {
    /// A parameter that tenants give a value.
    #[tf(block, unordered)]
    #[wire(name = parameter_definitions)]
    parameter_definition: Vec<Parameter>,
}

#[derive(Block, Wire, Default, Clone, Debug, PartialEq)]
#[wire(aws::ParameterDefinition)]
pub struct Parameter {
    /// Its name.
    #[tf(required, key)]
    name: String,
    /// The values that it takes.
    #[tf(block)]
    definition: Option<Definition>,
}

#[derive(Block, Wire, Default, Clone, Debug, PartialEq)]
#[wire(aws::ParameterDefinitionSchema)]
pub struct Definition {
    /// For a parameter whose value is text.
    #[tf(block)]
    string_schema: Option<StringSchema>,
}

#[derive(Block, Wire, Default, Clone, Debug, PartialEq)]
#[wire(aws::StringSchemaConfig)]
pub struct StringSchema {
    /// Whether each tenant needs a value.
    #[tf(required)]
    required: bool,
    /// The value for a tenant that gives none.
    #[tf(optional)]
    default_value: Option<String>,
    /// A note for people.
    #[tf(optional)]
    comment: Option<String>,
}

impl Settings {
    pub fn absorb(&mut self, config: &aws::DistributionConfig) {
        // An import has no origins yet, and gets the block as most configurations write it.
        let omits_restrictions = self.restrictions.is_none() && !self.origin.is_empty();
        *self = Self::from_aws(Some(config));
        self.restrictions
            .take_if(|held| omits_restrictions && held.serves_all());
        // AWS keeps no order, and an import has no other to go by.
        self.custom_error_response.sort_by_key(|x| x.error_code);
    }

    /// Tenants bring certificates of their own, so it is sent beside CloudFront's too, and AWS decides.
    pub fn tls_version(&mut self) -> &mut Option<String> {
        &mut self.viewer_certificate.certificate.minimum_protocol_version
    }

    /// Whether they are what AWS would show after it overruled the TLS version.
    pub fn has_default_tls(&self) -> bool {
        let certificate = &self.viewer_certificate.certificate;
        let version = certificate.minimum_protocol_version.as_deref();
        certificate.is_cloudfronts() && version.is_none_or(|it| it == DEFAULT_TLS)
    }

    pub fn to_config(&self) -> Result<aws::DistributionConfig> {
        let mut sent = self.clone();
        sent.viewer_certificate.keep_one();
        sent.restrictions.get_or_insert_with(|| Restrictions {
            geo_restriction: Countries::from_aws(None),
        });
        let config = sent.fill(aws::DistributionConfig::builder())?;
        remote::config(config.connection_mode(aws::ConnectionMode::TenantOnly))
    }
}

impl SharedCertificate {
    fn keep_one(&mut self) {
        self.certificate.keep_one();
    }
}

impl Restrictions {
    fn serves_all(&self) -> bool {
        !self.geo_restriction.as_standard().restricts()
    }
}

impl Countries {
    fn drop_unused_items(&mut self) {
        if !self.as_standard().restricts() {
            self.items.clear();
        }
    }

    fn as_standard(&self) -> GeoRestriction {
        GeoRestriction {
            restriction_type: self.restriction_type.clone(),
            locations: self.items.clone(),
        }
    }
}

impl ToAws<aws::GeoRestriction> for Countries {
    fn to_aws(&self) -> Built<Option<aws::GeoRestriction>> {
        self.as_standard().to_aws()
    }
}

impl FromAws<aws::GeoRestriction> for Countries {
    fn from_aws(geo: Option<&aws::GeoRestriction>) -> Self {
        let geo = GeoRestriction::from_aws(geo);
        Self {
            restriction_type: geo.restriction_type,
            items: geo.locations,
        }
    }
}
