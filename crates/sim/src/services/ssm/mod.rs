//! SSM parameters, which stacks use to pass ARNs around. Only the newest version is kept.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::api::Caller;
use crate::error::{ApiError, ApiResult};
use crate::protocol::{Dialect, Input, Paging, merge, one_or_many, strings};
use crate::services::{Dump, Need, Operation, Service, World, read, write};
use crate::tags::Tags;

pub struct Ssm;

impl Service for Ssm {
    fn name(&self) -> &'static str {
        "ssm"
    }

    fn operations(&self) -> Vec<Operation> {
        vec![
            write("PutParameter", put),
            read("GetParameter", get),
            read("DescribeParameters", describe),
            write("DeleteParameter", |world, input| {
                let removed = world.ssm.0.remove(&arn(&input.caller, input.text("Name")));
                removed.map(|_| Value::Null).ok_or_else(not_found)
            }),
            write("AddTagsToResource", |world, input| {
                let tags = tags(world, input)?;
                *tags = tags.with(&input["Tags"]).map_err(invalid)?;
                Ok(Value::Null)
            }),
            write("RemoveTagsFromResource", |world, input| {
                tags(world, input)?.remove(input.strings("TagKeys"));
                Ok(Value::Null)
            }),
            read("ListTagsForResource", |world, input| {
                Ok(json!({"TagList": tags(world, input)?.list()}))
            }),
        ]
    }

    fn needs(&self, _: &World, input: &Input, usual: Need) -> Vec<Need> {
        let name = input.optional("Name").or(input.optional("ResourceId"));
        let need = name.map_or(usual.clone(), |name| usual.on(&arn(&input.caller, name)));
        let to_tag = need.to_tag("ssm:AddTagsToResource", input);
        [need].into_iter().chain(to_tag).collect()
    }

    fn dialect(&self, usual: Dialect) -> Dialect {
        Dialect {
            internal: (500, "InternalServerError"),
            ..usual
        }
    }

    fn dump(&self, world: &World, dump: &mut Dump) {
        for (arn, parameter) in &world.ssm.0 {
            let mut object = parameter.metadata.clone();
            merge(
                &mut object,
                json!({"Value": parameter.value, "Tags": parameter.tags}),
            );
            dump.add("ssm_parameter", arn, object);
        }
    }
}

/// Parameters, by ARN.
#[derive(Clone, Default)]
pub struct State(BTreeMap<String, Parameter>);

#[derive(Clone)]
struct Parameter {
    metadata: Value,
    value: String,
    tags: Tags,
}

fn put(world: &mut World, input: &Input) -> ApiResult<Value> {
    input.refuse(&["Policies"])?;
    let arn = arn(&input.caller, input.text("Name"));
    let mut parameter = match world.ssm.0.get(&arn) {
        Some(existing) if input.flag("Overwrite") => existing.clone(),
        Some(_) => {
            let message = "The parameter already exists. To overwrite this value, set the overwrite option in the request to true.";
            return Err(ApiError::new(400, "ParameterAlreadyExists", message));
        }
        None if !input.has("Type") => {
            return Err(invalid(
                "A parameter type is required when you create a parameter.".into(),
            ));
        }
        None => Parameter {
            metadata: json!({"ARN": arn, "DataType": "text", "Tier": "Standard", "Version": 0}),
            value: String::new(),
            tags: Tags::default(),
        },
    };
    parameter.value = input.text("Value").into();
    parameter.tags = parameter.tags.with(&input["Tags"]).map_err(invalid)?;
    let metadata = &mut parameter.metadata;
    let version = metadata["Version"].as_u64().unwrap_or_default() + 1;
    merge(metadata, input.without(&["Value", "Overwrite", "Tags"]));
    merge(
        metadata,
        json!({"Version": version, "LastModifiedDate": world.now}),
    );
    if metadata["Tier"] == "Intelligent-Tiering" {
        metadata["Tier"] = "Standard".into();
    }
    if metadata["Type"] == "SecureString" && metadata.get("KeyId").is_none() {
        metadata["KeyId"] = "alias/aws/ssm".into();
    }
    let output = json!({"Version": version, "Tier": metadata["Tier"]});
    world.ssm.0.insert(arn, parameter);
    Ok(output)
}

/// Nothing is encrypted, so a secure string comes back plain whatever `WithDecryption` says.
fn get(world: &mut World, input: &Input) -> ApiResult<Value> {
    let parameter = world
        .ssm
        .0
        .get(&arn(&input.caller, input.text("Name")))
        .ok_or_else(not_found)?;
    let shown = [
        "ARN",
        "Name",
        "Type",
        "DataType",
        "Version",
        "LastModifiedDate",
    ];
    let mut output: Value = shown
        .iter()
        .map(|&name| (name, parameter.metadata[name].clone()))
        .collect();
    output["Value"] = parameter.value.as_str().into();
    Ok(json!({"Parameter": output}))
}

fn describe(world: &mut World, input: &Input) -> ApiResult<Value> {
    const PAGING: Paging = Paging {
        marker: "NextToken",
        limit: "MaxResults",
        most: 50,
        bad_marker: "InvalidNextToken",
    };
    input.refuse(&["Filters", "Shared"])?;
    let filters = one_or_many(&input["ParameterFilters"]);
    if filters
        .iter()
        .any(|it| it["Key"] != "Name" || it.get("Option").is_some_and(|it| it != "Equals"))
    {
        return Err(ApiError::not_simulated(
            "parameter filters other than Name Equals",
        ));
    }
    let prefix = arn(&input.caller, "");
    let parameters = (world.ssm.0.iter())
        .filter(|(own, _)| own.starts_with(&prefix))
        .filter(|(own, _)| {
            filters
                .iter()
                .all(|it| strings(&it["Values"]).any(|name| arn(&input.caller, name) == **own))
        })
        .map(|(arn, parameter)| (arn.clone(), parameter.metadata.clone()));
    let page = input.page(&PAGING, parameters)?;
    Ok(json!({"Parameters": page.items, "NextToken": page.next}))
}

fn tags<'a>(world: &'a mut World, input: &Input) -> ApiResult<&'a mut Tags> {
    let parameter = (world
        .ssm
        .0
        .get_mut(&arn(&input.caller, input.text("ResourceId"))))
    .filter(|_| input["ResourceType"] == "Parameter");
    let missing = || ApiError::new(400, "InvalidResourceId", "The resource ID is not valid.");
    Ok(&mut parameter.ok_or_else(missing)?.tags)
}

fn arn(caller: &Caller, name: &str) -> String {
    let prefix = caller.arn("ssm", "parameter/");
    let name = name.strip_prefix(&prefix).unwrap_or(name);
    prefix + name.trim_start_matches('/')
}

fn not_found() -> ApiError {
    ApiError::new(400, "ParameterNotFound", "The parameter does not exist.")
}

fn invalid(message: String) -> ApiError {
    ApiError::new(400, "ValidationException", message)
}
