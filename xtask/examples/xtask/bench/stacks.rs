//! The configurations that are measured.

const ROLE: &str = r#"
resource "aws_iam_role" "fn" {
  name = "fn"
  assume_role_policy = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", Action = "sts:AssumeRole", Principal = { Service = "lambda.amazonaws.com" } }]
  })
}
"#;

/// A type that only the official provider serves.
pub const FOREIGN_RESOURCE: &str = r#"
resource "aws_ssm_parameter" "note" {
  name  = "note"
  type  = "String"
  value = "one"
}
"#;

/// A role and `count` functions, each with an alias and a permission.
pub fn functions(count: usize) -> String {
    let aliases_and_permissions = format!(
        r#"
resource "aws_lambda_alias" "live" {{
  count            = {count}
  name             = "live"
  function_name    = aws_lambda_function.fn[count.index].function_name
  function_version = aws_lambda_function.fn[count.index].version
}}

resource "aws_lambda_permission" "events" {{
  count         = {count}
  statement_id  = "events"
  function_name = aws_lambda_function.fn[count.index].function_name
  action        = "lambda:InvokeFunction"
  principal     = "events.amazonaws.com"
}}
"#
    );
    bare_functions(count, "v1.zip") + &aliases_and_permissions
}

/// A role and `count` functions. `zip` may use `count.index`.
pub fn bare_functions(count: usize, zip: &str) -> String {
    format!(
        r#"{ROLE}
resource "aws_lambda_function" "fn" {{
  count         = {count}
  function_name = "fn-${{count.index}}"
  role          = aws_iam_role.fn.arn
  runtime       = "nodejs22.x"
  handler       = "index.handler"
  filename      = "{zip}"
  publish       = true
}}
"#
    )
}

/// As many resources as [`functions`] has, of the type that needs no provider.
pub fn floor(functions: usize) -> String {
    let count = 1 + 3 * functions;
    format!(
        "resource \"terraform_data\" \"floor\" {{\n  count = {count}\n  input = count.index\n}}\n"
    )
}

/// The graph of [`functions`], with its references, of the type that needs no provider.
pub fn same_graph(functions: usize) -> String {
    let layer = |name, input| {
        format!(
            "resource \"terraform_data\" \"{name}\" {{\n  count = {functions}\n  input = {input}\n}}\n"
        )
    };
    let function = "terraform_data.fn[count.index]";
    [
        "resource \"terraform_data\" \"role\" {}\n".to_owned(),
        layer("fn", "terraform_data.role.id".to_owned()),
        layer("live", format!("[{function}.id, {function}.output]")),
        layer("events", format!("{function}.id")),
    ]
    .concat()
}

/// `count` distributions, each of 25 behaviors.
pub fn distributions(count: usize) -> String {
    let behavior = r#"
    target_origin_id       = "app"
    viewer_protocol_policy = "redirect-to-https"
    allowed_methods        = ["GET", "HEAD"]
    cached_methods         = ["GET", "HEAD"]
    cache_policy_id        = "658327ea-f89d-4fab-a63d-7e88639e58f6""#;
    format!(
        r#"
resource "aws_cloudfront_distribution" "site" {{
  count   = {count}
  enabled = true
  origin {{
    origin_id   = "app"
    domain_name = "assets.s3.amazonaws.com"
  }}
  default_cache_behavior {{ {behavior}
  }}
  dynamic "ordered_cache_behavior" {{
    for_each = range(24)
    content {{ {behavior}
      path_pattern = "/${{ordered_cache_behavior.value}}/*"
    }}
  }}
  restrictions {{
    geo_restriction {{ restriction_type = "none" }}
  }}
  viewer_certificate {{ cloudfront_default_certificate = true }}
}}
"#
    )
}
