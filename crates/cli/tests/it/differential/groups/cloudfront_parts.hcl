#! bucket bundles
#! import aws_cloudfront_key_value_store {name}
#! import aws_cloudfrontkeyvaluestore_keys_exclusive {key_value_store_arn}
#! unread aws_cloudfrontkeyvaluestore_keys_exclusive max_batch_size
#! unread aws_cloudfront_connection_function publish
#! unread aws_cloudfront_trust_store ca_certificates_bundle_source
#! import aws_s3_object {bucket}/{key}
#! unread aws_s3_object content
#! differs ConnectionFunctionConfig.KeyValueStoreAssociations: {"Quantity":"0"} -> null -- we leave out an empty list

locals {
  first_key   = "-----BEGIN PUBLIC KEY-----\nMIIBIjANBgkqhkiG9w0BAQEFAAOCAQ8AMIIBCgKCAQEArJv52znB1R18VnrEO43i\nfo9kKeli3pY4EQTjMv7rSNvojrVpve3gb07co6oMK17hVdEbxvgauyko9lVmZLQP\nTU1/RjCFg7H9QbNmzp0ww80cVteI6kLtuS7Rm6A8ahJJmohd4qrPqQy9xwiP5Krv\nxf0V84G6vS36bWGEaGejjhGwsnwfIhPGUDuzJPvnXWGPJVI0hhnEP1ZC8WWqAIhv\nVQ5SLxaAj1gpKQ4Asd+ogzsxt+mZqcGOeBWqfpyStJkWa1FPDWUbapIkTBfwy2lT\nDPPHCKrd+CvLUxzJIgTgq3nhjlYEEhhBB1neErxKTMkDmhJ4UbOkMBEjSFMeR1ad\nBQIDAQAB\n-----END PUBLIC KEY-----\n"
  second_key  = "-----BEGIN PUBLIC KEY-----\nMIIBIjANBgkqhkiG9w0BAQEFAAOCAQ8AMIIBCgKCAQEAuC60F3Z1lTJ0svNuj6fZ\nwqDsExaVm3x3e/fOWjE0XjAwMaJzb7JyT8oz7IRRlVh+u2xsADHuGnv4JBF3scq/\naoerYtTBBUWNxHptYrN69ZyYNQZDfsclXCMS4z01Zab10G8t3orWsBMgizEiqmjX\n6bbdmruWI5Mu8jU77V6k9jlcQJcL0jnIpQjFBBWXtFpx/umzFwe0QKZ6RoAQQuk8\ntsAE5/GaXPPEnwDN61cXLhqAlsJv4eA6OAYEDvafp9PF6YbvkjqjSfTz1PlU8nUP\niy+1XTBUZHh5ThszN/2vciGe7VpGVtCXE4+m0dXyG8M8fygoKPIoRT7HOV0SnKVa\nyQIDAQAB\n-----END PUBLIC KEY-----\n"
  certificate = "-----BEGIN CERTIFICATE-----\nMIIBeDCCAR+gAwIBAgIUG/oLSXVz0wyeirndorjHrpfiGAIwCgYIKoZIzj0EAwIw\nEjEQMA4GA1UEAwwHZXhhbXBsZTAeFw0yNjEyMjUwNjMwNDZaFw0zNjEyMjIwNjMw\nNDZaMBIxEDAOBgNVBAMMB2V4YW1wbGUwWTATBgcqhkjOPQIBBggqhkjOPQMBBwNC\nAASuyP05PHeB3C1WXLOXMFEvOBEpyuVAsDVMJeF36vcPtDo6DENUGku9Gf+CXiHD\nskMPt7WlZRuLYyNTb1K7gwh8o1MwUTAdBgNVHQ4EFgQUd7xgddKJAiPBhWyrdr+u\njsMqoqgwHwYDVR0jBBgwFoAUd7xgddKJAiPBhWyrdr+ujsMqoqgwDwYDVR0TAQH/\nBAUwAwEB/zAKBggqhkjOPQQDAgNHADBEAiAdy1a5LkM6QfoY236GTZezPbIRrykI\nEYO4f3QqdPLbhQIgbA7E4vvHPbxQF6l/nk8CaPu3AAlJT/50RGuCjz5+O3s=\n-----END CERTIFICATE-----\n"
}

