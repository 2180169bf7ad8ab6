//! The command that runs a function: its interpreter, and the whole of its environment.

use std::env::consts::EXE_SUFFIX;
use std::net::SocketAddr;
use std::path::{Path, PathBuf};

use tokio::process::Command;

use super::{Failure, Program};

/// On Windows `python3` opens a shop.
const PYTHON: &str = if cfg!(windows) { "python" } else { "python3" };

/// The variables that name a home or a temporary folder.
const SCRATCH: &[&str] = match cfg!(windows) {
    true => &["HOME", "USERPROFILE", "TEMP", "TMP"],
    false => &["HOME", "TMPDIR"],
};

pub struct Runtime {
    interpreter: PathBuf,
    simulator: SocketAddr,
    pub bootstrap_name: &'static str,
    pub bootstrap: &'static str,
}

impl Runtime {
    /// Whichever version is on `PATH` stands in for the one that the function names.
    pub fn of(program: &Program, simulator: SocketAddr) -> Result<Self, Failure> {
        if program.deployment.settings.get("DurableConfig").is_some() {
            return Err(Failure::Unsupported("running durable functions".into()));
        }
        let (command, product, bootstrap_name, bootstrap) = match program.deployment.text("Runtime")
        {
            "" => return Err(Failure::Unsupported("running container images".into())),
            node if node.starts_with("nodejs") => (
                "node",
                "Node.js",
                "bootstrap.cjs",
                include_str!("bootstrap.cjs"),
            ),
            python if python.starts_with("python3") => (
                PYTHON,
                "Python 3",
                "bootstrap.py",
                include_str!("bootstrap.py"),
            ),
            other => return Err(Failure::Unsupported(format!("running {other} functions"))),
        };
        let interpreter = std::env::split_paths(&std::env::var_os("PATH").unwrap_or_default())
            .filter_map(|folder| std::path::absolute(folder.join(format!("{command}{EXE_SUFFIX}"))).ok())
            .find(|path| path.is_file())
            .ok_or_else(|| {
                Failure::Machine(format!(
                    "The simulator needs `{command}` to run {}. Install {product}, put it on PATH and start the simulator again.",
                    program.name
                ))
            })?;
        Ok(Self {
            interpreter,
            simulator,
            bootstrap_name,
            bootstrap,
        })
    }

    /// `folder` holds the bootstrap, the code in `task`, the layers in `opt`, and `tmp`.
    pub fn command(&self, program: &Program, folder: &Path) -> Command {
        let settings = &program.deployment.settings;
        let paths = |folders: &[PathBuf]| std::env::join_paths(folders).unwrap_or_default();
        let beside = self.interpreter.parent().unwrap_or(folder).to_owned();
        let own = settings["Environment"]["Variables"]
            .as_object()
            .into_iter()
            .flatten();
        let runtime = program.deployment.text("Runtime");
        let node = runtime.trim_start_matches("nodejs").trim_end_matches(".x");
        let in_layers = |places: [String; 2]| paths(&places.map(|it| folder.join("opt").join(it)));
        let initialization = match program.is_provisioned {
            true => "provisioned-concurrency",
            false => "on-demand",
        };
        let windows = std::env::var_os("SystemRoot").map(PathBuf::from);
        let system = match &windows {
            Some(root) => [root.join("System32"), root.clone()],
            None => ["/usr/bin".into(), "/bin".into()],
        };
        let programs = [&[beside][..], &system, &[folder.join("opt").join("bin")]].concat();
        let mut command = Command::new(&self.interpreter);
        command
            .arg(folder.join(self.bootstrap_name))
            .current_dir(folder.join("task"))
            .env_clear()
            .env("PATH", paths(&programs))
            // On Windows neither interpreter starts without it.
            .envs(windows.map(|it| ("SystemRoot", it)))
            .env(
                "NODE_PATH",
                in_layers([
                    format!("nodejs/node{node}/node_modules"),
                    "nodejs/node_modules".into(),
                ]),
            )
            .env(
                "PYTHONPATH",
                in_layers([
                    format!("python/lib/{runtime}/site-packages"),
                    "python".into(),
                ]),
            )
            .env("LAMBDA_RUNTIME_DIR", folder)
            .env("LAMBDA_TASK_ROOT", folder.join("task"))
            .envs(SCRATCH.iter().map(|name| (name, folder.join("tmp"))))
            .envs([
                ("LANG", "C.UTF-8"),
                ("TZ", "UTC"),
                ("PYTHONUNBUFFERED", "1"),
                ("PYTHONUTF8", "1"),
                // An SDK that finds no credentials must not look for this machine's.
                ("AWS_EC2_METADATA_DISABLED", "true"),
                ("AWS_ENDPOINT_URL", &format!("http://{}", self.simulator)),
                ("AWS_ACCESS_KEY_ID", &program.access_key),
                ("AWS_SECRET_ACCESS_KEY", "simulated"),
                ("AWS_SESSION_TOKEN", "simulated"),
                ("AWS_LAMBDA_RUNTIME_API", &self.simulator.to_string()),
                ("AWS_LAMBDA_INITIALIZATION_TYPE", initialization),
                ("AWS_REGION", &program.owner.region),
                ("AWS_DEFAULT_REGION", &program.owner.region),
                ("AWS_EXECUTION_ENV", &format!("AWS_Lambda_{runtime}")),
                ("AWS_LAMBDA_FUNCTION_NAME", &program.name),
                ("AWS_LAMBDA_FUNCTION_VERSION", &program.version),
                (
                    "AWS_LAMBDA_FUNCTION_MEMORY_SIZE",
                    &settings["MemorySize"].to_string(),
                ),
                ("AWS_LAMBDA_LOG_GROUP_NAME", &program.log_group),
                ("AWS_LAMBDA_LOG_STREAM_NAME", &program.log_stream()),
                ("_HANDLER", program.deployment.text("Handler")),
            ])
            .envs(own.map(|(name, value)| (name, value.as_str().unwrap_or_default())));
        command
    }
}
