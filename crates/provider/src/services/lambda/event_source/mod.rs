//! `aws_lambda_event_source_mapping`.

mod blocks;
mod schema;

use aws_sdk_lambda::operation::create_event_source_mapping::{
    CreateEventSourceMappingInput, CreateEventSourceMappingOutput,
};
use aws_sdk_lambda::operation::get_event_source_mapping::GetEventSourceMappingOutput;
use aws_sdk_lambda::operation::list_event_source_mappings::builders::ListEventSourceMappingsFluentBuilder;
use aws_sdk_lambda::operation::update_event_source_mapping::builders::UpdateEventSourceMappingFluentBuilder;
use aws_sdk_lambda::types as aws;
use tfplugin::Field;

pub use schema::Mapping;

use super::tags;
use crate::services::prelude::*;
use crate::wire::{self, Fill};
use blocks::{Kafka, is_blank};
use engine::arn::Arn;
use schema::{Delivery, Source};

/// Lists every event source mapping.
#[derive(Block, Default)]
pub struct Filter {}

impl Resource for Mapping {
    const SPEC: Spec = Spec::legacy("aws_lambda_event_source_mapping")
        .regional()
        .addressed_by(crate::services::lambda::reference::ADDRESS)
        .identity(&["uuid"]);

    fn check(config: &View<Self>, report: &Report) {
        let source = config.flattened::<Source>();
        let arn = source.get(Source::EVENT_SOURCE_ARN);
        if arn.is_unset() && source.get(Source::SELF_MANAGED_EVENT_SOURCE).is_unset() {
            let detail = "Set event_source_arn, or add a self_managed_event_source block.";
            report.add(arn.error("The mapping has no source", detail));
        }
    }

    async fn plan(plan: &mut Plan<'_, '_, Self>, _cx: &Context) -> Result {
        if plan.changed(Self::FUNCTION_NAME) {
            plan.unknown(Self::FUNCTION_ARN);
        }
        let config = plan.config();
        let batch_size = Field::<Self, i32>::new(Delivery::BATCH_SIZE.name);
        if config.get(batch_size).is_unset() {
            match config
                .flattened::<Source>()
                .get(Source::EVENT_SOURCE_ARN)
                .known()
            {
                Some(source) => plan.set(batch_size, usual_batch_size(source.as_deref())),
                None => plan.unknown(batch_size),
            }
        }
        Ok(())
    }

    async fn create(&mut self, cx: &Context) -> Result<Written> {
        let input = self
            .delivery
            .fill(self.source.fill(CreateEventSourceMappingInput::builder())?)?;
        let input = (input
            .function_name(&self.function_name)
            .enabled(self.enabled))
        .set_tags(self.tags_all.to_aws()?.filter(|tags| !tags.is_empty()));
        let before = self.twins(cx).await.permitted()?;
        let recover = || async {
            let Some(before) = &before else {
                return Ok(None);
            };
            let made = self
                .twins(cx)
                .await?
                .into_iter()
                .find(|uuid| !before.contains(uuid));
            Ok(made.map(|uuid| CreateEventSourceMappingOutput::builder().uuid(uuid).build()))
        };
        let lambda = cx.lambda();
        let reply = match cx
            .create(|| input.clone().send_with(&lambda), recover)
            .await
        {
            Err(error) if error.says("ResourceConflictException", "already exists") => {
                Err(error.advise("To manage that mapping here, import it by its UUID."))
            }
            outcome => outcome,
        }?;
        self.uuid = reply
            .uuid
            .ok_or_else(|| Error::incomplete("the mapping's UUID"))?;
        self.id = self.uuid.clone();
        Ok(Written::Sent)
    }

    async fn read(&mut self, cx: &Context) -> Result {
        self.take_in(self.get(cx).await?);
        if !self.arn.is_empty() {
            self.tags_all = tags::read(&self.arn, cx).await?;
        }
        Ok(())
    }

    async fn update(&mut self, prior: &Self, cx: &Context) -> Result<Written> {
        if self == prior {
            return Ok(Written::Sent);
        }
        let request = self.changes(cx)?;
        let reply = cx.call(|| request.clone().send()).await?;
        self.last_modified = wire::timestamp(reply.last_modified());
        Ok(Written::Sent)
    }

    async fn retag(&self, change: &TagChange, cx: &Context) -> Result {
        tags::change(&self.arn, change, cx).await
    }

