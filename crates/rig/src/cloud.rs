//! A local AWS: our simulator, or an emulator that others wrote.

use std::net::{SocketAddr, TcpListener, TcpStream};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;
use std::sync::Mutex;

use tempfile::TempDir;

use crate::http::{self, Reply};
use crate::{Run, Running, eventually, tools};

/// Stops when its last clone is dropped. Each stack holds one.
#[derive(Clone)]
pub struct Cloud(Arc<Server>);

/// How to start `awsedge sim`.
#[derive(Clone, Debug)]
pub struct Simulator {
    pub speed: u32,
    /// Each is a `KEY=VALUE` for `--set`. A later one wins.
    pub settings: Vec<String>,
    /// Further arguments, such as `--seed` and `--origin`.
    pub args: Vec<String>,
    /// The folder of `awsedge` and the plugin.
    pub programs: PathBuf,
}

impl Simulator {
    /// Longer than any scenario, unless it calls [`Cloud::drain_replicas`].
    pub const REPLICA_LIFETIME: u64 = 10_000_000;

    pub fn set(mut self, settings: &[&str]) -> Self {
        self.settings
            .extend(settings.iter().map(|&setting| setting.to_owned()));
        self
    }

    #[track_caller]
    pub fn start(self) -> Cloud {
        let home = home();
        let mut command = clean_command(&self.programs.join("awsedge"), home.path());
        command.env("PATH", tools::path_with(&tools::required(tools::node())));
        command.args([
            "sim",
            "--listen",
            "127.0.0.1:0",
            "--speed",
            &self.speed.to_string(),
        ]);
        command
            .args(self.settings.iter().flat_map(|setting| ["--set", setting]))
            .args(&self.args);
        let mut process = Running::start(command);
        let greeting = process.wait_for("\n").stdout();
        let address = greeting
            .lines()
            .next()
            .and_then(|line| line.strip_prefix("listening on http://")?.parse().ok());
        let address = address.unwrap_or_else(|| panic!("the simulator began with {greeting:?}"));
        Cloud(Arc::new(Server {
            address,
            process: Some(Mutex::new(process)),
            programs: self.programs,
            home,
        }))
    }
}

impl Default for Simulator {
    /// A distribution deploys in under a second, and a busy machine times no function out.
    fn default() -> Self {
        Self {
            speed: 300,
            settings: vec![
                format!("replica_lifetime={}", Self::REPLICA_LIFETIME),
                "lambda_timeout_slack=60".to_owned(),
            ],
            args: Vec::new(),
            programs: crate::programs(),
        }
    }
}

impl Cloud {
    #[track_caller]
    pub fn start() -> Self {
        Simulator::default().start()
    }

    /// A simulator with settings such as `function_publish=900`.
    #[track_caller]
    pub fn with(settings: &[&str]) -> Self {
        Simulator::default().set(settings).start()
    }

    /// A simulator that the caller runs.
    pub fn at(address: SocketAddr) -> Self {
        Self(Arc::new(Server {
            address,
            process: None,
            programs: crate::programs(),
            home: home(),
        }))
    }

    /// ministack, which has no edge and no `/_sim/` controls.
    #[track_caller]
    pub fn ministack() -> Self {
        let free = TcpListener::bind("127.0.0.1:0").and_then(|listener| listener.local_addr());
        let address = free.expect("loopback has a free port");
        let home = home();
        let mut command = clean_command(&tools::required(tools::ministack()), home.path());
        // Left to itself it listens on every interface, and cleans up Docker containers.
        command
            .env("BIND_HOST", "127.0.0.1")
            .env("IOT_MTLS_ENABLED", "0")
            .env("DOCKER_HOST", "unix:///nonexistent")
            .env("GATEWAY_PORT", address.port().to_string())
            .env("TMPDIR", home.path());
        let process = Some(Mutex::new(Running::start(command)));
        eventually("ministack listens", || TcpStream::connect(address).is_ok());
        Self(Arc::new(Server {
            address,
            process,
            programs: crate::programs(),
            home,
        }))
    }

    pub fn address(&self) -> SocketAddr {
        self.0.address
    }

    pub fn endpoint(&self) -> String {
        format!("http://{}", self.address())
    }

    pub fn programs(&self) -> &Path {
        &self.0.programs
    }

    pub fn pid(&self) -> i32 {
        self.process().pid()
    }

