//! `aws_cloudwatch_log_delivery` and its parts, which are how a distribution's access logs are kept.

mod destination;
mod ends;
mod path;
mod policy;
mod source;

use aws_sdk_cloudwatchlogs::types as aws;
use engine::arn;
use tokio::sync::OwnedMutexGuard;

pub use destination::Destination;
pub use policy::DestinationPolicy;
pub use source::Source;

use super::tags;
use crate::services::prelude::*;
use ends::End;
use path::BucketPath;

/// Sends a source's logs to a destination.
///
/// If it may, AWS adds a statement for `delivery.logs.amazonaws.com` to the bucket's policy. Where you manage that
/// policy, put the statement in it yourself, or the next apply takes it out and the logs stop.
///
/// Import it by its id.
#[derive(Block, Default)]
pub struct Delivery {
    /// The source's name.
    #[tf(required, replace, check = ends::name())]
    delivery_source_name: String,
    /// The destination's ARN.
    #[tf(required, replace, check = parses(arn::check))]
    delivery_destination_arn: String,
    /// The fields of each record, in order. AWS chooses them for a new delivery that names none.
    #[tf(optional, computed, check = length(1..=64))]
    record_fields: Option<Vec<String>>,
    /// What separates the fields, in the formats `plain`, `w3c` and `raw`.
    #[tf(optional, computed, check = length(0..=5))]
    field_delimiter: Option<String>,
    /// Where in a bucket the logs go. Removing it goes back to AWS's default.
    #[tf(optional, computed, reset, max = 1, void_if = BucketPath::is_default)]
    s3_delivery_configuration: Option<Vec<BucketPath>>,
    /// The tags, with the provider's `default_tags`.
    #[tf(computed, label)]
    tags_all: Tags,
    /// The delivery's ARN.
    #[tf(computed)]
    arn: String,
    /// The delivery's id.
    #[tf(computed)]
    id: String,
}

impl Resource for Delivery {
    const SPEC: Spec = Spec::exact("aws_cloudwatch_log_delivery").regional();

    /// AWS keeps a source while a delivery uses it, and core sees no change in a name that stays.
    async fn plan(plan: &mut Plan<'_, '_, Self>, cx: &Context) -> Result {
        if let Some(prior) = plan.prior()
            && source::is_replaced(&prior.delivery_source_name, cx).await
        {
            plan.unknown(Self::ID);
            plan.replace(Self::ID);
        }
        Ok(())
    }

    async fn create(&mut self, cx: &Context) -> Result<Written> {
        let _turns = self.lock(cx).await?;
        let twin = cx.optional(self.twin(cx)).await;
        if let Ok(Some(id)) = &twin {
            let source = End::Source(&self.delivery_source_name).label();
            let what = format!("a delivery from the {source} to this destination");
            return Err(Error::taken(what, id));
        }
        let request = (cx.logs().create_delivery())
            .delivery_source_name(&self.delivery_source_name)
            .delivery_destination_arn(&self.delivery_destination_arn)
            .set_record_fields(self.record_fields.clone())
            .set_field_delimiter(self.field_delimiter.clone())
            .set_s3_delivery_configuration(self.bucket_path().for_create())
            .set_tags(tags::if_any(&self.tags_all));
        let send = || async {
            let reply = request.clone().send().await;
            reply.map(|reply| reply.delivery.and_then(|it| it.id))
        };
        let recover = || async {
            match twin.is_ok() {
                true => Ok(self.twin(cx).await?.map(Some)),
                false => Ok(None),
            }
        };
        let id = cx.create(send, recover).await.map_err(|error| {
            match error.says("AccessDeniedException", "for this Delivery Destination") {
                true => error.advise(
                    "The bucket or log group must exist, and its policy must let delivery.logs.amazonaws.com \
                     write. Add that statement, or allow s3:GetBucketPolicy and s3:PutBucketPolicy, or \
                     logs:DescribeResourcePolicies and logs:PutResourcePolicy, so that AWS can.",
                ),
                false => error,
            }
        })?;
        self.id = id.ok_or_else(|| Error::incomplete("the delivery's id"))?;
        Ok(Written::Sent)
    }

    async fn read(&mut self, cx: &Context) -> Result {
        let delivery = self.describe(cx).await?;
        let shown = delivery.s3_delivery_configuration();
        self.s3_delivery_configuration = shown.map(|it| vec![self.bucket_path().refreshed(it)]);
        self.delivery_source_name = delivery.delivery_source_name.unwrap_or_default();
        self.delivery_destination_arn = delivery.delivery_destination_arn.unwrap_or_default();
        self.record_fields = delivery.record_fields;
        self.field_delimiter = delivery.field_delimiter.filter(|it| !it.is_empty());
        self.arn = delivery.arn.unwrap_or_default();
        self.tags_all = tags::read(&self.arn, cx).await?;
        Ok(())
    }

    async fn update(&mut self, prior: &Self, cx: &Context) -> Result<Written> {
        let _turns = self.lock(cx).await?;
        let (current, path) = (self.describe(cx).await?, self.bucket_path());
        let sent = path.for_update(&prior.bucket_path(), &current, cx).await;
        let request = (cx.logs().update_delivery_configuration().id(&self.id))
            .set_record_fields(self.record_fields.clone())
            .set_field_delimiter(self.field_delimiter.clone())
            .set_s3_delivery_configuration(sent);
        cx.call(|| request.clone().send()).await?;
        Ok(Written::Sent)
    }

    async fn retag(&self, change: &TagChange, cx: &Context) -> Result {
        tags::change(&self.arn, change, cx).await
    }

    async fn delete(&self, cx: &Context) -> Result {
        let turns = self.lock(cx).await?;
        let request = cx.logs().delete_delivery().id(&self.id);
        cx.call(|| request.clone().send()).await?;
        drop(turns);
        cx.until_unseen(|| self.describe(cx)).await;
        Ok(())
    }

    fn import(id: &str) -> Result<Self> {
        Ok(Self {
            id: ends::name_in(id, "the delivery's id")?,
            ..Self::default()
        })
    }
}

impl Delivery {
    async fn describe(&self, cx: &Context) -> Result<aws::Delivery> {
        let request = cx.logs().get_delivery().id(&self.id);
        let delivery = cx.call(|| request.clone().send()).await?.delivery;
        delivery.ok_or_else(|| Error::incomplete("the delivery"))
    }

    /// The id of the delivery that has the same ends.
    async fn twin(&self, cx: &Context) -> Result<Option<String>> {
        let twin = ends::deliveries(cx).await?.into_iter().find(|it| {
            it.delivery_source_name() == Some(self.delivery_source_name.as_str())
                && it.delivery_destination_arn() == Some(self.delivery_destination_arn.as_str())
        });
        Ok(twin.and_then(|it| it.id))
    }

    async fn lock(&self, cx: &Context) -> Result<[OwnedMutexGuard<()>; 2]> {
        let destination = ends::last_part(&self.delivery_destination_arn);
        Ok([
            End::Source(&self.delivery_source_name).lock(cx).await?,
            End::Destination(destination).lock(cx).await?,
        ])
    }

    fn bucket_path(&self) -> BucketPath {
        let mut given = self.s3_delivery_configuration.iter().flatten();
        given.next().cloned().unwrap_or_default()
    }
}
