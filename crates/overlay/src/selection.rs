//! Which types the user hands to awsedge. The launcher tells the plugin through the environment.

use std::env;

use anyhow::{Context, Result, bail};
use glob::Pattern;

pub const ALL: &str = "AWSEDGE_ALL";
pub const EXCEPT: &str = "AWSEDGE_EXCEPT";

/// Served unasked, beside all of Lambda and CloudFront. It never grows, or an upgrade would take
/// over the buckets and zones of a script that never asked.
const USUAL: [&str; 14] = [
    "aws_cloudwatch_log_group",
    "aws_iam_policy",
    "aws_iam_role",
    "aws_iam_role_policy",
    "aws_iam_role_policy_attachment",
    "aws_s3_object",
    "data.aws_arn",
    "data.aws_caller_identity",
    "data.aws_cloudwatch_log_group",
    "data.aws_iam_policy",
    "data.aws_iam_policy_document",
    "data.aws_iam_role",
    "data.aws_partition",
    "data.aws_region",
];
const USUAL_SERVICES: [&str; 2] = ["aws_cloudfront", "aws_lambda_"];

#[derive(Clone, Debug, Default)]
pub struct Selection {
    pub all: bool,
    pub except: Vec<Pattern>,
}

impl Selection {
    pub fn from_environment() -> Result<Self> {
        let all = match &*env::var(ALL).unwrap_or_default().trim().to_lowercase() {
            "true" | "1" => true,
            "false" | "0" | "" => false,
            other => bail!("{ALL} is {other:?}: set it to true or false"),
        };
        let mut selection = Self {
            all,
            except: Vec::new(),
        };
        selection.leave_out(&env::var(EXCEPT).unwrap_or_default())?;
        Ok(selection)
    }

    pub fn variables(&self) -> [(&'static str, String); 2] {
        let globs = Vec::from_iter(self.except.iter().map(Pattern::as_str));
        [(ALL, self.all.to_string()), (EXCEPT, globs.join(","))]
    }

    /// Takes globs that commas or spaces set apart.
    pub fn leave_out(&mut self, globs: &str) -> Result<()> {
        let globs = globs.split(|c: char| c == ',' || c.is_whitespace());
        for glob in globs.filter(|glob| !glob.is_empty()) {
            let pattern = Pattern::new(glob)
                .with_context(|| format!("{glob:?} is not a glob of types, such as aws_s3_*"))?;
            self.except.push(pattern);
        }
        Ok(())
    }

    /// `subject` is a type's name, after `data.` for a data source.
    pub fn includes(&self, subject: &str) -> bool {
        let name = subject.trim_start_matches("data.");
        let is_usual =
            USUAL.contains(&subject) || USUAL_SERVICES.iter().any(|start| name.starts_with(start));
        (self.all || is_usual) && !self.except.iter().any(|glob| covers(glob, subject))
    }
}

/// A glob without `data.` covers both a resource and the data source of its name.
pub fn covers(glob: &Pattern, subject: &str) -> bool {
    glob.matches(subject) || glob.matches(subject.trim_start_matches("data."))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_was_asked_for_is_served() {
        let subjects = [
            "aws_lambda_alias",
            "aws_s3_object",
            "data.aws_s3_object",
            "aws_s3_bucket",
            "aws_cloudwatch_log_delivery",
        ];
        for (all, except, served) in [
            (false, "", [true, true, false, false, false]),
            (true, "", [true; 5]),
            (true, "aws_s3_*", [true, false, false, false, true]),
            (true, "data.*, *_bucket", [true, true, false, false, true]),
            (false, "aws_lambda_*", [false, true, false, false, false]),
        ] {
            let mut selection = Selection {
                all,
                ..Selection::default()
            };
            selection.leave_out(except).unwrap();
            let found = subjects.map(|subject| selection.includes(subject));
            assert_eq!(found, served, "{all} {except}");
        }
        assert!(Selection::default().leave_out("aws_[s3").is_err());
    }
}
