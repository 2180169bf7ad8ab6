//! Everything that the simulator holds.

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

use serde_json::{Map, Value};

use crate::clock::{Clock, Time};
use crate::faults::Faults;
use crate::ids::Ids;
use crate::journal::{Change, Journal};
use crate::rates::Rates;
use crate::server::claims::Claims;
use crate::server::lag::Snapshots;
use crate::settings::{RATE_LIMITS, Settings};
use crate::{Options, Printer, cloudfront, edge, iam, lambda, logs, s3, scheduler, ssm, sts};

/// What every connection shares.
pub struct Shared {
    world: Mutex<World>,
    pub origins: BTreeMap<String, http::Uri>,
    pub sandboxes: lambda::Sandboxes,
    pub claims: Claims,
    printer: Option<Printer>,
}

pub struct World {
    /// The simulated time, fixed for as long as the lock is held.
    pub now: Time,
    pub clock: Clock,
    pub settings: Settings,
    pub seed: u64,
    pub ids: Ids,
    pub faults: Faults,
    pub journal: Journal,
    pub snapshots: Snapshots,
    rates: Rates,
    pub cloudfront: cloudfront::State,
    pub edge: edge::State,
    pub iam: iam::State,
    pub lambda: lambda::State,
    pub logs: logs::State,
    pub s3: s3::State,
    pub scheduler: scheduler::State,
    pub ssm: ssm::State,
    pub sts: sts::State,
}

/// Collects objects for `/_sim/state`.
#[derive(Default)]
pub struct Dump(Map<String, Value>);

impl Shared {
    pub fn new(options: Options) -> Self {
        let clock = Clock::new(options.speed);
        let world = World {
            now: clock.now(),
            clock,
            settings: options.settings,
            seed: options.seed,
            ids: Ids::new(options.seed),
            faults: Faults::new(options.seed),
            journal: Journal::default(),
            snapshots: Snapshots::default(),
            rates: Rates::default(),
            cloudfront: Default::default(),
            edge: Default::default(),
            iam: Default::default(),
            lambda: Default::default(),
            logs: Default::default(),
            s3: Default::default(),
            scheduler: Default::default(),
            ssm: Default::default(),
            sts: Default::default(),
        };
        Self {
            world: Mutex::new(world),
            origins: options.origins,
            sandboxes: Default::default(),
            claims: Claims::default(),
            printer: options.printer,
        }
    }

    /// Locks the world and brings it up to the clock. Never hold it across an `await`.
    pub fn world(&self) -> MutexGuard<'_, World> {
        let mut world = self.world.lock().unwrap_or_else(PoisonError::into_inner);
        world.settle();
        world
    }

    pub fn advance(&self, seconds: f64) {
        let mut world = self.world();
        world.clock.advance(seconds);
        world.settle();
    }

    pub fn print(&self, line: &str) {
        if let Some(printer) = &self.printer {
            printer(&printable(line));
        }
    }
}

impl World {
    /// Records that a change to `arn` became live at `time`.
    pub fn became_live(&mut self, arn: &str, event: &str, time: Time) {
        self.journal.change(Change {
            time: time.epoch_seconds(),
            real_time: self.clock.real_time_at(time),
            arn: arn.into(),
            event: event.into(),
        });
    }

    /// Whether the rate limit `key` lets one more call through.
    pub fn admit(&mut self, key: String, rate: f64, burst: f64) -> bool {
        !self.settings.flag(&RATE_LIMITS) || self.rates.admit(key, rate, burst, self.now)
    }

    pub fn dump(&self) -> Value {
        let mut dump = Dump::default();
        cloudfront::dump(self, &mut dump);
        iam::dump(self, &mut dump);
        lambda::dump(self, &mut dump);
        logs::dump(self, &mut dump);
        s3::dump(self, &mut dump);
        scheduler::dump(self, &mut dump);
        ssm::dump(self, &mut dump);
        Value::Object(dump.0)
    }

    /// In the order in which one service's changes bear on the next.
    fn settle(&mut self) {
        self.now = self.clock.now();
        cloudfront::settle(self);
        scheduler::settle(self);
        lambda::settle(self);
    }
}

impl Dump {
    /// `kind` is the Terraform type without `aws_`, such as `cloudfront_distribution`.
    pub fn add(&mut self, kind: &str, arn: &str, mut object: Value) {
        crate::model::drop_nulls(&mut object);
        self.0.entry(kind).or_insert(Value::Null)[arn] = object;
    }
}

/// Keeps what a function logs on one line, and from steering the terminal.
fn printable(line: &str) -> String {
    let show = |letter: char| match letter.is_control() {
        true => letter.escape_default().to_string(),
        false => letter.to_string(),
    };
    line.chars().map(show).collect()
}
