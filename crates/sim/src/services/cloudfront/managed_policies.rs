//! The policies that AWS manages, which every account sees.

use std::sync::{Arc, LazyLock};

use super::kind::Kind;
use super::object::{Object, Version};
use super::policies::{
    CACHE_KEY, CACHE_POLICY, ORIGIN_REQUEST_POLICY, RESPONSE_HEADERS_POLICY, SELECTIONS,
    add_empty_items,
};
use crate::clock::Time;
use crate::protocol::Xml;

const OWNER: &str = "aws";
const YEAR: u32 = 31_536_000;

pub static MANAGED: LazyLock<Vec<Object>> = LazyLock::new(|| {
    let cache = CACHE
        .iter()
        .map(|(id, name, [least, usual, most], encodings, selections)| {
            let key = Xml::new(CACHE_KEY)
                .field("EnableAcceptEncodingGzip", encodings.contains("gzip"))
                .field("EnableAcceptEncodingBrotli", encodings.contains("br"))
                .with_all(selection_elements(selections));
            let ttls = [("MinTTL", least), ("DefaultTTL", usual), ("MaxTTL", most)]
                .map(|(name, ttl)| Xml::leaf(name, ttl));
            policy(&CACHE_POLICY, id, name, ttls.into_iter().chain([key]))
        });
    let origin_request = ORIGIN_REQUEST.iter().map(|(id, name, selections)| {
        policy(
            &ORIGIN_REQUEST_POLICY,
            id,
            name,
            selection_elements(selections),
        )
    });
    let response = RESPONSE_HEADERS.iter().map(|(id, name, parts)| {
        policy(
            &RESPONSE_HEADERS_POLICY,
            id,
            name,
            parts.iter().map(|part| part()),
        )
    });
    cache.chain(origin_request).chain(response).collect()
});

pub fn is_managed(object: &Object) -> bool {
    object.account == OWNER
}

pub fn type_of(policy: &Object) -> Xml {
    Xml::leaf(
        "Type",
        if is_managed(policy) {
            "managed"
        } else {
            "custom"
        },
    )
}

