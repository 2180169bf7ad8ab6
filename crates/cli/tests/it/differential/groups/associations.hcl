# What a distribution can name. The parts stay in every stage, and have their own groups.

#! bucket authorities
#! no-import aws_s3_object -- its own group imports it
#! no-import aws_lambda_function -- its own group imports it
#! no-import aws_cloudfront_connection_function -- its own group imports it
#! no-import aws_cloudfront_trust_store -- its own group imports it
#! unread aws_cloudfront_distribution wait_for_deployment retain_on_delete
#! unread aws_cloudfront_distribution_tenant wait_for_deployment
#! unread aws_cloudfront_connection_group wait_for_deployment
#! no-removal aws_cloudfront_multitenant_distribution -- it leaves removed blocks in AWS
#! unset aws_cloudfront_multitenant_distribution active_trusted_key_groups -- AWS computes it, and takes no such argument
#! unset aws_cloudfront_multitenant_distribution cache_behavior.trusted_key_groups default_cache_behavior.trusted_key_groups -- the official provider's apply then ends in an inconsistent result
#! unset aws_cloudfront_distribution_tenant managed_certificate_request -- the same
#! differs official takes over full: update aws_cloudfront_multitenant_distribution -- it plans its defaults over a VPC origin's configured timeouts
#! differs .status: "DEPLOYED" -> "UNASSOCIATED" -- gaining a distribution is no drift in a function
#! differs response_completion_timeout: null -> 0 -- both mean no limit
#! differs ConnectionFunctionConfig.KeyValueStoreAssociations: {"Quantity":"0"} -> null -- we leave out an empty list
#! unset aws_cloudfront_function wait_for_deployment -- the official provider lacks it

locals {
  caching_disabled = "4135ea2d-6df8-44a3-9df3-4b5a84be39ad"
  all_viewer       = "216adef6-5c7f-47e4-b989-5492eafa07d3"
  security_headers = "67f7725c-6f97-4210-82d7-5512b31e9d03"
  every_method     = ["DELETE", "GET", "HEAD", "OPTIONS", "PATCH", "POST", "PUT"]

  key         = "-----BEGIN PUBLIC KEY-----\nMIIBIjANBgkqhkiG9w0BAQEFAAOCAQ8AMIIBCgKCAQEArJv52znB1R18VnrEO43i\nfo9kKeli3pY4EQTjMv7rSNvojrVpve3gb07co6oMK17hVdEbxvgauyko9lVmZLQP\nTU1/RjCFg7H9QbNmzp0ww80cVteI6kLtuS7Rm6A8ahJJmohd4qrPqQy9xwiP5Krv\nxf0V84G6vS36bWGEaGejjhGwsnwfIhPGUDuzJPvnXWGPJVI0hhnEP1ZC8WWqAIhv\nVQ5SLxaAj1gpKQ4Asd+ogzsxt+mZqcGOeBWqfpyStJkWa1FPDWUbapIkTBfwy2lT\nDPPHCKrd+CvLUxzJIgTgq3nhjlYEEhhBB1neErxKTMkDmhJ4UbOkMBEjSFMeR1ad\nBQIDAQAB\n-----END PUBLIC KEY-----\n"
  certificate = "-----BEGIN CERTIFICATE-----\nMIIBeDCCAR+gAwIBAgIUG/oLSXVz0wyeirndorjHrpfiGAIwCgYIKoZIzj0EAwIw\nEjEQMA4GA1UEAwwHZXhhbXBsZTAeFw0yNjEyMjUwNjMwNDZaFw0zNjEyMjIwNjMw\nNDZaMBIxEDAOBgNVBAMMB2V4YW1wbGUwWTATBgcqhkjOPQIBBggqhkjOPQMBBwNC\nAASuyP05PHeB3C1WXLOXMFEvOBEpyuVAsDVMJeF36vcPtDo6DENUGku9Gf+CXiHD\nskMPt7WlZRuLYyNTb1K7gwh8o1MwUTAdBgNVHQ4EFgQUd7xgddKJAiPBhWyrdr+u\njsMqoqgwHwYDVR0jBBgwFoAUd7xgddKJAiPBhWyrdr+ujsMqoqgwDwYDVR0TAQH/\nBAUwAwEB/zAKBggqhkjOPQQDAgNHADBEAiAdy1a5LkM6QfoY236GTZezPbIRrykI\nEYO4f3QqdPLbhQIgbA7E4vvHPbxQF6l/nk8CaPu3AAlJT/50RGuCjz5+O3s=\n-----END CERTIFICATE-----\n"
}

resource "aws_iam_role" "edge" {
  name = "edge"
  assume_role_policy = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", Action = "sts:AssumeRole", Principal = { Service = ["edgelambda.amazonaws.com", "lambda.amazonaws.com"] } }]
  })
}

resource "aws_lambda_function" "edge" {
  function_name = "edge"
  role          = aws_iam_role.edge.arn
  runtime       = "nodejs22.x"
  handler       = "index.handler"
  filename      = "v1.zip"
  publish       = true
}

