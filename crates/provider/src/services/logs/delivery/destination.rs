//! `aws_cloudwatch_log_delivery_destination`.

use aws_sdk_cloudwatchlogs::operation::put_delivery_destination::builders::PutDeliveryDestinationFluentBuilder;
use aws_sdk_cloudwatchlogs::types as aws;
use engine::arn::{self, Arn};

use super::ends::{self, End};
use super::policy;
use crate::services::logs::tags;
use crate::services::prelude::*;

/// Where logs can be delivered: a bucket, a log group, a Firehose stream or X-Ray.
///
/// Import it by its name.
#[derive(Block, Default)]
pub struct Destination {
    /// The destination's name.
    #[tf(required, replace, check = ends::name())]
    name: String,
    /// The format of the logs.
    #[tf(optional, replace, check = known(aws::OutputFormat::values()))]
    output_format: Option<String>,
    /// The kind of destination. Only `XRAY` needs it: the others follow from their ARN.
    #[tf(optional, computed, replace, check = known(aws::DeliveryDestinationType::values()))]
    delivery_destination_type: Option<String>,
    /// What receives the logs. `XRAY` has none.
    #[tf(block)]
    delivery_destination_configuration: Option<Receiver>,
    /// The tags, with the provider's `default_tags`.
    #[tf(computed, label)]
    tags_all: Tags,
    /// The destination's ARN.
    #[tf(computed)]
    arn: String,
}

/// What receives the logs.
#[derive(Block, Default)]
pub struct Receiver {
    /// The ARN of a log group, a Firehose stream, or a bucket with or without `/PREFIX`. Another kind replaces the destination.
    #[tf(optional, check = parses(arn::check))]
    destination_resource_arn: Option<String>,
}

impl Resource for Destination {
    const SPEC: Spec = Spec::exact("aws_cloudwatch_log_delivery_destination").regional();

    async fn plan(plan: &mut Plan<'_, '_, Self>, _cx: &Context) -> Result {
        let Some(prior) = plan.prior() else {
            return Ok(());
        };
        let service = |arn: Option<&str>| Some(Arn::parse(arn?)?.service.to_owned());
        let planned = plan.known(Self::DELIVERY_DESTINATION_CONFIGURATION);
        let is_same_kind = planned.is_some_and(|planned| {
            let arn = planned.and_then(|it| it.destination_resource_arn);
            service(arn.as_deref()) == service(prior.receiver())
        });
        if !is_same_kind {
            plan.replace(Self::DELIVERY_DESTINATION_CONFIGURATION);
        }
        Ok(())
    }

    async fn create(&mut self, cx: &Context) -> Result<Written> {
        let request = self.request(cx)?.set_tags(tags::if_any(&self.tags_all));
        let put = || async { request.clone().send().await.map(drop) };
        let get = || describe(&self.name, cx);
        (End::Destination(&self.name).create(&self.tags_all, put, get, cx)).await?;
        cx.commit();
        policy::restore(&self.name, cx).await?;
        Ok(Written::Sent)
    }

    async fn read(&mut self, cx: &Context) -> Result {
        let destination = describe(&self.name, cx).await?;
        self.output_format = FromAws::from_aws(destination.output_format());
        self.delivery_destination_type = FromAws::from_aws(destination.delivery_destination_type());
        let receiver = destination.delivery_destination_configuration;
        let arn = receiver.map(|it| it.destination_resource_arn);
        let block = &mut self.delivery_destination_configuration;
        match arn.filter(|arn| !arn.is_empty()) {
            // An empty block says the same as none.
            None => drop(block.take_if(|it| it.destination_resource_arn.is_some())),
            Some(arn) => {
                let known = &mut block.get_or_insert_default().destination_resource_arn;
                // A log group's ARN is the same with `:*` at its end.
                let bare = |arn: &str| arn.trim_end_matches(":*").to_owned();
                if known.as_deref().map(bare) != Some(bare(&arn)) {
                    *known = Some(arn);
                }
            }
        }
        self.arn = destination.arn.unwrap_or_default();
        self.tags_all = tags::read(&self.arn, cx).await?;
        Ok(())
    }

    /// Without tags, which AWS takes only for a new one.
    async fn update(&mut self, _prior: &Self, cx: &Context) -> Result<Written> {
        let _turn = End::Destination(&self.name).lock(cx).await?;
        let request = self.request(cx)?;
        cx.call(|| request.clone().send()).await?;
        Ok(Written::Sent)
    }

    async fn retag(&self, change: &TagChange, cx: &Context) -> Result {
        tags::change(&self.arn, change, cx).await
    }

    async fn delete(&self, cx: &Context) -> Result {
        policy::save(&self.name, cx).await;
        let request = cx.logs().delete_delivery_destination().name(&self.name);
        if let Err(error) = cx.call(|| request.clone().send()).await {
            let end = End::Destination(&self.name);
            return Err(end.explain_refusal(error, cx).await);
        }
        cx.until_unseen(|| describe(&self.name, cx)).await;
        Ok(())
    }

    fn import(id: &str) -> Result<Self> {
        Ok(Self {
            name: ends::name_in(id, "the destination's name")?,
            ..Self::default()
        })
    }
}

impl Destination {
    fn receiver(&self) -> Option<&str> {
        let block = self.delivery_destination_configuration.as_ref()?;
        block.destination_resource_arn.as_deref()
    }

    fn request(&self, cx: &Context) -> Result<PutDeliveryDestinationFluentBuilder> {
        let receiver = self.receiver().map(|arn| {
            let receiver = aws::DeliveryDestinationConfiguration::builder();
            receiver.destination_resource_arn(arn).build()
        });
        Ok((cx.logs().put_delivery_destination().name(&self.name))
            .set_output_format(self.output_format.to_aws()?)
            .set_delivery_destination_type(self.delivery_destination_type.to_aws()?)
            .set_delivery_destination_configuration(receiver.transpose()?))
    }
}

pub async fn describe(name: &str, cx: &Context) -> Result<aws::DeliveryDestination> {
    let request = cx.logs().get_delivery_destination().name(name);
    let reply = cx.call(|| request.clone().send()).await?;
    (reply.delivery_destination).ok_or_else(|| Error::incomplete("the delivery destination"))
}
