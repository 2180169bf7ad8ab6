//! A command under way, and what it left when it ended.

use std::fmt;
use std::fs;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::{Duration, Instant};

use serde_json::Value;
use tempfile::NamedTempFile;

/// How long anything may take before it counts as hung. No test asserts on speed.
pub const PATIENCE: Duration = Duration::from_secs(480);

/// A command that has ended.
#[derive(Clone, Debug)]
pub struct Run {
    pub command: String,
    /// `None` if a signal ended it.
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
    pub elapsed: Duration,
    /// The peak resident bytes of the largest of its processes.
    pub peak_memory: u64,
}

/// A command under way, in a process group of its own as under a shell. Dropping it kills it.
pub struct Running {
    command: String,
    pid: i32,
    stdout: NamedTempFile,
    stderr: NamedTempFile,
    core_log: Option<NamedTempFile>,
    ending: Receiver<Ending>,
    ended: Option<Ending>,
}

impl Run {
    #[track_caller]
    pub fn ok(self) -> Self {
        assert!(self.code == Some(0), "expected success, but {self}");
        self
    }

    #[track_caller]
    pub fn failed(self) -> Self {
        assert!(self.code != Some(0), "expected a failure, but {self}");
        self
    }

    /// Asserts that the output holds `phrase`, however Terraform wrapped its lines.
    #[track_caller]
    pub fn says(&self, phrase: &str) -> &Self {
        assert!(self.mentions(phrase), "expected {phrase:?}, but {self}");
        self
    }

    #[track_caller]
    pub fn never_says(&self, phrase: &str) -> &Self {
        assert!(
            !self.mentions(phrase),
            "did not expect {phrase:?}, but {self}"
        );
        self
    }

    pub fn mentions(&self, phrase: &str) -> bool {
        let unwrapped = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
        unwrapped(&self.text()).contains(&unwrapped(phrase))
    }

    /// Standard output, then standard error.
    pub fn text(&self) -> String {
        format!("{}{}", self.stdout, self.stderr)
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        match serde_json::from_str(&self.stdout) {
            Ok(json) => json,
            Err(error) => panic!("expected JSON ({error}), but {self}"),
        }
    }
}

impl fmt::Display for Run {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.code {
            Some(code) => writeln!(out, "`{}` exited with {code}:", self.command)?,
            None => writeln!(out, "`{}` was killed:", self.command)?,
        }
        let lines: Vec<_> = self.stdout.lines().collect();
        // Errors go to standard error, and a long plan before them is noise.
        let shown = if self.stderr.is_empty() { 200 } else { 15 };
        let left_out = lines.len().saturating_sub(shown);
        if left_out > 0 {
            writeln!(out, "[{left_out} lines left out]")?;
        }
        write!(out, "{}\n{}", lines[left_out..].join("\n"), self.stderr)
    }
}

impl Running {
    #[track_caller]
    pub fn start(command: Command) -> Self {
        Self::spawn(command, None)
    }

    /// Starts Terraform or OpenTofu, so that [`Self::finish`] also checks its log.
    #[track_caller]
    pub(crate) fn start_core(mut command: Command) -> Self {
        let log = scratch_file();
        // WARN is the quietest level that shows a tolerated inconsistency.
        command
            .env("TF_LOG_CORE", "WARN")
            .env("TF_LOG_PATH", log.path());
        Self::spawn(command, Some(log))
    }

    pub fn pid(&self) -> i32 {
        self.pid
    }

    /// Standard output so far.
    pub fn stdout(&self) -> String {
        read(self.stdout.path())
    }

    /// Waits until standard output holds `phrase`.
    #[track_caller]
    pub fn wait_for(&mut self, phrase: &str) -> &mut Self {
        let start = Instant::now();
        loop {
            let over = self.wait(Duration::from_millis(5)) || start.elapsed() > PATIENCE;
            if self.stdout().contains(phrase) {
                return self;
            }
            assert!(!over, "never printed {phrase:?}: {}", self.collect());
        }
    }

    pub fn has_ended(&mut self) -> bool {
        self.wait(Duration::ZERO)
    }

    /// Presses Ctrl-C.
    pub fn interrupt(&mut self) -> &mut Self {
        self.signal(libc::SIGINT);
        self
    }

    /// `kill -9`, for the command and all that it started.
    pub fn kill(&mut self) -> &mut Self {
        self.signal(libc::SIGKILL);
        self
    }

    /// Waits for the end, whatever the exit code.
    #[track_caller]
    pub fn finish(&mut self) -> Run {
        self.finish_within(PATIENCE)
    }

