//! Resource identities, and whose account an object is in.

use tfplugin::{Attribute, Body, Object, Schema, Value};

use super::Spec;
use super::spec::REGION;
use crate::arn::Arn;
use crate::context::Context;
use crate::error::{Error, Result};

const ACCOUNT: &str = "account_id";
const ARN: &str = "arn";

impl Spec {
    pub(super) fn identity_schema(&self) -> Option<Schema> {
        let part = |name: &&'static str| Attribute::of::<String>(name, "");
        let required = self.identity.iter().map(|name| part(name).required());
        let mut body = Body::new("", required.chain(self.optional_identity.iter().map(part)));
        if !self.identity.contains(&ARN) {
            body.add(part(&ACCOUNT));
            if self.is_regional {
                body.add(part(&REGION));
            }
        }
        (!self.identity.is_empty()).then(|| Schema::plain(body))
    }
}

/// Gives an object its identity, which never changes once it has one, and notes its account.
pub fn identify(object: &mut Object, schema: Option<&Schema>, cx: &Context) {
    if object.value.is_null() {
        return;
    }
    let account = cx.session.account.clone();
    if let Some(account) = &account {
        // A call that failed for having the wrong credentials must not make them the right ones.
        let noted = object.private.notes.entry(ACCOUNT.to_owned());
        noted.or_insert_with(|| account.clone());
    }
    let Some(schema) = schema else { return };
    for attribute in schema.body().attributes() {
        let value = match (attribute.name, object.value.get(attribute.name)) {
            (name, _) if !object.identity.get(name).is_zero() => continue,
            (ACCOUNT, _) => account.clone().map_or(Value::Null, Value::from),
            (REGION, _) => cx.region().into(),
            (_, Value::Int(number)) => number.to_string().into(),
            (_, value) if value.is_zero() => Value::Null,
            (_, value) => value.clone(),
        };
        object.identity.set(attribute.name, value);
    }
}

/// Refuses an object that is in another account, by its ARN if it has one: the same name there is another object.
pub fn check_owner(object: &Object, cx: &Context) -> Result {
    match owner(&object.value) {
        Some(account) => same_account(Some(account), cx),
        None => check_witness(object, cx),
    }
}

/// `None` too where an argument names the account, since that reaches the same object with any credentials.
fn owner(object: &Value) -> Option<&str> {
    let account = Arn::parse(object.get(ARN).as_str()?)?.account;
    let arguments = ["bucket", "function_name"].map(|name| object.get(name).as_str());
    let names_it = |text: &&str| text.contains(&format!("{account}:"));
    Some(account).filter(|_| !arguments.iter().flatten().any(names_it))
}

/// Refuses to believe that an object is gone, if it was last seen from another account.
pub fn check_witness(object: &Object, cx: &Context) -> Result {
    let noted = object.private.notes.get(ACCOUNT).map(String::as_str);
    same_account(noted.or(object.identity.get(ACCOUNT).as_str()), cx)
}

fn same_account(expected: Option<&str>, cx: &Context) -> Result {
    let expected = expected.filter(|id| id.len() == 12);
    match (expected, &cx.session.account) {
        (Some(expected), Some(actual)) if expected != actual => Err(Error::new(
            "The credentials belong to another account",
            format!(
                "This object is in account {expected}, and the provider's credentials belong to {actual}. \
                 Give this provider block the right profile or assume_role: it inherits nothing from \
                 another block. If the object is meant to move, remove it from state first."
            ),
        )),
        _ => Ok(()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_object_that_is_addressed_with_its_account_may_be_in_another() {
        let mut alias = Value::Null;
        alias.set(ARN, "arn:aws:lambda:us-east-1:222222222222:function:f:live");
        alias.set("function_name", "f");
        assert_eq!(owner(&alias), Some("222222222222"));
        alias.set("function_name", "222222222222:function:f");
        assert_eq!(owner(&alias), None);
    }
}
