#! import aws_s3_bucket.away {id}@{region}
#! import aws_s3_bucket_acl.site {bucket}
#! unread aws_s3_bucket acl force_destroy
#! unread aws_s3_bucket_acl.logs acl expected_bucket_owner
#! unread aws_s3_bucket_public_access_block skip_destroy
#! unread aws_s3_bucket_cors_configuration expected_bucket_owner
#! unread aws_s3_bucket_lifecycle_configuration expected_bucket_owner
#! unread aws_s3_bucket_logging.logs expected_bucket_owner
#! unread aws_s3_bucket_server_side_encryption_configuration.logs expected_bucket_owner
#! unread aws_s3_bucket_versioning.logs expected_bucket_owner
#! unread aws_s3_bucket_website_configuration.logs expected_bucket_owner
#! unread aws_s3_object content
#! no-import aws_lambda_function -- its own group imports it
#! import aws_lambda_permission {function_name}/{statement_id}
#! no-generate aws_s3_bucket.old -- it would have both ways to turn on Object Lock
#! no-generate aws_s3_bucket.away -- the same
#! no-generate aws_s3_bucket_acl.logs -- it would have both acl and access_control_policy
#! no-generate aws_s3_bucket_website_configuration.site -- it would have both forms of the routing rules
#! no-generate aws_s3_bucket_cors_configuration.site -- core leaves out what is deprecated
#! no-generate aws_s3_bucket_lifecycle_configuration.logs -- the same
#! no-generate aws_s3_bucket_logging.logs -- the same
#! no-generate aws_s3_bucket_server_side_encryption_configuration.logs -- the same
#! no-generate aws_s3_bucket_versioning.logs -- the same
#! no-generate aws_s3_bucket_website_configuration.logs -- the same
#! unset aws_s3_bucket_acl access_control_policy.grant.grantee.email_address access_control_policy.owner.display_name -- S3 has dropped both
#! unset aws_s3_bucket_logging target_grant.grantee.email_address -- the same
#! unset aws_s3_bucket_versioning mfa -- the simulator has no MFA devices
#! unset data.aws_s3_object tags -- a result that the official provider declares optional

data "aws_canonical_user_id" "me" {}

data "aws_service_principal" "cloudfront" {
  service_name = "cloudfront"
}

locals {
  account      = "123456789012"
  log_delivery = "http://acs.amazonaws.com/groups/s3/LogDelivery"
}

resource "aws_s3_bucket" "site" {
  bucket           = "site"
  bucket_namespace = "global" # full changed
  force_destroy    = true # full changed
  tags             = { Team = "web", Old = "a b" } # full
  tags             = { Team = "edge", New = "" } # changed
}

resource "aws_s3_bucket" "logs" {
  bucket_prefix = "logs-"
}

resource "aws_s3_bucket" "away" { # full changed
  bucket              = "away"
  region              = "eu-central-1"
  object_lock_enabled = true
  acl                 = "private"
  website {
    redirect_all_requests_to = "https://example.com/new" # full
    redirect_all_requests_to = "example.net" # changed
  }
}

resource "aws_s3_bucket_ownership_controls" "site" {
  bucket = aws_s3_bucket.site.id
  rule {
    object_ownership = "BucketOwnerPreferred" # min changed
    object_ownership = "ObjectWriter" # full
  }
}

resource "aws_s3_bucket_ownership_controls" "logs" {
  bucket = aws_s3_bucket.logs.id
  rule {
    object_ownership = "ObjectWriter"
  }
}

resource "aws_s3_bucket_public_access_block" "site" {
  bucket                  = aws_s3_bucket.site.id
  block_public_acls       = true # full
  block_public_policy     = true # full
  ignore_public_acls      = true # full changed
  restrict_public_buckets = true # changed
  skip_destroy            = true # full
}

resource "aws_s3_bucket_acl" "logs" {
  bucket                = aws_s3_bucket_ownership_controls.logs.bucket
  expected_bucket_owner = local.account
  acl                   = "private" # min changed
  acl                   = "log-delivery-write" # full
}

