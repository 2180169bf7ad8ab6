//! The controls under `/_sim/`.

use serde_json::{Map, Value, json};

use crate::api::{Reply, Request, form_pairs};
use crate::gate::{Fault, Gate, least_policy};
use crate::services::{SERVICES, Shared, World, lambda, sts};
use crate::settings::Settings;

const USAGE: &str = "the controls are GET /_sim/clock, POST /_sim/advance?seconds=N, GET /_sim/state, \
    GET or POST /_sim/settings?KEY=VALUE, GET, POST or DELETE /_sim/faults, GET or DELETE /_sim/calls, \
    GET /_sim/passing, GET /_sim/changes, GET /_sim/policy, and GET /_sim/sessions";

pub fn answer(gate: &Gate, request: &Request) -> Reply {
    let shared = &*gate.shared;
    let name = request.path.trim_start_matches("/_sim").trim_matches('/');
    if let Some(file_name) = name.strip_prefix("code/") {
        return match lambda::download(&shared.world(), file_name) {
            Some(zip) => Reply::new(200).body("application/zip", zip),
            None => Reply::text(404, "No function or layer has this code."),
        };
    }
    let result = match (request.method.as_str(), name) {
        ("GET", "clock") => Ok(clock(&shared.world())),
        ("POST", "advance") => advance(shared, request),
        ("GET", "state") => Ok(shared.world().dump()),
        ("GET", "settings") => Ok(settings(&shared.world())),
        ("POST", "settings") => set(&mut shared.world(), request),
        ("GET", "faults") => Ok(json!(gate.faults().rules())),
        ("POST", "faults") => inject(gate, request),
        ("DELETE", "faults") => {
            gate.faults().clear();
            Ok(json!([]))
        }
        ("GET", "passing") => Ok(passing_errors()),
        ("GET", "calls") => Ok(json!(shared.world().journal.calls().collect::<Vec<_>>())),
        ("DELETE", "calls") => {
            shared.world().journal.clear();
            Ok(json!([]))
        }
        ("GET", "policy") => Ok(least_policy(&shared.world())),
        ("GET", "sessions") => Ok(sts::sessions(&shared.world())),
        ("GET", "changes") => Ok(json!(shared.world().journal.changes())),
        _ => return Reply::json(404, &json!({"error": USAGE})),
    };
    match result {
        Ok(body) => Reply::json(200, &body),
        Err(error) => Reply::json(400, &json!({"error": error})),
    }
}

fn clock(world: &World) -> Value {
    json!({"time": world.now, "date": world.now.iso(), "speed": world.clock.speed()})
}

fn passing_errors() -> Value {
    json!(Vec::from_iter(
        SERVICES.iter().flat_map(|it| it.passing_errors())
    ))
}

fn advance(shared: &Shared, request: &Request) -> Result<Value, String> {
    let seconds = request.param("seconds").and_then(|text| text.parse().ok());
    let seconds = seconds.filter(|seconds| (0.0..=1e9).contains(seconds));
    shared.advance(seconds.ok_or("give ?seconds=N, with N between 0 and 1000000000")?);
    Ok(clock(&shared.world()))
}

fn settings(world: &World) -> Value {
    Settings::table()
        .map(|setting| (setting.key, world.settings.text(setting)))
        .collect()
}

/// Changes all of the settings given, or none.
fn set(world: &mut World, request: &Request) -> Result<Value, String> {
    if request.query.is_empty() {
        return Err("give the settings in the query, as ?KEY=VALUE".into());
    }
    let mut changed = world.settings.clone();
    for (key, value) in form_pairs(&request.query) {
        changed
            .set(&key, &value)
            .map_err(|error| error.to_string())?;
    }
    world.settings = changed;
    Ok(settings(world))
}

/// Takes the fault as a JSON body, or as the query, which is easier to type.
fn inject(gate: &Gate, request: &Request) -> Result<Value, String> {
    let mut fields = match request.body.is_empty() {
        true => Map::new(),
        false => serde_json::from_slice(&request.body)
            .map_err(|error| format!("the body is not a JSON object: {error}"))?,
    };
    for (key, text) in form_pairs(&request.query) {
        let typed = serde_json::from_str(&text).ok().filter(|_| key != "path");
        fields.insert(key, typed.unwrap_or(Value::String(text)));
    }
    let fault: Fault =
        serde_json::from_value(Value::Object(fields)).map_err(|error| error.to_string())?;
    gate.faults().add(fault)?;
    Ok(json!(gate.faults().rules()))
}
