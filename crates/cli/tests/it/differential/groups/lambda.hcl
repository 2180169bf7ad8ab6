#! import aws_lambda_alias {function_name}/{name}
#! import aws_lambda_permission.plain {function_name}/{statement_id}
#! import aws_lambda_permission.narrow {function_name}:{qualifier}/{statement_id}
#! import aws_lambda_permission.url {function_name}/{statement_id}
#! import aws_lambda_function_recursion_config {function_name}
#! import aws_lambda_runtime_management_config {function_name},{qualifier}
#! import aws_lambda_capacity_provider {name}
#! no-import aws_lambda_invocation -- AWS keeps no record of an invocation's input
#! no-import aws_lambda_function -- the function's own group imports it
#! no-import aws_iam_role -- the role's own group imports it
#! unread aws_lambda_layer_version filename source_code_hash

locals {
  account = "123456789012"
  arn     = "us-east-1:123456789012"
  key     = "arn:aws:kms:us-east-1:123456789012:key/1234abcd-12ab-34cd-56ef-1234567890ab"
}

resource "aws_iam_role" "fn" {
  name = "fn"
  assume_role_policy = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", Action = "sts:AssumeRole", Principal = { Service = "lambda.amazonaws.com" } }]
  })
}

resource "aws_lambda_function" "fn" {
  function_name = "fn"
  role          = aws_iam_role.fn.arn
  runtime       = "nodejs22.x"
  handler       = "index.handler"
  filename      = "v1.zip"
  publish       = true
}

resource "aws_lambda_alias" "live" {
  name             = "live"
  function_name    = aws_lambda_function.fn.function_name
  function_version = aws_lambda_function.fn.version
  description      = "first" # full
  description      = "second" # changed
}

# A weight needs two versions, which this function has from the last stage on.
resource "aws_lambda_function" "canary" { # full changed
  function_name = "canary"
  role          = aws_iam_role.fn.arn
  runtime       = "nodejs22.x"
  handler       = "index.handler"
  filename      = "v1.zip" # full
  filename      = "v2.zip" # changed
  publish       = true
}

resource "aws_lambda_alias" "canary" { # full changed
  name             = "canary"
  function_name    = aws_lambda_function.canary.function_name
  function_version = aws_lambda_function.canary.version # full
  function_version = aws_lambda_function.canary.version - 1 # changed

  routing_config { # changed
    additional_version_weights = { (aws_lambda_function.canary.version) = 0.25 }
  }
}

resource "aws_lambda_provisioned_concurrency_config" "live" {
  function_name                     = aws_lambda_function.fn.function_name
  qualifier                         = aws_lambda_alias.live.name
  provisioned_concurrent_executions = 1 # min full
  provisioned_concurrent_executions = 2 # changed
  skip_destroy                      = false # full
}

resource "aws_lambda_permission" "plain" {
  function_name = aws_lambda_function.fn.function_name
  action        = "lambda:InvokeFunction"
  principal     = "events.amazonaws.com"
  statement_id  = "plain"
}

resource "aws_lambda_permission" "narrow" { # full changed
  function_name       = aws_lambda_function.fn.function_name
  qualifier           = aws_lambda_alias.live.name
  action              = "lambda:InvokeFunction"
  principal           = "s3.amazonaws.com"
  statement_id_prefix = "narrow-"
  source_account      = local.account
  source_arn          = "arn:aws:s3:::first" # full
  source_arn          = "arn:aws:s3:::second" # changed
  event_source_token  = "token"
}

resource "aws_lambda_permission" "url" { # full changed
  function_name            = aws_lambda_function.fn.function_name
  action                   = "lambda:InvokeFunctionUrl" # full
  action                   = "lambda:InvokeFunction" # changed
  principal                = "*"
  principal_org_id         = "o-a1b2c3d4e5"
  statement_id             = "url"
  function_url_auth_type   = "AWS_IAM" # full
  invoked_via_function_url = true # changed
}

resource "aws_lambda_function_url" "plain" {
  function_name      = aws_lambda_function.fn.function_name
  authorization_type = "AWS_IAM"
  invoke_mode        = "RESPONSE_STREAM" # full

  cors { # full changed
    allow_credentials = true # full
    allow_headers     = ["date", "keep-alive"] # full
    allow_methods     = ["GET", "POST"]
    allow_origins     = ["https://example.com"] # full
    allow_origins     = ["*"] # changed
    expose_headers    = ["date"] # full
    max_age           = 60 # full
  }
}

resource "aws_lambda_function_url" "public" {
  function_name      = aws_lambda_function.fn.function_name
  qualifier          = aws_lambda_alias.live.name
  authorization_type = "NONE"
}

resource "aws_lambda_function_event_invoke_config" "live" {
  function_name                = aws_lambda_function.fn.function_name
  qualifier                    = aws_lambda_alias.live.name
  maximum_event_age_in_seconds = 60 # full
  maximum_event_age_in_seconds = 120 # changed
  maximum_retry_attempts       = 0 # full
  maximum_retry_attempts       = 1 # changed

  destination_config { # full changed
    on_failure {
      destination = "arn:aws:sqs:${local.arn}:failed"
    }
    on_success { # full
      destination = "arn:aws:sns:${local.arn}:done"
    }
  }
}

