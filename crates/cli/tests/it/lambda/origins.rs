//! Renaming a function whose URL is an origin.

use std::collections::BTreeSet;

use awsedge_rig::{Cloud, check_each, watching};
use regex_lite::Regex;

use crate::configs::{DOMAIN, NO_CACHING, function, role, site_with};

const CREATE_FIRST: &str = "lifecycle { create_before_destroy = true }";

/// `advised` is the `source_arn` that the warning gives, once its advice is followed.
fn config(name: &str, authorization: &str, advised: Option<&str>) -> String {
    let order = advised.map_or("", |_| CREATE_FIRST);
    let mut origin = r#"split("/", aws_lambda_function_url.fn.function_url)[2]"#.to_owned();
    let mut grant = "principal = \"*\"\n invoked_via_function_url = each.key == \"InvokeFunction\" ? true : null\n \
        function_url_auth_type = each.key == \"InvokeFunction\" ? null : \"NONE\""
        .to_owned();
    if authorization == "AWS_IAM" {
        origin += "\n origin_access_control_id = aws_cloudfront_origin_access_control.fn.id";
        let source = advised.unwrap_or("aws_cloudfront_distribution.site.arn");
        grant = format!("principal = \"cloudfront.amazonaws.com\"\n source_arn = {source}");
    }
    let after = advised.map_or("", |_| "depends_on = [aws_lambda_permission.site]");
    let site = site_with(NO_CACHING, after).replace("\"app.example.com\"", &origin);
    let function = function(name, "v1.zip", "");
    role()
        + &format!(
            r#"{function}{site}
resource "aws_lambda_function_url" "fn" {{
  function_name      = aws_lambda_function.fn.function_name
  authorization_type = "{authorization}"
  {order}
}}
resource "aws_cloudfront_origin_access_control" "fn" {{
  name                              = "fn"
  origin_access_control_origin_type = "lambda"
  signing_behavior                  = "always"
  signing_protocol                  = "sigv4"
}}
resource "aws_lambda_permission" "site" {{
  for_each      = toset(["InvokeFunctionUrl", "InvokeFunction"])
  statement_id  = each.key
  function_name = aws_lambda_function.fn.function_name
  action        = "lambda:${{each.key}}"
  {grant}
  {order}
}}
"#
        )
}

#[test]
fn the_warnings_advice_makes_a_rename_gapless() {
    check_each(&["AWS_IAM", "NONE"], |authorization| {
        let cloud = Cloud::start();
        let stack = cloud.stack();
        let first = stack.apply(&config("fn", authorization, None));
        first.never_says("is an origin");
        let warning = stack.plan(&config("renamed", authorization, None));
        warning
            .says("is an origin of the distribution")
            .says(CREATE_FIRST)
            .says("depends_on");
        let text = warning.text();
        let advice = &text[text.find("is an origin").unwrap()..];
        let source = Regex::new(r#""arn:aws:cloudfront:[^"]+""#).unwrap();
        let source = source.find(advice).map_or("", |found| found.as_str());

        let domain = stack.attribute(DOMAIN);
        let statuses = watching(
            || cloud.view(&domain).status,
            || stack.apply(&config("renamed", authorization, Some(source))),
        );
        assert_eq!(BTreeSet::from_iter(statuses), [200].into());
        assert_eq!(cloud.functions(), ["renamed"]);
        stack.assert_no_changes();
    });
}
