//! The permissions that Lambda's calls take.

use super::names::{Target, VersionId};
use super::{arn, layers};
use crate::protocol::{Input, strings};
use crate::services::{Need, s3};

pub fn of(input: &Input, usual: Need) -> Vec<Need> {
    let own = own(input, usual);
    let made = match input.operation {
        "CreateEventSourceMapping" => own.on(&arn(&input.caller, "event-source-mapping", "*")),
        "CreateCodeSigningConfig" => own.on(&arn(&input.caller, "code-signing-config", "*")),
        _ => own.clone(),
    };
    let mut needs = Vec::from_iter(made.to_tag("lambda:TagResource", input));
    if input.operation == "GetFunction" && own.tagged.as_ref() == Some(&own.resource) {
        needs.push(Need {
            optional: true,
            ..own.to("lambda:ListTags")
        });
    }
    let operator = &input["PermissionsConfig"]["CapacityProviderOperatorRoleArn"];
    needs.extend(
        [&input["Role"], operator]
            .iter()
            .filter_map(|role| Need::to_pass(role, "lambda")),
    );
    let layers = input.strings("Layers");
    needs.extend(layers.map(|arn| Need::new("lambda:GetLayerVersion", arn).chosen_after(':')));
    let pool = &input["CapacityProviderConfig"]["LambdaManagedInstancesCapacityProviderConfig"];
    needs.extend(
        strings(&pool["CapacityProviderArn"])
            .map(|arn| Need::new("lambda:PassCapacityProvider", arn)),
    );
    if input.has("FunctionName") && strings(&input["VpcConfig"]["SubnetIds"]).next().is_some() {
        let looks = [
            "ec2:DescribeSecurityGroups",
            "ec2:DescribeSubnets",
            "ec2:DescribeVpcs",
        ];
        needs.extend(looks.map(|action| Need::new(action, "*")));
    }
    // Lambda reads the code as the caller.
    for code in [&input["Code"], &input["Content"], &input.fields] {
        if let (Some(bucket), Some(key)) = (code["S3Bucket"].as_str(), code["S3Key"].as_str()) {
            let version = code["S3ObjectVersion"].as_str().filter(|it| !it.is_empty());
            let action = version.map_or("s3:GetObject", |_| "s3:GetObjectVersion");
            needs.push(s3::need(action, &input.caller, bucket, Some(key)));
        }
    }
    needs.insert(0, own);
    needs
}

/// A policy on `function:NAME` covers none of its versions or aliases, but its tags count for them.
pub fn on_function(action: &str, target: &Target) -> Need {
    let need = Need {
        tagged: Some(target.arn.clone()),
        ..Need::new(action, &target.to_string())
    };
    match VersionId::parse(target.key()) {
        Some(VersionId::Number(_)) => need.chosen_after(':'),
        _ => need,
    }
}

fn own(input: &Input, usual: Need) -> Need {
    let named = |kind, field| {
        let name = input.text(field).rsplit(':').next().unwrap_or_default();
        usual.on(&arn(&input.caller, kind, name))
    };
    let function = Target::of(input).ok().filter(|_| input.has("FunctionName"));
    match (input.operation, function) {
        ("CreateEventSourceMapping", Some(function)) => usual
            .on("*")
            .given("lambda:FunctionArn", &function.to_string()),
        ("ListEventSourceMappings" | "ListLayerVersions", _) => usual.on("*"),
        _ if input.has("UUID") => named("event-source-mapping", "UUID"),
        ("Invoke", Some(function)) => on_function("lambda:InvokeFunction", &function),
        (_, Some(function)) => {
            let mut need = on_function(&usual.action, &function);
            need.context.extend(
                input
                    .optional("Principal")
                    .map(|it| ("lambda:Principal", it.into())),
            );
            need
        }
        ("GetLayerVersionByArn", _) => usual.to("lambda:GetLayerVersion").chosen_after(':'),
        _ if input.has("VersionNumber") => usual.on(&layers::version_arn(input)).chosen_after(':'),
        _ if input.has("LayerName") => usual.on(&layers::layer_arn(input)),
        _ if input.has("CapacityProviderName") => {
            named("capacity-provider", "CapacityProviderName")
        }
        _ if usual.resource.contains(":code-signing-config:") => usual.chosen_after(':'),
        _ => usual,
    }
}
