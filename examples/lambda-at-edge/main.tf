# A Lambda@Edge function on a distribution's origin responses.
#
# Change `name`, set `enabled = false`, or destroy: each takes one run. AWS keeps the old function's
# replicas for a while, so the run marks it, and `awsedge sweep` or a later apply deletes it.

variable "name" {
  description = "The name of the function and of its role."
  type        = string
  default     = "edge"
}

variable "enabled" {
  description = "Whether the function exists and runs."
  type        = bool
  default     = true
}

variable "origin" {
  description = "The host that CloudFront fetches from."
  type        = string
  default     = "example.com"
}

resource "aws_iam_role" "edge" {
  name = var.name

  assume_role_policy = jsonencode({
    Version = "2012-10-17"
    Statement = [{
      Effect    = "Allow"
      Action    = "sts:AssumeRole"
      Principal = { Service = ["edgelambda.amazonaws.com", "lambda.amazonaws.com"] }
    }]
  })
}

resource "aws_lambda_function" "edge" {
  count = var.enabled ? 1 : 0

  function_name    = var.name
  role             = aws_iam_role.edge.arn
  runtime          = "nodejs22.x"
  handler          = "index.handler"
  filename         = "${path.module}/function.zip"
  source_code_hash = filebase64sha256("${path.module}/function.zip")
  publish          = true
}

resource "aws_cloudfront_distribution" "site" {
  enabled = true

  origin {
    origin_id   = "app"
    domain_name = var.origin

    custom_origin_config {
      http_port              = 80
      https_port             = 443
      origin_protocol_policy = "https-only"
      origin_ssl_protocols   = ["TLSv1.2"]
    }
  }

  default_cache_behavior {
    target_origin_id       = "app"
    viewer_protocol_policy = "redirect-to-https"
    allowed_methods        = ["GET", "HEAD"]
    cached_methods         = ["GET", "HEAD"]
    cache_policy_id        = "4135ea2d-6df8-44a3-9df3-4b5a84be39ad" # Managed-CachingDisabled

    dynamic "lambda_function_association" {
      for_each = aws_lambda_function.edge[*].qualified_arn

      content {
        event_type = "origin-response"
        lambda_arn = lambda_function_association.value
      }
    }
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
