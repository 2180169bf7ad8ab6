//! A function's settings: defaults, what an update keeps and clears, and what Lambda refuses.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use serde_json::{Value, json};

use super::code::check_unzipped_size;
use super::errors::{constraint, invalid};
use super::settings::{MEMORY_LIMIT, PROPAGATION_ERROR, RETIRED_RUNTIMES, ROLE_PERMISSIONS};
use crate::api::Caller;
use crate::error::{ApiError, ApiResult};
use crate::ids::sha256;
use crate::protocol::{Input, merge, one_or_many};
use crate::runtime::sandbox::{Code, Deployment};
use crate::services::World;
use crate::services::iam::{self, Question};

const MAX_ENVIRONMENT: usize = 4096;
const MAX_LAYERS: usize = 5;
const MAX_TIMEOUT: u64 = 900;
const RETIRED: &str = "dotnetcore1.0 dotnetcore2.0 dotnetcore2.1 dotnetcore3.1 go1.x java8 nodejs \
    nodejs4.3 nodejs4.3-edge nodejs6.10 nodejs8.10 nodejs10.x nodejs12.x nodejs14.x provided python2.7 \
    python3.6 python3.7 ruby2.5 ruby2.7";
const RESERVED_VARIABLES: &[&str] = &[
    "_HANDLER",
    "_X_AMZN_TRACE_ID",
    "AWS_ACCESS_KEY",
    "AWS_ACCESS_KEY_ID",
    "AWS_DEFAULT_REGION",
    "AWS_EXECUTION_ENV",
    "AWS_LAMBDA_FUNCTION_MEMORY_SIZE",
    "AWS_LAMBDA_FUNCTION_NAME",
    "AWS_LAMBDA_FUNCTION_VERSION",
    "AWS_LAMBDA_INITIALIZATION_TYPE",
    "AWS_LAMBDA_LOG_GROUP_NAME",
    "AWS_LAMBDA_LOG_STREAM_NAME",
    "AWS_LAMBDA_RUNTIME_API",
    "AWS_REGION",
    "AWS_SECRET_ACCESS_KEY",
    "AWS_SESSION_TOKEN",
    "LAMBDA_RUNTIME_DIR",
    "LAMBDA_TASK_ROOT",
];

/// A deployment in the making.
pub struct Draft {
    pub settings: Value,
    pub code: Code,
    layers: Vec<Code>,
}

impl Draft {
    pub fn new(name: &str, code: Code) -> Self {
        let settings = json!({
            "Description": "",
            "Timeout": 3,
            "MemorySize": 128,
            "PackageType": "Zip",
            "Architectures": ["x86_64"],
            "EphemeralStorage": {"Size": 512},
            "TracingConfig": {"Mode": "PassThrough"},
            "SnapStart": {"ApplyOn": "None"},
            "LoggingConfig": default_logging(name),
        });
        let layers = Vec::new();
        Self {
            settings,
            code,
            layers,
        }
    }

    pub fn of(deployment: &Deployment) -> Self {
        Self {
            settings: deployment.settings.clone(),
            code: deployment.code.clone(),
            layers: deployment.layers.clone(),
        }
    }

