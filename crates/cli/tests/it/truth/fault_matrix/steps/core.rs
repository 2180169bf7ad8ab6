//! What Terraform core does for one resource, against a provider and a simulator in this process.

use std::sync::{Arc, LazyLock, Mutex};

use awsedge_rig::Cloud;
use awsedge_sim::{Options, Sim};
use serde_json::json;
use tfplugin::proto::{self, DynamicValue, Message, ResourceIdentityData, Severity};
use tfplugin::transport::{Handler, only_reply};
use tfplugin::{Catalog, Schema, Value};
use tokio::runtime::{Builder, Runtime};

use crate::truth::fault_matrix::subject::SPEED;

pub static RUNTIME: LazyLock<Runtime> = LazyLock::new(runtime);

pub static CATALOG: LazyLock<Catalog> = LazyLock::new(awsedge_provider::catalog);

/// What state holds for one resource.
#[derive(Clone)]
pub struct Instance {
    pub kind: String,
    /// Null if it does not exist.
    pub value: Value,
    pub private: Vec<u8>,
    pub identity: Option<ResourceIdentityData>,
    pub is_tainted: bool,
}

/// A configured provider, as one Terraform command has it.
pub struct Provider {
    handler: Arc<dyn Handler>,
    /// The details of its changes' diagnostics.
    pub said: Mutex<String>,
}

/// The errors of a call.
pub type Outcome<T = ()> = Result<T, String>;

macro_rules! ask {
    ($provider:expr, $method:literal, $request:expr => $response:ident) => {{
        let replies = $provider
            .handler
            .clone()
            .call($method, $request.encode_to_vec().into());
        proto::$response::decode(only_reply(replies).await.unwrap()).unwrap()
    }};
}

/// The SDK's futures are large in a debug build.
pub fn runtime() -> Runtime {
    let mut runtime = Builder::new_multi_thread();
    let runtime = runtime.enable_all().thread_stack_size(16 << 20).build();
    runtime.expect("a runtime starts")
}

pub fn start_simulator() -> (Sim, Cloud) {
    let options = Options {
        speed: SPEED.into(),
        ..Options::default()
    };
    let sim = RUNTIME.block_on(Sim::start(options)).unwrap();
    sim.set("replica_lifetime", "1000000000").unwrap();
    sim.set("lambda_timeout_slack", "60").unwrap();
    let cloud = Cloud::at(sim.address());
    (sim, cloud)
}

/// The provider block, with nothing left to this process's environment.
pub fn aimed(block: &Value, sim: &Sim, sweeps: bool) -> Option<DynamicValue> {
    let schema = CATALOG.provider.schema();
    // Every one, so that a new service cannot reach for AWS.
    let endpoints = schema.body().attribute("endpoints").unwrap();
    let services = endpoints.ty().body().unwrap().attributes().iter();
    let endpoints: serde_json::Value = services.map(|it| (it.name, sim.url())).collect();
    let settings = json!({
        "endpoints": [endpoints],
        "region": "us-east-1",
        "access_key": "test",
        "secret_key": "test",
        "profile": "default",
        "shared_config_files": ["/dev/null"],
        "shared_credentials_files": ["/dev/null"],
        "skip_metadata_api_check": "true",
        "no_proxy": "*",
        "sweep_on_apply": sweeps.then_some(true),
    });
    let (typed, mut block) = (
        Value::from_json(schema.ty(), &settings).unwrap(),
        block.clone(),
    );
    for name in settings.as_object().unwrap().keys() {
        block.set(name, typed.get(name).clone());
    }
    encode(schema, &block)
}

impl Provider {
    pub fn new() -> Self {
        Self {
            handler: awsedge_provider::handler(),
            said: Mutex::default(),
        }
    }

    pub async fn configure(&self, config: Option<DynamicValue>) -> Outcome {
        let request = proto::ConfigureRequest {
            config,
            ..Default::default()
        };
        errors(&ask!(self, "Configure", request => ConfigureResponse).diagnostics)
    }

    /// `terraform apply`, where a null `config` destroys.
    pub async fn apply(&self, instance: &mut Instance, config: &Value) -> Outcome {
        self.refresh(instance).await?;
        let mut plan = self.plan(instance, config).await?;
        let is_replaced = instance.is_tainted || !plan.requires_replace.is_empty();
        if is_replaced && !config.is_null() && !instance.value.is_null() {
            self.change(instance, &Value::Null, Value::Null).await?;
            plan = self.plan(instance, config).await?;
        }
        let planned = decode(instance.schema(), &plan.planned_state);
        if same(&planned, &instance.value) {
            return Ok(());
        }
        self.change(instance, config, planned).await
    }

    pub async fn import(&self, kind: &str, id: &str) -> Outcome<Instance> {
        let request = proto::ImportResourceStateRequest {
            type_name: kind.to_owned(),
            id: id.to_owned(),
            ..Default::default()
        };
        let mut found = ask!(self, "ImportResourceState", request => ImportResourceStateResponse);
        errors(&found.diagnostics)?;
        let found = found.imported_resources.remove(0);
        Ok(Instance {
            kind: found.type_name,
            value: decode(CATALOG.resources[kind].schema(), &found.state),
            private: found.private,
            identity: found.identity,
            is_tainted: false,
        })
    }

