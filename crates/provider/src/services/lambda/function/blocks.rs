//! The function's nested blocks.

use aws_sdk_lambda::types as aws;
use engine::arn;

use crate::services::prelude::*;
use crate::wire::unless_empty;

/// Runs the function on managed instances.
#[derive(Block, Wire, Default, Clone)]
#[wire(aws::CapacityProviderConfig)]
pub struct CapacityProviderConfig {
    #[tf(block)]
    lambda_managed_instances_capacity_provider_config: ManagedInstances,
}

/// Which instances, and how to share them out.
#[derive(Block, Wire, Default, Clone)]
#[wire(aws::LambdaManagedInstancesCapacityProviderConfig)]
pub struct ManagedInstances {
    /// The capacity provider.
    #[tf(required, check = parses(arn::check))]
    capacity_provider_arn: String,
    /// GiB of memory for each vCPU.
    #[tf(optional, computed, reset)]
    #[wire(name = execution_environment_memory_gib_per_v_cpu)]
    execution_environment_memory_gib_per_vcpu: Option<f64>,
    /// How many invocations one environment runs at once.
    #[tf(optional, computed, reset)]
    per_execution_environment_max_concurrency: Option<i32>,
}

/// Where asynchronous events go once their retries are spent.
#[derive(Block, Wire, Default, Clone)]
#[wire(aws::DeadLetterConfig)]
pub struct DeadLetterConfig {
    /// An SQS queue or an SNS topic.
    #[tf(required)]
    pub target_arn: String,
}

/// Makes it a durable function. Adding or removing this block replaces the function.
#[derive(Block, Wire, Default, Clone)]
#[wire(aws::DurableConfig)]
pub struct DurableConfig {
    /// How many seconds a whole execution may take.
    #[tf(required, check = at_least(1))]
    execution_timeout: i32,
    /// How many days an execution's history is kept.
    #[tf(optional, default = 14, check = at_least(1))]
    #[wire(name = retention_period_in_days)]
    retention_period: Option<i32>,
}

/// The function's environment.
#[derive(Block, Wire, Default, Clone)]
#[wire(aws::Environment, aws::EnvironmentResponse)]
pub struct Environment {
    /// Environment variables, 4 KB in all. Errors and logs never show their values.
    #[tf(optional, secret)]
    pub variables: BTreeMap<String, String>,
}

/// The function's `/tmp`.
#[derive(Block, Wire, Default, Clone)]
#[wire(aws::EphemeralStorage)]
pub struct EphemeralStorage {
    /// Its size, in MB.
    #[tf(optional, computed, reset_to = 512, check = at_least(512))]
    #[wire(or = 512)]
    pub size: Option<i32>,
}

/// A file system to mount.
#[derive(Block, Wire, Default, Clone)]
#[wire(aws::FileSystemConfig)]
pub struct FileSystemConfig {
    /// The access point.
    #[tf(required, check = parses(arn::check))]
    arn: String,
    /// Where to mount it.
    #[tf(required, check = matches("/mnt/.+", "a path under /mnt/"))]
    local_mount_path: String,
}

/// Overrides the container image's own settings.
#[derive(Block, Wire, Default, Clone)]
#[wire(aws::ImageConfig)]
pub struct ImageConfig {
    /// Replaces `CMD`.
    #[tf(optional)]
    #[wire(with = unless_empty)]
    command: Vec<String>,
    /// Replaces `ENTRYPOINT`.
    #[tf(optional)]
    #[wire(with = unless_empty)]
    entry_point: Vec<String>,
    /// Replaces `WORKDIR`.
    #[tf(optional)]
    working_directory: Option<String>,
}

