//! One function process.
//!
//! It reads a line of JSON for each call. It answers on standard output, first for loading the
//! handler and then for each call, with a line that starts with a token. The token, `!` and
//! a JSON list of a level and a text is a message of its logger. All else is plain output.

use std::io;
use std::net::SocketAddr;
use std::process::Stdio;
use std::sync::Arc;
use std::time::{Duration, Instant};

use serde_json::Value;
use tempfile::TempDir;
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::process::{Child, ChildStdin};
use tokio::sync::mpsc;

use super::runtime::Runtime;
use super::{Failure, Line, Part, Program, unpack};
use crate::ids::Ids;

const MAX_RESULT: usize = 6_291_556;
const MAX_LOG_LINE: usize = 16_384;
const MAX_LOG_LINES: usize = 1000;

/// Dropping it ends the process, and any that it started, and removes its folder.
pub struct Process {
    child: Child,
    input: ChildStdin,
    lines: mpsc::Receiver<String>,
    token: String,
    /// In MB, as it last said.
    pub memory_used: u64,
    _watchdog: Option<Child>,
    _folder: TempDir,
}

impl Process {
    pub async fn start(program: &Program, simulator: SocketAddr) -> Result<Self, Failure> {
        let runtime = Runtime::of(program, simulator)?;
        let deployment = Arc::clone(&program.deployment);
        let folder = tokio::task::spawn_blocking(move || unpack::deployment(&deployment)).await;
        let folder = (folder.map_err(io::Error::other).flatten()).map_err(|error| {
            Failure::function(
                "InvalidZipFileException",
                format!("The code cannot be unpacked: {error}"),
            )
        })?;
        Self::spawn(&runtime, program, folder).map_err(|error| {
            Failure::Machine(format!(
                "The simulator cannot start {}: {error}",
                program.name
            ))
        })
    }

    pub fn is_alive(&mut self) -> bool {
        matches!(self.child.try_wait(), Ok(None))
    }

    /// Sends `message`, if any, and waits for an answer. After an outer error the process is spent.
    pub async fn exchange(
        &mut self,
        message: Option<&Value>,
        limit: Duration,
        part: &mut Part,
    ) -> Result<Result<Value, Failure>, Failure> {
        let Self {
            input,
            lines,
            token,
            ..
        } = self;
        let send = async {
            if let Some(message) = message {
                // A process that has died shows as the end of its output.
                let _ = input.write_all(format!("{message}\n").as_bytes()).await;
            }
        };
        let both = async { tokio::join!(send, next_answer(lines, token, &mut part.lines)).1 };
        let started = Instant::now();
        let answer = tokio::time::timeout(limit, both).await;
        part.time = started.elapsed();
        let answer = answer.map_err(|_| {
            let message = format!("Task timed out after {:.2} seconds", limit.as_secs_f64());
            Failure::function("Sandbox.Timedout", message)
        })?;
        let answer = answer.ok_or_else(|| {
            Failure::function(
                "Runtime.ExitError",
                "Runtime exited without providing a reason",
            )
        })?;
        if answer.len() > MAX_RESULT {
            let message = format!(
                "Response payload size exceeded maximum allowed payload size ({MAX_RESULT} bytes)."
            );
            return Err(Failure::function("Function.ResponseSizeTooLarge", message));
        }
        let mut answer: serde_json::Map<String, Value> = serde_json::from_str(&answer)
            .map_err(|error| Failure::function("Runtime.MarshalError", error.to_string()))?;
        self.memory_used = (answer.get("memory").and_then(Value::as_u64)).unwrap_or_default() >> 20;
        Ok(match answer.remove("error") {
            Some(error) => Err(Failure::Function(error)),
            None => Ok(answer.remove("result").unwrap_or_default()),
        })
    }

    fn spawn(runtime: &Runtime, program: &Program, folder: TempDir) -> io::Result<Self> {
        std::fs::write(
            folder.path().join(runtime.bootstrap_name),
            runtime.bootstrap,
        )?;
        let token = Ids::new(fastrand::u64(..)).hex(32);
        let mut command = runtime.command(program, folder.path());
        command.arg(&token).kill_on_drop(true);
        command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        let watchdog = watchdog(&mut command, &folder)?;
        let mut child = command.spawn()?;
        let (Some(input), Some(output), Some(errors)) =
            (child.stdin.take(), child.stdout.take(), child.stderr.take())
        else {
            return Err(io::ErrorKind::BrokenPipe.into());
        };
        let (sender, lines) = mpsc::channel(16);
        tokio::spawn(forward_lines(output, sender.clone()));
        tokio::spawn(forward_lines(errors, sender));
        Ok(Self {
            child,
            input,
            lines,
            token,
            memory_used: 0,
            _watchdog: watchdog,
            _folder: folder,
        })
    }
}

/// Starts a shell that leads a new process group, and has `command` join it. When our end of its
/// input closes, as it does even if the simulator is killed, it clears up and ends that group.
#[cfg(unix)]
fn watchdog(command: &mut tokio::process::Command, folder: &TempDir) -> io::Result<Option<Child>> {
    let watchdog = tokio::process::Command::new("/bin/sh")
        .args(["-c", r#"read -r line; /bin/rm -rf -- "$0"; kill -s KILL 0"#])
        .arg(folder.path())
        .env_clear()
        .process_group(0)
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()?;
    let group = watchdog.id().ok_or(io::ErrorKind::NotFound)?;
    command.process_group(group.cast_signed());
    Ok(Some(watchdog))
}

/// Without process groups, a function process ends when it is dropped or its input closes.
#[cfg(not(unix))]
fn watchdog(_: &mut tokio::process::Command, _: &TempDir) -> io::Result<Option<Child>> {
    Ok(None)
}

async fn forward_lines(pipe: impl AsyncRead + Unpin, sender: mpsc::Sender<String>) {
    let mut pipe = BufReader::new(pipe);
    loop {
        let mut line = Vec::new();
        let mut bounded = (&mut pipe).take(MAX_RESULT as u64 + 1024);
        if !matches!(bounded.read_until(b'\n', &mut line).await, Ok(1..)) {
            return;
        }
        if sender
            .send(String::from_utf8_lossy(&line).trim_end().into())
            .await
            .is_err()
        {
            return;
        }
    }
}

async fn next_answer(
    lines: &mut mpsc::Receiver<String>,
    token: &str,
    logs: &mut Vec<Line>,
) -> Option<String> {
    loop {
        let line = lines.recv().await?;
        let (level, mut text) = match line.strip_prefix(token) {
            None => (None, line),
            Some(message) => match message.strip_prefix('!') {
                Some(logged) => serde_json::from_str(logged).unwrap_or((None, logged.into())),
                None => return Some(message.into()),
            },
        };
        if (level.is_some() || !text.is_empty()) && logs.len() < MAX_LOG_LINES {
            text.truncate(text.floor_char_boundary(MAX_LOG_LINE));
            text.shrink_to_fit();
            logs.push(Line { level, text });
        }
    }
}
