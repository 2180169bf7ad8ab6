//! What a change to a function entails, and the mistakes that a plan can catch.

use super::blocks::{DeadLetterConfig, Environment, VpcConfig};
use super::deferral::REPLACED;
use super::schema::{CODE, SETTINGS, touches};
use super::{DEPLOYED, Function, UNPUBLISHED, handler, retention, unserved};
use crate::services::lambda::package;
use crate::services::prelude::*;

type FunctionPlan<'d, 'a> = Plan<'d, 'a, Function>;

const ENVIRONMENT_BYTES: usize = 4096;

const RESERVED_VARIABLES: &[&str] = &[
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
    "_HANDLER",
    "_X_AMZN_TRACE_ID",
];

pub fn check(config: &View<Function>, report: &Report) {
    let name = config.get(Function::FUNCTION_NAME);
    if name.is_unset() && config.get(Function::FUNCTION_NAME_PREFIX).is_unset() {
        report.add(name.error(
            "Missing argument",
            "Set function_name, or function_name_prefix for a unique name.",
        ));
    }
    let architectures = config.get(Function::ARCHITECTURES);
    if architectures.partial().len() > 1 {
        report.add(architectures.error(
            "Too many architectures",
            "A function has one. Keep x86_64 or arm64.",
        ));
    }
    let keep = config.get(Function::KEEP_VERSIONS);
    if keep.is_set() && config.get(Function::DURABLE_CONFIG).is_set() {
        report.add(keep.error(
            "A durable function must keep its versions",
            "An execution stays on the version that it began on, for up to a year. Remove keep_versions.",
        ));
    }
    let replace_groups = config.get(Function::REPLACE_SECURITY_GROUPS_ON_DESTROY);
    if replace_groups.is_set()
        && config
            .get(Function::REPLACEMENT_SECURITY_GROUP_IDS)
            .is_unset()
    {
        report.add(replace_groups.warning(
            "replace_security_groups_on_destroy has no groups to use",
            "This provider does not look up the VPC's default group, so the function keeps its own until it is \
             deleted. Set replacement_security_group_ids.",
        ));
    }
}

pub async fn adjust(plan: &mut FunctionPlan<'_, '_>, cx: &Context) -> Result {
    if plan.changed(Function::ENVIRONMENT) {
        check_environment(&plan.planned(), cx);
    }
    if plan.changed(Function::VPC_CONFIG) || plan.prior().is_none() {
        drop_empty_vpc(plan);
    }
    if plan.changed(Function::DEAD_LETTER_CONFIG) || plan.prior().is_none() {
        check_dead_letters(&plan.config(), cx);
    }
    let Some(prior) = plan.prior() else {
        cx.set_note(REPLACED, Some(()));
        return check_code(&plan.planned(), cx).await;
    };
    plan_replacement(plan, &prior);

    let mut changes = plan.changes();
    let deploys = touches(&changes, CODE);
    if deploys {
        check_code(&plan.planned(), cx).await?;
    } else if !plan.is_replacement() {
        warn_of_undeployed_code(&plan.config(), &prior, cx).await;
        if touches(&changes, &[Function::HANDLER.name, Function::RUNTIME.name])
            && prior.local_sha256().await.ok().flatten().as_ref() == Some(&prior.code_sha256)
        {
            handler::warn_if_missing(&plan.planned(), cx).await;
        }
    }
    let owed = unserved::owed(&plan.config(), &prior, cx);
    if !owed.is_empty() {
        plan.unknown(Function::LAST_MODIFIED);
        changes.extend(owed);
    }
    // A resumed update sends the code again if AWS has meanwhile failed it.
    if touches(&changes, CODE) || plan.is_resuming() {
        plan.unknown(Function::CODE_SHA256);
        plan.unknown(Function::SOURCE_CODE_SIZE);
        plan.unknown(Function::SIGNING_JOB_ARN);
        plan.unknown(Function::SIGNING_PROFILE_VERSION_ARN);
    }
    if plan.known(Function::PUBLISH) != Some(false) && is_new_version(&changes, cx) {
        plan.unknown(Function::VERSION);
        plan.unknown(Function::QUALIFIED_ARN);
        plan.unknown(Function::QUALIFIED_INVOKE_ARN);
    }
    retention::plan(plan, &prior, cx).await;
    Ok(())
}

/// Whether these changes call for a version, if the function publishes at all.
fn is_new_version(changes: &[&str], cx: &Context) -> bool {
    let switches = [Function::PUBLISH.name, Function::PUBLISH_TO.name];
    cx.note(UNPUBLISHED).is_some()
        || [CODE, SETTINGS, &switches]
            .iter()
            .any(|group| touches(changes, group))
}

fn plan_replacement(plan: &mut FunctionPlan, prior: &Function) {
    // An imported function may have the prefix already.
    let prefix = plan.known(Function::FUNCTION_NAME_PREFIX);
    let keeps_name = prefix.is_some_and(|prefix| match (&prefix, &prior.function_name_prefix) {
        (None, _) => true,
        (Some(prefix), None) => prior.name().starts_with(prefix),
        (Some(prefix), Some(earlier)) => prefix == earlier,
    });
    if !keeps_name {
        plan.replace(Function::FUNCTION_NAME_PREFIX);
    }
    let durable = plan.planned().get(Function::DURABLE_CONFIG);
    let stays = if prior.durable_config.is_some() {
        durable.is_set()
    } else {
        durable.is_unset()
    };
    if !stays {
        plan.replace(Function::DURABLE_CONFIG);
    }
}

