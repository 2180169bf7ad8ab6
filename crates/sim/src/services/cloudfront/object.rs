//! A stored object of any kind, and its way to the edge.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::Arc;

use serde_json::{Value, json};

use super::function::{self, Published};
use super::invalidation::Invalidation;
use super::keys::Keys;
use super::kind::{Deployment, Kind, View};
use super::tags;
use crate::clock::Time;
use crate::protocol::{Output, Xml};
use crate::services::World;

#[derive(Clone)]
pub struct Object {
    pub kind: &'static Kind,
    pub account: String,
    pub id: String,
    pub arn: String,
    pub etag: String,
    /// How many times it has been written.
    pub revision: u64,
    pub created: Time,
    pub modified: Time,
    /// What the API shows. For a function, its DEVELOPMENT stage.
    pub current: Arc<Version>,
    pub rollout: Rollout,
    /// Holds the fields that CloudFront chose.
    pub assigned: Xml,
    pub tags: BTreeMap<String, String>,
    pub attached: Attached,
}

/// A configuration, and the ARNs of the CloudFront objects that it names.
#[derive(Default)]
pub struct Version {
    pub config: Xml,
    pub uses: BTreeSet<String>,
}

#[derive(Clone, Default)]
pub struct Rollout {
    /// What the edge runs.
    pub live: Option<Arc<Version>>,
    pub live_since: Time,
    /// What it will run and from when, soonest first.
    pub pending: VecDeque<(Time, Arc<Version>)>,
}

/// What only some kinds have, and goes when the object does.
#[derive(Clone, Default)]
pub struct Attached {
    pub published: Option<Published>,
    pub keys: Option<Keys>,
    pub invalidations: Vec<Arc<Invalidation>>,
    pub monitoring: Option<Xml>,
    pub resource_policy: Option<String>,
}

impl Object {
    pub fn new(
        kind: &'static Kind,
        partition: &str,
        account: &str,
        id: String,
        version: Version,
        now: Time,
    ) -> Self {
        Self {
            kind,
            account: account.into(),
            arn: format!(
                "arn:{partition}:cloudfront::{account}:{}/{id}",
                kind.arn_type
            ),
            id,
            etag: String::new(),
            revision: 0,
            created: now,
            modified: now,
            current: Arc::new(version),
            rollout: Rollout::default(),
            assigned: Xml::default(),
            tags: BTreeMap::new(),
            attached: Attached::default(),
        }
    }

    pub fn config(&self) -> &Xml {
        &self.current.config
    }

    pub fn live_config(&self) -> Option<&Xml> {
        Some(&self.rollout.live.as_ref()?.config)
    }

    /// A lagging read sees a copy that nothing settles, so this goes by the clock.
    pub fn is_deploying(&self, now: Time) -> bool {
        self.rollout
            .pending
            .back()
            .is_some_and(|(due, _)| *due > now)
    }

    /// The versions that the API shows.
    pub fn accepted(&self) -> impl Iterator<Item = &Arc<Version>> {
        let published = self.attached.published.iter().map(|stage| &stage.version);
        published.chain([&self.current])
    }

    /// Those, and the versions that the edge runs or is about to.
    pub fn versions(&self) -> impl Iterator<Item = &Arc<Version>> {
        let pending = self.rollout.pending.iter().map(|(_, version)| version);
        self.accepted().chain(&self.rollout.live).chain(pending)
    }

    /// Whether the field `key`, which identifies it, holds `value`.
    pub fn has(&self, key: &str, value: &str) -> bool {
        match key {
            "Id" => self.id == value,
            "Arn" => self.arn == value,
            _ => {
                let field = self.assigned.get(key).or_else(|| self.config().get(key));
                field.is_some_and(|field| field.text == value)
            }
        }
    }

    pub fn is_known_as(&self, identifier: &str) -> bool {
        self.id == identifier
            || self
                .kind
                .also_known_by
                .iter()
                .any(|key| self.has(key, identifier))
    }

    pub fn show(&self, world: &World, View(element, fields): View) -> Xml {
        Xml::new(element).with_all(
            fields
                .split_whitespace()
                .filter_map(|name| self.field(world, name)),
        )
    }

    /// The whole object, with its ETag.
    pub fn reply(&self, world: &World) -> Output {
        Output::document(self.show(world, self.kind.view)).with("ETag", &self.etag)
    }

    /// One field of a view, unless the object has none such.
    pub fn field(&self, world: &World, name: &str) -> Option<Xml> {
        if let Some(derived) = (self.kind.derive)(world, self, name) {
            return Some(derived);
        }
        let text = match name {
            "Id" => self.id.clone(),
            "ARN" | "Arn" => self.arn.clone(),
            "AccountId" => self.account.clone(),
            "ETag" => self.etag.clone(),
            "CreatedTime" => self.created.iso(),
            "LastModifiedTime" => self.modified.iso(),
            "Status" => self.status(world.now)?.into(),
            "Tags" => return Some(tags::element(&self.tags)),
            _ if name == self.config().name => return Some(self.config().clone()),
            _ if name == self.kind.view.0 => return Some(self.show(world, self.kind.view)),
            _ => {
                return self
                    .assigned
                    .get(name)
                    .or_else(|| self.config().get(name))
                    .cloned();
            }
        };
        Some(Xml::leaf(name, text))
    }

    /// For `/_sim/state`: its view, and all that the view leaves out.
    pub fn dump(&self, world: &World) -> Value {
        let mut view = self.show(world, self.kind.view);
        view.take("Tags");
        if view.get(&self.config().name).is_none() {
            let fields = self.config().children.iter();
            let hidden = fields
                .filter(|field| view.get(&field.name).is_none() && !field.name.ends_with("Code"));
            view.children.extend(hidden.cloned().collect::<Vec<_>>());
        }
        let Attached {
            published,
            keys,
            monitoring,
            resource_policy,
            ..
        } = &self.attached;
        let extras = [
            (
                "Tags",
                json!(Some(&self.tags).filter(|tags| !tags.is_empty())),
            ),
            ("Keys", json!(keys.as_ref().map(|keys| &*keys.items))),
            ("Code", json!(function::code(self.config()))),
            (
                "LiveCode",
                json!(
                    published
                        .as_ref()
                        .map(|live| function::code(&live.version.config))
                ),
            ),
            (
                "MonitoringSubscription",
                json!(monitoring.as_ref().map(Xml::to_json)),
            ),
            ("ResourcePolicy", json!(resource_policy)),
        ];
        let mut dump = view.to_json();
        for (name, value) in extras.into_iter().filter(|(_, value)| !value.is_null()) {
            dump[name] = value;
        }
        dump
    }

    fn status(&self, now: Time) -> Option<&'static str> {
        match self.kind.deployment {
            Deployment::EachWrite(progress) | Deployment::FirstWrite(progress) => {
                Some(if self.is_deploying(now) {
                    progress.busy
                } else {
                    progress.done
                })
            }
            Deployment::AtOnce | Deployment::OnPublish => None,
        }
    }
}

impl Rollout {
    /// Versions arrive in the order in which they set out.
    pub fn start(&mut self, version: Arc<Version>, due: Time) {
        let due = self.pending.back().map_or(due, |(last, _)| due.max(*last));
        self.pending.push_back((due, version));
    }

    /// Makes the next version live if it is due, and says when that was.
    pub fn advance(&mut self, now: Time) -> Option<Time> {
        let (due, version) = self.pending.pop_front_if(|(due, _)| *due <= now)?;
        (self.live, self.live_since) = (Some(version), due);
        Some(due)
    }
}
