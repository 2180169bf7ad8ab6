//! The attributes of an event source mapping.

use aws_sdk_lambda::types as aws;
use engine::arn;

use super::blocks::{
    Access, Brokers, Destinations, DocumentDb, Filters, Kafka, Metrics, Pollers, Scaling, is_blank,
};
use crate::services::lambda::reference;
use crate::services::prelude::*;

/// Has Lambda read a queue or a stream, and invoke a function with its records.
///
/// Import it by its UUID.
#[derive(Block, Wire, Default, Clone, Debug, PartialEq)]
#[wire(create = aws_sdk_lambda::CreateEventSourceMapping)]
#[wire(update = aws_sdk_lambda::UpdateEventSourceMapping)]
#[wire(read = aws_sdk_lambda::GetEventSourceMapping)]
pub struct Mapping {
    /// The function's name, partial ARN or ARN, with a version or an alias if you like.
    #[tf(required, spelling = reference::spelling, check = parses(reference::check))]
    #[wire(not(read))]
    pub function_name: String,
    /// Whether records are read.
    #[tf(optional, default = true)]
    #[wire(not(read))]
    pub enabled: bool,
    #[tf(flatten)]
    #[wire(not(update))]
    pub source: Source,
    #[tf(flatten)]
    pub delivery: Delivery,
    /// All tags, the provider's defaults included.
    #[tf(optional, computed, label)]
    #[wire(only(create), name = tags)]
    pub tags_all: Tags,
    /// The mapping's ARN.
    #[tf(computed)]
    #[wire(name = event_source_mapping_arn)]
    pub arn: String,
    /// The ARN of the function, version or alias.
    #[tf(computed)]
    pub function_arn: String,
    /// When the mapping was last changed.
    #[tf(computed, volatile)]
    #[wire(skip)]
    pub last_modified: String,
    /// How the last batch went.
    #[tf(computed, volatile)]
    pub last_processing_result: String,
    /// `Enabled` or `Disabled`, or a state on the way to one.
    #[tf(computed, volatile)]
    pub state: String,
    /// Who or what caused that state.
    #[tf(computed, volatile)]
    pub state_transition_reason: String,
    /// The mapping's UUID.
    #[tf(computed)]
    pub uuid: String,
    /// The mapping's UUID.
    #[tf(optional, computed)]
    pub id: String,
}

/// What is read, which no update can change.
#[derive(Block, Wire, Default, Clone, Debug, PartialEq)]
#[wire(create = aws_sdk_lambda::CreateEventSourceMapping)]
#[wire(read = aws_sdk_lambda::GetEventSourceMapping)]
pub struct Source {
    /// The ARN of the queue, stream, broker or cluster.
    #[tf(optional, replace, conflicts(self_managed_event_source))]
    pub event_source_arn: Option<String>,
    /// A Kafka cluster that AWS does not run.
    #[tf(block, replace)]
    pub self_managed_event_source: Option<Brokers>,
    /// The Kafka topics.
    #[tf(optional, replace)]
    pub topics: Option<BTreeSet<String>>,
    /// The one queue of an Amazon MQ broker.
    #[tf(optional, replace)]
    pub queues: Option<Vec<String>>,
    /// Where in a stream to start.
    #[tf(optional, replace, check = known(aws::EventSourcePosition::values()))]
    pub starting_position: Option<String>,
    /// The time to start at, with `AT_TIMESTAMP`, in RFC 3339.
    #[tf(optional, replace, spelling = instant::spelling, check = parses(instant::check))]
    #[wire(with = instant)]
    starting_position_timestamp: Option<String>,
}

