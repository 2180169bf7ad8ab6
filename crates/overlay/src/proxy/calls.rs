//! The calls that are about one type: where their messages hold values, and how they carry a diagnostic.

use anyhow::Result;
use bytes::Bytes;
use tfplugin::proto::*;

use super::projection::Projection;
use super::routes::{Kind, Side};
use super::shape::Shape;

#[derive(Clone, Copy)]
pub struct Call {
    pub kind: Kind,
    /// The name of the type, unless only the official provider can answer.
    pub subject: fn(Bytes) -> Result<Option<String>>,
    pub convert_request: fn(Bytes, &Side) -> Result<Bytes>,
    pub convert_reply: fn(Bytes, &Side) -> Result<Bytes>,
    /// A reply of diagnostics alone. Protobuf merges it into any reply that it is appended to.
    pub report: fn(Vec<Diagnostic>) -> Bytes,
}

impl Call {
    pub fn named(method: &str) -> Option<Self> {
        macro_rules! call {
            ($kind:ident, $request:ty, $reply:ty) => {
                Self {
                    kind: Kind::$kind,
                    subject: first_field,
                    convert_request: convert::<$request>,
                    convert_reply: convert::<$reply>,
                    report: report::<$reply>,
                }
            };
        }
        Some(match method {
            "ValidateResourceTypeConfig" => call!(
                Resource,
                ValidateResourceTypeConfigRequest,
                ValidateResourceTypeConfigResponse
            ),
            "UpgradeResourceState" => call!(
                Resource,
                UpgradeResourceStateRequest,
                UpgradeResourceStateResponse
            ),
            "UpgradeResourceIdentity" => call!(
                Resource,
                UpgradeResourceIdentityRequest,
                UpgradeResourceIdentityResponse
            ),
            "ReadResource" => call!(Resource, ReadResourceRequest, ReadResourceResponse),
            "PlanResourceChange" => call!(
                Resource,
                PlanResourceChangeRequest,
                PlanResourceChangeResponse
            ),
            "ApplyResourceChange" => call!(
                Resource,
                ApplyResourceChangeRequest,
                ApplyResourceChangeResponse
            ),
            "ImportResourceState" => call!(
                Resource,
                ImportResourceStateRequest,
                ImportResourceStateResponse
            ),
            "MoveResourceState" => Self {
                subject: moved_within_one_type,
                ..call!(
                    Resource,
                    MoveResourceStateRequest,
                    MoveResourceStateResponse
                )
            },
            // What is generated must also suit the official provider, whose configuration it is.
            "GenerateResourceConfig" => Self {
                subject: |_| Ok(None),
                ..call!(
                    Resource,
                    GenerateResourceConfigRequest,
                    GenerateResourceConfigResponse
                )
            },
            "ValidateDataSourceConfig" => call!(
                DataSource,
                ValidateDataSourceConfigRequest,
                ValidateDataSourceConfigResponse
            ),
            "ReadDataSource" => call!(DataSource, ReadDataSourceRequest, ReadDataSourceResponse),
            "ValidateEphemeralResourceConfig" => call!(
                Ephemeral,
                ValidateEphemeralResourceConfigRequest,
                ValidateEphemeralResourceConfigResponse
            ),
            "OpenEphemeralResource" => call!(
                Ephemeral,
                OpenEphemeralResourceRequest,
                OpenEphemeralResourceResponse
            ),
            "RenewEphemeralResource" => call!(
                Ephemeral,
                RenewEphemeralResourceRequest,
                RenewEphemeralResourceResponse
            ),
            "CloseEphemeralResource" => call!(
                Ephemeral,
                CloseEphemeralResourceRequest,
                CloseEphemeralResourceResponse
            ),
            "ValidateListResourceConfig" => call!(
                List,
                ValidateListResourceConfigRequest,
                ValidateListResourceConfigResponse
            ),
            "ListResource" => call!(List, ListResourceRequest, ListResourceEvent),
            "ValidateActionConfig" => call!(
                Action,
                ValidateActionConfigRequest,
                ValidateActionConfigResponse
            ),
            "PlanAction" => call!(Action, PlanActionRequest, PlanActionResponse),
            "InvokeAction" => call!(Action, InvokeActionRequest, InvokeActionEvent),
            "CallFunction" => call!(Function, CallFunctionRequest, CallFunctionResponse),
            _ => return None,
        })
    }
}

pub trait Report: Message {
    fn of(diagnostics: Vec<Diagnostic>) -> Self;
}

pub fn report<Reply: Report>(diagnostics: Vec<Diagnostic>) -> Bytes {
    Reply::of(diagnostics).encode_to_vec().into()
}

pub fn is_error(diagnostic: &Diagnostic) -> bool {
    diagnostic.severity() == Severity::Error
}

fn first_field(request: Bytes) -> Result<Option<String>> {
    // A bare string decodes as a message whose first field it is.
    Ok(Some(String::decode(request)?))
}

fn moved_within_one_type(request: Bytes) -> Result<Option<String>> {
    let request = MoveResourceStateRequest::decode(request)?;
    Ok(Some(request.target_type_name).filter(|target| *target == request.source_type_name))
}

fn convert<M: Message + Default + Convert>(message: Bytes, side: &Side) -> Result<Bytes> {
    let mut message = M::decode(message)?;
    message.convert(side)?;
    Ok(message.encode_to_vec().into())
}

