//! A zone's tags.

use serde_json::{Value, json};

use super::{invalid, zones};
use crate::error::{ApiError, ApiResult};
use crate::protocol::Input;
use crate::services::World;

pub fn change(world: &mut World, input: &Input) -> ApiResult<Value> {
    check_type(input)?;
    let zone = zones::find_mut(world, input)?;
    let mut kept = zone.tags.clone();
    kept.remove(input.strings("RemoveTagKeys"));
    zone.tags = kept.with(&input["AddTags"]).map_err(invalid)?;
    Ok(Value::Null)
}

pub fn list(world: &mut World, input: &Input) -> ApiResult<Value> {
    check_type(input)?;
    let zone = zones::find(world, input)?;
    let set =
        json!({"ResourceType": "hostedzone", "ResourceId": zone.id, "Tags": zone.tags.list()});
    Ok(json!({"ResourceTagSet": set}))
}

fn check_type(input: &Input) -> ApiResult<()> {
    match input.text("ResourceType") {
        "hostedzone" => Ok(()),
        other => Err(ApiError::not_simulated(&format!("the tags of a {other}"))),
    }
}
