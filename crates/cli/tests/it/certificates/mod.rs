//! Certificates from ACM, and the distributions that use them.

mod imports;
mod replacements;
mod validations;

use awsedge_rig::Cloud;

use crate::configs::{NO_CACHING, site_with};

const CERTIFICATE: &str = "aws_acm_certificate.site";
const ARN: &str = "aws_acm_certificate.site.arn";
const VALIDATED: &str = "aws_acm_certificate_validation.site.certificate_arn";
const WWW: &str = "www.example.com";
const SHOP: &str = "shop.example.com";
const ZONE: &str = r#"resource "aws_route53_zone" "main" { name = "example.com" }"#;

/// [`CERTIFICATE`], to be validated by DNS.
fn certificate(names: &[&str], extra: &str) -> String {
    format!(
        r#"
resource "aws_acm_certificate" "site" {{
  domain_name               = "{}"
  subject_alternative_names = {:?}
  validation_method         = "DNS"
  {extra}
}}
"#,
        names[0],
        &names[1..]
    )
}

/// Its validation records in [`ZONE`], with `extra` among their arguments.
fn records(extra: &str) -> String {
    format!(
        r#"
resource "aws_route53_record" "proof" {{
  for_each = {{ for option in aws_acm_certificate.site.domain_validation_options : option.domain_name => option }}
  zone_id  = aws_route53_zone.main.zone_id
  name     = each.value.resource_record_name
  type     = each.value.resource_record_type
  records  = [each.value.resource_record_value]
  ttl      = 60
  {extra}
}}
"#
    )
}

const AFTER_RECORDS: &str =
    "validation_record_fqdns = [for record in aws_route53_record.proof : record.fqdn]";

fn validation(extra: &str) -> String {
    format!(
        "resource \"aws_acm_certificate_validation\" \"site\" {{\n certificate_arn = {ARN}\n {extra}\n}}\n"
    )
}

/// A certificate with all that gets it issued.
fn issued(names: &[&str], extra: &str) -> String {
    ZONE.to_owned() + &certificate(names, extra) + &records("") + &validation(AFTER_RECORDS)
}

/// The site, with the certificate that the expression `arn` gives.
fn site(aliases: &[&str], arn: &str) -> String {
    let own = format!("acm_certificate_arn = {arn}\n ssl_support_method = \"sni-only\"");
    site_with(NO_CACHING, &format!("aliases = {aliases:?}"))
        .replace("cloudfront_default_certificate = true", &own)
}

/// The ARNs of the certificates in AWS.
fn held(cloud: &Cloud) -> Vec<String> {
    let arns = cloud.objects().into_keys();
    arns.filter(|arn| arn.contains(":acm:")).collect()
}
