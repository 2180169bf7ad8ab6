//! What Lambda@Edge asks of a function version and of its role, which only AWS can tell.
//!
//! Only versions that are new to a distribution are looked up. A lookup that fails skips the check:
//! CloudFront still has the last word.

use std::sync::Arc;
use std::time::Duration;

use aws_sdk_cloudfront::types::DistributionConfig;
use aws_sdk_lambda::types::{self as aws, FunctionConfiguration};
use engine::arn::Arn;
use futures_util::future::join_all;
use percent_encoding::percent_decode_str;
use tokio::time::Instant;

use super::checks::{BehaviorOutline, OriginIds, is_version};
use crate::services::cloudfront::usage;
use crate::services::lambda::reference::FunctionRef;
use crate::services::lambda::{EDGE_REGION, retention};
use crate::services::prelude::*;

const PRINCIPALS: [&str; 2] = ["lambda.amazonaws.com", "edgelambda.amazonaws.com"];
const TRUST_SUMMARY: &str = "Lambda@Edge cannot assume the function's role";
/// How long IAM may show a trust policy as it was before a change.
const TRUST_LAG: Duration = Duration::from_secs(5);

/// What a version must not have, how to tell, and the fix.
type Rule = (
    &'static str,
    fn(&FunctionConfiguration) -> bool,
    &'static str,
);

/// CloudFront is known to refuse these.
const ENFORCED: &[Rule] = &[
    (
        "environment variables",
        |version| {
            let variables = version.environment().and_then(|all| all.variables());
            variables.is_some_and(|variables| !variables.is_empty())
        },
        "Remove its environment block, and put the values in the code or in an origin's custom_header",
    ),
    (
        "layers",
        |version| !version.layers().is_empty(),
        "Remove its layers, and put their code in the zip",
    ),
    (
        "the architecture arm64",
        |version| version.architectures().contains(&aws::Architecture::Arm64),
        "Set its architectures to [\"x86_64\"]",
    ),
    (
        "a container image",
        |version| version.package_type() == Some(&aws::PackageType::Image),
        "Package it as a zip",
    ),
    (
        "a timeout over 30 seconds",
        |version| version.timeout() > Some(30),
        "Lower its timeout",
    ),
];

/// AWS documents these as unsupported.
const DOCUMENTED: &[Rule] = &[
    (
        "a runtime other than Node.js and Python",
        |version| {
            let is_supported =
                |name: &str| name.starts_with("nodejs") || name.starts_with("python");
            version.runtime().is_some_and(|x| !is_supported(x.as_str()))
        },
        "Change its runtime",
    ),
    (
        "a VPC",
        |version| (version.vpc_config()).is_some_and(|vpc| !vpc.subnet_ids().is_empty()),
        "Remove its vpc_config",
    ),
    (
        "a dead-letter queue",
        |version| {
            let target = version.dead_letter_config().and_then(|x| x.target_arn());
            target.is_some_and(|arn| !arn.is_empty())
        },
        "Remove its dead_letter_config",
    ),
    (
        "active tracing",
        |version| {
            version.tracing_config().and_then(|x| x.mode()) == Some(&aws::TracingMode::Active)
        },
        "Remove its tracing_config",
    ),
    (
        "over 512 MB of ephemeral storage",
        |version| version.ephemeral_storage().is_some_and(|x| x.size() > 512),
        "Remove its ephemeral_storage",
    ),
    (
        "a zip over 50 MB",
        |version| version.code_size() > 50 << 20,
        "Make its zip smaller",
    ),
];

