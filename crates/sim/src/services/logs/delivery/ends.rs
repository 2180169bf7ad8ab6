//! A delivery's sources and destinations, and a destination's policy.

use serde_json::{Value, json};

use super::{Kind, Object, conflict, find, invalid, list, named_arn, not_found, service_of};
use crate::api::Caller;
use crate::error::{ApiError, ApiResult};
use crate::protocol::{Input, merge};
use crate::services::cloudfront::distribution::DISTRIBUTION;
use crate::services::iam::Question;
use crate::services::logs::settings::{
    DELIVERY_IN_USE_ERROR, DELIVERY_REGION_ERROR, OUTPUT_FORMAT_CHANGE, SOURCE_OF_DELETED,
};
use crate::services::{Operation, World, read, write};

pub const OPERATIONS: &[Operation] = &[
    write("PutDeliverySource", put_source),
    read("GetDeliverySource", |world, input| {
        let source = find(world, Kind::Source, &named_arn(input))?;
        Ok(json!({"deliverySource": source.fields}))
    }),
    read("DescribeDeliverySources", |world, input| {
        list(world, input, Kind::Source, "deliverySources")
    }),
    write("DeleteDeliverySource", |world, input| {
        delete(world, input, Kind::Source)
    }),
    write("PutDeliveryDestination", put_destination),
    read("GetDeliveryDestination", |world, input| {
        let destination = find(world, Kind::Destination, &named_arn(input))?;
        Ok(json!({"deliveryDestination": destination.fields}))
    }),
    read("DescribeDeliveryDestinations", |world, input| {
        list(world, input, Kind::Destination, "deliveryDestinations")
    }),
    write("DeleteDeliveryDestination", |world, input| {
        delete(world, input, Kind::Destination)
    }),
    write("PutDeliveryDestinationPolicy", put_policy),
    read("GetDeliveryDestinationPolicy", get_policy),
    write("DeleteDeliveryDestinationPolicy", |world, input| {
        get_policy(world, input)?;
        find(world, Kind::Destination, &named_arn(input))?.policy = None;
        Ok(Value::Null)
    }),
];

/// Whether a source keeps this distribution from being deleted.
pub fn holds_distribution(world: &World, arn: &str) -> bool {
    let mut sources = world.logs.deliveries.all(Kind::Source);
    world.settings.text(&SOURCE_OF_DELETED) == "blocks"
        && sources.any(|(_, source)| source.text("/resourceArns/0") == arn)
}

/// Deals with the sources whose distribution has been deleted.
pub fn settle(world: &mut World) {
    let orphans = world.logs.deliveries.all(Kind::Source).filter(|(_, it)| {
        it.text("/service") == "cloudfront" && !exists(world, it.text("/resourceArns/0"))
    });
    let orphans = Vec::from_iter(orphans.map(|(arn, _)| arn.clone()));
    let state = &mut world.logs.deliveries;
    for arn in orphans {
        if world.settings.text(&SOURCE_OF_DELETED) == "goes" {
            let users = state.users(&arn);
            (state.objects).retain(|it, _| *it != arn && !users.contains(it));
        } else if let Some(source) = state.objects.get_mut(&arn) {
            let status = json!({"status": "INACTIVE", "statusReason": "RESOURCE_DELETED"});
            merge(&mut source.fields, status);
        }
    }
}

/// A delivery may reach another account's destination if its policy says so, and no other region's.
pub(super) fn check_access(destination: &Object, caller: &Caller) -> ApiResult<()> {
    let arn = destination.text("/arn");
    let owner = Caller::owning(arn).unwrap_or_default();
    if owner.region != caller.region {
        return Err(invalid(
            "The Delivery Destination must be in the region of the Delivery Source.",
        ));
    }
    let root = format!("arn:{}:iam::{}:root", caller.partition(), caller.account);
    let question = Question::new("logs:CreateDelivery", arn).by(&[&caller.account, &root]);
    if owner.account == caller.account || question.allowed_by([&destination.policy()]) {
        return Ok(());
    }
    let message = format!(
        "User: {root} is not authorized to perform: logs:CreateDelivery on resource: {arn} because no resource-based policy allows the logs:CreateDelivery action"
    );
    Err(ApiError::new(400, "AccessDeniedException", message))
}

