//! A local AWS that serves traffic.
//!
//! One port serves every AWS service, the edge, and the controls under `/_sim/`. All objects live
//! in one `World` behind one lock. Nothing runs on a timer: whoever takes the lock first brings
//! the world up to the simulated clock, so a jump of hours costs the same as a tick.

mod api;
mod clock;
mod edge;
mod error;
mod gate;
mod ids;
mod journal;
mod protocol;
mod rates;
mod runtime;
mod server;
mod services;
mod settings;
mod tags;
mod wildcard;

use std::collections::BTreeMap;
use std::net::{Ipv4Addr, SocketAddr};
use std::sync::Arc;

use tokio::net::TcpListener;
use tokio::task::JoinHandle;

pub use gate::Fault;
use gate::Gate;
pub use journal::{Call, Change, FaultKind};
pub use services::{Checkpoint, Printer};
use services::{Shared, World};
pub use settings::{Kind, Setting, SettingError, Settings};

/// The URL that answers for an origin.
pub type Origin = http::Uri;

/// How to start a simulator.
#[derive(Clone)]
pub struct Options {
    /// Port 0 picks a free one.
    pub listen: SocketAddr,
    /// Simulated seconds per real second. At 0 the clock moves only by [`Sim::advance`].
    pub speed: f64,
    pub seed: u64,
    pub settings: Settings,
    /// An origin's domain name, in lower case, and the URL that answers for it.
    pub origins: BTreeMap<String, Origin>,
    /// The emulator that answers for services which are not simulated.
    pub forward: Option<Origin>,
    pub printer: Option<Printer>,
}

/// A running simulator. Dropping it closes the port and ends its function processes.
pub struct Sim {
    address: SocketAddr,
    gate: Arc<Gate>,
    server: JoinHandle<()>,
}

#[derive(Debug, thiserror::Error)]
pub enum StartError {
    #[error("cannot listen on {address}: {cause}. Choose another address; port 0 picks a free one")]
    Listen {
        address: SocketAddr,
        cause: std::io::Error,
    },
    #[error("the speed must be between 0 and {max}, not {0}", max = clock::MAX_SPEED)]
    Speed(f64),
}

impl Default for Options {
    fn default() -> Self {
        Self {
            listen: (Ipv4Addr::LOCALHOST, 0).into(),
            speed: 1.0,
            seed: 0,
            settings: Settings::default(),
            origins: BTreeMap::new(),
            forward: None,
            printer: None,
        }
    }
}

impl Sim {
    pub async fn start(options: Options) -> Result<Self, StartError> {
        if !(0.0..=clock::MAX_SPEED).contains(&options.speed) {
            return Err(StartError::Speed(options.speed));
        }
        let failed = |cause| StartError::Listen {
            address: options.listen,
            cause,
        };
        let listener = TcpListener::bind(options.listen).await.map_err(failed)?;
        let address = listener.local_addr().map_err(failed)?;
        let world = World::new(options.speed, options.seed, options.settings);
        let shared = Shared::new(world, options.origins, options.printer, address);
        let gate = Arc::new(Gate::new(shared, options.seed, options.forward));
        let server = tokio::spawn(server::serve(listener, Arc::clone(&gate)));
        Ok(Self {
            address,
            gate,
            server,
        })
    }

    pub fn address(&self) -> SocketAddr {
        self.address
    }

    pub fn url(&self) -> String {
        format!("http://{}", self.address)
    }

    /// The simulated time, in seconds since 1970.
    pub fn now(&self) -> f64 {
        self.gate.shared.world().now.epoch_seconds()
    }

    /// Moves the simulated clock forward.
    pub fn advance(&self, seconds: f64) {
        self.gate.shared.advance(seconds);
    }

    /// Changes a setting. Work already under way keeps the duration that it started with.
    pub fn set(&self, key: &str, value: &str) -> Result<(), SettingError> {
        self.gate.shared.world().settings.set(key, value)
    }

    pub fn checkpoint(&self) -> Checkpoint {
        self.gate.shared.world().checkpoint()
    }

    /// Takes the checkpoint's objects and settings, and moves the clock forward to its time.
    pub fn restore(&self, checkpoint: &Checkpoint) {
        self.gate.shared.world().restore(checkpoint.clone());
    }

    /// Panics on a fault that could never hit a call, such as one whose operation is misspelt.
    pub fn inject(&self, fault: Fault) {
        let added = self.gate.faults().add(fault);
        added.expect("the fault is valid");
    }

    pub fn clear_faults(&self) {
        self.gate.faults().clear();
    }

    /// The API calls so far, oldest first.
    pub fn calls(&self) -> Vec<Call> {
        self.gate.shared.world().journal.calls().cloned().collect()
    }

    /// When each change became live, oldest first.
    pub fn changes(&self) -> Vec<Change> {
        self.gate.shared.world().journal.changes()
    }

    /// Forgets the calls and changes so far.
    pub fn clear_calls(&self) {
        self.gate.shared.world().journal.clear();
    }

    /// Every object, as `{kind: {ARN: object}}`. An empty account gives `{}`.
    pub fn state(&self) -> serde_json::Value {
        self.gate.shared.world().dump()
    }
}

impl Drop for Sim {
    fn drop(&mut self) {
        self.server.abort();
        self.gate.shared.sandboxes.stop();
    }
}
