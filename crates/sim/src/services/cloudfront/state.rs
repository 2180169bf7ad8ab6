//! Every CloudFront object, and the ways to find one.

use std::collections::BTreeMap;

use super::invalidation::Underway;
use super::kind::Kind;
use super::managed_policies::MANAGED;
use super::object::{Object, Version};
use crate::clock::Time;

/// Cloned before a write when reads lag, so large values belong behind an `Arc`.
#[derive(Clone, Default)]
pub struct State {
    /// By ARN.
    pub(super) objects: BTreeMap<String, Object>,
    /// What was deleted and when, for as long as a read or the edge could still meet it.
    pub(super) deleted: Vec<(Time, Object)>,
    pub(super) invalidating: Underway,
    /// When CloudFront first heard of each certificate.
    pub(super) certificates: BTreeMap<String, Time>,
}

impl State {
    /// The objects of a kind, in every account.
    pub fn everyones(&self, kind: &'static Kind) -> impl Iterator<Item = &Object> {
        self.objects
            .values()
            .filter(move |object| object.kind == kind)
    }

    pub fn owned(&self, kind: &'static Kind, account: &str) -> impl Iterator<Item = &Object> {
        self.everyones(kind)
            .filter(move |object| object.account == account)
    }

    /// An account's objects of a kind, after those that AWS manages.
    pub fn visible(&self, kind: &'static Kind, account: &str) -> impl Iterator<Item = &Object> {
        let managed = MANAGED.iter().filter(move |object| object.kind == kind);
        managed.chain(self.owned(kind, account))
    }

    pub fn find(&self, kind: &'static Kind, account: &str, identifier: &str) -> Option<&Object> {
        self.visible(kind, account)
            .find(|object| object.is_known_as(identifier))
    }

    /// What a deployed configuration names by id or ARN. The edge keeps it even if it was deleted.
    pub fn at_edge(&self, kind: &'static Kind, account: &str, name: &str) -> Option<&Object> {
        let deleted = self.deleted_after(Time::default(), kind, account);
        let mut candidates = self.visible(kind, account).chain(deleted);
        candidates.find(|object| object.id == name || object.arn == name)
    }

    /// Most recent first.
    pub fn deleted_after(
        &self,
        time: Time,
        kind: &'static Kind,
        account: &str,
    ) -> impl Iterator<Item = &Object> {
        let recent = self
            .deleted
            .iter()
            .rev()
            .filter(move |(deleted, _)| *deleted > time);
        recent
            .map(|(_, object)| object)
            .filter(move |object| object.kind == kind && object.account == account)
    }

    /// The objects that name `arn` in a configuration which the API shows.
    pub fn accepted_users(&self, arn: &str) -> impl Iterator<Item = &Object> {
        self.objects
            .values()
            .filter(move |user| user.accepted().any(|version| version.names(arn)))
    }

    /// Those, and the objects whose deployment has yet to let go of it.
    pub fn users(&self, arn: &str) -> impl Iterator<Item = &Object> {
        self.objects
            .values()
            .filter(move |user| user.versions().any(|version| version.names(arn)))
    }

    /// Changes an object, if it exists.
    pub(super) fn edit(&mut self, arn: &str, change: impl FnOnce(&mut Object)) {
        if let Some(object) = self.objects.get_mut(arn) {
            change(object);
        }
    }
}

impl Version {
    pub fn names(&self, arn: &str) -> bool {
        self.uses.contains(arn)
    }
}
