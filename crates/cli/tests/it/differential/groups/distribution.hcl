#! unread aws_cloudfront_distribution wait_for_deployment retain_on_delete
#! no-removal aws_cloudfront_multitenant_distribution -- it leaves removed blocks in AWS
#! differs state of full: aws_cloudfront_function.pass.status -- gaining a distribution is no drift in a function
#! differs state of full: aws_cloudfront_distribution.site.custom_error_response[ -- a null that the official provider's apply left stays, where its refresh gives 0, which also reorders the set
#! differs template.origin[1].response_completion_timeout: null -> 0 -- both mean no limit
#! differs s3DeliveryConfiguration.suffixPath -- an update keeps AWS's own folder, as a create does
#! import aws_cloudwatch_log_delivery_source {name}
#! import aws_cloudwatch_log_delivery_destination {name}
#! import aws_cloudwatch_log_delivery_destination_policy {delivery_destination_name}
#! unset data.aws_cloudfront_distribution tags -- a result that the official provider declares optional

locals {
  caching_optimized = "658327ea-f89d-4fab-a63d-7e88639e58f6"
  caching_disabled  = "4135ea2d-6df8-44a3-9df3-4b5a84be39ad"
  all_viewer        = "216adef6-5c7f-47e4-b989-5492eafa07d3"
  security_headers  = "67f7725c-6f97-4210-82d7-5512b31e9d03"
  every_method      = ["DELETE", "GET", "HEAD", "OPTIONS", "PATCH", "POST", "PUT"]
  certificate       = "arn:aws:acm:us-east-1:123456789012:certificate/"
  web_acl           = "arn:aws:wafv2:us-east-1:123456789012:global/webacl/"
}

resource "aws_cloudfront_function" "pass" {
  name    = "pass"
  runtime = "cloudfront-js-2.0"
  code    = "function handler(event) { return event.response || event.request; }"
}

