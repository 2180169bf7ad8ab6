//! `aws_cloudwatch_log_delivery_source`.

use aws_sdk_cloudwatchlogs::types as aws;
use engine::arn::{self, Arn};

use super::ends::{self, End};
use crate::services::lambda::EDGE_REGION;
use crate::services::logs::tags;
use crate::services::prelude::*;

/// Something whose logs can be delivered, such as a distribution. Replacing it also replaces its deliveries.
///
/// Import it by its name.
#[derive(Block, Default)]
pub struct Source {
    /// The source's name.
    #[tf(required, replace, check = ends::name())]
    name: String,
    /// The ARN of what logs. A distribution's source must be in us-east-1.
    #[tf(required, replace, check = parses(arn::check))]
    resource_arn: String,
    /// Which of its logs: `ACCESS_LOGS` for a distribution.
    #[tf(required, replace, check = length(1..=255))]
    log_type: String,
    /// The service that logs.
    #[tf(computed)]
    service: String,
    /// The tags, with the provider's `default_tags`.
    #[tf(computed, label)]
    tags_all: Tags,
    /// The source's ARN.
    #[tf(computed)]
    arn: String,
}

impl Resource for Source {
    const SPEC: Spec = Spec::exact("aws_cloudwatch_log_delivery_source").regional();

    async fn plan(plan: &mut Plan<'_, '_, Self>, cx: &Context) -> Result {
        if let Some(prior) = plan.prior() {
            cx.remember(&fact("held", &prior.name, cx), ()).await;
            return Ok(());
        }
        // Core plans the second half of any replacement as a create.
        if let Some(name) = plan.known(Self::NAME)
            && cx.recall::<()>(&fact("held", &name, cx)).await.is_some()
        {
            cx.remember(&fact("replaced", &name, cx), ()).await;
        }
        Ok(())
    }

    async fn create(&mut self, cx: &Context) -> Result<Written> {
        let request = (cx.logs().put_delivery_source().name(&self.name))
            .resource_arn(&self.resource_arn)
            .log_type(&self.log_type)
            .set_tags(tags::if_any(&self.tags_all));
        let put = || async { request.clone().send().await.map(drop) };
        let get = || describe(&self.name, cx);
        let created = End::Source(&self.name).create(&self.tags_all, put, get, cx);
        created.await.map_err(|error| self.explain(error, cx))?;
        Ok(Written::Sent)
    }

    async fn read(&mut self, cx: &Context) -> Result {
        let source = describe(&self.name, cx).await?;
        if let Some(arn) = source.resource_arns().first() {
            self.resource_arn.clone_from(arn);
        }
        self.log_type = source.log_type.unwrap_or_default();
        self.service = source.service.unwrap_or_default();
        self.arn = source.arn.unwrap_or_default();
        self.tags_all = tags::read(&self.arn, cx).await?;
        // The plan of a tainted object is given no prior one.
        cx.remember(&fact("held", &self.name, cx), ()).await;
        Ok(())
    }

    async fn update(&mut self, _prior: &Self, _cx: &Context) -> Result<Written> {
        Ok(Written::Sent)
    }

    async fn retag(&self, change: &TagChange, cx: &Context) -> Result {
        tags::change(&self.arn, change, cx).await
    }

    async fn delete(&self, cx: &Context) -> Result {
        let request = cx.logs().delete_delivery_source().name(&self.name);
        if let Err(error) = cx.call(|| request.clone().send()).await {
            return Err(End::Source(&self.name).explain_refusal(error, cx).await);
        }
        cx.until_unseen(|| describe(&self.name, cx)).await;
        Ok(())
    }

    fn import(id: &str) -> Result<Self> {
        Ok(Self {
            name: ends::name_in(id, "the source's name")?,
            ..Self::default()
        })
    }
}

impl Source {
    fn explain(&self, error: Error, cx: &Context) -> Error {
        let is_distribution =
            Arn::parse(&self.resource_arn).is_some_and(|arn| arn.service == "cloudfront");
        if error.says("ConflictException", "already been used") {
            error.advise(
                "A resource has one source for each type of log, and the console makes one too. \
                 `aws logs describe-delivery-sources` gives its name: import it, or name it in the delivery.",
            )
        } else if is_distribution && cx.region() != EDGE_REGION && error.failure().is_some() {
            error.advise(format!(
                "A distribution's source, destination and delivery must be in {EDGE_REGION}, though the \
                 bucket may be anywhere. Set region = \"{EDGE_REGION}\" on all three."
            ))
        } else {
            error
        }
    }
}

/// Whether the plan under way replaces the source of this name. Core plans a source before what names it.
pub async fn is_replaced(name: &str, cx: &Context) -> bool {
    let replaced = fact("replaced", name, cx);
    cx.recall::<()>(&replaced).await.is_some()
}

pub async fn describe(name: &str, cx: &Context) -> Result<aws::DeliverySource> {
    let request = cx.logs().get_delivery_source().name(name);
    let source = cx.call(|| request.clone().send()).await?.delivery_source;
    source.ok_or_else(|| Error::incomplete("the delivery source"))
}

fn fact(what: &str, name: &str, cx: &Context) -> String {
    format!("{what} {} in {}", End::Source(name).label(), cx.region())
}
