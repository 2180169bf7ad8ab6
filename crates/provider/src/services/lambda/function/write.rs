//! The calls that write a function.

use aws_sdk_lambda::types as aws;

use super::Function;
use super::blocks::*;
use super::read;
use super::schema::UNRESERVED;
use crate::services::lambda::package::{self, Package};
use crate::services::prelude::*;

/// What the reply to a write tells.
pub struct Receipt {
    pub arn: String,
    /// A read that shows an earlier time lags behind the write.
    pub last_modified: String,
    pub version: Option<String>,
}

/// Each write replies with a type of its own, with the same members.
macro_rules! written {
    ($reply:expr) => {{
        let reply = $reply;
        Receipt {
            arn: reply.function_arn.unwrap_or_default(),
            last_modified: reply.last_modified.unwrap_or_default(),
            version: reply.version,
        }
    }};
}

impl Function {
    /// Only for a name that was just seen to be free.
    pub(super) async fn send_create(&self, cx: &Context) -> Result<Receipt> {
        let package = self.package().await?;
        let code = aws::FunctionCode::builder()
            .set_zip_file(package.as_ref().map(|package| package.zip.clone()))
            .set_s3_bucket(self.s3_bucket.clone())
            .set_s3_key(self.s3_key.clone())
            .set_s3_object_version(self.s3_object_version.clone())
            .set_image_uri(self.image_uri.clone())
            .set_source_kms_key_arn(self.source_kms_key_arn.clone());
        let request = (cx.lambda().create_function())
            .function_name(&self.function_name)
            .code(code.build())
            .role(&self.role)
            .description(&self.description)
            .memory_size(self.memory_size)
            .timeout(self.timeout)
            .publish(self.publish)
            .set_publish_to(self.publish_to.to_aws()?)
            .set_package_type(self.package_type.to_aws()?)
            .set_runtime(self.runtime.to_aws()?)
            .set_handler(self.handler.clone())
            .set_kms_key_arn(self.kms_key_arn.clone())
            .set_code_signing_config_arn(self.code_signing_config_arn.clone())
            .set_architectures(
                self.architectures
                    .to_aws()?
                    .filter(|all: &Vec<_>| !all.is_empty()),
            )
            .set_layers(Some(self.layers.clone()).filter(|all: &Vec<_>| !all.is_empty()))
            .set_tags(self.tags_all.to_aws()?.filter(|all| !all.is_empty()))
            .set_capacity_provider_config(self.capacity_provider_config.to_aws()?)
            .set_dead_letter_config(self.dead_letter_config.to_aws()?)
            .set_durable_config(self.durable_config.to_aws()?)
            .set_environment(
                self.environment
                    .clone()
                    .filter(|block| !block.is_void())
                    .to_aws()?,
            )
            .set_ephemeral_storage(
                self.ephemeral_storage
                    .as_ref()
                    .map(|block| EphemeralStorage::or_standard(Some(block)))
                    .to_aws()?,
            )
            .set_file_system_configs(self.file_system_config.to_aws()?.map(|one| vec![one]))
            .set_image_config(
                self.image_config
                    .clone()
                    .filter(|block| !block.is_void())
                    .to_aws()?,
            )
            .set_logging_config(self.logging_config.to_aws()?)
            .set_snap_start(
                self.snap_start
                    .as_ref()
                    .map(|block| SnapStart::request(Some(block))),
            )
            .set_tenancy_config(self.tenancy_config.to_aws()?)
            .set_tracing_config(self.tracing_config.to_aws()?)
            .set_vpc_config(
                self.vpc_config
                    .as_ref()
                    .filter(|block| !block.is_void())
                    .map(VpcConfig::request),
            );
        let send = || async { request.clone().send().await.map(|reply| written!(reply)) };
        let recover = || async {
            let found = read::get(self.name(), cx).await?.configuration;
            let is_ours = found.role() == Some(&self.role)
                && found.description().unwrap_or_default() == self.description;
            Ok(is_ours.then(|| written!(found)))
        };
        cx.create(send, recover).await
    }