    async fn wait(&mut self, cx: &Context) -> Result {
        let wanted = if self.enabled { "Enabled" } else { "Disabled" };
        let poll = || async {
            let shown = self.get(cx).await.found()?;
            let shown =
                shown.filter(|shown| wire::timestamp(shown.last_modified()) >= self.last_modified);
            Ok(match shown {
                Some(shown) if shown.state() == Some(wanted) => Status::Done(()),
                Some(shown) => Status::waiting(format!(
                    "{} ({})",
                    shown.state().unwrap_or_default(),
                    shown.state_transition_reason().unwrap_or_default()
                )),
                None => Status::waiting("not shown yet"),
            })
        };
        let what = format!("the event source mapping {} to be {wanted}", self.uuid);
        cx.wait(LAMBDA_POLLS, &what, poll).await
    }

    async fn delete(&self, cx: &Context) -> Result {
        let request = cx.lambda().delete_event_source_mapping().uuid(&self.uuid);
        cx.call(|| request.clone().send()).await?;
        // Until it is gone it may still invoke the function, and no mapping can take its place.
        let poll = || async {
            let shown = self.get(cx).await.found()?;
            Ok(shown.map_or(Status::Done(()), |shown| {
                Status::waiting(shown.state.unwrap_or_default())
            }))
        };
        cx.until_deleted(
            LAMBDA_POLLS,
            &format!("the event source mapping {}", self.uuid),
            poll,
        )
        .await
    }

    fn import(id: &str) -> Result<Self> {
        Ok(Self {
            uuid: id.rsplit(':').next().unwrap_or(id).to_owned(),
            ..Self::default()
        })
    }
}

impl Listable for Mapping {
    type Filter = Filter;

    async fn list(_filter: Filter, cx: &Context) -> Result<Vec<(String, Self)>> {
        let all = listed(&cx.lambda().list_event_source_mappings(), cx).await?;
        let uuids = all.into_iter().filter_map(|each| each.uuid);
        uuids
            .map(|uuid| Ok((uuid.clone(), Self::import(&uuid)?)))
            .collect()
    }
}

impl Mapping {
    async fn get(&self, cx: &Context) -> Result<GetEventSourceMappingOutput> {
        let request = cx.lambda().get_event_source_mapping().uuid(&self.uuid);
        cx.call(|| request.clone().send()).await
    }

    /// The UUIDs of the mappings from this source to this function, of which AWS allows one.
    async fn twins(&self, cx: &Context) -> Result<Vec<String>> {
        let source = &self.source;
        let request = cx
            .lambda()
            .list_event_source_mappings()
            .function_name(&self.function_name);
        let request = request.set_event_source_arn(source.event_source_arn.clone());
        let all = listed(&request, cx).await.found()?.unwrap_or_default();
        let twins = all.into_iter().filter(|each| {
            each.event_source_arn == source.event_source_arn
                && each.queues() == source.queues.as_deref().unwrap_or_default()
                && each.topics().iter().eq(source.topics.iter().flatten())
        });
        Ok(twins.filter_map(|each| each.uuid).collect())
    }

