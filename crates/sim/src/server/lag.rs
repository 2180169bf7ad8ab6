//! Lagging reads: a service's objects are copied before a write, and a stale read sees the copy.

use std::collections::{BTreeMap, VecDeque};

use crate::api::Service;
use crate::clock::Time;
use crate::faults::FaultKind;
use crate::settings::{READ_LAG, READ_LAG_PERCENT};
use crate::world::World;
use crate::{cloudfront, iam, lambda};

const MAX_KEPT: usize = 256;

/// For each service, what preceded its recent writes, oldest first.
#[derive(Default)]
pub struct Snapshots(BTreeMap<Service, VecDeque<(Time, Snapshot)>>);

#[derive(Clone)]
pub enum Snapshot {
    CloudFront(Box<cloudfront::State>),
    Iam(Box<iam::State>),
    Lambda(Box<lambda::State>),
}

/// Copies the service's objects, if any read could come to need them.
pub fn take(world: &mut World, service: Service) -> Option<Snapshot> {
    if world.settings.number(&READ_LAG) == 0.0 && !world.faults.has(FaultKind::Stale) {
        world.snapshots.0.clear();
        return None;
    }
    match service {
        Service::CloudFront => Some(Snapshot::CloudFront(Box::new(world.cloudfront.clone()))),
        Service::Iam => Some(Snapshot::Iam(Box::new(world.iam.clone()))),
        Service::Lambda => Some(Snapshot::Lambda(Box::new(world.lambda.clone()))),
        _ => None,
    }
}

/// Keeps what preceded a write that succeeded.
pub fn keep(world: &mut World, service: Service, snapshot: Snapshot) {
    let horizon = horizon(world);
    let kept = world.snapshots.0.entry(service).or_default();
    kept.retain(|(written, _)| *written > horizon);
    if kept.len() == MAX_KEPT {
        kept.pop_front();
    }
    kept.push_back((world.now, snapshot));
}

/// What preceded the service's last write.
pub fn before_last_write(world: &World, service: Service) -> Option<Snapshot> {
    Some(world.snapshots.0.get(&service)?.back()?.1.clone())
}

/// The service as it was `read_lag` ago, if it has been written since and this read is unlucky.
pub fn lagging(world: &mut World, service: Service) -> Option<Snapshot> {
    let horizon = horizon(world);
    let (_, snapshot) = world
        .snapshots
        .0
        .get(&service)?
        .iter()
        .find(|(written, _)| *written > horizon)?;
    world
        .faults
        .chance(world.settings.number(&READ_LAG_PERCENT) / 100.0)
        .then(|| snapshot.clone())
}

impl Snapshot {
    /// Trades places with the world's objects.
    pub fn swap(&mut self, world: &mut World) {
        match self {
            Self::CloudFront(state) => std::mem::swap(&mut **state, &mut world.cloudfront),
            Self::Iam(state) => std::mem::swap(&mut **state, &mut world.iam),
            Self::Lambda(state) => std::mem::swap(&mut **state, &mut world.lambda),
        }
    }
}

fn horizon(world: &World) -> Time {
    world.now.after(-world.settings.number(&READ_LAG))
}