# The official provider cannot remove a store's comment.
resource "aws_cloudfront_key_value_store" "store" {
  name    = "store"
  comment = "plain" # min
  comment = "<a> & \"b\" ]]> 🚀" # full
  comment = "second" # changed
}

resource "aws_cloudfrontkeyvaluestore_key" "key" {
  key_value_store_arn = aws_cloudfront_key_value_store.store.arn
  key                 = "/a b/<é>,?#%20+"
  value               = "one" # min
  value               = "<a> & \"b\" ]]> 🚀" # full changed
}

resource "aws_cloudfront_key_value_store" "owned" {
  name = "owned"
}

resource "aws_cloudfrontkeyvaluestore_keys_exclusive" "owned" {
  key_value_store_arn = aws_cloudfront_key_value_store.owned.arn
  max_batch_size      = 1 # full
  max_batch_size      = 2 # changed

  resource_key_value_pair { # full changed
    key   = "kept"
    value = "one" # full
    value = "two" # changed
  }
  resource_key_value_pair { # full changed
    key   = "old" # full
    key   = "new" # changed
    value = "🚀"
  }
}

resource "aws_cloudfront_function" "published" {
  name                         = "published"
  runtime                      = "cloudfront-js-1.0" # min
  runtime                      = "cloudfront-js-2.0" # full changed
  code                         = "function handler(e) { return e.request; }" # min full
  code                         = "function handler(e) { return e.request; } // <é> & ]]>\r\n" # changed
  comment                      = "<a> & \"b\" ]]> 🚀" # full
  comment                      = "second" # changed
  key_value_store_associations = [aws_cloudfront_key_value_store.store.arn] # full
  key_value_store_associations = [aws_cloudfront_key_value_store.owned.arn] # changed
}

resource "aws_cloudfront_function" "draft" { # full changed
  name    = "draft"
  runtime = "cloudfront-js-2.0"
  code    = "function handler(e) { return e.request; }"
  publish = false # full
}

resource "aws_cloudfront_connection_function" "gate" {
  name                     = "gate"
  connection_function_code = "function connectionHandler(c) { c.allow(); }" # min full
  connection_function_code = "function connectionHandler(c) { c.deny(); }" # changed
  publish                  = true # full changed
  tags                     = { team = "edge", stage = "one" } # full
  tags                     = { team = "web" } # changed

  connection_function_config {
    comment = "first" # min full
    comment = "second" # changed
    runtime = "cloudfront-js-2.0"

    key_value_store_association { # full
      key_value_store_arn = aws_cloudfront_key_value_store.store.arn
    }
  }
}

resource "aws_cloudfront_cache_policy" "cache" {
  name        = "cache" # min full
  name        = "renamed" # changed
  comment     = "<a> & \"b\" ]]> 🚀" # full
  comment     = "second" # changed
  min_ttl     = 1 # full
  default_ttl = 5 # full
  default_ttl = 0 # changed
  max_ttl     = 10 # full
  max_ttl     = 20 # changed

  parameters_in_cache_key_and_forwarded_to_origin {
    enable_accept_encoding_brotli = true # full
    enable_accept_encoding_gzip   = true # full changed

    cookies_config {
      cookie_behavior = "none" # min
      cookie_behavior = "whitelist" # full
      cookie_behavior = "allExcept" # changed
      cookies { items = ["b", "a"] } # full
      cookies { items = ["c"] } # changed
    }
    headers_config {
      header_behavior = "none" # min changed
      header_behavior = "whitelist" # full
      headers { items = ["Origin", "Accept"] } # full
    }
    query_strings_config {
      query_string_behavior = "none" # min
      query_string_behavior = "whitelist" # full
      query_string_behavior = "all" # changed
      query_strings { items = ["page"] } # full
    }
  }
}

