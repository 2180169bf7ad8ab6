//! Lambda.

mod aliases;
mod capacity_providers;
mod code;
mod code_signing;
mod concurrency;
mod configuration;
mod deletion;
mod dump;
pub mod edge;
mod errors;
mod event_sources;
mod function;
mod functions;
mod invoke;
mod invoke_configs;
mod layers;
mod names;
mod options;
mod permissions;
mod policy;
mod provisioned;
mod replicas;
mod sandbox;
mod settings;
mod tagging;
pub mod url_traffic;
mod urls;
mod versions;

use std::collections::BTreeMap;
use std::sync::LazyLock;
use std::time::Duration;

use serde_json::{Value, json};

pub use code::download;
pub use deletion::delete_as_role;
pub use dump::dump;
pub use errors::concurrent_update;
pub use provisioned::run_init_code;
pub use sandbox::Sandboxes;
pub use settings::SETTINGS;

use crate::api::{Caller, Operation, Request, Service};
use crate::clock::Time;
use crate::error::ApiResult;
use crate::model::{Api, Input, Model, Paging, Protocol};
use crate::world::World;
use function::Function;

pub static API: Api = Api {
    service: Service::Lambda,
    protocol: Protocol::RestJson,
    model: LazyLock::new(|| Model::parse(include_str!("../../models/lambda.json"))),
    operations: &[
        aliases::OPERATIONS,
        capacity_providers::OPERATIONS,
        code_signing::OPERATIONS,
        concurrency::OPERATIONS,
        deletion::OPERATIONS,
        event_sources::OPERATIONS,
        functions::OPERATIONS,
        invoke::OPERATIONS,
        invoke_configs::OPERATIONS,
        layers::OPERATIONS,
        options::OPERATIONS,
        permissions::OPERATIONS,
        provisioned::OPERATIONS,
        tagging::OPERATIONS,
        urls::OPERATIONS,
        versions::OPERATIONS,
    ],
};

/// Each kind of object, by ARN.
#[derive(Clone, Default)]
pub struct State {
    functions: BTreeMap<String, Function>,
    layers: BTreeMap<String, layers::LayerVersion>,
    mappings: BTreeMap<String, event_sources::Mapping>,
    signing_configs: BTreeMap<String, code_signing::Config>,
    capacity_providers: BTreeMap<String, capacity_providers::Provider>,
    /// The last version of each function and layer. It outlives them, so no number is reused.
    last_versions: BTreeMap<String, u64>,
}

/// Whether the rate limits let this call through.
pub fn admit(world: &mut World, operation: &Operation, caller: &Caller) -> bool {
    let (bucket, rate) = match operation.name {
        "Invoke" => return true,
        "GetFunction" => ("GetFunction", 100.0),
        "GetPolicy" => ("GetPolicy", 15.0),
        _ => ("control", 15.0),
    };
    world.admit(arn(caller, "rate", bucket), rate, rate)
}

/// For a write that must not overlap another on its function: the function, and how long it takes.
pub fn exclusive(
    world: &World,
    operation: &Operation,
    request: &Request,
) -> Option<(String, Duration)> {
    let racing = matches!(
        operation.name,
        "AddPermission" | "RemovePermission" | "UpdateFunctionCode" | "UpdateFunctionConfiguration"
    );
    let window = world.settings.count(&settings::WRITE_OVERLAP_MS) as u64;
    if !racing || window == 0 {
        return None;
    }
    let target = names::Target::parse(&request.caller, request.segments().get(2)?, None).ok()?;
    Some((target.arn, Duration::from_millis(window)))
}

/// Whether `run_init_code` may have work after this call.
pub fn may_start_warm_up(operation: &Operation) -> bool {
    matches!(
        operation.name,
        "PutProvisionedConcurrencyConfig" | "UpdateAlias"
    )
}

/// Completes whatever is due by `world.now`.
pub fn settle(world: &mut World) {
    let mut functions = std::mem::take(&mut world.lambda.functions);
    for function in functions.values_mut() {
        function.settle(world);
        provisioned::settle(world, function);
        replicas::settle(world, function);
    }
    world.lambda.functions = functions;
    event_sources::settle(world);
    capacity_providers::settle(world);
}

impl State {
    fn next_version(&mut self, arn: &str) -> u64 {
        let last = self.last_versions.entry(arn.into()).or_default();
        *last += 1;
        *last
    }
}

fn arn(caller: &Caller, kind: &str, name: &str) -> String {
    caller.arn("lambda", &format!("{kind}:{name}"))
}

/// The objects in the caller's account and region.
fn owned<'a, T>(
    objects: &'a BTreeMap<String, T>,
    caller: &Caller,
) -> impl Iterator<Item = (&'a String, &'a T)> + use<'a, T> {
    let prefix = caller.arn("lambda", "");
    objects
        .iter()
        .filter(move |(arn, _)| arn.starts_with(&prefix))
}

fn list(
    input: &Input,
    field: &str,
    items: impl IntoIterator<Item = (String, Value)>,
) -> ApiResult<Value> {
    const PAGING: Paging = Paging {
        marker: "Marker",
        limit: "MaxItems",
        most: 50,
        bad_marker: "InvalidParameterValueException",
    };
    let page = input.page(&PAGING, items)?;
    Ok(json!({field: page.items, "NextMarker": page.next}))
}

fn timestamp(time: Time) -> String {
    time.format("%Y-%m-%dT%H:%M:%S.%3f+0000")
}
