# A whole site: a private bucket behind CloudFront, under its own name and certificate.
#
# docs/guides/site.md takes it from the first deploy to the last.

variable "domain" {
  description = "The site's name, and the name of its DNS zone."
  type        = string
  default     = "example.com"
}

variable "other_names" {
  description = "More names within the zone, such as www.example.com."
  type        = list(string)
  default     = []
}

locals {
  names = concat([var.domain], var.other_names)
  label = replace(var.domain, ".", "-")
}

resource "aws_cloudfront_function" "paths" {
  name    = "${local.label}-paths"
  runtime = "cloudfront-js-2.0"
  code    = file("${path.module}/paths.js")
}

resource "aws_cloudfront_origin_access_control" "site" {
  name                              = local.label
  origin_access_control_origin_type = "s3"
  signing_behavior                  = "always"
  signing_protocol                  = "sigv4"
}

resource "aws_cloudfront_distribution" "site" {
  enabled         = true
  is_ipv6_enabled = true
  aliases         = local.names

  origin {
    origin_id                = "bucket"
    domain_name              = aws_s3_bucket.site.bucket_regional_domain_name
    origin_access_control_id = aws_cloudfront_origin_access_control.site.id
  }

  default_cache_behavior {
    target_origin_id       = "bucket"
    viewer_protocol_policy = "redirect-to-https"
    allowed_methods        = ["GET", "HEAD"]
    cached_methods         = ["GET", "HEAD"]
    compress               = true
    cache_policy_id        = "658327ea-f89d-4fab-a63d-7e88639e58f6" # Managed-CachingOptimized

    function_association {
      event_type   = "viewer-request"
      function_arn = aws_cloudfront_function.paths.arn
    }
  }

  custom_error_response {
    error_code         = 404
    response_code      = 404
    response_page_path = "/404.html"
  }

  restrictions {
    geo_restriction {
      restriction_type = "none"
    }
  }

  viewer_certificate {
    acm_certificate_arn      = aws_acm_certificate_validation.site.certificate_arn
    ssl_support_method       = "sni-only"
    minimum_protocol_version = "TLSv1.2_2021"
  }
}

output "domain_name" {
  value = aws_cloudfront_distribution.site.domain_name
}

output "name_servers" {
  description = "Give these to the domain's registrar."
  value       = aws_route53_zone.site.name_servers
}
