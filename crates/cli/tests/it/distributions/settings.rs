//! What reaches AWS, and what stays there.

use awsedge_rig::{Cloud, Stack};

use super::{CACHE_POLICY, held, site_and, site_id};
use crate::configs::{NO_CACHING, SITE, site, site_with};

fn behavior(path: &str, forwarded: &str, ttls: &str) -> String {
    format!(
        r#"
  ordered_cache_behavior {{
    path_pattern           = "{path}"
    target_origin_id       = "app"
    viewer_protocol_policy = "https-only"
    allowed_methods        = ["GET", "HEAD"]
    cached_methods         = ["GET", "HEAD"]
    {ttls}
    forwarded_values {{
      query_string = false
      {forwarded}
      cookies {{ forward = "none" }}
    }}
  }}
"#
    )
}

/// Each behavior's path, forwarded headers and default TTL.
#[expect(deprecated, reason = "these are the older cache settings")]
fn behaviors(stack: &Stack) -> Vec<String> {
    let all = held(stack, SITE).cache_behaviors.unwrap();
    let describe = |each: &aws_sdk_cloudfront::types::CacheBehavior| {
        let headers = each.forwarded_values().unwrap().headers().unwrap().items();
        let ttl = each.default_ttl.unwrap();
        format!("{} {headers:?} {ttl}", each.path_pattern)
    };
    all.items().iter().map(describe).collect()
}

/// Forwarding Authorization by accident changes who may see what.
#[test]
fn a_behavior_put_first_inherits_nothing_and_a_removed_setting_goes() {
    let stack = Cloud::start().stack();
    let ttls = "default_ttl = 60\n max_ttl = 90";
    let api = behavior("/api/*", r#"headers = ["Authorization"]"#, ttls);
    stack.apply(&site_and(&api));
    stack.apply(&site_and(&(behavior("/img/*", "", "") + &api)));
    assert_eq!(
        behaviors(&stack),
        ["/img/* [] 0", r#"/api/* ["Authorization"] 60"#]
    );

    stack.apply(&site_and(&behavior("/api/*", "", "default_ttl = 60")));
    assert_eq!(behaviors(&stack), ["/api/* [] 60"]);
    stack.assert_settled();
}

#[test]
fn what_aws_drops_or_rewrites_is_no_endless_diff() {
    let with = |anchor: &str, added: &str| site("").replace(anchor, &format!("{added}\n{anchor}"));
    let bucket = "origin {\n origin_id = \"s3\"\n domain_name = \"app.s3.amazonaws.com\"\n \
                  s3_origin_config { origin_access_identity = \"\" }\n}";
    let configs = [
        with(
            "cloudfront_default_certificate",
            "minimum_protocol_version = \"TLSv1.2_2021\"\n ssl_support_method = \"sni-only\"",
        ),
        with(
            "cloudfront_default_certificate",
            "acm_certificate_arn = \"arn:aws:acm:us-east-1:123456789012:certificate/a\"\n \
             ssl_support_method = \"sni-only\"",
        ),
        with(
            "custom_origin_config",
            "origin_shield {\n enabled = false\n origin_shield_region = \"us-east-1\"\n}",
        ),
        site_with(&format!("{CACHE_POLICY}\n default_ttl = 60"), ""),
        site_and(bucket),
        site_and("logging_config { prefix = \"logs/\" }"),
        site_with(
            &NO_CACHING.replace(
                "{ forward = \"none\" }",
                "{\n forward = \"all\"\n whitelisted_names = [\"a\"]\n}",
            ),
            "",
        ),
    ];
    let renamed = |(index, config): (usize, &String)| {
        config.replace("\"site\"", &format!("\"site_{index}\""))
    };
    let all: String = configs.iter().enumerate().map(renamed).collect();
    let stack = Cloud::start().stack();
    stack.apply(&all);
    stack.assert_settled();
    stack.apply(&all.replace("enabled = true", "enabled = true\n comment = \"again\""));
    stack.assert_settled();
}

#[test]
fn updates_and_disabling_keep_what_the_schema_and_the_sdk_do_not_know() {
    let cloud = Cloud::start();
    let stack = cloud.stack();
    let api = behavior("/api/*", "", "");
    stack.apply(&site_and(&api));
    let path = format!("/2020-05-31/distribution/{}/config", site_id(&stack));
    let read = || cloud.call("cloudfront", "GET", &path, "").ok();

    let mutual_tls = "<OriginMtlsConfig><ClientCertificateArn>arn:aws:acm:us-east-1:123456789012:certificate/c</ClientCertificateArn></OriginMtlsConfig>";
    let added = [
        ("</DistributionConfig>", "<Later><On>a &amp; é</On></Later>"),
        ("</CacheBehavior>", "<LaterForApi>1</LaterForApi>"),
        ("</CustomOriginConfig>", mutual_tls),
    ];
    let before = read();
    let edited = (added.iter()).fold(before.body.clone(), |xml, (end, element)| {
        xml.replace(end, &format!("{element}{end}"))
    });
    let signed = "AWS4-HMAC-SHA256 Credential=test/20260101/us-east-1/cloudfront/aws4_request, \
                  SignedHeaders=host, Signature=0";
    let headers = [
        ("Authorization", signed),
        ("If-Match", before.header("etag")),
    ];
    cloud.request("PUT", &path, &headers, &edited).ok();

    let assert_kept = || {
        let xml = read().body;
        for (_, element) in added {
            assert_eq!(xml.matches(element).count(), 1, "{element} in {xml}");
        }
        assert!(xml.find("/api/*") < xml.find("<LaterForApi>"), "{xml}");
    };
    let first = behavior("/img/*", "", "");
    stack.apply(&site_and(&format!("{first}{api}retain_on_delete = true")));
    assert_kept();
    stack.destroy();
    assert_kept();
    assert!(
        read()
            .body
            .contains("<Enabled>false</Enabled><ViewerCertificate>")
    );
}

#[test]
fn a_value_known_only_at_apply_is_sent() {
    let stack = Cloud::start().stack();
    let config = |path: &str| {
        let source = format!("resource \"terraform_data\" \"late\" {{ input = \"{path}\" }}\n");
        let header = "custom_header {\n name = \"x-late\"\n value = terraform_data.late.output\n}";
        let site = site_and(&behavior("${terraform_data.late.output}", "", ""));
        source
            + &site.replace(
                "custom_origin_config",
                &format!("{header}\ncustom_origin_config"),
            )
    };
    stack.apply(&config("/one"));
    stack.apply(&config("/two"));
    assert_eq!(behaviors(&stack), ["/two [] 0"]);
    let origin = held(&stack, SITE).origins.unwrap().items.remove(0);
    assert_eq!(
        origin.custom_headers.unwrap().items()[0].header_value,
        "/two"
    );
    stack.assert_settled();
}