resource "aws_cloudfront_distribution" "site" {
  enabled             = true # min full
  enabled             = false # changed
  wait_for_deployment = false
  comment             = "<a> & \"b\" ]]> 🌍" # full
  comment             = "second" # changed
  aliases             = ["www.example.com", "example.com"] # full
  aliases             = ["shop.example.com"] # changed
  default_root_object = "index.html" # full
  default_root_object = "home.html" # changed
  http_version        = "http2and3" # full
  http_version        = "http1.1" # changed
  is_ipv6_enabled     = true # full
  price_class         = "PriceClass_100" # full
  price_class         = "PriceClass_200" # changed
  web_acl_id          = "${local.web_acl}one/1" # full
  web_acl_id          = "${local.web_acl}two/2" # changed
  tags                = { team = "edge", stage = "one" } # full
  tags                = { team = "web" } # changed

  origin {
    origin_id                   = "app"
    domain_name                 = "app.example.com"
    origin_path                 = "/one" # full
    origin_path                 = "/two" # changed
    connection_attempts         = 2 # full
    connection_attempts         = 1 # changed
    connection_timeout          = 5 # full
    connection_timeout          = 6 # changed
    response_completion_timeout = 90 # full
    response_completion_timeout = 100 # changed

    custom_origin_config {
      http_port                = 80
      https_port               = 443
      origin_protocol_policy   = "https-only"
      origin_ssl_protocols     = ["TLSv1.2"] # min changed
      origin_ssl_protocols     = ["TLSv1.2", "TLSv1.1"] # full
      ip_address_type          = "dualstack" # full
      ip_address_type          = "ipv6" # changed
      origin_keepalive_timeout = 10 # full
      origin_keepalive_timeout = 20 # changed
      origin_read_timeout      = 40 # full
      origin_read_timeout      = 50 # changed
    }

    custom_header { # full changed
      name  = "x-token"
      value = "<one> & 'two'" # full
      value = "three" # changed
    }

    origin_shield { # full changed
      enabled              = true
      origin_shield_region = "us-east-1" # full
      origin_shield_region = "eu-west-1" # changed
    }
  }

  origin { # full changed
    origin_id   = "assets"
    domain_name = "assets.s3.amazonaws.com"
  }

  origin_group { # full changed
    origin_id = "either"

    failover_criteria {
      status_codes = [503, 500] # full
      status_codes = [404] # changed
    }

    member {
      origin_id = "assets"
    }

    member {
      origin_id = "app"
    }
  }

  default_cache_behavior {
    target_origin_id       = "app"
    viewer_protocol_policy = "redirect-to-https"
    allowed_methods        = ["GET", "HEAD"] # min changed
    allowed_methods        = local.every_method # full
    cached_methods         = ["GET", "HEAD"]
    cache_policy_id        = local.caching_optimized # min
    compress               = true # full
    smooth_streaming       = true # changed
    min_ttl                = 1 # full
    min_ttl                = 2 # changed
    default_ttl            = 60 # full
    default_ttl            = 70 # changed
    max_ttl                = 600 # full
    max_ttl                = 700 # changed
    trusted_signers        = ["self"] # full
    trusted_signers        = [] # changed

    forwarded_values { # full changed
      query_string            = true
      query_string_cache_keys = ["page", "lang"] # full
      query_string_cache_keys = ["page"] # changed
      headers                 = ["Origin", "Accept"] # full
      headers                 = ["Host"] # changed

      cookies {
        forward           = "whitelist"
        whitelisted_names = ["session", "cart"] # full
        whitelisted_names = ["theme"] # changed
      }
    }

    function_association { # full changed
      event_type   = "viewer-request" # full
      event_type   = "viewer-response" # changed
      function_arn = aws_cloudfront_function.pass.arn
    }
  }

  ordered_cache_behavior { # full changed
    path_pattern               = "/api/*"
    target_origin_id           = "app"
    viewer_protocol_policy     = "https-only"
    allowed_methods            = local.every_method
    cached_methods             = ["GET", "HEAD", "OPTIONS"]
    cache_policy_id            = local.caching_disabled
    origin_request_policy_id   = local.all_viewer # full
    response_headers_policy_id = local.security_headers # full

    grpc_config {
      enabled = true # full
      enabled = false # changed
    }
  }

  ordered_cache_behavior { # full changed
    path_pattern           = "/assets/*"
    target_origin_id       = "either"
    viewer_protocol_policy = "allow-all"
    allowed_methods        = ["GET", "HEAD"]
    cached_methods         = ["GET", "HEAD"]

    forwarded_values {
      query_string = false

      cookies {
        forward = "none"
      }
    }
  }

  custom_error_response { # full changed
    error_code            = 404
    response_code         = 200 # full
    response_page_path    = "/index.html" # full
    error_caching_min_ttl = 30 # full
  }

  custom_error_response { # full
    error_code = 503
  }

  logging_config { # full changed
    bucket          = "logs.s3.amazonaws.com" # full
    prefix          = "site/" # full
    include_cookies = true
  }

  cache_tag_config { # full changed
    header_name = "x-tags" # full
    header_name = "x-labels" # changed
  }

  restrictions {
    geo_restriction {
      restriction_type = "none" # min
      restriction_type = "whitelist" # full
      restriction_type = "blacklist" # changed
      locations        = [] # min
      locations        = ["US", "DE"] # full
      locations        = ["AQ"] # changed
    }
  }

  viewer_certificate {
    cloudfront_default_certificate = true # min
    acm_certificate_arn            = "${local.certificate}one" # full
    iam_certificate_id             = "ASCAEXAMPLE" # changed
    ssl_support_method             = "sni-only" # full changed
    minimum_protocol_version       = "TLSv1.2_2021" # full
    minimum_protocol_version       = "TLSv1.2_2019" # changed
  }
}

resource "aws_cloudfront_monitoring_subscription" "site" {
  distribution_id = aws_cloudfront_distribution.site.id

  monitoring_subscription {
    realtime_metrics_subscription_config {
      realtime_metrics_subscription_status = "Enabled" # min full
      realtime_metrics_subscription_status = "Disabled" # changed
    }
  }
}

resource "aws_cloudwatch_log_delivery_source" "site" {
  name         = "site"
  log_type     = "ACCESS_LOGS"
  resource_arn = aws_cloudfront_distribution.site.arn
  tags         = { team = "edge", stage = "one" } # full
  tags         = { team = "web" } # changed
}

resource "aws_cloudwatch_log_delivery_destination" "bucket" {
  name                      = "bucket"
  output_format             = "plain"
  delivery_destination_type = "S3" # full changed
  tags                      = { team = "edge", stage = "one" } # full
  tags                      = { team = "web" } # changed

  delivery_destination_configuration {
    destination_resource_arn = "arn:aws:s3:::access-logs"
  }
}

resource "aws_cloudwatch_log_delivery_destination" "group" {
  name = "group"

  delivery_destination_configuration {
    destination_resource_arn = "arn:aws:logs:us-east-1:123456789012:log-group:one" # min full
    destination_resource_arn = "arn:aws:logs:us-east-1:123456789012:log-group:two" # changed
  }
}

