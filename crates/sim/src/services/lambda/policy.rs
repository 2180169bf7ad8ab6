//! The resource policy of a function, version, alias or layer.

use serde_json::{Value, json};

use super::errors::{conflict, not_found};
use super::function::Function;
use crate::error::{ApiError, ApiResult};

const MAX_SIZE: usize = 20_480;

#[derive(Clone, Default)]
pub struct Policy {
    pub statements: Vec<Value>,
}

impl Policy {
    pub fn document(&self) -> Value {
        json!({"Version": "2012-10-17", "Id": "default", "Statement": self.statements})
    }

    pub fn has(&self, id: &str) -> bool {
        self.statements
            .iter()
            .any(|statement| statement["Sid"] == id)
    }

    pub fn with(&self, statement: &Value) -> ApiResult<Self> {
        if let Some(id) = statement["Sid"].as_str().filter(|id| self.has(id)) {
            return Err(conflict(format!(
                "The statement id ({id}) provided already exists. Please provide a new statement id, \
                 or remove the existing statement."
            )));
        }
        let mut policy = self.clone();
        policy.statements.push(statement.clone());
        match policy.document().to_string().len() {
            ..=MAX_SIZE => Ok(policy),
            size => Err(ApiError::new(
                400,
                "PolicyLengthExceededException",
                format!("The final policy size ({size}) is bigger than the limit ({MAX_SIZE})."),
            )),
        }
    }

    pub fn check_has(&self, id: &str) -> ApiResult<()> {
        if self.statements.is_empty() {
            return Err(not_found(
                "No policy is associated with the given resource.",
            ));
        }
        match self.has(id) {
            true => Ok(()),
            false => Err(not_found(format!(
                "Statement {id} is not found in resource policy."
            ))),
        }
    }

    pub fn remove(&mut self, id: &str) {
        self.statements.retain(|statement| statement["Sid"] != id);
    }
}

impl Function {
    pub fn policy(&self, qualifier: &str) -> Policy {
        self.policies.get(qualifier).cloned().unwrap_or_default()
    }

    /// The policy goes with its last statement.
    pub fn remove_statement(&mut self, qualifier: &str, id: &str) {
        self.policies
            .entry(qualifier.into())
            .and_modify(|policy| policy.remove(id));
        self.policies
            .retain(|_, policy| !policy.statements.is_empty());
    }
}

/// The `Principal` element for an account, an ARN, a service or `*`.
pub fn principal(text: &str, partition: &str) -> Option<Value> {
    match text {
        "*" => Some("*".into()),
        _ if text.len() == 12 && text.bytes().all(|byte| byte.is_ascii_digit()) => {
            Some(json!({"AWS": format!("arn:{partition}:iam::{text}:root")}))
        }
        _ if text.starts_with("arn:") => Some(json!({"AWS": text})),
        _ if text.contains(".amazon") => Some(json!({"Service": text})),
        _ => None,
    }
}
