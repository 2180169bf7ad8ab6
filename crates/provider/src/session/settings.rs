//! Settings that come from the provider block or else from the environment.

use engine::arn::Arn;
use engine::context::{BlockedDeletes, EdgeCodeCheck, Settings, SweepScope};
use engine::prelude::*;
use engine::tags::Tagging;

use super::block::{IgnoreTags, ProviderBlock};

pub(super) fn of(block: &ProviderBlock) -> Result<Settings> {
    let blocked = |text: &str| match text {
        "defer" => Some(BlockedDeletes::Defer),
        "fail" => Some(BlockedDeletes::Fail),
        _ => None,
    };
    let flag = |text: &str| match text.to_lowercase().as_str() {
        "true" | "1" => Some(true),
        "false" | "0" => Some(false),
        _ => None,
    };
    let check = |text: &str| match text {
        "functions" => Some(EdgeCodeCheck::Functions),
        "all" => Some(EdgeCodeCheck::All),
        "off" => Some(EdgeCodeCheck::Off),
        _ => None,
    };
    let arn = |text: &str| Arn::parse(text).map(|_| text.to_owned());
    let blocked_deletes = block.blocked_deletes.as_deref().and_then(blocked);
    let blocked_deletes = or_variable(
        blocked_deletes,
        "AWSEDGE_BLOCKED_DELETES",
        "defer or fail",
        blocked,
    )?;
    let sweep_on_apply = or_variable(
        block.sweep_on_apply,
        "AWSEDGE_SWEEP_ON_APPLY",
        "true or false",
        flag,
    )?;
    let cleanup_role_arn = block.cleanup_role_arn.clone();
    Ok(Settings {
        blocked_deletes: blocked_deletes.unwrap_or(BlockedDeletes::Defer),
        sweep: match sweep_on_apply {
            Some(false) => SweepScope::Run,
            None => SweepScope::Stack,
            Some(true) => SweepScope::Account,
        },
        cleanup_role_arn: or_variable(
            cleanup_role_arn,
            "AWSEDGE_CLEANUP_ROLE_ARN",
            "a role's ARN",
            arn,
        )?,
        edge_code_check: or_variable(
            block.edge_code_check.as_deref().and_then(check),
            "AWSEDGE_EDGE_CODE_CHECK",
            "functions, all or off",
            check,
        )?
        .unwrap_or(EdgeCodeCheck::Functions),
        is_by_hand: false,
        max_retries: or_variable(
            block
                .max_retries
                .map(|retries| retries.max(0).unsigned_abs()),
            "AWS_MAX_ATTEMPTS",
            "a whole number",
            |text| text.parse().ok(),
        )?
        .unwrap_or(25),
    })
}

/// The first of these environment variables that is not blank.
pub fn variable(names: &[&str]) -> Option<String> {
    let mut values = names.iter().filter_map(|name| std::env::var(name).ok());
    values.find_map(|value| Some(value.trim().to_owned()).filter(|value| !value.is_empty()))
}

pub fn tagging(view: &View<'_, ProviderBlock>) -> Tagging {
    let block = view.partial();
    let from_variables = std::env::vars_os().filter_map(|(name, value)| {
        let key = name.to_str()?.strip_prefix("TF_AWS_DEFAULT_TAGS_")?;
        Some((key.to_owned(), value.into_string().ok()?))
    });
    let from_block = block.default_tags.into_iter().flat_map(|each| each.tags);
    let ignored = |name, in_block: fn(&IgnoreTags) -> &BTreeSet<String>| {
        let listed = variable(&[name]).unwrap_or_default();
        let given = block
            .ignore_tags
            .iter()
            .flat_map(in_block)
            .map(String::as_str);
        let all = given.chain(listed.split(',').map(str::trim));
        all.filter(|key| !key.is_empty())
            .map(str::to_owned)
            .collect()
    };
    Tagging {
        defaults: from_variables.chain(from_block).collect(),
        are_defaults_unknown: view.get(ProviderBlock::DEFAULT_TAGS).known().is_none(),
        ignored_keys: ignored("TF_AWS_IGNORE_TAGS_KEYS", |each| &each.keys),
        ignored_prefixes: ignored("TF_AWS_IGNORE_TAGS_KEY_PREFIXES", |each| &each.key_prefixes),
    }
}

pub fn warn_of_unhonoured(block: &ProviderBlock, report: &Report) {
    let warn = |name: &str, detail: &str| {
        report.add(Diagnostic::warning(
            format!("awsedge does not honour {name}"),
            detail,
        ))
    };
    let compliance = block.tag_policy_compliance.clone();
    let compliance = compliance.or_else(|| variable(&["TF_AWS_TAG_POLICY_COMPLIANCE"]));
    if compliance.is_some_and(|level| level != "disabled") {
        warn(
            "tag_policy_compliance",
            "Plans of its resources are not checked against the organization's tag policies. \
             AWS still applies those that it enforces itself.",
        );
    }
    if block.token_bucket_rate_limiter_capacity.is_some() {
        warn(
            "token_bucket_rate_limiter_capacity",
            "Its retries have no shared quota. Use max_retries to limit them.",
        );
    }
}

fn or_variable<T>(
    set: Option<T>,
    name: &str,
    expected: &str,
    parse: impl Fn(&str) -> Option<T>,
) -> Result<Option<T>> {
    let Some(text) = variable(&[name]).filter(|_| set.is_none()) else {
        return Ok(set);
    };
    let invalid = || {
        Error::new(
            format!("Invalid {name}"),
            format!("It is {text:?}. Set it to {expected}, or unset it."),
        )
    };
    parse(&text).map(Some).ok_or_else(invalid)
}