    /// Takes in the settings of a create or an update. One that is left out stays as it is.
    pub fn configure(&mut self, world: &World, input: &Input, name: &str) -> ApiResult<()> {
        input.refuse(&["RuntimeConfig", "AcceleratorConfig"])?;
        let given = input.without(&[
            "FunctionName",
            "Code",
            "Publish",
            "PublishTo",
            "Tags",
            "CodeSigningConfigArn",
            "RevisionId",
        ]);
        for (field, value) in given.as_object().into_iter().flatten() {
            let change = match field.as_str() {
                "Layers" => json!({field: self.attach_layers(world, &input.caller, value)?}),
                "ImageConfig" => {
                    json!({"ImageConfigResponse": unless_blank(value).map(|it| json!({field: it}))})
                }
                "Runtime" => json!({field: runtime(world, value, &self.settings[field])?}),
                "Environment" => json!({field: environment(value)?}),
                "VpcConfig" => json!({field: vpc(value, &self.settings[field])?}),
                "LoggingConfig" => json!({field: logging(value, name)?}),
                "DurableConfig" => {
                    json!({field: with_defaults(json!({"RetentionPeriodInDays": 14}), value)})
                }
                "CapacityProviderConfig" => json!({field: capacity(world, value)?}),
                "TracingConfig" | "SnapStart" => {
                    json!({field: with_defaults(self.settings[field].clone(), value)})
                }
                "DeadLetterConfig" | "KMSKeyArn" | "FileSystemConfigs" => {
                    json!({field: unless_blank(value)})
                }
                _ => json!({field: value}),
            };
            merge(&mut self.settings, change);
        }
        self.check_limits(world)?;
        self.check_role(world, input)
    }

    pub fn finish(self, world: &World) -> ApiResult<Arc<Deployment>> {
        self.check_package()?;
        let codes = self.layers.iter().chain([&self.code]);
        check_unzipped_size(codes.map(|code| code.unzipped_size).sum())?;
        Ok(Arc::new(Deployment {
            settings: self.settings,
            code: self.code,
            layers: self.layers,
            modified: world.now,
            init: OnceLock::new(),
        }))
    }

    fn attach_layers(
        &mut self,
        world: &World,
        caller: &Caller,
        arns: &Value,
    ) -> ApiResult<Option<Value>> {
        let arns = one_or_many(arns);
        if arns.len() > MAX_LAYERS {
            return Err(invalid(format!(
                "Cannot reference more than {MAX_LAYERS} layers."
            )));
        }
        check_layer_names(caller, arns)?;
        let attached = one_or_many(&self.settings["Layers"])
            .iter()
            .zip(&self.layers);
        let mut layers = Vec::new();
        for arn in arns {
            let kept = attached.clone().find(|(layer, _)| layer["Arn"] == *arn);
            let arn = arn.as_str().unwrap_or_default();
            layers.push(match kept {
                Some((_, code)) => code.clone(),
                None => super::layers::code(world, caller, arn)?,
            });
        }
        self.layers = layers;
        let described = (arns.iter().zip(&self.layers))
            .map(|(arn, code)| json!({"Arn": arn, "CodeSize": code.zip.len()}));
        Ok((!arns.is_empty()).then(|| described.collect()))
    }

    fn check_package(&self) -> ApiResult<()> {
        let has = |field: &str| self.settings.get(field).is_some();
        let refusal = match (
            self.settings["PackageType"] == "Image",
            self.code.is_image(),
        ) {
            (true, false) => "Please provide ImageUri when PackageType is Image.",
            (false, true) => "Please don't provide ImageUri when PackageType is Zip.",
            (true, _) if has("Runtime") || has("Handler") || has("Layers") => {
                "Please don't provide Handler or Runtime or Layer when the intended function PackageType is Image."
            }
            (false, _) if !(has("Runtime") && has("Handler")) => {
                "Runtime and Handler are mandatory parameters for functions created with deployment packages."
            }
            (false, _) if has("ImageConfigResponse") => {
                "Please don't provide ImageConfig when the intended function PackageType is Zip."
            }
            _ => return Ok(()),
        };
        Err(invalid(refusal))
    }

    /// The model's higher limits are for functions that run on a capacity provider.
    fn check_limits(&self, world: &World) -> ApiResult<()> {
        if self.settings.get("CapacityProviderConfig").is_some() {
            return Ok(());
        }
        let memory = world.settings.count(&MEMORY_LIMIT) as u64;
        for (pointer, field, limit) in [
            ("/Timeout", "timeout", MAX_TIMEOUT),
            ("/MemorySize", "memorySize", memory),
            ("/EphemeralStorage/Size", "ephemeralStorage.size", 10240),
        ] {
            let value = self.settings.pointer(pointer).and_then(Value::as_u64);
            if let Some(value) = value.filter(|value| *value > limit) {
                let rule = format!("have value less than or equal to {limit}");
                return Err(constraint(&value.to_string(), field, &rule));
            }
        }
        Ok(())
    }