/// State holds no block for a function that is in no VPC. A plan cannot take back one that it has promised.
fn drop_empty_vpc(plan: &mut FunctionPlan) {
    let Some(vpc) = plan.config().get(Function::VPC_CONFIG).block() else {
        return;
    };
    let lists = [VpcConfig::SUBNET_IDS, VpcConfig::SECURITY_GROUP_IDS].map(|each| vpc.get(each));
    if lists.iter().all(View::is_unset) {
        plan.set(Function::VPC_CONFIG, None);
    } else if !lists.iter().any(View::is_set) {
        plan.withhold(Function::VPC_CONFIG);
    }
}

fn check_dead_letters(config: &View<Function>, cx: &Context) {
    let block = config.get(Function::DEAD_LETTER_CONFIG).block();
    let target = block.map(|block| block.get(DeadLetterConfig::TARGET_ARN));
    if let Some(target) = target.filter(View::is_unset) {
        let detail = "Set target_arn to a queue or a topic, or remove the block.";
        cx.report(target.error("dead_letter_config has no target", detail));
    }
}

fn check_environment(planned: &View<Function>, cx: &Context) {
    let Some(environment) = planned.get(Function::ENVIRONMENT).block() else {
        return;
    };
    let place = environment.get(Environment::VARIABLES);
    // An unknown value counts as empty, so the size is a lower bound.
    let variables = place.partial();
    for key in variables
        .keys()
        .filter(|key| RESERVED_VARIABLES.contains(&key.as_str()))
    {
        let detail = format!(
            "Lambda sets {key} itself, and refuses a function that does. Remove or rename it."
        );
        cx.report(place.error("Reserved environment variable", detail));
    }
    let size = serde_json::json!(variables).to_string().len();
    if size > ENVIRONMENT_BYTES {
        let detail = format!(
            "The environment takes {size} bytes as JSON, and Lambda allows {ENVIRONMENT_BYTES}. \
             Move large values into the zip, or into a parameter store."
        );
        cx.report(place.error("The environment is too big", detail));
    }
}

/// For a plan that deploys code. Other plans need none, as after an import.
async fn check_code(planned: &View<'_, Function>, cx: &Context) -> Result {
    let filename = planned.get(Function::FILENAME);
    if [Function::FILENAME, Function::S3_BUCKET, Function::IMAGE_URI]
        .iter()
        .all(|source| planned.get(*source).is_unset())
    {
        return Err(Error::new(
            "No code to deploy",
            "Set one of filename, s3_bucket and image_uri.",
        ));
    }
    if planned
        .get(Function::PACKAGE_TYPE)
        .known()
        .is_some_and(|kind| kind == "Zip")
    {
        let image = planned.get(Function::IMAGE_URI);
        if image.is_set() {
            return Err(image
                .error(
                    "An image needs its package type",
                    "Set package_type = \"Image\".",
                )
                .into());
        }
        for needed in [Function::HANDLER, Function::RUNTIME] {
            if planned.get(needed).is_unset() {
                let detail = format!("A function made from a zip needs {}. Set it.", needed.name);
                return Err(Error::new("Missing argument", detail).at(needed));
            }
        }
    }
    handler::warn_if_missing(planned, cx).await;
    match filename.known().flatten().filter(|name| !name.is_empty()) {
        Some(name) => package::check_if_built(&name)
            .await
            .map_err(|error| error.at(Function::FILENAME)),
        None => Ok(()),
    }
}

/// Teams rely on none of these being deployed, so they only warn.
async fn warn_of_undeployed_code(config: &View<'_, Function>, prior: &Function, cx: &Context) {
    if !config.get(Function::CODE_SHA256).is_unset() {
        return;
    }
    let (name, trigger) = (prior.name(), config.get(Function::SOURCE_CODE_HASH));
    if trigger.is_set() {
        // State from another provider has no note, but a zip's hash is the deployed one.
        let is_hash = prior.filename.is_some()
            && prior.source_code_hash.len() == 44
            && prior.source_code_hash.ends_with('=');
        let deployed = cx
            .note(DEPLOYED)
            .or_else(|| is_hash.then(|| prior.source_code_hash.clone()));
        if deployed.is_some_and(|deployed| deployed != prior.code_sha256)
            && prior.source_code_hash != prior.code_sha256
        {
            cx.report(trigger.warning(
                format!("The code of {name} was changed outside Terraform"),
                "This plan leaves it as it is. To have Terraform put its own code back, set code_sha256 to the \
                 zip's filebase64sha256.",
            ));
        }
    } else if prior.filename.is_none() && prior.s3_object_version.is_none() {
        let place = prior.s3_bucket.as_ref().zip(prior.s3_key.as_ref());
        let is_ours = cx.note(DEPLOYED).as_ref() == Some(&prior.code_sha256);
        let size = is_ours.then_some(prior.source_code_size);
        package::warn_of_newer_object(place, &prior.last_modified, size, cx).await;
    } else if let (Some(filename), Some(deployed)) = (&prior.filename, cx.note(DEPLOYED))
        && package::sha256(filename)
            .await
            .is_ok_and(|local| local != deployed && local != prior.code_sha256)
    {
        cx.report(config.get(Function::FILENAME).warning(
            format!("The zip of {name} has changed, and will not be deployed"),
            format!("To deploy it whenever it changes, set source_code_hash = filebase64sha256({filename:?})."),
        ));
    }
}
