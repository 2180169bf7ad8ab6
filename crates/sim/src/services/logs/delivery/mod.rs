//! Deliveries of a service's logs, such as a distribution's access logs. Their settings are kept, and no log is sent.

mod ends;
mod grants;

use std::collections::BTreeMap;
use std::time::Duration;

use serde_json::{Value, json};

pub use ends::{holds_distribution, settle};

use super::PAGING;
use super::settings::DELIVERY_WRITE_OVERLAP;
use crate::api::Caller;
use crate::error::{ApiError, ApiResult};
use crate::protocol::{Input, merge};
use crate::services::{Dump, Exclusive, Need, Operation, World, read, write};
use crate::tags::Tags;

pub const BUSY: &str = "Requested resource is currently being updated. Please try again later.";
pub const WRITES: &[&str] = &[
    "CreateDelivery",
    "UpdateDeliveryConfiguration",
    "DeleteDelivery",
];
const FOLDER: &str = "AWSLogs/{account-id}/CloudFront/";
const ACCESS_LOG_FIELDS: &str = "date time x-edge-location sc-bytes c-ip cs-method cs(Host) cs-uri-stem \
    sc-status cs(Referer) cs(User-Agent) cs-uri-query cs(Cookie) x-edge-result-type x-edge-request-id \
    x-host-header cs-protocol cs-bytes time-taken x-forwarded-for ssl-protocol ssl-cipher \
    x-edge-response-result-type cs-protocol-version fle-status fle-encrypted-fields c-port \
    time-to-first-byte x-edge-detailed-result-type sc-content-type sc-content-len sc-range-start sc-range-end";

const OPERATIONS: &[Operation] = &[
    write("CreateDelivery", create),
    read("GetDelivery", |world, input| {
        let delivery = find(world, Kind::Delivery, &named_arn(input))?;
        Ok(json!({"delivery": delivery.fields}))
    }),
    read("DescribeDeliveries", |world, input| {
        list(world, input, Kind::Delivery, "deliveries")
    }),
    write("UpdateDeliveryConfiguration", update),
    write("DeleteDelivery", delete),
];

/// Sources, destinations and deliveries, by ARN.
#[derive(Clone, Default)]
pub struct State {
    objects: BTreeMap<String, Object>,
    /// What deliveries to log groups have been granted, by the start of their region's ARNs.
    group_grants: BTreeMap<String, Vec<Value>>,
}

#[derive(Clone)]
struct Object {
    kind: Kind,
    fields: Value,
    tags: Tags,
    /// A destination's.
    policy: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Source,
    Destination,
    Delivery,
}

pub fn operations() -> Vec<Operation> {
    [OPERATIONS, ends::OPERATIONS, grants::OPERATIONS].concat()
}

/// `None` for a call that is about no source, destination or delivery.
pub fn needs(world: &World, input: &Input, usual: &Need) -> Option<Vec<Need>> {
    let arn = match input.operation {
        name if name.starts_with("DescribeDeliver") => return Some(vec![usual.on("*")]),
        name if name.contains("Delivery") => named_arn(input),
        _ => (input
            .optional("resourceArn")
            .filter(|it| it.contains(":delivery")))?
        .into(),
    };
    let own = match arn.contains(":delivery:") {
        true => usual.on(&arn).chosen_after(':'),
        false => usual.on(&arn),
    };
    let mut needs = Vec::from_iter(own.to_tag("logs:TagResource", input));
    needs.insert(0, own);
    match input.operation {
        "PutDeliverySource" => {
            let resource = input.text("resourceArn");
            let action = format!("{}:AllowVendedLogDeliveryForResource", service_of(resource));
            needs.push(Need::new(&action, resource).chosen_after('/'));
        }
        "CreateDelivery" => {
            let ends = ends_of(&input.caller, &input.fields);
            needs.extend(ends.iter().map(|end| usual.on(end)));
            let destination = world.logs.deliveries.objects.get(&ends[1]);
            needs.extend(destination.into_iter().flat_map(grants::needs));
        }
        _ => {}
    }
    Some(needs)
}

