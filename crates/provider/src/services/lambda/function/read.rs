//! Reading a function back.

use aws_sdk_lambda::operation::get_function::GetFunctionOutput;
use aws_sdk_lambda::types as aws;

use super::blocks::*;
use super::schema::UNRESERVED;
use super::{DEPLOYED, Function, versions};
use crate::services::lambda::package;
use crate::services::lambda::reference::{FunctionRef, invoke_arn, streaming_invoke_arn};
use crate::services::prelude::*;

/// What GetFunction tells.
pub struct Live {
    pub configuration: aws::FunctionConfiguration,
    pub reply: GetFunctionOutput,
}

/// `function` may carry a qualifier.
pub async fn get(function: &str, cx: &Context) -> Result<Live> {
    let cx = cx.in_region(FunctionRef::parse(function).region.unwrap_or(cx.region()));
    let mut reply = cx
        .call(|| cx.lambda().get_function().function_name(function).send())
        .await?;
    let configuration = reply
        .configuration
        .take()
        .ok_or_else(|| Error::incomplete("the function's configuration"))?;
    Ok(Live {
        configuration,
        reply,
    })
}

/// The region's functions, without their versions.
pub async fn all(cx: &Context) -> Result<Vec<aws::FunctionConfiguration>> {
    let page = |marker| async move {
        let request = cx.lambda().list_functions().set_marker(marker);
        let reply = cx.call(|| request.clone().send()).await?;
        Ok((reply.functions.unwrap_or_default(), reply.next_marker))
    };
    cx.pages(page).await
}

impl Live {
    pub fn arn(&self) -> &str {
        FunctionRef::parse(self.configuration.function_arn().unwrap_or_default()).unqualified
    }

    /// A refusal to show them must not pass for having none.
    pub fn tags(&self) -> Result<Tags> {
        match self.reply.tags_error() {
            Some(refusal) => Err(Error::new(
                "Cannot read the function's tags",
                format!(
                    "AWS withheld them ({}). Allow lambda:ListTags for the provider's credentials.",
                    refusal.error_code()
                ),
            )),
            None => Ok(Tags::from_aws(self.reply.tags())),
        }
    }

    pub fn reserved_concurrency(&self) -> i32 {
        let reserved = self
            .reply
            .concurrency()
            .and_then(|all| all.reserved_concurrent_executions());
        reserved.unwrap_or(UNRESERVED)
    }
}

impl Function {
    pub(super) async fn refresh(&mut self, cx: &Context) -> Result {
        let live = get(self.name(), cx).await?;
        self.absorb(&live, cx)?;
        let (version, signing) = tokio::join!(
            versions::newest_known(&live, &self.version, cx),
            self.signing_config(cx)
        );
        self.set_version(version?);
        self.code_signing_config_arn = signing?;
        // State from another provider: if the local zip is the deployed one, a later change to it can be told.
        if let (None, Some(filename), "") = (
            cx.note(DEPLOYED),
            &self.filename,
            self.source_code_hash.as_str(),
        ) {
            let local = package::sha256(filename).await.ok();
            cx.set_note(DEPLOYED, local.filter(|local| *local == self.code_sha256));
        }
        Ok(())
    }