trait Convert {
    fn convert(&mut self, side: &Side) -> Result<()>;
}

fn project(value: &mut Option<DynamicValue>, shape: Option<&Shape>) -> Result<()> {
    if let (Some(value), Some(shape)) = (value, shape)
        && !value.msgpack.is_empty()
    {
        value.msgpack = Projection::of(&value.msgpack, shape)?.bytes;
    }
    Ok(())
}

impl Convert for Option<DynamicValue> {
    fn convert(&mut self, side: &Side) -> Result<()> {
        project(self, side.value.as_ref())
    }
}

impl Convert for Option<ResourceIdentityData> {
    fn convert(&mut self, side: &Side) -> Result<()> {
        self.take_if(|_| side.identity.is_none());
        self.iter_mut()
            .try_for_each(|identity| project(&mut identity.identity_data, side.identity.as_ref()))
    }
}

impl Convert for Vec<ImportedResource> {
    fn convert(&mut self, side: &Side) -> Result<()> {
        self.iter_mut()
            .try_for_each(|imported| imported.convert(side))
    }
}

/// Core refuses a replacement for the sake of an attribute that it does not know.
impl Convert for Vec<AttributePath> {
    fn convert(&mut self, side: &Side) -> Result<()> {
        let exists = |path: &AttributePath| {
            path.steps
                .iter()
                .try_fold(side.value.as_ref()?, |shape, step| match &step.selector {
                    Some(Selector::AttributeName(name)) => Some(&shape.field(name)?.shape),
                    _ => Some(shape),
                })
        };
        self.retain(|path| exists(path).is_some());
        Ok(())
    }
}

macro_rules! values {
    ($($message:ty: [$($field:ident),*])*) => {$(
        impl Convert for $message {
            fn convert(&mut self, _side: &Side) -> Result<()> {
                $(self.$field.convert(_side)?;)*
                Ok(())
            }
        }
    )*};
}

macro_rules! replies {
    ($($message:ident: $fields:tt)*) => {$(
        values! { $message: $fields }
        impl Report for $message {
            fn of(diagnostics: Vec<Diagnostic>) -> Self {
                let mut reply = Self::default();
                reply.diagnostics.extend(diagnostics);
                reply
            }
        }
    )*};
}

values! {
    ValidateResourceTypeConfigRequest: [config]
    UpgradeResourceStateRequest: []
    UpgradeResourceIdentityRequest: []
    ReadResourceRequest: [current_state, current_identity]
    PlanResourceChangeRequest: [prior_state, proposed_new_state, config, prior_identity]
    ApplyResourceChangeRequest: [prior_state, planned_state, config, planned_identity]
    ImportResourceStateRequest: [identity]
    ImportedResource: [state, identity]
    MoveResourceStateRequest: []
    GenerateResourceConfigRequest: [state]
    ValidateDataSourceConfigRequest: [config]
    ReadDataSourceRequest: [config]
    ValidateEphemeralResourceConfigRequest: [config]
    OpenEphemeralResourceRequest: [config]
    RenewEphemeralResourceRequest: []
    CloseEphemeralResourceRequest: []
    ValidateListResourceConfigRequest: [config]
    ListResourceRequest: [config]
    ValidateActionConfigRequest: [config]
    PlanActionRequest: [config]
    InvokeActionRequest: [config]
    InvokeActionEvent: []
    CallFunctionRequest: []
    CallFunctionResponse: []
}

replies! {
    GetSchemaResponse: []
    PrepareProviderConfigResponse: []
    ConfigureResponse: []
    ValidateResourceTypeConfigResponse: []
    UpgradeResourceStateResponse: [upgraded_state]
    UpgradeResourceIdentityResponse: [upgraded_identity]
    ReadResourceResponse: [new_state, new_identity]
    PlanResourceChangeResponse: [planned_state, planned_identity, requires_replace]
    ApplyResourceChangeResponse: [new_state, new_identity]
    ImportResourceStateResponse: [imported_resources]
    MoveResourceStateResponse: [target_state, target_identity]
    GenerateResourceConfigResponse: [config]
    ValidateDataSourceConfigResponse: []
    ReadDataSourceResponse: [state]
    ValidateEphemeralResourceConfigResponse: []
    OpenEphemeralResourceResponse: [result]
    RenewEphemeralResourceResponse: []
    CloseEphemeralResourceResponse: []
    ValidateListResourceConfigResponse: []
    ListResourceEvent: [resource_object, identity]
    ValidateActionConfigResponse: []
    PlanActionResponse: []
}

/// Only the last event has diagnostics, so warnings alone must not make one.
impl Report for InvokeActionEvent {
    fn of(diagnostics: Vec<Diagnostic>) -> Self {
        let failed = diagnostics.iter().any(is_error);
        let step = failed.then_some(InvokeActionStep::Completed(InvokeActionCompleted {
            diagnostics,
        }));
        Self { step }
    }
}

impl Report for CallFunctionResponse {
    fn of(diagnostics: Vec<Diagnostic>) -> Self {
        let error = diagnostics
            .into_iter()
            .find(is_error)
            .map(|error| FunctionError {
                text: format!("{}: {}", error.summary, error.detail),
                function_argument: None,
            });
        Self {
            result: None,
            error,
        }
    }
}
