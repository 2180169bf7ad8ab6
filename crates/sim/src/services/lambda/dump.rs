//! Lambda's objects, for `/_sim/state`.

use serde_json::{Value, json};

use super::configuration::with_defaults;
use super::function::Function;
use super::names::VersionId;
use crate::services::{Dump, World};

pub fn dump(world: &World, dump: &mut Dump) {
    let lambda = &world.lambda;
    for function in lambda.functions.values() {
        dump_function(world, function, dump);
    }
    for (arn, layer) in &lambda.layers {
        let more =
            json!({"CodeSha256": layer.code.sha256, "Statements": by_id(&layer.policy.statements)});
        dump.add(
            "lambda_layer_version",
            arn,
            with_defaults(more, &layer.summary),
        );
    }
    let mut tagged = |kind: &str, arn: &str, fields: &Value, tags: Value| {
        dump.add(kind, arn, with_defaults(json!({"Tags": tags}), fields));
    };
    for (arn, it) in &lambda.mappings {
        tagged(
            "lambda_event_source_mapping",
            arn,
            &it.fields,
            json!(it.tags),
        );
    }
    for (arn, it) in &lambda.signing_configs {
        tagged(
            "lambda_code_signing_config",
            arn,
            &it.fields,
            json!(it.tags),
        );
    }
    for (arn, it) in &lambda.capacity_providers {
        tagged("lambda_capacity_provider", arn, &it.fields, json!(it.tags));
    }
}

/// What hangs on a function, a version or an alias is shown inside it.
fn dump_function(world: &World, function: &Function, dump: &mut Dump) {
    let attached = |qualifier: &str, object: &Value| {
        let attached = json!({
            "Statements": function.policies.get(qualifier).map(|policy| by_id(&policy.statements)),
            "ProvisionedConcurrency": function.provisioned.get(qualifier).map(|it| it.describe(world.now)),
            "Url": function.urls.get(qualifier),
            "InvokeConfig": function.invoke_configs.get(qualifier),
            "Scaling": function.scaling.get(qualifier),
        });
        with_defaults(attached, object)
    };
    for (&id, version) in &function.versions {
        let arn = function.arn_of(&id.to_string());
        let mut object = attached(&id.to_string(), &function.describe(id, &arn));
        object["Code"] = version.deployment.code.source.clone();
        object["RuntimeManagement"] = version.runtime_updates.clone();
        if id == VersionId::Latest {
            let own = json!({
                "Tags": function.tags,
                "ReservedConcurrentExecutions": function.reserved,
                "CodeSigningConfigArn": function.signing_config,
                "RecursiveLoop": function.recursive_loop,
            });
            dump.add("lambda_function", &arn, with_defaults(object, &own));
        } else {
            object["Replicated"] = version.replicas.is_some().into();
            dump.add("lambda_function_version", &arn, object);
        }
    }
    for (name, alias) in &function.aliases {
        let object = attached(name, &alias.describe(function, name, world.now));
        dump.add("lambda_alias", &function.arn_of(name), object);
    }
}

/// The order in which statements were added means nothing.
fn by_id(statements: &[Value]) -> Value {
    let id =
        |(index, it): (usize, &Value)| it["Sid"].as_str().map_or(index.to_string(), Into::into);
    statements
        .iter()
        .enumerate()
        .map(|entry| (id(entry), entry.1.clone()))
        .collect()
}
