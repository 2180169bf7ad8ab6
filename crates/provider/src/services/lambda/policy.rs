//! Resource policies: who may call a function or use a layer.

use std::sync::Arc;

use aws_sdk_lambda::operation::add_permission::builders::AddPermissionFluentBuilder;
use engine::arn::Arn;
use serde_json::Value as Json;
use tokio::time::Instant;

use super::reference::FunctionRef;
use crate::services::prelude::*;

#[derive(Clone, Debug)]
pub struct Statement(Json);

/// The policy of a function, or of one of its versions or aliases.
#[derive(Clone, Copy)]
pub struct FunctionPolicy<'a> {
    pub function: &'a str,
    pub qualifier: Option<&'a str>,
}

impl Statement {
    pub fn parse(statement: Option<&str>) -> Result<Self> {
        json(statement).map(Self)
    }

    pub fn all_in(policy: Option<&str>) -> Result<Vec<Self>> {
        let policy = json(policy)?;
        let statements = one_or_many(&policy["Statement"]).iter();
        Ok(statements.cloned().map(Self).collect())
    }

    pub fn to_json(&self) -> String {
        self.0.to_string()
    }

    pub fn id(&self) -> &str {
        self.0["Sid"].as_str().unwrap_or_default()
    }

    pub fn action(&self) -> String {
        text(&self.0["Action"]).unwrap_or_default()
    }

    pub fn principal(&self) -> String {
        let principal = &self.0["Principal"];
        let forms = [&principal["AWS"], &principal["Service"], principal];
        forms.into_iter().find_map(text).unwrap_or_default()
    }

    /// Whether it lets anyone in.
    pub fn is_public(&self) -> bool {
        let conditions = self.0["Condition"].to_string().to_lowercase();
        self.principal() == "*" && !conditions.contains("\"aws:")
    }

    /// The value that a condition asks of `key`, whose case does not matter to AWS.
    pub fn condition(&self, operator: &str, key: &str) -> Option<String> {
        let mut keys = self.0["Condition"][operator].as_object()?.iter();
        text(keys.find(|(name, _)| name.eq_ignore_ascii_case(key))?.1)
    }
}

impl FunctionPolicy<'_> {
    /// Callers that ask at the same time share the call.
    pub async fn statements(&self, cx: &Context) -> Result<Arc<Vec<Statement>>> {
        let function = FunctionRef::parse(self.function);
        let account = function.account.or(cx.session.account.as_deref());
        let qualifier = self.qualifier.or(function.qualifier);
        let region = function.region.unwrap_or(cx.region());
        let key = format!(
            "policy of {} {qualifier:?} in {account:?} {region}",
            function.name
        );
        let read = async {
            let request = cx.lambda().get_policy().function_name(self.function);
            let request = request.set_qualifier(self.qualifier.map(str::to_owned));
            // AWS has no empty policy: it goes with its last statement.
            let reply = cx.call(|| request.clone().send()).await.found()?;
            reply.map_or(Ok(Vec::new()), |reply| Statement::all_in(reply.policy()))
        };
        cx.shared(&key, Instant::now(), read).await
    }

    pub async fn statement(&self, id: &str, cx: &Context) -> Result<Option<Statement>> {
        let statements = self.statements(cx).await?;
        Ok(statements.iter().find(|each| each.id() == id).cloned())
    }

    pub async fn remove(&self, id: &str, cx: &Context) -> Result {
        let request = cx.lambda().remove_permission().function_name(self.function);
        let request = request
            .statement_id(id)
            .set_qualifier(self.qualifier.map(str::to_owned));
        let _writing = FunctionRef::parse(self.function).lock(cx).await?;
        cx.call(|| request.clone().send()).await.map(drop)
    }
}

pub async fn add_unless_there(request: &AddPermissionFluentBuilder, cx: &Context) -> Result {
    match cx.call(|| request.clone().send()).await {
        Err(error) if !is_id_taken(&error) => Err(error),
        _ => Ok(()),
    }
}

/// Whether AWS refused a statement because another has its id.
pub fn is_id_taken(error: &Error) -> bool {
    error.says("ResourceConflictException", "already exists")
}

/// For `spelling`: AWS stores an account id as the ARN of that account's root.
pub fn principal_spelling(principal: &str) -> String {
    let root = Arn::parse(principal).filter(|arn| arn.service == "iam" && arn.resource == "root");
    root.map_or(principal, |arn| arn.account).to_owned()
}

fn json(text: Option<&str>) -> Result<Json> {
    let parsed = text.and_then(|text| serde_json::from_str(text).ok());
    parsed.ok_or_else(|| Error::incomplete("a policy in JSON"))
}

fn one_or_many(value: &Json) -> &[Json] {
    value
        .as_array()
        .map_or(std::slice::from_ref(value), Vec::as_slice)
}

/// A list, which only a policy written whole can hold, is joined so that it equals no single value.
fn text(value: &Json) -> Option<String> {
    let parts = one_or_many(value).iter().map(|part| match part {
        Json::String(text) => Some(text.clone()),
        Json::Bool(flag) => Some(flag.to_string()),
        _ => None,
    });
    Some(parts.collect::<Option<Vec<_>>>()?.join(","))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_policy_written_whole_reads_like_one_built_by_statement() {
        let policy = r#"{"Statement": {"Sid": "a", "Action": ["x", "y"], "Principal": {"AWS": ["*"]},
            "Condition": {"Bool": {"LAMBDA:Key": true}}}}"#;
        let [statement] = &Statement::all_in(Some(policy)).unwrap()[..] else {
            panic!("expected one statement");
        };
        assert_eq!(statement.id(), "a");
        assert_eq!(statement.action(), "x,y");
        assert_eq!(statement.principal(), "*");
        assert_eq!(statement.condition("Bool", "lambda:key").unwrap(), "true");
        assert_eq!(statement.condition("ArnLike", "lambda:key"), None);
    }
}
