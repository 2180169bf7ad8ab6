//! The function's attributes.

use std::sync::LazyLock;

use crate::wire::at_most_one;
use aws_sdk_lambda::types as aws;
use engine::arn;
use tfplugin::{Attr, Element, Schema};

use super::blocks::*;
use crate::services::lambda::reference;
use crate::services::prelude::*;

pub const UNRESERVED: i32 = -1;

/// A Lambda function.
///
/// An apply returns once the function, and the version that it published, can be invoked. If AWS refuses
/// to delete it because Lambda@Edge has replicas of it, it is marked and deleted later.
#[derive(Block, Wire, Default, Clone)]
#[wire(create = aws_sdk_lambda::CreateFunction, read = aws::FunctionConfiguration)]
#[wire(update = aws_sdk_lambda::UpdateFunctionConfiguration)]
#[wire(code = aws::FunctionCode, code = aws_sdk_lambda::UpdateFunctionCode)]
pub struct Function {
    /// The function's name.
    #[tf(optional, computed, replace, spelling = reference::spelling, check = parses(reference::check))]
    pub function_name: String,
    /// Makes a unique name that starts with this, which `create_before_destroy` needs.
    #[tf(optional, local, conflicts(function_name))]
    #[tf(check = matches("[A-Za-z0-9_-]{1,38}", "at most 38 letters, digits, - and _"))]
    pub function_name_prefix: Option<String>,
    /// What the function is for.
    #[tf(optional, check = length(0..=256))]
    pub description: String,
    /// The ARN of the role that it runs as.
    #[tf(required, check = parses(arn::check))]
    pub role: String,

    /// Whether the code is a zip or a container image.
    #[tf(optional, default = "Zip", replace, check = known(aws::PackageType::values()))]
    pub package_type: String,
    /// The path of a local zip. It need exist only when code is deployed.
    #[tf(optional, nullable, conflicts(image_uri, s3_bucket, s3_object_version))]
    #[wire(skip)]
    pub filename: Option<String>,
    /// The bucket that holds the zip, in the function's region.
    #[tf(optional, nullable, conflicts(image_uri), requires(s3_key))]
    #[wire(only(code))]
    pub s3_bucket: Option<String>,
    /// The zip's key in that bucket.
    #[tf(optional, nullable, requires(s3_bucket))]
    #[wire(only(code))]
    pub s3_key: Option<String>,
    /// The version of that object.
    #[tf(optional, nullable, conflicts(image_uri))]
    #[wire(only(code))]
    pub s3_object_version: Option<String>,
    /// A container image in ECR.
    #[tf(optional)]
    #[wire(only(code))]
    pub image_uri: Option<String>,
    /// Any text whose change should deploy the code again, usually `filebase64sha256` of the zip.
    #[tf(optional, computed)]
    #[wire(skip)]
    pub source_code_hash: String,
    /// The deployed code's SHA-256, in base64. If you set it, code that was deployed elsewhere is reverted.
    #[tf(optional, computed)]
    #[wire(only(read))]
    pub code_sha256: String,
    /// The KMS key that encrypts the zip.
    #[tf(optional, check = parses(arn::check), conflicts(image_uri))]
    #[wire(only(code))]
    pub source_kms_key_arn: Option<String>,
    /// The code signing config that a zip must satisfy.
    #[tf(optional, check = parses(arn::check))]
    #[wire(only(create))]
    pub code_signing_config_arn: Option<String>,
    /// One instruction set. Changing it deploys the code again.
    #[tf(optional, computed, reset_to = ["x86_64"], check = known(aws::Architecture::values()))]
    #[wire(not(update))]
    pub architectures: Vec<String>,

    /// The runtime of a zip, such as `nodejs22.x`.
    #[tf(optional, check = known(aws::Runtime::values()))]
    pub runtime: Option<String>,
    /// The entry point in a zip, such as `index.handler`.
    #[tf(optional, check = length(1..=128))]
    pub handler: Option<String>,
    /// The ARNs of layer versions, in the order in which they are unpacked.
    #[tf(optional, check = parses(arn::check))]
    #[wire(not(read))]
    pub layers: Vec<String>,
    /// Memory, in MB.
    #[tf(optional, default = 128, check = at_least(128))]
    pub memory_size: i32,
    /// How many seconds an invocation may take.
    #[tf(optional, default = 3, check = at_least(1))]
    pub timeout: i32,
    /// The KMS key that encrypts the environment and snapshots.
    #[tf(optional, check = parses(arn::check))]
    #[wire(cleared)]
    pub kms_key_arn: Option<String>,
    /// Concurrency set aside for this function, and its limit. 0 throttles every call, and -1 reserves none.
    #[tf(optional, default = UNRESERVED, check = at_least(-1))]
    #[wire(skip)]
    pub reserved_concurrent_executions: i32,

