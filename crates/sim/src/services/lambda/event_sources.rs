//! Event source mappings. They pass through their states; no source is polled.

use serde_json::{Value, json};

use super::configuration::{role_may, unless_blank, with_defaults};
use super::errors::{conflict, invalid, no_resource};
use super::names::Target;
use super::settings::UPDATE;
use super::{list, owned, source_rules, tagging};
use crate::clock::Time;
use crate::error::{ApiError, ApiResult};
use crate::protocol::{Input, merge};
use crate::services::{Operation, World, read, write};
use crate::tags::Tags;

pub const OPERATIONS: &[Operation] = &[
    write("CreateEventSourceMapping", create),
    read("GetEventSourceMapping", |world, input| {
        Ok(find(world, input)?.fields.clone())
    }),
    read("ListEventSourceMappings", list_mappings),
    write("UpdateEventSourceMapping", update),
    write("DeleteEventSourceMapping", delete),
];

/// Settings that an empty value clears.
const CLEARABLE: [&str; 8] = [
    "FilterCriteria",
    "ScalingConfig",
    "MetricsConfig",
    "LoggingConfig",
    "ProvisionedPollerConfig",
    "KMSKeyArn",
    "DestinationConfig",
    "SourceAccessConfigurations",
];
const KAFKA: [&str; 2] = [
    "AmazonManagedKafkaEventSourceConfig",
    "SelfManagedKafkaEventSourceConfig",
];

#[derive(Clone)]
pub struct Mapping {
    pub fields: Value,
    pub tags: Tags,
    enabled: bool,
    /// When the present state, such as `Creating`, ends.
    busy_until: Option<Time>,
}

pub fn settle(world: &mut World) {
    let now = world.now;
    world.lambda.mappings.retain(|_, mapping| {
        if mapping.busy_until.take_if(|until| *until <= now).is_none() {
            return true;
        }
        let deleted = mapping.fields["State"] == "Deleting";
        mapping.fields["State"] = if mapping.enabled {
            "Enabled"
        } else {
            "Disabled"
        }
        .into();
        !deleted
    });
}

fn create(world: &mut World, input: &Input) -> ApiResult<Value> {
    let id = world.ids.uuid();
    let arn = super::arn(&input.caller, "event-source-mapping", &id);
    let mut fields = defaults(input, &id)?;
    merge(
        &mut fields,
        json!({"UUID": id, "EventSourceMappingArn": arn}),
    );
    let mut mapping = Mapping {
        fields,
        tags: tagging::added(&Tags::default(), input)?,
        enabled: true,
        busy_until: None,
    };
    configure(world, input, &mut mapping)?;
    let same = |other: &Mapping| {
        let identity = [
            "FunctionArn",
            "EventSourceArn",
            "SelfManagedEventSource",
            "Topics",
            "Queues",
        ];
        identity
            .iter()
            .all(|field| other.fields[field] == mapping.fields[field])
    };
    if let Some(other) = world.lambda.mappings.values().find(|other| same(other)) {
        return Err(conflict(format!(
            "The event source arn and function provided mapping already exists. \
             Please update or delete the existing mapping with UUID {}",
            other.fields["UUID"].as_str().unwrap_or_default()
        )));
    }
    Ok(begin(world, mapping, "Creating"))
}

fn list_mappings(world: &mut World, input: &Input) -> ApiResult<Value> {
    let function = input
        .has("FunctionName")
        .then(|| Target::of(input))
        .transpose()?;
    let mappings = owned(&world.lambda.mappings, &input.caller)
        .map(|(arn, mapping)| (arn.clone(), mapping.fields.clone()))
        .filter(|(_, it)| input.selects("EventSourceArn", &it["EventSourceArn"]))
        .filter(|(_, it)| {
            function
                .as_ref()
                .is_none_or(|target| it["FunctionArn"] == target.to_string())
        });
    list(input, "EventSourceMappings", mappings)
}

fn update(world: &mut World, input: &Input) -> ApiResult<Value> {
    let mut mapping = at_rest(world, input, "update")?;
    let was_enabled = mapping.enabled;
    configure(world, input, &mut mapping)?;
    let state = match (was_enabled, mapping.enabled) {
        (false, true) => "Enabling",
        (true, false) => "Disabling",
        _ => "Updating",
    };
    Ok(begin(world, mapping, state))
}

fn delete(world: &mut World, input: &Input) -> ApiResult<Value> {
    let mapping = at_rest(world, input, "delete")?;
    Ok(begin(world, mapping, "Deleting"))
}

