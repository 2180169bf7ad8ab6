//! A copy of every object, from which any number of simulators can go on.

use crate::clock::Time;
use crate::ids::Ids;
use crate::settings::Settings;
use crate::world::World;
use crate::{cloudfront, iam, lambda, logs, s3, scheduler, ssm, sts};

/// It holds no faults, calls, or cached responses.
#[derive(Clone)]
pub struct Checkpoint {
    now: Time,
    settings: Settings,
    ids: Ids,
    cloudfront: cloudfront::State,
    iam: iam::State,
    lambda: lambda::State,
    logs: logs::State,
    s3: s3::State,
    scheduler: scheduler::State,
    ssm: ssm::State,
    sts: sts::State,
}

impl Checkpoint {
    pub(crate) fn of(world: &World) -> Self {
        Self {
            now: world.now,
            settings: world.settings.clone(),
            ids: world.ids.clone(),
            cloudfront: world.cloudfront.clone(),
            iam: world.iam.clone(),
            lambda: world.lambda.clone(),
            logs: world.logs.clone(),
            s3: world.s3.clone(),
            scheduler: world.scheduler.clone(),
            ssm: world.ssm.clone(),
            sts: world.sts.clone(),
        }
    }

    pub(crate) fn restore(self, world: &mut World) {
        world.clock.advance(self.now.since(world.now));
        world.settings = self.settings;
        world.ids = self.ids;
        world.cloudfront = self.cloudfront;
        world.iam = self.iam;
        world.lambda = self.lambda;
        world.logs = self.logs;
        world.s3 = self.s3;
        world.scheduler = self.scheduler;
        world.ssm = self.ssm;
        world.sts = self.sts;
    }
}
