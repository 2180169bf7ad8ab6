#! bucket code
#! unread aws_lambda_function filename s3_bucket s3_key s3_object_version source_code_hash publish publish_to skip_destroy replace_security_groups_on_destroy replacement_security_group_ids timeouts
#! differs function:zip.EphemeralStorage -- we reset a block that was removed
#! differs function:zip.LoggingConfig -- we reset a block that was removed
#! differs data.aws_lambda_function.newest.tags -- we give the tags of the function for each version
#! differs data.aws_lambda_function.unpublished.reserved_concurrent_executions -- and its reserved concurrency
#! differs GiBPerVCpu: 4 -> 4.0 -- the same number
#! differs state of full: aws_lambda_function.managed. -- `version` is a number or $LATEST, never $LATEST.PUBLISHED
#! unset aws_lambda_function function_name_prefix keep_versions -- the official provider lacks them
#! unset data.aws_lambda_function tags -- a result that the official provider declares optional

locals {
  account = "arn:aws:%s:us-east-1:123456789012:%s"
}

resource "aws_iam_role" "run" {
  for_each = toset(["first", "second"])
  name     = each.key
  assume_role_policy = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", Action = "sts:AssumeRole", Principal = { Service = "lambda.amazonaws.com" } }]
  })
}

resource "aws_lambda_function" "zip" {
  function_name                  = "zip"
  role                           = aws_iam_role.run["first"].arn # min full
  role                           = aws_iam_role.run["second"].arn # changed
  runtime                        = "nodejs20.x" # min full
  runtime                        = "nodejs22.x" # changed
  handler                        = "index.handler" # min full
  handler                        = "index.other" # changed
  filename                       = "v1.zip" # min full
  filename                       = "v2.zip" # changed
  source_code_hash               = filebase64sha256("v1.zip") # full
  source_code_hash               = filebase64sha256("v2.zip") # changed
  publish                        = true # full changed
  description                    = "a <first> & \"quoted\" 🎉" # full
  description                    = "second" # changed
  architectures                  = ["arm64"] # full
  architectures                  = ["x86_64"] # changed
  memory_size                    = 256 # full
  memory_size                    = 512 # changed
  timeout                        = 10 # full
  timeout                        = 20 # changed
  reserved_concurrent_executions = 5 # full
  reserved_concurrent_executions = 0 # changed
  kms_key_arn                    = format(local.account, "kms", "key/first") # full
  kms_key_arn                    = format(local.account, "kms", "key/second") # changed
  source_kms_key_arn             = format(local.account, "kms", "key/first") # full
  source_kms_key_arn             = format(local.account, "kms", "key/second") # changed
  tags                           = { team = "edge", stage = "one" } # full
  tags                           = { team = "web" } # changed

  replace_security_groups_on_destroy = true # full changed
  replacement_security_group_ids     = ["sg-0d"] # full changed

  dead_letter_config { # full changed
    target_arn = format(local.account, "sqs", "first") # full
    target_arn = format(local.account, "sns", "second") # changed
  }
  environment { # full changed
    variables = { STAGE = "<one> & ]]> 🎉", EMPTY = "" } # full
    variables = { STAGE = "two" } # changed
  }
  ephemeral_storage { # full changed
    size = 1024 # full
    size = 2048 # changed
  }
  file_system_config { # full changed
    arn              = format(local.account, "elasticfilesystem", "access-point/fsap-0123456789abcdef0")
    local_mount_path = "/mnt/first" # full
    local_mount_path = "/mnt/second" # changed
  }
  logging_config { # full changed
    log_format            = "JSON"
    application_log_level = "DEBUG" # full
    application_log_level = "ERROR" # changed
    system_log_level      = "WARN" # full
    system_log_level      = "DEBUG" # changed
    log_group             = "/first" # full
    log_group             = "/second" # changed
  }
  tracing_config { # full changed
    mode = "Active" # full
    mode = "PassThrough" # changed
  }
  vpc_config { # full changed
    subnet_ids                  = ["subnet-0a", "subnet-0b"] # full
    subnet_ids                  = ["subnet-0c"] # changed
    security_group_ids          = ["sg-0a"] # full
    security_group_ids          = ["sg-0b", "sg-0c"] # changed
    ipv6_allowed_for_dual_stack = true # full
  }
  timeouts { # full changed
    create = "5m"
  }
}

resource "aws_lambda_function" "image" {
  function_name = "image"
  role          = aws_iam_role.run["first"].arn
  package_type  = "Image"
  image_uri     = "123456789012.dkr.ecr.us-east-1.amazonaws.com/app:one" # min full
  image_uri     = "123456789012.dkr.ecr.us-east-1.amazonaws.com/app:two" # changed

  image_config { # full changed
    command           = ["first"] # full
    command           = ["second", "third"] # changed
    entry_point       = ["/entry"] # full
    working_directory = "/app" # full
    working_directory = "/srv" # changed
  }
}

