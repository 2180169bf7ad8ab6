//! The ways to name a function, a version and an alias.

use std::fmt;

use super::errors::{constraint, invalid, no_function, not_found, pattern};
use super::function::Function;
use crate::api::Caller;
use crate::error::{ApiError, ApiResult};
use crate::protocol::Input;
use crate::services::World;

const MAX_NAME: usize = 64;

/// A function, and perhaps one of its versions or aliases. Displays as its ARN.
#[derive(Clone, Debug)]
pub struct Target {
    /// Without the qualifier.
    pub arn: String,
    pub qualifier: Option<String>,
}

/// In the order in which Lambda lists versions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum VersionId {
    Latest,
    Number(u64),
    LatestPublished,
}

impl Target {
    pub fn of(input: &Input) -> ApiResult<Self> {
        Self::parse(
            &input.caller,
            input.text("FunctionName"),
            input.optional("Qualifier"),
        )
    }

    /// For the calls that concern a whole function.
    pub fn unqualified(input: &Input) -> ApiResult<Self> {
        let target = Self::of(input)?;
        match target.qualifier.as_deref() {
            None | Some("$LATEST") => Ok(Self {
                qualifier: None,
                ..target
            }),
            Some(_) => Err(invalid(
                "This operation is permitted on Lambda functions only. Aliases and versions do not \
                 support this operation. Please specify either a function name or an unqualified function ARN.",
            )),
        }
    }

    pub fn parse(caller: &Caller, text: &str, qualifier: Option<&str>) -> ApiResult<Self> {
        let parts: Vec<&str> = text.split(':').collect();
        let (region, account, rest) = match &parts[..] {
            ["arn", _, "lambda", region, account, "function", rest @ ..] => {
                (*region, *account, rest)
            }
            [account, "function", rest @ ..] if !rest.is_empty() => {
                (&*caller.region, *account, rest)
            }
            rest => (&*caller.region, &*caller.account, rest),
        };
        let (name, suffix) = match rest {
            [name] => (*name, None),
            [name, suffix] => (*name, Some(*suffix)),
            _ => {
                return Err(pattern(
                    text,
                    "functionName",
                    "(function:)?([a-zA-Z0-9-_]+)",
                ));
            }
        };
        if name.rsplit('.').next().unwrap_or_default().len() > MAX_NAME {
            let rule = format!("have length less than or equal to {MAX_NAME}");
            return Err(constraint(name, "functionName", &rule));
        }
        if region != caller.region {
            return Err(not_found(format!(
                "Functions from '{region}' are not reachable in this region ('{}')",
                caller.region
            )));
        }
        if account != caller.account {
            let message = format!(
                "Account {} is not authorized to access {text}",
                caller.account
            );
            return Err(ApiError::new(403, "AccessDeniedException", message));
        }
        if suffix.zip(qualifier).is_some_and(|(a, b)| a != b) {
            return Err(invalid(
                "The derived qualifier from the function name does not match the specified qualifier.",
            ));
        }
        Ok(Self {
            arn: super::arn(caller, "function", name),
            qualifier: suffix.or(qualifier).map(Into::into),
        })
    }

    /// A whole ARN, in any account and region.
    pub fn from_arn(arn: &str) -> Option<Self> {
        Self::parse(&Caller::owning(arn)?, arn, None).ok()
    }

    /// The qualifier, or `$LATEST`.
    pub fn key(&self) -> &str {
        self.qualifier.as_deref().unwrap_or("$LATEST")
    }

    /// The function, provided that it has this version or alias.
    pub fn find<'a>(&self, world: &'a World) -> ApiResult<&'a Function> {
        (world.lambda.functions.get(&self.arn))
            .filter(|function| function.resolve(self.key()).is_some())
            .ok_or_else(|| no_function(&self.to_string()))
    }

    pub fn find_mut<'a>(&self, world: &'a mut World) -> ApiResult<&'a mut Function> {
        (world.lambda.functions.get_mut(&self.arn))
            .filter(|function| function.resolve(self.key()).is_some())
            .ok_or_else(|| no_function(&self.to_string()))
    }

    /// The function, and the version that this names or that its alias points at.
    pub fn version<'a>(&self, world: &'a World) -> ApiResult<(&'a Function, VersionId)> {
        let function = self.find(world)?;
        Ok((
            function,
            function.resolve(self.key()).unwrap_or(VersionId::Latest),
        ))
    }
}

impl VersionId {
    pub fn parse(text: &str) -> Option<Self> {
        match text {
            "$LATEST" => Some(Self::Latest),
            "$LATEST.PUBLISHED" => Some(Self::LatestPublished),
            _ => (text.parse().ok().map(Self::Number)).filter(|id| id.to_string() == text),
        }
    }

    /// Text that sorts as the versions do.
    pub fn sort_key(self) -> String {
        match self {
            Self::Latest => "0".into(),
            Self::Number(number) => format!("1{number:020}"),
            Self::LatestPublished => "2".into(),
        }
    }
}

/// Whether `text` can name an alias.
pub fn is_alias_name(text: &str) -> bool {
    text.chars()
        .all(|c| c.is_ascii_alphanumeric() || c == '-' || c == '_')
        && !text.chars().all(|c| c.is_ascii_digit())
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.qualifier {
            Some(qualifier) => write!(f, "{}:{qualifier}", self.arn),
            None => f.write_str(&self.arn),
        }
    }
}

impl fmt::Display for VersionId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Latest => f.write_str("$LATEST"),
            Self::Number(number) => number.fmt(f),
            Self::LatestPublished => f.write_str("$LATEST.PUBLISHED"),
        }
    }
}
