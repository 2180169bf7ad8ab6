#! bucket assets
#! locked-bucket records
#! import aws_cloudwatch_log_group.away {name}@{region}
#! unread aws_iam_role force_detach_policies
#! unread aws_iam_policy delay_after_policy_creation_in_ms
#! unread aws_s3_object acl checksum_algorithm content content_base64 force_destroy override_provider source source_hash
#! unset data.aws_cloudwatch_log_group tags -- a result that the official provider declares optional
#! unset data.aws_iam_policy tags -- the same
#! unset data.aws_iam_role tags -- the same
#! unset data.aws_iam_policy_document override_json source_json -- both providers refuse any value

locals {
  key = "arn:aws:kms:us-east-1:123456789012:key/00000000-0000-0000-0000-00000000000"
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

resource "aws_iam_role" "granted" {
  name               = "granted"
  assume_role_policy = data.aws_iam_policy_document.trust.json
}

resource "aws_iam_role_policy" "named" {
  role   = aws_iam_role.granted.name
  name   = "named"
  policy = local.allow.GetObject # min full
  policy = local.allow.PutObject # changed
}

resource "aws_iam_role_policy" "prefixed" { # full changed
  role        = aws_iam_role.granted.id
  name_prefix = "prefixed-"
  policy      = local.allow.GetObject
}

resource "aws_iam_policy" "plain" {
  name                              = "plain"
  policy                            = local.allow.GetObject # min full
  policy                            = local.allow.PutObject # changed
  delay_after_policy_creation_in_ms = 10 # full changed
  tags                              = { team = "edge", stage = "one" } # full
  tags                              = { team = "web" } # changed
}

resource "aws_iam_policy" "placed" { # full changed
  name_prefix = "placed-"
  path        = "/edge/"
  description = "For <the> \"edge\" & more"
  policy      = local.allow.GetObject
}

resource "aws_iam_role_policy_attachment" "plain" {
  role       = aws_iam_role.granted.name
  policy_arn = aws_iam_policy.plain.arn
}

resource "aws_cloudwatch_log_group" "plain" {
  name              = "/aws/lambda/plain"
  retention_in_days = 7 # full
  retention_in_days = 30 # changed
  kms_key_id        = "${local.key}1" # full
  kms_key_id        = "${local.key}2" # changed
  tags              = { team = "edge", stage = "one" } # full
  tags              = { team = "web" } # changed
}

resource "aws_cloudwatch_log_group" "away" { # full changed
  region                      = "eu-west-1"
  name_prefix                 = "/aws/lambda/plain-"
  log_group_class             = "INFREQUENT_ACCESS"
  deletion_protection_enabled = false
  skip_destroy                = false
}

resource "aws_s3_object" "page" {
  bucket              = "assets"
  key                 = "pages/é & index.html"
  content             = "<h1>one</h1>" # full
  content             = "<h1>two</h1>" # changed
  cache_control       = "max-age=60" # full
  cache_control       = "no-store" # changed
  content_disposition = "inline" # full
  content_disposition = "attachment" # changed
  content_encoding    = "identity" # full changed
  content_language    = "en" # full
  content_language    = "fr" # changed
  website_redirect    = "/one" # full
  website_redirect    = "/two" # changed
  metadata            = { stage = "one", team = "edge" } # full
  metadata            = { stage = "two" } # changed
  checksum_algorithm  = "SHA256" # full
  checksum_algorithm  = "CRC32C" # changed
  tags                = { team = "edge + web", stage = "a=b" } # full
  tags                = { team = "web" } # changed
}

resource "aws_s3_object" "zip" { # full changed
  bucket                 = "assets"
  key                    = "code.zip"
  source                 = "v1.zip" # full
  source                 = "v2.zip" # changed
  source_hash            = filesha256("v1.zip") # full
  source_hash            = filesha256("v2.zip") # changed
  content_type           = "application/zip"
  storage_class          = "STANDARD_IA" # full
  storage_class          = "ONEZONE_IA" # changed
  server_side_encryption = "aws:kms"
  kms_key_id             = "${local.key}1" # full
  kms_key_id             = "${local.key}2" # changed
  bucket_key_enabled     = true
  force_destroy          = true
}

resource "aws_s3_object" "bytes" { # full changed
  bucket         = "assets"
  key            = "bytes"
  content_base64 = base64encode("bytes")
  etag           = md5("bytes")
  acl            = "public-read" # full
  acl            = "private" # changed
  tags           = { team = "edge" } # full

  override_provider {
    default_tags {
      tags = {}
    }
  }
}

resource "aws_s3_object" "locked" { # full changed
  bucket                        = "records"
  key                           = "ledger"
  content                       = "kept"
  force_destroy                 = true
  object_lock_legal_hold_status = "ON" # full
  object_lock_legal_hold_status = "OFF" # changed
  object_lock_mode              = "GOVERNANCE"
  object_lock_retain_until_date = "2200-01-01T00:00:00Z" # full
  object_lock_retain_until_date = "2201-01-01T00:00:00Z" # changed
}

data "aws_iam_policy_document" "trust" {
  statement {
    actions = ["sts:AssumeRole"]
    principals {
      type        = "Service"
      identifiers = ["lambda.amazonaws.com"]
    }
  }
}

data "aws_iam_policy_document" "empty" {
  version = "2008-10-17" # full
}

data "aws_iam_policy_document" "rich" { # full
  policy_id = "rich"
  source_policy_documents = [
    data.aws_iam_policy_document.trust.json,
    "",
    jsonencode({
      Version = "2008-10-17"
      Id      = "source"
      Statement = [
        { Sid = "Replaced", Effect = "Deny", Action = "*" },
        { Sid = "Overridden", Action = [], Principal = "*" },
        {
          effect       = "Allow"
          NotAction    = ["b", "a"]
          Resource     = ["only"]
          NotPrincipal = { AWS = ["a", "c", "b"], Service = ["only"], Federated = "one" }
          Condition    = { Bool = { secure = true }, StringLike = { one = ["x"], two = ["y", "x"] } }
        },
      ]
    }),
  ]
  override_policy_documents = [jsonencode({ Statement = [{ Sid = "Overridden", Principal = { "*" = ["*"] } }] })]

  statement {
    sid           = "Replaced"
    effect        = "Deny"
    not_actions   = ["s3:Get*", "s3:Put*", "S3:List*"]
    resources     = ["arn:aws:s3:::b/&{aws:username}/*", "arn:aws:s3:::b/<é>&\u2028", "arn:aws:s3:::b/%"]
    not_resources = ["one"]

    dynamic "principals" {
      for_each = [["a"], ["b", "c", "d"], ["e"], ["f", "&{g}"], ["h"]]
      content {
        type        = "AWS"
        identifiers = principals.value
      }
    }
    not_principals {
      type        = "*"
      identifiers = ["*"]
    }
    dynamic "condition" {
      for_each = [["z", "a"], ["m"], ["", "&{n}"], ["o"], ["p"]]
      content {
        test     = "StringEquals"
        variable = "shared"
        values   = condition.value
      }
    }
    condition {
      test     = "Null"
      variable = "alone"
      values   = ["true"]
    }
  }
  statement {}
}

data "aws_iam_role" "plain" {
  name = aws_iam_role.plain.id
}

data "aws_iam_policy" "by_arn" {
  arn = aws_iam_role_policy_attachment.plain.policy_arn
}

data "aws_iam_policy" "by_name" {
  name        = "AWSLambdaBasicExecutionRole"
  path_prefix = "/service-role/"
}

data "aws_cloudwatch_log_group" "plain" {
  name = aws_cloudwatch_log_group.plain.id
}

data "aws_caller_identity" "this" {}

data "aws_partition" "this" {}

data "aws_region" "this" {}

data "aws_region" "named" {
  region = "eu-west-1"
}

data "aws_region" "by_name" {
  name = "eu-central-1"
}

data "aws_region" "by_endpoint" {
  endpoint = "ec2.ap-northeast-1.amazonaws.com"
}

data "aws_arn" "layer" {
  arn = "arn:aws-cn:lambda:cn-north-1:123456789012:layer:shared:3"
}
