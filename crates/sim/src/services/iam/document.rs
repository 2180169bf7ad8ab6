//! Policy documents, as IAM checks and returns them.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::Value;

use crate::error::{ApiError, ApiResult};
use crate::protocol::one_or_many;

#[derive(Clone)]
pub struct Document {
    pub json: Value,
    text: String,
}

impl Document {
    /// What a role may do. It is returned as it was written.
    pub fn permissions(text: &str) -> ApiResult<Self> {
        let json = parse(text)?;
        for statement in one_or_many(&json["Statement"]) {
            if has_either(statement, "Principal") {
                return Err(malformed("Policy document should not specify a principal."));
            }
            if !has_either(statement, "Resource") {
                return Err(malformed("Policy statement must contain resources."));
            }
        }
        let text = text.into();
        Ok(Self { json, text })
    }

    /// Who may assume a role. IAM rewrites it: a list of one loses its brackets, a lone statement
    /// gains them, and an account becomes its root's ARN.
    pub fn trust(text: &str, partition: &str) -> ApiResult<Self> {
        let mut json = parse(text)?;
        let mut statements = one_or_many(&json["Statement"]).to_vec();
        for statement in &mut statements {
            if has_either(statement, "Resource") {
                return Err(malformed("Has prohibited field Resource"));
            }
            if !has_either(statement, "Principal") {
                return Err(malformed("Missing required field Principal"));
            }
            if let Some(accounts) = statement.pointer_mut("/Principal/AWS") {
                let spelled = one_or_many(accounts).iter().map(|it| match it.as_str() {
                    Some(id) if id.len() == 12 && id.parse::<u64>().is_ok() => {
                        format!("arn:{partition}:iam::{id}:root").into()
                    }
                    _ => it.clone(),
                });
                *accounts = spelled.collect();
            }
            unwrap_single_items(statement);
        }
        json["Statement"] = statements.into();
        Ok(Self::of(json))
    }

    pub fn of(json: Value) -> Self {
        let text = json.to_string();
        Self { json, text }
    }

    /// As quotas count it, without white space.
    pub fn size(&self) -> usize {
        self.text.chars().filter(|c| !c.is_whitespace()).count()
    }

    pub fn encoded(&self) -> String {
        const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.');
        utf8_percent_encode(&self.text, RESERVED).to_string()
    }
}

fn parse(text: &str) -> ApiResult<Value> {
    let syntax = || malformed("Syntax errors in policy.");
    let json: Value = serde_json::from_str(text).map_err(|_| syntax())?;
    let statements = one_or_many(&json["Statement"]);
    let known_version = matches!(
        json["Version"].as_str(),
        None | Some("2008-10-17" | "2012-10-17")
    );
    let has_effect = |it: &Value| matches!(it["Effect"].as_str(), Some("Allow" | "Deny"));
    let is_flat = |statement: &Value| {
        let lists = ["Action", "NotAction", "Resource", "NotResource"].map(|it| &statement[it]);
        (lists.into_iter().flat_map(one_or_many)).all(Value::is_string)
    };
    let is_sound = |it: &Value| has_effect(it) && is_flat(it);
    if !known_version || statements.is_empty() || !statements.iter().all(is_sound) {
        return Err(syntax());
    }
    if !statements.iter().all(|it| has_either(it, "Action")) {
        return Err(malformed("Policy statement must contain actions."));
    }
    Ok(json)
}

fn has_either(statement: &Value, field: &str) -> bool {
    !(statement[field].is_null() && statement[format!("Not{field}")].is_null())
}

fn unwrap_single_items(value: &mut Value) {
    match value {
        Value::Array(items) if items.len() == 1 => *value = items.remove(0),
        Value::Object(fields) => fields.values_mut().for_each(unwrap_single_items),
        _ => {}
    }
}

fn malformed(message: &str) -> ApiError {
    ApiError::new(400, "MalformedPolicyDocument", message)
}
