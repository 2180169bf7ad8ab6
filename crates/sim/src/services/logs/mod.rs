//! CloudWatch Logs: log groups, what functions write to them, and deliveries.

mod delivery;
mod events;
mod settings;

use std::collections::BTreeMap;

use serde_json::{Value, json};

pub use delivery::holds_distribution;
pub use events::{Source, append, append_as_service};

use crate::api::Caller;
use crate::clock::Time;
use crate::error::{ApiError, ApiResult};
use crate::protocol::{Dialect, Input, Paging, merge};
use crate::services::{Dump, Exclusive, Need, Operation, Passing, Service, World, read, write};
use crate::settings::Setting;
use crate::tags::Tags;

const RETENTION_DAYS: [u64; 22] = [
    1, 3, 5, 7, 14, 30, 60, 90, 120, 150, 180, 365, 400, 545, 731, 1096, 1827, 2192, 2557, 2922,
    3288, 3653,
];
const PAGING: Paging = Paging {
    marker: "nextToken",
    limit: "limit",
    most: 50,
    bad_marker: "InvalidParameterException",
};

pub struct Logs;

impl Service for Logs {
    fn name(&self) -> &'static str {
        "logs"
    }

    fn operations(&self) -> Vec<Operation> {
        [
            events::OPERATIONS,
            &delivery::operations(),
            &[
                write("CreateLogGroup", create),
                read("DescribeLogGroups", describe),
                write("DeleteLogGroup", delete),
                write("PutRetentionPolicy", set_retention),
                write("DeleteRetentionPolicy", |world, input| {
                    set(world, input, "retentionInDays")
                }),
                write("AssociateKmsKey", |world, input| {
                    set(world, input, "kmsKeyId")
                }),
                write("DisassociateKmsKey", |world, input| {
                    set(world, input, "kmsKeyId")
                }),
                write("PutLogGroupDeletionProtection", |world, input| {
                    set(world, input, "deletionProtectionEnabled")
                }),
                read("ListTagsForResource", list_tags),
                read("ListTagsLogGroup", list_tags),
                write("TagResource", tag),
                write("TagLogGroup", tag),
                write("UntagResource", untag),
                write("UntagLogGroup", untag),
            ],
        ]
        .concat()
    }

    fn settings(&self) -> &'static [&'static Setting] {
        settings::SETTINGS
    }

    fn needs(&self, world: &World, input: &Input, usual: Need) -> Vec<Need> {
        if let Some(needs) = delivery::needs(world, input, &usual) {
            return needs;
        }
        let group = named_arn(input);
        let need = match input.operation {
            _ if input.has("resourceArn") || group.ends_with(":log-group:") => usual,
            // Policies name a group as `log-group:NAME:*`, but for the calls on any resource's tags.
            _ => Need {
                pattern: format!("{}:*", usual.on(&group).pattern),
                tagged: Some(group.clone()),
                ..usual.on(&format!("{group}:log-stream:"))
            },
        };
        let tagged = need.on(need.tagged.as_deref().unwrap_or("*"));
        let to_tag = tagged.to_tag("logs:TagResource", input);
        [need].into_iter().chain(to_tag).collect()
    }

    fn exclusive(&self, world: &World, input: &Input) -> Option<Exclusive> {
        delivery::exclusive(world, input)
    }

    fn settle(&self, world: &mut World) {
        delivery::settle(world);
    }

    fn dialect(&self, usual: Dialect) -> Dialect {
        Dialect {
            internal: (503, "ServiceUnavailableException"),
            ..usual
        }
    }

    fn passing_errors(&self) -> &'static [Passing] {
        &[
            Passing {
                name: "group_unseen",
                operations: &["PutRetentionPolicy"],
                error: (400, "AccessDeniedException"),
                message: "The caller is not authorized to perform: logs:PutRetentionPolicy because no identity-based policy allows the logs:PutRetentionPolicy action",
            },
            Passing {
                name: "delivery_busy",
                operations: delivery::WRITES,
                error: (400, "ConflictException"),
                message: delivery::BUSY,
            },
        ]
    }

    /// Groups that functions made for themselves are nobody's objects, so they are left out.
    fn dump(&self, world: &World, dump: &mut Dump) {
        world.logs.deliveries.dump(dump);
        for (arn, group) in world
            .logs
            .groups
            .iter()
            .filter(|(_, it)| it.maker == Maker::Client)
        {
            let mut object = group.fields.clone();
            object["Tags"] = json!(group.tags);
            dump.add("cloudwatch_log_group", arn, object);
        }
    }
}

#[derive(Clone, Default)]
pub struct State {
    /// By ARN.
    groups: BTreeMap<String, Group>,
    deliveries: delivery::State,
}

#[derive(Clone)]
struct Group {
    fields: Value,
    tags: Tags,
    maker: Maker,
    events: events::Events,
}

#[derive(Clone, PartialEq, Eq)]
enum Maker {
    Client,
    Function,
}

impl Group {
    fn new(owner: &Caller, name: &str, now: Time, maker: Maker) -> Self {
        let arn = group_arn(owner, name);
        Self {
            fields: json!({
                "logGroupName": name,
                "logGroupArn": arn,
                "arn": format!("{arn}:*"),
                "creationTime": now.epoch_millis(),
                "logGroupClass": "STANDARD",
                "deletionProtectionEnabled": false,
                "metricFilterCount": 0,
                "storedBytes": 0,
            }),
            tags: Tags::default(),
            maker,
            events: Default::default(),
        }
    }
}