/// How records reach the function.
#[derive(Block, Wire, Default, Clone, Debug, PartialEq)]
#[wire(create = aws_sdk_lambda::CreateEventSourceMapping)]
#[wire(update = aws_sdk_lambda::UpdateEventSourceMapping)]
#[wire(read = aws_sdk_lambda::GetEventSourceMapping)]
pub struct Delivery {
    /// The most records in one invocation. Defaults to 10 for SQS, and to 100 otherwise.
    #[tf(optional)]
    pub batch_size: Option<i32>,
    /// How long to gather records for a batch.
    #[tf(optional)]
    #[wire(cleared)]
    pub maximum_batching_window_in_seconds: Option<i32>,
    /// Whether a failed batch is halved and tried again.
    #[tf(optional)]
    #[wire(cleared)]
    pub bisect_batch_on_function_error: Option<bool>,
    /// The age at which a record is given up, or -1 for never.
    #[tf(optional, computed, reset_to = -1, check = range(-1..=604_800))]
    pub maximum_record_age_in_seconds: Option<i32>,
    /// How often a failed batch is tried again, or -1 for no limit.
    #[tf(optional, computed, reset_to = -1, check = range(-1..=10_000))]
    pub maximum_retry_attempts: Option<i32>,
    /// How many batches of one shard run at once.
    #[tf(optional, computed, reset_to = 1, check = range(1..=10))]
    pub parallelization_factor: Option<i32>,
    /// The length of the windows over which the function keeps state.
    #[tf(optional, check = range(0..=900))]
    #[wire(cleared)]
    pub tumbling_window_in_seconds: Option<i32>,
    /// What the function may say in its response.
    #[tf(optional, check = known(aws::FunctionResponseType::values()))]
    #[wire(cleared)]
    pub function_response_types: Option<BTreeSet<String>>,
    /// The key that encrypts the filters.
    #[tf(optional, check = parses(arn::check))]
    #[wire(cleared)]
    pub kms_key_arn: Option<String>,
    /// Which records the function gets.
    #[tf(block, void_if = is_blank::<Filters>)]
    #[wire(cleared)]
    pub filter_criteria: Option<Filters>,
    /// Where a record of each batch that was given up goes.
    #[tf(block, void_if = Destinations::is_empty)]
    #[wire(cleared = Destinations::nowhere())]
    pub destination_config: Option<Destinations>,
    /// Extra CloudWatch metrics.
    #[tf(block, void_if = is_blank::<Metrics>)]
    #[wire(cleared)]
    pub metrics_config: Option<Metrics>,
    /// Limits the concurrency of an SQS source.
    #[tf(block, void_if = is_blank::<Scaling>)]
    #[wire(cleared)]
    pub scaling_config: Option<Scaling>,
    /// Keeps pollers running ahead of need.
    #[tf(block)]
    #[wire(cleared)]
    pub provisioned_poller_config: Option<Pollers>,
    /// How to reach and sign in to the source.
    #[tf(block, set, max = 22)]
    #[wire(name = source_access_configurations)]
    pub source_access_configuration: Vec<Access>,
    /// For a DocumentDB cluster.
    #[tf(block)]
    pub document_db_event_source_config: Option<DocumentDb>,
    /// For an Amazon MSK cluster.
    #[tf(block, computed)]
    pub amazon_managed_kafka_event_source_config: Option<Kafka>,
    /// For a Kafka cluster that AWS does not run.
    #[tf(block, computed)]
    pub self_managed_kafka_event_source_config: Option<Kafka>,
}

/// A time in AWS, and a text in any time zone here.
mod instant {
    use aws_smithy_types::DateTime;
    use jiff::Timestamp;

    use crate::wire::{self, Built};

    pub fn check(text: &str) -> Result<(), String> {
        let expected = "must be a time in RFC 3339, such as 2030-01-02T03:04:05Z";
        parse(text).map(drop).ok_or_else(|| expected.to_owned())
    }

    pub fn spelling(text: &str) -> String {
        from_aws(parse(text).as_ref()).unwrap_or_else(|| text.to_owned())
    }

    pub fn to_aws(text: &Option<String>) -> Built<Option<DateTime>> {
        Ok(text.as_deref().and_then(parse))
    }

    pub fn from_aws(time: Option<&DateTime>) -> Option<String> {
        time.is_some().then(|| wire::timestamp(time))
    }

    fn parse(text: &str) -> Option<DateTime> {
        Some(DateTime::from_secs(
            text.parse::<Timestamp>().ok()?.as_second(),
        ))
    }
}