resource "aws_cloudwatch_log_delivery_destination_policy" "group" {
  delivery_destination_name = aws_cloudwatch_log_delivery_destination.group.name
  delivery_destination_policy = jsonencode({
    Version = "2012-10-17"
    Statement = [{
      Effect    = "Allow"
      Principal = { AWS = "arn:aws:iam::222222222222:root" } # min full
      Principal = { AWS = "arn:aws:iam::333333333333:root" } # changed
      Action    = "logs:CreateDelivery"
      Resource  = aws_cloudwatch_log_delivery_destination.group.arn
    }]
  })
}

resource "aws_cloudwatch_log_delivery" "bucket" {
  delivery_source_name     = aws_cloudwatch_log_delivery_source.site.name
  delivery_destination_arn = aws_cloudwatch_log_delivery_destination.bucket.arn
  field_delimiter          = "," # full
  field_delimiter          = " " # changed
  record_fields            = ["time", "date", "c-ip"] # full
  record_fields            = ["date", "sc-status"] # changed
  tags                     = { team = "edge", stage = "one" } # full
  tags                     = { team = "web" } # changed

  s3_delivery_configuration { # full changed
    enable_hive_compatible_path = true # full
    enable_hive_compatible_path = false # changed
    suffix_path                 = "{DistributionId}/{yyyy}" # full
    suffix_path                 = "{yyyy}/{MM}" # changed
  }
}

resource "aws_cloudwatch_log_delivery" "group" {
  delivery_source_name     = aws_cloudwatch_log_delivery_source.site.name
  delivery_destination_arn = aws_cloudwatch_log_delivery_destination.group.arn
  # The official provider cannot write two deliveries of one source at once.
  depends_on = [aws_cloudwatch_log_delivery.bucket]
}

data "aws_cloudfront_distribution" "site" { # full
  id         = aws_cloudfront_distribution.site.id
  depends_on = [aws_cloudfront_distribution.site]
}

resource "aws_cloudfront_distribution" "staging" {
  enabled             = true
  staging             = true
  wait_for_deployment = false

  origin {
    origin_id   = "assets"
    domain_name = "assets.s3.amazonaws.com"
  }

  default_cache_behavior {
    target_origin_id       = "assets"
    viewer_protocol_policy = "allow-all"
    allowed_methods        = ["GET", "HEAD"]
    cached_methods         = ["GET", "HEAD"]
    cache_policy_id        = local.caching_optimized
  }

  restrictions {
    geo_restriction {
      restriction_type = "none"
    }
  }

  viewer_certificate {
    cloudfront_default_certificate = true
  }
}

resource "aws_cloudfront_continuous_deployment_policy" "trial" {
  enabled = false # min changed
  enabled = true # full

  staging_distribution_dns_names {
    items    = [aws_cloudfront_distribution.staging.domain_name]
    quantity = 1
  }

  traffic_config { # full changed
    type = "SingleWeight" # full
    type = "SingleHeader" # changed

    single_weight_config { # full
      weight = 0.01

      session_stickiness_config {
        idle_ttl    = 300
        maximum_ttl = 600
      }
    }

    single_header_config { # changed
      header = "aws-cf-cd-trial"
      value  = "yes"
    }
  }
}

resource "aws_cloudfront_distribution" "primary" {
  enabled                         = true
  wait_for_deployment             = false
  continuous_deployment_policy_id = aws_cloudfront_continuous_deployment_policy.trial.id # changed

  origin {
    origin_id   = "assets"
    domain_name = "assets.s3.amazonaws.com"
  }

  default_cache_behavior {
    target_origin_id       = "assets"
    viewer_protocol_policy = "allow-all"
    allowed_methods        = ["GET", "HEAD"]
    cached_methods         = ["GET", "HEAD"]
    cache_policy_id        = local.caching_optimized
  }

  restrictions {
    geo_restriction { restriction_type = "none" }
  }
  viewer_certificate { cloudfront_default_certificate = true }
}