fn put_source(world: &mut World, input: &Input) -> ApiResult<Value> {
    input.refuse(&["deliverySourceConfiguration"])?;
    let (arn, resource) = (named_arn(input), input.text("resourceArn"));
    let owner = Caller::owning(resource).ok_or_else(|| invalid("Invalid resource ARN."))?;
    if service_of(resource) == "cloudfront" {
        if input.caller.region != "us-east-1" {
            let code = match world.settings.text(&DELIVERY_REGION_ERROR) {
                "denied" => "AccessDeniedException",
                "not_found" => "ResourceNotFoundException",
                _ => "ValidationException",
            };
            let message = "This resource is not supported in this region.";
            return Err(ApiError::new(400, code, message));
        }
        if owner.account != input.caller.account || !exists(world, resource) {
            return Err(not_found("distribution"));
        }
        if !matches!(input.text("logType"), "ACCESS_LOGS" | "CONNECTION_LOGS") {
            return Err(invalid("This log type is not supported for this service."));
        }
    }
    let own = Kind::Source.arn(&input.caller, "");
    for (other, source) in world.logs.deliveries.all(Kind::Source) {
        let is_same_resource = source.text("/resourceArns/0") == resource;
        if *other == arn && !is_same_resource {
            return Err(conflict(
                "Update to existing Delivery Source with new ResourceId is not allowed. Please create a new Delivery Source instead.",
            ));
        }
        let is_twin = is_same_resource && source.text("/logType") == input.text("logType");
        if *other != arn && other.starts_with(&own) && is_twin {
            return Err(conflict(
                "This ResourceId has already been used in another Delivery Source in this account.",
            ));
        }
    }
    let fields = json!({
        "name": input["name"],
        "arn": arn,
        "resourceArns": [resource],
        "service": service_of(resource),
        "logType": input["logType"],
        "status": "ACTIVE",
    });
    Ok(json!({"deliverySource": upsert(world, input, Kind::Source, fields)?}))
}

fn put_destination(world: &mut World, input: &Input) -> ApiResult<Value> {
    input.refuse(&["roleArn"])?;
    let (arn, receiver) = (named_arn(input), &input["deliveryDestinationConfiguration"]);
    let kind = match receiver["destinationResourceArn"].as_str().map(service_of) {
        Some("s3") => "S3",
        Some("logs") => "CWL",
        Some("firehose") => "FH",
        None if input["deliveryDestinationType"] == "XRAY" => "XRAY",
        _ => return Err(invalid("Invalid destination resource ARN.")),
    };
    if !input.selects("deliveryDestinationType", &kind.into()) {
        return Err(invalid(
            "The Delivery Destination type does not match the destination resource.",
        ));
    }
    if let Some(old) = world.logs.deliveries.objects.get(&arn) {
        if old.text("/deliveryDestinationType") != kind {
            return Err(invalid(
                "The type of an existing Delivery Destination cannot be changed.",
            ));
        }
        let is_fixed = world.settings.text(&OUTPUT_FORMAT_CHANGE) == "refused";
        if is_fixed && old.text("/outputFormat") != input.text("outputFormat") {
            return Err(invalid(
                "The output format of an existing Delivery Destination cannot be changed.",
            ));
        }
    }
    let fields = json!({
        "name": input["name"],
        "arn": arn,
        "deliveryDestinationType": kind,
        "outputFormat": input["outputFormat"],
        "deliveryDestinationConfiguration": receiver,
    });
    Ok(json!({"deliveryDestination": upsert(world, input, Kind::Destination, fields)?}))
}

fn upsert(world: &mut World, input: &Input, kind: Kind, fields: Value) -> ApiResult<Value> {
    let (objects, arn) = (&mut world.logs.deliveries.objects, named_arn(input));
    if objects.contains_key(&arn) && input.has("tags") {
        return Err(conflict(
            "Tags can only be provided when a resource is being created, not updated.",
        ));
    }
    let new = Object::new(kind, fields, input)?;
    let fields = new.fields.clone();
    objects.entry(arn).or_insert(new).fields = fields.clone();
    Ok(fields)
}

fn delete(world: &mut World, input: &Input, kind: Kind) -> ApiResult<Value> {
    let arn = named_arn(input);
    find(world, kind, &arn)?;
    if !world.logs.deliveries.users(&arn).is_empty() {
        let message = "It cannot be deleted while a Delivery is associated with it.";
        return Err(match world.settings.text(&DELIVERY_IN_USE_ERROR) {
            "conflict" => conflict(message),
            _ => invalid(message),
        });
    }
    world.logs.deliveries.objects.remove(&arn);
    Ok(Value::Null)
}

fn put_policy(world: &mut World, input: &Input) -> ApiResult<Value> {
    let destination = find(world, Kind::Destination, &named_arn(input))?;
    let text = input.text("deliveryDestinationPolicy");
    if !serde_json::from_str(text).is_ok_and(|it: Value| it.get("Statement").is_some()) {
        return Err(invalid(
            "Invalid Delivery Destination resource Policy is provided.",
        ));
    }
    destination.policy = Some(text.into());
    get_policy(world, input)
}

fn get_policy(world: &mut World, input: &Input) -> ApiResult<Value> {
    let policy = &find(world, Kind::Destination, &named_arn(input))?.policy;
    let text = policy.as_ref().ok_or_else(|| not_found("policy"))?;
    Ok(json!({"policy": {"deliveryDestinationPolicy": text}}))
}

fn exists(world: &World, distribution: &str) -> bool {
    (world.cloudfront.everyones(&DISTRIBUTION)).any(|it| it.arn == distribution)
}
