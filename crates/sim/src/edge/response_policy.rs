//! Applies a response headers policy.

use http::{HeaderMap, Method};

use super::headers;
use crate::api::Request;
use crate::protocol::Xml;
use crate::wildcard::matches;

/// `label` is the first word of `X-Cache`.
pub fn apply(policy: &Xml, viewer: &Request, label: &str, headers: &mut HeaderMap) {
    for removed in policy.items("RemoveHeadersConfig") {
        headers.remove(removed.text("Header"));
    }
    if let Some(cors) = policy.get("CorsConfig") {
        let origin_has_own = headers
            .keys()
            .any(|name| name.as_str().starts_with("access-control-"));
        if cors.flag("OriginOverride") || !origin_has_own {
            for (name, value) in cors_headers(cors, viewer)
                .into_iter()
                .filter(|(_, value)| !value.is_empty())
            {
                headers::set(headers, name, &value);
            }
        }
    }
    let security = policy
        .all("SecurityHeadersConfig/*")
        .into_iter()
        .filter_map(|setting| Some((setting, security_header(setting)?)));
    let custom = policy
        .items("CustomHeadersConfig")
        .iter()
        .map(|header| (header, (header.text("Header"), header.text("Value").into())));
    for (setting, (name, value)) in security.chain(custom) {
        if setting.flag("Override") || !headers.contains_key(name) {
            headers::set(headers, name, &value);
        }
    }
    let is_sampled = policy
        .text("ServerTimingHeadersConfig/SamplingRate")
        .parse()
        .is_ok_and(|rate: f64| fastrand::f64() * 100.0 < rate);
    if policy.flag("ServerTimingHeadersConfig/Enabled")
        && (is_sampled || viewer.header("pragma") == Some("server-timing"))
    {
        let _ = headers::append(
            headers,
            "server-timing",
            if label == "Hit" {
                "cdn-cache-hit"
            } else {
                "cdn-cache-miss"
            },
        );
    }
}

fn cors_headers(cors: &Xml, viewer: &Request) -> Vec<(&'static str, String)> {
    let allowed = cors.item_texts("AccessControlAllowOrigins");
    let is_allowed = |origin: &&str| {
        let host = origin.split_once("://").map_or(*origin, |(_, host)| host);
        allowed
            .iter()
            .any(|pattern| matches(pattern, origin) || matches(pattern, host))
    };
    let Some(origin) = viewer.header("origin").filter(is_allowed) else {
        return Vec::new();
    };
    let joined = |list| cors.item_texts(list).join(",");
    let is_open = allowed.contains(&"*") && !cors.flag("AccessControlAllowCredentials");
    let mut headers = vec![
        (
            "access-control-allow-origin",
            if is_open { "*" } else { origin }.into(),
        ),
        (
            "access-control-expose-headers",
            joined("AccessControlExposeHeaders"),
        ),
    ];
    if cors.flag("AccessControlAllowCredentials") {
        headers.push(("access-control-allow-credentials", "true".into()));
    }
    if viewer.method == Method::OPTIONS {
        let methods = joined("AccessControlAllowMethods")
            .replace("ALL", "GET,HEAD,PUT,POST,PATCH,DELETE,OPTIONS");
        headers.push(("access-control-allow-methods", methods));
        headers.push((
            "access-control-allow-headers",
            joined("AccessControlAllowHeaders"),
        ));
        headers.push((
            "access-control-max-age",
            cors.text("AccessControlMaxAgeSec").into(),
        ));
    }
    headers
}

fn security_header(setting: &Xml) -> Option<(&'static str, String)> {
    let when = |flag: &str, text: &'static str| if setting.flag(flag) { text } else { "" };
    Some(match setting.name.as_str() {
        "XSSProtection" if !setting.flag("Protection") => ("x-xss-protection", "0".into()),
        "XSSProtection" => match setting.text("ReportUri") {
            "" => (
                "x-xss-protection",
                format!("1{}", when("ModeBlock", "; mode=block")),
            ),
            uri => ("x-xss-protection", format!("1; report={uri}")),
        },
        "FrameOptions" => ("x-frame-options", setting.text("FrameOption").into()),
        "ReferrerPolicy" => ("referrer-policy", setting.text("ReferrerPolicy").into()),
        "ContentSecurityPolicy" => (
            "content-security-policy",
            setting.text("ContentSecurityPolicy").into(),
        ),
        "ContentTypeOptions" => ("x-content-type-options", "nosniff".into()),
        "StrictTransportSecurity" => {
            let (subdomains, preload) = (
                when("IncludeSubdomains", "; includeSubDomains"),
                when("Preload", "; preload"),
            );
            (
                "strict-transport-security",
                format!(
                    "max-age={}{subdomains}{preload}",
                    setting.text("AccessControlMaxAgeSec")
                ),
            )
        }
        _ => return None,
    })
}
