//! Whether policies allow an action. A condition that is not understood allows nothing.

use std::cmp::Ordering;
use std::collections::BTreeMap;
use std::net::Ipv4Addr;

use serde_json::Value;

use crate::protocol::{one_or_many, strings};
use crate::wildcard::matches;

/// Who wants to do what, to which resource.
pub struct Question {
    action: String,
    resource: String,
    principals: Vec<String>,
    /// Condition keys, in lower case.
    context: BTreeMap<String, Vec<String>>,
    any_source: bool,
}

impl Question {
    pub fn new(action: &str, resource: &str) -> Self {
        Self {
            action: action.to_lowercase(),
            resource: resource.into(),
            principals: Vec::new(),
            context: BTreeMap::new(),
            any_source: false,
        }
    }

    /// Each name by which a policy may know the asker.
    pub fn by(mut self, principals: &[&str]) -> Self {
        self.principals = principals.iter().map(|&name| name.into()).collect();
        self
    }

    /// Adds a value to a condition key.
    pub fn given(mut self, key: &str, value: &str) -> Self {
        (self.context.entry(key.to_lowercase()).or_default()).push(value.into());
        self
    }

    /// Takes conditions on the source as met, for a service whose source is not known here.
    pub fn with_any_source(mut self) -> Self {
        self.any_source = true;
        self
    }

    pub fn allowed_by<'a>(&self, documents: impl IntoIterator<Item = &'a Value>) -> bool {
        self.verdict(documents) == Some(true)
    }

    /// Whether a statement allows it or denies it; nothing if none speaks of it.
    pub fn verdict<'a>(&self, documents: impl IntoIterator<Item = &'a Value>) -> Option<bool> {
        let mut allowed = false;
        for statement in documents
            .into_iter()
            .flat_map(|it| one_or_many(&it["Statement"]))
        {
            if !self.is_subject_of(statement) {
                continue;
            }
            let met = self.meets(&statement["Condition"]);
            if statement["Effect"] == "Allow" {
                allowed |= met == Some(true);
            } else if met != Some(false) {
                return Some(false);
            }
        }
        allowed.then_some(true)
    }

    fn is_subject_of(&self, statement: &Value) -> bool {
        let covers = |field: &str, test: &dyn Fn(&Value) -> bool| {
            statement.get(field).is_none_or(test)
                && !statement.get(format!("Not{field}")).is_some_and(test)
        };
        let action = |it: &Value| strings(it).any(|it| matches(&it.to_lowercase(), &self.action));
        let resource = |it: &Value| {
            let mut patterns = strings(it).filter_map(|pattern| self.expand(pattern));
            patterns.any(|pattern| matches(&pattern, &self.resource))
        };
        let principal = |it: &Value| {
            let by_kind = it.as_object().into_iter().flat_map(|kinds| kinds.values());
            let mut names = by_kind.flat_map(strings).chain(it.as_str());
            names.any(|name| name == "*" || self.principals.iter().any(|own| own == name))
        };
        covers("Action", &action)
            && covers("Resource", &resource)
            && covers("Principal", &principal)
    }

    /// Nothing, if an operator is not understood.
    fn meets(&self, condition: &Value) -> Option<bool> {
        let mut met = true;
        for (operator, tests) in condition.as_object().into_iter().flatten() {
            for (key, wanted) in tests.as_object()? {
                let key = key.to_lowercase();
                if !(self.any_source && key.starts_with("aws:source")) {
                    met &= self.passes(
                        operator,
                        self.context.get(&key).map_or(&[], Vec::as_slice),
                        wanted,
                    )?;
                }
            }
        }
        Some(met)
    }

    fn passes(&self, operator: &str, actual: &[String], wanted: &Value) -> Option<bool> {
        let text = |it: &Value| it.as_str().map_or_else(|| it.to_string(), str::to_owned);
        let wanted = one_or_many(wanted).iter();
        let wanted = Vec::from_iter(wanted.filter_map(|it| self.expand(&text(it))));
        if operator == "Null" {
            return Some(wanted.contains(&actual.is_empty().to_string()));
        }
        let (quantifier, operator) = operator.split_once(':').unwrap_or(("", operator));
        let plain = operator.trim_end_matches("IfExists");
        let compare: fn(&str, &str) -> bool = match plain.replace("Not", "").as_str() {
            "StringEquals" => |a, b| a == b,
            "StringEqualsIgnoreCase" | "Bool" => str::eq_ignore_ascii_case,
            "StringLike" | "ArnLike" | "ArnEquals" => matches,
            "IpAddress" => |range, address| is_in_range(range, address) == Some(true),
            "NumericEquals" => |bound, it| order(it, bound).is_some_and(Ordering::is_eq),
            "NumericLessThan" => |bound, it| order(it, bound).is_some_and(Ordering::is_lt),
            "NumericLessThanEquals" => |bound, it| order(it, bound).is_some_and(Ordering::is_le),
            "NumericGreaterThan" => |bound, it| order(it, bound).is_some_and(Ordering::is_gt),
            "NumericGreaterThanEquals" => |bound, it| order(it, bound).is_some_and(Ordering::is_ge),
            _ => return None,
        };
        let negated = plain.contains("Not");
        let passes = |one: &String| wanted.iter().any(|pattern| compare(pattern, one)) != negated;
        match (quantifier, negated) {
            ("ForAllValues", _) | ("", true) => Some(actual.iter().all(passes)),
            ("ForAnyValue" | "", _) => {
                Some(actual.iter().any(passes) || (actual.is_empty() && plain != operator))
            }
            _ => None,
        }
    }

    /// Fills in `${key}`. Text that names a key the request lacks matches nothing.
    fn expand(&self, text: &str) -> Option<String> {
        let mut parts = text.split("${");
        let mut expanded = parts.next()?.to_owned();
        for part in parts {
            let (key, rest) = part.split_once('}')?;
            expanded.push_str(self.context.get(&key.to_lowercase())?.first()?);
            expanded.push_str(rest);
        }
        Some(expanded)
    }
}

