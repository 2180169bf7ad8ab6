//! The nested blocks of an event source mapping.

use aws_sdk_lambda::types as aws;
use engine::arn;
use engine::spelling;

use crate::services::prelude::*;
use crate::wire::unless_empty;

#[derive(Block, Wire, Default, Clone, Debug, PartialEq)]
#[wire(aws::DestinationConfig)]
pub struct Destinations {
    /// For batches that failed for good.
    #[tf(block)]
    on_failure: Option<Destination>,
}

#[derive(Block, Wire, Default, Clone, Debug, PartialEq)]
#[wire(aws::OnFailure)]
pub struct Destination {
    /// The ARN of a queue, topic or bucket, or a Kafka topic as `kafka://name`.
    #[tf(required)]
    #[wire(name = destination)]
    destination_arn: String,
}

#[derive(Block, Wire, Default, Clone, Debug, PartialEq)]
#[wire(aws::DocumentDbEventSourceConfig)]
pub struct DocumentDb {
    /// The database to follow.
    #[tf(required)]
    database_name: String,
    /// The one collection to follow.
    #[tf(optional)]
    collection_name: Option<String>,
    /// Whether an update carries the whole document, or only what changed.
    #[tf(optional, default = "Default", check = known(aws::FullDocument::values()))]
    full_document: Option<String>,
}

#[derive(Block, Wire, Default, Clone, Debug, PartialEq)]
#[wire(aws::FilterCriteria)]
pub struct Filters {
    /// A record passes if it matches any of these.
    #[tf(block, set, max = 10)]
    #[wire(name = filters, with = unless_empty)]
    filter: Vec<Filter>,
}

#[derive(Block, Wire, Default, Clone, Debug, PartialEq)]
#[wire(aws::Filter)]
pub struct Filter {
    /// An event pattern, in JSON.
    #[tf(optional, spelling = spelling::json, check = length(0..=4096))]
    pattern: String,
}

#[derive(Block, Wire, Default, Clone, Debug, PartialEq)]
#[wire(aws::EventSourceMappingMetricsConfig)]
pub struct Metrics {
    /// The groups of metrics to publish.
    #[tf(required, check = known(aws::EventSourceMappingMetric::values()))]
    metrics: BTreeSet<String>,
}

#[derive(Block, Wire, Default, Clone, Debug, PartialEq)]
#[wire(aws::ProvisionedPollerConfig)]
pub struct Pollers {
    /// The fewest pollers.
    #[tf(optional, computed, check = at_least(1))]
    minimum_pollers: Option<i32>,
    /// The most pollers.
    #[tf(optional, computed, check = at_least(1))]
    maximum_pollers: Option<i32>,
    /// Mappings that name the same group share their pollers.
    #[tf(optional, computed)]
    poller_group_name: Option<String>,
}

#[derive(Block, Wire, Default, Clone, Debug, PartialEq)]
#[wire(aws::ScalingConfig)]
pub struct Scaling {
    /// The most invocations at once.
    #[tf(optional, check = at_least(2))]
    maximum_concurrency: Option<i32>,
}

#[derive(Block, Wire, Default, Clone, Debug, PartialEq)]
#[wire(aws::SelfManagedEventSource)]
pub struct Brokers {
    /// `KAFKA_BOOTSTRAP_SERVERS`, and its `host:port` pairs joined by commas.
    #[tf(required, replace, spelling = in_order)]
    #[wire(with = joined)]
    endpoints: BTreeMap<String, String>,
}

#[derive(Block, Wire, Default, Clone, Debug, PartialEq)]
#[wire(aws::SourceAccessConfiguration)]
pub struct Access {
    /// What `uri` is.
    #[tf(required, check = known(aws::SourceAccessType::values()))]
    r#type: String,
    /// A secret's ARN, a subnet, a security group or a virtual host.
    #[tf(required)]
    uri: String,
}