resource "aws_cloudfront_function" "pass" {
  name    = "pass"
  runtime = "cloudfront-js-2.0"
  code    = "function handler(event) { return event.response || event.request; }"
}

resource "aws_cloudfront_connection_function" "gate" {
  name                     = "gate"
  connection_function_code = "function connectionHandler(c) { c.allow(); }"
  publish                  = true

  connection_function_config {
    comment = "gate"
    runtime = "cloudfront-js-2.0"
  }
}

resource "aws_s3_object" "bundle" {
  bucket  = "authorities"
  key     = "bundle.pem"
  content = local.certificate
}

resource "aws_cloudfront_trust_store" "clients" {
  name = "clients"

  ca_certificates_bundle_source {
    ca_certificates_bundle_s3_location {
      bucket = aws_s3_object.bundle.bucket
      key    = aws_s3_object.bundle.key
      region = "us-east-1"
    }
  }
}

resource "aws_cloudfront_public_key" "signer" {
  name        = "signer"
  encoded_key = local.key
}

resource "aws_cloudfront_key_group" "signers" {
  name  = "signers"
  items = [aws_cloudfront_public_key.signer.id]
}

resource "aws_cloudfront_field_level_encryption_config" "forms" {
  content_type_profile_config {
    forward_when_content_type_is_unknown = true

    content_type_profiles {
      items {
        content_type = "application/x-www-form-urlencoded"
        format       = "URLEncoded"
      }
    }
  }
  query_arg_profile_config { forward_when_query_arg_profile_is_unknown = true }
}

resource "aws_cloudfront_realtime_log_config" "log" {
  name          = "log"
  sampling_rate = 1
  fields        = ["timestamp"]

  endpoint {
    stream_type = "Kinesis"

    kinesis_stream_config {
      role_arn   = aws_iam_role.edge.arn
      stream_arn = "arn:aws:kinesis:us-east-1:123456789012:stream/log"
    }
  }
}

resource "aws_cloudfront_origin_access_control" "files" {
  name                              = "files"
  origin_access_control_origin_type = "s3"
  signing_behavior                  = "always"
  signing_protocol                  = "sigv4"
}

resource "aws_cloudfront_origin_access_identity" "older" {
}

resource "aws_cloudfront_vpc_origin" "private" {
  vpc_origin_endpoint_config {
    name                   = "private"
    arn                    = "arn:aws:elasticloadbalancing:us-east-1:123456789012:loadbalancer/app/private/0123456789abcdef"
    http_port              = 80
    https_port             = 443
    origin_protocol_policy = "https-only"

    origin_ssl_protocols {
      items    = ["TLSv1.2"]
      quantity = 1
    }
  }
}

resource "aws_cloudfront_anycast_ip_list" "addresses" {
  name     = "addresses"
  ip_count = 3
}

resource "aws_cloudfront_distribution" "site" {
  enabled            = true
  retain_on_delete   = false # full
  anycast_ip_list_id = aws_cloudfront_anycast_ip_list.addresses.id # full

  origin {
    origin_id                = "files"
    domain_name              = "files.s3.us-east-1.amazonaws.com"
    origin_access_control_id = aws_cloudfront_origin_access_control.files.id # full

    s3_origin_config { # changed
      origin_access_identity = aws_cloudfront_origin_access_identity.older.cloudfront_access_identity_path
    }
  }

  origin { # full changed
    origin_id   = "private"
    domain_name = "private.example.com"

    vpc_origin_config {
      vpc_origin_id            = aws_cloudfront_vpc_origin.private.id
      owner_account_id         = "123456789012" # full
      origin_keepalive_timeout = 10 # full
      origin_read_timeout      = 40 # full
    }
  }

  default_cache_behavior {
    target_origin_id           = "files"
    viewer_protocol_policy     = "https-only"
    allowed_methods            = local.every_method
    cached_methods             = ["GET", "HEAD"]
    cache_policy_id            = local.caching_disabled
    origin_request_policy_id   = local.all_viewer # full
    response_headers_policy_id = local.security_headers # full
    field_level_encryption_id  = aws_cloudfront_field_level_encryption_config.forms.id # full
    realtime_log_config_arn    = aws_cloudfront_realtime_log_config.log.arn # full
    trusted_key_groups         = [aws_cloudfront_key_group.signers.id] # full
    trusted_key_groups         = [] # changed

    lambda_function_association { # full
      event_type   = "origin-request"
      lambda_arn   = aws_lambda_function.edge.qualified_arn
      include_body = true
    }

    grpc_config { # changed
      enabled = true
    }
  }

  ordered_cache_behavior { # full changed
    path_pattern              = "/forms/*"
    target_origin_id          = "private"
    viewer_protocol_policy    = "https-only"
    allowed_methods           = local.every_method
    cached_methods            = ["GET", "HEAD"]
    compress                  = true # full
    smooth_streaming          = true # changed
    min_ttl                   = 1
    default_ttl               = 60 # full
    default_ttl               = 70 # changed
    max_ttl                   = 600
    field_level_encryption_id = aws_cloudfront_field_level_encryption_config.forms.id # full
    realtime_log_config_arn   = aws_cloudfront_realtime_log_config.log.arn # full
    trusted_key_groups        = [aws_cloudfront_key_group.signers.id] # full
    trusted_signers           = ["self"] # changed

    forwarded_values {
      query_string            = true
      query_string_cache_keys = ["page"]
      headers                 = ["Origin"]

      cookies {
        forward           = "whitelist"
        whitelisted_names = ["session"]
      }
    }

    function_association {
      event_type   = "viewer-request"
      function_arn = aws_cloudfront_function.pass.arn
    }

    lambda_function_association {
      event_type   = "origin-request" # full
      event_type   = "origin-response" # changed
      lambda_arn   = aws_lambda_function.edge.qualified_arn
      include_body = true # full
    }
  }

  connection_function_association { # full
    id = aws_cloudfront_connection_function.gate.id
  }

  viewer_mtls_config { # full changed
    mode = "required" # full
    mode = "optional" # changed

    trust_store_config {
      trust_store_id                 = aws_cloudfront_trust_store.clients.id
      advertise_trust_store_ca_names = true # full
      ignore_certificate_expiry      = true # full
    }
  }

  restrictions {
    geo_restriction { restriction_type = "none" }
  }
  viewer_certificate { cloudfront_default_certificate = true }
}