resource "aws_lambda_function_recursion_config" "fn" {
  function_name  = aws_lambda_function.fn.function_name
  recursive_loop = "Terminate" # min changed
  recursive_loop = "Allow" # full
}

resource "aws_lambda_runtime_management_config" "fn" {
  function_name       = aws_lambda_function.fn.function_name
  qualifier           = aws_lambda_function.fn.version
  update_runtime_on   = "Auto" # min
  update_runtime_on   = "Manual" # full
  update_runtime_on   = "FunctionUpdate" # changed
  runtime_version_arn = "arn:aws:lambda:us-east-1::runtime:0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef" # full
}

resource "aws_lambda_layer_version" "shared" {
  layer_name               = "shared"
  filename                 = "v1.zip" # min full
  filename                 = "v2.zip" # changed
  source_code_hash         = filebase64sha256("v2.zip") # changed
  description              = "first" # full
  license_info             = "MIT" # full
  compatible_runtimes      = ["nodejs20.x", "nodejs22.x"] # full changed
  compatible_architectures = ["arm64"] # full
}

resource "aws_lambda_layer_version_permission" "shared" {
  layer_name      = aws_lambda_layer_version.shared.layer_name
  version_number  = aws_lambda_layer_version.shared.version
  statement_id    = "share"
  action          = "lambda:GetLayerVersion"
  principal       = "210987654321" # min
  principal       = "*" # full changed
  organization_id = "o-a1b2c3d4e5" # full
  skip_destroy    = false # full
}

resource "aws_lambda_code_signing_config" "signed" {
  description = "first" # full
  description = "second" # changed
  tags        = { team = "edge" } # full
  tags        = { stage = "two" } # changed

  allowed_publishers {
    signing_profile_version_arns = ["arn:aws:signer:${local.arn}:/signing-profiles/one/abcdefghij"] # min full
    signing_profile_version_arns = ["arn:aws:signer:${local.arn}:/signing-profiles/two/abcdefghij"] # changed
  }

  policies { # full changed
    untrusted_artifact_on_deployment = "Enforce" # full
    untrusted_artifact_on_deployment = "Warn" # changed
  }
}

resource "aws_lambda_capacity_provider" "plain" {
  name = "plain"
  tags = { team = "edge" } # full
  tags = { stage = "two" } # changed

  vpc_config {
    subnet_ids         = ["subnet-0a", "subnet-0b"]
    security_group_ids = ["sg-0a"]
  }

  permissions_config {
    capacity_provider_operator_role_arn = aws_iam_role.fn.arn
  }
}

resource "aws_lambda_capacity_provider" "sized" { # full changed
  name                  = "sized"
  kms_key_arn           = local.key
  instance_requirements = [{ architectures = ["arm64"], allowed_instance_types = ["m7g.large"], excluded_instance_types = null }]

  capacity_provider_scaling_config = [{
    scaling_mode     = "Manual"
    max_vcpu_count   = 32 # full
    max_vcpu_count   = 64 # changed
    scaling_policies = [{ predefined_metric_type = "LambdaCapacityProviderAverageCPUUtilization", target_value = 62.5 }]
  }]

  vpc_config {
    subnet_ids         = ["subnet-0a"]
    security_group_ids = ["sg-0a"]
  }

  permissions_config {
    capacity_provider_operator_role_arn = aws_iam_role.fn.arn
  }
}

resource "aws_lambda_event_source_mapping" "queue" {
  event_source_arn                   = "arn:aws:sqs:${local.arn}:jobs"
  function_name                      = aws_lambda_function.fn.arn # min full
  function_name                      = aws_lambda_alias.live.arn # changed
  enabled                            = false # full
  maximum_batching_window_in_seconds = 10 # full changed
  function_response_types            = ["ReportBatchItemFailures"] # full
  kms_key_arn                        = local.key # full
  tags                               = { team = "edge" } # full
  tags                               = { stage = "two" } # changed

  filter_criteria { # full changed
    filter {
      pattern = jsonencode({ body = { kind = ["a"] } }) # full
      pattern = jsonencode({ body = { kind = ["b"] } }) # changed
    }
  }

  scaling_config { # full changed
    maximum_concurrency = 2 # full
    maximum_concurrency = 4 # changed
  }

  metrics_config { # full
    metrics = ["EventCount"]
  }
}

resource "aws_lambda_event_source_mapping" "stream" {
  event_source_arn               = "arn:aws:kinesis:${local.arn}:stream/clicks"
  function_name                  = aws_lambda_function.fn.arn
  starting_position              = "AT_TIMESTAMP"
  starting_position_timestamp    = "2020-01-02T03:04:05Z"
  bisect_batch_on_function_error = true # full
  maximum_record_age_in_seconds  = 60 # full
  maximum_record_age_in_seconds  = -1 # changed
  maximum_retry_attempts         = 0 # full
  maximum_retry_attempts         = -1 # changed
  parallelization_factor         = 4 # full
  parallelization_factor         = 1 # changed
  tumbling_window_in_seconds     = 30 # full

  destination_config { # full changed
    on_failure {
      destination_arn = "arn:aws:sqs:${local.arn}:first" # full
      destination_arn = "arn:aws:sqs:${local.arn}:second" # changed
    }
  }
}

