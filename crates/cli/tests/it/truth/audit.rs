//! Holds state against the simulator's own account of its objects, without asking the provider.

use std::collections::BTreeMap;

use awsedge_rig::{Cloud, Stack};
use serde_json::Value;

/// What the provider writes into a tag or a comment when it defers a delete.
const MARK: &str = "awsedge:delete";

/// An object in AWS.
#[derive(Clone, Debug)]
pub struct Object {
    /// Its Terraform type.
    pub kind: String,
    pub arn: String,
    pub marked: bool,
}

/// An instance in state, deposed ones included.
#[derive(Debug)]
pub struct Claim {
    pub kind: String,
    pub arn: Option<String>,
}

pub fn objects(cloud: &Cloud) -> Vec<Object> {
    let dump = cloud.control("GET", "state", "").json();
    let mut found = Vec::new();
    for (kind, objects) in dump.as_object().unwrap() {
        found.extend(
            objects
                .as_object()
                .unwrap()
                .iter()
                .map(|(arn, object)| Object {
                    kind: format!("aws_{kind}"),
                    arn: arn.clone(),
                    marked: object.to_string().contains(MARK),
                }),
        );
    }
    found
}

pub fn claims(stack: &Stack) -> Vec<Claim> {
    let items = |list: &Value| list.as_array().cloned().unwrap_or_default();
    let text = |value: &Value| value.as_str().map(str::to_owned);
    let resources = items(&stack.state_file()["resources"]);
    let managed = resources
        .iter()
        .filter(|resource| resource["mode"] == "managed");
    managed
        .flat_map(|resource| {
            items(&resource["instances"])
                .into_iter()
                .map(|instance| Claim {
                    kind: text(&resource["type"]).unwrap(),
                    arn: text(&instance["attributes"]["arn"]),
                })
        })
        .collect()
}

/// For each type, how many more unmarked objects AWS holds than state does; zeros are left out.
pub fn surplus(objects: &[Object], claims: &[Claim]) -> BTreeMap<String, i64> {
    let mut counts = BTreeMap::new();
    let is_claimed = |object: &Object| claims.iter().any(|claim| claim.is(object));
    for object in objects
        .iter()
        .filter(|object| !object.marked || is_claimed(object))
    {
        *counts.entry(object.kind.clone()).or_default() += 1;
    }
    for claim in claims {
        *counts.entry(claim.kind.clone()).or_default() -= 1;
    }
    counts.retain(|_, count| *count != 0);
    counts
}

impl Claim {
    pub fn is(&self, object: &Object) -> bool {
        self.kind == object.kind && self.arn.as_ref() == Some(&object.arn)
    }
}
