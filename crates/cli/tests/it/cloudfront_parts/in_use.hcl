# One of each thing that a distribution can hold, all named after a variable.

variable "name" {}

locals {
  each = toset(compact([var.name]))
}

resource "aws_cloudfront_key_value_store" "it" {
  for_each = local.each
  name     = each.key
}

resource "aws_cloudfront_function" "it" {
  for_each                     = local.each
  name                         = each.key
  runtime                      = "cloudfront-js-2.0"
  code                         = "function handler(e) { return e.request; }"
  key_value_store_associations = [aws_cloudfront_key_value_store.it[each.key].arn]
}

resource "aws_cloudfront_cache_policy" "it" {
  for_each = local.each
  name     = each.key
  parameters_in_cache_key_and_forwarded_to_origin {
    cookies_config { cookie_behavior = "none" }
    headers_config { header_behavior = "none" }
    query_strings_config { query_string_behavior = "none" }
  }
}

resource "aws_cloudfront_origin_request_policy" "it" {
  for_each = local.each
  name     = each.key
  cookies_config { cookie_behavior = "none" }
  headers_config { header_behavior = "none" }
  query_strings_config { query_string_behavior = "all" }
}

resource "aws_cloudfront_response_headers_policy" "it" {
  for_each = local.each
  name     = each.key
  security_headers_config {
    content_type_options { override = true }
  }
}

resource "aws_cloudfront_origin_access_control" "it" {
  for_each                          = local.each
  name                              = each.key
  origin_access_control_origin_type = "s3"
  signing_behavior                  = "always"
  signing_protocol                  = "sigv4"
}

resource "aws_cloudfront_origin_access_identity" "it" {
  for_each = local.each
}

resource "aws_cloudfront_public_key" "it" {
  for_each    = local.each
  name        = each.key
  encoded_key = file("key.pem")
}

resource "aws_cloudfront_key_group" "it" {
  for_each = local.each
  name     = each.key
  items    = [aws_cloudfront_public_key.it[each.key].id]
}

resource "aws_cloudfront_field_level_encryption_profile" "it" {
  for_each = local.each
  name     = each.key
  encryption_entities {
    items {
      public_key_id = aws_cloudfront_public_key.it[each.key].id
      provider_id   = "payments"
      field_patterns { items = ["card"] }
    }
  }
}

resource "aws_cloudfront_field_level_encryption_config" "it" {
  for_each = local.each
  content_type_profile_config {
    forward_when_content_type_is_unknown = true
    content_type_profiles {
      items {
        content_type = "application/x-www-form-urlencoded"
        format       = "URLEncoded"
        profile_id   = aws_cloudfront_field_level_encryption_profile.it[each.key].id
      }
    }
  }
  query_arg_profile_config { forward_when_query_arg_profile_is_unknown = true }
}

resource "aws_cloudfront_vpc_origin" "it" {
  for_each = local.each
  tags     = { team = "edge" }
  vpc_origin_endpoint_config {
    name                   = each.key
    arn                    = "arn:aws:elasticloadbalancing:us-east-1:123456789012:loadbalancer/app/${each.key}/0123456789abcdef"
    http_port              = 80
    https_port             = 443
    origin_protocol_policy = "https-only"
    origin_ssl_protocols {
      items    = ["TLSv1.2"]
      quantity = 1
    }
  }
}

resource "aws_cloudfront_anycast_ip_list" "it" {
  for_each = local.each
  name     = each.key
  ip_count = 3
}

resource "aws_cloudfront_connection_function" "it" {
  for_each                 = local.each
  name                     = each.key
  connection_function_code = "function connectionHandler(c) { c.allow(); }"
  publish                  = true
  connection_function_config {
    comment = ""
    runtime = "cloudfront-js-2.0"
  }
}

resource "aws_cloudfront_trust_store" "it" {
  for_each = local.each
  name     = each.key
  ca_certificates_bundle_source {
    ca_certificates_bundle_s3_location {
      bucket = "bundles"
      key    = "authorities.pem"
      region = "us-east-1"
    }
  }
}

resource "aws_cloudfront_distribution" "site" {
  enabled            = true
  anycast_ip_list_id = one(values(aws_cloudfront_anycast_ip_list.it)[*].id)

  origin {
    origin_id                = "files"
    domain_name              = "files.s3.us-east-1.amazonaws.com"
    origin_access_control_id = one(values(aws_cloudfront_origin_access_control.it)[*].id)
  }
  dynamic "origin" {
    for_each = aws_cloudfront_origin_access_identity.it
    content {
      origin_id   = "older"
      domain_name = "older.s3.us-east-1.amazonaws.com"
      s3_origin_config { origin_access_identity = origin.value.cloudfront_access_identity_path }
    }
  }
  dynamic "origin" {
    for_each = aws_cloudfront_vpc_origin.it
    content {
      origin_id   = "private"
      domain_name = "private.example.com"
      vpc_origin_config { vpc_origin_id = origin.value.id }
    }
  }

  default_cache_behavior {
    target_origin_id       = "files"
    viewer_protocol_policy = "https-only"
    allowed_methods        = ["GET", "HEAD"]
    cached_methods         = ["GET", "HEAD"]
    cache_policy_id        = "658327ea-f89d-4fab-a63d-7e88639e58f6"
  }
  dynamic "ordered_cache_behavior" {
    for_each = local.each
    iterator = each
    content {
      path_pattern               = "/held/*"
      target_origin_id           = "files"
      viewer_protocol_policy     = "https-only"
      allowed_methods            = ["GET", "HEAD", "OPTIONS", "PUT", "POST", "PATCH", "DELETE"]
      cached_methods             = ["GET", "HEAD"]
      cache_policy_id            = aws_cloudfront_cache_policy.it[each.key].id
      origin_request_policy_id   = aws_cloudfront_origin_request_policy.it[each.key].id
      response_headers_policy_id = aws_cloudfront_response_headers_policy.it[each.key].id
      field_level_encryption_id  = aws_cloudfront_field_level_encryption_config.it[each.key].id
      trusted_key_groups         = [aws_cloudfront_key_group.it[each.key].id]
      function_association {
        event_type   = "viewer-request"
        function_arn = aws_cloudfront_function.it[each.key].arn
      }
    }
  }

  dynamic "connection_function_association" {
    for_each = aws_cloudfront_connection_function.it
    content { id = connection_function_association.value.id }
  }
  dynamic "viewer_mtls_config" {
    for_each = aws_cloudfront_trust_store.it
    content {
      mode = "optional"
      trust_store_config { trust_store_id = viewer_mtls_config.value.id }
    }
  }

  restrictions {
    geo_restriction { restriction_type = "none" }
  }
  viewer_certificate { cloudfront_default_certificate = true }
}
