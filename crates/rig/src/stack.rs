//! One Terraform folder, and the commands that a scenario runs in it.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::atomic::{AtomicBool, Ordering};

use tempfile::TempDir;

use crate::mirror::{Mirror, endpoint_settings};
use crate::{Cli, Cloud, Install, Plan, Provider, Run, Running, stamping_handler, tools, zip};

const ENDPOINTS_FILE: &str = "old_release_endpoints.tf";

/// A temporary folder that starts with `versions.tf` and three zips: `v1.zip` and `v2.zip` (see
/// [`stamping_handler`]; they mark `one` and `two`), and `broken.zip`, which throws when loaded.
///
/// `init` runs before the first command. With `AWSEDGE_KEEP=1` the folder outlives the test.
pub struct Stack {
    cloud: Cloud,
    setup: Setup,
    root: TempDir,
    env: BTreeMap<String, Option<String>>,
    overlaid: bool,
    initialized: AtomicBool,
}

#[derive(Clone, Debug)]
pub struct Setup {
    pub cli: Cli,
    pub provider: Provider,
    pub install: Install,
}

impl Default for Setup {
    fn default() -> Self {
        tools::required(Cli::find()).into()
    }
}

impl From<Cli> for Setup {
    fn from(cli: Cli) -> Self {
        Self {
            cli,
            provider: Provider::Ours,
            install: Install::Launcher,
        }
    }
}

impl From<Provider> for Setup {
    fn from(provider: Provider) -> Self {
        Self {
            provider,
            ..Self::default()
        }
    }
}

impl Cloud {
    /// A stack on our provider.
    #[track_caller]
    pub fn stack(&self) -> Stack {
        self.stack_with(Setup::default())
    }

    #[track_caller]
    pub fn stack_with(&self, setup: impl Into<Setup>) -> Stack {
        Stack::new(self.clone(), setup.into())
    }
}

/// Files and settings.
impl Stack {
    #[track_caller]
    fn new(cloud: Cloud, setup: Setup) -> Self {
        let keep = std::env::var_os("AWSEDGE_KEEP").is_some();
        let root = tempfile::Builder::new()
            .prefix("awsedge-stack-")
            .disable_cleanup(keep)
            .tempdir();
        let root = root.expect("the temporary folder takes files");
        if keep {
            eprintln!("keeping {}", root.path().display());
        }
        let provider = setup.provider;
        let mut stack = Self {
            cloud,
            setup,
            root,
            env: BTreeMap::new(),
            overlaid: false,
            initialized: false.into(),
        };
        stack.require(provider);
        stack.write("../cli.tfrc", stack.mirror().cli_config());
        stack.zip("v1.zip", &stamping_handler("one"));
        stack.zip("v2.zip", &stamping_handler("two"));
        stack.zip("broken.zip", "throw new Error('no database');");
        stack
    }

    pub fn cli(&self) -> &Cli {
        &self.setup.cli
    }

    pub fn cloud(&self) -> &Cloud {
        &self.cloud
    }

    pub fn provider(&self) -> Provider {
        self.setup.provider
    }

    pub fn folder(&self) -> PathBuf {
        self.root.path().join("stack")
    }

