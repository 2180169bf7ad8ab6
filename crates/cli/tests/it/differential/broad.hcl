# The usual types of an edge stack. The stages `v3`, `v4` and `v5` are for those official releases;
# `first` and `second` are for our provider on ministack.

locals {
  logs = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", Action = "logs:PutLogEvents", Resource = "*" }] # v3 v4 v5 first
    Statement = [{ Effect = "Allow", Action = "logs:CreateLogStream", Resource = "*" }] # second
  })
}

resource "aws_iam_role" "fn" {
  name = "fn"
  assume_role_policy = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", Action = "sts:AssumeRole", Principal = { Service = ["edgelambda.amazonaws.com", "lambda.amazonaws.com"] } }]
  })
  tags = { team = "edge" } # v3 v4 v5 first
  tags = { team = "web" } # second
}

resource "aws_iam_role_policy" "logs" {
  name   = "logs"
  role   = aws_iam_role.fn.id
  policy = local.logs
}

resource "aws_iam_policy" "logs" {
  name   = "logs"
  policy = local.logs
}

resource "aws_iam_role_policy_attachment" "logs" {
  role       = aws_iam_role.fn.name
  policy_arn = aws_iam_policy.logs.arn
}

resource "aws_cloudwatch_log_group" "api" {
  name              = "/aws/lambda/api"
  retention_in_days = 14 # v3 v4 v5 first
  retention_in_days = 30 # second
}

resource "aws_lambda_layer_version" "shared" {
  layer_name          = "shared"
  filename            = "v2.zip"
  source_code_hash    = filebase64sha256("v2.zip")
  compatible_runtimes = ["nodejs14.x"]
}

resource "aws_lambda_function" "api" {
  function_name                  = "api"
  role                           = aws_iam_role.fn.arn
  runtime                        = "nodejs14.x" # v3
  runtime                        = "nodejs18.x" # v4 v5 first second
  handler                        = "index.handler"
  filename                       = "v1.zip" # v3 v4 v5 first
  filename                       = "v2.zip" # second
  source_code_hash               = filebase64sha256("v1.zip") # v3 v4 v5 first
  source_code_hash               = filebase64sha256("v2.zip") # second
  publish                        = true
  layers                         = [aws_lambda_layer_version.shared.arn]
  reserved_concurrent_executions = 10 # v3 v4 v5 first
  reserved_concurrent_executions = 20 # second
  tags                           = { team = "edge" } # v3 v4 v5 first
  tags                           = { team = "web" } # second

  environment {
    variables = { STAGE = "one" } # v3 v4 v5 first
    variables = { STAGE = "two" } # second
  }
}

resource "aws_lambda_function" "edge" {
  function_name = "edge"
  role          = aws_iam_role.fn.arn
  runtime       = "nodejs14.x" # v3
  runtime       = "nodejs18.x" # v4 v5 first second
  handler       = "index.handler"
  filename      = "v1.zip" # v3 v4 v5 first
  filename      = "v2.zip" # second
  publish       = true
}

resource "aws_lambda_alias" "live" {
  name             = "live"
  function_name    = aws_lambda_function.api.arn
  function_version = aws_lambda_function.api.version
}

resource "aws_lambda_provisioned_concurrency_config" "live" {
  function_name                     = aws_lambda_function.api.function_name
  qualifier                         = aws_lambda_alias.live.name
  provisioned_concurrent_executions = 2 # v3 v4 v5 first
  provisioned_concurrent_executions = 3 # second
}

resource "aws_lambda_permission" "events" {
  statement_id  = "events"
  function_name = aws_lambda_function.api.function_name
  qualifier     = aws_lambda_alias.live.name
  action        = "lambda:InvokeFunction"
  principal     = "events.amazonaws.com"
  source_arn    = "arn:aws:events:us-east-1:123456789012:rule/hourly"
}

resource "aws_lambda_function_event_invoke_config" "api" {
  function_name          = aws_lambda_function.api.function_name
  maximum_retry_attempts = 1 # v3 v4 v5 first
  maximum_retry_attempts = 0 # second
}

