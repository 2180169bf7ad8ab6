//! The calls about data sources, ephemeral resources, list resources and actions.

use bytes::Bytes;

use super::resource::encode_identity;
use super::{Answer, ListQuery, Server, decode, encode, find, parse, shielded, validated};
use crate::diagnostic::Report;
use crate::proto::{self, InvokeActionStep, Message};
use crate::transport::Status;

impl Server {
    pub(super) async fn validate_data_source(
        &self,
        request: proto::ValidateDataSourceConfigRequest,
        report: &Report,
    ) -> Answer<proto::ValidateDataSourceConfigResponse> {
        let source = find(&self.catalog.data_sources, &request.type_name)?;
        source.check(
            &validated(source.schema(), &request.config, report)?,
            report,
        );
        Ok(Default::default())
    }

    pub(super) async fn read_data_source(
        &self,
        request: proto::ReadDataSourceRequest,
        report: &Report,
    ) -> Answer<proto::ReadDataSourceResponse> {
        let source = find(&self.catalog.data_sources, &request.type_name)?;
        let call = self.call_from(&request.provider_meta, report)?;
        let result = source
            .read(decode(source.schema(), &request.config)?, &call)
            .await;
        Ok(proto::ReadDataSourceResponse {
            state: encode(source.schema(), &result),
            ..Default::default()
        })
    }

    pub(super) async fn validate_ephemeral(
        &self,
        request: proto::ValidateEphemeralResourceConfigRequest,
        report: &Report,
    ) -> Answer<proto::ValidateEphemeralResourceConfigResponse> {
        let source = find(&self.catalog.ephemerals, &request.type_name)?;
        source.check(
            &validated(source.schema(), &request.config, report)?,
            report,
        );
        Ok(Default::default())
    }

    pub(super) async fn open_ephemeral(
        &self,
        request: proto::OpenEphemeralResourceRequest,
        report: &Report,
    ) -> Answer<proto::OpenEphemeralResourceResponse> {
        let source = find(&self.catalog.ephemerals, &request.type_name)?;
        let call = self.call_from(&None, report)?;
        let result = source
            .read(decode(source.schema(), &request.config)?, &call)
            .await;
        Ok(proto::OpenEphemeralResourceResponse {
            result: encode(source.schema(), &result),
            ..Default::default()
        })
    }

    pub(super) async fn validate_list(
        &self,
        request: proto::ValidateListResourceConfigRequest,
        report: &Report,
    ) -> Answer<proto::ValidateListResourceConfigResponse> {
        let list = find(&self.catalog.lists, &request.type_name)?;
        validated(list.schema(), &request.config, report)?;
        Ok(Default::default())
    }

    pub(super) async fn list(&self, request: Bytes, send: impl Fn(Result<Bytes, Status>)) {
        let request = match parse(request) {
            Ok(request) => request,
            Err(status) => return send(Err(status)),
        };
        let report = Report::default();
        let mut events = shielded(self.listed(request, &report))
            .await
            .flatten()
            .unwrap_or_else(|error| {
                report.add(error);
                Vec::new()
            });
        // Core wants an identity in each event that has no error.
        if report.has_errors() {
            events.push(Default::default());
        }
        if let Some(last) = events.last_mut() {
            last.diagnostics = report.describe();
        }
        events
            .iter()
            .for_each(|event| send(Ok(event.encode_to_vec().into())));
    }

    pub(super) async fn validate_action(
        &self,
        request: proto::ValidateActionConfigRequest,
        report: &Report,
    ) -> Answer<proto::ValidateActionConfigResponse> {
        let action = find(&self.catalog.actions, &request.type_name)?;
        action.check(
            &validated(action.schema(), &request.config, report)?,
            report,
        );
        Ok(Default::default())
    }

    pub(super) async fn invoke(
        &self,
        request: Bytes,
        send: impl Fn(Result<Bytes, Status>) + Clone + Send + Sync + 'static,
    ) {
        let request: proto::InvokeActionRequest = match parse(request) {
            Ok(request) => request,
            Err(status) => return send(Err(status)),
        };
        let tell = move |step| {
            send(Ok(proto::InvokeActionEvent { step: Some(step) }
                .encode_to_vec()
                .into()))
        };
        let progress = {
            let tell = tell.clone();
            move |message| {
                tell(InvokeActionStep::Progress(proto::InvokeActionProgress {
                    message,
                }))
            }
        };
        let report = Report::default();
        let run = async {
            let action = find(&self.catalog.actions, &request.action_type)?;
            let config = decode(action.schema(), &request.config)?;
            action
                .invoke(config, Box::new(progress), &self.call_from(&None, &report)?)
                .await;
            Ok(())
        };
        if let Err(error) = shielded(run).await.flatten() {
            report.add(error);
        }
        let diagnostics = report.describe();
        tell(InvokeActionStep::Completed(proto::InvokeActionCompleted {
            diagnostics,
        }));
    }

    async fn listed(
        &self,
        request: proto::ListResourceRequest,
        report: &Report,
    ) -> Answer<Vec<proto::ListResourceEvent>> {
        let list = find(&self.catalog.lists, &request.type_name)?;
        let resource = self.resource(&request.type_name)?;
        let query = ListQuery {
            config: decode(list.schema(), &request.config)?,
            limit: usize::try_from(request.limit)
                .ok()
                .filter(|n| *n > 0)
                .unwrap_or(usize::MAX),
            wants_values: request.include_resource_object,
        };
        let found = list.list(query, &self.call_from(&None, report)?).await;
        let events = found.into_iter().map(|listed| proto::ListResourceEvent {
            identity: encode_identity(resource, &listed.object.identity),
            display_name: listed.name,
            resource_object: encode(resource.schema(), &listed.object.value)
                .filter(|_| request.include_resource_object),
            diagnostics: Vec::new(),
        });
        Ok(events.collect())
    }
}
