//! A workspace's configuration.

use crate::configs::{
    EDGE_ASSOCIATION, FUNCTION, HEADERS_ASSOCIATION, NO_CACHING, function, headers_code, role,
    site_with,
};

/// A distribution, and the names of what it uses.
#[derive(Clone, Debug, Default)]
pub struct Wish {
    pub edge: Edge,
    pub cloudfront_function: Option<&'static str>,
    pub cache_policy: Option<&'static str>,
    pub zip: &'static str,
    pub create_before_destroy: bool,
    /// The value of `ignore_changes` on the Lambda function.
    pub ignored: &'static str,
}

#[derive(Clone, Debug, Default)]
pub enum Edge {
    #[default]
    None,
    Own {
        function: &'static str,
        role: &'static str,
    },
    /// A version of another workspace's function, by its ARN.
    Borrowed(String),
}

/// A Lambda function that some workspace left marked, and that this one imports.
#[derive(Clone, Debug)]
pub struct Import {
    pub function: String,
    pub ignored: &'static str,
}

impl Wish {
    pub fn config(&self) -> String {
        let lifecycle = |more: &str| {
            let is_first = self.create_before_destroy;
            format!("lifecycle {{\n create_before_destroy = {is_first}\n {more}\n }}")
        };
        let (mut config, mut behavior) = match &self.edge {
            Edge::None => Default::default(),
            Edge::Own {
                function: name,
                role: role_name,
            } => {
                let lifecycle = lifecycle(&format!("ignore_changes = {}", self.ignored));
                let role = role().replace(r#"name = "fn""#, &format!("name = {role_name:?}"));
                let function = function(name, self.zip, &lifecycle);
                (role + &function, EDGE_ASSOCIATION.to_owned())
            }
            Edge::Borrowed(arn) => (
                String::new(),
                EDGE_ASSOCIATION.replace(&format!("{FUNCTION}.qualified_arn"), &format!("{arn:?}")),
            ),
        };
        let lifecycle = lifecycle("");
        if let Some(name) = self.cloudfront_function {
            let code = headers_code(name);
            config += &format!(
                r#"resource "aws_cloudfront_function" "headers" {{
                     name    = "{name}"
                     runtime = "cloudfront-js-1.0"
                     code    = "{code}"
                     {lifecycle}
                   }}
                "#
            );
            behavior += HEADERS_ASSOCIATION;
        }
        if let Some(name) = self.cache_policy {
            config += &format!(
                r#"resource "aws_cloudfront_cache_policy" "none" {{
                     name        = "{name}"
                     default_ttl = 0
                     max_ttl     = 0
                     parameters_in_cache_key_and_forwarded_to_origin {{
                       cookies_config {{ cookie_behavior = "none" }}
                       headers_config {{ header_behavior = "none" }}
                       query_strings_config {{ query_string_behavior = "none" }}
                     }}
                     {lifecycle}
                   }}
                "#
            );
            behavior += "cache_policy_id = aws_cloudfront_cache_policy.none.id\n";
        } else {
            behavior += NO_CACHING;
        }
        config + &site_with(&behavior, "")
    }

    /// The `x-mark` that a viewer gets, where this workspace alone decides it.
    pub fn mark(&self) -> Option<&'static str> {
        self.cloudfront_function.or(match self.edge {
            Edge::None => Some(""),
            Edge::Own { .. } if self.zip == "v1.zip" => Some("one"),
            Edge::Own { .. } => Some("two"),
            Edge::Borrowed(_) => None,
        })
    }

    /// Each as `<type> <name>`.
    pub fn names(&self) -> Vec<String> {
        let (function, role) = match self.edge {
            Edge::Own { function, role } => (Some(function), Some(role)),
            Edge::None | Edge::Borrowed(_) => (None, None),
        };
        let all = [
            ("function", function),
            ("role", role),
            ("headers", self.cloudfront_function),
            ("policy", self.cache_policy),
        ];
        let named = |(kind, name): (&str, Option<&str>)| Some(format!("{kind} {}", name?));
        all.into_iter().filter_map(named).collect()
    }
}

impl Import {
    /// With a role of its own, since the one that it ran as is not this workspace's.
    pub fn config(&self) -> String {
        let Self { function: name, .. } = self;
        let lifecycle = format!("lifecycle {{ ignore_changes = {} }}", self.ignored);
        let role = role().replace(r#"name = "fn""#, &format!(r#"name = "imported-{name}""#));
        let own = (role + &function(name, "v1.zip", &lifecycle))
            .replace(r#"" "fn" {"#, &format!(r#"" "{name}" {{"#))
            .replace("aws_iam_role.fn", &format!("aws_iam_role.{name}"));
        format!("{own}import {{\n to = aws_lambda_function.{name}\n id = {name:?}\n}}\n")
    }
}