resource "aws_cloudfront_multitenant_distribution" "template" {
  enabled = true
  comment = "template"

  origin {
    id                       = "files"
    domain_name              = "files.s3.us-east-1.amazonaws.com"
    origin_access_control_id = aws_cloudfront_origin_access_control.files.id # full changed
  }

  origin { # full changed
    id          = "private"
    domain_name = "private.example.com"

    vpc_origin_config {
      vpc_origin_id            = aws_cloudfront_vpc_origin.private.id
      origin_keepalive_timeout = 10
      origin_read_timeout      = 40 # full
      origin_read_timeout      = 50 # changed
    }
  }

  default_cache_behavior {
    target_origin_id          = "files"
    viewer_protocol_policy    = "https-only"
    cache_policy_id           = local.caching_disabled
    field_level_encryption_id = aws_cloudfront_field_level_encryption_config.forms.id # full changed
    realtime_log_config_arn   = aws_cloudfront_realtime_log_config.log.arn # full changed

    allowed_methods {
      items          = local.every_method
      cached_methods = ["GET", "HEAD"]
    }

    lambda_function_association { # full changed
      event_type          = "origin-request"
      lambda_function_arn = aws_lambda_function.edge.qualified_arn
      include_body        = true # full
      include_body        = false # changed
    }
  }

  cache_behavior { # full changed
    path_pattern               = "/forms/*"
    target_origin_id           = "private"
    viewer_protocol_policy     = "https-only"
    cache_policy_id            = local.caching_disabled
    compress                   = true
    origin_request_policy_id   = local.all_viewer
    response_headers_policy_id = local.security_headers
    field_level_encryption_id  = aws_cloudfront_field_level_encryption_config.forms.id
    realtime_log_config_arn    = aws_cloudfront_realtime_log_config.log.arn

    allowed_methods {
      items          = local.every_method
      cached_methods = ["GET", "HEAD"]
    }

    function_association {
      event_type   = "viewer-request" # full
      event_type   = "viewer-response" # changed
      function_arn = aws_cloudfront_function.pass.arn
    }

    lambda_function_association {
      event_type          = "origin-request"
      lambda_function_arn = aws_lambda_function.edge.qualified_arn
      include_body        = true
    }
  }

  restrictions {
    geo_restriction { restriction_type = "none" }
  }
  viewer_certificate { cloudfront_default_certificate = true }
  tenant_config {}
}

resource "aws_cloudfront_connection_group" "edge" {
  name                = "edge"
  anycast_ip_list_id  = aws_cloudfront_anycast_ip_list.addresses.id
  wait_for_deployment = true # full
}

resource "aws_cloudfront_distribution_tenant" "shop" { # full changed
  name                = "shop"
  distribution_id     = aws_cloudfront_multitenant_distribution.template.id
  connection_group_id = aws_cloudfront_connection_group.edge.id
  wait_for_deployment = true

  domain {
    domain = "shop.example.org"
  }
}

data "aws_cloudfront_distribution_tenant" "by_name" { # full
  name       = "shop"
  depends_on = [aws_cloudfront_distribution_tenant.shop]
}

data "aws_cloudfront_distribution_tenant" "by_arn" { # full
  arn = aws_cloudfront_distribution_tenant.shop.arn
}

data "aws_cloudfront_origin_request_policy" "managed" {
  name = "Managed-AllViewer"
}
