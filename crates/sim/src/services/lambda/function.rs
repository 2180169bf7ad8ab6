//! A function, its versions, and the states that they pass through.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde_json::{Value, json};

use super::aliases::Alias;
use super::errors::{conflict, stale_revision};
use super::names::VersionId;
use super::policy::Policy;
use super::provisioned::Provisioned;
use super::replicas::Replicas;
use super::settings::IDLE;
use super::timestamp;
use crate::clock::Time;
use crate::error::{ApiError, ApiResult};
use crate::ids::sha256;
use crate::protocol::{Input, merge};
use crate::runtime::sandbox::Deployment;
use crate::services::World;
use crate::tags::Tags;

#[derive(Clone, Default)]
pub struct Function {
    pub arn: String,
    /// Always holds `$LATEST`.
    pub versions: BTreeMap<VersionId, Version>,
    pub aliases: BTreeMap<String, Alias>,
    pub tags: Tags,
    pub reserved: Option<u64>,
    pub signing_config: Option<String>,
    pub recursive_loop: Option<String>,
    /// These go by qualifier, with `$LATEST` for the function itself.
    pub policies: BTreeMap<String, Policy>,
    pub provisioned: BTreeMap<String, Provisioned>,
    pub urls: BTreeMap<String, Value>,
    pub invoke_configs: BTreeMap<String, Value>,
    pub scaling: BTreeMap<String, Value>,
}

#[derive(Clone)]
pub struct Version {
    pub deployment: Arc<Deployment>,
    /// Given at publishing, in place of the deployment's own.
    pub description: Option<String>,
    pub revision: String,
    pub phase: Phase,
    pub last_used: Time,
    /// `UpdateRuntimeOn`, and `RuntimeVersionArn` if that is `Manual`.
    pub runtime_updates: Value,
    pub replicas: Option<Replicas>,
}

#[derive(Clone)]
pub enum Phase {
    Pending {
        until: Time,
        outcome: Outcome,
    },
    Updating {
        until: Time,
        outcome: Outcome,
        serving: Arc<Deployment>,
    },
    Active,
    Inactive,
    CreateFailed,
    UpdateFailed {
        serving: Arc<Deployment>,
    },
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Outcome {
    Succeeds,
    Fails,
}

impl Function {
    pub fn name(&self) -> &str {
        self.arn.rsplit(':').next().unwrap_or_default()
    }

    pub fn latest(&self) -> &Version {
        &self.versions[&VersionId::Latest]
    }

    /// The version that a qualifier names, or that its alias points at.
    pub fn resolve(&self, qualifier: &str) -> Option<VersionId> {
        match VersionId::parse(qualifier) {
            Some(id) => self.versions.contains_key(&id).then_some(id),
            None => Some(self.aliases.get(qualifier)?.version),
        }
    }

    /// The ARN for one of the keys of `policies` or `urls`.
    pub fn arn_of(&self, qualifier: &str) -> String {
        match qualifier {
            "$LATEST" => self.arn.clone(),
            _ => format!("{}:{qualifier}", self.arn),
        }
    }

    pub fn revision(&mut self, qualifier: &str) -> Option<&mut String> {
        match VersionId::parse(qualifier) {
            Some(id) => Some(&mut self.versions.get_mut(&id)?.revision),
            None => Some(&mut self.aliases.get_mut(qualifier)?.revision),
        }
    }

    /// Drops what hung on a version or alias that is gone.
    pub fn forget(&mut self, qualifier: &str) {
        self.policies.remove(qualifier);
        self.provisioned.remove(qualifier);
        self.urls.remove(qualifier);
        self.invoke_configs.remove(qualifier);
        self.scaling.remove(qualifier);
    }

    pub fn check_settled(&self) -> ApiResult<()> {
        match self.latest().phase {
            Phase::Pending { .. } | Phase::CreateFailed => Err(self.latest().wrong_state()),
            _ => self.check_not_updating(),
        }
    }

    pub fn check_not_updating(&self) -> ApiResult<()> {
        match self.latest().phase {
            Phase::Updating { .. } => Err(conflict(format!(
                "The operation cannot be performed at this time. An update is in progress for resource: {}",
                self.arn
            ))),
            _ => Ok(()),
        }
    }

    /// A version as lists show it, without its state.
    pub fn summary(&self, id: VersionId, arn: &str) -> Value {
        let version = &self.versions[&id];
        let Deployment {
            settings,
            code,
            modified,
            ..
        } = &*version.deployment;
        let mut summary = settings.clone();
        let fields = json!({
            "FunctionName": self.name(),
            "FunctionArn": arn,
            "Version": id.to_string(),
            "RevisionId": version.revision,
            "LastModified": timestamp(*modified),
            "CodeSha256": code.sha256,
            "CodeSize": code.zip.len(),
        });
        merge(&mut summary, fields);
        if let Some(description) = &version.description {
            summary["Description"] = description.as_str().into();
        }
        let snapshot = id != VersionId::Latest && version.deployment.has_snapstart();
        summary["SnapStart"]["OptimizationStatus"] = if snapshot { "On" } else { "Off" }.into();
        summary
    }

