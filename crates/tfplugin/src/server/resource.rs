//! The calls about managed resources.

use super::{
    Answer, Change, ImportKey, Object, ResourceType, Server, decode, encode, find, validated,
};
use crate::diagnostic::{Diagnostic, Path, Report};
use crate::plan::Draft;
use crate::private::Private;
use crate::proto;
use crate::schema::{Schema, TypeSystem};
use crate::value::Value;

type Identity = Option<proto::ResourceIdentityData>;

impl Server {
    pub(super) async fn validate_resource(
        &self,
        request: proto::ValidateResourceTypeConfigRequest,
        report: &Report,
    ) -> Answer<proto::ValidateResourceTypeConfigResponse> {
        let resource = self.resource(&request.type_name)?;
        resource.check(
            &validated(resource.schema(), &request.config, report)?,
            report,
        );
        Ok(Default::default())
    }

    pub(super) async fn upgrade_state(
        &self,
        request: proto::UpgradeResourceStateRequest,
        _: &Report,
    ) -> Answer<proto::UpgradeResourceStateResponse> {
        let resource = self.resource(&request.type_name)?;
        Ok(proto::UpgradeResourceStateResponse {
            upgraded_state: upgraded(resource, request.version, request.raw_state)?,
            ..Default::default()
        })
    }

    pub(super) async fn upgrade_identity(
        &self,
        request: proto::UpgradeResourceIdentityRequest,
        _: &Report,
    ) -> Answer<proto::UpgradeResourceIdentityResponse> {
        let resource = self.resource(&request.type_name)?;
        Ok(proto::UpgradeResourceIdentityResponse {
            upgraded_identity: stored_identity(resource, request.raw_identity),
            ..Default::default()
        })
    }

    pub(super) async fn move_state(
        &self,
        request: proto::MoveResourceStateRequest,
        _: &Report,
    ) -> Answer<proto::MoveResourceStateResponse> {
        let (source, target) = (&request.source_type_name, &request.target_type_name);
        if source != target {
            let detail = format!(
                "A {source} cannot become a {target}. Use a removed block for the one, and an import block for the other."
            );
            return Err(Diagnostic::error("Cannot move between types", detail));
        }
        let resource = self.resource(target)?;
        Ok(proto::MoveResourceStateResponse {
            target_state: upgraded(
                resource,
                request.source_schema_version,
                request.source_state,
            )?,
            target_private: request.source_private,
            target_identity: stored_identity(resource, request.source_identity),
            ..Default::default()
        })
    }

    pub(super) async fn read(
        &self,
        request: proto::ReadResourceRequest,
        report: &Report,
    ) -> Answer<proto::ReadResourceResponse> {
        let resource = self.resource(&request.type_name)?;
        let call = self.call_from(&request.provider_meta, report)?;
        let (state, identity) = (&request.current_state, request.current_identity);
        let mut object = object(resource, state, &request.private, identity)?;
        if !object.value.is_null() {
            object = resource.read(object, &call).await;
        }
        Ok(proto::ReadResourceResponse {
            new_state: encode(resource.schema(), &object.value),
            private: object.private.to_bytes(),
            new_identity: encode_identity(resource, &object.identity),
            ..Default::default()
        })
    }

    pub(super) async fn plan(
        &self,
        request: proto::PlanResourceChangeRequest,
        report: &Report,
    ) -> Answer<proto::PlanResourceChangeResponse> {
        let resource = self.resource(&request.type_name)?;
        let schema = resource.schema();
        let call = self.call_from(&request.provider_meta, report)?;
        let prior = decode(schema, &request.prior_state)?;
        let config = decode(schema, &request.config)?;
        let private = Private::from_bytes(&request.prior_private);
        let mut draft = Draft::new(schema, &prior, &config, &private);
        resource.plan(&mut draft, &call).await;
        let is_legacy = schema.system == TypeSystem::Legacy && !draft.overrules_ignore_changes();
        let planned_private = draft.planned_private.take();
        let (planned, replacing) = draft.finish();
        let path = |name| Path::default().attribute(name).describe();
        Ok(proto::PlanResourceChangeResponse {
            planned_state: encode(schema, &planned),
            requires_replace: replacing.into_iter().map(path).collect(),
            // In a replacement the delete gets the create's private state, so it passes through whole.
            planned_private: planned_private.map_or(request.prior_private, |it| it.to_bytes()),
            planned_identity: request.prior_identity.filter(|_| !prior.is_null()),
            legacy_type_system: is_legacy,
            ..Default::default()
        })
    }