resource "aws_lambda_event_source_mapping" "own_kafka" { # full changed
  function_name     = aws_lambda_function.fn.arn
  topics            = ["orders"]
  starting_position = "TRIM_HORIZON"

  self_managed_event_source {
    endpoints = { KAFKA_BOOTSTRAP_SERVERS = "a.example.com:9092,b.example.com:9092" }
  }

  self_managed_kafka_event_source_config {
    consumer_group_id = "readers"

    schema_registry_config {
      schema_registry_uri = "https://registry.example.com"
      event_record_format = "JSON" # full
      event_record_format = "SOURCE" # changed

      access_config {
        type = "BASIC_AUTH"
        uri  = "arn:aws:secretsmanager:${local.arn}:secret:registry"
      }

      schema_validation_config {
        attribute = "VALUE"
      }
    }
  }

  source_access_configuration {
    type = "BASIC_AUTH"
    uri  = "arn:aws:secretsmanager:${local.arn}:secret:first" # full
    uri  = "arn:aws:secretsmanager:${local.arn}:secret:second" # changed
  }

  provisioned_poller_config { # full
    minimum_pollers   = 1
    maximum_pollers   = 4
    poller_group_name = "shared"
  }
}

resource "aws_lambda_event_source_mapping" "managed_kafka" { # full changed
  event_source_arn  = "arn:aws:kafka:${local.arn}:cluster/events/1"
  function_name     = aws_lambda_function.fn.arn
  topics            = ["orders"]
  starting_position = "LATEST"

  amazon_managed_kafka_event_source_config {
    consumer_group_id = "readers"

    schema_registry_config {
      schema_registry_uri = "https://registry.example.com"
      event_record_format = "JSON"

      access_config {
        type = "BASIC_AUTH"
        uri  = "arn:aws:secretsmanager:${local.arn}:secret:registry"
      }

      schema_validation_config {
        attribute = "KEY"
      }
    }
  }
}

resource "aws_lambda_event_source_mapping" "broker" { # full changed
  event_source_arn = "arn:aws:mq:${local.arn}:broker:jobs:b-1"
  function_name    = aws_lambda_function.fn.arn
  queues           = ["jobs"]
}

# The official provider cannot remove batch_size, so it is set only where the whole mapping goes.
resource "aws_lambda_event_source_mapping" "documents" { # full changed
  event_source_arn = "arn:aws:rds:${local.arn}:cluster:documents"
  function_name    = aws_lambda_function.fn.arn
  batch_size       = 50 # full
  batch_size       = 20 # changed

  document_db_event_source_config {
    database_name   = "shop"
    collection_name = "orders"
    full_document   = "UpdateLookup" # full
  }
}

resource "aws_lambda_invocation" "once" {
  function_name = aws_lambda_function.fn.function_name
  input         = jsonencode({ step = 1 })
  qualifier     = aws_lambda_alias.live.name # full changed
  triggers      = { release = "1" } # full
  triggers      = { release = "2" } # changed
}

resource "aws_lambda_invocation" "always" { # full changed
  function_name   = aws_lambda_function.fn.function_name
  lifecycle_scope = "CRUD"
  terraform_key   = "lifecycle"
  input           = jsonencode({ step = 1 }) # full
  input           = jsonencode({ step = 2 }) # changed
}

data "aws_lambda_alias" "live" {
  function_name = aws_lambda_alias.live.function_name
  name          = aws_lambda_alias.live.name
}

data "aws_lambda_function_url" "plain" {
  function_name = aws_lambda_function_url.plain.function_name
}

data "aws_lambda_function_url" "public" {
  function_name = aws_lambda_function_url.public.function_name
  qualifier     = aws_lambda_function_url.public.qualifier
  depends_on    = [aws_lambda_function_url.public]
}

data "aws_lambda_code_signing_config" "signed" {
  arn = aws_lambda_code_signing_config.signed.arn
}

data "aws_lambda_layer_version" "newest" {
  layer_name         = aws_lambda_layer_version.shared.layer_name
  compatible_runtime = "nodejs22.x" # full changed

  compatible_architecture = "arm64" # full
}

data "aws_lambda_layer_version" "numbered" {
  layer_name = aws_lambda_layer_version.shared.layer_name
  version    = aws_lambda_layer_version.shared.version
}

data "aws_lambda_layer_version" "exact" { # full changed
  layer_version_arn = aws_lambda_layer_version.shared.arn
}

data "aws_lambda_invocation" "probe" {
  function_name = aws_lambda_invocation.once.function_name
  input         = jsonencode({ probe = true })
}
