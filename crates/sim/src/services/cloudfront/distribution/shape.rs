//! The XML of a distribution's configuration.

use crate::services::cloudfront::shape::Demand::{Likely, Recorded};
use crate::services::cloudfront::shape::{
    Field, choice, counted, flag, group, identifier, integer, list, reference, text,
};

pub const CONFIG: Field = group(
    "DistributionConfig",
    &[
        text("CallerReference").required(),
        counted("Aliases", &text("CNAME"))
            .filled()
            .unordered()
            .demanded(Likely)
            .at_most(100)
            .else_error("TooManyDistributionCNAMEs"),
        text("DefaultRootObject")
            .filled()
            .demanded(Likely)
            .at_most(255)
            .else_error("InvalidDefaultRootObject"),
        counted("Origins", &ORIGIN)
            .required()
            .unordered()
            .at_most(100)
            .else_error("TooManyOrigins"),
        counted("OriginGroups", &ORIGIN_GROUP)
            .filled()
            .at_most(10)
            .else_error("TooManyOriginGroupsPerDistribution"),
        group("DefaultCacheBehavior", BEHAVIOR.split_at(1).1).required(),
        counted("CacheBehaviors", &group("CacheBehavior", BEHAVIOR))
            .filled()
            .demanded(Likely)
            .at_most(75)
            .else_error("TooManyCacheBehaviors"),
        counted("CustomErrorResponses", &ERROR_RESPONSE)
            .filled()
            .unordered()
            .demanded(Likely),
        text("Comment").required().at_most(128),
        group("Logging", LOGGING).filled().demanded(Likely),
        choice(
            "PriceClass",
            "PriceClass_100 PriceClass_200 PriceClass_All None",
        )
        .or("PriceClass_All")
        .demanded(Recorded),
        flag("Enabled").required(),
        group("ViewerCertificate", CERTIFICATE)
            .filled()
            .demanded(Likely),
        group("Restrictions", &[GEO_RESTRICTION])
            .filled()
            .demanded(Likely),
        text("WebACLId").filled().demanded(Recorded),
        choice("HttpVersion", "http1.1 http2 http3 http2and3")
            .or("http2")
            .demanded(Likely),
        flag("IsIPV6Enabled").or("true"),
        text("ContinuousDeploymentPolicyId").filled(),
        flag("Staging").or("false"),
        reference("AnycastIpListId"),
        group(
            "TenantConfig",
            &[list("ParameterDefinitions", &PARAMETER).at_most(100)],
        ),
        choice("ConnectionMode", "direct tenant-only").or("direct"),
        group("ViewerMtlsConfig", VIEWER_MTLS),
        group(
            "ConnectionFunctionAssociation",
            &[text("Id").required().between(1, 64)],
        ),
        group("CacheTagConfig", &[text("HeaderName").required()]),
    ],
);

pub const PROTOCOL_POLICY: Field =
    choice("OriginProtocolPolicy", "http-only match-viewer https-only").required();
pub const SSL_PROTOCOLS: Field = counted(
    "OriginSslProtocols",
    &choice("SslProtocol", "SSLv3 TLSv1 TLSv1.1 TLSv1.2"),
);
pub const HTTP_PORT: Field = integer("HTTPPort").required().between(1, 65535);
pub const HTTPS_PORT: Field = integer("HTTPSPort").required().between(1, 65535);
pub const IP_ADDRESS_TYPE: Field = choice("IpAddressType", "ipv4 ipv6 dualstack");
pub const RESTRICTION_TYPE: Field = choice("RestrictionType", "blacklist whitelist none")
    .required()
    .or("none");

const READ_TIMEOUT: Field = integer("OriginReadTimeout")
    .or("30")
    .between(1, 120)
    .else_error("InvalidOriginReadTimeout");
const KEEPALIVE: Field = integer("OriginKeepaliveTimeout")
    .or("5")
    .between(1, 300)
    .else_error("InvalidOriginKeepaliveTimeout");

const ORIGIN: Field = group(
    "Origin",
    &[
        text("Id").required().between(1, 128),
        text("DomainName").required().between(1, 255),
        text("OriginPath").filled().demanded(Likely),
        counted("CustomHeaders", &CUSTOM_HEADER)
            .filled()
            .demanded(Likely)
            .at_most(30)
            .else_error("TooManyOriginCustomHeaders"),
        group(
            "S3OriginConfig",
            &[text("OriginAccessIdentity").required(), READ_TIMEOUT],
        ),
        group("CustomOriginConfig", CUSTOM_ORIGIN),
        group(
            "VpcOriginConfig",
            &[
                text("VpcOriginId").required(),
                reference("OwnerAccountId"),
                READ_TIMEOUT,
                KEEPALIVE,
            ],
        ),
        integer("ConnectionAttempts").or("3").between(1, 3),
        integer("ConnectionTimeout").or("10").between(1, 10),
        integer("ResponseCompletionTimeout"),
        group("OriginShield", &[ENABLED, reference("OriginShieldRegion")]).filled(),
        text("OriginAccessControlId").filled(),
    ],
);

const CUSTOM_HEADER: Field = group(
    "OriginCustomHeader",
    &[
        text("HeaderName").required().between(1, 256),
        text("HeaderValue").required().at_most(1783),
    ],
);

const CUSTOM_ORIGIN: &[Field] = &[
    HTTP_PORT,
    HTTPS_PORT,
    PROTOCOL_POLICY,
    SSL_PROTOCOLS.or("SSLv3 TLSv1"),
    READ_TIMEOUT.demanded(Recorded),
    KEEPALIVE.demanded(Likely),
    IP_ADDRESS_TYPE,
    group(
        "OriginMtlsConfig",
        &[text("ClientCertificateArn").required()],
    ),
];