resource "aws_cloudfront_origin_request_policy" "request" {
  name    = "request"
  comment = "first" # full
  comment = "second" # changed

  cookies_config {
    cookie_behavior = "none" # min
    cookie_behavior = "whitelist" # full
    cookie_behavior = "all" # changed
    cookies { items = ["b", "a"] } # full
  }
  headers_config {
    header_behavior = "none" # min
    header_behavior = "allViewerAndWhitelistCloudFront" # full
    header_behavior = "allExcept" # changed
    headers { items = ["CloudFront-Viewer-Country"] } # full
    headers { items = ["Host"] } # changed
  }
  query_strings_config {
    query_string_behavior = "none" # min
    query_string_behavior = "allExcept" # full changed
    query_strings { items = ["a"] } # full
    query_strings { items = ["a", "b"] } # changed
  }
}

resource "aws_cloudfront_response_headers_policy" "response" {
  name    = "response"
  comment = "first" # full
  comment = "second" # changed

  cors_config { # full changed
    access_control_allow_credentials = true # full
    access_control_allow_credentials = false # changed
    access_control_max_age_sec       = 600 # full
    origin_override                  = true

    access_control_allow_headers { items = ["x-a", "x-b"] }
    access_control_allow_methods { items = ["GET", "PUT"] } # full
    access_control_allow_methods { items = ["ALL"] } # changed
    access_control_allow_origins { items = ["https://example.com"] }
    access_control_expose_headers { items = ["etag"] } # full
  }
  custom_headers_config { # min full
    items {
      header   = "x-one"
      value    = "<a> & \"b\" ]]>"
      override = false
    }
    items { # full
      header   = "x-two"
      value    = "2"
      override = true
    }
  }
  remove_headers_config { # full changed
    items { header = "server" }
    items { header = "x-powered-by" } # full
  }
  security_headers_config { # full changed
    content_security_policy { # full
      content_security_policy = "default-src 'self'"
      override                = true
    }
    content_type_options { override = true } # full
    content_type_options { override = false } # changed
    frame_options { # full
      frame_option = "DENY"
      override     = true
    }
    referrer_policy { # full
      referrer_policy = "same-origin"
      override        = false
    }
    strict_transport_security {
      access_control_max_age_sec = 600 # full
      access_control_max_age_sec = 60 # changed
      include_subdomains         = true # full
      preload                    = true # full
      override                   = true
    }
    xss_protection {
      protection = true
      override   = true
      mode_block = true # full
      report_uri = "https://example.com/report" # changed
    }
  }
  server_timing_headers_config { # full changed
    enabled       = true # full
    enabled       = false # changed
    sampling_rate = 10.5 # full
    sampling_rate = 0 # changed
  }
}

resource "aws_cloudfront_origin_access_control" "control" {
  name                              = "control"
  description                       = "first" # full
  description                       = "" # changed
  origin_access_control_origin_type = "s3" # min full
  origin_access_control_origin_type = "lambda" # changed
  signing_behavior                  = "always" # min full
  signing_behavior                  = "no-override" # changed
  signing_protocol                  = "sigv4"
}

resource "aws_cloudfront_origin_access_identity" "identity" {
  comment = "first" # full
  comment = "second" # changed
}

resource "aws_cloudfront_public_key" "named" {
  name        = "named"
  encoded_key = local.first_key
  comment     = "first" # full
  comment     = "second" # changed
}

resource "aws_cloudfront_public_key" "prefixed" {
  name_prefix = "signer-"
  encoded_key = local.second_key
}

resource "aws_cloudfront_key_group" "signers" {
  name    = "signers"
  items   = [aws_cloudfront_public_key.named.id] # min
  items   = [aws_cloudfront_public_key.named.id, aws_cloudfront_public_key.prefixed.id] # full changed
  comment = "first" # full
  comment = "second" # changed
}

resource "aws_cloudfront_field_level_encryption_profile" "profile" {
  name    = "profile"
  comment = "first" # full
  comment = "second" # changed

  encryption_entities {
    items {
      public_key_id = aws_cloudfront_public_key.named.id
      provider_id   = "payments"
      field_patterns { items = ["card"] } # min full
      field_patterns { items = ["card", "birth*"] } # changed
    }
  }
}