resource "aws_cloudfront_multitenant_distribution" "template" {
  enabled             = true
  comment             = "template" # min full
  comment             = "second" # changed
  default_root_object = "index.html" # full
  default_root_object = "home.html" # changed
  http_version        = "http2and3" # full
  http_version        = "http2" # changed
  web_acl_id          = "${local.web_acl}one/1" # full
  web_acl_id          = "${local.web_acl}two/2" # changed
  tags                = { team = "edge" } # full
  tags                = { team = "web" } # changed

  origin {
    id                          = "app"
    domain_name                 = "app.example.com"
    origin_path                 = "/{{folder}}" # full
    origin_path                 = "/all" # changed
    connection_attempts         = 2 # full
    connection_timeout          = 5 # full
    response_completion_timeout = 90 # full

    custom_origin_config {
      http_port                = 80
      https_port               = 443
      origin_protocol_policy   = "https-only"
      origin_ssl_protocols     = ["TLSv1.2"]
      ip_address_type          = "dualstack" # full
      origin_keepalive_timeout = 10 # full
      origin_read_timeout      = 40 # full
    }

    custom_header { # full changed
      header_name  = "x-token"
      header_value = "one" # full
      header_value = "two" # changed
    }

    origin_shield { # full
      enabled              = true
      origin_shield_region = "us-east-1"
    }
  }

  origin { # full changed
    id          = "assets"
    domain_name = "assets.s3.amazonaws.com"
  }

  origin_group { # full changed
    id = "either"

    failover_criteria {
      status_codes = [503, 500] # full
      status_codes = [404] # changed
    }

    member {
      origin_id = "assets"
    }

    member {
      origin_id = "app"
    }
  }

  default_cache_behavior {
    target_origin_id           = "app"
    viewer_protocol_policy     = "redirect-to-https"
    cache_policy_id            = local.caching_disabled
    origin_request_policy_id   = local.all_viewer # full
    response_headers_policy_id = local.security_headers # full
    compress                   = true # full

    allowed_methods {
      items          = ["GET", "HEAD"] # min changed
      items          = local.every_method # full
      cached_methods = ["GET", "HEAD"]
    }

    function_association { # full
      event_type   = "viewer-request"
      function_arn = aws_cloudfront_function.pass.arn
    }
  }

  cache_behavior { # full changed
    path_pattern           = "/assets/*" # full
    path_pattern           = "/static/*" # changed
    target_origin_id       = "either"
    viewer_protocol_policy = "allow-all"
    cache_policy_id        = local.caching_optimized

    allowed_methods {
      items          = ["GET", "HEAD"]
      cached_methods = ["GET", "HEAD"]
    }
  }

  custom_error_response { # full changed
    error_code            = 404
    response_code         = "200"
    response_page_path    = "/index.html"
    error_caching_min_ttl = 30 # full
  }

  restrictions {
    geo_restriction {
      restriction_type = "none" # min changed
      restriction_type = "whitelist" # full
      items            = ["US", "DE"] # full
    }
  }

  viewer_certificate {
    acm_certificate_arn      = "${local.certificate}one" # min full
    acm_certificate_arn      = "${local.certificate}two" # changed
    ssl_support_method       = "sni-only"
    minimum_protocol_version = "TLSv1.2_2021" # full
  }

  tenant_config {
    parameter_definition {
      name = "folder"

      definition {
        string_schema {
          required      = false
          default_value = "shared" # full
          default_value = "common" # changed
          comment       = "Where its files are" # full
        }
      }
    }
  }
}

resource "aws_cloudfront_connection_group" "edge" {
  name         = "edge"
  ipv6_enabled = true # full
  enabled      = false # changed
  tags         = { team = "edge" } # full
  tags         = { team = "web" } # changed
}

data "aws_cloudfront_connection_group" "edge" { # full
  routing_endpoint = aws_cloudfront_connection_group.edge.routing_endpoint
  depends_on       = [aws_cloudfront_connection_group.edge]
}

resource "aws_cloudfront_distribution_tenant" "shop" {
  name                = "shop"
  distribution_id     = aws_cloudfront_multitenant_distribution.template.id
  connection_group_id = aws_cloudfront_connection_group.edge.id
  enabled             = false # changed
  tags                = { team = "edge" } # full
  tags                = { team = "web" } # changed

  domain {
    domain = "one.example.org"
  }

  domain { # full
    domain = "two.example.org"
  }

  parameter { # full changed
    name  = "folder"
    value = "shop" # full
    value = "store" # changed
  }

  customizations { # full changed
    certificate { # full
      arn = "${local.certificate}shop"
    }

    geo_restriction {
      restriction_type = "blacklist"
      locations        = ["AQ", "BV"] # full
      locations        = ["AQ"] # changed
    }

    web_acl {
      action = "override" # full
      arn    = "${local.web_acl}shop/3" # full
      action = "disable" # changed
    }
  }
}

data "aws_cloudfront_distribution_tenant" "shop" { # full
  domain     = "two.example.org"
  depends_on = [aws_cloudfront_distribution_tenant.shop]
}
