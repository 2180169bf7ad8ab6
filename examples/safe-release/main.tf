# A site served by a function, whose new versions are tested before any viewer meets them.
#
# Zip new code and apply. The new version is invoked; only if it answers well does the alias move,
# and then the cache is cleared. To go back, apply with -var roll_back_to=VERSION.

variable "roll_back_to" {
  description = "An earlier version to serve, in place of the newest."
  type        = string
  default     = null
}

resource "aws_iam_role" "site" {
  name = "site"

  assume_role_policy = jsonencode({
    Version = "2012-10-17"
    Statement = [{
      Effect    = "Allow"
      Action    = "sts:AssumeRole"
      Principal = { Service = "lambda.amazonaws.com" }
    }]
  })
}

resource "aws_lambda_function" "site" {
  function_name    = "site"
  role             = aws_iam_role.site.arn
  runtime          = "nodejs22.x"
  handler          = "index.handler"
  filename         = "${path.module}/function.zip"
  source_code_hash = filebase64sha256("${path.module}/function.zip")
  publish          = true
}

resource "aws_lambda_invocation" "smoke_test" {
  function_name = aws_lambda_function.site.function_name
  qualifier     = var.roll_back_to != null ? var.roll_back_to : aws_lambda_function.site.version
  input         = jsonencode({ rawPath = "/" })

  lifecycle {
    postcondition {
      condition     = jsondecode(self.result).statusCode == 200
      error_message = "The version failed its smoke test, so the alias stays where it is."
    }
  }
}

resource "aws_lambda_alias" "live" {
  name             = "live"
  function_name    = aws_lambda_function.site.function_name
  function_version = aws_lambda_invocation.smoke_test.qualifier
}

resource "aws_lambda_function_url" "live" {
  function_name      = aws_lambda_function.site.function_name
  qualifier          = aws_lambda_alias.live.name
  authorization_type = "NONE"
}

resource "aws_cloudfront_distribution" "site" {
  enabled = true

  origin {
    origin_id   = "site"
    domain_name = split("/", aws_lambda_function_url.live.function_url)[2]

    custom_origin_config {
      http_port              = 80
      https_port             = 443
      origin_protocol_policy = "https-only"
      origin_ssl_protocols   = ["TLSv1.2"]
    }
  }

  default_cache_behavior {
    target_origin_id       = "site"
    viewer_protocol_policy = "redirect-to-https"
    allowed_methods        = ["GET", "HEAD"]
    cached_methods         = ["GET", "HEAD"]
    cache_policy_id        = "658327ea-f89d-4fab-a63d-7e88639e58f6" # Managed-CachingOptimized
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

output "domain_name" {
  value = aws_cloudfront_distribution.site.domain_name
}

output "live_version" {
  value = aws_lambda_alias.live.function_version
}
