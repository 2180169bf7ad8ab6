//! The simulator's controls, under `/_sim/`.

use std::collections::BTreeMap;

use serde_json::Value;

use crate::{Cloud, Reply, Simulator};

/// An entry of the call log.
#[derive(Clone, Debug)]
pub struct Call {
    /// Real seconds since 1970.
    pub real_time: f64,
    pub service: String,
    pub operation: String,
    pub write: bool,
    pub path: String,
    pub status: u64,
    /// AWS's error code, or the empty string.
    pub error: String,
    /// The kind of fault that took effect on it, or the empty string.
    pub fault: String,
}

impl Cloud {
    /// Calls `/_sim/<control>`, which must succeed.
    #[track_caller]
    pub fn control(&self, method: &str, control: &str, body: &str) -> Reply {
        self.request(method, &format!("/_sim/{control}"), &[], body)
            .ok()
    }

    #[track_caller]
    pub fn advance(&self, seconds: u64) {
        self.control("POST", &format!("advance?seconds={seconds}"), "");
    }

    /// Moves the clock past the end of every replica that no distribution holds.
    #[track_caller]
    pub fn drain_replicas(&self) {
        self.advance(3 * Simulator::REPLICA_LIFETIME);
    }

    /// Changes a setting while the simulator runs: `replica_lifetime=0`.
    #[track_caller]
    pub fn set(&self, setting: &str) {
        self.control("POST", &format!("settings?{setting}"), "");
    }

    /// Adds a fault: `kind=deny&operation=TagResource&count=1`.
    #[track_caller]
    pub fn inject(&self, fault: &str) {
        self.control("POST", &format!("faults?{fault}"), "");
    }

    #[track_caller]
    pub fn clear_faults(&self) {
        self.control("DELETE", "faults", "");
    }

    #[track_caller]
    pub fn calls(&self) -> Vec<Call> {
        let log = self.control("GET", "calls", "").json();
        log.as_array()
            .into_iter()
            .flatten()
            .map(Call::from)
            .collect()
    }

    /// The operations in the call log that write.
    #[track_caller]
    pub fn writes(&self) -> Vec<String> {
        let writes = self.calls().into_iter().filter(|call| call.write);
        writes.map(|call| call.operation).collect()
    }

    #[track_caller]
    pub fn clear_calls(&self) {
        self.control("DELETE", "calls", "");
    }

    /// Every object in AWS, by ARN.
    #[track_caller]
    pub fn objects(&self) -> BTreeMap<String, Value> {
        let dump = self.control("GET", "state", "").json();
        let kinds = dump
            .as_object()
            .into_iter()
            .flat_map(|kinds| kinds.values());
        let objects = kinds.filter_map(Value::as_object).flatten();
        objects
            .map(|(arn, object)| (arn.clone(), object.clone()))
            .collect()
    }

    #[track_caller]
    pub fn assert_empty(&self) {
        let left: Vec<_> = self.objects().into_keys().collect();
        assert!(left.is_empty(), "AWS still holds {left:#?}");
    }

    /// The names of the Lambda functions in us-east-1, sorted.
    #[track_caller]
    pub fn functions(&self) -> Vec<String> {
        let mut names = Vec::new();
        let mut path = "/2015-03-31/functions".to_owned();
        loop {
            let page = self.call("lambda", "GET", &path, "").ok().json();
            let functions = page["Functions"].as_array().into_iter().flatten();
            names.extend(functions.map(|function| text(&function["FunctionName"])));
            let Some(marker) = page["NextMarker"].as_str() else {
                names.sort();
                return names;
            };
            let marker: String = marker.bytes().map(|byte| format!("%{byte:02X}")).collect();
            path = format!("/2015-03-31/functions?Marker={marker}");
        }
    }
}

impl From<&Value> for Call {
    fn from(entry: &Value) -> Self {
        Self {
            real_time: entry["real_time"].as_f64().unwrap_or_default(),
            service: text(&entry["service"]),
            operation: text(&entry["operation"]),
            write: entry["write"] == true,
            path: text(&entry["path"]),
            status: entry["status"].as_u64().unwrap_or_default(),
            error: text(&entry["error"]),
            fault: text(&entry["fault"]),
        }
    }
}

fn text(value: &Value) -> String {
    value.as_str().unwrap_or_default().to_owned()
}