    pub(super) async fn apply(
        &self,
        request: proto::ApplyResourceChangeRequest,
        report: &Report,
    ) -> Answer<proto::ApplyResourceChangeResponse> {
        let resource = self.resource(&request.type_name)?;
        let schema = resource.schema();
        let call = self.call_from(&request.provider_meta, report)?;
        let (state, identity) = (&request.prior_state, request.planned_identity);
        let mut prior = object(resource, state, &request.planned_private, identity)?;
        if prior.value.is_null() {
            prior = Object::default();
        }
        let planned = decode(schema, &request.planned_state)?;
        let configured = schema.configured(&decode(schema, &request.config)?);
        let mut object = resource.apply(Change { prior, planned }, &call).await;
        // After a failure, a reset that was planned is still owed.
        if !report.has_errors() {
            object.private.configured.clear();
        }
        object.private.configured.extend(configured);
        Ok(proto::ApplyResourceChangeResponse {
            new_state: encode(schema, &object.value.filled_from(&Value::Null)),
            private: object.private.to_bytes(),
            new_identity: encode_identity(resource, &object.identity),
            legacy_type_system: schema.system == TypeSystem::Legacy,
            ..Default::default()
        })
    }

    pub(super) async fn import(
        &self,
        request: proto::ImportResourceStateRequest,
        report: &Report,
    ) -> Answer<proto::ImportResourceStateResponse> {
        let resource = self.resource(&request.type_name)?;
        let key = match decode_identity(resource, request.identity)? {
            Value::Null => ImportKey::Id(request.id),
            identity => ImportKey::Identity(identity),
        };
        let object = resource.import(key, &self.call_from(&None, report)?).await;
        let imported = proto::ImportedResource {
            state: encode(resource.schema(), &resource.schema().stored(&object.value)),
            private: object.private.to_bytes(),
            identity: encode_identity(resource, &object.identity),
            type_name: request.type_name,
        };
        Ok(proto::ImportResourceStateResponse {
            imported_resources: Vec::from_iter((!report.has_errors()).then_some(imported)),
            ..Default::default()
        })
    }

    pub(super) fn resource(&self, name: &str) -> Answer<&dyn ResourceType> {
        find(&self.catalog.resources, name).map(Box::as_ref)
    }
}

pub(super) fn encode_identity(resource: &dyn ResourceType, identity: &Value) -> Identity {
    let schema = resource.identity_schema().filter(|_| !identity.is_null())?;
    Some(proto::ResourceIdentityData {
        identity_data: encode(schema, identity),
    })
}

fn decode_identity(resource: &dyn ResourceType, identity: Identity) -> Answer<Value> {
    match (resource.identity_schema(), identity) {
        (Some(schema), Some(identity)) => decode(schema, &identity.identity_data),
        _ => Ok(Value::Null),
    }
}

/// An identity that no longer fits is dropped: the next read gives it anew.
fn stored_identity(resource: &dyn ResourceType, raw: Option<proto::RawState>) -> Identity {
    let json = serde_json::from_slice(&raw?.json).ok()?;
    let identity = Value::from_json(resource.identity_schema()?.ty(), &json).ok()?;
    encode_identity(resource, &identity)
}

fn object(
    resource: &dyn ResourceType,
    state: &Option<proto::DynamicValue>,
    private: &[u8],
    identity: Identity,
) -> Answer<Object> {
    Ok(Object {
        value: decode(resource.schema(), state)?,
        private: Private::from_bytes(private),
        identity: decode_identity(resource, identity)?,
    })
}

fn upgraded(
    resource: &dyn ResourceType,
    version: i64,
    raw: Option<proto::RawState>,
) -> Answer<Option<proto::DynamicValue>> {
    let unreadable = |detail: String| Diagnostic::error("Cannot read the stored state", detail);
    let schema: &Schema = resource.schema();
    if version > schema.version {
        return Err(unreadable(format!(
            "It has schema version {version}, and this release knows up to {}. Upgrade the provider.",
            schema.version
        )));
    }
    let raw = raw.unwrap_or_default();
    if !raw.flatmap.is_empty() {
        return Err(unreadable(
            "Terraform 0.11 or older wrote it. Apply once with the provider that made it, then switch.".into(),
        ));
    }
    let advice =
        "Restore the state from a backup, or remove the resource from state and import it.";
    let mut json: serde_json::Value = serde_json::from_slice(&raw.json)
        .map_err(|_| unreadable(format!("It is not JSON. {advice}")))?;
    if json.is_object() {
        resource.upgrade(version, &mut json);
    }
    let state = Value::from_json(schema.ty(), &json);
    let state = state.map_err(|error| unreadable(format!("The provider {error}. {advice}")))?;
    Ok(encode(schema, &state))
}
