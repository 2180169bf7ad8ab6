//! The lines that functions log, and the calls that read them.

use std::collections::{BTreeMap, VecDeque};

use serde_json::{Value, json};

use super::settings::{LOG_DELAY, LOG_PAGE_SIZE};
use super::{Group, Maker, PAGING, group, group_arn, not_found};
use crate::api::Caller;
use crate::error::{ApiError, ApiResult};
use crate::protocol::{Input, Paging};
use crate::services::iam::{self, Question};
use crate::services::{Operation, World, read};

/// A group forgets older lines, so that a simulator left running does not grow.
const MAX_EVENTS: usize = 5000;

pub const OPERATIONS: &[Operation] = &[
    read("DescribeLogStreams", describe_streams),
    read("FilterLogEvents", filter),
    read("GetLogEvents", get),
];

/// Who logs, and where to.
pub struct Source<'a> {
    pub owner: &'a Caller,
    pub role: &'a str,
    pub group: &'a str,
    pub stream: &'a str,
}

#[derive(Clone, Default)]
pub struct Events {
    kept: VecDeque<Event>,
    written: u64,
}

/// As in AWS, lines are lost in silence if the role may not write them or make the group.
pub fn append(world: &mut World, source: &Source, lines: Vec<String>) {
    let arn = group_arn(source.owner, source.group);
    let may = |action: &str, stream: &str| {
        iam::allows(
            world,
            source.role,
            &Question::new(action, &format!("{arn}:log-stream:{stream}")),
        )
    };
    let has_group = world.logs.groups.contains_key(&arn) || may("logs:CreateLogGroup", "");
    if has_group && may("logs:PutLogEvents", source.stream) {
        append_as_service(world, source, lines);
    }
}

/// For a service that logs under a role of its own, which always may.
pub fn append_as_service(world: &mut World, source: &Source, lines: Vec<String>) {
    let (arn, now) = (group_arn(source.owner, source.group), world.now);
    let arrival = now.after(world.settings.number(&LOG_DELAY)).epoch_millis();
    let group = world.logs.groups.entry(arn);
    let events = &mut group
        .or_insert_with(|| Group::new(source.owner, source.group, now, Maker::Function))
        .events;
    for message in lines {
        events.written += 1;
        events.kept.push_back(Event {
            id: format!("{:020}", events.written),
            time: now.epoch_millis(),
            arrival,
            stream: source.stream.into(),
            message,
        });
    }
    events
        .kept
        .drain(..events.kept.len().saturating_sub(MAX_EVENTS));
}

#[derive(Clone)]
struct Event {
    id: String,
    time: i64,
    arrival: i64,
    stream: String,
    message: String,
}

impl Event {
    fn is_within(&self, input: &Input) -> bool {
        input["startTime"]
            .as_i64()
            .is_none_or(|start| self.time >= start)
            && input["endTime"].as_i64().is_none_or(|end| self.time <= end)
    }

    fn describe(&self) -> Value {
        json!({"timestamp": self.time, "ingestionTime": self.arrival, "message": self.message})
    }
}

fn arrived<'a>(
    world: &'a mut World,
    input: &Input,
) -> ApiResult<impl Iterator<Item = &'a Event> + use<'a>> {
    let now = world.now.epoch_millis();
    let all = group(world, input)?.events.kept.iter();
    Ok(all.filter(move |event| event.arrival <= now))
}

fn paging(world: &World) -> Paging {
    Paging {
        most: world.settings.count(&LOG_PAGE_SIZE).max(1),
        ..PAGING
    }
}

fn describe_streams(world: &mut World, input: &Input) -> ApiResult<Value> {
    let mut spans = BTreeMap::new();
    for event in arrived(world, input)? {
        spans
            .entry(&event.stream)
            .or_insert((event.time, event.time))
            .1 = event.time;
    }
    spans.retain(|name, _| name.starts_with(input.text("logStreamNamePrefix")));
    let mut streams = Vec::from_iter(spans);
    if input["orderBy"] == "LastEventTime" {
        streams.sort_by_key(|(_, (_, last))| *last);
    }
    if input.flag("descending") {
        streams.reverse();
    }
    let streams = streams.iter().enumerate().map(|(place, (name, (first, last)))| {
        let stream = json!({"logStreamName": name, "creationTime": first, "firstEventTimestamp": first, "lastEventTimestamp": last});
        (format!("{place:020}"), stream)
    });
    let page = input.page(&PAGING, streams)?;
    Ok(json!({"logStreams": page.items, "nextToken": page.next}))
}

fn filter(world: &mut World, input: &Input) -> ApiResult<Value> {
    let terms = input.text("filterPattern");
    if terms.contains(['{', '[', '"', '?', '%', '-']) || input["startFromHead"] == false {
        return Err(ApiError::not_simulated(
            "FilterLogEvents but for plain terms, oldest first",
        ));
    }
    let paging = paging(world);
    let events = arrived(world, input)?.filter(|event| {
        event.is_within(input)
            && event.stream.starts_with(input.text("logStreamNamePrefix"))
            && (!input.has("logStreamNames")
                || input.strings("logStreamNames").any(|it| it == event.stream))
            && terms
                .split_whitespace()
                .all(|term| event.message.contains(term))
    });
    let events = events.map(|event| {
        let mut entry = event.describe();
        entry["eventId"] = event.id.as_str().into();
        entry["logStreamName"] = event.stream.as_str().into();
        (event.id.clone(), entry)
    });
    let page = input.page(&paging, events)?;
    Ok(json!({"events": page.items, "nextToken": page.next}))
}

/// Pages forward only. At the end of the stream, the token that was sent comes back.
fn get(world: &mut World, input: &Input) -> ApiResult<Value> {
    let paging = paging(world);
    let all = arrived(world, input)?;
    let mut events =
        Vec::from_iter(all.filter(|event| event.stream == input.text("logStreamName")));
    let end = hex::encode(&events.last().ok_or_else(|| not_found("stream"))?.id);
    events.retain(|event| event.is_within(input));
    if let Some(limit) = input["limit"].as_u64()
        && !(input.flag("startFromHead") || input.has("nextToken"))
    {
        events.drain(..events.len().saturating_sub(limit as usize));
    }
    let page = input.page(
        &paging,
        events.iter().map(|it| (it.id.clone(), it.describe())),
    )?;
    Ok(json!({"events": page.items, "nextForwardToken": page.next.unwrap_or(end)}))
}
