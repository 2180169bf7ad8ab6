# The types that hashicorp/aws lacks.

#! bucket site
#! no-import aws_s3_folder -- an apply takes over its keys
#! no-import aws_cloudfront_invalidation -- it is an event

resource "aws_s3_folder" "site" {
  bucket  = "site"
  source  = "$SITES/one" # min full
  source  = "$SITES/two" # changed
  prefix  = "docs" # full
  prefix  = "/docs/" # changed
  exclude = ["*.txt"] # full
  exclude = ["*.md"] # changed

  rule { # full changed
    glob          = "**/*.css"
    cache_control = "max-age=60" # full
    cache_control = "max-age=120" # changed
    content_type  = "text/css"
  }
}

resource "aws_cloudfront_invalidation" "site" {
  distribution_id = aws_cloudfront_distribution.site.id
  paths           = ["/*"] # min
  paths           = ["/docs/*", "/a b.html"] # full changed
  triggers        = { files = aws_s3_folder.site.content_hash } # full changed
}

resource "aws_cloudfront_distribution" "site" {
  enabled = true

  origin {
    origin_id   = "app"
    domain_name = "app.example.com"
    custom_origin_config {
      http_port              = 80
      https_port             = 443
      origin_protocol_policy = "https-only"
      origin_ssl_protocols   = ["TLSv1.2"]
    }
  }
  default_cache_behavior {
    target_origin_id       = "app"
    viewer_protocol_policy = "allow-all"
    allowed_methods        = ["GET", "HEAD"]
    cached_methods         = ["GET", "HEAD"]
    cache_policy_id        = "658327ea-f89d-4fab-a63d-7e88639e58f6"
  }
  restrictions {
    geo_restriction { restriction_type = "none" }
  }
  viewer_certificate {
    cloudfront_default_certificate = true
  }
}

resource "aws_cloudfront_public_key" "signer" {
  name        = "signer"
  encoded_key = file("$SITES/../../cloudfront_parts/first.pem")
}

resource "aws_cloudfront_key_group" "signers" {
  name  = "signers"
  items = [data.aws_cloudfront_public_key.signer.id]
}

resource "aws_cloudfront_key_value_store" "redirects" {
  name = "redirects"
}

data "aws_cloudfront_public_key" "signer" {
  name = aws_cloudfront_public_key.signer.name
}

data "aws_cloudfront_key_group" "signers" {
  name = aws_cloudfront_key_group.signers.name
}

data "aws_cloudfront_key_value_store" "redirects" {
  name = aws_cloudfront_key_value_store.redirects.name
}