resource "aws_cloudfront_field_level_encryption_config" "config" {
  comment = "first" # full
  comment = "second" # changed

  content_type_profile_config {
    forward_when_content_type_is_unknown = true # min full
    forward_when_content_type_is_unknown = false # changed

    content_type_profiles {
      items {
        content_type = "application/x-www-form-urlencoded"
        format       = "URLEncoded"
        profile_id   = aws_cloudfront_field_level_encryption_profile.profile.id # full changed
      }
    }
  }
  query_arg_profile_config {
    forward_when_query_arg_profile_is_unknown = true

    query_arg_profiles { # full changed
      items {
        profile_id = aws_cloudfront_field_level_encryption_profile.profile.id
        query_arg  = "first" # full
        query_arg  = "second" # changed
      }
    }
  }
}

resource "aws_cloudfront_realtime_log_config" "log" {
  name          = "log"
  sampling_rate = 1 # min full
  sampling_rate = 50 # changed
  fields        = ["timestamp"] # min
  fields        = ["timestamp", "c-ip"] # full changed

  endpoint {
    stream_type = "Kinesis"

    kinesis_stream_config {
      role_arn   = "arn:aws:iam::123456789012:role/logs"
      stream_arn = "arn:aws:kinesis:us-east-1:123456789012:stream/first" # min full
      stream_arn = "arn:aws:kinesis:us-east-1:123456789012:stream/second" # changed
    }
  }
}

resource "aws_cloudfront_vpc_origin" "private" {
  tags = { team = "edge", stage = "one" } # full
  tags = { team = "web" } # changed

  vpc_origin_endpoint_config {
    name                   = "private"
    arn                    = "arn:aws:elasticloadbalancing:us-east-1:123456789012:loadbalancer/app/private/0123456789abcdef"
    http_port              = 80 # min full
    http_port              = 8080 # changed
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
  tags     = { team = "edge", stage = "one" } # full
  tags     = { team = "web" } # changed
}

resource "aws_s3_object" "bundle" {
  bucket  = "bundles"
  key     = "authorities.pem"
  content = local.certificate # min full
  content = "${local.certificate}${local.certificate}" # changed
}

resource "aws_cloudfront_trust_store" "clients" {
  name = "clients"
  tags = { team = "edge", stage = "one" } # full
  tags = { team = "web" } # changed

  ca_certificates_bundle_source {
    ca_certificates_bundle_s3_location {
      bucket  = aws_s3_object.bundle.bucket
      key     = aws_s3_object.bundle.key
      region  = "us-east-1"
      version = aws_s3_object.bundle.version_id # full changed
    }
  }
}

data "aws_cloudfront_function" "live" {
  name       = "published"
  stage      = "LIVE"
  depends_on = [aws_cloudfront_function.published]
}

data "aws_cloudfront_cache_policy" "managed" {
  name = "Managed-CachingOptimized"
}

data "aws_cloudfront_origin_request_policy" "by_id" {
  id = aws_cloudfront_origin_request_policy.request.id
}

data "aws_cloudfront_response_headers_policy" "by_name" {
  name       = "response"
  depends_on = [aws_cloudfront_response_headers_policy.response]
}

data "aws_cloudfront_origin_access_control" "control" {
  id = aws_cloudfront_origin_access_control.control.id
}

data "aws_cloudfront_origin_access_identity" "identity" {
  id = aws_cloudfront_origin_access_identity.identity.id
}

data "aws_cloudfront_origin_access_identities" "all" {
  comments   = ["first"] # full changed
  depends_on = [aws_cloudfront_origin_access_identity.identity]
}

data "aws_cloudfront_realtime_log_config" "log" {
  name       = "log"
  depends_on = [aws_cloudfront_realtime_log_config.log]
}

data "aws_cloudfront_log_delivery_canonical_user_id" "writer" {
  region = "cn-north-1" # full
}
