//! Resource identities, and whose account an object is in.

use tfplugin::{Attribute, Body, Draft, Object, ResourceType, Schema, TypeSystem, Value};

use super::spec::REGION;
use super::{Address, Managed, Spec};
use crate::arn::Arn;
use crate::context::Context;
use crate::error::{Error, Result};
use crate::note::Note;

const ACCOUNT: &str = "account_id";
/// The account whose credentials last saw the object.
const WITNESS: Note<String> = Note::new(ACCOUNT);
const ARN: &str = "arn";

impl Spec {
    pub(super) fn identity_schema(&self) -> Option<Schema> {
        let part = |name: &&'static str| Attribute::of::<String>(name, "");
        let required = self.identity.iter().map(|name| part(name).required());
        let mut body = Body::new("", required.chain(self.optional_identity.iter().map(part)));
        if !matches!(self.identity, [only] if only.ends_with(ARN)) {
            body.add(part(&ACCOUNT));
            if self.is_regional {
                body.add(part(&REGION));
            }
        }
        let schema = || Schema::new(self.identity_version, TypeSystem::Legacy, body);
        (!self.identity.is_empty()).then(schema)
    }
}

/// Gives an object its identity, which only a movable type's ever changes, and notes its account.
pub fn identify(object: &mut Object, managed: &Managed, cx: &Context) {
    if object.value.is_null() {
        return;
    }
    let account = cx.session.account.clone();
    // A call that failed for having the wrong credentials must not make them the right ones.
    if WITNESS.read(&object.private).is_none() {
        WITNESS.write(&mut object.private, account.clone());
    }
    let Some(schema) = managed.identity_schema() else {
        return;
    };
    let is_fixed = |name| !managed.spec.is_movable || name == ACCOUNT;
    for attribute in schema.body().attributes() {
        let value = match (attribute.name, object.value.get(attribute.name)) {
            (name, _) if is_fixed(name) && !object.identity.get(name).is_zero() => continue,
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
pub fn check_owner(object: &Object, spec: &Spec, cx: &Context) -> Result {
    match owner(&object.value, spec.address) {
        Some(account) => same_account(Some(account), cx),
        None => check_witness(object, cx),
    }
}

/// `None` too where an argument names the account, since that reaches the same object with any credentials.
fn owner(object: &Value, address: Option<Address>) -> Option<&str> {
    let account = Arn::parse(object.get(ARN).as_str()?)?.account;
    let named = address.and_then(|it| (it.place)(object.get(it.argument).as_str()?).account);
    Some(account).filter(|_| named != Some(account))
}

/// A spelling cannot see which account and region a bare name is in. A namesake elsewhere is another parent.
pub fn plan_move(address: Address, draft: &mut Draft<'_>, cx: &Context) {
    let place = |object: &Value| {
        let place = (address.place)(object.get(address.argument).as_str()?);
        let account = place.account.or(cx.session.account.as_deref())?;
        Some([account, place.region.unwrap_or(cx.region())].join(" "))
    };
    if (place(draft.prior).zip(place(draft.config))).is_some_and(|(old, new)| old != new) {
        draft.replace_despite_spelling(address.argument);
    }
}

/// Refuses to believe that an object is gone, if it was last seen from another account.
pub fn check_witness(object: &Object, cx: &Context) -> Result {
    let noted = WITNESS.read(&object.private);
    same_account(
        noted.as_deref().or(object.identity.get(ACCOUNT).as_str()),
        cx,
    )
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
        let address = Some(Address {
            argument: "parent",
            place: |text| crate::lifecycle::Place {
                account: text.split_once(':').map(|(account, _)| account),
                region: None,
            },
        });
        let mut child = Value::Null;
        child.set(ARN, "arn:aws:service:us-east-1:222222222222:parent/child");
        child.set("parent", "p");
        assert_eq!(owner(&child, address), Some("222222222222"));
        child.set("parent", "222222222222:p");
        assert_eq!(owner(&child, address), None);
    }
}