fn create(world: &mut World, input: &Input) -> ApiResult<Value> {
    let arn = named_arn(input);
    if world.logs.groups.contains_key(&arn) {
        let message = "The specified log group already exists";
        return Err(ApiError::new(
            400,
            "ResourceAlreadyExistsException",
            message,
        ));
    }
    let mut group = Group::new(
        &input.caller,
        input.text("logGroupName"),
        world.now,
        Maker::Client,
    );
    group.tags = group.tags.with(&input["tags"]).map_err(invalid)?;
    merge(&mut group.fields, input.without(&["tags"]));
    if input["logGroupClass"] == "DELIVERY" {
        group.fields["retentionInDays"] = 2.into();
    }
    world.logs.groups.insert(arn, group);
    Ok(Value::Null)
}

fn describe(world: &mut World, input: &Input) -> ApiResult<Value> {
    input.refuse(&["accountIdentifiers"])?;
    let prefix = group_arn(&input.caller, input.text("logGroupNamePrefix"));
    let named = Vec::from_iter(
        input
            .strings("logGroupIdentifiers")
            .map(|it| resolve(&input.caller, it)),
    );
    let groups = world
        .logs
        .groups
        .iter()
        .filter(|(arn, Group { fields, .. })| {
            let name = fields["logGroupName"].as_str().unwrap_or_default();
            arn.starts_with(&prefix)
                && name.contains(input.text("logGroupNamePattern"))
                && (named.is_empty() || named.contains(arn))
                && input.selects("logGroupClass", &fields["logGroupClass"])
        });
    let page = input.page(
        &PAGING,
        groups.map(|(arn, it)| (arn.clone(), it.fields.clone())),
    )?;
    Ok(json!({"logGroups": page.items, "nextToken": page.next}))
}

fn delete(world: &mut World, input: &Input) -> ApiResult<Value> {
    if group(world, input)?.fields["deletionProtectionEnabled"] == true {
        let message = "Cannot delete a log group that has deletion protection enabled.";
        return Err(ApiError::new(400, "ValidationException", message));
    }
    world.logs.groups.remove(&named_arn(input));
    Ok(Value::Null)
}

fn set_retention(world: &mut World, input: &Input) -> ApiResult<Value> {
    if !RETENTION_DAYS
        .iter()
        .any(|&days| input["retentionInDays"] == days)
    {
        return Err(invalid(format!(
            "Invalid retention value. Valid values are: {RETENTION_DAYS:?}"
        )));
    }
    set(world, input, "retentionInDays")
}

/// Copies one field from the request, or removes it if the request has none.
fn set(world: &mut World, input: &Input, field: &str) -> ApiResult<Value> {
    merge(
        &mut group(world, input)?.fields,
        json!({field: input[field]}),
    );
    Ok(Value::Null)
}

fn list_tags(world: &mut World, input: &Input) -> ApiResult<Value> {
    Ok(json!({"tags": tags(world, input)?}))
}

fn tag(world: &mut World, input: &Input) -> ApiResult<Value> {
    let tags = tags(world, input)?;
    *tags = tags.with(&input["tags"]).map_err(invalid)?;
    Ok(Value::Null)
}

fn untag(world: &mut World, input: &Input) -> ApiResult<Value> {
    let keys = input.strings("tagKeys").chain(input.strings("tags"));
    tags(world, input)?.remove(keys);
    Ok(Value::Null)
}

fn tags<'a>(world: &'a mut World, input: &Input) -> ApiResult<&'a mut Tags> {
    let arn = named_arn(input);
    match arn.contains(":log-group:") {
        true => Ok(&mut group(world, input)?.tags),
        false => {
            (world.logs.deliveries.tags(&arn, &input.caller)).ok_or_else(|| not_found("resource"))
        }
    }
}

fn group<'a>(world: &'a mut World, input: &Input) -> ApiResult<&'a mut Group> {
    let arn = named_arn(input);
    (world.logs.groups.get_mut(&arn))
        .filter(|_| arn.starts_with(&group_arn(&input.caller, "")))
        .ok_or_else(|| not_found("group"))
}

/// Each operation has its own field for the group.
fn named_arn(input: &Input) -> String {
    let fields = [
        "logGroupName",
        "logGroupIdentifier",
        "resourceIdentifier",
        "resourceArn",
    ];
    let given = fields.iter().find_map(|field| input.optional(field));
    resolve(&input.caller, given.unwrap_or_default())
}

fn resolve(caller: &Caller, name_or_arn: &str) -> String {
    match name_or_arn.starts_with("arn:") {
        true => name_or_arn.into(),
        false => group_arn(caller, name_or_arn),
    }
}

fn group_arn(owner: &Caller, name: &str) -> String {
    owner.arn("logs", &format!("log-group:{name}"))
}

fn not_found(kind: &str) -> ApiError {
    ApiError::new(
        400,
        "ResourceNotFoundException",
        format!("The specified log {kind} does not exist."),
    )
}

fn invalid(message: String) -> ApiError {
    ApiError::new(400, "InvalidParameterException", message)
}
