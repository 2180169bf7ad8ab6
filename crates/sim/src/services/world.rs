//! Everything that the simulator holds.

use std::collections::BTreeMap;
use std::net::SocketAddr;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use serde_json::{Map, Value};

use super::{Objects, SERVICES, World};
use crate::clock::{Clock, Time};
use crate::ids::Ids;
use crate::journal::Change;
use crate::protocol::drop_nulls;
use crate::rates::Rate;
use crate::runtime::sandbox::Sandboxes;
use crate::settings::{self, RATE_LIMITS, Setting, Settings};

/// From `folder: Service` lines, makes the list of services, and the world with a field for each.
macro_rules! registry {
    ($($folder:ident: $service:ident,)*) => {
        pub static SERVICES: std::sync::LazyLock<Vec<Registered>> = std::sync::LazyLock::new(|| {
            vec![$(Registered::new(&$folder::$service, || {
                let table = include_str!(concat!("../../models/", stringify!($folder), ".json"));
                crate::protocol::Model::parse(table)
            })),*]
        });

        #[derive(Default)]
        pub struct World {
            /// The simulated time, fixed for as long as the lock is held.
            pub now: crate::clock::Time,
            pub clock: crate::clock::Clock,
            pub settings: crate::settings::Settings,
            pub seed: u64,
            pub ids: crate::ids::Ids,
            pub journal: crate::journal::Journal,
            rates: crate::rates::Rates,
            pub edge: cloudfront::cache::Edge,
            $(pub $folder: $folder::State,)*
        }

        /// A copy of every service's objects.
        #[derive(Clone)]
        pub struct Objects {
            $($folder: $folder::State,)*
        }

        impl World {
            pub fn objects(&self) -> Objects {
                Objects { $($folder: Clone::clone(&self.$folder),)* }
            }

            pub fn swap(&mut self, objects: &mut Objects) {
                $(std::mem::swap(&mut self.$folder, &mut objects.$folder);)*
            }
        }
    };
}
pub(super) use registry;

/// Receives one line for each viewer request.
pub type Printer = Arc<dyn Fn(&str) + Send + Sync>;

/// What every connection shares.
pub struct Shared {
    world: Mutex<World>,
    pub origins: BTreeMap<String, http::Uri>,
    pub sandboxes: Sandboxes,
    printer: Option<Printer>,
}

/// Every object, from which any number of simulators can go on. It holds no faults, calls, or
/// cached responses.
#[derive(Clone)]
pub struct Checkpoint {
    now: Time,
    settings: Settings,
    ids: Ids,
    objects: Objects,
}

/// Collects objects for `/_sim/state`.
#[derive(Default)]
pub struct Dump(Map<String, Value>);

impl Shared {
    pub fn new(
        world: World,
        origins: BTreeMap<String, http::Uri>,
        printer: Option<Printer>,
        address: SocketAddr,
    ) -> Self {
        Self {
            world: Mutex::new(world),
            origins,
            sandboxes: Sandboxes::new(address),
            printer,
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
    pub fn new(speed: f64, seed: u64, settings: Settings) -> Self {
        Self {
            clock: Clock::new(speed),
            ids: Ids::new(seed),
            seed,
            settings,
            ..Self::default()
        }
    }

    /// Records that a change to `arn` became live at `time`.
    pub fn became_live(&mut self, arn: &str, event: &str, time: Time) {
        self.journal.change(Change {
            time: time.epoch_seconds(),
            real_time: self.clock.real_time_at(time),
            arn: arn.into(),
            event: event.into(),
        });
    }

    /// Whether the rate limit lets one more call through.
    pub fn admit(&mut self, rate: Rate) -> bool {
        !self.settings.flag(&RATE_LIMITS) || self.rates.admit(rate, self.now)
    }

    pub fn dump(&self) -> Value {
        let mut dump = Dump::default();
        SERVICES.iter().for_each(|it| it.dump(self, &mut dump));
        Value::Object(dump.0)
    }

    pub fn checkpoint(&self) -> Checkpoint {
        Checkpoint {
            now: self.now,
            settings: self.settings.clone(),
            ids: self.ids.clone(),
            objects: self.objects(),
        }
    }

    pub fn restore(&mut self, mut checkpoint: Checkpoint) {
        self.clock.advance(checkpoint.now.since(self.now));
        (self.settings, self.ids) = (checkpoint.settings, checkpoint.ids);
        self.swap(&mut checkpoint.objects);
    }

    fn settle(&mut self) {
        self.now = self.clock.now();
        SERVICES.iter().for_each(|service| service.settle(self));
    }
}

impl Settings {
    /// Every setting there is.
    pub fn table() -> impl Iterator<Item = &'static Setting> {
        let own = SERVICES.iter().flat_map(|service| service.settings());
        own.chain(settings::SHARED).copied()
    }

    /// Those of one service.
    pub fn of(name: &str) -> impl Iterator<Item = &'static Setting> {
        let named = SERVICES.iter().filter(move |it| it.name() == name);
        named.flat_map(|service| service.settings()).copied()
    }
}

impl Dump {
    pub fn find(&self, arn: &str) -> Option<&Value> {
        self.0.values().find_map(|objects| objects.get(arn))
    }

    /// `kind` is the Terraform type without `aws_`, such as `cloudfront_distribution`.
    pub fn add(&mut self, kind: &str, arn: &str, mut object: Value) {
        drop_nulls(&mut object);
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