    fn check_role(&self, world: &World, input: &Input) -> ApiResult<()> {
        let role = self.settings["Role"].as_str().unwrap_or_default();
        if input.has("Role") {
            check_assumable(world, &input.caller, role)?;
        }
        let needs = |action: &str, resource: &str| match role_may(world, role, action, resource) {
            true => Ok(()),
            false => {
                let (service, call) = action.split_once(':').unwrap_or_default();
                Err(invalid(format!(
                    "The provided execution role does not have permissions to call {call} on {}",
                    service.to_uppercase()
                )))
            }
        };
        if unless_blank(&input["VpcConfig"]["SubnetIds"]).is_some() {
            needs("ec2:CreateNetworkInterface", "*")?;
        }
        let dead_letters = input["DeadLetterConfig"]["TargetArn"]
            .as_str()
            .unwrap_or_default();
        delivery_action(dead_letters).map_or(Ok(()), |action| needs(action, dead_letters))
    }
}

/// Always true, unless the `role_permissions` setting is on.
pub fn role_may(world: &World, role: &str, action: &str, resource: &str) -> bool {
    !world.settings.flag(&ROLE_PERMISSIONS)
        || iam::allows(world, role, &Question::new(action, resource))
}

/// What a role must be allowed, to send events to `arn`.
pub fn delivery_action(arn: &str) -> Option<&'static str> {
    match arn.split(':').nth(2)? {
        "sqs" => Some("sqs:SendMessage"),
        "sns" => Some("sns:Publish"),
        "lambda" => Some("lambda:InvokeFunction"),
        "events" => Some("events:PutEvents"),
        "s3" => Some("s3:PutObject"),
        _ => None,
    }
}

/// An empty string, list or object is how a client clears a setting.
pub fn unless_blank(value: &Value) -> Option<&Value> {
    let blank = match value {
        Value::Null => true,
        Value::String(text) => text.is_empty(),
        Value::Array(items) => items.is_empty(),
        Value::Object(fields) => fields.values().all(|field| unless_blank(field).is_none()),
        _ => false,
    };
    (!blank).then_some(value)
}

pub fn with_defaults(mut defaults: Value, given: &Value) -> Value {
    merge(&mut defaults, given.clone());
    defaults
}

fn check_layer_names(caller: &Caller, arns: &[Value]) -> ApiResult<()> {
    let mut versions = BTreeMap::new();
    for arn in arns.iter().filter_map(Value::as_str) {
        if arn.split(':').nth(3) != Some(&caller.region) {
            return Err(invalid(format!(
                "Layers are not in the same region as the function. Layers are expected to be in region {}.",
                caller.region
            )));
        }
        let layer = arn.rsplit_once(':').map(|(layer, _)| layer);
        if let Some(other) = versions.insert(layer, arn) {
            return Err(invalid(format!(
                "Two different versions of the same layer are not allowed to be referenced in the same function. \
                 {other} and {arn} are versions of the same layer."
            )));
        }
    }
    Ok(())
}

fn check_assumable(world: &World, caller: &Caller, role: &str) -> ApiResult<()> {
    if iam::account_and_name(role).is_some_and(|(account, _)| account != caller.account) {
        return Err(ApiError::new(
            403,
            "AccessDeniedException",
            "Cross-account pass role is not allowed.",
        ));
    }
    if iam::service_can_assume(world, role, "lambda.amazonaws.com") {
        return Ok(());
    }
    let passing = iam::is_propagating(world, role).then(|| world.settings.text(&PROPAGATION_ERROR));
    Err(invalid(match passing {
        Some("permissions") => {
            "The provided execution role does not have permissions to call CreateNetworkInterface on EC2"
        }
        Some("ec2") => "Your request has been throttled by EC2.",
        Some("kms") => {
            "Lambda was unable to configure access to your environment variables because the KMS key is invalid for CreateGrant."
        }
        _ => "The role defined for the function cannot be assumed by Lambda.",
    }))
}

