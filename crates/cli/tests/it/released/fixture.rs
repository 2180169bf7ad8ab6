//! A configuration, and the state that the release's programs wrote for it against the simulator.
//! A fixture is never edited: a later release gets a folder of its own.

use std::path::PathBuf;

use awsedge_rig::{Stack, sha256};
use serde_json::Value;

use crate::differential::effect::{swapped, with_ids_of};

const STATE: &str = "terraform.tfstate";

pub struct Fixture {
    pub config: String,
    state: Value,
}

impl Fixture {
    pub fn load(name: &str) -> Self {
        let mut saved: Value = serde_json::from_slice(&std::fs::read(path(name)).unwrap()).unwrap();
        Self {
            config: saved["config"].as_str().unwrap().to_owned(),
            state: saved["state"].take(),
        }
    }

    /// Makes the objects, and leaves the stack with the release's state of them.
    pub fn open(&self, stack: &Stack) {
        stack.apply(&self.config);
        self.replace_state(stack);
    }

    pub fn replace_state(&self, stack: &Stack) {
        let today = stack.instances();
        stack.write(STATE, self.state.to_string());
        let released = stack.instances();
        let text = with_ids_of(&self.state.to_string(), &released, &today);
        // A mark in a comment ends in the start of its id's hash.
        let hashes = released.iter().map(|(address, instance)| {
            let ids = [instance, &today[address]].map(|it| it["attributes"]["id"].as_str());
            let hashes = ids.map(|id| format!(" {}]", &sha256(id.unwrap_or_default())[..8]));
            hashes.into()
        });
        stack.write(STATE, swapped(&text, &Vec::from_iter(hashes)));
    }
}

fn path(name: &str) -> PathBuf {
    awsedge_rig::repository().join(format!("crates/cli/tests/it/released/0.1.0/{name}.json"))
}