resource "aws_s3_bucket_acl" "site" { # full changed
  bucket = aws_s3_bucket_ownership_controls.site.bucket
  access_control_policy {
    owner {
      id = data.aws_canonical_user_id.me.id
    }
    grant {
      permission = "FULL_CONTROL"
      grantee {
        type = "CanonicalUser"
        id   = data.aws_canonical_user_id.me.id
      }
    }
    grant {
      permission = "READ_ACP" # full
      permission = "WRITE" # changed
      grantee {
        type = "Group"
        uri  = local.log_delivery
      }
    }
  }
}

resource "aws_s3_bucket_policy" "site" {
  bucket = aws_s3_bucket.site.id
  policy = jsonencode({
    Version = "2012-10-17"
    Statement = [{
      Effect    = "Allow"
      Principal = { Service = [data.aws_service_principal.cloudfront.name] } # min full
      Principal = { AWS = [local.account] } # changed
      Action    = ["s3:GetObject"]
      Resource  = ["${aws_s3_bucket.site.arn}/*"]
    }]
  })
}

resource "aws_s3_bucket_versioning" "logs" {
  bucket                = aws_s3_bucket.logs.id
  expected_bucket_owner = local.account
  versioning_configuration {
    status     = "Suspended" # min
    status     = "Enabled" # full changed
    mfa_delete = "Disabled" # full
  }
}

resource "aws_s3_bucket_server_side_encryption_configuration" "logs" {
  bucket                = aws_s3_bucket.logs.id
  expected_bucket_owner = local.account
  rule {
    bucket_key_enabled       = true # full
    bucket_key_enabled       = false # changed
    blocked_encryption_types = ["NONE"] # full
    blocked_encryption_types = ["SSE-C"] # changed
    apply_server_side_encryption_by_default {
      sse_algorithm     = "AES256" # min changed
      sse_algorithm     = "aws:kms" # full
      kms_master_key_id = "arn:aws:kms:us-east-1:123456789012:key/logs" # full
    }
  }
}

resource "aws_s3_bucket_website_configuration" "logs" {
  bucket                = aws_s3_bucket.logs.id
  expected_bucket_owner = local.account
  index_document { # min changed
    suffix = "index.html"
  }
  redirect_all_requests_to { # full
    host_name = "example.com"
    protocol  = "https"
  }
}

resource "aws_s3_bucket_website_configuration" "site" { # full changed
  bucket = aws_s3_bucket.site.id
  index_document {
    suffix = "index.html"
  }
  error_document { # full
    key = "404.html"
  }
  routing_rule { # full
    condition {
      key_prefix_equals               = "old/"
      http_error_code_returned_equals = "404"
    }
    redirect {
      host_name               = "example.com"
      http_redirect_code      = "302"
      protocol                = "https"
      replace_key_prefix_with = "new/"
    }
  }
  routing_rule { # full
    redirect {
      replace_key_with = "moved.html"
    }
  }
  routing_rules = jsonencode([{ Condition = { KeyPrefixEquals = "a&b/" }, Redirect = { ReplaceKeyPrefixWith = "" } }]) # changed
}

resource "aws_s3_bucket_cors_configuration" "site" {
  bucket                = aws_s3_bucket.site.id
  expected_bucket_owner = local.account
  cors_rule {
    allowed_methods = ["GET"] # min changed
    allowed_methods = ["PUT", "GET"] # full
    allowed_origins = ["https://example.com"]
    id              = "uploads" # full
    allowed_headers = ["*"] # full
    expose_headers  = ["ETag"] # full
    max_age_seconds = 60 # full
  }
  cors_rule { # changed
    allowed_methods = ["HEAD"]
    allowed_origins = ["*"]
  }
}

resource "aws_s3_bucket_logging" "logs" {
  bucket                = aws_s3_bucket.site.id
  expected_bucket_owner = local.account
  target_bucket         = aws_s3_bucket_ownership_controls.logs.bucket
  target_prefix         = "" # min
  target_prefix         = "site/" # full changed
  target_grant { # full changed
    permission = "READ"
    grantee {
      type = "CanonicalUser" # full
      id   = data.aws_canonical_user_id.me.id # full
      type = "Group" # changed
      uri  = local.log_delivery # changed
    }
  }
  target_object_key_format { # full changed
    partitioned_prefix { # full
      partition_date_source = "EventTime"
    }
    simple_prefix {} # changed
  }
}

