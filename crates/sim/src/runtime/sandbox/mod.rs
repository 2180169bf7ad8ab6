//! Runs functions' code in `node` and `python3` child processes, and keeps them warm.
//!
//! A process has a folder of its own and a clean environment. That guards against accidents, not
//! against hostile code: it runs as the user who started the simulator.

mod deployment;
mod process;
mod runtime;
mod unpack;

use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use process::Process;
use serde_json::{Value, json};
use tokio::sync::{Semaphore, watch};

pub use deployment::{Code, Deployment};

use crate::api::Caller;

/// Calls beyond this many wait their turn.
const MAX_BUSY: usize = 16;
const MAX_IDLE: usize = 8;
/// Provisioned concurrency may take this long to load a handler.
const INIT_LIMIT: Duration = Duration::from_secs(130);

/// What a process is started with.
#[derive(Clone)]
pub struct Program {
    pub deployment: Arc<Deployment>,
    pub owner: Caller,
    pub name: String,
    pub version: String,
    pub log_group: String,
    /// That of a session of its role.
    pub access_key: String,
    pub is_provisioned: bool,
}

pub struct Run {
    pub result: Result<Value, Failure>,
    /// The loading of the handler, if the process is new.
    pub init: Option<Part>,
    pub call: Part,
    /// In MB.
    pub memory_used: u64,
}

#[derive(Default)]
pub struct Part {
    pub lines: Vec<Line>,
    pub time: Duration,
}

pub struct Line {
    /// For what went through the runtime's logger, and not straight to the output.
    pub level: Option<String>,
    pub text: String,
}

#[derive(Debug, thiserror::Error)]
pub enum Failure {
    /// The code threw, crashed or timed out. This is Lambda's error object.
    #[error("{}: {}", .0["errorType"].as_str().unwrap_or("Error"), .0["errorMessage"].as_str().unwrap_or_default())]
    Function(Value),
    #[error("the simulator does not implement {0}")]
    Unsupported(String),
    /// This machine lacks something, and the text says what.
    #[error("{0}")]
    Machine(String),
}

pub struct Sandboxes {
    /// Least recently used first.
    idle: Mutex<Vec<(Program, Process)>>,
    busy: Semaphore,
    /// Where a function reaches the simulator.
    address: SocketAddr,
    stopped: watch::Sender<bool>,
}

impl Run {
    pub fn lines(&self) -> impl Iterator<Item = &Line> {
        let parts = self.init.iter().chain([&self.call]);
        parts.flat_map(|part| &part.lines)
    }
}

impl Sandboxes {
    pub fn new(mut address: SocketAddr) -> Self {
        if address.ip().is_unspecified() {
            address.set_ip(match address {
                SocketAddr::V4(_) => Ipv4Addr::LOCALHOST.into(),
                SocketAddr::V6(_) => Ipv6Addr::LOCALHOST.into(),
            });
        }
        Self {
            idle: Mutex::default(),
            busy: Semaphore::new(MAX_BUSY),
            address,
            stopped: watch::Sender::new(false),
        }
    }

    /// The call is ended `slack` seconds after its timeout.
    pub async fn invoke(
        &self,
        program: &Program,
        event: &Value,
        mut context: Value,
        slack: u64,
    ) -> Run {
        let seconds = program.deployment.settings["Timeout"]
            .as_u64()
            .unwrap_or_default();
        context["timeoutSeconds"] = seconds.into();
        let message = json!({"event": event, "context": context});
        self.run(
            program,
            Some((message, Duration::from_secs(seconds + slack))),
        )
        .await
    }

    /// Loads the handler without calling it.
    pub async fn warm(&self, program: &Program) -> Run {
        self.run(program, None).await
    }

    /// Ends every process, busy or idle.
    pub fn stop(&self) {
        self.stopped.send_replace(true);
        self.idle().clear();
    }

    async fn run(&self, program: &Program, call: Option<(Value, Duration)>) -> Run {
        let mut run = Run {
            result: Ok(Value::Null),
            init: None,
            call: Part::default(),
            memory_used: 0,
        };
        let mut stopped = self.stopped.subscribe();
        let result = tokio::select! {
            biased;
            _ = stopped.wait_for(|stopped| *stopped) => Err(Failure::Machine("the simulator is stopping".into())),
            result = self.use_process(program, call, &mut run) => result,
        };
        Run { result, ..run }
    }

    /// A process that fails other than by throwing is dropped, which ends it.
    async fn use_process(
        &self,
        program: &Program,
        call: Option<(Value, Duration)>,
        run: &mut Run,
    ) -> Result<Value, Failure> {
        let _turn = self.busy.acquire().await;
        let mut process = match self.take_idle(program) {
            Some(process) => process,
            None => {
                let mut process = Process::start(program, self.address).await?;
                process
                    .exchange(None, INIT_LIMIT, run.init.insert(Part::default()))
                    .await??;
                process
            }
        };
        run.memory_used = process.memory_used;
        let result = match call {
            Some((message, limit)) => {
                process
                    .exchange(Some(&message), limit, &mut run.call)
                    .await?
            }
            None => Ok(Value::Null),
        };
        run.memory_used = process.memory_used;
        let mut idle = self.idle();
        if idle.len() == MAX_IDLE {
            idle.remove(0);
        }
        if !*self.stopped.borrow() {
            idle.push((program.clone(), process));
        }
        result
    }

    fn take_idle(&self, wanted: &Program) -> Option<Process> {
        let mut idle = self.idle();
        idle.retain_mut(|(_, process)| process.is_alive());
        let index = idle.iter().rposition(|(program, _)| {
            Arc::ptr_eq(&program.deployment, &wanted.deployment)
                && (&program.name, &program.version) == (&wanted.name, &wanted.version)
                && program.owner.region == wanted.owner.region
                && program.is_provisioned == wanted.is_provisioned
        })?;
        Some(idle.remove(index).1)
    }

    fn idle(&self) -> MutexGuard<'_, Vec<(Program, Process)>> {
        self.idle.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Program {
    pub fn log_stream(&self) -> String {
        let deployed = self.deployment.modified;
        // Other functions may share a group of the user's own.
        let is_shared = self.log_group != format!("/aws/lambda/{}", self.name);
        let function = if is_shared { self.name.as_str() } else { "" };
        format!(
            "{}/{function}[{}]{:032x}",
            deployed.format("%Y/%m/%d"),
            self.version,
            deployed.epoch_millis()
        )
    }
}

impl Failure {
    fn function(kind: &str, message: impl Into<String>) -> Self {
        Self::Function(json!({"errorType": kind, "errorMessage": message.into()}))
    }
}