    #[track_caller]
    pub fn finish_within(&mut self, patience: Duration) -> Run {
        let ended = self.wait(patience);
        let run = self.collect();
        assert!(ended, "still running after {patience:?}: {run}");
        if let Some(log) = &self.core_log {
            let log = read(log.path());
            let found = tolerated_inconsistencies(&log);
            assert!(
                found.is_empty(),
                "core tolerated an inconsistent result after apply:\n{found}\n{run}"
            );
        }
        run
    }

    #[track_caller]
    fn spawn(mut command: Command, core_log: Option<NamedTempFile>) -> Self {
        let (stdout, stderr) = (scratch_file(), scratch_file());
        let writer = |file: &NamedTempFile| file.reopen().expect("the file was just made");
        command
            .stdin(Stdio::null())
            .stdout(writer(&stdout))
            .stderr(writer(&stderr))
            .process_group(0);
        let name = Path::new(command.get_program())
            .file_name()
            .unwrap_or_default();
        let words = std::iter::once(name).chain(command.get_args());
        let line = words
            .map(|word| word.to_string_lossy())
            .collect::<Vec<_>>()
            .join(" ");
        let start = Instant::now();
        let pid = match command.spawn() {
            Ok(child) => child.id().cast_signed(),
            Err(error) => panic!("cannot run {}: {error}", command.get_program().display()),
        };
        let (sender, ending) = mpsc::channel();
        thread::spawn(move || sender.send(Ending::of(pid, start)));
        Self {
            command: line,
            pid,
            stdout,
            stderr,
            core_log,
            ending,
            ended: None,
        }
    }

    /// Whether the command has ended within `limit`.
    fn wait(&mut self, limit: Duration) -> bool {
        self.ended = self.ended.or_else(|| self.ending.recv_timeout(limit).ok());
        self.ended.is_some()
    }

    fn signal(&mut self, signal: i32) {
        if !self.has_ended() {
            // SAFETY: `kill` takes no pointers, and the group is that of our own live child.
            unsafe { libc::kill(-self.pid, signal) };
        }
    }

    fn collect(&self) -> Run {
        let ending = self.ended.unwrap_or_default();
        Run {
            command: self.command.clone(),
            code: ending.code,
            stdout: self.stdout(),
            stderr: read(self.stderr.path()),
            elapsed: ending.elapsed,
            peak_memory: ending.peak_memory,
        }
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        // The simulator ends its function processes when it is asked first.
        self.signal(libc::SIGTERM);
        if !self.wait(Duration::from_secs(5)) {
            self.signal(libc::SIGKILL);
        }
    }
}

#[derive(Clone, Copy, Default)]
struct Ending {
    code: Option<i32>,
    elapsed: Duration,
    peak_memory: u64,
}

impl Ending {
    /// Waits with `wait4`, since the standard library does not tell a child's memory.
    fn of(pid: i32, start: Instant) -> Self {
        let mut status = 0;
        // SAFETY: `rusage` is plain numbers, for which zero is valid.
        let mut usage: libc::rusage = unsafe { std::mem::zeroed() };
        // SAFETY: both pointers are to live locals of the right types.
        while unsafe { libc::wait4(pid, &mut status, 0, &mut usage) } != pid {
            if std::io::Error::last_os_error().kind() != std::io::ErrorKind::Interrupted {
                return Self::default();
            }
        }
        let unit = if cfg!(target_os = "macos") { 1 } else { 1024 };
        Self {
            code: libc::WIFEXITED(status).then(|| libc::WEXITSTATUS(status)),
            elapsed: start.elapsed(),
            peak_memory: u64::try_from(usage.ru_maxrss).unwrap_or_default() * unit,
        }
    }
}

/// The entries in which core, because of the legacy type system flag, let a result differ from its
/// plan. It words a changed value during a refresh, and a filled-in default, otherwise.
fn tolerated_inconsistencies(log: &str) -> String {
    let mut wanted = false;
    let lines = log.lines().filter(|line| {
        if line.starts_with(|first: char| first.is_ascii_digit()) {
            wanted =
                line.contains("produced an unexpected new value") && line.contains("tolerating it");
        }
        wanted
    });
    lines.collect::<Vec<_>>().join("\n")
}

fn scratch_file() -> NamedTempFile {
    NamedTempFile::new().expect("the temporary folder takes files")
}

fn read(path: &Path) -> String {
    String::from_utf8_lossy(&fs::read(path).unwrap_or_default()).into_owned()
}
