//! Layer versions, and who may use them.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::errors::{invalid, no_resource};
use super::function::check_revision;
use super::policy::{Policy, principal};
use super::{list, owned, timestamp};
use crate::api::Caller;
use crate::error::ApiResult;
use crate::protocol::{Input, merge};
use crate::runtime::sandbox::Code;
use crate::services::{Operation, World, read, write};

pub const OPERATIONS: &[Operation] = &[
    write("PublishLayerVersion", publish),
    read("GetLayerVersion", get),
    read("GetLayerVersionByArn", get),
    read("ListLayerVersions", list_versions),
    read("ListLayers", list_layers),
    write("DeleteLayerVersion", |world, input| {
        let arn = version_arn(input);
        if arn.starts_with(&input.caller.arn("lambda", "")) {
            world.lambda.layers.remove(&arn);
        }
        Ok(Value::Null)
    }),
    write("AddLayerVersionPermission", add_permission),
    read("GetLayerVersionPolicy", get_policy),
    write("RemoveLayerVersionPermission", remove_permission),
];

#[derive(Clone)]
pub struct LayerVersion {
    layer_arn: String,
    number: u64,
    /// The version as lists show it.
    pub summary: Value,
    pub code: Code,
    pub policy: Policy,
    revision: String,
}

/// A layer's code, for a function that is to have it. Another account's layer that was never
/// published here is taken for a public one, and is empty.
pub fn code(world: &World, caller: &Caller, arn: &str) -> ApiResult<Code> {
    let layer = world.lambda.layers.get(arn).map(|layer| layer.code.clone());
    let foreign = Caller::owning(arn).is_some_and(|owner| owner.account != caller.account);
    layer
        .or_else(|| foreign.then(Code::default))
        .ok_or_else(|| invalid(format!("Layer version {arn} does not exist.")))
}

impl LayerVersion {
    fn describe(&self, input: &Input) -> Value {
        let mut output = self.summary.clone();
        let content = json!({
            "Location": self.code.location(input),
            "CodeSha256": self.code.sha256,
            "CodeSize": self.code.zip.len(),
            "ResolvedS3Object": self.code.source["ResolvedS3Object"],
        });
        merge(
            &mut output,
            json!({"LayerArn": self.layer_arn, "Content": content}),
        );
        output
    }
}

fn publish(world: &mut World, input: &Input) -> ApiResult<Value> {
    let code = Code::read(world, &input.caller, &input["Content"])?;
    let layer_arn = layer_arn(input);
    let number = world.lambda.next_version(&layer_arn);
    let arn = format!("{layer_arn}:{number}");
    let mut summary = json!({
        "LayerVersionArn": arn,
        "Version": number,
        "Description": "",
        "CreatedDate": timestamp(world.now),
    });
    merge(&mut summary, input.without(&["LayerName", "Content"]));
    let (policy, revision) = (Policy::default(), String::new());
    let layer = LayerVersion {
        layer_arn,
        number,
        summary,
        code,
        policy,
        revision,
    };
    let output = layer.describe(input);
    world.lambda.layers.insert(arn, layer);
    Ok(output)
}

fn get(world: &mut World, input: &Input) -> ApiResult<Value> {
    Ok(find(world, input)?.describe(input))
}

fn list_versions(world: &mut World, input: &Input) -> ApiResult<Value> {
    let arn = layer_arn(input);
    let newest_first = (compatible(world, input).filter(|it| it.layer_arn == arn))
        .map(|it| ((u64::MAX - it.number).to_string(), it.summary.clone()));
    list(input, "LayerVersions", newest_first)
}

fn list_layers(world: &mut World, input: &Input) -> ApiResult<Value> {
    input.refuse(&["States"])?;
    let mut versions = Vec::from_iter(compatible(world, input));
    versions.sort_by_key(|version| version.number);
    let newest = versions.into_iter().map(|version| {
        let arn = &version.layer_arn;
        let name = arn.rsplit(':').next();
        let entry =
            json!({"LayerName": name, "LayerArn": arn, "LatestMatchingVersion": version.summary});
        (arn.clone(), entry)
    });
    list(input, "Layers", BTreeMap::from_iter(newest))
}

fn add_permission(world: &mut World, input: &Input) -> ApiResult<Value> {
    let mut statement = json!({
        "Sid": input["StatementId"],
        "Effect": "Allow",
        "Principal": principal(input.text("Principal"), input.caller.partition()),
        "Action": input["Action"],
        "Resource": version_arn(input),
    });
    if input.has("OrganizationId") {
        statement["Condition"] =
            json!({"StringEquals": {"aws:PrincipalOrgID": input["OrganizationId"]}});
    }
    let revision = world.ids.uuid();
    let layer = find(world, input)?;
    check_revision(input, &layer.revision)?;
    (layer.policy, layer.revision) = (layer.policy.with(&statement)?, revision);
    Ok(json!({"Statement": statement.to_string(), "RevisionId": layer.revision}))
}

fn get_policy(world: &mut World, input: &Input) -> ApiResult<Value> {
    let layer = find(world, input)?;
    if layer.policy.statements.is_empty() {
        return Err(no_resource());
    }
    Ok(json!({"Policy": layer.policy.document().to_string(), "RevisionId": layer.revision}))
}

fn remove_permission(world: &mut World, input: &Input) -> ApiResult<Value> {
    let (id, revision) = (input.text("StatementId"), world.ids.uuid());
    let layer = find(world, input)?;
    check_revision(input, &layer.revision)?;
    layer.policy.check_has(id)?;
    layer.policy.remove(id);
    layer.revision = revision;
    Ok(Value::Null)
}

fn compatible<'a>(world: &'a World, input: &Input) -> impl Iterator<Item = &'a LayerVersion> {
    let layers = owned(&world.lambda.layers, &input.caller).map(|(_, layer)| layer);
    layers.filter(|layer| {
        input.selects("CompatibleRuntime", &layer.summary["CompatibleRuntimes"])
            && input.selects(
                "CompatibleArchitecture",
                &layer.summary["CompatibleArchitectures"],
            )
    })
}

fn find<'a>(world: &'a mut World, input: &Input) -> ApiResult<&'a mut LayerVersion> {
    world
        .lambda
        .layers
        .get_mut(&version_arn(input))
        .ok_or_else(no_resource)
}

pub fn layer_arn(input: &Input) -> String {
    match input.text("LayerName") {
        arn if arn.starts_with("arn:") => arn.into(),
        name => super::arn(&input.caller, "layer", name),
    }
}

pub fn version_arn(input: &Input) -> String {
    let from_parts = || format!("{}:{}", layer_arn(input), input["VersionNumber"]);
    input.optional("Arn").map_or_else(from_parts, Into::into)
}