    #[tf(block)]
    pub capacity_provider_config: Option<CapacityProviderConfig>,
    #[tf(block, void_if = DeadLetterConfig::is_void)]
    #[wire(cleared)]
    pub dead_letter_config: Option<DeadLetterConfig>,
    #[tf(block)]
    pub durable_config: Option<DurableConfig>,
    #[tf(block, void_if = Environment::is_void)]
    #[wire(cleared)]
    pub environment: Option<Environment>,
    #[tf(block, computed, reset_to = EphemeralStorage::standard().encode())]
    pub ephemeral_storage: Option<EphemeralStorage>,
    #[tf(block)]
    #[wire(name = file_system_configs, with = at_most_one, cleared = Vec::new())]
    pub file_system_config: Option<FileSystemConfig>,
    #[tf(block, void_if = ImageConfig::is_void)]
    #[wire(not(read), cleared)]
    pub image_config: Option<ImageConfig>,
    #[tf(block, computed, reset)]
    pub logging_config: Option<LoggingConfig>,
    #[tf(block, void_if = SnapStart::is_void)]
    #[wire(cleared = SnapStart::off())]
    pub snap_start: Option<SnapStart>,
    #[tf(block, replace)]
    pub tenancy_config: Option<TenancyConfig>,
    #[tf(block, computed, reset_to = TracingConfig::standard().encode())]
    pub tracing_config: Option<TracingConfig>,
    #[tf(block, void_if = VpcConfig::is_void)]
    #[wire(cleared)]
    pub vpc_config: Option<VpcConfig>,

    /// Whether each change of code or settings publishes a version.
    #[tf(optional, default = false)]
    #[wire(only(create))]
    pub publish: bool,
    /// Where to publish, for a function on managed instances.
    #[tf(optional, nullable, check = known(aws::FunctionVersionLatestPublished::values()))]
    #[wire(only(create))]
    pub publish_to: Option<String>,
    /// How many of the newest versions an update keeps. It deletes the older ones that nothing uses, and its plan
    /// names them. Unset, all stay.
    #[tf(optional, strict, nullable, check = at_least(1))]
    #[wire(skip)]
    pub keep_versions: Option<i32>,
    /// Whether a destroy only forgets the function. It is left in AWS, unmarked.
    #[tf(optional, default = false, local)]
    pub skip_destroy: bool,
    /// Whether to move the function to `replacement_security_group_ids` before deleting it, which frees its own groups sooner.
    #[tf(optional, local)]
    pub replace_security_groups_on_destroy: bool,
    /// The groups to move it to.
    #[tf(optional, local)]
    pub replacement_security_group_ids: BTreeSet<String>,
    /// Every tag, the provider's `default_tags` included.
    #[tf(optional, computed, label)]
    #[wire(only(create), name = tags)]
    pub tags_all: Tags,

    /// The function's name.
    #[tf(optional, computed)]
    pub id: String,
    /// The ARN, with no version.
    #[tf(computed)]
    #[wire(skip)]
    pub arn: String,
    /// The newest published version, or `$LATEST` if there is none.
    #[tf(computed)]
    #[wire(skip)]
    pub version: String,
    /// The ARN of that version, as Lambda@Edge needs it.
    #[tf(computed)]
    #[wire(skip)]
    pub qualified_arn: String,
    /// Where API Gateway invokes the function.
    #[tf(computed)]
    #[wire(skip)]
    pub invoke_arn: String,
    /// Where API Gateway invokes that version.
    #[tf(computed)]
    #[wire(skip)]
    pub qualified_invoke_arn: String,
    /// Where API Gateway invokes the function for a streamed response.
    #[tf(computed)]
    #[wire(skip)]
    pub response_streaming_invoke_arn: String,
    /// When its code or settings last changed.
    #[tf(computed, volatile)]
    pub last_modified: String,
    /// The size of the deployed zip, in bytes.
    #[tf(computed)]
    #[wire(name = code_size)]
    pub source_code_size: i64,
    /// The job that signed the code.
    #[tf(computed)]
    pub signing_job_arn: String,
    /// The signing profile version that signed the code.
    #[tf(computed)]
    pub signing_profile_version_arn: String,
}

/// A change to any of these deploys the code.
pub const CODE: &[&str] = &[
    Function::ARCHITECTURES.name,
    Function::CODE_SHA256.name,
    Function::FILENAME.name,
    Function::IMAGE_URI.name,
    Function::S3_BUCKET.name,
    Function::S3_KEY.name,
    Function::S3_OBJECT_VERSION.name,
    Function::SOURCE_CODE_HASH.name,
    Function::SOURCE_KMS_KEY_ARN.name,
];

/// What UpdateFunctionConfiguration sets. With the code, it is what a version is made of.
pub const SETTINGS: &[&str] = Function::UPDATED;

impl Function {
    pub(super) fn name(&self) -> &str {
        reference::FunctionRef::parse(&self.function_name).name
    }

    pub(super) fn is_zip(&self) -> bool {
        self.package_type == "Zip"
    }

    /// With AWS's defaults spelt out, since what an update leaves out stays as it was.
    pub(super) fn in_full(&self) -> Self {
        let mut full = self.clone();
        if full.architectures.is_empty() {
            full.architectures.push("x86_64".to_owned());
        }
        let storage = full
            .ephemeral_storage
            .take()
            .filter(|given| given.size.is_some());
        full.ephemeral_storage = storage.or(Some(EphemeralStorage::standard()));
        full.tracing_config
            .get_or_insert_with(TracingConfig::standard);
        (full.logging_config.get_or_insert_default()).spell_out(self.name());
        full
    }

    /// Those of [`CODE`] and [`SETTINGS`] in which the two differ.
    pub(super) fn differences(&self, other: &Self) -> Vec<&'static str> {
        static SCHEMA: LazyLock<Schema> = LazyLock::new(|| Schema::plain(Function::body()));
        let (one, other) = (self.to_value(), other.to_value());
        let names = SCHEMA.differing(&one, &other).map(|each| each.name);
        (names.filter(|name| CODE.contains(name) || SETTINGS.contains(name))).collect()
    }
}

/// Whether any of `changes` is in `group`.
pub fn touches(changes: &[&str], group: &[&str]) -> bool {
    changes.iter().any(|name| group.contains(name))
}