    /// What the simulator has printed: a line for each viewer request.
    pub fn printed(&self) -> String {
        self.process().stdout()
    }

    /// What a viewer gets for `domain` or `domain/path?query`.
    #[track_caller]
    pub fn view(&self, url: &str) -> Reply {
        let (domain, path) = url
            .find('/')
            .map_or((url, "/"), |slash| url.split_at(slash));
        self.request("GET", path, &[("Host", domain)], "")
    }

    /// Invokes a function, by any of its names, with an empty event.
    #[track_caller]
    pub fn invoke(&self, function: &str) -> Reply {
        let function = function.replace(':', "%3A");
        let path = format!("/2015-03-31/functions/{function}/invocations");
        self.call("lambda", "POST", &path, "{}")
    }

    /// An AWS call in us-east-1 without an SDK. Neither kind of server checks signatures.
    #[track_caller]
    pub fn call(&self, service: &str, method: &str, path: &str, body: &str) -> Reply {
        self.call_with(service, method, path, &[], body)
    }

    #[track_caller]
    pub fn call_with(
        &self,
        service: &str,
        method: &str,
        path: &str,
        headers: &[(&str, &str)],
        body: &str,
    ) -> Reply {
        let authorization = format!(
            "AWS4-HMAC-SHA256 Credential=test/20260101/us-east-1/{service}/aws4_request, SignedHeaders=host, Signature={:064}",
            0
        );
        let headers = [&[("Authorization", &*authorization)], headers].concat();
        self.request(method, path, &headers, body)
    }

    /// Makes an S3 bucket with versioning, whose objects may have any ACL.
    #[track_caller]
    pub fn make_bucket(&self, name: &str) {
        let enabled = "<VersioningConfiguration><Status>Enabled</Status></VersioningConfiguration>";
        let with_acls = [("x-amz-object-ownership", "ObjectWriter")];
        self.call_with("s3", "PUT", &format!("/{name}"), &with_acls, "")
            .ok();
        self.call("s3", "DELETE", &format!("/{name}?publicAccessBlock"), "")
            .ok();
        self.call("s3", "PUT", &format!("/{name}?versioning"), enabled)
            .ok();
    }

    #[track_caller]
    pub fn request(
        &self,
        method: &str,
        path: &str,
        headers: &[(&str, &str)],
        body: impl AsRef<[u8]>,
    ) -> Reply {
        match http::exchange(self.address(), method, path, headers, body.as_ref()) {
            Ok(reply) => reply,
            Err(error) => panic!("{method} {path}: {error:#}"),
        }
    }

    /// Runs `awsedge` against this cloud, whatever its exit code.
    #[track_caller]
    pub fn awsedge(&self, args: &[&str]) -> Run {
        let mut command = self.command(&self.programs().join("awsedge"));
        command.args(args);
        Running::start(command).finish()
    }

    #[track_caller]
    pub fn sweep(&self) -> Run {
        self.awsedge(&["sweep"]).ok()
    }

    /// A command whose whole environment points at this cloud, with dummy credentials and an empty home.
    pub fn command(&self, program: &Path) -> Command {
        let mut command = clean_command(program, self.0.home.path());
        command.env("AWS_ENDPOINT_URL", self.endpoint()).envs([
            ("AWS_ACCESS_KEY_ID", "test"),
            ("AWS_SECRET_ACCESS_KEY", "test"),
            ("AWS_REGION", "us-east-1"),
        ]);
        command
    }

    fn process(&self) -> std::sync::MutexGuard<'_, Running> {
        let process = self.0.process.as_ref().expect("the rig started this cloud");
        process
            .lock()
            .unwrap_or_else(std::sync::PoisonError::into_inner)
    }
}

struct Server {
    address: SocketAddr,
    process: Option<Mutex<Running>>,
    programs: PathBuf,
    home: TempDir,
}

fn home() -> TempDir {
    TempDir::with_prefix("awsedge-home-").expect("the temporary folder takes files")
}

fn clean_command(program: &Path, home: &Path) -> Command {
    let mut command = Command::new(program);
    command.env_clear().current_dir(home).env("HOME", home);
    command.env("PATH", std::env::var_os("PATH").unwrap_or_default());
    command.envs([
        ("AWS_EC2_METADATA_DISABLED", "true"),
        ("CHECKPOINT_DISABLE", "1"),
    ]);
    command
}
