//! When a schedule fires, and the call that it makes.

use serde_json::Value;

use super::invalid;
use crate::api::Caller;
use crate::clock::Time;
use crate::error::{ApiError, ApiResult};
use crate::journal::Call;
use crate::protocol::Input;
use crate::services::iam::{self, Question};
use crate::services::{World, lambda};

pub const PRINCIPAL: &str = "scheduler.amazonaws.com";
const TARGET: &str = ":scheduler:::aws-sdk:lambda:deleteFunction";
/// When a jump of the clock passes more ticks than this, only the last ones run. No client writes
/// during a jump, so a delete that an earlier tick could make, a later one can make too.
const MAX_CATCH_UP: f64 = 100.0;

#[derive(Clone)]
pub struct Timetable {
    next: Option<Time>,
    /// Seconds between ticks; none for a one-time schedule.
    period: Option<f64>,
    end: Option<Time>,
}

impl Timetable {
    pub fn of(fields: &Value, now: Time) -> ApiResult<Self> {
        let expression = fields["ScheduleExpression"].as_str().unwrap_or_default();
        let malformed = || invalid(format!("Invalid Schedule Expression {expression}."));
        let date = |name: &str| fields[name].as_f64().map(Time::from_epoch_seconds);
        match expression
            .strip_suffix(')')
            .and_then(|it| it.split_once('('))
        {
            Some(("rate", rate)) => {
                let (start, end) = (date("StartDate").unwrap_or(now), date("EndDate"));
                if end.is_some_and(|end| end <= start) && date("StartDate").is_some() {
                    return Err(invalid(
                        "The StartDate you specify must come before the EndDate.",
                    ));
                }
                if now.since(start) > 300.0 {
                    return Err(invalid(
                        "The StartDate you specify cannot be earlier than 5 minutes ago.",
                    ));
                }
                let period = Some(period(rate).ok_or_else(malformed)?);
                Ok(Self {
                    next: Some(start.max(now)),
                    period,
                    end,
                })
            }
            Some(("at", _)) if fields["ScheduleExpressionTimezone"] != "UTC" => {
                Err(ApiError::not_simulated("time zones other than UTC"))
            }
            Some(("at", time)) => {
                let time = Time::parse(&format!("{time}Z")).ok_or_else(malformed)?;
                Ok(Self {
                    next: Some(time.max(now)),
                    period: None,
                    end: None,
                })
            }
            Some(("cron", _)) => Err(ApiError::not_simulated("cron expressions")),
            _ => Err(malformed()),
        }
    }

    /// The next tick that is due by `now`.
    fn take_due(&mut self, now: Time) -> Option<Time> {
        let last = self.end.map_or(now, |end| end.min(now));
        let mut tick = self.next.filter(|next| *next <= last)?;
        if let Some(period) = self.period {
            let skipped = ((last.since(tick) / period).floor() - MAX_CATCH_UP).max(0.0);
            tick = tick.after(skipped * period);
        }
        // At the end of time, the clock stands still.
        self.next = self
            .period
            .map(|period| tick.after(period))
            .filter(|next| *next > tick);
        Some(tick)
    }

    fn is_over(&self) -> bool {
        self.next
            .is_none_or(|next| self.end.is_some_and(|end| next > end))
    }
}

pub fn check_target(target: &Value) -> ApiResult<()> {
    let arn = target["Arn"].as_str().unwrap_or_default();
    if !arn.ends_with(TARGET) {
        return Err(ApiError::not_simulated(&format!(
            "the schedule target {arn}"
        )));
    }
    let request = request(target);
    let is_known = |(name, value): (&String, &Value)| {
        matches!(name.as_str(), "FunctionName" | "Qualifier") && value.is_string()
    };
    match request.as_object() {
        Some(fields) if fields.contains_key("FunctionName") && fields.iter().all(is_known) => {
            Ok(())
        }
        _ => Err(invalid(
            "Invalid RequestJson provided. Reason The request needs FunctionName, and may have Qualifier.",
        )),
    }
}

/// Runs each tick that is due in the world as it was at that time.
pub fn settle(world: &mut World) {
    let now = world.now;
    let mut schedules = std::mem::take(&mut world.scheduler.0);
    let mut ticks = Vec::new();
    for (arn, schedule) in &mut schedules {
        while let Some(tick) = schedule.timetable.take_due(now) {
            if schedule.fields["State"] == "ENABLED" {
                ticks.push((tick, arn.clone()));
            }
        }
    }
    ticks.sort();
    for (tick, arn) in ticks {
        world.now = tick;
        lambda::settle(world);
        fire(world, &arn, &schedules[&arn].fields["Target"]);
    }
    schedules.retain(|_, it| {
        !(it.timetable.is_over() && it.fields["ActionAfterCompletion"] == "DELETE")
    });
    (world.scheduler.0, world.now) = (schedules, now);
}

/// A refused call is not retried: Scheduler retries only throttling and server errors.
fn fire(world: &mut World, schedule: &str, target: &Value) {
    let role = target["RoleArn"].as_str().unwrap_or_default();
    let input = Input {
        caller: Caller::owning(schedule).unwrap_or_default(),
        fields: request(target),
        ..Input::default()
    };
    let question = Question::new("sts:AssumeRole", role)
        .by(&[PRINCIPAL])
        .given("aws:SourceAccount", &input.caller.account)
        .given(
            "aws:SourceArn",
            &input.caller.arn("scheduler", "schedule-group/default"),
        );
    let result = match iam::trusts(world, role, &question) {
        Some(true) => lambda::delete_as_role(world, role, &input),
        _ => Err(ApiError::new(
            403,
            "AccessDenied",
            "The schedule's role cannot be assumed.",
        )),
    };
    let error = result.err();
    world.journal.call(Call {
        time: world.now.epoch_seconds(),
        real_time: world.clock.real_time_at(world.now),
        service: "lambda".into(),
        operation: "DeleteFunction".into(),
        write: true,
        path: format!("/2015-03-31/functions/{}", input.text("FunctionName")),
        account: input.caller.account,
        region: input.caller.region,

        user_agent: PRINCIPAL.into(),
        status: error.as_ref().map_or(200, |error| error.status),
        error: error.map(|error| error.code.into()),
        ..Call::default()
    });
}

fn request(target: &Value) -> Value {
    serde_json::from_str(target["Input"].as_str().unwrap_or_default()).unwrap_or_default()
}

fn period(rate: &str) -> Option<f64> {
    let (count, unit) = rate.split_once(' ')?;
    let seconds = match unit.strip_suffix('s').unwrap_or(unit) {
        "minute" => 60.0,
        "hour" => 3600.0,
        "day" => 86400.0,
        _ => return None,
    };
    Some(f64::from(count.parse::<std::num::NonZeroU32>().ok()?.get()) * seconds)
}
