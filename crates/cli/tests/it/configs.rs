//! The pieces of configuration that scenarios are made of. They join with `+`:
//! `role() + &function("fn", "v1.zip", "") + &alias() + &warm("")`.

use rcgen::{CertificateParams, CertifiedIssuer, DnType, KeyPair};

pub const SITE: &str = "aws_cloudfront_distribution.site";
pub const DOMAIN: &str = "aws_cloudfront_distribution.site.domain_name";
pub const FUNCTION: &str = "aws_lambda_function.fn";
pub const ALIAS: &str = "aws_lambda_alias.live";
pub const WARM: &str = "aws_lambda_provisioned_concurrency_config.warm";
pub const HEADERS: &str = "aws_cloudfront_function.headers";

pub const NO_CACHING: &str = r#"
    forwarded_values {
      query_string = false
      cookies { forward = "none" }
    }
    min_ttl     = 0
    default_ttl = 0
    max_ttl     = 0
"#;

pub const EDGE_ASSOCIATION: &str = r#"
    lambda_function_association {
      event_type = "origin-response"
      lambda_arn = aws_lambda_function.fn.qualified_arn
    }
"#;

pub const HEADERS_ASSOCIATION: &str = r#"
    function_association {
      event_type   = "viewer-response"
      function_arn = aws_cloudfront_function.headers.arn
    }
"#;

/// `aws_iam_role.fn`, which Lambda and Lambda@Edge may assume.
pub fn role() -> String {
    r#"
resource "aws_iam_role" "fn" {
  name = "fn"
  assume_role_policy = jsonencode({
    Version = "2012-10-17"
    Statement = [{
      Effect    = "Allow"
      Action    = "sts:AssumeRole"
      Principal = { Service = ["edgelambda.amazonaws.com", "lambda.amazonaws.com"] }
    }]
  })
}
"#
    .to_owned()
}

/// [`FUNCTION`], published, with `extra` among its arguments.
pub fn function(name: &str, zip: &str, extra: &str) -> String {
    format!(
        r#"
resource "aws_lambda_function" "fn" {{
  function_name = "{name}"
  role          = aws_iam_role.fn.arn
  runtime       = "nodejs20.x"
  handler       = "index.handler"
  filename      = "{zip}"
  publish       = true
  {extra}
}}
"#
    )
}

/// [`ALIAS`], at the function's newest version.
pub fn alias() -> String {
    r#"
resource "aws_lambda_alias" "live" {
  name             = "live"
  function_name    = aws_lambda_function.fn.function_name
  function_version = aws_lambda_function.fn.version
}
"#
    .to_owned()
}

/// [`WARM`], on the alias.
pub fn warm(extra: &str) -> String {
    format!(
        r#"
resource "aws_lambda_provisioned_concurrency_config" "warm" {{
  function_name                     = aws_lambda_function.fn.function_name
  qualifier                         = aws_lambda_alias.live.name
  provisioned_concurrent_executions = 2
  {extra}
}}
"#
    )
}

/// A CloudFront Function's code that sets `x-mark` on the response.
pub fn headers_code(mark: &str) -> String {
    format!(
        "function handler(e) {{ e.response.headers['x-mark'] = {{ value: '{mark}' }}; return e.response; }}"
    )
}

/// [`HEADERS`], which runs [`headers_code`].
pub fn headers_function(mark: &str, extra: &str) -> String {
    let code = headers_code(mark);
    format!(
        r#"
resource "aws_cloudfront_function" "headers" {{
  name    = "headers"
  runtime = "cloudfront-js-1.0"
  code    = "{code}"
  {extra}
}}
"#
    )
}

/// [`SITE`], which caches nothing, with `behavior` added to its default behavior.
pub fn site(behavior: &str) -> String {
    site_with(&format!("{NO_CACHING}{behavior}"), "")
}

/// [`SITE`], where `behavior` also says how to cache, with `extra` among its arguments.
pub fn site_with(behavior: &str, extra: &str) -> String {
    format!(
        r#"
resource "aws_cloudfront_distribution" "site" {{
  enabled = true
  origin {{
    origin_id   = "app"
    domain_name = "app.example.com"
    custom_origin_config {{
      http_port              = 80
      https_port             = 443
      origin_protocol_policy = "https-only"
      origin_ssl_protocols   = ["TLSv1.2"]
    }}
  }}
  default_cache_behavior {{
    target_origin_id       = "app"
    viewer_protocol_policy = "redirect-to-https"
    allowed_methods        = ["GET", "HEAD"]
    cached_methods         = ["GET", "HEAD"]
    {behavior}
  }}
  restrictions {{
    geo_restriction {{ restriction_type = "none" }}
  }}
  viewer_certificate {{
    cloudfront_default_certificate = true
  }}
  {extra}
}}
"#
    )
}

/// A role, a Lambda@Edge function, and a site that runs it on each origin response.
pub fn edge_site(name: &str, zip: &str, extra: &str) -> String {
    role() + &function(name, zip, extra) + &site(EDGE_ASSOCIATION)
}

/// A new key, its certificate and the issuer's, as PEM.
pub fn pem_certificate(names: &[&str]) -> [String; 3] {
    let new_key = || KeyPair::generate().unwrap();
    let root = CertifiedIssuer::self_signed(CertificateParams::default(), new_key()).unwrap();
    let mut leaf =
        CertificateParams::new(Vec::from_iter(names.iter().map(|it| it.to_string()))).unwrap();
    leaf.distinguished_name.push(DnType::CommonName, names[0]);
    // The default is past the range of Go's times.
    leaf.not_after = rcgen::date_time_ymd(2200, 1, 1);
    let key = new_key();
    let leaf = leaf.signed_by(&key, &root).unwrap();
    [key.serialize_pem(), leaf.pem(), root.pem()].map(|it| it.replace("\r\n", "\n"))
}