/// For headers, cookies and query strings: the behavior, then the names.
type Selections = [&'static str; 3];
type Part = fn() -> Xml;

const NOTHING: Selections = ["none"; 3];
const OVERRIDES: &str =
    "whitelist host origin x-http-method x-http-method-override x-method-override";

const CACHE: &[(&str, &str, [u32; 3], &str, Selections)] = &[
    (
        "658327ea-f89d-4fab-a63d-7e88639e58f6",
        "Managed-CachingOptimized",
        [1, 86_400, YEAR],
        "gzip br",
        NOTHING,
    ),
    (
        "b2884449-e4de-46a7-ac36-70bc7f1ddd6d",
        "Managed-CachingOptimizedForUncompressedObjects",
        [1, 86_400, YEAR],
        "",
        NOTHING,
    ),
    (
        "4135ea2d-6df8-44a3-9df3-4b5a84be39ad",
        "Managed-CachingDisabled",
        [0, 0, 0],
        "",
        NOTHING,
    ),
    (
        "2e54312d-136d-493c-8eb9-b001f22f67d2",
        "Managed-Amplify",
        [2, 2, 600],
        "gzip br",
        [
            "whitelist Authorization CloudFront-Viewer-Country Host",
            "all",
            "all",
        ],
    ),
    (
        "08627262-05a9-4f76-9ded-b50ca2e3a84f",
        "Managed-Elemental-MediaPackage",
        [0, 86_400, YEAR],
        "gzip",
        [
            "whitelist origin",
            "none",
            "whitelist aws.manifestfilter start end m",
        ],
    ),
    (
        "83da9c7e-98b4-4e11-a168-04f0df8e2c65",
        "UseOriginCacheControlHeaders",
        [0, 0, YEAR],
        "gzip br",
        [OVERRIDES, "all", "none"],
    ),
    (
        "4cc15a8a-d715-48a4-82b8-cc0b614638fe",
        "UseOriginCacheControlHeaders-QueryStrings",
        [0, 0, YEAR],
        "gzip br",
        [OVERRIDES, "all", "all"],
    ),
];

const CLOUDFRONT_HEADERS: &str = "allViewerAndWhitelistCloudFront CloudFront-Forwarded-Proto
    CloudFront-Is-Android-Viewer CloudFront-Is-Desktop-Viewer CloudFront-Is-IOS-Viewer CloudFront-Is-Mobile-Viewer
    CloudFront-Is-SmartTV-Viewer CloudFront-Is-Tablet-Viewer CloudFront-Viewer-Address CloudFront-Viewer-ASN
    CloudFront-Viewer-City CloudFront-Viewer-Country CloudFront-Viewer-Country-Name CloudFront-Viewer-Country-Region
    CloudFront-Viewer-Country-Region-Name CloudFront-Viewer-Http-Version CloudFront-Viewer-Latitude
    CloudFront-Viewer-Longitude CloudFront-Viewer-Metro-Code CloudFront-Viewer-Postal-Code CloudFront-Viewer-Time-Zone
    CloudFront-Viewer-TLS";
const PREFLIGHT_HEADERS: &str =
    "whitelist origin access-control-request-headers access-control-request-method";
const MEDIA_TAILOR_HEADERS: &str =
    "whitelist origin access-control-request-headers access-control-request-method
    user-agent x-forwarded-for";

const ORIGIN_REQUEST: &[(&str, &str, Selections)] = &[
    (
        "216adef6-5c7f-47e4-b989-5492eafa07d3",
        "Managed-AllViewer",
        ["allViewer", "all", "all"],
    ),
    (
        "33f36d7e-f396-46d9-90e0-52428a34d9dc",
        "Managed-AllViewerAndCloudFrontHeaders-2022-06",
        [CLOUDFRONT_HEADERS, "all", "all"],
    ),
    (
        "b689b0a8-53d0-40ab-baf2-68738e2966ac",
        "Managed-AllViewerExceptHostHeader",
        ["allExcept host", "all", "all"],
    ),
    (
        "59781a5b-3903-41f3-afcb-af62929ccde1",
        "Managed-CORS-CustomOrigin",
        ["whitelist origin", "none", "none"],
    ),
    (
        "88a5eaf4-2fd4-4709-b370-b4c650ea3fcf",
        "Managed-CORS-S3Origin",
        [PREFLIGHT_HEADERS, "none", "none"],
    ),
    (
        "775133bc-15f2-49f9-abea-afb2e0bf67d2",
        "Managed-Elemental-MediaTailor-PersonalizedManifests",
        [MEDIA_TAILOR_HEADERS, "none", "all"],
    ),
    (
        "bf0718e1-ba1e-49d1-88b1-f726733018ae",
        "Managed-HostHeaderOnly",
        ["whitelist host", "none", "none"],
    ),
    (
        "acba4595-bd28-49b8-b9fe-13317c0390fa",
        "Managed-UserAgentRefererHeaders",
        ["whitelist user-agent referer", "none", "none"],
    ),
];

const RESPONSE_HEADERS: &[(&str, &str, &[Part])] = &[
    (
        "60669652-455b-4ae9-85a4-c4c02393f86c",
        "Managed-SimpleCORS",
        &[simple_cors],
    ),
    (
        "5cc3b908-e619-4b99-88e5-2cf7f45965bd",
        "Managed-CORS-With-Preflight",
        &[preflight_cors],
    ),
    (
        "67f7725c-6f97-4210-82d7-5512b31e9d03",
        "Managed-SecurityHeadersPolicy",
        &[security],
    ),
    (
        "e61eb60c-9c35-4d20-a928-2b84e02af89c",
        "Managed-CORS-and-SecurityHeadersPolicy",
        &[simple_cors, security],
    ),
    (
        "eaab4381-ed33-4a86-88ca-d9558dc6cd63",
        "Managed-CORS-with-preflight-and-SecurityHeadersPolicy",
        &[preflight_cors, security],
    ),
];

fn policy(
    kind: &'static Kind,
    id: &str,
    name: &str,
    fields: impl IntoIterator<Item = Xml>,
) -> Object {
    let config = Xml::new(kind.shape.0)
        .field("Comment", "A policy that AWS manages")
        .field("Name", name);
    let version = Version {
        config: config.with_all(fields),
        ..Version::default()
    };
    let mut policy = Object::new(kind, "aws", OWNER, id.into(), version, Time::default());
    policy.etag = "E23ZP02F085DFQ".into();
    policy.rollout.live = Some(Arc::clone(&policy.current));
    policy
}

fn selection_elements(selections: &Selections) -> impl Iterator<Item = Xml> {
    SELECTIONS
        .iter()
        .zip(selections)
        .map(|((element, behavior, list), selection)| {
            let (chosen, names) = selection.split_once(' ').unwrap_or((selection, ""));
            let names =
                (!names.is_empty()).then(|| Xml::texts(list, "Name", names.split_whitespace()));
            Xml::new(element).field(behavior, chosen).with_all(names)
        })
}

fn simple_cors() -> Xml {
    cors("", "")
}

fn preflight_cors() -> Xml {
    cors("GET HEAD PUT POST PATCH DELETE OPTIONS", "*")
}

fn cors(methods: &str, exposed: &str) -> Xml {
    let mut cors = Xml::new("CorsConfig")
        .with(Xml::texts("AccessControlAllowOrigins", "Origin", ["*"]))
        .with(Xml::counted("AccessControlAllowHeaders", []))
        .with(Xml::texts(
            "AccessControlAllowMethods",
            "Method",
            methods.split_whitespace(),
        ))
        .field("AccessControlAllowCredentials", false)
        .with(Xml::texts(
            "AccessControlExposeHeaders",
            "Header",
            exposed.split_whitespace(),
        ))
        .field("OriginOverride", false);
    add_empty_items(&mut cors);
    cors
}

fn security() -> Xml {
    let header = |name| Xml::new(name).field("Override", name == "ContentTypeOptions");
    Xml::new("SecurityHeadersConfig")
        .with(
            header("XSSProtection")
                .field("Protection", true)
                .field("ModeBlock", true),
        )
        .with(header("FrameOptions").field("FrameOption", "SAMEORIGIN"))
        .with(header("ReferrerPolicy").field("ReferrerPolicy", "strict-origin-when-cross-origin"))
        .with(header("ContentTypeOptions"))
        .with(header("StrictTransportSecurity").field("AccessControlMaxAgeSec", YEAR))
}
