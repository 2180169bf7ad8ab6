//! Our own settings, from the provider block or else from `AWSEDGE_*`.

use super::block::ProviderBlock;
use crate::arn::Arn;
use crate::error::{Error, Result};

pub struct Settings {
    pub blocked_deletes: BlockedDeletes,
    pub sweep_on_apply: bool,
    pub cleanup_role_arn: Option<String>,
    pub max_retries: u32,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum BlockedDeletes {
    Defer,
    Fail,
}

impl Settings {
    pub(super) fn of(block: &ProviderBlock) -> Result<Self> {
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
        Ok(Self {
            blocked_deletes: blocked_deletes.unwrap_or(BlockedDeletes::Defer),
            sweep_on_apply: sweep_on_apply.unwrap_or(true),
            cleanup_role_arn: or_variable(
                cleanup_role_arn,
                "AWSEDGE_CLEANUP_ROLE_ARN",
                "a role's ARN",
                arn,
            )?,
            max_retries: block
                .max_retries
                .map_or(25, |retries| retries.max(0).unsigned_abs()),
        })
    }
}

fn or_variable<T>(
    set: Option<T>,
    name: &str,
    expected: &str,
    parse: impl Fn(&str) -> Option<T>,
) -> Result<Option<T>> {
    let text = std::env::var(name).unwrap_or_default();
    if set.is_some() || text.trim().is_empty() {
        return Ok(set);
    }
    let invalid = || {
        Error::new(
            format!("Invalid {name}"),
            format!("It is {text:?}. Set it to {expected}, or unset it."),
        )
    };
    parse(text.trim()).map(Some).ok_or_else(invalid)
}
