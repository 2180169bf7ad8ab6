//! What the account serves: the answer that a viewer gets from each distribution, the pages and DNS
//! records behind it, and the code that a caller of each function or alias reaches. Ids and version numbers are left out.

use std::sync::atomic::{AtomicUsize, Ordering};

use awsedge_rig::Cloud;
use serde_json::Value;

/// A line for each of those, sorted.
pub fn served(cloud: &Cloud) -> Vec<String> {
    let dump = cloud.control("GET", "state", "").json();
    let all = |kind: &str| dump[kind].as_object().into_iter().flatten();
    let mut lines = Vec::new();
    for (_, distribution) in all("cloudfront_distribution") {
        let answer = answer(cloud, distribution["DomainName"].as_str().unwrap());
        lines.push(format!("a {} site: {answer}", distribution["Status"]));
    }
    for (arn, object) in all("s3_object") {
        let (_, key) = arn.split_once('/').unwrap();
        let kind = &object["Headers"]["content-type"];
        lines.push(format!("{key} is {kind}, {}", object["Md5"]));
    }
    for (_, record) in all("route53_record") {
        lines.push(format!("{} has {}", record["Name"], record["Type"]));
    }
    for (arn, function) in all("cloudfront_function") {
        lines.push(format!("{arn} runs {}", function["LiveCode"]));
    }
    let versions = &dump["lambda_function_version"];
    for (arn, function) in all("lambda_function") {
        let number = |name: &String| name.strip_prefix(arn)?.strip_prefix(':')?.parse().ok();
        let numbers = all("lambda_function_version").filter_map(|(name, _)| number(name));
        let newest: u32 = numbers.max().unwrap_or_default();
        let published = code(&versions[format!("{arn}:{newest}")]);
        lines.push(format!(
            "{arn} runs {}, published {published}",
            code(function)
        ));
    }
    for (arn, alias) in all("lambda_alias") {
        let (function, _) = arn.rsplit_once(':').unwrap();
        let version = alias["FunctionVersion"].as_str().unwrap();
        let code = code(&versions[format!("{function}:{version}")]);
        let warmth = &alias["ProvisionedConcurrency"]["Status"];
        lines.push(format!("{arn} runs {code}, warm-up {warmth}"));
    }
    lines.sort();
    lines
}

/// The status, and the release that a story's code gives.
pub fn answer(cloud: &Cloud, domain: &str) -> String {
    // No cache has this path.
    static LOOKS: AtomicUsize = AtomicUsize::new(0);
    let reply = cloud.view(&format!(
        "{domain}/{}",
        LOOKS.fetch_add(1, Ordering::Relaxed)
    ));
    format!("{} {}", reply.status, reply.header("x-release"))
}

fn code(version: &Value) -> String {
    format!("{} {}", version["CodeSha256"], version["Handler"])
}
