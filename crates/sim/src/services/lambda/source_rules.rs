//! Which settings each kind of event source takes.

use serde_json::Value;

use super::configuration::unless_blank;
use super::errors::invalid;
use crate::error::ApiResult;
use crate::protocol::one_or_many;

const STREAMS: &[&str] = &["kinesis", "dynamodb"];
const STREAMS_AND_KAFKA: &[&str] = &["kinesis", "dynamodb", "kafka"];
/// A setting, and the sources that take it.
const LIMITED: [(&str, &[&str]); 7] = [
    ("ParallelizationFactor", STREAMS),
    ("TumblingWindowInSeconds", STREAMS),
    ("BisectBatchOnFunctionError", STREAMS_AND_KAFKA),
    ("MaximumRecordAgeInSeconds", STREAMS_AND_KAFKA),
    ("MaximumRetryAttempts", STREAMS_AND_KAFKA),
    ("DestinationConfig", STREAMS_AND_KAFKA),
    ("ScalingConfig", &["sqs"]),
];

/// Checks a mapping as a create or an update leaves it.
pub fn check(mapping: &Value) -> ApiResult<()> {
    let arn = mapping["EventSourceArn"].as_str().unwrap_or_default();
    let source = arn.split(':').nth(2).unwrap_or("kafka");
    let is_set = |value: &Value| unless_blank(value).is_some_and(|it| it != 0 && it != false);
    let mut settings = LIMITED.iter();
    let foreign =
        settings.find(|(name, takers)| is_set(&mapping[name]) && !takers.contains(&source));
    let on_success = is_set(&mapping["DestinationConfig"]["OnSuccess"]);
    if let Some(name) = foreign
        .map(|it| it.0)
        .or(on_success.then_some("DestinationConfig"))
    {
        return Err(invalid(format!(
            "Unsupported {name} parameter for given event source mapping type."
        )));
    }
    let is_big = source == "sqs" && mapping["BatchSize"].as_u64() > Some(10);
    let is_from_a_time = mapping["StartingPosition"] == "AT_TIMESTAMP";
    let filters = one_or_many(&mapping["FilterCriteria"]["Filters"]);
    Err(invalid(if is_big && arn.ends_with(".fifo") {
        "Batch size cannot be greater than 10 for FIFO queues."
    } else if is_big && !is_set(&mapping["MaximumBatchingWindowInSeconds"]) {
        "Maximum batch window in seconds must be greater than 0 if maximum batch size is greater than 10"
    } else if is_from_a_time && source == "dynamodb" {
        "Unsupported starting position for arn type: dynamodb"
    } else if is_from_a_time && mapping["StartingPositionTimestamp"].is_null() {
        "StartingPositionTimestamp is required when StartingPosition is AT_TIMESTAMP."
    } else if arn.is_empty() && !is_set(&mapping["SourceAccessConfigurations"]) {
        "Required 'sourceAccessConfigurations' parameter is missing."
    } else if !filters
        .iter()
        .filter_map(|it| it["Pattern"].as_str())
        .all(is_pattern)
    {
        "Invalid filter pattern definition."
    } else {
        return Ok(());
    }))
}

/// A JSON object, each of whose leaves is a list of what matches.
fn is_pattern(text: &str) -> bool {
    fn has_lists(value: &Value) -> bool {
        match value {
            Value::Object(fields) => fields.values().all(has_lists),
            other => other.as_array().is_some_and(|items| !items.is_empty()),
        }
    }
    serde_json::from_str(text).is_ok_and(|it: Value| it.is_object() && has_lists(&it))
}
