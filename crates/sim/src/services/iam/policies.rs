//! Managed policies, and their versions.

use std::borrow::Cow;
use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::document::Document;
use super::{
    Role, State, aws_managed, delete_conflict, list, list_tags, locate, no_such_entity, over_quota,
    timestamp, with_tags,
};
use crate::clock::Time;
use crate::error::{ApiError, ApiResult};
use crate::protocol::{Input, merge};
use crate::services::{Operation, World, read, write};
use crate::tags::Tags;

const MAX_SIZE: usize = 6144;
const MAX_VERSIONS: usize = 5;

pub const OPERATIONS: &[Operation] = &[
    write("CreatePolicy", create),
    read("GetPolicy", |world, input| {
        Ok(json!({"Policy": visible(world, input)?.describe(&world.iam)}))
    }),
    read("ListPolicies", list_policies),
    write("DeletePolicy", delete),
    write("CreatePolicyVersion", create_version),
    read("GetPolicyVersion", get_version),
    read("ListPolicyVersions", list_versions),
    write("SetDefaultPolicyVersion", set_default_version),
    write("DeletePolicyVersion", delete_version),
    read("ListEntitiesForPolicy", list_entities),
    write("TagPolicy", tag),
    write("UntagPolicy", untag),
    read("ListPolicyTags", |world, input| {
        list_tags(input, &visible(world, input)?.tags)
    }),
];

#[derive(Clone)]
pub struct Policy {
    pub arn: String,
    pub id: String,
    pub name: String,
    pub path: String,
    pub description: Option<String>,
    pub created: Time,
    pub tags: Tags,
    pub versions: BTreeMap<u64, (Time, Document)>,
    pub default_version: u64,
    pub last_version: u64,
}

pub fn find<'a>(iam: &'a State, arn: &str) -> ApiResult<Cow<'a, Policy>> {
    let partition = arn.split(':').nth(1).unwrap_or_default();
    let from_aws = || aws_managed::all(partition).find(|policy| policy.arn == arn);
    (iam.policies.get(arn).map(Cow::Borrowed))
        .or_else(|| from_aws().map(Cow::Owned))
        .ok_or_else(|| no_such_entity(format!("Policy {arn} was not found.")))
}

/// The ARN, if the caller's roles can use that policy.
pub fn attachable(world: &World, input: &Input, arn: &str) -> ApiResult<String> {
    if [&input.caller.account, "aws"].contains(&owner(arn)) && find(&world.iam, arn).is_ok() {
        return Ok(arn.into());
    }
    Err(no_such_entity(format!(
        "Policy {arn} does not exist or is not attachable."
    )))
}

impl Policy {
    pub fn document(&self) -> &Value {
        &self.versions[&self.default_version].1.json
    }

    pub fn describe(&self, iam: &State) -> Value {
        let mut policy = self.summary(iam);
        let tags = self.tags.if_any().map(Tags::list);
        merge(
            &mut policy,
            json!({"Description": self.description, "Tags": tags}),
        );
        policy
    }

    fn summary(&self, iam: &State) -> Value {
        let count = |usage| {
            iam.roles
                .values()
                .filter(|it| self.is_used(it, usage))
                .count()
        };
        let updated = self.versions.values().map(|(created, _)| *created).max();
        json!({
            "Arn": self.arn,
            "PolicyId": self.id,
            "PolicyName": self.name,
            "Path": self.path,
            "DefaultVersionId": format!("v{}", self.default_version),
            "AttachmentCount": count("PermissionsPolicy"),
            "PermissionsBoundaryUsageCount": count("PermissionsBoundary"),
            "IsAttachable": true,
            "CreateDate": timestamp(self.created),
            "UpdateDate": updated.map(timestamp),
        })
    }

    /// `usage` is a `PolicyUsageFilter`; the empty one takes in both kinds.
    fn is_used(&self, role: &Role, usage: &str) -> bool {
        (usage != "PermissionsBoundary" && role.grants.attached.contains(&self.arn))
            || (usage != "PermissionsPolicy" && role.grants.boundary.as_ref() == Some(&self.arn))
    }

    fn version_number(&self, input: &Input) -> ApiResult<u64> {
        let id = input.text("VersionId");
        let number = id.strip_prefix('v').and_then(|number| number.parse().ok());
        number
            .filter(|number| self.versions.contains_key(number))
            .ok_or_else(|| {
                no_such_entity(format!(
                    "Policy {} version {id} does not exist or is not attachable.",
                    self.arn
                ))
            })
    }

    fn describe_version(&self, number: u64) -> Value {
        json!({
            "VersionId": format!("v{number}"),
            "IsDefaultVersion": number == self.default_version,
            "CreateDate": timestamp(self.versions[&number].0),
        })
    }
}

fn create(world: &mut World, input: &Input) -> ApiResult<Value> {
    let name = input.text("PolicyName");
    if own_policies(world, input).any(|policy| policy.name.eq_ignore_ascii_case(name)) {
        let message =
            format!("A policy called {name} already exists. Duplicate names are not allowed.");
        return Err(ApiError::new(409, "EntityAlreadyExists", message));
    }
    let (arn, path) = locate(input, "policy", name)?;
    let policy = Policy {
        arn: arn.clone(),
        path,
        name: name.into(),
        description: input.optional("Description").map(Into::into),
        created: world.now,
        tags: with_tags(&Tags::default(), input)?,
        versions: BTreeMap::from([(1, (world.now, document(input)?))]),
        default_version: 1,
        last_version: 1,
        id: format!("ANPA{}", world.ids.upper(17)),
    };
    let output = json!({"Policy": policy.describe(&world.iam)});
    world.iam.policies.insert(arn, policy);
    Ok(output)
}