fn order(number: &str, other: &str) -> Option<Ordering> {
    number
        .parse::<f64>()
        .ok()?
        .partial_cmp(&other.parse().ok()?)
}

/// Every address that is asked about is IPv4.
fn is_in_range(range: &str, address: &str) -> Option<bool> {
    let (network, width) = range.split_once('/').unwrap_or((range, "32"));
    let bits = |text: &str| text.parse().ok().map(Ipv4Addr::to_bits);
    Some((bits(network)? ^ bits(address)?).leading_zeros() >= width.parse().ok()?)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn conditions() {
        let question =
            Question::new("lambda:DeleteFunction", "f").given("aws:ResourceTag/Mark", "f");
        for (condition, expected) in [
            (json!({"StringEquals": {"aws:ResourceTag/mark": "f"}}), true),
            (
                json!({"StringEquals": {"aws:ResourceTag/mark": "g"}}),
                false,
            ),
            (json!({"StringLike": {"aws:ResourceTag/other": "*"}}), false),
            (
                json!({"StringLikeIfExists": {"aws:ResourceTag/other": "x"}}),
                true,
            ),
            (
                json!({"StringNotEquals": {"aws:ResourceTag/mark": ["f", "g"]}}),
                false,
            ),
            (
                json!({"StringEquals": {"aws:ResourceTag/mark": "${aws:ResourceTag/mark}"}}),
                true,
            ),
            (json!({"Null": {"aws:ResourceTag/mark": false}}), true),
            (json!({"Null": {"aws:ResourceTag/other": "false"}}), false),
            (
                json!({"IpAddress": {"aws:SourceIp": "192.0.2.0/24"}}),
                false,
            ),
        ] {
            let policy = json!({"Statement": {"Effect": "Allow", "Action": "lambda:Delete*", "Resource": "*", "Condition": condition}});
            assert_eq!(question.allowed_by([&policy]), expected, "{condition}");
        }
    }

    #[test]
    fn a_denial_outweighs_any_grant() {
        let policy = json!({"Statement": [
            {"Effect": "Allow", "Action": "*", "Resource": "*"},
            {"Effect": "Deny", "NotAction": "logs:*", "Resource": "*"},
        ]});
        assert!(Question::new("logs:PutLogEvents", "g").allowed_by([&policy]));
        assert!(!Question::new("lambda:DeleteFunction", "f").allowed_by([&policy]));
    }
}
