//! Whether the caller's policies allow a call, and the least policy that would.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use super::Passage;
use crate::error::ApiResult;
use crate::protocol::Input;
use crate::services::{Need, World, iam, sts};
use crate::settings::ENFORCE_IAM;
use crate::wildcard::matches;

/// Notes what the call needs, and refuses it if the caller is a role that lacks any of it.
pub fn check(world: &mut World, passage: &Passage, input: &mut Input) -> ApiResult<()> {
    let service = passage.service;
    let needs = service.needs(world, input, Need::usual(service.name(), input));
    for need in &needs {
        world.journal.need(&need.action, &need.pattern);
    }
    let session = sts::session(world, &input.caller).filter(|_| world.settings.flag(&ENFORCE_IAM));
    let Some(session) = session else {
        return Ok(());
    };
    for need in needs {
        let question = need.question(world, &session.role, input);
        let lacking = if !iam::allows(world, &session.role, &question) {
            "identity-based"
        } else if !session.allows(world, &question) {
            "session"
        } else {
            continue;
        };
        let Need {
            action, resource, ..
        } = need;
        if !need.optional {
            return Err(passage.dialect.deny(format!(
                "User: {} is not authorized to perform: {action} on resource: {resource} because no {lacking} policy allows the {action} action",
                session.arn
            )));
        }
        input.withheld.push(action);
    }
    Ok(())
}

/// For the calls so far: a statement for each service and set of resources.
pub fn least_policy(world: &World) -> Value {
    let mut statements = BTreeMap::<_, Vec<_>>::new();
    for (action, patterns) in world.journal.needs() {
        let is_covered = |one: &&String| patterns.iter().any(|it| it != *one && matches(it, one));
        let resources = BTreeSet::from_iter(patterns.iter().filter(|one| !is_covered(one)));
        let service = action.split(':').next();
        statements
            .entry((service, resources))
            .or_default()
            .push(action);
    }
    let statements = statements.into_iter().map(|((_, resources), actions)| {
        json!({"Effect": "Allow", "Action": actions, "Resource": resources})
    });
    json!({"Version": "2012-10-17", "Statement": Vec::from_iter(statements)})
}