fn list_policies(world: &mut World, input: &Input) -> ApiResult<Value> {
    let (scope, usage) = (input.text("Scope"), input.text("PolicyUsageFilter"));
    let only_used = input.flag("OnlyAttached") || !usage.is_empty();
    let own = own_policies(world, input)
        .filter(|_| scope != "AWS")
        .cloned();
    let policies = (aws_managed::all(input.caller.partition()).filter(|_| scope != "Local"))
        .chain(own)
        .filter(|policy| policy.path.starts_with(input.text("PathPrefix")))
        .filter(|policy| !only_used || own_roles(world, input).any(|it| policy.is_used(it, usage)))
        .map(|policy| (policy.arn.clone(), policy.summary(&world.iam)));
    list(input, "Policies", policies)
}

fn delete(world: &mut World, input: &Input) -> ApiResult<Value> {
    let policy = own(world, input)?.clone();
    if own_roles(world, input).any(|role| policy.is_used(role, "")) {
        return Err(delete_conflict(
            "Cannot delete a policy attached to entities.",
        ));
    }
    if policy.versions.len() > 1 {
        return Err(delete_conflict("This policy has more than one version."));
    }
    world.iam.policies.remove(&policy.arn);
    Ok(Value::Null)
}

fn create_version(world: &mut World, input: &Input) -> ApiResult<Value> {
    let version = (world.now, document(input)?);
    let policy = own(world, input)?;
    if policy.versions.len() == MAX_VERSIONS {
        return Err(over_quota("VersionsPerPolicy", MAX_VERSIONS));
    }
    policy.last_version += 1;
    policy.versions.insert(policy.last_version, version);
    if input.flag("SetAsDefault") {
        policy.default_version = policy.last_version;
    }
    Ok(json!({"PolicyVersion": policy.describe_version(policy.last_version)}))
}

fn get_version(world: &mut World, input: &Input) -> ApiResult<Value> {
    let policy = visible(world, input)?;
    let number = policy.version_number(input)?;
    let mut version = policy.describe_version(number);
    version["Document"] = policy.versions[&number].1.encoded().into();
    Ok(json!({"PolicyVersion": version}))
}

fn list_versions(world: &mut World, input: &Input) -> ApiResult<Value> {
    let policy = visible(world, input)?;
    let newest_first = (policy.versions.keys()).map(|&number| {
        (
            (u64::MAX - number).to_string(),
            policy.describe_version(number),
        )
    });
    list(input, "Versions", newest_first)
}

fn set_default_version(world: &mut World, input: &Input) -> ApiResult<Value> {
    let policy = own(world, input)?;
    policy.default_version = policy.version_number(input)?;
    Ok(Value::Null)
}

fn delete_version(world: &mut World, input: &Input) -> ApiResult<Value> {
    let policy = own(world, input)?;
    let number = policy.version_number(input)?;
    if number == policy.default_version {
        return Err(delete_conflict(
            "Cannot delete the default version of a policy.",
        ));
    }
    policy.versions.remove(&number);
    Ok(Value::Null)
}

fn list_entities(world: &mut World, input: &Input) -> ApiResult<Value> {
    let policy = visible(world, input)?;
    let roles = own_roles(world, input)
        .filter(|_| input.selects("EntityFilter", &"Role".into()))
        .filter(|role| role.path.starts_with(input.text("PathPrefix")))
        .filter(|role| policy.is_used(role, input.text("PolicyUsageFilter")))
        .map(|role| {
            (
                role.name.clone(),
                json!({"RoleName": role.name, "RoleId": role.id}),
            )
        });
    let mut output = list(input, "PolicyRoles", roles)?;
    merge(&mut output, json!({"PolicyUsers": [], "PolicyGroups": []}));
    Ok(output)
}

fn tag(world: &mut World, input: &Input) -> ApiResult<Value> {
    let policy = own(world, input)?;
    policy.tags = with_tags(&policy.tags, input)?;
    Ok(Value::Null)
}

fn untag(world: &mut World, input: &Input) -> ApiResult<Value> {
    own(world, input)?.tags.remove(input.strings("TagKeys"));
    Ok(Value::Null)
}

fn document(input: &Input) -> ApiResult<Document> {
    let document = Document::permissions(input.text("PolicyDocument"))?;
    match document.size() > MAX_SIZE {
        true => Err(over_quota("PolicySize", MAX_SIZE)),
        false => Ok(document),
    }
}

fn visible<'a>(world: &'a World, input: &Input) -> ApiResult<Cow<'a, Policy>> {
    let arn = input.text("PolicyArn");
    match [&input.caller.account, "aws"].contains(&owner(arn)) {
        true => find(&world.iam, arn),
        false => Err(foreign()),
    }
}

fn own<'a>(world: &'a mut World, input: &Input) -> ApiResult<&'a mut Policy> {
    visible(world, input)?;
    world
        .iam
        .policies
        .get_mut(input.text("PolicyArn"))
        .ok_or_else(foreign)
}

fn own_policies<'a>(world: &'a World, input: &Input) -> impl Iterator<Item = &'a Policy> {
    (world.iam.policies.values()).filter(|policy| owner(&policy.arn) == input.caller.account)
}

fn own_roles<'a>(world: &'a World, input: &Input) -> impl Iterator<Item = &'a Role> {
    (world.iam.roles.values()).filter(|role| owner(&role.arn) == input.caller.account)
}

fn owner(arn: &str) -> &str {
    arn.split(':').nth(4).unwrap_or_default()
}

fn foreign() -> ApiError {
    ApiError::new(403, "AccessDenied", "Policy is outside your own account.")
}