pub fn exclusive(world: &World, input: &Input) -> Option<Exclusive> {
    let fields = match input.operation {
        "CreateDelivery" => &input.fields,
        name if WRITES.contains(&name) => {
            &world.logs.deliveries.objects.get(&named_arn(input))?.fields
        }
        _ => return None,
    };
    Some(Exclusive {
        arn: ends_of(&input.caller, fields).join(" "),
        duration: Duration::from_millis(world.settings.count(&DELIVERY_WRITE_OVERLAP) as u64),
        refusal: conflict(BUSY),
    })
}

impl State {
    pub fn tags(&mut self, arn: &str, caller: &Caller) -> Option<&mut Tags> {
        let object = self.objects.get_mut(arn)?;
        (arn.starts_with(&caller.arn("logs", ""))).then_some(&mut object.tags)
    }

    pub fn dump(&self, dump: &mut Dump) {
        for (arn, object) in &self.objects {
            let mut fields = object.fields.clone();
            fields["Tags"] = json!(object.tags);
            fields["DeliveryDestinationPolicy"] = object.policy();
            let kind = format!("cloudwatch_log_{}", object.kind.word().replace('-', "_"));
            dump.add(&kind, arn, fields);
        }
    }

    fn all(&self, kind: Kind) -> impl Iterator<Item = (&String, &Object)> {
        self.objects.iter().filter(move |(_, it)| it.kind == kind)
    }

    /// The ARNs of the deliveries that have this end.
    fn users(&self, end: &str) -> Vec<String> {
        let users = self.all(Kind::Delivery).filter(|(arn, delivery)| {
            let owner = Caller::owning(arn).unwrap_or_default();
            ends_of(&owner, &delivery.fields).iter().any(|it| it == end)
        });
        users.map(|(arn, _)| arn.clone()).collect()
    }
}

impl Object {
    fn new(kind: Kind, fields: Value, input: &Input) -> ApiResult<Self> {
        let mut object = Self {
            kind,
            fields: json!({}),
            tags: Tags::default().with(&input["tags"]).map_err(invalid)?,
            policy: None,
        };
        merge(&mut object.fields, fields);
        Ok(object)
    }

    fn text(&self, pointer: &str) -> &str {
        let field = self.fields.pointer(pointer);
        field.and_then(Value::as_str).unwrap_or_default()
    }

    /// The ARN of a destination's bucket, log group or stream.
    fn receiver(&self) -> &str {
        self.text("/deliveryDestinationConfiguration/destinationResourceArn")
    }

    fn policy(&self) -> Value {
        serde_json::from_str(self.policy.as_deref().unwrap_or_default()).unwrap_or_default()
    }
}

impl Kind {
    fn word(self) -> &'static str {
        match self {
            Self::Source => "delivery-source",
            Self::Destination => "delivery-destination",
            Self::Delivery => "delivery",
        }
    }

    fn arn(self, owner: &Caller, name: &str) -> String {
        owner.arn("logs", &format!("{}:{name}", self.word()))
    }
}

fn create(world: &mut World, input: &Input) -> ApiResult<Value> {
    let [from, to] = ends_of(&input.caller, &input.fields);
    let source = find(world, Kind::Source, &from)?.clone();
    let destination = find(world, Kind::Destination, &to)?.clone();
    ends::check_access(&destination, &input.caller)?;
    let state = &world.logs.deliveries;
    if (state.users(&from).iter()).any(|it| state.users(&to).contains(it)) {
        return Err(conflict(
            "A Delivery already exists for this Delivery Source and Delivery Destination.",
        ));
    }
    let id = world.ids.upper(16);
    let arn = Kind::Delivery.arn(&input.caller, &id);
    let is_cloudfront = source.text("/service") == "cloudfront";
    let is_delimited = !matches!(destination.text("/outputFormat"), "json" | "parquet");
    let defaults = json!({
        "id": id,
        "arn": arn,
        "deliveryDestinationType": destination.fields["deliveryDestinationType"],
        "recordFields": is_cloudfront.then(|| Vec::from_iter(ACCESS_LOG_FIELDS.split(' '))),
        "fieldDelimiter": (is_cloudfront && is_delimited).then_some("\t"),
    });
    let mut delivery = Object::new(Kind::Delivery, defaults, input)?;
    let has_folder = is_cloudfront && !destination.receiver().contains('/');
    let given = input.without(&["tags"]);
    configure(&mut delivery, given, if has_folder { FOLDER } else { "" })?;
    grants::grant(world, input, &source, &destination)?;
    let reply = json!({"delivery": delivery.fields});
    world.logs.deliveries.objects.insert(arn, delivery);
    Ok(reply)
}