resource "aws_s3_object" "code" {
  bucket = "code"
  key    = "app.zip"
  source = "v1.zip" # min full
  source = "v2.zip" # changed
}
#! unread aws_s3_object source
#! import aws_s3_object {bucket}/{key}

resource "aws_lambda_layer_version" "stored" {
  layer_name        = "stored"
  s3_bucket         = aws_s3_object.code.bucket
  s3_key            = aws_s3_object.code.key
  s3_object_version = aws_s3_object.code.version_id
  skip_destroy      = false
}
#! no-import aws_lambda_layer_version -- its own group imports it

resource "aws_lambda_code_signing_config" "lenient" {
  allowed_publishers {
    signing_profile_version_arns = [format(local.account, "signer", "/signing-profiles/one/abcdefghij")]
  }
}

resource "aws_lambda_function" "stored" {
  function_name     = "stored"
  role              = aws_iam_role.run["first"].arn
  runtime           = "python3.13"
  handler           = "index.handler"
  s3_bucket         = aws_s3_object.code.bucket
  s3_key            = aws_s3_object.code.key
  s3_object_version = aws_s3_object.code.version_id # full changed
  layers            = [aws_lambda_layer_version.stored.arn] # full
  skip_destroy      = false # full

  code_signing_config_arn = aws_lambda_code_signing_config.lenient.arn # full

  snap_start { # full
    apply_on = "PublishedVersions"
  }
}

resource "aws_lambda_function" "durable" { # full changed
  function_name = "durable"
  role          = aws_iam_role.run["first"].arn
  runtime       = "nodejs22.x"
  handler       = "index.handler"
  filename      = "v1.zip"
  code_sha256   = filebase64sha256("v1.zip")

  durable_config {
    execution_timeout = 600 # full
    execution_timeout = 900 # changed
    retention_period  = 7 # full
  }
}

resource "aws_lambda_function" "tenants" { # full changed
  function_name = "tenants"
  role          = aws_iam_role.run["first"].arn
  runtime       = "nodejs22.x"
  handler       = "index.handler"
  filename      = "v1.zip"

  tenancy_config {
    tenant_isolation_mode = "PER_TENANT"
  }
}

resource "aws_lambda_invocation" "tenant" { # full changed
  function_name = aws_lambda_function.tenants.function_name
  tenant_id     = "first"
  input         = "{}"
}
#! no-import aws_lambda_invocation -- AWS keeps no record of an invocation's input

data "aws_lambda_invocation" "tenant" { # full
  function_name = aws_lambda_invocation.tenant.function_name
  qualifier     = "$LATEST"
  tenant_id     = "second"
  input         = "{}"
}

resource "aws_lambda_capacity_provider" "pool" {
  name                  = "pool"
  instance_requirements = [{ architectures = ["x86_64"], allowed_instance_types = null, excluded_instance_types = ["m5.large"] }]

  vpc_config {
    subnet_ids         = ["subnet-0a"]
    security_group_ids = ["sg-0a"]
  }

  permissions_config {
    capacity_provider_operator_role_arn = aws_iam_role.run["first"].arn
  }
}
#! import aws_lambda_capacity_provider {name}

resource "aws_lambda_function" "managed" { # full changed
  function_name = "managed"
  role          = aws_iam_role.run["first"].arn
  runtime       = "nodejs22.x"
  handler       = "index.handler"
  filename      = "v1.zip"
  memory_size   = 2048
  publish       = true
  publish_to    = "LATEST_PUBLISHED"

  capacity_provider_config {
    lambda_managed_instances_capacity_provider_config {
      capacity_provider_arn                     = aws_lambda_capacity_provider.pool.arn
      execution_environment_memory_gib_per_vcpu = 4
      per_execution_environment_max_concurrency = 8 # full
      per_execution_environment_max_concurrency = 16 # changed
    }
  }
}

data "aws_lambda_function" "newest" {
  function_name = aws_lambda_function.zip.function_name
  depends_on    = [aws_lambda_function.zip]
}

data "aws_lambda_function" "unpublished" {
  function_name = aws_lambda_function.image.function_name
  qualifier     = "$LATEST"
  depends_on    = [aws_lambda_function.image]
}

data "aws_lambda_functions" "all" {
  depends_on = [aws_lambda_function.zip, aws_lambda_function.image, aws_lambda_function.stored, aws_lambda_function.durable, aws_lambda_function.tenants, aws_lambda_function.managed] # full changed
  depends_on = [aws_lambda_function.zip, aws_lambda_function.image, aws_lambda_function.stored] # min
}
