//! Roles, with their trust policies, boundaries and tags.

use serde_json::{Value, json};

use super::document::Document;
use super::{
    Grants, Role, change_grants, delete_conflict, list, list_tags, locate, over_quota, policies,
    role, role_key, timestamp, with_tags,
};
use crate::error::{ApiError, ApiResult};
use crate::protocol::{Input, merge};
use crate::services::{Operation, World, read, write};
use crate::tags::Tags;

const MAX_TRUST_POLICY: usize = 2048;

pub const OPERATIONS: &[Operation] = &[
    write("CreateRole", create),
    read("GetRole", get),
    read("ListRoles", list_roles),
    write("UpdateRole", |world, input| {
        update(world, input).map(|_| Value::Null)
    }),
    write("UpdateRoleDescription", update),
    write("DeleteRole", delete),
    write("UpdateAssumeRolePolicy", update_trust),
    write("PutRolePermissionsBoundary", set_boundary),
    write("DeleteRolePermissionsBoundary", set_boundary),
    write("TagRole", tag),
    write("UntagRole", untag),
    read("ListRoleTags", |world, input| {
        list_tags(input, &role(world, input)?.tags)
    }),
    // No call here makes an instance profile, so no role is in one.
    read("ListInstanceProfilesForRole", |world, input| {
        role(world, input)?;
        list(input, "InstanceProfiles", [])
    }),
];

impl Role {
    pub(super) fn describe(&self) -> Value {
        let mut role = self.summary();
        let boundary = (self.grants.boundary.as_ref())
            .map(|arn| json!({"PermissionsBoundaryType": "Policy", "PermissionsBoundaryArn": arn}));
        let tags = self.tags.if_any().map(Tags::list);
        merge(
            &mut role,
            json!({"PermissionsBoundary": boundary, "Tags": tags, "RoleLastUsed": {}}),
        );
        role
    }

    fn summary(&self) -> Value {
        json!({
            "Arn": self.arn,
            "RoleId": self.id,
            "RoleName": self.name,
            "Path": self.path,
            "CreateDate": timestamp(self.created),
            "Description": self.description,
            "MaxSessionDuration": self.max_session,
            "AssumeRolePolicyDocument": self.grants.trust.encoded(),
        })
    }
}

fn create(world: &mut World, input: &Input) -> ApiResult<Value> {
    let name = input.text("RoleName");
    if world.iam.roles.contains_key(&role_key(input)) {
        let message = format!("Role with name {name} already exists.");
        return Err(ApiError::new(409, "EntityAlreadyExists", message));
    }
    let (arn, path) = locate(input, "role", name)?;
    let role = Role {
        arn,
        path,
        name: name.into(),
        created: world.now,
        description: input.optional("Description").map(Into::into),
        max_session: input["MaxSessionDuration"].as_u64().unwrap_or(3600),
        tags: with_tags(&Tags::default(), input)?,
        grants: Grants {
            trust: trust_policy(input, "AssumeRolePolicyDocument")?,
            inline: Default::default(),
            attached: Default::default(),
            boundary: boundary(world, input)?,
        },
        timeline: Vec::new(),
        id: format!("AROA{}", world.ids.upper(17)),
    };
    world.iam.roles.insert(role_key(input), role);
    change_grants(world, input, |_| Ok(()))?;
    get(world, input)
}

fn get(world: &mut World, input: &Input) -> ApiResult<Value> {
    Ok(json!({"Role": role(world, input)?.describe()}))
}

fn list_roles(world: &mut World, input: &Input) -> ApiResult<Value> {
    let roles = world.iam.roles.iter().filter(|((account, _), role)| {
        *account == input.caller.account && role.path.starts_with(input.text("PathPrefix"))
    });
    list(
        input,
        "Roles",
        roles.map(|((_, name), role)| (name.clone(), role.summary())),
    )
}

fn update(world: &mut World, input: &Input) -> ApiResult<Value> {
    let role = role(world, input)?;
    if let Some(description) = input.optional("Description") {
        role.description = Some(description.into());
    }
    role.max_session = input["MaxSessionDuration"]
        .as_u64()
        .unwrap_or(role.max_session);
    get(world, input)
}

fn delete(world: &mut World, input: &Input) -> ApiResult<Value> {
    let grants = &role(world, input)?.grants;
    if !grants.attached.is_empty() {
        return Err(delete_conflict(
            "Cannot delete entity, must detach all policies first.",
        ));
    }
    if !grants.inline.is_empty() {
        return Err(delete_conflict(
            "Cannot delete entity, must delete policies first.",
        ));
    }
    world.iam.roles.remove(&role_key(input));
    Ok(Value::Null)
}

fn update_trust(world: &mut World, input: &Input) -> ApiResult<Value> {
    change_grants(world, input, |grants| {
        grants.trust = trust_policy(input, "PolicyDocument")?;
        Ok(())
    })
}

fn set_boundary(world: &mut World, input: &Input) -> ApiResult<Value> {
    let boundary = boundary(world, input)?;
    change_grants(world, input, |grants| {
        grants.boundary = boundary;
        Ok(())
    })
}

fn tag(world: &mut World, input: &Input) -> ApiResult<Value> {
    let role = role(world, input)?;
    role.tags = with_tags(&role.tags, input)?;
    Ok(Value::Null)
}

fn untag(world: &mut World, input: &Input) -> ApiResult<Value> {
    role(world, input)?.tags.remove(input.strings("TagKeys"));
    Ok(Value::Null)
}

fn trust_policy(input: &Input, field: &str) -> ApiResult<Document> {
    let document = Document::trust(input.text(field), input.caller.partition())?;
    if document.size() > MAX_TRUST_POLICY {
        return Err(over_quota("ACLSizePerRole", MAX_TRUST_POLICY));
    }
    Ok(document)
}

fn boundary(world: &World, input: &Input) -> ApiResult<Option<String>> {
    let arn = input.optional("PermissionsBoundary");
    arn.map(|arn| policies::attachable(world, input, arn))
        .transpose()
}
