//! Capacity providers. They pass through their states; no instance is started.

use serde_json::{Value, json};

use super::configuration::with_defaults;
use super::errors::{conflict, not_found};
use super::settings::UPDATE;
use super::{list, owned, tagging, timestamp};
use crate::clock::Time;
use crate::error::ApiResult;
use crate::protocol::{Input, merge};
use crate::services::{Operation, World, read, write};
use crate::tags::Tags;

pub const OPERATIONS: &[Operation] = &[
    write("CreateCapacityProvider", create),
    read("GetCapacityProvider", |world, input| {
        Ok(json!({"CapacityProvider": find(world, input)?.fields}))
    }),
    read("ListCapacityProviders", list_providers),
    write("UpdateCapacityProvider", |world, input| {
        let provider = find(world, input)?.clone();
        Ok(store(world, input, provider))
    }),
    write("DeleteCapacityProvider", delete),
    read("ListFunctionVersionsByCapacityProvider", list_users),
];

#[derive(Clone)]
pub struct Provider {
    pub fields: Value,
    pub tags: Tags,
    /// When `Pending` or `Deleting` ends.
    busy_until: Time,
}

pub fn settle(world: &mut World) {
    let now = world.now;
    world.lambda.capacity_providers.retain(|_, provider| {
        let due = provider.busy_until <= now;
        if due && provider.fields["State"] == "Pending" {
            provider.fields["State"] = "Active".into();
        }
        !(due && provider.fields["State"] == "Deleting")
    });
}

fn create(world: &mut World, input: &Input) -> ApiResult<Value> {
    let arn = arn(input);
    if world.lambda.capacity_providers.contains_key(&arn) {
        return Err(conflict(format!("Capacity provider already exists: {arn}")));
    }
    let provider = Provider {
        fields: json!({"CapacityProviderArn": arn, "State": "Pending"}),
        tags: tagging::added(&Tags::default(), input)?,
        busy_until: world.now.after(world.settings.number(&UPDATE)),
    };
    Ok(store(world, input, provider))
}

fn list_providers(world: &mut World, input: &Input) -> ApiResult<Value> {
    let providers = owned(&world.lambda.capacity_providers, &input.caller)
        .filter(|(_, provider)| input.selects("State", &provider.fields["State"]))
        .map(|(arn, provider)| (arn.clone(), provider.fields.clone()));
    list(input, "CapacityProviders", providers)
}

fn delete(world: &mut World, input: &Input) -> ApiResult<Value> {
    let mut provider = find(world, input)?.clone();
    if let Some((version, _)) = users(world, input).first() {
        return Err(conflict(format!(
            "The capacity provider is in use by {version}."
        )));
    }
    provider.fields["State"] = "Deleting".into();
    provider.busy_until = world.now.after(world.settings.number(&UPDATE));
    Ok(store(world, input, provider))
}

fn list_users(world: &mut World, input: &Input) -> ApiResult<Value> {
    find(world, input)?;
    let mut output = list(input, "FunctionVersions", users(world, input))?;
    output["CapacityProviderArn"] = arn(input).into();
    Ok(output)
}

fn store(world: &mut World, input: &Input, mut provider: Provider) -> Value {
    let fields = &mut provider.fields;
    merge(fields, input.without(&["CapacityProviderName", "Tags"]));
    for (field, defaults) in [
        ("InstanceRequirements", json!({"Architectures": ["x86_64"]})),
        (
            "CapacityProviderScalingConfig",
            json!({"ScalingMode": "Auto", "MaxVCpuCount": 400}),
        ),
    ] {
        fields[field] = with_defaults(defaults, &fields[field]);
    }
    fields["LastModified"] = timestamp(world.now).into();
    let output = json!({"CapacityProvider": fields});
    world.lambda.capacity_providers.insert(arn(input), provider);
    output
}

fn users(world: &World, input: &Input) -> Vec<(String, Value)> {
    let provider = arn(input);
    let mut users = Vec::new();
    for function in world.lambda.functions.values() {
        for (id, version) in &function.versions {
            if version.deployment.capacity_provider() == Some(&provider) {
                let arn = format!("{}:{id}", function.arn);
                users.push((
                    arn.clone(),
                    json!({"FunctionArn": arn, "State": version.phase.state()}),
                ));
            }
        }
    }
    users
}

fn find<'a>(world: &'a World, input: &Input) -> ApiResult<&'a Provider> {
    let arn = arn(input);
    (world.lambda.capacity_providers.get(&arn))
        .ok_or_else(|| not_found(format!("Capacity provider not found: {arn}")))
}

fn arn(input: &Input) -> String {
    let name = input.text("CapacityProviderName").rsplit(':').next();
    super::arn(&input.caller, "capacity-provider", name.unwrap_or_default())
}