    #[track_caller]
    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        let path = self.folder().join(name);
        let written = path
            .parent()
            .map_or(Ok(()), fs::create_dir_all)
            .and_then(|()| fs::write(&path, content));
        assert!(written.is_ok(), "cannot write {name}: {written:?}");
    }

    #[track_caller]
    pub fn read(&self, name: &str) -> String {
        match fs::read_to_string(self.folder().join(name)) {
            Ok(text) => text,
            Err(error) => panic!("cannot read {name}: {error}"),
        }
    }

    #[track_caller]
    pub fn remove(&self, name: &str) {
        let removed = fs::remove_file(self.folder().join(name));
        assert!(removed.is_ok(), "cannot remove {name}: {removed:?}");
    }

    /// Replaces `old`, which the file must hold, with `new`.
    #[track_caller]
    pub fn edit(&self, name: &str, old: &str, new: &str) {
        let text = self.read(name);
        assert!(text.contains(old), "{name} lacks {old:?}");
        self.write(name, text.replace(old, new));
    }

    /// Writes a zip whose `index.js` is `source`.
    #[track_caller]
    pub fn zip(&self, name: &str, source: &str) {
        self.write(name, zip(&[("index.js", source)]));
    }

    /// Sets a variable for later commands, such as `AWSEDGE_BLOCKED_DELETES` or `TF_VAR_name`.
    pub fn set_env(&mut self, name: &str, value: &str) {
        self.env.insert(name.to_owned(), Some(value.to_owned()));
    }

    pub fn unset_env(&mut self, name: &str) {
        self.env.insert(name.to_owned(), None);
    }

    /// Runs later commands under `awsedge run`.
    pub fn enter_overlay(&mut self) {
        self.overlaid = true;
    }

    pub fn leave_overlay(&mut self) {
        self.overlaid = false;
    }

    /// Changes `versions.tf`, and leaves state alone.
    #[track_caller]
    pub fn require(&mut self, provider: Provider) {
        self.setup.provider = provider;
        tools::required(self.mirror().stock(provider, self.cloud.programs()));
        self.write("versions.tf", provider.requirements());
        if provider.ignores_endpoint_variables() {
            self.write(ENDPOINTS_FILE, endpoint_settings(&self.cloud.endpoint()));
        } else if self.folder().join(ENDPOINTS_FILE).exists() {
            self.remove(ENDPOINTS_FILE);
        }
        self.initialized = false.into();
    }

    /// Hands the whole stack to another provider, with `state replace-provider`.
    #[track_caller]
    pub fn switch_to(&mut self, provider: Provider) {
        let (old, new) = (self.setup.provider.source(), provider.source());
        if old != new {
            self.run(&["state", "replace-provider", "-auto-approve", old, new])
                .ok();
        }
        self.require(provider);
    }

    fn mirror(&self) -> Mirror {
        Mirror {
            folder: self.root.path().join("mirror"),
            install: self.setup.install,
        }
    }
}

/// Commands. Those that take a configuration write it to `main.tf` first.
impl Stack {
    #[track_caller]
    pub fn apply(&self, config: &str) -> Run {
        self.try_apply(config, &[]).ok()
    }

    #[track_caller]
    pub fn apply_fails(&self, config: &str) -> Run {
        self.try_apply(config, &[]).failed()
    }

    /// Applies with further arguments, whatever the exit code.
    #[track_caller]
    pub fn try_apply(&self, config: &str, args: &[&str]) -> Run {
        self.write("main.tf", config);
        self.run(&[&["apply", "-auto-approve"], args].concat())
    }

    /// Applies the files as they are.
    #[track_caller]
    pub fn apply_again(&self) -> Run {
        self.run(&["apply", "-auto-approve"]).ok()
    }

    /// Starts an apply, to watch or to interrupt.
    #[track_caller]
    pub fn start_apply(&self, config: &str) -> Running {
        self.write("main.tf", config);
        self.start(&["apply", "-auto-approve"])
    }

    #[track_caller]
    pub fn destroy(&self) -> Run {
        self.run(&["destroy", "-auto-approve"]).ok()
    }

    #[track_caller]
    pub fn import(&self, address: &str, id: &str) -> Run {
        self.run(&["import", address, id]).ok()
    }

    /// What `plan` prints, for its warnings.
    #[track_caller]
    pub fn plan(&self, config: &str) -> Run {
        self.write("main.tf", config);
        self.run(&["plan"]).ok()
    }

    #[track_caller]
    pub fn plan_fails(&self, config: &str) -> Run {
        self.write("main.tf", config);
        self.run(&["plan"]).failed()
    }

    /// Plans the files as they are, into `plan.bin`.
    #[track_caller]
    pub fn planned(&self, args: &[&str]) -> Plan {
        self.run(&[&["plan", "-out=plan.bin"], args].concat()).ok();
        Plan(self.run(&["show", "-json", "plan.bin"]).ok().json())
    }