fn defaults(input: &Input, id: &str) -> ApiResult<Value> {
    let source = input.text("EventSourceArn").split(':').nth(2);
    let fields = match source {
        Some("sqs") => json!({"BatchSize": 10}),
        Some("kinesis" | "dynamodb") => json!({
            "ParallelizationFactor": 1,
            "MaximumRecordAgeInSeconds": -1,
            "MaximumRetryAttempts": -1,
            "BisectBatchOnFunctionError": false,
            "TumblingWindowInSeconds": 0,
            "DestinationConfig": {"OnFailure": {}},
            "LastProcessingResult": "No records processed",
        }),
        Some("kafka") => json!({KAFKA[0]: {"ConsumerGroupId": id}}),
        None if input.has("SelfManagedEventSource") => {
            json!({KAFKA[1]: {"ConsumerGroupId": id}, "StartingPosition": "TRIM_HORIZON"})
        }
        Some("mq" | "rds") => json!({}),
        _ => return Err(invalid("Unrecognized event source.")),
    };
    match (source, input.has("StartingPosition")) {
        (Some("kinesis" | "dynamodb"), false) => {
            return Err(invalid(
                "1 validation error detected: Value null at 'startingPosition' failed to satisfy constraint: Member must not be null.",
            ));
        }
        (Some("sqs"), true) => {
            return Err(invalid(
                "StartingPosition is not valid for SQS event sources.",
            ));
        }
        _ => {}
    }
    let shared =
        json!({"BatchSize": 100, "MaximumBatchingWindowInSeconds": 0, "FunctionResponseTypes": []});
    Ok(with_defaults(shared, &fields))
}

fn configure(world: &World, input: &Input, mapping: &mut Mapping) -> ApiResult<()> {
    let mut changes = input.without(&["UUID", "FunctionName", "Enabled", "Tags"]);
    for field in CLEARABLE.into_iter().filter(|field| input.has(field)) {
        changes[field] = json!(unless_blank(&input[field]));
    }
    for field in KAFKA.into_iter().filter(|field| input.has(field)) {
        changes[field] = with_defaults(
            with_defaults(json!({}), &mapping.fields[field]),
            &input[field],
        );
    }
    merge(&mut mapping.fields, changes);
    source_rules::check(&mapping.fields)?;
    mapping.enabled = input["Enabled"].as_bool().unwrap_or(mapping.enabled);
    if input.has("FunctionName") {
        let target = Target::of(input)?;
        let function = target
            .find(world)
            .map_err(|_| invalid("Function does not exist"))?;
        let source = mapping.fields["EventSourceArn"]
            .as_str()
            .unwrap_or_default();
        check_access(world, function.latest().deployment.text("Role"), source)?;
        mapping.fields["FunctionArn"] = target.to_string().into();
    }
    Ok(())
}

fn check_access(world: &World, role: &str, source: &str) -> ApiResult<()> {
    match source.split(':').nth(2) {
        Some("sqs") if !role_may(world, role, "sqs:ReceiveMessage", source) => Err(invalid(
            "The function execution role does not have permissions to call ReceiveMessage on SQS",
        )),
        Some(stream @ ("kinesis" | "dynamodb"))
            if !role_may(world, role, &format!("{stream}:GetRecords"), source) =>
        {
            Err(invalid(format!(
                "Cannot access stream {source}. Please ensure the role can perform the GetRecords, \
                 GetShardIterator, DescribeStream, and ListStreams Actions on your stream in IAM."
            )))
        }
        _ => Ok(()),
    }
}

fn begin(world: &mut World, mut mapping: Mapping, state: &str) -> Value {
    mapping.busy_until = Some(world.now.after(world.settings.number(&UPDATE)));
    let changes = json!({"State": state, "StateTransitionReason": "USER_INITIATED", "LastModified": world.now});
    merge(&mut mapping.fields, changes);
    let output = mapping.fields.clone();
    let arn = output["EventSourceMappingArn"].as_str().unwrap_or_default();
    world.lambda.mappings.insert(arn.into(), mapping);
    output
}

fn at_rest(world: &World, input: &Input, verb: &str) -> ApiResult<Mapping> {
    let mapping = find(world, input)?;
    if mapping.busy_until.is_some() {
        let message = format!("Cannot {verb} the event source mapping because it is in use.");
        return Err(ApiError::new(400, "ResourceInUseException", message));
    }
    Ok(mapping.clone())
}

fn find<'a>(world: &'a World, input: &Input) -> ApiResult<&'a Mapping> {
    let arn = super::arn(&input.caller, "event-source-mapping", input.text("UUID"));
    world.lambda.mappings.get(&arn).ok_or_else(no_resource)
}
