//! IAM.

pub mod api;
mod grants;
mod naming;
mod policy;
mod policy_document;
pub mod role;
mod role_policy;
mod role_policy_attachment;
pub mod tags;

use engine::registry::Registry;

pub fn register(registry: &mut Registry) {
    registry.listable::<policy::Policy>();
    registry.listable::<role::Role>();
    registry.listable::<role_policy::RolePolicy>();
    registry.listable::<role_policy_attachment::RolePolicyAttachment>();
    registry.data_source::<policy::PolicyLookup>();
    registry.data_source::<policy_document::PolicyDocument>();
    registry.data_source::<role::RoleLookup>();
}