    pub(super) fn absorb(&mut self, live: &Live, cx: &Context) -> Result {
        let (config, code) = (&live.configuration, live.reply.code());
        let environment = match config.environment().and_then(|held| held.error()) {
            None => unless_void(config.environment(), Environment::is_void),
            // An error would block the very apply that replaces a lost key.
            Some(refusal) => {
                cx.warn(
                    format!("Cannot read the environment of {}", self.name()),
                    format!(
                        "AWS withheld it ({}), so changes made to it elsewhere do not show. Check that \
                         its KMS key is enabled, and that the provider's credentials have kms:Decrypt.",
                        refusal.error_code().unwrap_or_default()
                    ),
                );
                self.environment.clone()
            }
        };
        let text = |text: Option<&str>| text.unwrap_or_default().to_owned();
        let image_config = config
            .image_config_response()
            .and_then(|response| response.image_config());
        *self = Self {
            function_name: text(config.function_name()),
            description: text(config.description()),
            role: text(config.role()),
            package_type: config
                .package_type()
                .map_or("Zip", aws::PackageType::as_str)
                .to_owned(),
            image_uri: FromAws::from_aws(code.and_then(|code| code.image_uri())),
            code_sha256: text(config.code_sha256()),
            source_kms_key_arn: FromAws::from_aws(code.and_then(|code| code.source_kms_key_arn())),
            architectures: FromAws::from_aws(config.architectures.as_ref()),
            runtime: FromAws::from_aws(config.runtime()),
            handler: FromAws::from_aws(config.handler()),
            layers: config
                .layers()
                .iter()
                .map(|layer| text(layer.arn()))
                .collect(),
            memory_size: config.memory_size().unwrap_or_default(),
            timeout: config.timeout().unwrap_or_default(),
            kms_key_arn: FromAws::from_aws(config.kms_key_arn()),
            reserved_concurrent_executions: live.reserved_concurrency(),
            capacity_provider_config: FromAws::from_aws(config.capacity_provider_config()),
            dead_letter_config: unless_void(config.dead_letter_config(), DeadLetterConfig::is_void),
            durable_config: FromAws::from_aws(config.durable_config()),
            environment,
            ephemeral_storage: FromAws::from_aws(config.ephemeral_storage()),
            file_system_config: FromAws::from_aws(config.file_system_configs().first()),
            image_config: unless_void(image_config, ImageConfig::is_void),
            logging_config: FromAws::from_aws(config.logging_config()),
            snap_start: unless_void(config.snap_start(), SnapStart::is_void),
            tenancy_config: FromAws::from_aws(config.tenancy_config()),
            tracing_config: FromAws::from_aws(config.tracing_config()),
            vpc_config: unless_void(config.vpc_config(), VpcConfig::is_void),
            tags_all: live.tags()?,
            last_modified: text(config.last_modified()),
            source_code_size: config.code_size(),
            signing_job_arn: text(config.signing_job_arn()),
            signing_profile_version_arn: text(config.signing_profile_version_arn()),
            ..self.clone()
        };
        self.set_arn(live.arn());
        Ok(())
    }

    pub(super) fn set_arn(&mut self, arn: &str) {
        if self.id.is_empty() {
            self.id = self.name().to_owned();
        }
        self.arn = FunctionRef::parse(arn).unqualified.to_owned();
        self.invoke_arn = invoke_arn(&self.arn);
        self.response_streaming_invoke_arn = streaming_invoke_arn(&self.arn);
    }

    pub(super) fn set_version(&mut self, version: String) {
        self.qualified_arn = format!("{}:{version}", self.arn);
        self.qualified_invoke_arn = invoke_arn(&self.qualified_arn);
        self.version = version;
    }

    /// Most accounts have no code signing config at all, which one shared call can tell.
    pub(super) async fn signing_config(&self, cx: &Context) -> Result<Option<String>> {
        if !self.is_zip() {
            return Ok(None);
        }
        let is_expected = self.code_signing_config_arn.is_some();
        let list = async {
            let listed = cx
                .call(|| cx.lambda().list_code_signing_configs().max_items(1).send())
                .await;
            Ok(listed.is_ok_and(|reply| reply.code_signing_configs().is_empty()))
        };
        if !is_expected
            && *cx
                .recent(&format!("no code signing in {}", cx.region()), list)
                .await?
        {
            return Ok(None);
        }
        let request = cx
            .lambda()
            .get_function_code_signing_config()
            .function_name(self.name());
        match cx.call(|| request.clone().send()).await.found() {
            Ok(reply) => Ok(reply
                .map(|reply| reply.code_signing_config_arn)
                .filter(|arn| !arn.is_empty())),
            // Regions that have no code signing deny the call.
            Err(error)
                if !is_expected && (error.is_denied() || error.is("UnknownOperationException")) =>
            {
                Ok(None)
            }
            Err(error) => Err(error),
        }
    }
}

fn unless_void<A, B: FromAws<A>>(aws: Option<&A>, is_void: fn(&B) -> bool) -> Option<B> {
    Option::from_aws(aws).filter(|block| !is_void(block))
}
