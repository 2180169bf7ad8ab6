//! Finding a distribution by any of its names, and the functions that it runs.

use aws_sdk_cloudfront::types::DistributionSummary;
use aws_sdk_lambda::types::FunctionConfiguration;

use crate::services::lambda::listed;
use crate::services::prelude::*;

/// The functions of one behavior, each as its event and its ARN.
pub struct Associations<'a> {
    /// `*` for the default behavior.
    pub path: &'a str,
    pub cloudfront: Vec<(&'a str, &'a str)>,
    pub lambda: Vec<(&'a str, &'a str)>,
}

/// By id, ARN, domain name, alias or URL. As for a viewer, an exact name comes before a wildcard.
pub fn find(mut all: Vec<DistributionSummary>, name: &str) -> Option<DistributionSummary> {
    let host = name.split_once("://").map_or(name, |(_, rest)| rest);
    let host = host.split(['/', '?', ':']).next().unwrap_or(host);
    let host = host.trim_end_matches('.').to_ascii_lowercase();
    let rank = |each: &DistributionSummary| {
        let aliases = each.aliases().into_iter().flat_map(|all| all.items());
        let names = aliases.chain([&each.id, &each.domain_name]);
        let ranks = names.filter_map(|own| match own.to_ascii_lowercase() {
            own if own == host || each.arn == name => Some(usize::MAX),
            own => host.ends_with(own.strip_prefix('*')?).then_some(own.len()),
        });
        ranks.max()
    };
    let ranked = all.iter().enumerate();
    let (_, best) = ranked
        .filter_map(|(at, each)| Some((rank(each)?, at)))
        .max()?;
    Some(all.swap_remove(best))
}

/// In the order in which CloudFront tries the behaviors.
pub fn associations(distribution: &DistributionSummary) -> Vec<Associations<'_>> {
    // The two kinds of behavior are different types with the same members.
    macro_rules! of {
        ($behavior:expr, $path:expr) => {{
            let cloudfront = $behavior.function_associations().into_iter();
            let lambda = $behavior.lambda_function_associations().into_iter();
            Associations {
                path: $path,
                cloudfront: (cloudfront.flat_map(|all| all.items()))
                    .map(|it| (it.event_type.as_str(), it.function_arn()))
                    .collect(),
                lambda: (lambda.flat_map(|all| all.items()))
                    .map(|it| (it.event_type.as_str(), it.lambda_function_arn()))
                    .collect(),
            }
        }};
    }
    let ordered = distribution.cache_behaviors().into_iter();
    let ordered = ordered.flat_map(|all| all.items());
    let default = distribution.default_cache_behavior();
    (ordered.map(|it| of!(it, it.path_pattern())))
        .chain(default.map(|it| of!(it, "*")))
        .collect()
}

/// Every version of a Lambda function in the context's region, `$LATEST` included.
pub async fn versions(name: &str, cx: &Context) -> Result<Vec<FunctionConfiguration>> {
    let request = cx.lambda().list_versions_by_function().function_name(name);
    listed!(cx, request, versions)
}