    pub fn describe(&self, id: VersionId, arn: &str) -> Value {
        let version = &self.versions[&id];
        let mut configuration = self.summary(id, arn);
        merge(&mut configuration, version.phase.describe());
        if let Some(runtime) = version.deployment.settings["Runtime"].as_str() {
            let place: Vec<&str> = self.arn.split(':').take(4).collect();
            let hash = hex::encode(sha256(runtime.as_bytes()));
            let usual = json!(format!("{}::runtime:{hash}", place.join(":")));
            let pinned = version.runtime_updates.get("RuntimeVersionArn");
            configuration["RuntimeVersionConfig"] =
                json!({"RuntimeVersionArn": pinned.unwrap_or(&usual)});
        }
        configuration
    }

    pub fn settle(&mut self, world: &mut World) {
        let idle = world.settings.number(&IDLE);
        for (id, version) in &mut self.versions {
            let (until, next) = match &version.phase {
                Phase::Pending {
                    until,
                    outcome: Outcome::Fails,
                } => (*until, Phase::CreateFailed),
                Phase::Updating {
                    until,
                    outcome: Outcome::Fails,
                    serving,
                } => {
                    let serving = Arc::clone(serving);
                    (*until, Phase::UpdateFailed { serving })
                }
                Phase::Pending { until, .. } | Phase::Updating { until, .. } => {
                    (*until, Phase::Active)
                }
                Phase::Active if idle > 0.0 && version.replicas.is_none() => {
                    (version.last_used.after(idle), Phase::Inactive)
                }
                _ => continue,
            };
            if until > world.now {
                continue;
            }
            if matches!(next, Phase::Active) {
                world.became_live(&format!("{}:{id}", self.arn), "active", until);
            }
            (version.phase, version.last_used) = (next, until);
            version.revision = world.ids.uuid();
        }
    }
}

impl Version {
    pub fn new(world: &mut World, deployment: Arc<Deployment>, phase: Phase) -> Self {
        Self {
            deployment,
            phase,
            description: None,
            revision: world.ids.uuid(),
            last_used: world.now,
            runtime_updates: json!({"UpdateRuntimeOn": "Auto"}),
            replicas: None,
        }
    }

    /// What an invocation runs: during an update and after a failed one, what ran before.
    pub fn serving(&self) -> &Arc<Deployment> {
        match &self.phase {
            Phase::Updating { serving, .. } | Phase::UpdateFailed { serving } => serving,
            _ => &self.deployment,
        }
    }

    pub fn wrong_state(&self) -> ApiError {
        conflict(format!(
            "The operation cannot be performed at this time. The function is currently in the following state: {}",
            self.phase.state()
        ))
    }
}

impl Deployment {
    pub fn has_snapstart(&self) -> bool {
        self.settings["SnapStart"]["ApplyOn"] == "PublishedVersions"
    }

    pub fn capacity_provider(&self) -> Option<&str> {
        let config = &self.settings["CapacityProviderConfig"];
        config["LambdaManagedInstancesCapacityProviderConfig"]["CapacityProviderArn"].as_str()
    }
}

impl Phase {
    pub fn state(&self) -> &'static str {
        match self {
            Self::Pending { .. } => "Pending",
            Self::Inactive => "Inactive",
            Self::CreateFailed => "Failed",
            Self::Active | Self::Updating { .. } | Self::UpdateFailed { .. } => "Active",
        }
    }

    fn describe(&self) -> Value {
        const CREATING: (&str, &str) = ("Creating", "The function is being created.");
        const BROKEN: (&str, &str) = ("InternalError", "The function could not be set up.");
        const IDLE: (&str, &str) = ("Idle", "The function is idle.");
        let (update, reason) = match self {
            Self::Active => (Some("Successful"), None),
            Self::Pending { .. } => (None, Some(("State", CREATING))),
            Self::CreateFailed => (None, Some(("State", BROKEN))),
            Self::Inactive => (Some("Successful"), Some(("State", IDLE))),
            Self::Updating { .. } => (Some("InProgress"), Some(("LastUpdateStatus", CREATING))),
            Self::UpdateFailed { .. } => (Some("Failed"), Some(("LastUpdateStatus", BROKEN))),
        };
        let mut fields = json!({"State": self.state(), "LastUpdateStatus": update});
        if let Some((subject, (code, text))) = reason {
            fields[format!("{subject}ReasonCode")] = code.into();
            fields[format!("{subject}Reason")] = text.into();
        }
        fields
    }
}

pub fn check_revision(input: &Input, current: &str) -> ApiResult<()> {
    match input.optional("RevisionId") {
        Some(given) if given != current => Err(stale_revision()),
        _ => Ok(()),
    }
}
