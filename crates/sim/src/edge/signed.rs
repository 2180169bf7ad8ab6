//! Signed URLs and signed cookies, for behaviors with trusted key groups.

use aws_lc_rs::signature::{self, UnparsedPublicKey, VerificationAlgorithm};
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::Value;

use super::{Failure, headers};
use crate::api::Request;
use crate::protocol::Xml;
use crate::services::World;
use crate::services::cloudfront::signing_keys::{KEY_GROUP, PUBLIC_KEY};
use crate::wildcard::matches;

const PARAMETERS: [&str; 5] = [
    "Key-Pair-Id",
    "Signature",
    "Expires",
    "Policy",
    "Hash-Algorithm",
];

/// Also takes the signature out of the query, so that it neither splits the cache nor goes further.
pub fn check(
    world: &World,
    account: &str,
    behavior: &Xml,
    request: &mut Request,
) -> Result<(), Failure> {
    if !behavior.flag("TrustedKeyGroups/Enabled") && !behavior.flag("TrustedSigners/Enabled") {
        return Ok(());
    }
    let [key_id, signature, expires, policy, hash] =
        PARAMETERS.map(|name| parameter(request, name));
    let key_id = key_id
        .ok_or_else(|| Failure::refused("Missing Key-Pair-Id query parameter or cookie value"))?;
    let key = trusted_key(world, account, behavior, &key_id)
        .ok_or_else(|| Failure::refused("Unknown Key"))?;
    request.query = without_signature(&request.query);
    let mark = if request.query.is_empty() { "" } else { "?" };
    let url = format!(
        "https://{}{}{mark}{}",
        request.host, request.path, request.query
    );
    let policy = policy
        .and_then(|policy| decode(&policy))
        .unwrap_or_else(|| {
            let condition = format!(
                r#"{{"DateLessThan":{{"AWS:EpochTime":{}}}}}"#,
                expires.unwrap_or_default()
            );
            format!(r#"{{"Statement":[{{"Resource":"{url}","Condition":{condition}}}]}}"#)
                .into_bytes()
        });
    let algorithm: &'static dyn VerificationAlgorithm = match hash.as_deref() {
        Some("SHA256") => &signature::RSA_PKCS1_2048_8192_SHA256,
        _ => &signature::RSA_PKCS1_1024_8192_SHA1_FOR_LEGACY_USE_ONLY,
    };
    let signature = signature
        .and_then(|signature| decode(&signature))
        .unwrap_or_default();
    let denied = |cause| Err(Failure::new(403, "Access denied", cause));
    if UnparsedPublicKey::new(algorithm, key)
        .verify(&policy, &signature)
        .is_err()
    {
        return denied("the signature does not match");
    }
    let statement = &serde_json::from_slice::<Value>(&policy).unwrap_or_default()["Statement"][0];
    let time = |condition: &str| statement["Condition"][condition]["AWS:EpochTime"].as_f64();
    let now = Some(world.now.epoch_seconds());
    if now >= time("DateLessThan") || now <= time("DateGreaterThan") {
        return denied("the signature is not valid at this time");
    }
    match statement["Resource"]
        .as_str()
        .is_none_or(|pattern| matches(&pattern.replace("\\?", "?"), &url))
    {
        true => Ok(()),
        false => denied("the signed policy is for another URL"),
    }
}

fn parameter(request: &Request, name: &str) -> Option<String> {
    let prefix = format!("CloudFront-{name}=");
    let in_cookies = || {
        headers::cookies(&request.headers)
            .iter()
            .find_map(|pair| Some(pair.strip_prefix(&prefix)?.into()))
    };
    request.param(name).or_else(in_cookies)
}

fn without_signature(query: &str) -> String {
    let is_own = |pair: &&str| !PARAMETERS.contains(&pair.split('=').next().unwrap_or_default());
    query
        .split('&')
        .filter(is_own)
        .collect::<Vec<_>>()
        .join("&")
}

fn decode(text: &str) -> Option<Vec<u8>> {
    STANDARD
        .decode(text.replace('-', "+").replace('_', "=").replace('~', "/"))
        .ok()
}

/// The key in DER, if one of the behavior's groups holds it.
fn trusted_key(world: &World, account: &str, behavior: &Xml, id: &str) -> Option<Vec<u8>> {
    let live = |kind, id| world.cloudfront.at_edge(kind, account, id)?.live_config();
    let groups = behavior
        .item_texts("TrustedKeyGroups")
        .into_iter()
        .filter_map(|group| live(&KEY_GROUP, group));
    let member = groups
        .flat_map(|group| group.all("Items/PublicKey"))
        .find(|key| key.text == id)?;
    let lines = live(&PUBLIC_KEY, &member.text)?.text("EncodedKey").lines();
    STANDARD
        .decode(
            lines
                .filter(|line| !line.starts_with('-'))
                .collect::<String>(),
        )
        .ok()
}
