//! Answers the protocol's calls from a [`Catalog`].

mod catalog;
mod declare;
mod query;
mod resource;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::panic::AssertUnwindSafe;
use std::sync::Arc;

use bytes::Bytes;
use futures_util::{FutureExt, StreamExt, stream};

pub use catalog::*;

use crate::diagnostic::{Diagnostic, Report};
use crate::proto::{self, Message};
use crate::schema::Schema;
use crate::transport::{Handler, Replies, Status};
use crate::value::Value;

pub struct Server {
    catalog: Catalog,
}

/// Runs `work`, and turns a panic into an error for the user.
pub async fn shielded<T>(work: impl Future<Output = T>) -> Result<T, Diagnostic> {
    AssertUnwindSafe(work)
        .catch_unwind()
        .await
        .map_err(|panic| {
            // A formatted message may quote a value, so only a fixed one is shown.
            let message = panic.downcast_ref::<&str>().unwrap_or(&"no fixed message");
            fault(format!("It panicked ({message})."))
        })
}

type Answer<T> = Result<T, Diagnostic>;

impl Server {
    pub fn new(catalog: Catalog) -> Self {
        Self { catalog }
    }

    async fn unary(&self, method: &str, request: Bytes) -> Result<Bytes, Status> {
        macro_rules! answer {
            ($handler:ident) => {{
                let report = Report::default();
                let answer = shielded(self.$handler(parse(request)?, &report)).await;
                let mut response = answer.flatten().unwrap_or_else(|error| {
                    report.add(error);
                    Default::default()
                });
                response.diagnostics = report.describe();
                response.encode_to_vec()
            }};
        }
        let reply = match method {
            "GetMetadata" => self.metadata().encode_to_vec(),
            "GetSchema" => answer!(schemas),
            "GetResourceIdentitySchemas" => answer!(identity_schemas),
            "GetFunctions" => answer!(functions),
            "CallFunction" => self.call_function(parse(request)?).await.encode_to_vec(),
            "PrepareProviderConfig" => answer!(validate_provider),
            "Configure" => answer!(configure),
            "Stop" => {
                self.catalog.provider.stop();
                Vec::new()
            }
            "ValidateResourceTypeConfig" => answer!(validate_resource),
            "UpgradeResourceState" => answer!(upgrade_state),
            "UpgradeResourceIdentity" => answer!(upgrade_identity),
            "MoveResourceState" => answer!(move_state),
            "ReadResource" => answer!(read),
            "PlanResourceChange" => answer!(plan),
            "ApplyResourceChange" => answer!(apply),
            "ImportResourceState" => answer!(import),
            "ValidateDataSourceConfig" => answer!(validate_data_source),
            "ReadDataSource" => answer!(read_data_source),
            "ValidateEphemeralResourceConfig" => answer!(validate_ephemeral),
            "OpenEphemeralResource" => answer!(open_ephemeral),
            "ValidateListResourceConfig" => answer!(validate_list),
            "ValidateActionConfig" => answer!(validate_action),
            // Our ephemeral results hold no lease, and an action has nothing to plan.
            "RenewEphemeralResource" | "CloseEphemeralResource" | "PlanAction" => Vec::new(),
            _ => return Err(Status::unimplemented(format!("no call named {method}"))),
        };
        Ok(reply.into())
    }

    async fn validate_provider(
        &self,
        request: proto::PrepareProviderConfigRequest,
        report: &Report,
    ) -> Answer<proto::PrepareProviderConfigResponse> {
        let provider = &self.catalog.provider;
        provider.check(
            &validated(provider.schema(), &request.config, report)?,
            report,
        );
        Ok(Default::default())
    }

    async fn configure(
        &self,
        request: proto::ConfigureRequest,
        report: &Report,
    ) -> Answer<proto::ConfigureResponse> {
        let provider = &self.catalog.provider;
        let config = decode(provider.schema(), &request.config)?;
        let call = self.call_from(&None, report)?;
        provider
            .configure(config, request.terraform_version, &call)
            .await;
        Ok(Default::default())
    }

    fn call_from(&self, meta: &Option<proto::DynamicValue>, report: &Report) -> Answer<Call> {
        Ok(Call {
            report: report.clone(),
            meta: decode(self.catalog.provider.meta_schema(), meta)?,
        })
    }
}

impl Handler for Server {
    fn call(self: Arc<Self>, method: &str, request: Bytes) -> Replies {
        let (replies, mut received) = tokio::sync::mpsc::unbounded_channel();
        let method = method.to_owned();
        // On a task of its own, so that a caller who hangs up cannot cut a write short.
        tokio::spawn(async move {
            let send = move |reply| drop(replies.send(reply));
            match method.as_str() {
                "ListResource" => self.list(request, send).await,
                "InvokeAction" => self.invoke(request, send).await,
                unary => send(self.unary(unary, request).await),
            }
        });
        stream::poll_fn(move |context| received.poll_recv(context)).boxed()
    }
}

fn parse<M: Message + Default>(request: Bytes) -> Result<M, Status> {
    M::decode(request).map_err(|error| Status::invalid_argument(error.to_string()))
}

fn find<'a, T>(types: &'a BTreeMap<&str, T>, name: &str) -> Answer<&'a T> {
    let detail = || format!("This provider has no {name}. Use another provider for it.");
    types
        .get(name)
        .ok_or_else(|| Diagnostic::error("Unknown type", detail()))
}

fn decode(schema: &Schema, value: &Option<proto::DynamicValue>) -> Answer<Value> {
    let decoded = match value {
        Some(value) if !value.msgpack.is_empty() => {
            Value::from_msgpack(schema.ty(), &value.msgpack)
        }
        Some(value) if !value.json.is_empty() => {
            let json = serde_json::from_slice(&value.json);
            Value::from_json(
                schema.ty(),
                &json.map_err(|_| fault("It was sent invalid JSON."))?,
            )
        }
        _ => Ok(Value::Null),
    };
    decoded.map_err(|error| fault(format!("It was sent a value that does not fit: {error}.")))
}

fn encode(schema: &Schema, value: &Value) -> Option<proto::DynamicValue> {
    Some(proto::DynamicValue {
        msgpack: value.to_msgpack(schema.ty()),
        json: Vec::new(),
    })
}

fn validated(
    schema: &Schema,
    config: &Option<proto::DynamicValue>,
    report: &Report,
) -> Answer<Value> {
    let config = decode(schema, config)?;
    schema.validate(&config, report);
    Ok(config)
}

fn fault(what: impl AsRef<str>) -> Diagnostic {
    let detail = "This is a fault in the provider, not in your configuration. Please report it.";
    Diagnostic::error("The provider failed", format!("{} {detail}", what.as_ref()))
}