resource "aws_s3_bucket_lifecycle_configuration" "site" { # full changed
  bucket                                 = aws_s3_bucket.site.id
  expected_bucket_owner                  = local.account
  transition_default_minimum_object_size = "varies_by_storage_class" # full
  rule {
    id     = "old"
    status = "Enabled" # full
    status = "Disabled" # changed
    filter { # full
      and {
        prefix                   = "logs/"
        object_size_greater_than = 10
        object_size_less_than    = 5000
        tags                     = { Kind = "log" }
      }
    }
    filter {} # changed
    expiration {
      days = 400 # full
      date = "2040-01-01T00:00:00Z" # changed
    }
    transition {
      days          = 30 # full
      date          = "2039-01-01T00:00:00Z" # changed
      storage_class = "STANDARD_IA"
    }
    transition { # full
      days          = 90
      storage_class = "GLACIER"
    }
    noncurrent_version_expiration {
      noncurrent_days           = 100
      newer_noncurrent_versions = 2 # full
    }
    noncurrent_version_transition { # full
      noncurrent_days           = 40
      newer_noncurrent_versions = 3
      storage_class             = "GLACIER"
    }
  }
  rule {
    id     = "tidy"
    status = "Enabled"
    filter { # full
      prefix = "uploads/"
    }
    abort_incomplete_multipart_upload {
      days_after_initiation = 7
    }
    expiration { # full
      expired_object_delete_marker = true
    }
  }
  rule {
    id     = "sized"
    status = "Enabled"
    filter {
      object_size_greater_than = 0 # full
      object_size_less_than    = 100 # changed
    }
    expiration {
      days = 1
    }
  }
  rule {
    id     = "tagged"
    status = "Enabled"
    filter {
      tag {
        key   = "Kind"
        value = "draft"
      }
    }
    expiration {
      days = 2
    }
  }
}

resource "aws_s3_bucket_lifecycle_configuration" "logs" { # full changed
  bucket = aws_s3_bucket.logs.id
  rule {
    id     = "first-version"
    status = "Enabled"
    prefix = "site/"
    transition {
      storage_class = "GLACIER"
    }
  }
}

resource "aws_iam_role" "copies" { # full changed
  name = "copies"
  assume_role_policy = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", Action = "sts:AssumeRole", Principal = { Service = ["lambda.amazonaws.com", "s3.amazonaws.com"] } }]
  })
}

resource "aws_lambda_function" "uploads" { # full changed
  function_name = "uploads"
  role          = aws_iam_role.copies.arn
  runtime       = "nodejs22.x"
  handler       = "index.handler"
  filename      = "v1.zip"
}

resource "aws_lambda_permission" "uploads" { # full changed
  function_name = aws_lambda_function.uploads.function_name
  statement_id  = "uploads"
  action        = "lambda:InvokeFunction"
  principal     = "s3.amazonaws.com"
}

resource "aws_s3_bucket_notification" "site" {
  bucket      = aws_s3_bucket.site.id
  eventbridge = true # full
  lambda_function { # full
    id                  = aws_lambda_permission.uploads.statement_id
    lambda_function_arn = aws_lambda_function.uploads.arn
    events              = ["s3:ObjectCreated:*"]
    filter_prefix       = "uploads/"
    filter_suffix       = ".jpg"
  }
  queue { # full changed
    id            = "queue"
    queue_arn     = "arn:aws:sqs:us-east-1:123456789012:queue"
    events        = ["s3:ObjectRemoved:*"]
    filter_prefix = "a/" # full
    filter_suffix = ".a"
  }
  topic { # full
    id            = "topic"
    topic_arn     = "arn:aws:sns:us-east-1:123456789012:topic"
    events        = ["s3:ObjectRestore:Post", "s3:ObjectRestore:Completed"]
    filter_prefix = "b/"
    filter_suffix = ".b"
  }
}

