//! The way that every write takes: shape, rules, references, quotas, then deployment.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::distribution::staging::DEPLOYMENT_POLICY;
use super::kind::{Deployment, KINDS, Kind, Quota, Write, illegal_update};
use super::object::{Object, Version};
use super::settings::{DELETE_LAG, IN_USE_UNTIL, NOOP_UPDATE_DEPLOYS};
use super::{function, managed_policies};
use crate::api::Caller;
use crate::error::{ApiError, ApiResult};
use crate::protocol::Xml;
use crate::services::World;

const MAX_USERS: usize = 100;

/// A new object that has passed every check, for `commit` to store.
pub fn draft(
    world: &mut World,
    kind: &'static Kind,
    caller: &Caller,
    config: Xml,
) -> ApiResult<Object> {
    let version = check(world, kind, caller, config, None)?;
    let quota = match kind.quota {
        Quota::Fixed(quota) => quota,
        Quota::Set(setting) => world.settings.count(setting),
    };
    if world.cloudfront.owned(kind, &caller.account).count() >= quota {
        let message = format!(
            "The account has reached its {} quota of {quota}.",
            kind.noun
        );
        return Err(ApiError::new(400, kind.errors.too_many, message));
    }
    let id = kind.id.make(&mut world.ids, &version.config);
    let mut object = Object::new(
        kind,
        caller.partition(),
        &caller.account,
        id,
        version,
        world.now,
    );
    object.assigned.children = (kind.assign)(&mut world.ids, &object);
    Ok(object)
}

pub fn replace(world: &mut World, caller: &Caller, old: &Object, config: Xml) -> ApiResult<Object> {
    if managed_policies::is_managed(old) {
        return Err(illegal_update("You cannot update a managed policy."));
    }
    let version = check(world, old.kind, caller, config, Some(old))?;
    if version.config == *old.config() && !world.settings.flag(&NOOP_UPDATE_DEPLOYS) {
        return Ok(old.clone());
    }
    Ok(commit(
        world,
        Object {
            current: Arc::new(version),
            ..old.clone()
        },
    ))
}

/// Changes a configuration on CloudFront's own behalf, in a way that names no other object.
pub fn amend(world: &mut World, old: &Object, change: impl FnOnce(&mut Xml)) -> Object {
    let mut config = old.config().clone();
    change(&mut config);
    let current = Arc::new(Version {
        config,
        uses: old.current.uses.clone(),
    });
    commit(
        world,
        Object {
            current,
            ..old.clone()
        },
    )
}

/// Stores an object under a new ETag, and starts to deploy it.
pub fn commit(world: &mut World, mut object: Object) -> Object {
    object.revision += 1;
    object.modified = world.now;
    object.etag = match object.kind.deployment {
        Deployment::OnPublish => function::etag(object.revision),
        _ => new_etag(world),
    };
    let duration = match object.kind.deployment {
        Deployment::OnPublish => None,
        Deployment::EachWrite(progress) => Some(world.settings.number(progress.duration)),
        Deployment::FirstWrite(progress) if object.revision == 1 => {
            Some(world.settings.number(progress.duration))
        }
        Deployment::AtOnce | Deployment::FirstWrite(_) => Some(0.0),
    };
    if let Some(duration) = duration {
        object
            .rollout
            .start(Arc::clone(&object.current), world.now.after(duration));
    }
    world
        .cloudfront
        .objects
        .insert(object.arn.clone(), object.clone());
    (object.kind.written)(world, &object.arn);
    object
}

pub fn remove(world: &mut World, object: &Object) -> ApiResult<()> {
    if managed_policies::is_managed(object) {
        return Err(ApiError::new(
            400,
            "IllegalDelete",
            "You cannot delete a managed policy.",
        ));
    }
    (object.kind.delete_rules)(world, object)?;
    check_unused(world, object)?;
    let horizon = world.now.after(-world.settings.number(&DELETE_LAG));
    let state = &mut world.cloudfront;
    state.objects.remove(&object.arn);
    let mut deleted = std::mem::take(&mut state.deleted);
    deleted.retain(|(time, old)| *time > horizon || state.users(&old.arn).next().is_some());
    deleted.push((world.now, object.clone()));
    state.deleted = deleted;
    world.became_live(&object.arn, "deleted", world.now);
    (object.kind.written)(world, &object.arn);
    Ok(())
}

pub fn new_etag(world: &mut World) -> String {
    format!("E{}", world.ids.upper(13))
}

fn check(
    world: &mut World,
    kind: &'static Kind,
    caller: &Caller,
    config: Xml,
    old: Option<&Object>,
) -> ApiResult<Version> {
    let mut config = kind.shape.conform(config, world.seed)?;
    let mut write = Write {
        world,
        caller,
        config: &mut config,
        old,
    };
    (kind.rules)(&mut write)?;
    write.forbid_change("CallerReference")?;
    check_unique(kind, &write)?;
    let uses = resolve(&write)?;
    Ok(Version { config, uses })
}

fn check_unique(kind: &'static Kind, write: &Write) -> ApiResult<()> {
    let objects = write.world.cloudfront.visible(kind, &write.caller.account);
    for other in objects.filter(|other| write.old.is_none_or(|old| old.arn != other.arn)) {
        let shared = |field: &&&str| other.config().get(field) == write.config.get(field);
        if let Some(field) = kind.unique.iter().find(shared) {
            let message = format!(
                "Another {} with the same {field} already exists: {}",
                kind.noun, other.id
            );
            return Err(ApiError::new(409, kind.errors.exists, message));
        }
    }
    Ok(())
}

/// The ARNs of the objects that a configuration names, all of which must exist.
fn resolve(write: &Write) -> ApiResult<BTreeSet<String>> {
    let state = &write.world.cloudfront;
    let mut uses = BTreeSet::new();
    // A staging distribution only shows its policy's id; the primary is the one that uses it.
    let is_shown_only = |kind: &Kind| *kind == DEPLOYMENT_POLICY && write.config.flag("Staging");
    for kind in KINDS.iter().filter(|kind| !is_shown_only(kind)) {
        let elements = kind
            .named_at
            .iter()
            .flat_map(|(path, _)| write.config.anywhere(path));
        for element in elements.filter(|element| !element.text.is_empty()) {
            let object = write.named(kind, element)?;
            let is_new = write.old.is_none_or(|old| !old.current.names(&object.arn));
            if let Some(code) = kind.errors.too_popular
                && is_new
                && !managed_policies::is_managed(object)
                && state.accepted_users(&object.arn).count() >= MAX_USERS
            {
                let message = format!("At most {MAX_USERS} others may use one {}.", kind.noun);
                return Err(ApiError::new(400, code, message));
            }
            uses.insert(object.arn.clone());
        }
    }
    Ok(uses)
}

fn check_unused(world: &World, object: &Object) -> ApiResult<()> {
    let count = match world.settings.text(&IN_USE_UNTIL) {
        "accepted" => world.cloudfront.accepted_users(&object.arn).count(),
        _ => world.cloudfront.users(&object.arn).count(),
    };
    if count == 0 {
        return Ok(());
    }
    let (status, code) = object.kind.errors.in_use;
    let message = match object.kind.errors.in_use_message {
        Some(template) => template
            .replace("{name}", &object.id)
            .replace("{count}", &count.to_string()),
        None => format!(
            "The specified {} is in use, and cannot be deleted.",
            object.kind.noun
        ),
    };
    Err(ApiError::new(status, code, message))
}