    /// Only what changed, since AWS refuses a setting that is not for this kind of source.
    fn changes(&self, cx: &Context) -> Result<UpdateEventSourceMappingFluentBuilder> {
        let new = &self.delivery;
        let kafka = |block: &Option<Kafka>| block.as_ref().map(Kafka::as_update);
        let nowhere =
            aws::DestinationConfig::builder().on_failure(aws::OnFailure::builder().build());
        let no_metrics =
            aws::EventSourceMappingMetricsConfig::builder().set_metrics(Some(Vec::new()));
        let destinations = new
            .destination_config
            .clone()
            .filter(|given| !given.is_empty());
        let mut request = (cx.lambda().update_event_source_mapping().uuid(&self.uuid))
            .set_function_name(
                cx.changed(Self::FUNCTION_NAME)
                    .then(|| self.function_name.clone()),
            )
            .set_enabled(cx.changed(Self::ENABLED).then_some(self.enabled));
        // AWS keeps what an update leaves out, so a setting that was removed gets the value after `or`.
        macro_rules! send_if_changed {
            ($($field:ident: $set:ident($value:expr) $(or $cleared:expr)?;)*) => {$(
                if cx.changed(Delivery::$field) {
                    request = request.$set($value.to_aws()?$(.or(Some($cleared)))?);
                }
            )*};
        }
        send_if_changed! {
            BATCH_SIZE: set_batch_size(new.batch_size);
            MAXIMUM_BATCHING_WINDOW_IN_SECONDS:
                set_maximum_batching_window_in_seconds(new.maximum_batching_window_in_seconds) or 0;
            BISECT_BATCH_ON_FUNCTION_ERROR:
                set_bisect_batch_on_function_error(new.bisect_batch_on_function_error) or false;
            MAXIMUM_RECORD_AGE_IN_SECONDS:
                set_maximum_record_age_in_seconds(new.maximum_record_age_in_seconds);
            MAXIMUM_RETRY_ATTEMPTS: set_maximum_retry_attempts(new.maximum_retry_attempts);
            PARALLELIZATION_FACTOR: set_parallelization_factor(new.parallelization_factor);
            TUMBLING_WINDOW_IN_SECONDS:
                set_tumbling_window_in_seconds(new.tumbling_window_in_seconds) or 0;
            FUNCTION_RESPONSE_TYPES: set_function_response_types(new.function_response_types) or Vec::new();
            KMS_KEY_ARN: set_kms_key_arn(new.kms_key_arn) or String::new();
            FILTER_CRITERIA: set_filter_criteria(new.filter_criteria) or aws::FilterCriteria::builder().build();
            DESTINATION_CONFIG: set_destination_config(destinations) or nowhere.build();
            METRICS_CONFIG: set_metrics_config(new.metrics_config) or no_metrics.build();
            SCALING_CONFIG: set_scaling_config(new.scaling_config) or aws::ScalingConfig::builder().build();
            PROVISIONED_POLLER_CONFIG: set_provisioned_poller_config(new.provisioned_poller_config)
                or aws::ProvisionedPollerConfig::builder().build();
            SOURCE_ACCESS_CONFIGURATION:
                set_source_access_configurations(new.source_access_configuration);
            DOCUMENT_DB_EVENT_SOURCE_CONFIG:
                set_document_db_event_source_config(new.document_db_event_source_config);
            AMAZON_MANAGED_KAFKA_EVENT_SOURCE_CONFIG:
                set_amazon_managed_kafka_event_source_config(kafka(&new.amazon_managed_kafka_event_source_config));
            SELF_MANAGED_KAFKA_EVENT_SOURCE_CONFIG:
                set_self_managed_kafka_event_source_config(kafka(&new.self_managed_kafka_event_source_config));
        }
        Ok(request)
    }

    fn take_in(&mut self, reply: GetEventSourceMappingOutput) {
        let mut delivery = Delivery::from_aws(Some(&reply));
        delivery
            .destination_config
            .take_if(|shown| shown.is_empty());
        delivery
            .provisioned_poller_config
            .take_if(|shown| is_blank(shown));
        // AWS withholds filters that it cannot decrypt, which is not the same as having none.
        if reply.filter_criteria_error.is_some() {
            delivery.filter_criteria = self.delivery.filter_criteria.take();
        }
        self.delivery = delivery;
        self.source = Source::from_aws(Some(&reply));
        self.last_modified = wire::timestamp(reply.last_modified());
        self.state = reply.state.unwrap_or_default();
        self.enabled = match self.state.as_str() {
            "Enabled" | "Enabling" => true,
            "Disabled" | "Disabling" => false,
            _ => self.enabled,
        };
        self.state_transition_reason = reply.state_transition_reason.unwrap_or_default();
        self.last_processing_result = reply.last_processing_result.unwrap_or_default();
        self.arn = reply.event_source_mapping_arn.unwrap_or_default();
        self.function_arn = reply.function_arn.unwrap_or_default();
        self.function_name = self.function_arn.clone();
        self.id = self.uuid.clone();
    }
}

async fn listed(
    request: &ListEventSourceMappingsFluentBuilder,
    cx: &Context,
) -> Result<Vec<aws::EventSourceMappingConfiguration>> {
    let page = |marker| async move {
        let request = request.clone().set_marker(marker);
        let reply = cx.call(|| request.clone().send()).await?;
        Ok((
            reply.event_source_mappings.unwrap_or_default(),
            reply.next_marker,
        ))
    };
    cx.pages(page).await
}

fn usual_batch_size(source: Option<&str>) -> i32 {
    match source.and_then(Arn::parse) {
        Some(arn) if arn.service == "sqs" => 10,
        _ => 100,
    }
}
