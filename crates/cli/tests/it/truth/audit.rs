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
        for (arn, fields) in objects.as_object().unwrap() {
            let kinds = std::iter::once(kind.as_str()).chain(attached_kinds(fields));
            found.extend(kinds.map(|kind| Object {
                kind: format!("aws_{kind}"),
                arn: arn.clone(),
                marked: fields.to_string().contains(MARK),
            }));
        }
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

/// The type of each object that the simulator shows inside a function, a version or an alias.
fn attached_kinds(fields: &Value) -> Vec<&'static str> {
    let single = [
        (
            "ProvisionedConcurrency",
            "lambda_provisioned_concurrency_config",
        ),
        ("Url", "lambda_function_url"),
        (
            "DeliveryDestinationPolicy",
            "cloudwatch_log_delivery_destination_policy",
        ),
        ("InvokeConfig", "lambda_function_event_invoke_config"),
    ];
    let present = single
        .into_iter()
        .filter(|(field, _)| fields[field].is_object());
    let statements = fields["Statements"].as_object().into_iter().flatten();
    // CloudFront and public URLs add statements of their own, and a layer's are another type.
    let permissions = statements.filter(|(id, _)| {
        fields["LayerVersionArn"].is_null()
            && !id.starts_with("replicator.")
            && !id.starts_with("FunctionURL")
    });
    present
        .map(|(_, kind)| kind)
        .chain(permissions.map(|_| "lambda_permission"))
        .collect()
}
