//! The checks on the functions, of either kind, that a distribution's behaviors name.

use std::collections::BTreeSet;

use super::behaviors;
use crate::error::{ApiError, ApiResult};
use crate::protocol::Xml;
use crate::services::cloudfront::function::{CONNECTION_FUNCTION, FUNCTION};
use crate::services::cloudfront::kind::Write;
use crate::services::cloudfront::settings::{
    EDGE_UNRECORDED_RULES, EDGE_VIEWER_LIMITS, RECHECK_ASSOCIATIONS,
};
use crate::services::cloudfront::shape::invalid;
use crate::services::lambda::edge::EdgeVersion;
use crate::services::{World, iam, lambda};

const MAX_FUNCTIONS: usize = 100;

pub fn check(write: &Write) -> ApiResult<()> {
    for behavior in behaviors(write.config) {
        events(behavior)?;
        for association in behavior.items("FunctionAssociations") {
            function(write, association)?;
        }
    }
    let on_connections =
        write.named_at(&CONNECTION_FUNCTION, "ConnectionFunctionAssociation/Id")?;
    if on_connections.is_some_and(|function| function.attached.published.is_none()) {
        return Err(invalid(
            "The connection function must be published before it is associated.",
        ));
    }
    if lambda_arns(write.config).collect::<BTreeSet<_>>().len() > MAX_FUNCTIONS {
        let message = format!("A distribution may use at most {MAX_FUNCTIONS} Lambda functions.");
        return Err(ApiError::new(
            400,
            "TooManyLambdaFunctionAssociations",
            message,
        ));
    }
    let trusted = write
        .old
        .filter(|_| !write.world.settings.flag(&RECHECK_ASSOCIATIONS));
    let unchanged: Vec<_> = trusted
        .into_iter()
        .flat_map(|old| lambda_associations(old.config()))
        .collect();
    for association in lambda_associations(write.config).filter(|one| !unchanged.contains(one)) {
        let refused = |message| ApiError::new(400, "InvalidLambdaFunctionAssociation", message);
        edge_function(write, association).map_err(refused)?;
    }
    Ok(())
}

pub fn lambda_arns(config: &Xml) -> impl Iterator<Item = &str> {
    lambda_associations(config).map(|association| association.text("LambdaFunctionARN"))
}

fn lambda_associations(config: &Xml) -> impl Iterator<Item = &Xml> {
    behaviors(config).flat_map(|behavior| behavior.items("LambdaFunctionAssociations"))
}

fn is_on_viewer_event(association: &Xml) -> bool {
    association.text("EventType").starts_with("viewer-")
}

fn events(behavior: &Xml) -> ApiResult<()> {
    let (functions, lambdas) = (
        behavior.items("FunctionAssociations"),
        behavior.items("LambdaFunctionAssociations"),
    );
    let mut seen = BTreeSet::new();
    let mut events = functions
        .iter()
        .chain(lambdas)
        .map(|one| one.text("EventType"));
    if let Some(event) = events.find(|event| !seen.insert(*event)) {
        return Err(invalid(format!(
            "The event type of a function association must be unique in the cache behavior. Event type {event} cannot be associated with two functions"
        )));
    }
    if !functions.is_empty() && lambdas.iter().any(is_on_viewer_event) {
        return Err(bad_function("A cache behavior cannot have both CloudFront Functions and Lambda@Edge functions on its viewer events.".into()));
    }
    Ok(())
}

fn function(write: &Write, association: &Xml) -> ApiResult<()> {
    if !is_on_viewer_event(association) {
        return Err(bad_function(
            "CloudFront Functions support only the viewer-request and viewer-response events."
                .into(),
        ));
    }
    let arn = association.text("FunctionARN");
    let mut owned = write
        .world
        .cloudfront
        .owned(&FUNCTION, &write.caller.account);
    match owned.any(|function| function.arn == arn && function.attached.published.is_some()) {
        true => Ok(()),
        false => Err(bad_function(format!(
            "The specified function does not exist in the LIVE stage. Publish it first. ARN: {arn}"
        ))),
    }
}

fn bad_function(message: String) -> ApiError {
    ApiError::new(400, "InvalidFunctionAssociation", message)
}

