//! The ways to name a function: by name, by partial ARN or by ARN, each with or without a qualifier.

use engine::arn::Arn;
use engine::lifecycle::{Address, Place};
use tokio::sync::OwnedMutexGuard;

use crate::services::prelude::*;

pub const LATEST: &str = "$LATEST";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FunctionRef<'a> {
    pub region: Option<&'a str>,
    pub account: Option<&'a str>,
    pub name: &'a str,
    pub qualifier: Option<&'a str>,
    /// As it was written, without the qualifier.
    pub unqualified: &'a str,
}

impl<'a> FunctionRef<'a> {
    /// Whatever has no known form counts as a name, for AWS to refuse.
    pub fn parse(text: &'a str) -> Self {
        let (place, rest) = match text.split_once("function:") {
            Some((place, rest)) if place.ends_with(':') => (place.trim_end_matches(':'), rest),
            _ => ("", text),
        };
        let (name, qualifier) = rest
            .split_once(':')
            .map_or((rest, None), |(name, last)| (name, Some(last)));
        let mut place = place.rsplit(':');
        Self {
            account: place.next().filter(|account| !account.is_empty()),
            region: place.next(),
            name,
            qualifier,
            unqualified: &text[..text.len() - rest.len() + name.len()],
        }
    }

    /// The same, however the function is named.
    pub fn label(&self) -> String {
        format!("function {}", self.name)
    }

    pub async fn note_new(&self, cx: &Context) {
        cx.remember(&self.birth(cx), ()).await;
    }

    /// Whether this process created it.
    pub async fn is_new(&self, cx: &Context) -> bool {
        cx.recall::<()>(&self.birth(cx)).await.is_some()
    }

    fn birth(&self, cx: &Context) -> String {
        format!("new {} in {}", self.label(), cx.region())
    }

    /// Serialises the writes to this function.
    pub async fn lock(&self, cx: &Context) -> Result<OwnedMutexGuard<()>> {
        cx.lock_regional(&self.label()).await
    }
}

/// For `spelling`: a function is the same by any of its names. A qualifier stays.
pub fn spelling(text: &str) -> String {
    let function = FunctionRef::parse(text);
    format!("{}{}", function.name, &text[function.unqualified.len()..])
}

/// For the `Spec` of a type that belongs to a function.
pub const ADDRESS: Address = Address {
    argument: "function_name",
    place: |text| {
        let FunctionRef {
            account, region, ..
        } = FunctionRef::parse(text);
        Place { account, region }
    },
};

/// For `check = parses(reference::check)`.
pub fn check(text: &str) -> Result<(), String> {
    let FunctionRef {
        name, qualifier, ..
    } = FunctionRef::parse(text);
    let is_word = |word: &str, marks: &str| {
        !word.is_empty()
            && word
                .chars()
                .all(|c| c.is_ascii_alphanumeric() || marks.contains(c))
    };
    if is_word(name, "-_.") && qualifier.is_none_or(|word| is_word(word, "-_.$")) {
        return Ok(());
    }
    Err(
        "must be a function's name (letters, digits, - and _), its partial ARN or its ARN"
            .to_owned(),
    )
}

/// For `check = parses(reference::check_qualifier)`. An empty one is none.
pub fn check_qualifier(text: &str) -> Result<(), String> {
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || "-_.$".contains(c);
    match text.len() <= 128 && text.chars().all(is_allowed) {
        true => Ok(()),
        false => Err("must be a version or an alias's name, without the function's".to_owned()),
    }
}

/// As [`split_qualifier`], for a type whose `$LATEST` is the function itself.
pub fn split_unless_latest(function_name: &mut String, qualifier: &mut Option<String>) {
    qualifier.take_if(|given| given.is_empty());
    split_qualifier(function_name, qualifier);
    qualifier.take_if(|given| given == LATEST);
}

/// Moves a qualifier from the end of a function's name to its own argument, unless that holds another.
pub fn split_qualifier(function_name: &mut String, qualifier: &mut Option<String>) {
    let function = FunctionRef::parse(function_name);
    if let Some(suffix) = function.qualifier
        && qualifier.as_deref().is_none_or(|given| given == suffix)
    {
        *qualifier = Some(suffix.to_owned());
        function_name.truncate(function.unqualified.len());
    }
}

/// The address at which API Gateway invokes a function, a version or an alias.
pub fn invoke_arn(arn: &str) -> String {
    gateway_arn(arn, "2015-03-31", "invocations")
}

pub fn streaming_invoke_arn(arn: &str) -> String {
    gateway_arn(arn, "2021-11-15", "response-streaming-invocations")
}

fn gateway_arn(target: &str, api: &str, action: &str) -> String {
    let gateway = |Arn {
                       partition, region, ..
                   }| {
        format!("arn:{partition}:apigateway:{region}:lambda:path/{api}/functions/{target}/{action}")
    };
    Arn::parse(target).map(gateway).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_form_names_the_same_function() {
        for (form, account, region) in [
            ("function", None, None),
            ("123456789012:function:function", Some("123456789012"), None),
            (
                "arn:aws:lambda:eu-west-1:123456789012:function:function",
                Some("123456789012"),
                Some("eu-west-1"),
            ),
        ] {
            let qualified = format!("{form}:live");
            let expected = FunctionRef {
                region,
                account,
                name: "function",
                qualifier: None,
                unqualified: form,
            };
            assert_eq!(FunctionRef::parse(form), expected);
            assert_eq!(
                FunctionRef::parse(&qualified),
                FunctionRef {
                    qualifier: Some("live"),
                    ..expected
                }
            );
            assert_eq!(spelling(&qualified), "function:live");
            assert_eq!(check(&qualified), Ok(()));
        }
        assert_eq!(FunctionRef::parse("my-function:1").name, "my-function");
        assert!(check("a:b:c").is_err() && check("").is_err());
    }
}
