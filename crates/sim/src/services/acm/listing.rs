//! Listing certificates.

use serde_json::{Value, json};

use super::certificate::Certificate;
use crate::error::{ApiError, ApiResult};
use crate::protocol::{Input, Paging, one_or_many, strings};
use crate::services::World;

const PAGING: Paging = Paging {
    marker: "NextToken",
    limit: "MaxItems",
    most: 1000,
    bad_marker: "InvalidArgsException",
};

pub fn list(world: &mut World, input: &Input) -> ApiResult<Value> {
    input.refuse(&[
        "CertificateKeyPairOrigins",
        "RootHierarchyTypes",
        "SortBy",
        "SortOrder",
    ])?;
    let mut filters = input["Includes"].as_object().into_iter().flatten();
    if filters.any(|(name, _)| name != "keyTypes") {
        return Err(ApiError::not_simulated("filters other than keyTypes"));
    }
    let key_types = Vec::from_iter(strings(&input["Includes"]["keyTypes"]));
    let has_wanted_key = |it: &Certificate| match &key_types[..] {
        [] => matches!(it.key_algorithm(), "RSA_1024" | "RSA_2048") && it.domain_name().is_some(),
        wanted => wanted.contains(&it.key_algorithm()),
    };
    let statuses = one_or_many(&input["CertificateStatuses"]);
    let listed = (world.acm.certificates.values())
        .filter(|it| it.is_in(&input.caller) && it.is_visible(world) && has_wanted_key(it))
        .filter(|it| statuses.is_empty() || statuses.contains(&json!(it.status)))
        .map(|it| (it.arn.clone(), it.summary()));
    let page = input.page(&PAGING, listed)?;
    Ok(json!({"CertificateSummaryList": page.items, "NextToken": page.next}))
}