const ORIGIN_GROUP: Field = group(
    "OriginGroup",
    &[
        text("Id").required(),
        group(
            "FailoverCriteria",
            &[counted("StatusCodes", &integer("StatusCode"))
                .required()
                .between(1, 16)],
        )
        .required(),
        counted(
            "Members",
            &group("OriginGroupMember", &[text("OriginId").required()]),
        )
        .required()
        .between(2, 2),
        choice("SelectionCriteria", "default media-quality-based").or("default"),
    ],
);

const ENABLED: Field = flag("Enabled").required().or("false");
const METHOD: Field = choice("Method", "GET HEAD POST PUT PATCH OPTIONS DELETE");
const EVENT: Field = choice(
    "EventType",
    "viewer-request viewer-response origin-request origin-response",
)
.required();

/// The default behavior has all of these but the first.
const BEHAVIOR: &[Field] = &[
    text("PathPattern").required().between(1, 255),
    text("TargetOriginId").required(),
    counted("TrustedSigners", &text("AwsAccountNumber"))
        .beside(&[ENABLED])
        .filled()
        .at_most(5)
        .else_error("TooManyTrustedSigners"),
    counted("TrustedKeyGroups", &text("KeyGroup"))
        .beside(&[ENABLED])
        .filled()
        .at_most(4)
        .else_error("TooManyKeyGroupsAssociatedToDistribution"),
    choice(
        "ViewerProtocolPolicy",
        "allow-all https-only redirect-to-https",
    )
    .required(),
    counted("AllowedMethods", &METHOD)
        .beside(&[CACHED_METHODS])
        .or("HEAD GET")
        .unordered()
        .demanded(Likely),
    flag("SmoothStreaming").or("false").demanded(Likely),
    flag("Compress").or("false").demanded(Likely),
    counted("LambdaFunctionAssociations", &LAMBDA_ASSOCIATION)
        .filled()
        .unordered()
        .demanded(Likely),
    counted("FunctionAssociations", &FUNCTION_ASSOCIATION)
        .filled()
        .unordered(),
    text("FieldLevelEncryptionId").filled().demanded(Recorded),
    reference("RealtimeLogConfigArn"),
    reference("CachePolicyId"),
    reference("OriginRequestPolicyId"),
    reference("ResponseHeadersPolicyId"),
    group("GrpcConfig", &[ENABLED]).filled(),
    group("ForwardedValues", FORWARDED_VALUES),
    integer("MinTTL"),
    integer("DefaultTTL"),
    integer("MaxTTL"),
];

const CACHED_METHODS: Field = counted("CachedMethods", &METHOD).or("HEAD GET").unordered();
const FUNCTION_ASSOCIATION: Field = group(
    "FunctionAssociation",
    &[text("FunctionARN").required().between(1, 108), EVENT],
);
const LAMBDA_ASSOCIATION: Field = group(
    "LambdaFunctionAssociation",
    &[
        text("LambdaFunctionARN").required(),
        EVENT,
        flag("IncludeBody").or("false"),
    ],
);

const FORWARDED_VALUES: &[Field] = &[
    flag("QueryString").required(),
    group(
        "Cookies",
        &[
            choice("Forward", "none whitelist all").required(),
            counted("WhitelistedNames", &text("Name")).unordered(),
        ],
    )
    .required(),
    counted("Headers", &text("Name")).filled().unordered(),
    counted("QueryStringCacheKeys", &text("Name")).filled(),
];

const ERROR_RESPONSE: Field = group(
    "CustomErrorResponse",
    &[
        integer("ErrorCode").required(),
        text("ResponsePagePath").filled(),
        text("ResponseCode").filled(),
        integer("ErrorCachingMinTTL").or("10"),
    ],
);

const LOGGING: &[Field] = &[
    flag("Enabled").or("false"),
    flag("IncludeCookies").or("false"),
    text("Bucket").filled(),
    text("Prefix").filled(),
];

const CERTIFICATE: &[Field] = &[
    flag("CloudFrontDefaultCertificate"),
    reference("IAMCertificateId").at_most(32),
    reference("ACMCertificateArn"),
    choice("SSLSupportMethod", "sni-only vip static-ip"),
    choice(
        "MinimumProtocolVersion",
        "SSLv3 TLSv1 TLSv1_2016 TLSv1.1_2016 TLSv1.2_2018 TLSv1.2_2019 TLSv1.2_2021 TLSv1.2_2025 TLSv1.3_2025",
    )
    .or("TLSv1"),
    reference("Certificate"),
    choice("CertificateSource", "cloudfront iam acm"),
];

const GEO_RESTRICTION: Field = counted(
    "GeoRestriction",
    &text("Location")
        .between(2, 2)
        .else_error("InvalidLocationCode"),
)
.beside(&[RESTRICTION_TYPE])
.required()
.filled()
.unordered();

const PARAMETER: Field = group(
    "member",
    &[
        identifier("Name").at_most(128),
        group("Definition", &[STRING_SCHEMA]).required(),
    ],
);

const STRING_SCHEMA: Field = group(
    "StringSchema",
    &[
        text("Comment"),
        text("DefaultValue").between(1, 256),
        flag("Required").required(),
    ],
);

const VIEWER_MTLS: &[Field] = &[
    choice("Mode", "required optional passthrough"),
    group(
        "TrustStoreConfig",
        &[
            text("TrustStoreId").required(),
            flag("AdvertiseTrustStoreCaNames"),
            flag("IgnoreCertificateExpiry"),
        ],
    ),
];