/// How and where the function logs.
#[derive(Block, Wire, Default, Clone)]
#[tf(canonical = Self::fill_levels)]
#[wire(aws::LoggingConfig)]
pub struct LoggingConfig {
    /// The format of each line.
    #[tf(required, check = known(aws::LogFormat::values()))]
    log_format: String,
    /// The least level of the code's lines to keep, for JSON. AWS's default is `INFO`.
    #[tf(optional, reset, check = known(aws::ApplicationLogLevel::values()))]
    application_log_level: Option<String>,
    /// The least level of Lambda's own lines to keep, for JSON. AWS's default is `INFO`.
    #[tf(optional, reset, check = known(aws::SystemLogLevel::values()))]
    system_log_level: Option<String>,
    /// The log group. AWS's default is `/aws/lambda/` and the function's name.
    #[tf(optional, computed, reset)]
    #[tf(check = matches(r"[\w./#-]{0,512}", "at most 512 letters, digits and _./#-"))]
    log_group: Option<String>,
}

/// Starts published versions from a snapshot.
#[derive(Block, Wire, Default, Clone)]
#[wire(create = aws::SnapStart, read = aws::SnapStartResponse)]
pub struct SnapStart {
    /// Which versions get one.
    #[tf(required, check = known(aws::SnapStartApplyOn::values()))]
    apply_on: String,
    /// Whether there is a snapshot.
    #[tf(computed, volatile)]
    optimization_status: String,
}

/// Keeps tenants' invocations apart.
#[derive(Block, Wire, Default, Clone, PartialEq)]
#[wire(aws::TenancyConfig)]
pub struct TenancyConfig {
    /// How they are kept apart.
    #[tf(required, check = known(aws::TenantIsolationMode::values()))]
    tenant_isolation_mode: String,
}

/// X-Ray tracing.
#[derive(Block, Wire, Default, Clone)]
#[wire(aws::TracingConfig, aws::TracingConfigResponse)]
pub struct TracingConfig {
    /// Whether to sample requests, or only follow the caller's choice.
    #[tf(required, check = known(aws::TracingMode::values()))]
    mode: String,
}

/// Attaches the function to a VPC. With no subnets and no groups it is in none.
#[derive(Block, Wire, Default, Clone)]
#[wire(create = aws::VpcConfig, read = aws::VpcConfigResponse)]
pub struct VpcConfig {
    /// The subnets.
    #[tf(required)]
    pub subnet_ids: BTreeSet<String>,
    /// The security groups.
    #[tf(required)]
    pub security_group_ids: BTreeSet<String>,
    /// Whether it may send IPv6 traffic from dual-stack subnets.
    #[tf(optional, default = false)]
    ipv6_allowed_for_dual_stack: bool,
    /// The VPC that the subnets are in.
    #[tf(computed, volatile)]
    vpc_id: String,
}

impl DeadLetterConfig {
    pub fn is_void(&self) -> bool {
        self.target_arn.is_empty()
    }
}

impl Environment {
    pub fn is_void(&self) -> bool {
        self.variables.is_empty()
    }
}

impl EphemeralStorage {
    pub fn standard() -> Self {
        Self { size: Some(512) }
    }
}

impl ImageConfig {
    pub fn is_void(&self) -> bool {
        self.command.is_empty()
            && self.entry_point.is_empty()
            && self.working_directory.as_ref().is_none_or(String::is_empty)
    }
}

impl LoggingConfig {
    pub fn spell_out(&mut self, function: &str) {
        if self.log_format.is_empty() {
            self.log_format = "Text".to_owned();
        }
        self.fill_levels();
        self.log_group.take_if(|given| given.is_empty());
        (self.log_group).get_or_insert_with(|| format!("/aws/lambda/{function}"));
    }

    fn fill_levels(&mut self) {
        if self.log_format == "JSON" {
            self.application_log_level
                .get_or_insert_with(|| "INFO".to_owned());
            self.system_log_level
                .get_or_insert_with(|| "INFO".to_owned());
        }
    }
}

impl SnapStart {
    pub fn is_void(&self) -> bool {
        matches!(self.apply_on.as_str(), "" | "None")
    }

    pub fn off() -> aws::SnapStart {
        aws::SnapStart::builder().apply_on("None".into()).build()
    }
}

impl TracingConfig {
    pub fn standard() -> Self {
        Self {
            mode: "PassThrough".to_owned(),
        }
    }
}

impl VpcConfig {
    pub fn is_void(&self) -> bool {
        self.subnet_ids.is_empty() && self.security_group_ids.is_empty()
    }
}