fn edge_function(write: &Write, association: &Xml) -> Result<(), String> {
    let (world, arn) = (&*write.world, association.text("LambdaFunctionARN"));
    let (region, account) = match arn.split(':').collect::<Vec<_>>()[..] {
        ["arn", _, "lambda", region, account, "function", _, version]
            if version.parse::<u64>().is_ok() =>
        {
            (region, account)
        }
        _ => {
            return Err(format!(
                "The function ARN must reference a specific function version. (The ARN must end with the version number.) ARN: {arn}"
            ));
        }
    };
    if region != "us-east-1" {
        return Err(format!(
            "The function must be in region 'us-east-1'. ARN: {arn}"
        ));
    }
    if account != write.caller.account {
        return Err(format!(
            "The function must be owned by the same account as the distribution. ARN: {arn}"
        ));
    }
    if association.flag("IncludeBody") && association.text("EventType").ends_with("-response") {
        return Err(format!(
            "The function can include the body only on request events. ARN: {arn}"
        ));
    }
    let version = lambda::edge::version(world, arn);
    let version = version
        .ok_or_else(|| format!("The specified Lambda function does not exist. ARN: {arn}"))?;
    recorded_rules(world, arn, &version)?;
    limits(world, association, &version)?;
    unrecorded_rules(world, arn, &version)
}

fn recorded_rules(world: &World, arn: &str, version: &EdgeVersion) -> Result<(), String> {
    let configuration = &version.configuration;
    let state = configuration["State"].as_str().unwrap_or_default();
    let role = configuration["Role"].as_str().unwrap_or_default();
    let services = ["edgelambda.amazonaws.com", "lambda.amazonaws.com"];
    Err(if state != "Active" {
        format!(
            "The function must be in an Active state. The current state for function {arn} is {state}"
        )
    } else if !services
        .iter()
        .all(|service| iam::service_can_assume(world, role, service))
    {
        format!(
            "The function execution role must be assumable with edgelambda.amazonaws.com as well as lambda.amazonaws.com principals. Update the IAM role and try again. Role: {role}"
        )
    } else if configuration["Environment"]["Variables"]
        .as_object()
        .is_some_and(|all| !all.is_empty())
    {
        format!("The function cannot have environment variables. Function: {arn}")
    } else if !configuration["Layers"][0].is_null() {
        format!("The function cannot have a layer. Function: {arn}")
    } else if configuration["Architectures"][0] == "arm64" {
        "Lambda@Edge does not support functions with an architecture of arm64".into()
    } else if configuration["PackageType"] == "Image" {
        "Lambda@Edge does not support functions with a repository type of ECR".into()
    } else {
        return Ok(());
    })
}

fn limits(world: &World, association: &Xml, version: &EdgeVersion) -> Result<(), String> {
    const LIMITS: [(&str, &str, u64, u64); 3] = [
        (
            "Timeout",
            "timeout is larger than the maximum allowed",
            30,
            5,
        ),
        (
            "MemorySize",
            "memory size is larger than the maximum allowed size",
            10240,
            128,
        ),
        (
            "CodeSize",
            "code size is larger than the maximum allowed size",
            50 << 20,
            1 << 20,
        ),
    ];
    let is_tight =
        is_on_viewer_event(association) && world.settings.text(&EDGE_VIEWER_LIMITS) == "old";
    for (field, complaint, current, old) in LIMITS {
        let (value, most) = (
            version.configuration[field].as_u64().unwrap_or_default(),
            if is_tight { old } else { current },
        );
        if value > most {
            let arn = association.text("LambdaFunctionARN");
            return Err(format!(
                "The function {complaint} for functions that are triggered by a CloudFront event: {value} Max allowed: {most} Function: {arn}"
            ));
        }
    }
    Ok(())
}

/// AWS documents these, but its wording is not known.
fn unrecorded_rules(world: &World, arn: &str, version: &EdgeVersion) -> Result<(), String> {
    let (configuration, applied) = (
        &version.configuration,
        world.settings.text(&EDGE_UNRECORDED_RULES),
    );
    let runtime = configuration["Runtime"].as_str().unwrap_or_default();
    let rules = [
        (
            "a runtime other than Node.js or Python",
            !runtime.starts_with("nodejs") && !runtime.starts_with("python"),
        ),
        (
            "a VPC configuration",
            !configuration["VpcConfig"]["SubnetIds"][0].is_null(),
        ),
        (
            "a dead-letter queue",
            configuration["DeadLetterConfig"]["TargetArn"]
                .as_str()
                .is_some_and(|target| !target.is_empty()),
        ),
        (
            "provisioned concurrency",
            version.has_provisioned_concurrency,
        ),
        (
            "more than 512 MB of ephemeral storage",
            configuration["EphemeralStorage"]["Size"].as_u64() > Some(512),
        ),
        (
            "a customer managed key on its code",
            version.has_customer_key_on_zip,
        ),
        (
            "runtime updates other than Auto",
            version.runtime_updates != "Auto",
        ),
        (
            "active tracing",
            applied == "all" && configuration["TracingConfig"]["Mode"] == "Active",
        ),
        (
            "reserved concurrency",
            applied == "all" && version.reserved_concurrency.is_some(),
        ),
    ];
    match rules
        .iter()
        .find(|(_, is_broken)| *is_broken && applied != "none")
    {
        Some((what, _)) => Err(format!("The function cannot have {what}. Function: {arn}")),
        None => Ok(()),
    }
}