/// Core plans again just before it applies, so this also sees the ARNs that were unknown at first.
pub async fn check_plan(
    behaviors: &[BehaviorOutline<'_>],
    origins: &OriginIds,
    before: Option<DistributionConfig>,
    cx: &Context,
) -> Result {
    for behavior in behaviors {
        behavior.check(origins, &cx.call.report);
    }
    if cx.call.report.has_errors() {
        return Ok(());
    }
    let mut seen = before.as_ref().map(usage::references).unwrap_or_default();
    let places = behaviors.iter().flat_map(|each| &each.lambdas);
    let named = places.filter_map(|each| Some((each.arn.known()?, &each.arn)));
    let mut checks = Vec::new();
    for (arn, place) in named {
        if seen.insert(arn.clone()) {
            retention::spare(&arn, None, cx);
            checks.push(check_version(arn, place, cx));
        }
    }
    join_all(checks).await;
    Ok(())
}

/// Before the first write, when any change to the roles in the same apply has been made.
pub async fn check_roles(
    wanted: &DistributionConfig,
    before: Option<&DistributionConfig>,
    cx: &Context,
) -> Result {
    let before = before.map(usage::references).unwrap_or_default();
    for arn in &(&usage::references(wanted) - &before) {
        let Some(version) = version(arn, cx).await else {
            continue;
        };
        let deadline = Instant::now() + TRUST_LAG;
        while let Some(problem) = distrust(&version, cx).await {
            if Instant::now() >= deadline {
                return Err(Error::new(TRUST_SUMMARY, problem));
            }
            cx.sleep(TRUST_LAG / 4, "IAM to show a trust policy")
                .await?;
        }
    }
    Ok(())
}

async fn check_version(arn: String, place: &View<'_, String>, cx: &Context) {
    let account = FunctionRef::parse(&arn).account;
    if (account.zip(cx.session.account.as_deref())).is_some_and(|(its, ours)| its != ours) {
        let detail = "AWS documents that a Lambda@Edge function must be in the distribution's \
                      account, and may refuse this one. Publish it in this account.";
        return cx.report(place.warning("A function of another account", detail));
    }
    let Some(version) = version(&arn, cx).await else {
        return;
    };
    let name = version.function_name().unwrap_or_default();
    let broken = |rules: &'static [Rule]| rules.iter().filter(|rule| rule.1(&version));
    let explain = |what, verdict, fix| {
        format!(
            "{} names a version of the function {name} that has {what}, {verdict}. {fix}, \
             and publish a new version.",
            place.path()
        )
    };
    for (what, _, fix) in broken(ENFORCED) {
        let detail = explain(what, "which CloudFront refuses", fix);
        cx.report(place.error(format!("Lambda@Edge does not allow {what}"), detail));
    }
    for (what, _, fix) in broken(DOCUMENTED) {
        let detail = explain(
            what,
            "which AWS documents as unsupported and may refuse",
            fix,
        );
        cx.report(place.warning(format!("Lambda@Edge does not support {what}"), detail));
    }
    // Not an error yet, since the same apply may correct the role.
    if let Some(problem) = distrust(&version, cx).await {
        let detail = format!("{problem} Unless this apply does so, it will fail.");
        cx.report(place.warning(TRUST_SUMMARY, detail));
    }
}

async fn version(arn: &str, cx: &Context) -> Option<Arc<FunctionConfiguration>> {
    let function = FunctionRef::parse(arn);
    if !is_version(&function) || function.region != Some(EDGE_REGION) {
        return None;
    }
    let cx = cx.in_region(EDGE_REGION);
    let read = async {
        let request = cx.lambda().get_function().function_name(arn);
        let reply = cx.call(|| request.clone().send()).await?;
        (reply.configuration).ok_or_else(|| Error::incomplete("the function's configuration"))
    };
    // A version never changes, so the plan's lookup also serves the apply that follows it.
    let key = format!("edge version {arn}");
    cx.recent(&key, cx.optional(read)).await.ok()
}

/// What is wrong with the trust policy of the version's role, if anything surely is.
async fn distrust(version: &FunctionConfiguration, cx: &Context) -> Option<String> {
    let role = Arn::parse(version.role()?)?.name();
    let request = cx.iam().get_role().role_name(role);
    let reply = cx.optional(cx.call(|| request.clone().send())).await.ok()?;
    let policy = reply.role?.assume_role_policy_document?;
    let missing = missing_principal(&percent_decode_str(&policy).decode_utf8().ok()?)?;
    Some(format!(
        "The function {} runs as the role {role}, whose trust policy does not name {missing}. \
         In its assume_role_policy, allow sts:AssumeRole for both {}.",
        version.function_name()?,
        PRINCIPALS.join(" and ")
    ))
}

/// Errs on the side of trust: a wildcard anywhere may stand for a principal.
fn missing_principal(policy: &str) -> Option<&'static str> {
    let names = |text: &str| policy.to_lowercase().contains(&format!("\"{text}\""));
    let missing = PRINCIPALS.into_iter().find(|principal| !names(principal));
    missing.filter(|_| !names("*"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_trust_policy_must_name_both_services() {
        for (principal, missing) in [
            (r#""lambda.amazonaws.com""#, Some(PRINCIPALS[1])),
            (r#""edgelambda.amazonaws.com""#, Some(PRINCIPALS[0])),
            (
                r#"["edgelambda.amazonaws.com","lambda.amazonaws.com"]"#,
                None,
            ),
            (r#""*""#, None),
        ] {
            let policy = format!(r#"{{"Statement":[{{"Principal":{{"Service":{principal}}}}}]}}"#);
            assert_eq!(missing_principal(&policy), missing, "{principal}");
        }
    }
}
