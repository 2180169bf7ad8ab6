//! What CloudFront does with a field, and its API model does not say.
//!
//! A field is named `Shape.Member`, or `Member` for that of every shape.

use super::Demand::{self, Likely, Recorded};
use Note::{Between, Demanded, OneOf, Or, Quota, Reference, Required, Unordered};

#[derive(Clone, Copy, PartialEq)]
pub enum Note {
    /// What it holds when it is left out: a text, a list's texts, or its own fields' defaults.
    Or(&'static str),
    /// Bounds a number's value, a text's characters or a list's members.
    Between(i64, i64),
    /// Likewise, with an error code of its own.
    Quota(i64, i64, &'static str),
    OneOf(&'static [&'static str]),
    Required,
    Demanded(Demand),
    /// It names another object, and an empty one is the same as none.
    Reference,
    /// Its members come back in an order that depends on the seed alone.
    Unordered,
}

#[rustfmt::skip]
pub const NOTES: &[(Note, &str)] = &[
    (Or(""), "Aliases DefaultRootObject OriginGroups CacheBehaviors CustomErrorResponses Logging
        ViewerCertificate Restrictions GeoRestriction WebACLId ContinuousDeploymentPolicyId OriginPath
        CustomHeaders OriginShield OriginAccessControlId TrustedSigners TrustedKeyGroups
        LambdaFunctionAssociations FunctionAssociations FieldLevelEncryptionId GrpcConfig
        ForwardedValues.Headers QueryStringCacheKeys ResponsePagePath ResponseCode LoggingConfig.Bucket
        LoggingConfig.Prefix ParametersInCacheKeyAndForwardedToOrigin HeadersConfig CookiesConfig
        QueryStringsConfig OriginAccessControlConfig.Description QueryArgProfiles ContentTypeProfiles"),
    (Or("false"), "Staging SmoothStreaming Compress IncludeBody IncludeCookies LoggingConfig.Enabled
        OriginShield.Enabled TrustedSigners.Enabled TrustedKeyGroups.Enabled GrpcConfig.Enabled
        EnableAcceptEncodingGzip EnableAcceptEncodingBrotli"),
    (Or("true"), "IsIPV6Enabled Ipv6Enabled CreateConnectionGroupRequest.Enabled
        CreateDistributionTenantRequest.Enabled"),
    (Or("none"), "RestrictionType HeaderBehavior CookieBehavior QueryStringBehavior"),
    (Or("HEAD GET"), "AllowedMethods CachedMethods"),
    (Or("SSLv3 TLSv1"), "CustomOriginConfig.OriginSslProtocols"),
    (Or("PriceClass_All"), "PriceClass"),
    (Or("http2"), "HttpVersion"),
    (Or("direct"), "ConnectionMode"),
    (Or("default"), "SelectionCriteria"),
    (Or("TLSv1"), "MinimumProtocolVersion"),
    (Or("ipv4"), "CreateAnycastIpListRequest.IpAddressType"),
    (Or("3"), "ConnectionAttempts"),
    (Or("5"), "OriginKeepaliveTimeout"),
    (Or("10"), "ConnectionTimeout ErrorCachingMinTTL"),
    (Or("30"), "OriginReadTimeout"),

    (Between(0, i64::MAX), "StringSchemaConfig.Comment"),
    (Between(1, i64::MAX), "Paths"),
    (Between(0, 1), "KeyValueStoreAssociations"),
    (Between(1, 1), "StagingDistributionDnsNames EndPoints"),
    (Between(1, 3), "ConnectionAttempts"),
    (Between(1, 10), "ConnectionTimeout"),
    (Between(1, 16), "StatusCodes"),
    (Between(1, 64), "OriginAccessControlConfig.Name CreateTrustStoreRequest.Name
        CreateRealtimeLogConfigRequest.Name CreateDistributionTenantRequest.DistributionId"),
    (Between(0, 100), "ParameterDefinitions"),
    (Between(1, 100), "Domains Fields CreateRealtimeLogConfigRequest.SamplingRate"),
    (Between(0, 128), "Comment"),
    (Between(1, 128), "Origin.Id CachePolicyConfig.Name OriginRequestPolicyConfig.Name
        ResponseHeadersPolicyConfig.Name PublicKeyConfig.Name KeyGroupConfig.Name
        FieldLevelEncryptionProfileConfig.Name CreateConnectionGroupRequest.Name"),
    (Between(1, 255), "DomainName PathPattern DnsName"),
    (Between(0, 256), "Description"),
    (Between(1, 256), "OriginCustomHeader.HeaderName"),
    (Between(0, 1783), "HeaderValue"),
    (Between(300, 3600), "IdleTTL MaximumTTL"),
    (Between(1, 4000), "Path"),
    (Between(1, 65535), "HTTPPort HTTPSPort"),
    (Quota(0, 100, "TooManyDistributionCNAMEs"), "Aliases"),
    (Quota(0, 255, "InvalidDefaultRootObject"), "DefaultRootObject"),
    (Quota(0, 100, "TooManyOrigins"), "Origins"),
    (Quota(0, 10, "TooManyOriginGroupsPerDistribution"), "OriginGroups"),
    (Quota(0, 75, "TooManyCacheBehaviors"), "CacheBehaviors"),
    (Quota(1, 120, "InvalidOriginReadTimeout"), "OriginReadTimeout"),
    (Quota(1, 300, "InvalidOriginKeepaliveTimeout"), "OriginKeepaliveTimeout"),
    (Quota(0, 30, "TooManyOriginCustomHeaders"), "CustomHeaders"),
    (Quota(0, 5, "TooManyTrustedSigners"), "TrustedSigners"),
    (Quota(0, 4, "TooManyKeyGroupsAssociatedToDistribution"), "TrustedKeyGroups"),
    (Quota(2, 2, "InvalidLocationCode"), "Location"),
    (Quota(0, 1783, "TooLongCSPInResponseHeadersPolicy"), "ContentSecurityPolicy"),
    (Quota(0, 5, "TooManyPublicKeysInKeyGroup"), "KeyGroupConfig.Items"),
    (Quota(0, 10, "TooManyFieldLevelEncryptionFieldPatterns"), "FieldPatterns"),
    (OneOf(&["3", "21"]), "IpCount"),
    (OneOf(&["Kinesis"]), "StreamType"),
    (Required, "RealtimeMetricsSubscriptionConfig KinesisStreamConfig CaCertificatesBundleS3Location"),

    (Demanded(Recorded), "PriceClass WebACLId CustomOriginConfig.OriginReadTimeout FieldLevelEncryptionId"),
    (Demanded(Likely), "Aliases DefaultRootObject CacheBehaviors CustomErrorResponses Logging
        ViewerCertificate Restrictions HttpVersion OriginPath CustomHeaders
        CustomOriginConfig.OriginKeepaliveTimeout AllowedMethods SmoothStreaming Compress
        LambdaFunctionAssociations"),
    (Reference, "AnycastIpListId OwnerAccountId OriginShieldRegion RealtimeLogConfigArn CachePolicyId
        OriginRequestPolicyId ResponseHeadersPolicyId IAMCertificateId ACMCertificateArn
        ViewerCertificate.Certificate ConnectionGroupId WebAclCustomization.Arn ContentTypeProfile.ProfileId"),
    (Unordered, "Aliases Origins CustomErrorResponses AllowedMethods CachedMethods LambdaFunctionAssociations
        FunctionAssociations WhitelistedNames Headers Cookies QueryStrings GeoRestriction Locations Fields
        KeyGroupConfig.Items"),
];
