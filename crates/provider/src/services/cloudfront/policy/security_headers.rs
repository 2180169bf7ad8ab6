//! The security headers of a response headers policy.

use aws_sdk_cloudfront::types as aws;

use crate::services::prelude::*;

#[derive(Block, Wire, Default, Clone, Debug, PartialEq)]
#[wire(aws::ResponseHeadersPolicySecurityHeadersConfig)]
pub struct SecurityHeaders {
    /// `Content-Security-Policy`.
    #[tf(block)]
    content_security_policy: Option<ContentSecurity>,
    /// `X-Content-Type-Options: nosniff`.
    #[tf(block)]
    content_type_options: Option<ContentTypeOptions>,
    /// `X-Frame-Options`.
    #[tf(block)]
    frame_options: Option<FrameOptions>,
    /// `Referrer-Policy`.
    #[tf(block)]
    referrer_policy: Option<Referrer>,
    /// `Strict-Transport-Security`.
    #[tf(block)]
    strict_transport_security: Option<StrictTransport>,
    /// `X-XSS-Protection`.
    #[tf(block)]
    xss_protection: Option<XssProtection>,
}

/// CloudFront may answer with an empty element for a header that is not set. The SDK fills in its
/// required members, after which it looks like one that is set, and sending it back would set it.
pub fn prune(headers: &mut aws::ResponseHeadersPolicySecurityHeadersConfig, reply: &str) {
    let Ok(document) = roxmltree::Document::parse(reply) else {
        return;
    };
    let section = document
        .descendants()
        .find(|node| node.tag_name().name() == "SecurityHeadersConfig");
    let elements = section.iter().flat_map(roxmltree::Node::children);
    for empty in elements.filter(|element| element.first_element_child().is_none()) {
        match empty.tag_name().name() {
            "ContentSecurityPolicy" => headers.content_security_policy = None,
            "ContentTypeOptions" => headers.content_type_options = None,
            "FrameOptions" => headers.frame_options = None,
            "ReferrerPolicy" => headers.referrer_policy = None,
            "StrictTransportSecurity" => headers.strict_transport_security = None,
            "XSSProtection" => headers.xss_protection = None,
            _ => {}
        }
    }
}

#[derive(Block, Wire, Default, Clone, Debug, PartialEq)]
#[wire(aws::ResponseHeadersPolicyContentSecurityPolicy)]
struct ContentSecurity {
    /// The header's value.
    #[tf(required)]
    content_security_policy: String,
    /// Whether to replace the origin's own header.
    #[tf(required)]
    r#override: bool,
}

#[derive(Block, Wire, Default, Clone, Debug, PartialEq)]
#[wire(aws::ResponseHeadersPolicyContentTypeOptions)]
struct ContentTypeOptions {
    /// Whether to replace the origin's own header.
    #[tf(required)]
    r#override: bool,
}

#[derive(Block, Wire, Default, Clone, Debug, PartialEq)]
#[wire(aws::ResponseHeadersPolicyFrameOptions)]
struct FrameOptions {
    /// The header's value.
    #[tf(required, check = known(aws::FrameOptionsList::values()))]
    frame_option: String,
    /// Whether to replace the origin's own header.
    #[tf(required)]
    r#override: bool,
}

#[derive(Block, Wire, Default, Clone, Debug, PartialEq)]
#[wire(aws::ResponseHeadersPolicyReferrerPolicy)]
struct Referrer {
    /// The header's value.
    #[tf(required, check = known(aws::ReferrerPolicyList::values()))]
    referrer_policy: String,
    /// Whether to replace the origin's own header.
    #[tf(required)]
    r#override: bool,
}

#[derive(Block, Wire, Default, Clone, Debug, PartialEq)]
#[wire(aws::ResponseHeadersPolicyStrictTransportSecurity)]
struct StrictTransport {
    /// Seconds for which browsers keep to HTTPS.
    #[tf(required)]
    access_control_max_age_sec: i32,
    /// Whether that covers subdomains.
    #[tf(optional)]
    include_subdomains: bool,
    /// Whether to ask for a place on browsers' preload lists.
    #[tf(optional)]
    preload: bool,
    /// Whether to replace the origin's own header.
    #[tf(required)]
    r#override: bool,
}

#[derive(Block, Wire, Default, Clone, Debug, PartialEq)]
#[wire(aws::ResponseHeadersPolicyXssProtection)]
struct XssProtection {
    /// Whether to turn the browser's filter on.
    #[tf(required)]
    protection: bool,
    /// Whether the browser blocks the page, rather than cleaning it.
    #[tf(optional)]
    mode_block: bool,
    /// Where the browser reports to. Not with `mode_block`.
    #[tf(optional)]
    report_uri: Option<String>,
    /// Whether to replace the origin's own header.
    #[tf(required)]
    r#override: bool,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_empty_element_is_no_header_and_a_false_one_is() {
        let both = SecurityHeaders {
            content_type_options: Some(ContentTypeOptions::default()),
            xss_protection: Some(XssProtection::default()),
            ..SecurityHeaders::default()
        };
        let mut headers = both.to_aws().unwrap().unwrap();
        let reply = r#"<P xmlns="urn:x"><SecurityHeadersConfig><XSSProtection/>
            <ContentTypeOptions><Override>false</Override></ContentTypeOptions></SecurityHeadersConfig></P>"#;
        prune(&mut headers, reply);
        assert_eq!(
            SecurityHeaders::from_aws(Some(&headers)),
            SecurityHeaders {
                xss_protection: None,
                ..both
            }
        );
    }
}