    /// The attributes that `terraform plan` would change.
    pub async fn pending(&self, instance: &mut Instance, config: &Value) -> Outcome<Vec<&str>> {
        self.refresh(instance).await?;
        let plan = self.plan(instance, config).await?;
        let planned = decode(instance.schema(), &plan.planned_state);
        Ok(instance.differing(&planned).collect())
    }

    pub async fn refresh(&self, instance: &mut Instance) -> Outcome {
        let request = proto::ReadResourceRequest {
            type_name: instance.kind.clone(),
            current_state: encode(instance.schema(), &instance.value),
            private: instance.private.clone(),
            current_identity: instance.identity.clone(),
            ..Default::default()
        };
        let read = ask!(self, "ReadResource", request => ReadResourceResponse);
        errors(&read.diagnostics)?;
        instance.take(&read.new_state, read.private, read.new_identity);
        Ok(())
    }

    async fn plan(
        &self,
        instance: &Instance,
        config: &Value,
    ) -> Outcome<proto::PlanResourceChangeResponse> {
        let request = proto::PlanResourceChangeRequest {
            type_name: instance.kind.clone(),
            prior_state: encode(instance.schema(), &instance.value),
            config: encode(instance.schema(), config),
            prior_private: instance.private.clone(),
            prior_identity: instance.identity.clone(),
            ..Default::default()
        };
        let plan = ask!(self, "PlanResourceChange", request => PlanResourceChangeResponse);
        errors(&plan.diagnostics).map(|()| plan)
    }

    async fn change(&self, instance: &mut Instance, config: &Value, planned: Value) -> Outcome {
        let request = proto::ApplyResourceChangeRequest {
            type_name: instance.kind.clone(),
            prior_state: encode(instance.schema(), &instance.value),
            planned_state: encode(instance.schema(), &planned),
            config: encode(instance.schema(), config),
            planned_private: instance.private.clone(),
            planned_identity: instance.identity.clone(),
            ..Default::default()
        };
        let applied = ask!(self, "ApplyResourceChange", request => ApplyResourceChangeResponse);
        let details = applied
            .diagnostics
            .iter()
            .map(|it| format!("{}\n", it.detail));
        self.said.lock().unwrap().extend(details);
        let outcome = errors(&applied.diagnostics);
        instance.is_tainted |= outcome.is_err() && instance.value.is_null();
        instance.take(&applied.new_state, applied.private, applied.new_identity);
        outcome
    }

    pub async fn stop(&self) {
        only_reply(self.handler.clone().call("Stop", Default::default()))
            .await
            .unwrap();
    }
}

impl Instance {
    pub fn schema(&self) -> &'static Schema {
        CATALOG.resources[self.kind.as_str()].schema()
    }

    /// Not by the provider's own idea of which spellings are equal.
    pub fn differing(&self, other: &Value) -> impl Iterator<Item = &'static str> {
        let names = self
            .schema()
            .body()
            .attributes()
            .iter()
            .map(|each| each.name);
        names.filter(|name| !same(self.value.get(name), other.get(name)))
    }

    fn take(
        &mut self,
        state: &Option<DynamicValue>,
        private: Vec<u8>,
        identity: Option<ResourceIdentityData>,
    ) {
        self.value = decode(self.schema(), state);
        let exists = !self.value.is_null();
        self.private = if exists { private } else { Vec::new() };
        self.identity = identity.filter(|_| exists);
        self.is_tainted &= exists;
    }
}

pub fn decode(schema: &Schema, value: &Option<DynamicValue>) -> Value {
    let bytes = value.as_ref().map(|value| &value.msgpack[..]);
    bytes.map_or(Value::Null, |bytes| {
        Value::from_msgpack(schema.ty(), bytes).unwrap()
    })
}

fn encode(schema: &Schema, value: &Value) -> Option<DynamicValue> {
    Some(DynamicValue {
        msgpack: value.to_msgpack(schema.ty()),
        ..Default::default()
    })
}

/// Every list counts as a set. Whole runs of Terraform check order.
fn same(one: &Value, other: &Value) -> bool {
    fn sorted(value: &Value) -> Value {
        match value {
            Value::List(items) => {
                let mut items = Vec::from_iter(items.iter().map(sorted));
                items.sort();
                Value::List(items)
            }
            Value::Map(entries) => entries
                .iter()
                .map(|(key, entry)| (key, sorted(entry)))
                .collect(),
            scalar => scalar.clone(),
        }
    }
    sorted(one) == sorted(other)
}

fn errors(diagnostics: &[proto::Diagnostic]) -> Outcome {
    let error = diagnostics
        .iter()
        .find(|each| each.severity() == Severity::Error);
    error.map_or(Ok(()), |error| {
        Err(format!("{}: {}", error.summary, error.detail))
    })
}