    /// What applying `config` would do; see [`Plan::changes`].
    #[track_caller]
    pub fn changes(&self, config: &str) -> Vec<String> {
        self.write("main.tf", config);
        self.planned(&[]).changes()
    }

    #[track_caller]
    pub fn assert_no_changes(&self) {
        self.run(&["plan", "-detailed-exitcode"]).ok();
    }

    /// Asserts that a plan shows neither a change nor drift.
    #[track_caller]
    pub fn assert_settled(&self) {
        let plan = self.planned(&[]);
        let changes = plan.explain_changes().join("\n");
        let drift = plan.explain_drift().join("\n");
        assert!(changes.is_empty(), "the plan is not empty:\n{changes}");
        assert!(drift.is_empty(), "the refresh found drift:\n{drift}");
    }

    /// Runs again by itself only after [`Self::require`], so call it after adding a module.
    #[track_caller]
    pub fn init(&self) -> Run {
        self.initialized.store(true, Ordering::Relaxed);
        self.run(&["init", "-upgrade"]).ok()
    }

    /// Runs any subcommand, whatever the exit code.
    #[track_caller]
    pub fn run(&self, args: &[&str]) -> Run {
        self.start(args).finish()
    }

    #[track_caller]
    pub fn start(&self, args: &[&str]) -> Running {
        match self.setup.provider {
            Provider::Ours => self.start_checked(args),
            // The official provider's inconsistencies are not ours to judge.
            _ => self.start_unchecked(args),
        }
    }

    /// Starts a command without core's log.
    #[track_caller]
    pub fn start_unchecked(&self, args: &[&str]) -> Running {
        Running::start(self.core(args))
    }

    /// Starts a command that fails the test if core tolerates an inconsistent result from any provider.
    #[track_caller]
    pub fn start_checked(&self, args: &[&str]) -> Running {
        Running::start_core(self.core(args))
    }

    #[track_caller]
    fn core(&self, args: &[&str]) -> Command {
        if !self.initialized.load(Ordering::Relaxed) {
            self.init();
        }
        let cli = &self.setup.cli.program;
        let mut command = if self.overlaid {
            let mut overlay = self.command(&self.cloud.programs().join("awsedge"));
            overlay.args(["run", "--"]).arg(cli);
            overlay
        } else {
            self.command(cli)
        };
        command.args(args);
        command
    }

    /// Any program, in this stack's folder and environment.
    pub fn command(&self, program: &Path) -> Command {
        let mut command = self.cloud.command(program);
        command
            .current_dir(self.folder())
            .env("TF_CLI_CONFIG_FILE", self.root.path().join("cli.tfrc"));
        command.envs([("TF_INPUT", "0"), ("TF_IN_AUTOMATION", "1")]);
        for subcommand in [
            "apply", "destroy", "import", "init", "plan", "refresh", "test", "validate",
        ] {
            command.env(format!("TF_CLI_ARGS_{subcommand}"), "-no-color");
        }
        if self.setup.provider != Provider::Ours {
            // Its SDK puts the account id before the host of these endpoints. Few resolvers know
            // such a name, so the simulator also acts as the proxy for it.
            let port = self.cloud.address().port();
            for service in ["CLOUDFRONT_KEYVALUESTORE", "S3_CONTROL"] {
                let url = format!("http://localhost:{port}");
                command.env(format!("AWS_ENDPOINT_URL_{service}"), url);
            }
            command.env("HTTP_PROXY", self.cloud.endpoint());
        }
        if self.setup.provider.ignores_endpoint_variables() {
            // A service that the provider block forgot must not reach AWS.
            command.env("HTTPS_PROXY", self.cloud.endpoint());
        }
        for (name, value) in &self.env {
            match value {
                Some(value) => command.env(name, value),
                None => command.env_remove(name),
            };
        }
        command
    }
}
