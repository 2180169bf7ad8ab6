//! Accepted changes, which are PENDING until every name server has them, and their rate.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::busy;
use super::settings::{BUSY_WHILE_PENDING, CHANGE_BURST, CHANGE_RATE, RATES, SYNC};
use super::zones::{self, Zone};
use crate::clock::Time;
use crate::error::{ApiError, ApiResult};
use crate::protocol::Input;
use crate::services::World;
use crate::settings::RATE_LIMITS;

#[derive(Clone, Default)]
pub struct Ledger {
    /// By account and id.
    changes: BTreeMap<(String, String), Change>,
    /// When each change that is still PENDING will be in sync, and its zone's ARN.
    pending: Vec<(Time, String)>,
    /// When each account's allowance of record changes is whole again.
    whole_at: BTreeMap<String, Time>,
}

#[derive(Clone)]
struct Change {
    submitted: Time,
    due: Time,
    comment: Value,
}

/// Records a change to a zone, and gives its `ChangeInfo`.
pub fn start(world: &mut World, input: &Input, zone: &str, comment: &Value) -> Value {
    let id = format!("C{}", world.ids.upper(20));
    let change = Change {
        submitted: world.now,
        due: world.now.after(world.settings.number(&SYNC)),
        comment: comment.clone(),
    };
    let (info, ledger) = (change.info(&id, "PENDING"), &mut world.route53.changes);
    (ledger.pending).push((change.due, zones::arn(&input.caller, zone)));
    (ledger.changes).insert((input.caller.account.clone(), id), change);
    info
}

pub fn get(world: &mut World, input: &Input) -> ApiResult<Value> {
    let id = input.text("Id").trim_start_matches("/change/");
    let key = (input.caller.account.clone(), id.to_owned());
    let change = world.route53.changes.changes.get(&key).ok_or_else(|| {
        let message = format!("A change with the specified change ID does not exist: {id}");
        ApiError::new(404, "NoSuchChange", message)
    })?;
    let status = ["PENDING", "INSYNC"][usize::from(change.due <= world.now)];
    Ok(json!({"ChangeInfo": change.info(id, status)}))
}

pub fn settle(world: &mut World) {
    let (now, pending) = (world.now, &mut world.route53.changes.pending);
    for (due, zone) in Vec::from_iter(pending.extract_if(.., |(due, _)| *due <= now)) {
        world.became_live(&zone, "in sync", due);
    }
}

pub fn check_idle(world: &World, zone: &Zone) -> ApiResult<()> {
    let mut pending = world.route53.changes.pending.iter();
    match world.settings.flag(&BUSY_WHILE_PENDING) && pending.any(|(_, arn)| *arn == zone.arn) {
        true => Err(busy()),
        false => Ok(()),
    }
}

/// Takes `count` record changes from the account's allowance.
pub fn charge(world: &mut World, input: &Input, count: usize) -> ApiResult<()> {
    let (settings, now) = (&world.settings, world.now);
    if !settings.flag(&RATE_LIMITS) || settings.text(&RATES) == "old" {
        return Ok(());
    }
    let (rate, burst) = (
        settings.number(&CHANGE_RATE),
        settings.number(&CHANGE_BURST),
    );
    let accounts = &mut world.route53.changes.whole_at;
    let whole_at = accounts.entry(input.caller.account.clone()).or_default();
    let used = whole_at.since(now).max(0.0) * rate;
    // A whole allowance admits any batch, or a large one could never pass.
    if used > 0.0 && used + count as f64 > burst {
        return Err(ApiError::new(400, "Throttling", "Rate exceeded"));
    }
    *whole_at = now.after((used + count as f64) / rate);
    Ok(())
}

impl Change {
    fn info(&self, id: &str, status: &str) -> Value {
        json!({
            "Id": format!("/change/{id}"),
            "Status": status,
            "SubmittedAt": self.submitted,
            "Comment": self.comment,
        })
    }
}