#[derive(Block, Wire, Default, Clone, Debug, PartialEq)]
#[wire(
    aws::AmazonManagedKafkaEventSourceConfig,
    aws::SelfManagedKafkaEventSourceConfig
)]
pub struct Kafka {
    /// The consumer group to join. Without one, it is the mapping's UUID.
    #[tf(optional, computed, replace, check = length(1..=200))]
    consumer_group_id: Option<String>,
    /// Where the records' schemas are.
    #[tf(block, void_if = is_blank::<SchemaRegistry>)]
    schema_registry_config: Option<SchemaRegistry>,
}

#[derive(Block, Wire, Default, Clone, Debug, PartialEq)]
#[wire(aws::KafkaSchemaRegistryConfig)]
pub struct SchemaRegistry {
    /// The ARN of a Glue registry, or the URL of a Confluent one.
    #[tf(optional)]
    schema_registry_uri: Option<String>,
    /// The form in which the function gets records.
    #[tf(optional, check = known(aws::SchemaRegistryEventRecordFormat::values()))]
    event_record_format: Option<String>,
    /// How to sign in to the registry.
    #[tf(block, set)]
    #[wire(name = access_configs, with = unless_empty)]
    access_config: Vec<RegistryAccess>,
    /// Which parts of a record are checked against their schema.
    #[tf(block, set)]
    #[wire(name = schema_validation_configs, with = unless_empty)]
    schema_validation_config: Vec<Validation>,
}

#[derive(Block, Wire, Default, Clone, Debug, PartialEq)]
#[wire(aws::KafkaSchemaRegistryAccessConfig)]
pub struct RegistryAccess {
    /// What the secret holds.
    #[tf(optional, check = known(aws::KafkaSchemaRegistryAuthType::values()))]
    r#type: Option<String>,
    /// The secret's ARN.
    #[tf(optional, check = parses(arn::check))]
    uri: Option<String>,
}

#[derive(Block, Wire, Default, Clone, Debug, PartialEq)]
#[wire(aws::KafkaSchemaValidationConfig)]
pub struct Validation {
    /// The part.
    #[tf(optional, check = known(aws::KafkaSchemaValidationAttribute::values()))]
    attribute: Option<String>,
}

pub fn is_blank<T: Default + PartialEq>(block: &T) -> bool {
    *block == T::default()
}

impl Destinations {
    pub fn nowhere() -> aws::DestinationConfig {
        let blank = aws::OnFailure::builder().build();
        aws::DestinationConfig::builder().on_failure(blank).build()
    }

    /// AWS shows an unset destination as an empty one.
    pub fn is_empty(&self) -> bool {
        self.on_failure.as_ref().is_none_or(is_blank)
    }
}

impl Kafka {
    /// An update may not name the consumer group, and clears the registry with an empty one.
    pub fn make_update(&mut self) {
        self.consumer_group_id = None;
        self.schema_registry_config.get_or_insert_default();
    }
}

/// AWS sorts the brokers.
fn in_order(brokers: &str) -> String {
    Vec::from_iter(BTreeSet::from_iter(brokers.split(','))).join(",")
}

/// Lists in AWS, and texts joined by commas here.
mod joined {
    use std::collections::{BTreeMap, HashMap};

    use aws_sdk_lambda::types::EndPointType;

    use crate::wire::Built;

    type Lists = HashMap<EndPointType, Vec<String>>;

    pub fn to_aws(texts: &BTreeMap<String, String>) -> Built<Option<Lists>> {
        let split = |text: &String| text.split(',').map(str::to_owned).collect();
        Ok(Some(
            texts
                .iter()
                .map(|(kind, text)| (kind.as_str().into(), split(text)))
                .collect(),
        ))
    }

    pub fn from_aws(lists: Option<&Lists>) -> BTreeMap<String, String> {
        let lists = lists.into_iter().flatten();
        lists
            .map(|(kind, list)| (kind.to_string(), list.join(",")))
            .collect()
    }
}
