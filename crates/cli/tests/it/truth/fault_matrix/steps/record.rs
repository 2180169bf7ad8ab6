//! Has real Terraform apply a configuration one change at a time, and keeps each change with the AWS that it met.

use std::sync::{Arc, Mutex};

use awsedge_rig::{OUR_SOURCE, Stack};
use awsedge_sim::{Checkpoint, Sim};
use bytes::Bytes;
use regex_lite::Regex;
use serde_json::json;
use tfplugin::Value;
use tfplugin::proto::{ApplyResourceChangeRequest, ConfigureRequest, Message};
use tfplugin::transport::{Handler, Replies, serve_attached};
use tokio::net::TcpListener;
use tokio::task::JoinHandle;

use super::core::{self, CATALOG, Instance, RUNTIME};
use crate::truth::fault_matrix::subject::{Phase, Subject};

/// One create, update or delete.
pub struct Step {
    /// Its address, followed by `-` for a delete.
    pub name: String,
    pub before: Checkpoint,
    pub provider_block: Value,
    pub instance: Instance,
    /// Null for a delete.
    pub config: Value,
}

pub struct Recorder {
    subject: Subject,
    stack: Stack,
    tap: Arc<Tap>,
    server: JoinHandle<()>,
}

struct Tap {
    sim: Sim,
    /// Each command configures a new one.
    provider: Mutex<(Arc<dyn Handler>, Value)>,
    steps: Mutex<Vec<Step>>,
}

impl Recorder {
    pub fn start(subject: Subject) -> Self {
        let (sim, cloud) = core::start_simulator();
        let tap = Arc::new(Tap {
            sim,
            provider: Mutex::new((awsedge_provider::handler(), Value::Null)),
            steps: Mutex::default(),
        });
        let listener = RUNTIME.block_on(TcpListener::bind("127.0.0.1:0")).unwrap();
        let attachment = json!({OUR_SOURCE: {
            "Protocol": "grpc",
            "ProtocolVersion": 5,
            "Pid": std::process::id(),
            "Test": true,
            "Addr": {"Network": "tcp", "String": listener.local_addr().unwrap().to_string()},
        }});
        let mut stack = subject.start_in(&cloud);
        stack.set_env("TF_REATTACH_PROVIDERS", &attachment.to_string());
        Self {
            server: RUNTIME.spawn(serve_attached(listener, tap.clone())),
            subject,
            stack,
            tap,
        }
    }

    /// In the order of their names, since that of Terraform varies. The steps read the stack's files, which the next phase may overwrite.
    pub fn record(&self, phase: Phase) -> Vec<Step> {
        self.subject.configure(&self.stack, phase);
        // The provider does not run in the stack's folder.
        let paths = Regex::new(r#"((?:filename|source) +=) ("\S*(?:\.zip|/public)")"#).unwrap();
        for file in ["main.tf", "content.tf"] {
            if self.stack.folder().join(file).exists() {
                let config = self.stack.read(file);
                (self.stack).write(file, &*paths.replace_all(&config, "$1 abspath($2)"));
            }
        }
        let command = [&phase.command()[..], &["-parallelism=1"]].concat();
        let printed = self.stack.run(&command).ok().stdout;
        let mut steps = std::mem::take(&mut *self.tap.steps.lock().unwrap());
        let begun = r"(?m)^(aws_.+?)(?: \(deposed.*\))?: (Creating|Modifying|Destroying)\.\.\.";
        let begun = Regex::new(begun).unwrap();
        assert_eq!(begun.find_iter(&printed).count(), steps.len(), "{printed}");
        for (step, line) in steps.iter_mut().zip(begun.captures_iter(&printed)) {
            let sign = if &line[2] == "Destroying" { "-" } else { "" };
            step.name = format!("{}{sign}", line[1].replace('"', ""));
        }
        steps.sort_by(|one, other| one.name.cmp(&other.name));
        steps
    }
}

impl Drop for Recorder {
    fn drop(&mut self) {
        self.server.abort();
    }
}

impl Handler for Tap {
    fn call(self: Arc<Self>, method: &str, mut request: Bytes) -> Replies {
        let mut provider = self.provider.lock().unwrap();
        if method == "Configure" {
            let mut configure = ConfigureRequest::decode(request).unwrap();
            let block = core::decode(CATALOG.provider.schema(), &configure.config);
            configure.config = core::aimed(&block, &self.sim, true);
            request = configure.encode_to_vec().into();
            *provider = (awsedge_provider::handler(), block);
        } else if method == "ApplyResourceChange" {
            let change = ApplyResourceChangeRequest::decode(request.clone()).unwrap();
            let schema = CATALOG.resources[change.type_name.as_str()].schema();
            self.steps.lock().unwrap().push(Step {
                name: String::new(),
                before: self.sim.checkpoint(),
                provider_block: provider.1.clone(),
                config: core::decode(schema, &change.config),
                instance: Instance {
                    value: core::decode(schema, &change.prior_state),
                    kind: change.type_name,
                    private: change.planned_private,
                    identity: change.planned_identity,
                    is_tainted: false,
                },
            });
        }
        provider.0.clone().call(method, request)
    }
}