    /// Sends the settings that `changes` names. One that is gone is sent as its empty value, which clears it.
    pub(super) async fn send_settings(&self, changes: &[&str], cx: &Context) -> Result<Receipt> {
        let mut request = cx
            .lambda()
            .update_function_configuration()
            .function_name(self.name());
        // Variables stay under the old key unless they are sent again.
        let rekeyed = changes.contains(&Self::KMS_KEY_ARN.name);
        let changes = [
            changes,
            rekeyed.then_some(Self::ENVIRONMENT.name).as_slice(),
        ]
        .concat();
        macro_rules! send {
            ($($field:ident $(if $condition:expr)? => $setter:ident($value:expr),)*) => {$(
                if changes.contains(&Self::$field.name) $(&& $condition)? {
                    request = request.$setter($value);
                }
            )*};
        }
        let storage = EphemeralStorage::or_standard(self.ephemeral_storage.as_ref());
        let logging = LoggingConfig::in_full(self.logging_config.as_ref(), self.name());
        let tracing = self
            .tracing_config
            .clone()
            .unwrap_or_else(TracingConfig::standard);
        send! {
            ROLE => role(&self.role),
            DESCRIPTION => description(&self.description),
            MEMORY_SIZE => memory_size(self.memory_size),
            TIMEOUT => timeout(self.timeout),
            RUNTIME => set_runtime(self.runtime.to_aws()?),
            HANDLER => set_handler(self.handler.clone()),
            KMS_KEY_ARN => kms_key_arn(self.kms_key_arn.clone().unwrap_or_default()),
            LAYERS if self.is_zip() => set_layers(Some(self.layers.clone())),
            CAPACITY_PROVIDER_CONFIG => set_capacity_provider_config(self.capacity_provider_config.to_aws()?),
            DEAD_LETTER_CONFIG => set_dead_letter_config(self.dead_letter_config.clone().unwrap_or_default().to_aws()?),
            DURABLE_CONFIG => set_durable_config(self.durable_config.to_aws()?),
            ENVIRONMENT => set_environment(self.environment.clone().unwrap_or_default().to_aws()?),
            EPHEMERAL_STORAGE => set_ephemeral_storage(storage.to_aws()?),
            FILE_SYSTEM_CONFIG => set_file_system_configs(Some(Vec::from_iter(self.file_system_config.to_aws()?))),
            IMAGE_CONFIG if !self.is_zip() => set_image_config(self.image_config.clone().unwrap_or_default().to_aws()?),
            LOGGING_CONFIG => set_logging_config(logging.to_aws()?),
            SNAP_START => snap_start(SnapStart::request(self.snap_start.as_ref())),
            TRACING_CONFIG => set_tracing_config(tracing.to_aws()?),
            VPC_CONFIG => vpc_config(self.vpc_config.clone().unwrap_or_default().request()),
        }
        Ok(written!(cx.call(|| request.clone().send()).await?))
    }

    pub(super) async fn send_code(&self, cx: &Context) -> Result<Receipt> {
        let package = self.package().await?;
        let request = (cx.lambda().update_function_code())
            .function_name(self.name())
            .set_zip_file(package.as_ref().map(|package| package.zip.clone()))
            .set_s3_bucket(self.s3_bucket.clone())
            .set_s3_key(self.s3_key.clone())
            .set_s3_object_version(self.s3_object_version.clone())
            .set_image_uri(self.image_uri.clone())
            .set_source_kms_key_arn(self.source_kms_key_arn.clone())
            .architectures(self.architecture().into());
        Ok(written!(cx.call(|| request.clone().send()).await?))
    }

    /// Safe to repeat: with nothing changed, Lambda answers with the version that it already has.
    pub(super) async fn send_publish(
        &self,
        code_sha256: Option<&str>,
        cx: &Context,
    ) -> Result<Receipt> {
        let request = (cx.lambda().publish_version())
            .function_name(self.name())
            // Code that someone else deploys meanwhile must not go out as ours.
            .set_code_sha256(code_sha256.map(str::to_owned))
            .set_publish_to(self.publish_to.to_aws()?);
        Ok(written!(cx.call(|| request.clone().send()).await?))
    }

    pub(super) async fn send_reserved_concurrency(&self, cx: &Context) -> Result {
        let (lambda, name) = (cx.lambda(), self.name());
        match self.reserved_concurrent_executions {
            UNRESERVED => drop(
                cx.call(|| {
                    lambda
                        .delete_function_concurrency()
                        .function_name(name)
                        .send()
                })
                .await?,
            ),
            count => {
                let request = lambda
                    .put_function_concurrency()
                    .function_name(name)
                    .reserved_concurrent_executions(count);
                cx.call(|| request.clone().send()).await?;
            }
        }
        Ok(())
    }

    pub(super) async fn send_signing_config(&self, cx: &Context) -> Result {
        let (lambda, name) = (cx.lambda(), self.name());
        match &self.code_signing_config_arn {
            None => drop(
                cx.call(|| {
                    lambda
                        .delete_function_code_signing_config()
                        .function_name(name)
                        .send()
                })
                .await?,
            ),
            Some(arn) => {
                let request = lambda
                    .put_function_code_signing_config()
                    .function_name(name)
                    .code_signing_config_arn(arn);
                cx.call(|| request.clone().send()).await?;
            }
        }
        Ok(())
    }

    pub(super) fn architecture(&self) -> &str {
        self.architectures.first().map_or("x86_64", String::as_str)
    }

    async fn package(&self) -> Result<Option<Package>> {
        let Some(filename) = &self.filename else {
            return Ok(None);
        };
        package::load(filename)
            .await
            .map(Some)
            .map_err(|error| error.at(Self::FILENAME))
    }
}
