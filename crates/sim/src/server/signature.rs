//! Tells the service, account and region from a signature's scope. Signatures are not verified.

use crate::api::{Caller, DEFAULT_ACCOUNT, Request, Service};

/// The service, or the name of one that is not simulated; and the caller.
pub fn identify(request: &Request) -> (Result<Service, String>, Caller) {
    let credential = request
        .header("authorization")
        .and_then(|header| header.split_once("Credential=")?.1.split([',', ' ']).next())
        .map(str::to_owned)
        .or_else(|| request.param("X-Amz-Credential"))
        .unwrap_or_default();
    let (key, region, service) = match credential.split('/').collect::<Vec<_>>()[..] {
        [key, _, region, service, _] => (key, region, Some(service)),
        // SigV4A has no region in its scope.
        [key, _, service, _] => (key, "us-east-1", Some(service)),
        _ => ("", "us-east-1", None),
    };
    let service = match service {
        Some(name) => Service::named(name).ok_or_else(|| name.to_owned()),
        None => Ok(unsigned(request)),
    };
    let region = if is_region(region) {
        region
    } else {
        "us-east-1"
    };
    (
        service,
        Caller {
            account: account_of(key).into(),
            region: region.into(),
            access_key: key.into(),
        },
    )
}

/// A key of 12 digits is that account. STS puts the account into the keys that it makes.
fn account_of(key: &str) -> &str {
    let digits = key
        .strip_prefix("ASIA")
        .and_then(|rest| rest.get(..12))
        .unwrap_or(key);
    if digits.len() == 12 && digits.bytes().all(|byte| byte.is_ascii_digit()) {
        digits
    } else {
        DEFAULT_ACCOUNT
    }
}

fn is_region(text: &str) -> bool {
    (1..=32).contains(&text.len())
        && text
            .bytes()
            .all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-'))
}

/// Web identity calls are unsigned, and so is `curl`.
fn unsigned(request: &Request) -> Service {
    let first = request.path.split('/').nth(1).unwrap_or_default();
    let target = request.header("x-amz-target").unwrap_or_default();
    let dated = first.len() == 10 && first.starts_with("20") && first.matches('-').count() == 2;
    match first {
        "2020-05-31" => Service::CloudFront,
        "key-value-stores" => Service::KeyValueStore,
        "schedules" | "schedule-groups" => Service::Scheduler,
        _ if dated => Service::Lambda,
        "" if target.starts_with("Logs_") => Service::Logs,
        "" if target.starts_with("AmazonSSM.") => Service::Ssm,
        "" if target.starts_with("ResourceGroupsTagging") => Service::Tagging,
        "" if request.method == http::Method::POST => {
            let form = String::from_utf8_lossy(&request.body);
            if form.contains("Version=2010-05-08") {
                Service::Iam
            } else {
                Service::Sts
            }
        }
        _ => Service::S3,
    }
}