fn update(world: &mut World, input: &Input) -> ApiResult<Value> {
    let delivery = find(world, Kind::Delivery, &named_arn(input))?;
    configure(delivery, input.without(&["id"]), "")?;
    Ok(json!({}))
}

fn delete(world: &mut World, input: &Input) -> ApiResult<Value> {
    let arn = named_arn(input);
    let ends = ends_of(&input.caller, &find(world, Kind::Delivery, &arn)?.fields);
    let objects = &mut world.logs.deliveries.objects;
    objects.remove(&arn);
    if let [Some(source), Some(destination)] = ends.map(|end| objects.get(&end).cloned()) {
        grants::revoke(world, &source, &destination);
    }
    Ok(Value::Null)
}

/// What is left out stays. `folder` goes before a bucket's path.
fn configure(delivery: &mut Object, mut given: Value, folder: &str) -> ApiResult<()> {
    const S3: &str = "s3DeliveryConfiguration";
    let is_bucket = delivery.text("/deliveryDestinationType") == "S3";
    let is_given = given.get(S3).is_some();
    if is_given && !is_bucket {
        return Err(invalid(
            "S3 delivery configuration is only valid for an S3 Delivery Destination.",
        ));
    }
    if is_bucket && (is_given || delivery.fields[S3].is_null()) {
        let own = given[S3]["suffixPath"].as_str().unwrap_or_default();
        let path = Some(format!("{folder}{own}")).filter(|path| !path.is_empty());
        let is_hive = given[S3]["enableHiveCompatiblePath"] == true;
        given[S3] = json!({"enableHiveCompatiblePath": is_hive});
        merge(&mut given[S3], json!({"suffixPath": path}));
    }
    merge(&mut delivery.fields, given);
    Ok(())
}

fn list(world: &World, input: &Input, kind: Kind, field: &str) -> ApiResult<Value> {
    input.refuse(&["deliverySourceNames"])?;
    let own = kind.arn(&input.caller, "");
    let all = world.logs.deliveries.all(kind);
    let listed = all.filter(|(arn, _)| arn.starts_with(&own));
    let page = input.page(
        &PAGING,
        listed.map(|(arn, it)| (arn.clone(), it.fields.clone())),
    )?;
    Ok(json!({field: page.items, "nextToken": page.next}))
}

fn find<'a>(world: &'a mut World, kind: Kind, arn: &str) -> ApiResult<&'a mut Object> {
    let object = world.logs.deliveries.objects.get_mut(arn);
    let missing = || not_found(&kind.word().replace('-', " "));
    object.filter(|it| it.kind == kind).ok_or_else(missing)
}

/// The object that a call is about.
fn named_arn(input: &Input) -> String {
    let (kind, name) = match input.operation {
        name if name.ends_with("Source") => (Kind::Source, "name"),
        name if name.ends_with("Destination") => (Kind::Destination, "name"),
        name if name.ends_with("Policy") => (Kind::Destination, "deliveryDestinationName"),
        _ => (Kind::Delivery, "id"),
    };
    kind.arn(&input.caller, input.text(name))
}

/// The ARNs of a delivery's source and destination.
fn ends_of(owner: &Caller, delivery: &Value) -> [String; 2] {
    let text = |field: &str| delivery[field].as_str().unwrap_or_default();
    [
        Kind::Source.arn(owner, text("deliverySourceName")),
        text("deliveryDestinationArn").into(),
    ]
}

fn service_of(arn: &str) -> &str {
    arn.split(':').nth(2).unwrap_or_default()
}

fn not_found(what: &str) -> ApiError {
    let message = format!("The requested {what} does not exist in this account.");
    ApiError::new(400, "ResourceNotFoundException", message)
}

fn conflict(message: &str) -> ApiError {
    ApiError::new(400, "ConflictException", message)
}

fn invalid(message: impl Into<String>) -> ApiError {
    ApiError::new(400, "ValidationException", message)
}
