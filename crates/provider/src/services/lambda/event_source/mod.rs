//! `aws_lambda_event_source_mapping`.

mod blocks;
mod schema;

use aws_sdk_lambda::operation::create_event_source_mapping::CreateEventSourceMappingOutput;
use aws_sdk_lambda::operation::get_event_source_mapping::GetEventSourceMappingOutput;
use tfplugin::Field;

pub use schema::Mapping;

use super::reference::{self, FunctionRef};
use super::{listed, tags};
use crate::services::lambda::retention;
use crate::services::prelude::*;
use crate::wire;
use blocks::is_blank;
use engine::arn::{self, Arn};
use schema::{Delivery, Source};

/// Lists every event source mapping.
#[derive(Block, Default)]
pub struct Filter {}

impl Resource for Mapping {
    const SPEC: Spec = Spec::legacy("aws_lambda_event_source_mapping")
        .regional()
        .addressed_by(reference::ADDRESS)
        .identity(&["uuid"]);

    fn check(config: &View<Self>, report: &Report) {
        let source = config.flattened::<Source>();
        let arn = source.get(Source::EVENT_SOURCE_ARN);
        if arn.is_unset() && source.get(Source::SELF_MANAGED_EVENT_SOURCE).is_unset() {
            let detail = "Set event_source_arn, or add a self_managed_event_source block.";
            report.add(arn.error("The mapping has no source", detail));
        }
    }

