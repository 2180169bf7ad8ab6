#! unread aws_iam_role force_detach_policies

locals {
  trust = { for service in ["lambda", "edgelambda"] : service => jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", Action = "sts:AssumeRole", Principal = { Service = "${service}.amazonaws.com" } }]
  }) }
  allow = { for action in ["GetObject", "PutObject"] : action => jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", Action = "s3:${action}", Resource = "*" }]
  }) }
}

resource "aws_iam_role" "plain" {
  name                  = "plain"
  assume_role_policy    = local.trust.lambda # min full
  assume_role_policy    = local.trust.edgelambda # changed
  description           = "first" # full
  description           = "second" # changed
  max_session_duration  = 7200 # full
  max_session_duration  = 10800 # changed
  force_detach_policies = true # full changed
  permissions_boundary  = "arn:aws:iam::aws:policy/PowerUserAccess" # full
  permissions_boundary  = "arn:aws:iam::aws:policy/ReadOnlyAccess" # changed
  tags                  = { team = "edge", stage = "one" } # full
  tags                  = { team = "web" } # changed
}

# Arguments that force a replacement go on a resource of their own, so that the one above is updated.
resource "aws_iam_role" "placed" { # full changed
  name_prefix         = "placed-"
  path                = "/edge/"
  assume_role_policy  = local.trust.lambda
  managed_policy_arns = ["arn:aws:iam::aws:policy/service-role/AWSLambdaBasicExecutionRole"] # full
  managed_policy_arns = ["arn:aws:iam::aws:policy/ReadOnlyAccess"] # changed

  inline_policy {
    name   = "objects"
    policy = local.allow.GetObject # full
    policy = local.allow.PutObject # changed
  }
}