/// A function may keep the one that it has.
fn runtime<'a>(world: &World, given: &'a Value, before: &Value) -> ApiResult<&'a Value> {
    let is_refused = given != before && world.settings.text(&RETIRED_RUNTIMES) == "refused";
    match RETIRED.split(' ').find(|name| is_refused && given == name) {
        None => Ok(given),
        Some(name) => Err(invalid(format!(
            "The runtime parameter of {name} is no longer supported for creating or updating AWS Lambda functions."
        ))),
    }
}

/// Like Lambda's own, the error for an oversize environment repeats every value in it.
fn environment(given: &Value) -> ApiResult<Option<Value>> {
    const REFUSED: &str = "Lambda was unable to configure your environment variables because the environment variables you have provided";
    let Some(variables) = given["Variables"].as_object().filter(|it| !it.is_empty()) else {
        return Ok(None);
    };
    let reserved: Vec<&str> = (variables.keys().map(String::as_str))
        .filter(|key| RESERVED_VARIABLES.contains(key))
        .collect();
    if !reserved.is_empty() {
        return Err(invalid(format!(
            "{REFUSED} contains reserved keys that are currently not supported for modification. \
             Reserved keys used in this request: {}",
            reserved.join(", ")
        )));
    }
    let measured = given["Variables"].to_string();
    if measured.len() > MAX_ENVIRONMENT {
        return Err(invalid(format!(
            "{REFUSED} exceeded the 4KB limit. String measured: {measured}"
        )));
    }
    Ok(Some(given.clone()))
}

/// A function that has left its VPC goes on showing an empty one.
fn vpc(given: &Value, before: &Value) -> ApiResult<Option<Value>> {
    let subnets = unless_blank(&given["SubnetIds"]);
    if subnets.is_some() != unless_blank(&given["SecurityGroupIds"]).is_some() {
        return Err(invalid(
            "SubnetIds and SecurityIds must coexist or be both empty list.",
        ));
    }
    if subnets.is_none() && before.is_null() {
        return Ok(None);
    }
    let id = subnets.map(|_| format!("vpc-{:.17}", hex::encode(sha256(b"vpc"))));
    let empty = json!({
        "SubnetIds": [],
        "SecurityGroupIds": [],
        "Ipv6AllowedForDualStack": false,
        "VpcId": id.unwrap_or_default(),
    });
    Ok(Some(with_defaults(empty, given)))
}

fn logging(given: &Value, name: &str) -> ApiResult<Value> {
    let config = with_defaults(default_logging(name), given);
    if config["LogFormat"] == "JSON" {
        let levels = json!({"ApplicationLogLevel": "INFO", "SystemLogLevel": "INFO"});
        return Ok(with_defaults(levels, &config));
    }
    if config
        .get("ApplicationLogLevel")
        .or(config.get("SystemLogLevel"))
        .is_some()
    {
        return Err(invalid(
            "LogLevel is not supported when LogFormat is set to 'Text'. Remove LogLevel from your \
             request or change the LogFormat to 'JSON' and try again.",
        ));
    }
    Ok(config)
}

fn default_logging(name: &str) -> Value {
    json!({"LogFormat": "Text", "LogGroup": format!("/aws/lambda/{name}")})
}

fn capacity(world: &World, given: &Value) -> ApiResult<Value> {
    const FIELD: &str = "LambdaManagedInstancesCapacityProviderConfig";
    let arn = given[FIELD]["CapacityProviderArn"]
        .as_str()
        .unwrap_or_default();
    if !world.lambda.capacity_providers.contains_key(arn) {
        return Err(invalid(format!(
            "The capacity provider {arn} does not exist."
        )));
    }
    let defaults = json!({"ExecutionEnvironmentMemoryGiBPerVCpu": 2.0});
    Ok(json!({FIELD: with_defaults(defaults, &given[FIELD])}))
}
