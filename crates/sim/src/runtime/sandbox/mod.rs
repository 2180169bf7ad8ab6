//! Runs functions' code in `node` and `python3` child processes, and keeps them warm.
//!
//! A process has a folder of its own and a clean environment. That guards against accidents, not
//! against hostile code: it runs as the user who started the simulator.

mod deployment;
mod process;
mod runtime;
mod unpack;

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
}

pub struct Run {
    pub result: Result<Value, Failure>,
    pub logs: Vec<String>,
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
    stopped: watch::Sender<bool>,
}

impl Default for Sandboxes {
    fn default() -> Self {
        Self {
            idle: Mutex::default(),
            busy: Semaphore::new(MAX_BUSY),
            stopped: watch::Sender::new(false),
        }
    }
}

impl Sandboxes {
    pub async fn invoke(&self, program: &Program, event: &Value, mut context: Value) -> Run {
        let seconds = program.deployment.settings["Timeout"]
            .as_u64()
            .unwrap_or_default();
        context["timeoutSeconds"] = seconds.into();
        let message = json!({"event": event, "context": context});
        self.run(program, Some((message, Duration::from_secs(seconds))))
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
        let mut logs = Vec::new();
        let mut stopped = self.stopped.subscribe();
        let result = tokio::select! {
            biased;
            _ = stopped.wait_for(|stopped| *stopped) => Err(Failure::Machine("the simulator is stopping".into())),
            result = self.use_process(program, call, &mut logs) => result,
        };
        Run { result, logs }
    }

    /// A process that fails other than by throwing is dropped, which ends it.
    async fn use_process(
        &self,
        program: &Program,
        call: Option<(Value, Duration)>,
        logs: &mut Vec<String>,
    ) -> Result<Value, Failure> {
        let _turn = self.busy.acquire().await;
        let mut process = match self.take_idle(program) {
            Some(process) => process,
            None => {
                let mut process = Process::start(program).await?;
                process.exchange(None, INIT_LIMIT, logs).await??;
                process
            }
        };
        let result = match call {
            Some((message, limit)) => process.exchange(Some(&message), limit, logs).await?,
            None => Ok(Value::Null),
        };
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
        format!(
            "{}/[{}]{:032x}",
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