# As modules of before 2022 write a bucket.
resource "aws_s3_bucket" "old" { # full changed
  bucket              = "old"
  acceleration_status = "Enabled" # full
  acceleration_status = "Suspended" # changed
  request_payer       = "Requester" # full
  request_payer       = "BucketOwner" # changed
  policy = jsonencode({
    Version = "2012-10-17"
    Statement = [{
      Effect    = "Allow"
      Principal = { AWS = local.account }
      Action    = "s3:GetObject" # full
      Action    = ["s3:PutObject", "s3:GetObject"] # changed
      Resource  = "arn:aws:s3:::old/*"
    }]
  })
  cors_rule {
    allowed_methods = ["PUT", "GET"]
    allowed_origins = ["https://example.com"]
    allowed_headers = ["*"] # full
    expose_headers  = ["ETag"] # full
    max_age_seconds = 60 # full
  }
  website {
    index_document = "index.html"
    error_document = "404.html" # full
    routing_rules  = jsonencode([{ Redirect = { HostName = "example.com" } }]) # full
  }
  versioning {
    enabled    = true
    mfa_delete = false
  }
  logging {
    target_bucket = aws_s3_bucket.logs.id
    target_prefix = "old/" # full
    target_prefix = "older/" # changed
  }
  lifecycle_rule {
    id      = "old"
    enabled = true
    prefix  = "logs/"
    tags    = { Kind = "log" } # full
    expiration {
      days = 400 # full
      date = "2040-01-01" # changed
    }
    transition {
      days          = 30 # full
      date          = "2039-01-01" # changed
      storage_class = "STANDARD_IA"
    }
    noncurrent_version_expiration { # full
      days = 100
    }
    noncurrent_version_transition { # full
      days          = 40
      storage_class = "GLACIER"
    }
  }
  lifecycle_rule { # full
    id                                     = "tidy"
    enabled                                = false
    abort_incomplete_multipart_upload_days = 7
    expiration {
      expired_object_delete_marker = true
    }
  }
  server_side_encryption_configuration {
    rule {
      bucket_key_enabled = true # full
      apply_server_side_encryption_by_default {
        sse_algorithm     = "aws:kms" # full
        sse_algorithm     = "AES256" # changed
        kms_master_key_id = "arn:aws:kms:us-east-1:123456789012:key/old" # full
      }
    }
  }
  object_lock_configuration {
    object_lock_enabled = "Enabled"
    rule {
      default_retention {
        mode  = "GOVERNANCE"
        days  = 1 # full
        years = 1 # changed
      }
    }
  }
  replication_configuration {
    role = aws_iam_role.copies.arn
    rules { # full
      id                               = "second-version"
      status                           = "Enabled"
      priority                         = 2
      delete_marker_replication_status = "Enabled"
      filter {
        prefix = "a/"
        tags   = { Kind = "copy" }
      }
      source_selection_criteria {
        sse_kms_encrypted_objects {
          enabled = true
        }
      }
      destination {
        bucket             = aws_s3_bucket.away.arn
        account_id         = local.account
        storage_class      = "STANDARD_IA"
        replica_kms_key_id = "arn:aws:kms:eu-central-1:123456789012:key/away"
        access_control_translation {
          owner = "Destination"
        }
        metrics {
          status  = "Enabled"
          minutes = 15
        }
        replication_time {
          status  = "Enabled"
          minutes = 15
        }
      }
    }
    rules { # changed
      id     = "first-version"
      status = "Disabled"
      prefix = "b/"
      destination {
        bucket = aws_s3_bucket.away.arn
      }
    }
  }
}

# Inline grants need a bucket that already takes ACLs.
resource "aws_s3_bucket" "granting" {
  bucket = "granting"
  grant { # changed
    type        = "CanonicalUser"
    id          = data.aws_canonical_user_id.me.id
    permissions = ["FULL_CONTROL"]
  }
  grant { # changed
    type        = "Group"
    uri         = local.log_delivery
    permissions = ["READ_ACP", "WRITE"]
  }
}

resource "aws_s3_bucket_ownership_controls" "granting" {
  bucket = aws_s3_bucket.granting.id
  rule {
    object_ownership = "ObjectWriter"
  }
}

resource "aws_s3_object" "page" {
  bucket       = aws_s3_bucket.site.id
  key          = "index.html"
  content      = "home, é"
  content_type = "text/html"
}

data "aws_s3_object" "page" {
  bucket        = aws_s3_object.page.bucket
  key           = trimprefix(aws_s3_object.page.id, "site/")
  range         = "bytes=0-3" # changed
  version_id    = "null" # changed
  checksum_mode = "ENABLED" # full
  download_body = true # full
}

data "aws_s3_bucket" "logs" {
  bucket = split(",", aws_s3_bucket_website_configuration.logs.id)[0]
}

data "aws_s3_bucket_policy" "site" {
  bucket = aws_s3_bucket_policy.site.id
}
