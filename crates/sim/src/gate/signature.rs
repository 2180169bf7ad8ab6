//! Tells the service, account and region from a signature's scope. Signatures are not verified.

use crate::api::{Caller, DEFAULT_ACCOUNT, Request};
use crate::services::{Registered, SERVICES};

/// The service, or the name of one that is not simulated; and the caller.
pub fn identify(request: &Request) -> (Result<&'static Registered, String>, Caller) {
    let credential = credential(request).unwrap_or_default();
    let (key, region, service) = match credential.split('/').collect::<Vec<_>>()[..] {
        [key, _, region, service, _] => (key, region, Some(service)),
        // SigV4A has no region in its scope.
        [key, _, service, _] => (key, "us-east-1", Some(service)),
        _ => ("", "us-east-1", None),
    };
    let service = find(service, request).ok_or_else(|| service.unwrap_or_default().to_owned());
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

pub fn is_signed(request: &Request) -> bool {
    credential(request).is_some()
}

fn credential(request: &Request) -> Option<String> {
    request
        .header("authorization")
        .and_then(|header| header.split_once("Credential=")?.1.split([',', ' ']).next())
        .map(str::to_owned)
        .or_else(|| request.param("X-Amz-Credential"))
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

/// Web identity calls are unsigned, and so is `curl`; and two services may sign alike. Then the
/// request's own form decides, and what bears no service's mark is a bucket's.
fn find(signed_for: Option<&str>, request: &Request) -> Option<&'static Registered> {
    let named = |name: &str| Vec::from_iter(SERVICES.iter().filter(|it| it.name() == name));
    let candidates = signed_for.map_or_else(|| SERVICES.iter().collect(), named);
    if let [only] = candidates[..] {
        return Some(only);
    }
    let marked = candidates
        .into_iter()
        .find(|it| it.model.recognises(request));
    marked.or_else(|| named(signed_for.unwrap_or("s3")).first().copied())
}
