//! What CloudFront needs of Lambda.

use std::collections::BTreeSet;
use std::sync::Arc;

use serde_json::Value;

use crate::clock::Time;
use crate::world::{Shared, World};

/// A published version, as CloudFront checks it.
pub struct EdgeVersion {
    /// What GetFunctionConfiguration answers: `State`, `Role`, `Runtime`, `Timeout`, `Layers`...
    pub configuration: Value,
    pub has_provisioned_concurrency: bool,
    pub reserved_concurrency: Option<u64>,
    /// `Auto`, `FunctionUpdate` or `Manual`.
    pub runtime_updates: String,
    pub has_customer_key_on_zip: bool,
}

pub struct EdgeRun {
    /// What the handler returned, or why it did not: it threw, timed out, or its role is gone.
    pub result: Result<Value, String>,
    pub logs: Vec<String>,
}

/// Looks up a version by its ARN, in any account and region.
pub fn version(_world: &World, _arn: &str) -> Option<EdgeVersion> {
    None
}

/// Declares every version that a distribution holds from `since` on, deployed or about to be.
/// A version gains replicas when first held, and they start to drain when the last holder lets go.
pub fn hold(
    _world: &mut World,
    _distribution_id: &str,
    _version_arns: &BTreeSet<String>,
    _since: Time,
) {
}

/// Runs a version's replica.
pub async fn run(_shared: &Arc<Shared>, arn: &str, _event: &Value) -> EdgeRun {
    EdgeRun {
        result: Err(format!("{arn} does not exist")),
        logs: Vec::new(),
    }
}
