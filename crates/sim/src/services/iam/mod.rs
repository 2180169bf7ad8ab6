//! IAM: roles and managed policies, and what they allow once they have propagated.

mod aws_managed;
mod document;
mod evaluate;
mod policies;
mod role_policies;
mod roles;

use std::collections::{BTreeMap, BTreeSet};

use document::Document;
use policies::Policy;
use serde_json::{Value, json};

pub use evaluate::Question;

use crate::api::Caller;
use crate::clock::Time;
use crate::error::{ApiError, ApiResult};
use crate::protocol::{Dialect, Input, Paging, merge, one_or_many, strings};
use crate::services::{Dump, Need, Operation, Passing, Service, World};
use crate::settings::Setting;
use crate::tags::Tags;

const ROLE_PROPAGATION: Setting = Setting::seconds(
    "role_propagation",
    "8",
    "How long other services take to see a new role, or a change to one.",
);

pub struct Iam;

impl Service for Iam {
    fn name(&self) -> &'static str {
        "iam"
    }

    fn operations(&self) -> Vec<Operation> {
        [
            roles::OPERATIONS,
            role_policies::OPERATIONS,
            policies::OPERATIONS,
        ]
        .concat()
    }

    fn needs(&self, world: &World, input: &Input, usual: Need) -> Vec<Need> {
        let made = |kind, field| locate(input, kind, input.text(field)).unwrap_or_default().0;
        let (mut need, tagging) = if input.has("RoleName") {
            let existing = world.iam.roles.get(&role_key(input));
            let existing = existing.filter(|_| input.operation != "CreateRole");
            let arn = existing.map_or_else(|| made("role", "RoleName"), |role| role.arn.clone());
            (usual.on(&arn), "iam:TagRole")
        } else if input.has("PolicyName") {
            (usual.on(&made("policy", "PolicyName")), "iam:TagPolicy")
        } else {
            (usual, "")
        };
        for (field, key) in [
            ("PolicyArn", "iam:PolicyARN"),
            ("PermissionsBoundary", "iam:PermissionsBoundary"),
        ] {
            need.context
                .extend(input.optional(field).map(|arn| (key, arn.into())));
        }
        let to_tag = need.to_tag(tagging, input);
        [need].into_iter().chain(to_tag).collect()
    }

    fn settings(&self) -> &'static [&'static Setting] {
        &[&ROLE_PROPAGATION]
    }

    fn dialect(&self, usual: Dialect) -> Dialect {
        Dialect {
            internal: (500, "ServiceFailure"),
            ..usual
        }
    }

    fn reads_lag(&self) -> bool {
        true
    }

    fn passing_errors(&self) -> &'static [Passing] {
        &[Passing {
            name: "policies_linger",
            operations: &["DeleteRole"],
            error: (409, "DeleteConflict"),
            message: "Cannot delete entity, must detach all policies first.",
        }]
    }

    fn dump(&self, world: &World, dump: &mut Dump) {
        for role in world.iam.roles.values() {
            let mut object = role.describe();
            let inline = role.grants.inline.iter();
            let grants = json!({
                "AssumeRolePolicyDocument": role.grants.trust.json,
                "InlinePolicies": inline.map(|(name, it)| (name, it.json.clone())).collect::<Value>(),
                "AttachedPolicies": role.grants.attached,
            });
            merge(&mut object, grants);
            dump.add("iam_role", &role.arn, object);
        }
        for policy in world.iam.policies.values() {
            let mut object = policy.describe(&world.iam);
            object["Document"] = policy.document().clone();
            dump.add("iam_policy", &policy.arn, object);
        }
    }
}

#[derive(Clone, Default)]
pub struct State {
    /// By account, and name in lower case.
    roles: BTreeMap<(String, String), Role>,
    /// By ARN.
    policies: BTreeMap<String, Policy>,
}

/// Whether `service`, such as `edgelambda.amazonaws.com`, can assume the role by now.
pub fn service_can_assume(world: &World, role_arn: &str, service: &str) -> bool {
    let question = Question::new("sts:AssumeRole", role_arn).by(&[service]);
    trusts(world, role_arn, &question.with_any_source()) == Some(true)
}

/// What the role's trust policy answers by now; nothing if there is no such role.
pub fn trusts(world: &World, role_arn: &str, question: &Question) -> Option<bool> {
    let grants = find(world, role_arn)?.propagated(world.now);
    Some(grants.is_some_and(|grants| question.allowed_by([&grants.trust.json])))
}

pub fn trusts_web_identities(world: &World, role_arn: &str) -> Option<bool> {
    let grants = find(world, role_arn)?.propagated(world.now);
    let mut statements = (grants.iter()).flat_map(|it| one_or_many(&it.trust.json["Statement"]));
    Some(statements.any(|statement| {
        statement["Effect"] == "Allow"
            && strings(&statement["Action"]).any(|it| it == "sts:AssumeRoleWithWebIdentity")
    }))
}

/// Whether the role's policies, within its permissions boundary, allow this by now.
pub fn allows(world: &World, role_arn: &str, question: &Question) -> bool {
    let Some(grants) = find(world, role_arn).and_then(|role| role.propagated(world.now)) else {
        return false;
    };
    let managed = |arn: &String| document_of(world, arn);
    let attached: Vec<Value> = grants.attached.iter().filter_map(managed).collect();
    let inline = grants.inline.values().map(|document| &document.json);
    question.allowed_by(inline.chain(&attached))
        && (grants.boundary.as_ref()).is_none_or(|arn| question.allowed_by(&managed(arn)))
}

