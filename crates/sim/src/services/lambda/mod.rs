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
mod log_events;
mod names;
mod needs;
mod options;
mod passing;
mod permissions;
mod policy;
mod provisioned;
mod replicas;

mod settings;
mod source_rules;
mod tagging;
pub mod url_traffic;
mod urls;
mod versions;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use function::Function;
use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use serde_json::{Value, json};

pub use code::download;
pub use deletion::delete_as_role;

use crate::api::Caller;
use crate::clock::Time;
use crate::error::ApiResult;
use crate::protocol::{Dialect, Input, Paging};
use crate::rates::Rate;
use crate::services::{
    Dump, Exclusive, Need, Operation, Passing, Service, Shared, World, smaller_than,
};
use crate::settings::{Setting, Settings};

pub struct Lambda;

impl Service for Lambda {
    fn name(&self) -> &'static str {
        "lambda"
    }

    fn operations(&self) -> Vec<Operation> {
        [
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
        ]
        .concat()
    }

    fn needs(&self, _: &World, input: &Input, usual: Need) -> Vec<Need> {
        needs::of(input, usual)
    }

    fn settings(&self) -> &'static [&'static Setting] {
        settings::SETTINGS
    }

    fn dialect(&self, usual: Dialect) -> Dialect {
        Dialect {
            throttled: (429, "TooManyRequestsException"),
            internal: (500, "ServiceException"),
            error_fields: errors::fields,
            ..usual
        }
    }

    fn passing_errors(&self) -> &'static [Passing] {
        passing::ERRORS
    }

    fn dump(&self, world: &World, dump: &mut Dump) {
        dump::dump(world, dump);
    }

    fn settle(&self, world: &mut World) {
        settle(world);
    }

    fn rate(&self, _: &Settings, operation: &Operation, caller: &Caller) -> Option<Rate> {
        let (bucket, per_second) = match operation.name {
            "Invoke" => return None,
            "GetFunction" => ("GetFunction", 100.0),
            "GetPolicy" => ("GetPolicy", 15.0),
            _ => ("control", 15.0),
        };
        Some(Rate {
            key: arn(caller, "rate", bucket),
            per_second,
            burst: per_second,
        })
    }

    fn check_size(&self, operation: &str, size: usize) -> ApiResult<()> {
        match operation {
            "Invoke" => smaller_than(
                6_291_456,
                "RequestTooLargeException",
                "InvokeFunction",
                size,
            ),
            name => smaller_than(70_167_211, "RequestEntityTooLargeException", name, size),
        }
    }

    fn reads_lag(&self) -> bool {
        true
    }

    fn exclusive(&self, world: &World, input: &Input) -> Option<Exclusive> {
        let racing = matches!(
            input.operation,
            "AddPermission"
                | "RemovePermission"
                | "UpdateFunctionCode"
                | "UpdateFunctionConfiguration"
        );
        let window = world.settings.count(&settings::WRITE_OVERLAP_MS) as u64;
        let target = names::Target::of(input).ok();
        Some(Exclusive {
            arn: target.filter(|_| racing && window > 0)?.arn,
            duration: Duration::from_millis(window),
            refusal: errors::concurrent_update(),
        })
    }

    fn afterwards(&self, shared: &Arc<Shared>, call: &Operation) -> Option<BoxFuture<'static, ()>> {
        let may_warm = matches!(call.name, "PutProvisionedConcurrencyConfig" | "UpdateAlias");
        may_warm.then(|| provisioned::run_init_code(Arc::clone(shared)).boxed())
    }
}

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

/// Whether there is such a function, version or alias, and its own policy allows this.
pub fn policy_allows(world: &World, arn: &str, question: &super::iam::Question) -> bool {
    names::Target::from_arn(arn).is_some_and(|target| {
        let policy = target
            .find(world)
            .map(|it| it.policy(target.key()).document());
        question.allowed_by(&policy.ok())
    })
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
