# Actions need Terraform 1.14 or later. With an older one, or with OpenTofu, delete this file and run
# `aws cloudfront create-invalidation` after the apply.

action "aws_cloudfront_create_invalidation" "everything" {
  config {
    distribution_id = aws_cloudfront_distribution.site.id
    paths           = ["/*"]
  }
}

resource "terraform_data" "release" {
  input = aws_lambda_alias.live.function_version

  lifecycle {
    action_trigger {
      events  = [after_update]
      actions = [action.aws_cloudfront_create_invalidation.everything]
    }
  }
}