    async fn plan(plan: &mut Plan<'_, '_, Self>, cx: &Context) -> Result {
        plan_own_kafkas_position(plan);
        if plan.changed(Self::FUNCTION_NAME) {
            retention::spare(&plan.planned().get(Self::FUNCTION_NAME).partial(), None, cx);
            plan.unknown(Self::FUNCTION_ARN);
            plan_arn_for_name(plan, cx);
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
        let request = self.fill(cx.lambda().create_event_source_mapping())?;
        let before = cx.optional(self.twins(cx)).await.permitted()?;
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
        let reply = match cx.create(|| request.clone().send(), recover).await {
            Err(error) if error.says("ResourceConflictException", "already exists") => {
                Err(match before.iter().flatten().next() {
                    Some(uuid) => Error::taken("a mapping from this source to this function", uuid),
                    None => error.advise("To manage that mapping here, import it by its UUID."),
                })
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
        let shown = self.get(cx).await?;
        // A run was killed before its wait was over.
        match shown.state() {
            Some("Deleting") => {
                self.until_deleted(cx).await?;
                return Err(Error::gone(format!("event source mapping {}", self.uuid)));
            }
            Some("Enabling" | "Disabling" | "Updating") if !self.state.is_empty() => {
                cx.needs_apply()
            }
            _ => {}
        }
        self.take_in(&shown);
        if !self.arn.is_empty() {
            self.tags_all = tags::read(&self.arn, cx).await?;
        }
        Ok(())
    }

    async fn update(&mut self, prior: &Self, cx: &Context) -> Result<Written> {
        if self == prior {
            return Ok(Written::Sent);
        }
        let mut wanted = self.clone();
        let Delivery {
            amazon_managed_kafka_event_source_config: managed,
            self_managed_kafka_event_source_config: own,
            ..
        } = &mut wanted.delivery;
        managed
            .iter_mut()
            .chain(own)
            .for_each(blocks::Kafka::make_update);
        // Only what changed, since AWS refuses a setting that is not for this kind of source.
        let request = cx.lambda().update_event_source_mapping().uuid(&self.uuid);
        let request = wanted.patch(request, &cx.changes())?;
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
        self.until_deleted(cx).await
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
        let all = listed!(
            cx,
            cx.lambda().list_event_source_mappings(),
            event_source_mappings
        )?;
        let uuids = all.into_iter().filter_map(|each| each.uuid);
        uuids
            .map(|uuid| Ok((uuid.clone(), Self::import(&uuid)?)))
            .collect()
    }
}

impl Mapping {
    /// A listing by function would leave out those of its versions and aliases.
    pub async fn delete_all_of(function_arn: &str, cx: &Context) -> Result {
        for each in listed!(
            cx,
            cx.lambda().list_event_source_mappings(),
            event_source_mappings
        )? {
            if FunctionRef::parse(each.function_arn().unwrap_or_default()).unqualified
                == function_arn
            {
                let mapping = Self::import(each.uuid().unwrap_or_default())?;
                mapping.delete(cx).await.found()?;
            }
        }
        Ok(())
    }

    /// Until then it may still invoke the function, and no mapping can take its place.
    async fn until_deleted(&self, cx: &Context) -> Result {
        let poll = || async {
            let shown = self.get(cx).await.found()?;
            Ok(shown.map_or(Status::Done(()), |shown| {
                Status::waiting(shown.state.unwrap_or_default())
            }))
        };
        let what = format!("the event source mapping {}", self.uuid);
        cx.until_deleted(LAMBDA_POLLS, &what, poll).await
    }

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
        let all = listed!(cx, request, event_source_mappings)
            .found()?
            .unwrap_or_default();
        let twins = all.into_iter().filter(|each| {
            each.event_source_arn == source.event_source_arn
                && each.queues() == source.queues.as_deref().unwrap_or_default()
                && each.topics().iter().eq(source.topics.iter().flatten())
        });
        Ok(twins.filter_map(|each| each.uuid).collect())
    }

    fn take_in(&mut self, reply: &GetEventSourceMappingOutput) {
        let filters = self.delivery.filter_criteria.take();
        self.absorb(reply);
        // AWS withholds filters that it cannot decrypt, which is not the same as having none.
        if reply.filter_criteria_error.is_some() {
            self.delivery.filter_criteria = filters;
        }
        (self.delivery.provisioned_poller_config).take_if(|shown| is_blank(shown));
        self.last_modified = wire::timestamp(reply.last_modified());
        self.enabled = match self.state.as_str() {
            "Enabled" | "Enabling" => true,
            "Disabled" | "Disabling" => false,
            _ => self.enabled,
        };
        self.function_name = self.function_arn.clone();
        self.id = self.uuid.clone();
    }
}

/// AWS fills it in for Kafka that you run yourself, and a change of it would replace the mapping.
fn plan_own_kafkas_position(plan: &mut Plan<'_, '_, Mapping>) {
    let oldest = Some("TRIM_HORIZON".to_owned());
    let config = plan.config().flattened::<Source>();
    if config.get(Source::SELF_MANAGED_EVENT_SOURCE).is_set()
        && config.get(Source::STARTING_POSITION).is_unset()
        && (plan.prior()).is_none_or(|prior| prior.source.starting_position == oldest)
    {
        plan.set(Field::new(Source::STARTING_POSITION.name), oldest);
    }
}

/// State names the function by its ARN, as the official provider's does, and other resources read it there.
fn plan_arn_for_name(plan: &mut Plan<'_, '_, Mapping>, cx: &Context) {
    let (Some(given), Some(own)) = (plan.known(Mapping::FUNCTION_NAME), &cx.session.account) else {
        return;
    };
    let function = FunctionRef::parse(&given);
    let region = plan.known(Field::<Mapping, String>::new("region"));
    let Some(region) = function.region.or(region.as_deref()) else {
        return plan.withhold(Mapping::FUNCTION_NAME);
    };
    let (partition, account) = (arn::partition(region), function.account.unwrap_or(own));
    let name = reference::spelling(&given);
    let arn = format!("arn:{partition}:lambda:{region}:{account}:function:{name}");
    plan.set(Mapping::FUNCTION_NAME, arn);
}

fn usual_batch_size(source: Option<&str>) -> i32 {
    match source.and_then(Arn::parse) {
        Some(arn) if arn.service == "sqs" => 10,
        _ => 100,
    }
}
