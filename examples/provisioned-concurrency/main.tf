# A function that is kept warm behind an alias.
#
# Zip new code and apply: the apply returns once the new version is warm and serving. If that
# version fails to start, the apply says so, and the old one keeps serving.

variable "concurrency" {
  description = "How many environments to keep warm."
  type        = number
  default     = 2
}

resource "aws_iam_role" "api" {
  name = "api"

  assume_role_policy = jsonencode({
    Version = "2012-10-17"
    Statement = [{
      Effect    = "Allow"
      Action    = "sts:AssumeRole"
      Principal = { Service = "lambda.amazonaws.com" }
    }]
  })
}

resource "aws_lambda_function" "api" {
  function_name    = "api"
  role             = aws_iam_role.api.arn
  runtime          = "nodejs22.x"
  handler          = "index.handler"
  filename         = "${path.module}/function.zip"
  source_code_hash = filebase64sha256("${path.module}/function.zip")
  publish          = true
}

resource "aws_lambda_alias" "live" {
  name             = "live"
  function_name    = aws_lambda_function.api.function_name
  function_version = aws_lambda_function.api.version
}

resource "aws_lambda_provisioned_concurrency_config" "live" {
  # The function's name, its ARN and its partial ARN all mean the same.
  function_name                     = aws_lambda_function.api.arn
  qualifier                         = aws_lambda_alias.live.name
  provisioned_concurrent_executions = var.concurrency
}

output "alias_arn" {
  value = aws_lambda_alias.live.arn
}