resource "aws_lambda_function_url" "api" { # v4 v5 first second
  function_name      = aws_lambda_function.api.function_name
  authorization_type = "AWS_IAM" # v4 v5 first
  authorization_type = "NONE" # second
}

resource "aws_cloudfront_function" "headers" {
  name    = "headers"
  runtime = "cloudfront-js-1.0"
  code    = "function handler(event) { return event.response; }" # v3 v4 v5 first
  code    = "function handler(e) { return e.response; }" # second
}

resource "aws_cloudfront_cache_policy" "short" {
  name    = "short"
  min_ttl = 1 # v3 v4 v5 first
  min_ttl = 2 # second

  parameters_in_cache_key_and_forwarded_to_origin {
    cookies_config { cookie_behavior = "none" }
    query_strings_config { query_string_behavior = "all" }
    headers_config {
      header_behavior = "whitelist"
      headers { items = ["Origin", "Accept"] }
    }
  }
}

resource "aws_cloudfront_origin_request_policy" "viewer" {
  name = "viewer"
  cookies_config { cookie_behavior = "all" } # v3 v4 v5 first
  cookies_config { cookie_behavior = "none" } # second
  headers_config { header_behavior = "allViewer" }
  query_strings_config { query_string_behavior = "all" }
}

resource "aws_cloudfront_response_headers_policy" "secure" {
  name = "secure"

  security_headers_config {
    content_type_options { override = true } # v3 v4 v5 first
    content_type_options { override = false } # second
  }
}

# ministack has no origin access identities.
resource "aws_cloudfront_origin_access_identity" "assets" { # v3 v4 v5
  comment = "assets"
}

resource "aws_cloudfront_origin_access_control" "assets" { # v4 v5 first second
  name                              = "assets"
  origin_access_control_origin_type = "s3"
  signing_behavior                  = "always" # v4 v5 first
  signing_behavior                  = "never" # second
  signing_protocol                  = "sigv4"
}

resource "aws_cloudfront_key_value_store" "flags" { # v5 first second
  name    = "flags"
  comment = "switches" # second
}

resource "aws_cloudfront_distribution" "site" {
  enabled             = true
  wait_for_deployment = false # v3 v4 v5
  tags                = { team = "edge" } # v3 v4 v5 first
  tags                = { team = "web" } # second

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

  origin {
    origin_id   = "assets"
    domain_name = "assets.s3.amazonaws.com"

    origin_access_control_id = aws_cloudfront_origin_access_control.assets.id # first second

    s3_origin_config { # v3 v4 v5
      origin_access_identity = aws_cloudfront_origin_access_identity.assets.cloudfront_access_identity_path
    }
  }

  default_cache_behavior {
    target_origin_id           = "app"
    viewer_protocol_policy     = "redirect-to-https"
    allowed_methods            = ["GET", "HEAD"]
    cached_methods             = ["GET", "HEAD"]
    cache_policy_id            = aws_cloudfront_cache_policy.short.id
    origin_request_policy_id   = aws_cloudfront_origin_request_policy.viewer.id
    response_headers_policy_id = aws_cloudfront_response_headers_policy.secure.id

    lambda_function_association {
      event_type = "origin-response"
      lambda_arn = aws_lambda_function.edge.qualified_arn
    }
  }

  ordered_cache_behavior {
    path_pattern           = "/assets/*"
    target_origin_id       = "assets"
    viewer_protocol_policy = "https-only"
    allowed_methods        = ["GET", "HEAD"]
    cached_methods         = ["GET", "HEAD"]

    forwarded_values {
      query_string = false
      cookies { forward = "none" }
    }

    function_association {
      event_type   = "viewer-response"
      function_arn = aws_cloudfront_function.headers.arn
    }
  }

  custom_error_response {
    error_code = 404 # v3 v4 v5 first
    error_code = 403 # second
  }

  restrictions {
    geo_restriction { restriction_type = "none" }
  }

  viewer_certificate {
    cloudfront_default_certificate = true
  }
}