pub fn document_of(world: &World, policy_arn: &str) -> Option<Value> {
    Some(
        policies::find(&world.iam, policy_arn)
            .ok()?
            .document()
            .clone(),
    )
}

/// Whether the role is so new that other services cannot see it yet.
pub fn is_propagating(world: &World, role_arn: &str) -> bool {
    find(world, role_arn).is_some_and(|role| role.propagated(world.now).is_none())
}

pub fn role_exists(world: &World, role_arn: &str) -> bool {
    find(world, role_arn).is_some()
}

/// The account and name in a role's ARN.
pub fn account_and_name(role_arn: &str) -> Option<(&str, &str)> {
    match role_arn.splitn(6, ':').collect::<Vec<_>>()[..] {
        ["arn", _, "iam", "", account, resource] if account.len() == 12 => {
            Some((account, resource.strip_prefix("role/")?.rsplit('/').next()?))
        }
        _ => None,
    }
}

#[derive(Clone)]
struct Role {
    arn: String,
    id: String,
    name: String,
    path: String,
    created: Time,
    description: Option<String>,
    max_session: u64,
    tags: Tags,
    /// As IAM itself shows them.
    grants: Grants,
    /// As other services see them, from each time on.
    timeline: Vec<(Time, Grants)>,
}

#[derive(Clone)]
struct Grants {
    trust: Document,
    inline: BTreeMap<String, Document>,
    attached: BTreeSet<String>,
    boundary: Option<String>,
}

impl Role {
    fn propagated(&self, now: Time) -> Option<&Grants> {
        let (_, grants) = self.timeline.iter().rfind(|(from, _)| *from <= now)?;
        Some(grants)
    }
}

fn find<'a>(world: &'a World, role_arn: &str) -> Option<&'a Role> {
    let (account, name) = account_and_name(role_arn)?;
    let role = world
        .iam
        .roles
        .get(&(account.into(), name.to_lowercase()))?;
    role.arn.eq_ignore_ascii_case(role_arn).then_some(role)
}

fn role_key(input: &Input) -> (String, String) {
    let name = input.text("RoleName").to_lowercase();
    (input.caller.account.clone(), name)
}

fn role<'a>(world: &'a mut World, input: &Input) -> ApiResult<&'a mut Role> {
    let name = input.text("RoleName");
    (world.iam.roles.get_mut(&role_key(input)))
        .ok_or_else(|| no_such_entity(format!("The role with name {name} cannot be found.")))
}

/// Changes what a role grants, and starts the change on its way to other services.
fn change_grants(
    world: &mut World,
    input: &Input,
    change: impl FnOnce(&mut Grants) -> ApiResult<()>,
) -> ApiResult<Value> {
    let now = world.now;
    let seen = now.after(world.settings.number(&ROLE_PROPAGATION));
    let role = role(world, input)?;
    let mut grants = role.grants.clone();
    change(&mut grants)?;
    let current = role.timeline.iter().rposition(|(from, _)| *from <= now);
    role.timeline.drain(..current.unwrap_or(0));
    role.timeline.push((seen, grants.clone()));
    role.grants = grants;
    Ok(Value::Null)
}

/// The ARN and path of a new role or policy.
fn locate(input: &Input, kind: &str, name: &str) -> ApiResult<(String, String)> {
    let path = input.optional("Path").unwrap_or("/");
    if !(path.starts_with('/') && path.ends_with('/') && path.chars().all(|c| c.is_ascii_graphic()))
    {
        let message = "The specified value for path is invalid. It must begin and end with /.";
        return Err(ApiError::new(400, "ValidationError", message));
    }
    let Caller { account, .. } = &input.caller;
    let partition = input.caller.partition();
    Ok((
        format!("arn:{partition}:iam::{account}:{kind}{path}{name}"),
        path.into(),
    ))
}

fn list(
    input: &Input,
    field: &str,
    items: impl IntoIterator<Item = (String, Value)>,
) -> ApiResult<Value> {
    const PAGING: Paging = Paging {
        marker: "Marker",
        limit: "MaxItems",
        most: 100,
        bad_marker: "InvalidInput",
    };
    let page = input.page(&PAGING, items)?;
    Ok(json!({field: page.items, "IsTruncated": page.next.is_some(), "Marker": page.next}))
}

fn list_tags(input: &Input, tags: &Tags) -> ApiResult<Value> {
    list(input, "Tags", tags.0.keys().cloned().zip(tags.list()))
}

fn with_tags(tags: &Tags, input: &Input) -> ApiResult<Tags> {
    (tags.with(&input["Tags"])).map_err(|why| ApiError::new(400, "InvalidInput", why))
}

fn timestamp(time: Time) -> String {
    time.format("%Y-%m-%dT%H:%M:%SZ")
}

fn no_such_entity(message: String) -> ApiError {
    ApiError::new(404, "NoSuchEntity", message)
}

fn delete_conflict(message: &str) -> ApiError {
    ApiError::new(409, "DeleteConflict", message)
}

fn over_quota(quota: &str, limit: usize) -> ApiError {
    ApiError::new(
        409,
        "LimitExceeded",
        format!("Cannot exceed quota for {quota}: {limit}"),
    )
}
