//! EventBridge Scheduler, in its default group, with one target: Lambda's DeleteFunction.

mod firing;

use std::collections::BTreeMap;

use firing::{PRINCIPAL, Timetable};
use serde_json::{Value, json};

use crate::error::{ApiError, ApiResult};
use crate::protocol::{Input, Paging, merge};
use crate::services::{Dump, Need, Operation, Service, World, iam, read, write};

const GROUP: &str = "default";

pub struct Scheduler;

impl Service for Scheduler {
    fn name(&self) -> &'static str {
        "scheduler"
    }

    fn operations(&self) -> Vec<Operation> {
        vec![
            write("CreateSchedule", create),
            read("GetSchedule", |world, input| {
                Ok(find(world, input)?.fields.clone())
            }),
            read("ListSchedules", list),
            write("UpdateSchedule", |world, input| {
                let created = find(world, input)?.fields["CreationDate"].clone();
                store(world, input, created)
            }),
            write("DeleteSchedule", |world, input| {
                find(world, input)?;
                world.scheduler.0.remove(&arn(input)?);
                Ok(Value::Null)
            }),
        ]
    }

    fn needs(&self, _: &World, input: &Input, usual: Need) -> Vec<Need> {
        let schedule = arn(input).ok().filter(|_| input.has("Name"));
        let to_pass = Need::to_pass(&input["Target"]["RoleArn"], "scheduler");
        [usual.on(schedule.as_deref().unwrap_or("*"))]
            .into_iter()
            .chain(to_pass)
            .collect()
    }

    fn settle(&self, world: &mut World) {
        firing::settle(world);
    }

    fn dump(&self, world: &World, dump: &mut Dump) {
        for (arn, schedule) in &world.scheduler.0 {
            dump.add("scheduler_schedule", arn, schedule.fields.clone());
        }
    }
}

/// Schedules, by ARN.
#[derive(Clone, Default)]
pub struct State(BTreeMap<String, Schedule>);

#[derive(Clone)]
struct Schedule {
    fields: Value,
    client_token: Value,
    timetable: Timetable,
}

fn create(world: &mut World, input: &Input) -> ApiResult<Value> {
    match find(world, input) {
        Ok(existing)
            if input.has("ClientToken") && existing.client_token == input["ClientToken"] =>
        {
            Ok(json!({"ScheduleArn": existing.fields["Arn"]}))
        }
        Ok(_) => {
            let message = format!("Schedule {} already exists.", input.text("Name"));
            Err(ApiError::new(409, "ConflictException", message))
        }
        Err(_) => store(world, input, json!(world.now)),
    }
}

fn list(world: &mut World, input: &Input) -> ApiResult<Value> {
    const PAGING: Paging = Paging {
        marker: "NextToken",
        limit: "MaxResults",
        most: 100,
        bad_marker: "ValidationException",
    };
    let prefix = arn(input)? + input.text("NamePrefix");
    let schedules = (world.scheduler.0.iter())
        .filter(|(arn, it)| arn.starts_with(&prefix) && input.selects("State", &it.fields["State"]))
        .map(|(arn, Schedule { fields, .. })| {
            let shown = [
                "Arn",
                "Name",
                "GroupName",
                "State",
                "CreationDate",
                "LastModificationDate",
            ];
            let mut summary: Value = shown
                .iter()
                .map(|&name| (name, fields[name].clone()))
                .collect();
            summary["Target"] = json!({"Arn": fields["Target"]["Arn"]});
            (arn.clone(), summary)
        });
    let page = input.page(&PAGING, schedules)?;
    Ok(json!({"Schedules": page.items, "NextToken": page.next}))
}

/// An update replaces every setting.
fn store(world: &mut World, input: &Input, created: Value) -> ApiResult<Value> {
    let arn = arn(input)?;
    firing::check_target(&input["Target"])?;
    if !iam::service_can_assume(
        world,
        input["Target"]["RoleArn"].as_str().unwrap_or_default(),
        PRINCIPAL,
    ) {
        return Err(invalid(
            "The execution role you provide must allow AWS EventBridge Scheduler to assume the role.",
        ));
    }
    let mut fields = json!({
        "Arn": arn,
        "GroupName": GROUP,
        "State": "ENABLED",
        "ActionAfterCompletion": "NONE",
        "ScheduleExpressionTimezone": "UTC",
        "CreationDate": created,
        "LastModificationDate": world.now,
    });
    merge(&mut fields, input.without(&["ClientToken"]));
    if fields["Target"].get("RetryPolicy").is_none() {
        fields["Target"]["RetryPolicy"] =
            json!({"MaximumEventAgeInSeconds": 86400, "MaximumRetryAttempts": 185});
    }
    let schedule = Schedule {
        timetable: Timetable::of(&fields, world.now)?,
        client_token: input["ClientToken"].clone(),
        fields,
    };
    world.scheduler.0.insert(arn.clone(), schedule);
    Ok(json!({"ScheduleArn": arn}))
}

fn find<'a>(world: &'a World, input: &Input) -> ApiResult<&'a Schedule> {
    (world.scheduler.0.get(&arn(input)?))
        .ok_or_else(|| not_found(format!("Schedule {} does not exist.", input.text("Name"))))
}

fn arn(input: &Input) -> ApiResult<String> {
    match input.optional("GroupName").unwrap_or(GROUP) {
        GROUP => Ok(input.caller.arn(
            "scheduler",
            &format!("schedule/{GROUP}/{}", input.text("Name")),
        )),
        other => Err(not_found(format!("Schedule group {other} does not exist."))),
    }
}

fn not_found(message: String) -> ApiError {
    ApiError::new(404, "ResourceNotFoundException", message)
}

fn invalid(message: impl Into<String>) -> ApiError {
    ApiError::new(400, "ValidationException", message)
}
