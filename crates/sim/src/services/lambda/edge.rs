//! What CloudFront needs of Lambda.

use std::collections::BTreeSet;
use std::sync::Arc;

use serde_json::Value;

use super::invoke::{self, Call};
use super::names::{Target, VersionId};
use super::replicas;
pub use super::replicas::{MASTER_REGION, REGIONS};
use super::settings::RESERVED_ZERO_AT_EDGE;
use crate::clock::Time;
use crate::services::{Shared, World, iam};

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
pub fn version(world: &World, arn: &str) -> Option<EdgeVersion> {
    let target = Target::from_arn(arn)?;
    let (function, id) = target.version(world).ok()?;
    let version = &function.versions[&id];
    let mut provisioned = function.provisioned.keys();
    Some(EdgeVersion {
        configuration: function.describe(id, arn),
        has_provisioned_concurrency: provisioned.any(|it| function.resolve(it) == Some(id)),
        reserved_concurrency: function.reserved,
        runtime_updates: version.runtime_updates["UpdateRuntimeOn"].as_str()?.into(),
        has_customer_key_on_zip: version
            .deployment
            .code
            .source
            .get("SourceKMSKeyArn")
            .is_some(),
    })
}

/// Declares every version that a distribution holds from `since` on, deployed or about to be.
/// A version gains replicas when first held, and they start to drain when the last holder lets go.
pub fn hold(
    world: &mut World,
    distribution_id: &str,
    version_arns: &BTreeSet<String>,
    since: Time,
) {
    replicas::hold(world, distribution_id, version_arns, since);
}

/// Runs a version's replica in `region`, which is where it logs.
pub async fn run(shared: &Arc<Shared>, arn: &str, region: &str, event: &Value) -> EdgeRun {
    let call = replica_call(&shared.world(), arn, region);
    let call = match call {
        Ok(call) => call,
        Err(reason) => {
            return EdgeRun {
                result: Err(reason),
                logs: Vec::new(),
            };
        }
    };
    let run = invoke::execute(shared, &call, event).await;
    EdgeRun {
        logs: run.lines().map(|line| line.text.clone()).collect(),
        result: run.result.map_err(|failure| failure.to_string()),
    }
}

fn replica_call(world: &World, arn: &str, region: &str) -> Result<Call, String> {
    let missing = || format!("{arn} does not exist");
    let target = Target::from_arn(arn).ok_or_else(missing)?;
    let function = target.find(world).map_err(|_| missing())?;
    let id = VersionId::parse(target.key()).ok_or_else(missing)?;
    if function.reserved == Some(0) && world.settings.text(&RESERVED_ZERO_AT_EDGE) == "throttles" {
        return Err(format!("{arn} is throttled: its reserved concurrency is 0"));
    }
    let mut call = Call::new(function, id, &target);
    let role = call.program.deployment.text("Role");
    if !iam::service_can_assume(world, role, "edgelambda.amazonaws.com") {
        return Err(format!(
            "its role {role} is gone, or edgelambda.amazonaws.com cannot assume it"
        ));
    }
    call.program.owner.region = region.into();
    call.program.name = format!("{MASTER_REGION}.{}", function.name());
    if call.program.log_group == format!("/aws/lambda/{}", function.name()) {
        call.program.log_group = format!("/aws/lambda/{}", call.program.name);
    }
    Ok(call)
}
