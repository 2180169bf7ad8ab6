//! `aws_s3_bucket_notification`.

use engine::names;

use super::prelude::*;
use crate::wire::Built;

/// Whom S3 tells of what happens in a bucket. One resource holds all of a bucket's destinations.
#[derive(Block, Default)]
pub struct Notification {
    /// Whether every event goes to EventBridge.
    #[tf(optional, default = false)]
    eventbridge: bool,
    /// A function to invoke.
    #[tf(block)]
    lambda_function: Vec<Function>,
    /// An SQS queue to send to.
    #[tf(block)]
    queue: Vec<Queue>,
    /// An SNS topic to publish to.
    #[tf(block)]
    topic: Vec<Topic>,
}

#[derive(Block, Default)]
struct Subscription {
    /// A name for it. Without one, a unique name is made.
    #[tf(optional, computed)]
    id: Option<String>,
    /// Such as `s3:ObjectCreated:*`.
    #[tf(required)]
    events: BTreeSet<String>,
    /// What the objects' keys begin with.
    #[tf(optional)]
    filter_prefix: Option<String>,
    /// What they end in.
    #[tf(optional)]
    filter_suffix: Option<String>,
}

/// S3 has a shape for each kind of destination, and they differ only in what the ARN is called.
macro_rules! destination {
    ($name:ident, $shape:ident, $prefix:literal, $(#[$attribute:meta])* $arn:ident) => {
        #[derive(Block, Default)]
        struct $name {
            $(#[$attribute])*
            $arn: String,
            #[tf(flatten)]
            subscription: Subscription,
        }

        impl ToAws<aws::$shape> for $name {
            fn to_aws(&self) -> Built<Option<aws::$shape>> {
                let it = &self.subscription;
                let shape = aws::$shape::builder()
                    .id(it.id.clone().unwrap_or_else(|| names::unique($prefix)))
                    .$arn(&self.$arn)
                    .set_events(it.events.to_aws()?)
                    .set_filter(it.filter());
                shape.build().map(Some)
            }
        }

        impl FromAws<aws::$shape> for $name {
            fn from_aws(shape: Option<&aws::$shape>) -> Self {
                shape.map_or_else(Self::default, |shape| Self {
                    $arn: shape.$arn.clone(),
                    subscription: Subscription {
                        id: shape.id.clone(),
                        events: FromAws::from_aws(Some(&shape.events)),
                        filter_prefix: affix(shape.filter(), "prefix"),
                        filter_suffix: affix(shape.filter(), "suffix"),
                    },
                })
            }
        }
    };
}

destination! {
    Function, LambdaFunctionConfiguration, "tf-s3-lambda-",
    /// The function's ARN.
    #[tf(optional)]
    lambda_function_arn
}

destination! {
    Queue, QueueConfiguration, "tf-s3-queue-",
    /// The queue's ARN.
    #[tf(required)]
    queue_arn
}

destination! {
    Topic, TopicConfiguration, "tf-s3-topic-",
    /// The topic's ARN.
    #[tf(required)]
    topic_arn
}

impl Part for Notification {
    const NAME: &'static str = "notification configuration";

    async fn get(bucket: &Remote) -> Result<Option<Self>> {
        let reply = call!(bucket, get_bucket_notification_configuration).unless_absent()?;
        Ok(reply.map(|reply| Self {
            eventbridge: reply.event_bridge_configuration.is_some(),
            lambda_function: FromAws::from_aws(reply.lambda_function_configurations.as_ref()),
            queue: FromAws::from_aws(reply.queue_configurations.as_ref()),
            topic: FromAws::from_aws(reply.topic_configurations.as_ref()),
        }))
    }

    async fn put(&self, bucket: &Remote) -> Result {
        let bridge = self
            .eventbridge
            .then(|| aws::EventBridgeConfiguration::builder().build());
        let all = aws::NotificationConfiguration::builder()
            .set_event_bridge_configuration(bridge)
            .set_lambda_function_configurations(self.lambda_function.to_aws()?)
            .set_queue_configurations(self.queue.to_aws()?)
            .set_topic_configurations(self.topic.to_aws()?);
        call!(bucket, put_bucket_notification_configuration, .notification_configuration(all.build())).map(drop)
    }
}

impl Standalone for Notification {
    const SPEC: Spec = spec("aws_s3_bucket_notification");
    const HAS_OWNER: bool = false;

    async fn remove(&self, bucket: &Remote) -> Result {
        Self::default().put(bucket).await?;
        bucket.until_reset::<Self>(|held| !held.is_default()).await;
        Ok(())
    }

    fn is_default(&self) -> bool {
        let destinations = self.lambda_function.len() + self.queue.len() + self.topic.len();
        !self.eventbridge && destinations == 0
    }
}

impl Subscription {
    fn filter(&self) -> Option<aws::NotificationConfigurationFilter> {
        let rule = |name: aws::FilterRuleName, value: &Option<String>| {
            Some(
                aws::FilterRule::builder()
                    .name(name)
                    .value(value.as_ref()?)
                    .build(),
            )
        };
        let rules = [
            rule(aws::FilterRuleName::Prefix, &self.filter_prefix),
            rule(aws::FilterRuleName::Suffix, &self.filter_suffix),
        ];
        let rules =
            Some(Vec::from_iter(rules.into_iter().flatten())).filter(|it| !it.is_empty())?;
        let key = aws::S3KeyFilter::builder()
            .set_filter_rules(Some(rules))
            .build();
        Some(
            aws::NotificationConfigurationFilter::builder()
                .key(key)
                .build(),
        )
    }
}

/// S3 answers with the names capitalised.
fn affix(filter: Option<&aws::NotificationConfigurationFilter>, name: &str) -> Option<String> {
    let is_it = |rule: &&aws::FilterRule| {
        rule.name()
            .is_some_and(|it| it.as_str().eq_ignore_ascii_case(name))
    };
    filter?
        .key()?
        .filter_rules()
        .iter()
        .find(is_it)?
        .value
        .clone()
}
