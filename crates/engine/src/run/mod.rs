//! The Terraform command that this process serves. The protocol tells a provider nothing of it, and each
//! alias and each phase has a process of its own.

mod cli;
mod notes;

use std::collections::BTreeSet;

use tokio::sync::OnceCell;

pub use cli::{Planning, is_destroy, is_targeted, planning, plans_from_files, pull_state};
pub use notes::{Notes, Topic};

use crate::log;

#[derive(Default)]
pub struct Run {
    pub notes: Notes,
    /// Each managed object's type, with its id and with its ARN.
    state: OnceCell<BTreeSet<(String, String)>>,
}

impl Run {
    /// Whether the state manages an object of this type that has this id or ARN. It asks the CLI once, which
    /// takes a moment, and says no where the CLI cannot tell.
    pub async fn manages(&self, type_name: &str, name: &str) -> bool {
        let pull = || async { managed(&state().await) };
        let state = self.state.get_or_init(pull).await;
        state.contains(&(type_name.to_owned(), name.to_owned()))
    }
}

/// The state's instances of one type, as it stores them, deposed ones too. It asks the CLI each time, and gives
/// none where that cannot tell.
pub async fn instances(type_name: &str) -> Vec<serde_json::Value> {
    let state = state().await;
    let resources = state["resources"].as_array().into_iter().flatten();
    let wanted = resources.filter(|each| each["mode"] == "managed" && each["type"] == type_name);
    let lists = wanted.filter_map(|each| each["instances"].as_array());
    lists.flatten().cloned().collect()
}

async fn state() -> serde_json::Value {
    let state = cli::pull_state().await;
    let state = state.inspect_err(|why| log::info(format_args!("state is unread: {why}")));
    state.unwrap_or_default()
}

fn managed(state: &serde_json::Value) -> BTreeSet<(String, String)> {
    let resources = state["resources"].as_array().into_iter().flatten();
    let mut all = BTreeSet::new();
    for resource in resources.filter(|each| each["mode"] == "managed") {
        let type_name = resource["type"].as_str().unwrap_or_default();
        for instance in resource["instances"].as_array().into_iter().flatten() {
            let names = ["id", "arn"].map(|name| instance["attributes"][name].as_str());
            let names = names.into_iter().flatten().filter(|name| !name.is_empty());
            all.extend(names.map(|name| (type_name.to_owned(), name.to_owned())));
        }
    }
    all
}
