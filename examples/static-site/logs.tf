# Access logs, kept for a month.

resource "aws_cloudwatch_log_group" "access" {
  name              = "/aws/vendedlogs/${local.label}"
  retention_in_days = 30
}

resource "aws_cloudwatch_log_delivery_source" "access" {
  name         = local.label
  log_type     = "ACCESS_LOGS"
  resource_arn = aws_cloudfront_distribution.site.arn
}

resource "aws_cloudwatch_log_delivery_destination" "access" {
  name          = local.label
  output_format = "json"

  delivery_destination_configuration {
    destination_resource_arn = aws_cloudwatch_log_group.access.arn
  }
}

resource "aws_cloudwatch_log_delivery" "access" {
  delivery_source_name     = aws_cloudwatch_log_delivery_source.access.name
  delivery_destination_arn = aws_cloudwatch_log_delivery_destination.access.arn
}
